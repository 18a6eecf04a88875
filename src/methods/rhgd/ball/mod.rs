//! HF-opt, RHF and RHGD as balls on a landscape: their paths, their stops and their energy.

mod curvature;
mod figures;
mod trajectory;

use super::method::Flow;
use super::result::{RhgdBallResult, RhgdResult};
use serde_json::json;
use std::f64::consts::PI;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::optim::Problem;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader};
use talweg_core::text::round_to;
use talweg_lab::claims::{Measure, Scope, Test, add_tests};
use talweg_lab::landscape::map::Map;
use talweg_lab::landscape::presets::{ORIGIN, PLAIN, Preset};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::paper::read_seeds;
use talweg_lab::{Experiment, Runner, Staged};
use trajectory::{Dynamics, FinalLossStage, Method, Trajectory, TrajectoryStage};

const RESONANT: Preset = Preset {
    id: "resonant",
    title: "A bowl with periods of 2π and π",
    formula: "(x^2 + 4y^2)/2",
    bounds: &[[-3.2, 3.2], [-2.0, 2.0]],
    start: &[-2.4, 1.3],
    steps: 150,
    minima: ORIGIN,
    ..PLAIN
};
const TROUGH: Preset = Preset {
    id: "trough",
    title: "A long trough",
    formula: "x^2/20 + y^2",
    bounds: &[[-5.6, 2.4], [-2.8, 2.8]],
    start: &[-5.0, 2.2],
    ..RESONANT
};

const METHODS: [Entry<Method>; 3] = [
    Entry { id: "hf-opt", title: "HF-opt", colour: 4, method: Method::HfOpt },
    Entry { id: "rhf", title: "RHF", colour: 2, method: Method::Rhf },
    Entry { id: "rhgd", title: "RHGD", colour: 8, method: Method::Rhgd },
];

pub struct BallExperiment {
    landscape: LandscapeProblem,
    dynamics: Dynamics,
    /// The index in [`METHODS`] of the ball whose stops and energy are shown.
    focus: usize,
    seeds: Vec<u64>,
}

fn read_dynamics(reader: &mut Reader, landscape: &LandscapeProblem) -> Result<Dynamics> {
    let (largest_curvature, exact_flow) = curvature::probe(&landscape.problem);

    let is_resonant = landscape.preset.id == RESONANT.id;
    let default = if is_resonant { round_to(PI, 6) } else { round_to(largest_curvature.sqrt().recip(), 3) };
    let range = Range::POSITIVE.log_slider(default / 10.0, default * 30.0);
    let help =
        "How long HF-opt's ball rolls between stops. Its theorem asks for 1/√L, where L is the largest curvature.";
    let duration = reader.number(Param::new("duration", "Time between stops", help).main().number(default, range))?;

    let default = match &exact_flow {
        Some(Flow::Exact { hessian, .. }) => round_to(hessian.values[hessian.lowest()], 6),
        _ => 0.0,
    };
    let range = Range::closed(0.0, 1e30).log_slider(1e-3, 100.0);
    let help = "The estimate of the least curvature. Less means rarer random stops; at 0 they grow rarer with time.";
    let alpha_hat = reader.number(Param::new("alpha_hat", "Least curvature α̂", help).main().number(default, range))?;

    let range = Range::closed(1e-6, 4.0).slider(0.01, 1.4);
    let help = "The square of the time step, times the largest curvature. Above 1, RHGD is unstable.";
    let h2l = reader.number(Param::new("h2l", "Step h²L", help).number(0.1, range))?;
    let h = (h2l / largest_curvature).sqrt();

    Ok(Dynamics {
        flow: exact_flow.unwrap_or(Flow::Leapfrog(0.1 / largest_curvature.sqrt())),
        h,
        // Flights far shorter than a step would take for ever, and show nothing new.
        duration: duration.max(h / 20.0),
        alpha_hat: alpha_hat.min(100.0 / (h * h)),
    })
}

fn read_focus(reader: &mut Reader, default: &str) -> Result<usize> {
    let options = METHODS.iter().map(|entry| Choice::new(entry.id, entry.title)).collect();
    let param =
        Param::new("focus", "Ball", "The ball whose stops and energy are shown.").with_prominence(Prominence::Figure);
    let id = reader.choice(param, options, default)?;
    let index = METHODS.iter().position(|entry| entry.id == id);
    index.ok_or_else(|| Error::Internal(format!("The ball “{id}” is missing.")))
}

