//! What the site, the manual and the TypeScript types say about the `covering` lab.

use talweg_lab::listing::{Headline, Listing};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        studies: super::studies::studies(),
        headline: Some(Headline { paper: "Covering with balls", study: 0, claim: 0 }),
    }
}
