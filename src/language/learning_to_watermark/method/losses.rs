//! The selector's two losses on soft rollouts, and the rule that combines their gradients.

use super::Encoder;
use crate::model::Prediction;
use crate::parallel;
use crate::simd::double::dot;
use serde::Serialize;
use talweg_core::logistic::{sigmoid, softplus};
use talweg_core::scalar::{arg_max, plus_scaled};
use talweg_core::vectors::{add_scaled, softmax};

/// The entropy, in nats, above which the quality loss wants a token marked.
const ENTROPY_THRESHOLD: f64 = 3.0;
/// The weight of F = −mean (m − ½)², which pushes decisions towards 0 and 1.
const BINARIZATION_WEIGHT: f64 = 0.1;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct LossWeights {
    pub similarity: f64,
    pub entropy: f64,
    pub z_score: f64,
    pub ratio: f64,
}

impl LossWeights {
    pub const PAPER: Self = Self { similarity: 1.5, entropy: 0.55, z_score: 0.85, ratio: 0.4 };
}

pub struct StepInput<'a> {
    pub prediction: &'a Prediction,
    pub green: Vec<bool>,
    /// The selector's. It is −∞ for unmarked text.
    pub logit: f64,
}

/// One step of a rollout, whose token is relaxed to a distribution q. It carries its derivatives in the decision m, so
/// the backward pass needs nothing of the vocabulary's size.
pub struct SoftStep {
    pub(super) token: usize,
    logit: f64,
    pub(super) m: f64,
    entropy: f64,
    /// ⟨g, q⟩, where g indicates the green list.
    green_mass: f64,
    d_green_mass: f64,
    /// qᵀE.
    pub(super) embedding: Vec<f64>,
    pub(super) d_embedding: Vec<f64>,
}

/// A loss, averaged over rollouts.
pub struct Loss {
    pub value: f64,
    /// In the selector's logit at each step of each rollout.
    pub gradients: Vec<Vec<f64>>,
}

struct RolloutLoss {
    value: f64,
    /// In the selector's logit at each step.
    gradient: Vec<f64>,
}

/// A step that lacks its embeddings, with its q and the derivative of that. q is the mean of the biased distribution p and
/// of the chosen token.
fn greedy_step(delta: f64, &StepInput { prediction, ref green, logit }: &StepInput) -> (SoftStep, [Vec<f64>; 2]) {
    let m = sigmoid(logit);
    let g = Vec::from_iter(green.iter().map(|&is_green| f64::from(is_green)));
    let biased = prediction.log_probabilities.iter().zip(&g).map(|(&log_p, g)| f64::from(log_p) + delta * m * g);
    let p = softmax(&Vec::from_iter(biased));
    let token = arg_max(p.iter().copied());

    let mut q = Vec::from_iter(p.iter().map(|p| p / 2.0));
    q[token] += 0.5;
    let p_green = dot(&p, &g);
    let dq = Vec::from_iter(p.iter().zip(&g).map(|(p, g)| delta / 2.0 * p * (g - p_green)));

    let step = SoftStep {
        token,
        logit,
        m,
        entropy: prediction.entropy(),
        green_mass: dot(&q, &g),
        d_green_mass: dot(&dq, &g),
        embedding: vec![],
        d_embedding: vec![],
    };
    (step, [q, dq])
}

/// A greedy step for each input.
pub fn soft_steps(encoder: &Encoder, delta: f64, inputs: &[StepInput]) -> Vec<SoftStep> {
    let mut steps = vec![];
    let mut mixtures = vec![];
    for (step, own_mixtures) in parallel::map(inputs, |input| greedy_step(delta, input)) {
        steps.push(step);
        mixtures.extend(own_mixtures);
    }

    // One product with the table serves all steps.
    for (step, pair) in steps.iter_mut().zip(encoder.soft_embeddings(&mixtures).chunks(2)) {
        step.embedding.clone_from(&pair[0]);
        step.d_embedding.clone_from(&pair[1]);
    }
    steps
}

/// The mean of the soft embeddings.
pub(super) fn sentence_embedding(rollout: &[SoftStep]) -> Vec<f64> {
    let mut mean = vec![0.0; rollout[0].embedding.len()];
    for step in rollout {
        add_scaled(&mut mean, 1.0 / rollout.len() as f64, &step.embedding);
    }
    mean
}

/// The mean m of the steps, or 0 without any.
pub(super) fn soft_ratio(steps: &[SoftStep]) -> f64 {
    steps.iter().map(|step| step.m).sum::<f64>() / steps.len().max(1) as f64
}

/// Adds the term F to a loss, and takes its gradient from m back to the logits.
fn with_binarization(rollout: &[SoftStep], value: f64, m_gradient: &[f64]) -> RolloutLoss {
    let weight = BINARIZATION_WEIGHT / rollout.len() as f64;
    let squares: f64 = rollout.iter().map(|step| (step.m - 0.5).powi(2)).sum();
    let d_logit = |(SoftStep { m, .. }, d_m): (&SoftStep, &f64)| (d_m - 2.0 * weight * (m - 0.5)) * m * (1.0 - m);
    RolloutLoss { value: value - weight * squares, gradient: rollout.iter().zip(m_gradient).map(d_logit).collect() }
}

