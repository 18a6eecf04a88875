//! Finds words, brackets and the ends of terms in text that remembers where it was typed.

use crate::error::{Error, Result};
use crate::formula::names::is_word_character;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub letter: char,
    /// Its place in the typed text.
    pub origin: usize,
}

pub(super) type Text = Vec<Piece>;

pub(super) fn string_of(text: &[Piece]) -> String {
    text.iter().map(|piece| piece.letter).collect()
}

pub(super) fn letter_at(text: &[Piece], index: usize) -> Option<char> {
    text.get(index).map(|piece| piece.letter)
}

/// An error that points at `text`.
pub(super) fn fault(text: &[Piece], message: impl Into<String>) -> Error {
    let origin = |piece: Option<&Piece>| piece.map_or(0, |piece| piece.origin);
    Error::spanning(origin(text.first())..origin(text.last()) + 1, message)
}

pub(super) fn has_at(text: &[Piece], index: usize, wanted: &str) -> bool {
    wanted.chars().enumerate().all(|(offset, letter)| letter_at(text, index + offset) == Some(letter))
}

/// The first index from `index` that is no space.
pub(super) fn skip_spaces(text: &[Piece], index: usize) -> usize {
    index + text.iter().skip(index).take_while(|piece| piece.letter.is_whitespace()).count()
}

pub(super) fn trimmed(text: &[Piece]) -> &[Piece] {
    let end = text.iter().rposition(|piece| !piece.letter.is_whitespace()).map_or(0, |last| last + 1);
    &text[skip_spaces(text, 0).min(end)..end]
}

/// The end of the word at `index`. A subscript is no part of it.
pub(super) fn word_end(text: &[Piece], index: usize) -> usize {
    index + text.iter().skip(index).take_while(|piece| is_word_character(piece.letter) && piece.letter != '_').count()
}

/// The end of the LaTeX command whose backslash is at `index`.
pub(super) fn command_end(text: &[Piece], index: usize) -> usize {
    index + 1 + text[index + 1..].iter().take_while(|piece| piece.letter.is_ascii_alphabetic()).count()
}

fn depth_change(letter: char) -> i32 {
    i32::from("([{⌊⌈".contains(letter)) - i32::from(")]}⌋⌉".contains(letter))
}

/// The index of the bracket that closes the one at `open`.
pub(super) fn closing(text: &[Piece], open: usize) -> Result<usize> {
    let mut depth = 0;
    let close = (open..text.len()).find(|&index| {
        depth += depth_change(text[index].letter);
        depth == 0
    });
    close.ok_or_else(|| fault(&text[open..=open], format!("This “{}” is never closed.", text[open].letter)))
}

/// The parts between the `separator`s that are outside all brackets. One of letters must be a whole word.
pub(super) fn split<'a>(text: &'a [Piece], separator: &str) -> Vec<&'a [Piece]> {
    let length = separator.chars().count();
    let is_in_word = |index: usize| letter_at(text, index).is_some_and(is_word_character);
    let is_apart = |index: usize| length == 1 || !(is_in_word(index.wrapping_sub(1)) || is_in_word(index + length));

    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for index in 0..text.len() {
        depth += depth_change(text[index].letter);
        if depth == 0 && index >= start && has_at(text, index, separator) && is_apart(index) {
            parts.push(trimmed(&text[start..index]));
            start = index + length;
        }
    }
    parts.push(trimmed(&text[start..]));
    parts
}

/// `text` without one pair of brackets around all of it.
pub(super) fn unwrapped(text: &[Piece]) -> &[Piece] {
    let text = trimmed(text);
    let is_wrapped =
        matches!(letter_at(text, 0), Some('(' | '[')) && closing(text, 0).is_ok_and(|close| close + 1 == text.len());
    if is_wrapped { trimmed(&text[1..text.len() - 1]) } else { text }
}

/// The argument of `_` or `^` that begins at `index`, and where it ends. It is in brackets, or one character, or digits.
pub(super) fn script(text: &[Piece], index: usize) -> Result<(&[Piece], usize)> {
    let start = skip_spaces(text, index);
    if matches!(letter_at(text, start), Some('{' | '(')) {
        let close = closing(text, start)?;
        return Ok((trimmed(&text[start + 1..close]), close + 1));
    }
    let digits = text.iter().skip(start).take_while(|piece| piece.letter.is_ascii_digit()).count();
    let end = (start + digits.max(1)).min(text.len());
    Ok((&text[start..end], end))
}

/// Where the product that begins at `start` ends: before a sign, a comma, a comparison or a closing bracket.
pub(super) fn term_end(text: &[Piece], start: usize) -> usize {
    let mut depth = 0;
    let mut is_within_bars = false;
    let mut is_after_value = false;
    let mut index = start;
    while let Some(letter) = letter_at(text, index) {
        if letter == '\\' {
            let end = command_end(text, index);
            let command = string_of(&text[index + 1..end]);
            let is_bar = matches!(command.as_str(), "lvert" | "rvert" | "lVert" | "rVert");
            let closes = command == "right" || (is_bar && command.starts_with('r'));
            if depth == 0 && !is_within_bars && (closes || ["le", "leq", "ge", "geq"].contains(&command.as_str())) {
                return index;
            }
            is_within_bars ^= is_bar && depth == 0;
            index = end;
            continue;
        }

        depth += depth_change(letter);
        let is_outside = depth == 0 && !is_within_bars;
        let is_exponent_sign =
            index > start + 1 && text[index - 1].letter == 'e' && text[index - 2].letter.is_ascii_digit();
        let is_sign = "+-−–".contains(letter) && is_after_value && !is_exponent_sign;
        if depth < 0 || (is_outside && (is_sign || ",;<>=≤≥".contains(letter))) {
            return index;
        }
        if depth == 0 && "|‖".contains(letter) {
            // A bar with no partner after it closes one that opened before the sum.
            if !is_within_bars && !text[index + 1..].iter().any(|piece| piece.letter == letter) {
                return index;
            }
            is_within_bars = !is_within_bars;
        }
        if !letter.is_whitespace() {
            is_after_value = !"^*/+-−–".contains(letter);
        }
        index += 1;
    }
    text.len()
}
