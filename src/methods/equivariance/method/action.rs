//! A group's action on some points, given by the permutation that each generator makes.

use std::collections::BTreeSet;

/// For each generator, the image of each point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action(pub Vec<Vec<usize>>);

impl Action {
    pub fn points(&self) -> usize {
        self.0[0].len()
    }

    /// The action on this one's points and then on the other's.
    pub fn beside(&self, other: &Self) -> Self {
        let joined = |(own, theirs): (&Vec<usize>, &Vec<usize>)| {
            own.iter().copied().chain(theirs.iter().map(|image| image + own.len())).collect()
        };
        Self(self.0.iter().zip(&other.0).map(joined).collect())
    }

    /// The action on the cells (i, j) of a matrix, row by row, where this moves i and the other j.
    pub fn times(&self, other: &Self) -> Self {
        let cells = |(rows, columns): (&Vec<usize>, &Vec<usize>)| {
            rows.iter().flat_map(|i| columns.iter().map(move |j| i * columns.len() + j)).collect()
        };
        Self(self.0.iter().zip(&other.0).map(cells).collect())
    }

    /// The points that `first` can be sent to, each after one that a generator sends to it.
    pub fn orbit(&self, first: usize) -> Vec<usize> {
        let mut orbit = vec![first];
        let mut next = 0;
        while let Some(&point) = orbit.get(next) {
            for generator in &self.0 {
                orbit.extend((!orbit.contains(&generator[point])).then_some(generator[point]));
            }
            next += 1;
        }
        orbit
    }

    /// In the order of their first points.
    pub fn orbits(&self) -> Vec<Vec<usize>> {
        let mut orbits: Vec<Vec<usize>> = Vec::new();
        for point in 0..self.points() {
            orbits.extend(orbits.iter().all(|orbit| !orbit.contains(&point)).then(|| self.orbit(point)));
        }
        orbits
    }

    /// Each point's index among the [`orbits`](Self::orbits).
    pub fn orbit_ids(&self) -> Vec<usize> {
        let mut ids = vec![0; self.points()];
        self.orbits().iter().enumerate().for_each(|(id, orbit)| orbit.iter().for_each(|&point| ids[point] = id));
        ids
    }

    /// Every product of the generators, or `None` if there are more than `most`.
    pub fn elements(&self, most: usize) -> Option<BTreeSet<Vec<usize>>> {
        let mut elements = BTreeSet::new();
        let mut open = vec![(0..self.points()).collect::<Vec<usize>>()];
        while let Some(element) = open.pop().filter(|_| elements.len() <= most) {
            if elements.insert(element.clone()) {
                open.extend(self.0.iter().map(|generator| element.iter().map(|&point| generator[point]).collect()));
            }
        }
        (elements.len() <= most).then_some(elements)
    }

    /// Whether the orbits of `own` here and of `theirs` in the other action differ only by names, which is so exactly
    /// when their stabilisers are conjugate.
    pub fn orbit_is_like(&self, own: usize, other: &Self, theirs: usize) -> bool {
        // Two points have the same stabiliser if their pair has no larger an orbit than each alone.
        let size = self.orbit(own).len();
        let pairs = self.times(other);
        let targets = other.orbit(theirs);
        targets.len() == size && targets.iter().any(|target| pairs.orbit(own * other.points() + target).len() == size)
    }

    /// Whether it is PhP⁻¹ for the other action h and some permutation P.
    pub fn is_relabelling_of(&self, other: &Self) -> bool {
        let mut unpaired = other.orbits();
        let pairs_up = |orbit: &Vec<usize>| {
            let partner = unpaired.iter().position(|theirs| self.orbit_is_like(orbit[0], other, theirs[0]));
            partner.map(|partner| unpaired.swap_remove(partner)).is_some()
        };
        self.points() == other.points() && self.orbits().iter().all(pairs_up)
    }

    /// One generator in cycle notation, counting from 1.
    pub fn cycles(&self, generator: usize) -> String {
        let cycles = Self(vec![self.0[generator].clone()]).orbits().into_iter().filter(|cycle| cycle.len() > 1);
        let text: String = cycles
            .map(|cycle| {
                format!("({})", cycle.iter().map(|point| (point + 1).to_string()).collect::<Vec<_>>().join(" "))
            })
            .collect();
        if text.is_empty() { "none move".into() } else { text }
    }
}
