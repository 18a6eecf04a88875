//! One ball's run on the landscape.

use crate::rhgd::method::{Ball, Flow, IntegrationTime};
use serde::Serialize;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::optim::{ACCELERATED_METHODS, Optimizer, OptimizerRun, Problem};
use talweg_core::random::Stream;
use talweg_core::report::Point;
use talweg_core::scalar::{dot, norm, zeros};
use talweg_lab::landscape::map::place;
use talweg_lab::{Runner, Stage};

#[derive(Clone, Copy, Serialize)]
pub enum Method {
    HfOpt,
    Rhf,
    Rhgd,
}

#[derive(Serialize)]
pub struct Dynamics {
    /// Follows from the problem.
    #[serde(skip)]
    pub flow: Flow,
    /// The time of one step.
    pub h: f64,
    /// HF-opt's integration time.
    pub duration: f64,
    pub alpha_hat: f64,
}

pub struct RecordedStop {
    /// The first step by which it has happened.
    pub step: usize,
    pub point: Point,
}

/// The ball at each step, the start included.
#[derive(Default)]
pub struct Trajectory {
    pub points: Vec<Point>,
    pub losses: Vec<f64>,
    pub kinetic: Vec<f64>,
    pub stops: Vec<RecordedStop>,
}

impl Trajectory {
    fn push(&mut self, problem: &Problem, x: &[f64], y: &[f64]) {
        self.points.push(place(x));
        self.losses.push(problem.loss(x));
        self.kinetic.push(dot(y, y) / 2.0);
    }

    pub fn final_loss(&self) -> f64 {
        self.losses[self.losses.len() - 1]
    }

    pub fn gaps(&self, floor: f64) -> Vec<f64> {
        self.losses.iter().map(|loss| loss - floor).collect()
    }
}

#[derive(Serialize)]
pub struct TrajectoryStage<'a> {
    pub problem: Problem,
    pub dynamics: &'a Dynamics,
    pub method: Method,
}

impl TrajectoryStage<'_> {
    async fn continuous(&self, runner: &Runner<'_>, integration_time: IntegrationTime) -> Result<Trajectory> {
        let problem = &self.problem;
        let mut oracle = problem.oracle();
        let mut ball = Ball::at_rest(&problem.start, integration_time);
        let mut trajectory = Trajectory::default();
        for step in 0..=problem.steps {
            runner.checkpoint().await?;
            ball.advance_to(step as f64 * self.dynamics.h, &self.dynamics.flow, &mut oracle);
            for stop in ball.stops.drain(..) {
                trajectory.stops.push(RecordedStop { step, point: place(&stop.x) });
            }
            trajectory.push(problem, &ball.x, &ball.y);
            if !trajectory.final_loss().is_finite() {
                break;
            }
        }
        Ok(trajectory)
    }

    async fn discrete(&self, runner: &Runner<'_>) -> Result<Trajectory> {
        let problem = &self.problem;
        let Dynamics { h, alpha_hat, .. } = *self.dynamics;
        let spec = json!({"optimizer": "rhgd", "lr": h * h, "alpha_hat": alpha_hat});
        let mut run = OptimizerRun::new(problem, &Optimizer::among(&spec, problem.steps, ACCELERATED_METHODS)?);

        let mut trajectory = Trajectory::default();
        trajectory.push(problem, &problem.start, &zeros(problem.start.len()));
        for step in 1..=problem.steps {
            runner.checkpoint().await?;
            if !trajectory.final_loss().is_finite() || run.advance().is_none() {
                break;
            }
            let y = run.driver.state("y");
            if norm(&y) == 0.0 {
                trajectory.stops.push(RecordedStop { step, point: place(&run.x) });
            }
            trajectory.push(problem, &run.x, &y);
        }
        Ok(trajectory)
    }
}

impl Stage for TrajectoryStage<'_> {
    type Output = Trajectory;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Trajectory> {
        match self.method {
            Method::HfOpt => self.continuous(runner, IntegrationTime::Fixed(self.dynamics.duration)).await,
            Method::Rhf => {
                let stream = Stream::new(self.problem.seed, "flights", &[]);
                self.continuous(runner, IntegrationTime::Random { alpha_hat: self.dynamics.alpha_hat, stream }).await
            }
            Method::Rhgd => self.discrete(runner).await,
        }
    }

    fn checkpoints(&self) -> usize {
        self.problem.steps
    }
}

/// A run of which only the final loss is cached, because there is one for every seed.
#[derive(Serialize)]
pub struct FinalLossStage<'a>(pub TrajectoryStage<'a>);

impl Stage for FinalLossStage<'_> {
    type Output = f64;

    async fn compute(&self, runner: &Runner<'_>) -> Result<f64> {
        Ok(self.0.compute(runner).await?.final_loss())
    }

    fn checkpoints(&self) -> usize {
        self.0.checkpoints()
    }
}
