//! How many sensors reach each sample point, kept up to date as sites are swapped.

use super::{Requirements, Samples};
use crate::method::Point;
use std::collections::BTreeMap;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::scalar::{distance, sorted_by};

/// So many of the missed points are ranked, to find the worst.
const MAX_RANKED: usize = 400;

pub(super) struct Tally<'a> {
    samples: &'a Samples,
    requirements: &'a Requirements,
    radius: f64,
    /// With the fixed sites.
    counts: Vec<u16>,
    /// The count with all sites chosen, up to the one that is required.
    attainable: Vec<u16>,
    /// The points whose attainable count is below that, in order.
    open: Vec<usize>,
    points_of_chosen: BTreeMap<usize, Vec<u32>>,
    /// The visits to points so far.
    pub work: usize,
}

impl<'a> Tally<'a> {
    pub fn new(samples: &'a Samples, requirements: &'a Requirements, radius: f64) -> Self {
        let mut counts = vec![0; samples.points.len()];
        for &site in &requirements.fixed {
            for point in requirements.walls.seen_from(site, radius).reached(&samples.points) {
                counts[point as usize] += 1;
            }
        }
        let attainable = counts.iter().map(|&count| count.min(requirements.times as u16)).collect();
        let open = (0..counts.len()).filter(|&point| usize::from(counts[point]) < requirements.times).collect();
        Self { samples, requirements, radius, counts, attainable, open, points_of_chosen: BTreeMap::new(), work: 0 }
    }

    fn is_attainable(&self, point: usize) -> bool {
        usize::from(self.attainable[point]) == self.requirements.times
    }

    fn is_covered(&self, point: usize) -> bool {
        usize::from(self.counts[point]) >= self.requirements.times
    }

    /// Counts a site among those that could be chosen.
    pub fn offer(&mut self, site: Point) {
        let view = self.requirements.walls.seen_from(site, self.radius);
        self.open.retain(|&point| {
            self.attainable[point] += u16::from(view.reaches(self.samples.points[point]));
            usize::from(self.attainable[point]) < self.requirements.times
        });
    }

    /// Offers sites at the points that no others cover, such as those of a cupboard, up to `limit` of them.
    pub async fn offer_where_needed(&mut self, executor: &dyn Executor, limit: usize) -> Result<Vec<Point>> {
        let mut sites = Vec::new();
        for (index, &point) in self.samples.points.iter().enumerate() {
            while !self.is_attainable(index) && sites.len() < limit {
                executor.checkpoint().await?;
                self.offer(point);
                sites.push(point);
            }
        }
        Ok(sites)
    }

    pub fn attainable_share(&self) -> f64 {
        self.samples.share(|point| self.is_attainable(point))
    }

    /// Whether all the offered sites together would meet the requirements.
    pub fn is_feasible(&self) -> bool {
        match self.requirements.share {
            1.0 => self.open.is_empty(),
            share => self.attainable_share() >= share,
        }
    }

    pub fn update(&mut self, sites: &[Point], chosen: &[usize]) {
        for (_, points) in self.points_of_chosen.extract_if(.., |site, _| !chosen.contains(site)) {
            points.into_iter().for_each(|point| self.counts[point as usize] -= 1);
        }
        for &site in chosen {
            self.points_of_chosen.entry(site).or_insert_with(|| {
                let points = self.requirements.walls.seen_from(sites[site], self.radius).reached(&self.samples.points);
                points.iter().for_each(|&point| self.counts[point as usize] += 1);
                self.work += 20 * points.len();
                points
            });
        }
        self.work += self.counts.len();
    }

    /// The points that are covered less often than they could be. There are none if the required share is covered.
    pub fn missed(&self) -> Vec<Point> {
        let share = self.requirements.share;
        if share < 1.0 && self.samples.share(|point| self.is_covered(point)) >= share {
            return vec![];
        }
        let is_missed = |&point: &usize| self.counts[point] < self.attainable[point];
        (0..self.counts.len()).filter(is_missed).map(|point| self.samples.points[point]).collect()
    }

    /// Those of the `missed` points that are farthest beyond the reach of the sensors, and apart from each other.
    pub fn worst(&mut self, missed: &[Point], sensors: &[Point]) -> Vec<Point> {
        let ranked: Vec<Point> = missed.iter().copied().step_by(missed.len().div_ceil(MAX_RANKED)).collect();
        let mut needed = vec![Vec::new(); ranked.len()];
        for &sensor in sensors {
            let view = self.requirements.walls.seen_from(sensor, 2.0 * self.radius);
            for (radii, &point) in needed.iter_mut().zip(&ranked) {
                radii.extend(view.needed_radius(point));
            }
        }
        self.work += 10 * sensors.len() * ranked.len();

        let shortfall = |radii: &Vec<f64>| sorted_by(radii, |&radius| radius).get(self.requirements.times - 1).copied();
        let scored: Vec<(Point, f64)> =
            ranked.into_iter().zip(needed.iter().map(|radii| shortfall(radii).unwrap_or(f64::MAX))).collect();
        let mut worst: Vec<Point> = Vec::new();
        for (point, _) in sorted_by(&scored, |(_, radius)| -radius) {
            if worst.iter().all(|other| distance(other, &point) > self.radius.min(1.0) / 5.0) {
                worst.push(point);
            }
        }
        worst
    }
}
