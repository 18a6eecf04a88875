//! The tables: the next batch, the experiments so far, and predictions.

use super::PlanFigures;
use crate::experiments::bookkeeping::FRONT_COLUMN;
use crate::experiments::roles::is_usually_raised;
use crate::experiments::{Experiments, queries};
use crate::planner::aim::{Aim, Outcome};
use crate::planner::config::Method;
use crate::planner::diagnostics::INTERVAL_DEVIATIONS;
use crate::planner::{Goal, Suggestion};
use serde_json::json;
use talweg_core::input::same_name;
use talweg_core::report::{Figure, Row};
use talweg_core::spec::{Object, Shortcut};
use talweg_core::text::{format_exact, format_significant};
use talweg_lab::charts::{counted, row, table};

const LISTED_PREDICTIONS: usize = 10;

/// Rounds `mean` at the second significant digit of `sd`.
fn format_prediction(mean: f64, sd: f64) -> String {
    let digits = libm::log10(mean.abs()).floor() - libm::log10(sd).floor() + 2.0;
    // The cast turns NaN into 0.
    format_significant(mean, (digits as usize).clamp(1, 8))
}

impl Experiments {
    /// A row of the table, in which numeric inputs and outcomes are plain numbers however they were written.
    fn plain_cells(&self, row: usize) -> Vec<String> {
        let inputs = self.columns.inputs.iter().zip(&self.config.space.inputs);
        let numeric_inputs = inputs.filter(|(_, input)| input.names().is_none()).map(|(column, _)| column);
        let mut cells = self.table.rows[row].clone();
        for &column in numeric_inputs.chain(&self.columns.outcomes) {
            let is_plain = cells[column].parse::<f64>().is_ok();
            if let Some(value) = self.table.number(row, column).filter(|_| !is_plain) {
                cells[column] = format_exact(value);
            }
        }
        cells
    }

    /// Writes into `rows` which are on the front. A table that was exported before has the column already.
    fn mark_front(&self, names: &mut Vec<String>, rows: &mut [Vec<String>]) {
        let is_front_column = |&column: &usize| same_name(&names[column], FRONT_COLUMN);
        let column = self.columns.statuses.iter().copied().find(is_front_column).unwrap_or(names.len());
        if column == names.len() {
            names.push(FRONT_COLUMN.into());
        }
        for cells in rows.iter_mut() {
            cells.resize(names.len(), String::new());
            cells[column].clear();
        }
        let is_on_front = self.front_mask();
        for (row, _) in self.results() {
            rows[row.index][column] = if is_on_front[row.index] { "yes" } else { "no" }.into();
        }
    }

    /// The table as it is exported. The page shows its editor in its place.
    pub(in crate::experiments) fn sheet_figure(&self) -> Figure {
        let mut names = self.table.names.clone();
        let mut rows = Vec::from_iter((0..self.table.rows.len()).map(|index| self.plain_cells(index)));
        if self.config.outcomes.objectives().len() > 1 {
            self.mark_front(&mut names, &mut rows);
        }
        let caption =
            self.example_caption.unwrap_or("Type each result into its cell, or paste cells from a spreadsheet.");
        let rows = rows.into_iter().map(|cells| row(None, cells)).collect();
        Figure { control: Some("data"), ..table("table", "Your experiments", caption, &names, rows) }
    }
}

