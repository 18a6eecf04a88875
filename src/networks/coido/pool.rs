//! The rows to choose from, with their clusters.

use super::method::spectral_clusters;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::input::Dataset;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::report::Point;
use talweg_core::scalar::{distance, dot, plus_scaled, ranking, sorted_by};
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::Examples;
use talweg_perceptron::split::LoadedData;

/// Of each class, so many rows are copied, with noise of this deviation.
const ORIGINALS: usize = 3;
const COPY_NOISE: f64 = 0.05;
/// The principal components are those of at most so many rows.
const MAX_PCA_ROWS: usize = 2000;

#[derive(Clone, Copy, Serialize)]
pub(super) struct PoolConfig {
    /// Whether half of the pool is noisy copies.
    pub is_redundant: bool,
    pub clusters: usize,
}

pub(super) struct Pool {
    pub examples: Examples,
    pub test: Examples,
    /// For each example, its row in the data.
    pub origins: Vec<usize>,
    /// The examples from this one on are copies.
    pub first_copy: usize,
    pub clusters: Vec<usize>,
    /// The examples on their first two principal components.
    pub projections: Vec<Point>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct PoolStage<'a> {
    pub data: &'a Staged<LoadedData>,
    pub config: PoolConfig,
    pub seed: u64,
    /// The seed's index, which only names the stage.
    #[serde(skip)]
    pub repeat: u64,
}

impl PoolStage<'_> {
    pub async fn load(self, runner: &Runner<'_>) -> Result<Staged<Pool>> {
        runner.stage(&format!("pool {}", self.repeat), self).await
    }
}

impl Stage for PoolStage<'_> {
    type Output = Pool;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Pool> {
        let mut split = self.data.split(self.seed)?;
        let first_copy = if self.config.is_redundant { split.train.len().div_ceil(2) } else { split.train.len() };
        let originals = typical_rows(&split.data, &split.train[..first_copy]);
        for (copy, &original) in split.train[first_copy..].iter_mut().zip(originals.iter().cycle()) {
            *copy = original;
        }

        let [mut examples, test] = split.examples();
        let [width, _] = examples.widths();
        let [low, high] = if self.data.source().is_scaled() { [0.0, 1.0] } else { [f64::MIN, f64::MAX] };
        let mut stream = Stream::new(self.seed, "copies", &[]);
        for value in &mut examples.inputs[first_copy * width..] {
            *value = (*value + COPY_NOISE * stream.normal()).clamp(low, high);
        }

        let rows = input_rows(&examples);
        let clusters = spectral_clusters(runner, &rows, self.config.clusters, self.seed).await?;
        Ok(Pool { examples, test, origins: split.train, first_copy, clusters, projections: project(&rows) })
    }
}

fn input_rows(examples: &Examples) -> Vec<Vec<f64>> {
    let [width, _] = examples.widths();
    examples.inputs.chunks(width).map(<[f64]>::to_vec).collect()
}

fn mean_row(rows: &[&Vec<f64>], width: usize) -> Vec<f64> {
    let mut mean = vec![0.0; width];
    for row in rows {
        mean = plus_scaled(&mean, 1.0 / rows.len() as f64, row);
    }
    mean
}

/// Of `rows`, those nearest to the mean of their class.
fn typical_rows(data: &Dataset, rows: &[usize]) -> Vec<usize> {
    let mut typical = Vec::new();
    for class in 0..data.classes.len() {
        let members: Vec<usize> = rows.iter().copied().filter(|&row| data.targets[row] == class as f64).collect();
        let features: Vec<&Vec<f64>> = members.iter().map(|&row| &data.rows[row]).collect();
        let mean = mean_row(&features, data.features.len());
        let nearest_first = sorted_by(&members, |&row| distance(&data.rows[row], &mean));
        typical.extend(nearest_first.into_iter().take(ORIGINALS));
    }
    typical
}

/// Each row on the first two principal components. A component that does not exist gives 0.
fn project(rows: &[Vec<f64>]) -> Vec<Point> {
    let sample: Vec<&Vec<f64>> = rows.iter().step_by(rows.len().div_ceil(MAX_PCA_ROWS)).collect();
    let mean = mean_row(&sample, rows[0].len());
    let centred_column = |column: usize| sample.iter().map(|row| row[column] - mean[column]).collect();
    let columns: Vec<Vec<f64>> = (0..mean.len()).map(centred_column).collect();
    let scatter: Vec<Vec<f64>> = columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
    let Some(spectrum) = Spectrum::of(&scatter) else { return vec![[0.0; 2]; rows.len()] };

    let components: Vec<&Vec<f64>> =
        ranking(&spectrum.values).iter().rev().map(|&index| &spectrum.vectors[index]).collect();
    let projection = |row: &Vec<f64>| {
        let centred = plus_scaled(row, -1.0, &mean);
        [0, 1].map(|axis| components.get(axis).map_or(0.0, |component| dot(&centred, component)))
    };
    rows.iter().map(projection).collect()
}

impl Pool {
    pub fn rows(&self) -> Vec<Vec<f64>> {
        input_rows(&self.examples)
    }

    pub fn cluster_count(&self) -> usize {
        self.clusters.iter().max().map_or(0, |last| last + 1)
    }

    /// How many of `rows` are in each cluster.
    pub fn counts(&self, rows: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut counts = vec![0.0; self.cluster_count()];
        for row in rows {
            counts[self.clusters[row]] += 1.0;
        }
        counts
    }

    /// The exponential of the entropy of the clusters' shares.
    pub fn coverage(&self, rows: &[usize]) -> f64 {
        let counts = self.counts(rows.iter().copied());
        let shares = counts.iter().filter(|&&count| count > 0.0).map(|count| count / rows.len() as f64);
        let entropy = -shares.map(|share| share * libm::log(share)).sum::<f64>();
        libm::exp(entropy)
    }
}
