//! Many runs at once: the loop of [`OptimizerRun`], traced together with the formula into one kernel.

use super::objective::{Objective, Observation, Problem, Reason};
use super::rules::StepInput;
use super::run::Driver;
use super::{Optimizer, OptimizerRun, Trace};
use crate::formula::Function;
use crate::graph::Traced;
use crate::kernel::{Carried, Input, Program, Tracer};
use crate::scalar::{Scalar, dot, norm};
use serde::Serialize;

const MAX_NODES: usize = 100_000;
/// For each entry of a matrix and each line of its shorter side.
const NODES_TO_ORTHOGONALIZE: usize = 30;
/// In one step. Each is a column of the table of steps.
const MAX_DRAWS: u64 = 400;

/// A grid of runs that differ in one or two numbers of the spec.
#[derive(Clone, Copy, Serialize)]
pub struct Ensemble<'a> {
    pub problem: &'a Problem,
    pub optimizer: &'a Optimizer,
    /// The paths of the numbers that vary by column and by row, such as `start.0` or `run.lr`.
    pub swept: [&'a str; 2],
    /// A run has converged from the step after which its gradient norm stays at most this. Without one, the outputs
    /// end after [`output::STOP`], which makes the kernel quicker.
    pub tolerance: Option<f64>,
}

/// Where each result of a run stands among its outputs. The last point follows them.
pub mod output {
    pub const LOSS: usize = 0;
    /// The code of the [`Reason`](super::Reason).
    pub const STOP: usize = 1;
    /// The step at which the run stopped.
    pub const STEP: usize = 2;
    /// The step from which the gradient stayed small; past `STEP` if it never did.
    pub const SETTLED: usize = 3;
    /// The first step with the run's lowest loss; −1 if its last loss is above its first. Under constraints the
    /// loss may have to rise, so it is the last step.
    pub const LOWEST: usize = 4;
    pub const END: usize = 5;
}

/// A loss above this has risen from `first_loss` by more than the rounding of single precision.
fn rise_limit<S: Scalar>(first_loss: S) -> S {
    first_loss + first_loss.abs().times(1e-5)
}

/// The traced quantities of one pass through the loop.
struct Pass<'g> {
    carried: Vec<Carried<'g>>,
    x: Vec<Traced<'g>>,
    first_loss: Traced<'g>,
    loss: Traced<'g>,
    gradient: Vec<Traced<'g>>,
    stop: Traced<'g>,
    applied: Traced<'g>,
    evaluations: usize,
}

