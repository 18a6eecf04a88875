//! Real experiments: a table of results goes in, and the next batch comes out. `bayes` and `mobo-osd` share this.

mod bookkeeping;
mod columns;
mod data;
mod figures;
mod mixtures;
mod panel;
mod queries;
mod replay;
mod report;
mod roles;
mod rows;
mod space;
mod status;

pub(crate) use data::{presets, read_table};
pub use report::Findings;

use crate::bayes::slicer::read_plane;
use crate::planner::MAX_BATCH;
use crate::planner::aim::Outcomes;
use crate::planner::config::PlannerConfig;
use crate::planner::space::SearchSpace;
use columns::{Columns, column_names};
use panel::Panel;
use replay::ReplayConfig;
use rows::{ExperimentRow, Fault};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::Table;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader, Sheet};
use talweg_lab::{Experiment, Runner};

pub(crate) struct Experiments {
    table: Table,
    /// If the table is an example.
    example_caption: Option<&'static str>,
    columns: Columns,
    rows: Vec<ExperimentRow>,
    /// The indices of the `rows` that are within the limits, and that no other beats.
    front: Vec<usize>,
    config: PlannerConfig,
    batch: usize,
    replay: Option<ReplayConfig>,
    /// The conditions to predict.
    queries: Vec<Vec<f64>>,
    /// The two inputs that the map shows.
    plane: [usize; 2],
    /// The outcome whose model is shown.
    shown_outcome: usize,
}

/// `show`, as an index of `names`.
fn read_shown_outcome(reader: &mut Reader, names: &[String]) -> Result<usize> {
    let param = Param::new("show", "Outcome", "The outcome whose model is shown.");
    let param = if names.len() > 1 { param.with_prominence(Prominence::Figure) } else { param.hidden() };
    let options = names.iter().map(|name| Choice::new(name, name)).collect();
    let chosen = reader.choice(param, options, &names[0])?;
    let index = names.iter().position(|name| *name == chosen);
    index.ok_or_else(|| Error::Internal(format!("The outcome “{chosen}” is missing.")))
}

/// `across` and `up`. Numbers make a better map than categories, and held inputs none.
fn read_map_inputs(reader: &mut Reader, space: &SearchSpace) -> Result<[usize; 2]> {
    let mut order = Vec::from_iter(0..space.inputs.len());
    order.sort_by_key(|&index| (space.inputs[index].is_held(), space.inputs[index].names().is_some()));
    let names = Vec::from_iter(order.iter().map(|&index| space.inputs[index].name.as_str()));
    Ok(read_plane(reader, &names)?.map(|position| order[position]))
}

fn front_of(rows: &[ExperimentRow], outcomes: &Outcomes) -> Vec<usize> {
    let results = rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.outcomes()?)));
    let (indices, results): (Vec<usize>, Vec<&[f64]>) = results.unzip();
    outcomes.front(&results).into_iter().map(|position| indices[position]).collect()
}

impl Experiments {
    /// Unless the spec names the outcomes, `default_outcomes` of them are guessed. `default_strategy` is the method
    /// wherever it can take that many objectives.
    pub fn read(
        reader: &mut Reader,
        table: Table,
        seed: u64,
        default_outcomes: usize,
        default_strategy: &str,
    ) -> Result<Self> {
        reader.warnings.extend(table.warnings.clone());
        let example_caption = data::example_caption(reader);
        let columns = Columns::read(reader, &table, default_outcomes)?;
        let outcome_names = column_names(&table, &columns.outcomes);
        let outcomes = Outcomes::read(reader, outcome_names.clone())?;

        let experiments = rows::experiment_rows(&table, &columns);
        let (mut space, declarations) = space::read_inputs(reader, &table, &columns, &experiments)?;
        let (mut rows, faults) = rows::parse_rows(&table, &columns, &space)?;
        space::adopt_listed_scope(reader, &mut space, &mut rows);
        rows::warn_of_rows(reader, &table, &columns, &space, &rows, &faults);

        let panel = Panel {
            table: &table,
            experiments: &experiments,
            columns: &columns,
            declarations: &declarations,
            inputs: &space.inputs,
            outcomes: &outcomes,
        };
        reader.panel(Param::new("columns", "Columns", "").main(), panel.rows());
        let space = space::read_constraints(reader, &table, space, &rows)?;

        let param = Param::new("batch", "Next batch", "How many experiments to suggest.").main();
        let batch = reader.count(param.number(4.0, Range::whole(1, MAX_BATCH).slider(1.0, 16.0)))?;
        let front = front_of(&rows, &outcomes);
        let config = PlannerConfig::read(reader, space, outcomes, seed, default_strategy)?;
        let replay = ReplayConfig::read(reader, &rows, seed)?;

        let best = front.first().map(|&index| &rows[index]).or(rows.first());
        let queries = queries::read_queries(reader, &config.space, best.map(|row| &row.x[..]))?;
        let plane = read_map_inputs(reader, &config.space)?;
        let shown_outcome = read_shown_outcome(reader, &outcome_names)?;
        // These go by position, so they would pass to other columns.
        reader.resets("inputs", &["bounds", "predict"]);
        reader.resets("outcomes", &["goal", "reference"]);

        let lab =
            Self { table, example_caption, columns, rows, front, config, batch, replay, queries, plane, shown_outcome };
        reader.offer_as("data", data::data_kind(Some(lab.sheet(&faults))));
        Ok(lab)
    }

    /// The table for the page's editor. Its header is row 0.
    fn sheet(&self, faults: &[Fault]) -> Sheet {
        let mut awaited = Vec::new();
        for (row, cells) in self.table.rows.iter().enumerate() {
            let waiting = self.columns.outcomes.iter().filter(|&&column| status::is_awaited(&cells[column]));
            awaited.extend(waiting.map(|&column| [row + 1, column]));
        }
        Sheet {
            rows: self.table.with_header(),
            numbers: self.table.row_numbers.clone(),
            faulty: faults.iter().map(|fault| [fault.row + 1, fault.column]).collect(),
            awaited,
            inputs: self.columns.inputs.clone(),
            starred: self.front.iter().map(|&index| self.rows[index].index + 1).collect(),
            star: match self.config.outcomes.objectives().len() {
                0 => "within the limits",
                1 => "the best so far",
                _ => "on the front",
            },
        }
    }
}

impl Experiment for Experiments {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        match &self.replay {
            Some(replay) => Box::pin(self.replay_report(runner, replay)),
            None => Box::pin(self.report(runner)),
        }
    }
}
