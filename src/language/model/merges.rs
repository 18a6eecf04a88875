//! Byte-pair encoding (Sennrich, Haddow and Birch, 2016): learning the merges, and applying them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

pub type Pair = [usize; 2];

/// For each pair that merges: its rank, and the token that it becomes.
pub type Ranks = HashMap<Pair, (usize, usize)>;

/// Merges the adjacent pair of lowest rank until none is left. A heap keeps a very long piece from taking quadratic time.
pub fn merged(symbols: Vec<usize>, ranks: &Ranks) -> Vec<usize> {
    let mut next: Vec<usize> = (1..=symbols.len()).collect();
    let mut previous: Vec<usize> = (0..symbols.len()).map(|place| place.wrapping_sub(1)).collect();
    let mut symbols: Vec<Option<usize>> = symbols.into_iter().map(Some).collect();
    let merge_at = |symbols: &[Option<usize>], next: &[usize], left: usize| {
        let (rank, token) = *ranks.get(&[(*symbols.get(left)?)?, (*symbols.get(next[left])?)?])?;
        Some(Reverse((rank, left, token)))
    };
    let mut queue: BinaryHeap<_> = (0..symbols.len()).filter_map(|left| merge_at(&symbols, &next, left)).collect();
    while let Some(merge @ Reverse((_, left, token))) = queue.pop() {
        if merge_at(&symbols, &next, left) != Some(merge) {
            continue;
        }
        let right = next[left];
        (symbols[left], symbols[right], next[left]) = (Some(token), None, next[right]);
        if let Some(before) = previous.get_mut(next[left]) {
            *before = left;
        }
        queue.extend([previous[left], left].into_iter().filter_map(|left| merge_at(&symbols, &next, left)));
    }
    symbols.into_iter().flatten().collect()
}

/// The bytes of each token and the merges, after merging the most frequent pair until there are `vocabulary` tokens.
pub fn learn<'a>(pieces: impl Iterator<Item = &'a str>, vocabulary: usize) -> (Vec<Vec<u8>>, Vec<Pair>) {
    let mut distinct: HashMap<&str, i64> = HashMap::new();
    pieces.for_each(|piece| *distinct.entry(piece).or_default() += 1);
    let mut words: Vec<(Vec<usize>, i64)> =
        distinct.into_iter().map(|(piece, count)| (piece.bytes().map(usize::from).collect(), count)).collect();
    let tally = |counts: &mut HashMap<Pair, i64>, word: &[usize], count: i64| {
        word.windows(2).for_each(|pair| *counts.entry([pair[0], pair[1]]).or_default() += count);
    };
    let mut counts = HashMap::new();
    words.iter().for_each(|(word, count)| tally(&mut counts, word, *count));

    let (mut tokens, mut merges): (Vec<Vec<u8>>, _) = ((0..=255).map(|byte| vec![byte]).collect(), vec![]);
    while tokens.len() < vocabulary {
        let best = counts.iter().map(|(&pair, &count)| (count, Reverse(pair))).max();
        let Some((2.., Reverse(pair))) = best else { break };
        let bytes = [&tokens[pair[0]][..], &tokens[pair[1]]].concat();
        // Two merges may spell the same bytes, which a vocabulary lists only once.
        let token = tokens.iter().position(|known| *known == bytes).unwrap_or(tokens.len());
        tokens.extend((token == tokens.len()).then_some(bytes));
        merges.push(pair);
        let only = Ranks::from([(pair, (0, token))]);
        for (word, count) in words.iter_mut().filter(|(word, _)| word.windows(2).any(|own| *own == pair)) {
            tally(&mut counts, word, -*count);
            *word = merged(std::mem::take(word), &only);
            tally(&mut counts, word, *count);
        }
    }
    (tokens, merges)
}
