//! Byte-pair encoding (Sennrich, Haddow and Birch, 2016): learning the merges, and applying them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

pub type Pair = [usize; 2];

/// For each pair that merges: its rank, and the token that it becomes.
pub type Ranks = HashMap<Pair, (usize, usize)>;

/// Merges the adjacent pair of lowest rank until none is left. A heap keeps a very long piece from taking quadratic time.
pub fn apply(symbols: Vec<usize>, ranks: &Ranks) -> Vec<usize> {
    // The symbols form a linked list. An index beyond the ends stands for none.
    let mut next: Vec<usize> = (1..=symbols.len()).collect();
    let mut previous: Vec<usize> = (0..symbols.len()).map(|index| index.wrapping_sub(1)).collect();
    let mut symbols: Vec<Option<usize>> = symbols.into_iter().map(Some).collect();
    let merge_at = |symbols: &[Option<usize>], next: &[usize], left: usize| {
        let left_symbol = (*symbols.get(left)?)?;
        let right_symbol = (*symbols.get(next[left])?)?;
        let (rank, token) = *ranks.get(&[left_symbol, right_symbol])?;
        Some(Reverse((rank, left, token)))
    };

    let mut queue: BinaryHeap<_> = (0..symbols.len()).filter_map(|left| merge_at(&symbols, &next, left)).collect();
    while let Some(merge @ Reverse((_, left, token))) = queue.pop() {
        // An earlier merge may have taken one of its symbols.
        if merge_at(&symbols, &next, left) != Some(merge) {
            continue;
        }
        let right = next[left];
        symbols[left] = Some(token);
        symbols[right] = None;
        next[left] = next[right];
        if let Some(before) = previous.get_mut(next[left]) {
            *before = left;
        }
        queue.extend([previous[left], left].into_iter().filter_map(|left| merge_at(&symbols, &next, left)));
    }
    symbols.into_iter().flatten().collect()
}

/// Adds `count` to that of each adjacent pair in `word`.
fn count_pairs(counts: &mut HashMap<Pair, i64>, word: &[usize], count: i64) {
    for &pair in word.array_windows() {
        *counts.entry(pair).or_default() += count;
    }
}

/// The bytes of each token and the merges, after merging the most frequent pair until there are `vocabulary` tokens.
pub fn learn<'a>(pieces: impl Iterator<Item = &'a str>, vocabulary: usize) -> (Vec<Vec<u8>>, Vec<Pair>) {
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

        let ranks = Ranks::from([(pair, (0, token))]);
        for (word, count) in words.iter_mut().filter(|(word, _)| word.array_windows().any(|&other| other == pair)) {
            count_pairs(&mut counts, word, -*count);
            *word = apply(std::mem::take(word), &ranks);
            count_pairs(&mut counts, word, *count);
        }
    }
    (tokens, merges)
}
