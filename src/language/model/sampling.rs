//! Top-k and top-p sampling.

use talweg_core::random::Stream;
use talweg_core::vectors::softmax;

pub const TOP_K: usize = 100;
pub const TOP_P: f64 = 0.95;

/// The tokens that remain, likeliest first, and their chances. The token that crosses `top_p` is kept.
pub fn truncated(logits: &[f32], top_k: usize, top_p: f64) -> (Vec<usize>, Vec<f64>) {
    // Whole numbers in the order of falling logits and then of rising ids, which sort much faster than pairs.
    let key = |(id, logit): (usize, &f32)| {
        let bits = logit.to_bits();
        u64::from(if bits >> 31 == 1 { bits } else { !bits & u32::MAX >> 1 }) << 32 | id as u64
    };
    let mut keys: Vec<u64> = logits.iter().enumerate().map(key).collect();
    if top_k < keys.len() {
        keys.select_nth_unstable(top_k);
        keys.truncate(top_k);
    }
    keys.sort_unstable();
    let mut tokens: Vec<usize> = keys.into_iter().map(|key| key as u32 as usize).collect();
    let mut chances = softmax(&Vec::from_iter(tokens.iter().map(|&id| f64::from(logits[id]))));
    let mut mass = 0.0;
    let crosses = |chance: &f64| {
        mass += chance;
        mass > top_p
    };
    let count = chances.iter().position(crosses).map_or(tokens.len(), |last| last + 1);
    tokens.truncate(count);
    chances.truncate(count);
    chances.iter_mut().for_each(|chance| *chance /= mass);
    (tokens, chances)
}

pub fn sample(logits: &[f32], stream: &mut Stream) -> usize {
    let (tokens, chances) = truncated(logits, TOP_K, TOP_P);
    tokens[stream.weighted(&chances)]
}
