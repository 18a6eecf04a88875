//! Whole networks on the GPU: the runs of a sweep, and the losses of many sets of weights.

mod job;
mod shader;
mod template;

pub use shader::MAX_ROWS;

use crate::sweep::{Cell, Outcome, Sweep};
use crate::{Examples, Layer, Network};
use job::{Member, Runs};
use shader::Shader;
use talweg_core::device::MAX_INSTRUCTIONS;
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::kernel::Tables;
use talweg_core::optim::ElementwiseRule;

/// One invocation of a GPU is about a hundred times slower than a CPU, so `auto` takes it only for this many.
pub const LEAST_INVOCATIONS: usize = 1 << 11;
/// In one step of a rule. Each is kept for every weight.
const MAX_GRADIENTS: usize = 8;

/// A job that no device takes. The executor then says that the work was too large for a shader.
fn oversized() -> Job {
    Job {
        kernels: vec![],
        rounds: 0,
        header: vec![],
        inputs: vec![],
        state: vec![],
        scratch: 0,
        loop_passes: usize::MAX,
    }
}

/// The loss of each of `count` sets of weights, or `None` if the CPU is to find them.
pub async fn losses(
    executor: &dyn Executor,
    network: &Network,
    examples: &Examples,
    count: usize,
    weights: &dyn Fn(usize) -> Vec<f64>,
) -> Result<Option<Vec<f64>>> {
    let layers = network.layers.iter().map(|&layer| Layer { scale: 1.0, ..layer }).collect();
    let network = &Network { layers, ..network.clone() };
    let tables = &Tables { values: vec![], offsets: [0; 4], columns: 1, steps: 0 };
    let shader = Shader::new(network, None, 0, examples.count);
    let runs = Runs { shader, train: examples, test: &Examples::default(), tables, target: 0.0 };

    let work = network.size as f64 * examples.count as f64 * count as f64;
    let members = Vec::from_iter((0..count as u64).map(|key| Member { network, key, batch: 0, cell: 0 }));
    let capacity = runs.capacity(true);
    let mut losses = Vec::new();
    for members in members.chunks(capacity.max(1)) {
        let job = || if capacity == 0 { oversized() } else { runs.job(members, &|key| weights(key as usize)) };
        let Some(state) = executor.offload_with_progress("loss landscape", work, members.len(), &job).await? else {
            return Ok(None);
        };
        losses.extend(Runs::losses(&state));
    }
    Ok(Some(losses))
}

/// A sweep whose rule has been traced.
pub struct SweepKernel<'a> {
    sweep: &'a Sweep<'a>,
    rule: ElementwiseRule,
    tables: Tables,
}

impl<'a> SweepKernel<'a> {
    /// An error completes the sentence "The CPU computed it, because …". `largest` has the largest network and batch.
    pub fn new(sweep: &'a Sweep<'a>, largest: &Cell) -> Result<Self, String> {
        let title = sweep.optimizer.method.title;
        let rule = sweep.optimizer.elementwise(sweep.swept);
        let rule =
            rule.ok_or_else(|| format!("{title} needs several weights at once, and a shader moves each by itself"))?;
        if !(1..=MAX_GRADIENTS).contains(&rule.gradients) || rule.program.size() > MAX_INSTRUCTIONS / 4 {
            return Err(format!("a shader takes a short rule with 1 to {MAX_GRADIENTS} gradients in a step"));
        }

        let kernel = Self { sweep, tables: rule.program.tables(sweep.grid), rule };
        let runs = kernel.runs(&largest.network, largest.plan.batch);
        if !runs.shader.fits() {
            return Err(format!("a shader takes a network whose inputs and twice its units are at most {MAX_ROWS}"));
        } else if runs.capacity(false) == 0 {
            return Err("the table or the run is too large for a shader".into());
        }
        Ok(kernel)
    }

    fn runs<'b>(&'b self, network: &'b Network, batch: usize) -> Runs<'b> {
        let Sweep { task, target, .. } = *self.sweep;
        let shader = Shader::new(network, Some(&self.rule), batch, task.train.count);
        Runs { shader, train: &task.train, test: &task.test, tables: &self.tables, target }
    }

    /// The invocations that work on one run.
    pub fn team(&self, cell: &Cell) -> usize {
        self.runs(&cell.network, cell.plan.batch).shader.team
    }

    /// The outcomes of `cells`, whose networks have one shape, and which all or none have minibatches.
    async fn run_alike(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        work: f64,
        cells: &[&Cell],
    ) -> Result<Option<Vec<Outcome>>> {
        let first = cells[0];
        let runs = self.runs(&first.network, cells.iter().map(|cell| cell.plan.batch).max().unwrap_or(0));
        let members = Vec::from_iter(cells.iter().map(|&Cell { index, network, plan, seed }| Member {
            network,
            key: *seed,
            batch: plan.batch,
            cell: *index,
        }));

        let capacity = runs.capacity(cells.iter().any(|cell| cell.seed != first.seed));
        let start = |seed| first.network.unscaled_weights(first.plan.initial, seed);
        let mut outcomes = Vec::new();
        for members in members.chunks(capacity.max(1)) {
            let job = || if capacity == 0 { oversized() } else { runs.job(members, &start) };
            let Some(state) = executor.offload_with_progress(task, work, members.len(), &job).await? else {
                return Ok(None);
            };
            outcomes.extend(runs.outcomes(&state));
        }
        Ok(Some(outcomes))
    }

    /// The outcomes of `cells`, or `None` if the CPU is to find them. `work` counts the whole sweep's multiplications.
    pub async fn run(
        &self,
        executor: &dyn Executor,
        task: &'static str,
        work: f64,
        cells: &[Cell],
    ) -> Result<Option<Vec<Outcome>>> {
        let kind = |cell: &Cell| (cell.network.widths(), cell.plan.batch == 0);
        let mut outcomes = vec![None; cells.len()];
        while let Some(first) = outcomes.iter().position(Option::is_none) {
            let own_kind = kind(&cells[first]);
            let places = Vec::from_iter((first..cells.len()).filter(|&place| kind(&cells[place]) == own_kind));
            let alike = Vec::from_iter(places.iter().map(|&place| &cells[place]));
            let Some(found) = self.run_alike(executor, task, work, &alike).await? else { return Ok(None) };
            for (place, outcome) in places.into_iter().zip(found) {
                outcomes[place] = Some(outcome);
            }
        }
        Ok(outcomes.into_iter().collect())
    }
}
