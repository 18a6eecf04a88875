//! The final loss against the rate.

use super::Tuned;
use talweg_core::report::{Arrays, Body, Figure, Layer, Marks, Point, Symbol};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;
use talweg_lab::charts::{curve, log_axis_around, plot};
use talweg_lab::repeats::Floor;

/// The axis ends at this many times the gap that the lowest rates leave.
const HEADROOM: f64 = 30.0;

/// One curve for each of `runs`, with a ring at its best rate.
pub(crate) fn figure(
    arrays: &mut Arrays,
    runs: &[(&str, Swatch, &Tuned)],
    floor: Floor,
    measure: &str,
    caption: String,
) -> Figure {
    let points = |tuned: &Tuned| -> Vec<Point> {
        tuned.rates.iter().zip(&tuned.loss).map(|(&rate, &loss)| [rate, floor.gap(loss)]).collect()
    };
    let all = Vec::from_iter(runs.iter().flat_map(|(.., tuned)| points(tuned)));
    let [_, untrained] = extent(runs.iter().map(|(.., tuned)| floor.gap(tuned.loss[0])));
    let gaps = all.iter().map(|point| point[1]).filter(|&gap| gap <= HEADROOM * untrained || untrained < 0.0);
    let axes = [log_axis_around("rate", all.iter().map(|point| point[0])), log_axis_around(measure, gaps)];

    let mut layers = Vec::new();
    for &(name, swatch, tuned) in runs {
        let points = points(tuned);
        layers.push(curve(arrays, name, Some(swatch), &points));
        let best = points.into_iter().filter(|point| Some(point[0]) == tuned.lr).collect();
        layers.push(Layer::Marks(Marks { points: best, symbol: Symbol::Ring, swatch: Some(swatch) }));
    }
    Figure::new("tuning", "Tuning", caption, Body::Plot(plot(axes, 1.7, layers))).aside()
}
