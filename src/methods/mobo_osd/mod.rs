//! The `mobo-osd` lab: batches that spread along a Pareto front.

mod figures;
mod hypervolumes;
mod listing;
pub mod method;
pub(crate) mod objective_plot;
mod objectives;
mod paper;
mod presets;
mod report;
pub mod result;
mod stages;
mod studies;
mod volume_unit;

pub(crate) use listing::listing;

use crate::bayes::method::Kernel;
use crate::box_problem::{read_evaluations, read_initial};
use crate::experiments::{self, Experiments};
use crate::planner::MAX_BATCH;
use crate::planner::config::{MOBO_METHODS, OSD_WITHOUT_FRONT_ESTIMATION, read_kernel};
use method::MoboMethod;
use objectives::Objectives;
use stages::Budget;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Param, Prominence, Range, Reader};
use talweg_lab::paper::{Paper, read_seeds};
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "mobo-osd",
    title: "MOBO-OSD",
    summary: "Batch Bayesian optimization of two to six objectives, along orthogonal search directions.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| read(reader, seed)),
};

/// The optimization of typed objectives.
struct Mobo {
    objectives: Objectives,
    /// The method, and then its baselines.
    methods: Vec<Entry<MoboMethod>>,
    budget: Budget,
    directions: usize,
    kernel: Kernel,
    seeds: Vec<u64>,
    /// Whether the figure leaves out the points beyond the reference.
    zoom: bool,
}

fn read(reader: &mut Reader, seed: u64) -> Result<Box<dyn Experiment>> {
    let outcomes = 2;
    let mut presets = presets::presets();
    presets.extend(experiments::presets(outcomes));
    let default_preset = if reader.peek("objectives").is_some() { "custom" } else { "dtlz2" };

    let experiment: Box<dyn Experiment> = match experiments::read_table(reader, presets, default_preset)? {
        Some(table) => Box::new(Experiments::read(reader, table, seed, outcomes, "logei")?),
        None => Box::new(Mobo::read(reader, seed)?),
    };
    reader.resets_later_keys("preset", &[]);
    Ok(experiment)
}

/// `method`, which `front_estimation` may turn into its ablation.
fn read_method(reader: &mut Reader) -> Result<Entry<MoboMethod>> {
    let entry = Entry::read(reader, MOBO_METHODS, "mobo-osd")?;
    let is_full_method = entry.method == MoboMethod::Osd;

    let help = "Whether MOBO-OSD adds candidates around each search line's solution, along the predicted front.";
    let param = Param::new("front_estimation", "Front estimation", help);
    let estimates_front = reader.flag(if is_full_method { param.main() } else { param.hidden() }, true)?;
    Ok(if is_full_method && !estimates_front { OSD_WITHOUT_FRONT_ESTIMATION } else { entry })
}

impl Mobo {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let objectives = Objectives::read(reader)?;
        let method = read_method(reader)?;
        let baselines =
            Entry::read_baselines(reader, MOBO_METHODS, &["ehvi", "parego", "nsga-ii", "sobol"], method.id)?;
        let evaluations = read_evaluations(reader, 60)?;

        let param = Param::new("batch", "Batch size", "The number of points evaluated in each round.").main();
        let batch = reader.count(param.number(4.0, Range::whole(1, MAX_BATCH).slider(1.0, 20.0)))?;

        let param = Param::new("directions", "Search lines", "The number of MOBO-OSD's search directions.").main();
        let directions = reader.count(param.number(20.0, Range::whole(2, 200).slider(2.0, 40.0)))?;

        let initial = read_initial(reader, "Quasi-random points that every method begins with.", 12, evaluations)?;
        let kernel = read_kernel(reader)?;
        let seeds = read_seeds(reader, seed, 5)?;

        let help = "Hides the points that are worse than the reference point, which add no hypervolume.";
        let param = Param::new("zoom", "Zoom to the reference point", help);
        let zoom = reader.flag(param.with_prominence(Prominence::Figure), false)?;

        reader.resets("objectives", &["preset", "reference", "labels"]);
        let methods = [vec![method], baselines].concat();
        let budget = Budget { initial, evaluations, batch };
        Ok(Self { objectives, methods, budget, directions, kernel, seeds, zoom })
    }
}

impl Experiment for Mobo {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.run_stages(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(paper::paper())
    }
}
