//! The many-seed experiments of the `foarl` lab.

use serde_json::json;
use talweg_lab::studies::Study;
use talweg_lab::studies::targets::{differences, on_average, points};

/// The target is a `min_gain` in the feasible share, or else a smaller gap.
fn study(problem: &str, title: &str, min_gain: Option<f64>) -> Study {
    Study::single("foarl", title, json!({"problem": problem, "seeds": 5}), move |result| {
        let lead_in = |key| differences(result, ["foarl", "sft"], key);
        let target = match min_gain {
            Some(gain) => {
                let claim = format!("one sample feasible more often by {}", points(gain));
                on_average(&claim, &lead_in("feasible"), gain.., points)
            }
            None => on_average("a smaller gap of one sample", &lead_in("gap"), ..0.0, points),
        };
        vec![target]
    })
}

pub(super) fn studies() -> Vec<Study> {
    vec![
        study("cvrp", "Vehicle routing", Some(0.15)),
        study("tsp", "Travelling salesman", None),
        study("orienteering", "Orienteering", Some(0.25)),
        study("independent-set", "Independent set", Some(0.08)),
        study("vertex-cover", "Vertex cover", Some(0.08)),
        study("flow-shop", "Flow shop", None),
        study("job-shop", "Job shop", None),
    ]
}
