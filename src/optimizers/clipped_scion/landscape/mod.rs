//! Clipping on a landscape, with the ball that each step is taken from.

mod figures;
mod stages;

use super::result::{ScionLandscapeRun, ScionResult};
use super::{CLIPPED_COLOUR, CONSTRAINED, RHO, STEEPEST_DESCENT_COLOUR, UNCLIPPED_COLOUR, UNREACHABLE_THRESHOLD};
use crate::comparison::merged;
use serde_json::{Value, json};
use stages::{ExtremesStage, Recording, RecordingStage};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::scion::{ALPHA, Ball, RADIUS, VectorBall};
use talweg_core::optim::{Optimizer, Problem};
use talweg_core::report::{Axis, Report};
use talweg_core::spec::{Choice, Param, Range, Reader};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::claims::{Measure, Scope, Test, add_tests};
use talweg_lab::landscape::map::Map;
use talweg_lab::landscape::presets::{PLAIN, Preset};
use talweg_lab::landscape::recognition::forget_default;
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem};
use talweg_lab::{Experiment, Runner, Staged};
use talweg_perceptron::setup::read_seeds_if;

const BOWL: Preset = Preset {
    id: "outside",
    title: "A bowl whose bottom is outside the box",
    formula: "((x - 2)^2 + 4(y - 0.3)^2)/2",
    bounds: &[[-1.3, 2.3], [-1.3, 1.3]],
    start: &[-0.8, -0.9],
    steps: 300,
    minima: &[&[2.0, 0.3]],
    ..PLAIN
};
const STEEPEST_DESCENT_CANDIDATES: usize = 60;
/// No spec can name it, so tuning cannot fit the noise that a method is then measured on.
const TUNING_SEED: u64 = u64::MAX;
const FRANK_WOLFE_STEPS: usize = 20_000;

pub struct LandscapeExperiment {
    landscape: LandscapeProblem,
    ball: VectorBall<f64>,
    gamma: f64,
    rho: f64,
    is_constrained: bool,
    /// The keys that all runs share.
    base_run: Value,
    seeds: Vec<u64>,
}

struct Method {
    title: &'static str,
    colour: usize,
    /// Its settings, for the table.
    setting: String,
    optimizer: Optimizer,
    /// Its threshold over the spec's ρ. `None` if it has no use for ρ.
    threshold_scale: Option<f64>,
}

struct MethodResults {
    method: Method,
    /// On the first seed.
    recording: Staged<Recording>,
    /// For each seed, the worst loss of the last tenth of the steps.
    final_losses: Vec<f64>,
}

/// How far `losses` are above the `minimum`, but at least the rounding error, for a logarithmic axis.
fn excess_losses(losses: &[f64], minimum: f64) -> Vec<f64> {
    losses.iter().map(|loss| (loss - minimum).max(1e-16 * minimum.abs().max(1.0))).collect()
}

impl MethodResults {
    fn result(&self) -> ScionLandscapeRun {
        let Recording { trace, gaps, .. } = &*self.recording;
        ScionLandscapeRun {
            label: self.method.title,
            path: trace.path.chunks(trace.dimension).map(<[f64]>::to_vec).collect(),
            loss: trace.loss.clone(),
            gaps: gaps.clone(),
            rises: self.recording.rises(),
        }
    }
}

fn default_gamma_and_rho(&Preset { id, rates, .. }: &Preset) -> (f64, f64) {
    let is_own_preset = id == "cosh" || id == BOWL.id;
    if is_own_preset { (0.125, 2.0) } else { (rates.gradient, round_to(rates.length / rates.gradient, 2)) }
}

