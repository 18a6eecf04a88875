//! The `covering` lab: the smallest radius with which n balls cover a shape, or the fewest balls of a given radius.
//!
//! It is a crate of its own, so that no other lab downloads its readers and its table of coordinate systems.

mod claims;
mod count;
mod earth;
mod export;
mod figures;
pub mod input;
mod keys;
mod known;
mod length;
mod listing;
pub mod method;
mod paper;
mod placement;
mod question;
mod report;
mod requirements;
mod result;
mod search;
mod shape;
pub mod siting;
mod studies;

use figures::{sketch_figure, wall_sketch_figure};
use method::Body;
use method::baselines::Baseline;
use question::Question;
use report::drawing_report;
use requirements::WallSketch;
use search::SearchConfig;
use serde_json::Value;
use shape::{Shape, Sketch};
use siting::{Requirements, Siting};
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_lab::listing::Listing;
use talweg_lab::paper::Paper;
use talweg_lab::tries::guard_tries;
use talweg_lab::{Experiment, Lab, Runner};

pub const LABS: &[Lab] = &[LAB];

pub fn listings() -> Vec<Listing> {
    vec![listing::listing()]
}

const LAB: Lab = Lab {
    id: "covering",
    title: "Cover a shape with balls",
    summary: "The smallest radius with which n equal balls cover a shape, or the fewest balls of a given radius.",
    long: true,
    read: |reader, seed| guard_tries(reader, |reader| Ok(Box::new(CoveringLab::read(reader, seed)?))),
};

const FILE_TYPES: &str = ".geojson,.json,.svg,.kml,.wkt,.csv,.tsv,.txt";

/// Whether a value is one word from a menu, rather than the text of a file.
fn is_name(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.contains(['\n', '\r', '{', '[', '(', '<']))
}

struct Covering {
    shape: Shape,
    question: Question,
    /// The radius that the spec gives, in the body's units.
    allowed_radius: Option<f64>,
    /// Whether the centres must lie in the shape.
    confined: bool,
    /// Those that the paper's method cannot meet, if there are any.
    requirements: Option<Requirements>,
    search: SearchConfig,
    /// With best effort, the factor on the budget of the polish.
    effort: Option<f64>,
    baselines: Vec<Entry<Baseline>>,
    seeds: Vec<u64>,
    /// The share by which the balls are drawn smaller.
    shrink: f64,
}

enum CoveringLab {
    Drawing(Sketch),
    DrawingWalls(Box<Shape>, WallSketch),
    Solving(Box<Covering>),
}

impl Covering {
    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        if let (Some(requirements), Body::Flat(region), Body::Flat(exact)) =
            (&self.requirements, &self.shape.body, self.shape.exact())
        {
            return self.place_sensors(runner, &Siting { region, exact, requirements }).await;
        }
        match &self.question {
            Question::Count { radius } => self.find_count(runner, *radius).await,
            Question::Radius { balls, centres } => self.find_radius(runner, *balls, centres.as_deref()).await,
        }
    }
}

impl Experiment for CoveringLab {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        match self {
            Self::Drawing(sketch) => {
                Box::pin(async { Ok(drawing_report(runner, |arrays| sketch_figure(arrays, sketch))) })
            }
            Self::DrawingWalls(shape, walls) => {
                Box::pin(async { Ok(drawing_report(runner, |arrays| wall_sketch_figure(arrays, shape, walls))) })
            }
            Self::Solving(covering) => Box::pin(covering.report(runner)),
        }
    }

    fn paper(&self) -> Option<Paper> {
        Some(paper::paper(match self {
            Self::Solving(covering) if covering.requirements.is_some() => paper::SITES_TASK,
            Self::Solving(covering) if matches!(covering.question, Question::Count { .. }) => paper::COUNT_TASK,
            Self::DrawingWalls(..) => paper::SITES_TASK,
            _ => paper::RADIUS_TASK,
        }))
    }
}
