//! The lab's presets, the keys of its search, and how a change of one key affects the others.

use crate::method::Body;
use crate::method::baselines::Baseline;
use crate::question::{self, Question};
use crate::requirements::{self, WallSketch};
use crate::search::SearchConfig;
use crate::shape::{self, Shape};
use crate::siting::Requirements;
use crate::{Covering, CoveringLab};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::report::Entry;
use talweg_core::spec::{Param, Prominence, Range, Reader, Shortcut};
use talweg_lab::paper::{Preset, read_preset, read_seeds};

/// With more balls than this, the baselines run only when they are asked for.
const MAX_COMPARED_BALLS: usize = 30;
/// The choice of sites does not use these.
const DESCENT_KEYS: [&str; 7] =
    ["best_effort", "baselines", "steps", "restarts", "perturbations", "smoothing", "seeds"];

const BASELINES: &[Entry<Baseline>] = &[
    Entry { id: "minimax-lloyd", title: "Minimax Lloyd", colour: 1, method: Baseline::MinimaxLloyd },
    Entry { id: "lloyd", title: "Lloyd", colour: 2, method: Baseline::Lloyd },
    Entry { id: "farthest-point", title: "Farthest point", colour: 3, method: Baseline::FarthestPoint },
];

fn presets() -> Vec<Preset> {
    vec![
        ("compare", "Smoothed descent against the baselines", json!({})),
        (
            "sensors",
            "How many sensors for this floor?",
            json!({"shape": "floor-plan", "ask": "count", "radius": 5, "inside": true, "best_effort": true}),
        ),
        (
            "office",
            "Access points in an office with walls",
            json!({"shape": "office", "ask": "count", "radius": 14, "inside": true, "walls": "lines", "through_wall": 0.4}),
        ),
        (
            "record",
            "Best effort finds a symmetric cover",
            json!({"shape": "disk", "n": 19, "best_effort": true, "restarts": 8}),
        ),
        ("solid", "A solid, with bounds on its radius", json!({"shape": "torus", "n": 9})),
        ("draw", "Draw your own shape", json!({"shape": "drawn", "best_effort": true, "restarts": 8})),
        ("quick", "Quick", json!({"n": 5, "steps": 200, "restarts": 3})),
    ]
}

/// Best effort that is only the default for a user's shape leaves the paper's comparison in place.
fn read_baselines(reader: &mut Reader, question: &Question, is_best_effort: bool) -> Result<Vec<Entry<Baseline>>> {
    let Question::Radius { balls, centres } = question else { return Ok(vec![]) };
    let asks_for_best_effort = is_best_effort && !reader.is_guessed("best_effort");
    let compares = centres.is_none() && *balls <= MAX_COMPARED_BALLS && !asks_for_best_effort;
    let default: &[&str] = if compares { &["minimax-lloyd", "lloyd", "farthest-point"] } else { &[] };
    Entry::read_baselines(reader, BASELINES, default, "")
}

fn default_restarts(question: &Question, shape: &Shape, is_best_effort: bool) -> usize {
    let Question::Radius { balls, centres: None } = question else { return 4 };
    let is_cheap = shape.body.dimension() == 2 && !is_best_effort;
    if is_cheap { (576 / balls).clamp(2, 48) } else { (240 / balls).clamp(2, 8) }
}

fn read_search(reader: &mut Reader, question: &Question, default_restarts: usize) -> Result<SearchConfig> {
    let min_steps = usize::from(matches!(question, Question::Count { .. }));
    let param = Param::new("steps", "Steps", "The steps of one restart. With 0, the centres are only measured.");
    let steps =
        reader.count(param.number(1000.0, Range::whole(min_steps, 100_000).slider(min_steps as f64, 4000.0)))?;

    let help = "The best of this many runs is kept. There are fewer by default for many balls.";
    let param = Param::new("restarts", "Restarts", help);
    let restarts = reader.count(param.number(default_restarts as f64, Range::whole(1, 512).log_slider(1.0, 128.0)))?;

    let param = Param::new(
        "perturbations",
        "Perturbations",
        "B, the random directions from which a step estimates the gradient.",
    );
    let perturbations = reader.count(param.number(8.0, Range::whole(1, 128).log_slider(1.0, 64.0)))?;

    let help = "The size of the first step's perturbations, as a share of the spacing between balls.";
    let param = Param::new("smoothing", "Smoothing", help);
    let initial_smoothing = reader.number(param.number(0.3, Range::closed(0.0005, 10.0).log_slider(0.005, 1.0)))?;

    Ok(SearchConfig { steps, restarts, perturbations, initial_smoothing })
}

fn read_effort(reader: &mut Reader, is_best_effort: bool) -> Result<Option<f64>> {
    let param = Param::new("effort", "Effort", "Multiplies the number of evaluations that best effort may use.");
    let param = if is_best_effort { param } else { param.hidden() };
    let effort = reader.number(param.number(1.0, Range::closed(0.01, 100.0).log_slider(0.1, 10.0)))?;
    Ok(is_best_effort.then_some(effort))
}

