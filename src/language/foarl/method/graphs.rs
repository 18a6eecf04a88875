//! The largest independent set, and its complement, the smallest vertex cover.

use super::{Answer, Instance, Line, MOST_LINES, Problem, members, set_of};
use talweg_core::random::Stream;

impl Instance {
    /// Each once, with its lower end first.
    pub fn edges(&self) -> Vec<[usize; 2]> {
        let from = |(vertex, line): (usize, &Line)| members(line.neighbours).map(move |other| [vertex, other]);
        self.lines.iter().enumerate().flat_map(from).filter(|[low, high]| low < high).collect()
    }

    pub fn join(&mut self, [a, b]: [usize; 2]) {
        self.lines[a].neighbours |= 1 << b;
        self.lines[b].neighbours |= 1 << a;
    }

    fn is_independent(&self, set: usize) -> bool {
        members(set).all(|vertex| self.lines[vertex].neighbours & set == 0)
    }

    /// Turns an independent set into an answer's set, and back.
    fn flipped(&self, set: usize) -> usize {
        if self.problem == Problem::VertexCover { set ^ ((1 << self.lines.len()) - 1) } else { set }
    }
}

pub fn generate(problem: Problem, stream: &mut Stream) -> Instance {
    let mut instance = Instance { problem, lines: vec![Line::default(); problem.size()], limit: 0.0 };
    while instance.edges().is_empty() {
        let chance = 0.1 + 0.3 * stream.uniform();
        let pairs = (0..problem.size()).flat_map(|high| (0..high).map(move |low| [low, high]));
        pairs.filter(|_| stream.uniform() < chance).for_each(|edge| instance.join(edge));
    }
    instance
}

pub fn fields(instance: &Instance, vertex: usize) -> Vec<f64> {
    let neighbours = instance.lines[vertex].neighbours;
    (0..MOST_LINES)
        .map(|other| (neighbours >> other & 1) as f64)
        .chain([f64::from(neighbours.count_ones()) / 2.0 - 1.0])
        .collect()
}

pub fn judge(instance: &Instance, vertices: &[usize]) -> (Vec<bool>, f64) {
    let set = set_of(vertices);
    (vec![instance.is_independent(instance.flipped(set))], f64::from(set.count_ones()))
}

/// Of equally good sets, the one that comes first when each is listed in ascending order.
pub fn solve(instance: &Instance) -> Answer {
    let independent = (0..1_usize << instance.lines.len()).filter(|&set| instance.is_independent(set));
    let best = independent.max_by_key(|&set| (set.count_ones(), instance.flipped(set).reverse_bits()));
    vec![members(instance.flipped(best.unwrap_or(0))).collect()]
}

/// Takes a vertex of the least degree, and removes it with its neighbours.
pub fn heuristic(instance: &Instance) -> Answer {
    let mut left = (1 << instance.lines.len()) - 1;
    let mut chosen = 0;
    while let Some(vertex) = members(left).min_by_key(|&vertex| (instance.lines[vertex].neighbours & left).count_ones())
    {
        chosen |= 1 << vertex;
        left &= !(instance.lines[vertex].neighbours | 1 << vertex);
    }
    vec![members(instance.flipped(chosen)).collect()]
}