/// RHF's final loss on each seed against HF-opt's.
fn random_against_fixed(hf_opt: &Trajectory, rhf_losses: &[f64], floor: f64) -> Test {
    let rounding = 1e-15 * (hf_opt.losses[0] - floor + floor.abs());
    let gap = |loss: f64| loss - floor + rounding;
    let rhf_gaps: Vec<f64> = rhf_losses.iter().copied().map(gap).collect();
    let claim = "In the same time, a ball that is stopped at random times (RHF) gets nearer the minimum than one that is \
                 stopped at fixed times (HF-opt).";
    let test = Measure::cost("gap to the minimum").compare(claim, "HF-opt", [&rhf_gaps, &[gap(hf_opt.final_loss())]]);
    test.in_scope(Scope::OtherClaim)
}

impl BallExperiment {
    pub fn read(reader: &mut Reader, seed: u64, shows_resonance: bool) -> Result<Self> {
        let default = if shows_resonance { RESONANT.id } else { TROUGH.id };
        let options = LandscapeOptions { has_noise: false, ..LandscapeOptions::of_paper(default, &[TROUGH, RESONANT]) };
        let landscape = LandscapeProblem::read_mapped(reader, seed, options)?;
        let dynamics = read_dynamics(reader, &landscape)?;
        let focus = read_focus(reader, if shows_resonance { "hf-opt" } else { "rhf" })?;
        let seeds = read_seeds(reader, seed, 20)?;

        for key in ["formula", "constants", "goal"] {
            reader.resets(key, &["duration", "alpha_hat"]);
        }
        reader.resets_later_keys("landscape", &["h2l", "focus", "seeds"]);
        Ok(Self { landscape, dynamics, focus, seeds })
    }

    fn is_exact(&self) -> bool {
        matches!(self.dynamics.flow, Flow::Exact { .. })
    }

    fn stage(&self, method: Method, seed: u64) -> TrajectoryStage<'_> {
        let problem = Problem { seed, ..self.landscape.problem.clone() };
        TrajectoryStage { problem, dynamics: &self.dynamics, method }
    }

    fn result(&self, trajectories: &[Staged<Trajectory>]) -> RhgdResult {
        let balls = METHODS.iter().zip(trajectories).map(|(entry, trajectory)| RhgdBallResult {
            method: entry.id.into(),
            path: trajectory.points.clone(),
            loss: trajectory.losses.clone(),
            kinetic: trajectory.kinetic.clone(),
            stops: trajectory.stops.iter().map(|stop| stop.step).collect(),
        });
        RhgdResult {
            h: Some(self.dynamics.h),
            exact: Some(self.is_exact()),
            balls: Some(balls.collect()),
            ..RhgdResult::default()
        }
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let map = Map::of(runner, &self.landscape).await?;

        runner.expect_runs(METHODS.len() + self.seeds.len());
        let mut trajectories = Vec::new();
        for entry in METHODS {
            trajectories.push(runner.run(entry.id, self.stage(entry.method, self.seeds[0])).await?);
        }
        let named_stage = |(repeat, &seed)| (format!("rhf {repeat}"), FinalLossStage(self.stage(Method::Rhf, seed)));
        let rhf_losses = runner.run_all(self.seeds.iter().enumerate().map(named_stage).collect()).await?;
        let rhf_losses: Vec<f64> = rhf_losses.iter().map(|loss| **loss).collect();
        let losses = trajectories.iter().flat_map(|trajectory| &trajectory.losses);
        let floor = map.floor(losses.chain(&rhf_losses).copied());

        const LOST: &str = "The ball has diverged, or left the formula's domain.";
        let mut report = runner.report();
        report.set_result(&self.result(&trajectories));
        report.nulls = json!({"path": LOST, "loss": LOST, "kinetic": LOST});
        add_tests(&mut report, [random_against_fixed(&trajectories[0], &rhf_losses, floor)]);
        report.timeline = Some(self.landscape.problem.steps);
        report.figures = vec![
            self.map_figure(&mut report.arrays, &map, &trajectories),
            self.energy_figure(&mut report.arrays, &trajectories[self.focus], floor),
            self.convergence_figure(&mut report.arrays, &trajectories, floor),
        ];
        Ok(report)
    }
}

impl Experiment for BallExperiment {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
