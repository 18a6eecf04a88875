//! Which worker takes which stage of a batch.
//!
//! Neighbouring stages often have a seed in common, and with it a model that each worker has to train only once. So a
//! worker goes on from its last stage, and otherwise begins in the middle of the longest stretch that is left.

use std::cmp::Reverse;

pub(super) struct Claims {
    /// The indices of the stages that nobody has taken, in order.
    open: Vec<usize>,
    /// The index of the stage that each worker took last.
    latest: Vec<Option<usize>>,
}

impl Claims {
    pub fn new(pending: Vec<usize>) -> Self {
        Self { open: pending, latest: Vec::new() }
    }

    pub fn remaining(&self) -> usize {
        self.open.len()
    }

    /// The stage that `worker` is to compute next. Worker 0 begins with the first, which previews need soonest.
    pub fn take(&mut self, worker: usize) -> Option<usize> {
        self.latest.resize(self.latest.len().max(worker + 1), None);
        let successor = match self.latest[worker] {
            Some(latest) => self.open.binary_search(&(latest + 1)).ok(),
            None => (worker == 0 && !self.open.is_empty()).then_some(0),
        };
        let index = self.open.remove(successor.or_else(|| self.best_start())?);
        self.latest[worker] = Some(index);
        Some(index)
    }

    /// A position in `open`: the start of a stretch that no worker is coming to, or else the middle of the longest.
    fn best_start(&self) -> Option<usize> {
        let stretches = || self.open.chunk_by(|index, next| index + 1 == *next);
        let is_approached = |first: usize| first > 0 && self.latest.contains(&Some(first - 1));
        let index = match stretches().find(|stretch| !is_approached(stretch[0])) {
            Some(stretch) => stretch[0],
            None => {
                let longest = stretches().min_by_key(|stretch| Reverse(stretch.len()))?;
                longest[(longest.len() - 1) / 2]
            }
        };
        self.open.binary_search(&index).ok()
    }

    /// Opens a stage again, whose worker was lost.
    pub fn give_back(&mut self, index: usize) {
        if let Err(position) = self.open.binary_search(&index) {
            self.open.insert(position, index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_keep_to_stretches_of_their_own_and_take_every_stage_once() {
        let mut claims = Claims::new((0..8).collect());
        let taken = [0, 1, 0, 1, 1, 1, 1, 0, 0, 1].map(|worker| claims.take(worker));
        assert_eq!(Vec::from_iter(taken.into_iter().flatten()), [0, 4, 1, 5, 6, 7, 2, 3]);

        claims.give_back(7);
        assert_eq!([claims.take(0), claims.take(0)], [Some(7), None]);
    }
}
