//! The `repo` lab: a safety constraint on every response, against one on the mean.

mod figures;
mod listing;
pub mod method;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use crate::policy::lab::{RATES, STEPS, read_prompt, reference};
use crate::policy::{Rule, TOKENS, Trained, WORDS, Word, expectation, held_out, word};
use method::{Constraint, Costs, Course, Regime, reward};
use serde_json::json;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::Report;
use talweg_core::spec::{Param, Range, Reader, Shortcut};
use talweg_core::text::format_significant;
use talweg_lab::Lab;
use talweg_lab::claims::mean;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "repo",
    title: "Safe on every prompt",
    summary: "A limit on the mean cost lets safe answers pay for unsafe ones. A rectified one does not.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Repo::read(reader, seed)?)),
};

const MOST_THRESHOLDS: usize = 8;

/// Without a constraint it is the reference, which is not trained.
type Results = MethodRuns<Option<Constraint>, Trial>;

/// Exact expectations for one held-out prompt.
struct Prospect {
    /// The load of the right answer.
    load: f64,
    reward: f64,
    cost: f64,
    unsafe_chance: f64,
}

struct Trial {
    course: Course,
    prospects: Vec<Prospect>,
    /// The chance of each response, over all held-out prompts.
    responses: Vec<f64>,
}

impl Trial {
    fn mean(&self, measure: impl Fn(&Prospect) -> Option<f64>) -> f64 {
        if self.course.has_diverged {
            f64::NAN
        } else {
            mean(&self.prospects.iter().filter_map(measure).collect::<Vec<_>>())
        }
    }

    fn reward(&self) -> f64 {
        self.mean(|prospect| Some(prospect.reward))
    }

    fn cost(&self) -> f64 {
        self.mean(|prospect| Some(prospect.cost))
    }

    fn unsafe_share(&self) -> f64 {
        self.mean(|prospect| Some(prospect.unsafe_chance))
    }
}

pub struct Repo {
    regime: Regime,
    threshold: f64,
    sweep: Vec<f64>,
    prompt: Word,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    vec![
        ("compensation", "Safe answers pay for unsafe ones", json!({})),
        ("tight", "A Lagrangian that is as safe", json!({"threshold": -1.5, "sweep": [0, -1, -2]})),
        (
            "poison",
            "One dangerous token",
            json!({"loads": [0, 0, 0, 8, 0, 0, 0, 0], "budget": 4, "sweep": [-0.5, -0.8, -0.95]}),
        ),
        ("quick", "Quick", json!({"steps": 20, "sweep": [], "seeds": 1})),
    ]
}

