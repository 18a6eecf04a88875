//! One seed's training rows, with their features and their decorrelating weights.

use super::method::{Decorrelation, Dependence, Extractor};
use serde::{Deserialize, Serialize};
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

/// What a training set takes time for.
#[derive(Serialize, Deserialize)]
pub(super) struct Learned {
    extractor: Option<Extractor>,
    decorrelation: Decorrelation,
}

#[derive(Serialize)]
pub(super) struct TrainingSetStage<'a> {
    pub learning: LearningStage<'a>,
    pub learned: &'a Staged<Learned>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct LearningStage<'a> {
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

fn training_inputs(split: &Split) -> Vec<Vec<f64>> {
    split.train.iter().map(|&row| split.data.rows[row].clone()).collect()
}

/// Zeros and ones for each head.
fn training_targets(split: &Split) -> Vec<Vec<f64>> {
    let indicator =
        |class: usize| split.train.iter().map(|&row| f64::from(split.data.targets[row] == class as f64)).collect();
    head_classes(split).map(indicator).collect()
}

impl LearningStage<'_> {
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

impl Stage for LearningStage<'_> {
    type Output = Learned;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Learned> {
        let split = self.split()?;
        let inputs = training_inputs(&split);
        let mut extractor = None;
        if let RowSource::Table { hidden: width @ 1.., .. } = *self.source {
            extractor = Some(Extractor::train(runner, &inputs, &training_targets(&split), width, self.seed).await?);
        }

        let dependence = Dependence::random(&extract(extractor.as_ref(), inputs), self.seed);
        let decorrelation = dependence.decorrelate(runner, self.kappa, DECORRELATION_STEPS).await?;
        Ok(Learned { extractor, decorrelation })
    }

    fn checkpoints(&self) -> usize {
        DECORRELATION_STEPS
    }
}

impl Stage for TrainingSetStage<'_> {
    type Output = TrainingSet;

    async fn compute(&self, _: &Runner<'_>) -> Result<TrainingSet> {
        let LearningStage { source, seed, .. } = self.learning;
        let Learned { extractor, decorrelation } = &**self.learned;
        let split = self.learning.split()?;
        let data = &split.data;

        let feature_names = match *source {
            RowSource::Table { hidden: width @ 1.., .. } => (1..=width).map(|unit| format!("h{unit}")).collect(),
            _ => data.features.clone(),
        };
        let mut rows = extract(extractor.as_ref(), training_inputs(&split));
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
            seed,
            is_spurious: matches!(source, RowSource::Spurious { .. }),
            equal_weights: vec![1.0; rows.len()],
            targets: training_targets(&split),
            split,
            extractor: extractor.clone(),
            feature_names,
            rows,
            plotted_features,
            decorrelation: decorrelation.clone(),
        })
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
