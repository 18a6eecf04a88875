//! How long a map is reckoned to take. That goes by sizes and the kind of adapter, never by a timing.

use super::TrainingMap;
use talweg_core::optim::{Family, Optimizer};
use talweg_core::text::format_significant;
use talweg_perceptron::sweep::Cell;
use talweg_perceptron::{Activation, Precision, TrainingTask};

const IS_WASM: bool = cfg!(target_arch = "wasm32");

/// What computes the runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Adapter {
    Cpu,
    /// With the invocations of one run.
    Software(usize),
    Hardware(usize),
}

/// The work of one run that does not diverge.
pub(super) struct Work {
    /// In the passes. An activation counts as several.
    pub multiplications: f64,
    /// Weights times steps.
    updates: f64,
    steps: f64,
    precision: Precision,
}

impl Work {
    pub fn of(task: &TrainingTask, Cell { network, plan, .. }: &Cell) -> Self {
        let per_unit = if network.activation == Activation::Tanh { 24 } else { 8 };
        let units: usize = network.layers.iter().map(|layer| layer.weights.rows).sum();
        let forward = network.size + per_unit * units + 8 * network.inputs();
        // The first layer passes nothing further back.
        let backward = 2 * network.size - network.layers[0].weights.range().len();
        let rows = if plan.batch == 0 { task.train.count } else { plan.batch };

        let steps = plan.steps as f64;
        let training = steps * rows.next_multiple_of(4) as f64 * (forward + backward) as f64;
        let scoring = (task.train.count + task.test.count) as f64 * forward as f64;
        Self {
            multiplications: training + scoring,
            updates: steps * network.size as f64,
            steps,
            precision: network.precision,
        }
    }

    /// Its share of a map's time. The CPU's figures are for two cores. No graphics card has been measured.
    pub fn seconds(&self, adapter: Adapter, optimizer: &Optimizer) -> f64 {
        let rule = match (optimizer.method.family, optimizer.method.id) {
            (_, "shampoo") => 500.0,
            (_, "soap") => 100.0,
            (_, "muon" | "scion" | "clipped-scion") => 20.0,
            (Family::Classic, "sgd" | "momentum" | "nesterov") => 1.0,
            (Family::Classic | Family::Accelerated, _) => 2.0,
            // The others are interpreted.
            _ => 6.0,
        };
        let precision = if self.precision == Precision::Double { 2.0 } else { 1.0 };
        // For a multiplication, an update and a step.
        let nanoseconds = match adapter {
            Adapter::Cpu if IS_WASM => [0.033 * precision, 1.6 * rule, 300.0],
            Adapter::Cpu => [0.013 * precision, 0.8 * rule, 200.0],
            Adapter::Software(1) => [0.13, 25.0, 0.0],
            Adapter::Software(_) => [if IS_WASM { 5.0 } else { 1.0 }, 40.0, 20_000.0],
            Adapter::Hardware(1) => [0.002, 0.1, 0.0],
            Adapter::Hardware(_) => [0.005, 0.1, 20.0],
        };
        1e-9 * (self.multiplications * nanoseconds[0] + self.updates * nanoseconds[1] + self.steps * nanoseconds[2])
    }
}

fn duration(seconds: f64) -> String {
    let (size, unit) = match seconds {
        ..120.0 => (1.0, "seconds"),
        ..7200.0 => (60.0, "minutes"),
        _ => (3600.0, "hours"),
    };
    format!("{} {unit}", format_significant(seconds / size, 2))
}

/// Thins out the axes' `values` if the map would take more `seconds` than its limit, and then says so.
pub(super) fn fit_time_limit(map: &TrainingMap, values: &mut [Vec<f64>; 2], seconds: f64) -> Option<String> {
    let asked = values.each_ref().map(Vec::len);
    let distinct = values.each_ref().map(|values| values.chunk_by(|value, next| value == next).count());
    let cells = (distinct[0] * distinct[1]) as f64 * map.time_limit / seconds;

    let mut size = distinct;
    while map.time_limit > 0.0 && (size[0] * size[1]) as f64 > cells && size[0].max(size[1]) > 1 {
        size[usize::from(size[1] > size[0])] -= 1;
    }
    if size == distinct {
        return None;
    }
    for (axis, values) in values.iter_mut().enumerate().filter(|&(axis, _)| size[axis] < distinct[axis]) {
        *values = map.axes[axis].coarser_values(size[axis]);
    }
    Some(format!(
        "This map has {} × {} pixels, because {} × {} would take about {} here. A time limit of 0 gives all of them.",
        values[0].len(),
        values[1].len(),
        asked[0],
        asked[1],
        duration(seconds)
    ))
}
