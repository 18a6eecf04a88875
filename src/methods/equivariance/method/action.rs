//! A group's action on some points, given by the permutation that each generator makes.

use serde::Serialize;
use std::collections::BTreeSet;

/// For each generator, the image of each point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Action(pub Vec<Vec<usize>>);

impl Action {
    pub fn points(&self) -> usize {
        self.0[0].len()
    }

    /// The action on this one's points and then on the other's.
    pub fn direct_sum(&self, other: &Self) -> Self {
        let joined = |(own, theirs): (&Vec<usize>, &Vec<usize>)| {
            own.iter().copied().chain(theirs.iter().map(|image| image + own.len())).collect()
        };
        Self(self.0.iter().zip(&other.0).map(joined).collect())
    }

    /// The action on the cells (i, j) of a matrix, row by row, where this moves i and the other j.
    pub(super) fn product(&self, other: &Self) -> Self {
        let cells = |(rows, columns): (&Vec<usize>, &Vec<usize>)| {
            rows.iter().flat_map(|i| columns.iter().map(move |j| i * columns.len() + j)).collect()
        };
        Self(self.0.iter().zip(&other.0).map(cells).collect())
    }

    /// The orbit of `first`, in breadth-first order.
    fn orbit(&self, first: usize) -> Vec<usize> {
        let mut orbit = vec![first];
        let mut next = 0;
        while let Some(&point) = orbit.get(next) {
            for generator in &self.0 {
                if !orbit.contains(&generator[point]) {
                    orbit.push(generator[point]);
                }
            }
            next += 1;
        }
        orbit
    }

    /// In the order of their first points.
    pub fn orbits(&self) -> Vec<Vec<usize>> {
        let mut orbits: Vec<Vec<usize>> = Vec::new();
        for point in 0..self.points() {
            if !orbits.iter().any(|orbit| orbit.contains(&point)) {
                orbits.push(self.orbit(point));
            }
        }
        orbits
    }

    /// Each point's index among the [`orbits`](Self::orbits).
    pub(super) fn orbit_ids(&self) -> Vec<usize> {
        let mut ids = vec![0; self.points()];
        for (id, orbit) in self.orbits().into_iter().enumerate() {
            for point in orbit {
                ids[point] = id;
            }
        }
        ids
    }

    /// Every product of the generators, or `None` if there are more than `max_count`.
    pub fn elements(&self, max_count: usize) -> Option<BTreeSet<Vec<usize>>> {
        let identity: Vec<usize> = (0..self.points()).collect();
        let mut elements = BTreeSet::new();
        let mut pending = vec![identity];
        while let Some(element) = pending.pop() {
            if !elements.insert(element.clone()) {
                continue;
            }
            if elements.len() > max_count {
                return None;
            }
            for generator in &self.0 {
                pending.push(element.iter().map(|&point| generator[point]).collect());
            }
        }
        Some(elements)
    }

    /// Whether the orbit of `own` here is isomorphic to that of `theirs` in the other action, which is so exactly when
    /// their stabilisers are conjugate.
    pub(super) fn has_isomorphic_orbit(&self, own: usize, other: &Self, theirs: usize) -> bool {
        let size = self.orbit(own).len();
        let targets = other.orbit(theirs);
        let pairs = self.product(other);
        // Two points have the same stabiliser if their pair has no larger an orbit than each alone.
        let has_same_stabiliser = |target: &usize| pairs.orbit(own * other.points() + target).len() == size;
        targets.len() == size && targets.iter().any(has_same_stabiliser)
    }

    /// Whether it is PhP⁻¹ for the other action h and some permutation P.
    pub fn is_relabelling_of(&self, other: &Self) -> bool {
        if self.points() != other.points() {
            return false;
        }
        let mut unpaired = other.orbits();
        for orbit in self.orbits() {
            let partner = unpaired.iter().position(|theirs| self.has_isomorphic_orbit(orbit[0], other, theirs[0]));
            let Some(partner) = partner else { return false };
            unpaired.swap_remove(partner);
        }
        true
    }

    /// One generator in cycle notation, counting from 1.
    pub fn cycles(&self, generator: usize) -> String {
        let cycles = Self(vec![self.0[generator].clone()]).orbits();
        let mut text = String::new();
        for cycle in cycles.iter().filter(|cycle| cycle.len() > 1) {
            let points: Vec<String> = cycle.iter().map(|point| (point + 1).to_string()).collect();
            text += &format!("({})", points.join(" "));
        }
        if text.is_empty() { "none move".into() } else { text }
    }
}
