//! The paper's claims. Each gives both the feasible share and the gap, because one can be bought with the other.

use super::Foarl;
use super::experiment::Runs;
use super::stages::{Metrics, Trial};
use talweg_core::report::Claim;
use talweg_lab::claims::{better, mean, percent};

const TIE_MARGIN: f64 = 0.02;

#[derive(Clone, Copy)]
pub(super) enum Metric {
    Feasibility,
    Gap,
}

impl Metric {
    pub fn of(self, metrics: Metrics) -> f64 {
        match self {
            Self::Feasibility => metrics.feasible,
            Self::Gap => metrics.gap,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Feasibility => "The feasible share",
            Self::Gap => "The gap",
        }
    }
}

/// That FOARL is better than the `baseline` in one metric, with the other metric beside it.
fn compare(claim: &str, foarl: &Runs, baseline: &Runs, sampling: fn(&Trial) -> Metrics, metric: Metric) -> Claim {
    let values = |runs: &Runs, metric: Metric| runs.values(|trial| metric.of(sampling(trial)));
    let (sign, other_metric) = match metric {
        Metric::Feasibility => (1.0, Metric::Gap),
        Metric::Gap => (-1.0, Metric::Feasibility),
    };
    let mut claim = better(claim, metric.name(), [&values(foarl, metric), &values(baseline, metric)], sign, TIE_MARGIN);

    let foarl_mean = mean(&values(foarl, other_metric));
    let baseline_mean = mean(&values(baseline, other_metric));
    if foarl_mean.is_finite() && baseline_mean.is_finite() {
        let name = other_metric.name();
        claim.measured += &format!(" {name} is {} against {}.", percent(foarl_mean), percent(baseline_mean));
    }
    claim
}

impl Foarl {
    pub(super) fn claims(&self, methods: &[Runs]) -> Vec<Claim> {
        let sft = &methods[0];
        let foarl = &methods[1];
        let one_sample = |trial: &Trial| trial.one_sample;
        let mut claims = vec![];

        let claim = "FOARL makes a single answer feasible more often than SFT.";
        claims.push(compare(claim, foarl, sft, one_sample, Metric::Feasibility));
        let claim = "It gives a single answer a smaller gap than SFT.";
        claims.push(compare(claim, foarl, sft, one_sample, Metric::Gap));
        let claim = format!("Its best of {} has a smaller gap than SFT's.", self.best_of);
        claims.push(compare(&claim, foarl, sft, |trial| trial.best_of_n, Metric::Gap));
        if let Some(more_sft) = methods.get(2) {
            let claim = "It is feasible more often than after as much more SFT.";
            claims.push(compare(claim, foarl, more_sft, one_sample, Metric::Feasibility));
        }
        claims
    }
}
