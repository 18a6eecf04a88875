//! One seed's rows, weights and heads, and what a removal does to them.

use super::method::{Decorrelation, Dependence, Extractor, Head};
use super::{Origin, Removal, SPURIOUS_ROWS, Selection};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::input::{Dataset, samples};
use talweg_core::random::Stream;
use talweg_core::report::{Axis, Point};
use talweg_core::scalar::{arg_max, distance, dot, norm};
use talweg_lab::trials::Trials;
use talweg_perceptron::split::Split;

/// Of the weights' optimizer.
pub const STEPS: usize = 100;
const SPURIOUS_TEST_ROWS: usize = 4000;
const SHIFTS: usize = 7;
const REMOVAL_SIZES: usize = 7;

/// The weighted head, the one with equal weights, and the plain one without noise.
#[derive(Clone, Copy)]
pub enum Kind {
    Weighted,
    Certified,
    Plain,
}

pub struct Ground {
    seed: u64,
    pub split: Split,
    extractor: Option<Extractor>,
    pub features: Vec<String>,
    /// The training rows' features with a trailing 1, and their numbers.
    pub rows: Vec<Vec<f64>>,
    pub numbers: Vec<usize>,
    /// The two features that the scatter shows.
    pub shown: [usize; 2],
    /// Zeros and ones for each head.
    targets: Vec<Vec<f64>>,
    ones: Vec<f64>,
    pub decorrelation: Decorrelation,
}

/// The parameters of all heads, one after another.
type Theta = Vec<f64>;
/// For the weighted and the certified head, the step's error against the number of random rows removed.
pub type Curves = [Vec<Point>; 2];

/// A head before a removal, after the Newton step, and trained anew.
pub struct Step {
    pub before: Theta,
    pub after: Theta,
    pub retrained: Theta,
    /// ρ, the gradient that the step leaves.
    pub residual: f64,
}

pub struct Finding {
    pub removed: Vec<usize>,
    /// Of the weighted and the certified head.
    pub steps: [Step; 2],
    /// At each of [`Removal::shifts`]: after both steps, and after both kinds of training anew.
    pub accuracies: Vec<[f64; 4]>,
}

impl Step {
    /// The way left to the retrained parameters, as a share of the whole.
    pub fn error(&self) -> f64 {
        let whole = distance(&self.before, &self.retrained);
        if whole > 1e-9 * norm(&self.before) { distance(&self.after, &self.retrained) / whole } else { 0.0 }
    }
}

impl Ground {
    fn extracted(extractor: Option<&Extractor>, inputs: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        extractor.map(|extractor| extractor.features(&inputs)).unwrap_or(inputs)
    }

    pub fn features_of(&self, inputs: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        Self::extracted(self.extractor.as_ref(), inputs)
    }

    pub fn place(&self, row: usize) -> Point {
        self.shown.map(|feature| self.rows[row][feature])
    }

    fn complement(&self, removed: &[usize]) -> Vec<usize> {
        let mut stays = vec![true; self.rows.len()];
        removed.iter().for_each(|&row| stays[row] = false);
        (0..stays.len()).filter(|&row| stays[row]).collect()
    }

    fn random_rows(&self, count: usize) -> Vec<usize> {
        Stream::new(self.seed, "removed", &[]).shuffled(self.rows.len())[..count].to_vec()
    }
}

impl Removal {
    fn split(&self, data: Option<&Dataset>, seed: u64) -> Result<(Split, Vec<usize>)> {
        let (split, numbers): (Split, Vec<usize>) = match (&self.origin, data) {
            (Origin::Table(material, _), Some(data)) => {
                let is_listed = |row| matches!(&self.selection, Selection::Rows(listed) if listed.contains(&material.row_number(data, row)));
                let split = material.split(data, seed, &is_listed)?;
                let numbers = split.train.iter().map(|&row| material.row_number(data, row)).collect();
                (split, numbers)
            }
            _ => {
                let data = samples::spurious(SPURIOUS_ROWS, self.unshifted(), &mut Stream::new(seed, "rows", &[]));
                (Split { data, train: (0..SPURIOUS_ROWS).collect(), test: vec![] }, (2..SPURIOUS_ROWS + 2).collect())
            }
        };
        if let Selection::Rows(listed) = &self.selection {
            let known = std::collections::BTreeSet::from_iter(numbers.iter().copied());
            if let Some(number) = listed.difference(&known).next() {
                return Err(Error::input(format!("There is no usable row {number}. The header is row 1.")).at("rows"));
            }
        }
        Ok((split, numbers))
    }

