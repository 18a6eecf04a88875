//! The many-seed experiments of the `mobo-osd` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::claims::mean;
use talweg_lab::studies::{Study, finals, target};

const SEEDS: usize = 5;

fn study(preset: &str, title: &str, min_hypervolume: Option<f64>) -> Study {
    let baselines = ["no-front-estimation", "ehvi", "parego", "nsga-ii", "sobol"];
    let spec = json!({"preset": preset, "seeds": SEEDS, "baselines": baselines});
    Study::single("mobo-osd", title, spec, move |result| {
        let Some(min) = min_hypervolume else { return vec![] };
        let reached = mean(&finals(result, 0, "hypervolume"));
        let claim = format!("a mean hypervolume of at least {min} after 60 evaluations.");
        vec![target(claim, format!("{}.", format_significant(reached, 4)), SEEDS, reached >= min)]
    })
}

pub(super) fn studies() -> Vec<Study> {
    // One start in ten never leaves this problem's plateau, so five seeds say little about it.
    let plateau = json!({"preset": "vlmop2", "seeds": 30, "baselines": ["no-front-estimation", "ehvi"]});
    vec![
        study("zdt1", "ZDT1", Some(0.86)),
        study("dtlz2", "DTLZ2 with two objectives", Some(0.398)),
        study("vlmop2", "VLMOP2", Some(0.25)),
        study("dtlz2-3", "DTLZ2 with three objectives", None),
        study("re21", "RE21", Some(53.4)),
        study("re34", "RE34", None),
        study("re41", "RE41", Some(425.0)),
        study("re61", "RE61", None),
        Study::single("mobo-osd", "VLMOP2 on more seeds", plateau, |_| vec![]),
    ]
}
