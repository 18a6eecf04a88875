//! The shapes that users bring, as their programs really save them.

mod outline;
mod rings;
mod shape;

pub use outline::Outline;
pub use shape::read_shape;
