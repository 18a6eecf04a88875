//! The next batch for a table, with pictures of what its model has learned.

use super::{EXAMPLE, Experiments};
use crate::bayes::input_axis;
use crate::bayes::result::{BayesBest, BayesEvaluation, BayesResult};
use crate::bayes::slicer::Lens;
use crate::mobo_osd::fronts::Fronts;
use crate::mobo_osd::method::{Undominated, front_of};
use crate::mobo_osd::result::{MoboPoint, MoboResult};
use crate::planner::options::Method;
use crate::planner::{Planner, Suggestion};
use serde_json::json;
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Body, Figure, Form, Layer, Point, Report, Tint};
use talweg_core::scalar::arg_max;
use talweg_core::spec::Shortcut;
use talweg_core::text::{format_exact, format_significant};
use talweg_lab::Runner;
use talweg_lab::charts::{axis_around, counted, curve, plot, row, swatch, table};
use talweg_lab::offload::Offload;

const PLAN_KEYS: &[&str] = &[
    "data",
    "inputs",
    "outcomes",
    "goal",
    "bounds",
    "log",
    "whole",
    "batch",
    "method",
    "reference",
    "kernel",
    "noisy",
    "initial",
    "seed",
    "backend",
];
const NEXT: Tint = Tint::Colour(1);

struct Plan {
    planner: Planner,
    suggestions: Vec<Suggestion>,
}

/// `value` to the second significant digit of its deviation.
fn as_far_as_known(value: f64, sd: f64) -> String {
    format_significant(
        value,
        (libm::log10(value.abs()).floor() - libm::log10(sd).floor() + 2.0).clamp(1.0, 8.0).max(1.0) as usize,
    )
}

impl Experiments {
    fn outcome_names(&self) -> Vec<String> {
        self.columns.outcomes.iter().map(|&column| self.table.names[column].clone()).collect()
    }

    async fn plan(&self, offload: &Offload<'_>) -> Result<Plan> {
        let mut planner = Planner::with(self.options.clone());
        // Results come first, since each would cancel an experiment under way at the same point.
        self.runs.iter().filter_map(|run| Some((&run.x, run.y.as_ref()?))).try_for_each(|(x, y)| planner.tell(x, y))?;
        self.runs.iter().filter(|run| run.y.is_none()).try_for_each(|run| planner.expect(&run.x))?;
        let suggestions = planner.ask_through(offload, self.batch).await?;
        Ok(Plan { planner, suggestions })
    }

    fn suggestions(&self, Plan { planner, suggestions }: &Plan) -> Figure {
        let mut columns: Vec<String> = self.columns.space.0.iter().map(|input| input.name.clone()).collect();
        let predicted = self.outcome_names().into_iter().take(planner.models().len());
        columns.extend(predicted.flat_map(|name| [format!("predicted {name}"), format!("± sd of {name}")]));
        let cells = |Suggestion { x, predicted, sd }: &Suggestion| {
            let forecasts = predicted
                .iter()
                .zip(sd)
                .flat_map(|(&mean, &sd)| [as_far_as_known(mean, sd), format_significant(sd, 2)]);
            row(None, x.iter().map(|&value| format_exact(value)).chain(forecasts).collect())
        };
        let results = planner.observations().len();
        let caption = match planner.models().is_empty() {
            true if results < self.options.initial => {
                format!(
                    "These fill the space evenly. A model takes over at {} results, and there are {results}.",
                    self.options.initial
                )
            }
            true => "This method has no model, and so no predictions.".into(),
            false => format!(
                "From a model of {}. The true value is within two deviations about 19 times in 20, if the model is right.",
                counted(results, "result")
            ),
        };
        let is_reconstruction = match self.options.method {
            Method::One(strategy) => strategy.is_mixture(),
            Method::Several(method) => method.has_lines(),
        };
        let caption = caption
            + if is_reconstruction { " The method is a reconstruction from a summary of its paper." } else { "" };
        let mut rows = self.table.with_header();
        for Suggestion { x, .. } in suggestions {
            let input = |column| self.columns.inputs.iter().position(|&input| input == column);
            rows.push(
                (0..self.table.names.len())
                    .map(|column| input(column).map_or(String::new(), |index| format_exact(x[index])))
                    .collect(),
            );
        }
        let aim = |(name, &sign): (String, &f64)| format!("{} {name}", if sign < 0.0 { "raise" } else { "lower" });
        let aims: Vec<String> = self.outcome_names().into_iter().zip(&self.columns.signs).map(aim).collect();
        let title = format!("Run these next, to {}", aims.join(" and "));
        let shortcuts =
            vec![Shortcut::new("Add these to the table", json!({"data": talweg_core::input::Table::write(&rows)}))];
        Figure { shortcuts, ..table("suggestions", &title, caption, &columns, suggestions.iter().map(cells).collect()) }
    }

