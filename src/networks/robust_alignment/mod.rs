//! The `robust-alignment` lab: preferences of which many come from a biased judge.

mod figures;
mod listing;
pub mod method;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use crate::policy::lab::{RATES, STEPS, read_prompt, reference};
use crate::policy::{LENGTH, Policy, Rule, Trained, Word, expectation, held_out, matches};
use method::{Mixture, Objective, Pair, Preferences, SLIPS, Weighing, tics};
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::random::Stream;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Param, Prominence, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "robust-alignment",
    title: "Preferences from a biased judge",
    summary: "A classifier says which pairs to trust, and a robust loss favours the hard ones among them.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Alignment::read(reader, seed)?)),
};

const OWN: Entry<()> = Entry { id: "dora", title: "DoRA", colour: 6, method: () };
const BASELINES: [Entry<()>; 4] = [
    Entry { id: "dpo", title: "DPO", colour: 1, method: () },
    Entry { id: "reweighting", title: "re-weighting", colour: 5, method: () },
    Entry { id: "robust", title: "robust only", colour: 4, method: () },
    Entry { id: "trusted", title: "trusted only", colour: 2, method: () },
];
/// The first seed's runs are sampled so many times along the way.
const SAMPLINGS: usize = 30;

#[derive(Clone, Copy, Debug)]
struct Method {
    objective: Objective,
    lr: f64,
    is_trusted_only: bool,
}

type Results = MethodRuns<Method, Trial>;

/// A pair of a batch, as one method weighs it.
struct Weighed {
    loss: f64,
    h: f64,
    weight: f64,
    is_synthetic: bool,
}

/// A step, with the sampled shares of right tokens and of tics after it.
struct Glimpse {
    step: usize,
    shares: [f64; 2],
    batch: Vec<Weighed>,
}

struct Trial {
    /// The exact shares of right tokens and of tics.
    shares: [f64; 2],
    glimpses: Vec<Glimpse>,
    /// How well h tells the pool's sources apart.
    auc: f64,
    trained: Trained,
}

pub struct Alignment {
    mixture: Mixture,
    methods: Vec<(Entry<()>, Method)>,
    steps: usize,
    /// The id of the method whose batch is drawn.
    inspected: String,
    prompt: Word,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    vec![
        ("default", "The same settings for all", json!({})),
        (
            "tuned",
            "Each method tuned",
            json!({"beta": 0.5, "dpo_lr": 0.003, "dpo_beta": 2, "trusted_lr": 0.0003, "trusted_beta": 0.1}),
        ),
        ("clean", "No synthetic pairs", json!({"synthetic": 0})),
        ("quick", "Quick", json!({"steps": 20, "baselines": ["dpo"], "seeds": 1})),
    ]
}

/// The chance that a human pair has a higher h than a synthetic one.
fn auc(pool: &[Pair]) -> f64 {
    let [human, synthetic] = [false, true]
        .map(|source| pool.iter().filter(|pair| pair.is_synthetic == source).map(|pair| pair.h).collect::<Vec<_>>());
    let wins = |h: &f64| synthetic.iter().map(|other| f64::from(h > other) + 0.5 * f64::from(h == other)).sum::<f64>();
    human.iter().map(wins).sum::<f64>() / (human.len() * synthetic.len()) as f64
}

/// The shares of a response's tokens that are right, and that are tics.
fn shares(right: Word, response: Word) -> [f64; 2] {
    [matches(response, right), tics(response)].map(|count| count / LENGTH as f64)
}

fn sampled_shares(policy: Policy, seed: u64) -> [f64; 2] {
    let exchanges = policy.sample(&held_out(), &mut Stream::new(seed, "glimpse", &[]));
    let all = || exchanges.iter().map(|exchange| shares(Rule::Sort.answer(exchange.prompt), exchange.response));
    [0, 1].map(|measure| all().map(|shares| shares[measure]).sum::<f64>() / exchanges.len() as f64)
}

