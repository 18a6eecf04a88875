//! The `foarl` lab: a transformer writes the answers to combinatorial problems.

mod drawing;
mod figures;
mod listing;
pub mod method;
mod question;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use method::training::{CAREFUL_TEMPERATURE, Stage, Taught, Teaching, gaps, instances};
use method::writer::Writer;
use method::{Problem, Rewards, Solved};
use question::Question;
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::executor::{Executor, Task};
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::claims::mean;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "foarl",
    title: "A transformer as a solver",
    summary: "It writes the answers to seven combinatorial problems, and learns to keep their rules.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Foarl::read(reader, seed)?)),
};

/// With its id, its title, and its heuristic.
const PROBLEMS: [(Problem, &str, &str, &str); 7] = [
    (Problem::Cvrp, "cvrp", "Vehicle routing", "nearest neighbour"),
    (Problem::Tsp, "tsp", "Travelling salesman", "nearest neighbour"),
    (Problem::Orienteering, "orienteering", "Orienteering", "prize per distance"),
    (Problem::IndependentSet, "independent-set", "Independent set", "least degree first"),
    (Problem::VertexCover, "vertex-cover", "Vertex cover", "least degree first"),
    (Problem::FlowShop, "flow-shop", "Flow shop", "NEH insertion"),
    (Problem::JobShop, "job-shop", "Job shop", "earliest start"),
];
/// No model's colour is near the red of a fault.
const SFT: Entry<()> = Entry { id: "sft", title: "SFT", colour: 0, method: () };
const OWN: Entry<()> = Entry { id: "foarl", title: "FOARL", colour: 6, method: () };
const LONGER: Entry<()> = Entry { id: "longer", title: "more SFT", colour: 7, method: () };
/// On the first seed, a stage is scored so many times, on so many of the test instances.
const SCORINGS: usize = 10;
const SCORED: usize = 200;
/// The most answers on one tape, which bounds its memory.
const ANSWERS_AT_ONCE: usize = 64;

/// How some answers to the test instances did.
#[derive(Clone, Copy)]
struct Standing {
    feasible: f64,
    /// The mean over the feasible ones.
    gap: f64,
}

impl Standing {
    fn of(gaps: &[Option<f64>]) -> Self {
        let feasible: Vec<f64> = gaps.iter().flatten().copied().collect();
        Self { feasible: feasible.len() as f64 / gaps.len() as f64, gap: mean(&feasible) }
    }
}

/// After so many steps of a stage.
type Scoring = (usize, Standing);

struct Training {
    taught: Taught,
    steps: usize,
    scorings: Vec<Scoring>,
}

struct Trial {
    training: Arc<Training>,
    one: Standing,
    best: Standing,
    heuristic: Standing,
}

type Results = MethodRuns<(), Trial>;

/// A stage under way, for a preview.
struct Underway<'a> {
    entry: Entry<()>,
    writer: &'a Writer,
    scorings: &'a [Scoring],
    steps: usize,
}

pub struct Foarl {
    problem: Problem,
    heuristic: &'static str,
    rewards: Rewards,
    sft: Stage,
    foarl: Stage,
    has_longer: bool,
    /// The numbers of training and of test instances.
    counts: [usize; 2],
    best_of: usize,
    question: Question,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    vec![
        ("full", "Both stages in full", json!({})),
        ("short", "A short first stage", json!({"sft_steps": 250})),
        (
            "quick",
            "Quick",
            json!({"sft_steps": 40, "steps": 6, "instances": 300, "tests": 30, "best_of": 3, "seeds": 1}),
        ),
    ]
}

fn read_rewards(reader: &mut Reader, problem: Problem) -> Result<Rewards> {
    let usual = problem.rewards();
    let range = Range::closed(0.0, 100.0);
    let fit = |weights: Vec<f64>| match usual.feasibility.len() {
        count if count == weights.len() => Ok(weights),
        count => Err(Error::input(format!(
            "This problem needs {count} weights: one for a readable answer, and one for each constraint."
        ))),
    };
    let param =
        Param::new("weights", "Feasibility's weights", "For a readable answer, and then for each constraint.").main();
    let feasibility = reader.numbers(param, range, &usual.feasibility, &fit)?;
    let param = Param::new("optimality", "Optimality's weight", "What an optimal answer earns on top.").main();
    Ok(Rewards { feasibility, optimality: reader.number(param.number(usual.optimality, range.slider(0.0, 5.0)))? })
}

