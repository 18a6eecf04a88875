//! Learning a byte-level BPE vocabulary (Sennrich, Haddow and Birch, 2016), which the `tokenizers` crate cannot do.

use super::Tokenizer;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::HashMap;
use talweg_core::error::Result;

type Pair = [usize; 2];

/// The `word` with `token` in place of each `pair`, from the left.
fn merged(word: &[usize], pair: Pair, token: usize) -> Vec<usize> {
    let mut merged = vec![];
    let mut rest = word;
    while let Some(&first) = rest.first() {
        let (symbol, length) = if rest.starts_with(&pair) { (token, 2) } else { (first, 1) };
        merged.push(symbol);
        rest = &rest[length..];
    }
    merged
}

/// Adds `count` to that of each adjacent pair in `word`.
fn count_pairs(counts: &mut HashMap<Pair, i64>, word: &[usize], count: i64) {
    for &pair in word.array_windows() {
        *counts.entry(pair).or_default() += count;
    }
}

/// The bytes of each token and the merges, after merging the most frequent pair until there are `vocabulary` tokens.
fn learn(pieces: Vec<&str>, vocabulary: usize) -> (Vec<Vec<u8>>, Vec<Pair>) {
    let mut distinct: HashMap<&str, i64> = HashMap::new();
    for piece in pieces {
        *distinct.entry(piece).or_default() += 1;
    }
    let mut words: Vec<(Vec<usize>, i64)> =
        distinct.into_iter().map(|(piece, count)| (piece.bytes().map(usize::from).collect(), count)).collect();
    let mut counts = HashMap::new();
    for (word, count) in &words {
        count_pairs(&mut counts, word, *count);
    }

    let mut tokens: Vec<Vec<u8>> = (0..=255).map(|byte| vec![byte]).collect();
    let mut merges = vec![];
    while tokens.len() < vocabulary {
        let best = counts.iter().map(|(&pair, &count)| (count, Reverse(pair))).max();
        let Some((2.., Reverse(pair))) = best else { break };
        let bytes = [&tokens[pair[0]][..], &tokens[pair[1]]].concat();
        // Two merges may spell the same bytes, which a vocabulary lists only once.
        let token = tokens.iter().position(|known| *known == bytes).unwrap_or(tokens.len());
        if token == tokens.len() {
            tokens.push(bytes);
        }
        merges.push(pair);

        for (word, count) in words.iter_mut().filter(|(word, _)| word.array_windows().any(|&other| other == pair)) {
            count_pairs(&mut counts, word, -*count);
            *word = merged(word, pair, token);
            count_pairs(&mut counts, word, *count);
        }
    }
    (tokens, merges)
}

/// How `tokenizer.json` spells each byte. Printable bytes stand for themselves, and the others for the characters from 256 on.
fn symbols() -> Vec<char> {
    let mut spare = '\u{100}'..;
    let symbol = |byte: u8| if matches!(byte, 33..=126 | 161..=172 | 174..) { Some(byte.into()) } else { spare.next() };
    (0..=255).filter_map(symbol).collect()
}

fn tokenizer(tokens: &[Vec<u8>], merges: &[Pair]) -> Result<Tokenizer> {
    let symbols = symbols();
    let spell = |id: usize| String::from_iter(tokens[id].iter().map(|&byte| symbols[usize::from(byte)]));
    let byte_level = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true});
    let file = json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": null,
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            "vocab": Value::from_iter((0..tokens.len()).map(|id| (spell(id), id))),
            "merges": Value::from_iter(merges.iter().map(|pair| json!(pair.map(spell)))),
        },
    });
    Tokenizer::new(format!("{file}\n"))
}

impl Tokenizer {
    /// With at most `vocabulary` tokens, of which the first 256 are the bytes.
    pub fn learn(text: &str, vocabulary: usize) -> Result<Self> {
        let (bytes, _) = learn(vec![], 0);
        let pieces = tokenizer(&bytes, &[])?.pieces(text)?;
        let (tokens, merges) = learn(pieces, vocabulary);
        tokenizer(&tokens, &merges)
    }
}
