//! CoIDO (Yan et al., 2025): a scorer of importance and diversity chooses the rows to train on.

mod clusters;
mod picks;
mod scorer;

pub use clusters::spectral_clusters;
pub use picks::{k_center, lowest, quotas};
pub use scorer::{Balance, Coupled, Scorer, Scoring, qualities};
