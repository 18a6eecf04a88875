//! Local search for a set cover with a given number of sites.
//!
//! A step swaps one site for another that reaches a point which is short of sensors. Points that stay short gain
//! weight, which drives the search out of local minima (Zhang, Lü, Su, Li, Fang and Ma, 2020).

use talweg_core::random::Stream;
use talweg_core::scalar::arg_max;

/// A step tries at most so many of the sites that reach its point.
const MAX_TRIED: usize = 200;
/// What a step costs besides the points that it visits, in such visits.
const STEP_OVERHEAD: usize = 1000;

struct DemandPoint {
    /// How many chosen sites must reach it.
    demand: usize,
    weight: i64,
    /// All the sites that reach it, and those of them that are chosen.
    sites: Vec<u32>,
    owners: Vec<u32>,
}

#[derive(Clone, Default)]
struct Site {
    points: Vec<u32>,
    is_chosen: bool,
    /// The weight of the points that would be short, or shorter, without it.
    loss: i64,
    /// It is not swapped before this step, so that a swap is not undone at once.
    tabu_until: usize,
}

#[derive(Clone, Copy)]
struct Swap {
    added: usize,
    removed: usize,
    /// The growth in the weight of what is missing.
    cost: i64,
}

/// How a step decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// Every step swaps, and the points that are short gain weight.
    AllPoints,
    /// All weigh the same, and a swap for the worse is rare.
    MostPoints,
}

pub(super) struct SetCover {
    points: Vec<DemandPoint>,
    sites: Vec<Site>,
    pub chosen: Vec<usize>,
    /// The points with fewer owners than they demand.
    short: Vec<u32>,
    steps: usize,
    /// The visits to points so far. They measure time in a way that is the same on every machine.
    pub work: usize,
}

impl SetCover {
    pub fn new(site_count: usize) -> Self {
        let sites = vec![Site::default(); site_count];
        Self { points: vec![], sites, chosen: vec![], short: vec![], steps: 0, work: 0 }
    }

    /// A demand beyond the sites that reach the point is cut down to them.
    pub fn add_point(&mut self, sites: Vec<u32>, demand: usize) {
        let index = self.points.len() as u32;
        let demand = demand.min(sites.len());
        let owners: Vec<u32> = sites.iter().copied().filter(|&site| self.sites[site as usize].is_chosen).collect();
        sites.iter().for_each(|&site| self.sites[site as usize].points.push(index));
        if owners.len() < demand {
            self.short.push(index);
        }
        self.points.push(DemandPoint { demand, weight: 0, sites, owners });
        self.add_weight(index);
    }

    pub fn short_count(&self) -> usize {
        self.short.len()
    }

    /// Adds a point's weight, times `factor`, to the losses of the owners that it cannot spare.
    fn count_in_losses(&mut self, point: u32, factor: i64) {
        let DemandPoint { demand, weight, owners, .. } = &self.points[point as usize];
        if owners.len() <= *demand {
            owners.iter().for_each(|&owner| self.sites[owner as usize].loss += factor * weight);
        }
    }

    fn add_weight(&mut self, point: u32) {
        self.count_in_losses(point, -1);
        self.points[point as usize].weight += 1;
        self.count_in_losses(point, 1);
    }

    pub fn choose(&mut self, site: usize) {
        for point in self.sites[site].points.clone() {
            self.count_in_losses(point, -1);
            self.points[point as usize].owners.push(site as u32);
            self.count_in_losses(point, 1);
        }
        self.sites[site].is_chosen = true;
        self.chosen.push(site);
        let points = &self.points;
        self.short.retain(|&point| points[point as usize].owners.len() < points[point as usize].demand);
    }

    fn give_up(&mut self, site: usize) {
        for point in self.sites[site].points.clone() {
            self.count_in_losses(point, -1);
            let DemandPoint { demand, owners, .. } = &mut self.points[point as usize];
            if owners.len() == *demand {
                self.short.push(point);
            }
            owners.retain(|&owner| owner as usize != site);
            self.count_in_losses(point, 1);
        }
        self.sites[site].is_chosen = false;
        self.chosen.retain(|&other| other != site);
    }

    /// Chooses the site that reaches the most weight of short points. False if all sites are chosen.
    pub fn choose_best(&mut self) -> bool {
        let mut gains: Vec<f64> = self.sites.iter().map(|site| if site.is_chosen { f64::MIN } else { 0.0 }).collect();
        for point in self.short.iter().map(|&point| &self.points[point as usize]) {
            point.sites.iter().for_each(|&site| gains[site as usize] += point.weight as f64);
        }
        let has_room = self.chosen.len() < self.sites.len();
        if has_room {
            self.choose(arg_max(gains));
        }
        has_room
    }

    pub fn give_up_least_needed(&mut self) {
        if let Some(&site) = self.chosen.iter().min_by_key(|&&site| self.sites[site].loss) {
            self.give_up(site);
        }
    }

    /// `relief` is all zeros before and after. It holds how much less each chosen site would be missed.
    fn best_swap_for(&self, added: usize, relief: &mut [i64]) -> Option<Swap> {
        let mut gain = 0;
        for point in self.sites[added].points.iter().map(|&point| &self.points[point as usize]) {
            if point.owners.len() < point.demand {
                gain += point.weight;
            } else if point.owners.len() == point.demand {
                point.owners.iter().for_each(|&owner| relief[owner as usize] += point.weight);
            }
        }

        let mut best: Option<Swap> = None;
        for &removed in &self.chosen {
            let cost = self.sites[removed].loss - std::mem::take(&mut relief[removed]) - gain;
            if self.sites[removed].tabu_until <= self.steps && best.is_none_or(|best| cost < best.cost) {
                best = Some(Swap { added, removed, cost });
            }
        }
        best
    }

    fn best_swap(&mut self, point: usize, stream: &mut Stream) -> Option<Swap> {
        let sites = &self.points[point].sites;
        let stride = sites.len().div_ceil(MAX_TRIED);
        let mut relief = vec![0; self.sites.len()];
        let mut best = None;
        let mut least_cost = f64::INFINITY;
        for added in sites.iter().skip(stream.below(stride)).step_by(stride).map(|&site| site as usize) {
            if self.sites[added].is_chosen || self.sites[added].tabu_until > self.steps {
                continue;
            }
            self.work += self.sites[added].points.len() + self.chosen.len();
            let Some(swap) = self.best_swap_for(added, &mut relief) else { continue };
            // Costs are whole numbers, so the noise only breaks ties.
            if (swap.cost as f64) < least_cost {
                let cost = swap.cost as f64 + 0.5 * stream.uniform();
                if cost < least_cost {
                    least_cost = cost;
                    best = Some(swap);
                }
            }
        }
        best
    }

    pub fn step(&mut self, goal: Goal, stream: &mut Stream) {
        self.steps += 1;
        self.work += STEP_OVERHEAD + self.short.len();
        if self.short.is_empty() {
            return;
        }
        let point = self.short[stream.below(self.short.len())] as usize;
        let swap = self.best_swap(point, stream);

        // The Metropolis rule, at a temperature of one point.
        let is_accepted = |swap: &Swap| goal == Goal::AllPoints || (swap.cost as f64) <= -libm::log(stream.uniform());
        if let Some(Swap { added, removed, .. }) = swap.filter(is_accepted) {
            self.choose(added);
            self.give_up(removed);
            for site in [added, removed] {
                self.sites[site].tabu_until = self.steps + 2 + stream.below(2);
            }
        }
        if goal == Goal::AllPoints {
            self.short.clone().into_iter().for_each(|point| self.add_weight(point));
        }
    }
}
