//! Lengths that are typed with a unit, such as "900 m".

use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::input::numbers;
use talweg_core::spec::{Kind, Number, Reader, expected, number_value};
use talweg_core::text::round_to;

const UNITS: [(&[&str], f64); 10] = [
    (&["m", "metre", "metres", "meter", "meters"], 1.0),
    (&["km", "kilometre", "kilometres", "kilometer", "kilometers"], 1000.0),
    (&["cm"], 0.01),
    (&["mm"], 0.001),
    (&["mi", "mile", "miles"], 1609.344),
    (&["yd", "yard", "yards"], 0.9144),
    (&["ft", "foot", "feet"], 0.3048),
    (&["in", "inch", "inches"], 0.0254),
    (&["pc"], 0.0254 / 6.0),
    (&["pt"], 0.0254 / 72.0),
];

pub fn metres_in(unit: &str) -> Option<f64> {
    UNITS.iter().find(|(names, _)| names.iter().any(|name| name.eq_ignore_ascii_case(unit))).map(|&(_, metres)| metres)
}

/// The number of "3 km" or "2,5 km". "1,500 m" is refused, because it is 1500 in one country and 1.5 in the next.
fn parse_number(text: &str) -> Option<f64> {
    let is_ambiguous = text.split_once(',').is_some_and(|(whole, rest)| whole != "0" && rest.len() == 3);
    if is_ambiguous { None } else { text.replace(',', ".").parse().ok().or_else(|| numbers::value(text)) }
}

fn parse_metres(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    Some(parse_number(number.trim())? * metres_in(&text[number.len()..])?)
}

/// A length in the shape's units, which the spec gives as a number of them or as text with a unit.
pub fn read_length(reader: &mut Reader, number: Number, metres_per_unit: Option<f64>) -> Result<f64> {
    let Number { param, default, range } = number;
    if metres_per_unit.is_none() && reader.peek(param.name).is_some_and(Value::is_string) {
        let warning = "The shape has no unit, so it is taken to be in metres. If it is not, set metres_per_unit.";
        reader.warnings.push(warning.into());
    }
    reader.value(param, Kind::Number(range), number_value(default), &|value: &Value| {
        let typed = || Some(round_to(parse_metres(value.as_str()?)? / metres_per_unit.unwrap_or(1.0), 12));
        match value.as_f64().or_else(typed) {
            Some(length) if length.is_finite() && range.contains(length) => Ok((length, number_value(length))),
            _ => Err(expected(&format!("{}, or a length such as 1500 m or 2.5 km", range.describe()), value)),
        }
    })
}
