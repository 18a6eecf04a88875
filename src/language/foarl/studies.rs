//! The many-seed experiments of the `foarl` lab.

use serde_json::json;
use talweg_lab::studies::Study;
use talweg_lab::studies::targets::{lead, on_average, points};

pub(super) fn studies() -> Vec<Study> {
    let study = |(problem, title, gain): (&str, &str, Option<f64>)| {
        Study::single("foarl", title, json!({"problem": problem, "seeds": 5}), move |result| {
            vec![match gain {
                Some(gain) => on_average(
                    &format!("one sample feasible more often by {}", points(gain)),
                    &lead(result, ["foarl", "sft"], "feasible"),
                    gain..,
                    points,
                ),
                None => {
                    on_average("a smaller gap of one sample", &lead(result, ["foarl", "sft"], "gap"), ..0.0, points)
                }
            }]
        })
    };
    let problems = [
        ("cvrp", "Vehicle routing", Some(0.15)),
        ("tsp", "Travelling salesman", None),
        ("orienteering", "Orienteering", Some(0.25)),
        ("independent-set", "Independent set", Some(0.08)),
        ("vertex-cover", "Vertex cover", Some(0.08)),
        ("flow-shop", "Flow shop", None),
        ("job-shop", "Job shop", None),
    ];
    problems.map(study).into()
}
