//! Copies a formula's text with every sum written out, and every index replaced by its value.

use super::scanning::{
    Piece, Text, closing, command_end, fault, has_at, letter_at, script, skip_spaces, split, string_of, word_end,
};
use crate::error::Result;
use crate::formula::lexer::Dialect;
use crate::formula::names::function_named;
use crate::formula::parser::parse_body;
use crate::formula::words::Vocabulary;
use crate::formula::{Declared, MAX_VARIABLES};
use std::cell::RefCell;

/// Stands for the terms that a reading leaves out. It is a letter to the lexer, and no keyboard has it.
pub(super) const ELLIPSIS: &str = "ⵈ";
/// Of the text that is written out.
const MAX_LENGTH: usize = 200_000;
pub(super) const MAX_TERMS: usize = 5000;
const MAX_NESTING: usize = 32;
/// The usual letters for the number of variables.
const DIMENSIONS: [&str; 4] = ["n", "d", "N", "D"];
/// The value of a count that nothing gives.
const DEFAULT_COUNT: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Bound {
    Number(i64),
    /// From 0.
    Coordinate(usize),
}

/// The element of a vector expression that is being written, and the length that its vectors were found to have.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub index: usize,
    pub length: Option<usize>,
}

pub(super) struct Expansion<'a> {
    declared: &'a Declared<'a>,
    pub vector: &'a str,
    has_whole_words: bool,
    /// The letters in limits and indices, with their values.
    pub counts: Vec<(String, f64)>,
    pub has_sums: bool,
    /// Whether a long sum has only its first two terms and its last.
    pub abbreviates: bool,
    pub bindings: Vec<(String, Bound)>,
    pub element: Option<Element>,
    nesting: usize,
    /// The characters read so far, in all copies.
    work: usize,
}

pub(super) fn write(out: &mut Text, text: &str, origin: usize) {
    out.extend(text.chars().map(|letter| Piece { letter, origin }));
}

impl<'a> Expansion<'a> {
    pub fn new(declared: &'a Declared<'a>, vector: &'a str, has_whole_words: bool) -> Self {
        Self {
            declared,
            vector,
            has_whole_words,
            counts: vec![],
            has_sums: false,
            abbreviates: false,
            bindings: vec![],
            element: None,
            nesting: 0,
            work: 0,
        }
    }

    fn count(&mut self, name: &str) -> f64 {
        if let Some((_, value)) = self.counts.iter().find(|(known, _)| known == name) {
            return *value;
        }
        let given = self.declared.values.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
        let coordinates = self.declared.coordinates.filter(|_| DIMENSIONS.contains(&name));
        let value = given.unwrap_or(coordinates.unwrap_or(DEFAULT_COUNT) as f64);
        self.counts.push((name.into(), value));
        value
    }

    /// The number of coordinates. `at` is the text that asks.
    pub fn dimension(&mut self, at: &[Piece]) -> Result<usize> {
        let is_counted = |name: &&str| self.counts.iter().any(|(known, _)| known == name);
        let is_given = |name: &&str| self.declared.values.iter().any(|(known, _)| known == name);
        let name = DIMENSIONS.into_iter().find(is_counted).or(DIMENSIONS.into_iter().take(1).find(is_given));
        match self.count(name.unwrap_or("n")) {
            count if count.fract() == 0.0 && (1.0..=MAX_VARIABLES as f64).contains(&count) => Ok(count as usize),
            count => Err(fault(at, format!("A vector has 1 to {MAX_VARIABLES} coordinates, not {count}."))),
        }
    }

    /// The value of a limit or an index. Its free letters become counts.
    pub fn integer(&mut self, text: &[Piece]) -> Result<i64> {
        let no_number = || fault(text, "Expected a whole number here, such as 1, i + 1 or n - 1.");
        let written = string_of(&self.copy(text)?);
        // Python's floor division, of which `n//2` is the usual case.
        let written = written.split_once("//").map_or(written.clone(), |(a, b)| format!("floor(({a})/({b}))"));
        let vocabulary = Vocabulary { has_whole_words: self.has_whole_words, ..Vocabulary::default() };
        let expr = parse_body(written.chars().collect(), Dialect::Formula, &vocabulary).map_err(|_| no_number())?;
        let expansion = RefCell::new(self);
        let value = expr.evaluate_with(&|name| expansion.borrow_mut().count(name));
        if value.fract() == 0.0 && value.abs() <= 1e9 { Ok(value as i64) } else { Err(no_number()) }
    }

