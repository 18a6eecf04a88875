//! Plans the next batch for a table, and puts the report together.

use super::Experiments;
use super::figures::PlanFigures;
use super::replay::Replay;
use super::rows::{ExperimentRow, Progress};
use crate::bayes::result::{BayesBest, BayesEvaluation, BayesResult};
use crate::mobo_osd::method::NonDominatedRegion;
use crate::mobo_osd::result::{MoboPoint, MoboResult};
use crate::planner::config::PlannerConfig;
use crate::planner::diagnostics::importance;
use crate::planner::goal::negate_maximized;
use crate::planner::{Planner, Suggestion, Validation};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Report};
use talweg_lab::charts::counted;
use talweg_lab::{Runner, Stage, Staged};
use ts_rs::TS;

/// What a table's result has beyond a formula's.
#[derive(Default, Serialize, TS)]
pub struct Findings {
    /// For a table: whether too few untried conditions were left to fill the batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub used_up: Option<bool>,
    /// For each of the conditions in `predict`, once there is a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub predictions: Option<Vec<Suggestion>>,
    /// For each outcome, once there is a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub validation: Option<Vec<Validation>>,
    /// For each outcome, each input's share of the variation in its predictions.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub importance: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub replay: Option<Replay>,
}

/// A planner that has been told the table, with its model and what is known of that.
pub(super) struct Fit {
    pub planner: Planner,
    /// These two have an entry for each outcome, or none.
    pub validation: Vec<Validation>,
    pub importance: Vec<Vec<f64>>,
}

#[derive(Serialize)]
struct FitTable<'a> {
    config: &'a PlannerConfig,
    rows: &'a [ExperimentRow],
}

impl Stage for FitTable<'_> {
    type Output = Fit;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Fit> {
        let mut planner = Planner::with_config(self.config.clone());
        for row in self.rows {
            match &row.progress {
                Progress::Done(y) => planner.tell(&row.x, y)?,
                Progress::Failed => planner.fail(&row.x)?,
                Progress::UnderWay => {}
            }
        }
        // These come last, since a result would cancel an experiment under way at the same point.
        for row in self.rows.iter().filter(|row| matches!(row.progress, Progress::UnderWay)) {
            planner.add_pending(&row.x)?;
        }
        if planner.observations().len() < self.config.initial {
            return Ok(Fit { planner, validation: vec![], importance: vec![] });
        }

        let model = planner.fit(runner).await?.clone();
        let validation = planner.validate_with(runner, &model).await?;
        Ok(Fit { planner, validation, importance: importance(&self.config.space, &model) })
    }
}

pub(super) struct Plan {
    pub suggestions: Vec<Suggestion>,
    /// How many of them are new, if the space ran out.
    pub last_new_count: Option<usize>,
}

#[derive(Serialize)]
struct PlanBatch {
    fit: Staged<Fit>,
    batch: usize,
}

impl Stage for PlanBatch {
    type Output = Plan;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Plan> {
        let mut planner = self.fit.planner.clone();
        let suggestions = planner.ask_with(runner, self.batch).await?;
        Ok(Plan { suggestions, last_new_count: planner.last_new_count() })
    }
}

impl Experiments {
    /// The rows that have results, with those.
    pub(super) fn results(&self) -> impl Iterator<Item = (&ExperimentRow, &[f64])> {
        self.rows.iter().filter_map(|row| Some((row, row.outcomes()?)))
    }

    /// For each of the table's rows, whether it is on the front.
    pub(super) fn front_mask(&self) -> Vec<bool> {
        let mut mask = vec![false; self.table.rows.len()];
        for &index in &self.front {
            mask[self.rows[index].index] = true;
        }
        mask
    }

    /// The outcome that stands for a row: the only objective, or else the first.
    pub(super) fn main_outcome(&self) -> usize {
        self.config.outcomes.objectives().first().copied().unwrap_or(0)
    }

    /// The reference point that was given, or else one a little worse than every result.
    pub(super) fn reference(&self) -> Vec<f64> {
        self.config.reference_for(self.results().map(|(_, y)| y))
    }

