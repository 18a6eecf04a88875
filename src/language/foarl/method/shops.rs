//! The flow shop, whose jobs pass the machines in one order, and the job shop, in which each job has its own.

use super::{Answer, Instance, Line, MACHINES, MOST_LINES, Problem, is_permutation};
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, sorted_by};

pub struct Operation {
    pub job: usize,
    pub machine: usize,
    pub time: [f64; 2],
}

/// How far the work has come.
#[derive(Default)]
struct Floor {
    /// Each job's next operation.
    stages: [usize; MOST_LINES],
    job_free: [f64; MOST_LINES],
    machine_free: [f64; MACHINES],
}

impl Floor {
    /// The job's next operation at its earliest, if it has one.
    fn next(&self, instance: &Instance, job: usize) -> Option<Operation> {
        let line = &instance.lines[job];
        let stage = self.stages[job];
        let &machine = line.machines.get(stage)?;
        let start = self.job_free[job].max(self.machine_free[machine]);
        Some(Operation { job, machine, time: [start, start + line.times[stage]] })
    }

    fn perform(&mut self, &Operation { job, machine, time: [_, end] }: &Operation) {
        self.stages[job] += 1;
        (self.job_free[job], self.machine_free[machine]) = (end, end);
    }
}

/// Hands `visit` each operation that can start, when every machine takes its jobs in its order. Returns the makespan,
/// or `None` if some job of an order is left waiting.
pub fn simulate(
    instance: &Instance,
    mut orders: [&[usize]; MACHINES],
    mut visit: impl FnMut(Operation),
) -> Option<f64> {
    let mut floor = Floor::default();
    loop {
        let ready =
            |machine: usize| floor.next(instance, *orders[machine].first()?).filter(|next| next.machine == machine);
        let Some(operation) = (0..MACHINES).find_map(ready) else { break };
        floor.perform(&operation);
        orders[operation.machine] = &orders[operation.machine][1..];
        visit(operation);
    }
    orders.iter().all(|order| order.is_empty()).then(|| floor.machine_free.into_iter().fold(0.0, f64::max))
}

/// C(j, k) = max(C(j − 1, k), C(j, k − 1)) + p(j, k).
fn after(mut ends: [f64; MACHINES], job: &Line) -> [f64; MACHINES] {
    let mut end = 0.0;
    for (machine_end, time) in ends.iter_mut().zip(job.times) {
        end = time + if *machine_end > end { *machine_end } else { end };
        *machine_end = end;
    }
    ends
}

fn flow_makespan(instance: &Instance, order: &[usize]) -> f64 {
    order.iter().fold([0.0; MACHINES], |ends, &job| after(ends, &instance.lines[job]))[MACHINES - 1]
}

pub fn generate(problem: Problem, stream: &mut Stream) -> Instance {
    let job = |_| {
        let order = if problem == Problem::JobShop { stream.shuffled(MACHINES) } else { (0..MACHINES).collect() };
        let times = [(); MACHINES].map(|()| 1.0 + stream.below(99) as f64);
        Line { times, machines: std::array::from_fn(|stage| order[stage]), ..Line::default() }
    };
    Instance { problem, lines: (0..problem.size()).map(job).collect(), limit: 0.0 }
}

pub fn fields(instance: &Instance, job: usize) -> Vec<f64> {
    let Line { times, machines, .. } = instance.lines[job];
    let route = machines.into_iter().flat_map(|machine| (0..MACHINES).map(move |other| f64::from(other == machine)));
    times
        .map(|time| time / 30.0 - 1.65)
        .into_iter()
        .chain(route.filter(|_| instance.problem == Problem::JobShop))
        .collect()
}

pub fn judge(instance: &Instance, answer: &Answer) -> (Vec<bool>, f64) {
    let count = instance.lines.len();
    let is_complete = |order: &Vec<usize>| is_permutation(order, 0..instance.lines.len());
    match &answer[..] {
        [order] if instance.problem == Problem::FlowShop => (vec![is_complete(order)], flow_makespan(instance, order)),
        [first, second, third] => {
            let are_complete = answer.iter().all(is_complete);
            let makespan = simulate(instance, [first, second, third], drop).filter(|_| are_complete);
            (
                vec![are_complete, answer.iter().all(|order| order.len() == count), makespan.is_some()],
                makespan.unwrap_or(0.0),
            )
        }
        _ => (vec![false; 3], 0.0),
    }
}

/// In lexicographic order.
fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![vec![]], |starts: Vec<Vec<usize>>, _| {
        let longer = |start: &Vec<usize>| {
            (0..count).filter(|job| !start.contains(job)).map(|job| [&start[..], &[job]].concat()).collect::<Vec<_>>()
        };
        starts.iter().flat_map(longer).collect()
    })
}

/// Tries every completion of `order` in lexicographic order, but for those that are sure to be no better than the `best`.
fn search_flow(instance: &Instance, order: &mut Vec<usize>, ends: [f64; MACHINES], best: &mut (f64, Vec<usize>)) {
    let left = super::set_of(&*order) ^ ((1 << instance.lines.len()) - 1);
    let busy_until = |machine: usize| {
        ends[machine] + super::members(left).map(|job| instance.lines[job].times[machine]).sum::<f64>()
    };
    if (0..MACHINES).any(|machine| busy_until(machine) >= best.0) {
        return;
    } else if left == 0 {
        *best = (ends[MACHINES - 1], order.clone());
    }
    for job in super::members(left) {
        order.push(job);
        search_flow(instance, order, after(ends, &instance.lines[job]), best);
        order.pop();
    }
}

pub fn solve(instance: &Instance) -> Answer {
    if instance.problem == Problem::FlowShop {
        let mut best = (f64::INFINITY, vec![]);
        search_flow(instance, &mut vec![], [0.0; MACHINES], &mut best);
        return vec![best.1];
    }
    let orders = permutations(instance.lines.len());
    let schedule = |index: usize| [2, 1, 0].map(|digit| &orders[index / orders.len().pow(digit) % orders.len()][..]);
    let merit = |index| -simulate(instance, schedule(index), drop).unwrap_or(f64::INFINITY);
    schedule(arg_max((0..orders.len().pow(3)).map(merit))).map(<[usize]>::to_vec).to_vec()
}

/// Nawaz, Enscore and Ham's insertion for a flow shop; for a job shop, the earliest start and then the shortest operation.
pub fn heuristic(instance: &Instance) -> Answer {
    let jobs: Vec<usize> = (0..instance.lines.len()).collect();
    if instance.problem == Problem::FlowShop {
        let insert = |order: Vec<usize>, &job: &usize| {
            let with = |place: usize| [&order[..place], &[job], &order[place..]].concat();
            with(arg_max((0..=order.len()).map(|place| -flow_makespan(instance, &with(place)))))
        };
        return vec![
            sorted_by(&jobs, |&job| -instance.lines[job].times.iter().sum::<f64>()).iter().fold(vec![], insert),
        ];
    }
    let mut floor = Floor::default();
    let mut orders = vec![vec![]; MACHINES];
    let sooner = |best: Operation, other: Operation| if other.time < best.time { other } else { best };
    while let Some(operation) = jobs.iter().filter_map(|&job| floor.next(instance, job)).reduce(sooner) {
        floor.perform(&operation);
        orders[operation.machine].push(operation.job);
    }
    orders
}
