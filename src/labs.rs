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
    talweg_fitting::LABS,
    talweg_covering::LABS,
    talweg_methods::LABS,
    #[cfg(feature = "learning")]
    talweg_optimizers::LABS,
    #[cfg(feature = "learning")]
    talweg_networks::LABS,
    #[cfg(feature = "learning")]
    talweg_language::LABS,
]);

/// The name of each crate of labs with its listings, in the order of [`CATALOGUE`].
pub fn crates() -> Vec<(&'static str, Vec<Listing>)> {
    vec![
        ("landscapes", talweg_landscapes::listings()),
        ("fitting", talweg_fitting::listings()),
        ("covering", talweg_covering::listings()),
        ("methods", talweg_methods::listings()),
        #[cfg(feature = "learning")]
        ("optimizers", talweg_optimizers::listings()),
        #[cfg(feature = "learning")]
        ("networks", talweg_networks::listings()),
        #[cfg(feature = "learning")]
        ("language", talweg_language::listings()),
    ]
}

/// In the order of their positions.
pub fn listings() -> Vec<Listing> {
    let mut listings: Vec<Listing> = crates().into_iter().flat_map(|(_, listings)| listings).collect();
    listings.sort_by_key(|listing| listing.position);
    listings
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