    fn single_objective_result(&self, suggestions: Vec<Suggestion>, findings: Findings) -> BayesResult {
        let PlannerConfig { space, outcomes, .. } = &self.config;
        let outcome = self.main_outcome();
        let history_entry = |(row, y): (&ExperimentRow, &[f64])| BayesEvaluation {
            x: space.settings(&row.x),
            value: y[outcome],
            true_value: None,
            within_limits: outcomes.has_limits().then(|| outcomes.are_within_limits(y)),
        };
        let best = self.front.first().map(|&index| &self.rows[index]).and_then(|row| {
            Some(BayesBest { x: space.settings(&row.x), value: row.outcomes()?[outcome], measured: None })
        });
        let history = self.results().map(history_entry).collect();
        BayesResult { best, history, suggestions, optimum: None, methods: None, findings }
    }

    fn multi_objective_result(&self, suggestions: Vec<Suggestion>, findings: Findings) -> Result<MoboResult> {
        let PlannerConfig { space, outcomes, .. } = &self.config;
        let is_on_front = self.front_mask();
        let mut points = Vec::new();
        let mut front_losses = Vec::new();
        for (row, y) in self.results() {
            let on_front = is_on_front[row.index];
            points.push(MoboPoint { x: space.settings(&row.x), f: y.to_vec(), on_front });
            front_losses.extend(on_front.then(|| outcomes.losses(y)));
        }
        let reference = self.reference();
        Ok(MoboResult {
            points,
            hypervolume: NonDominatedRegion::new(&negate_maximized(&outcomes.goals(), &reference), &front_losses)?
                .hypervolume,
            methods: None,
            suggestions: Some(suggestions),
            reference: Some(reference),
            findings,
        })
    }

    pub(super) fn set_result(
        &self,
        report: &mut Report,
        suggestions: Vec<Suggestion>,
        findings: Findings,
    ) -> Result<()> {
        if self.config.outcomes.objectives().len() > 1 {
            report.set_result(&self.multi_objective_result(suggestions, findings)?);
        } else {
            report.set_result(&self.single_objective_result(suggestions, findings));
        }
        Ok(())
    }

    fn used_up_warning(&self, plan: &Plan) -> Option<String> {
        let start = match plan.last_new_count? {
            0 => "The space is used up: all of its conditions are tried or under way.".into(),
            count => format!("The space is used up after {}.", counted(count, "more experiment")),
        };
        let end = match (self.config.is_noisy, plan.last_new_count) {
            (false, _) => "Nothing is repeated, because the results are not noisy.",
            (true, Some(0)) => "These suggestions are repeats, because the results are noisy.",
            (true, _) => "The rest of the batch are repeats, because the results are noisy.",
        };
        Some(format!("{start} {end}"))
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let fit = runner.stage("fit", FitTable { config: &self.config, rows: &self.rows }).await?;
        let plan = runner.stage("plan", PlanBatch { fit: fit.clone(), batch: self.batch }).await?;
        let model = fit.planner.model();
        let predictions = model.map(|_| Vec::from_iter(self.queries.iter().map(|x| fit.planner.suggestion(model, x))));

        let mut arrays = Arrays::default();
        let figures =
            PlanFigures { lab: self, fit: &fit, plan: &plan, predictions: predictions.as_deref().unwrap_or_default() };
        let figures = figures.all(&mut arrays, runner).await?;

        let mut report = runner.report();
        report.figures = figures;
        report.arrays = arrays;
        report.warnings.extend(self.used_up_warning(&plan));
        if self.front.is_empty() && self.results().next().is_some() {
            report
                .warnings
                .push("No result is within the limits yet, so the planner looks first for one that is.".into());
        }
        let findings = Findings {
            used_up: Some(plan.last_new_count.is_some()),
            predictions,
            validation: (!fit.validation.is_empty()).then(|| fit.validation.clone()),
            importance: model.map(|_| fit.importance.clone()),
            replay: None,
        };
        self.set_result(&mut report, plan.suggestions.clone(), findings)?;
        Ok(report)
    }
}
