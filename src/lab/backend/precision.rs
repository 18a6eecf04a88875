//! Where single precision is good enough, and what a report says about the precision that ran.

use super::{ASKED, Preference};
use crate::choice::{self, Variant};
use talweg_core::error::Result;
use talweg_core::kernel::{Grid, Precision};
use talweg_core::optim::{Ensemble, Reason, output};
use talweg_core::report::Backend;
use talweg_core::spec::{Param, Reader};

/// Neighbouring cells closer than this, relative to their size, blur together in single precision.
const FINEST_SINGLE_SPACING: f64 = 2e-6;
/// The cells times steps from which `auto` takes single precision on the CPU. Below, double takes milliseconds.
const WORK_FOR_SINGLE: usize = 1 << 20;

const PRECISIONS: &[Variant<Option<Precision>>] = &[
    (None, "auto", "Automatic"),
    (Some(Precision::Single), "single", "Single"),
    (Some(Precision::Double), "double", "Double"),
];

/// A map's key `precision`. `None` leaves the choice to the lab.
pub fn read_precision(reader: &mut Reader, help: &str) -> Result<Option<Precision>> {
    let precision = choice::read(reader, Param::new("precision", "Precision", help), PRECISIONS)?;
    if precision == Some(Precision::Double) && Preference::of(reader) == Preference::Gpu {
        let message = "A GPU has no double precision. Choose single precision, or compute on the CPU.";
        return Err(reader.error("precision", message));
    }
    Ok(precision)
}

/// The precision of a grid's cells.
#[derive(Clone, Debug)]
pub struct PrecisionUsed {
    pub precision: Precision,
    /// It completes "because …".
    pub reason: String,
    /// If the spec asks for single precision, why that is a bad idea or was not possible.
    pub warning: Option<String>,
}

impl PrecisionUsed {
    pub fn new(precision: Precision, reason: &str) -> Self {
        Self { precision, reason: reason.into(), warning: None }
    }

    /// Double precision, where single is not possible for `reason`.
    pub(super) fn denied(wanted: Option<Precision>, reason: &str) -> Self {
        let warning = format!("The spec asks for single precision, but {reason}. It ran in double precision.");
        Self { warning: (wanted == Some(Precision::Single)).then_some(warning), ..Self::new(Precision::Double, reason) }
    }

    /// The precision for a kernel on `backend`. This goes by size, never by a timing.
    pub(super) fn choose(
        wanted: Option<Precision>,
        preference: Preference,
        backend: Backend,
        objection: Option<Objection>,
        grid: &Grid,
    ) -> Self {
        let is_large = grid.cells().saturating_mul(grid.steps) >= WORK_FOR_SINGLE;
        match (wanted, preference, objection) {
            (Some(Precision::Single), ..) => {
                Self { warning: objection.map(Objection::warning), ..Self::new(Precision::Single, ASKED) }
            }
            (Some(Precision::Double), ..) => Self::new(Precision::Double, ASKED),
            _ if backend == Backend::Gpu => Self::new(Precision::Single, "a GPU has no other"),
            (_, Preference::Cpu | Preference::Gpu, _) => Self::new(Precision::Double, "that is the CPU's default"),
            (.., Some(objection)) => Self::new(Precision::Double, objection.reason()),
            _ if is_large => Self::new(Precision::Single, "that is faster for so many runs"),
            _ => Self::new(Precision::Double, "the work is small"),
        }
    }
}

/// Why single precision would not do.
#[derive(Clone, Copy)]
pub(super) enum Objection {
    TooFine,
    ComparesLosses,
}

fn is_too_fine(axis: &[f64]) -> bool {
    let spacing = (axis[axis.len() - 1] - axis[0]).abs() / axis.len() as f64;
    let size = axis[0].abs().max(axis[axis.len() - 1].abs());
    spacing > 0.0 && (spacing < FINEST_SINGLE_SPACING * size || !(1e-15..1e15).contains(&size))
}

impl Objection {
    pub fn of_grid(grid: &Grid) -> Option<Self> {
        (is_too_fine(&grid.columns) || is_too_fine(&grid.rows)).then_some(Self::TooFine)
    }

    pub fn of_ensemble(ensemble: &Ensemble, grid: &Grid) -> Option<Self> {
        Self::of_grid(grid).or(ensemble.optimizer.compares_losses().then_some(Self::ComparesLosses))
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::TooFine => "this view needs double precision",
            Self::ComparesLosses => "comparing losses needs double precision",
        }
    }

    /// For a spec that insists.
    pub fn warning(self) -> String {
        let harm = match self {
            Self::TooFine => "Single precision cannot resolve these axes, so neighbouring cells may blur together",
            Self::ComparesLosses => {
                "This optimizer compares losses, which single precision may round to the same number"
            }
        };
        format!("{harm}. Set precision to auto or double.")
    }
}

/// Whether a run may have overflowed, or underflowed into a logarithm or a divisor, where `f64` would not have.
pub(super) fn is_beyond_single_precision(cell: &[f64]) -> bool {
    let size = cell[output::LOSS].abs();
    match Reason::from_code(cell[output::STOP]) {
        Reason::Undefined => true,
        Reason::Budget => size.is_nan() || size > 1e15,
        _ => !size.is_finite(),
    }
}
