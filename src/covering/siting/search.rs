//! Finds the fewest sites for a radius, or the shortest radius for a number of sites.
//!
//! The local search works on a few points only. Whenever it has covered them, the worst of the samples that it still
//! misses are added, until there are none.

use super::reach::Reach;
use super::samples::lattice;
use super::set_cover::{Goal, SetCover};
use super::tally::Tally;
use super::{Assessment, Samples, Siting};
use crate::method::radius::ExactRadius;
use crate::method::{MAX_BALLS, Point};
use std::f64::consts::PI;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;

/// The lattices of sites and of coarse points have so many nodes in a disc, within these limits in all.
const NODES_PER_DISC: f64 = 60.0;
const LATTICE_SIZES: [f64; 2] = [4000.0, 10_000.0];
/// Irrational, so that no site lies on a wall at a round coordinate.
const SITE_OFFSET: Point = [0.414_213_56, 0.618_033_99];
const MAX_EXTRA_SITES: usize = 2000;
/// The search for one sensor fewer ends after this much work, at an effort of 1.
const PATIENCE: f64 = 5e8;
/// The coarse points may miss this much more of the area than the samples do.
const COARSE_ERROR: f64 = 0.005;
const RADIUS_TRIALS: usize = 8;

/// Sites that were chosen, after the fixed ones.
#[derive(Clone)]
pub struct Placement {
    pub centres: Vec<Point>,
    /// The share of the area that could be covered, if the requirements ask for more than all sites can give.
    pub attainable_share: Option<f64>,
}

struct Search<'a> {
    executor: &'a dyn Executor,
    siting: &'a Siting<'a>,
    radius: f64,
    sites: Vec<Point>,
    tally: Tally<'a>,
    cover: SetCover,
    goal: Goal,
    /// The samples are only consulted when at most so many of the search's points are short.
    tolerated: usize,
    stream: Stream,
}

impl Siting<'_> {
    fn lattice_spacing(&self, radius: f64) -> f64 {
        let discs = self.region.area() / (PI * radius * radius);
        Samples::spacing_for(self.region, (NODES_PER_DISC * discs).clamp(LATTICE_SIZES[0], LATTICE_SIZES[1]))
    }

    /// The places for new sensors, all of which are offered to the tally.
    async fn offer_sites(&self, executor: &dyn Executor, radius: f64, tally: &mut Tally<'_>) -> Result<Vec<Point>> {
        let mut sites = self.requirements.candidates.clone();
        let is_listed = !sites.is_empty();
        if !is_listed {
            sites = lattice(self.exact, self.lattice_spacing(radius), SITE_OFFSET);
        }
        // In a random order, few points are left to be tried after the first sites.
        for site in Stream::new(0, "offers", &[]).shuffled(sites.len()) {
            executor.checkpoint().await?;
            tally.offer(sites[site]);
        }
        if !is_listed {
            sites.extend(tally.offer_where_needed(executor, MAX_EXTRA_SITES).await?);
        }
        Ok(sites)
    }

    /// How many new sensors must reach a point, besides the fixed ones.
    fn demand_at(&self, point: Point, radius: f64) -> usize {
        let requirements = self.requirements;
        if requirements.fixed.is_empty() {
            return requirements.times;
        }
        let view = requirements.walls.seen_from(point, radius);
        let fixed = requirements.fixed.iter().filter(|&&site| view.reaches(site)).count();
        requirements.times.saturating_sub(fixed)
    }
}

impl<'a> Search<'a> {
    async fn new(
        executor: &'a dyn Executor,
        siting: &'a Siting<'a>,
        samples: &'a Samples,
        radius: f64,
        seed: u64,
    ) -> Result<Self> {
        let mut tally = Tally::new(samples, siting.requirements, radius);
        let sites = siting.offer_sites(executor, radius, &mut tally).await?;
        let goal =
            if siting.requirements.share < 1.0 && tally.is_feasible() { Goal::MostPoints } else { Goal::AllPoints };
        let cover = SetCover::new(sites.len());
        let stream = Stream::new(seed, "sites", &[]);
        Ok(Self { executor, siting, radius, sites, tally, cover, goal, tolerated: 0, stream })
    }

    /// Chooses up to `limit` sites greedily, on a coarse lattice. The search for a share then goes on with its points.
    async fn start(&mut self, limit: usize) -> Result<()> {
        let Siting { region, requirements, .. } = self.siting;
        let points = Samples::new(region, self.siting.lattice_spacing(self.radius), None).points;
        let reach = Reach { sites: &self.sites, points: &points, walls: &requirements.walls, radius: self.radius };
        let mut sites_of = vec![Vec::new(); points.len()];
        for (site, list) in (0..).zip(reach.lists(self.executor).await?) {
            list.into_iter().for_each(|point| sites_of[point as usize].push(site));
        }

        let mut coarse = SetCover::new(self.sites.len());
        let mut tolerated = ((1.0 - requirements.share + COARSE_ERROR) * points.len() as f64) as usize;
        for (&point, sites) in points.iter().zip(sites_of) {
            let demand = self.siting.demand_at(point, self.radius);
            tolerated = tolerated.saturating_sub(usize::from(sites.len() < demand));
            coarse.add_point(sites, demand);
        }
        self.tolerated = if self.goal == Goal::MostPoints { tolerated } else { 0 };
        while coarse.short_count() > self.tolerated && coarse.chosen.len() < limit && coarse.choose_best() {
            self.executor.checkpoint().await?;
        }

        match self.goal {
            Goal::MostPoints => self.cover = coarse,
            Goal::AllPoints => coarse.chosen.iter().for_each(|&site| self.cover.choose(site)),
        }
        Ok(())
    }

