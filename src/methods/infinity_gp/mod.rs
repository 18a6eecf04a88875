//! The `infinity-gp` lab: the `bayes` lab with this paper's experiment as its defaults.

mod listing;
pub mod method;
mod studies;

pub(crate) use listing::listing;

use crate::bayes;
use talweg_lab::Lab;

pub const LAB: Lab = Lab {
    id: "infinity-gp",
    title: "∞-GP",
    summary: "Bayesian optimization with a mixture of surfaces, for rewards that crash or have heavy tails.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| bayes::read(reader, seed, LAB.id),
};