    pub(super) async fn prepare(&self, trials: &Trials<'_>, seed: u64) -> Result<Ground> {
        let (data, hidden) = match &self.origin {
            Origin::Table(material, hidden) => (Some(material.load(trials.runner).await?), *hidden),
            Origin::Spurious(_) => (None, 0),
        };
        let (split, numbers) = self.split(data.as_deref(), seed)?;
        let data = &split.data;
        let inputs = Vec::from_iter(split.train.iter().map(|&row| split.data.rows[row].clone()));
        let is_class =
            |class: usize| split.train.iter().map(|&row| f64::from(data.targets[row] == class as f64)).collect();
        let targets: Vec<Vec<f64>> = (usize::from(data.classes.len() == 2)..data.classes.len()).map(is_class).collect();
        let extractor =
            if hidden > 0 { Some(Extractor::train(trials, &inputs, &targets, hidden, seed).await?) } else { None };
        let mut rows = Ground::extracted(extractor.as_ref(), inputs);
        let decorrelation = Dependence::random(&rows, seed).decorrelate(trials, self.kappa, STEPS).await?;
        rows.iter_mut().for_each(|row| row.push(1.0));
        let features =
            if hidden > 0 { (1..=hidden).map(|unit| format!("h{unit}")).collect() } else { data.features.clone() };
        let varied: Vec<usize> =
            (0..features.len()).filter(|&feature| hidden > 0 || !data.is_indicator(feature)).collect();
        let shown = if let [first, .., last] = varied[..] { [first, last] } else { [0, features.len() - 1] };
        Ok(Ground {
            seed,
            ones: vec![1.0; rows.len()],
            split,
            extractor,
            features,
            rows,
            numbers,
            shown,
            targets,
            decorrelation,
        })
    }

