//! The `fsnet` lab: networks that answer constrained programs, beside a solver.

mod claims;
mod figures;
mod listing;
pub mod method;
mod metrics;
mod paper;
mod plane;
mod report;
pub(crate) mod result;
mod stopwatch;
mod studies;
mod trial;

pub(crate) use listing::listing;

use method::{ConeOffsets, Family, FeasibilitySolver, Learner, ProgramConfig, Shape, TrainingConfig};
use plane::PlaneView;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader};
use talweg_lab::claims::{Scope, Test, add_tests};
use talweg_lab::paper::{Paper, read_preset, read_seeds};
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, MethodRuns, Runner};
use trial::{Method, ProgramSource, TrainStage, Trial, TrialStage};

pub const LAB: Lab = Lab {
    id: "fsnet",
    title: "FSNet: feasible answers from a network",
    summary: "A network predicts the solution of a constrained problem, and is trained through the step that makes it feasible.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| Ok(Box::new(Fsnet::read(reader, seed)?))),
};

/// A method without its settings.
#[derive(Clone, Copy)]
enum Variant {
    Solver,
    Fsnet,
    Undifferentiated,
    Penalty,
    Repaired,
    Dc3,
}

const SOLVER: Entry<Variant> = Entry { id: "solver", title: "solver", colour: 9, method: Variant::Solver };
const FSNET: Entry<Variant> = Entry { id: "fsnet", title: "FSNet", colour: 6, method: Variant::Fsnet };
const BASELINES: [Entry<Variant>; 4] = [
    Entry { id: "undifferentiated", title: "FSNet, K′ = 0", colour: 3, method: Variant::Undifferentiated },
    Entry { id: "penalty", title: "penalty", colour: 1, method: Variant::Penalty },
    Entry { id: "repaired", title: "penalty, repaired", colour: 4, method: Variant::Repaired },
    Entry { id: "dc3", title: "DC3", colour: 2, method: Variant::Dc3 },
];
/// The feasibility step's limit at test time.
const MAX_TEST_ITERATIONS: usize = 100;
const WEIGHTS: Range = Range::closed(0.0, 1e6);

type Runs = MethodRuns<Variant, Trial>;

struct Fsnet {
    program: ProgramConfig,
    rho: f64,
    depth: usize,
    through_lbfgs: bool,
    feasibility_solver: FeasibilitySolver,
    training: TrainingConfig,
    baselines: Vec<Entry<Variant>>,
    penalty_weight: f64,
    baseline_steps: usize,
    tests: usize,
    seeds: Vec<u64>,
    /// The parameter of the program in the plane.
    x: f64,
    /// The training steps of that program's network.
    plane_steps: usize,
}

fn read_program(reader: &mut Reader) -> Result<ProgramConfig> {
    let param = Param::new("family", "Constraints", "The kind of the inequality constraints.").main();
    let families = Choice::list(&[("qp", "Linear (QP)"), ("qcqp", "Quadratic (QCQP)"), ("socp", "Cones (SOCP)")]);
    let family = match reader.choice(param, families, "qcqp")?.as_str() {
        "qp" => Family::Qp,
        "qcqp" => Family::Qcqp,
        _ => Family::Socp,
    };

    let help =
        "For cones: each constant is fitted so that every training parameter has a feasible point, or is the authors'.";
    let options = Choice::list(&[("feasible", "Always feasible"), ("anchored", "Through one random point")]);
    let offsets = match reader.choice(Param::new("offsets", "Cones' offsets", help), options, "feasible")?.as_str() {
        "feasible" => ConeOffsets::Feasible,
        _ => ConeOffsets::Anchored,
    };
    if family != Family::Socp {
        reader.hide("offsets");
    }

    let param = Param::new(
        "shape",
        "Shape",
        "Sines and cosines make the problem non-convex. Non-smooth also adds 0.1|y| to f.",
    );
    let shapes = Choice::list(&[("convex", "Convex"), ("non-convex", "Non-convex"), ("non-smooth", "Non-smooth")]);
    let shape = match reader.choice(param.main(), shapes, "convex")?.as_str() {
        "convex" => Shape::Convex,
        "non-convex" => Shape::NonConvex,
        _ => Shape::NonSmooth,
    };

    let param = Param::new("variables", "Variables", "The length of the answer y.");
    let variables = reader.count(param.number(20.0, Range::whole(2, 100)))?;
    let half = (variables / 2) as f64;
    let param = Param::new("equalities", "Equalities", "The length of the parameter x; fewer than the variables.");
    let equalities = reader.count(param.number(half, Range::whole(1, variables - 1)))?;
    let param = Param::new(
        "inequalities",
        "Inequalities",
        "Their number, besides the bounds of ±5. Each cone has as many rows.",
    );
    let inequalities = reader.count(param.number(half, Range::whole(1, 50)))?;
    reader.resets("variables", &["equalities", "inequalities"]);
    Ok(ProgramConfig { family, offsets, shape, variables, equalities, inequalities })
}

