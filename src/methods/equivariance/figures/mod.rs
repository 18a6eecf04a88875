//! The lab's figures, and their order.

mod curves;
mod detector;
mod maps;
mod weights;

use super::landscapes::{Basins, Slice};
use super::problem::Problem;
use super::relaxation::RelaxationRuns;
use serde_json::json;
use talweg_core::report::{Arrays, Figure};
use talweg_core::spec::Shortcut;
use talweg_lab::Staged;

const CONSTRAINED_COLOUR: usize = 1;
const RELAXED_COLOUR: usize = 2;

/// What is computed only for the figures that go on past the trap.
pub struct RelaxedViews {
    pub slice: Staged<Slice>,
    pub trap_curvatures: Staged<Vec<(usize, f64)>>,
}

pub struct Figures<'a> {
    pub problem: &'a Problem,
    pub start: [f64; 2],
    pub runs: &'a RelaxationRuns,
    pub plane_losses: &'a [f64],
    pub relaxed: Option<RelaxedViews>,
}

impl Figures<'_> {
    /// The last step of the timeline.
    pub fn last_step(&self) -> usize {
        if self.relaxed.is_some() {
            self.runs.relaxation_step() + self.runs.relaxed.steps()
        } else {
            self.runs.constrained.steps()
        }
    }

    pub fn all(&self, arrays: &mut Arrays, basins: Option<&Basins>) -> Vec<Figure> {
        let mut plane = self.plane_figure(arrays);
        let loss = self.loss_figure(arrays);
        let weights = self.weight_figures(arrays);

        let Some(relaxed) = &self.relaxed else {
            plane.shortcuts = vec![Shortcut::new("Relax the constraint", json!({"relax": true}))];
            let mut figures = vec![plane, loss];
            figures.extend(weights);
            figures.extend(basins.map(|basins| self.basins_figure(arrays, basins)));
            return figures;
        };

        let [mut saddle, surface] = self.slice_figures(arrays, &relaxed.slice);
        saddle.shortcuts = vec![Shortcut::new("Constrain again", json!({"relax": false}))];
        let distance = self.distance_figure(arrays);
        let curvature = curves::curvature_figure(arrays, &relaxed.trap_curvatures);

        let mut figures = vec![saddle];
        figures.extend(weights);
        figures.extend([self.detector_figure(), plane, loss, surface, distance, curvature]);
        figures
    }
}