impl Foarl {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "full")?;
        let options = PROBLEMS.iter().map(|(_, id, title, _)| Choice::new(id, title)).collect();
        let id =
            reader.choice(Param::new("problem", "Problem", "Each gets a model of its own.").main(), options, "cvrp")?;
        let (problem, .., heuristic) = *PROBLEMS.iter().find(|known| known.1 == id).unwrap_or(&PROBLEMS[0]);
        let question = Question::read(reader, problem)?;
        let rewards = read_rewards(reader, problem)?;
        let mut number = |param: Param, default, range| reader.number(param.number(default, range));
        let rates = Range::closed(0.0, 1.0).log_slider(1e-4, 0.02);
        let steps = Range::whole(1, 100_000);
        let beta = number(
            Param::new("beta", "KL weight β", "Holds FOARL near the first stage.").main(),
            0.05,
            Range::closed(0.0, 100.0).slider(0.0, 0.5),
        )?;
        let best_of = number(
            Param::new("best_of", "Best of N", "The samples at temperature 0.7 of which the best is kept.").main(),
            8.0,
            Range::whole(1, 64).slider(1.0, 32.0),
        )? as usize;
        let sft = Stage {
            name: SFT.id,
            teaching: Teaching::Supervised,
            steps: number(
                Param::new("sft_steps", "SFT's steps", "Each has 32 solved instances."),
                1000.0,
                steps.slider(50.0, 3000.0),
            )? as usize,
            lr: number(
                Param::new("sft_lr", "SFT's rate", "It warms up for 5% of the steps, and falls linearly."),
                5e-3,
                rates,
            )?,
        };
        let foarl = Stage {
            name: OWN.id,
            teaching: Teaching::Rewarded { rewards: rewards.clone(), beta },
            steps: number(
                Param::new("steps", "FOARL's steps", "Each has eight answers to each of eight instances."),
                200.0,
                steps.slider(10.0, 1000.0),
            )? as usize,
            lr: number(Param::new("lr", "FOARL's rate", "More SFT has it too."), 5e-4, rates)?,
        };
        let counts = [
            number(
                Param::new("instances", "Training instances", "All are solved exactly."),
                10_000.0,
                Range::whole(1, 50_000).log_slider(100.0, 50_000.0),
            )? as usize,
            number(
                Param::new("tests", "Test instances", "Drawn apart from those."),
                500.0,
                Range::whole(1, 5000).slider(50.0, 2000.0),
            )? as usize,
        ];
        let has_longer = !Entry::read_baselines(reader, &[LONGER], &[LONGER.id], "")?.is_empty();
        let seeds = paper::read_seeds(reader, seed, 1)?;
        reader.resets("baselines", &["model"]);
        reader.resets("problem", &["instance", "answer", "weights", "optimality"]);
        reader.resets_later_keys("preset", &["problem", "instance", "answer"]);
        Ok(Self { problem, heuristic, rewards, sft, foarl, has_longer, counts, best_of, question, seeds })
    }

    async fn standing(
        trials: &Trials<'_>,
        writer: &Writer,
        tests: &[Solved],
        (samples, temperature): (usize, f64),
        seed: u64,
    ) -> Result<Standing> {
        let mut all = vec![];
        for some in tests.chunks(ANSWERS_AT_ONCE.div_ceil(samples)) {
            trials.checkpoint().await?;
            all.extend(gaps(writer, (all.len(), some), samples, temperature, seed));
        }
        Ok(Standing::of(&all))
    }

    /// Trains a stage from `start`, and tests it. `key` holds all that `start` and the instances depend on.
    async fn trial(
        &self,
        trials: &Trials<'_>,
        (entry, stage, start): (Entry<()>, &Stage, &Writer),
        (tests, key, seed): (&[Solved], &str, u64),
        earlier: &[Results],
    ) -> Result<Arc<Trial>> {
        let place = seed - self.seeds[0];
        let work = async {
            let mut scorings = vec![];
            let mut observe = |step: usize, writer: &Writer| {
                if place == 0 && (step.is_multiple_of(stage.steps.div_ceil(SCORINGS)) || step == stage.steps) {
                    let some = tests[..tests.len().min(SCORED)].chunks(ANSWERS_AT_ONCE).enumerate();
                    let gaps =
                        some.flat_map(|(index, some)| gaps(writer, (index * ANSWERS_AT_ONCE, some), 1, 1.0, seed));
                    scorings.push((step, Standing::of(&gaps.collect::<Vec<_>>())));
                    trials.show(&|| {
                        self.summary(
                            trials.report(),
                            earlier,
                            Some(Underway { entry, writer, scorings: &scorings, steps: stage.steps }),
                        )
                    });
                }
            };
            // Only the last seed's lessons are kept, because they are large.
            let solve = instances(trials, self.problem, self.counts[0], "lessons", seed);
            let lessons = &trials
                .runner
                .stage_by_key("lessons", format!("{:?}", (self.problem, self.counts[0], seed)), solve)
                .await?;
            observe(0, start);
            let taught = stage.run(trials, start, lessons, seed, &mut observe).await?;
            Ok(Training { taught, steps: stage.steps, scorings })
        };
        let key = format!("{key}{stage:?}");
        let preview = || self.summary(trials.report(), earlier, None);
        let training = trials.run((&format!("{} {place}", entry.id), key.clone()), stage.steps, &preview, work).await?;
        let test = async {
            let writer = &training.taught.writer;
            let by_rule = |test: &Solved| test.instance.judge(Some(&test.instance.heuristic())).gap(test.optimum);
            Ok(Trial {
                one: Self::standing(trials, writer, tests, (1, 1.0), seed).await?,
                best: Self::standing(trials, writer, tests, (self.best_of, CAREFUL_TEMPERATURE), seed).await?,
                heuristic: Standing::of(&tests.iter().map(by_rule).collect::<Vec<_>>()),
                training: Arc::clone(&training),
            })
        };
        trials
            .runner
            .stage_by_key(&format!("test of {} {place}", entry.id), format!("{key}{}", self.best_of), test)
            .await
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let entries = &[SFT, OWN, LONGER][..2 + usize::from(self.has_longer)];
        let mut methods: Vec<Results> = entries.iter().map(|entry| MethodRuns::listed(entry, ())).collect();
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        for &seed in &self.seeds {
            let key = format!("{:?}{:?}{seed};{};", self.problem, self.counts, self.seeds[0]);
            let name = format!("tests {}", seed - self.seeds[0]);
            let solve = instances(trials, self.problem, self.counts[1], "tests", seed);
            let tests = &runner.stage_by_key(&name, key.clone(), solve).await?[..];
            let untrained = Writer::untrained(&tests[0], seed);
            let first = self.trial(trials, (SFT, &self.sft, &untrained), (tests, &key, seed), &methods).await?;
            methods[0].trials.push(Arc::clone(&first));

            let Taught { writer, work, .. } = &first.training.taught;
            let key = format!("{key}{:?}", self.sft);
            let own = self.trial(trials, (OWN, &self.foarl, writer), (tests, &key, seed), &methods).await?;
            let steps = (own.training.taught.work as f64 / *work as f64 * self.sft.steps as f64).ceil() as usize;
            methods[1].trials.push(own);
            if self.has_longer {
                let stage = Stage { name: LONGER.id, teaching: Teaching::Supervised, steps, ..self.foarl };
                let longer = self.trial(trials, (LONGER, &stage, writer), (tests, &key, seed), &methods).await?;
                methods[2].trials.push(longer);
            }
        }
        let mut report = self.summary(trials.report(), &methods, None);
        report.claims = self.claims(&methods);
        Ok(report)
    }
}