impl Ensemble<'_> {
    /// Whether the graph and its tables would be of a size to build, judging by one ordinary step.
    fn is_traceable(&self) -> bool {
        let mut run = OptimizerRun::new(self.problem, self.optimizer);
        let input = run.begin_step();
        let Driver::Rule(rule) = &mut run.driver else { return false };
        rule.step(&mut run.x, input, &mut run.objective);
        let of_formula = (run.objective.evaluations + 2).saturating_mul(self.problem.formula.cost());
        let orthogonalized = self.optimizer.parsed_equations().map_or(0, |rule| rule.calls(Function::Orthogonalize));
        let of_matrices = orthogonalized * NODES_TO_ORTHOGONALIZE * run.x.len() * run.x.len().isqrt();
        let of_constraints = self.optimizer.constraints.as_ref().map_or(0, |constraints| {
            (run.objective.evaluations + 2)
                * constraints.relations.iter().map(|relation| relation.c.cost() + 4 * run.x.len()).sum::<usize>()
        });
        of_formula.saturating_add(of_matrices + of_constraints) <= MAX_NODES && run.objective.draws() <= MAX_DRAWS
    }

    fn trace<'g>(&'g self, tracer: &'g Tracer) -> Option<Pass<'g>> {
        if !self.optimizer.has_kernel() || !self.is_traceable() {
            return None;
        }
        let lift = tracer.lift(self.swept);
        let start = self.problem.lifted_start(&lift);
        let mut rule = self.optimizer.traced_rule(&start, &lift)?;
        let source = Box::new(|distribution, index| tracer.input(Input::Draw(distribution, index)));
        let mut objective = Objective::new(self.problem, &start, &lift, source);

        // The point is forced into each invocation, so that even a single run is the GPU's own work.
        let mut carried: Vec<Carried> = start.iter().map(|&initial| tracer.carry(initial).per_cell()).collect();
        let x: Vec<Traced> = carried.iter().map(|coordinate| coordinate.current).collect();
        let has_domain = !self.problem.formula.value(&x, &objective.constants).1.is_surely_zero();
        let mut slots: Vec<&mut Traced> = rule.state().into_iter().flat_map(|(_, slots)| slots).collect();
        if has_domain {
            slots.push(&mut objective.left_domain);
        }
        for slot in slots {
            let state = tracer.carry(*slot);
            *slot = state.current;
            carried.push(state);
        }
        objective.has_stopped = rule.has_stopped().unwrap_or(Traced::of(0.0));
        let mut here = objective.observe(&x);
        here.gradient = rule.stationarity(&x, here.gradient);

        let t = tracer.input(Input::Step);
        let rate = self.optimizer.schedule.rate(self.problem.steps, &lift);
        let lr = rate(self.optimizer.lifted_lr(&lift), t);
        let mut next = x.clone();
        let applied = rule.step(&mut next, StepInput { t, lr }, &mut objective);
        next.extend(rule.state().into_iter().flat_map(|(_, slots)| slots.to_vec()).chain([objective.left_domain]));
        for (carried, next) in carried.iter_mut().zip(next) {
            carried.next = next;
        }

        let evaluations = objective.evaluations;
        let (first_loss, _) = self.problem.formula.value(&start, &objective.constants);
        let Observation { loss, gradient, stop } = here;
        Some(Pass { carried, x, first_loss, loss, gradient, stop, applied, evaluations })
    }

    pub fn width(&self) -> usize {
        if self.tolerance.is_some() { output::END + self.problem.start.len() } else { output::STOP + 1 }
    }

    /// The kernel whose outputs are laid out as in [`output`]; `None` for methods that only the CPU runs.
    pub fn program(&self) -> Option<Program> {
        let tracer = Tracer::default();
        let Pass { mut carried, x, first_loss, loss, gradient, stop, .. } = self.trace(&tracer)?;
        let Some(tolerance) = self.tolerance else {
            return Some(tracer.finish_simplified(&carried, loss, stop, &[loss, stop]));
        };

        let t = tracer.input(Input::Step);
        let mut last_large = tracer.carry(Traced::of(-1.0));
        let is_small = dot(&gradient, &gradient).at_most(tracer.fixed(tolerance).squared());
        last_large.next = is_small.select(last_large.current, t);
        carried.push(last_large);

        let mut lowest_loss = tracer.carry(first_loss).per_cell();
        let mut lowest_step = tracer.carry(Traced::of(0.0)).per_cell();
        let is_lower = loss.less(lowest_loss.current);
        lowest_loss.next = is_lower.select(loss, lowest_loss.current);
        lowest_step.next = is_lower.select(t, lowest_step.current);
        carried.extend([lowest_loss, lowest_step]);
        let lowest = rise_limit(first_loss).less(loss).select(Traced::of(-1.0), lowest_step.next);
        let lowest = if self.optimizer.constraints.is_some() { t } else { lowest };
        let outputs = [vec![loss, stop, t, last_large.next.plus(1.0), lowest], x].concat();
        Some(tracer.finish_simplified(&carried, loss, stop, &outputs))
    }

    /// What the number at `path`, which is `value` in the spec, is in one cell.
    pub fn value_in(&self, cell: [f64; 2], path: &str, value: f64) -> f64 {
        self.swept.iter().position(|swept| *swept == path).map_or(value, |axis| cell[axis])
    }

    /// The same outputs for one cell, from the scalar loop.
    pub fn run_cell(&self, cell: [f64; 2]) -> Vec<f64> {
        let mut run = OptimizerRun::with(self.problem, self.optimizer, &|path, value| self.value_in(cell, path, value));
        let mut settled = 0;
        let first_loss = run.here.loss;
        let mut lowest_loss = first_loss;
        let mut lowest_step = 0;
        loop {
            if run.here.loss < lowest_loss {
                lowest_loss = run.here.loss;
                lowest_step = run.t;
            }
            if self.tolerance.is_some_and(|tolerance| norm(&run.here.gradient) > tolerance) {
                settled = run.t + 1;
            }
            if run.advance().is_none() {
                let stop = run.stop.unwrap_or(Reason::Budget);
                // Under constraints a solver's gradient does not vanish.
                if stop == Reason::Converged && self.optimizer.constraints.is_some() {
                    settled = settled.min(run.t);
                }
                let lowest = if run.here.loss > rise_limit(first_loss) { -1.0 } else { lowest_step as f64 };
                let lowest = if self.optimizer.constraints.is_some() { run.t as f64 } else { lowest };
                let outputs = [run.here.loss, stop.code(), run.t as f64, settled as f64, lowest];
                return outputs.into_iter().chain(run.x).take(self.width()).collect();
            }
        }
    }

    /// The kernel that records one run step by step, and the function that reads its record.
    pub fn recording(&self) -> Option<(Program, impl Fn(&[f64]) -> Trace + use<>)> {
        let tracer = Tracer::default();
        let Pass { carried, x, loss, gradient, stop, applied, evaluations, .. } = self.trace(&tracer)?;
        let n = x.len();
        let program = tracer.finish(&carried, stop, &[vec![loss, stop, norm(&gradient), applied], x].concat());
        let read = move |record: &[f64]| {
            let mut trace = Trace::empty(n);
            for (step, row) in record.chunks_exact(4 + n).enumerate() {
                let [loss, stop, gradient_norm, lr, ref x @ ..] = *row else { break };
                trace.push(x, loss, gradient_norm, step * evaluations, Reason::from_code(stop));
                trace.lr.push(lr);
                if trace.reason != Reason::Budget {
                    break;
                }
            }
            // No update follows the last point.
            trace.lr.pop();
            trace
        };
        Some((program.recording(), read))
    }
}