impl Alignment {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "default")?;
        let mut number = |param: Param, default, range| reader.number(param.number(default, range));
        let betas = Range::closed(0.0, 100.0).log_slider(0.03, 3.0);
        let synthetic =
            number(Param::new("synthetic", "Synthetic share", "Of the 2,048 pairs.").main(), 0.6, Range::FRACTION)?;
        let bias = number(
            Param::new("bias", "Judge's bias", "What a 7 is worth to the synthetic judge. A right token is worth 1.")
                .main(),
            2.0,
            Range::closed(-100.0, 100.0).slider(0.0, 4.0),
        )?;
        let trusted = number(
            Param::new("trusted", "Trusted pairs", "Human pairs that train the classifier.").main(),
            256.0,
            Range::whole(1, 10_000).log_slider(8.0, 2048.0),
        )? as usize;
        let beta = number(
            Param::new("beta", "Margin's scale β", "The larger it is, the sooner a pair is satisfied.").main(),
            0.1,
            betas,
        )?;
        let lambda = number(
            Param::new("lambda", "Adversary's price λ", "The smaller it is, the more the hardest pairs count.").main(),
            1.0,
            Range::closed(1e-6, 1e9).log_slider(0.1, 10.0),
        )?;
        let lr = number(Param::new("lr", "Rate", "Of Adam."), 0.001, RATES)?;
        let same = "Unless the experiment tunes it, the same as for the others.";
        let dpo = (
            number(Param::new("dpo_lr", "Plain DPO's rate", same), lr, RATES)?,
            number(Param::new("dpo_beta", "Plain DPO's β", same), beta, betas)?,
        );
        let alone = (
            number(Param::new("trusted_lr", "Trusted only's rate", same), lr, RATES)?,
            number(Param::new("trusted_beta", "Trusted only's β", same), beta, betas)?,
        );
        let steps = number(Param::new("steps", "Steps", "Each has 64 pairs."), 300.0, STEPS)? as usize;
        reader.resets("lr", &["dpo_lr", "trusted_lr"]);
        reader.resets("beta", &["dpo_beta", "trusted_beta"]);

        let method = |entry: Entry<()>| {
            let (is_calibrated, is_robust, (lr, beta)) = match entry.id {
                "dpo" => (false, false, dpo),
                "trusted" => (false, false, alone),
                id => (id != "robust", id != "reweighting", (lr, beta)),
            };
            let objective = Objective { is_calibrated, lambda: is_robust.then_some(lambda), beta };
            (entry, Method { objective, lr, is_trusted_only: entry.id == "trusted" })
        };
        let baselines = Entry::read_baselines(reader, &BASELINES, &BASELINES.map(|entry| entry.id), "")?;
        let methods: Vec<_> = [OWN].into_iter().chain(baselines).map(method).collect();
        let options = methods
            .iter()
            .filter(|(_, method)| !method.is_trusted_only)
            .map(|(entry, _)| Choice::new(entry.id, entry.title));
        let param = Param::new("inspect", "Method", "Whose batch is drawn.").shown(Prominence::Figure);
        let inspected = reader.choice(param, options.collect(), OWN.id)?;
        reader.resets("baselines", &["inspect"]);
        let prompt = read_prompt(reader)?;
        let seeds = paper::read_seeds(reader, seed, 1)?;
        reader.resets_later_keys("preset", &["prompt"]);
        Ok(Self { mixture: Mixture { synthetic, bias, trusted }, methods, steps, inspected, prompt, seeds })
    }

    async fn ground(&self, trials: &Trials<'_>, seed: u64) -> Result<(Arc<Trained>, Arc<Preferences>)> {
        let place = seed - self.seeds[0];
        let reference = reference(trials, (Rule::Sort, SLIPS), (place, seed)).await?;
        let name = format!("preferences {place}");
        let key = format!("{:?}{seed}", self.mixture);
        let preferences =
            trials.runner.stage_by_key(&name, key, self.mixture.gather(trials, reference.policy(), seed)).await?;
        Ok((reference, preferences))
    }

    async fn trial(
        &self,
        trials: &Trials<'_>,
        Method { objective, lr, is_trusted_only }: Method,
        seed: u64,
    ) -> Result<Trial> {
        let (reference, preferences) = self.ground(trials, seed).await?;
        let pairs = if is_trusted_only { &preferences.trusted } else { &preferences.pool };
        let mut step = 0_usize;
        let mut glimpses = vec![];
        let observe = &mut |batch: &[Pair], Weighing { pair_losses, weights, .. }: Weighing, policy: Policy| {
            step += 1;
            if seed == self.seeds[0]
                && (step == 1 || step == self.steps || step.is_multiple_of(self.steps.div_ceil(SAMPLINGS)))
            {
                let weighed = |(i, pair): (usize, &Pair)| Weighed {
                    loss: pair_losses[i],
                    h: pair.h,
                    weight: weights[i],
                    is_synthetic: pair.is_synthetic,
                };
                glimpses.push(Glimpse {
                    step,
                    shares: sampled_shares(policy, seed),
                    batch: batch.iter().enumerate().map(weighed).collect(),
                });
            }
        };
        let (trained, has_diverged) =
            objective.train(trials, (&reference, pairs), (lr, self.steps), seed, observe).await?;
        let mut sums = [0.0; 2];
        let count = held_out().len() as f64;
        let visit = |prompt: Word, chances: &[f64]| {
            let right = Rule::Sort.answer(prompt);
            sums =
                [0, 1].map(|measure| sums[measure] + expectation(chances, |response| shares(right, response)[measure]));
        };
        trained.policy().survey(trials, visit).await?;
        let shares = sums.map(|sum| if has_diverged { f64::NAN } else { sum / count });
        Ok(Trial { shares, glimpses, auc: auc(&preferences.pool), trained })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let methods: Vec<Results> =
            self.methods.iter().map(|(entry, method)| MethodRuns::listed(entry, *method)).collect();
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let (reference, preferences) = self.ground(trials, self.seeds[0]).await?;
        let key = format!("{:?}{};{};", self.mixture, self.steps, self.seeds[0]);
        let run = async |method: &Method, seed| self.trial(trials, *method, seed).await;
        let show = |methods: &[Results]| self.summary(trials.report(), &reference, &preferences.pool, methods);
        let methods = trials.compare(methods, &self.seeds, (&key, self.steps + held_out().len()), run, &show).await?;
        let mut report = show(&methods);
        report.claims = figures::claims(&methods);
        Ok(report)
    }
}