fn steps_range() -> Range {
    Range::whole(1, 20_000).log_slider(20.0, 3000.0)
}

fn read_training(reader: &mut Reader) -> Result<TrainingConfig> {
    let help = "Every network first trains for so many steps on f + wφ, with w rising from 0.02 to 5.";
    let param = Param::new("warmup", "Warm-up steps", help);
    let warmup = reader.count(param.number(300.0, Range::whole(0, 20_000).slider(0.0, 1000.0)))?;
    let param = Param::new("steps", "Steps", "FSNet's training steps after the warm-up, each on 64 parameters.");
    let steps = reader.count(param.number(300.0, steps_range()))?;
    let param = Param::new("lr", "Learning rate", "AdamW's initial rate, which decays along a cosine.");
    let lr = reader.number(param.number(0.01, Range::closed(0.0, 10.0).log_slider(1e-4, 0.1)))?;
    let param = Param::new("width", "Width", "The units in each of the network's two hidden layers.");
    let width = reader.count(param.number(64.0, Range::whole(1, 256)))?;
    Ok(TrainingConfig { width, warmup, steps, lr })
}

impl Fsnet {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        read_preset(reader, paper::presets(), "convex")?;
        let program = read_program(reader)?;

        let help = "The loss's weight on the squared distance from the prediction y to the feasible point z.";
        let param = Param::new("rho", "Distance weight ρ", help).main();
        let rho = reader.number(param.number(5.0, WEIGHTS.slider(0.0, 20.0)))?;
        let help = "The iterations of the feasibility step that the gradient goes through.";
        let param = Param::new("depth", "Backpropagated steps K′", help).main();
        let depth = reader.count(param.number(30.0, Range::whole(0, 50)))?;
        let help = "The differentiated iterations are L-BFGS, as the authors have it, or plain gradient steps.";
        let options = Choice::list(&[("gradient", "Gradient steps"), ("lbfgs", "L-BFGS")]);
        let through_lbfgs = reader.choice(Param::new("through", "Differentiate", help), options, "lbfgs")? == "lbfgs";
        let param =
            Param::new("tolerance", "Tolerance", "At test time, the feasibility step ends once φ is below this.")
                .main();
        let tolerance = reader.number(param.number(1e-12, Range::closed(1e-16, 1.0).log_slider(1e-14, 0.01)))?;
        let training = read_training(reader)?;

        let baselines = Entry::read_baselines(reader, &BASELINES, &["penalty", "repaired", "dc3"], "")?;
        let param = Param::new("weight", "Penalty w", "The weight of φ in the penalty network's loss.").main();
        let penalty_weight = reader.number(param.number(5.0, WEIGHTS.log_slider(0.1, 1000.0)))?;
        let help = "The penalty network and DC3 get more steps than FSNet, since theirs are cheaper.";
        let param = Param::new("baseline_steps", "Baselines' steps", help);
        let baseline_steps = reader.count(param.number(1000.0, steps_range()))?;

