//! Tables as chemists and tuners bring them: what is guessed about their columns and rows, and what is said of it.

use crate::support::{Dice, numbers, with};
use crate::{assert_says, items, number, refusal, report};
use serde_json::{Value, json};
use talweg::labs::prepare;
use talweg_core::spec::{Kind, Sheet};
use talweg_view::export;

fn file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/files/experiments/{name}.csv", env!("CARGO_MANIFEST_DIR")))
        .expect("a file")
}

fn plan(data: &str, keys: Value) -> Value {
    report(with(json!({"lab": "bayes", "data": data}), keys))
}

fn suggested(report: &Value) -> Vec<&Value> {
    items(&report["result"]["suggestions"]).iter().map(|next| &next["x"]).collect()
}

fn warnings(report: &Value) -> String {
    report["warnings"].to_string()
}

fn sheet(spec: &Value) -> Sheet {
    let sheet = prepare(spec).expect("a spec").controls.into_iter().find_map(|control| match control.kind {
        Kind::File { sheet, .. } => sheet,
        _ => None,
    });
    sheet.expect("a sheet")
}

#[test]
fn a_category_is_an_input_however_its_names_are_spelled() {
    let clean = plan(&file("category"), json!({"goal": "max"}));
    assert_eq!((&clean["spec"]["inputs"][0], &clean["spec"]["bounds"][0]), (&json!("catalyst"), &Value::Null));
    assert!(suggested(&clean).iter().all(|x| x[0] == "cat-B"));
    assert_eq!(clean["result"]["best"]["x"][0], "cat-B");

    let untidy = file("category").replacen("cat-B,60,", "CAT-b ,60,", 1).replacen('\n', "\nname,s,°C,%\n", 1);
    let untidy = plan(&format!("{untidy}Mean,300,70,50\n"), json!({"goal": "max"}));
    assert_eq!(untidy["result"], clean["result"]);
    assert_says(&warnings(&untidy), "reads “CAT-b” as “cat-B”");

    let listed = plan(&file("category"), json!({"goal": "max", "levels": {"catalyst": ["cat-C", "cat-D"]}}));
    assert!(suggested(&listed).iter().all(|x| x[0] == "cat-C" || x[0] == "cat-D"));
    assert_says(&warnings(&listed), "do not include cat-A, cat-B");
    assert_eq!(items(&listed["result"]["history"]).len(), 18);

    let stored = plan(&file("category"), json!({"inputs": ["seconds", "heat"], "outcomes": ["yld"]}));
    assert_says(&warnings(&stored), "“catalyst” looks like a category, but is not among the inputs");
}

#[test]
fn a_mixture_is_noticed_kept_to_and_offered_again() {
    let guessed = plan(&file("mixture"), json!({"goal": "max", "whole": [], "batch": 8}));
    assert_says(&warnings(&guessed), "a mixture, in which resin + filler + solvent = 100");
    let table = talweg::run(&guessed["spec"]).expect("a report");
    let csv = export::csv(&table.figure("suggestions").expect("a figure").body, &table.arrays);
    for line in csv.lines().skip(1) {
        let cells = line.split(',').take(3).map(|cell| (cell.parse::<f64>().expect("a number") * 1e6).round());
        assert_eq!(cells.sum::<f64>(), 1e8, "{line}");
    }

    let removed = prepare(&with(guessed["spec"].clone(), json!({"constraints": []}))).expect("a spec");
    assert_eq!(removed.shortcuts[0].label, "Keep to the mixture");
    assert_eq!(removed.patched(&removed.shortcuts[0].patch).expect("a patch").spec, guessed["spec"]);
    let refused = removed.patched(&json!({"constraints": "resin + filler + solvent = 100", "inputs": ["resin (%)"]}));
    assert_says(&refused.err().expect("a refusal").to_string(), "“filler” is none of the inputs");

    let slip = plan(&(file("mixture") + "30,30,30,50\n"), json!({}));
    assert_eq!(slip["spec"]["constraints"], guessed["spec"]["constraints"]);
    assert_says(&warnings(&slip), "Check row 16");
}

#[test]
fn rounded_fractions_and_two_mixtures_are_told_from_unrelated_columns() {
    let row = |index: usize| {
        let unit = talweg_core::random::sobol(3, index, 5);
        let total = unit[0] + unit[1] + unit[2];
        let [a, b, c] = [0, 1, 2].map(|part| unit[part] / total);
        let water = (80.0 * unit[3]).round();
        format!(
            "{a:.2},{:.1},{b:.2},{water},{c:.2},{},{:.2},{index}.5\n",
            1000.0 + unit[4],
            80.0 - water,
            500.0 + unit[0]
        )
    };
    let data = format!("a,pressure,b,water,c,oil,speed,y\n{}", String::from_iter((0..30).map(row)));
    let spec = prepare(&json!({"lab": "bayes", "data": data})).expect("a spec").spec;
    assert_eq!(spec["constraints"], json!(["water + oil = 80", "a + b + c = 1"]));
}

