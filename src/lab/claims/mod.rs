//! Tests of claims, with verdicts from paired intervals over seeds.

mod measure;
mod statistics;
mod wording;

pub use measure::Measure;
pub use statistics::{MIN_SEEDS, fitted_line, interval, mean, median, quantile, ratio_interval, student_95, verdict};
pub use talweg_core::report::{Better, Scope};
pub use wording::{effect_text, figure, percent};

use serde::{Deserialize, Serialize};
use talweg_core::report::{Claim, Effect, Evidence, Report, Verdict};

/// A report's [`Claim`] together with its [`Evidence`]. Most are made by a [`Measure`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub claim: String,
    pub measured: String,
    pub seeds: usize,
    pub verdict: Verdict,
    pub scope: Scope,
    pub label: String,
    pub effect: Option<Effect>,
}

impl Test {
    pub fn in_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// For a claim of "no worse than", which a tie bears out.
    pub fn counting_ties(self) -> Self {
        Self { verdict: if self.verdict == Verdict::Ties { Verdict::Holds } else { self.verdict }, ..self }
    }
}

/// Adds `tests` to the report's `claims` and `evidence`.
pub fn add_tests(report: &mut Report, tests: impl IntoIterator<Item = Test>) {
    for Test { claim, measured, seeds, verdict, scope, label, effect } in tests {
        report.claims.push(Claim { claim, measured, seeds, verdict });
        report.evidence.push(Evidence::new(scope, label, effect));
    }
}

pub fn tests_of(report: &Report) -> Vec<Test> {
    let join = |(Claim { claim, measured, seeds, verdict }, Evidence { scope, label, effect, .. })| Test {
        claim,
        measured,
        seeds,
        verdict,
        scope,
        label,
        effect,
    };
    report.claims.iter().cloned().zip(report.evidence.iter().cloned()).map(join).collect()
}
