//! Every lab, with values from its own declaration, and with awkward tables and shapes. `TALWEG_CASES=100..400` runs other cases than the usual ones.

use crate::support::Dice;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use talweg::labs::prepare;
use talweg::labs::{CATALOGUE, Prepared};
use talweg::{Error, Host, Report, Session};
use talweg_core::report::Body;
use talweg_core::spec::{Choice, Control, Kind, Range, number_value};
use talweg_view::{Drawing, Look, export};

/// The largest sizes would take hours, so a run is stopped after this, as a user would stop it.
const PATIENCE: Duration = Duration::from_millis(1500);
/// A run that has not stopped by now hangs.
const DEADLINE: Duration = Duration::from_secs(60);

struct Impatient(Instant);

impl Host for Impatient {
    fn now(&self) -> f64 {
        self.0.elapsed().as_secs_f64() * 1e3
    }

    fn is_cancelled(&self) -> bool {
        self.0.elapsed() > PATIENCE
    }

    fn preview(&self, build: &dyn Fn() -> Report) {
        build();
    }
}

fn number_in(dice: &mut Dice, range: &Range) -> f64 {
    let low = range.min.max(-1e300);
    let high = range.max.min(1e300);
    let low = if range.excludes_min { low + 1e-300 } else { low };
    let high = if range.excludes_max { high.next_down() } else { high };
    let [near, far] = range.slider.map(|end| end.clamp(low.max(-100.0), high.min(1e6).max(low)));
    let inside = dice.between(near, far);
    let drawn = *dice.pick(&[low, low, high, near, far, inside, inside]);
    if range.whole { drawn.round() } else { drawn }
}

/// A table of numbers and a category. Its columns may be constant, huge, tiny, equal or full of gaps.
fn table(dice: &mut Dice) -> Value {
    let rows = *dice.pick(&[1, 2, 3, 12, 40]);
    let scales = [0; 3].map(|_| *dice.pick(&[1.0, 1.0, 1.0, 0.0, -1e-200, 1e90]));
    let gap_share = *dice.pick(&[0.0, 0.0, 0.3]);
    let mut text = String::from("dose,heat,kind,rate\n");
    for row in 0..rows {
        let mut cells = [row as f64, dice.between(-1.0, 1.0), dice.between(0.0, 3.0).floor()];
        cells = [0, 1, 2].map(|column| cells[column] * scales[column]);
        let [dose, heat, rate] =
            cells.map(|cell| if dice.between(0.0, 1.0) < gap_share { String::new() } else { format!("{cell:e}") });
        text += &format!("{dose},{heat},{},{rate}\n", dice.pick(&["a", "b", "<c>"]));
    }
    text.into()
}

/// What a user may bring under the keys whose declarations offer nothing to choose from.
fn own_value(dice: &mut Dice, control: &Control) -> Option<Value> {
    let points = [json!([[0.5, 0.5]]), json!([[0, 0], [0, 0]]), json!([[0.2, 0.3], [0.8, 0.6], [1e6, -1e6]])];
    let choices = match (control.name.as_str(), &control.kind) {
        ("data", Kind::File { .. }) => return Some(table(dice)),
        (_, Kind::List { controls, new_item, .. }) => {
            let items = control.value.as_array().filter(|items| items.len() == controls.len())?;
            return Some(
                [&items[..items.len().min(*dice.pick(&[0, 1, 3]))], std::slice::from_ref(new_item)].concat().into(),
            );
        }
        ("constraints", _) => {
            ["x = y", "x^2 + y^2 <= 0", "x >= 1\nx <= 0", "log(x) <= y\n1/y = x", "km >= 1e50", "dose <= heat"]
                .map(Value::from)
                .to_vec()
        }
        ("model", _) => {
            ["rate = a", "rate = a*b*dose", "log(rate) = a/dose", "rate = exp(1000a*dose)", "rate = a^dose"]
                .map(Value::from)
                .to_vec()
        }
        ("shape", _) => vec![
            json!([[0, 0], [1, 1], [1, 0], [0, 1]]),
            json!([[0, 0], [1, 1e-9], [2, 0]]),
            json!("SRID=4326;POLYGON ((179 80, -179 80, -179 81, 179 80))\n"),
        ],
        ("walls", _) => {
            vec![json!([[[0.5, -9], [0.5, 9]]]), json!([[[0, 0], [1, 1]], [[1, 1], [0, 0]]]), json!("edges")]
        }
        ("fixed" | "candidates" | "centres", _) => points.to_vec(),
        _ => return None,
    };
    Some(dice.pick(&choices).clone())
}

