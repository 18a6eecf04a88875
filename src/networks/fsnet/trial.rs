//! The stages: training a network, and answering the test instances.

use super::method::{
    Answer, Family, FeasibilitySolver, Learner, Model, Program, ProgramConfig, Shape, TrainingConfig, solve,
};
use super::plane;
use super::stopwatch::Stopwatch;
use serde::{Deserialize, Serialize};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_lab::{Runner, Stage};

/// The test instances of which φ is kept for every iteration.
const PLOTTED_INSTANCES: usize = 12;

#[derive(Clone, Copy, Serialize)]
pub(super) enum Method {
    Solver,
    /// With a `repair`, the feasibility step follows each prediction.
    Learned {
        learner: Learner,
        training: TrainingConfig,
        repair: Option<FeasibilitySolver>,
    },
}

#[derive(Serialize)]
pub(super) enum ProgramSource {
    Random(ProgramConfig),
    Plane { family: Family, shape: Shape },
}

#[derive(Serialize)]
pub(super) struct TrainStage {
    pub program: ProgramSource,
    pub learner: Learner,
    pub training: TrainingConfig,
    pub seed: u64,
}

impl Stage for TrainStage {
    type Output = Model;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Model> {
        let program = match self.program {
            ProgramSource::Random(config) => Program::random(config, self.seed),
            ProgramSource::Plane { family, shape } => plane::program(family, shape),
        };
        self.learner.train(runner, &program, self.training, self.seed).await
    }
}

/// A method's answers to the test instances.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Trial {
    pub objectives: Vec<f64>,
    pub violations: Vec<f64>,
    /// The mean time of one instance, or NaN if the clock is too coarse to tell.
    pub milliseconds: f64,
    /// The mean number of evaluations of the constraints for one instance.
    pub evaluations: f64,
    /// φ along the feasibility step of the first few instances.
    pub phi_curves: Vec<Vec<f64>>,
    pub has_diverged: bool,
}

#[derive(Serialize)]
pub(super) struct TrialStage {
    pub program: ProgramConfig,
    pub method: Method,
    pub tests: usize,
    pub seed: u64,
    /// The seed's index, which only names the stage that trains the model.
    #[serde(skip)]
    pub repeat: u64,
}

/// Methods with the same name here share their model.
fn model_name(learner: Learner) -> &'static str {
    match learner {
        Learner::Fsnet { depth: 0, .. } => "undifferentiated",
        Learner::Fsnet { .. } => "fsnet",
        Learner::Penalty { .. } => "penalty",
        Learner::Dc3 => "dc3",
    }
}

impl TrialStage {
    /// Scores and times the `answer` to each instance, which is asked for by its index.
    async fn evaluate(
        &self,
        runner: &Runner<'_>,
        mut stopwatch: Stopwatch<'_>,
        program: &Program,
        parameters: &[Vec<f64>],
        answer: &mut dyn FnMut(usize) -> Answer,
    ) -> Result<Trial> {
        let mut trial = Trial::default();
        for (index, x) in parameters.iter().enumerate() {
            runner.checkpoint().await?;
            let Answer { y, evaluations } = stopwatch.time(|| answer(index));

            let (objective, _) = program.objective(&y);
            trial.objectives.push(objective);
            trial.violations.push(program.violation(x, &y));
            trial.evaluations += evaluations as f64 / self.tests as f64;
        }
        trial.milliseconds = stopwatch.milliseconds() / self.tests as f64;
        Ok(trial)
    }
}

impl Stage for TrialStage {
    type Output = Trial;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trial> {
        let program = &Program::random(self.program, self.seed);
        let parameters = &program.parameters(self.tests, &mut Stream::new(self.seed, "test parameters", &[]));
        let Method::Learned { learner, training, repair } = self.method else {
            let inverse = program.pseudo_inverse();
            let answer = &mut |index: usize| solve(program, &inverse, &parameters[index]);
            return self.evaluate(runner, Stopwatch::new(runner.host), program, parameters, answer).await;
        };

        let name = format!("model {} {}", model_name(learner), self.repeat);
        let stage = TrainStage { program: ProgramSource::Random(self.program), learner, training, seed: self.seed };
        let model = runner.stage(&name, stage).await?;

        let mut stopwatch = Stopwatch::new(runner.host);
        let predictions = stopwatch.time(|| model.predict(parameters));

        let mut phi_curves = Vec::new();
        let answer = &mut |index: usize| {
            let x = &parameters[index];
            let Some(solver) = repair else { return model.complete(program, x, &predictions[index]) };
            let trajectory = solver.seek(program, x, &predictions[index]);
            if index < PLOTTED_INSTANCES {
                phi_curves.push(trajectory.phis.clone());
            }
            Answer { y: trajectory.end().to_vec(), evaluations: trajectory.evaluations }
        };
        let trial = self.evaluate(runner, stopwatch, program, parameters, answer).await?;
        Ok(Trial { phi_curves, has_diverged: model.has_diverged, ..trial })
    }

    fn checkpoints(&self) -> usize {
        match self.method {
            Method::Solver => self.tests,
            Method::Learned { training, .. } => training.total_steps() + self.tests,
        }
    }
}
