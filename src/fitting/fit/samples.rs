//! The tables that are built in, and the experiments on them.

use serde_json::{Value, json};
use talweg_core::random::Stream;

pub(super) struct Sample {
    pub id: &'static str,
    pub title: &'static str,
    pub text: fn() -> String,
    /// A sentence for a caption, with a space before it.
    pub credit: &'static str,
}

const GENERATED: &str = " The data are generated.";

pub(super) const SAMPLES: [Sample; 3] = [
    Sample {
        id: "enzyme",
        title: "An enzyme's rate (12 rows)",
        text: enzyme,
        credit: " Data: Treloar (1974), through Bates and Watts (1988).",
    },
    Sample { id: "outliers", title: "A decay with outliers (40 rows)", text: outliers, credit: GENERATED },
    Sample { id: "wave", title: "A noisy wave (500 rows)", text: wave, credit: GENERATED },
];

/// Cells treated with puromycin.
fn enzyme() -> String {
    "dose,rate\n0.02,76\n0.02,47\n0.06,97\n0.06,107\n0.11,123\n0.11,139\n0.22,159\n0.22,152\n0.56,191\n0.56,201\n1.1,207\n1.1,200\n".into()
}

fn outliers() -> String {
    let mut stream = Stream::new(0, "outliers", &[]);
    let row = |row: i32| {
        let time = f64::from(row) / 4.0;
        let spike = if row % 7 == 5 { 2.0 + 2.0 * stream.uniform() } else { 0.0 };
        format!("{time},{:.3}\n", 0.5 + 5.0 * libm::exp(-0.6 * time) + 0.15 * stream.normal() + spike)
    };
    format!("time,signal\n{}", String::from_iter((0..40).map(row)))
}

fn wave() -> String {
    let mut stream = Stream::new(0, "wave", &[]);
    let row = |_| {
        let t = 4.0 * stream.uniform();
        format!("{t:.3},{:.3}\n", 2.0 * libm::sin(1.5 * t) + 0.6 * stream.normal())
    };
    format!("t,height\n{}", String::from_iter((0..500).map(row)))
}

pub(super) fn presets() -> Vec<(&'static str, &'static str, Value)> {
    let enzyme = json!({"data": "enzyme", "model": "rate = vmax*dose/(km + dose)", "start": {"vmax": 120, "km": 0.25}});
    let outliers = json!({"data": "outliers", "model": "signal = base + a*exp(-k*time)", "loss": "huber"});
    let wave = json!({
        "data": "wave", "model": "height = a*sin(omega*t)", "start": {"a": 0.4, "omega": 0.9},
        "runs": [{"optimizer": "sgd", "lr": 0.02}, {"optimizer": "adam", "lr": 0.02}, {"optimizer": "svrg", "lr": 0.02}],
    });
    let mut quick = wave.clone();
    quick["epochs"] = 1.into();
    vec![
        ("enzyme", "An enzyme's rate", enzyme),
        ("outliers", "A decay with outliers", outliers),
        ("minibatches", "A race on minibatches", wave),
        ("custom", "Your own table", json!({})),
        ("quick", "Quick", quick),
    ]
}
