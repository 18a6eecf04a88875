//! Sums, products and norms over the coordinates. They are written out as text, which the parser then reads.

mod expansion;
mod latex;
mod python;
mod scanning;

use super::declared::{Convention, Parsed};
use super::heading::Heading;
use super::{Declared, typeset};
use crate::error::{Error, Result};
use expansion::{ELLIPSIS, Expansion};
use scanning::{Piece, Text};

/// Reads a formula's body that the parser has refused with the given error.
#[derive(Clone, Copy)]
pub struct SumReader(pub(super) fn(&Declared, Heading, &[char], Convention, Error) -> Result<Parsed>);

/// As a pointer, it stays out of the page's first wasm module.
pub const SUMS: SumReader = SumReader(read);

/// Whether `text` may need [`SUMS`].
pub fn may_have_sums(text: &str) -> bool {
    let signs = ["sum", "prod", "mean", "norm", "dot", "len", "for", "Vert", "∑", "Σ", "∏", "‖", "@"];
    signs.iter().any(|sign| text.contains(sign))
}

/// The error, pointing at the characters that its part of `text` came from.
fn traced_back(mut error: Error, text: &[Piece]) -> Error {
    if let Error::Input(input) = &mut error
        && let Some(span) = &input.span
    {
        let origin = |index: usize| text.get(index).or(text.last()).map_or(0, |piece| piece.origin);
        let first = origin(span.start);
        input.span = Some(first..origin(span.end.saturating_sub(1)).max(first) + 1);
    }
    error
}

fn read(
    declared: &Declared,
    heading: Heading,
    body: &[char],
    convention: Convention,
    refusal: Error,
) -> Result<Parsed> {
    if !may_have_sums(&String::from_iter(body)) {
        return Err(refusal);
    }
    let typed = Text::from_iter(body.iter().enumerate().map(|(origin, &letter)| Piece { letter, origin }));
    let vector = if let [name] = &heading.variables[..] { name.as_str() } else { "x" };
    let parse = |text: &[Piece]| {
        let heading = Heading { variables: vec![], ..heading.clone() };
        let mut declared = declared.clone();
        declared.constants.push(ELLIPSIS);
        let letters = Vec::from_iter(text.iter().map(|piece| piece.letter));
        declared.read_plain(&heading, &letters, convention).map_err(|error| traced_back(error, text))
    };

    let mut expansion = Expansion::new(declared, vector, heading.is_python);
    // The first pass finds the letters that count. The second replaces them outside the sums too.
    expansion.expand(&typed)?;
    if !expansion.has_sums {
        return Err(refusal);
    }
    let mut parsed = parse(&expansion.expand(&typed)?)?;

    expansion.abbreviates = true;
    let shown = typeset::mathml_terms(&parse(&expansion.expand(&typed)?)?.expr);
    let with_dots = |term: &String| term.replace(&typeset::name_mathml(ELLIPSIS), "<mi>⋯</mi>");
    parsed.reading.mathml = shown.iter().map(with_dots).collect();
    parsed.reading.counts = expansion.counts;
    Ok(parsed)
}
