//! What only tests, benchmarks and fuzzers use.

#[cfg(all(unix, any(test, feature = "fuzz")))]
pub mod fuzz;
#[cfg(test)]
mod manifest;
#[cfg(feature = "measure")]
pub mod measure;
