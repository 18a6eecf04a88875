//! The data sets that come with the labs. `data/README.md` has the credits of the real ones.

use super::Dataset;
use crate::random::Stream;
use std::f64::consts::{PI, TAU};

const TOY_ROWS: usize = 500;

/// A file that is known to be clean, with the class in its last column.
fn parsed(text: &str, classes: &[&str], unit: f64) -> Dataset {
    let mut lines = text.lines().map(|line| line.split(','));
    let mut features: Vec<String> = lines.next().into_iter().flatten().map(String::from).collect();
    features.pop();
    let example = |cells: std::str::Split<char>| {
        let mut row: Vec<f64> = cells.filter_map(|cell| cell.parse().ok()).collect();
        let class = row.pop()?;
        Some((row.iter().map(|value| value / unit).collect::<Vec<f64>>(), class))
    };
    let (rows, targets) = lines.filter_map(example).unzip();
    Dataset { features, rows, classes: classes.iter().map(|&name| name.into()).collect(), targets }
}

/// With pixels from 0 to 1.
pub fn digits() -> Dataset {
    parsed(include_str!("../../data/digits.csv"), &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"], 16.0)
}

pub fn breast_cancer() -> Dataset {
    parsed(include_str!("../../data/breast-cancer.csv"), &["benign", "malignant"], 1.0)
}

/// Two classes in the plane. `place` gives the point of a class at a share of the way along it.
fn toy(noise: f64, place: fn(f64, f64) -> [f64; 2]) -> Dataset {
    let mut stream = Stream::new(0, "toy data", &[]);
    let example = |row: usize| {
        let class = (row % 2) as f64;
        (place(class, stream.uniform()).map(|x| x + noise * stream.normal()).to_vec(), class)
    };
    let (rows, targets) = (0..TOY_ROWS).map(example).unzip();
    Dataset { features: vec!["x".into(), "y".into()], rows, classes: vec!["blue".into(), "orange".into()], targets }
}

fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * libm::cos(angle), radius * libm::sin(angle)]
}

pub fn spirals() -> Dataset {
    toy(0.07, |class, share| polar(0.1 + 2.0 * share.sqrt(), 1.3 * TAU * share.sqrt() + PI * class))
}

pub fn moons() -> Dataset {
    toy(0.22, |class, share| {
        let ([x, y], side) = (polar(1.3, PI * share), 1.0 - 2.0 * class);
        [side * (x - 0.65), side * (y - 0.3)]
    })
}

pub fn rings() -> Dataset {
    toy(0.22, |class, share| polar(0.7 + class, TAU * share))
}
