//! The many-seed experiments of the `covering` lab.

use super::known::{KnownCover, PROVED_NON_CONVEX, SEARCHED_NON_CONVEX, convex_covers};
use serde_json::json;
use talweg_core::report::Report;
use talweg_core::scalar::arg_max;
use talweg_lab::claims::{Test, median, percent};
use talweg_lab::studies::{Record, Study, spot_check, target, without_targets};

const LAB: &str = "covering";
const SEEDS: usize = 12;
const CONVEX_CASES: [(&str, usize); 4] = [("square", 12), ("square", 21), ("disk", 10), ("triangle", 12)];

/// The share by which a radius may exceed the known one, for up to so many balls.
struct Tolerance {
    max_balls: usize,
    share: f64,
}

/// `reports` are those of `cases`.
fn tolerance_target(tolerance: &Tolerance, cases: &[KnownCover], reports: &[Report]) -> Test {
    let judged: Vec<_> = cases.iter().zip(reports).filter(|(case, _)| case.balls <= tolerance.max_balls).collect();
    let excess = |(case, report): &(&KnownCover, &Report)| {
        report.result["radius"].as_f64().map_or(f64::INFINITY, |radius| radius / case.radius - 1.0)
    };
    let excesses: Vec<f64> = judged.iter().map(excess).collect();
    let worst = arg_max(excesses.iter().copied());
    let (KnownCover { shape, balls, .. }, _) = judged[worst];

    let claim =
        format!("within {}% of every known radius up to {} balls.", 100.0 * tolerance.share, tolerance.max_balls);
    let measured = format!(
        "Of {} cases the median is {} above, and the worst {} ({shape}, {balls} balls).",
        excesses.len(),
        percent(median(&excesses)),
        percent(excesses[worst])
    );
    target(claim, measured, 1, excesses[worst] <= tolerance.share)
}

fn known_radii_study(title: &str, best_effort: bool, tolerances: &'static [Tolerance]) -> Study {
    let mut cases: Vec<KnownCover> = convex_covers().collect();
    cases.retain(|case| tolerances.iter().any(|tolerance| case.balls <= tolerance.max_balls));

    let spec =
        |case: &KnownCover| json!({"shape": case.shape, "n": case.balls, "best_effort": best_effort, "baselines": []});
    let specs = cases.iter().map(spec).collect();
    let judge = move |reports: &[Report]| {
        tolerances.iter().map(|tolerance| tolerance_target(tolerance, &cases, reports)).collect()
    };
    Study::new(LAB, title, specs, Box::new(judge))
}

fn case_title(shape: &str, balls: usize) -> String {
    let noun = match shape {
        "two_holes" => "polygon with two holes",
        "floor-plan" => "floor plan",
        _ => shape,
    };
    format!("{balls} balls on the {noun}")
}

/// The paper's claim, with the lab's default number of restarts.
fn optimality_study((shape, balls): (&str, usize)) -> Study {
    let spec = json!({"shape": shape, "n": balls, "baselines": [], "seeds": SEEDS});
    without_targets(LAB, &case_title(shape, balls), spec)
}

/// A small budget, and the baselines with the same.
fn baselines_study((shape, balls): (&str, usize)) -> Study {
    let title = format!("{}, only 8 restarts", case_title(shape, balls));
    without_targets(LAB, &title, json!({"shape": shape, "n": balls, "restarts": 8, "seeds": SEEDS})).into_scenario()
}

pub(super) fn part(record: &Record, _: &Test) -> String {
    let is_among = |covers: &[KnownCover]| covers.iter().any(|cover| record.spec["shape"] == cover.shape);
    if is_among(&PROVED_NON_CONVEX) {
        "on non-convex sets with a proved optimum".into()
    } else if is_among(&SEARCHED_NON_CONVEX) {
        "on non-convex sets with a best known radius of our own".into()
    } else {
        "on convex sets".into()
    }
}

pub(super) fn studies() -> Vec<Study> {
    let non_convex = PROVED_NON_CONVEX.into_iter().chain(SEARCHED_NON_CONVEX).map(|cover| (cover.shape, cover.balls));
    let mut studies: Vec<Study> = CONVEX_CASES.into_iter().chain(non_convex).map(optimality_study).collect();
    studies.extend(CONVEX_CASES.into_iter().chain([("frame", 10)]).map(baselines_study));

    let tolerances = &[Tolerance { max_balls: 12, share: 0.02 }];
    studies.push(known_radii_study("Smoothed descent against the known radii", false, tolerances));
    let tolerances = &[Tolerance { max_balls: 12, share: 0.005 }, Tolerance { max_balls: 30, share: 0.015 }];
    studies.push(known_radii_study("Best effort against the known radii", true, tolerances));

    // The runs are short, so that they end before rounding errors have grown.
    let short = json!({"shape": "frame", "n": 6, "steps": 40, "restarts": 3});
    let polished = json!({"shape": "disk", "n": 5, "steps": 40, "restarts": 1, "best_effort": true, "effort": 0.01});
    studies.extend([short, polished].map(|spec| spot_check(LAB, spec)));
    studies
}
