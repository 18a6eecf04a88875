//! CoIDO (Yan et al., 2025): a scorer of importance and diversity chooses the rows to train on.

mod clusters;
mod loss;
mod scorer;
mod selection;

pub use clusters::spectral_clusters;
pub use loss::{Balance, CoupledLoss};
pub use scorer::{Scorer, Scoring};
pub use selection::{k_center, lowest, quotas};
