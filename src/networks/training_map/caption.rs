//! What the map's caption says.

use super::axes::Setting;
use super::heatmap::{Colouring, Painter};
use super::picture::lowest;
use super::{TrainingMap, presets};
use crate::training::format_widths;
use talweg_core::report::Backend;
use talweg_core::text::format_significant;
use talweg_lab::charts::counted;
use talweg_perceptron::{Parametrization, Precision};

const TRAINABILITY: &str = "A run trains if its last 20 losses average less than its first. Those runs go from pale \
    green to dark blue as they get slower. The others go from dark red to gold as they hold out longer.";

const LUCK_OF_BATCHES: &str = "On minibatches, a run that barely learns can fall on either side by the luck of its \
    batches. A batch of 0 takes all rows, which avoids that.";

impl Painter<'_> {
    /// What the runs are.
    fn description(&self) -> String {
        let TrainingMap { setup, optimizer, axes, .. } = self.map;
        let has_one_shape = !axes.iter().any(|axis| Setting::of(&axis.number.path).is_width());
        let shape = if has_one_shape { format!(" ({})", format_widths(&self.task.network)) } else { String::new() };
        let mup = if setup.architecture.parametrization == Parametrization::MaximalUpdate { " with μP" } else { "" };
        let precision = if setup.architecture.precision == Precision::Double { ", in double precision" } else { "" };
        format!(
            "In this {} × {} {}, each pixel trains a network{shape}{mup} for {} of “{}”{precision}.",
            self.picture.columns(),
            self.picture.centres[1].len(),
            if self.picture.is_complete { "map" } else { "preview" },
            counted(setup.plan.steps, "step"),
            optimizer.method.title,
        )
    }

    fn boundary(&self, dimension: Option<f64>) -> Vec<String> {
        let has_batch_axis = self.map.axes.iter().any(|axis| Setting::of(&axis.number.path) == Setting::Batch);
        let mut sentences = vec![TRAINABILITY.to_string()];
        if self.map.setup.plan.batch > 0 || has_batch_axis {
            sentences.push(LUCK_OF_BATCHES.into());
        }
        sentences.extend(dimension.map(|dimension| {
            format!("Counting boxes of 1 to 16 pixels gives the boundary a dimension of {dimension:.2}.")
        }));
        sentences
    }

    fn best_run(&self, cell: usize, value: f64) -> String {
        let place = self.map.axes.iter().zip(self.picture.centre(cell));
        let place = place.map(|(axis, value)| format!("“{}” is {}", axis.number.label, format_significant(value, 3)));
        let number = format_significant(value, 3);
        let result = match self.map.colouring {
            Colouring::Steps if value == 0.0 => "It starts below “Converged at”, so try a lower value there".into(),
            Colouring::Steps => format!("It converges in {}", counted(value as usize, "step")),
            Colouring::Test if self.task.network.classifies => format!("It gets {number}% of the test wrong"),
            Colouring::Test => format!("Its test loss is {number}"),
            Colouring::Loss | Colouring::Trainability => format!("Its training loss is {number}"),
        };
        format!("The ring marks the best run, where {}. {result}.", Vec::from_iter(place).join(" and "))
    }

    /// Why no pixel has a value.
    fn lack_of_values(&self) -> Option<String> {
        if !self.picture.is_complete {
            return None;
        }
        let losses = self.picture.map(|run| run.loss);
        let Some(cell) = lowest(&losses) else { return Some("Every run diverges. Try lower rates.".into()) };
        (self.map.colouring == Colouring::Steps).then(|| {
            let [target, least] = [self.map.target, losses[cell]].map(|loss| format_significant(loss, 3));
            format!("No run reaches a loss of {target}. The lowest at the end is {least}, so raise “Converged at”.")
        })
    }

    /// `best` is the best cell and its value.
    pub fn caption(&self, best: Option<(usize, f64)>, dimension: Option<f64>, backend: Backend) -> String {
        let mut sentences = vec![self.description()];
        match best {
            _ if self.map.colouring == Colouring::Trainability => sentences.extend(self.boundary(dimension)),
            Some((cell, value)) => sentences.push(self.best_run(cell, value)),
            None => sentences.extend(self.lack_of_values()),
        }
        if presets::next_zoom_frame(&self.map.preset, &self.map.axes).is_some() {
            sentences.push("A frame marks the next window.".into());
        }
        sentences.push("Click a pixel to open its run.".into());
        if backend == Backend::Gpu {
            sentences.push(
                "The GPU made this map, and the CPU makes an opened run. They round differently, so a chaotic run may \
                 end elsewhere."
                    .into(),
            );
        }
        sentences.join(" ") + self.map.setup.source.credit()
    }
}
