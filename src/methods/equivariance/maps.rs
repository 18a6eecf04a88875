//! The landscapes: the equivariant plane with its wall and basins, and the slice in which the trap is a saddle.

use super::Equivariance;
use super::story::{Descent, FLAT, Story};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::report::{
    Arrays, Axis, Body, Field, Figure, Form, Handle, Heatmap, Key, Layer, Marks, Paint, Plot, Point, Series, Symbol,
    Tint, Tone,
};
use talweg_core::scalar::{dot, norm, plus_scaled};
use talweg_core::text::format_significant;
use talweg_lab::charts::{plot, swatch};

const PLANE: [[f64; 2]; 2] = [[-1.5, 1.5], [-1.0, 1.25]];
const PLANE_SAMPLES: [usize; 2] = [161, 121];
const BASIN_STEPS: usize = 250;
/// A basin's run has arrived once its loss is this share of the teacher's own, which single precision still resolves.
const ARRIVED: f64 = 1e-3;
/// The pairs of rows in a step of the default network, for which the resolution is meant.
const USUAL_PAIRS: f64 = 6.0;
pub const CONSTRAINED: usize = 1;
pub const RELAXED: usize = 2;

fn plane_axes() -> [Axis; 2] {
    [Axis::new("a", PLANE[0], false), Axis::new("b", PLANE[1], false)]
}

fn grid([columns, rows]: &[Vec<f64>; 2]) -> Vec<Point> {
    rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y])).collect()
}

fn field(arrays: &mut Arrays, losses: &[f64], columns: usize, bounds: [[f64; 2]; 2], median_level: f64) -> Layer {
    Layer::Field(Field::new(arrays.put(&[columns], losses.to_vec()), bounds, Tone::fit(losses, median_level)))
}

/// A descent's path, which waits at its start for `delay` steps of the timeline.
fn path(arrays: &mut Arrays, descent: &Descent, delay: usize, colour: usize, place: &dyn Fn(&[f64]) -> Point) -> Layer {
    let steps = || std::iter::repeat_n(0, delay).chain(0..descent.path.len());
    let points: Vec<Point> = steps().map(|step| place(&descent.path[step])).collect();
    let [x, y] = [0, 1].map(|axis| arrays.put(&[], points.iter().map(|point| point[axis]).collect()));
    let z = Some(arrays.put(&[], steps().map(|step| descent.losses[step]).collect()));
    Layer::Series(Series { x: Some(x), y, z, swatch: swatch(colour), timed: true, is_path: true, ..Series::default() })
}

/// The centres of the columns and rows, and the loss at each start and at the end of its run.
pub struct Basins {
    centres: [Vec<f64>; 2],
    losses: [Vec<f64>; 2],
}

/// A plane through the trap: an equivariant direction, and the softest of all.
pub struct Slice {
    directions: [Vec<f64>; 2],
    bounds: [[f64; 2]; 2],
    size: usize,
    losses: Vec<f64>,
}

impl Equivariance {
    pub(super) async fn plane_losses(&self, executor: &dyn Executor) -> Result<Vec<f64>> {
        let places = grid(&[0, 1].map(|axis| plane_axes()[axis].samples(PLANE_SAMPLES[axis])));
        let starts: Vec<Vec<f64>> = places.into_iter().map(|place| self.problem.in_plane(place)).collect();
        let losses =
            self.problem.subspace.final_losses(executor, "loss map", &self.problem.teacher, &starts, (0.0, 0)).await?;
        Ok(losses.into_iter().map(|loss| loss.max(0.0)).collect())
    }

    pub(super) async fn basins(&self, executor: &dyn Executor) -> Result<Basins> {
        let subspace = &self.problem.subspace;
        let teacher = &self.problem.teacher;
        let across = self.resolution as f64 * (2.0 * USUAL_PAIRS / subspace.pairs(teacher) as f64).sqrt().min(1.0);
        let centres = [(0, across), (1, 0.75 * across)].map(|(axis, count)| {
            let count = count.round().max(2.0);
            (0..count as usize).map(|index| plane_axes()[axis].value((index as f64 + 0.5) / count)).collect()
        });
        let starts: Vec<Vec<f64>> = grid(&centres).into_iter().map(|place| self.started(place)).collect();
        let first = subspace.final_losses(executor, "loss map", teacher, &starts, (0.0, 0)).await?;
        let last = subspace.final_losses(executor, "basins", teacher, &starts, (self.rate, BASIN_STEPS)).await?;
        Ok(Basins { centres, losses: [first, last] })
    }

