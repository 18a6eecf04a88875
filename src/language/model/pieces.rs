//! GPT-2's split of a text into pieces, across which no token reaches.
//!
//! It is the pattern `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`, whose look-ahead the
//! `regex` crate lacks.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

const CONTRACTIONS: [&str; 7] = ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d"];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Number,
    Space,
    Other,
}

fn class(character: char) -> Class {
    match character.general_category_group() {
        GeneralCategoryGroup::Letter => Class::Letter,
        GeneralCategoryGroup::Number => Class::Number,
        _ if character.is_whitespace() => Class::Space,
        _ => Class::Other,
    }
}

/// The bytes of the first piece.
fn first_piece_length(text: &str) -> Option<usize> {
    if let Some(contraction) = CONTRACTIONS.iter().find(|&contraction| text.starts_with(contraction)) {
        return Some(contraction.len());
    }
    let run =
        text.strip_prefix(' ').filter(|rest| rest.starts_with(|next: char| !next.is_whitespace())).unwrap_or(text);
    let run_class = class(run.chars().next()?);
    let end = text.len() - run.trim_start_matches(|character| class(character) == run_class).len();
    // Before a word, a run of spaces leaves its last one to the next piece.
    let last = text[..end].char_indices().next_back()?.0;
    Some(if run_class == Class::Space && end < text.len() && last > 0 { last } else { end })
}

pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(first_piece_length(text)?);
        text = rest;
        Some(piece)
    })
}
