//! The `coido` lab: choose a part of a pool, and train on that alone.

mod figures;
mod listing;
pub mod method;
mod pool;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use method::{Balance, Scorer, Scoring, k_center, lowest, quotas};
use pool::Pool;
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::random::Stream;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::dataset::{BREAST_CANCER, Need};
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::setup::DIGITS;
use talweg_perceptron::split::Material;
use talweg_perceptron::{Activation, Initial, Network, Plan, TrainingTask};

pub const LAB: Lab = Lab {
    id: "coido",
    title: "Choose the rows to train on",
    summary: "A scorer learns to balance importance against diversity, and picks a fifth of the data.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Coido::read(reader, seed)?)),
};

#[derive(Clone, Copy, Debug)]
enum Method<S = Scorer> {
    Scored(S),
    Random,
    KCenter,
    Full,
}

const OWN: Entry<Method<Balance>> =
    Entry { id: "coido", title: "CoIDO", colour: 6, method: Method::Scored(Balance::Learned) };
const BASELINES: [Entry<Method<Balance>>; 6] = [
    Entry {
        id: "variance",
        title: "CoIDO, variance form",
        colour: 5,
        method: Method::Scored(Balance::LearnedVariance),
    },
    Entry { id: "importance", title: "importance only", colour: 1, method: Method::Scored(Balance::ImportanceOnly) },
    Entry { id: "sum", title: "plain sum", colour: 4, method: Method::Scored(Balance::PlainSum) },
    Entry { id: "random", title: "random", colour: 0, method: Method::Random },
    Entry { id: "k-center", title: "k-center", colour: 2, method: Method::KCenter },
    Entry { id: "full", title: "the full pool", colour: 9, method: Method::Full },
];
const WIDTH: usize = 64;

/// A selection, and what a model learned from it.
#[derive(Clone, Default)]
struct Pick {
    rows: Vec<usize>,
    accuracy: f64,
    coverage: f64,
}

struct Trial {
    /// Without quotas, and with them.
    picks: [Pick; 2],
    scoring: Scoring,
}

type Results = MethodRuns<Method, Trial>;

pub struct Coido {
    material: Material,
    is_redundant: bool,
    clusters: usize,
    budget: usize,
    has_quotas: bool,
    methods: Vec<(Entry<Method<Balance>>, Method)>,
    steps: usize,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    let redundant = json!({"pool": "redundant", "quotas": true, "scorer_inputs": "qualities", "balance_lr": 0.01});
    vec![
        ("fifth", "A fifth of the pool", json!({})),
        ("redundant", "A pool full of copies", redundant),
        (
            "quick",
            "Quick",
            json!({"train_share": 0.15, "epochs": 5, "steps": 30, "baselines": ["random", "k-center"], "seeds": 1}),
        ),
    ]
}

