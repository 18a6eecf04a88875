//! Plans the next batch for a table, and puts the report together.

use super::Experiments;
use super::figures::PlanFigures;
use super::rows::ExperimentRow;
use crate::bayes::result::{BayesBest, BayesEvaluation, BayesResult};
use crate::mobo_osd::method::{NonDominatedRegion, pareto_mask};
use crate::mobo_osd::result::{MoboPoint, MoboResult};
use crate::planner::config::PlannerConfig;
use crate::planner::goal::negate_maximized;
use crate::planner::{Goal, Observation, Planner, Suggestion};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Report};
use talweg_core::scalar::arg_max;
use talweg_lab::{Runner, Stage};

pub(super) struct Plan {
    pub planner: Planner,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Serialize)]
struct PlanBatch<'a> {
    config: &'a PlannerConfig,
    rows: &'a [ExperimentRow],
    batch: usize,
}

impl Stage for PlanBatch<'_> {
    type Output = Plan;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Plan> {
        let mut planner = Planner::with_config(self.config.clone());
        // Results come first, since each would cancel an experiment under way at the same point.
        for row in self.rows {
            if let Some(y) = &row.y {
                planner.tell(&row.x, y)?;
            }
        }
        for row in self.rows.iter().filter(|row| row.y.is_none()) {
            planner.add_pending(&row.x)?;
        }
        let suggestions = planner.ask_with(runner, self.batch).await?;
        Ok(Plan { planner, suggestions })
    }
}

impl Plan {
    /// The result that is best in one outcome, if there are results.
    pub fn best_in(&self, outcome: usize) -> Option<&Observation> {
        let index = arg_max(self.planner.losses().iter().map(|losses| -losses[outcome]));
        self.planner.observations().get(index)
    }

    fn single_outcome_result(&self) -> BayesResult {
        let history_entry =
            |result: &Observation| BayesEvaluation { x: result.x.clone(), value: result.y[0], true_value: None };
        BayesResult {
            best: self.best_in(0).map(|best| BayesBest { x: best.x.clone(), value: best.y[0], measured: None }),
            history: self.planner.observations().iter().map(history_entry).collect(),
            suggestions: self.suggestions.clone(),
            optimum: None,
            methods: None,
        }
    }

    fn multi_outcome_result(&self, goals: &[Goal]) -> Result<MoboResult> {
        let losses = self.planner.losses();
        let reference = self.planner.reference();
        let mut points = Vec::new();
        for (result, on_front) in self.planner.observations().iter().zip(pareto_mask(&losses)) {
            points.push(MoboPoint { x: result.x.clone(), f: result.y.clone(), on_front });
        }
        Ok(MoboResult {
            points,
            hypervolume: NonDominatedRegion::new(&negate_maximized(goals, &reference), &losses)?.hypervolume,
            methods: None,
            suggestions: Some(self.suggestions.clone()),
            reference: Some(reference),
        })
    }
}

impl Experiments {
    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let plan =
            runner.stage("plan", PlanBatch { config: &self.config, rows: &self.rows, batch: self.batch }).await?;
        let mut arrays = Arrays::default();
        let figures = PlanFigures::new(self, &plan).all(&mut arrays, runner).await?;

        let mut report = runner.report();
        report.figures = figures;
        report.arrays = arrays;
        let goals = &self.columns.goals;
        if goals.len() == 1 {
            report.set_result(&plan.single_outcome_result());
        } else {
            report.set_result(&plan.multi_outcome_result(goals)?);
        }
        Ok(report)
    }
}
