//! What a race says about its runs, and its Python script.

use crate::support::numbers;
use crate::{assert_near, assert_says, report, summary, walk};
use serde_json::{Value, json};
use talweg::Stepper;
use talweg::labs::prepare;
use talweg::report::{Body, Form, Layer};

const VALLEY: &str = "x^2 + 10y^2";

fn typed_schedule(formula: &str) -> Value {
    json!({"kind": "custom", "formula": formula})
}

fn message(formula: &str, start: &[f64], run: Value) -> String {
    walk(formula, start, 200, run)["stop"]["message"].as_str().expect("text").into()
}

#[test]
fn a_negative_or_undefined_rate_is_named_with_its_step() {
    for (formula, outcome, fault) in [
        ("lr*cos(pi*t/T)", "is climbing", "is negative at t = 101"),
        ("lr*sqrt(1 - t/50)", "diverged at step 52", "is not a finite number at t = 51"),
        ("lr/(t - 5)", "diverged at step 6", "is negative at t = 0 and not a finite number at t = 5"),
    ] {
        let run = json!({"lr": 0.02, "schedule": typed_schedule(formula)});
        assert_eq!(message(VALLEY, &[1.0, 1.0], run.clone()), format!("{outcome}: the schedule's rate {fault}"));

        let warning = format!("The scheduled rate of SGD {fault}.");
        for spec in [
            json!({"steps": 200, "runs": [run]}),
            json!({"lab": "sweep", "steps": 200, "run": run}),
            json!({"lab": "training", "steps": 200, "runs": [run]}),
        ] {
            assert!(prepare(&spec).expect("a spec").warnings.contains(&warning), "{spec}");
        }
        assert_eq!(Stepper::new(&run, &[1.0], 200, 0).expect("a stepper").warning(), Some(warning.as_str()));
    }

    let overflowing = json!({"runs": [{"schedule": {"kind": "exponential", "gamma": 100}}]});
    assert_says(&prepare(&overflowing).expect("a spec").warnings[0], "not a finite number at t = 155");
    let rounded = json!({"runs": [{"schedule": typed_schedule("lr*cos(pi*t/(2T - 2))")}]});
    assert!(prepare(&rounded).expect("a spec").warnings.is_empty());
}

#[test]
fn a_stepper_refuses_a_rate_that_is_not_finite() {
    let mut stepper = Stepper::new(&json!({"schedule": typed_schedule("lr/t")}), &[1.0], 5, 0).expect("a stepper");
    assert_says(&stepper.tell(&[1.0], None).expect_err("no rate").to_string(), "not a finite number at t = 0");
    assert_eq!(stepper.x(), [1.0]);
}

#[test]
fn each_outcome_is_true_of_its_run() {
    let decaying = typed_schedule("lr*(1 - t/T)^2");
    for (formula, start, run, expected) in [
        (VALLEY, [1.0, 1.0], json!({"lr": 0.005, "schedule": decaying}), "slowed to a halt as its rate decayed"),
        // This rule ignores its rate.
        (VALLEY, [1.0, 1.0], json!({"rule": "x = x - g/1000", "schedule": decaying}), "still descending"),
        (VALLEY, [1.0, 1.0], json!({"rule": "x = x + g/1000"}), "is climbing"),
        (VALLEY, [1.0, 1.0], json!({"lr": 0}), "did not move"),
        // The instability has not yet carried it far from the minimum.
        (VALLEY, [1.0, 1e-9], json!({"lr": 0.101}), "is blowing up"),
        // On the valley's floor the steep direction never shows.
        ("x^2/100 + 10y^2", [1.0, 0.0], json!({"lr": 0.11}), "still descending"),
        ("sin(x)*cos(y)", [1.5, 1.2], json!({"lr": 1e5}), "oscillates"),
    ] {
        let message = message(formula, &start, run);
        assert!(message.starts_with(expected), "“{message}” should begin with “{expected}”");
    }

    let noisy = report(json!({"formula": VALLEY, "noise": 1, "runs": [{"lr": 0.103}, {"lr": 0.01}]}));
    let rows = summary(&noisy);
    assert_says(rows[0][4], "is blowing up: the rate 0.103 is above");
    assert_eq!(rows[1][4], "jitters in the noise");
}

#[test]
fn a_rate_and_its_limit_have_the_digits_that_tell_them_apart() {
    for lr in [0.1001, 0.1004, 0.100001] {
        let expected = format!("is blowing up: the rate {lr} is above the stability limit 2/λ = 0.1,");
        assert_says(&message(VALLEY, &[1.0, 1.0], json!({"lr": lr})), &expected);
    }
}

