//! Turns points into a model's features.

use super::space::{Scale, SearchSpace};
use std::f64::consts::FRAC_1_SQRT_2;
use talweg_core::scalar::extent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Number(Scale),
    /// One feature for each of so many names. Two names are 1 apart.
    OneHot(usize),
    /// For an input that has had one value only.
    Constant,
}

impl Encoding {
    pub fn width(self) -> usize {
        if let Self::OneHot(names) = self { names } else { 1 }
    }
}

/// Has an encoding for each input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Encoder(pub Vec<Encoding>);

impl Encoder {
    /// A held input has no range of its own, so it takes that of the `points`.
    pub fn new(space: &SearchSpace, points: &[Vec<f64>]) -> Self {
        let mut encodings = Vec::new();
        for (index, input) in space.inputs.iter().enumerate() {
            let mut scale = input.scale();
            if input.is_held() {
                scale.range = extent(points.iter().map(|x| x[index]).chain(scale.range));
            }
            encodings.push(match input.names() {
                Some([_, _, others @ ..]) => Encoding::OneHot(others.len() + 2),
                None if scale.range[0] < scale.range[1] => Encoding::Number(scale),
                _ => Encoding::Constant,
            });
        }
        Self(encodings)
    }

    /// The index of an input's first feature.
    pub fn offset(&self, input: usize) -> usize {
        self.0[..input].iter().map(|encoding| encoding.width()).sum()
    }

    /// The number of features that are not constant.
    pub fn varying_features(&self) -> usize {
        self.0.iter().filter(|encoding| **encoding != Encoding::Constant).map(|encoding| encoding.width()).sum()
    }

    pub fn encode(&self, x: &[f64]) -> Vec<f64> {
        let mut features = Vec::with_capacity(self.offset(self.0.len()));
        for (encoding, &value) in self.0.iter().zip(x) {
            match *encoding {
                Encoding::Number(scale) => features.push(scale.to_unit(value)),
                Encoding::OneHot(names) => {
                    features.extend((0..names).map(|name| if name == value as usize { FRAC_1_SQRT_2 } else { 0.0 }));
                }
                Encoding::Constant => features.push(0.0),
            }
        }
        features
    }

    pub fn encode_all(&self, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
        points.iter().map(|x| self.encode(x)).collect()
    }
}
