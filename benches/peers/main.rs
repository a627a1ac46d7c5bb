//! Measures inkcheck beside its peers. It needs Node.js and npm, for inkjs.
//!
//!     cargo bench --features measure --bench peers -- [FOLDER]
//!
//! It measures each story in a subfolder of FOLDER, and then generated stories of growing size.

mod blade;
mod editor;
mod games;
mod generated;
mod growth;
mod inkjs;

use anyhow::Result;

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(root) = arguments
        .first()
        .and_then(|first| first.strip_prefix(growth::CHILD_FLAG))
    {
        return growth::print_figures(root.as_ref());
    }
    let inkjs = inkjs::Inkjs::install()?;
    if let Some(folder) = arguments
        .iter()
        .find(|argument| !argument.starts_with("--"))
    {
        games::print_table(folder.into(), &inkjs)?;
        println!();
    }
    growth::print_table(&inkjs)
}

fn cell(value: Option<f64>, digits: usize) -> String {
    value.map_or("–".into(), |value| format!("{value:.digits$}"))
}
