//! Every figure of every lab as files: a CSV that is a clean table, and an SVG that is valid.

use crate::{assert_near, assert_says, number};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use talweg::Report;
use talweg::labs::CATALOGUE;
use talweg_core::report::{Body, Figure};
use talweg_view::{Drawing, Look, export};

/// Names that XML forbids, that a spreadsheet would run, and that look like a summary's numbers.
const COLUMNS: &str = "dose\u{1}<&,=site\u{ffff},@cured";
const CLASSES: [&str; 2] = ["1 to 5", "=6\u{8}%"];

fn run(spec: &Value) -> Report {
    talweg::run(spec).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

/// The records of a CSV file, by RFC 4180.
fn records(text: &str) -> Vec<Vec<String>> {
    let mut records = vec![];
    let mut record = vec![];
    let mut cell = String::new();
    let mut is_quoted = false;
    let mut characters = text.trim_start_matches('\u{feff}').chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
            '"' => is_quoted = !is_quoted,
            ',' if !is_quoted => record.push(std::mem::take(&mut cell)),
            '\n' if !is_quoted => {
                record.push(std::mem::take(&mut cell));
                records.push(std::mem::take(&mut record));
            }
            _ => cell.push(character),
        }
    }
    records
}

fn csv(report: &Report, id: &str) -> Vec<Vec<String>> {
    records(&export::csv(&report.figure(id).expect("a figure").body, &report.arrays))
}

fn is_number(cell: &str) -> bool {
    cell.parse().is_ok_and(f64::is_finite)
}

/// Whether it is a number that only a person would read as one, such as “−1”, “5%”, “1,000” or “2 ± 1”.
fn is_decorated_number(cell: &str) -> bool {
    let bare = cell.replace("ms", "").replace(" to ", "").replace(['−', '%', '±', ',', '.', '\'', '\u{a0}'], "");
    !is_number(cell) && is_number(&bare) && !CLASSES.contains(&cell)
}

fn table_fault(figure: &Figure, records: &[Vec<String>]) -> Option<String> {
    let Some((header, rows)) = records.split_first().filter(|(_, rows)| !rows.is_empty()) else {
        return Some("no rows".into());
    };
    let is_made_up = |name: &String| name.trim().is_empty() || name.starts_with("column ") || name.ends_with("(2)");
    if header.iter().any(is_made_up) || BTreeSet::from_iter(header).len() < header.len() {
        return Some(format!("the header {header:?}"));
    }
    if let Some(row) = rows.iter().find(|row| row.len() != header.len() || row.iter().all(String::is_empty)) {
        return Some(format!("the row {row:?}"));
    }
    let runs = |cell: &&String| cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number(cell);
    if let Some(cell) = records.iter().flatten().find(runs) {
        return Some(format!("the formula {cell:?}"));
    }

    // The first column of tokens is running text.
    for column in usize::from(figure.tokens.is_some())..header.len() {
        let cells = || rows.iter().map(|row| row[column].as_str()).filter(|cell| !cell.is_empty());
        let is_mixed = cells().any(is_number) && !cells().all(is_number);
        if is_mixed || cells().any(is_decorated_number) {
            return Some(format!("the column {:?}: {:?}", header[column], Vec::from_iter(cells().take(12))));
        }
    }
    let has_numbers = rows.iter().flatten().any(|cell| is_number(cell));
    (!has_numbers && !matches!(figure.body, Body::Table(_))).then(|| "no numbers".into())
}

fn svg_fault(figure: &Figure, report: &Report) -> Option<String> {
    let look = Look { width: 300.0, ..Look::default() };
    let svg = Drawing::new(&figure.body, &report.arrays, &look)?.svg(&figure.title, f64::INFINITY, &|_| String::new());
    roxmltree::Document::parse(&svg).err().map(|error| format!("invalid SVG: {error}"))
}

/// The specs that reach every released figure, and some more problems. Their tables get awkward names.
fn specs() -> Vec<Value> {
    let cases: Value = serde_json::from_str(include_str!("../fixtures/keys-v1.json")).expect("JSON");
    let mut specs = Vec::from_iter(cases.as_object().expect("cases").values().map(|case| case["spec"].clone()));
    // An empty sheet has no numbers.
    specs.retain(|spec| spec["shape"] != "drawn" || spec["sketch"].is_array());

    let example = |row: usize| format!("{},{},{}\n", row as f64 / 2.0, row % 3, CLASSES[row % 2]);
    let examples = format!("{COLUMNS}\n{}", String::from_iter((0..30).map(example)));
    for spec in specs.iter_mut().filter(|spec| spec["data"].as_str().is_some_and(|data| data.starts_with("a,c,b"))) {
        let has_classes = spec["data"].as_str().is_some_and(|data| data.contains("\n0.5,1,1\n"));
        if has_classes {
            spec["data"] = examples.as_str().into();
        }
        if spec.get("groups").is_some() {
            spec["groups"] = json!([COLUMNS.split(',').nth(1)]);
        }
    }

    let experiment = |row: usize| format!("{row},5;{};−{};{}\n", row % 4, row * row % 7, row % 5);
    let experiments = format!("{};cost\n{}", COLUMNS.replace(',', ";"), String::from_iter((0..10).map(experiment)));
    let names = Vec::from_iter(COLUMNS.split(',').chain(["cost"]));
    let tiny = |problem| json!({"lab": "foarl", "preset": "quick", "problem": problem, "sft_steps": 4, "steps": 1, "tests": 2});
    specs.extend(["cvrp", "orienteering", "job-shop"].map(tiny));
    specs.extend([
        json!({"lab": "bayes", "data": experiments}),
        json!({"lab": "bayes", "data": experiments, "inputs": names[..1], "outcomes": ["cost"]}),
        json!({"lab": "mobo-osd", "data": experiments, "inputs": names[..1], "outcomes": names[1..]}),
        json!({"lab": "covering", "shape": "drawn", "sketch": [[[1, 1], [2, 1]]], "drawing": true}),
        json!({"preset": "quick", "runs": [{"label": "=a\u{fffe}"}]}),
        json!({"preset": "quick", "measure": "sharpness"}),
        json!({"preset": "disc", "pause": 2, "measure": "distance"}),
        json!({"preset": "quick", "pause": 2, "runs": [{"optimizer": "bfgs"}]}),
        json!({"lab": "sweep", "preset": "polygon", "resolution": 8}),
        json!({"lab": "fit", "preset": "quick"}),
        json!({"lab": "fit", "data": "a,b,y\n1,2,3\n2,1,5\n3,3,4\n4,1,9\n", "model": "y = p*a + q*b + r", "constraints": "q >= 0"}),
        json!({"preset": "quick", "seeds": 5, "noise": 0.1}),
        json!({"lab": "training", "preset": "quick", "seeds": 2, "tune": true, "steps": 5}),
        json!({"lab": "compare", "preset": "quick", "budget": 9, "runs": [{"label": "=a,\"b"}, {}]}),
        json!({"lab": "training", "preset": "quick", "measure": "sharpness", "twin": true}),
        json!({"lab": "training", "preset": "grokking", "steps": 5, "resolution": 0}),
        json!({"lab": "training-map", "preset": "quick", "data": examples}),
        json!({"lab": "training-map", "preset": "mup", "steps": 2, "x": {"n": 3}, "y": {"range": [2, 8], "n": 2}}),
    ]);
    specs
}

