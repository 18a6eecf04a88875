//! A cover as files for a map or a drawing program, in the coordinates of the shape's own file.

use crate::earth::Crs;
use crate::method::Point;
use crate::shape::{Coordinates, Shape};
use crate::siting::{Requirements, Walls, footprint};
use serde_json::{Value, json};
use talweg_core::report::{Figure, Report};
use talweg_core::scalar::extent;
use talweg_core::text::round_to;
use talweg_lab::charts::table;

const COLOUR: &str = "#1f77b4";

struct Sensor {
    centre: Point,
    /// Closed. It goes on past the 180th meridian rather than jump.
    footprint: Vec<Point>,
    is_fixed: bool,
    name: Option<String>,
}

fn sensor(shape: &Shape, requirements: Option<&Requirements>, centre: Point, radius: f64) -> Sensor {
    let no_walls = Walls::none();
    let walls = requirements.map_or(&no_walls, |requirements| &requirements.walls);
    let native = shape.native_centres(&centre).concat();
    let corner = |corner: Point| match &shape.coordinates {
        Coordinates::Earth(projection) => projection.unwrapped(shape.to_native(corner), native[0]),
        _ => shape.to_native(corner),
    };
    let rounded = |point: Point| point.map(|coordinate| round_to(coordinate, 12));
    let mut footprint: Vec<Point> = footprint(walls, centre, radius).into_iter().map(corner).map(rounded).collect();
    footprint.push(footprint[0]);
    Sensor {
        centre: [native[0], native[1]],
        footprint,
        is_fixed: requirements.is_some_and(|requirements| requirements.fixed.contains(&centre)),
        name: requirements.and_then(|requirements| requirements.name_of(centre)).map(String::from),
    }
}

fn geojson(shape: &Shape, sensors: &[Sensor], radius: f64, geometry: fn(&Sensor) -> Value) -> Vec<u8> {
    let feature = |(number, sensor): (usize, &Sensor)| {
        let properties = json!({"sensor": number, "name": sensor.name, "radius": radius, "fixed": sensor.is_fixed});
        json!({"type": "Feature", "properties": properties, "geometry": geometry(sensor)})
    };
    let features: Vec<Value> = (1..).zip(sensors).map(feature).collect();
    let mut collection = json!({"type": "FeatureCollection", "features": features});
    let name = match shape.coordinates.crs() {
        Crs::Planar => None,
        Crs::LonLat => Some("urn:ogc:def:crs:OGC:1.3:CRS84".into()),
        Crs::Epsg(code) => Some(format!("urn:ogc:def:crs:EPSG::{code}")),
    };
    if let Some(name) = name {
        collection["crs"] = json!({"type": "name", "properties": {"name": name}});
    }
    format!("{collection}\n").into_bytes()
}

/// The attributes of the root, and the transform of its contents. An SVG plan gets its own page, to be laid over it.
fn svg_page(shape: &Shape, sensors: &[Sensor]) -> (String, String) {
    if let Coordinates::Page(page) = &shape.coordinates {
        let [left, top, width, height] = page.view;
        let unit = page.unit.unwrap_or("");
        let root = format!(r#"width="{width}{unit}" height="{height}{unit}" viewBox="{left} {top} {width} {height}""#);
        return (root, String::new());
    }
    let lengths = shape.coordinate_lengths();
    let corners = || sensors.iter().flat_map(|sensor| &sensor.footprint);
    let [[left, right], [bottom, top]] =
        [0, 1].map(|axis| extent(corners().map(|corner| corner[axis] * lengths[axis])));
    let root = format!(r#"viewBox="{left} {} {} {}""#, -top, right - left, top - bottom);
    (root, format!(r#" transform="scale({} {})""#, lengths[0], -lengths[1]))
}

fn svg(shape: &Shape, sensors: &[Sensor]) -> Vec<u8> {
    let (root, transform) = svg_page(shape, sensors);
    let [width, height] = shape.coordinate_lengths().map(|length| round_to(shape.scale / 200.0 / length, 3));
    let mut text = format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {root}>\n");

    text += &format!("<g id=\"discs\" fill=\"{COLOUR}\" fill-opacity=\"0.2\"{transform}>\n");
    for Sensor { footprint, .. } in sensors {
        let points: Vec<String> = footprint.iter().map(|[x, y]| format!("{x},{y}")).collect();
        text += &format!("<polygon points=\"{}\"/>\n", points.join(" "));
    }
    text += &format!("</g>\n<g id=\"centres\" fill=\"{COLOUR}\"{transform}>\n");
    for Sensor { centre: [x, y], .. } in sensors {
        text += &format!("<ellipse cx=\"{x}\" cy=\"{y}\" rx=\"{width}\" ry=\"{height}\"/>\n");
    }
    (text + "</g>\n</svg>\n").into_bytes()
}

/// Adds the files, and below the cover the figure that offers them.
pub fn add_files(
    report: &mut Report,
    shape: &Shape,
    requirements: Option<&Requirements>,
    centres: &[Point],
    radius: f64,
) {
    if centres.is_empty() {
        return;
    }
    let sensors: Vec<Sensor> = centres.iter().map(|&centre| sensor(shape, requirements, centre, radius)).collect();
    let radius = round_to(radius * shape.scale, 12);
    let point = |sensor: &Sensor| json!({"type": "Point", "coordinates": sensor.centre});
    let polygon = |sensor: &Sensor| json!({"type": "Polygon", "coordinates": [sensor.footprint]});
    report.files = vec![
        ("centres.geojson", geojson(shape, &sensors, radius, point)),
        ("discs.geojson", geojson(shape, &sensors, radius, polygon)),
        ("discs.svg", svg(shape, &sensors)),
    ];

    let caption = "In the shape's own coordinates, to lay over its file.";
    let figure = table("files", "Take the cover away", caption, &[""; 0], vec![]);
    report.figures.insert(1, Figure { has_files: true, ..figure });
}
