//! The many-seed experiments behind `talweg claims`.

mod record;
pub mod targets;

pub use record::Record;

use crate::claims::{Scope, Test, tests_of};
use serde_json::Value;
use talweg_core::report::{Report, Verdict};

/// Makes a study's tests from the reports of its specs.
pub type Judge = Box<dyn Fn(&[Report]) -> Vec<Test> + Sync>;

/// Some specs, and what their reports say about a paper's claims or about a figure that this project aims for.
pub struct Study {
    pub lab: &'static str,
    pub title: String,
    pub specs: Vec<Value>,
    pub judge: Judge,
    /// Whether it is a [`spot_check`].
    pub is_spot_check: bool,
}

impl Study {
    pub fn new(lab: &'static str, title: &str, mut specs: Vec<Value>, judge: Judge) -> Self {
        for spec in &mut specs {
            spec["lab"] = lab.into();
        }
        Self { lab, title: title.into(), specs, judge, is_spot_check: false }
    }

    /// One spec, with the tests of its report and those that `targets` makes of its result.
    pub fn single(
        lab: &'static str,
        title: &str,
        spec: Value,
        targets: impl Fn(&Value) -> Vec<Test> + Sync + 'static,
    ) -> Self {
        let judge = move |reports: &[Report]| [tests_of(&reports[0]), targets(&reports[0].result)].concat();
        Self::new(lab, title, vec![spec], Box::new(judge))
    }

    /// The name on the Hugging Face Hub of the model that it needs.
    pub fn pretrained_model(&self) -> Option<&str> {
        self.specs[0]["checkpoint"].as_str()
    }

    /// Marks a study whose setting is ours, so that it does not count for or against the paper.
    pub fn into_scenario(self) -> Self {
        let judge = self.judge;
        let as_scenario = |test: Test| if test.scope == Scope::Target { test } else { test.in_scope(Scope::Scenario) };
        Self { judge: Box::new(move |reports| judge(reports).into_iter().map(as_scenario).collect()), ..self }
    }
}

/// A study with no target of ours.
pub fn without_targets(lab: &'static str, title: &str, spec: Value) -> Study {
    Study::single(lab, title, spec, |_| vec![])
}

/// A run of about a second through the same code as a lab's studies. It is recorded with them and counts for nothing.
///
/// The tests repeat it, and so notice when a change to the code has outdated the record.
pub fn spot_check(lab: &'static str, spec: Value) -> Study {
    Study { is_spot_check: true, ..without_targets(lab, "Spot check", spec) }
}

/// A target of this project's, which is met or missed on seeds fixed in advance.
pub fn target(claim: String, measured: String, seeds: usize, is_reached: bool) -> Test {
    Test {
        claim: format!("Our target: {claim}"),
        measured,
        seeds,
        verdict: if is_reached { Verdict::Holds } else { Verdict::Fails },
        scope: Scope::Target,
        label: String::new(),
        effect: None,
    }
}

/// A method's number for each seed. A run that has none failed, and counts as infinite.
pub fn finals(result: &Value, method: usize, key: &str) -> Vec<f64> {
    let values = result["methods"][method][key].as_array().into_iter().flatten();
    values.map(|value| value.as_f64().unwrap_or(f64::INFINITY)).collect()
}
