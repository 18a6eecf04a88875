//! Tables of real experiments, and ask-and-tell.

use crate::assert_near;
use crate::assert_says;
use crate::number;
use crate::refusal;
use crate::report;
use crate::support::numbers;
use serde_json::{Value, json};
use talweg::Planner;
use talweg::labs::prepare;
use talweg_core::random::sobol;
use talweg_core::spec::{Kind, Widget};
use talweg_view::export;

/// Best at a heat of 70, a dose of 0.1 and 3 coats.
fn strength(x: &[f64]) -> f64 {
    10.0 - ((x[0] - 70.0) / 20.0).powi(2) - (x[1].log10() + 1.0).powi(2) - 0.2 * (x[2] - 3.0).powi(2)
}

fn data(rows: usize) -> String {
    let row = |index: usize| {
        let unit = sobol(1, index, 3);
        let x = [(20.0 + 80.0 * unit[0]).round(), 10_f64.powf(4.0 * unit[1] - 3.0), (1.0 + 5.0 * unit[2]).round()];
        format!("{},{},{},{},{},{},ok\n", index + 1, x[0], x[1], x[2], strength(&x), x[0] / 10.0 + x[2])
    };
    format!("run,heat,dose,coats,strength,cost,notes\n{}", (0..rows).map(row).collect::<String>())
}

fn spec(data: &str) -> Value {
    json!({
        "lab": "bayes", "data": data, "inputs": ["Heat", "dose ", "coats"], "outcomes": ["strength"], "goal": "max",
        "bounds": [[20, 100], [0.001, 10], [1, 6]], "log": ["dose"], "whole": ["coats"], "batch": 3,
    })
}

fn suggested(report: &Value) -> Vec<Vec<f64>> {
    report["result"]["suggestions"].as_array().expect("suggestions").iter().map(|next| numbers(&next["x"])).collect()
}

#[test]
fn suggestions_keep_to_their_inputs_and_predict_the_truth() {
    let report = report(spec(&data(40)));
    assert_eq!(report["warnings"], json!([]));
    assert_eq!(report["spec"]["inputs"], json!(["heat", "dose", "coats"]));
    let batch = suggested(&report);
    assert!(batch.len() == 3 && batch[0] != batch[1] && batch[1] != batch[2] && batch[0] != batch[2]);
    for (x, next) in batch.iter().zip(report["result"]["suggestions"].as_array().expect("suggestions")) {
        assert!((20.0..=100.0).contains(&x[0]) && (0.001..=10.0).contains(&x[1]) && x[2].fract() == 0.0, "{x:?}");
        assert_near(&[number(&next["predicted"][0])], &[strength(x)], 4.0 * number(&next["sd"][0]));
        assert!(number(&next["sd"][0]) < 0.3);
    }
    assert!(strength(&batch[0]) > 9.95 && strength(&batch[0]) > number(&report["result"]["best"]["value"]));
}

#[test]
fn five_hundred_rows_give_a_batch() {
    assert!(strength(&suggested(&report(spec(&data(500))))[0]) > 9.9);
}

#[test]
fn unusable_cells_are_named_and_waiting_rows_are_not_suggested_again() {
    let faulty = report(spec(&format!(
        "{}13,warm,1,2,5,1,\n14,50,,2,5,1,\n15,50,0,2,5,1,\n16,50,1,2,#N/A,1,\nMean,50,1,2,5,1,\n",
        data(12)
    )));
    for expected in [
        "Row 14, column “heat”: “warm” is not a number",
        "Row 15, column “dose” is empty",
        "Row 16, column “dose”: 0 is not on a log scale",
        "Row 17, column “strength”: “#N/A”",
        "Row 18, column “run”: “Mean” marks a summary",
    ] {
        assert_says(&faulty["warnings"].to_string(), expected);
    }
    let clean = report(spec(&data(12)));
    assert_eq!(faulty["result"], clean["result"]);

    let added = prepare(&clean["spec"])
        .and_then(|lab| lab.patched(&clean["figures"][0]["shortcuts"][0]["patch"]))
        .expect("a patch");
    assert_eq!(added.spec["bounds"], clean["spec"]["bounds"]);
    let waiting = report(added.spec);
    assert_says(&waiting["warnings"].to_string(), "“strength” is empty in rows 14, 15, 16");
    assert!(suggested(&waiting).iter().all(|x| !suggested(&clean).contains(x)));
}

#[test]
fn roles_are_guessed_aloud_and_a_new_table_drops_the_old_ones() {
    let guessed = prepare(&json!({"lab": "bayes", "data": data(6)})).expect("a spec");
    assert_says(&guessed.warnings[0], "heat, dose, coats, strength as inputs, and cost to lower");
    let own = prepare(&spec(&data(6))).expect("a spec");
    assert_eq!(own.patched(&json!({"data": data(9)})).expect("more rows").spec["log"], json!(["dose"]));
    assert_says(
        &own.patched(&json!({"bounds.0": [90, 99]})).expect("a patch").warnings[0],
        "“heat” is outside its bounds",
    );
    assert_ne!(
        own.patched(&json!({"inputs": ["coats", "dose", "heat"]})).expect("a patch").spec["bounds"][0],
        json!([20, 100])
    );
    let other = own.patched(&json!({"data": "a,b,c,y\n1,2,3,4\n2,3,4,5\n"})).expect("another table").spec;
    assert_eq!(other["bounds"][0], json!([1, 2]));
    assert_eq!(other["goal"], "min");
    assert_eq!(other["log"], json!([]));

    let from_formula =
        prepare(&json!({"lab": "bayes"})).and_then(|lab| lab.patched(&json!({"data": "a,b,y\n1,2,4\n2,3,5\n"})));
    assert_eq!(from_formula.expect("a table").spec["bounds"], json!([[1, 2], [2, 3]]));
}

