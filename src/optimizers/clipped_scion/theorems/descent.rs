//! The lemma behind Theorem 4.3: with exact gradients and γ ≤ 1/(L₀ + ρL₁), each step lowers the loss by at least
//! γ·S·min(ρ, S)/2, where S is the gradient's dual norm.

use super::problem::{ScionRun, SmoothProblem, Smoothness, StepConfig};
use crate::clipped_scion::result::{ScionDescent, ScionDescentMethod, ScionResult};
use crate::clipped_scion::{CLIPPED_COLOUR, STEEPEST_DESCENT_COLOUR, UNCLIPPED_COLOUR, UNREACHABLE_THRESHOLD};
use serde::{Deserialize, Serialize};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::DIVERGENCE_FACTOR;
use talweg_core::report::{Arrays, Body, Figure, Form, Point, Report, Tint};
use talweg_core::spec::{Param, Range, Reader};
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, counted, curve, falling_axis, plot, row, steps_axis, swatch, table};
use talweg_lab::claims::{self, Better, Measure, Scope, Test, add_tests};
use talweg_lab::{Experiment, MethodRuns, Runner, Stage, paper};

/// The sizes of a start's coordinates. At 6, the curvature of cosh is 200 times that at its minimum.
const START_SIZES: [f64; 2] = [0.0, 6.0];
/// A change of the loss below this could be rounding.
const RESOLUTION: f64 = 1e-12;
const MAX_DRAWN_RUNS: usize = 30;
const MIN_DRAWN_RATIO: f64 = -3.0;

pub struct DescentExperiment {
    problem: SmoothProblem,
    /// The step size over the largest that the theorem allows.
    step_scale: f64,
    gamma: f64,
    rho: f64,
    steps: usize,
    seeds: Vec<u64>,
}

