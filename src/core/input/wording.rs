//! Counts and lists for messages, which stay short however large the table is.

/// A list names this many, and counts the rest.
const MAX_LISTED: usize = 8;
const MAX_QUOTED_CHARACTERS: usize = 40;

/// `100,000`.
pub fn with_commas(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

/// `1 gap`, `1,200 gaps`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// `a, b, c`, or `a, b, c and 70 more`.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> = names.by_ref().take(MAX_LISTED).map(shortened).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// One warning for the same finding in several columns: the first in full, and the others by name.
pub(super) fn first_of(findings: &[(&str, String)]) -> Option<String> {
    let ((_, first), others) = findings.split_first()?;
    if others.is_empty() {
        return Some(first.clone());
    }
    Some(format!("{first} Likewise in {}.", listed(others.iter().map(|(name, _)| *name))))
}