/// Given centres, and the keys that came with them, last only as long as the question that they answer.
fn declare_resets(reader: &mut Reader, has_centres: bool) {
    let keys: &[&str] = if has_centres { &["restarts", "centres", "steps", "baselines"] } else { &["restarts"] };
    for key in ["shape", "crs", "height", "ask", "n", "radius", "fixed", "candidates", "share", "times"] {
        reader.resets(key, keys);
    }
    reader.resets("drawing", &["restarts"]);
    reader.resets("shape", &["height", "sketch", "crs", "metres_per_unit"]);
    reader.resets("shape", &requirements::KEYS);
    for key in ["crs", "sketch"] {
        reader.resets(key, &["spacing"]);
    }
    reader.resets("best_effort", &["restarts", "baselines"]);
}

/// A new shape of the user's gets the best method and keeps the range. A preset gets a radius that suits it.
fn adapt_to_new_shape(reader: &mut Reader, shape: &Shape) {
    if !reader.is_leftover("shape") {
        reader.forget_leftovers(if shape.is_own { &["best_effort", "baselines"] } else { &["radius"] });
    }
}

fn add_centre_shortcuts(reader: &mut Reader, can_descend: bool) {
    if can_descend {
        let patch = json!({"steps": null, "restarts": null, "baselines": []});
        reader.shortcuts.push(Shortcut::new("Optimize from here", patch));
    }
    let patch = json!({"centres": null, "steps": null, "restarts": null, "baselines": null});
    reader.shortcuts.push(Shortcut::new("Start afresh", patch));
}

/// The number of balls includes the fixed sites, and at most all the listed ones. One that is left over is adjusted.
fn fit_balls_to_sites(reader: &mut Reader, balls: &mut usize, requirements: &Requirements) -> Result<()> {
    let fewest = requirements.fixed.len();
    let most = if requirements.candidates.is_empty() { usize::MAX } else { fewest + requirements.candidates.len() };
    let fitting = (*balls).clamp(fewest, most);
    if fitting != *balls && !reader.is_leftover("n") && !reader.is_guessed("n") {
        let cause = if *balls < fewest { "existing sites, which it includes" } else { "existing and allowed sites" };
        return Err(reader.error("n", format!("n is {balls}, but there are {fitting} {cause}.")));
    }
    *balls = fitting;
    reader.restate("n", fitting.into());
    Ok(())
}

/// The requirements, unless the paper's method can meet them, and the walls if they are being drawn.
fn read_requirements(
    reader: &mut Reader,
    shape: &Shape,
    question: &mut Question,
    has_radius: bool,
) -> Result<(Option<Requirements>, Option<WallSketch>)> {
    let Body::Flat(region) = shape.exact() else { return Ok((None, None)) };
    let (requirements, sketch) = requirements::read(reader, shape, region, shape.is_own || has_radius)?;
    if let Question::Radius { balls, centres: None } = question {
        fit_balls_to_sites(reader, balls, &requirements)?;
    }
    Ok(((!requirements.is_plain()).then_some(requirements), sketch))
}

impl Covering {
    fn read(reader: &mut Reader, shape: Shape, seed: u64) -> Result<(Self, Option<WallSketch>)> {
        adapt_to_new_shape(reader, &shape);
        let (mut question, allowed_radius) = question::read(reader, &shape)?;

        let help = "Whether every centre must lie in the shape, as a sensor must.";
        let confined = reader.flag(Param::new("inside", "Keep the centres inside", help).main(), false)?;

        let help = "Goes beyond the paper's method: polishes the covers by BFGS on the exact radius, with basin \
                    hopping. It is the default for your own shape.";
        let param = Param::new("best_effort", "Best effort (beyond the paper)", help).main();
        let is_best_effort = reader.flag(param, shape.is_own)?;
        let (requirements, wall_sketch) = read_requirements(reader, &shape, &mut question, allowed_radius.is_some())?;
        let chooses_sites = requirements.is_some();

        let baselines = read_baselines(reader, &question, is_best_effort)?;
        let search = read_search(reader, &question, default_restarts(&question, &shape, is_best_effort))?;
        let effort = read_effort(reader, is_best_effort || chooses_sites)?;
        let seeds = match question {
            Question::Radius { .. } => read_seeds(reader, seed, 1)?,
            Question::Count { .. } => vec![seed],
        };

        let help = "Draws the balls this much smaller, in percent, to show what they then miss.";
        let param = Param::new("shrink", "Shrink %", help).with_prominence(Prominence::Figure);
        let shrink = reader.number(param.number(0.0, Range::closed(0.0, 90.0).slider(0.0, 20.0)))? / 100.0;
        if chooses_sites {
            DESCENT_KEYS.into_iter().for_each(|key| reader.hide(key));
        }

        let has_centres = matches!(question, Question::Radius { centres: Some(_), .. });
        declare_resets(reader, has_centres);
        if has_centres {
            add_centre_shortcuts(reader, search.steps == 0 && !chooses_sites);
        }
        let covering =
            Self { shape, question, allowed_radius, confined, requirements, search, effort, baselines, seeds, shrink };
        Ok((covering, wall_sketch))
    }
}

impl CoveringLab {
    pub(crate) fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        read_preset(reader, presets(), "compare")?;
        let (shape, sketch) = shape::read(reader)?;
        // The other keys are read during drawing too, so that they keep their values.
        let (covering, wall_sketch) = Covering::read(reader, shape, seed)?;
        reader.resets_later_keys("preset", &[]);
        Ok(match (sketch, wall_sketch) {
            (Some(sketch), _) => Self::Drawing(sketch),
            (None, Some(walls)) => Self::DrawingWalls(Box::new(covering.shape), walls),
            (None, None) => Self::Solving(Box::new(covering)),
        })
    }
}
