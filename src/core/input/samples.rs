//! The data sets that come with the labs. `data/README.md` has the credits of the real ones.

use super::{DataFrame, Dataset, Roles, Scaling, Selection, Table};
use crate::error::Result;
use crate::random::Stream;
use std::f64::consts::{PI, TAU};

const TOY_ROWS: usize = 500;

/// A file that is known to be clean, with the class in its last column.
fn parsed(text: &str, classes: &[&str], scale: f64) -> Dataset {
    let mut lines = text.lines().map(|line| line.split(','));
    let mut features: Vec<String> = lines.next().into_iter().flatten().map(String::from).collect();
    features.pop();
    let example = |cells: std::str::Split<char>| {
        let mut row: Vec<f64> = cells.filter_map(|cell| cell.parse().ok()).collect();
        let class = row.pop()?;
        Some((row.iter().map(|value| value / scale).collect::<Vec<f64>>(), class))
    };
    let (rows, targets) = lines.filter_map(example).unzip();
    Dataset {
        scalings: vec![Scaling { mean: 0.0, scale }; features.len()],
        features,
        rows,
        classes: classes.iter().map(|&name| name.into()).collect(),
        targets,
        ..Dataset::default()
    }
}

/// With pixels from 0 to 1.
pub fn digits() -> Dataset {
    parsed(include_str!("../../../data/digits.csv"), &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"], 16.0)
}

pub fn breast_cancer() -> Dataset {
    parsed(include_str!("../../../data/breast-cancer.csv"), &["benign", "malignant"], 1.0)
}

/// Whether a digit is at least 5.
pub fn high_digits() -> Dataset {
    let digits = digits();
    let targets = digits.targets.iter().map(|&digit| f64::from(digit >= 5.0)).collect();
    Dataset { classes: vec!["0 to 4".into(), "5 to 9".into()], targets, ..digits }
}

/// With log(1 + v) for the two capital columns. Its groups are sex by White or other.
pub fn adult() -> Dataset {
    // No input reaches this: the file is part of the program.
    read_adult().unwrap_or_else(|error| panic!("data/adult.csv: {error}"))
}

fn read_adult() -> Result<Dataset> {
    let frame = DataFrame::new(Table::parse(include_str!("../../../data/adult.csv"), &[])?);
    let table = &frame.table;
    let target = table.names.len() - 1;
    let roles = Roles { target, inputs: (0..target).collect(), groups: vec![], has_classes: true };
    let mut data = Selection::new(&frame, roles)?.dataset(&frame);
    data.classes = vec!["up to 50k".into(), "over 50k".into()];

    for (feature, name) in data.features.iter().enumerate() {
        if name.starts_with("capital") {
            for row in &mut data.rows {
                row[feature] = libm::log1p(row[feature]);
            }
        }
    }

    let race_column = table.column("race")?;
    let sex_column = table.column("sex")?;
    let mut keys = Vec::new();
    for &row in &data.origins {
        let race = if table.rows[row][race_column] == "White" { "White" } else { "other" };
        let sex = if table.rows[row][sex_column] == "Male" { "men" } else { "women" };
        keys.push(vec![race.to_string(), sex.to_string()]);
    }
    data.group_by(&keys, |row| keys[row].join(" "));
    Ok(data)
}

/// Four stable features s₁…s₄, and a spurious one, v, whose correlation with their effect is `r`.
pub fn spurious(count: usize, r: f64, stream: &mut Stream) -> Dataset {
    let example = |_| {
        let [s1, s2, s3, s4, label_noise, feature_noise] = [(); 6].map(|()| stream.normal());
        let effect = s1 + s2 + 0.7 * (s3 * s3 - 1.0);
        let v = r * effect / 2.98_f64.sqrt() + (1.0 - r * r).sqrt() * feature_noise;
        (vec![s1, s2, s3, s4, v], f64::from(effect + 0.3 * label_noise > 0.0))
    };
    let (rows, targets) = (0..count).map(example).unzip();
    let features = ["s₁", "s₂", "s₃", "s₄", "v"].map(String::from).to_vec();
    Dataset { features, rows, classes: vec!["no".into(), "yes".into()], targets, ..Dataset::default() }
}

/// Two classes in the plane. `curve` gives a class's point for a parameter from 0 to 1.
fn toy(noise: f64, curve: fn(f64, f64) -> [f64; 2]) -> Dataset {
    let mut stream = Stream::new(0, "toy data", &[]);
    let example = |row: usize| {
        let class = (row % 2) as f64;
        (curve(class, stream.uniform()).map(|x| x + noise * stream.normal()).to_vec(), class)
    };
    let (rows, targets) = (0..TOY_ROWS).map(example).unzip();
    Dataset {
        features: vec!["x".into(), "y".into()],
        rows,
        classes: vec!["blue".into(), "orange".into()],
        targets,
        ..Dataset::default()
    }
}

/// Chebyshev's polynomial of degree 5. All but every fifth row are 20 even points from −1 to 1.
pub fn chebyshev() -> Dataset {
    let x = |row: usize| {
        let place = if row % 5 == 4 { (row - row / 5) as f64 - 2.5 } else { (row - row / 5) as f64 };
        2.0 * place / 19.0 - 1.0
    };
    let polynomial = |x: f64| 16.0 * x.powi(5) - 20.0 * x.powi(3) + 5.0 * x;
    let (rows, targets) = (0..25).map(x).map(|x| (vec![x], polynomial(x))).unzip();
    Dataset { features: vec!["x".into()], rows, targets, ..Dataset::default() }
}

/// Standard normal inputs and targets. Four fifths of the rows are as many as an n-n-1 network has weights.
pub fn noise(n: usize) -> Dataset {
    let mut stream = Stream::new(0, "noise data", &[]);
    let example = |_| (Vec::from_iter((0..n).map(|_| stream.normal())), stream.normal());
    let (rows, targets) = (0..n * (n + 1) * 5 / 4).map(example).unzip();
    let features = (1..=n).map(|index| format!("x{index}")).collect();
    Dataset { features, rows, targets, ..Dataset::default() }
}

/// a + b modulo 23, for all pairs in a random order. Both terms are one-hot.
pub fn modular_addition() -> Dataset {
    const P: usize = 23;
    let example = |pair: usize| {
        let [a, b] = [pair / P, pair % P];
        let row = Vec::from_iter((0..2 * P).map(|feature| f64::from(feature == a || feature == P + b)));
        (row, ((a + b) % P) as f64)
    };
    let (rows, targets) = Stream::new(0, "pairs", &[]).shuffled(P * P).into_iter().map(example).unzip();
    let features = ["a", "b"].iter().flat_map(|term| (0..P).map(move |value| format!("{term} = {value}"))).collect();
    let classes = (0..P).map(|sum| sum.to_string()).collect();
    Dataset { features, rows, classes, targets, ..Dataset::default() }
}

fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * libm::cos(angle), radius * libm::sin(angle)]
}

pub fn spirals() -> Dataset {
    toy(0.07, |class, t| polar(0.1 + 2.0 * t.sqrt(), 1.3 * TAU * t.sqrt() + PI * class))
}

pub fn moons() -> Dataset {
    toy(0.22, |class, t| {
        let [x, y] = polar(1.3, PI * t);
        let side = 1.0 - 2.0 * class;
        [side * (x - 0.65), side * (y - 0.3)]
    })
}

pub fn rings() -> Dataset {
    toy(0.22, |class, t| polar(0.7 + class, TAU * t))
}
