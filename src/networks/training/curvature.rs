//! The curvature of a training run: its sharpness at each scored step, and its Hessian's spectrum at the end.

use super::Run;
use super::result::TrainingSpectrum;
use super::stages::{LossSurface, landscape_examples};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Point, Tint};
use talweg_core::scalar::extent;
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, plot, steps_axis};
use talweg_lab::claims::figure;
use talweg_lab::sharpness::{SharpnessCurves, chart};
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::curvature::{Hessian, HessianSpectrum};
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{History, Network, Plane};

/// A run's scored steps are measured in so many parts, which can run side by side.
pub(super) const PARTS: usize = 4;
const BINS: usize = 60;
/// The histogram's axis begins at this count.
const LEAST_COUNT: f64 = 0.5;

/// At each of some steps: the sharpness, and the preconditioned one if the run has that.
type Measurements = Vec<(f64, Option<f64>)>;

/// Measures every fourth scored step.
#[derive(Serialize)]
pub(super) struct SharpnessStage<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub history: &'a Staged<History>,
    pub part: usize,
}

/// The factor of each weight's step at a scored step, if they are not all 1.
fn step_factors(network: &Network, history: &History, index: usize) -> Option<Vec<f64>> {
    let mut factors = Vec::from_iter(network.block_rates().flat_map(|(block, rate)| block.range().map(move |_| rate)));
    let Some(divisors) = history.preconditioners.get(index) else {
        return factors.iter().any(|&factor| factor != 1.0).then_some(factors);
    };
    for (factor, divisor) in factors.iter_mut().zip(divisors) {
        *factor /= divisor;
    }
    Some(factors)
}

impl Stage for SharpnessStage<'_> {
    type Output = Measurements;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Self::Output> {
        let task = &self.loaded.task;
        let mut hessian = Hessian::new(runner, &task.network, &landscape_examples(&task.train));
        let ones = vec![1.0; task.network.size];
        let mut found = Vec::new();
        for (index, weights) in self.history.weights.iter().enumerate().skip(self.part).step_by(PARTS) {
            let preconditioned = match step_factors(&task.network, self.history, index) {
                Some(factors) => Some(hessian.sharpness(weights, &factors).await?),
                None => None,
            };
            found.push((hessian.sharpness(weights, &ones).await?, preconditioned));
        }
        Ok(found)
    }
}

/// From the outputs of a run's [`SharpnessStage`]s.
pub(super) fn sharpness_curves(run: &Run, parts: &[Staged<Measurements>]) -> SharpnessCurves {
    let History { steps, rates, .. } = &*run.history;
    let found = (0..steps.len()).map(|index| parts[index % PARTS][index / PARTS]);
    // No update follows the last step, which takes the rate before it.
    let rate = |&step: &usize| rates.get(step).or(rates.last()).copied().unwrap_or(f64::NAN);
    SharpnessCurves {
        sharpness: found.clone().map(|(sharpness, _)| sharpness).collect(),
        preconditioned: found.map(|(_, preconditioned)| preconditioned).collect(),
        threshold: run
            .optimizer
            .threshold()
            .map(|threshold| steps.iter().map(|step| threshold.at(rate(step))).collect()),
    }
}

#[derive(Serialize)]
pub(super) struct SpectrumStage<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub history: &'a Staged<History>,
}

impl Stage for SpectrumStage<'_> {
    type Output = HessianSpectrum;

    async fn compute(&self, runner: &Runner<'_>) -> Result<HessianSpectrum> {
        let task = &self.loaded.task;
        let Some(weights) = self.history.trained_weights() else { return Ok(HessianSpectrum::default()) };
        Hessian::new(runner, &task.network, &landscape_examples(&task.train)).spectrum(weights).await
    }
}

/// The loss on the plane of the two sharpest directions.
#[derive(Serialize)]
pub(super) struct SharpPlaneStage<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub history: &'a Staged<History>,
    pub spectrum: &'a Staged<HessianSpectrum>,
    pub resolution: usize,
}

impl Stage for SharpPlaneStage<'_> {
    type Output = Option<LossSurface>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Option<LossSurface>> {
        let (Some(centre), [first, second]) = (self.history.trained_weights(), &self.spectrum.directions[..]) else {
            return Ok(None);
        };
        // So far along the first direction, a parabola of that sharpness has risen by the run's first loss.
        let reach = (2.0 * self.history.train[0].loss / self.spectrum.values[0]).sqrt();
        if !reach.is_normal() {
            return Ok(None);
        }
        let plane = Plane { centre: centre.to_vec(), directions: [first.clone(), second.clone()] };
        LossSurface::around_centre(runner, &self.loaded.task, &plane, reach, self.resolution).await.map(Some)
    }

    fn checkpoints(&self) -> usize {
        LossSurface::centred_size(self.resolution).iter().product()
    }
}