#[test]
fn a_nonlinear_equation_holds_for_the_digits_that_are_shown() {
    let keys = json!({"bounds": [[1, 9], [1, 9]], "constraints": ["a*b = 10"], "batch": 6});
    for x in suggested(&plan("a,b,y\n", keys)) {
        assert!((number(&x[0]) * number(&x[1]) - 10.0).abs() < 1e-10, "{x}");
    }
}

#[test]
fn pending_rows_are_under_way_and_a_whole_scope_of_them_is_the_candidates() {
    let pending = plan(&file("pending"), json!({"goal": "max"}));
    assert_eq!(pending["spec"]["outcomes"], json!(["yield"]));
    assert_says(&warnings(&pending), "count as under way");
    assert_eq!(pending["result"], plan(&file("pending").replace("PENDING", ""), json!({"goal": "max"}))["result"]);
    assert_eq!(sheet(&pending["spec"]).awaited.len(), 17);

    let row = |index: usize| {
        format!(
            "{}.5,{},{}\n",
            index / 30,
            index % 30,
            if index.is_multiple_of(71) { index.to_string() } else { "PENDING".into() }
        )
    };
    let scope = plan(&format!("heat,dose,yield\n{}", String::from_iter((0..600).map(row))), json!({}));
    assert_says(&warnings(&scope), "591 rows have no result");
    assert!(suggested(&scope).iter().all(|x| number(&x[0]).fract() == 0.5));
}

#[test]
fn a_small_grid_gives_what_is_left_and_says_so() {
    let keys = json!({"whole": ["layers", "heads"], "noisy": false, "batch": 6});
    let exact = plan(&file("small-grid"), keys.clone());
    let mut left = Vec::from_iter(suggested(&exact).into_iter().map(numbers));
    left.sort_by(|a, b| a.partial_cmp(b).expect("numbers"));
    assert_eq!(left, [[1.0, 1.0], [3.0, 1.0], [3.0, 4.0]]);
    assert_says(&warnings(&exact), "used up after 3 more experiments. Nothing is repeated");
    assert_eq!(exact["result"]["used_up"], true);

    let noisy = plan(&file("small-grid"), with(keys.clone(), json!({"noisy": true})));
    assert_eq!(suggested(&noisy).len(), 6);
    assert_says(&warnings(&noisy), "The rest of the batch are repeats");
}

#[test]
fn a_constant_input_is_held() {
    let held = plan(&file("held"), json!({"goal": "max"}));
    assert!(suggested(&held).iter().all(|x| x[2] == 600.0));
    assert_says(&warnings(&held), "“stir” is 600 in every row, so it is held there");
}

#[test]
fn counters_times_and_statuses_are_no_inputs_and_are_named() {
    let optuna = plan(&file("optuna"), json!({}));
    assert_eq!(optuna["spec"]["inputs"], json!(["params_depth", "params_lr"]));
    assert_eq!(optuna["spec"]["outcomes"], json!(["value"]));
    assert_says(&warnings(&optuna), "number (a counter), datetime_start (a date or time)");

    let pruned = plan(&file("optuna").replacen("COMPLETE", "PRUNED", 1), json!({}));
    assert_says(&warnings(&pruned), "Row 2, column “state” says PRUNED, so the row is left out");
    assert_eq!(items(&pruned["result"]["history"]).len(), 13);

    let running = plan(&file("optuna").replacen("COMPLETE", "RUNNING", 1), json!({}));
    assert_says(&warnings(&running), "count as under way until their status changes: 2");
    assert_eq!(items(&running["result"]["history"]).len(), 13);

    for (name, cells, is_input) in [
        ("Exp No.", ["JB-101", "JB-102", "JB-103"], false),
        ("wait", ["5 min", "30 min", "2 h"], true),
        ("Run No.", ["3", "1", "2"], false),
        ("BatchNr", ["1", "1", "2"], false),
        ("batch", ["16", "32", "64"], true),
        ("day", ["02.03.2025", "03.03.2025", "04.03.2025"], false),
        ("when", ["2 March 2025", "3 Mar 2025", "4 Mar 2025"], false),
        ("start", ["10:00:01", "11:30:00", "9:15:59"], false),
        ("ratio", ["1:2:1", "50:25:25", "80:10:10"], true),
        ("time", ["5", "10", "20"], true),
        ("state", ["solid", "liquid", "solid"], true),
        ("progress", ["done", "running", "done"], false),
        ("Sample ID", ["S-1", "S-2", "S-3"], false),
        ("operator", ["A", "B", "A"], false),
        ("ligand", ["L1", "L2", "L3"], true),
    ] {
        let rows = cells.iter().enumerate().map(|(index, cell)| format!("{index}.5,{cell},{index}.25\n"));
        let lab = prepare(&json!({"lab": "bayes", "data": format!("heat,{name},y\n{}", String::from_iter(rows))}))
            .expect("a spec");
        assert_eq!(items(&lab.spec["inputs"]).len() == 2, is_input, "{name}");
        assert_says(&lab.warnings.join(" "), name);
    }
}

