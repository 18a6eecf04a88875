//! A byte-level BPE tokenizer, which can encode any text.

use super::merges::{self, Pair, Ranks};
use super::pieces;
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Tokenizer {
    /// The bytes of each token. One may end inside a character.
    pub tokens: Vec<Vec<u8>>,
    pub merges: Vec<Pair>,
    /// Tokens that are cut out of a text literally, before it is split.
    pub added: Vec<(String, usize)>,
    pub adds_space: bool,
    of_bytes: Vec<Option<usize>>,
    ranks: Ranks,
}

impl Tokenizer {
    /// `None` if a merge spells something that is no token.
    pub fn new(tokens: Vec<Vec<u8>>, merges: Vec<Pair>, added: Vec<(String, usize)>, adds_space: bool) -> Option<Self> {
        let ids: HashMap<&[u8], usize> = tokens.iter().enumerate().rev().map(|(id, bytes)| (&bytes[..], id)).collect();
        let of_bytes = (0..=255_u8).map(|byte| ids.get(&[byte][..]).copied()).collect();
        let ranked = |(rank, &[left, right]): (usize, &Pair)| {
            let spelt = [&tokens.get(left)?[..], tokens.get(right)?].concat();
            Some(([left, right], (rank, *ids.get(&spelt[..])?)))
        };
        let ranks = merges.iter().enumerate().rev().map(ranked).collect::<Option<_>>()?;
        Some(Self { tokens, merges, added, adds_space, of_bytes, ranks })
    }

    /// With at most `vocabulary` tokens, of which the first 256 are the bytes.
    pub fn learn(text: &str, vocabulary: usize) -> Self {
        let (tokens, merges) = merges::learn(pieces(text), vocabulary);
        Self::new(tokens, merges, vec![], false).expect("merges that spell tokens")
    }

    pub fn encode(&self, text: &str) -> Vec<usize> {
        let mut ids = vec![];
        let mut done = 0;
        let ordinary = |ids: &mut Vec<usize>, text: &str| {
            let space = if self.adds_space && !text.is_empty() && !text.starts_with(' ') { " " } else { "" };
            for piece in pieces(&format!("{space}{text}")) {
                // Some vocabularies lack a few bytes.
                let symbols = piece.bytes().filter_map(|byte| self.of_bytes[usize::from(byte)]).collect();
                ids.extend(merges::merged(symbols, &self.ranks));
            }
        };
        let mut found: Vec<(usize, usize, usize)> = (self.added.iter().filter(|(content, _)| !content.is_empty()))
            .flat_map(|(content, id)| text.match_indices(content).map(move |(start, _)| (start, content.len(), *id)))
            .collect();
        found.sort_by_key(|&(start, length, _)| (start, std::cmp::Reverse(length)));
        for (start, length, id) in found {
            if start >= done {
                ordinary(&mut ids, &text[done..start]);
                ids.push(id);
                done = start + length;
            }
        }
        ordinary(&mut ids, &text[done..]);
        ids
    }

    fn bytes(&self, id: usize) -> &[u8] {
        self.tokens.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn decode(&self, ids: &[usize]) -> String {
        self.spellings(ids).concat()
    }

    /// What each token adds to the text. A character that is spread over several belongs to the last of them.
    pub fn spellings(&self, ids: &[usize]) -> Vec<String> {
        let mut pending = vec![];
        let spell = |&id: &usize| {
            pending.extend_from_slice(self.bytes(id));
            let rest = pending.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
            let may_go_on = str::from_utf8(rest).is_err_and(|error| error.error_len().is_none());
            let whole = pending.len() - if may_go_on { rest.len() } else { 0 };
            String::from_utf8_lossy(pending.drain(..whole).as_slice()).into_owned()
        };
        ids.iter().map(spell).collect()
    }
}
