//! What the site, the manual and the TypeScript types say about the `bayes` lab.

use talweg_lab::listing::Listing;

pub(crate) fn listing() -> Listing {
    Listing { lab: super::LAB, studies: super::studies::studies(), headline: None }
}
