//! A transformer's sizes, and the list of its parameters.

use super::{Heads, Neurons, Normalization, Units, WINDOW};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Layer norms, learned positions and GELU.
    Gpt2,
    /// RMSNorm, rotary positions and SwiGLU.
    Llama,
}

/// Which projections have a bias.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Biases {
    pub qkv: bool,
    pub attention_output: bool,
    pub mlp: bool,
}

/// The sizes of a model whose blocks are all alike.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub family: Family,
    pub layers: usize,
    /// A multiple of `heads`.
    pub width: usize,
    pub heads: usize,
    /// It divides `heads`.
    pub key_value_heads: usize,
    pub neurons: usize,
    pub vocabulary: usize,
    pub positions: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    pub family: Family,
    pub width: usize,
    pub vocabulary: usize,
    pub positions: usize,
    /// The query heads of a block before pruning.
    pub heads: usize,
    /// Of the norms.
    pub epsilon: f32,
    pub biases: Biases,
    /// Whether the token embeddings also give the logits.
    pub is_tied: bool,
    /// Attention and MLP in turn.
    pub sublayers: Vec<Units>,
}

/// What a parameter does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Tokens,
    Positions,
    /// The embeddings that give the logits, if they are not tied.
    Output,
    Gain,
    Shift,
    Qkv,
    MlpUp,
    UpBias,
    /// A matrix that writes to the residual stream.
    Down,
    DownBias,
}

/// A matrix with a row for each input, or a vector as one row. One that the architecture lacks has no rows.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub role: Role,
    pub sublayer: Option<usize>,
    pub rows: usize,
    pub columns: usize,
}

/// θ^(−2i/size) for each pair i of a head's coordinates, rounded as `transformers` does.
pub fn rotary_frequencies(head_size: usize, theta: f32) -> Vec<f32> {
    (0..head_size / 2).map(|pair| 1.0 / libm::powf(theta, (2 * pair) as f32 / head_size as f32)).collect()
}

impl Shape {
    /// The θ of Llama's rotary positions.
    pub const DEFAULT_THETA: f32 = 10_000.0;

    /// With MLPs four times as wide as the model.
    pub fn gpt2(layers: usize, width: usize, heads: usize, vocabulary: usize, positions: usize) -> Self {
        let neurons = 4 * width;
        Self { family: Family::Gpt2, layers, width, heads, key_value_heads: heads, neurons, vocabulary, positions }
    }

    /// With tied embeddings, and otherwise what is usual in its family.
    pub fn architecture(self) -> Architecture {
        let Self { family, layers, width, heads, key_value_heads, neurons, vocabulary, positions } = self;
        let is_gpt2 = family == Family::Gpt2;
        let size = width / heads;
        let frequencies = if is_gpt2 { vec![] } else { rotary_frequencies(size, Self::DEFAULT_THETA) };
        let block = [
            Units::Heads(Heads { size, slots: (0..heads).collect(), group_size: heads / key_value_heads, frequencies }),
            Units::Neurons(Neurons { count: neurons, is_gated: !is_gpt2 }),
        ];
        let sublayers = block.iter().cycle().take(2 * layers).cloned().collect();
        let biases = Biases { qkv: is_gpt2, attention_output: is_gpt2, mlp: is_gpt2 };
        Architecture { family, width, vocabulary, positions, heads, epsilon: 1e-5, biases, is_tied: true, sublayers }
    }
}

impl Architecture {
    pub fn normalization(&self) -> Normalization {
        Normalization { is_centred: self.family == Family::Gpt2, epsilon: self.epsilon }
    }

    /// The tokens and the positions, six for each sublayer, the final norm's two, and the output's embeddings.
    pub fn parameters(&self) -> Vec<Parameter> {
        let width = self.width;
        let is_gpt2 = self.family == Family::Gpt2;
        let norm = [(Role::Gain, 1, width), (Role::Shift, usize::from(is_gpt2), width)];
        let mut parameters = vec![];
        let mut add = |sublayer, listed: &[(Role, usize, usize)]| {
            parameters.extend(listed.iter().map(|&(role, rows, columns)| Parameter { role, sublayer, rows, columns }));
        };

        let learned_positions = if is_gpt2 { self.positions } else { 0 };
        add(None, &[(Role::Tokens, self.vocabulary, width), (Role::Positions, learned_positions, width)]);
        for (index, units) in self.sublayers.iter().enumerate() {
            let (up, has_up_bias, has_down_bias) = match units {
                Units::Heads(_) => (Role::Qkv, self.biases.qkv, self.biases.attention_output),
                Units::Neurons(_) => (Role::MlpUp, self.biases.mlp, self.biases.mlp),
            };
            let up_width = units.part_widths().iter().sum();
            add(Some(index), &norm);
            add(Some(index), &[(up, width, up_width), (Role::UpBias, usize::from(has_up_bias), up_width)]);
            add(Some(index), &[(Role::Down, units.inner_width(), width)]);
            add(Some(index), &[(Role::DownBias, usize::from(has_down_bias), width)]);
        }
        add(None, &norm);
        add(None, &[(Role::Output, if self.is_tied { 0 } else { self.vocabulary }, width)]);
        parameters
    }

    pub fn weights(&self) -> u64 {
        self.parameters().iter().map(|parameter| parameter.rows as u64 * parameter.columns as u64).sum()
    }

    /// The length of the windows that it is calibrated and measured on.
    pub fn window(&self) -> usize {
        self.positions.min(WINDOW)
    }

    /// The most neurons in any block, and at least one.
    pub fn most_neurons(&self) -> usize {
        self.sublayers.iter().skip(1).step_by(2).map(Units::count).fold(1, usize::max)
    }

    /// The most inputs of any down-projection.
    pub fn max_inner_width(&self) -> usize {
        self.sublayers.iter().map(Units::inner_width).fold(0, usize::max)
    }
}