impl Coido {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "fifth")?;
        let material = Material::read(reader, &[DIGITS, BREAST_CANCER], Need::Classes, 0.7234)?;
        let talweg_lab::dataset::DataSize { rows, classes, .. } = material.source.size();
        let size = material.training_rows(rows);
        let pools = Choice::list(&[("plain", "As it is"), ("redundant", "Half copies")]);
        let param = Param::new(
            "pool",
            "Pool",
            "A redundant pool is half noisy copies of the three most typical rows of each class.",
        )
        .main();
        let is_redundant = reader.choice(param, pools, "plain")? == "redundant";
        let param = Param::new("budget", "Budget", "The rows to select; at least one for each class.").main();
        let usual = (size / 5).max(classes).min(size);
        let budget = reader.count(param.number(usual as f64, Range::whole(1, size)))?;
        let has_quotas = reader.flag(
            Param::new("quotas", "Quotas", "Whether each class gets its share of the budget. The table has both.")
                .main(),
            false,
        )?;
        let param =
            Param::new("balance_lr", "Rate of the balance", "At 0.01, CoIDO is much like importance only.").main();
        let balance_lr = reader.number(param.number(0.1, Range::closed(0.0, 10.0).log_slider(0.001, 0.3)))?;
        let inputs = Choice::list(&[("all", "Features and qualities"), ("qualities", "The three qualities")]);
        let param = Param::new(
            "scorer_inputs",
            "The scorer sees",
            "The qualities are a row's cosine to its class, its margin and its sum.",
        )
        .main();
        let sees_features = reader.choice(param, inputs, "all")? == "all";
        let param = Param::new("scorer_share", "Scorer's share", "The part of the pool that the scorer trains on.");
        let share = reader.number(param.number(0.2, Range::closed(0.01, 1.0)))?;
        let epochs = reader
            .count(Param::new("epochs", "Scorer's epochs", "In batches of 32.").number(20.0, Range::whole(1, 200)))?;
        let param =
            Param::new("clusters", "Clusters", "Of the spectral clustering, across which the weights are evened.");
        let clusters = reader.count(param.number((size / 10).clamp(2, 20) as f64, Range::whole(1, size.min(60))))?;
        let param = Param::new("steps", "Steps", "Of the model that is trained on each selection.");
        let steps = reader.count(param.number(500.0, Range::whole(1, 20_000).log_slider(20.0, 3000.0)))?;
        let method = |entry: Entry<Method<Balance>>| match entry.method {
            Method::Scored(balance) => {
                (entry, Method::Scored(Scorer { balance, share, epochs, balance_lr, sees_features }))
            }
            Method::Random => (entry, Method::Random),
            Method::KCenter => (entry, Method::KCenter),
            Method::Full => (entry, Method::Full),
        };
        let baselines =
            Entry::read_baselines(reader, &BASELINES, &["importance", "sum", "random", "k-center", "full"], "")?;
        let methods = [OWN].into_iter().chain(baselines).map(method).collect();
        let seeds = paper::read_seeds(reader, seed, 5)?;
        for key in ["data", "target", "inputs", "train_share"] {
            reader.resets(key, &["budget", "clusters"]);
        }
        reader.resets_later_keys("preset", &["data", "target", "inputs"]);
        Ok(Self { material, is_redundant, clusters, budget, has_quotas, methods, steps, seeds })
    }

    async fn trial(&self, trials: &Trials<'_>, pool: &Pool, method: Method, seed: u64) -> Result<Trial> {
        let [inputs, classes] = pool.examples.widths();
        let size = pool.examples.count;
        let network = Network::new(&[inputs, WIDTH, classes], 2, Activation::Relu, true);
        let scoring = match method {
            Method::Scored(scorer) => scorer.score(trials, &pool.examples, &pool.clusters, &network, seed).await?,
            _ => Scoring { scores: Stream::new(seed, "random pick", &[]).point(size), ..Scoring::default() },
        };
        let optimizer = talweg_perceptron::optimizer(
            &json!({"optimizer": "adam", "lr": 0.01, "schedule": {"kind": "linear"}}),
            self.steps,
        )?;
        let plan = Plan { steps: self.steps, batch: 32, initial: Initial::He, score_intervals: 0 };
        let mut picks = <[Pick; 2]>::default();
        for (index, groups) in [vec![0; size], pool.examples.labels()].iter().enumerate() {
            let quotas = quotas(groups, self.budget).map_err(|error| error.at("budget"))?;
            let rows = match method {
                Method::KCenter => k_center(trials, &pool.rows(), groups, &quotas).await?,
                Method::Full => (0..size).collect(),
                _ => lowest(&scoring.scores, groups, &quotas),
            };
            picks[index] = if rows == picks[0].rows {
                picks[0].clone()
            } else {
                let task = TrainingTask {
                    network: network.clone(),
                    train: pool.examples.subset(&rows),
                    test: pool.test.clone(),
                };
                let accuracy = task.train(trials, &optimizer, plan, seed).await?.outcome().accuracy;
                Pick {
                    accuracy: if scoring.scores[0].is_nan() { f64::NAN } else { accuracy },
                    coverage: pool.coverage(&rows),
                    rows,
                }
            };
        }
        Ok(Trial { picks, scoring })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let methods: Vec<Results> =
            self.methods.iter().map(|(entry, method)| MethodRuns::listed(entry, *method)).collect();
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let data = self.material.load(runner).await?;
        let key = Material::key(runner, &["pool", "clusters"]);
        let pool = async |seed: u64| {
            let name = format!("pool {}", seed - self.seeds[0]);
            runner.stage_by_key(&name, format!("{key}{seed}"), Pool::draw(self, trials, &data, seed)).await
        };
        let first = pool(self.seeds[0]).await?;
        let run = async |method: &Method, seed| self.trial(trials, &*pool(seed).await?, *method, seed).await;
        let show = |methods: &[Results]| self.summary(trials.report(), &data, &first, methods);
        let in_use = format!("{key}{}", runner.key(&["budget", "steps"]));
        let methods = trials.compare(methods, &self.seeds, (&in_use, 3 * self.steps), run, &show).await?;
        let mut report = {
            let mut report = show(&methods);
            report.claims = self.claims(&methods);
            report
        };
        report.figures.push(self.selected_rows(&data, &first, &methods[0].trials[0]));
        Ok(report)
    }
}

impl Experiment for Coido {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "A small scorer learns to weight a batch so that a model's loss is low, and so it gives the hard rows low scores. \
                   Keeping those alone would pile up in a few clusters. CoIDO adds a loss for uneven weights across clusters, and \
                   learns the balance of the two. The scorer trains on a fifth of the pool, and then ranks all of it.",
            formula: &[
                "<mi>L</mi><mo>=</mo><mfrac><msub><mi>L</mi><mi>I</mi></msub><msubsup><mi>σ</mi><mi>I</mi><mn>2</mn></msubsup></mfrac><mo>+</mo><mfrac><msub><mi>L</mi><mi>D</mi></msub><mrow><mn>2</mn><msubsup><mi>σ</mi><mi>D</mi><mn>2</mn></msubsup></mrow></mfrac><mo>+</mo><mi>log</mi><mtext>&#8201;</mtext><msub><mi>σ</mi><mi>I</mi></msub><msub><mi>σ</mi><mi>D</mi></msub>",
            ],
            citation: "Yan, Zhong, Zhu, Gu, Chen and Li, “CoIDO: Efficient Data Selection for Visual Instruction Tuning via Coupled \
                       Importance-Diversity Optimization”, NeurIPS 2025, arXiv 2510.17847.",
            fidelity: "The losses, their gradients and the selection match the authors' code. Its diversity loss is a standard deviation; \
                       the paper's variance is among the baselines. The qualities, networks and rates are ours, and k-means replaces \
                       their discretisation of the spectral clusters. The paper selects data for a model of seven billion weights.",
            tries: vec![
                Shortcut::new("Give each class a quota", json!({"quotas": true})),
                Shortcut::new("Slow the balance down", json!({"balance_lr": 0.01})),
                Shortcut::new("Fill the pool with copies", json!({"preset": "redundant"})),
            ],
        })
    }
}
