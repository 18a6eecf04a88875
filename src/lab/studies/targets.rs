//! Targets for what the labs of networks measure on each seed.

use super::{finals, target};
use crate::claims::{mean, quantile};
use serde_json::Value;
use talweg_core::report::Claim;
use talweg_core::text::format_significant;

/// The numbers under `key` of the method with this id.
pub fn of(result: &Value, id: &str, key: &str) -> Vec<f64> {
    let methods = result["methods"].as_array().into_iter().flatten();
    methods.map(|method| &method["method"]).position(|own| own == id).map_or(vec![], |index| finals(result, index, key))
}

/// The target that no seed's value is above `limit`.
pub fn at_most(claim: &str, values: &[f64], limit: f64, write: fn(f64) -> String) -> Claim {
    let worst = quantile(values, 1.0);
    let measured = format!("{} on average, and {} at worst.", write(mean(values)), write(worst));
    target(format!("{claim} on every seed."), measured, values.len(), worst <= limit)
}

/// The target that the mean over the seeds lies in `range`.
pub fn on_average(
    claim: &str,
    values: &[f64],
    range: impl std::ops::RangeBounds<f64>,
    write: fn(f64) -> String,
) -> Claim {
    let [low, high] = [0.0, 1.0].map(|share| write(quantile(values, share)));
    let measured = format!("{} on average, from {low} to {high}.", write(mean(values)));
    target(format!("{claim}."), measured, values.len(), mean(values).is_finite() && range.contains(&mean(values)))
}

pub fn lead(result: &Value, [own, other]: [&str; 2], key: &str) -> Vec<f64> {
    of(result, own, key).iter().zip(of(result, other, key)).map(|(own, other)| own - other).collect()
}

pub fn digits(value: f64) -> String {
    format_significant(value, 2)
}

pub fn points(share: f64) -> String {
    format!("{} points", format_significant(100.0 * share, 3))
}

/// A number for each seed, with NaN where there is none.
pub fn numbers(values: &Value) -> Vec<f64> {
    values.as_array().into_iter().flatten().map(|value| value.as_f64().unwrap_or(f64::NAN)).collect()
}

pub fn score(value: f64) -> String {
    format_significant(value, 3)
}
