//! The scorer, trained together with a target model on a share of the pool.

use super::clusters::unit;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::Trainer;
use talweg_core::random::Stream;
use talweg_core::scalar::extent;
use talweg_core::vectors::{add_scaled, cross_entropies, inner, scaled_rows, softmax};
use talweg_perceptron::{Activation, Examples, Initial, Network};

const BATCH: usize = 32;

/// How the two losses are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Balance {
    /// With the standard deviation of the clusters' weights, as in the authors' code.
    Learned,
    /// With their variance, as in the paper.
    LearnedVariance,
    ImportanceOnly,
    PlainSum,
}

/// One batch's loss, with its gradients.
pub struct Coupled {
    pub weights: Vec<f64>,
    /// L_I and L_D.
    pub parts: [f64; 2],
    pub total: f64,
    pub by_score: Vec<f64>,
    pub by_logit: Vec<f64>,
    pub by_log_sigma: Vec<f64>,
}

/// L_D, and its gradient in the weights.
fn diversity(weights: &[f64], clusters: &[usize], is_variance: bool) -> (f64, Vec<f64>) {
    let members = |row: usize| (0..weights.len()).filter(move |&other| clusters[other] == clusters[row]);
    let sizes: Vec<f64> = (0..weights.len()).map(|row| members(row).count() as f64).collect();
    let means: Vec<f64> =
        (0..weights.len()).map(|row| members(row).map(|row| weights[row]).sum::<f64>() / sizes[row]).collect();
    let present = sizes.iter().map(|size| size.recip()).sum::<f64>().round();
    if present == 1.0 {
        return (1e-6, vec![0.0; weights.len()]);
    }
    let over_clusters = |term: &dyn Fn(f64) -> f64| {
        means.iter().zip(&sizes).map(|(&mean, size)| term(mean) / size).sum::<f64>() / present
    };
    let centre = over_clusters(&|mean| mean);
    let variance = over_clusters(&|mean| (mean - centre).powi(2));
    let (loss, slope) =
        if is_variance { (variance, 1.0) } else { ((variance + 1e-8).sqrt(), 0.5 / (variance + 1e-8).sqrt()) };
    (loss, means.iter().zip(&sizes).map(|(mean, size)| slope * 2.0 * (mean - centre) / (present * size)).collect())
}

impl Balance {
    /// `s` holds the log standard deviations of importance and of diversity.
    pub fn loss(self, scores: &[f64], logits: &[f64], labels: &[usize], clusters: &[usize], s: &[f64]) -> Coupled {
        let weights = softmax(scores);
        let (losses, slopes) = cross_entropies(logits, labels);
        let importance = inner(&weights, &losses);
        let (spread, by_weight) = diversity(&weights, clusters, self == Self::LearnedVariance);
        let (a, b, is_learned) = match self {
            Self::Learned | Self::LearnedVariance => (libm::exp(-2.0 * s[0]), libm::exp(-2.0 * s[1]) / 2.0, 1.0),
            Self::ImportanceOnly => (1.0, 0.0, 0.0),
            Self::PlainSum => (1.0, 1.0, 0.0),
        };
        let g: Vec<f64> = losses.iter().zip(by_weight).map(|(loss, slope)| a * loss + b * slope).collect();
        let centre = inner(&weights, &g);
        Coupled {
            parts: [importance, spread],
            total: a * importance + b * spread + is_learned * (s[0] + s[1]),
            by_score: weights.iter().zip(&g).map(|(w, g)| w * (g - centre)).collect(),
            by_logit: scaled_rows(&slopes, |row| a * weights[row]),
            by_log_sigma: vec![is_learned * (1.0 - 2.0 * a * importance), is_learned * (1.0 - 2.0 * b * spread)],
            weights,
        }
    }
}

