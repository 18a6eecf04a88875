//! The `data-removal` lab: decorrelate, train, forget some rows, and test under a shift.

mod claims;
mod figures;
mod heads;
mod listing;
pub mod method;
mod paper;
mod report;
pub(crate) mod result;
mod studies;
mod training_set;
mod trial;

pub(crate) use listing::listing;

use heads::{ErrorCurvesStage, FitStage, HeadConfig, Models};
use method::Loss;
use report::FirstSeed;
use serde::Serialize;
use std::collections::BTreeSet;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::samples;
use talweg_core::report::{Axis, Report};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader};
use talweg_lab::claims::add_tests;
use talweg_lab::dataset::{BREAST_CANCER, Need, Sample};
use talweg_lab::paper::{Paper, read_preset, read_seeds};
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, Runner, Staged};
use talweg_perceptron::setup::DIGITS;
use talweg_perceptron::split::DataConfig;
use training_set::{LearningStage, RowSource, SPURIOUS_ROWS, TrainingSet, TrainingSetStage};
use trial::{Trial, TrialStage};

pub const LAB: Lab = Lab {
    id: "data-removal",
    title: "Remove training rows from a model",
    summary: "DecoRemoval weights the rows to decorrelate the features, and then forgets rows with one Newton step.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| Ok(Box::new(Removal::read(reader, seed)?))),
};

const HIGH_DIGITS: Sample = Sample { title: "Digits: 5 to 9 against the rest", load: samples::high_digits, ..DIGITS };
/// The dependence of d columns takes 25d² products for each row and step.
const MAX_COLUMNS: usize = 64;
/// The shifts at which the test is taken.
const SHIFTS: usize = 7;

enum Data {
    /// With the correlation of the training rows.
    Spurious { r: f64 },
    /// With the width of the extractor, or 0 for the columns themselves.
    Table { config: DataConfig, hidden: usize },
}

/// The training rows to forget.
#[derive(Serialize)]
enum Selection {
    Random(usize),
    /// Those inside this box of the scatter plot.
    Box([[f64; 2]; 2]),
    /// By their numbers.
    Rows(BTreeSet<usize>),
}

struct Removal {
    data: Data,
    selection: Selection,
    /// The scatter plot shows the box even when it does not select.
    box_bounds: [[f64; 2]; 2],
    kappa: f64,
    head: HeadConfig,
    /// The test's r, or the noise on its inputs: from no shift to the spec's.
    shifts: Vec<f64>,
    epsilon_budget: f64,
    seeds: Vec<u64>,
}

/// What the other parameters need to know of the data.
struct DataParams {
    data: Data,
    training_rows: usize,
    /// No shift, and the spec's.
    shift_range: [f64; 2],
}

fn read_spurious(reader: &mut Reader) -> Result<DataParams> {
    let correlations = Range::closed(-1.0, 1.0);
    let param = Param::new("r", "Correlation r", "How closely the spurious v follows the class in training.").main();
    let r = reader.number(param.number(0.7, correlations))?;
    let param = Param::new("shift", "r in the test", "The correlation of v in the shifted test rows.");
    let shift = reader.number(param.number(-0.7, correlations))?;
    Ok(DataParams { data: Data::Spurious { r }, training_rows: SPURIOUS_ROWS, shift_range: [r, shift] })
}

