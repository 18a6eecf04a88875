//! The labs that train networks. Every build knows their names; only those with Burn can read their specs.

#[cfg(feature = "learning")]
mod contest;
#[cfg(feature = "learning")]
mod scion;
#[cfg(feature = "learning")]
mod setup;
#[cfg(feature = "learning")]
mod training;
#[cfg(feature = "learning")]
mod uba;

use super::Lab;
use crate::module::Module;

#[cfg(feature = "learning")]
macro_rules! read_with_burn {
    ($read:path) => {
        super::read_in!(Module::Learning, $read)
    };
}

#[cfg(not(feature = "learning"))]
macro_rules! read_with_burn {
    ($read:path) => {
        |_, _| super::wrong_module()
    };
}

pub(super) const TRAINING: Lab = Lab {
    id: "training",
    title: "Train a network",
    summary: "Train a small network with any optimizer and schedule, and see the landscape that it came down.",
    long: true,
    home: Module::Learning,
    read: read_with_burn!(training::Training::read),
};

pub(super) const UBA: Lab = Lab {
    id: "uba",
    title: "A schedule for a budget",
    summary: "The UBA schedule comes from a game against the worst curvature. Play it, then train on a budget.",
    read: read_with_burn!(uba::read),
    ..TRAINING
};

pub(super) const CLIPPED_SCION: Lab = Lab {
    id: "clipped-scion",
    title: "Clipping in any norm",
    summary: "Steps of a fixed length while the gradient is large, and steepest descent once it is small.",
    read: read_with_burn!(scion::read),
    ..TRAINING
};
