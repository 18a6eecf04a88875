//! Pieces of figures that several labs use.

use crate::claims::quantile;
use talweg_core::report::{
    Arrays, Axis, Body, Figure, Form, Frame, Layer, Plot, Point, Row, Series, Shapes, Table, Tint,
};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;

pub fn swatch(colour: usize) -> Option<Swatch> {
    Some(Swatch { colour, dash: 0 })
}

/// An axis that holds `values`, with `margin` of their range to spare at each end.
pub fn axis_around(label: &str, values: impl IntoIterator<Item = f64>, margin: f64) -> Axis {
    let range = match extent(values.into_iter().filter(|value| value.abs() < 1e300)) {
        [low, high] if high - low > 1e-11 * high.abs() => [low - margin * (high - low), high + margin * (high - low)],
        [only, _] if only.is_finite() => [-0.5, 0.5].map(|side| only + side * only.abs().max(1.0)),
        _ => [0.0, 1.0],
    };
    Axis::new(label, range, false)
}

pub fn log_axis_around(label: &str, values: impl IntoIterator<Item = f64>) -> Axis {
    let log_range = axis_around("", values.into_iter().map(libm::log), 0.04).range;
    Axis::new(label, log_range.map(libm::exp), true)
}

pub fn plot(axes: [Axis; 2], aspect: f64, layers: Vec<Layer>) -> Plot {
    Plot { axes, aspect, layers, ..Plot::default() }
}

pub fn curve(arrays: &mut Arrays, label: &str, swatch: Option<Swatch>, points: &[Point]) -> Layer {
    let [x, y] = [0, 1].map(|axis| arrays.put(&[], points.iter().map(|point| point[axis]).collect()));
    Layer::Series(Series { x: Some(x), y, label: label.into(), swatch, ..Series::default() })
}

/// A curve with a value for each step of the timeline.
pub fn timed(arrays: &mut Arrays, label: &str, swatch: Option<Swatch>, values: Vec<f64>) -> Layer {
    Layer::Series(Series { y: arrays.put(&[], values), label: label.into(), swatch, timed: true, ..Series::default() })
}

pub fn steps_axis(label: &str, last: usize) -> Axis {
    Axis::new(label, [0.0, last.max(1) as f64], false)
}

/// A logarithmic axis for values that fall from `first`. It leaves out those that blow up or all but vanish.
pub fn falling_axis(label: &str, first: f64, values: impl IntoIterator<Item = f64>) -> Axis {
    let first = if first > 0.0 && first.is_finite() { first } else { 1.0 };
    log_axis_around(label, values.into_iter().map(|value| value.clamp(1e-14 * first, 1e3 * first)).chain([first]))
}

/// A figure with frames at some steps of a timeline, up to its `last`. `draw` gives a step's title and plot.
pub fn animated(
    id: &str,
    caption: impl Into<String>,
    last: usize,
    draw: &mut dyn FnMut(usize) -> (String, Plot),
) -> Figure {
    // The timeline plays its early steps slowly, so they get more frames.
    let mut frames = Vec::new();
    let mut step = 0;
    while step < last {
        let (title, plot) = draw(step);
        frames.push(Frame { has_handles: true, from: step, title, body: Body::Plot(plot) });
        step += 1 + step / 24;
    }

    let (title, plot) = draw(last);
    Figure { frames, ..Figure::new(id, title, caption, Body::Plot(plot)) }
}

/// `plot` with more layers on top.
pub fn with_layers(plot: &Plot, more: impl IntoIterator<Item = Layer>) -> Plot {
    Plot { layers: plot.layers.iter().cloned().chain(more).collect(), ..plot.clone() }
}

/// The region between a low and a high value at each of `x`.
pub fn band(arrays: &mut Arrays, x: &[f64], ends: &[[f64; 2]], tint: Tint) -> Shapes {
    let side = |end: usize| x.iter().zip(ends).map(move |(&x, ends)| [x, ends[end]]);
    arrays.shapes(&side(0).chain(side(1).rev()).collect::<Vec<_>>(), Form::Region, tint).faint(0.14)
}

/// One method's value at each of some steps, for each seed.
pub struct SeedCurves {
    pub title: &'static str,
    pub colour: usize,
    pub curves: Vec<Vec<f64>>,
}

impl SeedCurves {
    pub fn at(&self, step: usize) -> Vec<f64> {
        self.curves.iter().map(|curve| curve[step]).collect()
    }

    pub fn finals(&self) -> Vec<f64> {
        self.curves.iter().filter_map(|curve| curve.last().copied()).collect()
    }
}

/// The caption of [`quartile_layers`].
pub fn quartile_caption(seeds: usize) -> String {
    if seeds == 1 { "One seed.".into() } else { format!("Medians over {seeds} seeds, with the quartiles shaded.") }
}

/// Each method's median in a band from quartile to quartile, and the values that an axis must hold.
pub fn quartile_layers(arrays: &mut Arrays, x: &[f64], methods: &[SeedCurves]) -> (Vec<Layer>, Vec<f64>) {
    let mut bands = Vec::new();
    let mut medians = Vec::new();
    let mut values = Vec::new();
    // The first method is drawn last, on top.
    for method in methods.iter().rev().filter(|method| !method.curves.is_empty()) {
        let mut band_x = Vec::new();
        let mut band_ends = Vec::new();
        let mut median_points = Vec::new();
        for (step, &x) in x.iter().enumerate() {
            let at_step = method.at(step);
            let [low, median, high] = [0.25, 0.5, 0.75].map(|q| quantile(&at_step, q));
            if (low + high).is_finite() {
                band_x.push(x);
                band_ends.push([low, high]);
            }
            median_points.push([x, median]);
            values.extend([low, median, high]);
        }
        bands.push(band(arrays, &band_x, &band_ends, Tint::Colour(method.colour)).faint(0.11).into());
        medians.push(curve(arrays, method.title, swatch(method.colour), &median_points));
    }
    ([bands, medians].concat(), values)
}

/// A row of a table, perhaps with a line's colour before it.
pub fn row(colour: Option<usize>, cells: Vec<String>) -> Row {
    Row { swatch: colour.and_then(swatch), cells, ..Row::default() }
}

pub fn table(id: &str, title: &str, caption: impl Into<String>, columns: &[impl AsRef<str>], rows: Vec<Row>) -> Figure {
    let columns = columns.iter().map(|name| name.as_ref().into()).collect();
    Figure::new(id, title, caption, Body::Table(Table { columns, rows }))
}

/// “1 seed”, “5 seeds”.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
