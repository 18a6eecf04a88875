//! The figures of a mixture: its surfaces beside a single GP, its predictive density, and its weights.

use super::method::{FittedModel, Gp, Prediction, Prior};
use super::plots::{LINE_POINTS, SURFACE_COLOURS, SnapshotPlots, surfaces_by_size};
use super::slicer::{ModelSlicer, input_axis};
use super::stages::FinalState;
use talweg_core::error::Result;
use talweg_core::normal;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Numbers, Plot, Point, Tint};
use talweg_core::scalar::sorted_by;
use talweg_lab::charts::{axis_around, band, counted, curve, plot, swatch};

const SINGLE_GP_FIT_STEPS: usize = 40;

/// One Gaussian of a predictive density.
#[derive(Clone, Copy)]
struct Component {
    weight: f64,
    mean: f64,
    sd: f64,
}

impl Component {
    /// The distribution of one more measurement at the probe, with its noise.
    fn at_probe(slicer: &ModelSlicer, gp: &Gp, weight: f64) -> Self {
        let Prediction { mean, sd } = gp.predict(slicer.anchor);
        let noisy = Prediction { mean, sd: (sd * sd + gp.hyperparameters.noise_variance).sqrt() };
        let Prediction { mean, sd } = slicer.standardizer.restore_prediction(noisy);
        Self { weight, mean, sd }
    }

    fn density(&self, y: f64) -> f64 {
        self.weight / self.sd * libm::exp(normal::log_density((y - self.mean) / self.sd))
    }
}

fn density_figure(arrays: &mut Arrays, slicer: &ModelSlicer, model: &FittedModel, single_gp: &Gp) -> Figure {
    let surfaces = model.surfaces.iter().zip(&model.weights);
    let mixture: Vec<Component> = surfaces.map(|(gp, &weight)| Component::at_probe(slicer, gp, weight)).collect();
    let single = [Component::at_probe(slicer, single_gp, 1.0)];

    let heavy = mixture.iter().chain(&single).filter(|component| component.weight > 0.1);
    let ends = heavy.flat_map(|component| [-2.5, 2.5].map(|z| component.mean + z * component.sd));
    let x_axis = axis_around("value of the next evaluation", ends, 0.03);

    // A sharp surface's peak would fall between even samples.
    let mut samples = x_axis.samples(160);
    for component in &mixture {
        samples.extend((-16..=16).map(|step| component.mean + f64::from(step) * component.sd / 4.0));
    }
    let samples = sorted_by(&samples, |&y| y);
    let density = |components: &[Component]| -> Vec<Point> {
        samples.iter().map(|&y| [y, components.iter().map(|component| component.density(y)).sum()]).collect()
    };
    let mixture = density(&mixture);
    let single = density(&single);

    let peak = mixture.iter().chain(&single).map(|point| point[1]).fold(1e-300, f64::max);
    let y_axis = Axis::new("density", [peak / 2000.0, 1.6 * peak], true);
    let layers = vec![curve(arrays, "single GP", None, &single), curve(arrays, "∞-GP", swatch(1), &mixture)];
    let caption = "The distribution of one more evaluation at the probe, on a log scale. Each surface adds a hump.";
    Figure::new("density", "Predictive density", caption, Body::Plot(plot([x_axis, y_axis], 1.9, layers))).aside()
}

fn weights_figure(arrays: &mut Arrays, model: &FittedModel) -> Figure {
    let mut layers = Vec::new();
    let mut numbers = Numbers::new(&["surface", "weight", "points"]);
    for (rank, surface) in surfaces_by_size(model).into_iter().enumerate() {
        let x = rank as f64 + 1.0;
        let weight = model.weights[surface];
        let bar = band(arrays, &[x - 0.3, x + 0.3], &[[0.0, weight]; 2], Tint::Colour(SURFACE_COLOURS[rank]));
        layers.push(bar.faint(0.8).into());
        let members = counted(model.surfaces[surface].count(), "point");
        layers.push(arrays.shapes(&[[x, weight + 0.1]], Form::Words(vec![members]), Tint::Ink).faint(0.75).into());
        numbers.push(&[], &[x, weight, model.surfaces[surface].count() as f64]);
    }
    layers.push(numbers.layer(arrays));

    let count = model.surfaces.len();
    let ticks = (1..=count).map(|rank| (rank as f64, rank.to_string())).collect();
    let x_axis = Axis { ticks: Some(ticks), ..Axis::new("surface", [0.4, count as f64 + 0.6], false) };
    let body = Body::Plot(plot([x_axis, Axis::new("weight", [0.0, 1.2], false)], 3.0, layers));
    let caption = "The probability that an evaluation belongs to each surface, in the Gibbs sampler's last draw.";
    Figure::new("weights", "Weights of the surfaces", caption, body).aside()
}

/// One GP with the mixture's kernel, on all of its observations.
fn fit_single_gp(FinalState { search, snapshot }: &FinalState) -> Gp {
    let hyperparameters = &snapshot.model.main_surface().hyperparameters;
    let y = snapshot.model.standardizer.standardize_all(&search.optimizer.rewards);
    Prior::new(hyperparameters.kernel, hyperparameters.length_scales.len()).fit(
        &search.optimizer.x,
        &y,
        SINGLE_GP_FIT_STEPS,
    )
}

/// With one input, the single GP's band goes into `posterior`. Otherwise the surfaces get a figure of their own.
pub(super) async fn figures(
    arrays: &mut Arrays,
    plotter: &SnapshotPlots<'_>,
    end: &FinalState,
    posterior: &mut Plot,
) -> Result<Vec<Figure>> {
    let slicer = &plotter.slicer;
    let model = &end.snapshot.model;
    let axis = slicer.plane[0];
    let single_gp = fit_single_gp(end);
    let profile = slicer.profile(&single_gp, axis, LINE_POINTS).await?;
    let intervals = profile.intervals();
    let single_band: Layer =
        band(arrays, &profile.x, &intervals, Tint::Ink).faint(0.1).named("a single GP's band").into();

    let mut figures = vec![density_figure(arrays, slicer, model, &single_gp), weights_figure(arrays, model)];
    if slicer.space.dimension() == 1 {
        posterior.layers.insert(0, single_band);
        return Ok(figures);
    }

    let mut layers = vec![single_band];
    layers.extend(plotter.surface_profiles(arrays, axis).await?);
    layers.push(plotter.surface_numbers(axis, &profile).await?.layer(arrays));
    let measured = end.search.evaluations.iter().map(|evaluation| evaluation.measured);
    let y_axis = axis_around("value", intervals.into_iter().flatten().chain(measured), 0.05);
    let input = &slicer.space.variables[axis];
    let caption = "Each surface's mean on a line through the probe. The grey band is that of a single GP on the same \
                   evaluations, which must treat any outliers as noise.";
    let body = Body::Plot(plot([input_axis(input), y_axis], 2.3, layers));
    figures.push(Figure::new("surfaces", format!("The surfaces along {}", input.name), caption, body));
    Ok(figures)
}
