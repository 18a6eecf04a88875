//! Fairness: every group gets the same rate of positive decisions.

mod report;

use super::method::{Criterion, Fairness, Form, Rates, TrainingHistory};
use super::solver::{Defaults, FORM_KEYS, FormDefaults, PrimalConfig, SolverConfig};
use super::{FIXED_COLOUR, WEIGHTS, claims};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::input::{Dataset, samples};
use talweg_core::report::Report;
use talweg_core::scalar::{max_abs, sorted_by};
use talweg_core::spec::{Choice, Param, Range, Reader};
use talweg_core::text::format_significant;
use talweg_lab::claims::add_tests;
use talweg_lab::dataset::{Need, Sample};
use talweg_lab::paper::read_seeds;
use talweg_lab::{Experiment, MethodRuns, Runner, Stage, Staged};
use talweg_perceptron::split::{DataConfig, LoadedData};

const ADULT: Sample = Sample {
    id: "adult",
    title: "Adult (income, by sex and race)",
    load: samples::adult,
    is_scaled: false,
    credit: " Data: Becker and Kohavi, UCI Machine Learning Repository, CC BY 4.0.",
};
const DEFAULTS: Defaults = Defaults {
    form: "nested",
    nested: FormDefaults { dual_lr: 0.1, lr: 0.05, steps: 10_000 },
    simultaneous: FormDefaults { dual_lr: 1e-3, lr: 0.2, steps: 8000 },
    augmented: FormDefaults { dual_lr: 0.05, lr: 0.05, steps: 2000 },
    penalty: 1.0,
};
const MAX_OTHER_WEIGHTS: usize = 12;

pub(super) struct FairnessLab {
    data: DataConfig,
    criterion: Criterion,
    solver: SolverConfig,
    /// The baseline's, which the claims are about.
    weight: f64,
    other_weights: Vec<f64>,
    seeds: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Trial {
    history: TrainingHistory,
    /// On the training rows, at each record.
    train: Vec<Rates>,
    test: Rates,
}

impl Trial {
    fn final_train(&self) -> &Rates {
        &self.train[self.train.len() - 1]
    }

    fn violation(&self) -> f64 {
        if self.history.has_diverged { f64::NAN } else { max_abs(&self.final_train().constraints) }
    }
}

type Runs = MethodRuns<Form, Trial>;

#[derive(Serialize)]
struct TrialStage<'a> {
    data: &'a Staged<LoadedData>,
    criterion: Criterion,
    primal: PrimalConfig,
    form: Form,
    seed: u64,
}

/// A coefficient for each feature, and the constant.
fn initial_theta(data: &Dataset) -> Vec<f64> {
    vec![0.0; data.features.len() + 1]
}

impl Stage for TrialStage<'_> {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let split = self.data.split(self.seed)?;
        let train = Fairness::new(&split.data, &split.train, self.criterion);
        let test = Fairness::new(&split.data, &split.test, self.criterion);
        train.refuse_empty_groups(&split.data).map_err(|error| error.at("groups"))?;

        let optimizer = json!({"optimizer": "adam", "lr": self.primal.lr});
        let history =
            self.form.solve(runner, &train, &optimizer, self.primal.steps, initial_theta(&split.data)).await?;
        Ok(Trial {
            train: history.thetas.iter().map(|theta| train.rates(theta)).collect(),
            test: test.rates(history.theta()),
            history,
        })
    }

    fn checkpoints(&self) -> usize {
        self.primal.steps
    }
}

fn read_criterion(reader: &mut Reader) -> Result<Criterion> {
    let param =
        Param::new("criterion", "Require", "Equalised odds asks for equal rates within each true class.").main();
    let options =
        Choice::list(&[("parity", "Equal rates"), ("prescribed", "A prescribed rate"), ("odds", "Equalised odds")]);
    match reader.choice(param, options, "parity")?.as_str() {
        "parity" => Ok(Criterion::Parity),
        "odds" => Ok(Criterion::EqualisedOdds),
        _ => {
            let param = Param::new("rate", "Prescribed rate", "The share of positive decisions in every group.").main();
            let rate = reader.number(param.number(0.3, Range::FRACTION.slider(0.05, 0.95)))?;
            Ok(Criterion::Prescribed(rate))
        }
    }
}

