//! Menus whose options are the variants of an enum.

use talweg_core::error::{Error, Result};
use talweg_core::spec::{Choice, Param, Reader};

/// A variant, with its id in a spec and its label.
pub type Variant<T> = (T, &'static str, &'static str);

pub fn options<T>(variants: &[Variant<T>]) -> Vec<Choice> {
    variants.iter().map(|(_, id, label)| Choice::new(id, label)).collect()
}

/// The variant whose id a reader has accepted.
pub fn named<T: Copy>(variants: &[Variant<T>], id: &str) -> Result<T> {
    let found = variants.iter().find(|variant| variant.1 == id);
    found.map(|variant| variant.0).ok_or_else(|| Error::Internal("An option is missing from its menu.".into()))
}

/// The first variant is the default.
pub fn read<T: Copy>(reader: &mut Reader, param: Param, variants: &[Variant<T>]) -> Result<T> {
    let id = reader.choice(param, options(variants), variants[0].1)?;
    named(variants, &id)
}
