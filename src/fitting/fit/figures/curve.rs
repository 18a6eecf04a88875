//! The data with the fitted curve and its band, and the residuals.

use super::{SWATCH, Scene};
use crate::fit::method::objective::{Objective, Rows};
use crate::fit::method::starts::sample;
use talweg_core::input::with_commas;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Point, Tint};
use talweg_core::scalar::extent;
use talweg_lab::charts::{axis_around, band, curve, log_axis_around, plot};

const MAX_DOTS: usize = 3000;
const CURVE_SAMPLES: usize = 400;

impl Scene<'_> {
    /// The one input, if the model has just one.
    fn input(&self) -> Option<&[f64]> {
        if let [input] = &self.fit.problem.data.rows.inputs[..] { Some(input) } else { None }
    }

    /// What the rows are drawn against: the one input, or else their fitted values.
    fn across(&self) -> (Axis, &[f64]) {
        let data = &self.fit.problem.data;
        let (label, values) = match self.input() {
            Some(input) => (data.input_names[0].clone(), input),
            None => (format!("fitted {}", data.response_name), self.fitted),
        };
        let [low, high] = extent(values.iter().copied());
        let is_wide = self.input().is_some() && low > 0.0 && high > 500.0 * low;
        (if is_wide { log_axis_around(&label, [low, high]) } else { axis_around(&label, [low, high], 0.04) }, values)
    }

    fn shown_rows(&self) -> Vec<usize> {
        sample(self.fitted.len(), MAX_DOTS)
    }

    fn dots(&self, arrays: &mut Arrays, name: &str, across: &[f64], up: &[f64]) -> Layer {
        let points = Vec::from_iter(self.shown_rows().into_iter().map(|row| [across[row], up[row]]));
        let (radius, opacity) = if points.len() > 200 { (1.6, 0.4) } else { (3.0, 0.8) };
        arrays.shapes(&points, Form::Dots(radius), Tint::Ink).faint(opacity).named(name).into()
    }

    /// The band, the start's curve, each run's last curve and the fit's.
    fn curves(&self, arrays: &mut Arrays, axis: &Axis, [bottom, top]: [f64; 2]) -> Vec<Layer> {
        let x = axis.samples(CURVE_SAMPLES);
        let rows = &Rows { inputs: vec![x.clone()], observed: vec![0.0; x.len()], root_weights: vec![] };
        let objective = Objective { rows, ..self.objective() };
        // A value far outside the chart breaks the line, which would otherwise rest on the axis.
        let near = |y: f64| if (y - bottom).abs() < 1e3 * (top - bottom) { y } else { f64::NAN };
        let line = |parameters: &[f64]| {
            Vec::from_iter(x.iter().zip(objective.predictions(parameters)).map(|(&x, y)| [x, near(y)]))
        };
        let within = |line: Vec<Point>| {
            Vec::from_iter(line.into_iter().map(|[x, y]| [x, if y < bottom { f64::NAN } else { y }]))
        };
        let fitted = line(&self.estimate.parameters);

        let half_width = |x: f64| {
            let gradient = objective.model.slope(&self.estimate.parameters, &[x]).gradient;
            self.interval_factor() * self.estimate.uncertainty.error_of(&gradient)
        };
        let ends = fitted.iter().map(|&[x, y]| (x, [y - half_width(x), y + half_width(x)]));
        let known = ends.filter(|(_, [low, high])| (low + high).is_finite());
        let (band_x, band_ends): (Vec<f64>, Vec<[f64; 2]>) =
            known.map(|(x, ends)| (x, ends.map(|end| end.clamp(bottom, top)))).unzip();

        let mut layers: Vec<Layer> =
            vec![band(arrays, &band_x, &band_ends, Tint::Colour(SWATCH.colour)).faint(0.18).into()];
        layers.push(arrays.shapes(&line(&self.estimate.start), Form::Dashes(1.3), Tint::Ink).faint(0.55).into());
        for (trace, name, swatch) in self.runs().filter(|(trace, ..)| !trace.has_failed) {
            layers.push(curve(arrays, name, Some(swatch), &within(line(&trace.points[trace.points.len() - 1]))));
        }
        layers.push(curve(arrays, "fit", Some(SWATCH), &within(fitted)));
        layers
    }
}

pub(super) fn fit(arrays: &mut Arrays, scene: &Scene) -> Figure {
    let data = &scene.fit.problem.data;
    let (across, values) = scene.across();
    let up = axis_around(&data.response_name, data.rows.observed.iter().chain(scene.fitted).copied(), 0.15);

    let mut layers = vec![scene.dots(arrays, "data", values, &data.rows.observed)];
    let mut caption = String::from(if scene.input().is_some() {
        layers.extend(scene.curves(arrays, &across, up.range));
        "The band is the curve's 95% confidence interval, to first order. The dashes are the model at the start."
    } else {
        let at_start = scene.objective().predictions(&scene.estimate.start);
        let points = Vec::from_iter(scene.shown_rows().into_iter().map(|row| [values[row], at_start[row]]));
        layers.insert(0, arrays.shapes(&points, Form::Rings(2.0), Tint::Ink).faint(0.25).into());
        layers.push(curve(arrays, "fit", Some(SWATCH), &across.range.map(|end| [end, end])));
        "The model does not have exactly one input, so each row stands at its fitted value. Faint rings are the model at the start."
    });
    if data.rows.count() > MAX_DOTS {
        caption +=
            &format!(" A random {} of the {} rows are drawn.", with_commas(MAX_DOTS), with_commas(data.rows.count()));
    }
    Figure::new("curve", "The fit", caption + data.credit, Body::Plot(plot([across, up], 1.55, layers)))
}

pub(super) fn residuals(arrays: &mut Arrays, scene: &Scene) -> Figure {
    let (across, values) = scene.across();
    let label = if scene.fit.problem.data.is_weighted { "weighted residual" } else { "residual" };
    let up = axis_around(label, scene.residuals.iter().flat_map(|&residual| [residual, -residual]), 0.08);
    let zero = arrays.shapes(&across.range.map(|end| [end, 0.0]), Form::Lines(1.4), Tint::Colour(SWATCH.colour));
    let layers = vec![zero.into(), scene.dots(arrays, label, values, scene.residuals)];
    let caption = "Observed minus fitted. A pattern here means that the model misses something, and the errors are then too small.";
    Figure::new("residuals", "Residuals", caption, Body::Plot(plot([across, up], 3.4, layers)))
}
