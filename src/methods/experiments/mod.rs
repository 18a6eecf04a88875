//! Real experiments: a table of results goes in, and the next batch comes out. `bayes` and `mobo-osd` share this.

mod columns;
mod data;
mod figures;
mod panel;
mod report;
mod rows;

pub(crate) use data::{preset, read_table};

use crate::bayes::slicer::read_plane;
use crate::planner::MAX_BATCH;
use crate::planner::config::PlannerConfig;
use columns::Columns;
use rows::{ExperimentRow, read_rows};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::Table;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader};
use talweg_lab::{Experiment, Runner};

pub(crate) struct Experiments {
    table: Table,
    /// Whether the table is the made-up example.
    is_example: bool,
    columns: Columns,
    rows: Vec<ExperimentRow>,
    config: PlannerConfig,
    batch: usize,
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

impl Experiments {
    /// Unless the spec names the outcomes, they are the last `default_outcomes` columns. `default_strategy` is the
    /// method for a single outcome.
    pub fn read(
        reader: &mut Reader,
        table: Table,
        seed: u64,
        default_outcomes: usize,
        default_strategy: &str,
    ) -> Result<Self> {
        reader.warnings.extend(table.warnings.clone());
        let is_example = data::is_example(reader);
        let columns = Columns::read(reader, &table, default_outcomes)?;
        let rows = read_rows(reader, &table, &columns)?;

        let param = Param::new("batch", "Next batch", "How many experiments to suggest.").main();
        let batch = reader.count(param.number(4.0, Range::whole(1, MAX_BATCH).slider(1.0, 16.0)))?;
        let config = PlannerConfig::read(reader, columns.space.clone(), columns.goals.clone(), seed, default_strategy)?;
        for name in ["evaluations", "seeds"] {
            let param = Param::new(name, name, "Allowed with a table, but not used.").hidden();
            reader.count(param.number(1.0, Range::whole(0, 1_000_000)))?;
        }
        // These go by position, so they would pass to other columns.
        reader.resets("inputs", &["bounds"]);
        reader.resets("outcomes", &["goal", "reference"]);

        let plane = read_plane(reader, &columns.space)?;
        let shown_outcome = read_shown_outcome(reader, &columns.outcome_names(&table))?;
        Ok(Self { table, is_example, columns, rows, config, batch, plane, shown_outcome })
    }
}

impl Experiment for Experiments {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
