//! The labs of papers that need no network, and the planner of experiments.

mod box_problem;
mod experiments;
pub mod planner;

talweg_lab::labs! {
    equivariance,
    rhgd,
    hessian_tradeoff,
    bayes,
    infinity_gp,
    mobo_osd,
}