fn value_for(dice: &mut Dice, control: &Control) -> Option<Value> {
    let names = |options: &[Choice]| Vec::from_iter(options.iter().map(|option| json!(option.value)));
    let extremes = Range::ANY.slider(-3.0, 3.0);
    Some(match &control.kind {
        Kind::Number(range) => number_value(number_in(dice, range)),
        Kind::Seed => number_value(number_in(dice, &Range::SEED)),
        Kind::Flag | Kind::Action => json!(control.value != true),
        Kind::Choice { options } | Kind::File { options, .. } if !options.is_empty() => {
            dice.pick(&names(options)).clone()
        }
        Kind::Choices { options } => names(options).into_iter().filter(|_| dice.between(0.0, 1.0) < 0.5).collect(),
        Kind::Numbers(range) => {
            let usual = control.value.as_array()?.len();
            (0..*dice.pick(&[usual, usual, 0, 1, 3])).map(|_| number_value(number_in(dice, range))).collect()
        }
        Kind::Bounds => {
            let pair = |_| {
                json!(talweg_core::scalar::extent(
                    [number_in(dice, &extremes), number_in(dice, &extremes)].map(|end| end.clamp(-1e100, 1e100))
                ))
            };
            control.value.as_array()?.iter().map(pair).collect()
        }
        Kind::Math { .. } => json!(dice.pick(&[
            "0",
            "x",
            "1/x + y",
            "log(x) y",
            "exp(1000x y)",
            "1e300 (x^2 + y^2)",
            "floor(x) + sqrt(y)"
        ])),
        Kind::Text | Kind::Prose => json!(dice.pick(&["", " ", "<b>\"=1+1\"</b>\n你好", "0 1 2 3"])),
        _ => return None,
    })
}

/// A preset with every count made small, so that most runs reach their report.
fn small(dice: &mut Dice, lab: &str) -> Prepared {
    let usual = prepare(&json!({"lab": lab})).expect("a spec");
    let presets = usual.controls.iter().find(|control| control.name == "preset").expect("presets");
    let preset = value_for(dice, presets).expect("a preset");
    let mut prepared = prepare(&json!({"lab": lab, "preset": preset, "backend": "cpu"})).expect("a spec");
    for control in Vec::from_iter(Control::flatten(&prepared.controls).into_iter().cloned()) {
        let fewer = match (&control.kind, &control.value) {
            (Kind::Number(range), value) if range.whole => {
                let most = if control.name == "seeds" { 1.0 } else { range.min.max(0.0) + *dice.pick(&[2.0, 4.0]) };
                value.as_f64().filter(|&value| value > most).map(|_| number_value(most))
            }
            (Kind::Numbers(range), Value::Array(counts)) if range.whole => {
                Some(json!(vec![range.min + 2.0; counts.len()]))
            }
            _ => None,
        };
        prepared = fewer.and_then(|fewer| prepared.patched(&json!({&control.path: fewer})).ok()).unwrap_or(prepared);
    }
    prepared
}

fn patched_or_refused(prepared: Prepared, control: &Control, value: Value) -> Prepared {
    let patched = prepared.patched(&json!({&control.path: value}));
    patched.inspect_err(|error| assert!(error.to_string().len() > 20, "{error} is not clear")).unwrap_or(prepared)
}

fn drawn_spec(dice: &mut Dice, lab: &str) -> Value {
    let mut prepared = small(dice, lab);
    for control in prepared.controls.clone() {
        if let Some(value) = own_value(dice, &control).filter(|_| dice.between(0.0, 1.0) < 0.4) {
            prepared = patched_or_refused(prepared, &control, value);
        }
    }
    for _ in 0..*dice.pick(&[1, 2, 3, 5]) {
        let mut controls = Control::flatten(&prepared.controls);
        controls.retain(|control| !["lab", "version", "backend", "preset", "seeds"].contains(&control.path.as_str()));
        let control = (*dice.pick(&controls)).clone();
        if let Some(value) = value_for(dice, &control) {
            prepared = patched_or_refused(prepared, &control, value);
        }
    }
    prepared.spec
}

