//! The sweep's key `precision`.

use crate::choice::{self, Variant};
use talweg_core::error::Result;
use talweg_core::kernel::Precision;
use talweg_core::spec::{Param, Reader};
use talweg_lab::backend::Preference;

const PRECISIONS: &[Variant<Option<Precision>>] = &[
    (None, "auto", "Automatic"),
    (Some(Precision::Single), "single", "Single"),
    (Some(Precision::Double), "double", "Double"),
];

/// `None` leaves the choice to the backend.
pub(super) fn read(reader: &mut Reader) -> Result<Option<Precision>> {
    let help = "Single keeps 7 digits and is about twice as fast. Double keeps 16, and needs the CPU. \
        Automatic is single for a large map that 7 digits can resolve, unless the backend is cpu.";
    let precision = choice::read(reader, Param::new("precision", "Precision", help), PRECISIONS)?;
    if precision == Some(Precision::Double) && Preference::of(reader) == Preference::Gpu {
        let message = "A GPU has no double precision. Choose single precision, or compute on the CPU.";
        return Err(reader.error("precision", message));
    }
    Ok(precision)
}
