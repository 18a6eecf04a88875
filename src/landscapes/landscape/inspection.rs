//! The step that a reader has paused on: its terms in the rule's table, and its arrows on the map.

use super::map::Scene;
use super::run::{Run, STEPS_PER_CHECKPOINT};
use super::tables;
use talweg_core::error::Result;
use talweg_core::optim::{Inspection, OptimizerRun};
use talweg_core::report::{Arrows, Figure, Layer, Marks, Point, Symbol};
use talweg_core::text::format_vector;
use talweg_lab::Runner;

pub(super) struct PausedStep {
    /// For the map.
    pub annotations: Vec<Layer>,
    pub table: Figure,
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
    vec![
        Layer::Marks(Marks { points, symbol: Symbol::Ring, swatch: Some(run.swatch) }),
        arrows(&inspection.arrows, None),
        arrows(&[("step".into(), inspection.step.clone())], Some(run.swatch)),
    ]
}

fn table(step: usize, inspection: &Inspection) -> Figure {
    let row = |(math, value): &(Vec<String>, Vec<f64>)| {
        let value = if value.is_empty() { String::new() } else { format_vector(value, 4) };
        tables::rule_row(math.clone(), value)
    };
    let caption = format!(
        "From x = {}. On the map, grey arrows are the rule's directions in proportion, and the coloured one is the step's.",
        format_vector(&inspection.from, 4)
    );
    tables::rule(format!("Update t = {step}"), caption, inspection.lines.iter().map(row).collect())
}

/// Repeats the run up to `step`, since a trace does not keep the optimizer's state.
pub(super) async fn inspect(runner: &Runner<'_>, scene: &Scene<'_>, run: &Run<'_>, step: usize) -> Result<PausedStep> {
    let mut replay = OptimizerRun::new(&scene.landscape.problem, &run.optimizer);
    while replay.t < step && replay.advance().is_some() {
        if replay.t.is_multiple_of(STEPS_PER_CHECKPOINT) {
            runner.checkpoint().await?;
        }
    }

    let Some(inspection) = Inspection::of(replay, &run.optimizer) else {
        let table = tables::equations(run, "This run is over. Go back to an earlier step");
        return Ok(PausedStep { annotations: vec![], table });
    };
    Ok(PausedStep { annotations: annotations(scene, run, &inspection), table: table(step, &inspection) })
}
