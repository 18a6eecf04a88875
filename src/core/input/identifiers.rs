//! Tells the numbers that identify rows from those that measure something.
//!
//! A table that is sorted by its target gives the target away through any column that counts its rows. The values
//! decide, and the name settles what they leave open: 1, 2, 3, … may be row numbers or days.

use crate::scalar::{dot, ranking, sorted_by};

const MIN_VALUES: usize = 10;
/// Keys may repeat, as a patient's does with each visit, but so few are more likely categories.
const MAX_KEYED_CATEGORIES: usize = 12;
/// Different values prove nothing unless random ones from the same range would repeat this often.
const MIN_EXPECTED_REPEATS: f64 = 5.0;
/// Values that also rise from row to row need less of that evidence.
const MIN_EXPECTED_REPEATS_IN_ORDER: f64 = 1.0;

const COUNTER_NAMES: [&str; 17] = [
    "#",
    "case",
    "experiment",
    "idx",
    "index",
    "key",
    "no",
    "nr",
    "obs",
    "order",
    "pid",
    "record",
    "row",
    "rownames",
    "run",
    "sample",
    "trial",
];
const MEASURE_WORDS: [&str; 36] = [
    "age",
    "amount",
    "area",
    "concentration",
    "cost",
    "day",
    "depth",
    "distance",
    "dose",
    "duration",
    "epoch",
    "frequency",
    "height",
    "hour",
    "income",
    "length",
    "load",
    "mass",
    "minute",
    "month",
    "population",
    "pressure",
    "price",
    "salary",
    "score",
    "second",
    "size",
    "speed",
    "temp",
    "temperature",
    "time",
    "volume",
    "wavelength",
    "week",
    "weight",
    "year",
];

/// What a column's own values and name say about whether it numbers the rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbering {
    No,
    /// Its values are all different, but look like those of a design, years or ages.
    Possible,
    /// Its values are those of a counter or a key, but may be a variable that was stepped through.
    Likely,
    /// Its name says so too.
    Certain,
}

/// The words of `PassengerId`, `patient_id` or `Unnamed: 0`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if follows_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() || character == '#' { character } else { ' ' });
        follows_lower_case = character.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn is_key_name(name: &str) -> bool {
    words(name).iter().any(|word| word == "id" || word == "unnamed")
}

/// Whether a column of this name numbers the rows, provided that its values are different whole numbers.
pub(super) fn is_counter_name(name: &str, has_header: bool) -> bool {
    let is_named = match &words(name)[..] {
        [only] => COUNTER_NAMES.contains(&only.as_str()),
        [first, last] => {
            COUNTER_NAMES.contains(&first.as_str()) && ["#", "no", "nr", "number"].contains(&last.as_str())
        }
        _ => false,
    };
    // A first column without a name is an index only if the others have names.
    is_named || is_key_name(name) || (has_header && name == "column 1")
}

fn is_measure_name(name: &str) -> bool {
    words(name).iter().any(|word| MEASURE_WORDS.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// Whether a name is that of a formula's variable, such as `x`, `t` or `x1`.
pub(super) fn is_variable_name(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'z'] | [b'x', b'0'..=b'9'])
}

/// Whether different whole numbers, in `sorted` order, are the values of a design, years or ages.
fn is_plausible_measure(sorted: &[f64]) -> bool {
    let step = sorted[1] - sorted[0];
    let is_grid = step > 1.0 && sorted.windows(2).all(|pair| pair[1] - pair[0] == step);
    let lies_in = |low: f64, high: f64| sorted[0] >= low && sorted[sorted.len() - 1] <= high;
    is_grid || lies_in(1700.0, 2100.0) || lies_in(10.0, 120.0)
}

/// `numbers` has NaN for a cell that is no number.
pub(super) fn numbering(name: &str, has_header: bool, numbers: &[f64]) -> Numbering {
    let values: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    if values.len() < MIN_VALUES || values.iter().any(|value| value.fract() != 0.0 || *value < 0.0) {
        return Numbering::No;
    }
    let sorted = sorted_by(&values, |&value| value);
    let repeats = sorted.windows(2).filter(|pair| pair[0] == pair[1]).count();
    if is_key_name(name) && values.len() - repeats > MAX_KEYED_CATEGORIES {
        return Numbering::Certain;
    }
    // A few rows may have been entered twice.
    if 40 * repeats > values.len() {
        return Numbering::No;
    }
    if is_counter_name(name, has_header) {
        return Numbering::Certain;
    }
    if is_measure_name(name) {
        return Numbering::No;
    }
    if is_plausible_measure(&sorted) {
        return if repeats == 0 { Numbering::Possible } else { Numbering::No };
    }

    // The birthday problem: n measurements from a range of r values have about n²/2r repeats.
    let low = sorted[0];
    let high = sorted[sorted.len() - 1];
    let expected_repeats = (values.len() as f64).powi(2) / (2.0 * (high - low + 1.0));
    let min_repeats = if values.is_sorted() { MIN_EXPECTED_REPEATS_IN_ORDER } else { MIN_EXPECTED_REPEATS };
    let is_counter = expected_repeats >= min_repeats && 20.0 * repeats as f64 <= expected_repeats;

    // Account numbers are too sparse for that test, but are long and all of one length.
    let digits = |value: f64| format!("{value:.0}").len();
    let min_digits = if values.is_sorted() { 5 } else { 7 };
    let is_serial = repeats == 0 && digits(low) == digits(high) && digits(low) >= min_digits;

    if is_counter || is_serial { Numbering::Likely } else { Numbering::No }
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred = |values: &[f64]| -> Vec<f64> {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| value - mean).collect()
    };
    let a = centred(a);
    let b = centred(b);
    dot(&a, &b) / (dot(&a, &a).sqrt() * dot(&b, &b).sqrt())
}

/// Whether `values` are a sample in order. Its steps vary as much as their size, which a smooth function's do not.
fn is_sorted_sample(values: &[f64]) -> bool {
    let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_monotonic = steps.iter().all(|&step| step >= 0.0) || steps.iter().all(|&step| step <= 0.0);
    let variation: f64 = steps.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
    is_monotonic && variation > 0.6 * steps.iter().sum::<f64>().abs()
}

/// Whether the quantity `target` is a function of `counter`, rather than unrelated to it or sorted along it.
pub(super) fn depends_on(target: &[f64], counter: &[f64]) -> bool {
    let has_both = |(y, x): &(&f64, &f64)| !x.is_nan() && !y.is_nan();
    let (ys, xs): (Vec<f64>, Vec<f64>) = target.iter().zip(counter).filter(has_both).unzip();
    if ys.len() < MIN_VALUES {
        return false;
    }
    let in_order: Vec<f64> = ranking(&xs).into_iter().map(|index| ys[index]).collect();

    // A trend shows in the correlation, and a wave in the autocorrelation. Chance stays within three standard errors.
    let threshold = (3.0 / (ys.len() as f64).sqrt()).min(0.7);
    let autocorrelation = correlation(&in_order[1..], &in_order[..in_order.len() - 1]);
    let is_related = correlation(&xs, &ys).abs() > threshold || autocorrelation.abs() > threshold;
    is_related && !is_sorted_sample(&in_order)
}

/// Whether the `classes` seldom change along `counter`, as in a table that was sorted by them.
pub(super) fn comes_in_blocks(classes: &[usize], counter: &[f64]) -> bool {
    let in_order: Vec<usize> = ranking(counter).into_iter().map(|row| classes[row]).collect();
    let changes = in_order.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let class_count = classes.iter().max().map_or(0, |last| last + 1);
    changes < class_count + classes.len() / 4
}
