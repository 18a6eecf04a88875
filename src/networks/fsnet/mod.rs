//! The `fsnet` lab: networks that answer constrained programs, beside a solver.

mod listing;
pub mod method;
mod outcome;
mod plane;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use method::{Family, Learner, Model, Program, Regimen, Seeker, Shape, solve};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Task};
use talweg_core::random::Stream;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "fsnet",
    title: "Answers that are feasible",
    summary: "A network answers a constrained problem, and a step that it was trained through makes the answer feasible.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Fsnet::read(reader, seed)?)),
};

const OWN: Entry<()> = Entry { id: "fsnet", title: "FSNet", colour: 6, method: () };
const BASELINES: [Entry<()>; 4] = [
    Entry { id: "undifferentiated", title: "FSNet, K′ = 0", colour: 3, method: () },
    Entry { id: "penalty", title: "penalty", colour: 1, method: () },
    Entry { id: "repaired", title: "penalty, repaired", colour: 4, method: () },
    Entry { id: "dc3", title: "DC3", colour: 2, method: () },
];
const TEST_ITERATIONS: usize = 100;
/// The instances whose way to the feasible set is kept.
const TRAILS: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Method {
    Solver,
    /// With its number of steps, and whether the feasibility step follows in use.
    Learned(Learner, usize, bool),
}

/// A method's answers to the test parameters.
#[derive(Default)]
struct Answers {
    objectives: Vec<f64>,
    violations: Vec<f64>,
    /// For each instance.
    milliseconds: f64,
    /// φ along the first few feasibility steps.
    misses: Vec<Vec<f64>>,
    has_diverged: bool,
}

pub struct Fsnet {
    family: Family,
    shape: Shape,
    sizes: [usize; 3],
    learner: Learner,
    regimen: Regimen,
    seeker: Seeker,
    baselines: Vec<(Entry<()>, Method)>,
    tests: usize,
    seeds: Vec<u64>,
    /// The parameter of the program in the plane, and the steps that its network has trained.
    x: f64,
    plane_steps: usize,
}

fn presets() -> Vec<Preset> {
    let quick = json!({"variables": 6, "equalities": 3, "inequalities": 3, "steps": 20, "baseline_steps": 20, "tests": 10, "seeds": 1});
    vec![
        ("convex", "Convex quadratic constraints", json!({})),
        ("cones", "Cones", json!({"family": "socp", "seeds": 1})),
        ("wavy", "A non-convex program", json!({"shape": "non-convex", "seeds": 2})),
        ("quick", "Quick", quick),
    ]
}

fn read_program(reader: &mut Reader) -> Result<(Family, Shape, [usize; 3])> {
    let families = Choice::list(&[("qp", "Linear (QP)"), ("qcqp", "Quadratic (QCQP)"), ("socp", "Cones (SOCP)")]);
    let family = match reader
        .choice(Param::new("family", "Constraints", "The kind of the inequalities.").main(), families, "qcqp")?
        .as_str()
    {
        "qp" => Family::Qp,
        "qcqp" => Family::Qcqp,
        _ => Family::Socp,
    };
    let shapes = Choice::list(&[("convex", "Convex"), ("non-convex", "Non-convex"), ("non-smooth", "Non-smooth")]);
    let param =
        Param::new("shape", "Shape", "Sines and cosines make it non-convex. A non-smooth one also adds 0.1|y|.").main();
    let shape = match reader.choice(param, shapes, "convex")?.as_str() {
        "convex" => Shape::Convex,
        "non-convex" => Shape::NonConvex,
        _ => Shape::NonSmooth,
    };
    let variables =
        reader.count(Param::new("variables", "Variables", "The length of y.").number(20.0, Range::whole(2, 100)))?;
    let param = Param::new("equalities", "Equalities", "The length of the parameter x; fewer than the variables.");
    let equalities = reader.count(param.number((variables / 2) as f64, Range::whole(1, variables - 1)))?;
    let param = Param::new("inequalities", "Inequalities", "Besides the box. Each cone has as many rows.");
    let inequalities = reader.count(param.number((variables / 2) as f64, Range::whole(1, 50)))?;
    reader.resets("variables", &["equalities", "inequalities"]);
    Ok((family, shape, [variables, equalities, inequalities]))
}