fn read_table(reader: &mut Reader) -> Result<DataParams> {
    let config = DataConfig::read(reader, &[HIGH_DIGITS, BREAST_CANCER], Need::Classes, 0.668)?;
    let size = config.source.size();
    let columns = size.features;

    let help = "The classifier reads a frozen network's hidden layer of this width. With 0, it reads the columns.";
    let param = Param::new("hidden", "Extractor's width", help);
    let default = if columns > 20 { 16.0 } else { 0.0 };
    let hidden = reader.count(param.number(default, Range::whole(0, MAX_COLUMNS)))?;
    if hidden == 0 && columns > MAX_COLUMNS {
        let message =
            format!("Without an extractor there may be {MAX_COLUMNS} features, and this table has {columns}.");
        return Err(reader.error("hidden", message));
    }

    let param = Param::new("shift", "Noise in the test", "The standard deviation of the noise on the test inputs.");
    let shift = reader.number(param.number(0.3, Range::closed(0.0, 100.0).slider(0.0, 1.0)))?;
    for key in ["data", "target", "inputs"] {
        reader.resets(key, &["hidden", "remove"]);
    }
    reader.resets("data", &["rows"]);
    let training_rows = config.training_rows(size.rows);
    Ok(DataParams { data: Data::Table { config, hidden }, training_rows, shift_range: [0.0, shift] })
}

fn read_row_numbers(reader: &mut Reader, training_rows: usize) -> Result<BTreeSet<usize>> {
    let help = "Their numbers as a spreadsheet shows them, in which the header is 1.";
    let param = Param::new("rows", "Rows to forget", help).main();
    let numbers = reader.numbers(param, Range::whole(1, 1_000_000), &[2.0], &|numbers| {
        if numbers.len() >= training_rows {
            return Err(Error::input(format!("At least one of the {training_rows} training rows must stay.")));
        }
        Ok(numbers)
    })?;
    Ok(numbers.into_iter().map(|number| number as usize).collect())
}

/// The selection, and the bounds of the box.
fn read_selection(reader: &mut Reader, training_rows: usize) -> Result<(Selection, [[f64; 2]; 2])> {
    let param = Param::new("select", "Forget", "Which training rows are removed.").with_prominence(Prominence::Figure);
    let options = Choice::list(&[("random", "Random rows"), ("box", "The rows in the box"), ("rows", "Listed rows")]);
    let default = if reader.peek("rows").is_some() { "rows" } else { "random" };
    let without_box = match reader.choice(param, options, default)?.as_str() {
        "random" => {
            let param = Param::new("remove", "Rows to forget", "At least one row must stay.").main();
            let count = reader.count(param.number((training_rows / 10) as f64, Range::whole(0, training_rows - 1)))?;
            Some(Selection::Random(count))
        }
        "rows" => Some(Selection::Rows(read_row_numbers(reader, training_rows)?)),
        _ => None,
    };

    reader.resets("select", &["rows"]);

    let param = Param::new("box", "Box", "A range for each axis of the scatter.").hidden();
    let bounds = reader.bounds(param, &[[0.5, 2.5]; 2])?;
    let bounds = [bounds[0], bounds[1]];
    Ok((without_box.unwrap_or(Selection::Box(bounds)), bounds))
}

fn read_head(reader: &mut Reader) -> Result<HeadConfig> {
    let param = Param::new("noise", "Loss noise", "The standard deviation of b, which hides what a removal leaves.");
    let noise = reader.number(param.main().number(1.0, Range::closed(0.0, 1e6).log_slider(0.01, 100.0)))?;
    let param = Param::new("lambda", "Ridge λ", "The L2 penalty on the parameters, for each row.").main();
    let lambda = reader.number(param.number(1e-3, Range::closed(1e-9, 1e6).log_slider(1e-5, 1.0)))?;
    let param = Param::new("loss", "Loss", "With the squared loss, the Newton step is exact.");
    let losses = Choice::list(&[("logistic", "Logistic"), ("squared", "Squared")]);
    let loss = if reader.choice(param, losses, "logistic")? == "squared" { Loss::Squared } else { Loss::Logistic };
    Ok(HeadConfig { lambda, noise, loss })
}

struct SeedStages {
    set: Staged<TrainingSet>,
    models: Staged<Models>,
    trial: Staged<Trial>,
}

impl Removal {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let default = if reader.peek("data").is_some() { "digits" } else { "spurious" };
        let has_table = read_preset(reader, paper::presets(), default)? == "digits";
        let DataParams { data, training_rows, shift_range } =
            if has_table { read_table(reader)? } else { read_spurious(reader)? };
        let (selection, box_bounds) = read_selection(reader, training_rows)?;

