//! The `sdpgo` lab: self-distillation against noisy labels.

mod figures;
mod listing;
pub mod method;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use method::{Distiller, Milestone, Schooling};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::input::Dataset;
use talweg_core::random::Stream;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Param, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::dataset::{BREAST_CANCER, Need};
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::Examples;
use talweg_perceptron::setup::DIGITS;
use talweg_perceptron::split::{Material, Split};

pub const LAB: Lab = Lab {
    id: "sdpgo",
    title: "Learn from the last batch",
    summary: "A network distils itself from one step ago, through the features that its gradient finds important.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Sdpgo::read(reader, seed)?)),
};

const OWN: Entry<()> = Entry { id: "sdpgo", title: "SDPGO", colour: 6, method: () };
const BASELINES: [Entry<()>; 3] = [
    Entry { id: "plain", title: "plain", colour: 1, method: () },
    Entry { id: "smoothing", title: "label smoothing", colour: 4, method: () },
    Entry { id: "dlb", title: "DLB", colour: 2, method: () },
];
/// The first seed's runs are scored so many times along the way, and the others only at their end.
const SCORINGS: usize = 20;
/// And so many of their steps are kept to be taken apart.
const GLIMPSES: usize = 60;

/// With its rate.
type Method = (Distiller, f64);
type Results = MethodRuns<Method, Trial>;

/// One step taken apart.
struct Glimpse {
    epoch: usize,
    importances: Vec<f64>,
    weights: Vec<f64>,
    /// One repeated row, with a wrong label if there is one: its true and its given class, and the two distributions.
    classes: [usize; 2],
    teacher: Vec<f64>,
    student: Vec<f64>,
}

#[derive(Default)]
struct Trial {
    /// The epoch, the test accuracy, and the share of the wrong labels that the network repeats.
    scores: Vec<[f64; 3]>,
    glimpses: Vec<Glimpse>,
    /// For every row, on the first seed.
    predictions: Vec<usize>,
    has_diverged: bool,
}

impl Trial {
    fn last(&self, measure: usize) -> f64 {
        self.scores.last().filter(|_| !self.has_diverged).map_or(f64::NAN, |score| score[measure])
    }

    fn accuracy(&self) -> f64 {
        self.last(1)
    }

    fn memorised(&self) -> f64 {
        self.last(2)
    }
}

pub struct Sdpgo {
    material: Material,
    noise: f64,
    lambda: f64,
    schooling: Schooling,
    methods: Vec<(Entry<()>, Method)>,
    seeds: Vec<u64>,
}

/// A prototype chose the tuned settings on two other seeds, with the same grid of rates for every method.
fn presets() -> Vec<Preset> {
    vec![
        ("noisy", "Noisy labels, one rate for all", json!({})),
        ("tuned", "Noisy labels, each method tuned", json!({"lr": 0.03, "plain_lr": 0.01, "alpha": 3, "epsilon": 0.3})),
        (
            "clean",
            "Clean labels, each method tuned",
            json!({"noise": 0, "plain_lr": 0.3, "smoothing_lr": 0.2, "epsilon": 0.3}),
        ),
        ("quick", "Quick", json!({"epochs": 4, "width": 16, "seeds": 1})),
    ]
}

