//! What the site, the manual and the TypeScript types say about the `infinity-gp` lab.

use talweg_lab::listing::{Headline, Listing};

pub(crate) fn listing() -> Listing {
    Listing {
        lab: super::LAB,
        studies: super::studies::studies(),
        headline: Some(Headline { paper: "∞-GP", study: 0, claim: 0 }),
    }
}
