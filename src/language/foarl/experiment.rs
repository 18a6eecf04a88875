//! The order of the stages on each seed: SFT, and then from its policy both FOARL and more SFT.

use super::method::Solved;
use super::method::policy::Policy;
use super::method::training::{Objective, TrainingConfig};
use super::report::ModelSnapshot;
use super::stages::{CurvePoint, Evaluate, GenerateInstances, Train, Training, Trial};
use super::{FOARL, Foarl, MODELS, MORE_SFT, SFT};
use talweg_core::error::Result;
use talweg_core::report::{Entry, Report};
use talweg_lab::claims::add_tests;
use talweg_lab::{MethodRuns, Runner, Staged};

pub(super) type Runs = MethodRuns<(), Trial>;

/// What the models of one seed share.
struct Repeat {
    index: usize,
    seed: u64,
    test_set: Staged<Vec<Solved>>,
}

impl Foarl {
    pub(super) async fn run_experiment(&self, runner: &Runner<'_>) -> Result<Report> {
        let entries = if self.has_more_sft { &MODELS[..] } else { &[SFT, FOARL] };
        let mut methods: Vec<Runs> = entries.iter().map(|entry| MethodRuns::listed(entry, ())).collect();
        runner.expect_runs(methods.len() * self.seeds.len());

        for (index, &seed) in self.seeds.iter().enumerate() {
            let stage = GenerateInstances { problem: self.problem, count: self.test_instances, purpose: "tests", seed };
            let test_set = runner.stage(&format!("test set {index}"), stage).await?;
            let repeat = Repeat { index, seed, test_set };

            let sft = self.trial(runner, &methods, &repeat, SFT, &self.sft, None).await?;
            methods[0].trials.push(sft.shared());

            let start = Some(&sft.training);
            let foarl = self.trial(runner, &methods, &repeat, FOARL, &self.foarl, start).await?;
            methods[1].trials.push(foarl.shared());

            if self.has_more_sft {
                let config = self.more_sft(&sft.training, &foarl.training);
                let more_sft = self.trial(runner, &methods, &repeat, MORE_SFT, &config, start).await?;
                methods[2].trials.push(more_sft.shared());
            }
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

    /// Trains a model and tests it. The previews also show the `methods` so far.
    async fn trial(
        &self,
        runner: &Runner<'_>,
        methods: &[Runs],
        repeat: &Repeat,
        entry: Entry<()>,
        config: &TrainingConfig,
        start: Option<&Staged<Training>>,
    ) -> Result<Staged<Trial>> {
        let &Repeat { index, seed, ref test_set } = repeat;
        let on_curve_point = |policy: &Policy, curve: &[CurvePoint]| {
            let in_training = ModelSnapshot { entry, policy, curve, steps: config.steps };
            runner.preview(&|| self.report(runner, methods, Some(in_training)));
        };
        let training_set =
            GenerateInstances { problem: self.problem, count: self.training_instances, purpose: "lessons", seed };
        let records_curve = index == 0;
        let stage =
            Train { config, start, training_set, test_set, seed, records_curve, on_curve_point: &on_curve_point };
        let preview = || self.report(runner, methods, None);
        let training = runner.run_with_preview(&format!("{} {index}", entry.id), stage, &preview).await?;

        let stage = Evaluate { training: &training, test_set, best_of: self.best_of, seed };
        runner.stage(&format!("test of {} {index}", entry.id), stage).await
    }
}