/// For each row, from −1 to 1: its cosine to its class's mean, that less the best other class's, and its sum.
pub fn qualities(pool: &Examples) -> Vec<[f64; 3]> {
    let [width, classes] = pool.widths();
    let labels = pool.labels();
    let mut sums = vec![vec![0.0; width]; classes];
    pool.inputs.chunks(width).zip(&labels).for_each(|(row, &label)| add_scaled(&mut sums[label], 1.0, row));
    let means: Vec<Vec<f64>> = sums.iter().map(|sum| unit(sum)).collect();
    let measure = |(row, &label): (&[f64], &usize)| {
        let direction = unit(row);
        let cosine = |class: usize| inner(&direction, &means[class]);
        let rival = (0..classes).filter(|&class| class != label).map(cosine).fold(-1.0, f64::max);
        [cosine(label), cosine(label) - rival, row.iter().sum()]
    };
    let raw: Vec<[f64; 3]> = pool.inputs.chunks(width).zip(&labels).map(measure).collect();
    let ranges = [0, 1, 2].map(|score| extent(raw.iter().map(|row| row[score])));
    let scaled =
        |value: f64, [low, high]: [f64; 2]| if high > low { 2.0 * (value - low) / (high - low) - 1.0 } else { 0.0 };
    raw.iter().map(|row| [0, 1, 2].map(|score| scaled(row[score], ranges[score]))).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct Scorer {
    pub balance: Balance,
    /// The share of the pool that it trains on.
    pub share: f64,
    pub epochs: usize,
    /// The rate of the two s.
    pub balance_lr: f64,
    /// Whether it sees the features, besides the three qualities.
    pub sees_features: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Scoring {
    /// Low for the rows to keep.
    pub scores: Vec<f64>,
    /// At each step: L_I, L_D and the two e^s.
    pub history: Vec<[f64; 4]>,
    /// The rows that it trained on.
    pub seen: Vec<usize>,
}

impl Scorer {
    /// `target` is the shape of the model that the selection is for.
    pub async fn score(
        &self,
        executor: &dyn Executor,
        pool: &Examples,
        clusters: &[usize],
        target: &Network,
        seed: u64,
    ) -> Result<Scoring> {
        let width = pool.widths()[0];
        let mut history = Vec::new();
        let described =
            |(row, qualities): (&[f64], [f64; 3])| [if self.sees_features { row } else { &[] }, &qualities].concat();
        let inputs: Vec<Vec<f64>> = pool.inputs.chunks(width).zip(qualities(pool)).map(described).collect();
        let mut seen = Stream::new(seed, "scorer's rows", &[]).shuffled(pool.count);
        seen.truncate(((self.share * pool.count as f64).round() as usize).max(2));
        let per_epoch = (seen.len() / BATCH).max(1);

        let network = Network::new(&[inputs[0].len(), 32, 32, 32, 1], 4, Activation::Relu, false);
        let mut start = network.initial_weights(Initial::He, !seed);
        start[network.layers[3].weights.range()].iter_mut().for_each(|weight| *weight *= 0.1);
        let adam =
            |lr: f64, start| Trainer::new(&json!({"optimizer": "adam", "lr": lr}), start, self.epochs * per_epoch);
        let mut scorer = adam(0.001, start)?;
        let mut s = adam(self.balance_lr, vec![0.0; 2])?;
        let mut model = adam(0.003, target.initial_weights(Initial::He, seed))?;
        let mut order = vec![];
        let update = &mut |scorer: &mut Trainer| {
            if scorer.t.is_multiple_of(per_epoch) {
                order = Stream::new(seed, "epoch", &[scorer.t]).shuffled(seen.len());
            }
            let rows: Vec<usize> =
                order.iter().skip(scorer.t % per_epoch * BATCH).take(BATCH).map(|&place| seen[place]).collect();
            let batch = pool.subset(&rows);
            let mut total = f64::NAN;
            let described: Vec<f64> = rows.iter().flat_map(|&row| &inputs[row]).copied().collect();
            let clusters: Vec<usize> = rows.iter().map(|&row| clusters[row]).collect();
            let gradient = network.backpropagate(&scorer.weights, &described, |scores| {
                let mut by_score = vec![];
                let gradient = target.backpropagate(&model.weights, &batch.inputs, |logits| {
                    let found = self.balance.loss(scores, logits, &batch.labels(), &clusters, &s.weights);
                    history.push([found.parts[0], found.parts[1], libm::exp(s.weights[0]), libm::exp(s.weights[1])]);
                    s.follow(found.by_log_sigma);
                    (by_score, total) = (found.by_score, found.total);
                    found.by_logit
                });
                model.follow(gradient);
                by_score
            });
            scorer.follow(gradient);
            Some(total)
        };
        let has_diverged = scorer.run(executor, update).await?.is_failure();
        let scores =
            if has_diverged { vec![f64::NAN; pool.count] } else { network.predict(&scorer.weights, &inputs.concat()) };
        Ok(Scoring { scores, history, seen })
    }
}
