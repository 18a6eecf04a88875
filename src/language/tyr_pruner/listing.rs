//! What the site, the manual and the TypeScript types say about the `tyr-pruner` lab.

use talweg_lab::listing::{Headline, Listing};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        studies: super::studies::studies(),
        headline: Some(Headline { paper: "Týr-the-Pruner", study: 0, claim: 0 }),
    }
}