    /// Whether the plane is the whole equivariant space, so that the line where all neurons coincide cuts it in two.
    fn has_wall(&self) -> bool {
        self.problem.subspace.dimension == 2 && self.problem.hidden.orbits().len() == 1
    }

    /// What the plane and its basins both show, and the ways to set the start in either.
    fn on_plane(&self, arrays: &mut Arrays, ground: Layer, story: &Story) -> Plot {
        let problem = &self.problem;
        let mut layers = vec![ground];
        let wall = arrays.shapes(
            &[[-1.0, -1.0], [1.25, 1.25]],
            if self.has_wall() { Form::Lines(2.2) } else { Form::Dashes(1.2) },
            Tint::Ink,
        );
        layers.push(
            wall.faint(0.75)
                .named(if self.has_wall() { "the wall: all neurons equal" } else { "all neurons equal" })
                .into(),
        );
        if problem.is_solved(problem.subspace.final_loss(&problem.teacher, &problem.in_plane([1.0, 0.0]), 0.0, 0)) {
            layers.push(Layer::Marks(Marks { points: vec![[1.0, 0.0]], symbol: Symbol::Star, swatch: None }));
            layers.push(arrays.shapes(&[[1.0, -0.13]], Form::Words(vec!["the teacher".into()]), Tint::Ink).into());
        }
        if self.is_trapped(story) {
            let [a, b] = problem.place(story.constrained.end());
            layers.push(arrays.shapes(&[[a, b]], Form::Rings(9.0), Tint::Alarm).named("the trap").into());
        }
        layers.push(path(arrays, &story.constrained, 0, CONSTRAINED, &|weights| problem.place(weights)));
        let handle =
            Handle { label: "start".into(), at: self.start, paths: [0, 1].map(|axis| Some(format!("start.{axis}"))) };
        let click = Some(json!({"start": ["$x", "$y"]}).to_string());
        let grab = Some("{}".into());
        Plot { handles: vec![handle], click, grab, ..plot(plane_axes(), 4.0 / 3.0, layers) }
    }

    pub(super) fn plane_figure(&self, arrays: &mut Arrays, losses: &[f64], story: &Story) -> Figure {
        let ground = field(arrays, losses, PLANE_SAMPLES[0], PLANE, 0.62);
        let caption = match self.problem.subspace.dimension {
            2 if self.has_wall() => "Every equivariant network is a point of this plane: each neuron has the weight a from \
                                     its own inputs and b from the others. Equal neurons get equal gradients, so no descent \
                                     crosses the wall. Click or drag to start elsewhere.".into(),
            count => format!(
                "The equivariant networks have {count} parameters. This is the plane on which the first is a and all others \
                 are b, with the path projected onto it. Click or drag to start elsewhere."
            ),
        };
        Figure::new("plane", self.headline(story), caption, Body::Plot(self.on_plane(arrays, ground, story)))
    }

    pub(super) fn basin_figure(
        &self,
        arrays: &mut Arrays,
        Basins { centres, losses: [first, last] }: &Basins,
        story: &Story,
    ) -> Figure {
        let classes =
            last.iter().map(|&loss| if loss < ARRIVED * self.problem.teacher.energy { 0.0 } else { 1.0 }).collect();
        let key = |label: &str, hue| Key { label: label.into(), paint: Paint::Hue(hue) };
        let heatmap = Heatmap {
            values: arrays.put(&[centres[0].len()], first.clone()),
            classes: arrays.put(&[centres[0].len()], classes),
            centres: centres.clone().map(|centres| arrays.put(&[], centres)),
            label: "loss at the start".into(),
            tone: Tone::fit(first, 0.7),
            keys: vec![key("learns the teacher", 0), key("does not", 1)],
        };
        let mut picture = self.on_plane(arrays, Layer::Heatmap(heatmap), story);
        picture.layers.iter_mut().for_each(|layer| match layer {
            Layer::Shapes(shapes) => shapes.label.clear(),
            Layer::Series(series) => series.swatch = None,
            _ => {}
        });
        let caption = format!(
            "Each pixel is a whole descent. Blue ones learn the teacher within {BASIN_STEPS} steps, and orange ones do not."
        );
        Figure::new("basins", "Where each start ends", caption, Body::Plot(picture)).aside()
    }

