//! The step that a reader has paused on: its terms in the rule's table, and its arrows and pictures.

use super::map::Scene;
use super::run::{Run, STEPS_PER_CHECKPOINT};
use super::{conditions, constrained, pictures, tables};
use talweg_core::error::Result;
use talweg_core::optim::{Inspection, OptimizerRun};
use talweg_core::report::{Arrays, Arrows, Figure, Layer, Marks, Point, Symbol};
use talweg_core::text::format_vector;
use talweg_lab::Runner;

#[derive(Default)]
pub(super) struct PausedStep {
    /// For the map.
    pub annotations: Vec<Layer>,
    /// The rule's table is among them.
    pub figures: Vec<Figure>,
    /// Whether each constraint is active there.
    pub is_active: Option<Vec<bool>>,
}

fn is_finite(point: &Point) -> bool {
    point.iter().all(|entry| entry.is_finite())
}

fn annotations(scene: &Scene, run: &Run, inspection: &Inspection) -> Vec<Layer> {
    let arrows = |directions: &[(String, Vec<f64>)], swatch| {
        let projected = directions.iter().map(|(name, vector)| (name.clone(), scene.plane.project(vector)));
        let vectors = projected.filter(|(_, vector)| is_finite(vector)).collect();
        Layer::Arrows(Arrows { from: scene.position(&inspection.from), vectors, swatch })
    };
    let points = inspection.points.iter().map(|x| scene.position(x)).filter(is_finite).collect();
    let mut layers = vec![Layer::Marks(Marks { points, symbol: Symbol::Ring, swatch: Some(run.swatch) })];
    // Under constraints, the grey arrows are those of the KKT conditions.
    if run.optimizer.constraints.is_none() {
        layers.push(arrows(&inspection.arrows, None));
    }
    layers.push(arrows(&[("step".into(), inspection.step.clone())], Some(run.swatch)));
    layers
}

fn table(step: usize, run: &Run, inspection: &Inspection, about_pictures: &str) -> Figure {
    let row = |(math, value): &(Vec<String>, Vec<f64>)| {
        let value = if value.is_empty() { String::new() } else { format_vector(value, 4) };
        tables::rule_row(math.clone(), value)
    };
    let grey = if run.optimizer.constraints.is_some() { "−∇f and each λ∇c" } else { "the rule's directions" };
    let caption = format!(
        "From x = {}. On the map, grey arrows are {grey} in proportion, and the coloured one is the step's.{about_pictures}",
        format_vector(&inspection.from, 4)
    );
    tables::rule(format!("Update t = {step}"), caption, inspection.lines.iter().map(row).collect())
}

/// Repeats the run up to `step`, since a trace does not keep the optimizer's state.
pub(super) async fn inspect(
    runner: &Runner<'_>,
    arrays: &mut Arrays,
    scene: &Scene<'_>,
    run: &Run<'_>,
    step: usize,
) -> Result<PausedStep> {
    let problem = &scene.landscape.problem;
    let mut replay = OptimizerRun::new(problem, &run.optimizer);
    while replay.t < step && replay.advance().is_some() {
        if replay.t.is_multiple_of(STEPS_PER_CHECKPOINT) {
            runner.checkpoint().await?;
        }
    }

    let mut paused = PausedStep::default();
    if let Some(constraints) = run.optimizer.constraints.as_ref().filter(|_| replay.here.loss.is_finite()) {
        let set = constraints.set();
        let kkt = constrained::kkt(problem, &set, &replay.x, replay.driver.multipliers());
        paused.annotations.push(conditions::arrows(scene, &replay.x, &kkt));
        paused.figures.push(conditions::table(run.name, &set, &replay.x, &kkt));
        paused.is_active = Some(kkt.is_active);
    }

    let Some(inspection) = Inspection::of(replay, &run.optimizer) else {
        paused.figures.push(tables::equations(run, "This run is over. Go back to an earlier step"));
        return Ok(paused);
    };
    let (layers, about_pictures) = pictures::on_map(arrays, scene, run, &inspection);
    paused.annotations.splice(0..0, layers);
    paused.annotations.extend(annotations(scene, run, &inspection));
    paused
        .figures
        .extend(inspection.line.iter().map(|line| pictures::line_search(arrays, problem, run, &inspection.from, line)));
    paused.figures.push(table(step, run, &inspection, &about_pictures));
    Ok(paused)
}
