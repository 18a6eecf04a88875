//! The flow shop, whose jobs pass the machines in one order, and the job shop, in which each job has its own.

use super::{Answer, Instance, Line, MACHINES, MAX_LINES, Problem, bit_set, is_permutation, members};
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, sorted_by};

pub struct Operation {
    pub job: usize,
    pub machine: usize,
    pub start: f64,
    pub end: f64,
}

/// A schedule in the making.
#[derive(Default)]
struct ShopState {
    /// Each job's next operation.
    stages: [usize; MAX_LINES],
    /// The times at which each job and each machine is free.
    job_free: [f64; MAX_LINES],
    machine_free: [f64; MACHINES],
}

impl ShopState {
    /// The job's next operation at its earliest, if it has one.
    fn next(&self, instance: &Instance, job: usize) -> Option<Operation> {
        let line = &instance.lines[job];
        let stage = self.stages[job];
        let &machine = line.machines.get(stage)?;
        let start = self.job_free[job].max(self.machine_free[machine]);
        Some(Operation { job, machine, start, end: start + line.times[stage] })
    }

    fn perform(&mut self, &Operation { job, machine, end, .. }: &Operation) {
        self.stages[job] += 1;
        self.job_free[job] = end;
        self.machine_free[machine] = end;
    }
}

/// Hands `visit` each operation that can start, when every machine takes its jobs in its order. Returns the makespan,
/// or `None` if some job of an order is left waiting.
pub fn simulate(
    instance: &Instance,
    mut orders: [&[usize]; MACHINES],
    mut visit: impl FnMut(Operation),
) -> Option<f64> {
    let mut state = ShopState::default();
    loop {
        let ready =
            |machine: usize| state.next(instance, *orders[machine].first()?).filter(|next| next.machine == machine);
        let Some(operation) = (0..MACHINES).find_map(ready) else { break };
        state.perform(&operation);
        orders[operation.machine] = &orders[operation.machine][1..];
        visit(operation);
    }
    orders.iter().all(|order| order.is_empty()).then(|| state.machine_free.into_iter().fold(0.0, f64::max))
}

/// The machines' completion times after one more job: C(j, k) = max(C(j − 1, k), C(j, k − 1)) + p(j, k).
fn completion_times(mut ends: [f64; MACHINES], job: &Line) -> [f64; MACHINES] {
    let mut end = 0.0;
    for (machine_end, time) in ends.iter_mut().zip(job.times) {
        end = time + if *machine_end > end { *machine_end } else { end };
        *machine_end = end;
    }
    ends
}

fn flow_makespan(instance: &Instance, order: &[usize]) -> f64 {
    order.iter().fold([0.0; MACHINES], |ends, &job| completion_times(ends, &instance.lines[job]))[MACHINES - 1]
}

pub fn generate(problem: Problem, stream: &mut Stream) -> Instance {
    let job = |_| {
        let order = if problem == Problem::JobShop { stream.shuffled(MACHINES) } else { (0..MACHINES).collect() };
        let times = [(); MACHINES].map(|()| 1.0 + stream.below(99) as f64);
        Line { times, machines: std::array::from_fn(|stage| order[stage]), ..Line::default() }
    };
    Instance { problem, lines: (0..problem.size()).map(job).collect(), limit: 0.0 }
}

/// The job's times, and in a job shop each operation's machine, one-hot.
pub fn features(instance: &Instance, job: usize) -> Vec<f64> {
    let Line { times, machines, .. } = instance.lines[job];
    let mut features = times.map(|time| time / 30.0 - 1.65).to_vec();
    if instance.problem == Problem::JobShop {
        for machine in machines {
            features.extend((0..MACHINES).map(|other| f64::from(other == machine)));
        }
    }
    features
}

pub fn judge(instance: &Instance, answer: &Answer) -> (Vec<bool>, f64) {
    let count = instance.lines.len();
    let is_complete = |order: &Vec<usize>| is_permutation(order, 0..count);
    match &answer[..] {
        [order] if instance.problem == Problem::FlowShop => (vec![is_complete(order)], flow_makespan(instance, order)),
        [first, second, third] => {
            let are_complete = answer.iter().all(is_complete);
            let have_size = answer.iter().all(|order| order.len() == count);
            let makespan = simulate(instance, [first, second, third], drop).filter(|_| are_complete);
            // An infeasible answer's objective is not used.
            (vec![are_complete, have_size, makespan.is_some()], makespan.unwrap_or(0.0))
        }
        _ => (vec![false; 3], 0.0),
    }
}