impl LandscapeExperiment {
    pub fn read(reader: &mut Reader, seed: u64, in_box: bool) -> Result<Self> {
        let options = LandscapeOptions::of_paper(if in_box { BOWL.id } else { "cosh" }, &[BOWL]);
        let landscape = LandscapeProblem::read_mapped(reader, seed, options)?;
        let start = &landscape.problem.start;

        let param = Param::new("norm", "Norm", "Each step goes to the edge of this norm's ball.").main();
        let options = Choice::list(&[("euclidean", "Euclidean: a disc"), ("sign", "Max norm (sign steps): a square")]);
        let norm = reader.choice(param, options, "euclidean")?;
        let sign_norm = norm == "sign";

        if let Some(replaced) = &landscape.replaced {
            let (gamma, rho) = default_gamma_and_rho(replaced.preset);
            forget_default(reader, "gamma", gamma);
            forget_default(reader, "rho", rho);
        }
        let (default_gamma, default_rho) = default_gamma_and_rho(&landscape.preset);
        let positive = Range::closed(1e-12, 1e12);
        let param = Param::new("gamma", "Step size γ", "An unclipped step is γS long, and a clipped one γρ.").main();
        let gamma = reader.number(param.number(default_gamma, positive.log_slider(1e-4, 1.0)))?;
        let rho = reader.number(RHO.number(default_rho, positive.log_slider(0.01, 1000.0)))?;

        let is_constrained = reader.flag(CONSTRAINED, false)?;
        let radius_around_start = VectorBall { radius: 1.0, sign_norm }.size(start).ceil().max(1.0);
        let param = if is_constrained { RADIUS.param.main().number(radius_around_start, RADIUS.range) } else { RADIUS };
        let radius = reader.number(param)?;
        let alpha = reader.number(ALPHA)?;
        reader.resets("constrained", &["radius"]);

        let seeds = read_seeds_if(reader, landscape.problem.noise.is_some(), seed, 20)?;
        reader.resets_later_keys("landscape", &["norm", "constrained", "alpha", "seeds"]);

        let ball = VectorBall { radius, sign_norm };
        if is_constrained && (ball.size(start) > 1.0 || gamma * rho > 1.0) {
            let warning = "A constrained run stays in its ball only if it starts there and γρ is at most 1.";
            reader.warnings.push(warning.into());
        }
        let base_run = json!({
            "optimizer": "clipped-scion", "norm": norm, "radius": radius, "alpha": alpha, "constrained": is_constrained,
        });
        Ok(Self { landscape, ball, gamma, rho, is_constrained, base_run, seeds })
    }

    fn optimizer(&self, overrides: Value) -> Result<Optimizer> {
        Optimizer::new(&merged(&self.base_run, overrides), self.landscape.problem.steps)
    }

