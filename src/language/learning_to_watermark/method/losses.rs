//! The selector's two losses, on soft rollouts, and the rule that combines their gradients.

use super::{Encoder, z_score};
use crate::model::Prediction;
use talweg_core::logistic::{sigmoid, softplus};
use talweg_core::scalar::{arg_max, plus_scaled};
use talweg_core::vectors::{add_scaled, inner, softmax};

/// The entropy, in nats, above which the quality loss wants a token marked.
const PIVOT: f64 = 3.0;
/// Of F, which pushes decisions towards 0 and 1.
const FIRMNESS: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Weights {
    pub similarity: f64,
    pub entropy: f64,
    pub detection: f64,
    pub ratio: f64,
}

impl Weights {
    pub const PAPERS: Self = Self { similarity: 1.5, entropy: 0.55, detection: 0.85, ratio: 0.4 };
}

/// One step of a rollout. It carries its derivatives in m, so the backward pass needs nothing of the vocabulary's size.
pub struct Soft {
    pub token: usize,
    pub logit: f64,
    pub m: f64,
    entropy: f64,
    /// ⟨g, q⟩ and its derivative.
    green: [f64; 2],
    /// qᵀE and its derivative.
    pub embedding: [Vec<f64>; 2],
}

pub struct Loss {
    pub value: f64,
    /// In the selector's logit at each step of each rollout.
    pub slopes: Vec<Vec<f64>>,
}

/// A greedy step for each prediction, with its green list and the selector's logit, which is −∞ for plain text.
pub fn soften(encoder: &Encoder, delta: f64, cases: &[(&Prediction, Vec<bool>, f64)]) -> Vec<Soft> {
    let mut steps = vec![];
    let mut mixtures = vec![];
    for (prediction, green, logit) in cases {
        let m = sigmoid(*logit);
        let g = Vec::from_iter(green.iter().map(|&is_green| f64::from(is_green)));
        let p = softmax(&Vec::from_iter(
            prediction.log_chances.iter().zip(&g).map(|(&own, g)| f64::from(own) + delta * m * g),
        ));
        let token = arg_max(p.iter().copied());
        let mass = inner(&p, &g);
        let mut q = Vec::from_iter(p.iter().map(|p| p / 2.0));
        q[token] += 0.5;
        let slope = Vec::from_iter(p.iter().zip(&g).map(|(p, g)| delta / 2.0 * p * (g - mass)));
        let green = [inner(&q, &g), inner(&slope, &g)];
        steps.push(Soft {
            token,
            logit: *logit,
            m,
            entropy: prediction.entropy(),
            green,
            embedding: Default::default(),
        });
        mixtures.extend([q, slope]);
    }
    for (index, mixed) in encoder.mixed(&mixtures).into_iter().enumerate() {
        steps[index / 2].embedding[index % 2] = mixed;
    }
    steps
}

/// The mean of the soft embeddings.
pub fn meaning(rollout: &[Soft]) -> Vec<f64> {
    let mut mean = vec![0.0; rollout[0].embedding[0].len()];
    rollout.iter().for_each(|step| add_scaled(&mut mean, 1.0 / rollout.len() as f64, &step.embedding[0]));
    mean
}

/// The mean m of the steps so far.
pub fn ratio(earlier: &[Soft]) -> f64 {
    earlier.iter().map(|step| step.m).sum::<f64>() / earlier.len().max(1) as f64
}

/// A rollout's loss with 0.1·F added, from its slopes in m.
fn firmed(rollout: &[Soft], value: f64, in_m: Vec<f64>) -> (f64, Vec<f64>) {
    let weight = FIRMNESS / rollout.len() as f64;
    let slope = |(Soft { m, .. }, slope): (&Soft, f64)| (slope - 2.0 * weight * (m - 0.5)) * m * (1.0 - m);
    let firmness: f64 = rollout.iter().map(|step| (step.m - 0.5).powi(2)).sum();
    (value - weight * firmness, rollout.iter().zip(in_m).map(slope).collect())
}

fn quality(weights: &Weights, rollout: &[Soft], plain: &[f64]) -> (f64, Vec<f64>) {
    let own = meaning(rollout);
    let count = rollout.len() as f64;
    let [length, plain_length] = [&own[..], plain].map(|vector| inner(vector, vector).sqrt().max(1e-12));
    let cosine = inner(&own, plain) / (length * plain_length);
    let in_m = |Soft { embedding: [_, change], .. }: &Soft| {
        -weights.similarity / count * (inner(change, plain) / plain_length - cosine * inner(change, &own) / length)
            / length
    };
    let (mut value, mut slopes) = firmed(rollout, -weights.similarity * cosine, rollout.iter().map(in_m).collect());
    for (Soft { logit, m, entropy, .. }, slope) in rollout.iter().zip(&mut slopes) {
        let target = sigmoid(entropy - PIVOT);
        value += weights.entropy / count * (softplus(*logit) - target * logit);
        *slope += weights.entropy / count * (m - target);
    }
    (value, slopes)
}

fn detection(weights: &Weights, rollout: &[Soft], gamma: f64) -> (f64, Vec<f64>) {
    let count = rollout.len() as f64;
    let selected = rollout.iter().map(|step| step.m).sum::<f64>().max(1e-12);
    let z = z_score(rollout.iter().map(|step| step.m * step.green[0]).sum(), selected, gamma);
    let deviation = (gamma * (1.0 - gamma) * selected).sqrt();
    let mut value = -weights.detection * z;
    let mut in_m = vec![0.0; rollout.len()];
    let mut through_ratio = 0.0;
    for (t, Soft { m, green: [green, change], .. }) in rollout.iter().enumerate().rev() {
        let excess = m - (1.0 - ratio(&rollout[..t]));
        let pull = 2.0 * weights.ratio / count * excess;
        value += weights.ratio / count * excess * excess;
        in_m[t] = -weights.detection * ((green + m * change - gamma) / deviation - z / (2.0 * selected))
            + pull
            + through_ratio;
        through_ratio += pull / t.max(1) as f64;
    }
    firmed(rollout, value, in_m)
}

/// L_Q and L_D. Each rollout comes with the [`meaning`] of its plain twin.
pub fn losses(weights: &Weights, gamma: f64, rollouts: &[Vec<Soft>], plain: &[Vec<f64>]) -> [Loss; 2] {
    let share = 1.0 / rollouts.len() as f64;
    let mean = |each: Vec<(f64, Vec<f64>)>| Loss {
        value: each.iter().map(|(value, _)| share * value).sum(),
        slopes: each.iter().map(|(_, slopes)| slopes.iter().map(|slope| share * slope).collect()).collect(),
    };
    [
        mean(rollouts.iter().zip(plain).map(|(rollout, plain)| quality(weights, rollout, plain)).collect()),
        mean(rollouts.iter().map(|rollout| detection(weights, rollout, gamma)).collect()),
    ]
}

/// MGDA for two objectives: the α of the shortest α∇D + (1 − α)∇Q, and that vector.
pub fn combine(quality: &[f64], detection: &[f64]) -> (f64, Vec<f64>) {
    let gap = plus_scaled(quality, -1.0, detection);
    let squared = inner(&gap, &gap);
    let alpha = if squared > 0.0 { (inner(&gap, quality) / squared).clamp(0.001, 1.0) } else { 1.0 };
    (alpha, plus_scaled(quality, -alpha, &gap))
}
