//! One method's selections from a pool, and the models that are trained on them.

use super::Method;
use super::method::{Scoring, k_center, lowest, quotas};
use super::pool::{Pool, PoolStage};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_lab::{Runner, Stage};
use talweg_perceptron::{Activation, Initial, Network, Plan, TrainingTask};

/// Of the target model's hidden layer.
const WIDTH: usize = 64;

/// Some rows of the pool, with the test accuracy of a model that is trained on them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Selection {
    pub rows: Vec<usize>,
    pub accuracy: f64,
    pub coverage: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Trial {
    pub without_quotas: Selection,
    pub with_quotas: Selection,
    pub scoring: Scoring,
}

#[derive(Serialize)]
pub(super) struct TrialStage<'a> {
    /// A stage of its own, which the methods share.
    pub pool: PoolStage<'a>,
    pub method: Method,
    pub budget: usize,
    pub steps: usize,
}

fn target_model(pool: &Pool) -> Network {
    let [inputs, classes] = pool.examples.widths();
    Network::new(&[inputs, WIDTH, classes], 2, Activation::Relu, true)
}

impl TrialStage<'_> {
    /// A method without a scorer gets random scores.
    async fn score(&self, runner: &Runner<'_>, pool: &Pool) -> Result<Scoring> {
        let seed = self.pool.seed;
        if let Method::Scored(scorer) = self.method {
            return scorer.score(runner, &pool.examples, &pool.clusters, &target_model(pool), seed).await;
        }
        let scores = Stream::new(seed, "random pick", &[]).point(pool.examples.count);
        Ok(Scoring { scores, ..Scoring::default() })
    }

    /// Each of the `groups` gets its share of the budget.
    async fn select(&self, runner: &Runner<'_>, pool: &Pool, scores: &[f64], groups: &[usize]) -> Result<Vec<usize>> {
        let quotas = quotas(groups, self.budget).map_err(|error| error.at("budget"))?;
        match self.method {
            Method::Scored(_) | Method::Random => Ok(lowest(scores, groups, &quotas)),
            Method::KCenter => k_center(runner, &pool.rows(), groups, &quotas).await,
            Method::Full => Ok((0..pool.examples.count).collect()),
        }
    }

    async fn evaluate(
        &self,
        runner: &Runner<'_>,
        pool: &Pool,
        scoring: &Scoring,
        rows: Vec<usize>,
    ) -> Result<Selection> {
        let adam = json!({"optimizer": "adam", "lr": 0.01, "schedule": {"kind": "linear"}});
        let optimizer = talweg_perceptron::optimizer(&adam, self.steps)?;
        let plan = Plan::new(self.steps, 32, Initial::He);
        let task =
            TrainingTask { network: target_model(pool), train: pool.examples.subset(&rows), test: pool.test.clone() };
        let history = task.train(runner, &optimizer, plan, self.pool.seed).await?;

        let accuracy = if scoring.has_diverged() { f64::NAN } else { history.outcome().accuracy };
        Ok(Selection { accuracy, coverage: pool.coverage(&rows), rows })
    }
}

impl Stage for TrialStage<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let pool = self.pool.load(runner).await?;
        let scoring = self.score(runner, &pool).await?;

        let one_group = vec![0; pool.examples.count];
        let rows = self.select(runner, &pool, &scoring.scores, &one_group).await?;
        let without_quotas = self.evaluate(runner, &pool, &scoring, rows).await?;

        let rows = self.select(runner, &pool, &scoring.scores, &pool.examples.labels()).await?;
        let with_quotas = if rows == without_quotas.rows {
            without_quotas.clone()
        } else {
            self.evaluate(runner, &pool, &scoring, rows).await?
        };
        Ok(Trial { without_quotas, with_quotas, scoring })
    }

    fn checkpoints(&self) -> usize {
        3 * self.steps
    }
}