#[test]
fn a_header_alone_may_have_numbers_in_its_names() {
    let spec = prepare(&json!({"lab": "bayes", "data": "Tween 80 (%),water (%),yield\n"})).expect("a spec").spec;
    assert_eq!(spec["inputs"], json!(["Tween 80 (%)", "water (%)"]));
    assert_says(&prepare(&spec).expect("a spec").warnings.join(" "), "“water (%)” keeps to the range from 0 to 1");
}

#[test]
fn a_21st_input_is_named() {
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..23).map(cell)).join(",") + "\n";
    let rows = (0..3).map(|row| line(&|column| format!("{}.5", (row * column) % 7 + row)));
    let data = line(&|column| format!("c{column}")) + &String::from_iter(rows);
    assert_says(&warnings(&plan(&data, json!({}))), "c20 (past the limit of 20 inputs), c21 (past");
}

#[test]
fn roles_stay_with_a_table_that_grows_and_leave_with_its_columns() {
    let first = "heat,conc,yield\n20,1,5\n30,2,6\n40,3,9\n";
    let keys = json!({"lab": "bayes", "data": first, "goal": "max", "bounds": [[0, 99], [0, 5]], "constraints": ["heat <= 90"]});
    let lab = prepare(&keys).expect("a spec");
    let after = |data: &str| lab.patched(&json!({"data": data})).expect("a patch").spec;

    let noted = after("heat,conc,yield,notes\n20,1,5,cloudy\n30,2,6,\n");
    assert_eq!((&noted["goal"], &noted["constraints"]), (&json!("max"), &json!(["heat <= 90"])));
    let wider = after("catalyst,heat,conc,yield\nA,20,1,5\nB,30,2,6\n");
    assert_eq!(wider["inputs"], json!(["catalyst", "heat", "conc"]));
    assert_eq!(
        (&wider["goal"], &wider["constraints"], &wider["bounds"][1]),
        (&json!("min"), &json!([]), &json!([20, 30]))
    );
    assert_eq!(after("heat,conc,yield\n20,low,5\n30,high,6\n")["bounds"], json!([[0, 99], null]));
}

#[test]
fn replicates_are_pooled() {
    let truth = |design: usize| (design as f64 / 25.0).sin();
    let mut stream = talweg_core::random::Stream::new(0, "noise", &[]);
    let rows = (0..3000).map(|row| format!("{}.5,{}\n", row % 164, truth(row % 164) + 0.5 * stream.normal()));
    let data = format!("x,y\n{}", String::from_iter(rows));
    let pooled = plan(&data, json!({"predict": [[40.5], [120.5]]}));
    assert_eq!(items(&pooled["result"]["history"]).len(), 3000);
    assert_eq!(items(&pooled["result"]["validation"][0]["measured"]).len(), 164);
    for (prediction, design) in items(&pooled["result"]["predictions"]).iter().zip([40, 120]) {
        assert!((number(&prediction["predicted"][0]) - truth(design)).abs() < 0.08);
        // A new result has the noise of one run, not that of a mean.
        assert!((0.47..0.56).contains(&number(&prediction["sd"][0])), "{prediction}");
    }
}

#[test]
fn the_front_is_marked_in_the_sheet_and_in_an_export_that_opens_again() {
    let data = "heat,gain,cost,waste\n1,5,5,0\n2,6,7,0\n3,4,6,0\n4,9,1,3\n5,,,\n";
    let spec = json!({
        "lab": "bayes", "data": data, "outcomes": ["gain", "cost", "waste"], "goal": ["max", "min", {"at_most": 1}],
    });
    assert_eq!(sheet(&spec).starred, [1, 2]);
    let exported = |spec: &Value| {
        let report = talweg::run(spec).expect("a report");
        export::csv(&report.figure("table").expect("a table").body, &report.arrays)
    };
    let csv = exported(&spec);
    assert_eq!(csv, "heat,gain,cost,waste,on front\n1,5,5,0,yes\n2,6,7,0,yes\n3,4,6,0,no\n4,9,1,3,no\n5,,,,\n");
    let reopened = prepare(&spec).and_then(|lab| lab.patched(&json!({"data": csv}))).expect("a patch");
    assert_eq!(exported(&reopened.spec), csv);
}

