//! The figures of a fit.

mod curve;
mod landscape;
mod tables;

use super::Fit;
use super::estimate::Estimate;
use super::method::objective::Objective;
use super::race::Trace;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Axis, Body, Figure};
use talweg_core::spec::Swatch;
use talweg_lab::charts::{curve, falling_axis, plot};
use talweg_lab::claims::student_95;
use talweg_lab::{Runner, Staged};

/// That of the method that finds the fit.
const SWATCH: Swatch = Swatch { colour: 8, dash: 0 };

pub(super) struct Scene<'a> {
    pub fit: &'a Fit,
    pub estimate: &'a Staged<Estimate>,
    pub traces: &'a [Staged<Trace>],
    pub fitted: &'a [f64],
    /// With their weights.
    pub residuals: &'a [f64],
}

impl Scene<'_> {
    fn objective(&self) -> Objective<'_> {
        self.fit.problem.objective(self.estimate.scale)
    }

    pub fn rss(&self) -> f64 {
        self.residuals.iter().map(|residual| residual * residual).sum()
    }

    /// The standard errors that a 95% interval reaches to each side.
    fn interval_factor(&self) -> f64 {
        let is_known = self.fit.problem.has_absolute_weights;
        student_95(if is_known { f64::INFINITY } else { self.estimate.uncertainty.degrees_of_freedom as f64 })
    }

    /// Each racing run, with its name and its swatch.
    fn runs(&self) -> impl Iterator<Item = (&Trace, &str, Swatch)> {
        let race = &self.fit.race;
        self.traces
            .iter()
            .zip(&race.names)
            .zip(&race.swatches)
            .map(|((trace, name), &swatch)| (&**trace, name.as_str(), swatch))
    }

    fn convergence(&self, arrays: &mut Arrays) -> Figure {
        let path = &self.estimate.path;
        let objective = self.objective();
        let best = objective.cost(&self.estimate.parameters);
        // Each point takes a pass over all rows.
        let shown = path.passes.iter().zip(&path.points).step_by(path.points.len().div_ceil(100));
        let own = Vec::from_iter(shown.map(|(&passes, point)| [passes, (objective.cost(point) - best).abs()]));
        let mut lines = vec![(self.fit.problem.method_title(), SWATCH, own)];
        for (trace, name, swatch) in self.runs() {
            lines.push((
                name,
                swatch,
                trace.epochs.iter().zip(&trace.costs).map(|(&epoch, cost)| [epoch, (cost - best).abs()]).collect(),
            ));
        }

        let points = || lines.iter().flat_map(|(.., points)| points);
        let last = if self.traces.is_empty() {
            points().map(|point| point[0]).fold(1.0, f64::max)
        } else {
            self.fit.race.epochs as f64
        };
        let gaps = falling_axis(
            "cost − best cost",
            lines[0].2[0][1],
            points().map(|point| point[1]).filter(|gap| gap.is_finite()),
        );
        let layers = lines.iter().map(|(name, swatch, points)| curve(arrays, name, Some(*swatch), points)).collect();
        let mut caption = String::from("An epoch evaluates as many rows as the table has.");
        if !self.traces.is_empty() {
            caption += &format!(
                " Optimizers with a rate take batches of {} rows, and the others all rows.",
                self.fit.race.batch
            );
        }
        for (_, name, _) in self.runs().filter(|(trace, ..)| trace.has_failed) {
            caption += &format!(" {name} diverged; try a lower rate, or Tune fairly.");
        }
        Figure::new(
            "convergence",
            "Convergence",
            caption,
            Body::Plot(plot([Axis::new("epoch", [0.0, last], false), gaps], 1.7, layers)),
        )
        .aside()
    }
}

pub(super) async fn all(runner: &Runner<'_>, arrays: &mut Arrays, scene: &Scene<'_>) -> Result<Vec<Figure>> {
    let mut figures = vec![curve::fit(arrays, scene), tables::parameters(scene), curve::residuals(arrays, scene)];
    figures.extend(landscape::figure(runner, arrays, scene).await?);
    figures.push(scene.convergence(arrays));
    figures.extend(tables::correlations(scene));
    figures.push(tables::predictions(scene));
    Ok(figures)
}
