//! The `covering` lab: the smallest radius with which n balls cover a shape, or the fewest balls of a given radius.

mod curves;
mod fewest;
pub mod input;
pub mod known;
mod listing;
pub mod method;
mod outcome;
mod plan;
pub(crate) mod result;
mod search;
mod shape;
mod solid;
mod studies;

pub(crate) use listing::listing;

use method::MOST_BALLS;
use method::baselines::Baseline;
use serde_json::json;
use shape::{Shape, Sketch};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::report::{Entry, Report};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut, expected, numbers_of};
use talweg_core::text::round_to;
use talweg_lab::paper::{self, Paper, Preset};
use talweg_lab::{Experiment, Lab, Runner};

pub const LAB: Lab = Lab {
    id: "covering",
    title: "Cover a shape with balls",
    summary: "The smallest radius with which n equal balls cover a shape, or the fewest balls of a given radius.",
    long: true,
    recorded: Some(include_str!("recorded.json")),
    read: |reader, seed| Ok(Box::new(Covering::read(reader, seed)?)),
};

const BASELINES: &[Entry<Baseline>] = &[
    Entry { id: "minimax-lloyd", title: "Minimax Lloyd", colour: 1, method: Baseline::MinimaxLloyd },
    Entry { id: "lloyd", title: "Lloyd", colour: 2, method: Baseline::Lloyd },
    Entry { id: "farthest-point", title: "Farthest point", colour: 3, method: Baseline::FarthestPoint },
];

fn presets() -> Vec<Preset> {
    vec![
        ("compare", "Smoothing against the classics", json!({})),
        (
            "sensors",
            "How many sensors for this floor?",
            json!({"shape": "floor-plan", "ask": "count", "radius": 5, "inside": true, "best_effort": true}),
        ),
        (
            "record",
            "Best effort finds hidden symmetry",
            json!({"shape": "disk", "n": 19, "best_effort": true, "restarts": 8}),
        ),
        ("solid", "A solid, with a certificate", json!({"shape": "torus", "n": 9})),
        ("draw", "Draw your own shape", json!({"shape": "drawn", "best_effort": true, "restarts": 8})),
        ("quick", "Quick", json!({"n": 5, "steps": 200, "restarts": 3})),
    ]
}

enum Question {
    /// The radius for this many balls, perhaps beginning at given centres.
    Radius(usize, Option<Vec<f64>>),
    /// The number of balls of this radius, in the body's units.
    Count(f64),
}

struct Job {
    shape: Shape,
    question: Question,
    steps: usize,
    restarts: usize,
    perturbations: usize,
    smoothing: f64,
    confined: bool,
    /// The radius that the reader has given, in the body's units.
    allowed: Option<f64>,
    /// What the budget of the polish is multiplied by, if there is one.
    effort: Option<f64>,
    baselines: Vec<Entry<Baseline>>,
    seeds: Vec<u64>,
    shrink: f64,
}

enum Covering {
    Drawing(Sketch),
    Solving(Box<Job>),
}

fn read_centres(reader: &mut Reader, shape: &Shape) -> Result<Option<Vec<f64>>> {
    let dimension = shape.body.dimension();
    let help = "Centres to measure or to begin at, as a list of points. Without them, restarts begin at random.";
    let centres = reader.value(Param::new("centres", "Centres", help).hidden(), Kind::Json, json!([]), &|value| {
        let point =
            |point| numbers_of(point).filter(|point| point.len() == dimension).map(|point| shape.to_unit(&point));
        let points: Option<Vec<Vec<f64>>> = value.as_array().and_then(|points| points.iter().map(point).collect());
        let points =
            points.ok_or_else(|| expected(&format!("a list of points with {dimension} coordinates each"), value))?;
        if points.len() > MOST_BALLS || points.iter().flatten().any(|x| x.abs() > 1e4) {
            return Err(Error::input(format!(
                "There are at most {MOST_BALLS} centres, within 10,000 widths of the shape."
            )));
        }
        Ok((points.concat(), value.clone()))
    })?;
    Ok(Some(centres).filter(|centres| !centres.is_empty()))
}

