//! Clipping on a landscape, with the ball that each step is taken from.

use super::{CLIPPED, CONSTRAINED, RHO, UNCLIPPED, gap_figure};
use crate::contest::merged;
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::scion::{ALPHA, Ball, RADIUS, VectorBall};
use talweg_core::optim::{Optimizer, OptimizerRun, Problem, Trace};
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Point, Report, Row, Tint};
use talweg_core::scalar::{arg_max, plus_scaled};
use talweg_core::spec::{Choice, Param, Range, Reader, Swatch};
use talweg_core::text::{format_significant, round_to};
use talweg_lab::charts::{animated, falling_axis, plot, steps_axis, table, timed, with_layers};
use talweg_lab::claims;
use talweg_lab::landscape::map::{Map, path, place};
use talweg_lab::landscape::presets::{PLAIN, Preset};
use talweg_lab::landscape::{LandscapeOptions, LandscapeProblem, PROBLEM_KEYS};
use talweg_lab::{Experiment, Runner};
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
/// A threshold that S never reaches leaves steepest descent.
const NEVER: f64 = 1e30;
const STEEPEST_SIZES: usize = 60;
const OPTIMUM_STEPS: usize = 20_000;

pub struct InPlane {
    terrain: LandscapeProblem,
    ball: VectorBall<f64>,
    gamma: f64,
    rho: f64,
    is_constrained: bool,
    /// The keys that all runs share.
    shared: Value,
    seeds: Vec<u64>,
}

struct Run {
    title: &'static str,
    swatch: Swatch,
    setting: String,
    trace: Trace,
    /// For each update: S, on the scale of ρ, and the averaged gradient.
    gaps: Vec<f64>,
    averages: Vec<Vec<f64>>,
    /// For each seed, the worst loss of the last tenth.
    ends: Vec<f64>,
}

impl Run {
    fn rises(&self) -> usize {
        self.trace.loss.windows(2).filter(|pair| pair[1] > pair[0] + 1e-14 * pair[0].abs().max(1.0)).count()
    }
}

impl InPlane {
    pub fn read(reader: &mut Reader, seed: u64, in_box: bool) -> Result<Self> {
        let terrain = LandscapeProblem::read_mapped(
            reader,
            seed,
            LandscapeOptions::of_paper(if in_box { BOWL.id } else { "cosh" }, &[BOWL]),
        )?;
        let norms = Choice::list(&[("euclidean", "Euclidean: a disc"), ("sign", "Sign: a square")]);
        let param = Param::new("norm", "Norm", "In the plane, every matrix norm is one of these two.").main();
        let norm = reader.choice(param, norms, "euclidean")?;
        let positive = Range::closed(1e-12, 1e12);
        let param = Param::new("gamma", "Step γ", "An unclipped step is γS long, and a clipped one γρ.").main();
        let usual = terrain.preset.id == "cosh" || terrain.preset.id == BOWL.id;
        let rates = terrain.preset.rates;
        let [gamma, rho] =
            if usual { [0.125, 2.0] } else { [rates.gradient, round_to(rates.length / rates.gradient, 2)] };
        let gamma = reader.number(param.number(gamma, positive.log_slider(1e-4, 1.0)))?;
        let rho = reader.number(RHO.number(rho, positive.log_slider(0.01, 1000.0)))?;
        let is_constrained = reader.flag(CONSTRAINED, false)?;
        let holding =
            VectorBall { radius: 1.0, sign_norm: norm == "sign" }.size(&terrain.problem.start).ceil().max(1.0);
        let radius = if is_constrained { RADIUS.param.main().number(holding, RADIUS.range) } else { RADIUS };
        let radius = reader.number(radius)?;
        let alpha = reader.number(ALPHA)?;
        reader.resets("constrained", &["radius"]);
        let seeds = read_seeds_if(reader, terrain.problem.noise.is_some(), seed, 20)?;
        reader.resets_later_keys("landscape", &["norm", "constrained", "alpha", "seeds"]);
        let ball = VectorBall { radius, sign_norm: norm == "sign" };
        if is_constrained && (ball.size(&terrain.problem.start) > 1.0 || gamma * rho > 1.0) {
            reader
                .warnings
                .push("A constrained run stays in its ball only if it starts there and γρ is at most 1.".into());
        }
        let shared = json!({"optimizer": "clipped-scion", "norm": norm, "radius": radius, "alpha": alpha, "constrained": is_constrained});
        Ok(Self { terrain, ball, gamma, rho, is_constrained, shared, seeds })
    }