    fn sheet(&self, is_example: bool) -> Figure {
        let caption = match is_example {
            true => "These results are made up. Drop or paste your own table here, or type over them.",
            false => "Type each result into its cell. The table is kept in this browser, and goes nowhere else.",
        };
        let rows = self.table.rows.iter().map(|cells| row(None, cells.clone())).collect();
        Figure { control: Some("data"), ..table("table", "Your experiments", caption, &self.table.names, rows) }
    }

    /// Each result in the order of the table, with the best so far.
    fn progress(&self, arrays: &mut Arrays, planner: &Planner) -> Figure {
        let name = &self.outcome_names()[0];
        let sign = self.columns.signs[0];
        let results: Vec<Point> =
            planner.observations().iter().enumerate().map(|(index, told)| [index as f64 + 1.0, told.y[0]]).collect();
        let record = |best: &mut f64, &[index, value]: &Point| {
            let before = std::mem::replace(best, sign * (sign * *best).min(sign * value));
            Some([[index, before], [index, *best]])
        };
        let stairs: Vec<Point> = results.iter().scan(results[0][1], record).flatten().collect();
        let layers = vec![
            curve(arrays, "best so far", swatch(0), &stairs),
            arrays.shapes(&results, Form::Dots(2.6), Tint::Ink).named("results").into(),
        ];
        let axes = [
            axis_around("experiment", results.iter().map(|point| point[0]), 0.05),
            axis_around(name, results.iter().map(|point| point[1]), 0.12),
        ];
        Figure::new("progress", "Progress", "", Body::Plot(plot(axes, 1.8, layers))).aside()
    }

    fn trade_offs(&self, arrays: &mut Arrays, Plan { planner, suggestions }: &Plan) -> Vec<Figure> {
        let results: Vec<Vec<f64>> = planner.observations().iter().map(|told| told.y.clone()).collect();
        let predicted: Vec<Vec<f64>> =
            suggestions.iter().map(|next| next.predicted.clone()).filter(|values| !values.is_empty()).collect();
        let count = self.columns.signs.len();
        let reference = planner.reference();
        let held = [&results[..], &predicted, std::slice::from_ref(&reference)].concat();
        let fronts = Fronts::around(&self.outcome_names(), &self.columns.signs, &held, (0..count.min(3)).collect());
        let mut layers: Vec<Layer> = fronts.dominated(arrays, &results, &reference).into_iter().collect();
        layers.extend(fronts.points(arrays, &results));
        layers.push(fronts.dots(arrays, &predicted, Form::Crosses, NEXT).named("next, as predicted").into());
        let front = Figure::new(
            "front",
            "Trade-offs",
            "No result beats one on the front in every outcome.",
            fronts.body(layers),
        );
        [front.aside()].into_iter().chain((count > 2).then(|| fronts.parallel(arrays, &results))).collect()
    }

