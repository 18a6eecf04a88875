//! A comparison in pieces that other processes can compute: each optimizer's tuning on each problem, and then each
//! problem's runs on each seed. Put together, they give the report of one process.

use super::cell::{Cell, TuningStage, tuned_optimizer};
use super::{Comparison, LAB, report};
use crate::tuning::{RunEnd, Tuned};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::report::Report;
use talweg_core::spec::Reader;
use talweg_lab::{Prepared, Runner, SentUsage, Stage};

/// Work on the first problem of a spec.
#[derive(Serialize, Deserialize)]
pub enum Piece {
    Tuning { contestant: usize },
    Seed { offset: u64, tuned: Vec<Tuned> },
}

/// What a [`Piece`] has given.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    tuned: Option<Tuned>,
    /// One for each contestant. It is `None` where the seed changes nothing, so that the first seed's stands.
    ends: Vec<Option<RunEnd>>,
    usages: Vec<SentUsage>,
}

pub struct Split {
    comparison: Comparison,
    spec: Value,
}

/// The stage whose output is known.
#[derive(Serialize)]
struct KnownCell<'a> {
    tuned: &'a Tuned,
    ends: Vec<RunEnd>,
}

impl Stage for KnownCell<'_> {
    type Output = Cell;

    async fn compute(&self, _: &Runner<'_>) -> Result<Cell> {
        Ok(Cell { tuned: self.tuned.clone(), ends: self.ends.clone() })
    }
}

fn missing_piece() -> Error {
    Error::Internal("A piece of the comparison is missing.".into())
}

/// The pieces that follow a problem's `tunings`.
pub fn seed_pieces(tunings: &[Outcome], seeds: usize) -> Vec<Piece> {
    let tuned = Vec::from_iter(tunings.iter().filter_map(|outcome| outcome.tuned.clone()));
    (0..seeds as u64).map(|offset| Piece::Seed { offset, tuned: tuned.clone() }).collect()
}

impl Split {
    pub fn new(prepared: &Prepared) -> Result<Self> {
        if prepared.lab.id != LAB.id {
            let message = format!("Only the lab “compare” can be split, and not “{}”.", prepared.lab.id);
            return Err(Error::input(message).at("lab"));
        }
        let spec = prepared.spec.clone();
        let seed = spec["seed"].as_u64().unwrap_or_default();
        Ok(Self { comparison: Comparison::read(&mut Reader::new(&spec, None), seed)?, spec })
    }

    /// For each problem, the spec that its pieces are computed on. It leaves out the other problems' tables.
    pub fn specs(&self) -> Vec<Value> {
        let spec_with = |problem: &Value| {
            let others = self.spec.as_object().into_iter().flatten().filter(|(key, _)| *key != "problems");
            let mut spec: Value = others.map(|(key, value)| (key.clone(), value.clone())).collect();
            spec["problems"] = json!([problem]);
            spec["problem"] = 0.into();
            spec
        };
        self.spec["problems"].as_array().into_iter().flatten().map(spec_with).collect()
    }

    pub fn seeds(&self) -> usize {
        self.comparison.seeds
    }

    /// The first pieces of any problem.
    pub fn tuning_pieces(&self) -> Vec<Piece> {
        (0..self.comparison.contestants.len()).map(|contestant| Piece::Tuning { contestant }).collect()
    }

    pub async fn compute(&self, runner: &Runner<'_>, piece: &Piece) -> Result<Outcome> {
        let Self { comparison, .. } = self;
        let problem = comparison.problems.first().ok_or_else(missing_piece)?;
        let loaded = problem.load_for_runs(runner).await?;
        let mut outcome = Outcome { tuned: None, ends: vec![], usages: vec![] };
        match piece {
            Piece::Tuning { contestant } => {
                let contestant = comparison.contestants.get(*contestant).ok_or_else(missing_piece)?;
                outcome.tuned = Some(TuningStage::new(comparison, problem, &loaded, contestant).compute(runner).await?);
            }
            Piece::Seed { offset, tuned } => {
                for (contestant, tuned) in comparison.contestants.iter().zip(tuned) {
                    let stage = TuningStage::new(comparison, problem, &loaded, contestant);
                    let optimizer = tuned_optimizer(problem, contestant, tuned)?;
                    let is_new = *offset == 0 || problem.is_random_for(contestant);
                    outcome.ends.push(if is_new { Some(stage.run(runner, &optimizer, *offset).await?) } else { None });
                }
            }
        }
        outcome.usages = runner.report().compute.iter().map(SentUsage::from).collect();
        Ok(outcome)
    }

    /// `outcomes` has a list for each problem: its tunings, and then its seeds.
    pub async fn report(&self, runner: &Runner<'_>, outcomes: &[Vec<Outcome>]) -> Result<Report> {
        let loaded = self.comparison.load_problems(runner).await?;
        let contestants = self.comparison.contestants.len();
        let mut cells = Vec::new();
        for outcomes in outcomes {
            let (tunings, seeds) = outcomes.split_at_checked(contestants).ok_or_else(missing_piece)?;
            for (contestant, tuning) in tunings.iter().enumerate() {
                let end_of = |seed: &Outcome| seed.ends.get(contestant).copied().flatten();
                let first = seeds.first().and_then(end_of).ok_or_else(missing_piece)?;
                let ends = seeds.iter().map(|seed| end_of(seed).unwrap_or(first)).collect();
                let tuned = tuning.tuned.as_ref().ok_or_else(missing_piece)?;
                cells.push(runner.stage(&format!("cell {}", cells.len()), KnownCell { tuned, ends }).await?);
            }
            for usage in outcomes.iter().flat_map(|outcome| &outcome.usages) {
                runner.note(usage.clone().into());
            }
        }
        Ok(report::build(runner, &self.comparison, &loaded, &cells))
    }
}
