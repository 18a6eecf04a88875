//! The order of the stages: SFT, and then from its policy both FOARL and more SFT. Each runs on all seeds side by side.

use super::method::Solved;
use super::method::training::{Objective, TrainingConfig};
use super::report::ModelSnapshot;
use super::stages::{Evaluate, GenerateInstances, OnCurvePoint, Train, Training, Trial};
use super::{FOARL, Foarl, MODELS, MORE_SFT, SFT};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::report::{Entry, Report};
use talweg_lab::claims::add_tests;
use talweg_lab::{MethodRuns, Runner, Staged};

pub(super) type Runs = MethodRuns<(), Trial>;

/// How one model is trained on one seed.
#[derive(Clone, Copy)]
struct Plan<'a> {
    config: &'a TrainingConfig,
    /// The training that it continues.
    start: Option<&'a Staged<Training>>,
}

impl<'a> Plan<'a> {
    fn after(start: &'a Trial, config: &'a TrainingConfig) -> Self {
        Self { config, start: Some(&start.training) }
    }
}

impl Foarl {
    pub(super) async fn run_experiment(&self, runner: &Runner<'_>) -> Result<Report> {
        let entries = if self.has_more_sft { &MODELS[..] } else { &[SFT, FOARL] };
        let mut methods: Vec<Runs> = entries.iter().map(|entry| MethodRuns::listed(entry, ())).collect();
        // The trainings, and the tests after the first seed's.
        runner.expect_runs(methods.len() * (2 * self.seeds.len() - 1));

        let mut test_sets = vec![];
        for (index, &seed) in self.seeds.iter().enumerate() {
            let stage = GenerateInstances { problem: self.problem, count: self.test_instances, purpose: "tests", seed };
            test_sets.push(runner.stage(&format!("test set {index}"), stage).await?);
        }

        let plans = vec![Plan { config: &self.sft, start: None }; self.seeds.len()];
        let sft = self.trials(runner, &methods, &test_sets, SFT, &plans).await?;
        methods[0].trials.clone_from(&sft);

        let plans = Vec::from_iter(sft.iter().map(|sft| Plan::after(sft, &self.foarl)));
        methods[1].trials = self.trials(runner, &methods, &test_sets, FOARL, &plans).await?;

        if self.has_more_sft {
            let pairs = sft.iter().zip(&methods[1].trials);
            let configs = Vec::from_iter(pairs.map(|(sft, foarl)| self.more_sft(&sft.training, &foarl.training)));
            let plans = Vec::from_iter(sft.iter().zip(&configs).map(|(sft, config)| Plan::after(sft, config)));
            methods[2].trials = self.trials(runner, &methods, &test_sets, MORE_SFT, &plans).await?;
        }

        let mut report = self.report(runner, &methods, None);
        add_tests(&mut report, self.tests(&methods));
        Ok(report)
    }

    /// SFT on as many tokens as went through FOARL's passes.
    fn more_sft(&self, sft: &Training, foarl: &Training) -> TrainingConfig {
        let relative_work = foarl.trained.work as f64 / sft.trained.work as f64;
        let steps = (relative_work * sft.steps as f64).ceil() as usize;
        TrainingConfig { name: MORE_SFT.id, objective: Objective::Supervised, steps, lr: self.foarl.lr }
    }

    /// Trains a model on each seed, and tests it. The previews follow the first seed, and show the `methods` so far.
    async fn trials(
        &self,
        runner: &Runner<'_>,
        methods: &[Runs],
        test_sets: &[Staged<Vec<Solved>>],
        entry: Entry<()>,
        plans: &[Plan<'_>],
    ) -> Result<Vec<Arc<Trial>>> {
        let steps = plans[0].config.steps;
        let on_curve_point: OnCurvePoint = &|runner, policy, curve| {
            runner.preview(&|| self.report(runner, methods, Some(ModelSnapshot { entry, policy, curve, steps })));
        };
        let train = |index: usize| {
            let Plan { config, start } = plans[index];
            let seed = self.seeds[index];
            let training_set =
                GenerateInstances { problem: self.problem, count: self.training_instances, purpose: "lessons", seed };
            let test_set = &test_sets[index];
            let stage =
                Train { config, start, training_set, test_set, seed, records_curve: index == 0, on_curve_point };
            (format!("{} {index}", entry.id), stage)
        };
        let stages = Vec::from_iter((0..plans.len()).map(train));
        let (name, first) = &stages[0];
        if !runner.is_cached(name, first)? {
            runner.preview(&|| self.report(runner, methods, None));
        }
        let trainings = runner.run_all(stages).await?;

        let evaluate = |index: usize| {
            let seed = self.seeds[index];
            let stage =
                Evaluate { training: &trainings[index], test_set: &test_sets[index], best_of: self.best_of, seed };
            (format!("test of {} {index}", entry.id), stage)
        };
        // A test is short, so with one seed it has no share of the progress.
        let (name, first) = evaluate(0);
        let mut tests = vec![runner.stage(&name, first).await?];
        tests.extend(runner.run_all((1..plans.len()).map(evaluate).collect()).await?);
        Ok(trainings.into_iter().zip(tests).map(|(training, test)| Arc::new(Trial { training, test })).collect())
    }
}
