//! The runs of a race, with the names and colours that tell them apart.

use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::optim::{METHODS, Method, Optimizer};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Swatch};

const MOST_RUNS: usize = 16;
/// The palette, the colours least like the usual racers' first.
const SPARE_COLOURS: [usize; 10] = [4, 3, 9, 8, 7, 6, 5, 2, 1, 0];

/// Short names that tell the runs apart, by whatever differs between those of one method.
pub fn names(optimizers: &[Optimizer]) -> Vec<String> {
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
            Value::Number(number) => {
                Some(format!("{key} {}", talweg_core::text::format_significant(number.as_f64()?, 3)))
            }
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

/// `runs`, each of which `read` reads. The button that adds one takes the first of `newcomers` that is not racing.
pub fn read(
    reader: &mut Reader,
    default: &Value,
    newcomers: &[&str],
    read: &dyn Fn(&mut Reader) -> Result<Optimizer>,
) -> Result<(Vec<Optimizer>, Vec<Swatch>)> {
    let racing = reader.peek("runs").unwrap_or(default).as_array().cloned().unwrap_or_default();
    let newcomer = newcomers.iter().find(|&&id| racing.iter().all(|run| run["optimizer"] != id)).unwrap_or(&"sgd");
    let mut swatches: Vec<Swatch> = Vec::new();
    let param = Param::new("runs", "Optimizers", "The runs that race.").main();
    let optimizers =
        reader.list(param, default.clone(), (json!({"optimizer": newcomer}), MOST_RUNS), &mut |reader| {
            let optimizer = read(reader)?;
            swatches.push(next_swatch(optimizer.method.colour, &swatches, &racing));
            reader.swatch = swatches.last().copied();
            reader.shortcuts.extend(optimizer.copy_shortcut(&format!("runs.{}", racing.len())));
            Ok(optimizer)
        })?;
    Ok((optimizers, swatches))
}

/// `focus`, the one of the runs with these `names` that a figure is about.
pub fn read_focus(reader: &mut Reader, names: &[String], help: &str) -> Result<usize> {
    let param = Param::new("focus", "Run", help).shown(Prominence::Figure);
    let focus = reader.count(param.number(0.0, Range::whole(0, names.len().saturating_sub(1))))?;
    let options = names.iter().enumerate().map(|(index, name)| Choice::new(&index.to_string(), name)).collect();
    reader.offer_as("focus", Kind::Choice { options });
    Ok(focus)
}