impl Sdpgo {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "noisy")?;
        let material = Material::read(reader, &[DIGITS, BREAST_CANCER], Need::Classes, 0.285)?;
        let mut number = |param: Param, default, range| reader.number(param.number(default, range));
        let rates = Range::closed(0.0, 100.0).log_slider(0.003, 1.0);
        let weights = Range::closed(0.0, 1000.0);
        let param =
            Param::new("noise", "Label noise", "The chance that a training label is changed to another class.").main();
        let noise = number(param, if material.source.is_own() { 0.0 } else { 0.3 }, Range::FRACTION.slider(0.0, 0.8))?;
        let lambda = number(
            Param::new("lambda", "Threshold λ", "A feature less important than this gets no weight.").main(),
            0.5,
            weights.slider(0.0, 2.0),
        )?;
        let alpha = number(
            Param::new("alpha", "Distillation α", "The weight of the KL term, also for DLB.").main(),
            1.0,
            weights.slider(0.0, 4.0),
        )?;
        let tau = number(
            Param::new("tau", "Temperature τ", "Softens teacher and student.").main(),
            3.0,
            Range::closed(0.01, 100.0).slider(1.0, 8.0),
        )?;
        let lr = number(
            Param::new("lr", "Rate", "It falls tenfold after half of the epochs, and again after three quarters.")
                .main(),
            0.1,
            rates,
        )?;
        let plain_lr = number(Param::new("plain_lr", "Plain training's rate", "By default the same."), lr, rates)?;
        let smoothing_lr =
            number(Param::new("smoothing_lr", "Label smoothing's rate", "By default the same."), lr, rates)?;
        let epsilon = number(
            Param::new("epsilon", "Smoothing ε", "The share of each label that is spread over all classes."),
            0.1,
            Range::FRACTION,
        )?;
        let jitter = number(
            Param::new("jitter", "Augmentation", "The deviation of the noise on every input."),
            0.1,
            weights.slider(0.0, 0.5),
        )?;
        let epochs = number(
            Param::new("epochs", "Epochs", "In batches of 32 fresh and 32 repeated rows."),
            60.0,
            Range::whole(1, 1000).slider(4.0, 120.0),
        )? as usize;
        let width =
            number(Param::new("width", "Features", "The width of the hidden layer."), 128.0, Range::whole(1, 512))?
                as usize;
        reader.resets("lr", &["plain_lr", "smoothing_lr"]);
        reader.resets("data", &["noise"]);

        let own = Distiller { alpha, tau, lambda: Some(lambda), epsilon: 0.0 };
        // What a method does not read stays out of its stages' keys.
        let plain = Distiller { alpha: 0.0, tau: 1.0, lambda: None, epsilon: 0.0 };
        let method = |entry: Entry<()>| match entry.id {
            "plain" => (entry, (plain, plain_lr)),
            "smoothing" => (entry, (Distiller { epsilon, ..plain }, smoothing_lr)),
            "dlb" => (entry, (Distiller { lambda: None, ..own }, lr)),
            _ => (entry, (own, lr)),
        };
        let baselines = Entry::read_baselines(reader, &BASELINES, &["plain", "smoothing", "dlb"], "")?;
        let methods = [OWN].into_iter().chain(baselines).map(method).collect();
        let seeds = paper::read_seeds(reader, seed, 5)?;
        reader.resets_later_keys("preset", &["data", "target", "inputs", "train_share"]);
        Ok(Self { material, noise, lambda, schooling: Schooling { width, epochs, lr, jitter }, methods, seeds })
    }

    /// The training rows' labels after the noise.
    fn given_labels(&self, Split { data, train, .. }: &Split, seed: u64) -> Vec<usize> {
        let mut stream = Stream::new(seed, "label noise", &[]);
        let classes = data.classes.len();
        let label = |&row: &usize| {
            let is_changed = stream.uniform() < self.noise;
            let step = 1 + stream.below(classes - 1);
            (data.targets[row] as usize + if is_changed { step } else { 0 }) % classes
        };
        train.iter().map(label).collect()
    }

    async fn trial(&self, trials: &Trials<'_>, data: &Dataset, (distiller, lr): Method, seed: u64) -> Result<Trial> {
        let split = self.material.split(data, seed, &|_| false)?;
        let [clean, test] = split.examples();
        let given = self.given_labels(&split, seed);
        let classes = data.classes.len();
        let targets =
            given.iter().flat_map(|&label| (0..classes).map(move |class| f64::from(class == label))).collect();
        let truth = clean.labels();
        let train = Examples { targets, ..clean };
        let wrong: Vec<usize> = (0..train.count).filter(|&row| given[row] != truth[row]).collect();
        let mut trial = Trial::default();
        let mut epoch = 0_usize;
        let epochs = self.schooling.epochs;
        let is_first = seed == self.seeds[0];
        let observe = &mut |Milestone { network, weights, insight, repeated }: Milestone| {
            let is_due = |count: usize| epoch == epochs || (is_first && epoch.is_multiple_of(epochs.div_ceil(count)));
            if is_due(SCORINGS) {
                let answers = network.classify(weights, &train.inputs);
                let memorised =
                    wrong.iter().filter(|&&row| answers[row] == given[row]).count() as f64 / wrong.len() as f64;
                trial.scores.push([epoch as f64, network.score(weights, &test).accuracy, memorised]);
            }
            if is_first && is_due(GLIMPSES) && !insight.importances.is_empty() {
                let place = repeated.iter().position(|&row| given[row] != truth[row]).unwrap_or(0);
                let [teacher, student] =
                    [&insight.teacher, &insight.student].map(|all| all[place * classes..][..classes].to_vec());
                let importances = insight.importances.clone();
                let weights = insight.weights.clone();
                let classes = [truth[repeated[place]], given[repeated[place]]];
                trial.glimpses.push(Glimpse { epoch, importances, weights, classes, teacher, student });
            }
            if is_first && epoch == epochs {
                trial.predictions = network.classify(weights, &split.data.rows.concat());
            }
            epoch += 1;
        };
        let has_diverged = Schooling { lr, ..self.schooling }.train(trials, distiller, &train, seed, observe).await?;
        Ok(Trial { has_diverged, ..trial })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let methods: Vec<Results> =
            self.methods.iter().map(|(entry, method)| MethodRuns::listed(entry, *method)).collect();
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let data = self.material.load(runner).await?;
        let key = Material::key(runner, &["seed", "noise", "jitter", "epochs", "width"]);
        let steps = self.schooling.epochs * Schooling::steps_per_epoch(self.material.training_rows(data.rows.len()));
        let run = async |method: &Method, seed| self.trial(trials, &data, *method, seed).await;
        let show = |methods: &[Results]| self.summary(trials.report(), &data.classes, methods);
        let methods = trials.compare(methods, &self.seeds, (&key, steps), run, &show).await?;
        let mut report = {
            let mut report = show(&methods);
            report.claims = figures::claims(&methods);
            report
        };
        report
            .figures
            .extend(self.predictions(&self.material.split(&data, self.seeds[0], &|_| false)?, &methods[0].trials[0]));
        Ok(report)
    }
}

