//! Every lab of this build.

use crate::Result;
use serde_json::{Value, json};
use talweg_core::spec::Kind;
use talweg_lab::listing::Listing;
use talweg_lab::{Catalogue, Lab};

pub use crate::{Host, Session};
pub use talweg_core::executor::Task;
pub use talweg_gpu::Devices;
pub use talweg_lab::{Blocking, Prepared};

pub const CATALOGUE: Catalogue = Catalogue(&[
    talweg_landscapes::LABS,
    talweg_methods::LABS,
    #[cfg(feature = "learning")]
    talweg_optimizers::LABS,
    #[cfg(feature = "learning")]
    talweg_networks::LABS,
    #[cfg(feature = "learning")]
    talweg_language::LABS,
]);

/// In the order of [`CATALOGUE`].
pub fn listings() -> Vec<Listing> {
    let crates = [
        talweg_landscapes::listings(),
        talweg_methods::listings(),
        #[cfg(feature = "learning")]
        talweg_optimizers::listings(),
        #[cfg(feature = "learning")]
        talweg_networks::listings(),
        #[cfg(feature = "learning")]
        talweg_language::listings(),
    ];
    crates.into_iter().flatten().collect()
}

/// Checks and completes a spec.
pub fn prepare(spec: &Value) -> Result<Prepared> {
    Prepared::new(CATALOGUE, spec)
}

/// Each lab with the parameters that its default experiment declares.
pub fn catalogue() -> Result<Value> {
    let entry = |lab: &Lab| {
        let mut parameters = prepare(&json!({"lab": lab.id}))?.controls;
        parameters.retain(|control| !matches!(control.kind, Kind::Panel { .. }));
        Ok(json!({"id": lab.id, "title": lab.title, "summary": lab.summary, "parameters": parameters}))
    };
    CATALOGUE.labs().map(entry).collect()
}