    /// `count` terms with `separator` between them, in brackets. `term` writes one.
    pub fn join(
        &mut self,
        at: &[Piece],
        count: usize,
        separator: char,
        term: &mut dyn FnMut(&mut Self, usize) -> Result<Text>,
    ) -> Result<Text> {
        self.has_sums = true;
        if count > MAX_TERMS {
            return Err(fault(at, format!("A sum has at most {MAX_TERMS} terms, but this one has {count}.")));
        }
        let origin = at[0].origin;
        let mut out = Text::new();
        write(&mut out, "(", origin);
        for index in 0..count {
            let is_left_out = self.abbreviates && count > 4 && (2..count - 1).contains(&index);
            if is_left_out && index > 2 {
                continue;
            }
            write(&mut out, &if index == 0 { "(".into() } else { format!("{separator}(") }, origin);
            if is_left_out {
                write(&mut out, ELLIPSIS, origin);
            } else {
                out.extend(term(self, index)?);
            }
            write(&mut out, ")", origin);
        }
        if count == 0 {
            write(&mut out, if separator == '*' { "1" } else { "0" }, origin);
        }
        write(&mut out, ")", origin);
        Ok(out)
    }

    /// `text` with these names bound.
    pub fn copy_with(&mut self, text: &[Piece], bindings: Vec<(String, Bound)>) -> Result<Text> {
        let outer = self.bindings.len();
        self.bindings.extend(bindings);
        let copy = self.copy(text);
        self.bindings.truncate(outer);
        copy
    }

    fn bound(&self, name: &str) -> Option<Bound> {
        let count =
            || self.counts.iter().find(|(known, _)| known == name).map(|(_, value)| Bound::Number(*value as i64));
        self.bindings.iter().rev().find(|(known, _)| known == name).map(|(_, bound)| *bound).or_else(count)
    }

    /// The coordinates of `x[start:end:step]`, or of the whole vector if there is no `slice`.
    pub fn coordinates(&mut self, at: &[Piece], slice: Option<&[Piece]>) -> Result<Vec<usize>> {
        let n = self.dimension(at)? as i64;
        let mut limits = [0, n, 1];
        for (limit, part) in limits.iter_mut().zip(slice.map_or(vec![], |slice| split(slice, ":"))) {
            if !part.is_empty() {
                *limit = self.integer(part)?;
            }
        }
        if limits[2] < 1 {
            return Err(fault(at, "A slice's step is at least 1."));
        }
        let [start, end] = [limits[0], limits[1]].map(|limit| if limit < 0 { n + limit } else { limit }.clamp(0, n));
        Ok((start as usize..end as usize).step_by(limits[2] as usize).collect())
    }

    /// The entry of a vector of `length` that the current element takes, if the vector is not empty.
    pub fn entry(&mut self, at: &[Piece], length: usize) -> Result<Option<usize>> {
        let Some(element) = &mut self.element else {
            return Err(fault(at, "This is a vector. Put it inside sum(…) or norm(…), or give it an index."));
        };
        match element.length.replace(length) {
            Some(other) if other != length => {
                Err(fault(at, format!("This vector has {length} entries, but an earlier one has {other}.")))
            }
            _ => Ok((element.index < length).then_some(element.index)),
        }
    }

    /// The vector whose name ends at `end`, with its index or slice. Gives its text, and where all that ends.
    fn vector_use(&mut self, text: &[Piece], start: usize, end: usize) -> Result<(String, usize)> {
        let name = |index: i64| format!("x{index} ");
        if letter_at(text, end) == Some('_') {
            let (subscript, after) = script(text, end + 1)?;
            return match self.integer(subscript)? {
                index if index > 0 => Ok((name(index), after)),
                _ => Err(fault(&text[start..after], "Subscripts count from 1. To count from 0, write x[i].")),
            };
        }
        if let Some(size) = [".size", ".shape[0]", ".length"].into_iter().find(|size| has_at(text, end, size)) {
            return Ok((format!("{{{}}}", self.dimension(&text[start..end])?), end + size.len()));
        }

        let close = if letter_at(text, end) == Some('[') { Some(closing(text, end)?) } else { None };
        let inner = close.map(|close| &text[end + 1..close]);
        let after = close.map_or(end, |close| close + 1);
        let at = &text[start..after];
        if let Some(index) = inner.filter(|inner| split(inner, ":").len() == 1) {
            let index = self.integer(index)?;
            let index = if index < 0 { index + self.dimension(at)? as i64 } else { index };
            return if index < 0 {
                Err(fault(at, "This index is out of range."))
            } else {
                Ok((name(index + 1), after))
            };
        }
        // In a sum such as that of sin(kx), x is the one variable of its name.
        if inner.is_none() && self.element.is_none() {
            return Ok((self.vector.into(), end));
        }
        let coordinates = self.coordinates(at, inner)?;
        let entry = self.entry(at, coordinates.len())?;
        Ok((name(entry.map_or(1, |entry| coordinates[entry] as i64 + 1)), after))
    }

