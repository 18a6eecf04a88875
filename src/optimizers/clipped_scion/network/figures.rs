//! The figures of Clipped Scion on a network.

use super::{NetworkExperiment, map_axes};
use crate::clipped_scion::CLIPPED_COLOUR;
use crate::clipped_scion::threshold_figure::{GapSeries, threshold_figure};
use serde_json::json;
use talweg_core::optim::linear::Spectrum;
use talweg_core::report::{
    Arrays, Axis, Body, Figure, Form, Handle, Heatmap, Key, Layer, Paint, Plot, Point, Tint, Tone,
};
use talweg_core::scalar::{dot, extent, norm, ranking};
use talweg_core::text::format_significant;
use talweg_lab::charts::{band, curve, log_axis_around, plot, swatch};
use talweg_perceptron::norms::gram;
use talweg_perceptron::{History, Network};

/// Where the Newton-Schulz iteration takes singular values that are not tiny.
const NEWTON_SCHULZ_BAND: [f64; 2] = [0.68, 1.21];
const MIN_DRAWN_SINGULAR_VALUE: f64 = 1e-5;

impl NetworkExperiment {
    pub(super) fn run_figure(&self, arrays: &mut Arrays, history: &History, aside: bool) -> Figure {
        let loss = history.outcome().loss;
        let loss = if loss.is_finite() { format_significant(loss, 2) } else { "∞".into() };
        let series = GapSeries { label: "S", colour: CLIPPED_COLOUR, gaps: &history.gaps };
        let figure = threshold_figure(arrays, &[series], self.rho, self.setup.plan.steps, false);
        Figure { title: format!("The gradient's size S in one run, with a final loss of {loss}"), aside, ..figure }
    }

    pub(super) fn map_figure(&self, arrays: &mut Arrays, losses: &[f64]) -> Figure {
        let [low, high] = extent(losses.iter().copied());
        let low = if low.is_finite() { low } else { 1.0 };
        let finite_losses = losses.iter().map(|&loss| if loss.is_finite() { loss } else { f64::NAN }).collect();
        let diverged = losses.iter().map(|loss| f64::from(!loss.is_finite())).collect();
        let heatmap = Heatmap {
            values: arrays.put(&[self.resolution], finite_losses),
            classes: arrays.put(&[self.resolution], diverged),
            centres: self.map_centres().map(|centres| arrays.put(&[], centres)),
            label: "final training loss".into(),
            tone: Tone { low, high: high.max(2.0 * low + 1e-9), softness: low + 1e-12 },
            keys: vec![
                Key { label: "finished".into(), paint: Paint::Ramp },
                Key { label: "diverged".into(), paint: Paint::Failed },
            ],
        };

        let paths = ["lr", "rho"].map(|key| Some(key.into()));
        let body = Body::Plot(Plot {
            handles: vec![Handle { label: "this run".into(), at: [self.lr, self.rho], paths }],
            click: Some(json!({"lr": "$x", "rho": "$y"}).to_string()),
            ..plot(map_axes(), 1.9, vec![Layer::Heatmap(heatmap)])
        });
        let caption = "Each cell is a whole run on the first seed. The lower ρ is, the more steps are clipped, \
                       until the run is plain Scion. Click a cell to see that run's S.";
        Figure::new("map", "The final training loss for each rate and threshold", caption, body)
    }
}

/// The singular values of the first layer's last averaged gradient, before and after it is orthogonalized. A run that
/// diverged has none.
pub(super) fn singular_values(arrays: &mut Arrays, network: &Network, history: &History) -> Option<Figure> {
    let block = network.layers[0].weights;
    let d = history.averaged_gradient.get(block.range())?;
    let spectrum = Spectrum::of(&gram(d, block.shape()))?;
    let orthogonalized = (network.layout().orthogonalize)(d, block.shape());
    let orthogonalized_gram = gram(&orthogonalized, block.shape());

    // The iteration keeps the singular vectors, so each is measured again along the same direction.
    let mut before: Vec<Point> = Vec::new();
    let mut after: Vec<Point> = Vec::new();
    for (rank, index) in (1..).zip(ranking(&spectrum.values).into_iter().rev()) {
        let point = |singular_value: f64| [f64::from(rank), singular_value.max(MIN_DRAWN_SINGULAR_VALUE)];
        let direction = &spectrum.vectors[index];
        let image: Vec<f64> = orthogonalized_gram.iter().map(|row| dot(row, direction)).collect();
        before.push(point(spectrum.values[index].max(0.0).sqrt() / norm(d)));
        after.push(point(dot(direction, &image).max(0.0).sqrt()));
    }

    let x_axis = Axis::new("rank, largest first", [0.0, before.len() as f64 + 1.0], false);
    let y_axis =
        log_axis_around("singular value", before.iter().chain(&after).map(|point| point[1]).chain(NEWTON_SCHULZ_BAND));
    let tint = Tint::Colour(CLIPPED_COLOUR);
    let layers = vec![
        band(arrays, &x_axis.range, &[NEWTON_SCHULZ_BAND; 2], tint).into(),
        curve(arrays, "before", None, &before),
        arrays.shapes(&before, Form::Dots(2.0), Tint::Ink).into(),
        curve(arrays, "after", swatch(CLIPPED_COLOUR), &after),
        arrays.shapes(&after, Form::Dots(2.0), tint).into(),
    ];
    let caption = "Of the first layer's last averaged gradient, scaled to length 1. The spectral norm's direction \
                   has them all at 1. Five Newton-Schulz steps approximate it: all but the tiniest land in the band.";
    let body = Body::Plot(plot([x_axis, y_axis], 1.8, layers));
    Some(Figure::new("singular", "Singular values before and after orthogonalizing", caption, body).aside())
}
