//! `\sum_{i=1}^{n}`, `\prod` and `\|x\|`.

use super::expansion::{Bound, Expansion};
use super::scanning::{
    Piece, Text, command_end, fault, has_at, letter_at, script, skip_spaces, split, string_of, term_end,
};
use crate::error::Result;

const EXAMPLE: &str = "Write a sum as in \\sum_{i=1}^{n} x_i^2.";
/// Each sign that opens a norm, with the one that closes it.
const NORM_SIGNS: [[&str; 2]; 4] = [["\\left\\|", "\\right\\|"], ["\\lVert", "\\rVert"], ["\\|", "\\|"], ["‖", "‖"]];

impl Expansion<'_> {
    /// The sum or product whose sign is `text[start..after_sign]`.
    fn series(&mut self, text: &[Piece], start: usize, after_sign: usize, separator: char) -> Result<(Text, usize)> {
        let at = &text[start..after_sign];
        let mut index = skip_spaces(text, after_sign);
        if has_at(text, index, "\\limits") {
            index = command_end(text, index);
        }
        let mut below = None;
        let mut above = None;
        while let Some(mark @ ('_' | '^')) = letter_at(text, skip_spaces(text, index)) {
            let (argument, after) = script(text, skip_spaces(text, index) + 1)?;
            *if mark == '_' { &mut below } else { &mut above } = Some(argument);
            index = after;
        }

        let below = split(below.ok_or_else(|| fault(at, EXAMPLE))?, "=");
        let name = string_of(below[0]);
        if below.len() > 2 || name.is_empty() || !name.chars().all(char::is_alphabetic) {
            return Err(fault(at, EXAMPLE));
        }
        let first = below.get(1).map_or(Ok(1), |first| self.integer(first))?;
        let last = match above {
            Some(last) => self.integer(last)?,
            None => self.dimension(at)? as i64,
        };

        let end = term_end(text, index);
        let term = &mut |expansion: &mut Self, offset: usize| {
            expansion.copy_with(&text[index..end], vec![(name.clone(), Bound::Number(first + offset as i64))])
        };
        Ok((self.join(at, (last - first + 1).max(0) as usize, separator, term)?, end))
    }

    fn norm_between(&mut self, text: &[Piece], start: usize, [open, close]: [&str; 2]) -> Result<(Text, usize)> {
        let inner = start + open.chars().count();
        let at = &text[start..inner];
        let end = (inner..text.len()).find(|&index| has_at(text, index, close));
        let end = end.ok_or_else(|| fault(at, "This norm is never closed."))?;
        let after = end + close.chars().count();
        let (order, after) = match letter_at(text, after) {
            Some('_') if has_at(text, after + 1, "\\infty") => (Some(&text[after + 1..after + 7]), after + 7),
            Some('_') => script(text, after + 1).map(|(order, after)| (Some(order), after))?,
            _ => (None, after),
        };
        Ok((self.norm(at, &text[inner..end], order)?, after))
    }

    pub(super) fn latex_construct(&mut self, text: &[Piece], start: usize) -> Result<Option<(Text, usize)>> {
        if let Some(signs) = NORM_SIGNS.into_iter().find(|[open, _]| has_at(text, start, open)) {
            return self.norm_between(text, start, signs).map(Some);
        }
        let after_sign = if text[start].letter == '\\' { command_end(text, start) } else { start + 1 };
        match string_of(&text[start..after_sign]).as_str() {
            "\\sum" | "∑" | "Σ" => self.series(text, start, after_sign, '+').map(Some),
            "\\prod" | "∏" => self.series(text, start, after_sign, '*').map(Some),
            _ => Ok(None),
        }
    }
}
