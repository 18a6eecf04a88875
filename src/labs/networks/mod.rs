//! The labs that train networks. Every build knows their names; only those with Burn can read their specs.

#[cfg(feature = "learning")]
mod charts;
#[cfg(feature = "learning")]
mod coido;
#[cfg(feature = "learning")]
mod contest;
#[cfg(feature = "learning")]
mod equality;
#[cfg(feature = "learning")]
mod foarl;
#[cfg(feature = "learning")]
mod fsnet;
#[cfg(feature = "learning")]
mod language;
#[cfg(feature = "learning")]
mod policies;
#[cfg(feature = "learning")]
mod removal;
#[cfg(feature = "learning")]
mod scion;
#[cfg(feature = "learning")]
mod sdpgo;
#[cfg(feature = "learning")]
mod setup;
#[cfg(feature = "learning")]
mod split;
#[cfg(feature = "learning")]
mod training;
#[cfg(feature = "learning")]
mod trials;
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
    summary: Module::Learning
        .told("Train a small network with any optimizer and schedule, and see the landscape that it came down."),
    long: true,
    home: Module::Learning,
    read: read_with_burn!(training::Training::read),
};

pub(super) const UBA: Lab = Lab {
    id: "uba",
    title: "A schedule for a budget",
    summary: Module::Learning
        .told("The UBA schedule comes from a game against the worst curvature. Play it, then train on a budget."),
    read: read_with_burn!(uba::read),
    ..TRAINING
};

pub(super) const CLIPPED_SCION: Lab = Lab {
    id: "clipped-scion",
    title: "Clipping in any norm",
    summary: Module::Learning
        .told("Steps of a fixed length while the gradient is large, and steepest descent once it is small."),
    read: read_with_burn!(scion::read),
    ..TRAINING
};

pub(super) const FSNET: Lab = Lab {
    id: "fsnet",
    title: "Answers that are feasible",
    summary: Module::Learning.told(
        "A network answers a constrained problem, and a step that it was trained through makes the answer feasible.",
    ),
    read: read_with_burn!(fsnet::Fsnet::read),
    ..TRAINING
};

pub(super) const EQUALITY: Lab = Lab {
    id: "equality-constraints",
    title: "Constraints instead of weights",
    summary: Module::Learning
        .told("Multipliers find the weights that make a model fair, fit every class or solve an equation."),
    read: read_with_burn!(equality::read),
    ..TRAINING
};

pub(super) const DATA_REMOVAL: Lab = Lab {
    id: "data-removal",
    title: "Forget some rows",
    summary: Module::Learning
        .told("One Newton step removes rows from a model, whose weights have taken the spurious features out."),
    read: read_with_burn!(removal::Removal::read),
    ..TRAINING
};

pub(super) const SDPGO: Lab = Lab {
    id: "sdpgo",
    title: "Learn from the last batch",
    summary: Module::Learning
        .told("A network distils itself from one step ago, through the features that its gradient finds important."),
    read: read_with_burn!(sdpgo::Sdpgo::read),
    ..TRAINING
};

pub(super) const COIDO: Lab = Lab {
    id: "coido",
    title: "Choose the rows to train on",
    summary: Module::Learning
        .told("A scorer learns to balance importance against diversity, and picks a fifth of the data."),
    read: read_with_burn!(coido::Coido::read),
    ..TRAINING
};

pub(super) const REDIT: Lab = Lab {
    id: "redit",
    title: "Noise on the reward",
    summary: Module::Learning.told("GRPO learns nothing from a group of equal rewards. Does a little noise help?"),
    read: read_with_burn!(policies::redit::Redit::read),
    ..TRAINING
};

pub(super) const REPO: Lab = Lab {
    id: "repo",
    title: "Safe on every prompt",
    summary: Module::Learning
        .told("A limit on the mean cost lets safe answers pay for unsafe ones. A rectified one does not."),
    read: read_with_burn!(policies::repo::Repo::read),
    ..TRAINING
};

pub(super) const ROBUST_ALIGNMENT: Lab = Lab {
    id: "robust-alignment",
    title: "Preferences from a biased judge",
    summary: Module::Learning
        .told("A classifier says which pairs to trust, and a robust loss favours the hard ones among them."),
    read: read_with_burn!(policies::alignment::Alignment::read),
    ..TRAINING
};

pub(super) const FOARL: Lab = Lab {
    id: "foarl",
    title: "A transformer as a solver",
    summary: Module::Learning
        .told("It writes the answers to seven combinatorial problems, and learns to keep their rules."),
    read: read_with_burn!(foarl::Foarl::read),
    ..TRAINING
};

pub(super) const TYR: Lab = Lab {
    id: "tyr-pruner",
    title: "Prune a language model",
    summary: Module::Learning
        .told("A search decides how many heads and neurons each layer gives up, and nothing is trained again."),
    read: read_with_burn!(language::tyr::Tyr::read),
    ..TRAINING
};

pub(super) const WATERMARK: Lab = Lab {
    id: "learning-to-watermark",
    title: "Learn where to watermark",
    summary: Module::Learning
        .told("A small network chooses the tokens that carry a language model's mark, so the text suffers less."),
    read: read_with_burn!(language::watermark::Watermark::read),
    ..TRAINING
};
