//! Seven combinatorial problems, and a transformer that learns to write their answers (Jiang et al., 2025).

mod graphs;
mod routing;
pub mod shops;
mod text;
pub mod training;
pub mod writer;

use talweg_core::random::Stream;

/// Of an instance, because the model has a token for each index.
pub const MOST_LINES: usize = 10;
pub const MACHINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Tsp,
    Orienteering,
    Cvrp,
    IndependentSet,
    VertexCover,
    FlowShop,
    JobShop,
}

/// A node, a vertex or a job. Each problem reads only its own fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub at: [f64; 2],
    /// A prize or a demand.
    pub amount: f64,
    /// A bit for each.
    pub neighbours: usize,
    /// Of each operation in turn.
    pub times: [f64; MACHINES],
    pub machines: [usize; MACHINES],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub problem: Problem,
    pub lines: Vec<Line>,
    /// A budget or a capacity.
    pub limit: f64,
}

/// Lists of lines, which count from 0 here: one for each route or machine, or else just one.
pub type Answer = Vec<Vec<usize>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// For each of [`Problem::constraints`]. It is empty if the answer cannot be read, or names an unknown line.
    pub satisfied: Vec<bool>,
    /// Of a feasible answer.
    pub objective: Option<f64>,
}

impl Judgement {
    /// |f − f*|/f*.
    pub fn gap(&self, optimum: f64) -> Option<f64> {
        self.objective.map(|objective| (objective - optimum).abs() / optimum)
    }
}

/// The weights of a reward.
#[derive(Clone, Debug)]
pub struct Rewards {
    /// For an answer that can be read, and then for each constraint.
    pub feasibility: Vec<f64>,
    pub optimality: f64,
}

impl Rewards {
    /// R_f and R_o.
    pub fn parts(&self, problem: Problem, judgement: &Judgement, optimum: f64) -> [f64; 2] {
        let earned = judgement.satisfied.iter().zip(&self.feasibility[1..]).filter(|(holds, _)| **holds);
        let r_f = self.feasibility[0] + earned.map(|(_, weight)| weight).sum::<f64>();
        match judgement.objective {
            Some(f) if problem.maximizes() => [r_f, self.optimality * f / optimum],
            Some(f) => [r_f, self.optimality * optimum / f],
            None if judgement.satisfied.is_empty() || problem == Problem::VertexCover => [0.0; 2],
            None => [r_f, 0.0],
        }
    }
}

/// The members of a set of bits, ascending.
pub fn members(set: usize) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn set_of<'a>(items: impl IntoIterator<Item = &'a usize>) -> usize {
    items.into_iter().fold(0, |set, item| set | 1 << item)
}

/// Whether `items` are exactly the numbers of `range`, in any order.
fn is_permutation(items: &[usize], range: std::ops::Range<usize>) -> bool {
    items.len() == range.len() && set_of(items) == (1 << range.end) - (1 << range.start)
}

impl Problem {
    /// Each with its weight, and with what an answer that breaks it does.
    pub fn constraints(self) -> &'static [(f64, &'static str)] {
        match self {
            Self::Tsp => &[(0.5, "misses or repeats a city"), (0.3, "does not return")],
            Self::Orienteering => &[(0.1, "does not start at 0"), (0.2, "repeats a node"), (0.5, "exceeds the budget")],
            Self::Cvrp => &[
                (0.1, "has a route off the depot"),
                (0.6, "overloads a vehicle"),
                (0.1, "misses or repeats a customer"),
            ],
            Self::IndependentSet => &[(0.8, "has an edge inside")],
            Self::VertexCover => &[(0.8, "leaves an edge untouched")],
            Self::FlowShop => &[(0.8, "misses or repeats a job")],
            Self::JobShop => &[(0.2, "misses or repeats a job"), (0.2, "has the wrong size"), (0.4, "cannot be run")],
        }
    }

    /// The authors' weights.
    pub fn rewards(self) -> Rewards {
        let feasibility = [0.2].into_iter().chain(self.constraints().iter().map(|constraint| constraint.0)).collect();
        let optimality = match self {
            Self::Orienteering => 2.0,
            Self::JobShop => 3.0,
            _ => 1.0,
        };
        Rewards { feasibility, optimality }
    }

    pub fn maximizes(self) -> bool {
        matches!(self, Self::Orienteering | Self::IndependentSet)
    }

    /// Whether an answer has several lists.
    fn is_nested(self) -> bool {
        matches!(self, Self::Cvrp | Self::JobShop)
    }

    /// What the first line is called.
    pub fn first_label(self) -> usize {
        usize::from(self == Self::FlowShop)
    }

    /// The number of lines of the generated instances.
    pub fn size(self) -> usize {
        match self {
            Self::Tsp | Self::Orienteering => 8,
            Self::Cvrp => 7,
            Self::IndependentSet | Self::VertexCover => 10,
            Self::FlowShop => 6,
            Self::JobShop => 3,
        }
    }

    pub fn family(self) -> Family {
        match self {
            Self::Tsp | Self::Orienteering | Self::Cvrp => Family::Routing,
            Self::IndependentSet | Self::VertexCover => Family::Graphs,
            Self::FlowShop | Self::JobShop => Family::Shops,
        }
    }

    /// A random instance whose optimum is not 0.
    pub fn generate(self, stream: &mut Stream) -> Solved {
        loop {
            let instance = match self.family() {
                Family::Routing => routing::generate(self, stream),
                Family::Graphs => graphs::generate(self, stream),
                Family::Shops => shops::generate(self, stream),
            };
            if let Some(solved) = instance.solve() {
                return solved;
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Routing,
    Graphs,
    Shops,
}

#[derive(Clone, Debug)]
pub struct Solved {
    pub instance: Instance,
    pub best: Answer,
    pub optimum: f64,
    /// What the model reads in each line.
    pub fields: Vec<Vec<f32>>,
}

impl Instance {
    pub fn judge(&self, answer: Option<&Answer>) -> Judgement {
        let is_known = |answer: &&Answer| answer.iter().flatten().all(|&line| line < self.lines.len());
        let Some(answer) = answer.filter(is_known) else { return Judgement { satisfied: vec![], objective: None } };
        let (satisfied, objective) = match self.problem.family() {
            Family::Routing => routing::judge(self, answer),
            Family::Graphs => graphs::judge(self, &answer[0]),
            Family::Shops => shops::judge(self, answer),
        };
        Judgement { objective: (!satisfied.contains(&false)).then_some(objective), satisfied }
    }

    /// Exactly, with ties always broken the same way. An optimum of 0, against which no gap is defined, gives `None`.
    pub fn solve(self) -> Option<Solved> {
        let (best, fields): (_, fn(&Self, usize) -> Vec<f64>) = match self.problem.family() {
            Family::Routing => (routing::solve(&self), routing::fields),
            Family::Graphs => (graphs::solve(&self), graphs::fields),
            Family::Shops => (shops::solve(&self), shops::fields),
        };
        let optimum = self.judge(Some(&best)).objective.filter(|&optimum| optimum > 0.0)?;
        let fields =
            (0..self.lines.len()).map(|line| fields(&self, line).iter().map(|&field| field as f32).collect()).collect();
        Some(Solved { instance: self, best, optimum, fields })
    }

    pub fn heuristic(&self) -> Answer {
        match self.problem.family() {
            Family::Routing => routing::heuristic(self),
            Family::Graphs => graphs::heuristic(self),
            Family::Shops => shops::heuristic(self),
        }
    }
}
