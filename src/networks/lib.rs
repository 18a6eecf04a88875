//! The labs that train perceptrons.

pub mod policy;
pub mod tuning;

talweg_lab::labs! {
    compare,
    training,
    training_map,
    fsnet,
    equality_constraints,
    data_removal,
    sdpgo,
    coido,
    redit,
    repo,
    robust_alignment,
}
