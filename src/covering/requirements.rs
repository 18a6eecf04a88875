//! The keys for walls, for sites, and for how much must be covered how often.

use crate::earth::Crs;
use crate::input::{Drawing, Purpose, edges, read_drawing};
use crate::length::read_length;
use crate::method::{MAX_BALLS, Point, Region};
use crate::shape::Shape;
use crate::siting::{MAX_TIMES, MAX_WALLS, Requirements, Samples, Segment, Walls, without_overlaps};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::input::{numbers, with_commas};
use talweg_core::scalar::distance;
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut, chosen, expected, number_value};
use talweg_core::text::round_to;
use talweg_lab::charts::counted;

pub const KEYS: [&str; 5] = ["walls", "drawing_walls", "fixed", "candidates", "spacing"];
const MAX_CANDIDATES: usize = 10_000;
/// Before those that overlap are merged.
const MAX_DRAWN_WALLS: usize = 4 * MAX_WALLS;
/// About how many points of the shape are checked: by default, at the most, and at the least.
const SAMPLE_COUNTS: [f64; 3] = [60_000.0, 400_000.0, 25.0];
/// A site so many widths from the shape's middle gets a warning.
const FAR_AWAY: f64 = 5.0;
/// Sites this near each other, as a share of the shape's size, are the same.
const SAME_SITE: f64 = 1e-6;

/// The walls while the reader draws them, in the user's coordinates. The last may have only its first end.
pub struct WallSketch(pub Vec<Vec<Point>>);

pub fn is_among(sites: &[Point], point: &Point) -> bool {
    sites.iter().any(|site| distance(site, point) <= SAME_SITE)
}

fn to_unit(shape: &Shape, point: Point) -> Result<Point> {
    shape.to_unit(&point).map(|unit| [unit[0], unit[1]])
}

/// A file for the same shape must have its coordinates.
fn read_file(value: &Value, purpose: Purpose, shape: &Shape) -> Result<Drawing> {
    let drawing = read_drawing(value, purpose)?;
    let own = shape.coordinates.crs();
    match drawing.crs.as_deref().and_then(Crs::parse) {
        Some(crs) if crs != own && own != Crs::Planar => {
            Err(Error::input(format!("This file is in {crs}, but the shape is in {own}. Convert it first.")))
        }
        _ => Ok(drawing),
    }
}

fn segments_of(lines: &[Vec<Point>], shape: &Shape) -> Result<Vec<Segment>> {
    let pairs = lines.iter().flat_map(|line| line.windows(2));
    pairs.map(|pair| Ok([to_unit(shape, pair[0])?, to_unit(shape, pair[1])?])).collect()
}

/// The walls, and the warnings about their file.
fn parse_walls(
    value: &Value,
    name: Option<&str>,
    shape: &Shape,
    region: &Region,
) -> Result<(Vec<Segment>, Vec<String>)> {
    let mut warnings = Vec::new();
    let mut segments = match name {
        Some("none") => vec![],
        Some(_) => segments_of(&shape.lines, shape)?,
        None => {
            let Drawing { parts, mut lines, points, warnings: of_file, .. } = read_file(value, Purpose::Walls, shape)?;
            lines.extend(parts.iter().flatten().flat_map(|ring| edges(ring)).map(Vec::from));
            if lines.is_empty() && !value.is_array() {
                return Err(Error::input("The file holds no lines, and so no walls."));
            }
            warnings = of_file;
            warnings.extend(
                (!points.is_empty()).then(|| format!("Left out of the walls: {}.", counted(points.len(), "point"))),
            );
            segments_of(&lines, shape)?
        }
    };
    if name == Some("edges") {
        segments.extend(region.rings().iter().flat_map(|ring| edges(ring)));
    }

    if segments.len() <= MAX_DRAWN_WALLS {
        segments = without_overlaps(&segments);
    }
    if segments.len() > MAX_WALLS {
        let [limit, count] = [MAX_WALLS, segments.len()].map(with_commas);
        return Err(Error::input(format!("There are at most {limit} straight pieces of wall, but these are {count}.")));
    }
    Ok((segments, warnings))
}

