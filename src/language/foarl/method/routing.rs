//! The travelling salesman, orienteering, and vehicles of limited capacity. Node 0 is the depot.

use super::{Answer, Instance, Line, MOST_LINES, Problem, is_permutation, members, set_of};
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, sorted_by};

impl Instance {
    pub fn distance(&self, from: usize, to: usize) -> f64 {
        let [x, y] = self.lines[from].at;
        let [u, v] = self.lines[to].at;
        ((x - u).powi(2) + (y - v).powi(2)).sqrt()
    }

    pub fn length(&self, route: &[usize]) -> f64 {
        route.windows(2).map(|leg| self.distance(leg[0], leg[1])).sum()
    }

    /// With the way back to the depot.
    pub fn round_trip(&self, route: &[usize]) -> f64 {
        self.length(route) + route.last().map_or(0.0, |&last| self.distance(last, 0))
    }

    /// Whether a length or a load is within the limit, in whatever order it was added up.
    pub fn allows(&self, used: f64) -> bool {
        used <= self.limit * (1.0 + 1e-12)
    }

    /// The prizes or the demands of some nodes.
    pub fn amount(&self, nodes: impl IntoIterator<Item = usize>) -> f64 {
        nodes.into_iter().map(|node| self.lines[node].amount).sum()
    }
}

pub fn generate(problem: Problem, stream: &mut Stream) -> Instance {
    let line = |node: usize| Line {
        at: [(); 2].map(|()| stream.below(100) as f64),
        amount: if node == 0 || problem == Problem::Tsp { 0.0 } else { 1.0 + stream.below(10) as f64 },
        ..Line::default()
    };
    let tour = Instance { problem: Problem::Tsp, lines: (0..problem.size()).map(line).collect(), limit: 0.0 };
    let count = tour.lines.len();
    let largest = tour.lines.iter().map(|line| line.amount).fold(0.0, f64::max);
    let limit = match problem {
        Problem::Orienteering => {
            (10.0 * (0.5 + 0.2 * stream.uniform()) * tour.length(&heuristic(&tour)[0])).round() / 10.0
        }
        Problem::Cvrp => {
            ((2.5 + 1.5 * stream.uniform()) * tour.amount(0..count) / (count - 1) as f64).floor().max(largest)
        }
        _ => 0.0,
    };
    Instance { problem, limit, ..tour }
}

/// The place, the amount, the limit, and the two nearest nodes with their distances.
pub fn fields(instance: &Instance, node: usize) -> Vec<f64> {
    let Line { at: [x, y], amount, .. } = instance.lines[node];
    let mut fields = vec![x / 30.0 - 1.65, y / 30.0 - 1.65];
    match instance.problem {
        Problem::Orienteering => fields.extend([amount / 5.0 - 1.0, (instance.limit - 170.0) / 40.0]),
        Problem::Cvrp => fields.extend([amount / 5.0 - 1.0, (instance.limit - 17.0) / 5.0]),
        _ => {}
    }
    let others: Vec<usize> = (0..instance.lines.len()).filter(|&other| other != node).collect();
    for &near in &sorted_by(&others, |&other| instance.distance(node, other))[..2] {
        fields.extend((0..MOST_LINES).map(|other| f64::from(other == near)));
        fields.push(instance.distance(node, near) / 20.0 - 1.0);
    }
    fields
}

pub fn judge(instance: &Instance, answer: &Answer) -> (Vec<bool>, f64) {
    let count = instance.lines.len();
    let route = &answer[0];
    match instance.problem {
        Problem::Orienteering => {
            let has_no_repeat = set_of(route).count_ones() as usize == route.len();
            let satisfied = vec![route.first() == Some(&0), has_no_repeat, instance.allows(instance.round_trip(route))];
            (satisfied, instance.amount(route.iter().copied()))
        }
        Problem::Cvrp => {
            let stops = |route: &Vec<usize>| route.get(1..route.len().saturating_sub(1)).unwrap_or_default().to_vec();
            let satisfied = vec![
                answer.iter().all(|route| matches!(route[..], [0, .., 0])),
                answer.iter().all(|route| instance.allows(instance.amount(stops(route)))),
                is_permutation(&answer.iter().flat_map(stops).collect::<Vec<_>>(), 1..count),
            ];
            (satisfied, answer.iter().map(|route| instance.length(route)).sum())
        }
        _ => {
            let returns = route.len() > 1 && route.first() == route.last();
            (vec![is_permutation(&route[usize::from(returns)..], 0..count), returns], instance.length(route))
        }
    }
}

/// Held and Karp's table: for each set of nodes that has the depot, and each last node, the shortest path and its node before.
struct Paths {
    distances: [[f64; MOST_LINES]; MOST_LINES],
    shortest: Vec<[(f64, usize); MOST_LINES]>,
}

