//! The optimizer papers that are tested on perceptrons as well as on formulas.

mod comparison;
pub mod result;

talweg_lab::labs! {
    uba,
    clipped_scion,
}
