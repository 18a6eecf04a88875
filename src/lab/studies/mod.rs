//! The many-seed experiments behind `talweg claims`.

pub mod targets;

use serde_json::{Value, json};
use talweg_core::report::{Claim, Report, Verdict};

/// The prefix of a claim that is this project's own, not a paper's.
pub const TARGET: &str = "Our target: ";

/// Makes a study's claims from the reports of its specs.
pub type Judge = Box<dyn Fn(&[Report]) -> Vec<Claim> + Sync>;

/// Some specs, and what their reports say about a paper's claims or about a figure that this project aims for.
pub struct Study {
    pub lab: &'static str,
    pub title: String,
    pub specs: Vec<Value>,
    pub judge: Judge,
}

impl Study {
    /// `reports` are those of its specs.
    pub fn summarize(&self, reports: &[Report]) -> Value {
        json!({
            "lab": self.lab,
            "title": self.title,
            "spec": self.specs[0],
            "backend": reports[0].backend,
            "claims": (self.judge)(reports),
        })
    }

    /// One spec, with the claims of its report and those that `targets` makes of its result.
    pub fn single(
        lab: &'static str,
        title: &str,
        mut spec: Value,
        targets: impl Fn(&Value) -> Vec<Claim> + Sync + 'static,
    ) -> Self {
        spec["lab"] = lab.into();
        let judge = move |reports: &[Report]| [reports[0].claims.clone(), targets(&reports[0].result)].concat();
        Self { lab, title: title.into(), specs: vec![spec], judge: Box::new(judge) }
    }
}

/// A study with no target of ours.
pub fn without_targets(lab: &'static str, title: &str, spec: Value) -> Study {
    Study::single(lab, title, spec, |_| vec![])
}

/// A target of this project's, which is met or missed on seeds fixed in advance.
pub fn target(claim: String, measured: String, seeds: usize, is_reached: bool) -> Claim {
    Claim {
        claim: format!("{TARGET}{claim}"),
        measured,
        seeds,
        verdict: if is_reached { Verdict::Holds } else { Verdict::Fails },
    }
}

/// A method's number for each seed. A run that has none failed, and counts as infinite.
pub fn finals(result: &Value, method: usize, key: &str) -> Vec<f64> {
    let values = result["methods"][method][key].as_array().into_iter().flatten();
    values.map(|value| value.as_f64().unwrap_or(f64::INFINITY)).collect()
}