        let param =
            Param::new("tests", "Test instances", "The number of test parameters x, which no network has trained on.");
        let tests = reader.count(param.number(100.0, Range::whole(1, 2000)))?;
        let seeds = read_seeds(reader, seed, 5)?;

        let param =
            Param::new("x", "Parameter x", "For the problem in two variables. Its network trains on x from −1 to 1.")
                .hidden();
        let x = reader.number(param.number(0.6, Range::closed(-10.0, 10.0)))?;
        let param = Param::new(
            "plane_steps",
            "Steps trained",
            "The training steps of the network for the problem in two variables.",
        );
        let param = param.with_prominence(Prominence::Figure);
        let plane_steps = reader.count(param.number(2.0, Range::whole(0, 1000).slider(0.0, 100.0)))?;
        reader.resets_later_keys("preset", &[]);

        Ok(Self {
            program,
            rho,
            depth,
            through_lbfgs,
            feasibility_solver: FeasibilitySolver { tolerance, max_iterations: MAX_TEST_ITERATIONS, gradient_steps: 0 },
            training,
            baselines,
            penalty_weight,
            baseline_steps,
            tests,
            seeds,
            x,
            plane_steps,
        })
    }

    fn fsnet_learner(&self, depth: usize) -> Learner {
        Learner::Fsnet { rho: self.rho, depth, through_lbfgs: self.through_lbfgs }
    }

    fn configure(&self, variant: Variant) -> Method {
        let repair = Some(self.feasibility_solver);
        let fsnet = |depth| Method::Learned { learner: self.fsnet_learner(depth), training: self.training, repair };
        let penalty = Learner::Penalty { weight: self.penalty_weight };
        let training = TrainingConfig { steps: self.baseline_steps, ..self.training };
        match variant {
            Variant::Solver => Method::Solver,
            Variant::Fsnet => fsnet(self.depth),
            Variant::Undifferentiated => fsnet(0),
            Variant::Penalty => Method::Learned { learner: penalty, training, repair: None },
            Variant::Repaired => Method::Learned { learner: penalty, training, repair },
            Variant::Dc3 => Method::Learned { learner: Learner::Dc3, training, repair: None },
        }
    }

    async fn plane_view(&self, runner: &Runner<'_>) -> Result<PlaneView> {
        let ProgramConfig { family, shape, .. } = self.program;
        let stage = TrainStage {
            program: ProgramSource::Plane { family, shape },
            learner: self.fsnet_learner(self.depth),
            training: TrainingConfig { warmup: 0, steps: self.plane_steps, ..self.training },
            seed: self.seeds[0],
        };
        let model = runner.run_shared("plane", stage).await?;
        Ok(PlaneView::new(&plane::program(family, shape), &model, self.feasibility_solver, self.x))
    }

    /// The paper assumes that every parameter has a feasible point, which anchored cones do not give at this size.
    fn scoped(&self, test: Test) -> Test {
        let is_anchored = self.program.family == Family::Socp && self.program.offsets == ConeOffsets::Anchored;
        if is_anchored { test.in_scope(Scope::Scenario) } else { test }
    }

    async fn compare(&self, runner: &Runner<'_>) -> Result<Report> {
        // The solver runs first, because the others are measured against it.
        let entries = [SOLVER, FSNET].iter().chain(&self.baselines);
        let methods: Vec<Runs> = entries.map(|entry| MethodRuns::listed(entry, entry.method)).collect();
        runner.expect_runs(1 + methods.len() * self.seeds.len());
        let view = self.plane_view(runner).await?;

        let trial = |variant, seed| TrialStage {
            program: self.program,
            method: self.configure(variant),
            tests: self.tests,
            seed,
            repeat: seed - self.seeds[0],
        };
        let summary = |methods: &[Runs]| report::summary(runner.report(), &view, methods);
        let methods = runner.compare(methods, &self.seeds, trial, summary).await?;

        let mut report = summary(&methods);
        add_tests(&mut report, claims::tests(&methods).into_iter().map(|test| self.scoped(test)));
        Ok(report)
    }
}

impl Experiment for Fsnet {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.compare(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(paper::paper())
    }
}