    /// The name `text[start..end]`, with its subscript. Gives its text, and where it ends.
    fn name_use(&mut self, text: &[Piece], start: usize, end: usize) -> Result<(String, usize)> {
        let name = string_of(&text[start..end]);
        match self.bound(&name) {
            Some(Bound::Number(value)) => return Ok((format!("{{{value}}}"), end)),
            Some(Bound::Coordinate(index)) => return Ok((format!("x{} ", index + 1), end)),
            None if name == self.vector => return self.vector_use(text, start, end),
            None if letter_at(text, end) != Some('_') => return Ok((name, end)),
            None => {}
        }
        // The constant a_i becomes a1, a2 and so on.
        let (subscript, after) = script(text, end + 1)?;
        let is_index = |piece: &Piece| self.bindings.iter().any(|(name, _)| *name == piece.letter.to_string());
        let is_whole = word_end(text, after) == after || letter_at(text, after - 1) == Some('}');
        if is_whole && subscript.iter().any(is_index) && word_end(subscript, 0) <= 1 {
            return Ok((format!("{name}{} ", self.integer(subscript)?), after));
        }
        let after = if is_whole { after } else { word_end(text, after) };
        Ok((string_of(&text[start..after]), after))
    }

    /// The word at `start`. Outside Python, one such as `ix` is a product of letters.
    fn word(&mut self, text: &[Piece], start: usize) -> Result<(String, usize)> {
        let end = word_end(text, start);
        let word = string_of(&text[start..end]);
        let is_known = |name: &str| name == self.vector || self.bound(name).is_some();
        let is_product = !self.has_whole_words
            && !is_known(&word)
            && !self.declared.constants.contains(&word.as_str())
            && function_named(&word, false).is_none()
            && word.chars().all(char::is_alphabetic)
            && word != "pi"
            && letter_at(text, end) != Some('.')
            && word.chars().filter(|letter| !is_known(&letter.to_string())).count() <= 1
            && !["if", "in"].contains(&word.as_str());
        self.name_use(text, start, if is_product { start + 1 } else { end })
    }

    /// What begins at `start`, and where it ends, unless it is a single character that stays as it is.
    fn construct(&mut self, text: &[Piece], start: usize) -> Result<Option<(Text, usize)>> {
        if let Some(found) = self.latex_construct(text, start)? {
            return Ok(Some(found));
        }
        let letter = text[start].letter;
        if letter == '\\' {
            // The vector's font would hide it from its subscript.
            let end = command_end(text, start);
            let braced = format!("{{{}}}", self.vector);
            let is_font = crate::formula::latex::is_decoration(&string_of(&text[start + 1..end]));
            if is_font && has_at(text, skip_spaces(text, end), &braced) {
                let after = skip_spaces(text, end) + braced.chars().count();
                return self.vector_use(text, start, after).map(|found| Some(placed(found, text[start])));
            }
            return Ok(Some((text[start..end].to_vec(), end)));
        }
        let is_exponent = start > 0 && text[start - 1].letter.is_ascii_digit() && letter == 'e';
        if !letter.is_alphabetic() || is_exponent {
            return Ok(None);
        }
        match self.python_construct(text, start)? {
            Some(found) => Ok(Some(found)),
            None => self.word(text, start).map(|found| Some(placed(found, text[start]))),
        }
    }

    pub fn copy(&mut self, text: &[Piece]) -> Result<Text> {
        self.work += text.len();
        if self.work > MAX_LENGTH || self.nesting == MAX_NESTING {
            return Err(fault(
                text,
                format!("Written out, these sums are longer than {MAX_LENGTH} characters, or nested too deep."),
            ));
        }
        self.nesting += 1;
        let mut out = Text::new();
        let mut index = 0;
        while index < text.len() {
            let (part, end) = self.construct(text, index)?.unwrap_or_else(|| (vec![text[index]], index + 1));
            out.extend(part);
            index = end;
        }
        self.nesting -= 1;
        Ok(out)
    }

    pub fn expand(&mut self, text: &[Piece]) -> Result<Text> {
        self.work = 0;
        self.copy(text)
    }
}

/// Written text, which came from `source`.
fn placed((text, end): (String, usize), source: Piece) -> (Text, usize) {
    let mut out = Text::new();
    write(&mut out, &text, source.origin);
    (out, end)
}
