//! The runs of a race, with the names and colours that tell them apart.

use crate::error::Result;
use crate::labs::terrain::Terrain;
use crate::optim::{METHODS, Method, Optimizer};
use crate::spec::{Param, Reader, Swatch};
use serde_json::{Value, json};

const MOST_RUNS: usize = 16;
/// Coordinates over all paths. It keeps a race within a browser's memory.
const MOST_COORDINATES: usize = 10_000_000;
/// The palette, the colours least like the usual racers' first.
const SPARE_COLOURS: [usize; 10] = [4, 3, 9, 8, 7, 6, 5, 2, 1, 0];

/// Short names that tell the runs apart, by whatever differs between those of one method.
pub(super) fn names(optimizers: &[Optimizer]) -> Vec<String> {
    let name = |optimizer: &Optimizer| {
        if !optimizer.label.is_empty() {
            return optimizer.label.clone();
        }
        let twins =
            || optimizers.iter().filter(|other| other.method.id == optimizer.method.id && other.label.is_empty());
        let describe = |key: &str, value: &Value| match value {
            Value::String(text) if key == "kind" && text.len() == 3 => Some(text.to_ascii_uppercase()),
            Value::String(text) if text.len() < 20 => Some(text.clone()),
            Value::Bool(true) => Some(key.replace('_', " ")),
            Value::Number(number) => Some(format!("{key} {}", crate::text::shown(number.as_f64()?, 3))),
            _ => None,
        };
        let mut parts = vec![optimizer.method.title.to_string()];
        let differing =
            optimizer.values.iter().filter(|(key, value)| twins().any(|twin| twin.values.get(*key) != Some(value)));
        parts.extend(differing.filter_map(|(key, value)| describe(key, value)).take(2));
        let differs = |key: &str, value: &Value| {
            twins().any(|twin| twin.schedule.values.get(key).is_some_and(|other| other != value))
        };
        let differing = optimizer.schedule.values.iter().filter(|(key, value)| differs(key, value));
        parts.extend(differing.filter_map(|(key, value)| describe(key, value)).take(2));
        parts.join(", ")
    };
    let plain: Vec<String> = optimizers.iter().map(name).collect();
    let numbered =
        |(index, name): (usize, &String)| match plain[..index].iter().filter(|earlier| *earlier == name).count() {
            0 => name.clone(),
            repeats => format!("{name} ({})", repeats + 1),
        };
    plain.iter().enumerate().map(numbered).collect()
}

/// A method keeps its colour. If that is taken, as by a second run of it, a dashed line borrows a spare one.
fn next_swatch(own: usize, earlier: &[Swatch], racing: &[Value]) -> Swatch {
    let is_free = |colour: usize| earlier.iter().all(|swatch| swatch.colour != colour);
    let is_raced = |method: &&Method| racing.iter().any(|run| run["optimizer"] == method.id);
    let is_spare =
        |&colour: &usize| is_free(colour) && METHODS.iter().filter(is_raced).all(|method| method.colour != colour);
    if is_free(own) {
        return Swatch { colour: own, dash: 0 };
    }
    let dash = 1 + earlier.iter().filter(|swatch| swatch.dash > 0).count() % 3;
    Swatch { colour: SPARE_COLOURS.into_iter().find(is_spare).unwrap_or(own), dash }
}

pub(super) fn read(reader: &mut Reader, terrain: &Terrain) -> Result<(Vec<Optimizer>, Vec<Swatch>)> {
    let default: Value = serde_json::from_str(terrain.preset.runs).unwrap_or_default();
    let racing = reader.peek("runs").unwrap_or(&default).as_array().cloned().unwrap_or_default();
    let is_new = |id: &&str| racing.iter().all(|run| run["optimizer"] != *id);
    let newcomer =
        ["adam", "momentum", "rmsprop", "nesterov", "lion", "lbfgs", "rhgd"].into_iter().find(is_new).unwrap_or("sgd");
    let mut swatches: Vec<Swatch> = Vec::new();
    let param = Param::new("runs", "Optimizers", "The runs that race.").main();
    let optimizers =
        reader.list(param, default.clone(), (json!({"optimizer": newcomer}), MOST_RUNS), &mut |reader| {
            let optimizer = Optimizer::read(reader, terrain.problem.steps, terrain.preset.rates)?;
            swatches.push(next_swatch(optimizer.method.colour, &swatches, &racing));
            reader.swatch = swatches.last().copied();
            reader.shortcuts.extend(optimizer.copy_shortcut(&format!("runs.{}", racing.len())));
            Ok(optimizer)
        })?;
    if optimizers.len() * terrain.dimension() * terrain.problem.steps > MOST_COORDINATES {
        return Err(reader.error("steps", format!("Runs × variables × steps is at most {MOST_COORDINATES}.")));
    }
    // A race that the reader has put together moves to a new landscape, at that one's rates.
    let usual = default.as_array().into_iter().flatten().map(|run| &run["optimizer"]);
    if usual.eq(optimizers.iter().map(|optimizer| &optimizer.values["optimizer"])) {
        reader.resets("preset", &["runs"]);
    } else {
        (0..optimizers.len()).for_each(|index| reader.resets("preset", &[&format!("runs.{index}.lr")]));
    }
    Ok((optimizers, swatches))
}
