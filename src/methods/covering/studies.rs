//! The many-seed experiments of the `covering` lab.

use super::known::{KNOWN_RADII, known_radius};
use serde_json::json;
use talweg_core::report::Report;
use talweg_core::scalar::arg_max;
use talweg_lab::claims::{median, percent};
use talweg_lab::studies::{Study, target};

/// Every known radius up to `most` balls, each within the tolerance that `limits` gives for up to so many balls.
fn table_study(title: &str, best_effort: bool, limits: &'static [(usize, f64)]) -> Study {
    let most = limits[limits.len() - 1].0;
    let cases = KNOWN_RADII.iter().flat_map(|(shape, radii)| radii.iter().map(move |(balls, _)| (*shape, *balls)));
    let cases: Vec<(&str, usize)> = cases.filter(|(_, balls)| *balls <= most).collect();
    let spec = |(shape, balls): &(&str, usize)| json!({"lab": "covering", "shape": shape, "n": balls, "best_effort": best_effort, "baselines": []});
    let specs = cases.iter().map(spec).collect();
    let judge = move |reports: &[Report]| {
        let claim = |&(most, limit): &(usize, f64)| {
            let within: Vec<_> = cases.iter().zip(reports).filter(|((_, balls), _)| *balls <= most).collect();
            let above = |((shape, balls), report): &(&(&str, usize), &Report)| {
                report.result["radius"]
                    .as_f64()
                    .zip(known_radius(shape, *balls))
                    .map_or(f64::INFINITY, |(found, known)| found / known - 1.0)
            };
            let above: Vec<f64> = within.iter().map(above).collect();
            let worst = arg_max(above.clone());
            let (shape, balls) = within[worst].0;
            let count = above.len();
            let measured = format!(
                "Of {count} cases the median is {} above, and the worst {} ({shape}, {balls} balls).",
                percent(median(&above)),
                percent(above[worst])
            );
            target(
                format!("within {}% of every known radius up to {most} balls.", 100.0 * limit),
                measured,
                1,
                above[worst] <= limit,
            )
        };
        limits.iter().map(claim).collect()
    };
    Study { lab: "covering", title: title.into(), specs, judge: Box::new(judge) }
}

pub(super) fn studies() -> Vec<Study> {
    let cases = [("square", 12), ("square", 21), ("disk", 10), ("triangle", 12), ("frame", 10)];
    let against = |(shape, balls)| {
        let spec = json!({"shape": shape, "n": balls, "restarts": 8, "seeds": 12});
        Study::single("covering", &format!("{balls} balls on the {shape}, best of 8 restarts"), spec, |_| vec![])
    };
    let tables = [
        table_study("The paper's method against the known radii", false, &[(12, 0.02)]),
        table_study("Best effort against the known radii", true, &[(12, 0.005), (30, 0.015)]),
    ];
    cases.into_iter().map(against).chain(tables).collect()
}
