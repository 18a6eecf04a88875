//! The cyclic, dihedral and symmetric groups, and the blocks that their hidden layers are made of.

use super::{Action, MOST_NEURONS};

#[derive(Clone, Debug)]
pub struct Group {
    /// Its action on the inputs: the turn r, and perhaps a mirror or a swap.
    pub inputs: Action,
    pub order: usize,
}

/// The action on the cosets of a subgroup H, which is given as the stabiliser of a pattern on the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// One marked input: H is a point's stabiliser.
    Natural,
    /// Two marked neighbours: a polygon's edges, or all pairs under the symmetric group.
    Edges,
    /// Every second input is marked.
    Alternating,
    /// All inputs differ: H = {e}.
    Regular,
    /// Nothing is marked: H = G.
    Trivial,
}

impl Block {
    pub const ALL: [(&str, Self); 5] = [
        ("natural", Self::Natural),
        ("trivial", Self::Trivial),
        ("edges", Self::Edges),
        ("alternating", Self::Alternating),
        ("regular", Self::Regular),
    ];

    fn mark(self, input: usize) -> usize {
        match self {
            Self::Natural => usize::from(input == 0),
            Self::Edges => usize::from(input < 2),
            Self::Alternating => 1 - input % 2,
            Self::Regular => input,
            Self::Trivial => 0,
        }
    }
}

impl Group {
    /// `family` is C, D or S, and `n` is at least 2.
    pub fn new(family: char, n: usize) -> Self {
        let permutation = |image: &dyn Fn(usize) -> usize| (0..n).map(image).collect::<Vec<usize>>();
        let turn = permutation(&|i| (i + 1) % n);
        let (generators, order) = match family {
            'C' => (vec![turn], n),
            'D' => (vec![turn, permutation(&|i| (n - i) % n)], 2 * n),
            _ => (vec![turn, permutation(&|i| if i < 2 { 1 - i } else { i })], (1..=n).product()),
        };
        Self { inputs: Action(generators), order }
    }

    /// The images of a block's pattern, one for each neuron, and the action on them; `None` if there are too many.
    pub fn block(&self, block: Block) -> Option<(Vec<Vec<usize>>, Action)> {
        let moved = |generator: &[usize], pattern: &[usize]| {
            let mut image = pattern.to_vec();
            generator.iter().zip(pattern).for_each(|(&target, &mark)| image[target] = mark);
            image
        };
        let mut patterns = vec![(0..self.inputs.points()).map(|input| block.mark(input)).collect::<Vec<usize>>()];
        let mut next = 0;
        while next < patterns.len() && patterns.len() <= MOST_NEURONS {
            for image in self.inputs.0.iter().map(|generator| moved(generator, &patterns[next])).collect::<Vec<_>>() {
                patterns.extend((!patterns.contains(&image)).then_some(image));
            }
            next += 1;
        }
        // In this order the natural block's neuron i belongs to input i.
        patterns.sort_by(|a, b| b.cmp(a));
        let images = |generator: &Vec<usize>| {
            patterns
                .iter()
                .map(|pattern| patterns.iter().position(|other| *other == moved(generator, pattern)))
                .collect()
        };
        let action = Action(self.inputs.0.iter().map(images).collect::<Option<_>>()?);
        (patterns.len() <= MOST_NEURONS).then_some((patterns, action))
    }

    /// The name of the block that the orbit of `neuron` is like, if it is like any.
    pub fn name_of(&self, action: &Action, neuron: usize) -> Option<&'static str> {
        let is_like = |block: Block| self.block(block).is_some_and(|(_, own)| action.orbit_is_like(neuron, &own, 0));
        Block::ALL.into_iter().find(|(_, block)| is_like(*block)).map(|(name, _)| name)
    }
}
