//! The `redit` lab: GRPO with and without noise on its rewards.

mod figures;
mod listing;
pub mod method;
pub mod result;
mod studies;

pub(crate) use listing::listing;

use crate::policy::lab::{RATES, STEPS, read_prompt, reference};
use crate::policy::{Rule, Word};
use method::{Course, Dither, Practice};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::random::Distribution;
use talweg_core::report::Report;
use talweg_core::spec::{Choice, Param, Range, Reader, Shortcut};
use talweg_lab::Lab;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::trials::{MethodRuns, Trials};
use talweg_lab::{Experiment, Runner};

pub const LAB: Lab = Lab {
    id: "redit",
    title: "Noise on the reward",
    summary: "GRPO learns nothing from a group of equal rewards. Does a little noise help?",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Redit::read(reader, seed)?)),
};

type Results = MethodRuns<Dither, Course>;

pub struct Redit {
    dither: Dither,
    /// The chance that a token of the reference's lessons is wrong.
    q: f64,
    practice: Practice,
    prompt: Word,
    seeds: Vec<u64>,
}

fn presets() -> Vec<Preset> {
    vec![
        ("warm", "A warm start", json!({})),
        ("rare", "Rare rewards", json!({"q": 0.8})),
        ("unanchored", "Rare rewards, and no KL penalty", json!({"q": 0.8, "beta": 0})),
        ("quick", "Quick", json!({"steps": 30, "seeds": 1})),
    ]
}

impl Redit {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "warm")?;
        let param = Param::new("a", "Dither a", "The noise has the variance a²/3. With 0, ReDit is GRPO.").main();
        let a = reader.number(param.number(0.05, Range::closed(0.0, 100.0).slider(0.0, 1.0)))?;
        let param = Param::new("noise", "Noise", "Its shape.").main();
        let shape =
            reader.choice(param, Choice::list(&[("gaussian", "Gaussian"), ("uniform", "Uniform")]), "gaussian")?;
        let param = Param::new("group", "Group size G", "The responses to each prompt.").main();
        let group = reader.count(param.number(4.0, Range::whole(2, 64).slider(2.0, 16.0)))?;
        let param = Param::new("beta", "KL weight β", "Holds the policy near the reference.").main();
        let beta = reader.number(param.number(0.04, Range::closed(0.0, 100.0).slider(0.0, 0.2)))?;
        let param = Param::new(
            "divide",
            "Divide by the deviation",
            "As GRPO does within each group. It holds for both methods.",
        );
        let divides = reader.flag(param.main(), true)?;
        let param = Param::new(
            "q",
            "Wrong lessons q",
            "The share of random tokens in the answers that the reference imitated.",
        );
        let q = reader.number(param.number(0.4, Range::FRACTION))?;
        let rules = Choice::list(&[("sort", "Sort"), ("reverse", "Reverse"), ("copy", "Copy")]);
        let rule = match reader.choice(Param::new("rule", "Task", "What the right answer is."), rules, "sort")?.as_str()
        {
            "sort" => Rule::Sort,
            "reverse" => Rule::Reverse,
            _ => Rule::Copy,
        };
        let lr = reader.number(Param::new("lr", "Rate", "Of Adam.").number(0.003, RATES))?;
        let steps = reader.count(Param::new("steps", "Steps", "Each has eight groups.").number(500.0, STEPS))?;
        let prompt = read_prompt(reader)?;
        let seeds = paper::read_seeds(reader, seed, 5)?;
        reader.resets_later_keys("preset", &["prompt"]);
        let dither =
            Dither { a, distribution: if shape == "uniform" { Distribution::Uniform } else { Distribution::Normal } };
        Ok(Self { dither, q, practice: Practice { rule, prompts: 8, group, beta, divides, lr, steps }, prompt, seeds })
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let plain = Dither { a: 0.0, distribution: Distribution::Uniform };
        let methods =
            vec![MethodRuns::new("redit", "ReDit", 6, self.dither), MethodRuns::new("grpo", "GRPO", 1, plain)];
        let trials = &Trials::new(runner, 2 * self.seeds.len());
        let key = format!("{:?}{};", self.practice, self.q);
        let run = async |dither: &Dither, seed: u64| {
            let reference = reference(trials, (self.practice.rule, self.q), (seed - self.seeds[0], seed)).await?;
            self.practice.train(trials, &reference, *dither, seed).await
        };
        let show = |methods: &[Results]| self.summary(trials.report(), methods);
        let methods = trials.compare(methods, &self.seeds, (&key, self.practice.steps), run, &show).await?;
        let mut report = show(&methods);
        report.claims = figures::claims(&methods);
        Ok(report)
    }
}

impl Experiment for Redit {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }

    fn paper(&self) -> Option<Paper> {
        Some(Paper {
            idea: "GRPO compares the responses to one prompt with each other, so a group whose rewards are all equal teaches nothing. \
                   ReDit adds a little noise to every reward, and no group is flat any more. But dividing by the group's deviation \
                   blows that noise up to full size, and it carries no information. Where rewards are rare, it can drown them.",
            formula: &[
                "<msub><mover><mi>r</mi><mo>~</mo></mover><mi>i</mi></msub><mo>=</mo><msub><mi>r</mi><mi>i</mi></msub><mo>+</mo><msub><mi>e</mi><mi>i</mi></msub><mtext>,</mtext>",
                "<msub><mi>A</mi><mi>i</mi></msub><mo>=</mo><mfrac><mrow><msub><mover><mi>r</mi><mo>~</mo></mover><mi>i</mi></msub><mo>−</mo><mi>mean</mi><mtext>&#8201;</mtext><mover><mi>r</mi><mo>~</mo></mover></mrow><mrow><mi>std</mi><mtext>&#8201;</mtext><mover><mi>r</mi><mo>~</mo></mover><mo>+</mo><mn>0.0001</mn></mrow></mfrac>",
            ],
            citation: "Wei, Yu, He, Dong, Shu and Yu, “ReDit: Reward Dithering for Improved LLM Policy Optimization”, NeurIPS 2025, \
                       arXiv 2506.18631.",
            fidelity: "The method follows published summaries: the paper's full text and code were not available. GRPO is checked against \
                       TRL 0.17.0. That σ is a/√3, and that a is 0.05, are reconstructions. The paper tunes large language models; this \
                       policy has 9,000 weights and answers with four tokens, on a task of our own.",
            tries: vec![
                Shortcut::new("Make rewards rare", json!({"preset": "rare"})),
                Shortcut::new("Watch GRPO's gradient vanish", json!({"preset": "unanchored"})),
                Shortcut::new("Leave out the division", json!({"divide": false})),
            ],
        })
    }
}