/// The z-score of a soft count of `green` tokens among those `selected`, or 0 if none is selected.
fn z_score(green: f64, selected: f64, gamma: f64) -> f64 {
    if selected > 0.0 { (green - gamma * selected) / (selected * gamma * (1.0 - gamma)).sqrt() } else { 0.0 }
}

/// L_Q: the cosine similarity to the `unmarked` sentence embedding, and a cross-entropy that ties m to the entropy.
fn quality_loss(weights: &LossWeights, rollout: &[SoftStep], unmarked: &[f64]) -> RolloutLoss {
    let count = rollout.len() as f64;
    let marked = sentence_embedding(rollout);
    let marked_norm = dot(&marked, &marked).sqrt().max(1e-12);
    let unmarked_norm = dot(unmarked, unmarked).sqrt().max(1e-12);
    let cosine = dot(&marked, unmarked) / (marked_norm * unmarked_norm);

    let d_m = |SoftStep { d_embedding, .. }: &SoftStep| {
        let towards_unmarked = dot(d_embedding, unmarked) / unmarked_norm;
        let lengthening = cosine * dot(d_embedding, &marked) / marked_norm;
        -weights.similarity / count * (towards_unmarked - lengthening) / marked_norm
    };
    let m_gradient = Vec::from_iter(rollout.iter().map(d_m));
    let mut loss = with_binarization(rollout, -weights.similarity * cosine, &m_gradient);

    for (step, d_logit) in rollout.iter().zip(&mut loss.gradient) {
        let target = sigmoid(step.entropy - ENTROPY_THRESHOLD);
        loss.value += weights.entropy / count * (softplus(step.logit) - target * step.logit);
        *d_logit += weights.entropy / count * (step.m - target);
    }
    loss
}

/// L_D: the soft z-score, and the squared distance of each m from 1 − the ratio before it.
fn detection_loss(weights: &LossWeights, rollout: &[SoftStep], gamma: f64) -> RolloutLoss {
    let count = rollout.len() as f64;
    let selected = rollout.iter().map(|step| step.m).sum::<f64>().max(1e-12);
    let green = rollout.iter().map(|step| step.m * step.green_mass).sum();
    let z = z_score(green, selected, gamma);
    let deviation = (gamma * (1.0 - gamma) * selected).sqrt();

    let mut value = -weights.z_score * z;
    let mut m_gradient = vec![0.0; rollout.len()];
    let mut through_later_ratios = 0.0;
    for (t, step) in rollout.iter().enumerate().rev() {
        let excess = step.m - (1.0 - soft_ratio(&rollout[..t]));
        value += weights.ratio / count * excess * excess;

        let d_excess = 2.0 * weights.ratio / count * excess;
        let dz = (step.green_mass + step.m * step.d_green_mass - gamma) / deviation - z / (2.0 * selected);
        m_gradient[t] = -weights.z_score * dz + d_excess + through_later_ratios;
        through_later_ratios += d_excess / t.max(1) as f64;
    }
    with_binarization(rollout, value, &m_gradient)
}

fn mean_loss(losses: &[RolloutLoss]) -> Loss {
    let weight = 1.0 / losses.len() as f64;
    let scaled_gradient = |loss: &RolloutLoss| loss.gradient.iter().map(|entry| weight * entry).collect();
    Loss {
        value: losses.iter().map(|loss| weight * loss.value).sum(),
        gradients: losses.iter().map(scaled_gradient).collect(),
    }
}

/// L_Q and L_D. `unmarked` has, for each rollout, the sentence embedding of its prompt's unmarked continuation.
pub fn losses(weights: &LossWeights, gamma: f64, rollouts: &[Vec<SoftStep>], unmarked: &[Vec<f64>]) -> [Loss; 2] {
    let mut quality = vec![];
    let mut detection = vec![];
    for (rollout, unmarked) in rollouts.iter().zip(unmarked) {
        quality.push(quality_loss(weights, rollout, unmarked));
        detection.push(detection_loss(weights, rollout, gamma));
    }
    [mean_loss(&quality), mean_loss(&detection)]
}

/// MGDA for two objectives: the α of the shortest α∇D + (1 − α)∇Q, and that vector.
pub fn mgda(quality: &[f64], detection: &[f64]) -> (f64, Vec<f64>) {
    let difference = plus_scaled(quality, -1.0, detection);
    let squared_norm = dot(&difference, &difference);
    let alpha = if squared_norm > 0.0 { (dot(&difference, quality) / squared_norm).clamp(0.001, 1.0) } else { 1.0 };
    (alpha, plus_scaled(quality, -alpha, &difference))
}
