//! Top-k and top-p sampling.

use talweg_core::random::Stream;
use talweg_core::vectors::softmax;

const TOP_K: usize = 100;
const TOP_P: f64 = 0.95;

/// Orders tokens by falling logit and then by rising id. Whole numbers sort much faster than pairs.
fn sort_key(id: usize, logit: f32) -> u64 {
    let bits = logit.to_bits();
    let descending = if logit.is_sign_negative() { bits } else { !bits & (u32::MAX >> 1) };
    u64::from(descending) << 32 | id as u64
}

/// The tokens that remain, likeliest first, and their probabilities. The token that crosses `top_p` is kept.
pub fn truncated(logits: &[f32], top_k: usize, top_p: f64) -> (Vec<usize>, Vec<f64>) {
    let mut keys: Vec<u64> = logits.iter().enumerate().map(|(id, &logit)| sort_key(id, logit)).collect();
    if top_k < keys.len() {
        keys.select_nth_unstable(top_k);
        keys.truncate(top_k);
    }
    keys.sort_unstable();
    let mut tokens: Vec<usize> = keys.into_iter().map(|key| key as u32 as usize).collect();
    let mut probabilities = softmax(&Vec::from_iter(tokens.iter().map(|&id| f64::from(logits[id]))));

    let mut mass = 0.0;
    let mut count = 0;
    for probability in &probabilities {
        mass += probability;
        count += 1;
        if mass > top_p {
            break;
        }
    }
    tokens.truncate(count);
    probabilities.truncate(count);
    for probability in &mut probabilities {
        *probability /= mass;
    }
    (tokens, probabilities)
}

pub fn sample(logits: &[f32], stream: &mut Stream) -> usize {
    let (tokens, probabilities) = truncated(logits, TOP_K, TOP_P);
    tokens[stream.weighted(&probabilities)]
}
