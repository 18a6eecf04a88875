//! Runs each method on each seed.

use super::method::{Method, Proposer, Round, Settings, Undominated, reference_beyond};
use super::outcome::Outcome;
use super::{Mobo, signed};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::random::sobol;
use talweg_core::report::Report;
use talweg_lab::Runner;
use talweg_lab::charts::Repeated;
use talweg_lab::offload::Offload;

const RUN_KEYS: &[&str] = &[
    "objectives",
    "constants",
    "bounds",
    "goal",
    "reference",
    "evaluations",
    "batch",
    "initial",
    "directions",
    "kernel",
    "backend",
];
/// The timeline shows at most about this many rounds.
const MOST_ROUNDS: usize = 40;

pub struct Campaign {
    pub proposer: Proposer,
    /// The objectives at each of the proposer's points; NaN where one is undefined.
    pub values: Vec<Vec<f64>>,
    /// After each of [`Mobo::counts`].
    pub hypervolumes: Vec<f64>,
    /// Some of the rounds, the last among them, each with the evaluations before it.
    pub rounds: Vec<(usize, Round)>,
}

impl Mobo {
    /// The evaluations after the initial points and after each batch.
    pub(super) fn counts(&self) -> Vec<usize> {
        (self.initial..self.evaluations).step_by(self.batch).chain([self.evaluations]).collect()
    }

    /// Evaluates `batch`, and returns the losses of the points so far that are defined.
    fn evaluate(&self, campaign: &mut Campaign, batch: &[Vec<f64>]) -> Vec<Vec<f64>> {
        campaign.values.extend(batch.iter().map(|x| self.problem.values(x)));
        campaign.proposer.x.extend_from_slice(batch);
        let losses: Vec<Vec<f64>> = campaign.values.iter().map(|values| signed(&self.signs, values)).collect();
        let is_defined = |losses: &Vec<f64>| losses.iter().all(|loss| loss.is_finite());
        let defined: Vec<Vec<f64>> = losses.iter().filter(|losses| is_defined(losses)).cloned().collect();
        // An undefined point counts as worse than any seen, which turns the search away from it.
        let worst = reference_beyond(&defined, self.signs.len());
        campaign.proposer.y =
            losses.into_iter().map(|losses| if is_defined(&losses) { losses } else { worst.clone() }).collect();
        defined
    }

    async fn campaign(
        &self,
        executor: &dyn Executor,
        method: Method,
        seed: u64,
        progress: &dyn Fn(&Campaign),
    ) -> Result<Campaign> {
        let space = &self.problem.space;
        let reference = signed(&self.signs, &self.reference);
        let counts = self.counts();
        let settings = Settings {
            method,
            objectives: self.signs.len(),
            directions: self.directions,
            kernel: self.kernel,
            exact: true,
        };
        let proposer = Proposer::new(settings, space.clone(), seed);
        let mut campaign = Campaign { proposer, values: vec![], hypervolumes: vec![], rounds: vec![] };
        let mut batch: Vec<Vec<f64>> = (0..self.initial).map(|index| sobol(seed, index, space.dimension())).collect();
        for (index, &count) in counts.iter().enumerate() {
            let defined = self.evaluate(&mut campaign, &batch);
            campaign.hypervolumes.push(Undominated::new(&reference, &defined)?.hypervolume);
            progress(&campaign);
            let Some(next) = counts.get(index + 1) else { break };
            let round = campaign.proposer.propose(executor, next - count, &reference, &[]).await?;
            batch = round.batch.clone();
            if *next == self.evaluations || index.is_multiple_of(counts.len().div_ceil(MOST_ROUNDS)) {
                campaign.rounds.push((count, Round { models: None, ..round }));
            }
        }
        Ok(campaign)
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = Offload::new(runner);
        let runs = self.seeds.len() * self.methods.len();
        let key = |id: &str, seed: u64| format!("{}{id} {seed}", runner.key(RUN_KEYS));
        let progress = |done: usize, campaign: &Campaign| {
            runner.host.progress((done as f64 + campaign.values.len() as f64 / self.evaluations as f64) / runs as f64);
        };
        let show = |campaign: &Campaign| {
            progress(0, campaign);
            runner.host.preview(&|| Outcome { lab: self, campaign, curves: &[] }.report(&offload));
        };
        let method = &self.methods[0];
        let seed = self.seeds[0];
        let first = offload
            .stage_by_key("campaign", key(method.id, seed), self.campaign(&offload, method.method, seed, &show))
            .await?;
        if first.values.iter().all(|values| values.iter().any(|value| value.is_nan())) {
            return Err(
                Error::input("An objective is undefined at every point tried. Check the bounds.").at("objectives")
            );
        }
        let mut curves: Vec<Repeated> = self
            .methods
            .iter()
            .map(|entry| Repeated { title: entry.title, colour: entry.colour, curves: vec![] })
            .collect();
        curves[0].curves.push(first.hypervolumes.clone());
        let report = |curves: &[Repeated]| Outcome { lab: self, campaign: &first, curves }.report(&offload);

        let pairs =
            self.seeds.iter().flat_map(|&seed| self.methods.iter().enumerate().map(move |method| (seed, method)));
        for (done, (seed, (index, method))) in pairs.enumerate().skip(1) {
            let run = async {
                runner.host.preview(&|| report(&curves));
                Ok(self
                    .campaign(&offload, method.method, seed, &|campaign| progress(done, campaign))
                    .await?
                    .hypervolumes)
            };
            let hypervolumes = offload
                .stage_by_key(&format!("{} {}", method.id, seed - self.seeds[0]), key(method.id, seed), run)
                .await?;
            curves[index].curves.push(hypervolumes.to_vec());
        }
        Ok(report(&curves))
    }
}
