//! What a lab says about itself outside a run. No wasm module links this.

use crate::Lab;
use crate::studies::Study;

pub struct Listing {
    pub lab: Lab,
    pub studies: Vec<Study>,
    /// For a paper's lab.
    pub headline: Option<Headline>,
}

/// The claim that stands for a paper on the page of claims.
pub struct Headline {
    pub paper: &'static str,
    /// An index into the lab's studies.
    pub study: usize,
    /// An index into those of that study's claims that are the paper's.
    pub claim: usize,
}