fn read_segments(reader: &mut Reader, shape: &Shape, region: &Region) -> Result<Vec<Segment>> {
    let options =
        Choice::list(&[("none", "None"), ("lines", "The shape's open lines"), ("edges", "Its lines and edges")]);
    let help = "Walls, as [[[x, y], [x, y]], …] or a file of lines. “lines” takes the open lines of the shape's own \
                file, and “edges” also the edges of all its parts.";
    let param = Param::new("walls", "Walls", help);
    let (name, (segments, warnings)) = reader.value(param, Kind::Json, json!([]), &|value| {
        let name = crate::is_name(value).then(|| chosen(&options, value)).transpose()?;
        let parsed = parse_walls(value, name.as_deref(), shape, region)?;
        Ok(((name.clone(), parsed), name.map_or_else(|| value.clone(), Value::from)))
    })?;
    reader.warnings.extend(warnings);

    if !shape.lines.is_empty() && segments.is_empty() && name.is_none() {
        let lines = counted(shape.lines.len(), "open line");
        reader
            .warnings
            .push(format!("What has no area is left out: {lines}. If they are walls, set walls to “lines”."));
        reader.shortcuts.push(Shortcut::new("The lines are walls", json!({"walls": "lines"})));
    }
    let chosen = name.unwrap_or_else(|| if segments.is_empty() { "none".into() } else { String::new() });
    reader.offer_as("walls", Kind::File { options, chosen, accept: crate::FILE_TYPES, noun: "walls", sheet: None });
    Ok(segments)
}

fn read_wall_sketch(reader: &mut Reader, shape: &Shape, segments: &[Segment]) -> Result<Option<WallSketch>> {
    let param = Param::new("drawing_walls", "Drawing walls", "Whether the walls are being edited.").hidden();
    let is_drawing = reader.flag(param, false)?;
    if is_drawing {
        let native = |end: Point| shape.to_native(end).map(|coordinate| round_to(coordinate, 12));
        let lines: Vec<Vec<Point>> = serde_json::from_value(reader.resolved()["walls"].clone())
            .unwrap_or_else(|_| segments.iter().map(|wall| wall.map(native).to_vec()).collect());
        // Clicks and handles write into a list, whatever the walls came from.
        reader.restate("walls", json!(lines));
        return Ok(Some(WallSketch(lines)));
    }
    if reader.controls().iter().any(|control| control.name == "walls" && control.prominence == Prominence::Main) {
        let label = if segments.is_empty() { "Draw walls" } else { "Edit the walls" };
        reader.shortcuts.push(Shortcut::new(label, json!({"drawing_walls": true})));
    }
    Ok(None)
}

#[derive(Default)]
struct Sites {
    points: Vec<Point>,
    names: Vec<(Point, String)>,
    warnings: Vec<String>,
}

fn parse_sites(value: &Value, limit: usize, shape: &Shape) -> Result<Sites> {
    let Drawing { points, names, mut warnings, .. } = read_file(value, Purpose::Sites, shape)?;
    if points.is_empty() && !value.is_array() {
        return Err(Error::input("The file holds no points, and so no sites."));
    }
    if points.len() > limit {
        let [limit, count] = [limit, points.len()].map(with_commas);
        return Err(Error::input(format!("There are at most {limit} such sites, but these are {count}.")));
    }
    let points = points.into_iter().map(|point| to_unit(shape, point)).collect::<Result<Vec<_>>>()?;
    let names = names.into_iter().map(|(point, name)| Ok((to_unit(shape, point)?, name))).collect::<Result<_>>()?;

    let far = points.iter().filter(|point| distance(*point, &[0.5; 2]) > FAR_AWAY).count();
    if far > 0 {
        warnings.push(format!("Far from the shape: {}. Are the two coordinates swapped?", counted(far, "site")));
    }
    Ok(Sites { points, names, warnings })
}