#[test]
fn every_figure_is_a_clean_table_and_a_valid_picture() {
    let mut labs = BTreeSet::new();
    let mut faults = vec![];
    for spec in specs() {
        let report = run(&spec);
        let lab = report.spec["lab"].as_str().expect("a lab").to_string();
        for figure in &report.figures {
            // Typeset equations have no columns, and the page offers no file of them.
            if matches!(&figure.body, Body::Table(table) if table.columns.is_empty()) {
                continue;
            }
            let found = [table_fault(figure, &csv(&report, &figure.id)), svg_fault(figure, &report)];
            faults.extend(found.into_iter().flatten().map(|fault| format!("{lab}, {}: {fault}", figure.id)));
        }
        labs.insert(lab);
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    assert!(CATALOGUE.labs().all(|lab| labs.contains(lab.id)));
}

fn parsed(cells: &[String]) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().expect("a number")).collect()
}

#[test]
fn slices_have_their_mean_and_band() {
    let data = String::from_iter((0..25).map(|row| format!("{},{},{}\n", row % 5, row / 5, 3 * (row % 5) + row / 5)));
    let report =
        run(&json!({"lab": "bayes", "data": format!("a,b,y\n{data}"), "goal": "max", "bounds": [[0, 4], [0, 4]]}));
    let slice = csv(&report, "slice-1");
    assert_eq!((slice[0].join("|").as_str(), slice.len()), ("a|y|band, low|band, high", 65));
    for row in &slice[1..] {
        let [a, mean, low, high] = parsed(row)[..] else { panic!("{row:?}") };
        assert!((mean - (3.0 * a + 4.0)).abs() < 0.3 && low < mean, "{row:?}");
        assert_near(&[high - mean], &[mean - low], 1e-9);
    }
}

#[test]
fn trade_offs_have_their_inputs() {
    let report = run(&json!({"lab": "mobo-osd", "preset": "table", "batch": 2}));
    let front = csv(&report, "front");
    let table = csv(&report, "table");
    assert_eq!(front[0][1..], table[0][..5]);
    for (point, experiment) in front[1..].iter().zip(&table[1..]) {
        assert_eq!(parsed(&point[1..]), parsed(&experiment[..5]));
        assert_eq!(point[0] == "front", experiment[5] == "yes");
    }
    assert_eq!((front.len(), front[front.len() - 1][0].as_str()), (table.len() + 2, "next, as predicted"));

    let objectives = ["x^2 + y", "(x - 1)^2"];
    let spec = json!({"lab": "mobo-osd", "objectives": objectives, "evaluations": 8, "baselines": [], "seeds": 1});
    let front = csv(&run(&spec), "front");
    assert_eq!(front.len(), 9);
    for row in &front[1..] {
        let [x, y, first, second] = parsed(&row[1..])[..] else { panic!("{row:?}") };
        assert_near(&[first, second], &[x * x + y, (x - 1.0).powi(2)], 1e-12);
    }
}

#[test]
fn a_summary_is_taken_apart_and_users_classes_are_not() {
    let example = |row: usize| format!("{},{}\n", row as f64 / 2.0, ["1 to 5", "10%"][row / 15]);
    let data = format!("dose,group\n{}", String::from_iter((0..30).map(example)));
    let report = run(&json!({"lab": "sdpgo", "preset": "quick", "data": data, "seeds": 2}));

    let summary = csv(&report, "summary");
    assert_eq!(summary[0], ["Method", "Learning rate", "Test accuracy, %", "sd of Test accuracy, %"]);
    let accuracies = &report.result["methods"][0]["accuracy"];
    let percent = 50.0 * (number(&accuracies[0]) + number(&accuracies[1]));
    assert!((parsed(&summary[1][2..])[0] - percent).abs() <= 0.05);

    let predictions = csv(&report, "predictions");
    assert_eq!((predictions[1][2].as_str(), predictions[30][2].as_str()), ("1 to 5", "10%"));
    assert_says(&csv(&report, "teacher").concat().join("|"), "class|teacher|student|");
}
