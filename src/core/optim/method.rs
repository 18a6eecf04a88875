//! The registry of optimizers.

use super::algorithm::Algorithm;
use super::rules::{adagrad, adam, agd, cagd, clipped_gd, gd, lion, rhgd, rmsprop, scion, sgd};
use super::searches::{cma_es, lbfgs, nelder_mead, newton, tradeoff};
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
    clipped_gd::CLIPPED_GD,
    scion::SCION,
    scion::CLIPPED_SCION,
    gd::GD,
    agd::AGD,
    cagd::CAGD,
    rhgd::RHGD,
    newton::NEWTON,
    lbfgs::LBFGS,
    tradeoff::TRADEOFF,
    nelder_mead::NELDER_MEAD,
    cma_es::CMA_ES,
    typed::CUSTOM,
];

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

    /// An entry that only the CPU runs.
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
    /// For a method that only the CPU runs.
    pub const fn new(read: ReadAlgorithm) -> Self {
        Self { read, read_without_kernel: read }
    }
}

/// The [`Constructor`] of a first-order rule, from the function that reads its [`RuleConfig`](super::RuleConfig).
macro_rules! rule_constructor {
    ($read:path) => {
        $crate::optim::Constructor {
            read: |reader| $read(reader).map($crate::optim::Algorithm::rule),
            read_without_kernel: |reader| $read(reader).map($crate::optim::Algorithm::rule_without_kernel),
        }
    };
}
pub(super) use rule_constructor;

/// The sections of the menu, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Classic,
    Clipping,
    Accelerated,
    Search,
    Typed,
}

impl Family {
    pub fn title(self) -> &'static str {
        match self {
            Self::Classic => "Deep learning",
            Self::Clipping => "Clipping and norms",
            Self::Accelerated => "Acceleration",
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