impl PlanFigures<'_> {
    fn suggestions_title(&self) -> String {
        let aims = Vec::from_iter(self.lab.config.outcomes.0.iter().map(|outcome| outcome.describe()));
        format!("Run these next, to {}", aims.join(" and "))
    }

    fn model_caption(&self) -> String {
        let results = self.fit.planner.observations().len();
        let designs = self.fit.planner.design_count();
        let mut caption = format!("From a model of {}", counted(results, "result"));
        if designs < results {
            caption += &format!(", pooled into {}", counted(designs, "design"));
        }

        let outcomes = &self.lab.config.outcomes.0;
        let is_unknown =
            |index: &usize| !self.fit.validation.get(*index).is_some_and(|validation| validation.is_informative);
        let unknown = Vec::from_iter((0..outcomes.len()).filter(is_unknown).map(|index| outcomes[index].name.as_str()));
        if unknown.is_empty() {
            caption + ". Expect most results within two standard deviations (sd) of their predictions."
        } else {
            format!(
                "{caption}. It knows nothing yet about {}, so do not rely on those predictions.",
                unknown.join(" or ")
            )
        }
    }

    fn suggestions_caption(&self) -> String {
        let config = &self.lab.config;
        if self.plan.suggestions.is_empty() {
            return "Nothing is left to try. Widen the bounds, or add levels or candidates.".into();
        }
        if self.fit.planner.model().is_none() {
            let results = self.fit.planner.observations().len();
            let initial = config.initial;
            return format!(
                "These fill the space evenly. A model takes over at {initial} results, and there are {results}."
            );
        }
        let fidelity = match config.method {
            Method::Single(strategy) if strategy.is_mixture() && config.outcomes.0.len() > 1 => {
                " This method is a reconstruction: we built it from a summary of its paper, and extend it to several outcomes."
            }
            Method::Single(strategy) if !strategy.is_mixture() => "",
            Method::Multi(method) if !method.is_osd() => "",
            _ => " This method is a reconstruction: we built it from a summary of its paper.",
        };
        self.model_caption() + fidelity
    }

    /// The inputs of each of the `entries`, and its predictions if there is a model.
    fn entry_table(&self, id: &str, title: &str, caption: String, entries: &[Suggestion]) -> Figure {
        let config = &self.lab.config;
        let mut columns = Vec::from_iter(config.space.names().into_iter().map(String::from));
        for outcome in config.outcomes.0.iter().filter(|_| self.fit.planner.model().is_some()) {
            columns.push(format!("predicted {}", outcome.name));
            columns.push(format!("± sd of {}", outcome.name));
        }
        let entry_row = |entry: &Suggestion| {
            let mut cells = config.space.cells(&entry.x);
            for (&mean, &sd) in entry.predicted.iter().zip(&entry.sd) {
                cells.push(format_prediction(mean, sd));
                cells.push(format_significant(sd, 2));
            }
            row(None, cells)
        };
        table(id, title, caption, &columns, entries.iter().map(entry_row).collect())
    }

    /// The suggestions' inputs by name. They are appended to the table as it is then, which may be newer than this plan.
    fn suggested_rows(&self) -> Vec<Object> {
        let space = &self.lab.config.space;
        let cells = |next: &Suggestion| {
            space.names().into_iter().zip(space.cells(&next.x)).map(|(name, cell)| (name.into(), cell.into())).collect()
        };
        self.plan.suggestions.iter().map(cells).collect()
    }

    /// Outcomes are lowered by default, which is seldom wanted of a yield.
    fn raise_shortcut(&self) -> Option<Shortcut> {
        let outcomes = &self.lab.config.outcomes;
        let is_doubtful =
            |outcome: &Outcome| outcome.aim == Aim::Optimize(Goal::Min) && is_usually_raised(&outcome.name);
        let index = outcomes.0.iter().position(is_doubtful)?;
        let mut goals = Vec::from_iter(outcomes.aims().map(Aim::to_json));
        goals[index] = json!(Goal::Max);
        Some(Shortcut::new(format!("Raise {} instead", outcomes.0[index].name), json!({"goal": goals})))
    }

    pub(super) fn suggestions(&self) -> Figure {
        let suggestions = &self.plan.suggestions;
        let mut figure =
            self.entry_table("suggestions", &self.suggestions_title(), self.suggestions_caption(), suggestions);
        if !suggestions.is_empty() {
            figure.shortcuts = vec![Shortcut::new("Add these to the table", json!({"data.-": self.suggested_rows()}))];
        }
        figure.shortcuts.extend(self.raise_shortcut());
        figure
    }

    /// For one set of conditions, which stand above it, a row for each outcome.
    fn single_prediction(&self, Suggestion { x, predicted, sd, .. }: &Suggestion) -> Figure {
        let config = &self.lab.config;
        let mut rows: Vec<Row> = Vec::new();
        for ((outcome, &mean), &sd) in config.outcomes.0.iter().zip(predicted).zip(sd) {
            let [low, centre, high] =
                [-1.0, 0.0, 1.0].map(|side| format_prediction(mean + side * INTERVAL_DEVIATIONS * sd, sd));
            rows.push(row(None, vec![outcome.name.clone(), centre, format_significant(sd, 2), low, high]));
        }
        let settings =
            config.space.names().into_iter().zip(config.space.cells(x)).map(|(name, cell)| format!("{name} {cell}"));
        let outside = config.space.inputs.iter().zip(x).find(|(input, value)| !input.allows(**value));
        let broken = config.space.constraints.iter().find(|constraint| !constraint.holds(x));
        let remark = match (outside, broken) {
            (Some((input, _)), _) => format!(" “{}” is outside its bounds or levels.", input.name),
            (_, Some(constraint)) => format!(" These conditions break “{}”.", constraint.text),
            _ => String::new(),
        };
        let caption = format!(
            "For {}. The range is two standard deviations to each side.{remark}",
            Vec::from_iter(settings).join(", ")
        );
        table(
            "predictions",
            "Predict any conditions",
            caption,
            &["outcome", "predicted", "± sd", "likely from", "to"],
            rows,
        )
        .with_toolbar(&[queries::PANEL])
    }

    pub(super) fn prediction_table(&self) -> Figure {
        if let [only] = self.predictions {
            return self.single_prediction(only);
        }
        let excerpt = (self.predictions.len() > LISTED_PREDICTIONS).then_some(LISTED_PREDICTIONS);
        Figure { excerpt, ..self.entry_table("predictions", "Predictions", String::new(), self.predictions) }
    }
}