/// In ascending order, each once, and without the baseline's `weight`.
fn read_other_weights(reader: &mut Reader, weight: f64) -> Result<Vec<f64>> {
    let param = Param::new("sweep", "Other weights", "More fixed weights to run. A weight of 0 is unconstrained.");
    let given = reader.numbers(param, WEIGHTS, &[0.0, 1.0, 10.0, 1000.0], &|given| {
        if given.len() > MAX_OTHER_WEIGHTS {
            return Err(Error::input(format!("There are at most {MAX_OTHER_WEIGHTS} other weights.")));
        }
        Ok(given)
    })?;
    let mut others = sorted_by(&given, |&other| other);
    others.dedup();
    others.retain(|&other| other != weight);
    Ok(others)
}

fn fixed_weight_runs(id: String, weight: f64) -> Runs {
    if weight == 0.0 {
        return MethodRuns::new(id, "unconstrained", 9, Form::Penalty(weight));
    }
    MethodRuns::new(id, format!("w = {}", format_significant(weight, 3)), FIXED_COLOUR, Form::Penalty(weight))
}

impl FairnessLab {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let data = DataConfig::read(reader, &[ADULT], Need::Groups, 0.7)?;
        let criterion = read_criterion(reader)?;
        // The plain forms keep oscillating about a prescribed rate.
        let defaults =
            if criterion == Criterion::Parity { DEFAULTS } else { Defaults { form: "augmented", ..DEFAULTS } };
        let solver = SolverConfig::read(reader, &defaults)?;
        reader.resets("criterion", &[FORM_KEYS, &["form"]].concat());

        let param =
            Param::new("weight", "Fixed weight w", "The baseline adds w times the squared violations to the loss.")
                .main();
        let weight = reader.number(param.number(100.0, WEIGHTS.log_slider(0.1, 10_000.0)))?;
        let other_weights = read_other_weights(reader, weight)?;
        let seeds = read_seeds(reader, seed, 1)?;
        Ok(Self { data, criterion, solver, weight, other_weights, seeds })
    }

    async fn compare(&self, runner: &Runner<'_>) -> Result<Report> {
        let mut methods = vec![self.solver.runs(), fixed_weight_runs("fixed".into(), self.weight)];
        methods.extend(self.other_weights.iter().map(|&weight| fixed_weight_runs(format!("w = {weight}"), weight)));
        runner.expect_runs(methods.len() * self.seeds.len());

        let data = self.data.load(runner).await?;
        let first_split = data.split(self.seeds[0])?;
        let first_problem = Fairness::new(&first_split.data, &first_split.train, self.criterion);
        let names = first_problem.names(&data.dataset);

        let trial =
            |form, seed| TrialStage { data: &data, criterion: self.criterion, primal: self.solver.primal, form, seed };
        let preview = |methods: &[Runs]| {
            if methods.is_empty() {
                report::before_training(runner.report(), &names, &first_problem.rates(&initial_theta(&data.dataset)))
            } else {
                self.summary(runner.report(), &names, methods)
            }
        };
        let methods = runner.compare(methods, &self.seeds, trial, preview).await?;

        let mut report = self.summary(runner.report(), &names, &methods);
        add_tests(&mut report, claims::scoped(&self.solver, report::tests(&methods[0], &methods[1])));
        let theta = methods[0].trials[0].history.theta();
        report.figures.push(report::decisions_export(&first_split, self.criterion, theta));
        report.figures.push(report::model_export(&first_split.data, theta));
        Ok(report)
    }
}

impl Experiment for FairnessLab {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.compare(runner))
    }
}
