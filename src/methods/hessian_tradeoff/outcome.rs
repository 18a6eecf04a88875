//! The report of the trade-off: the map with its anchors, the chart of the two counts, and the bill at a price.

use super::method::Recipe;
use super::quests::{Arena, BASELINES, Baseline, Bill, Journey, setting};
use super::{Balance, Ground};
use serde_json::{Value, json};
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::optim::scion::VectorBall;
use talweg_core::optim::tradeoff::Anchor;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Layer, Point, Report, Tint, Verdict};
use talweg_core::scalar::{arg_max, dot, extent, sorted_by};
use talweg_core::text::format_significant;
use talweg_lab::Runner;
use talweg_lab::charts::{
    animated, counted, curve, falling_axis, log_axis_around, plot, row, swatch, table, with_layers,
};
use talweg_lab::claims::{self, figure, interval_text, mean};
use talweg_lab::dataset::DATA_KEYS;
use talweg_lab::landscape::map::{Map, path};

const PROBLEM_KEYS: &[&str] = &["formula", "goal", "constants", "start", "epsilon", "l1", "l2", "budget"];
const COLOUR: usize = 3;
const NAME: &str = "Trade-off";
const MOST_DRAWN_ANCHORS: usize = 120;

struct Findings {
    journey: Arc<Journey>,
    /// From the given start, and then from each further seed's.
    sweeps: Vec<Arc<Vec<Bill>>>,
    baselines: Vec<(Baseline, Arc<(Recipe, Journey)>)>,
}

/// The slope of log gradients against log Hessians, where Hessians are renewed but not yet needed at every step.
fn slope(bills: &[Bill]) -> f64 {
    let trading =
        bills.iter().filter(|bill| bill.is_at_minimum() && bill.hessians >= 2 && bill.gradients >= 3 * bill.hessians);
    let (x, y): (Vec<f64>, Vec<f64>) =
        trading.map(|bill| (libm::log(bill.hessians as f64), libm::log(bill.gradients as f64))).unzip();
    let centred: Vec<f64> = x.iter().map(|value| value - mean(&x)).collect();
    if dot(&centred, &centred) > 1e-9 { dot(&centred, &y) / dot(&centred, &centred) } else { f64::NAN }
}

/// The ball in which an anchor is trusted, and the largest ellipse of its metric inside that.
fn outlines(Anchor { x, metric }: &Anchor, radius: f64) -> [Vec<Point>; 2] {
    let circle = VectorBall { radius, sign_norm: false }.outline();
    let stiffness =
        |way: &Point| metric.vectors.iter().zip(&metric.values).map(|(v, phi)| phi * dot(v, way).powi(2)).sum::<f64>();
    let softest = extent(circle.iter().map(stiffness))[0];
    [false, true].map(|is_ellipse| {
        let reach = |way: &Point| if is_ellipse { (softest / stiffness(way)).sqrt() } else { 1.0 };
        circle.iter().chain(&circle[..1]).map(|way| [0, 1].map(|axis| x[axis] + reach(way) * way[axis])).collect()
    })
}

fn bill_json(bill: &Bill, price: f64) -> Value {
    json!({"gradients": bill.gradients, "hessians": bill.hessians, "cost": bill.cost(price), "arrived": bill.arrived, "on_saddle": bill.on_saddle, "x": bill.x, "loss": bill.loss})
}

