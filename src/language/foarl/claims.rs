//! The tests of the paper's claims. Feasibility and the gap are always both tested, as one can be bought with the other.

use super::Foarl;
use super::experiment::Runs;
use talweg_lab::claims::{Better, Measure, Scope, Test};

/// The paper's figures are for the best of so many samples. Each limit is that of its worst problem.
const PAPER_BEST_OF: usize = 8;
const PAPER_FEASIBLE: f64 = 0.94;
const PAPER_GAP: f64 = 0.082;

pub(super) const FEASIBILITY_LABEL: &str = "against the paper's 94%";
pub(super) const GAP_LABEL: &str = "against the paper's 8.2%";

fn feasibility() -> Measure<'static> {
    Measure::share("feasibility rate", Better::Higher, 0.02)
}

fn gap() -> Measure<'static> {
    Measure::share("optimality gap", Better::Lower, 0.005)
}

impl Foarl {
    pub(super) fn tests(&self, methods: &[Runs]) -> Vec<Test> {
        [self.main_tests(&methods[1]), self.ablations(methods)].concat()
    }

    fn main_tests(&self, foarl: &Runs) -> Vec<Test> {
        let subject = format!("FOARL's best of {}", self.best_of);
        let feasible = foarl.values(|trial| trial.test.best_of_n.feasible);
        let gaps = foarl.values(|trial| trial.test.best_of_n.gap);

        let claim = format!("{subject} is feasible on at least 94% of the instances, the paper's lowest rate.");
        let is_feasible = feasibility().reaches(claim, "", &feasible, PAPER_FEASIBLE).labelled(FEASIBILITY_LABEL);

        let claim = format!("{subject} has a mean gap of at most 8.2%, the paper's largest.");
        let is_near_optimum = gap().reaches(claim, "", &gaps, PAPER_GAP).labelled(GAP_LABEL);

        let heuristic = self.problem.heuristic_name();
        let heuristic_gaps = foarl.values(|trial| trial.test.matched_heuristic_gap);
        let claim = format!("Where it is feasible, {subject} has a smaller gap than the {heuristic} heuristic.");
        let beats_heuristic = gap().compare(claim, "the heuristic", [&gaps, &heuristic_gaps]);

        let scope = if self.best_of == PAPER_BEST_OF { Scope::MainClaim } else { Scope::Scenario };
        [is_feasible, is_near_optimum, beats_heuristic].map(|test| test.in_scope(scope)).into()
    }

    /// What the second stage adds to the first.
    fn ablations(&self, methods: &[Runs]) -> Vec<Test> {
        let sft = &methods[0];
        let foarl = &methods[1];
        let one_feasible = |runs: &Runs| runs.values(|trial| trial.test.one_sample.feasible);
        let one_gap = |runs: &Runs| runs.values(|trial| trial.test.one_sample.gap);
        let best_gap = |runs: &Runs| runs.values(|trial| trial.test.best_of_n.gap);
        let mut tests = vec![];

        let claim = "One sample of FOARL is feasible more often than one of SFT alone.";
        tests.push(feasibility().compare(claim, "SFT, one sample", [&one_feasible(foarl), &one_feasible(sft)]));

        let claim = "One sample of FOARL has a smaller gap than one of SFT alone.";
        tests.push(gap().compare(claim, "SFT, one sample", [&one_gap(foarl), &one_gap(sft)]));

        let claim = format!("FOARL's best of {} has a smaller gap than that of SFT alone.", self.best_of);
        let baseline = format!("SFT, best of {}", self.best_of);
        tests.push(gap().compare(claim, &baseline, [&best_gap(foarl), &best_gap(sft)]));

        if let Some(more_sft) = methods.get(2) {
            let claim = "One sample of FOARL is feasible more often than one of SFT continued for as many tokens.";
            let values = [&one_feasible(foarl)[..], &one_feasible(more_sft)];
            tests.push(feasibility().compare(claim, "more SFT, one sample", values));
        }
        tests.into_iter().map(|test| test.in_scope(Scope::OtherClaim)).collect()
    }
}
