//! The runs of a race, with the names and colours that tell them apart.

use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::optim::{METHODS, Optimizer};
use talweg_core::spec::{Choice, Kind, Object, Param, Prominence, Range, Reader, Swatch};
use talweg_core::text::{digits_to_tell_apart, format_significant};

const MAX_RUNS: usize = 16;
/// The palette, the colours least like those of the default runs first.
const SPARE_COLOURS: [usize; 10] = [4, 3, 9, 8, 7, 6, 5, 2, 1, 0];
/// A name mentions at most this many of the optimizer's keys, and as many of its schedule's.
const MAX_KEYS_IN_NAME: usize = 2;

/// Each method's id and colour. Unlike [`METHODS`], it links no optimizer.
const METHOD_COLOURS: [(&str, usize); METHODS.len()] = {
    let mut colours = [("", 0); METHODS.len()];
    let mut index = 0;
    while index < METHODS.len() {
        colours[index] = (METHODS[index].id, METHODS[index].colour);
        index += 1;
    }
    colours
};

/// A key's value as part of a name, if it is short enough. A number reads differently from those of the `peers`.
fn describe(key: &str, value: &Value, peers: &[&Object]) -> Option<String> {
    match value {
        // UBA, REX and WSD.
        Value::String(text) if key == "kind" && text.len() == 3 => Some(text.to_ascii_uppercase()),
        Value::String(text) if (1..20).contains(&text.len()) => Some(text.clone()),
        Value::Bool(true) => Some(key.replace('_', " ")),
        Value::Number(number) => {
            let number = number.as_f64()?;
            let others = peers.iter().filter_map(|peer| peer.get(key)?.as_f64());
            let digits = others.fold(3, |digits, other| digits_to_tell_apart(number, other, digits));
            Some(format!("{key} {}", format_significant(number, digits)))
        }
        _ => None,
    }
}

/// The run's label, or its method's title with the keys in which it differs from the other runs of that method.
fn name(optimizer: &Optimizer, all: &[Optimizer]) -> String {
    if !optimizer.label.is_empty() {
        return optimizer.label.clone();
    }
    let peers = || all.iter().filter(|other| other.method.id == optimizer.method.id && other.label.is_empty());
    let mut parts = vec![optimizer.method.title.to_string()];

    let differs = |key: &str, value: &Value| peers().any(|peer| peer.values.get(key) != Some(value));
    let differing = optimizer.values.iter().filter(|(key, value)| differs(key, value));
    let runs = Vec::from_iter(peers().map(|peer| &peer.values));
    parts.extend(differing.filter_map(|(key, value)| describe(key, value, &runs)).take(MAX_KEYS_IN_NAME));

    let differs = |key: &str, value: &Value| {
        peers().any(|peer| peer.schedule.values.get(key).is_some_and(|other| other != value))
    };
    let differing = optimizer.schedule.values.iter().filter(|(key, value)| differs(key, value));
    let schedules = Vec::from_iter(peers().map(|peer| &peer.schedule.values));
    parts.extend(differing.filter_map(|(key, value)| describe(key, value, &schedules)).take(MAX_KEYS_IN_NAME));
    parts.join(", ")
}

/// Short names that tell the runs apart. Those that would be the same are numbered.
pub fn names(optimizers: &[Optimizer]) -> Vec<String> {
    numbered(&Vec::from_iter(optimizers.iter().map(|optimizer| name(optimizer, optimizers))))
}

/// The names, with a number after each repeat.
pub fn numbered(unnumbered: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for (index, name) in unnumbered.iter().enumerate() {
        let repeats = unnumbered[..index].iter().filter(|earlier| *earlier == name).count();
        names.push(if repeats == 0 { name.clone() } else { format!("{name} ({})", repeats + 1) });
    }
    names
}

fn has_method(runs: &[Value], id: &str) -> bool {
    runs.iter().any(|run| run["optimizer"] == id)
}

/// A method keeps its colour. If that is taken, as by a second run of it, a dashed line borrows a spare one.
fn next_swatch(own: usize, earlier: &[Swatch], runs: &[Value]) -> Swatch {
    let is_free = |colour: usize| earlier.iter().all(|swatch| swatch.colour != colour);
    if is_free(own) {
        return Swatch { colour: own, dash: 0 };
    }
    let is_reserved = |colour| METHOD_COLOURS.iter().any(|&(id, reserved)| reserved == colour && has_method(runs, id));
    let spare = SPARE_COLOURS.into_iter().find(|&colour| is_free(colour) && !is_reserved(colour));
    let dash = 1 + earlier.iter().filter(|swatch| swatch.dash > 0).count() % 3;
    Swatch { colour: spare.unwrap_or(own), dash }
}

/// `runs`, each of which `read_run` reads. The button that adds one takes the first of `suggested` that is not there.
pub fn read(
    reader: &mut Reader,
    default: &Value,
    suggested: &[&str],
    read_run: &dyn Fn(&mut Reader) -> Result<Optimizer>,
) -> Result<(Vec<Optimizer>, Vec<Swatch>)> {
    // Anything but a list is refused below.
    let runs = reader.peek("runs").unwrap_or(default).as_array().map_or(&[][..], Vec::as_slice);
    let next_method = suggested.iter().find(|id| !has_method(runs, id)).unwrap_or(&"sgd");
    let new_run = json!({"optimizer": next_method});

    let mut swatches: Vec<Swatch> = Vec::new();
    let param = Param::new("runs", "Optimizers", "The runs that race.").main();
    let optimizers = reader.list(param, default.clone(), (new_run, MAX_RUNS), &mut |reader| {
        let optimizer = read_run(reader)?;
        let swatch = next_swatch(optimizer.method.colour, &swatches, runs);
        swatches.push(swatch);
        reader.swatch = Some(swatch);
        reader.shortcuts.extend(optimizer.copy_shortcut(&format!("runs.{}", runs.len())));
        Ok(optimizer)
    })?;
    Ok((optimizers, swatches))
}

/// `focus`, the one of the runs with these `names` that a figure is about.
pub fn read_focus(reader: &mut Reader, names: &[String], help: &str) -> Result<usize> {
    let param = Param::new("focus", "Run", help).with_prominence(Prominence::Figure);
    let focus = reader.count(param.number(0.0, Range::whole(0, names.len().saturating_sub(1))))?;
    let options = names.iter().enumerate().map(|(index, name)| Choice::new(&index.to_string(), name)).collect();
    reader.offer_as("focus", Kind::Choice { options });
    Ok(focus)
}
