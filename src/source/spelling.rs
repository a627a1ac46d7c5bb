//! What a misspelt name may have been meant as.

/// Each suggestion looks at every known name, so a compiler gives one only to its first errors.
pub const MAX_SUGGESTIONS: usize = 100;

/// Comparing two names takes time by the square of their length.
const MAX_NAME_CHARS: usize = 200;

/// The end of a message that names a likely correction, or nothing.
pub fn did_you_mean(name: Option<&str>) -> String {
    name.map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

/// The known name that `name` is most likely a slip for.
pub fn closest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let length = wanted.chars().count();
    if length > MAX_NAME_CHARS {
        return None;
    }
    let allowed = length.div_ceil(4).clamp(1, 3);
    known
        .into_iter()
        .filter(|other| *other != name && other.chars().count().abs_diff(length) <= allowed)
        .map(|other| (strsim::osa_distance(&wanted, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= allowed && distance < length)
        .min()
        .map(|(_, other)| other)
}
