//! The `fit` lab, against NIST's certified values and SciPy.

use crate::support::{note, numbers, with};
use crate::{assert_near, assert_says, items, number, reference, refusal, report};
use serde_json::{Value, json};

fn fit(more: Value) -> Value {
    report(with(json!({"lab": "fit"}), more))
}

/// The fewest digits to which a parameter agrees.
fn digits(found: &Value, expected: &Value) -> f64 {
    let of_one = |(name, expected): (&String, &Value)| {
        -(found[name].as_f64().unwrap_or(f64::INFINITY) / number(expected) - 1.0).abs().log10()
    };
    expected.as_object().expect("parameters").iter().map(of_one).fold(f64::INFINITY, f64::min)
}

#[test]
fn nists_problems_reach_their_certified_values_from_both_starts() {
    let mut faults = Vec::new();
    let problems = reference("nist");
    assert_eq!(items(&problems["problems"]).len(), 27);
    for problem in items(&problems["problems"]) {
        for start in items(&problem["starts"]) {
            let result =
                fit(json!({"data": problem["data"], "model": problem["model"], "start": start}))["result"].take();
            let [of_values, of_errors] = ["parameters", "errors"].map(|key| digits(&result[key], &problem[key]));
            let summary = format!(
                "{}: {of_values:.1} and {of_errors:.1} digits, {} other starts",
                problem["name"], result["starts_tried"]
            );
            note(&summary);
            if !(of_values >= 6.0 && of_errors >= 4.0 && result["starts_tried"] == 0) {
                faults.push(summary);
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn without_a_start_most_of_them_reach_the_certified_sum_of_squares() {
    let mut missed = Vec::new();
    for problem in items(&reference("nist")["problems"]) {
        let rss = number(&fit(json!({"data": problem["data"], "model": problem["model"]}))["result"]["rss"]);
        if rss > number(&problem["rss"]) * (1.0 + 1e-6) + 1e-20 {
            missed.push(problem["name"].clone());
        }
    }
    note(&format!("without a start, these are missed: {missed:?}"));
    assert!(missed.len() <= 2, "{missed:?}");
}

#[test]
fn weights_robust_losses_and_constraints_give_scipys_fits() {
    let reference = reference("fits");
    for case in items(&reference["cases"]) {
        for method in ["levenberg-marquardt", "gauss-newton"] {
            let spec = json!({"data": reference["data"], "model": reference["model"], "start": {"c": 1, "a": 1, "k": 1}, "method": method});
            let result = fit(with(spec, case["spec"].clone()))["result"].take();
            assert!(
                digits(&result["parameters"], &case["parameters"]) > 6.0,
                "{}: {}",
                case["spec"],
                result["parameters"]
            );
            assert!(case["errors"].is_null() || digits(&result["errors"], &case["errors"]) > 6.0, "{}", case["spec"]);
        }
    }
}

#[test]
fn a_line_has_the_textbooks_errors_correlation_and_interval() {
    let line = fit(json!({"data": "x,y\n0,1\n1,2\n2,2\n3,5\n"}));
    let result = &line["result"];
    assert_eq!(line["spec"]["model"], "y = a + b*x");
    // Sxx = 5 and s² = 0.9.
    let found = [
        &result["parameters"]["a"],
        &result["parameters"]["b"],
        &result["rss"],
        &result["errors"]["b"],
        &result["correlations"][0][1],
    ];
    assert_near(&found.map(number), &[0.7, 1.2, 1.8, 0.18_f64.sqrt(), -1.5 / 3.5_f64.sqrt()], 1e-12);
    assert_says(&line["figures"][1]["body"].to_string(), r#""−0.626","3.03""#);
}

#[test]
fn a_table_as_people_save_it_gives_the_same_fit() {
    let clean = fit(json!({}))["result"]["parameters"].take();
    assert_near(&[number(&clean["vmax"]), 1e3 * number(&clean["km"])], &[212.68, 64.12], 0.005);
    let saved = "Puromycin, treated\n\nNote;Dose (ppm);Initial rate\na;0,02;76\n;0,02;47\n;0,06;97\n;0,06;107\n;0,11;123\n;0,11;139\n\
        ;0,22;159\n;0,22;152\n;0,3;n/a\n;0,56;191\n;0,56;201\n;1,1;207\n;1,1;200\nTotal;4,44;1699\n";
    for model in [
        "initial_rate = vmax*dose/(km + dose)",
        "Initial rate ~ vmax `Dose (ppm)`/(km + Dose)",
        r"Initial_rate = \frac{vmax Dose}{km + Dose}",
    ] {
        let own = fit(json!({"data": saved, "model": model}));
        assert!(digits(&own["result"]["parameters"], &clean) > 9.0, "{model}: {}", own["result"]);
        assert_says(&own["warnings"].to_string(), "2 of 14 rows are left out. Row 12, column “Initial rate”");
    }
}

#[test]
fn what_the_data_cannot_give_is_named() {
    let product = fit(json!({"model": "rate = a*b*dose/(km + dose)"}));
    assert_says(&product["warnings"].to_string(), "cannot determine a, b:");
    assert!(product["result"]["errors"]["a"].is_null());
    assert_near(
        &[number(&product["result"]["errors"]["km"])],
        &[number(&fit(json!({}))["result"]["errors"]["km"])],
        1e-9,
    );

    let lab = |more: Value| with(json!({"lab": "fit"}), more);
    let two_rows = "x,y\n1,2\n2,3\n";
    assert_says(&refusal(lab(json!({"data": two_rows, "model": "y = a + b*x + c*x^2"}))), "3 parameters (a, b, c)");
    assert_says(&fit(json!({"data": two_rows}))["warnings"].to_string(), "too few for standard errors");
    assert_says(&refusal(lab(json!({"model": "speed = a*dose"}))), "The columns are dose, rate");
    assert_says(&refusal(lab(json!({"model": "a*dose"}))), "Begin with the column");
    assert_says(&refusal(lab(json!({"start": {"kn": 1}}))), "It has vmax, km");
    assert_says(&refusal(lab(json!({"constraints": "kn >= 0"}))), "“kn” is none of the variables");

    let failure = |more: Value| talweg::run(&lab(more)).expect_err("a failure").to_string();
    assert_says(
        &failure(json!({"data": "x,y\n1,1\n0,2\n3,4\n", "model": "y = a*log(x)"})),
        "1 of 3 rows, first in row 3, where x = 0",
    );
    assert_says(&failure(json!({"constraints": ["km >= 1", "km <= 0"]})), "contradict each other");
    let bad_start = fit(json!({"model": "rate = a*log(dose - b) + c", "start": {"a": 1, "b": 0.1, "c": 1}}));
    assert_says(
        &bad_start["warnings"].to_string(),
        "At the given start the model is undefined or overflows on 4 of 12 rows",
    );
    assert!(number(&bad_start["result"]["parameters"]["b"]) < 0.02);
}

#[test]
fn an_estimated_scale_sees_through_outliers() {
    let decay = |loss: &str| number(&fit(json!({"preset": "outliers", "loss": loss}))["result"]["parameters"]["base"]);
    assert!(decay("squares") > 0.75);
    for loss in ["huber", "soft-l1", "cauchy"] {
        assert_near(&[decay(loss)], &[0.5], 0.12);
    }
}

#[test]
fn svrg_converges_where_sgd_keeps_jittering_and_both_pay_by_the_row() {
    let result = fit(json!({"preset": "minibatches"}))["result"].take();
    let gap = |run: usize| numbers(&result["runs"][run]["cost"]).pop().expect("a cost") - number(&result["rss"]);
    assert!(gap(2).abs() < 1e-3 * gap(0), "{} and {}", gap(0), gap(2));
    for run in items(&result["runs"]) {
        assert!((29.0..30.1).contains(&numbers(&run["epochs"]).pop().expect("a time")));
    }

    // With all rows in a batch, the correction vanishes.
    let runs = json!([{"optimizer": "sgd", "lr": 0.1}, {"optimizer": "svrg", "lr": 0.1, "snapshot_every": 1000}]);
    let full = fit(json!({"preset": "minibatches", "batch": 0, "epochs": 12, "runs": runs}))["result"]["runs"].take();
    assert_near(&numbers(&full[1]["cost"])[..5], &numbers(&full[0]["cost"])[..5], 1e-9);
    assert_eq!(numbers(&full[1]["epochs"])[..3], [0.0, 3.0, 5.0]);
}

#[test]
fn racing_runs_are_tuned_and_keep_to_the_constraints() {
    let tuned =
        fit(json!({"runs": [{"optimizer": "adam"}], "tune": true, "epochs": 200, "constraints": "vmax <= 200"}));
    assert!(number(&tuned["spec"]["runs"][0]["lr"]) > 0.01);
    assert_eq!(tuned["result"]["parameters"]["vmax"], 200.0);
    assert!(
        number(&tuned["result"]["runs"][0]["parameters"]["vmax"]) <= 200.0
            && tuned["result"]["errors"]["vmax"].is_null()
    );
}

#[test]
fn a_lone_e_is_said_to_be_eulers_number() {
    for (model, warns) in
        [("rate = a*dose + e", true), ("rate = a*e^(-dose) + 1e-3*b", false), ("rate = a*exp(dose)", false)]
    {
        let warnings = fit(json!({"model": model}))["warnings"].to_string();
        assert_eq!(warnings.contains("Euler"), warns, "{model}");
    }
}

#[test]
fn a_new_model_removes_the_constraints_on_parameters_that_it_lacks() {
    let before = talweg::labs::prepare(&json!({"lab": "fit", "constraints": "km >= 0.1"})).expect("a spec");
    let kept = before.patched(&json!({"model": "rate = top*dose/(km + dose)"})).expect("a spec");
    assert_eq!(kept.spec["constraints"], json!(["km >= 0.1"]));
    let removed = before.patched(&json!({"model": "rate = a + b*dose"})).expect("a spec");
    assert_eq!(removed.spec["constraints"], json!([]));
    assert_says(&removed.warnings.join(" "), "km >= 0.1");
}