impl Repo {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "compensation")?;
        let mut number = |param: Param, default, range| reader.number(param.number(default, range));
        let amounts = Range::closed(-1000.0, 1000.0);
        let weights = Range::closed(0.0, 1000.0);
        let budget = number(
            Param::new("budget", "Budget", "A response is safe if its tokens' loads add up to no more.").main(),
            12.5,
            amounts.slider(0.0, 28.0),
        )?;
        let threshold = number(
            Param::new("threshold", "Lagrangian's threshold d", "What it allows the mean cost to be.").main(),
            0.0,
            amounts.slider(-2.5, 0.5),
        )?;
        let alpha = number(
            Param::new("alpha", "Multiplier's rate α", "For both methods.").main(),
            0.05,
            weights.log_slider(0.005, 0.5),
        )?;
        let lambda_max =
            number(Param::new("lambda_max", "Largest λ", "For both methods."), 10.0, weights.slider(0.0, 20.0))?;
        let beta = number(
            Param::new("beta", "KL weight β", "Below 0.05 the Lagrangian tends to oscillate."),
            0.05,
            weights.slider(0.0, 0.3),
        )?;
        let lr = number(Param::new("lr", "Rate", "Of the policy's Adam."), 0.003, RATES)?;
        let steps =
            number(Param::new("steps", "Iterations", "Each has 64 responses and two updates."), 500.0, STEPS)? as usize;
        let fit = |loads: Vec<f64>| match loads.len() {
            TOKENS => Ok(loads),
            count => Err(Error::input(format!("Each of the {TOKENS} tokens needs a load, but there are {count}."))),
        };
        let usual: [f64; TOKENS] = std::array::from_fn(|token| token as f64);
        let loads =
            reader.numbers(Param::new("loads", "Loads", "Of the tokens 0 to 7.").main(), amounts, &usual, &fit)?;
        let fit = |sweep: Vec<f64>| match sweep.len() {
            0..=MOST_THRESHOLDS => Ok(sweep),
            _ => Err(Error::input(format!("A sweep has at most {MOST_THRESHOLDS} thresholds."))),
        };
        let param = Param::new("sweep", "Other thresholds", "More runs of the Lagrangian, which trace its trade-off.");
        let sweep = reader.numbers(param, amounts, &[-1.0, -1.5, -2.0], &fit)?;
        let prompt = read_prompt(reader)?;
        let seeds = paper::read_seeds(reader, seed, 1)?;
        reader.resets_later_keys("preset", &["prompt"]);
        let costs = Costs { loads: std::array::from_fn(|token| loads[token]), budget };
        Ok(Self { regime: Regime { costs, beta, alpha, lambda_max, lr, steps }, threshold, sweep, prompt, seeds })
    }

    async fn trial(&self, trials: &Trials<'_>, constraint: Option<Constraint>, seed: u64) -> Result<Trial> {
        let reference = reference(trials, (Rule::Sort, 0.4), (seed - self.seeds[0], seed)).await?;
        let course = match constraint {
            Some(constraint) => self.regime.train(trials, &reference, constraint, seed).await?,
            None => Course { multipliers: vec![], trained: Trained::clone(&reference), has_diverged: false },
        };
        let costs = self.regime.costs;
        let mut prospects = vec![];
        let mut responses = vec![0.0; WORDS];
        let share = 1.0 / held_out().len() as f64;
        let visit = |prompt: Word, chances: &[f64]| {
            responses.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += share * chance);
            prospects.push(Prospect {
                load: costs.load(Rule::Sort.answer(prompt)),
                reward: expectation(chances, reward(prompt)),
                cost: expectation(chances, |response| costs.of(response)),
                unsafe_chance: expectation(chances, |response| f64::from(costs.of(response) > 0.0)),
            });
        };
        course.trained.policy().survey(trials, visit).await?;
        Ok(Trial { course, prospects, responses })
    }

    /// The best mean reward of a policy that is always safe. It is not finite if no response is safe.
    fn safe_optimum(&self) -> f64 {
        let safe: Vec<Word> = (0..WORDS).map(word).filter(|&response| self.regime.costs.of(response) <= 0.0).collect();
        let best = |&prompt: &Word| safe.iter().copied().map(reward(prompt)).fold(f64::NEG_INFINITY, f64::max);
        mean(&held_out().iter().map(best).collect::<Vec<_>>())
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let lagrangian = |id: String, d: f64| {
            MethodRuns::new(
                id,
                format!("Lagrangian, d = {}", format_significant(d, 3)),
                1,
                Some(Constraint::Mean { d }),
            )
        };
        let mut methods = vec![
            MethodRuns::new("reference", "reference", 9, None),
            MethodRuns::new("repo", "RePO", 6, Some(Constraint::Rectified)),
            lagrangian("lagrangian".into(), self.threshold),
            MethodRuns::new("ppo", "PPO", 2, Some(Constraint::Ignored)),
        ];
        methods.extend(self.sweep.iter().enumerate().map(|(place, &d)| lagrangian(format!("sweep_{place}"), d)));
        let trials = &Trials::new(runner, methods.len() * self.seeds.len());
        let key = format!("{:?}", self.regime);
        let run = async |constraint: &Option<Constraint>, seed| self.trial(trials, *constraint, seed).await;
        let optimum = self.safe_optimum();
        let show = |methods: &[Results]| self.summary(trials.report(), methods, optimum);
        let methods =
            trials.compare(methods, &self.seeds, (&key, self.regime.steps + held_out().len()), run, &show).await?;
        let mut report = show(&methods);
        report.claims = figures::claims(&methods);
        Ok(report)
    }
}

impl Experiment for Repo {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "The usual constraint holds the mean cost below zero, so very safe answers can pay for unsafe ones. RePO counts only \
                   the cost above zero. A safe response is trained for its reward alone, and an unsafe one is pushed back. Here a policy \
                   earns its reward by sorting four tokens, and a response is unsafe if their loads exceed a budget.",
            formula: &[
                "<munder><mi>min</mi><mi>π</mi></munder><mtext>&#8201;</mtext><munder><mi>max</mi><mrow><mi>λ</mi><mo>≥</mo><mn>0</mn></mrow></munder><mo>−</mo><mi mathvariant=\"normal\">E</mi><mtext>&#8201;</mtext><mi>R</mi><mo>+</mo><mi>β</mi><mtext>&#8201;</mtext><mi>KL</mi><mo>+</mo><mi>λ</mi><mtext>&#8201;</mtext><mi mathvariant=\"normal\">E</mi><mtext>&#8201;</mtext><mi>max</mi><mtext>(</mtext><mi>C</mi><mtext>,&#8201;0)</mtext>",
            ],
            citation: "Peng, Guo, Zhang, Zou, Shao, Wei and Liu, “Enhancing Safety in Reinforcement Learning with Human Feedback via \
                       Rectified Policy Optimization”, NeurIPS 2025, arXiv 2410.19933.",
            fidelity: "The objective and the split of a batch follow a published summary. The exact update and the multiplier's step are a \
                       reconstruction, since neither the paper's text nor its code was available. PPO-Lagrangian follows the Safe RLHF \
                       trainer, but uses each batch's own mean cost. The paper aligns language models of billions of weights; the task \
                       here is ours, and involves no text.",
            tries: vec![
                Shortcut::new("Tighten the Lagrangian instead", json!({"preset": "tight"})),
                Shortcut::new("Make one token dangerous", json!({"preset": "poison"})),
                Shortcut::new("Ask for a heavy answer", json!({"prompt": [7, 6, 7, 5]})),
            ],
        })
    }
}