        let param = Param::new(
            "kappa",
            "Weight penalty κ",
            "Holds the rows' weights near 1. A large κ gives certified removal.",
        );
        let kappa = reader.number(param.main().number(0.01, Range::closed(0.0, 1e6).log_slider(1e-3, 100.0)))?;
        let head = read_head(reader)?;
        let param = Param::new("budget", "Budget for ε", "With a larger ε, the model should be retrained.");
        let epsilon_budget = reader.number(param.number(1.0, Range::closed(1e-9, 1e9).log_slider(0.01, 10.0)))?;
        let seeds = read_seeds(reader, seed, 5)?;
        reader.resets_later_keys("preset", &[]);

        let shifts = Axis::new("", shift_range, false).samples(SHIFTS);
        Ok(Self { data, selection, box_bounds, kappa, head, shifts, epsilon_budget, seeds })
    }

    /// The methods share every stage of a seed, so a run is a seed. Its training set takes most of the time.
    /// Fits the heads of one seed, and removes the chosen rows from them.
    async fn remove_rows(&self, runner: &Runner<'_>, stage: TrainingSetStage<'_>, repeat: usize) -> Result<SeedStages> {
        let set = runner.stage(&format!("training set {repeat}"), stage).await?;
        let models = runner.stage(&format!("models {repeat}"), FitStage { set: &set, config: self.head }).await?;
        let stage = TrialStage { set: &set, models: &models, selection: &self.selection, shifts: &self.shifts };
        let trial = runner.stage(&format!("removal {repeat}"), stage).await?;
        Ok(SeedStages { set, models, trial })
    }

    async fn run_seeds(&self, runner: &Runner<'_>) -> Result<Report> {
        runner.expect_runs(self.seeds.len());
        let source = match &self.data {
            Data::Spurious { r } => RowSource::Spurious { r: *r },
            Data::Table { config, hidden } => RowSource::Table { data: config.load(runner).await?, hidden: *hidden },
        };
        let required_rows = if let Selection::Rows(numbers) = &self.selection { numbers } else { &BTreeSet::new() };

        let learning = |repeat: usize| LearningStage {
            source: &source,
            required_rows,
            kappa: self.kappa,
            seed: self.seeds[repeat],
        };
        let named_stage = |repeat: usize| (format!("learning {repeat}"), learning(repeat));

        // The figures show the first seed, so it is finished before the others begin.
        let preview = |_: &[_]| runner.preview(&|| runner.report());
        let learned = &runner.run_all_with_preview(vec![named_stage(0)], preview).await?[0];
        let stage = TrainingSetStage { learning: learning(0), learned };
        let SeedStages { set, models, trial } = self.remove_rows(runner, stage, 0).await?;
        let error_curves = runner.stage("error curves", ErrorCurvesStage { set: &set, models: &models }).await?;
        let first = FirstSeed { set, error_curves };
        let mut trials = vec![trial.shared()];

        let stages = (1..self.seeds.len()).map(named_stage).collect();
        let preview = |_: &[_]| runner.preview(&|| self.summary(runner.report(), &first, &trials));
        for (repeat, learned) in (1..).zip(&runner.run_all_with_preview(stages, preview).await?) {
            let stage = TrainingSetStage { learning: learning(repeat), learned };
            trials.push(self.remove_rows(runner, stage, repeat).await?.trial.shared());
        }

        let mut report = self.summary(runner.report(), &first, &trials);
        add_tests(&mut report, claims::tests(&trials, self.head.loss));
        report.figures.push(report::weights_export(&first.set, &trials[0], self.head.loss));
        report.figures.push(report::model_export(&first.set, &trials[0]));
        Ok(report)
    }
}

impl Experiment for Removal {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.run_seeds(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(paper::paper(matches!(self.data, Data::Table { .. })))
    }
}
