//! The rows to choose from, with their clusters.

use super::Coido;
use super::method::spectral_clusters;
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::input::Dataset;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::report::Point;
use talweg_core::scalar::{distance, dot, plus_scaled, ranking, sorted_by};
use talweg_perceptron::Examples;
use talweg_perceptron::split::Split;

/// Of each class, so many rows are copied, with noise of this deviation.
const ORIGINALS: usize = 3;
const COPY_NOISE: f64 = 0.05;
/// The principal components are those of at most so many rows.
const ROWS_FOR_PROJECTION: usize = 2000;

pub struct Pool {
    pub examples: Examples,
    pub test: Examples,
    /// For each example, its row in the data. Those from `real` on are copies.
    pub origins: Vec<usize>,
    pub real: usize,
    pub clusters: Vec<usize>,
    /// On the first two principal components.
    pub places: Vec<Point>,
}

fn centre(rows: &[&Vec<f64>]) -> Vec<f64> {
    rows.iter().fold(vec![0.0; rows.first().map_or(0, |row| row.len())], |sum, row| {
        plus_scaled(&sum, 1.0 / rows.len() as f64, row)
    })
}

/// Of `rows`, those nearest to the mean of their class.
fn typical(data: &Dataset, rows: &[usize]) -> Vec<usize> {
    let of_class = |class: usize| {
        let members: Vec<usize> = rows.iter().copied().filter(|&row| data.targets[row] == class as f64).collect();
        let mean = centre(&members.iter().map(|&row| &data.rows[row]).collect::<Vec<_>>());
        sorted_by(&members, |&row| distance(&data.rows[row], &mean)).into_iter().take(ORIGINALS)
    };
    (0..data.classes.len()).flat_map(of_class).collect()
}

fn projected(rows: &[Vec<f64>]) -> Vec<Point> {
    let some: Vec<&Vec<f64>> = rows.iter().step_by(rows.len().div_ceil(ROWS_FOR_PROJECTION)).collect();
    let mean = centre(&some);
    let columns: Vec<f64> =
        mean.iter().enumerate().flat_map(|(index, mean)| some.iter().map(move |row| row[index] - mean)).collect();
    let scatter = |row: &[f64]| columns.chunks(some.len()).map(|other| dot(row, other)).collect();
    let Some(spectrum) = Spectrum::of(&columns.chunks(some.len()).map(scatter).collect::<Vec<_>>()) else {
        return vec![[0.0; 2]; rows.len()];
    };
    let top: Vec<usize> = ranking(&spectrum.values).into_iter().rev().collect();
    let place = |row: &Vec<f64>| {
        [0, 1]
            .map(|axis| top.get(axis).map_or(0.0, |&mode| dot(&plus_scaled(row, -1.0, &mean), &spectrum.vectors[mode])))
    };
    rows.iter().map(place).collect()
}

impl Pool {
    pub async fn draw(lab: &Coido, executor: &dyn Executor, data: &Dataset, seed: u64) -> Result<Self> {
        let mut split: Split = lab.material.split(data, seed, &|_| false)?;
        let real = if lab.is_redundant { split.train.len().div_ceil(2) } else { split.train.len() };
        let originals = typical(&split.data, &split.train[..real]);
        split.train[real..].iter_mut().zip(originals.iter().cycle()).for_each(|(copy, &original)| *copy = original);
        let [mut examples, test] = split.examples();
        let mut stream = Stream::new(seed, "copies", &[]);
        let width = examples.widths()[0];
        let [low, high] = if lab.material.source.is_scaled() { [0.0, 1.0] } else { [f64::MIN, f64::MAX] };
        examples.inputs[real * width..]
            .iter_mut()
            .for_each(|value| *value = (*value + COPY_NOISE * stream.normal()).clamp(low, high));
        let mut pool = Self { examples, test, origins: split.train, real, clusters: vec![], places: vec![] };
        pool.clusters = spectral_clusters(executor, &pool.rows(), lab.clusters, seed).await?;
        pool.places = projected(&pool.rows());
        Ok(pool)
    }

    pub fn rows(&self) -> Vec<Vec<f64>> {
        self.examples.inputs.chunks(self.examples.widths()[0]).map(<[f64]>::to_vec).collect()
    }

    /// How many of `rows` are in each cluster.
    pub fn counts(&self, rows: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut counts = vec![0.0; self.clusters.iter().max().map_or(0, |last| last + 1)];
        rows.into_iter().for_each(|row| counts[self.clusters[row]] += 1.0);
        counts
    }

    /// The exponential of the entropy of the clusters' shares.
    pub fn coverage(&self, rows: &[usize]) -> f64 {
        let shares = self
            .counts(rows.iter().copied())
            .into_iter()
            .filter(|&count| count > 0.0)
            .map(|count| count / rows.len() as f64);
        libm::exp(-shares.map(|share| share * libm::log(share)).sum::<f64>())
    }
}