/// Also gives the radius, if that is given. Centres that are given too are measured or improved, not counted.
fn read_question(reader: &mut Reader, shape: &Shape) -> Result<(Question, Option<f64>)> {
    let given = |name| reader.peek(name).is_some() && !reader.is_leftover(name);
    let implied = [("radius", "count"), ("n", "radius")].into_iter().find(|(key, _)| given(key));
    if given("radius") && given("n") {
        return Err(
            reader.error("radius", "Give n to find the radius, or radius to find the number of balls, not both.")
        );
    } else if let Some((_, ask)) = implied {
        reader.preset["ask"] = ask.into();
        let moves_on = ask == "radius" && reader.peek("centres").is_some_and(|centres| centres[0].is_array());
        reader.forget_leftovers(if moves_on { &["ask", "centres", "steps"] } else { &["ask"] });
    }
    let asks = Choice::list(&[("radius", "the radius for n balls"), ("count", "how many balls of a radius")]);
    if reader.choice(Param::new("ask", "Find", "Which of the two questions to answer.").main(), asks, "radius")?
        == "count"
    {
        let usual = 0.8 * shape.scale * shape.body.spacing(12);
        let range = Range::POSITIVE.log_slider(round_to(usual / 2.5, 2), round_to(3.0 * usual, 2));
        let param = Param::new("radius", "Radius", "Each ball's radius, in the shape's units.").main();
        if reader.preset["shape"] != shape.name.as_str() {
            reader.preset["radius"] = serde_json::Value::Null;
        }
        let radius = reader.number(param.number(round_to(usual, 2), range))? / shape.scale;
        let placed = |centres: Vec<f64>| Question::Radius(centres.len() / shape.body.dimension(), Some(centres));
        return Ok((read_centres(reader, shape)?.map_or(Question::Count(radius), placed), Some(radius)));
    }
    let centres = read_centres(reader, shape)?;
    let placed = centres.as_ref().map(|centres| centres.len() / shape.body.dimension());
    if let Some(placed) = placed {
        reader.preset["n"] = placed.into();
        reader.forget_leftovers(&["n"]);
    }
    let param = Param::new("n", "Balls", "How many balls there are.").main();
    let balls = reader.count(param.number(10.0, Range::whole(1, MOST_BALLS).slider(1.0, 40.0)))?;
    match placed {
        Some(placed) if placed != balls => {
            Err(reader.error("n", format!("n is {balls}, but there are {placed} centres.")))
        }
        _ => Ok((Question::Radius(balls, centres), None)),
    }
}

impl Job {
    fn read(reader: &mut Reader, shape: Shape, seed: u64) -> Result<Self> {
        let (question, allowed) = read_question(reader, &shape)?;
        let param = Param::new(
            "inside",
            "Keep the centres inside",
            "Whether every centre must lie in the shape, as a sensor must.",
        );
        let confined = reader.flag(param.main(), false)?;
        let help =
            "Goes beyond the paper's method: polishes the covers by BFGS on the exact radius, and hops between basins.";
        let is_best_effort =
            reader.flag(Param::new("best_effort", "Best effort (beyond the paper)", help).main(), false)?;
        let (usual_restarts, compares) = match question {
            Question::Radius(balls, None) if shape.body.dimension() == 2 && !is_best_effort => {
                ((576 / balls).clamp(2, 48), balls <= 30)
            }
            Question::Radius(balls, None) => ((240 / balls).clamp(2, 8), balls <= 30 && !is_best_effort),
            Question::Radius(..) | Question::Count(_) => (4, false),
        };
        let baselines = match question {
            Question::Radius(..) if compares => {
                Entry::read_baselines(reader, BASELINES, &["minimax-lloyd", "lloyd", "farthest-point"], "")?
            }
            Question::Radius(..) => Entry::read_baselines(reader, BASELINES, &[], "")?,
            Question::Count(_) => vec![],
        };
        let param = Param::new("steps", "Steps", "T, the steps of one restart. With 0, the centres are only measured.");
        let fewest_steps = usize::from(matches!(question, Question::Count(_)));
        let steps = reader
            .count(param.number(1000.0, Range::whole(fewest_steps, 100_000).slider(fewest_steps as f64, 4000.0)))?;
        let param = Param::new(
            "restarts",
            "Restarts",
            "The best of this many runs is kept. There are fewer by default for many balls.",
        );
        let restarts =
            reader.count(param.number(usual_restarts as f64, Range::whole(1, 512).log_slider(1.0, 128.0)))?;
        let param = Param::new("perturbations", "Perturbations", "B, the pairs of radii behind one step.");
        let perturbations = reader.count(param.number(8.0, Range::whole(1, 128).log_slider(1.0, 64.0)))?;
        let param = Param::new(
            "smoothing",
            "Smoothing",
            "The first step's smoothing, as a share of the spacing between balls.",
        );
        let smoothing = reader.number(param.number(0.3, Range::closed(0.0005, 10.0).log_slider(0.005, 1.0)))?;
        let param = Param::new("effort", "Effort", "Multiplies the budget of best effort's polish.");
        let effort = reader.number(
            if is_best_effort { param } else { param.hidden() }
                .number(1.0, Range::closed(0.01, 100.0).log_slider(0.1, 10.0)),
        )?;
        let seeds =
            if matches!(question, Question::Count(_)) { vec![seed] } else { paper::read_seeds(reader, seed, 1)? };
        let param = Param::new(
            "shrink",
            "Shrink %",
            "Draws the balls this much smaller, in percent, to show what they then miss.",
        );
        let shrink =
            reader.number(param.shown(Prominence::Figure).number(0.0, Range::closed(0.0, 90.0).slider(0.0, 20.0)))?;

        let is_placed = matches!(question, Question::Radius(_, Some(_)));
        let placed: &[&str] = if is_placed { &["centres", "steps", "baselines", "restarts"] } else { &[] };
        for key in ["shape", "height", "drawing", "ask", "n", "best_effort"] {
            let keeps_centres = key == "best_effort";
            reader.resets(key, &[&["restarts"][..], if keeps_centres { &[] } else { placed }].concat());
        }
        reader.resets("shape", &["radius", "height"]);
        reader.resets("best_effort", &["baselines"]);
        if is_placed {
            let optimize = json!({"steps": null, "restarts": null, "baselines": []});
            reader.shortcuts.extend((steps == 0).then(|| Shortcut::new("Optimize from here", optimize)));
            let afresh = json!({"centres": null, "steps": null, "restarts": null, "baselines": null});
            reader.shortcuts.push(Shortcut::new("Start afresh", afresh));
        }
        let effort = is_best_effort.then_some(effort);
        Ok(Self {
            shape,
            question,
            steps,
            restarts,
            perturbations,
            smoothing,
            confined,
            allowed,
            effort,
            baselines,
            seeds,
            shrink: shrink / 100.0,
        })
    }
}

