//! What the site, the manual and the TypeScript types say about the `sweep` lab.

use talweg_lab::listing::Listing;

pub(crate) fn listing() -> Listing {
    Listing { lab: super::LAB, studies: vec![], headline: None }
}