/// The keys that lead to each `null` in a list of numbers. A `null` on its own says that something does not apply.
fn gaps(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) if items.iter().any(Value::is_null) => drop(found.insert(path.into())),
        Value::Array(items) => items.iter().for_each(|item| gaps(item, path, found)),
        Value::Object(object) => object.iter().for_each(|(key, item)| gaps(item, &format!("{path}.{key}"), found)),
        _ => {}
    }
}

fn check(report: &Report) -> Result<(), String> {
    let look = Look { width: 300.0, ..Look::default() };
    let mut texts = vec![json!([report.claims, report.warnings]).to_string()];
    for figure in &report.figures {
        let drawing =
            Drawing::new(&figure.body, &report.arrays, &look).filter(|_| !matches!(figure.body, Body::Surface(_)));
        let svg = drawing.map(|drawing| drawing.svg("", f64::INFINITY, &|_| String::new())).unwrap_or_default();
        texts.push(format!(
            "{}: {} {} {} {svg}",
            figure.id,
            figure.title,
            figure.caption,
            export::csv(&figure.body, &report.arrays)
        ));
    }
    let is_raw = |word: &str| word == "NaN" || word == "inf";
    if let Some(text) = texts.iter().find(|text| text.split(|character: char| !character.is_alphabetic()).any(is_raw)) {
        return Err(format!("a raw NaN or infinity in {}", String::from_iter(text.chars().take(500))));
    }
    let result = &report.to_json()["result"];
    let mut found = BTreeSet::new();
    gaps(result, "", &mut found);
    found.retain(|path| path.rsplit('.').next().is_none_or(|key| report.nulls[key].is_null()));
    let has_reason = ["\"diverged\"", "\"undefined\""].iter().any(|reason| result.to_string().contains(reason));
    if found.is_empty() || has_reason || !report.warnings.is_empty() {
        Ok(())
    } else {
        Err(format!("no reason for the nulls at {found:?}"))
    }
}

/// Whether it reached its report.
fn attempt(spec: &Value) -> Result<bool, String> {
    let (sender, outcome) = mpsc::channel();
    let spec = spec.clone();
    std::thread::spawn(move || {
        sender.send(match pollster::block_on(Session::default().run(&spec, &Impatient(Instant::now()))) {
            Ok(report) => check(&report).map(|()| true),
            Err(Error::Cancelled) => Ok(false),
            Err(error) if error.to_string().len() > 20 => Ok(false),
            Err(error) => Err(format!("“{error}” is not clear")),
        })
    });
    outcome
        .recv_timeout(DEADLINE)
        .map_err(|error| if error == RecvTimeoutError::Timeout { "a hang" } else { "a panic" })?
}

fn drive(half: usize) {
    let cases = std::env::var("TALWEG_CASES").unwrap_or("0..8".into());
    let (first, end) = cases.split_once("..").expect("FIRST..END");
    let cases = first.parse::<u64>().expect("a number")..end.parse().expect("a number");
    let mut faults = vec![];
    let mut finished = 0;
    for (index, lab) in CATALOGUE.labs().enumerate().skip(half).step_by(2) {
        for case in cases.clone() {
            let spec = drawn_spec(&mut Dice::new(case << 8 | index as u64), lab.id);
            let started = Instant::now();
            match attempt(&spec) {
                Ok(is_finished) => finished += usize::from(is_finished),
                Err(fault) => faults.push(format!("case {case}: {fault}\n{spec}")),
            }
            if started.elapsed() > 4 * PATIENCE {
                println!("case {case} took {:.0?} to stop: {spec}", started.elapsed());
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    let all = cases.count() * (CATALOGUE.labs().count() / 2);
    println!("{finished} of about {all} cases reached their report");
    assert!(2 * finished > all);
}

#[test]
fn half_of_the_labs_report_or_refuse_whatever_they_declare() {
    drive(0);
}

#[test]
fn the_other_half_report_or_refuse_whatever_they_declare() {
    drive(1);
}