impl Experiment for Sdpgo {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "Half of each batch repeats the one before, and the network is asked to agree with what it said a step ago. That \
                   steadies it against wrong labels, and needs no second network. SDPGO makes both predictions through weighted \
                   features: the gradient says how important each one is, and a soft threshold drops the least important.",
            formula: &[
                "<mi>w</mi><mo>∝</mo><mi>max</mi><mtext>(</mtext><mover><mi>a</mi><mo>^</mo></mover><mo>−</mo><mi>λ</mi><mtext>,&#8201;0),</mtext>",
                "<mi>L</mi><mo>=</mo><mi>CE</mi><mo>+</mo><mi>α</mi><msup><mi>τ</mi><mn>2</mn></msup><mtext>&#8201;</mtext><mi>KL</mi><mtext>(</mtext><msub><mi>p</mi><mrow><mi>t</mi><mo>−</mo><mn>1</mn></mrow></msub><mtext>&#8201;‖&#8201;</mtext><msub><mi>p</mi><mi>t</mi></msub><mtext>)</mtext>",
            ],
            citation: "“SDPGO: Efficient Self-Distillation Training Meets Proximal Gradient Optimization”, NeurIPS 2025, OpenReview \
                       pbokMgz8e1. DLB is from Shen et al., CVPR 2022, arXiv 2203.16172.",
            fidelity: "A reconstruction from the abstract: neither the paper's text nor its code was available. The loop and the KL term \
                       follow DLB. The importance, the threshold and the way in which the weights enter are ours, so these numbers \
                       describe our version and not the authors'. The paper trains large vision networks; this one has a single hidden layer.",
            tries: vec![
                Shortcut::new("Tune every method", json!({"preset": "tuned"})),
                Shortcut::new("Use clean labels", json!({"preset": "clean"})),
                Shortcut::new("Keep only the top features", json!({"lambda": 1.2})),
            ],
        })
    }
}
