//! The labs that train perceptrons.

pub mod policy;

talweg_lab::labs! {
    training,
    fsnet,
    equality_constraints,
    data_removal,
    sdpgo,
    coido,
    redit,
    repo,
    robust_alignment,
}
