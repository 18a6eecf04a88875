//! The studies of UBA, Clipped Scion, RHGD and the Hessian trade-off.

use super::{Study, finals, plain, target};
use crate::labs::claims::{figure, mean, median, percent};
use crate::scalar::extent;
use crate::spec::numbers_of;
use crate::text::shown;
use serde_json::{Value, json};

fn uba() -> Vec<Study> {
    let game = Study::single("uba", "The game at κ = 20 with 16 steps", json!({}), |result| {
        let worst = result["chebyshev"]["worst_case"].as_f64().unwrap_or(f64::NAN);
        vec![target(
            "a worst case of 1.906e-6.".into(),
            format!("{}.", shown(worst, 5)),
            1,
            (worst - 1.906e-6).abs() < 5e-10,
        )]
    });
    let spec = |preset: &str, steps: usize| json!({"preset": preset, "steps": steps, "shapes": [], "seeds": 20});
    let adamw = [100, 500].map(|steps| {
        Study::single("uba", &format!("Digits with AdamW, {steps} steps"), spec("training", steps), |result| {
            let wins = finals(result, 0, "loss")
                .iter()
                .zip(finals(result, 1, "loss"))
                .filter(|(uba, cosine)| *uba < cosine)
                .count();
            vec![target(
                "φ = 0.5 beats cosine on at least 16 of 20 seeds.".into(),
                format!("On {wins}."),
                20,
                wins >= 16,
            )]
        })
    });
    let sgd = [100, 500].map(|steps| plain("uba", &format!("Digits with SGD, {steps} steps"), spec("sgd", steps)));
    let warmed = json!({"preset": "training", "warmup": 0.1, "baselines": ["cosine"], "shapes": [], "seeds": 20});
    [game]
        .into_iter()
        .chain(adamw)
        .chain(sgd)
        .chain([plain("uba", "AdamW, 100 steps, a warm-up for both", warmed)])
        .collect()
}

fn scion() -> Vec<Study> {
    let spec = |preset: &str, constrained: bool| {
        let baselines: &[&str] = if constrained { &[] } else { &["muon", "adamw", "clipped-gd"] };
        json!({"preset": preset, "constrained": constrained, "baselines": baselines, "resolution": 0, "seeds": 10})
    };
    let constant = Study::single("clipped-scion", "Digits at a constant rate", spec("digits", false), |result| {
        let (ratio, accuracy) = (
            median(&finals(result, 1, "loss")) / median(&finals(result, 0, "loss")),
            mean(&finals(result, 0, "accuracy")),
        );
        vec![
            target(
                "a training loss at least 3 times below Scion's.".into(),
                format!("{} times.", shown(ratio, 2)),
                10,
                ratio >= 3.0,
            ),
            target(
                "a test accuracy of at least 96.5%.".into(),
                format!("{}.", percent(accuracy)),
                10,
                accuracy >= 0.965,
            ),
        ]
    });
    let others = [
        ("Digits as the rate decays", spec("decay", false)),
        ("Constrained, at a constant rate", spec("digits", true)),
        ("Constrained, as the rate decays", spec("decay", true)),
    ];
    [constant].into_iter().chain(others.map(|(title, spec)| plain("clipped-scion", title, spec))).collect()
}

fn rhgd() -> Vec<Study> {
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
                format!("{}: {measured}", shown(share, 2)),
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

fn tradeoff() -> Vec<Study> {
    /// Gradients and Hessians at the default radii, from an independent prototype in NumPy.
    const PROTOTYPE: [[f64; 2]; 7] =
        [[7621., 1.], [5592., 3.], [2824., 11.], [1454., 31.], [677., 78.], [507., 313.], [1161., 1099.]];
    let valley = Study::single("hessian-tradeoff", "Rosenbrock", json!({"seeds": 9}), |result| {
        let miss = |(index, known): (usize, &[f64; 2])| {
            [0, 1].map(|kind| {
                result["sweep"][index][["gradients", "hessians"][kind]]
                    .as_f64()
                    .map_or(1.0, |count| (count / known[kind] - 1.0).abs())
            })
        };
        let worst = extent(PROTOTYPE.iter().enumerate().flat_map(miss))[1];
        let slopes = numbers_of(&result["slopes"]).unwrap_or(vec![f64::NAN]);
        let (own, [low, high]) = (slopes[0], extent(slopes.clone()));
        let measured =
            format!("{}, and from {} to {} over the moved starts.", shown(own, 2), shown(low, 2), shown(high, 2));
        vec![
            target(
                "a prototype's counts at seven radii, within 2%.".into(),
                format!("The largest miss is {}.", percent(worst)),
                1,
                worst <= 0.02,
            ),
            target(
                "a log-log slope between −0.75 and −0.5.".into(),
                measured,
                slopes.len(),
                (-0.75..=-0.5).contains(&own),
            ),
        ]
    });
    vec![valley, plain("hessian-tradeoff", "Logistic regression", json!({"preset": "data", "seeds": 9}))]
}

pub(super) fn studies() -> Vec<Study> {
    [uba(), scion(), rhgd(), tradeoff()].into_iter().flatten().collect()
}