impl Experiment for Alignment {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "Many preferences come from a synthetic judge, and this one likes its own tic, the token 7. A classifier scores how \
                   human each pair looks, as h. DoRA then lets an adversary shift weight to the pairs with the largest h times loss: hard \
                   pairs count for more, but only if they look like the target. It is far less sensitive to β than DPO; once every \
                   method is tuned, little of its lead is left.",
            formula: &[
                "<mi>L</mi><mo>=</mo><mi>λ</mi><mtext>&#8201;</mtext><mi>log</mi><mtext>&#8201;</mtext><mfrac><mn>1</mn><mi>B</mi></mfrac><munder><mo>∑</mo><mi>i</mi></munder><mi>exp</mi><mtext>&#8201;</mtext><mfrac><mrow><msub><mi>h</mi><mi>i</mi></msub><msub><mi>ℓ</mi><mi>i</mi></msub></mrow><mi>λ</mi></mfrac>",
            ],
            citation: "Zhu, Liu, Fu, Zhang and Mao, “Leveraging Robust Optimization for LLM Alignment under Distribution Shifts”, NeurIPS \
                       2025, arXiv 2504.05831. This DoRA is not the low-rank adapter.",
            fidelity: "The formulas follow a detailed summary of the paper, and the DPO loss is checked against TRL 0.17.0. The place of the \
                       stabiliser in h, one classifier for both responses, and the objective per batch are reconstructions. The paper aligns \
                       models of 7 and 8 billion weights. The task here is ours, and its “human” pairs are simulated too. A prototype chose the tuned \
                       settings on other seeds, from the same nine for every method.",
            tries: vec![
                Shortcut::new("Tune every method", json!({"preset": "tuned"})),
                Shortcut::new("Trust only 16 pairs", json!({"trusted": 16})),
                Shortcut::new("Remove the synthetic pairs", json!({"preset": "clean"})),
            ],
        })
    }
}