impl Balance {
    /// The runs from the given start that found a minimum, the reader's own among them, by falling radius.
    fn charted<'a>(&self, Findings { journey, sweeps, .. }: &'a Findings) -> Vec<(f64, &'a Bill)> {
        let swept = self.radii.iter().copied().zip(sweeps.iter().take(1).flat_map(|bills| bills.iter()));
        let all = swept
            .filter(|(radius, _)| *radius != self.constants.radius)
            .chain([(self.constants.radius, &journey.bill)]);
        sorted_by(&all.filter(|(_, bill)| bill.is_at_minimum()).collect::<Vec<_>>(), |(radius, _)| -radius)
    }

    fn cheapest<'a>(&self, findings: &'a Findings) -> Option<(f64, &'a Bill)> {
        let charted = self.charted(findings);
        charted.get(arg_max(charted.iter().map(|(_, bill)| -bill.cost(self.price)))).copied()
    }

    fn map_figure(&self, arrays: &mut Arrays, map: &Map, Findings { journey, baselines, .. }: &Findings) -> Figure {
        let mut ground = map.plot(arrays);
        let last = journey.bill.gradients;
        // Gradient descent is drawn where it ends elsewhere, as it does on a saddle.
        let elsewhere = |other: &&Journey| {
            (other.bill.loss - journey.bill.loss).abs() > 1e-3 * (journey.losses[0] - journey.bill.loss)
        };
        if let Some(descent) = baselines.first().map(|(_, found)| &found.1).filter(elsewhere) {
            let shown = descent.places.len().min(last + 1);
            ground.layers.push(path(arrays, "GD", swatch(0), &descent.places[..shown], &descent.losses[..shown]));
        }
        let way = path(arrays, NAME, swatch(COLOUR), &journey.places, &journey.losses);
        let caption = format!(
            "Each circle is where one Hessian is trusted. The ellipse in it shows the metric M: steps are longest along it.{}",
            map.remark()
        );
        animated("map", caption, last, &mut |step| {
            let set = &journey.anchors[..journey.anchors.partition_point(|(at, _)| *at <= step.max(1))];
            let (stride, from) =
                if step == last { (set.len() / MOST_DRAWN_ANCHORS + 1, 0) } else { (1, set.len().saturating_sub(3)) };
            let drawn =
                set[from..].iter().step_by(stride).map(|(_, anchor)| outlines(anchor, self.constants.radius).into());
            let (circles, ellipses): (Vec<_>, Vec<_>) = drawn.unzip();
            let layers = [
                arrays.pieces(&circles, Form::Lines(0.9), Tint::Ink).faint(0.25).named("within R of an anchor").into(),
                arrays.pieces(&ellipses, Form::Lines(1.2), Tint::Colour(4)).named("the metric M").into(),
                way.clone(),
            ];
            (
                format!("{} and {}", counted(step, "gradient"), counted(set.len(), "Hessian")),
                with_layers(&ground, layers),
            )
        })
    }

    fn chart(&self, arrays: &mut Arrays, findings: &Findings) -> Option<Figure> {
        // A logarithmic axis has no 0, so runs without Hessians get a place of their own.
        const NONE: f64 = 0.3;
        let at = |bill: &Bill| [(bill.hessians as f64).max(NONE), bill.gradients as f64];
        let Findings { journey, baselines, .. } = findings;
        let arrived = self.charted(findings);
        let cheapest = self.cheapest(findings);
        findings.sweeps.first()?;
        let line: Vec<Point> = arrived.iter().map(|(_, bill)| at(bill)).collect();
        let others: Vec<(Baseline, Point)> = baselines
            .iter()
            .filter(|(_, found)| found.1.bill.is_at_minimum())
            .map(|(baseline, found)| (*baseline, at(&found.1.bill)))
            .collect();
        let all = || line.iter().copied().chain(others.iter().map(|other| other.1)).chain([at(&journey.bill)]);
        let mut across = log_axis_around(
            "Hessians",
            all().map(|point| point[0]).chain([0.8 * NONE, 10.0]).flat_map(|x| [x, 1.5 * x]),
        );
        let up = log_axis_around("gradients", all().flat_map(|point| [0.8 * point[1], 1.4 * point[1]]));
        let decades = (0..7).map(|power| libm::exp10(power.into())).map(|count| (count, figure(count)));
        across.ticks =
            Some([(NONE, "0".into())].into_iter().chain(decades).filter(|tick| tick.0 < across.range[1]).collect());

        let mut layers: Vec<Layer> = Vec::new();
        if let Some((&[x, y], (_, best))) = line.get(line.len() / 2).zip(cheapest) {
            let guide = [1.0, across.range[1]].map(|end| [end, y * (x / end).sqrt()]);
            layers.push(arrays.shapes(&guide, Form::Dashes(1.0), Tint::Ink).faint(0.45).named("slope −½").into());
            let level = |x: &f64| [*x, (best.cost(self.price) - self.price * x).max(1e-9)];
            let equal: Vec<Point> = across.samples(160).iter().map(level).collect();
            layers.push(
                arrays
                    .shapes(&equal, Form::Lines(1.2), Tint::Colour(4))
                    .faint(0.8)
                    .named("the cost of the cheapest R")
                    .into(),
            );
            layers.push(arrays.shapes(&[at(best)], Form::Rings(8.0), Tint::Colour(4)).into());
        }
        layers.push(curve(arrays, "", swatch(COLOUR), &line));
        layers.push(arrays.shapes(&line, Form::Dots(3.2), Tint::Colour(COLOUR)).named("the trade-off, by R").into());
        let above: Vec<Point> = line.iter().map(|&[x, y]| [x, up.value(up.share(y) + 0.05)]).collect();
        let radii = arrived.iter().map(|(radius, _)| format_significant(*radius, 2)).collect();
        layers.push(arrays.shapes(&above, Form::Words(radii), Tint::Colour(COLOUR)).into());
        for (baseline, point) in others {
            layers.push(
                arrays.shapes(&[point], Form::Dots(4.0), Tint::Colour(baseline.colour)).named(baseline.title).into(),
            );
        }
        let title = cheapest.map_or("No radius reaches a minimum within the budget".into(), |(radius, _)| {
            format!(
                "At a price of {}, R = {} is cheapest",
                format_significant(self.price, 3),
                format_significant(radius, 3)
            )
        });
        let caption = "Each point is a whole run that found a minimum. Whatever lies inside the amber line costs less than the best radius.";
        Some(Figure::new("tradeoff", title, caption, Body::Plot(plot([across, up], 1.3, layers))))
    }

    fn loss_figure(arrays: &mut Arrays, Findings { journey, baselines, .. }: &Findings, credit: &str) -> Figure {
        let runs: Vec<(&str, usize, &Journey)> = baselines
            .iter()
            .map(|(baseline, found)| (baseline.title, baseline.colour, &found.1))
            .chain([(NAME, COLOUR, &**journey)])
            .collect();
        let floor = extent(runs.iter().flat_map(|run| run.2.losses.iter().copied()))[0];
        let gaps = |journey: &Journey| journey.losses.iter().map(|loss| loss - floor).collect::<Vec<f64>>();
        let first = journey.losses[0] - floor;
        let up = falling_axis(
            "loss − lowest",
            first,
            runs.iter().flat_map(|run| gaps(run.2)).map(|gap| gap.max(1e-9 * first)),
        );
        let across = Axis::new(
            "gradients",
            [1.0, runs.iter().map(|run| run.2.bill.gradients).fold(10, usize::max) as f64],
            true,
        );
        // On a logarithmic axis, late steps can be far apart.
        let line = |&(label, colour, run): &(&str, usize, &Journey)| {
            let gaps = gaps(run);
            let last = run.bill.gradients;
            let steps = std::iter::successors(Some(1), |step| Some(step + 1 + step / 100))
                .take_while(|&step| step < last)
                .chain([last]);
            curve(arrays, label, swatch(colour), &steps.map(|step| [step as f64, gaps[step]]).collect::<Vec<_>>())
        };
        let layers = runs.iter().map(line).collect();
        let caption = format!("Each baseline has its best setting. Hessians are not counted here.{credit}");
        Figure::new("convergence", "Convergence", caption, Body::Plot(plot([across, up], 1.7, layers))).aside()
    }

    fn table(&self, findings: &Findings) -> Figure {
        let Findings { journey, baselines, .. } = findings;
        let line = |name: &str, colour, setting: String, bill: &Bill| {
            let cost = match (bill.arrived, bill.on_saddle) {
                (false, _) => "did not arrive".into(),
                (_, true) => "stopped on a saddle".into(),
                _ => figure(bill.cost(self.price)),
            };
            let counts = [bill.gradients, bill.hessians].map(|count| figure(count as f64));
            row(
                Some(colour),
                [vec![name.into(), cost], counts.into(), vec![format_significant(bill.loss, 3), setting]].concat(),
            )
        };
        let mut rows = vec![line(NAME, COLOUR, setting(Recipe::Tradeoff(self.constants)), &journey.bill)];
        let cheaper = self.cheapest(findings).filter(|(radius, _)| *radius != self.constants.radius);
        rows.extend(cheaper.map(|(radius, bill)| {
            line(NAME, COLOUR, format!("R = {}, the cheapest", format_significant(radius, 3)), bill)
        }));
        rows.extend(
            baselines
                .iter()
                .map(|(baseline, found)| line(baseline.title, baseline.colour, setting(found.0), &found.1.bill)),
        );
        let columns = ["Method", "Cost", "Gradients", "Hessians", "Final loss", "Setting"];
        table(
            "summary",
            "The bill",
            "The cost is gradients + price × Hessians. Any minimum counts, and values of the loss are free. Lazy Newton keeps a Hessian for m steps.",
            &columns,
            rows,
        )
    }

    fn claims(&self, findings: &Findings) -> Vec<Claim> {
        let Findings { sweeps, baselines, .. } = findings;
        let slopes: Vec<f64> = sweeps
            .iter()
            .map(|bills| slope(bills))
            .filter(|own| own.is_finite() && slope(&sweeps[0]).is_finite())
            .collect();
        let measured = match slopes.is_empty() {
            true => {
                "There is no slope from this start: it takes two radii at which a Hessian is renewed, yet serves three gradients or more.".into()
            }
            false => format!(
                "Over starts moved by up to 0.2, the log-log slope is {}{}.",
                format_significant(mean(&slopes), 2),
                interval_text(&slopes, &|end| format_significant(end, 2))
            ),
        };
        let verdict = claims::verdict(&slopes.iter().map(|slope| -0.5 - slope).collect::<Vec<_>>(), 0.0);
        let claim = "With n Hessians, the gradients needed fall at least as fast as 1/√n.".into();
        let verdict = if slopes.is_empty() { Verdict::Inconclusive } else { verdict };
        let mut all = vec![Claim { claim, measured, seeds: sweeps.len(), verdict }];

        let own = self.cheapest(findings).map_or(f64::INFINITY, |(_, bill)| bill.cost(self.price));
        let costs: Vec<f64> = baselines.iter().map(|(_, found)| found.1.bill.cost(self.price)).collect();
        let best = arg_max(costs.iter().map(|cost| -cost));
        for (claim, index) in [
            ("At this price it finds a minimum more cheaply than gradient descent.", 0),
            ("Beyond the paper's claims: it is the cheapest method here.", best),
        ] {
            let what = format!("The cost of the best R and of {}", baselines[index].0.title);
            all.push(claims::lower(claim, &what, [&[own], &[costs[index]]], false));
        }
        all
    }

    fn summary(&self, runner: &Runner, map: Option<&Map>, findings: &Findings) -> Report {
        let mut report = runner.report_with(map.map(Map::usage).as_ref().as_slice());
        let labelled = |key: &str, label: Value, bill: &Bill| {
            let mut entry = bill_json(bill, self.price);
            entry[key] = label;
            entry
        };
        report.nulls = json!({"slopes": "Fewer than two radii found a minimum with different numbers of Hessians."});
        report.result = bill_json(&findings.journey.bill, self.price);
        let swept = self.radii.iter().zip(findings.sweeps.iter().take(1).flat_map(|bills| bills.iter()));
        report.result["sweep"] = swept.map(|(radius, bill)| labelled("radius", json!(radius), bill)).collect();
        report.result["slopes"] = findings.sweeps.iter().map(|bills| slope(bills)).collect();
        let baselines = findings.baselines.iter();
        report.result["baselines"] =
            baselines.map(|(baseline, found)| labelled("method", baseline.id.into(), &found.1.bill)).collect();
        report.timeline = Some(findings.journey.bill.gradients);
        let credit = if let Ground::Data(source) = &self.ground { source.credit() } else { "" };
        let figures = [
            map.map(|map| self.map_figure(&mut report.arrays, map, findings)),
            self.chart(&mut report.arrays, findings).map(|chart| Figure { aside: map.is_some(), ..chart }),
            Some(Self::loss_figure(&mut report.arrays, findings, credit)),
            Some(self.table(findings)),
        ];
        report.figures = figures.into_iter().flatten().collect();
        report
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let map =
            if let Ground::Landscape(terrain) = &self.ground { Some(Map::of(runner, terrain).await?) } else { None };
        let mut arena = Arena::new(runner, self);
        let problem = runner.key(PROBLEM_KEYS) + &runner.key(DATA_KEYS);
        let key = |more: &[&str]| format!("{problem}{}{}", runner.key(&["variant", "patience"]), runner.key(more));
        let journey =
            runner.stage_by_key("journey", key(&["radius"]), arena.journey(Recipe::Tradeoff(self.constants))).await?;
        let mut findings = Findings { journey, sweeps: vec![], baselines: vec![] };
        let total = (self.seeds.len() + BASELINES.len()) as f64;
        let mut shown_at = runner.host.now();
        let mut tell = |findings: &Findings| {
            runner.host.progress((findings.sweeps.len() + findings.baselines.len()) as f64 / total);
            // Quick stages are not shown one by one, or the figures would flicker under a slider.
            if runner.host.now() - shown_at > 250.0 {
                runner.host.preview(&|| self.summary(runner, map.as_ref(), findings));
                shown_at = runner.host.now();
            }
        };
        for (index, &seed) in self.seeds.iter().enumerate() {
            let sweep = arena.sweep(self.constants, &self.radii, (index > 0).then_some(seed));
            findings.sweeps.push(runner.stage_by_key(&format!("sweep {index}"), key(&["radii", "seed"]), sweep).await?);
            tell(&findings);
            for baseline in BASELINES.into_iter().filter(|_| index == 0) {
                let tuned = async {
                    let recipe = arena.tuned(baseline, self.constants).await?.0;
                    Ok((recipe, arena.journey(recipe).await?))
                };
                findings.baselines.push((baseline, runner.stage_by_key(baseline.id, problem.clone(), tuned).await?));
                tell(&findings);
            }
        }
        let mut report = self.summary(runner, map.as_ref(), &findings);
        report.claims = self.claims(&findings);
        Ok(report)
    }
}
