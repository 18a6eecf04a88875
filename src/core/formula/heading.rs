//! The heading of a formula: `z =`, `f(x, y) =`, `lambda x, y:` or `def f(x, y): return`.

use super::markup::{count, find, starts_with};
use super::{latex, names};
use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub(super) struct Heading {
    pub variables: Vec<String>,
    /// The names after a semicolon, as in `f(x; rate) =`.
    pub constants: Vec<String>,
    /// Python never multiplies letters, so its words are names.
    pub is_python: bool,
}

/// The name that `typed` spells, without LaTeX's braces and fonts, and without a Python annotation.
fn name(typed: &str) -> Option<String> {
    let mut name = String::new();
    let mut previous = ' ';
    let mut word_start = 0;
    let mut is_command = false;
    for c in typed.chars().take_while(|&c| c != ':').chain([' ']) {
        if names::is_word_character(c) {
            name.push(c);
        } else {
            if is_command && latex::is_decoration(&name[word_start..]) {
                name.truncate(word_start);
            }
            if !c.is_whitespace() && !"\\{}".contains(c) && previous != '\\' {
                return None;
            }
            word_start = name.len();
            is_command = c == '\\';
        }
        previous = c;
    }
    name.starts_with(char::is_alphabetic).then(|| names::canonical(&name))
}

/// The names in a list such as `x, y`. One such as `x_1, …, x_n` or `x[0], x[1]` declares none.
fn names_in(list: &str) -> Option<Vec<String>> {
    if list.trim().is_empty() || list.contains(['…', '.', '[']) || list.contains("dots") {
        return Some(vec![]);
    }
    list.split(',').map(name).collect()
}

/// The heading `z` or `f(x, y; a)`.
fn signature(typed: &str) -> Option<Heading> {
    let (title, rest) = typed.split_once('(').unwrap_or((typed, ")"));
    let (arguments, after) = rest.split_once(')')?;
    let title = name(title)?;
    // `sin(x) = y` is an equation, and `max f(x) =` would be minimized.
    let is_title = !names::is_reserved(&title) && !title.to_ascii_lowercase().starts_with("max");
    if !is_title || after.contains(|c: char| !c.is_whitespace() && !":}\\,;".contains(c)) {
        return None;
    }
    let (variables, constants) = arguments.split_once(';').unwrap_or((arguments, ""));
    Some(Heading { variables: names_in(variables)?, constants: names_in(constants)?, is_python: false })
}

/// Removes a heading that ends with an equals sign.
fn take_equation(text: &mut [char]) -> Option<Heading> {
    let sign = text.iter().position(|c| matches!(c, '=' | '←'))?;
    // The sign of `\sum_{i=1}` is in a subscript.
    let subscript = &text[text[..sign].iter().rposition(|&c| c == '_').unwrap_or(sign)..sign];
    if text.get(sign + 1) == Some(&'=') || count(subscript, '{') > count(subscript, '}') {
        return None;
    }
    let heading = signature(&String::from_iter(&text[..sign]))?;
    // Braces that the heading leaves open enclose the formula.
    let open = count(&text[..sign], '{').saturating_sub(count(&text[..sign], '}'));
    text[..=sign].fill(' ');
    text[..open].fill('{');
    Some(heading)
}

/// The variables of `lambda x, y:` or `def f(x, y): return`, and where its expression begins.
fn python_heading(text: &[char], start: usize) -> Option<(Vec<String>, usize)> {
    let variables = |from: usize, to: usize| names_in(&String::from_iter(&text[from..to]));
    if starts_with(&text[start..], "lambda") {
        let colon = find(text, start, ":")?;
        return Some((variables(start + "lambda".len(), colon)?, colon + 1));
    }
    let open = find(text, start, "(")?;
    let close = find(text, open, ")")?;
    let keyword = find(text, close, "return")?;
    let has_statements = count(&text[close..keyword], '=') > 0 || count(&text[close..keyword], ':') > 1;
    if has_statements { None } else { Some((variables(open + 1, close)?, keyword + "return".len())) }
}

impl Heading {
    /// Reads the heading, if there is one, and removes it from `text`.
    pub fn take(text: &mut [char]) -> Result<Self> {
        // A lambda may be assigned to a name.
        let heading = take_equation(text).unwrap_or_default();
        let start = text.iter().take_while(|c| c.is_whitespace()).count();
        let has_keyword = ["lambda", "def "].iter().any(|keyword| starts_with(&text[start..], keyword));
        if !has_keyword || count(text, ':') == 0 {
            return Ok(heading);
        }
        let Some((variables, body)) = python_heading(text, start) else {
            let message = "Write plain names and one expression, as in lambda x, y: x*y or def f(x, y): return x*y.";
            return Err(Error::spanning(start..start + 1, message));
        };
        text[..body].fill(' ');
        Ok(Self { variables, constants: vec![], is_python: true })
    }
}