fn read_sites(reader: &mut Reader, param: Param, limit: usize, shape: &Shape) -> Result<Sites> {
    let options = Choice::list(&[("none", "None")]);
    let mut sites = reader.value(param, Kind::Json, json!([]), &|value| {
        if crate::is_name(value) {
            return chosen(&options, value).map(|_| (Sites::default(), json!([])));
        }
        Ok((parse_sites(value, limit, shape)?, value.clone()))
    })?;
    reader.warnings.append(&mut sites.warnings);

    let chosen = if sites.points.is_empty() { "none".into() } else { String::new() };
    reader.offer_as(param.name, Kind::File { options, chosen, accept: crate::FILE_TYPES, noun: "sites", sheet: None });
    Ok(sites)
}

fn read_share(reader: &mut Reader) -> Result<f64> {
    let range = Range { excludes_min: true, ..Range::FRACTION.slider(0.5, 1.0) };
    let param = Param::new("share", "Share of the area", "How much of the area must be covered, as 0.95 or 95%.");
    reader.value(param, Kind::Number(range), json!(1), &|value| {
        let typed = || Some(numbers::value(value.as_str()?.trim().strip_suffix('%')?.trim())? / 100.0);
        match value.as_f64().or_else(typed) {
            Some(share) if range.contains(share) => Ok((share, number_value(share))),
            _ => Err(expected("a share such as 0.95 or 95%", value)),
        }
    })
}

fn read_spacing(reader: &mut Reader, shape: &Shape, region: &Region) -> Result<f64> {
    let [default, finest, coarsest] = SAMPLE_COUNTS.map(|count| shape.scale * Samples::spacing_for(region, count));
    let [finest, coarsest] = [finest, coarsest].map(|spacing| round_to(spacing, 2));
    let help =
        "Between the points at which coverage is checked, where walls, a share or a multiple cover need samples.";
    let range = Range::closed(finest, coarsest).log_slider(finest, coarsest);
    let number = Param::new("spacing", "Spacing of samples", help).number(round_to(default, 1).max(finest), range);
    Ok(read_length(reader, number, shape)? / shape.scale)
}

/// With `is_prominent`, these are among the main controls.
pub fn read(
    reader: &mut Reader,
    shape: &Shape,
    region: &Region,
    is_prominent: bool,
) -> Result<(Requirements, Option<WallSketch>)> {
    let segments = read_segments(reader, shape, region)?;
    if is_prominent || !segments.is_empty() {
        reader.set_prominence("walls", Prominence::Main);
    }
    let sketch = read_wall_sketch(reader, shape, &segments)?;
    let help = "What each wall multiplies the reach by. With 0, a sensor needs a line of sight.";
    let param = Param::new("through_wall", "Through a wall", help);
    let param = if segments.is_empty() { param.hidden() } else { param.main() };
    let walls = Walls { segments, through: reader.number(param.number(0.5, Range::FRACTION))? };

    let help = "Sensors that exist already and stay, as a list or a file of points. They count among the balls.";
    let Sites { points: fixed, mut names, .. } =
        read_sites(reader, Param::new("fixed", "Existing sites", help), MAX_BALLS, shape)?;
    let help = "The only places for new sensors, as a list or a file of points.";
    let allowed = read_sites(reader, Param::new("candidates", "Allowed sites", help), MAX_CANDIDATES, shape)?;
    names.extend(allowed.names);
    let mut candidates = allowed.points;
    let is_listed = !candidates.is_empty();
    candidates.retain(|site| !is_among(&fixed, site));
    if is_listed && candidates.is_empty() {
        return Err(reader.error("candidates", "Every allowed site has a sensor already."));
    }

    let share = read_share(reader)?;
    let param = Param::new("times", "Times covered", "How many sensors must reach a point: 2 is a double cover.");
    let times = reader.count(param.number(1.0, Range::whole(1, MAX_TIMES)))?;

    let requirements =
        Requirements { walls, fixed, candidates, names, share, times, spacing: read_spacing(reader, shape, region)? };
    if is_prominent {
        ["fixed", "candidates", "share", "times"]
            .into_iter()
            .for_each(|key| reader.set_prominence(key, Prominence::Main));
    }
    if requirements.is_plain() {
        reader.hide("spacing");
    }
    Ok((requirements, sketch))
}
