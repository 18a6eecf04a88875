//! The figures of a network's loss landscape. Each plane is drawn as contours and as a surface.

use super::Run;
use super::result::{LossGrid, TrainingPlane};
use super::stages::{LossSurface, PathPlane};
use talweg_core::report::{ArrayRef, Arrays, Axis, Body, Field, Figure, Layer, Marks, Series, Symbol, Tone};
use talweg_core::text::format_significant;
use talweg_lab::charts::plot;
use talweg_lab::claims::figure;

impl LossSurface {
    /// As a layer and as a part of the result, which share one array.
    pub fn field(&self, arrays: &mut Arrays) -> (Layer, LossGrid) {
        let values = arrays.put(&[self.columns], self.losses.clone());
        let grid = LossGrid { bounds: self.bounds, loss: ArrayRef::new(&values) };
        (Layer::Field(Field::new(values, self.bounds, Tone::fit(&self.losses, 0.62))), grid)
    }

    fn axes(&self, labels: [&str; 2]) -> [Axis; 2] {
        [0, 1].map(|axis| Axis::new(labels[axis], self.bounds[axis], false))
    }

    pub fn contour_body(&self, labels: [&str; 2], layers: Vec<Layer>) -> Body {
        let [width, height] = self.bounds.map(|[low, high]| high - low);
        Body::Plot(plot(self.axes(labels), width / height, layers))
    }

    fn surface_body(&self, labels: [&str; 2], layers: Vec<Layer>) -> Body {
        Body::Surface(plot(self.axes(labels), 1.45, layers))
    }

    /// `text`, and what the loss is taken on if that is not all training rows.
    pub fn caption(&self, text: &str) -> String {
        match self.sampled_rows {
            Some(count) => format!("{text} The loss is that of a random {} training rows.", figure(count as f64)),
            None => text.into(),
        }
    }
}

pub(super) fn path_plane(arrays: &mut Arrays, plane: &PathPlane, run: &Run) -> ([Figure; 2], TrainingPlane) {
    let (field, grid) = plane.surface.field(arrays);
    let [x, y] = [0, 1].map(|axis| arrays.put(&[], plane.path.iter().map(|point| point[axis]).collect()));
    let mut path_with = |losses: Vec<f64>| {
        Layer::Series(Series {
            x: Some(x.clone()),
            y: y.clone(),
            z: Some(arrays.put(&[], losses)),
            label: run.name.into(),
            swatch: Some(run.swatch),
            stride: Some(run.stride),
            timed: true,
            is_path: true,
            failed: run.history.reason.is_failure(),
        })
    };
    let true_path = path_with(run.history.train.iter().map(|score| score.loss).collect());
    let projected_path = path_with(plane.path_losses.clone());

    let explained = plane.explained_variance;
    let [first, second] = [0, 1].map(|axis| format!("component {} ({:.1}%)", axis + 1, 100.0 * explained[axis]));
    let title = format!("{}'s path, on its two principal components", run.name);
    let caption = format!(
        "The training loss on the plane of the path's first two principal components, which hold {:.1}% of its \
         variance. The plane goes through the last weights; earlier ones lie off it, and are projected.",
        100.0 * (explained[0] + explained[1])
    );
    let body = plane.surface.contour_body([&first, &second], vec![field.clone(), true_path]);
    let contours = Figure::new("plane", title, plane.surface.caption(&caption), body).with_toolbar(&["focus"]);

    let caption = plane.surface.caption("The path is laid onto the plane's own loss. Drag to turn it.");
    let body = plane.surface.surface_body(["component 1", "component 2"], vec![field, projected_path]);
    let surface = Figure::new("surface", "The path's plane as a surface", caption, body).aside();

    ([contours, surface], TrainingPlane { grid, path: plane.path.clone(), explained_variance: explained })
}

fn centre_mark(run: &Run) -> Layer {
    Layer::Marks(Marks { points: vec![[0.0, 0.0]], symbol: Symbol::Ring, swatch: Some(run.swatch) })
}

/// `eigenvalues` begin with those of the plane's two directions.
pub(super) fn sharp_plane(
    arrays: &mut Arrays,
    surface: &LossSurface,
    eigenvalues: &[f64],
    run: &Run,
) -> (Figure, LossGrid) {
    let (field, grid) = surface.field(arrays);
    let [first, second] = [0, 1]
        .map(|axis| format!("eigenvector {} (eigenvalue {})", axis + 1, format_significant(eigenvalues[axis], 3)));
    let title = format!("The two sharpest directions where {} ends", run.name);
    let caption = "The training loss along the Hessian's first two eigenvectors, in units of the weights.";
    let body = surface.contour_body([&first, &second], vec![field, centre_mark(run)]);
    (Figure::new("sharp-plane", title, surface.caption(caption), body), grid)
}

pub(super) fn random_slice(arrays: &mut Arrays, slice: &LossSurface, run: &Run) -> ([Figure; 2], LossGrid) {
    let (field, grid) = slice.field(arrays);

    let title = format!("A random slice where {} ends", run.name);
    let caption = "Two random directions from the last weights. Each neuron's part of them is as long as its own \
                   weights, so that the widths of different runs' minima can be compared.";
    let body = slice.contour_body(["first direction", "second direction"], vec![field.clone(), centre_mark(run)]);
    let contours = Figure::new("slice", title, slice.caption(caption), body).with_toolbar(&["reach"]);

    let caption = slice.caption("Drag to turn it.");
    let body = slice.surface_body(["direction 1", "direction 2"], vec![field]);
    let surface = Figure::new("slice-surface", "The random slice as a surface", caption, body).aside();
    ([contours, surface], grid)
}
