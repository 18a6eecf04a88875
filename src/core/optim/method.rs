//! The registry of optimizers.

use super::algorithm::Algorithm;
use super::constrained::{augmented, frank_wolfe, interior_point, sqp};
use super::preconditioned::{shampoo, soap};
use super::rules::{
    adadelta, adagrad, adam, ademamix, adopt, agd, cagd, clipped_gd, gd, lion, muon, nadam, prodigy, radam, rhgd,
    rmsprop, sam, schedule_free, scion, sgd,
};
use super::searches::{cma_es, descent, differential_evolution, lbfgs, nelder_mead, newton, tradeoff, trust_region};
use super::typed;
use crate::error::{Error, Result};
use crate::spec::Reader;

/// In the order of the menu. The first is the default.
pub const METHODS: &[Method] = &[
    sgd::SGD,
    sgd::MOMENTUM,
    sgd::NESTEROV,
    adagrad::ADAGRAD,
    rmsprop::RMSPROP,
    adam::ADAM,
    adam::ADAMW,
    lion::LION,
    nadam::NADAM,
    radam::RADAM,
    adopt::ADOPT,
    ademamix::ADEMAMIX,
    schedule_free::SCHEDULE_FREE_SGD,
    schedule_free::SCHEDULE_FREE_ADAMW,
    prodigy::PRODIGY,
    adadelta::ADADELTA,
    muon::MUON,
    shampoo::SHAMPOO,
    soap::SOAP,
    clipped_gd::CLIPPED_GD,
    scion::SCION,
    scion::CLIPPED_SCION,
    sam::SAM,
    gd::GD,
    agd::AGD,
    cagd::CAGD,
    rhgd::RHGD,
    descent::STEEPEST_DESCENT,
    descent::NONLINEAR_CG,
    descent::BFGS,
    trust_region::TRUST_REGION,
    newton::NEWTON,
    lbfgs::LBFGS,
    tradeoff::TRADEOFF,
    nelder_mead::NELDER_MEAD,
    cma_es::CMA_ES,
    differential_evolution::DIFFERENTIAL_EVOLUTION,
    sqp::SQP,
    interior_point::INTERIOR_POINT,
    augmented::AUGMENTED_LAGRANGIAN,
    frank_wolfe::FRANK_WOLFE,
    typed::CUSTOM,
];

/// What the papers' networks train with. A wasm module links only the methods of the lists that it uses.
pub(super) const TRAINING_METHODS: &[&Method] = &[
    &sgd::SGD.without_kernel(),
    &sgd::MOMENTUM.without_kernel(),
    &sgd::NESTEROV.without_kernel(),
    &adam::ADAM.without_kernel(),
    &adam::ADAMW.without_kernel(),
];

/// RHGD and its baselines, on the CPU.
pub const ACCELERATED_METHODS: &[&Method] =
    &[&gd::GD.without_kernel(), &agd::AGD.without_kernel(), &cagd::CAGD.without_kernel(), &rhgd::RHGD.without_kernel()];

#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub id: &'static str,
    pub title: &'static str,
    pub family: Family,
    /// Its place in the palette, the same in every figure.
    pub colour: usize,
    pub rate_unit: RateUnit,
    pub constructor: Constructor,
}

/// A wasm module links only the code that its data points to. These make entries that point to less.
impl Method {
    /// An entry for the menu alone. Choosing it is [`Error::Unavailable`].
    pub const fn without_constructor(self) -> Self {
        Self { constructor: Constructor::new(|_| Err(Error::Unavailable)), ..self }
    }

    /// An entry that only the CPU runs, and whose switches are [`Error::Unavailable`].
    pub const fn without_kernel(self) -> Self {
        Self { constructor: Constructor::new(self.constructor.read_without_kernel), ..self }
    }
}

type ReadAlgorithm = fn(&mut Reader) -> Result<Algorithm>;

/// Reads, and so declares, a method's parameters other than the rate and the schedule.
#[derive(Clone, Copy, Debug)]
pub struct Constructor {
    pub(super) read: ReadAlgorithm,
    pub(super) read_without_kernel: ReadAlgorithm,
}

impl Constructor {
    pub const fn new(read: ReadAlgorithm) -> Self {
        Self { read, read_without_kernel: read }
    }
}

/// The [`Constructor`] of a first-order rule, from the function that reads its [`RuleConfig`](super::RuleConfig).
macro_rules! rule_constructor {
    ($read:path) => {
        $crate::optim::Constructor {
            read: |reader| {
                let config = $read(reader)?;
                if $crate::optim::rules::switches::is_any_on(reader) {
                    return $crate::optim::rules::switches::algorithm(reader);
                }
                Ok($crate::optim::Algorithm::rule(config))
            },
            read_without_kernel: |reader| {
                let config = $read(reader)?;
                if $crate::optim::rules::switches::is_any_on(reader) {
                    return Err($crate::error::Error::Unavailable);
                }
                Ok($crate::optim::Algorithm::rule_without_kernel(config))
            },
        }
    };
}
pub(super) use rule_constructor;

/// The sections of the menu, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Classic,
    AdamVariant,
    SelfTuning,
    Matrix,
    Clipping,
    Accelerated,
    Textbook,
    Search,
    Constrained,
    Typed,
}

impl Family {
    /// Whether its methods branch, and so have no update rule and no kernel.
    pub fn is_search(self) -> bool {
        matches!(self, Self::Textbook | Self::Search | Self::Constrained)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Classic => "The classics",
            Self::AdamVariant => "Variants of Adam",
            Self::SelfTuning => "Without a schedule or a rate",
            Self::Matrix => "For matrices",
            Self::Clipping => "Clipping, norms and sharpness",
            Self::Accelerated => "Acceleration",
            Self::Textbook => "Line searches and trust regions (CPU)",
            Self::Constrained => "For constraints (CPU)",
            Self::Search => "Second order and gradient-free (CPU)",
            Self::Typed => "Your own",
        }
    }
}

/// What a rate measures, and so which of a landscape's two typical rates it is a multiple of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateUnit {
    /// It multiplies the gradient.
    Gradient(f64),
    /// It is about the length of a step.
    Length(f64),
    /// 1 is the full step.
    Unit,
    None,
}
