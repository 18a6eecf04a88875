//! The many-seed experiments of the `rhgd` lab.

use serde_json::{Value, json};
use talweg_core::text::format_significant;
use talweg_lab::claims::{figure, median};
use talweg_lab::studies::{Study, finals, plain, target};

pub(super) fn studies() -> Vec<Study> {
    let counts = |result: &Value| {
        let [own, agd] = [0, 1].map(|method| median(&finals(result, method, "iterations")));
        let gradients = figure(median(&finals(result, 0, "gradients")));
        (
            own,
            own / agd,
            format!("{} iterations, or {gradients} gradients; AGD takes {} of each.", figure(own), figure(agd)),
        )
    };
    let right = Study::single(
        "rhgd",
        "κ = 10⁴, with the right α̂",
        json!({"preset": "race", "seeds": 50}),
        move |result| {
            let (own, _, measured) = counts(result);
            vec![target(
                "a median of 1,100 to 2,100 iterations.".into(),
                measured,
                50,
                (1100.0..=2100.0).contains(&own),
            )]
        },
    );
    let wrong = Study::single(
        "rhgd",
        "κ = 10⁵, with α̂ = 100α",
        json!({"preset": "overestimate", "seeds": 20}),
        move |result| {
            let (_, share, measured) = counts(result);
            vec![target(
                "at most 0.6 of AGD's iterations.".into(),
                format!("{}: {measured}", format_significant(share, 2)),
                20,
                share <= 0.6,
            )]
        },
    );
    let others = [
        ("κ = 10⁷, with α̂ = 200α", json!({"preset": "misspecified", "seeds": 20})),
        ("With a flat direction", json!({"preset": "flat", "seeds": 20})),
        ("Logistic regression", json!({"preset": "data", "seeds": 15})),
    ];
    [right, wrong].into_iter().chain(others.map(|(title, spec)| plain("rhgd", title, spec))).collect()
}