type Runs = MethodRuns<(&'static str, StepConfig), DescentTrial>;

#[derive(Serialize, Deserialize)]
struct DescentTrial {
    /// From the start on. The last is infinite if the run diverged.
    losses: Vec<f64>,
    /// Each step's decrease over the guaranteed one, until that is too small to be measured.
    ratios: Vec<f64>,
}

impl DescentTrial {
    fn least_ratio(&self) -> f64 {
        self.ratios.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn rises(&self) -> usize {
        self.losses.windows(2).filter(|pair| pair[1] > pair[0] + RESOLUTION).count()
    }

    fn final_loss(&self) -> f64 {
        self.losses.last().copied().unwrap_or(f64::NAN)
    }
}

#[derive(Serialize)]
struct DescentStage {
    problem: SmoothProblem,
    config: StepConfig,
    /// Those of the guarantee.
    gamma: f64,
    rho: f64,
    steps: usize,
    seed: u64,
}

impl Stage for DescentStage {
    type Output = DescentTrial;

    async fn compute(&self, _: &Runner<'_>) -> Result<DescentTrial> {
        let problem = &self.problem;
        let mut run = ScionRun::new(problem, self.config, SmoothProblem::start(self.seed, START_SIZES))?;
        let mut loss = problem.loss(&run.x);
        let mut trial = DescentTrial { losses: vec![loss], ratios: vec![] };
        for step in 0..self.steps {
            let gradient = problem.gradient(&run.x);
            let size = problem.dual_norm(&gradient);
            let guaranteed = self.gamma * size * size.min(self.rho) / 2.0;
            run.step(gradient);

            let next_loss = problem.loss(&run.x);
            if guaranteed > RESOLUTION && trial.ratios.len() == step {
                trial.ratios.push((loss - next_loss) / guaranteed);
            }
            if !(..=DIVERGENCE_FACTOR).contains(&next_loss) {
                trial.losses.push(f64::INFINITY);
                break;
            }
            loss = next_loss;
            trial.losses.push(loss);
        }
        Ok(trial)
    }
}

/// Each value at its step, from `first_step`.
fn by_step(first_step: u32, values: &[f64]) -> Vec<Point> {
    (first_step..).zip(values).map(|(step, &value)| [f64::from(step), value]).collect()
}

impl DescentExperiment {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let problem = SmoothProblem::read(reader)?;

        let help = "The step size γ, as a multiple of the largest that the theorem allows.";
        let param = Param::new("step_scale", "Step size over the limit", help).main();
        let step_scale = reader.number(param.number(1.0, Range::closed(0.01, 100.0).log_slider(0.25, 16.0)))?;

        let param = Param::new("steps", "Steps", "The budget of every run.").main();
        let steps = reader.count(param.number(100.0, Range::whole(1, 2000).log_slider(20.0, 1000.0)))?;
        let seeds = paper::read_seeds(reader, seed, 20)?;

        // The threshold is the one that the paper suggests.
        let Smoothness { l0, l1 } = problem.smoothness();
        let rho = l0 / l1;
        let gamma = step_scale / (l0 + rho * l1);
        Ok(Self { problem, step_scale, gamma, rho, steps, seeds })
    }

    /// Clipped Scion, and the two methods that it lies between.
    fn methods(&self) -> Vec<Runs> {
        let method = |id, title, colour, length: f64, rho| {
            Runs::new(id, title, colour, (id, StepConfig { lr: self.gamma * length, rho, alpha: 1.0 }))
        };
        let unreachable = UNREACHABLE_THRESHOLD;
        vec![
            method("clipped-scion", "Clipped Scion", CLIPPED_COLOUR, self.rho, Some(self.rho)),
            method("scion", "Scion", UNCLIPPED_COLOUR, self.rho, None),
            method("steepest", "steepest descent", STEEPEST_DESCENT_COLOUR, unreachable, Some(unreachable)),
        ]
    }

    /// One counterexample refutes the theorem, so the worst step of all the runs decides, and not an average.
    fn test(&self, clipped: &Runs) -> Test {
        let least = clipped.values(DescentTrial::least_ratio).into_iter().fold(f64::INFINITY, f64::min);
        let checked: usize = clipped.trials.iter().map(|trial| trial.ratios.len()).sum();
        let is_covered = self.step_scale <= 1.0;
        let step_size = if is_covered {
            "a step size that the theorem allows".into()
        } else {
            format!("{} times the theorem's step size", format_significant(self.step_scale, 3))
        };

        let label = self.problem.label();
        let claim = format!(
            "With {step_size}, every step of Clipped Scion lowers the loss by the guaranteed amount ({label})."
        );
        let measure = Measure::size("least decrease over the guaranteed one", Better::Higher, 0.0).random_if(false);
        Test {
            measured: format!(
                "In the worst of {} steps from {}, the decrease is {} times the guaranteed one.",
                claims::figure(checked as f64),
                counted(self.seeds.len(), "random start"),
                format_significant(least, 3)
            ),
            seeds: self.seeds.len(),
            scope: if is_covered { Scope::MainClaim } else { Scope::Scenario },
            label,
            ..measure.reaches(claim, "the guarantee", &[least], 1.0)
        }
    }

    fn decrease_figure(&self, arrays: &mut Arrays, clipped: &Runs) -> Figure {
        let drawn = &clipped.trials[..clipped.trials.len().min(MAX_DRAWN_RUNS)];
        let steps = drawn.iter().flat_map(|trial| by_step(1, &trial.ratios));
        let points: Vec<Point> = steps.map(|[step, ratio]| [step, ratio.max(MIN_DRAWN_RATIO)]).collect();
        let ratios = points.iter().map(|point| point[1]).chain([0.0, 2.0]);
        let axes = [steps_axis("step", self.steps), axis_around("decrease ÷ guaranteed decrease", ratios, 0.06)];

        let (met, missed): (Vec<Point>, Vec<Point>) = points.iter().partition(|point| point[1] >= 1.0);
        let mut layers = vec![
            curve(arrays, "the guarantee", None, &axes[0].range.map(|step| [step, 1.0])),
            arrays.shapes(&met, Form::Dots(1.8), Tint::Colour(CLIPPED_COLOUR)).faint(0.6).named("met").into(),
        ];
        if !missed.is_empty() {
            layers.push(arrays.shapes(&missed, Form::Dots(1.8), Tint::Alarm).named("missed").into());
        }
        let caption = format!(
            "A dot for each step of Clipped Scion from {}, until the decrease is too small to measure. \
             The theorem says that none lies below 1. Below 0, the loss rose.",
            counted(drawn.len(), "random start")
        );
        let title = "Each step's decrease of the loss, against the guarantee";
        Figure::new("decrease", title, caption, Body::Plot(plot(axes, 1.9, layers)))
    }

    fn loss_figure(&self, arrays: &mut Arrays, methods: &[Runs]) -> Figure {
        let first_losses = |runs: &Runs| runs.trials[0].losses.clone();
        let start_loss = methods[0].trials[0].losses[0];
        let y_axis = falling_axis("loss", start_loss, methods.iter().flat_map(first_losses));
        let line = |runs: &Runs| curve(arrays, &runs.title, swatch(runs.colour), &by_step(0, &first_losses(runs)));
        let layers = methods.iter().rev().map(line).collect();

        let body = Body::Plot(plot([steps_axis("step", self.steps), y_axis], 1.5, layers));
        let caption = "From the first start, with the same step size γ. Scion's steps never shrink, and those of \
                       steepest descent are never clipped.";
        Figure::new("loss", "The loss at each step", caption, body).aside()
    }

    fn summary_table(&self, methods: &[Runs]) -> Figure {
        let method_row = |runs: &Runs| {
            let count = |is_counted: fn(&DescentTrial) -> bool| {
                let count = runs.trials.iter().filter(|trial| is_counted(trial)).count();
                format!("{count} of {}", runs.trials.len())
            };
            let cells = vec![
                runs.title.clone(),
                count(|trial| trial.rises() > 0),
                count(|trial| trial.final_loss().is_infinite()),
            ];
            row(Some(runs.colour), cells)
        };
        let Smoothness { l0, l1 } = self.problem.smoothness();
        let [l0, l1, rho, gamma] = [l0, l1, self.rho, self.gamma].map(claims::figure);
        let caption =
            format!("Here L₀ = {l0} and L₁ = {l1}. The threshold is ρ = {rho}, and the step size γ = {gamma}.");
        let rows = methods.iter().map(method_row).collect();
        table("summary", "The runs in which the loss ever rose", caption, &["Method", "Rose", "Diverged"], rows)
    }

    fn result(&self, methods: &[Runs]) -> ScionResult {
        let method = |runs: &Runs| ScionDescentMethod {
            method: runs.method.0,
            least_ratio: runs.values(DescentTrial::least_ratio),
            rises: runs.trials.iter().map(|trial| trial.rises()).collect(),
            loss: runs.values(DescentTrial::final_loss),
        };
        let Smoothness { l0, l1 } = self.problem.smoothness();
        let methods = methods.iter().map(method).collect();
        let descent = ScionDescent { l0, l1, gamma: self.gamma, rho: self.rho, methods };
        ScionResult { descent: Some(descent), ..ScionResult::default() }
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let &Self { problem, gamma, rho, steps, .. } = self;
        let mut methods = self.methods();
        runner.expect_runs(methods.len() * self.seeds.len());
        // Not `compare`, whose previews would empty the figures while a slider moves.
        for runs in &mut methods {
            let mut stages = Vec::new();
            for (repeat, &seed) in self.seeds.iter().enumerate() {
                let stage = DescentStage { problem, config: runs.method.1, gamma, rho, steps, seed };
                stages.push((format!("descent, {} {repeat}", runs.id), stage));
            }
            runs.trials = runner.run_all(stages).await?.iter().map(|trial| trial.shared()).collect();
        }

        let mut report = runner.report();
        add_tests(&mut report, [self.test(&methods[0])]);
        report.set_result(&self.result(&methods));
        report.nulls = json!({"loss": "The run diverged.", "least_ratio": "The run diverged."});
        let arrays = &mut report.arrays;
        report.figures = vec![
            self.decrease_figure(arrays, &methods[0]),
            self.loss_figure(arrays, &methods),
            self.summary_table(&methods),
        ];
        Ok(report)
    }
}

impl Experiment for DescentExperiment {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
