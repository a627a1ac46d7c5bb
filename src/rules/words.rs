//! Small pieces of the sentences that rules write.

/// "1 line", "2 lines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "`a`, `b` and 3 more".
pub fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 4;
    let mut quoted: Vec<String> = names
        .into_iter()
        .map(|name| format!("`{}`", name.as_ref()))
        .collect();
    if quoted.len() > MOST + 1 {
        let more = quoted.drain(MOST..).count();
        quoted.push(format!("{more} more"));
    }
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}
