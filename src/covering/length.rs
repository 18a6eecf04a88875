//! Lengths that are typed with a unit, such as "900 m".

use crate::shape::Shape;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::input::numbers;
use talweg_core::spec::{Kind, Number, Prominence, Reader, expected, number_value};
use talweg_core::text::{format_significant, round_to};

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

/// A plan's unit is seldom the building's, so the size that follows from it is said.
fn ask_for_scale(reader: &mut Reader, shape: &Shape) {
    reader.set_prominence("metres_per_unit", Prominence::Main);
    if shape.metres_per_unit == shape.coordinates.unit().and_then(metres_in).unwrap_or(1.0) {
        let size = format_significant(shape.scale * shape.metres_per_unit, 3);
        let warning =
            format!("The shape is taken to be {size} m across. If it is drawn to a scale, set metres_per_unit.");
        reader.warnings.push(warning);
    }
}

/// A length in the shape's units, which the spec gives as a number of them or as text with a unit. While the scale may
/// still change, the text is kept.
pub fn read_length(reader: &mut Reader, Number { param, default, range }: Number, shape: &Shape) -> Result<f64> {
    if shape.has_open_scale() && reader.peek(param.name).is_some_and(Value::is_string) {
        ask_for_scale(reader, shape);
    }
    reader.value(param, Kind::Number(range), number_value(default), &|value: &Value| {
        let typed = || Some(round_to(parse_metres(value.as_str()?)? / shape.metres_per_unit, 12));
        match value.as_f64().or_else(typed).filter(|&length| length.is_finite() && range.contains(length)) {
            Some(length) if value.is_string() && shape.has_open_scale() => Ok((length, value.clone())),
            Some(length) => Ok((length, number_value(length))),
            None => Err(expected(&format!("{}, or a length such as 1500 m or 2.5 km", range.describe()), value)),
        }
    })
}