    fn heads<'a>(&self, ground: &'a Ground, kind: Kind) -> Vec<Head<'a>> {
        let weights = if matches!(kind, Kind::Weighted) { &ground.decorrelation.weights } else { &ground.ones };
        let deviation = if matches!(kind, Kind::Plain) { 0.0 } else { self.noise };
        let mut stream = Stream::new(ground.seed, "noise", &[]);
        let head = |targets: &'a Vec<f64>| {
            let b = ground.rows[0].iter().map(|_| deviation * stream.normal()).collect();
            Head { rows: &ground.rows, targets, weights, lambda: self.lambda, b, loss: self.loss }
        };
        ground.targets.iter().map(head).collect()
    }

    /// Each head's minimiser on `rows`. The `start` only saves time.
    async fn train(executor: &dyn Executor, heads: &[Head<'_>], start: &[f64], rows: &[usize]) -> Result<Theta> {
        let mut theta = Vec::new();
        for (head, start) in heads.iter().zip(start.chunks(start.len() / heads.len())) {
            theta.extend(head.fit(executor, start, rows).await?);
        }
        Ok(theta)
    }

    /// The three kinds of head on all training rows.
    pub(super) async fn fit(&self, executor: &dyn Executor, ground: &Ground) -> Result<Vec<Theta>> {
        let mut models = Vec::new();
        let zeros = vec![0.0; ground.targets.len() * ground.rows[0].len()];
        for kind in [Kind::Weighted, Kind::Certified, Kind::Plain] {
            models.push(Self::train(executor, &self.heads(ground, kind), &zeros, &ground.complement(&[])).await?);
        }
        Ok(models)
    }

    async fn step(
        &self,
        executor: &dyn Executor,
        ground: &Ground,
        (kind, models): (Kind, &[Theta]),
        removed: &[usize],
    ) -> Result<Step> {
        let heads = self.heads(ground, kind);
        let kept = ground.complement(removed);
        let before = &models[kind as usize];
        let mut after = Vec::new();
        let mut gradient = Vec::new();
        for (head, theta) in heads.iter().zip(before.chunks(ground.rows[0].len())) {
            executor.checkpoint().await?;
            let moved = head.remove(theta, removed, &kept);
            gradient.extend(head.gradient(&moved, &kept));
            after.extend(moved);
        }
        let retrained = Self::train(executor, &heads, before, &kept).await?;
        Ok(Step { before: before.clone(), after, retrained, residual: norm(&gradient) })
    }

    pub(super) async fn error_curves(
        &self,
        executor: &dyn Executor,
        ground: &Ground,
        models: &[Theta],
    ) -> Result<Curves> {
        let mut sizes: Vec<f64> = Axis::new("", [1.0, (ground.rows.len() / 2) as f64], true).samples(REMOVAL_SIZES);
        sizes.iter_mut().for_each(|size| *size = size.round());
        sizes.dedup();
        let mut curves = [vec![], vec![]];
        for size in sizes {
            for (curve, kind) in curves.iter_mut().zip([Kind::Weighted, Kind::Certified]) {
                curve.push([
                    size,
                    self.step(executor, ground, (kind, models), &ground.random_rows(size as usize)).await?.error(),
                ]);
            }
        }
        Ok(curves)
    }

    pub(super) fn unshifted(&self) -> f64 {
        if let Origin::Spurious(r) = self.origin { r } else { 0.0 }
    }

    /// From none to the spec's.
    pub(super) fn shifts(&self) -> Vec<f64> {
        Axis::new("", [self.unshifted(), self.shift], false).samples(SHIFTS)
    }

    /// The test's features and classes. Every shift has the same random numbers.
    fn test_rows(&self, ground: &Ground, shift: f64) -> (Vec<Vec<f64>>, Vec<f64>) {
        let stream = &mut Stream::new(ground.seed, "test", &[]);
        let Split { data, test, .. } = &ground.split;
        if matches!(self.origin, Origin::Spurious(_)) {
            let data = samples::spurious(SPURIOUS_TEST_ROWS, shift, stream);
            return (data.rows, data.targets);
        }
        let noisy = |&row: &usize| data.rows[row].iter().map(|value| value + shift * stream.normal()).collect();
        (ground.features_of(test.iter().map(noisy).collect()), test.iter().map(|&row| data.targets[row]).collect())
    }

    pub(super) fn classify(&self, theta: &[f64], features: &[f64]) -> usize {
        let mut outputs = theta.chunks(features.len() + 1).map(|theta| dot(theta, features) + theta[features.len()]);
        if outputs.len() == 1 {
            usize::from(outputs.any(|output| output > self.loss.threshold()))
        } else {
            arg_max(outputs)
        }
    }

    pub(super) async fn forget(&self, executor: &dyn Executor, ground: &Ground, models: &[Theta]) -> Result<Finding> {
        let all = 0..ground.rows.len();
        let is_inside =
            |row| ground.place(row).iter().zip(self.frame).all(|(at, [low, high])| (low..=high).contains(at));
        let removed: Vec<usize> = match &self.selection {
            Selection::Random(count) => ground.random_rows(*count),
            Selection::Box => all.filter(|&row| is_inside(row)).collect(),
            Selection::Rows(listed) => all.filter(|&row| listed.contains(&ground.numbers[row])).collect(),
        };
        if removed.len() == ground.rows.len() {
            return Err(Error::input("The box holds every training row, and at least one must stay.").at("box"));
        }
        let own = self.step(executor, ground, (Kind::Weighted, models), &removed).await?;
        let certified = self.step(executor, ground, (Kind::Certified, models), &removed).await?;
        let heads = self.heads(ground, Kind::Plain);
        let kept = ground.complement(&removed);
        let plain = Self::train(executor, &heads, &models[Kind::Plain as usize], &kept).await?;
        let mut accuracies = Vec::new();
        for shift in self.shifts() {
            executor.checkpoint().await?;
            let (rows, classes) = self.test_rows(ground, shift);
            accuracies.push([&own.after, &certified.after, &own.retrained, &plain].map(|theta| {
                let hits = rows.iter().zip(&classes).filter(|&(row, &class)| self.classify(theta, row) as f64 == class);
                hits.count() as f64 / rows.len() as f64
            }));
        }
        Ok(Finding { removed, steps: [own, certified], accuracies })
    }
}