    fn optimizer(&self, own: Value) -> Result<Optimizer> {
        Optimizer::new(&merged(&self.shared, own), self.terrain.problem.steps)
    }

    /// The least loss of a run, and the worst of its last tenth, since a run that swings may end low by luck.
    async fn extremes(runner: &Runner<'_>, problem: &Problem, optimizer: &Optimizer) -> Result<[f64; 2]> {
        let mut walk = OptimizerRun::new(problem, optimizer);
        let [mut least, mut worst] = [walk.here.loss; 2];
        while walk.advance().is_some() {
            if walk.t % 64 == 1 {
                runner.checkpoint().await?;
            }
            least = least.min(walk.here.loss);
            worst = if 10 * walk.t <= 9 * problem.steps + 9 { walk.here.loss } else { worst.max(walk.here.loss) };
        }
        Ok(if walk.stop.is_some_and(|reason| reason.is_failure()) { [f64::INFINITY; 2] } else { [least, worst] })
    }

    /// The run's threshold is `scale` times ρ.
    async fn run(
        &self,
        runner: &Runner<'_>,
        (title, swatch, setting): (&'static str, Swatch, String),
        own: Value,
        scale: f64,
    ) -> Result<Run> {
        let problem = &self.terrain.problem;
        let optimizer = self.optimizer(own)?;
        let mut walk = OptimizerRun::new(problem, &optimizer);
        let trace = Trace::empty(problem.start.len());
        let mut run = Run { title, swatch, setting, trace, gaps: vec![], averages: vec![], ends: vec![] };
        while !run.trace.follow(&mut walk, 1) {
            runner.checkpoint().await?;
            if walk.t > 0 {
                run.gaps.extend(walk.driver.gap().map(|gap| gap / scale));
                run.averages.push(walk.driver.state("d"));
            }
        }
        for &seed in &self.seeds {
            run.ends.push(Self::extremes(runner, &Problem { seed, ..problem.clone() }, &optimizer).await?[1]);
        }
        Ok(run)
    }

    async fn best_steepest(&self, runner: &Runner<'_>) -> Result<f64> {
        let sizes = Axis::new("", [1e-5, 2.0], true).samples(STEEPEST_SIZES);
        let mut ends = Vec::new();
        // A seed of its own, so that the choice cannot fit the noise that it is then measured on.
        let problem = Problem { seed: u64::MAX, ..self.terrain.problem.clone() };
        for size in &sizes {
            ends.push(
                -Self::extremes(runner, &problem, &self.optimizer(json!({"lr": size * NEVER, "rho": NEVER}))?).await?
                    [1],
            );
        }
        Ok(sizes[arg_max(ends)])
    }

    /// The least loss in the ball, by a long Frank-Wolfe run with the classic rate 2/(t + 2).
    async fn optimum(&self, runner: &Runner<'_>) -> Result<f64> {
        let run =
            json!({"optimizer": "scion", "alpha": 1, "lr": 1, "schedule": {"kind": "custom", "formula": "2/(t + 2)"}});
        let problem = Problem { steps: OPTIMUM_STEPS, noise: None, ..self.terrain.problem.clone() };
        Ok(Self::extremes(runner, &problem, &self.optimizer(run)?).await?[0])
    }

    async fn runs(&self, runner: &Runner<'_>) -> Result<Vec<Run>> {
        let lr = self.gamma * self.rho;
        let rho = self.rho;
        let setting = || format!("γ = {}, ρ = {}", format_significant(self.gamma, 3), format_significant(rho, 3));
        let fixed = (
            if self.is_constrained { "Frank-Wolfe" } else { "fixed length" },
            UNCLIPPED,
            format!("γρ = {}", format_significant(lr, 3)),
        );
        let fixed = self.run(runner, fixed, json!({"optimizer": "scion", "lr": lr}), 1.0).await?;
        if self.is_constrained {
            let first = self
                .run(runner, ("Variant 1", CLIPPED, setting()), json!({"lr": lr, "rho": rho, "short_step": true}), 1.0)
                .await?;
            let second = ("Variant 2", Swatch { colour: 2, dash: 0 }, setting());
            return Ok(vec![first, fixed, self.run(runner, second, json!({"lr": lr, "rho": 4.0 * rho}), 4.0).await?]);
        }
        let clipped = self.run(runner, ("clipped", CLIPPED, setting()), json!({"lr": lr, "rho": rho}), 1.0).await?;
        let key = runner.key(&[PROBLEM_KEYS, &["norm", "radius", "alpha"]].concat());
        let size = *runner.stage_by_key("steepest", key, self.best_steepest(runner)).await?;
        let steepest = (
            "steepest descent",
            Swatch { colour: 0, dash: 0 },
            format!("γ = {}, the best of {STEEPEST_SIZES}", format_significant(size, 3)),
        );
        Ok(vec![clipped, fixed, self.run(runner, steepest, json!({"lr": size * NEVER, "rho": NEVER}), 1.0).await?])
    }

    /// The ball that this update steps to the edge of, or the corner that it heads for.
    fn aim(&self, arrays: &mut Arrays, run: &Run, step: usize) -> Vec<Layer> {
        let Some((d, gap)) = run.averages.get(step).zip(run.gaps.get(step)) else { return vec![] };
        let x = run.trace.point(step);
        let corner = self.ball.corner(d);
        let tint = Tint::Colour(CLIPPED.colour);
        if self.is_constrained {
            let corner = [-corner[0], -corner[1]];
            let way = arrays.shapes(&[place(x), corner], Form::Dashes(1.3), tint);
            return vec![
                way.into(),
                arrays.shapes(&[corner], Form::Rings(6.0), tint).named("the point being chased").into(),
            ];
        }
        let outline: Vec<Point> = self
            .ball
            .outline()
            .iter()
            .map(|edge| place(&plus_scaled(&x[..2], self.gamma * gap.min(self.rho), edge)))
            .collect();
        vec![arrays.shapes(&outline, Form::Region, tint).faint(0.22).named("the ball of this step").into()]
    }

    fn map_figure(&self, arrays: &mut Arrays, map: &Map, runs: &[Run]) -> Figure {
        let mut ground = map.plot(arrays);
        let own = &runs[0];
        if self.is_constrained {
            let outline = self.ball.outline();
            ground.layers.push(
                arrays.shapes(&[&outline[..], &outline[..1]].concat(), Form::Lines(1.4), Tint::Ink).faint(0.7).into(),
            );
        }
        for run in runs.iter().rev() {
            let places: Vec<Point> = run.trace.path.chunks(run.trace.dimension).map(place).collect();
            ground.layers.push(path(arrays, run.title, Some(run.swatch), &places, &run.trace.loss));
        }
        let caption = format!(
            "Red dots are where the step was clipped to its full length; elsewhere it shrank by itself.{}",
            map.remark()
        );
        let steps = self.terrain.problem.steps;
        animated("map", caption, steps, &mut |step| {
            let is_clipped = |&step: &usize| own.gaps[step] > self.rho;
            let clipped: Vec<Point> =
                (0..own.gaps.len().min(step + 1)).filter(is_clipped).map(|step| place(own.trace.point(step))).collect();
            let dots =
                arrays.shapes(&clipped[..clipped.len().min(500)], Form::Dots(2.6), Tint::Alarm).named("clipped").into();
            let title = match own.gaps.get(step) {
                Some(&gap) if gap > self.rho => {
                    format!("S = {} is above ρ, so this step is clipped", format_significant(gap, 3))
                }
                Some(&gap) => format!("S = {} is below ρ, so this step shrinks", format_significant(gap, 3)),
                None => format!("{} of {} steps were clipped", clipped.len(), own.gaps.len()),
            };
            (
                title,
                with_layers(
                    &ground,
                    self.aim(arrays, own, if step == steps { 0 } else { step }).into_iter().chain([dots]),
                ),
            )
        })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let map = Map::of(runner, &self.terrain).await?;
        let runs = self.runs(runner).await?;
        let steps = self.terrain.problem.steps;
        let seen = || {
            runs.iter()
                .filter(|run| !run.trace.reason.is_failure())
                .flat_map(|run| run.trace.loss.iter().chain(&run.ends))
                .copied()
        };
        let floor = match self.is_constrained {
            true => {
                let key = runner.key(&["formula", "goal", "constants", "start", "norm", "radius"]);
                let optimum = *runner.stage_by_key("optimum", key, self.optimum(runner)).await?;
                Some(seen().chain(map.lowest_where(&|x| self.ball.size(x) <= 1.0)).fold(optimum, f64::min))
                    .filter(|floor| floor.is_finite())
                    .unwrap_or(0.0)
            }
            false => map.floor(seen()),
        };
        let above = |losses: &[f64]| {
            losses.iter().map(|loss| (loss - floor).max(1e-16 * floor.abs().max(1.0))).collect::<Vec<f64>>()
        };

        let mut report = runner.report_with(&[&map.usage()]);
        let compare = |claim: &str, own: usize, other: usize| {
            let what =
                format!("The worst gap in the last tenth of “{}” and of “{}”", runs[own].title, runs[other].title);
            claims::lower(
                claim,
                &what,
                [&above(&runs[own].ends), &above(&runs[other].ends)],
                self.terrain.problem.noise.is_some(),
            )
        };
        report.claims = match self.is_constrained {
            true => [0, 2]
                .map(|own| {
                    compare(
                        &format!("{} settles below the swings of Frank-Wolfe at a constant step.", runs[own].title),
                        own,
                        1,
                    )
                })
                .into(),
            false => vec![
                compare("Clipped steps settle, where steps of the same fixed length cannot.", 0, 1),
                compare("They also end below steepest descent at its best step size.", 0, 2),
            ],
        };
        let result = |run: &Run| {
            let path: Vec<&[f64]> = run.trace.path.chunks(run.trace.dimension).collect();
            json!({"label": run.title, "path": path, "loss": run.trace.loss, "S": run.gaps, "rises": run.rises()})
        };
        report.nulls = ["path", "loss", "S"]
            .map(|key| (key, "The run has diverged, or left the formula's domain."))
            .into_iter()
            .collect();
        report.result = json!({"minimum": floor, "runs": runs.iter().map(result).collect::<Value>()});
        report.timeline = Some(steps);

        let arrays = &mut report.arrays;
        let up = falling_axis(
            "loss − f*",
            runs[0].trace.loss[0] - floor,
            runs.iter().flat_map(|run| above(&run.trace.loss)),
        );
        let lines =
            runs.iter().rev().map(|run| timed(arrays, run.title, Some(run.swatch), above(&run.trace.loss))).collect();
        let caption = format!(
            "The gap to f* = {}, the least loss that was found{}.",
            format_significant(floor, 4),
            if self.is_constrained { " in the ball" } else { "" }
        );
        let row = |run: &Run| {
            let end = if run.trace.reason.is_failure() {
                "diverged".into()
            } else {
                format_significant(above(&run.trace.loss)[run.trace.steps()], 2)
            };
            Row {
                swatch: Some(run.swatch),
                cells: vec![run.title.into(), run.setting.clone(), end, run.rises().to_string()],
                ..Row::default()
            }
        };
        let clipping = runs
            .iter()
            .step_by(if self.is_constrained { 2 } else { 3 })
            .map(|run| (run.title, run.swatch, &run.gaps[..]));
        report.figures = vec![
            self.map_figure(arrays, &map, &runs),
            Figure::new(
                "convergence",
                "Convergence",
                caption,
                Body::Plot(plot([steps_axis("step", steps), up], 1.8, lines)),
            )
            .aside(),
            gap_figure(arrays, &clipping.collect::<Vec<_>>(), self.rho, steps, true),
            table(
                "summary",
                "Results",
                "",
                &["Run", "Setting", "Last gap", "Steps that rose"],
                runs.iter().map(row).collect(),
            ),
        ];
        Ok(report)
    }
}

impl Experiment for InPlane {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
