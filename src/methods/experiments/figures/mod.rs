//! The figures of a table: the next batch, the results so far, and what the model has learned.

mod effects;
mod results;
mod tables;
mod trust;

use super::Experiments;
use super::report::{Fit, Plan};
use crate::planner::Suggestion;
use effects::Effects;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::report::{Arrays, Figure, Tint};

/// The colour of the suggestions.
const NEXT: Tint = Tint::Colour(1);

pub(super) struct PlanFigures<'a> {
    pub lab: &'a Experiments,
    pub fit: &'a Fit,
    pub plan: &'a Plan,
    /// Of the lab's queries.
    pub predictions: &'a [Suggestion],
}

impl PlanFigures<'_> {
    pub async fn all(&self, arrays: &mut Arrays, executor: &dyn Executor) -> Result<Vec<Figure>> {
        let mut figures = vec![self.suggestions(), self.lab.sheet_figure()];
        if self.lab.results().next().is_none() {
            return Ok(figures);
        }
        if self.lab.config.outcomes.objectives().len() > 1 {
            figures.extend(self.trade_offs(arrays));
        } else {
            figures.push(self.progress(arrays));
        }

        let Some(model) = self.fit.planner.model() else { return Ok(figures) };
        let effects = Effects::new(self, model, executor);
        figures.push(self.prediction_table());
        figures.extend(self.validation(arrays));
        figures.extend(effects.posterior(arrays).await?);
        if effects.varying_inputs().len() > 1 {
            figures.push(self.importance(arrays));
            figures.extend(effects.slices(arrays).await?);
        }
        Ok(figures)
    }
}