    /// The equivariant direction is the one in which the relaxed run moved, or else the softest.
    pub(super) async fn slice(&self, executor: &dyn Executor, story: &Story) -> Result<Slice> {
        let problem = &self.problem;
        let trap = story.constrained.end();
        let way = plus_scaled(story.relaxed.end(), -1.0, trap);
        let inside = problem.subspace.project(&way);
        let unit = |v: &[f64]| v.iter().map(|entry| entry / norm(v)).collect::<Vec<f64>>();
        let outside = |v: &[f64]| plus_scaled(v, -1.0, &problem.subspace.project(v));
        // Where the softest curvature is shared by many directions, the run's own is the one to look along.
        let leaving = [outside(&way), outside(&story.softest[1].1), outside(&story.relaxed.path[0])]
            .into_iter()
            .zip([0.1, 0.1, 0.0]);
        let leaving =
            leaving.into_iter().find(|(v, least)| norm(v) > *least).map_or(vec![0.0; trap.len()], |(v, _)| unit(&v));
        let directions = [leaving, if norm(&inside) > 0.1 { unit(&inside) } else { story.softest[0].1.clone() }];
        let [wide, high] = directions.each_ref().map(|direction| dot(&way, direction));
        let wide = 1.3 * wide.abs().max(0.6);
        let high = high.max(0.3);
        let bounds = [[-wide, wide], [-0.75 * high, 1.6 * high]];
        let size = (900 / (problem.hidden.points() + 6)).min(81) | 1;
        let mut losses = Vec::new();
        for [x, y] in grid(&bounds.map(|range| Axis::new("", range, false).samples(size))) {
            executor.checkpoint().await?;
            losses.push(
                problem
                    .teacher
                    .loss_and_gradient(&plus_scaled(&plus_scaled(trap, x, &directions[0]), y, &directions[1]))
                    .0
                    .max(0.0),
            );
        }
        Ok(Slice { directions, bounds, size, losses })
    }

    pub(super) fn slice_figures(&self, arrays: &mut Arrays, slice: &Slice, story: &Story) -> [Figure; 2] {
        let trap = story.constrained.end();
        let delay = story.constrained.steps() + 1;
        let place = |weights: &[f64]| {
            slice.directions.each_ref().map(|direction| dot(&plus_scaled(weights, -1.0, trap), direction))
        };
        let ground = field(arrays, &slice.losses, slice.size, slice.bounds, 0.72);
        let way = path(arrays, &story.relaxed, delay, RELAXED, &place);
        let axes = [
            Axis::new("out of the equivariant space", slice.bounds[0], false),
            Axis::new("within it", slice.bounds[1], false),
        ];
        let short = [0, 1].map(|axis| Axis::new(["out", "within"][axis], slice.bounds[axis], false));
        let surface = plot(short, 1.45, vec![ground.clone(), way.clone()]);
        let line = arrays
            .shapes(&slice.bounds[1].map(|y| [0.0, y]), Form::Dashes(1.4), Tint::Colour(CONSTRAINED))
            .named("equivariant networks");
        let start =
            arrays.shapes(&[[0.0, 0.0]], Form::Rings(9.0), Tint::Alarm).named("where the constrained run ended");
        let [within, overall] =
            [0, 1].map(|index| format_significant((story.softest[index].0 / FLAT).round() * FLAT, 3));
        let title = match story.softest[1].0 < -FLAT {
            true if self.is_trapped(story) => "Seen from outside, the bowl is a saddle",
            true => "The constrained run ended on a saddle",
            false => "From outside, it is a bowl too",
        };
        let caption = format!(
            "A slice through the end of the constrained run. Its least curvature is {within} among equivariant networks, and {overall} among all."
        );
        [
            Figure::new(
                "saddle",
                title,
                caption,
                Body::Plot(plot(axes, 1.9, vec![ground, line.into(), start.into(), way])),
            ),
            Figure::new("surface", "The same slice as a surface", "Drag to turn it.", Body::Surface(surface)).aside(),
        ]
    }
}
