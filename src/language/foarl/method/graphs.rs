//! The largest independent set, and its complement, the smallest vertex cover.

use super::{Answer, Instance, Line, MAX_LINES, Problem, bit_set, members};
use talweg_core::random::Stream;

impl Instance {
    /// Each edge once, with its lower end first.
    pub(crate) fn edges(&self) -> Vec<[usize; 2]> {
        let from = |(vertex, line): (usize, &Line)| members(line.neighbours).map(move |other| [vertex, other]);
        self.lines.iter().enumerate().flat_map(from).filter(|[low, high]| low < high).collect()
    }

    pub fn add_edge(&mut self, [a, b]: [usize; 2]) {
        self.lines[a].neighbours |= 1 << b;
        self.lines[b].neighbours |= 1 << a;
    }

    fn is_independent(&self, set: usize) -> bool {
        members(set).all(|vertex| self.lines[vertex].neighbours & set == 0)
    }

    /// The set's complement for a vertex cover, and otherwise the set itself. It is its own inverse.
    fn complement_for_cover(&self, set: usize) -> usize {
        if self.problem == Problem::VertexCover { set ^ ((1 << self.lines.len()) - 1) } else { set }
    }
}

pub fn generate(problem: Problem, stream: &mut Stream) -> Instance {
    let mut instance = Instance { problem, lines: vec![Line::default(); problem.size()], limit: 0.0 };
    while instance.edges().is_empty() {
        let edge_probability = 0.1 + 0.3 * stream.uniform();
        for high in 0..problem.size() {
            for low in 0..high {
                if stream.uniform() < edge_probability {
                    instance.add_edge([low, high]);
                }
            }
        }
    }
    instance
}

/// The vertex's row of the adjacency matrix, and its degree.
pub fn features(instance: &Instance, vertex: usize) -> Vec<f64> {
    let neighbours = instance.lines[vertex].neighbours;
    let mut features = Vec::from_iter((0..MAX_LINES).map(|other| (neighbours >> other & 1) as f64));
    features.push(f64::from(neighbours.count_ones()) / 2.0 - 1.0);
    features
}

pub fn judge(instance: &Instance, vertices: &[usize]) -> (Vec<bool>, f64) {
    let set = bit_set(vertices);
    (vec![instance.is_independent(instance.complement_for_cover(set))], f64::from(set.count_ones()))
}

/// Of equally good sets, the one that comes first when each is listed in ascending order.
pub fn solve(instance: &Instance) -> Answer {
    let independent = (0..1_usize << instance.lines.len()).filter(|&set| instance.is_independent(set));
    // The empty set is independent, so there is one.
    let best = independent.max_by_key(|&set| (set.count_ones(), instance.complement_for_cover(set).reverse_bits()));
    vec![members(instance.complement_for_cover(best.unwrap_or(0))).collect()]
}

/// Takes a vertex of the least degree, and removes it with its neighbours.
pub fn heuristic(instance: &Instance) -> Answer {
    let mut remaining = (1 << instance.lines.len()) - 1;
    let mut chosen = 0;
    let degree = |vertex: usize, among: usize| (instance.lines[vertex].neighbours & among).count_ones();
    while let Some(vertex) = members(remaining).min_by_key(|&vertex| degree(vertex, remaining)) {
        chosen |= 1 << vertex;
        remaining &= !(instance.lines[vertex].neighbours | 1 << vertex);
    }
    vec![members(instance.complement_for_cover(chosen)).collect()]
}