#[test]
fn new_candidates_widen_only_the_bounds_that_were_guessed() {
    let lab = prepare(&json!({"lab": "bayes", "data": "heat,y\n20,1\n30,2\n"})).expect("a spec");
    let patch = json!({"candidates": "id,heat\n1,10\n2,25\n3,90\n"});
    let widened = lab.patched(&patch).expect("a patch");
    assert_eq!(widened.spec["bounds"], json!([[10, 90]]));
    assert_says(&widened.warnings.join(" "), "are not used: id");

    let bounded = lab.patched(&json!({"bounds.0": [0, 50]})).and_then(|lab| lab.patched(&patch)).expect("a patch");
    assert_says(&bounded.warnings.join(" "), "Of 3 candidates, 1 cannot be suggested. Row 4, column “heat”: 90");
    assert_says(
        &refusal(with(bounded.spec.clone(), json!({"constraints": ["heat >= 30"]}))),
        "No conditions among the candidates",
    );
}

#[test]
fn a_table_too_large_for_a_model_is_replayed_if_it_is_imported() {
    let data = format!("x,y\n{}", String::from_iter((0..2001).map(|x| format!("{x}.5,{}\n", x % 7))));
    let imported =
        prepare(&json!({"lab": "bayes", "preset": "table"})).and_then(|lab| lab.patched(&json!({"data": data})));
    let imported = imported.expect("a patch");
    assert_eq!((&imported.spec["replay"], &imported.spec["evaluations"]), (&json!(true), &json!(50)));
    assert_says(&imported.warnings.join(" "), "can only be replayed");
}

#[test]
fn odd_tables_and_spaces_give_a_report_or_an_input_error() {
    let cells = ["0", "1", "2", "2", "3", "-5", "0.5", "1e99", "1e-99", "", "A", "b", "PENDING", "failed", "é=1"];
    let bounds =
        [json!(null), json!([0, 3]), json!([2, 2]), json!([1e-90, 1e90]), json!([-1e99, 1e99]), json!([1, 1.000001])];
    let levels = [json!(null), json!(null), json!([1]), json!(["A"]), json!([0, 1e99, -2]), json!(["A", 2, "a"])];
    let goals = [
        json!("max"),
        json!("min"),
        json!({"target": 1}),
        json!({"at_most": -9}),
        json!({"at_least": 0, "at_most": 1e-9}),
    ];
    let constraints = [
        "",
        "",
        "a + b = 2",
        "a*b > 1",
        "log(a) <= b",
        "a/b = 3",
        "if a = A then b <= 1",
        "a != A or b",
        "if a > 1 and b < 2 then b = 1",
    ];
    let methods = ["logei", "ucb", "ts", "infinity-gp", "mobo-osd", "ehvi", "parego", "nsga-ii", "sobol"];

    let mut reports = 0;
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let plain_cells = *dice.pick(&[5, 7, 7, cells.len()]);
        let rows = (0..*dice.pick(&[0, 1, 2, 7, 14]))
            .map(|_| [(); 4].map(|()| *dice.pick(&cells[..plain_cells])).join(",") + "\n");
        let data = format!("a,b,y,z\n{}", String::from_iter(rows));
        let mut spec = json!({"lab": "bayes", "backend": "cpu", "data": data, "inputs": ["a", "b"], "outcomes": ["y", "z"], "initial": 1});
        let options = [
            ("bounds", json!([dice.pick(&bounds), dice.pick(&bounds)])),
            ("levels", json!({"a": dice.pick(&levels), "b": dice.pick(&levels)})),
            ("steps", json!({"b": dice.pick(&[1e-9, 0.7, 1e50])})),
            ("log", json!(["a"])),
            ("whole", json!(["a", "b"])),
            ("goal", json!([dice.pick(&goals), dice.pick(&goals)])),
            ("constraints", json!(dice.pick(&constraints))),
            ("candidates", json!("a\n1\n2\n")),
            ("method", json!(dice.pick(&methods))),
            ("noisy", json!(false)),
            ("replay", json!(true)),
        ];
        for (key, value) in options.into_iter().filter(|_| dice.between(0.0, 1.0) < 0.3) {
            spec[key] = value;
        }
        let outcome = std::panic::catch_unwind(|| talweg::run(&spec)).unwrap_or_else(|_| panic!("{spec} panics"));
        match outcome {
            Ok(report) => {
                let suggestions = report.to_json()["result"]["suggestions"].to_string();
                assert!(!suggestions.contains("null"), "{spec}: {suggestions}");
                reports += 1;
            }
            Err(error) => assert!(matches!(error, talweg::Error::Input(_)), "{spec}: {error}"),
        }
    }
    assert!(reports > 100, "{reports}");
}
