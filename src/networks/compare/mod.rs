//! The `compare` lab: every optimizer on every problem, with the same budget and the same tuning.

mod cell;
mod charts;
mod contestant;
mod files;
mod listing;
mod problem;
mod report;
pub mod result;
mod scores;
pub mod split;
mod suite;
mod table;
mod warnings;

pub(crate) use listing::listing;

use crate::tuning::Scored;
use cell::{Cell, CellStage};
use contestant::Contestant;
use problem::{Loaded, Problem};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader};
use talweg_lab::choice::{self, Variant};
use talweg_lab::landscape::MAX_STEPS;
use talweg_lab::paper::read_seeds;
use talweg_lab::{Experiment, LASTING, Lab, Runner, Staged, roster};

pub const LAB: Lab = Lab {
    id: "compare",
    title: "Compare optimizers",
    summary: "Tune optimizers alike on a suite of formulas and networks, and see which one wins.",
    long: true,
    read: |reader, seed| Ok(Box::new(Comparison::read(reader, seed)?)),
};

const DEFAULT_BUDGET: u64 = 300;
const SCORED: &[Variant<Scored>] =
    &[(Scored::Training, "training", "Training loss"), (Scored::Test, "test", "Test loss")];

struct Comparison {
    contestants: Vec<Contestant>,
    problems: Vec<Problem>,
    seed: u64,
    seeds: usize,
    scored: Scored,
    /// The run that the verdicts are about.
    focus: usize,
    /// The problem whose tuning is shown.
    shown: usize,
}

fn read_budget(reader: &mut Reader) -> Result<usize> {
    if reader.peek("steps").is_some() && !reader.is_leftover("steps") {
        return Err(reader.error("steps", "A comparison counts gradients, not steps. Set “budget”."));
    }
    let of_first_problem = reader.peek("problems").and_then(|problems| problems[0]["steps"].as_u64());
    let default = of_first_problem.unwrap_or(DEFAULT_BUDGET).clamp(1, MAX_STEPS as u64);
    let help = "The gradients that each run may take, unless its problem has `steps` of its own.";
    let range = Range::whole(1, MAX_STEPS).log_slider(30.0, 3000.0);
    reader.count(Param::new("budget", "Gradients", help).main().number(default as f64, range))
}

fn read_shown(reader: &mut Reader, problems: &[Problem]) -> Result<usize> {
    let param = Param::new("problem", "Problem", "The problem whose tuning is shown, from 0.")
        .with_prominence(Prominence::Figure);
    let shown = reader.count(param.number(0.0, Range::whole(0, problems.len().saturating_sub(1))))?;
    let option = |(index, problem): (usize, &Problem)| Choice::new(&index.to_string(), &problem.name);
    reader.offer_as("problem", Kind::Choice { options: problems.iter().enumerate().map(option).collect() });
    Ok(shown)
}

impl Comparison {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let is_quick = suite::read_preset(reader)?;
        let budget = read_budget(reader)?;
        let seeds = read_seeds(reader, seed, 5)?.len();
        reader.set_prominence("seeds", Prominence::Main);
        let contestants = contestant::read_all(reader, budget)?;
        let problems = suite::read_problems(reader, seed, budget, is_quick)?;
        for problem in &problems {
            problem.check(&contestants).map_err(|message| reader.error("problems", message))?;
        }

        let param = Param::new("score", "Networks by", "The final loss that a network is tuned and judged by.");
        let scored = choice::read(reader, param, SCORED)?;
        let names = Vec::from_iter(contestants.iter().map(|contestant| contestant.name.clone()));
        let focus = roster::read_focus(reader, &names, "The run that the verdicts are about, from 0.")?;
        let shown = read_shown(reader, &problems)?;
        reader.resets_later_keys("preset", &[]);
        Ok(Self { contestants, problems, seed, seeds, scored, focus, shown })
    }

    async fn load_problems(&self, runner: &Runner<'_>) -> Result<Vec<Loaded>> {
        let mut loaded = Vec::new();
        for problem in &self.problems {
            loaded.push(problem.load(runner).await?);
        }
        Ok(loaded)
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        runner.expect_runs(self.problems.len() * self.contestants.len());
        let loaded = self.load_problems(runner).await?;
        let mut stages = Vec::new();
        for (problem, loaded) in self.problems.iter().zip(&loaded) {
            for contestant in &self.contestants {
                let name = format!("{LASTING}{} on {}", contestant.name, problem.name);
                let stage = CellStage::new(self, name.clone(), problem, loaded, contestant);
                stages.push((name, stage));
            }
        }
        let report = |cells: &[Staged<Cell>]| report::build(runner, self, &loaded, cells);
        let cells = runner.run_all_with_preview(stages, |cells| runner.preview(&|| report(cells))).await?;
        Ok(report(&cells))
    }
}

impl Experiment for Comparison {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
