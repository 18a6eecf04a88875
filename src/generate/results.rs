//! The TypeScript types of results, from the declarations that ts-rs derives.

use crate::Result;
use talweg_lab::listing::{Declaration, Listing};

/// Every type that a result refers to, once.
pub fn result_types(listings: &[Listing]) -> Result<String> {
    let mut distinct: Vec<&Declaration> = Vec::new();
    for listing in listings {
        for declaration in &listing.interface.result.declarations {
            match distinct.iter().find(|known| known.name == declaration.name) {
                None => distinct.push(declaration),
                Some(&known) if known == declaration => {}
                Some(known) => {
                    let lab = listing.lab.id;
                    return Err(format!("Two result types are named {}. Rename the one in “{lab}”.", known.name).into());
                }
            }
        }
    }

    // The order in which ts-rs visits dependencies differs from build to build.
    distinct.sort_by_key(|declaration| &declaration.name);
    let sources: Vec<String> = distinct.iter().map(|declaration| format_source(&declaration.source)).collect();
    Ok(sources.join("\n"))
}

/// Puts each field on an indented line of its own. ts-rs writes a whole type on one line.
fn format_source(source: &str) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    for line in split_into_lines(source) {
        if line.starts_with('}') {
            depth = depth.saturating_sub(1);
        }
        let comment_indent = if line.starts_with('*') { " " } else { "" };
        text += &format!("{}{comment_indent}{line}\n", "  ".repeat(depth));
        if line.ends_with('{') {
            depth += 1;
        }
    }
    text
}

/// Breaks the source around braces and comments, and after each field. The lines are trimmed, and none is empty.
fn split_into_lines(source: &str) -> Vec<String> {
    let mut text = String::new();
    let mut open_brackets = Vec::new();
    let mut rest = source;
    while let Some(symbol) = rest.chars().next() {
        let length = match symbol {
            '/' => length_through(rest, "*/"),
            '"' => length_through(rest, "\""),
            _ => symbol.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        rest = after;

        match symbol {
            '{' | '[' | '(' | '<' => open_brackets.push(symbol),
            '}' | ']' | ')' | '>' => drop(open_brackets.pop()),
            _ => {}
        }
        match symbol {
            '/' => text += &format!("\n{}\n", compact_comment(token)),
            '{' => text += "{\n",
            '}' => text += "\n}",
            ',' if open_brackets.last() == Some(&'{') => text += ";\n",
            _ => text += token,
        }
    }
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

/// The length of a comment or a string at the start of `text`, which `end` closes.
fn length_through(text: &str, end: &str) -> usize {
    text[1..].find(end).map_or(text.len(), |index| 1 + index + end.len())
}

/// Writes a doc comment of one line as `/** … */`.
fn compact_comment(comment: &str) -> String {
    match comment.lines().collect::<Vec<_>>()[..] {
        [_, line, _] => format!("/*{} */", line.trim()),
        _ => comment.into(),
    }
}
