//! One seed's training rows, with their features and their decorrelating weights.

use super::method::{Decorrelation, Dependence, Extractor};
use serde::Serialize;
use std::collections::BTreeSet;
use talweg_core::error::{Error, Result};
use talweg_core::input::samples;
use talweg_core::random::Stream;
use talweg_core::report::Point;
use talweg_lab::{Runner, Stage, Staged};
use talweg_perceptron::split::{LoadedData, Split};

pub(super) const DECORRELATION_STEPS: usize = 100;
pub(super) const SPURIOUS_ROWS: usize = 2000;
const SPURIOUS_TEST_ROWS: usize = 4000;

#[derive(Serialize)]
pub(super) enum RowSource {
    Spurious { r: f64 },
    Table { data: Staged<LoadedData>, hidden: usize },
}

pub(super) struct TrainingSet {
    pub seed: u64,
    is_spurious: bool,
    pub split: Split,
    extractor: Option<Extractor>,
    pub feature_names: Vec<String>,
    /// The training rows' features, each with a trailing 1.
    pub rows: Vec<Vec<f64>>,
    /// The two features that the scatter plot shows.
    pub plotted_features: [usize; 2],
    /// Zeros and ones for each head.
    pub targets: Vec<Vec<f64>>,
    pub equal_weights: Vec<f64>,
    pub decorrelation: Decorrelation,
}

#[derive(Serialize)]
pub(super) struct TrainingSetStage<'a> {
    pub source: &'a RowSource,
    /// The numbers of the rows that are listed for removal, and so must train.
    pub required_rows: &'a BTreeSet<usize>,
    pub kappa: f64,
    pub seed: u64,
}

/// The classes that have a head. Two classes need only one.
pub(super) fn head_classes(split: &Split) -> std::ops::Range<usize> {
    let classes = split.data.classes.len();
    if classes == 2 { 1..2 } else { 0..classes }
}

fn extract(extractor: Option<&Extractor>, inputs: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    match extractor {
        Some(extractor) => extractor.features(&inputs),
        None => inputs,
    }
}

impl TrainingSetStage<'_> {
    fn split(&self) -> Result<Split> {
        let split = match self.source {
            RowSource::Spurious { r } => {
                Split::without_test(samples::spurious(SPURIOUS_ROWS, *r, &mut Stream::new(self.seed, "rows", &[])))
            }
            RowSource::Table { data, .. } => {
                data.split_preferring(self.seed, &|row| self.required_rows.contains(&data.row_number(row)))?
            }
        };
        let training_numbers: BTreeSet<usize> = split.train.iter().map(|&row| split.row_numbers[row]).collect();
        if let Some(number) = self.required_rows.difference(&training_numbers).next() {
            return Err(Error::input(format!("There is no usable row {number}. The header is row 1.")).at("rows"));
        }
        Ok(split)
    }
}

impl Stage for TrainingSetStage<'_> {
    type Output = TrainingSet;

    async fn compute(&self, runner: &Runner<'_>) -> Result<TrainingSet> {
        let split = self.split()?;
        let data = &split.data;
        let inputs: Vec<Vec<f64>> = split.train.iter().map(|&row| data.rows[row].clone()).collect();
        let indicator =
            |class: usize| split.train.iter().map(|&row| f64::from(data.targets[row] == class as f64)).collect();
        let targets: Vec<Vec<f64>> = head_classes(&split).map(indicator).collect();

        let mut extractor = None;
        let mut feature_names = data.features.clone();
        if let RowSource::Table { hidden: width @ 1.., .. } = *self.source {
            extractor = Some(Extractor::train(runner, &inputs, &targets, width, self.seed).await?);
            feature_names = (1..=width).map(|unit| format!("h{unit}")).collect();
        }
        let mut rows = extract(extractor.as_ref(), inputs);
        let dependence = Dependence::random(&rows, self.seed);
        let decorrelation = dependence.decorrelate(runner, self.kappa, DECORRELATION_STEPS).await?;
        for row in &mut rows {
            row.push(1.0);
        }

        let is_continuous = |&feature: &usize| extractor.is_some() || !data.is_indicator(feature);
        let continuous: Vec<usize> = (0..feature_names.len()).filter(is_continuous).collect();
        let plotted_features = match continuous[..] {
            [first, .., last] => [first, last],
            _ => [0, feature_names.len() - 1],
        };
        Ok(TrainingSet {
            seed: self.seed,
            is_spurious: matches!(self.source, RowSource::Spurious { .. }),
            equal_weights: vec![1.0; rows.len()],
            split,
            extractor,
            feature_names,
            rows,
            plotted_features,
            targets,
            decorrelation,
        })
    }

    fn checkpoints(&self) -> usize {
        DECORRELATION_STEPS
    }
}

impl TrainingSet {
    pub fn features(&self, inputs: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        extract(self.extractor.as_ref(), inputs)
    }

    /// A training row in the scatter plot.
    pub fn point(&self, row: usize) -> Point {
        self.plotted_features.map(|feature| self.rows[row][feature])
    }

    /// A training row's number as a spreadsheet shows it.
    pub fn row_number(&self, row: usize) -> usize {
        self.split.row_numbers[self.split.train[row]]
    }

    pub fn rows_without(&self, removed: &[usize]) -> Vec<usize> {
        let mut is_kept = vec![true; self.rows.len()];
        for &row in removed {
            is_kept[row] = false;
        }
        (0..is_kept.len()).filter(|&row| is_kept[row]).collect()
    }

    pub fn random_rows(&self, count: usize) -> Vec<usize> {
        let mut rows = Stream::new(self.seed, "removed", &[]).shuffled(self.rows.len());
        rows.truncate(count);
        rows
    }

    /// The features and classes of the test. Every shift has the same random numbers.
    pub fn test_set(&self, shift: f64) -> (Vec<Vec<f64>>, Vec<f64>) {
        let stream = &mut Stream::new(self.seed, "test", &[]);
        if self.is_spurious {
            let data = samples::spurious(SPURIOUS_TEST_ROWS, shift, stream);
            return (data.rows, data.targets);
        }
        let Split { data, test, .. } = &self.split;
        let noisy = |&row: &usize| data.rows[row].iter().map(|value| value + shift * stream.normal()).collect();
        let features = self.features(test.iter().map(noisy).collect());
        (features, test.iter().map(|&row| data.targets[row]).collect())
    }
}