impl Paths {
    fn of(instance: &Instance) -> Self {
        let count = instance.lines.len();
        let distance = |from: usize, to: usize| if from.max(to) < count { instance.distance(from, to) } else { 0.0 };
        let distances = std::array::from_fn(|from| std::array::from_fn(|to| distance(from, to)));
        let mut paths = Self { distances, shortest: vec![[(f64::INFINITY, 0); MOST_LINES]; 1 << (count - 1)] };
        paths.shortest[0][0].0 = 0.0;
        for set in (2..1 << count).step_by(2) {
            members(set).for_each(|last| paths.shortest[set >> 1][last] = paths.onward(set ^ 1 << last, last));
        }
        paths
    }

    /// The shortest path from the depot through `set` to `goal`, and its node before the goal.
    fn onward(&self, set: usize, goal: usize) -> (f64, usize) {
        let ways = members(set | 1).map(|last| (self.shortest[set >> 1][last].0 + self.distances[last][goal], last));
        ways.fold((f64::INFINITY, 0), |best, way| if way.0 < best.0 { way } else { best })
    }

    /// The shortest round trip through `set`, in the direction that has its second node below its last.
    fn tour(&self, mut set: usize) -> Vec<usize> {
        let mut tour = vec![0];
        let mut node = self.onward(set, 0).1;
        while node != 0 {
            tour.push(node);
            (set, node) = (set ^ 1 << node, self.shortest[set >> 1][node].1);
        }
        if tour.get(1) > tour.last() {
            tour[1..].reverse();
        }
        [tour, vec![0]].concat()
    }
}

pub fn solve(instance: &Instance) -> Answer {
    let paths = Paths::of(instance);
    let customers = (1 << instance.lines.len()) - 2;
    let sets = || (0..=customers).step_by(2);
    let length = |set: usize| paths.onward(set, 0).0;
    match instance.problem {
        Problem::Orienteering => {
            let open = |set: usize| paths.tour(set)[..=set.count_ones() as usize].to_vec();
            let fits = |&set: &usize| instance.allows(length(set));
            let merit = |&set: &usize| (instance.amount(members(set)), -length(set));
            vec![open(sets().filter(fits).fold(0, |best, set| if merit(&set) > merit(&best) { set } else { best }))]
        }
        Problem::Cvrp => {
            let cost = |set| if instance.allows(instance.amount(members(set))) { length(set) } else { f64::INFINITY };
            let (costs, mut splits): (Vec<f64>, _) = (sets().map(cost).collect(), vec![(0.0, 0)]);
            for set in sets().skip(1) {
                // The first route serves the lowest customer.
                let lowest = set & set.wrapping_neg();
                let subsets = std::iter::successors(Some(set), |&subset| (subset > 0).then(|| (subset - 1) & set));
                let ways = subsets
                    .filter(|route| route & lowest != 0)
                    .map(|route| (costs[route >> 1] + splits[(set ^ route) >> 1].0, route));
                splits.push(ways.fold((f64::INFINITY, set), |best, way| if way.0 < best.0 { way } else { best }));
            }
            let rests = std::iter::successors(Some(customers), |rest| Some(rest ^ splits[rest >> 1].1));
            rests.take_while(|&rest| rest != 0).map(|rest| paths.tour(splits[rest >> 1].1)).collect()
        }
        _ => vec![paths.tour(customers)],
    }
}

/// The nearest node that fits; in orienteering, the one with the most prize per distance.
pub fn heuristic(instance: &Instance) -> Answer {
    let (mut left, mut routes): (Vec<usize>, Answer) = ((1..instance.lines.len()).collect(), vec![]);
    loop {
        let mut route = vec![0];
        loop {
            let here = route[route.len() - 1];
            let with = |node: usize| [&route[..], &[node]].concat();
            let merit = |&node: &usize| match instance.problem {
                Problem::Orienteering if !instance.allows(instance.round_trip(&with(node))) => None,
                Problem::Orienteering => Some(instance.lines[node].amount / instance.distance(here, node).max(1e-9)),
                Problem::Cvrp if !instance.allows(instance.amount(with(node))) => None,
                _ => Some(-instance.distance(here, node)),
            };
            let next = arg_max(left.iter().map(|node| merit(node).unwrap_or(f64::NEG_INFINITY)));
            if left.get(next).and_then(merit).is_none() {
                break;
            }
            route.push(left.remove(next));
        }
        if instance.problem == Problem::Orienteering {
            return vec![route];
        }
        let is_last = left.is_empty() || route.len() == 1;
        routes.push([route, vec![0]].concat());
        if is_last {
            return routes;
        }
    }
}
