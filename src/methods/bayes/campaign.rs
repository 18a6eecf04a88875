//! One method's evaluations of the objective, on one seed.

use super::method::{Acquisition, Belief, Searcher, Settings};
use super::objective::Objective;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::random::Stream;

/// The timeline shows at most about this many beliefs.
const MOST_MOMENTS: usize = 50;

#[derive(Clone, Debug)]
pub struct Trial {
    pub x: Vec<f64>,
    /// NaN where the formula is undefined.
    pub measured: f64,
    pub truth: f64,
}

/// What a method believed and chose after some evaluations.
#[derive(Clone)]
pub struct Moment {
    pub count: usize,
    pub belief: Belief,
    pub acquisition: Acquisition,
    pub next: Vec<f64>,
}

/// A point that the reader adds.
pub struct Addition {
    pub x: Vec<f64>,
    pub value: Option<f64>,
    pub crashes: bool,
}

#[derive(Clone)]
pub struct Campaign {
    seed: u64,
    pub searcher: Searcher,
    pub trials: Vec<Trial>,
    /// The true value of the point recommended, after the initial evaluations and after each later one.
    pub recommended: Vec<f64>,
    /// The last is always there.
    pub moments: Vec<Moment>,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub initial: usize,
    pub evaluations: usize,
}

impl Campaign {
    fn record(&mut self, objective: &Objective, x: Vec<f64>, measured: f64) {
        self.trials.push(Trial { truth: objective.truth(&x), x: x.clone(), measured });
        self.searcher.tell(x, 0.0);
        // An undefined value counts as the worst seen, which turns the search away from it.
        let rewards = self.trials.iter().map(|trial| objective.sign * trial.measured);
        let worst = rewards.clone().reduce(f64::min).filter(|worst| worst.is_finite()).unwrap_or(0.0);
        self.searcher.rewards = rewards.map(|reward| if reward.is_nan() { worst } else { reward }).collect();
    }

    async fn reflect(&mut self, executor: &dyn Executor, last: bool) -> Result<Moment> {
        let mut belief = self.searcher.update(executor, last).await?;
        if self.trials[belief.recommended].measured.is_nan() {
            belief.recommended = self.trials.iter().position(|trial| trial.measured.is_finite()).unwrap_or(0);
        }
        self.recommended.push(self.trials[belief.recommended].truth);
        let (next, acquisition) = self.searcher.propose(executor, &belief, &[]).await?;
        Ok(Moment { count: self.trials.len(), belief, acquisition, next })
    }

    /// Without `remembers`, only the last moment is kept.
    pub async fn run(
        executor: &dyn Executor,
        objective: &Objective,
        (settings, seed): (Settings, u64),
        budget: Budget,
        remembers: bool,
        progress: &dyn Fn(f64),
    ) -> Result<Self> {
        let space = &objective.problem.space;
        let mut design = Stream::new(seed, "design", &[]);
        let searcher = Searcher::new(settings, space.clone(), seed);
        let mut campaign = Self { seed, searcher, trials: vec![], recommended: vec![], moments: vec![] };
        let mut next = vec![];
        let stride = (budget.evaluations - budget.initial).div_ceil(MOST_MOMENTS).max(1);
        for count in 1..=budget.evaluations {
            let x = if count <= budget.initial { design.point(space.dimension()) } else { next.clone() };
            campaign.record(objective, x.clone(), objective.measure(&x, seed, count, true));
            if count >= budget.initial {
                let moment = campaign.reflect(executor, count == budget.evaluations).await?;
                next = moment.next.clone();
                if count == budget.evaluations || (remembers && (count - budget.initial).is_multiple_of(stride)) {
                    campaign.moments.push(moment);
                }
            }
            progress(count as f64 / budget.evaluations as f64);
        }
        if remembers && campaign.trials.iter().all(|trial| trial.measured.is_nan()) {
            return Err(Error::input("The formula is undefined at every point tried. Check the bounds.").at("formula"));
        }
        Ok(campaign)
    }

    pub fn last(&self) -> &Moment {
        &self.moments[self.moments.len() - 1]
    }

    /// The campaign after the reader's own points, each of which the model takes in before the next.
    pub async fn with(&self, executor: &dyn Executor, objective: &Objective, additions: &[Addition]) -> Result<Self> {
        let searcher = self.searcher.clone();
        let trials = self.trials.clone();
        let mut campaign =
            Self { seed: self.seed, searcher, trials, recommended: vec![], moments: vec![self.last().clone()] };
        for Addition { x, value, crashes } in additions {
            if value.is_some() || *crashes {
                campaign.searcher.expect_noise();
            }
            let measured = value.unwrap_or_else(|| objective.measure(x, self.seed, campaign.trials.len() + 1, false));
            campaign.record(
                objective,
                x.clone(),
                measured - if *crashes { objective.sign * objective.crash_size } else { 0.0 },
            );
            campaign.moments[0] = campaign.reflect(executor, true).await?;
        }
        Ok(campaign)
    }
}