/// `None` unless the runs have been measured.
pub(super) fn sharpness_figure(arrays: &mut Arrays, runs: &[Run], steps: usize, batch: usize) -> Option<Figure> {
    let mut all = Vec::new();
    for run in runs {
        all.push((run.sharpness.as_ref()?, run.series(arrays, [])));
    }
    let (plot, mut caption) = chart(arrays, steps_axis("step", steps), &all, true);
    if batch > 0 {
        caption +=
            " Thresholds are for steps on all rows. On minibatches, the sharpness usually stays well below them.";
    }
    Some(Figure::new("sharpness", "Sharpness", caption, Body::Plot(plot)))
}

/// The outline of each bin that holds at least [`LEAST_COUNT`].
fn bars(spectrum: &HessianSpectrum) -> Vec<[Point; 4]> {
    let [low, high] = extent(spectrum.values.iter().copied());
    let width = (high - low).max(1e-300) / (BINS - 1) as f64;
    // One bin is centred on 0, where most eigenvalues are.
    let bin_of = |value: f64| (value / width).round();
    let mut counts = std::collections::BTreeMap::new();
    for (&value, count) in spectrum.values.iter().zip(&spectrum.counts) {
        *counts.entry(bin_of(value) as i64).or_insert(0.0) += count;
    }
    let bar = |(bin, count): (i64, f64)| {
        let [left, right] = [-0.44, 0.44].map(|side| (bin as f64 + side) * width);
        [[left, LEAST_COUNT], [right, LEAST_COUNT], [right, count], [left, count]]
    };
    counts.into_iter().filter(|&(_, count)| count > LEAST_COUNT).map(bar).collect()
}

fn spectrum_caption(spectrum: &HessianSpectrum, size: usize) -> String {
    let largest = spectrum.values[0];
    let pairs = spectrum.values.iter().zip(&spectrum.counts);
    let flat = pairs.filter(|(value, _)| value.abs() < 0.01 * largest).fold(0.0, |sum, (_, count)| sum + count);
    let (method, about) = if spectrum.exact == size {
        ("All come from the whole Hessian.".into(), "")
    } else {
        let exact = spectrum.exact;
        (format!("Lanczos' method finds the {exact} largest, which are dots, and estimates the bars."), "about ")
    };
    format!(
        "The Hessian has {} eigenvalues. The largest is {}, and {about}{:.0}% are smaller in size than a hundredth of that. {method}",
        figure(size as f64),
        format_significant(largest, 4),
        100.0 * flat / size as f64
    )
}

/// `None` for a run that diverged.
pub(super) fn spectrum_figure(
    arrays: &mut Arrays,
    spectrum: &HessianSpectrum,
    run: &Run,
    size: usize,
) -> Option<(Figure, TrainingSpectrum)> {
    spectrum.values.first()?;
    let tint = Tint::Colour(run.swatch.colour);
    let bars = bars(spectrum);
    let tops = Vec::from_iter(bars.iter().map(|[_, _, right, left]| [(left[0] + right[0]) / 2.0, left[1]]));
    let largest = Vec::from_iter(spectrum.values.iter().take(spectrum.exact.min(10)).map(|&value| [value, 0.7]));
    let layers: Vec<Layer> = vec![
        arrays.pieces(&bars, Form::Region, tint).faint(0.45).into(),
        arrays.shapes(&tops, Form::Rings(1.5), tint).named("a bin's count").into(),
        arrays.shapes(&largest, Form::Dots(2.6), Tint::Ink).named("one of the largest").into(),
    ];
    let axes = [
        axis_around("eigenvalue", spectrum.values.iter().copied().chain([0.0]), 0.04),
        Axis::new("count", [LEAST_COUNT, 2.0 * size as f64], true),
    ];
    let title = format!("The Hessian's spectrum where {} ends", run.name);
    let figure = Figure::new("spectrum", title, spectrum_caption(spectrum, size), Body::Plot(plot(axes, 1.7, layers)));
    let HessianSpectrum { values, counts, exact, .. } = spectrum.clone();
    Some((figure.aside(), TrainingSpectrum { values, counts, exact }))
}
