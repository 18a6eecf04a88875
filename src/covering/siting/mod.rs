//! Chooses sites for sensors where the paper's method does not apply: among walls, around fixed sites, from a list,
//! for a share of the area, or for a multiple cover. This is set cover, on sample points of the shape.
//!
//! Coordinates and lengths are the body's.

mod assessment;
mod footprint;
pub mod reach;
mod samples;
mod search;
mod set_cover;
mod tally;
mod walls;

pub(crate) use assessment::{Assessment, CoverageCurve};
pub(crate) use footprint::footprint;
pub(crate) use samples::Samples;
pub(crate) use search::{Control, Placement, fewest_sites, shortest_range};
pub(crate) use walls::{MAX_WALLS, without_overlaps};
pub use walls::{Segment, Walls};

use crate::method::{Point, Region};
use serde::Serialize;

pub(crate) const MAX_TIMES: usize = 3;

/// What a placement must achieve, and what it may use.
#[derive(Serialize)]
pub(crate) struct Requirements {
    pub walls: Walls,
    pub fixed: Vec<Point>,
    /// The only places for new sensors. If there are none, any place in the shape will do.
    pub candidates: Vec<Point>,
    /// Of those fixed and listed sites that have one.
    #[serde(skip)]
    pub names: Vec<(Point, String)>,
    /// Of the area.
    pub share: f64,
    /// How many sensors must reach a point for it to be covered.
    pub times: usize,
    /// Between the points at which coverage is checked.
    pub spacing: f64,
}

impl Requirements {
    pub fn name_of(&self, site: Point) -> Option<&str> {
        self.names.iter().find(|(named, _)| *named == site).map(|(_, name)| name.as_str())
    }

    /// As in "covered twice".
    pub fn how_often(&self) -> &'static str {
        ["", " twice", " three times"][self.times - 1]
    }

    /// Whether discs must cover the whole shape once, which the exact radius decides without samples.
    pub fn is_exact(&self) -> bool {
        self.walls.is_transparent() && self.share == 1.0 && self.times == 1
    }

    /// Whether the paper's method can meet them.
    pub fn is_plain(&self) -> bool {
        self.is_exact() && self.fixed.is_empty() && self.candidates.is_empty()
    }
}

#[derive(Serialize)]
pub(crate) struct Siting<'a> {
    /// With few enough corners to be sampled quickly.
    pub region: &'a Region,
    /// With all of them.
    pub exact: &'a Region,
    pub requirements: &'a Requirements,
}