impl Covering {
    fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        paper::read_preset(reader, presets(), "compare")?;
        let (shape, sketch) = shape::read(reader)?;
        let job = Box::new(Job::read(reader, shape, seed)?);
        let lab = sketch.map_or(Self::Solving(job), Self::Drawing);
        reader.resets_later_keys("preset", &[]);
        Ok(lab)
    }
}

impl Experiment for Covering {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        match self {
            Self::Drawing(sketch) => Box::pin(async { Ok(plan::sketch_report(runner, sketch)) }),
            Self::Solving(job) => Box::pin(job.report(runner)),
        }
    }

    fn paper(&self) -> Option<Paper> {
        let afresh = |patch: serde_json::Value| {
            let mut whole =
                json!({"shape": "square", "centres": null, "steps": null, "best_effort": false, "ask": "radius"});
            patch.as_object().into_iter().flatten().for_each(|(key, value)| whole[key] = value.clone());
            whole
        };
        Some(Paper {
            idea: "The radius needed is set by the one worst covered point, so it is full of kinks, and moving most centres \
                   changes nothing. The method averages the radius over random nudges of all centres at once. That average \
                   is smooth, and its slope can be estimated from radii alone. The nudges shrink as the run goes on, and \
                   the best of several restarts is kept.",
            formula: &[
                "<mi>R</mi><mo stretchy=\"false\">(</mo><mi>C</mi><mo stretchy=\"false\">)</mo><mo>=</mo><munder><mo movablelimits=\"false\">max</mo><mrow><mi>y</mi><mo>∈</mo><mi>K</mi></mrow></munder><munder><mo movablelimits=\"false\">min</mo><mi>i</mi></munder><mo stretchy=\"false\">‖</mo><mi>y</mi><mo>−</mo><msub><mi>c</mi><mi>i</mi></msub><mo stretchy=\"false\">‖</mo>",
                "<mi>g</mi><mo>=</mo><mfrac><mi>D</mi><mrow><mn>2</mn><mi>δ</mi><mi>B</mi></mrow></mfrac><munder><mo>∑</mo><mi>k</mi></munder><mtext>[</mtext><mi>R</mi><mtext>(</mtext><mi>C</mi><mo>+</mo><mi>δ</mi><msub><mi>w</mi><mi>k</mi></msub><mtext>)</mtext><mo>−</mo><mi>R</mi><mtext>(</mtext><mi>C</mi><mo>−</mo><mi>δ</mi><msub><mi>w</mi><mi>k</mi></msub><mtext>)] </mtext><msub><mi>w</mi><mi>k</mi></msub>",
            ],
            citation: "A NeurIPS 2025 paper on optimal covering with n balls, OpenReview oVLNtTT2l4.",
            fidelity: "Only the paper's abstract was available, and it gives no numbers. It fixes the structure: an inner \
                       maximum, a smoothed zeroth-order search, and restarts. Every formula, the schedule and the constants \
                       are a reconstruction. The exact radius is checked against Shapely, and the certificate against SciPy. \
                       Best effort, the count of balls and keeping centres inside are our additions.",
            tries: vec![
                Shortcut::new("Take away the wide smoothing", afresh(json!({"n": 10, "smoothing": 0.02}))),
                Shortcut::new(
                    "Try 21 balls, where minimax Lloyd keeps up",
                    afresh(json!({"n": 21, "smoothing": null})),
                ),
                Shortcut::new("Cover a star", afresh(json!({"shape": "star", "n": 4, "smoothing": null}))),
            ],
        })
    }
}