/// All orders of 0..count, in lexicographic order.
fn permutations(count: usize) -> Vec<Vec<usize>> {
    let mut prefixes: Vec<Vec<usize>> = vec![vec![]];
    for _ in 0..count {
        let mut longer = vec![];
        for prefix in &prefixes {
            let unused = (0..count).filter(|job| !prefix.contains(job));
            longer.extend(unused.map(|job| [&prefix[..], &[job]].concat()));
        }
        prefixes = longer;
    }
    prefixes
}

/// Branch and bound over the completions of `order`, in lexicographic order. `best` is a makespan and its order.
fn branch_and_bound(instance: &Instance, order: &mut Vec<usize>, ends: [f64; MACHINES], best: &mut (f64, Vec<usize>)) {
    let remaining = bit_set(&*order) ^ ((1 << instance.lines.len()) - 1);
    let lower_bound =
        |machine: usize| ends[machine] + members(remaining).map(|job| instance.lines[job].times[machine]).sum::<f64>();
    if (0..MACHINES).any(|machine| lower_bound(machine) >= best.0) {
        return;
    }
    if remaining == 0 {
        *best = (ends[MACHINES - 1], order.clone());
    }
    for job in members(remaining) {
        order.push(job);
        branch_and_bound(instance, order, completion_times(ends, &instance.lines[job]), best);
        order.pop();
    }
}

fn solve_flow_shop(instance: &Instance) -> Vec<usize> {
    let mut best = (f64::INFINITY, vec![]);
    branch_and_bound(instance, &mut vec![], [0.0; MACHINES], &mut best);
    best.1
}

/// Tries every order on every machine.
fn solve_job_shop(instance: &Instance) -> Answer {
    let orders = permutations(instance.lines.len());
    let count = orders.len();
    // The digits of an index, in base `count`, choose the machines' orders.
    let schedule = |index: usize| [2, 1, 0].map(|digit| &orders[index / count.pow(digit) % count][..]);
    let makespan = |index| simulate(instance, schedule(index), drop).unwrap_or(f64::INFINITY);
    let best = arg_max((0..count.pow(3)).map(|index| -makespan(index)));
    schedule(best).map(<[usize]>::to_vec).to_vec()
}

pub fn solve(instance: &Instance) -> Answer {
    if instance.problem == Problem::FlowShop { vec![solve_flow_shop(instance)] } else { solve_job_shop(instance) }
}

/// Nawaz, Enscore and Ham's heuristic: the longest job first, each inserted where the makespan grows least.
fn neh_insertion(instance: &Instance) -> Vec<usize> {
    let jobs: Vec<usize> = (0..instance.lines.len()).collect();
    let total_time = |job: usize| instance.lines[job].times.iter().sum::<f64>();
    let mut order = vec![];
    for job in sorted_by(&jobs, |&job| -total_time(job)) {
        let makespan_at = |index: usize| flow_makespan(instance, &[&order[..index], &[job], &order[index..]].concat());
        let best = arg_max((0..=order.len()).map(|index| -makespan_at(index)));
        order.insert(best, job);
    }
    order
}

/// Dispatches the operation that can start first, and among those the shortest.
fn earliest_start(instance: &Instance) -> Answer {
    let mut state = ShopState::default();
    let mut orders = vec![vec![]; MACHINES];
    let earlier = |a: Operation, b: Operation| if (b.start, b.end) < (a.start, a.end) { b } else { a };
    while let Some(operation) = (0..instance.lines.len()).filter_map(|job| state.next(instance, job)).reduce(earlier) {
        state.perform(&operation);
        orders[operation.machine].push(operation.job);
    }
    orders
}

pub fn heuristic(instance: &Instance) -> Answer {
    if instance.problem == Problem::FlowShop { vec![neh_insertion(instance)] } else { earliest_start(instance) }
}