    fn centres(&self) -> Vec<Point> {
        let chosen = self.cover.chosen.iter().map(|&site| self.sites[site]);
        self.siting.requirements.fixed.iter().copied().chain(chosen).collect()
    }

    fn placement(&self) -> Placement {
        let attainable_share = (!self.tally.is_feasible()).then(|| self.tally.attainable_share());
        Placement { centres: self.centres(), attainable_share }
    }

    fn require(&mut self, point: Point) {
        let view = self.siting.requirements.walls.seen_from(point, self.radius);
        let reaching = (0..).zip(&self.sites).filter(|(_, site)| view.reaches(**site));
        let sites = reaching.map(|(index, _)| index).collect();
        self.cover.add_point(sites, self.siting.demand_at(point, self.radius));
        self.cover.work += 5 * self.sites.len();
    }

    /// Discs can miss slivers between the samples, which the exact radius finds.
    fn missed_between_samples(&self) -> Option<Point> {
        let centres = self.centres();
        if !self.siting.requirements.is_exact() || centres.is_empty() {
            return None;
        }
        let worst = ExactRadius::new(self.siting.exact).worst(&centres);
        (worst.squared_distance.sqrt() > self.radius).then_some(worst.at)
    }

    /// Whether the chosen sites do all that is required and possible. If not, the search learns what they lack.
    fn check(&mut self) -> bool {
        let short = self.cover.short_count();
        if short > self.tolerated {
            return false;
        }
        self.tally.update(&self.sites, &self.cover.chosen);
        let missed = self.tally.missed();
        if short > 0 {
            self.tolerated = if missed.is_empty() { self.tolerated } else { short - 1 };
            return missed.is_empty();
        }

        let lacking = match missed[..] {
            [] => Vec::from_iter(self.missed_between_samples()),
            _ => self.tally.worst(&missed, &self.centres()),
        };
        lacking.into_iter().for_each(|point| self.require(point));
        // A point that no site reaches is not short.
        self.cover.short_count() == 0
    }

    fn work(&self) -> usize {
        self.cover.work + self.tally.work
    }

    /// Swaps sites until they are enough, which is true, or the `budget` of work is spent.
    async fn improve(&mut self, budget: f64, on_progress: &dyn Fn(f64)) -> Result<bool> {
        let start = self.work();
        while !self.check() {
            let spent = (self.work() - start) as f64 / budget;
            if spent >= 1.0 {
                return Ok(false);
            }
            self.cover.step(self.goal, &mut self.stream);
            on_progress(spent);
            self.executor.checkpoint().await?;
        }
        Ok(true)
    }
}

/// How a search is steered and watched.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub effort: f64,
    pub seed: u64,
    /// Is given the share of the work that is done.
    pub on_progress: &'a dyn Fn(f64),
    /// Is given each placement that is better than those before it.
    pub on_better: &'a dyn Fn(&Placement),
}

/// `None` if it takes more sensors than the limit.
pub async fn fewest_sites(
    executor: &dyn Executor,
    siting: &Siting<'_>,
    samples: &Samples,
    radius: f64,
    control: Control<'_>,
) -> Result<Option<Placement>> {
    let limit = MAX_BALLS - siting.requirements.fixed.len();
    // A greedy cover is up to half as large again as the best.
    let greedy_limit = limit + MAX_BALLS / 2;
    let mut search = Search::new(executor, siting, samples, radius, control.seed).await?;
    search.start(greedy_limit).await?;
    while !search.check() {
        if search.cover.chosen.len() >= greedy_limit || !search.cover.choose_best() {
            return Ok(None);
        }
        executor.checkpoint().await?;
    }

    let tolerated = search.tolerated;
    let mut best = None;
    loop {
        if search.cover.chosen.len() <= limit {
            (control.on_better)(best.insert(search.placement()));
        }
        if search.cover.chosen.is_empty() {
            return Ok(best);
        }
        search.cover.give_up_least_needed();
        search.tolerated = tolerated;
        if !search.improve(control.effort * PATIENCE, control.on_progress).await? {
            return Ok(best);
        }
    }
}

/// Places `count` new sensors, by bisection on the radius.
pub async fn shortest_range(
    executor: &dyn Executor,
    siting: &Siting<'_>,
    samples: &Samples,
    count: usize,
    control: Control<'_>,
) -> Result<Placement> {
    let requirements = siting.requirements;
    let mut best = Placement { centres: requirements.fixed.clone(), attainable_share: None };
    if count == 0 {
        return Ok(best);
    }
    let area_per_sensor = siting.region.area() * requirements.times as f64 / (count + requirements.fixed.len()) as f64;
    let mut radius = 0.8 * area_per_sensor.sqrt();
    let mut too_short = 0.0;
    let mut enough = f64::INFINITY;

    for trial in 0..RADIUS_TRIALS {
        let mut search = Search::new(executor, siting, samples, radius, control.seed).await?;
        search.start(count).await?;
        while search.cover.chosen.len() < count && search.cover.choose_best() {}
        let on_progress = |share: f64| (control.on_progress)((trial as f64 + share) / RADIUS_TRIALS as f64);
        search.improve(control.effort * PATIENCE / RADIUS_TRIALS as f64, &on_progress).await?;

        let centres = search.centres();
        let needed = Assessment::needed_radius(siting, samples, &centres, radius).0;
        if needed < enough || enough.is_infinite() {
            enough = needed;
            best.centres = centres;
            (control.on_better)(&best);
        }
        if needed > radius {
            too_short = radius;
        }
        if enough < 1.01 * too_short {
            break;
        }
        radius = if too_short == 0.0 { 0.85 * enough } else { (too_short * enough).sqrt().min(2.0 * too_short) };
    }
    Ok(best)
}