impl Experiment for Foarl {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "A language model reads an instance and writes its answer token by token. No illegal move is masked, and nothing is \
                   repaired. It first imitates an exact solver (SFT). FOARL then samples eight answers at a time, rewards each constraint \
                   that holds, and pays for a good objective only once all of them do. Where more is better, the ratio is the other way up.",
            formula: &[
                "<mi>R</mi><mo>=</mo><msub><mi>w</mi><mn>0</mn></msub><mo>+</mo><munder><mo>∑</mo><mtext>holds</mtext></munder><msub><mi>w</mi><mi>k</mi></msub><mo>+</mo><mtext>[feasible]&#8201;</mtext><mi>α</mi><mtext>&#8201;</mtext><mfrac><msup><mi>f</mi><mo>∗</mo></msup><mi>f</mi></mfrac>",
            ],
            citation: "Jiang, Wu, Li, Cao and Zhang, “Large Language Models as End-to-end Combinatorial Optimization Solvers”, NeurIPS 2025, \
                       arXiv 2509.16865.",
            fidelity: "The formats, the rules and the rewards of feasible answers are checked against the authors' code, which is more lenient \
                       with infeasible ones. It has no reward for the flow shop, so that is a reconstruction. The paper tunes a model of 7 \
                       billion weights. Ours has about 60,000 and starts from nothing, and each line of an instance takes one position: \
                       its index's embedding plus a linear map of its numbers.",
            tries: vec![
                Shortcut::new("Collect prizes on a budget", json!({"problem": "orienteering"})),
                Shortcut::new("Schedule a job shop", json!({"problem": "job-shop"})),
                Shortcut::new("Pay more for a short answer", json!({"optimality": 4})),
            ],
        })
    }
}
