//! The table of centres, and the coverage as they are added.

use crate::shape::Shape;
use crate::siting::Requirements;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Point, Tint};
use talweg_lab::charts::{plot, row, table};

/// In percent, rounded down, so that only the whole is 100%.
pub fn format_share(share: f64) -> String {
    format!("{}%", (1000.0 * share + 1e-9).floor() / 10.0)
}

pub fn centres_table(shape: &Shape, centres: &[f64], requirements: Option<&Requirements>, radius: f64) -> Figure {
    let fixed = requirements.map_or(0, |requirements| requirements.fixed.len());
    let named = requirements.filter(|requirements| !requirements.names.is_empty());
    let decimals_for = |size: f64| (6.0 - libm::log10(size).floor()).clamp(0.0, 60.0) as usize;
    let coordinate_length = shape.coordinate_lengths().into_iter().fold(0.0, f64::max);
    let decimals = decimals_for(shape.scale / coordinate_length);
    // Rounding the centres must not open a gap, so the radius is rounded up by more than that can cost.
    let radius_decimals = decimals_for(shape.scale);
    let steps = [coordinate_length * libm::exp10(-(decimals as f64)), libm::exp10(-(radius_decimals as f64)) / 2.0];
    let radius = radius * shape.scale + steps[0] + steps[1];

    let mut columns: Vec<String> = shape.coordinates.axis_names().map(String::from)[..shape.body.dimension()].to_vec();
    columns.push(shape.unit_name().map_or("radius".into(), |unit| format!("radius ({unit})")));
    columns.extend((fixed > 0).then(|| "site".into()));
    columns.extend(named.map(|_| "name".into()));

    let mut rows = Vec::new();
    for (index, centre) in shape.native_centres(centres).iter().enumerate() {
        let mut cells: Vec<String> = centre.iter().map(|x| format!("{x:.decimals$}")).collect();
        cells.push(format!("{radius:.radius_decimals$}"));
        cells.extend((fixed > 0).then(|| if index < fixed { "existing" } else { "new" }.into()));
        cells.extend(named.map(|sites| sites.name_of(centres.as_chunks().0[index]).unwrap_or("").into()));
        rows.push(row(None, cells));
    }
    let caption = "The radius is rounded up, to allow for the rounding of the centres.";
    table("centres", "The balls' centres", caption, &columns, rows).aside()
}

/// `shares` begins with no sensor. `spacing` is that of the samples, as text.
pub fn coverage_figure(arrays: &mut Arrays, shares: &[f64], spacing: &str) -> Figure {
    let points: Vec<Point> = shares.iter().enumerate().map(|(count, share)| [count as f64, 100.0 * share]).collect();
    let count = shares.len() - 1;
    let mut sensors = Axis::new("sensors", [0.0, 1.03 * count.max(1) as f64], false);
    sensors.ticks = (count < 8).then(|| (0..=count).map(|count| (count as f64, count.to_string())).collect());
    let covered = Axis::new("area covered (%)", [0.0, 104.0], false);

    let dots = arrays.shapes(&points, Form::Dots(if count > 40 { 1.2 } else { 3.0 }), Tint::Colour(0)).named("covered");
    let layers = vec![dots.again(Form::Lines(1.5), Tint::Colour(0)).into(), dots.into()];
    let caption = format!(
        "These sensors, added in the order in which they cover most, and counted on points {spacing} apart. A plan \
         that is made for a share of the area can do with fewer."
    );
    let body = Body::Plot(plot([sensors, covered], 1.7, layers));
    Figure::new("coverage", "Coverage against the number of sensors", caption, body).aside()
}
