//! DecoRemoval (Yang, Li, Tao and Shi, 2025): weights that decorrelate the features, and a head that can forget rows.

mod decorrelation;
mod extractor;
mod head;

pub use decorrelation::{Decorrelation, Dependence};
pub use extractor::Extractor;
pub use head::{Head, Loss, certified_epsilon};
