//! The many-seed experiments of the `mobo-osd` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::mean;
use talweg_lab::studies::{Study, finals, target};

pub(super) fn studies() -> Vec<Study> {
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
                .map(|least| target(claim(least), format!("{}.", format_significant(reached, 4)), 5, reached >= least))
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
