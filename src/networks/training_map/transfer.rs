//! The loss against the other axis for each width, which shows whether the best setting carries over to wider networks.

use super::axes::Setting;
use super::picture::{Picture, lowest};
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Point, Tint};
use talweg_core::scalar::extent;
use talweg_core::text::format_significant;
use talweg_lab::axes::SweptAxis;
use talweg_lab::charts::{curve, log_axis_around, plot, swatch};

/// The widths' colours, from the narrowest.
const COLOURS: [usize; 8] = [6, 0, 5, 2, 7, 4, 1, 8];
/// The axis ends at this many times the lowest loss.
const MAX_LOSS_RATIO: f64 = 200.0;

/// Whether the rows are few widths.
pub(super) fn has_curves([x, y]: &[SweptAxis; 2]) -> bool {
    Setting::of(&y.number.path).is_width() && (2..=COLOURS.len()).contains(&y.values.len()) && x.values.len() > 1
}

/// For each row, the column's value with the lowest training loss, and that loss. NaN if no run has one.
pub(super) fn best_of_rows(picture: &Picture) -> Vec<Point> {
    let best = |row: &[f64]| lowest(row).map_or([f64::NAN; 2], |column| [picture.centres[0][column], row[column]]);
    picture.map(|outcome| outcome.loss).chunks(picture.columns()).map(best).collect()
}

/// One axis for the losses of all `pictures`, so that they can be compared.
pub(super) fn loss_axis(pictures: &[&Picture]) -> Axis {
    let [low, high] =
        extent(pictures.iter().flat_map(|picture| picture.map(|outcome| outcome.loss)).filter(|&loss| loss > 0.0));
    let [_, worst_best] = extent(pictures.iter().flat_map(|picture| best_of_rows(picture)).map(|[_, loss]| loss));
    log_axis_around("training loss", [low, high.min((MAX_LOSS_RATIO * low).max(3.0 * worst_best))])
}

fn finding(picture: &Picture, label: &str) -> String {
    let best = best_of_rows(picture);
    let [low, high] = extent(best.iter().map(|[value, _]| *value));
    if !picture.is_complete || low > high {
        return "A ring marks each width's lowest loss.".into();
    }
    let [low_text, high_text] = [low, high].map(|value| format_significant(value, 2));
    let spread = if low == high {
        format!("is {low_text} at every width")
    } else {
        format!("ranges from {low_text} to {high_text}")
    };
    let [first, last] = extent(picture.centres[0].iter().copied());
    let caveat = if low == first || high == last { " A ring at the end of the axis may belong beyond it." } else { "" };
    format!(
        "Each line is one width, and its ring is its lowest loss. The best {} {spread}, on this one seed.{caveat}",
        label.to_lowercase()
    )
}

pub(super) fn figure(arrays: &mut Arrays, id: &str, title: &str, picture: &Picture, axes: [Axis; 2]) -> Figure {
    let [values, widths] = &picture.centres;
    let mut layers = Vec::new();
    let mut rings: Vec<Layer> = Vec::new();
    let losses = picture.map(|outcome| outcome.loss);
    for (row, (losses, best)) in losses.chunks(values.len()).zip(best_of_rows(picture)).enumerate() {
        if widths[..row].contains(&widths[row]) {
            continue;
        }
        let colour = COLOURS[row * (COLOURS.len() - 1) / (widths.len() - 1).max(1)];
        let points = Vec::from_iter(values.iter().zip(losses).map(|(&value, &loss)| [value, loss]));
        layers.push(curve(arrays, &widths[row].to_string(), swatch(colour), &points));
        if !best[0].is_nan() {
            rings.push(arrays.shapes(&[best], Form::Rings(4.5), Tint::Colour(colour)).into());
        }
    }
    let caption = finding(picture, &axes[0].label);
    Figure::new(id, title, caption, Body::Plot(plot(axes, 1.5, [layers, rings].concat()))).aside()
}