#[test]
fn results_say_where_each_run_ended_and_after_how_many_steps() {
    let runs = json!([{"lr": 0.08}, {"optimizer": "adam"}, {"lr": 0.001}, {"lr": 1.5}]);
    let race = report(json!({"formula": "(x - 3)^2 + (y + 1)^2", "start": [0, 3], "runs": runs}));
    let runs = &race["result"]["runs"];

    // SGD's distance shrinks by 0.84 a step, and 0.84^t first falls below 10⁻⁴ at t = 53.
    assert_eq!(runs[0]["stop"], json!({"reason": "budget", "step": 200, "message": "converged", "settled": 53}));
    assert_near(&numbers(&runs[0]["end"]), &[3.0, -1.0], 1e-12);

    // Adam passes the minimum several times before it stays.
    let path = crate::matrix(&runs[1]["path"]);
    let is_away = |t: usize| (path[t][0] - path[200][0]).hypot(path[t][1] - path[200][1]) > 5e-4;
    let settled = crate::number(&runs[1]["steps"]) as usize;
    assert!(is_away(settled - 1) && !(settled..=200).any(is_away) && settled < 200);

    let rows = summary(&race);
    assert_eq!(rows[0][2..], ["53", "(3, −1)", "converged"]);
    assert_eq!(rows[1][2], settled.to_string());
    assert_eq!((rows[2][2], rows[2][4], runs[2]["stop"].get("settled")), ("200", "still descending", None));
    // The loss grows fourfold a step, and 4^t passes 10¹² at t = 20.
    assert_eq!((rows[3][2], &runs[3]["steps"]), ("20", &json!(20)));
}

#[test]
fn the_table_of_results_stays_narrow() {
    let formula = Vec::from_iter((1..=100).map(|index| format!("(x{index} - 1)^2"))).join(" + ");
    let race = report(json!({"formula": formula, "runs": [{"lr": 0.5}]}));
    assert_eq!(summary(&race), [["SGD", "0", "1", "(1, 1, 1, 1, …)", "converged"]]);
    assert_eq!(numbers(&race["result"]["runs"][0]["end"]).len(), 100);

    // Evaluations get a column only where they are not the steps again.
    let race = report(json!({"formula": VALLEY, "steps": 3, "runs": [{"optimizer": "rhgd"}]}));
    assert_eq!(summary(&race)[0][2..4], ["3", "6"]);
}

#[test]
fn a_diverged_curve_is_drawn_to_its_last_step() {
    for log_y in [true, false] {
        let spec = json!({"formula": VALLEY, "start": [1, 1], "runs": [{"lr": 0.09}, {"lr": 0.11}], "log_y": log_y});
        let report = talweg::run(&spec).expect("a report");
        let Body::Plot(plot) = &report.figure("convergence").expect("a figure").body else { panic!("no plot") };
        let points = |form: Form| {
            let shapes = plot.layers.iter().find_map(|layer| match layer {
                Layer::Shapes(shapes) if shapes.form == form => Some(shapes),
                _ => None,
            });
            report.arrays.get(&shapes.expect("a layer").points)
        };

        let top = plot.axes[1].range[1];
        assert!(top < 30.0, "the healthy run starts at 11, but the axis reaches {top}");
        assert_eq!(points(Form::Crosses), [77.0, top]);
        let dashes = points(Form::Dashes(1.7));
        assert!(dashes[0] < 3.0 && dashes[1..] == [top, 77.0, top], "{dashes:?}");
    }
}

#[test]
fn a_new_landscape_keeps_a_typed_schedule() {
    let patch = json!({"runs.2.schedule": typed_schedule("lr/(1 + t)")});
    let typed = prepare(&json!({})).and_then(|race| race.patched(&patch)).expect("a spec");
    let moved = typed.patched(&json!({"preset": "beale"})).expect("a spec");
    assert_eq!(moved.spec["runs"][2]["schedule"]["formula"], "lr/(1 + t)");
}

#[test]
fn one_cycle_without_a_rise_starts_at_its_peak() {
    let spec = |pct_start: f64| {
        let schedule = json!({"kind": "onecycle", "pct_start": pct_start, "div_factor": 2, "final_div_factor": 4});
        json!({"steps": 4, "runs": [{"lr": 1, "schedule": schedule}]})
    };
    let race = report(spec(0.25));
    // Half a cosine wave from 1 to 1/8.
    assert_near(&numbers(&race["result"]["runs"][0]["lr"]), &[1.0, 0.78125, 0.34375, 0.125], 1e-15);
    assert_says(&race["warnings"].to_string(), "the rate never rises");
}