#[test]
fn the_panel_adds_an_outcome_and_the_front_is_then_found() {
    let one = prepare(&spec(&data(15))).expect("a spec");
    let Some(Kind::Panel { rows }) =
        one.controls.iter().map(|control| &control.kind).find(|kind| matches!(kind, Kind::Panel { .. }))
    else {
        panic!("no panel")
    };
    let Widget::Menu { options, .. } = &rows.iter().find(|row| row.label == "cost").expect("a row").widgets[0] else {
        panic!("no menu")
    };
    let two = report(one.patched(&options[2].patch).expect("a patch").spec);
    assert_eq!(two["spec"]["goal"], json!(["max", "min"]));
    assert_eq!(two["spec"]["method"], "mobo-osd");
    assert_eq!(two["spec"]["log"], json!(["dose"]));
    assert!(number(&two["result"]["hypervolume"]) > 0.0);
    assert_eq!(numbers(&two["result"]["suggestions"][0]["predicted"]).len(), 2);
    // More heat than 70 costs more and gives less.
    assert!(suggested(&two).iter().all(|x| x[0] < 80.0));
}

#[test]
fn few_flat_or_repeated_rows_still_give_a_batch() {
    for data in
        ["a,y\n", "a,y\n0.5,1\n", &format!("a,y\n{}", "0.5,1\n".repeat(6)), "a,y\n0,2\n0.2,2\n0.4,2\n0.6,2\n1,2\n"]
    {
        for lab in ["bayes", "infinity-gp"] {
            let batch = suggested(&report(json!({"lab": lab, "data": data, "bounds": [[0, 1]]})));
            assert!(
                batch.len() == 4 && (1..4).all(|index| !batch[..index].contains(&batch[index])),
                "{data}: {batch:?}"
            );
        }
    }
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for (key, value, expected) in [
        ("inputs", json!(["haet"]), "Did you mean “heat”?"),
        ("outcomes", json!(["heat"]), "both an input and an outcome"),
        ("outcomes", json!(["notes"]), "No row can be used. Row 2, column “notes”: “ok” is not a number"),
        ("bounds", json!([[0, 1]]), "1 pairs of bounds, but the inputs are heat, dose, coats"),
        ("bounds", json!([[0, 1], [0, 1], [1, 6]]), "“dose” is on a log scale"),
        ("bounds", json!([[0, 1], [1, 2], [1.2, 1.8]]), "“coats” takes whole numbers"),
        ("formula", json!("x"), "formula or data, not both"),
    ] {
        let mut spec = spec(&data(6));
        spec[key] = value;
        assert_says(&refusal(spec), expected);
    }
}

#[test]
fn the_exported_table_keeps_every_row_and_runs_no_formula() {
    let report = talweg::run(&json!({"lab": "bayes", "data": "=a,<b>y\n1,2\nx,@SUM(1)\n3,4\n"})).expect("a report");
    let table = report.figure("table").expect("a table");
    assert_eq!(export::csv(&table.body, &report.arrays), "'=a,<b>y\n1,2\nx,'@SUM(1)\n3,4\n");
}

#[test]
fn ask_and_tell_takes_results_in_any_order_and_refuses_nonsense() {
    let options = json!({"bounds": [[20, 100], [0.001, 10], [1, 6]], "log": [1], "whole": [2], "goal": "max"});
    let mut planner = Planner::new(&options).expect("a planner");
    for _ in 0..6 {
        let batch = [planner.ask(2).expect("a batch"), planner.ask(2).expect("another")].concat();
        assert!((1..4).all(|index| batch[..index].iter().all(|earlier| earlier.x != batch[index].x)));
        for next in batch.iter().rev() {
            planner.tell(&next.x, &[strength(&next.x)]).expect("a result");
        }
    }
    assert!(planner.best()[0].y[0] > 9.98 && planner.observations().len() == 24);
    for (x, y) in [
        (&[1.0][..], &[1.0][..]),
        (&[50.0, -1.0, 2.0], &[1.0]),
        (&[50.0, 1.0, 2.0], &[f64::NAN]),
        (&[50.0, 1.0, 2.0], &[]),
    ] {
        assert!(planner.tell(x, y).is_err());
    }
    assert!(planner.ask(0).is_err() && planner.observations().len() == 24);
    assert_says(
        &Planner::new(&json!({"bounds": [[0, 1]], "gaol": "max"})).expect_err("a slip").to_string(),
        "Did you mean “goal”?",
    );

    let mut several =
        Planner::new(&json!({"bounds": [[-2, 3]], "goal": ["min", "max"], "noisy": false})).expect("a planner");
    for _ in 0..4 {
        for next in several.ask(3).expect("a batch") {
            several.tell(&next.x, &[next.x[0].powi(2), -(next.x[0] - 1.0).powi(2)]).expect("a result");
        }
    }
    assert!(several.best().len() >= 5 && several.best().iter().all(|result| (-0.3..1.3).contains(&result.x[0])));
}

#[test]
fn a_table_of_format_version_1_opens() {
    let stored: Value = serde_json::from_str(include_str!("../fixtures/table-v1.json")).expect("JSON");
    let report = report(stored["spec"].clone());
    assert_eq!(report["result"]["best"]["value"], 77.2);
    assert_eq!(suggested(&report).len(), 4);
}