impl Fsnet {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "convex")?;
        let (family, shape, sizes) = read_program(reader)?;
        let weights = Range::closed(0.0, 1e6);
        let param =
            Param::new("rho", "Closeness ρ", "The weight of the distance from the prediction to the feasible point.")
                .main();
        let rho = reader.number(param.number(5.0, weights.slider(0.0, 20.0)))?;
        let param = Param::new(
            "depth",
            "Differentiated K′",
            "The iterations of the feasibility step that the gradient goes through.",
        )
        .main();
        let depth = reader.count(param.number(10.0, Range::whole(0, 50).slider(0.0, 30.0)))?;
        let param = Param::new(
            "through",
            "Differentiate",
            "Those iterations are plain gradient steps, or L-BFGS as the authors have it.",
        );
        let through_lbfgs =
            reader.choice(param, Choice::list(&[("gradient", "Gradient steps"), ("lbfgs", "L-BFGS")]), "gradient")?
                == "lbfgs";
        let param =
            Param::new("tolerance", "Tolerance", "In use, the feasibility step ends once φ is below this.").main();
        let tolerance = reader.number(param.number(1e-12, Range::closed(1e-16, 1.0).log_slider(1e-14, 0.01)))?;
        let budget = Range::whole(1, 20_000).log_slider(20.0, 3000.0);
        let steps =
            reader.count(Param::new("steps", "Steps", "FSNet's training, in batches of 64.").number(300.0, budget))?;
        let lr = reader.number(
            Param::new("lr", "Rate", "AdamW's, before the cosine decay.")
                .number(0.01, Range::closed(0.0, 10.0).log_slider(1e-4, 0.1)),
        )?;
        let width = reader
            .count(Param::new("width", "Width", "Of the two hidden layers.").number(64.0, Range::whole(1, 256)))?;

        let chosen = Entry::read_baselines(reader, &BASELINES, &["penalty", "repaired", "dc3"], "")?;
        let param = Param::new("weight", "Penalty w", "The weight of φ in the penalty network's loss.").main();
        let penalty = Learner::Penalty { weight: reader.number(param.number(5.0, weights.log_slider(0.1, 1000.0)))? };
        let param = Param::new(
            "baseline_steps",
            "Baselines' steps",
            "The penalty network and DC3 get more, since theirs are cheaper.",
        );
        let baseline_steps = reader.count(param.number(1000.0, budget))?;
        let method = |entry: &Entry<()>| match entry.id {
            "undifferentiated" => Method::Learned(Learner::Fsnet { rho, depth: 0, through_lbfgs }, steps, true),
            "dc3" => Method::Learned(Learner::Dc3, baseline_steps, false),
            id => Method::Learned(penalty, baseline_steps, id == "repaired"),
        };
        let tests = reader.count(
            Param::new("tests", "Test instances", "Parameters that no network has seen.")
                .number(100.0, Range::whole(1, 2000)),
        )?;
        let seeds = paper::read_seeds(reader, seed, 5)?;
        let param =
            Param::new("x", "Parameter x", "Of the program in the plane, which is trained from −1 to 1.").hidden();
        let x = reader.number(param.number(0.6, Range::closed(-10.0, 10.0)))?;
        let param = Param::new("plane_steps", "Steps trained", "How long the network of the plane has trained.")
            .shown(Prominence::Figure);
        let plane_steps = reader.count(param.number(2.0, Range::whole(0, 1000).slider(0.0, 100.0)))?;
        reader.resets_later_keys("preset", &[]);
        Ok(Self {
            family,
            shape,
            sizes,
            learner: Learner::Fsnet { rho, depth, through_lbfgs },
            regimen: Regimen { width, steps, lr },
            seeker: Seeker { tolerance, most_iterations: TEST_ITERATIONS, gradient_steps: 0 },
            baselines: chosen.iter().map(|entry| (*entry, method(entry))).collect(),
            tests,
            seeds,
            x,
            plane_steps,
        })
    }

    /// Without a `model`, the solver answers.
    async fn answer(
        &self,
        trials: &Trials<'_>,
        program: &Program,
        model: Option<(&Model, bool)>,
        seed: u64,
    ) -> Result<Answers> {
        let parameters = program.parameters(self.tests, &mut Stream::new(seed, "test parameters", &[]));
        let inverse = program.pseudo_inverse();
        let host = trials.runner.host;
        let began = host.now();
        let predictions = model.map_or(vec![], |(model, _)| model.predict(&parameters));
        let mut answers = Answers::default();
        let mut spent = host.now() - began;
        for (index, x) in parameters.iter().enumerate() {
            trials.checkpoint().await?;
            let began = host.now();
            let y = match model {
                None => solve(program, &inverse, x),
                Some((model, false)) => model.complete(program, x, &predictions[index]),
                Some((_, true)) => {
                    let trail = self.seeker.seek(program, x, &predictions[index]);
                    answers.misses.extend((index < TRAILS).then(|| trail.misses.clone()));
                    trail.end().to_vec()
                }
            };
            spent += host.now() - began;
            answers.objectives.push(program.objective(&y).0);
            answers.violations.push(program.violation(x, &y));
        }
        let has_diverged = model.is_some_and(|(model, _)| model.has_diverged);
        Ok(Answers { milliseconds: spent / self.tests as f64, has_diverged, ..answers })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let own = Method::Learned(self.learner, self.regimen.steps, true);
        let mut methods = vec![MethodRuns::new("solver", "solver", 9, Method::Solver), MethodRuns::listed(&OWN, own)];
        methods.extend(self.baselines.iter().map(|(entry, method)| MethodRuns::listed(entry, *method)));
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let view = plane::View::of(self, trials).await?;
        let key = runner.key(&["family", "shape", "variables", "equalities", "inequalities", "lr", "width"]);
        let run = async |method: &Method, seed| {
            let program = &Program::random(self.family, self.shape, self.sizes, seed);
            let Method::Learned(learner, steps, is_repaired) = *method else {
                return self.answer(trials, program, None, seed).await;
            };
            let role = match learner {
                Learner::Fsnet { depth, .. } => usize::from(depth > 0),
                Learner::Penalty { .. } => 2,
                Learner::Dc3 => 3,
            };
            let name = format!("model {role} {}", seed - self.seeds[0]);
            let key = format!("{key}{seed}{learner:?}{steps}");
            let model = runner
                .stage_by_key(&name, key, learner.train(trials, program, Regimen { steps, ..self.regimen }, seed))
                .await?;
            self.answer(trials, program, Some((&model, is_repaired)), seed).await
        };
        let show = |methods: &[MethodRuns<Method, Answers>]| outcome::summary(trials.report(), &view, methods);
        let in_use = format!("{key}{}", runner.key(&["tolerance", "tests"]));
        let methods =
            trials.compare(methods, &self.seeds, (&in_use, self.regimen.steps + self.tests), run, &show).await?;
        let mut report = show(&methods);
        report.claims = outcome::claims(&methods);
        Ok(report)
    }
}

