//! DecoRemoval (Yang, Li, Tao and Shi, 2025): weights that decorrelate the features, and a head that can forget rows.

mod decorrelation;
mod extractor;
mod head;

pub use decorrelation::{Decorrelation, Dependence};
pub(super) use extractor::Extractor;
pub(super) use head::certified_epsilon;
pub use head::{Head, Loss};
