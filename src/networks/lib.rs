//! The labs that train perceptrons.

pub mod policy;

talweg_lab::labs! {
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
