//! Filling a batch point by point, each as if those before it had turned out as forecast.

use super::osd::Candidate;
use super::{Models, Undominated};
use crate::bayes::method::maximize::{Maximizer, is_among};
use crate::bayes::method::{Acquisition, Forecast, Gp, Rule, Space};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, ranking};

/// With four rounds of 96 perturbations, a baseline's search scores 960 candidates.
const UNIFORM_CANDIDATES: usize = 576;
const ROUNDS: &[f64] = &[0.2, 0.1, 0.03, 0.01];
const RESCORED: usize = 16;

pub struct Batch<'a> {
    pub executor: &'a dyn Executor,
    pub space: &'a Space,
    pub models: Models,
    pub region: Undominated,
    /// The points observed, and then those pretended.
    pub taken: Vec<Vec<f64>>,
}

impl Batch<'_> {
    pub fn pretend(&mut self, x: &[f64]) -> Result<()> {
        self.region.add(&self.models.means(x))?;
        self.models.believe(x);
        self.taken.push(x.to_vec());
        Ok(())
    }

    fn maximizer(&self) -> Maximizer<'_> {
        Maximizer { space: self.space, rounds: ROUNDS, barred: &self.taken }
    }

    /// Stage 4 of MOBO-OSD: the candidate whose mean adds most hypervolume, among the directions not `used` yet.
    pub async fn by_gain(
        &self,
        candidates: &[Candidate],
        used: &mut Vec<usize>,
        stream: &mut Stream,
    ) -> Result<Vec<f64>> {
        let mut open: Vec<&Candidate> =
            candidates.iter().filter(|candidate| !is_among(&candidate.x, &self.taken)).collect();
        if open.iter().all(|candidate| used.contains(&candidate.direction)) {
            used.clear();
        }
        open.retain(|candidate| !used.contains(&candidate.direction));
        if open.is_empty() {
            return self.by_expected_gain(stream).await;
        }
        let certain = |candidate: &&Candidate| candidate.mean.iter().map(|&mean| Forecast { mean, sd: 0.0 }).collect();
        let forecasts: Vec<Vec<Forecast>> = open.iter().map(certain).collect();
        let rough = self.region.gains(self.executor, &forecasts).await?;
        let leaders: Vec<usize> = ranking(&rough).into_iter().rev().take(RESCORED).collect();
        let mut best = leaders[arg_max(leaders.iter().map(|&index| self.region.gain(&forecasts[index])))];
        if self.region.gain(&forecasts[best]) <= 0.0 {
            let doubt =
                |candidate: &&Candidate| self.models.predict(&candidate.x).iter().map(|forecast| forecast.sd).sum();
            best = arg_max(open.iter().map(doubt));
        }
        used.push(open[best].direction);
        Ok(open[best].x.clone())
    }

    /// EHVI.
    pub async fn by_expected_gain(&self, stream: &mut Stream) -> Result<Vec<f64>> {
        let pool = self.maximizer().pool(UNIFORM_CANDIDATES, &self.neighbours(stream), stream);
        let rough = self.region.gains(self.executor, &self.models.forecasts(self.executor, &pool).await?).await?;
        let exact = |x: &[f64]| self.region.gain(&self.models.predict(x));
        Ok(self.maximizer().refine(&pool, &rough, &exact, stream).swap_remove(0).0)
    }

    /// ParEGO: LogEI on a model of the scalarized reward, which beats `best`.
    pub async fn by_improvement(&self, gp: Gp, best: f64, stream: &mut Stream) -> Result<Vec<f64>> {
        let pool = self.maximizer().pool(UNIFORM_CANDIDATES, &self.neighbours(stream), stream);
        let acquisition = Acquisition::Scored(Box::new(gp), Rule::LogEi(best));
        let rough = acquisition.scores(self.executor, &pool).await?;
        Ok(self.maximizer().refine(&pool, &rough, &|x| acquisition.score(x), stream).swap_remove(0).0)
    }

    /// Each point taken, with one coordinate changed. Fronts often lie on faces of the cube, which uniform points miss.
    fn neighbours(&self, stream: &mut Stream) -> Vec<Vec<f64>> {
        let changed = |x: &Vec<f64>| {
            let mut x = x.clone();
            x[stream.below(self.space.dimension())] += 0.2 * stream.normal();
            x
        };
        self.taken.iter().map(changed).collect()
    }
}
