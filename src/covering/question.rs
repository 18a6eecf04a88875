//! The lab's two questions: the radius for a number of balls, or the number of balls for a radius.

use super::length::read_length;
use super::method::MAX_BALLS;
use super::shape::Shape;
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::spec::{Choice, Kind, Param, Range, Reader, expected, numbers_of};
use talweg_core::text::{format_significant, round_to};

/// Lengths are in the body's units.
pub enum Question {
    /// The radius for this many balls, perhaps from given centres.
    Radius { balls: usize, centres: Option<Vec<f64>> },
    /// The number of balls of this radius.
    Count { radius: f64 },
}

fn parse_centres(value: &Value, shape: &Shape) -> Result<Vec<f64>> {
    let dimension = shape.body.dimension();
    let point = |point| numbers_of(point).filter(|point| point.len() == dimension);
    let points: Option<Vec<Vec<f64>>> = value.as_array().and_then(|points| points.iter().map(point).collect());
    let Some(points) = points else {
        return Err(expected(&format!("a list of points with {dimension} coordinates each"), value));
    };

    if points.len() > MAX_BALLS {
        return Err(Error::input(format!("There are at most {MAX_BALLS} centres.")));
    }
    Ok(points.iter().map(|point| shape.to_unit(point)).collect::<Result<Vec<_>>>()?.concat())
}

fn read_centres(reader: &mut Reader, shape: &Shape) -> Result<Option<Vec<f64>>> {
    let help = "Centres to measure or to begin at, as a list of points. Without them, restarts begin at random.";
    let param = Param::new("centres", "Centres", help).hidden();
    let parse = |value: &Value| Ok((parse_centres(value, shape)?, value.clone()));
    let centres = reader.value(param, Kind::Json, json!([]), &parse)?;
    Ok(if centres.is_empty() { None } else { Some(centres) })
}

/// A spec that gives `n` or `radius` need not say what it asks.
fn imply_question(reader: &mut Reader) -> Result<()> {
    let is_given = |name| reader.peek(name).is_some() && !reader.is_leftover(name);
    let has_radius = is_given("radius");
    let has_n = is_given("n");
    if has_radius && has_n {
        let message = "Give n to find the radius, or radius to find the number of balls, not both.";
        return Err(reader.error("radius", message));
    }

    if has_radius {
        reader.preset["ask"] = "count".into();
        reader.forget_leftovers(&["ask"]);
    } else if has_n {
        reader.preset["ask"] = "radius".into();
        // Centres that are left over are for another number of balls.
        let has_centres = reader.peek("centres").is_some_and(|centres| centres[0].is_array());
        reader.forget_leftovers(if has_centres { &["ask", "centres", "steps"] } else { &["ask"] });
    }
    Ok(())
}

/// A new shape keeps the radius of the one before, unless that is far too small for it.
fn drop_useless_radius(reader: &mut Reader, shape: &Shape) {
    let has_new_shape = !reader.is_leftover("shape") || !reader.is_leftover("crs");
    let kept = reader.peek("radius").and_then(Value::as_f64).filter(|_| has_new_shape && reader.is_leftover("radius"));
    // The best cover of the plane, which is hexagonal, has a radius of 0.62 times the spacing.
    if let Some(radius) = kept.filter(|&radius| radius < 0.62 * shape.scale * shape.body.spacing(MAX_BALLS)) {
        let radius = format_significant(radius, 4);
        reader.warnings.push(format!(
            "A radius of {radius} would take over {MAX_BALLS} balls here, so it was raised. Type your range."
        ));
        reader.forget_leftovers(&["radius"]);
    }
}

fn read_radius(reader: &mut Reader, shape: &Shape) -> Result<f64> {
    drop_useless_radius(reader, shape);
    // A preset's radius suits only that preset's shape.
    if reader.preset["shape"] != shape.name.as_str() {
        reader.preset["radius"] = Value::Null;
    }
    let default = 0.8 * shape.scale * shape.body.spacing(12);
    let range = Range::POSITIVE.log_slider(round_to(default / 2.5, 2), round_to(3.0 * default, 2));
    let help = "Each ball's radius: in the shape's units, in metres on the Earth, or with a unit, as in 3 km.";
    let label = shape.unit_name().map_or("Radius".into(), |unit| format!("Radius ({unit})"));
    let param = Param::new("radius", &label, help).main();
    let radius = read_length(reader, param.number(round_to(default, 2), range), shape)?;
    Ok(radius / shape.scale)
}

/// `n`, which must agree with the number of centres if they are given.
fn read_balls(reader: &mut Reader, centre_count: Option<usize>) -> Result<usize> {
    if let Some(count) = centre_count {
        reader.preset["n"] = count.into();
        reader.forget_leftovers(&["n"]);
    }
    let param = Param::new("n", "Balls", "How many balls there are.").main();
    let balls = reader.count(param.number(10.0, Range::whole(1, MAX_BALLS).slider(1.0, 40.0)))?;
    match centre_count {
        Some(count) if count != balls => {
            Err(reader.error("n", format!("n is {balls}, but there are {count} centres.")))
        }
        _ => Ok(balls),
    }
}

/// The question, and the radius if that is given. Centres that are given with it are measured or improved, not counted.
pub fn read(reader: &mut Reader, shape: &Shape) -> Result<(Question, Option<f64>)> {
    imply_question(reader)?;
    let options = Choice::list(&[("radius", "the radius for n balls"), ("count", "how many balls of a radius")]);
    let param = Param::new("ask", "Find", "Which of the two questions to answer.").main();
    let asks_count = reader.choice(param, options, "radius")? == "count";

    let radius = if asks_count { Some(read_radius(reader, shape)?) } else { None };
    let centres = read_centres(reader, shape)?;
    let centre_count = centres.as_ref().map(|centres| centres.len() / shape.body.dimension());
    let question = match (radius, centre_count) {
        (Some(radius), None) => Question::Count { radius },
        (Some(_), Some(balls)) => Question::Radius { balls, centres },
        (None, _) => Question::Radius { balls: read_balls(reader, centre_count)?, centres },
    };
    Ok((question, radius))
}