impl Experiment for Fsnet {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "A network can answer a whole family of optimization problems at once, but its answers miss the constraints. \
                   FSNet starts from the prediction y and descends the squared violation φ until it reaches a feasible point z. \
                   The loss is the objective at z, and its gradient goes back through that descent. So the network learns where \
                   to land, and needs no solved examples.",
            formula: &[
                "<mi>φ</mi><mtext>(</mtext><mi>s</mi><mtext>)</mtext><mo>=</mo><mtext>|</mtext><mi>A</mi><mi>s</mi><mo>−</mo><mi>x</mi><msup><mtext>|</mtext><mn>2</mn></msup><mo>+</mo><mtext>|</mtext><mi>max</mi><mtext>(</mtext><mi>g</mi><mtext>(</mtext><mi>s</mi><mtext>),&#8201;0)</mtext><msup><mtext>|</mtext><mn>2</mn></msup><mtext>,</mtext>",
                "<mi>L</mi><mo>=</mo><mi>f</mi><mtext>(</mtext><mi>z</mi><mtext>)</mtext><mo>+</mo><mi>ρ</mi><mtext>&#8201;|</mtext><mi>z</mi><mo>−</mo><mi>y</mi><msup><mtext>|</mtext><mn>2</mn></msup>",
            ],
            citation: "Nguyen and Donti, “FSNet: Feasibility-Seeking Neural Network for Constrained Optimization with Guarantees”, \
                       NeurIPS 2025, arXiv 2506.00362.",
            fidelity: "The programs, the L-BFGS iterates, the gradient through them and DC3's correction match the authors' code. \
                       Ours are the line search for each instance, the gradient steps that begin the search in training, and the \
                       threshold for adding φ. The solver is an augmented Lagrangian, and a specialised one would be faster. The \
                       paper has 100 to 500 variables and four layers of 1,024; here there are 20, and two of 64.",
            tries: vec![
                Shortcut::new("Do not differentiate the step", json!({"baselines": ["undifferentiated"]})),
                Shortcut::new("Ask for the impossible", json!({"x": 2.3})),
                Shortcut::new("Make it non-convex", json!({"preset": "wavy"})),
            ],
        })
    }
}
