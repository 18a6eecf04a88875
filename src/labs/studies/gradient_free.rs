//! The studies of covering and of Bayesian optimization.

use super::{Study, finals, target};
use crate::labs::claims::{mean, median, percent};
use crate::labs::covering::known::{KNOWN_RADII, known_radius};
use crate::report::Report;
use crate::scalar::arg_max;
use crate::text::shown;
use serde_json::json;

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
            let ((shape, balls), count) = (within[worst].0, above.len());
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

fn covering() -> Vec<Study> {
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

fn bayes() -> Vec<Study> {
    let study = |(preset, title, limit): (&str, &str, f64)| {
        Study::single("bayes", title, json!({"preset": preset, "seeds": 10}), move |result| {
            let regrets = finals(result, 0, "regret");
            let claim = format!("LogEI's median regret after 50 evaluations is at most {limit}.");
            vec![target(claim, format!("{}.", shown(median(&regrets), 2)), regrets.len(), median(&regrets) <= limit)]
        })
    };
    [("branin", "Branin", 0.001), ("hartmann6", "Hartmann-6", 0.15)].map(study).into()
}

fn infinity_gp() -> Vec<Study> {
    let crashes = Study::single("infinity-gp", "Branin with crashes", json!({"seeds": 30}), |result| {
        let [own, others @ ..] = [0, 1, 2, 3].map(|method| median(&finals(result, method, "regret")));
        let nearest = others.into_iter().fold(f64::MAX, f64::min);
        let measured = format!("{}; the best GP baseline has {} times that.", shown(own, 2), shown(nearest / own, 2));
        vec![target(
            "a median regret of at most 0.5, and 3 times below each GP baseline.".into(),
            measured,
            30,
            own <= 0.5 && nearest >= 3.0 * own,
        )]
    });
    let others = [
        ("heavy", "Branin with heavy-tailed noise"),
        ("gaussian", "Branin with Gaussian noise"),
        ("nonstationary", "Non-stationary Ackley"),
    ];
    let other =
        |(preset, title)| Study::single("infinity-gp", title, json!({"preset": preset, "seeds": 30}), |_| vec![]);
    [crashes].into_iter().chain(others.map(other)).collect()
}

fn mobo() -> Vec<Study> {
    let problems = [
        ("zdt1", "ZDT1", Some(0.86)),
        ("dtlz2", "DTLZ2 with two objectives", Some(0.398)),
        ("vlmop2", "VLMOP2", Some(0.25)),
        ("dtlz2-3", "DTLZ2 with three objectives", None),
        ("re21", "RE21", Some(53.4)),
        ("re34", "RE34", None),
        ("re41", "RE41", Some(425.0)),
        ("re61", "RE61", None),
    ];
    let study = |(preset, title, least): (&str, &str, Option<f64>)| {
        let spec = json!({"preset": preset, "seeds": 5, "baselines": ["no-front-estimation", "ehvi", "parego", "nsga-ii", "sobol"]});
        Study::single("mobo-osd", title, spec, move |result| {
            let reached = mean(&finals(result, 0, "hypervolume"));
            let claim = |least: f64| format!("a mean hypervolume of at least {least} after 60 evaluations.");
            least
                .map(|least| target(claim(least), format!("{}.", shown(reached, 4)), 5, reached >= least))
                .into_iter()
                .collect()
        })
    };
    // One start in ten never leaves this problem's plateau, so five seeds say little about it.
    let plateau = json!({"preset": "vlmop2", "seeds": 30, "baselines": ["no-front-estimation", "ehvi"]});
    problems
        .map(study)
        .into_iter()
        .chain([Study::single("mobo-osd", "VLMOP2 on more seeds", plateau, |_| vec![])])
        .collect()
}

pub(super) fn studies() -> Vec<Study> {
    [covering(), bayes(), infinity_gp(), mobo()].into_iter().flatten().collect()
}
