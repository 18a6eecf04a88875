//! The robust DPO loss, and training on it.

use super::BATCH;
use super::preferences::{Pair, episodes, margins};
use crate::policy::{LENGTH, Policy, TrainedPolicy, adam};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::logistic::{sigmoid, softplus};
use talweg_core::optim::{Reason, Trainer};
use talweg_core::random::Stream;
use talweg_core::vectors::softmax;

/// DoRA with both parts, re-weighting or robust only with one, and DPO with neither.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Objective {
    pub is_calibrated: bool,
    /// The adversary's price for a unit of KL divergence, if there is an adversary.
    pub lambda: Option<f64>,
    pub beta: f64,
}

/// An objective on one batch. All but the loss have an entry for each pair.
#[derive(Clone, Debug, Default)]
pub struct BatchLoss {
    pub loss: f64,
    pub pair_losses: Vec<f64>,
    /// The adversary's distribution.
    pub q: Vec<f64>,
    /// q·h.
    pub weights: Vec<f64>,
    /// In the log-probability of the chosen response.
    pub gradient: Vec<f64>,
}

/// λ log mean exp(ℓ/λ), and the distribution q that attains it.
fn worst_case_loss(losses: &[f64], lambda: f64) -> (f64, Vec<f64>) {
    let largest = losses.iter().copied().fold(0.0, f64::max);
    let exponents: Vec<f64> = losses.iter().map(|loss| (loss - largest) / lambda).collect();
    // expm1 and log1p keep it exact as λ grows.
    let mean = exponents.iter().map(|&exponent| libm::expm1(exponent)).sum::<f64>() / losses.len() as f64;
    (largest + lambda * libm::log1p(mean), softmax(&exponents))
}

impl Objective {
    /// `margins` are how much more than the reference the policy prefers each chosen response, in nats.
    pub fn evaluate(&self, margins: &[f64], h: &[f64]) -> BatchLoss {
        let count = margins.len();
        let h = if self.is_calibrated { h } else { &vec![1.0; count] };
        let pair_losses: Vec<f64> = margins.iter().map(|margin| softplus(-self.beta * margin)).collect();
        let calibrated: Vec<f64> = h.iter().zip(&pair_losses).map(|(h, loss)| h * loss).collect();
        let (loss, q) = match self.lambda {
            Some(lambda) => worst_case_loss(&calibrated, lambda),
            None => (calibrated.iter().sum::<f64>() / count as f64, vec![1.0 / count as f64; count]),
        };

        let weights: Vec<f64> = q.iter().zip(h).map(|(q, h)| q * h).collect();
        let derivative = |(weight, margin): (&f64, &f64)| -weight * self.beta * sigmoid(-self.beta * margin);
        let gradient = weights.iter().zip(margins).map(derivative).collect();
        BatchLoss { loss, pair_losses, q, weights, gradient }
    }

    /// The objective on a batch, and its gradient in the policy's weights.
    fn differentiate(&self, policy: Policy, batch: &[Pair]) -> (BatchLoss, Vec<f64>) {
        let h: Vec<f64> = batch.iter().map(|pair| pair.h).collect();
        let mut loss = BatchLoss::default();
        let gradient = policy.gradient(&episodes(batch), |logp| {
            let margins: Vec<f64> = margins(logp).zip(batch).map(|(margin, pair)| margin - pair.ref_margin).collect();
            loss = self.evaluate(&margins, &h);
            // Each token of a chosen response has its pair's derivative, and each of a rejected one the opposite.
            loss.gradient.iter().flat_map(|&g| [[g; LENGTH], [-g; LENGTH]]).flatten().collect()
        });
        (loss, gradient)
    }
}

/// One update, and the policy after it.
pub struct Step<'a> {
    /// From 1.
    pub number: usize,
    pub batch: &'a [Pair],
    pub loss: &'a BatchLoss,
    pub policy: Policy<'a>,
}

#[derive(Clone, Copy, Serialize)]
pub struct TrainingConfig {
    pub objective: Objective,
    pub lr: f64,
    pub steps: usize,
}

impl TrainingConfig {
    /// Returns the policy, and whether it diverged.
    pub async fn train(
        &self,
        executor: &dyn Executor,
        reference: &TrainedPolicy,
        pairs: &[Pair],
        seed: u64,
        observe: &mut dyn FnMut(Step),
    ) -> Result<(TrainedPolicy, bool)> {
        let mut trainer = adam(self.lr, reference.weights.clone(), self.steps)?;
        let update = &mut |trainer: &mut Trainer| {
            let mut stream = Stream::new(seed, "pairs", &[trainer.t]);
            let batch: Vec<Pair> = (0..BATCH).map(|_| pairs[stream.below(pairs.len())]).collect();
            let (loss, gradient) = self.objective.differentiate(reference.policy_at(&trainer.weights), &batch);
            trainer.apply_clipped_gradient(gradient);
            observe(Step {
                number: trainer.t,
                batch: &batch,
                loss: &loss,
                policy: reference.policy_at(&trainer.weights),
            });
            Some(loss.loss)
        };
        let has_diverged = trainer.run(executor, update).await? == Reason::Diverged;
        Ok((reference.with_weights(trainer.weights), has_diverged))
    }
}
