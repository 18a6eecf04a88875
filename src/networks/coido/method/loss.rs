//! The coupled loss of importance and diversity.

use serde::Serialize;
use talweg_core::vectors::{cross_entropies, inner, scaled_rows, softmax};

/// How the two losses are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Balance {
    /// With the standard deviation of the clusters' weights, as in the authors' code.
    Learned,
    /// With their variance, as in the paper.
    LearnedVariance,
    ImportanceOnly,
    PlainSum,
}

/// One batch's loss, with its gradients.
pub struct CoupledLoss {
    /// The softmax of the scores.
    pub weights: Vec<f64>,
    /// L_I.
    pub importance: f64,
    /// L_D.
    pub diversity: f64,
    pub total: f64,
    pub score_gradient: Vec<f64>,
    pub logit_gradient: Vec<f64>,
    pub log_sigma_gradient: Vec<f64>,
}

/// L_D, and its gradient in the weights.
fn diversity_loss(weights: &[f64], clusters: &[usize], is_variance: bool) -> (f64, Vec<f64>) {
    // For each row, the size and the mean weight of its cluster.
    let rows = 0..weights.len();
    let members = |row: usize| rows.clone().filter(move |&other| clusters[other] == clusters[row]);
    let sizes: Vec<f64> = rows.clone().map(|row| members(row).count() as f64).collect();
    let cluster_mean = |row: usize| members(row).map(|member| weights[member]).sum::<f64>() / sizes[row];
    let means: Vec<f64> = rows.clone().map(cluster_mean).collect();
    let cluster_count = sizes.iter().map(|size| size.recip()).sum::<f64>().round();
    if cluster_count == 1.0 {
        return (1e-6, vec![0.0; weights.len()]);
    }

    let mean_over_clusters = |term: &dyn Fn(f64) -> f64| {
        means.iter().zip(&sizes).map(|(&mean, size)| term(mean) / size).sum::<f64>() / cluster_count
    };
    let centre = mean_over_clusters(&|mean| mean);
    let variance = mean_over_clusters(&|mean| (mean - centre).powi(2));
    let deviation = (variance + 1e-8).sqrt();
    let loss = if is_variance { variance } else { deviation };
    let by_variance = if is_variance { 1.0 } else { 0.5 / deviation };
    let derivative = |(mean, size): (&f64, &f64)| by_variance * 2.0 * (mean - centre) / (cluster_count * size);
    (loss, means.iter().zip(&sizes).map(derivative).collect())
}

impl Balance {
    /// `log_sigma` holds log σ_I and log σ_D.
    pub fn loss(
        self,
        scores: &[f64],
        logits: &[f64],
        labels: &[usize],
        clusters: &[usize],
        log_sigma: &[f64],
    ) -> CoupledLoss {
        let weights = softmax(scores);
        let (losses, logit_gradients) = cross_entropies(logits, labels);
        let importance = inner(&weights, &losses);
        let (diversity, diversity_gradient) = diversity_loss(&weights, clusters, self == Self::LearnedVariance);

        // L = a·L_I + b·L_D + c·(log σ_I + log σ_D).
        let [a, b, c] = match self {
            Self::Learned | Self::LearnedVariance => {
                [libm::exp(-2.0 * log_sigma[0]), libm::exp(-2.0 * log_sigma[1]) / 2.0, 1.0]
            }
            Self::ImportanceOnly => [1.0, 0.0, 0.0],
            Self::PlainSum => [1.0, 1.0, 0.0],
        };
        let weight_gradient: Vec<f64> =
            losses.iter().zip(diversity_gradient).map(|(loss, g)| a * loss + b * g).collect();
        let mean_gradient = inner(&weights, &weight_gradient);
        CoupledLoss {
            importance,
            diversity,
            total: a * importance + b * diversity + c * (log_sigma[0] + log_sigma[1]),
            score_gradient: weights.iter().zip(&weight_gradient).map(|(w, g)| w * (g - mean_gradient)).collect(),
            logit_gradient: scaled_rows(&logit_gradients, |row| a * weights[row]),
            log_sigma_gradient: vec![c * (1.0 - 2.0 * a * importance), c * (1.0 - 2.0 * b * diversity)],
            weights,
        }
    }
}
