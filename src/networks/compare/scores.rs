//! The cells that are finished, as gaps and standings.

use super::Comparison;
use super::cell::{Cell, tuned_optimizer};
use super::contestant::Contestant;
use super::problem::{Loaded, Objective, Problem};
use super::result::CompareVerdict;
use talweg_core::optim::Optimizer;
use talweg_core::scalar::extent;
use talweg_lab::Staged;
use talweg_lab::charts::counted;
use talweg_lab::repeats::{Floor, Standing, Summary};

pub(super) struct Score<'a> {
    pub contestant: &'a Contestant,
    pub cell: &'a Cell,
    /// As it was tuned.
    pub optimizer: Optimizer,
    pub summary: Summary,
    /// That of the run in focus against this one, once both are there.
    pub standing: Option<Standing>,
}

pub(super) struct ScoreRow<'a> {
    pub problem: &'a Problem,
    pub floor: Floor,
    /// Of the first contestants, while the others are under way.
    pub scores: Vec<Score<'a>>,
    pub is_complete: bool,
}

fn floor_of(problem: &Problem, loaded: &Loaded, cells: &[Staged<Cell>]) -> Floor {
    let (Objective::Formula { landscape, .. }, Loaded::Formula(minimum)) = (&problem.objective, loaded) else {
        return Floor::ZERO;
    };
    let [lowest, _] = extent(cells.iter().flat_map(|cell| [cell.losses(), cell.tuned.loss.clone()].concat()));
    Floor::new(*minimum, landscape.problem.loss(&landscape.problem.start), lowest)
}

impl<'a> ScoreRow<'a> {
    fn new(comparison: &'a Comparison, problem: &'a Problem, loaded: &Loaded, cells: &'a [Staged<Cell>]) -> Self {
        let contestants = &comparison.contestants;
        let floor = floor_of(problem, loaded, cells);
        let own_gaps = cells.get(comparison.focus).map(|cell| floor.gaps(&cell.losses()));

        let score = |(index, (contestant, cell)): (usize, (&'a Contestant, &'a Staged<Cell>))| {
            let gaps = floor.gaps(&cell.losses());
            let is_random = [index, comparison.focus].iter().any(|&index| problem.is_random_for(&contestants[index]));
            let rival = own_gaps.as_ref().filter(|_| index != comparison.focus);
            Some(Score {
                contestant,
                cell,
                optimizer: tuned_optimizer(problem, contestant, &cell.tuned).ok()?,
                summary: Summary::of(&gaps),
                standing: rival.map(|own| Standing::between(own, &gaps, is_random)),
            })
        };
        let scores = Vec::from_iter(contestants.iter().zip(cells).enumerate().map_while(score));
        Self { problem, floor, is_complete: scores.len() == contestants.len(), scores }
    }

    /// A row for every problem. `cells` go row by row, and may end early.
    pub fn all(comparison: &'a Comparison, loaded: &[Loaded], cells: &'a [Staged<Cell>]) -> Vec<Self> {
        let mut rows = cells.chunks(comparison.contestants.len().max(1));
        let row = |(problem, loaded)| Self::new(comparison, problem, loaded, rows.next().unwrap_or_default());
        comparison.problems.iter().zip(loaded).map(row).collect()
    }

    /// The lowest mean gap, or infinity if every optimizer has failed.
    pub fn best(&self) -> f64 {
        extent(self.scores.iter().map(|score| score.summary.mean))[0]
    }
}

/// The run in focus against each of the others, over the `rows` that have both.
pub(super) fn verdicts(comparison: &Comparison, rows: &[ScoreRow]) -> Vec<CompareVerdict> {
    let rivals = comparison.contestants.iter().enumerate().filter(|&(index, _)| index != comparison.focus);
    let verdict = |(index, rival): (usize, &Contestant)| {
        let standings = Vec::from_iter(rows.iter().filter_map(|row| row.scores.get(index)?.standing));
        let count = |wanted| standings.iter().filter(|&&standing| standing == wanted).count();
        let [wins, ties, losses, undecided] =
            [Standing::Win, Standing::Tie, Standing::Loss, Standing::Undecided].map(count);

        let own = &comparison.contestants[comparison.focus].name;
        let mut sentence =
            format!("{own} beats {} on {}, ties on {ties}, loses on {losses}", rival.name, counted(wins, "problem"));
        if undecided > 0 {
            sentence += &format!(", and is undecided on {undecided}");
        }
        CompareVerdict { against: rival.name.clone(), wins, ties, losses, undecided, sentence: sentence + "." }
    };
    rivals.map(verdict).collect()
}

impl Score<'_> {
    /// Those that its budget allows. A search has as many as it took on the first seed.
    pub fn steps(&self) -> usize {
        if self.contestant.is_search() { self.cell.ends[0].steps.max(1) } else { self.optimizer.steps() }
    }

    /// How it fares against the run in focus.
    pub fn mark(&self) -> Option<&'static str> {
        self.standing.map(|of_focus| match of_focus {
            Standing::Win => "worse",
            Standing::Loss => "better",
            Standing::Tie | Standing::Undecided => of_focus.word(),
        })
    }

    /// The mean gap in words or in digits, which `number` writes.
    pub fn gap_text(&self, floor: Floor, number: fn(f64) -> String) -> String {
        match self.summary.failures {
            0 if floor.is_reached(self.summary.mean) => "solved".into(),
            0 => number(self.summary.mean),
            failures => format!("{failures} of {} failed", self.cell.ends.len()),
        }
    }

    /// Each tuned number with its key.
    pub fn settings(&self) -> Vec<(&str, f64)> {
        let others = self.contestant.ladders.iter().map(|ladder| {
            let pointer = format!("/{}", ladder.key.replace('.', "/"));
            let value = serde_json::Value::Object(self.optimizer.values.clone()).pointer(&pointer)?.as_f64()?;
            Some((ladder.key.as_str(), value))
        });
        self.cell.tuned.lr.map(|lr| ("lr", lr)).into_iter().chain(others.flatten()).collect()
    }
}