    /// The model of one outcome around the result where that is best.
    async fn model(
        &self,
        arrays: &mut Arrays,
        offload: &Offload<'_>,
        Plan { planner, suggestions }: &Plan,
    ) -> Result<Vec<Figure>> {
        let Some((gp, standard)) = planner.models().get(self.focus) else { return Ok(vec![]) };
        let space = &self.columns.space;
        let told = planner.observations();
        let name = &self.outcome_names()[self.focus];
        let sign = self.columns.signs[self.focus];
        let through = space.snap(&space.to_unit(&told[arg_max(told.iter().map(|told| -sign * told.y[self.focus]))].x));
        let lens = Lens { executor: offload, space, outcome: name, standard: *standard, through: &through };
        let [across, up] = self.plane;
        let place = |x: &[f64], outcomes: &[f64]| [x[across], if x.len() == 1 { outcomes[self.focus] } else { x[up] }];
        let results: Vec<Point> = told.iter().map(|told| place(&told.x, &told.y)).collect();
        let next: Vec<Point> = suggestions.iter().map(|next| place(&next.x, &next.predicted)).collect();
        let (mut picture, caption) = if space.dimension() == 1 {
            let profile = lens.profile(gp, 0, 200).await?;
            let values = profile.ends().into_flattened().into_iter().chain(results.iter().map(|point| point[1]));
            let axes = [input_axis(&space.0[0]), axis_around(name, values, 0.06)];
            (plot(axes, 1.4, profile.layers(arrays, "", 0).to_vec()), "The band holds 95%.")
        } else {
            let means =
                lens.forecasts(gp, &lens.grid(self.plane, 40)).await?.iter().map(|forecast| forecast.mean).collect();
            let caption =
                "Better is stronger in colour. Other inputs are held at the best result, here and in the slices.";
            (lens.map(arrays, self.plane, means, (name, Tint::Terrain, sign < 0.0)), caption)
        };
        picture.layers.push(arrays.shapes(&results, Form::Dots(2.8), Tint::Ink).named("results").into());
        picture.layers.push(arrays.shapes(&next, Form::Crosses, NEXT).named("next").into());
        let map = Figure::new("posterior", format!("Predicted {name}"), caption, Body::Plot(picture));
        let slices = if space.dimension() > 1 { lens.slices(arrays, gp).await? } else { vec![] };
        Ok([vec![map.aside().with_toolbar(&["show", "across", "up"])], slices].concat())
    }

    fn set_result(&self, report: &mut Report, Plan { planner, suggestions }: &Plan) -> Result<()> {
        let told = planner.observations();
        let losses = planner.losses();
        if self.columns.signs.len() == 1 {
            let best = told.get(arg_max(losses.iter().map(|loss| -loss[0])));
            report.set_result(&BayesResult {
                best: best.map(|told| BayesBest { x: told.x.clone(), value: told.y[0], measured: None }),
                history: told
                    .iter()
                    .map(|told| BayesEvaluation { x: told.x.clone(), value: told.y[0], true_value: None })
                    .collect(),
                suggestions: suggestions.clone(),
                optimum: None,
                methods: None,
            });
            return Ok(());
        }
        let points = told.iter().zip(front_of(&losses));
        report.set_result(&MoboResult {
            points: points
                .map(|(told, on_front)| MoboPoint { x: told.x.clone(), f: told.y.clone(), on_front })
                .collect(),
            hypervolume: Undominated::new(&planner.signed(&planner.reference()), &losses)?.hypervolume,
            methods: None,
            suggestions: Some(suggestions.clone()),
            reference: Some(planner.reference()),
        });
        Ok(())
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = Offload::new(runner);
        let mut arrays = Arrays::default();
        let plan = offload.stage_by_key("plan", runner.key(PLAN_KEYS), self.plan(&offload)).await?;
        let mut figures = vec![self.suggestions(&plan), self.sheet(runner.spec()["data"] == EXAMPLE)];
        match self.columns.signs.len() {
            _ if plan.planner.observations().is_empty() => {}
            1 => figures.push(self.progress(&mut arrays, &plan.planner)),
            _ => figures.extend(self.trade_offs(&mut arrays, &plan)),
        }
        figures.extend(self.model(&mut arrays, &offload, &plan).await?);
        let mut report = offload.report();
        report.figures = figures;
        report.arrays = arrays;
        self.set_result(&mut report, &plan)?;
        Ok(report)
    }
}
