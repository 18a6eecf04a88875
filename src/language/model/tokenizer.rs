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
    byte_ids: Vec<Option<usize>>,
    ranks: Ranks,
}

impl Tokenizer {
    /// `None` if a merge spells something that is no token.
    pub fn new(tokens: Vec<Vec<u8>>, merges: Vec<Pair>, added: Vec<(String, usize)>, adds_space: bool) -> Option<Self> {
        let ids: HashMap<&[u8], usize> = tokens.iter().enumerate().rev().map(|(id, bytes)| (&bytes[..], id)).collect();
        let byte_ids = (0..=255_u8).map(|byte| ids.get(&[byte][..]).copied()).collect();
        let ranked = |(rank, &[left, right]): (usize, &Pair)| {
            let spelt = [&tokens.get(left)?[..], tokens.get(right)?].concat();
            Some(([left, right], (rank, *ids.get(&spelt[..])?)))
        };
        let ranks = merges.iter().enumerate().rev().map(ranked).collect::<Option<_>>()?;
        Some(Self { tokens, merges, added, adds_space, byte_ids, ranks })
    }

    /// With at most `vocabulary` tokens, of which the first 256 are the bytes.
    pub fn learn(text: &str, vocabulary: usize) -> Self {
        let (tokens, merges) = merges::learn(pieces(text), vocabulary);
        Self::new(tokens, merges, vec![], false).expect("merges that spell tokens")
    }

    /// Appends the tokens of a text that holds no added token.
    fn encode_ordinary(&self, text: &str, ids: &mut Vec<usize>) {
        let space = if self.adds_space && !text.is_empty() && !text.starts_with(' ') { " " } else { "" };
        for piece in pieces(&format!("{space}{text}")) {
            // Some vocabularies lack a few bytes.
            let symbols = piece.bytes().filter_map(|byte| self.byte_ids[usize::from(byte)]).collect();
            ids.extend(merges::apply(symbols, &self.ranks));
        }
    }

    pub fn encode(&self, text: &str) -> Vec<usize> {
        let mut matches = vec![];
        for (content, id) in self.added.iter().filter(|(content, _)| !content.is_empty()) {
            matches.extend(text.match_indices(content).map(|(start, _)| (start, content.len(), *id)));
        }
        // Of added tokens that overlap, the first wins, and then the longest.
        matches.sort_by_key(|&(start, length, _)| (start, std::cmp::Reverse(length)));

        let mut ids = vec![];
        let mut done = 0;
        for (start, length, id) in matches {
            if start >= done {
                self.encode_ordinary(&text[done..start], &mut ids);
                ids.push(id);
                done = start + length;
            }
        }
        self.encode_ordinary(&text[done..], &mut ids);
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
        let mut spellings = vec![];
        for &id in ids {
            pending.extend_from_slice(self.bytes(id));
            let tail = pending.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
            let is_incomplete = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
            let complete = if is_incomplete { pending.len() - tail.len() } else { pending.len() };
            spellings.push(String::from_utf8_lossy(pending.drain(..complete).as_slice()).into_owned());
        }
        spellings
    }
}
