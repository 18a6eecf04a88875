//! Curve fitting. It is a crate of its own, so that no other lab downloads it.

talweg_lab::labs! {
    fit,
}
