//! The many-seed experiments of the `uba` lab.

use serde_json::json;
use talweg_core::text::format_significant;
use talweg_lab::studies::{Study, finals, target, without_targets};

pub(super) fn studies() -> Vec<Study> {
    let game = Study::single("uba", "The game at κ = 20 with 16 steps", json!({}), |result| {
        let worst = result["chebyshev"]["worst_case"].as_f64().unwrap_or(f64::NAN);
        vec![target(
            "a worst case of 1.906e-6.".into(),
            format!("{}.", format_significant(worst, 5)),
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
    let sgd =
        [100, 500].map(|steps| without_targets("uba", &format!("Digits with SGD, {steps} steps"), spec("sgd", steps)));
    let warmed = json!({"preset": "training", "warmup": 0.1, "baselines": ["cosine"], "shapes": [], "seeds": 20});
    [game]
        .into_iter()
        .chain(adamw)
        .chain(sgd)
        .chain([without_targets("uba", "AdamW, 100 steps, a warm-up for both", warmed)])
        .collect()
}
