//! Comments that speak to inkcheck.

/// What follows the word in a comment such as `// inkcheck: allow dead-content`.
pub fn directive<'a>(comment: &'a str, word: &str) -> Option<&'a str> {
    let (addressee, order) = comment.trim_start_matches('/').split_once(':')?;
    let rest = order.trim_start().strip_prefix(word)?;
    let is_directive = addressee.trim() == "inkcheck" && !rest.starts_with(char::is_alphanumeric);
    is_directive.then(|| rest.trim_start_matches(':').trim())
}
