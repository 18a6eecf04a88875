//! A run's twin from the next seed, and the straight path to it before and after their hidden units are matched.

use super::Run;
use super::grid::{grid_points, with_aspect};
use super::result::{TwinPath, TwinResult};
use super::stages::{LossSurface, landscape_examples};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Point, Tint};
use talweg_core::scalar::{extent, plus_scaled};
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, curve, plot, swatch};
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::matching::matched;
use talweg_perceptron::setup::LoadedTask;
use talweg_perceptron::{History, Plane};

const PATH_POINTS: usize = 41;
/// The names and the colours of the two paths.
const PATHS: [(&str, usize); 2] = [("as trained", 1), ("matched", 2)];

pub(super) struct Twin {
    /// The training loss along the path to the twin as it was trained, and to the matched one.
    losses: [Vec<f64>; 2],
    /// The plane through the run's end and those two, and where they lie on it.
    plane: Option<(LossSurface, [Point; 3])>,
}

#[derive(Serialize)]
pub(super) struct TwinStage<'a> {
    pub loaded: &'a Staged<LoadedTask>,
    pub own: &'a Staged<History>,
    pub twin: &'a Staged<History>,
    pub resolution: usize,
}

fn shares() -> Vec<f64> {
    Axis::new("", [0.0, 1.0], false).samples(PATH_POINTS)
}

impl TwinStage<'_> {
    fn grid_size(&self) -> [usize; 2] {
        [self.resolution, (3 * self.resolution).div_ceil(4)]
    }

    async fn plane(&self, runner: &Runner<'_>, ends: [&[f64]; 3]) -> Result<Option<(LossSurface, [Point; 3])>> {
        let Some(plane) = Plane::through(ends).filter(|_| self.resolution > 1) else { return Ok(None) };
        let places = ends.map(|weights| plane.project(weights));
        let margin = 0.25 * places[1][0];
        let [x, y] = [0, 1].map(|axis| extent(places.iter().map(|place| place[axis])));
        let bounds = with_aspect([x, y].map(|[low, high]| [low - margin, high + margin]), 4.0 / 3.0);

        let task = &self.loaded.task;
        let points = grid_points(bounds, self.grid_size());
        let losses = plane.losses(runner, &task.network, &landscape_examples(&task.train), &points).await?;
        Ok(Some((LossSurface::new(&task.train, bounds, self.resolution, losses), places)))
    }
}

impl Stage for TwinStage<'_> {
    /// `None` if either run diverged.
    type Output = Option<Twin>;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Option<Twin>> {
        let Some((own, twin)) = self.own.trained_weights().zip(self.twin.trained_weights()) else { return Ok(None) };
        let task = &self.loaded.task;
        let matched = matched(runner, &task.network, own, twin).await?;

        let mut objective = task.network.on(&task.train);
        let mut losses = [vec![], vec![]];
        for (losses, end) in losses.iter_mut().zip([twin, &matched]) {
            let way = plus_scaled(end, -1.0, own);
            for share in shares() {
                runner.checkpoint().await?;
                losses.push(objective.loss(&plus_scaled(own, share, &way)));
            }
        }
        Ok(Some(Twin { losses, plane: self.plane(runner, [own, twin, &matched]).await? }))
    }

    fn checkpoints(&self) -> usize {
        2 * PATH_POINTS + self.grid_size().iter().product::<usize>()
    }
}

/// The most by which the losses along a path exceed the straight line between those at its ends.
fn barrier(losses: &[f64]) -> f64 {
    let [first, last] = [losses[0], losses[PATH_POINTS - 1]];
    losses.iter().zip(shares()).map(|(loss, share)| loss - first - share * (last - first)).fold(0.0, f64::max)
}

impl Twin {
    pub fn result(&self) -> TwinResult {
        let [as_trained, matched] =
            self.losses.each_ref().map(|loss| TwinPath { barrier: barrier(loss), loss: loss.clone() });
        TwinResult { share: shares(), as_trained, matched }
    }

    fn paths_figure(&self, arrays: &mut Arrays, run: &Run) -> Figure {
        let line = |(losses, (name, colour)): (&Vec<f64>, (&str, usize))| {
            let points = Vec::from_iter(shares().into_iter().zip(losses).map(|(share, &loss)| [share, loss]));
            curve(arrays, name, swatch(colour), &points)
        };
        let layers = self.losses.iter().zip(PATHS).map(line).collect();
        let axes = [
            Axis::new("share of the way to the twin", [0.0, 1.0], false),
            axis_around("training loss", self.losses.concat().into_iter().chain([0.0]), 0.05),
        ];
        let [before, after] = self.losses.each_ref().map(|losses| format_significant(barrier(losses), 2));
        let caption = format!(
            "The twin is a second run of {}, from the next seed. The straight path to it has a barrier of {before}, and of {after} \
             once its hidden units are put in the order that best matches the weights.",
            run.name
        );
        Figure::new("twin", "The straight path to a twin", caption, Body::Plot(plot(axes, 1.45, layers))).aside()
    }

    fn plane_figure(&self, arrays: &mut Arrays, run: &Run) -> Option<Figure> {
        let (surface, [own, twin, matched]) = self.plane.as_ref()?;
        let mut layers = vec![surface.field(arrays).0];
        for (end, (_, colour)) in [twin, matched].into_iter().zip(PATHS) {
            layers.push(arrays.shapes(&[*own, *end], Form::Lines(2.4), Tint::Colour(colour)).into());
        }
        layers.push(arrays.shapes(&[*own, *twin, *matched], Form::Dots(4.5), Tint::Ink).into());
        let offset = 0.045 * (surface.bounds[1][1] - surface.bounds[1][0]);
        let places = [[own[0], own[1] - offset], [twin[0], twin[1] - offset], [matched[0], matched[1] + offset]];
        let names = [run.name, "its twin", "the twin, matched"].map(String::from).to_vec();
        layers.push(arrays.shapes(&places, Form::Words(names), Tint::Ink).into());

        let caption =
            "The training loss on the plane through all three. Matching does not change what the twin computes.";
        let body = surface.contour_body(["towards the twin", "at right angles to that"], layers);
        Some(Figure::new("twin-plane", "Two minima, before and after matching", surface.caption(caption), body))
    }

    pub fn figures(&self, arrays: &mut Arrays, run: &Run) -> Vec<Figure> {
        self.plane_figure(arrays, run).into_iter().chain([self.paths_figure(arrays, run)]).collect()
    }
}
