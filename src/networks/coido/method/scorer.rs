//! The scorer, trained together with a target model on a share of the pool.

use super::Balance;
use super::clusters::unit;
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::scalar::extent;
use talweg_core::vectors::{add_scaled, inner};
use talweg_perceptron::{Activation, Examples, Initial, Network};

const BATCH: usize = 32;
const SCORER_LR: f64 = 0.001;
const TARGET_LR: f64 = 0.003;

/// For each row, scaled to [−1, 1]: its cosine to its class's mean, its margin over the best other class, and its sum.
fn qualities(pool: &Examples) -> Vec<[f64; 3]> {
    let [width, classes] = pool.widths();
    let labels = pool.labels();
    let mut sums = vec![vec![0.0; width]; classes];
    for (row, &label) in pool.inputs.chunks(width).zip(&labels) {
        add_scaled(&mut sums[label], 1.0, row);
    }
    let class_directions: Vec<Vec<f64>> = sums.iter().map(|sum| unit(sum)).collect();

    let mut qualities: Vec<[f64; 3]> = Vec::new();
    for (row, &label) in pool.inputs.chunks(width).zip(&labels) {
        let direction = unit(row);
        let cosine = |class: usize| inner(&direction, &class_directions[class]);
        let best_other = (0..classes).filter(|&class| class != label).map(cosine).fold(-1.0, f64::max);
        qualities.push([cosine(label), cosine(label) - best_other, row.iter().sum()]);
    }

    for column in 0..3 {
        let [low, high] = extent(qualities.iter().map(|row| row[column]));
        for row in &mut qualities {
            row[column] = if high > low { 2.0 * (row[column] - low) / (high - low) - 1.0 } else { 0.0 };
        }
    }
    qualities
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scorer {
    pub balance: Balance,
    /// The share of the pool that it trains on.
    pub share: f64,
    pub epochs: usize,
    /// The rate of the two log σ.
    pub balance_lr: f64,
    /// Whether it sees the features, besides the three qualities.
    pub sees_features: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scoring {
    /// Low for the rows to keep.
    pub scores: Vec<f64>,
    /// At each step: L_I, L_D, σ_I and σ_D.
    pub history: Vec<[f64; 4]>,
    pub training_rows: Vec<usize>,
}

impl Scoring {
    pub(in crate::coido) fn has_diverged(&self) -> bool {
        self.scores[0].is_nan()
    }
}

impl Scorer {
    /// What the scorer sees of each row.
    fn inputs(&self, pool: &Examples) -> Vec<Vec<f64>> {
        let [width, _] = pool.widths();
        let join = |(features, qualities): (&[f64], [f64; 3])| {
            if self.sees_features { [features, &qualities].concat() } else { qualities.to_vec() }
        };
        pool.inputs.chunks(width).zip(qualities(pool)).map(join).collect()
    }

    /// `target` is the shape of the model that the selection is for.
    pub async fn score(
        &self,
        executor: &dyn Executor,
        pool: &Examples,
        clusters: &[usize],
        target: &Network,
        seed: u64,
    ) -> Result<Scoring> {
        let inputs = self.inputs(pool);
        let mut training_rows = Stream::new(seed, "scorer's rows", &[]).shuffled(pool.count);
        training_rows.truncate(((self.share * pool.count as f64).round() as usize).max(2));
        let per_epoch = (training_rows.len() / BATCH).max(1);

        let network = Network::new(&[inputs[0].len(), 32, 32, 32, 1], 4, Activation::Relu, false);
        let mut start = network.initial_weights(Initial::He, !seed);
        for weight in &mut start[network.layers[3].weights.range()] {
            *weight *= 0.1;
        }
        let adam =
            |lr: f64, start| Trainer::new(&json!({"optimizer": "adam", "lr": lr}), start, self.epochs * per_epoch);
        let mut scorer = adam(SCORER_LR, start)?;
        let mut log_sigma = adam(self.balance_lr, vec![0.0; 2])?;
        let mut model = adam(TARGET_LR, target.initial_weights(Initial::He, seed))?;

        let mut history = Vec::new();
        let mut order = vec![];
        let update = &mut |scorer: &mut Trainer| {
            let batch_index = scorer.t % per_epoch;
            if batch_index == 0 {
                order = Stream::new(seed, "epoch", &[scorer.t]).shuffled(training_rows.len());
            }
            let indices = order.iter().skip(batch_index * BATCH).take(BATCH);
            let rows: Vec<usize> = indices.map(|&index| training_rows[index]).collect();
            let batch = pool.subset(&rows);
            let batch_inputs: Vec<f64> = rows.iter().flat_map(|&row| &inputs[row]).copied().collect();
            let batch_clusters: Vec<usize> = rows.iter().map(|&row| clusters[row]).collect();

            // The loss needs the outputs of both networks, so one pass is nested in the other.
            let mut total = f64::NAN;
            let scorer_gradient = network.backpropagate(&scorer.weights, &batch_inputs, |scores| {
                let mut score_gradient = vec![];
                let model_gradient = target.backpropagate(&model.weights, &batch.inputs, |logits| {
                    let s = &log_sigma.weights;
                    let loss = self.balance.loss(scores, logits, &batch.labels(), &batch_clusters, s);
                    history.push([loss.importance, loss.diversity, libm::exp(s[0]), libm::exp(s[1])]);
                    log_sigma.apply_gradient(loss.log_sigma_gradient);
                    total = loss.total;
                    score_gradient = loss.score_gradient;
                    loss.logit_gradient
                });
                model.apply_gradient(model_gradient);
                score_gradient
            });
            scorer.apply_gradient(scorer_gradient);
            Some(total)
        };
        let has_diverged = scorer.run(executor, update).await?.is_failure();

        let scores =
            if has_diverged { vec![f64::NAN; pool.count] } else { network.predict(&scorer.weights, &inputs.concat()) };
        Ok(Scoring { scores, history, training_rows })
    }
}
