//! The model of each outcome: a GP with one length scale for each input, or the ∞-GP.

use super::Goal;
use super::aim::Aim;
use super::config::PlannerConfig;
use super::designs::Designs;
use super::encoder::{Encoder, Encoding};
use crate::bayes::method::{
    BayesConfig, BayesOptimizer, FittedModel, Inference, Normal, Prediction, Prior, Standardizer, Surrogate,
};
use talweg_core::error::Result;
use talweg_core::executor::Executor;

// The priors of the logarithms, for standardized outcomes. docs/experiments.md says how they were chosen.
const SIGNAL_VARIANCE: Normal = Normal { mean: 0.5, sd: 1.0 };
const NOISE_VARIANCE: Normal = Normal { mean: -4.0, sd: 1.5 };
/// For listed numbers, which are few and far apart. A range has the shorter length scale of a formula's variable.
const LEVEL_LENGTH_SCALE: Normal = Normal { mean: 0.9, sd: 1.3 };
/// A long one lets what is learned with one name carry over to the others.
const CATEGORY_LENGTH_SCALE: Normal = Normal { mean: 1.2, sd: 0.6 };
/// Replicates that vary more than this, in variances of the designs' means, say no more than that all is noise.
const MAX_REPLICATE_VARIANCE: f64 = 1e12;

pub(super) fn prior(config: &PlannerConfig, encoder: &Encoder) -> Prior {
    let varying = encoder.0.iter().filter(|encoding| **encoding != Encoding::Constant).count();
    let of_formula = Prior::new(config.kernel, varying.max(1));
    let length_scale = |(input, encoding): (usize, &Encoding)| match encoding {
        Encoding::OneHot(_) => CATEGORY_LENGTH_SCALE,
        _ if config.space.is_listed(input) => LEVEL_LENGTH_SCALE,
        _ => of_formula.marginals[1],
    };
    let length_scales = encoder.0.iter().enumerate().map(length_scale);
    Prior {
        marginals: [SIGNAL_VARIANCE].into_iter().chain(length_scales).chain([NOISE_VARIANCE]).collect(),
        widths: encoder.0.iter().map(|encoding| encoding.width()).collect(),
        ..of_formula.clone()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OutcomeModel {
    /// Of the outcome, or of its negative if it is to be lowered.
    pub fitted: FittedModel,
    /// The main surface, in the outcome's units.
    pub surrogate: Surrogate,
    /// Each design's pooled value.
    pub values: Vec<f64>,
    /// In standardized units.
    pub replicate_variance: f64,
}

impl OutcomeModel {
    /// The prediction for the mean of so many `runs`, in the outcome's units. The `standardized` one has the noise that
    /// all designs share, but not that of replicates.
    ///
    /// A GP is too sure of its extreme predictions, which are those that a search picks: real outcomes have cliffs. So
    /// the variance grows by the factor 1 + z² for a prediction that is z deviations from the results' mean.
    pub fn widened(&self, standardized: Prediction, runs: usize) -> Prediction {
        let Prediction { mean: z, sd } = standardized;
        let variance = (1.0 + z * z) * sd * sd + self.replicate_variance / runs as f64;
        self.surrogate.standardizer.restore_prediction(Prediction { mean: z, sd: variance.sqrt() })
    }

    /// The same, from the GP's prediction of the function.
    pub fn result_of(&self, Prediction { mean, sd }: Prediction, runs: usize) -> Prediction {
        let sd = (sd * sd + self.surrogate.gp.hyperparameters.noise_variance).sqrt();
        self.widened(Prediction { mean, sd }, runs)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub encoder: Encoder,
    /// Of each design.
    pub features: Vec<Vec<f64>>,
    pub outcomes: Vec<OutcomeModel>,
}

impl Model {
    /// The result of one experiment at `x`, for each outcome.
    pub fn predict(&self, x: &[f64]) -> Vec<Prediction> {
        let features = self.encoder.encode(x);
        self.outcomes.iter().map(|outcome| outcome.result_of(outcome.surrogate.gp.predict(&features), 1)).collect()
    }
}

/// Fits models as the designs grow. Each fit starts from the one before.
#[derive(Clone, Debug)]
pub(super) struct Fitter {
    pub encoder: Encoder,
    /// One for each outcome.
    optimizers: Vec<BayesOptimizer>,
}

impl Fitter {
    pub fn new(config: &PlannerConfig, encoder: Encoder) -> Self {
        let bayes = BayesConfig {
            strategy: config.method.strategy(),
            kernel: config.kernel,
            inference: Inference::Fitted,
            is_noiseless: !config.is_noisy,
        };
        let optimizer = |seed| BayesOptimizer::new(bayes, prior(config, &encoder), seed);
        let optimizers = (config.seed..).take(config.outcomes.0.len()).map(optimizer).collect();
        Self { encoder, optimizers }
    }

    pub async fn fit_outcome(
        &mut self,
        executor: &dyn Executor,
        config: &PlannerConfig,
        designs: &Designs,
        outcome: usize,
    ) -> Result<OutcomeModel> {
        // Bounds on the predictions are bounds on a score only if higher is better.
        let sign = if config.outcomes.0[outcome].aim == Aim::Optimize(Goal::Min) { -1.0 } else { 1.0 };
        // A failed run among replicates would count as everyone's noise.
        let is_mixture = config.method.strategy().is_mixture();
        let values = designs.pooled(outcome, is_mixture);
        let variance = designs.replicate_variance(outcome, Standardizer::fit(&values).scale);
        let replicate_variance = if is_mixture { 0.0 } else { variance.min(MAX_REPLICATE_VARIANCE) };

        let optimizer = &mut self.optimizers[outcome];
        optimizer.x = self.encoder.encode_all(&designs.x);
        optimizer.rewards = values.iter().map(|value| sign * value).collect();
        if replicate_variance > 0.0 {
            let of_mean = |design: usize| replicate_variance / designs.replicates(design) as f64;
            optimizer.set_known_noise((0..designs.count()).map(of_mean).collect());
        }
        let fitted = optimizer.fit(executor, true).await?;
        let surrogate = Surrogate { gp: fitted.main_surface().clone(), standardizer: fitted.standardizer.times(sign) };
        Ok(OutcomeModel { fitted, surrogate, values, replicate_variance })
    }

    pub async fn fit(&mut self, executor: &dyn Executor, config: &PlannerConfig, designs: &Designs) -> Result<Model> {
        let mut outcomes = Vec::new();
        for outcome in 0..self.optimizers.len() {
            outcomes.push(self.fit_outcome(executor, config, designs, outcome).await?);
        }
        Ok(Model { encoder: self.encoder.clone(), features: self.encoder.encode_all(&designs.x), outcomes })
    }
}
