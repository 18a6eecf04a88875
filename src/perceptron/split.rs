//! Examples that each seed splits anew into a part to train on and a part to test on.

use crate::Examples;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use talweg_core::error::{Error, Result};
use talweg_core::input::Dataset;
use talweg_core::random::Stream;
use talweg_core::spec::{Param, Range, Reader};
use talweg_lab::Runner;
use talweg_lab::dataset::{DATA_KEYS, Need, Sample, Source};

const USUAL_SHARE: f64 = 0.7;

pub struct Material {
    pub source: Source,
    share: f64,
}

pub struct Split {
    /// Standardised on the training rows, but for features that are only 0 or 1.
    pub data: Dataset,
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Material {
    /// `sample_share` is the share that trains by default, unless the table is the reader's own.
    pub fn read(reader: &mut Reader, samples: &[Sample], need: Need, sample_share: f64) -> Result<Self> {
        let source = Source::read(reader, samples, need)?;
        let usual = if source.is_own() { USUAL_SHARE } else { sample_share };
        let param = Param::new(
            "train_share",
            "Training share",
            "Each seed draws this share of the rows. The others are the test.",
        );
        let share = reader.number(param.number(usual, Range::closed(0.01, 0.99).slider(0.1, 0.9)))?;
        reader.resets("data", &["train_share"]);
        Ok(Self { source, share })
    }

    /// The key of a stage that reads the examples and `more` keys. A digest, since every run keeps one.
    pub fn key(runner: &Runner, more: &[&str]) -> String {
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(runner.key(DATA_KEYS));
        format!("{digest};{}{}", runner.key(&["train_share"]), runner.key(more))
    }

    pub async fn load(&self, runner: &Runner<'_>) -> Result<Arc<Dataset>> {
        runner.stage_by_key("data", Self::key(runner, &[]), async { Ok(self.source.unscaled()) }).await
    }

    /// At least two rows are left for either part.
    pub fn training_rows(&self, all: usize) -> usize {
        ((self.share * all as f64).round() as usize).clamp(2, all - 2)
    }

    /// The rows that are `favoured` train first.
    pub fn split(&self, data: &Dataset, seed: u64, favoured: &dyn Fn(usize) -> bool) -> Result<Split> {
        let order = Stream::new(seed, "split", &[]).shuffled(data.rows.len());
        let (mut train, others): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&row| favoured(row));
        train.extend(others);
        let test = train.split_off(self.training_rows(data.rows.len()));
        if train.iter().all(|&row| data.targets[row] == data.targets[train[0]]) {
            let count = train.len();
            let class = &data.classes[data.targets[train[0]] as usize];
            let message = format!(
                "The {count} training rows of seed {seed} are all of one class, “{class}”. Add rows of another."
            );
            return Err(Error::input(message).at("data"));
        }
        let mut is_training = vec![false; data.rows.len()];
        train.iter().for_each(|&row| is_training[row] = true);
        let data = if self.source.is_scaled() {
            data.clone()
        } else {
            data.clone().standardised(|row| is_training[row], true)
        };
        Ok(Split { data, train, test })
    }

    /// A row's number as a spreadsheet shows it, in which the header is 1.
    pub fn row_number(&self, data: &Dataset, row: usize) -> usize {
        let origin = data.origins.get(row).copied().unwrap_or(row);
        if let Some(table) = self.source.table() { table.row_numbers[origin] } else { origin + 2 }
    }
}

impl Split {
    /// Every row with its number, its part and its class, and then the cells that `more` gives it, in the table's order.
    pub fn listing(&self, material: Option<&Material>, more: impl Fn(usize) -> Vec<String>) -> Vec<Vec<String>> {
        let Split { data, train, test } = self;
        let number = |row: usize| material.map_or(row + 2, |material| material.row_number(data, row));
        let mut rows: Vec<(usize, usize, &str)> = [(train, "training"), (test, "test")]
            .iter()
            .flat_map(|&(rows, part)| rows.iter().map(move |&row| (number(row), row, part)))
            .collect();
        rows.sort_unstable();
        let cells = |(number, row, part): (usize, usize, &str)| {
            [vec![number.to_string(), part.into(), data.classes[data.targets[row] as usize].clone()], more(row)]
                .concat()
        };
        rows.into_iter().map(cells).collect()
    }

    /// Those to train on, and those to test on.
    pub fn examples(&self) -> [Examples; 2] {
        let all = Examples::of(&self.data);
        [&self.train, &self.test].map(|rows| all.subset(rows))
    }
}
