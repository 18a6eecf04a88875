//! The cyclic, dihedral and symmetric groups, and the blocks that their hidden layers are made of.

use super::{Action, MAX_NEURONS};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Cyclic,
    Dihedral,
    Symmetric,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// Its action on the inputs: a rotation, and perhaps a reflection or a transposition.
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

/// The pattern with each input's mark moved to that input's image.
fn permuted(permutation: &[usize], pattern: &[usize]) -> Vec<usize> {
    let mut image = pattern.to_vec();
    for (&target, &mark) in permutation.iter().zip(pattern) {
        image[target] = mark;
    }
    image
}

impl Group {
    /// `n`, the number of inputs, is at least 2.
    pub fn new(family: Family, n: usize) -> Self {
        let rotation = (0..n).map(|i| (i + 1) % n).collect();
        let reflection = (0..n).map(|i| (n - i) % n).collect();
        let transposition = (0..n).map(|i| if i < 2 { 1 - i } else { i }).collect();
        match family {
            Family::Cyclic => Self { inputs: Action(vec![rotation]), order: n },
            Family::Dihedral => Self { inputs: Action(vec![rotation, reflection]), order: 2 * n },
            Family::Symmetric => Self { inputs: Action(vec![rotation, transposition]), order: (1..=n).product() },
        }
    }

    /// The images of a block's pattern, one for each neuron; `None` if there are too many.
    pub fn patterns(&self, block: Block) -> Option<Vec<Vec<usize>>> {
        let first: Vec<usize> = (0..self.inputs.points()).map(|input| block.mark(input)).collect();
        let mut patterns = vec![first];
        let mut next = 0;
        while next < patterns.len() {
            for generator in &self.inputs.0 {
                let image = permuted(generator, &patterns[next]);
                if !patterns.contains(&image) {
                    patterns.push(image);
                }
            }
            if patterns.len() > MAX_NEURONS {
                return None;
            }
            next += 1;
        }
        // In this order the natural block's neuron i belongs to input i.
        patterns.sort_by(|a, b| b.cmp(a));
        Some(patterns)
    }

    /// The action on a block's neurons; `None` if there are too many.
    pub fn block(&self, block: Block) -> Option<Action> {
        let patterns = self.patterns(block)?;
        let mut generators = Vec::new();
        for generator in &self.inputs.0 {
            let image_of = |pattern: &Vec<usize>| {
                let image = permuted(generator, pattern);
                patterns.iter().position(|other| *other == image)
            };
            generators.push(patterns.iter().map(image_of).collect::<Option<_>>()?);
        }
        Some(Action(generators))
    }

    /// The name of the block that is isomorphic to the orbit of `neuron`, if there is one.
    pub fn block_name(&self, action: &Action, neuron: usize) -> Option<&'static str> {
        let matches = |block: Block| self.block(block).is_some_and(|own| action.has_isomorphic_orbit(neuron, &own, 0));
        Block::ALL.into_iter().find(|(_, block)| matches(*block)).map(|(name, _)| name)
    }
}
