//! A finished table as a problem to solve, and the stages that solve it.

use super::mean_curve;
use crate::experiments::rows::ExperimentRow;
use crate::mobo_osd::method::NonDominatedRegion;
use crate::planner::config::PlannerConfig;
use crate::planner::designs::Designs;
use crate::planner::goal::negate_maximized;
use crate::planner::space::{Candidates, SearchSpace};
use crate::planner::{Goal, Planner};
use serde::Serialize;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::random::Stream;
use talweg_core::scalar::{extent, sorted_by};
use talweg_lab::{Runner, Stage, Staged};

/// With one objective, the top designs are this share of all.
const TOP_SHARE: f64 = 0.05;
/// The random campaigns that stand for chance. Hypervolumes take longer, and vary less.
const CHANCE_CAMPAIGNS: usize = 2000;
const CHANCE_CAMPAIGNS_FOR_FRONTS: usize = 100;

pub(super) struct Campaign {
    /// Its candidates are the table's designs.
    config: PlannerConfig,
    designs: Designs,
    /// Each design's mean outcomes.
    means: Vec<Vec<f64>>,
    is_top: Vec<bool>,
    /// The losses that count as no progress: the worst of one objective, or the reference point of several.
    baseline: Vec<f64>,
    /// The [`progress`](Self::progress) of running every design.
    pub optimum: f64,
}

impl Campaign {
    pub fn design_count(&self) -> usize {
        self.designs.count()
    }

    pub fn top_count(&self) -> usize {
        self.is_top.iter().filter(|&&is_top| is_top).count()
    }

    /// What the top designs are.
    pub fn top_name(&self) -> String {
        match self.baseline.len() {
            0 => format!("the {} designs within the limits", self.top_count()),
            1 => format!("the best {} designs", self.top_count()),
            _ => format!("the {} designs on the front", self.top_count()),
        }
    }

    pub fn measure_name(&self) -> String {
        let outcomes = &self.config.outcomes;
        match outcomes.objectives()[..] {
            [] => "results within the limits".into(),
            [objective] => format!("best {}", outcomes.0[objective].objective_name()),
            _ => "hypervolume".into(),
        }
    }

    /// Of the measure.
    pub fn goal(&self) -> Goal {
        if let [goal] = self.config.outcomes.goals()[..] { goal } else { Goal::Max }
    }

    /// The measure after each of the designs in `order`.
    pub fn progress(&self, order: &[usize]) -> Result<Vec<f64>> {
        let outcomes = &self.config.outcomes;
        let mut region = (self.baseline.len() > 1).then(|| NonDominatedRegion::new(&self.baseline, &[])).transpose()?;
        let mut loss = if let [worst] = self.baseline[..] { worst } else { 0.0 };
        let mut curve = Vec::new();
        for y in order.iter().map(|&design| &self.means[design]) {
            if outcomes.are_within_limits(y) {
                let losses = outcomes.losses(y);
                loss = match (&mut region, losses.first()) {
                    (Some(region), _) => region.add(&losses).map(|()| -region.hypervolume)?,
                    (None, Some(new)) => loss.min(*new),
                    (None, None) => loss - 1.0,
                };
            }
            // Adding 0 turns −0 into 0.
            curve.push(self.goal().loss_sign() * loss + 0.0);
        }
        Ok(curve)
    }

    /// The share of the top designs that has been found after each of those in `order`.
    pub fn top_shares(&self, order: &[usize]) -> Vec<f64> {
        let total = self.top_count() as f64;
        let mut found = 0.0;
        let share = |&design: &usize| {
            found += f64::from(self.is_top[design]);
            found / total
        };
        order.iter().map(share).collect()
    }
}

#[derive(Serialize)]
pub(super) struct LoadCampaign<'a> {
    pub config: &'a PlannerConfig,
    pub rows: &'a [ExperimentRow],
}