    fn extremes_stage<'a>(&self, optimizer: &'a Optimizer, seed: u64) -> ExtremesStage<'a> {
        ExtremesStage { problem: Problem { seed, ..self.landscape.problem.clone() }, optimizer }
    }

    /// Clipped Scion, with `overrides` for the keys of its run.
    fn clipped(&self, title: &'static str, colour: usize, threshold_scale: f64, overrides: Value) -> Result<Method> {
        let run = json!({"lr": self.gamma * self.rho, "rho": threshold_scale * self.rho});
        Ok(Method {
            title,
            colour,
            setting: format!("γ = {}, ρ = {}", format_significant(self.gamma, 3), format_significant(self.rho, 3)),
            optimizer: self.optimizer(merged(&run, overrides))?,
            threshold_scale: Some(threshold_scale),
        })
    }

    /// Scion, whose every step is as long as a clipped one.
    fn unclipped(&self, title: &'static str) -> Result<Method> {
        let lr = self.gamma * self.rho;
        Ok(Method {
            title,
            colour: UNCLIPPED_COLOUR,
            setting: format!("γρ = {}", format_significant(lr, 3)),
            optimizer: self.optimizer(json!({"optimizer": "scion", "lr": lr}))?,
            threshold_scale: None,
        })
    }

    async fn tuned_steepest_descent(&self, runner: &Runner<'_>) -> Result<Method> {
        let gammas = Axis::new("", [1e-5, 2.0], true).samples(STEEPEST_DESCENT_CANDIDATES);
        let optimizer =
            |gamma: &f64| self.optimizer(json!({"lr": gamma * UNREACHABLE_THRESHOLD, "rho": UNREACHABLE_THRESHOLD}));
        let candidates = gammas.iter().map(optimizer).collect::<Result<Vec<_>>>()?;
        let trial = |optimizer, seed| self.extremes_stage(optimizer, seed);
        let tuning =
            runner.tune("steepest", &candidates, &[TUNING_SEED], trial, |run| run.worst_at_end, &|| ()).await?;

        let gamma = format_significant(gammas[tuning.best], 3);
        Ok(Method {
            title: "steepest descent",
            colour: STEEPEST_DESCENT_COLOUR,
            setting: format!("γ = {gamma}, the best of {STEEPEST_DESCENT_CANDIDATES}"),
            optimizer: candidates[tuning.best].clone(),
            threshold_scale: None,
        })
    }

    async fn evaluate(&self, runner: &Runner<'_>, method: Method) -> Result<MethodResults> {
        let optimizer = &method.optimizer;
        let threshold_scale = method.threshold_scale.unwrap_or(1.0);
        let stage = RecordingStage { problem: &self.landscape.problem, optimizer, threshold_scale };
        let recording = runner.run(method.title, stage).await?;

        // Not `compare`, whose previews would replace the figures under a dragged handle with empty ones.
        let named_stage =
            |(repeat, &seed)| (format!("{} {repeat}", method.title), self.extremes_stage(optimizer, seed));
        let extremes = runner.run_all(self.seeds.iter().enumerate().map(named_stage).collect()).await?;
        let final_losses = extremes.iter().map(|extremes| extremes.worst_at_end).collect();
        Ok(MethodResults { method, recording, final_losses })
    }

    /// The paper's method, Scion, and either the paper's other variant or steepest descent.
    async fn evaluate_all(&self, runner: &Runner<'_>) -> Result<[MethodResults; 3]> {
        let [first, second, third] = if self.is_constrained {
            [
                self.clipped("Variant 1", CLIPPED_COLOUR, 1.0, json!({"short_step": true}))?,
                self.unclipped("Frank-Wolfe")?,
                self.clipped("Variant 2", 2, 4.0, json!({}))?,
            ]
        } else {
            [
                self.clipped("Clipped Scion", CLIPPED_COLOUR, 1.0, json!({}))?,
                self.unclipped("Scion")?,
                self.tuned_steepest_descent(runner).await?,
            ]
        };
        Ok([
            self.evaluate(runner, first).await?,
            self.evaluate(runner, second).await?,
            self.evaluate(runner, third).await?,
        ])
    }

    /// The lowest loss that was found, within the ball if that is a constraint.
    async fn minimum(&self, runner: &Runner<'_>, map: &Map<'_>, methods: &[MethodResults]) -> Result<f64> {
        let losses = methods
            .iter()
            .filter(|results| !results.recording.trace.reason.is_failure())
            .flat_map(|results| results.recording.trace.loss.iter().chain(&results.final_losses))
            .copied();
        if !self.is_constrained {
            return Ok(map.floor(losses));
        }

        // A long Frank-Wolfe run with the classic rate, and without noise.
        let schedule = json!({"kind": "custom", "formula": "2/(t + 2)"});
        let run = merged(&self.base_run, json!({"optimizer": "scion", "alpha": 1, "lr": 1, "schedule": schedule}));
        let optimizer = &Optimizer::new(&run, FRANK_WOLFE_STEPS)?;
        let problem = Problem { steps: FRANK_WOLFE_STEPS, noise: None, seed: 0, ..self.landscape.problem.clone() };
        let frank_wolfe = runner.run("optimum", ExtremesStage { problem, optimizer }).await?;

        let minimum_in_ball = map.lowest_where(&|x| self.ball.size(x) <= 1.0);
        let lowest = losses.chain(minimum_in_ball).fold(frank_wolfe.lowest, f64::min);
        Ok(if lowest.is_finite() { lowest } else { 0.0 })
    }

    fn tests(&self, [clipped, unclipped, third]: &[MethodResults; 3], minimum: f64) -> [Test; 2] {
        let is_noisy = self.landscape.problem.noise.is_some();
        let measure = Measure::cost("worst optimality gap in the last tenth of the steps").random_if(is_noisy);
        // The paper says this of exact gradients.
        let scope = if is_noisy { Scope::Scenario } else { Scope::OtherClaim };
        let ends_lower = |claim: &str, own: &MethodResults, other: &MethodResults| {
            let own_gaps = excess_losses(&own.final_losses, minimum);
            let other_gaps = excess_losses(&other.final_losses, minimum);
            measure.compare(claim, other.method.title, [&own_gaps, &other_gaps]).in_scope(scope)
        };
        if self.is_constrained {
            [clipped, third].map(|variant| {
                let title = variant.method.title;
                let claim = format!("{title} of Clipped Scion ends lower than Frank-Wolfe with a constant step.");
                ends_lower(&claim, variant, unclipped).labelled(format!("{title} against Frank-Wolfe"))
            })
        } else {
            [
                ends_lower("Clipped Scion ends lower than Scion, whose steps never shrink.", clipped, unclipped),
                ends_lower("Clipped Scion ends lower than steepest descent at its best step size.", clipped, third),
            ]
        }
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let other_runs = if self.is_constrained { 1 } else { STEEPEST_DESCENT_CANDIDATES };
        runner.expect_runs(3 * (1 + self.seeds.len()) + other_runs);
        let map = Map::of(runner, &self.landscape).await?;
        let methods = self.evaluate_all(runner).await?;
        let minimum = self.minimum(runner, &map, &methods).await?;

        let mut report = runner.report();
        add_tests(&mut report, self.tests(&methods, minimum));
        let runs = methods.iter().map(MethodResults::result).collect();
        report.set_result(&ScionResult { minimum: Some(minimum), runs: Some(runs), ..ScionResult::default() });
        let reason = "The run has diverged, or left the formula's domain.";
        report.nulls = json!({"path": reason, "loss": reason, "S": reason});
        report.timeline = Some(self.landscape.problem.steps);

        let arrays = &mut report.arrays;
        let convergence = self.convergence_figure(arrays, &methods, minimum);
        report.figures = vec![
            self.map_figure(arrays, &map, &methods),
            convergence,
            self.gap_figure(arrays, &methods),
            figures::summary_table(&methods, minimum),
        ];
        Ok(report)
    }
}

impl Experiment for LandscapeExperiment {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
