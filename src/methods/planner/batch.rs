//! Fills a batch by the chosen method. Conditions are repeated only once none is left untried, and results are noisy.

use super::Planner;
use super::config::Method;
use super::encoder::Encoder;
use super::guided::GuidedBatch;
use super::model::Model;
use super::search::Search;
use super::space::PointSet;
use crate::bayes::method::Strategy;
use crate::mobo_osd::method::{CandidatePicker, MoboMethod};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;

pub(super) struct Batch {
    pub points: Vec<Vec<f64>>,
    /// How many of the first `points` have not been tried before.
    pub new_count: usize,
}

struct BatchBuilder<'a> {
    planner: &'a Planner,
    search: Search<'a>,
    /// There is none in the first design.
    guided: Option<GuidedBatch<'a>>,
    /// MOBO-OSD's, once it has chosen a point.
    picker: Option<CandidatePicker>,
    /// The designs, the experiments under way, and then this batch.
    taken: Vec<Vec<f64>>,
}

impl BatchBuilder<'_> {
    async fn next(&mut self) -> Result<Option<Vec<f64>>> {
        let Self { planner, search, guided, picker, taken } = self;
        let config = &planner.config;
        search.executor.checkpoint().await?;
        let Some(guided) = guided else { return Ok(search.design_point(taken)) };

        match config.method {
            Method::Single(Strategy::Random) => Ok(search.random_point()),
            Method::Single(strategy @ (Strategy::LogEi | Strategy::Ucb)) => {
                guided.single_objective(search, strategy).await
            }
            Method::Single(strategy) => guided.thompson(search, strategy).await,
            Method::Multi(MoboMethod::Sobol) => Ok(search.sobol_point(config.seed, taken.len())),
            Method::Multi(MoboMethod::Nsga2) => Ok(search.offspring(&planner.designs, &config.outcomes)),
            Method::Multi(MoboMethod::Ehvi) => guided.ehvi(search).await,
            Method::Multi(MoboMethod::Parego) => guided.parego(search).await,
            Method::Multi(method @ (MoboMethod::Osd | MoboMethod::OsdWithoutFrontEstimation)) => {
                let picker = match picker {
                    Some(picker) => picker,
                    None => {
                        let candidates = guided.osd_candidates(search, method == MoboMethod::Osd).await?;
                        picker.insert(CandidatePicker::new(candidates))
                    }
                };
                guided.osd(search, picker).await
            }
        }
    }

    /// Notes an experiment that is under way.
    fn take(&mut self, x: &[f64]) -> Result<()> {
        self.search.excluded.insert(x);
        self.taken.push(x.to_vec());
        self.guided.as_mut().map_or(Ok(()), |guided| guided.add_pending(x))
    }

    fn has_untried(&self) -> bool {
        self.search.untried().next().is_some()
    }

    /// Allows the designs again, or failing that the experiments under way too. Those that failed stay excluded.
    fn allow_repeats(&mut self) {
        let failed: &PointSet = &self.planner.failed;
        self.search.excluded = failed.clone();
        for x in &self.taken[self.planner.designs.count()..] {
            self.search.excluded.insert(x);
        }
        if !self.has_untried() {
            self.search.excluded = failed.clone();
        }
    }
}

impl Planner {
    /// Up to `count` points. Without a `model` they belong to the first design.
    pub(super) async fn batch(&self, executor: &dyn Executor, model: Option<&Model>, count: usize) -> Result<Batch> {
        let config = &self.config;
        let encoder = Encoder::new(&config.space, &self.designs.x);
        let stream = Stream::new(config.seed, "batch", &[self.observations.len(), self.pending.len()]);
        let best = if model.is_some() { self.best_indices() } else { vec![] };
        let promising: Vec<&[f64]> = best.into_iter().map(|index| &self.observations[index].x[..]).collect();

        let mut search = Search::new(executor, &config.space, &encoder, &promising, stream);
        search.excluded = self.failed.clone();
        for x in &self.designs.x {
            search.excluded.insert(x);
        }
        let reference = config.reference_for(self.observations.iter().map(|result| &result.y[..]));
        let guided = model.map(|model| GuidedBatch::new(config, model, &self.designs, &reference)).transpose()?;
        let mut builder = BatchBuilder { planner: self, search, guided, picker: None, taken: self.designs.x.clone() };
        for x in &self.pending {
            builder.take(x)?;
        }

        let mut points = Vec::new();
        let mut new_count = None;
        while points.len() < count {
            if !builder.has_untried() {
                new_count.get_or_insert(points.len());
                if config.is_noisy {
                    builder.allow_repeats();
                }
            }
            let next = if builder.has_untried() { builder.next().await? } else { None };
            let Some(x) = next else { break };
            builder.take(&x)?;
            points.push(x);
        }
        Ok(Batch { new_count: new_count.unwrap_or(points.len()), points })
    }
}