impl Stage for LoadCampaign<'_> {
    type Output = Campaign;

    async fn compute(&self, _: &Runner<'_>) -> Result<Campaign> {
        // A table may be sorted by its outcome, which must not decide ties.
        let mut results = Vec::from_iter(self.rows.iter().filter_map(|row| Some((&row.x, row.outcomes()?))));
        results.sort_by(|a, b| a.0.partial_cmp(b.0).unwrap_or(std::cmp::Ordering::Equal));
        let mut designs = Designs::default();
        for index in Stream::new(0, "designs", &[]).shuffled(results.len()) {
            designs.add(results[index].0, results[index].1);
        }
        let means = designs.means();

        let outcomes = &self.config.outcomes;
        let front = outcomes.front(&Vec::from_iter(means.iter().map(Vec::as_slice)));
        if front.is_empty() {
            return Err(Error::input("No row is within the limits, so a replay has nothing to find.").at("goal"));
        }
        let mut is_top = vec![false; means.len()];
        front.iter().for_each(|&design| is_top[design] = true);
        let mut baseline =
            negate_maximized(&outcomes.goals(), &self.config.reference_for(means.iter().map(Vec::as_slice)));
        if let [worst] = &mut baseline[..] {
            let loss = |y: &Vec<f64>| outcomes.losses(y)[0];
            *worst = extent(means.iter().map(loss))[1];
            let within = Vec::from_iter(means.iter().filter(|y| outcomes.are_within_limits(y)).map(loss));
            let count = ((TOP_SHARE * means.len() as f64).round() as usize).clamp(1, within.len());
            let threshold = sorted_by(&within, |&loss| loss)[count - 1];
            is_top = means.iter().map(|y| outcomes.are_within_limits(y) && loss(y) <= threshold).collect();
        }

        let inputs = self.config.space.inputs.clone();
        let candidates = Candidates { inputs: (0..inputs.len()).collect(), rows: designs.x.clone() };
        let space = SearchSpace { inputs, constraints: vec![], candidates: Some(Arc::new(candidates)) };
        let config = PlannerConfig { space, ..self.config.clone() };
        let mut campaign = Campaign { config, designs, means, is_top, baseline, optimum: 0.0 };
        campaign.optimum = campaign.progress(&front)?[front.len() - 1];
        Ok(campaign)
    }
}

/// One campaign. Its output is the designs that the planner chose, in order.
#[derive(Serialize)]
pub(super) struct Trial {
    pub campaign: Staged<Campaign>,
    pub batch: usize,
    pub experiments: usize,
    pub seed: u64,
}

impl Stage for Trial {
    type Output = Vec<usize>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<usize>> {
        let Campaign { config, designs, means, .. } = &*self.campaign;
        let mut planner = Planner::with_config(PlannerConfig { seed: self.seed, ..config.clone() });
        let mut order = Vec::new();
        for done in (0..self.experiments).step_by(self.batch) {
            for next in planner.ask_with(runner, self.batch.min(self.experiments - done)).await? {
                let design =
                    designs.index_of(&next.x).ok_or_else(|| Error::Internal("A suggestion is no row.".into()))?;
                planner.tell(&next.x, &means[design])?;
                order.push(design);
            }
        }
        Ok(order)
    }

    fn checkpoints(&self) -> usize {
        // The candidates are scored in chunks, for each experiment.
        self.experiments * (2 + self.campaign.design_count() / 48)
    }
}

/// The mean progress of campaigns that choose their designs at random.
#[derive(Serialize)]
pub(super) struct Chance {
    pub campaign: Staged<Campaign>,
    pub experiments: usize,
}

impl Stage for Chance {
    type Output = Vec<f64>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Vec<f64>> {
        let campaigns = if self.campaign.baseline.len() > 1 { CHANCE_CAMPAIGNS_FOR_FRONTS } else { CHANCE_CAMPAIGNS };
        let mut stream = Stream::new(0, "chance", &[]);
        let mut designs = Vec::from_iter(0..self.campaign.design_count());
        let mut curves = Vec::new();
        for _ in 0..campaigns {
            runner.checkpoint().await?;
            // The first steps of a Fisher–Yates shuffle.
            for place in 0..self.experiments {
                let other = place + stream.below(designs.len() - place);
                designs.swap(place, other);
            }
            curves.push(self.campaign.progress(&designs[..self.experiments])?);
        }
        Ok(mean_curve(&curves))
    }
}
