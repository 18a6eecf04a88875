//! A campaign and its rivals as a report.

use super::campaign::Campaign;
use super::fronts::Fronts;
use super::method::{Round, front_of};
use super::result::{MoboMethodResult, MoboPoint, MoboResult};
use super::{Mobo, signed};
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Frame, Layer, Report, Tint};
use talweg_core::scalar::extent;
use talweg_core::text::{format_significant, format_within};
use talweg_lab::charts::{Repeated, axis_around, counted, plot, quartile_caption, quartile_layers, row, table};
use talweg_lab::claims::{interval_text, mean, percent, verdict};
use talweg_lab::offload::Offload;

/// Hypervolumes this near to each other tie.
const TIE: f64 = 0.01;
/// Neighbouring directions take these colours in turn.
const DIRECTION_COLOURS: [usize; 5] = [1, 2, 3, 4, 6];

pub struct Outcome<'a> {
    pub lab: &'a Mobo,
    pub campaign: &'a Campaign,
    /// Each method's hypervolumes.
    pub curves: &'a [Repeated],
}

fn defined(values: &[Vec<f64>]) -> Vec<Vec<f64>> {
    values.iter().filter(|values| values.iter().all(|value| value.is_finite())).cloned().collect()
}

impl Outcome<'_> {
    fn fronts(&self) -> Fronts {
        let lab = self.lab;
        let count = self.lab.signs.len();
        let counts =
            |values: &Vec<f64>| !lab.zoom || (0..count).all(|m| lab.signs[m] * (lab.reference[m] - values[m]) >= 0.0);
        let held: Vec<Vec<f64>> =
            defined(&self.campaign.values).into_iter().filter(counts).chain([lab.reference.clone()]).collect();
        Fronts::around(&lab.labels, &lab.signs, &held, (0..count.min(3)).collect())
    }

    /// The simplex, the search lines, and each direction's candidates.
    fn search_layers(&self, arrays: &mut Arrays, fronts: &Fronts, round: &Round) -> Vec<Layer> {
        let weights = &self.campaign.proposer.weights;
        let count = self.lab.signs.len();
        let native = |point: &[f64]| signed(&self.lab.signs, &round.rescaling.undo(point));
        let corners: Vec<Vec<f64>> = (0..=fronts.shown.len())
            .map(|m| (0..count).map(|other| f64::from(other == m % fronts.shown.len())).collect())
            .collect();
        let simplex: Vec<Vec<f64>> = corners.iter().map(|corner| native(corner)).collect();
        let mut layers = Vec::new();
        if !weights.is_empty() && (count == 2 || (count == 3 && !self.lab.zoom)) {
            layers.push(
                fronts.shapes(arrays, &[simplex], Form::Lines(1.2), Tint::Ink).faint(0.55).named("simplex").into(),
            );
        }
        for (turn, &colour) in DIRECTION_COLOURS.iter().enumerate().filter(|_| !weights.is_empty()) {
            let is_own = |direction: usize| direction % DIRECTION_COLOURS.len() == turn;
            let tint = Tint::Colour(colour);
            let line = |beta: &Vec<f64>| {
                fronts.line(&native(beta), &native(&beta.iter().map(|share| share - 1.0).collect::<Vec<_>>()))
            };
            let lines: Vec<_> = weights
                .iter()
                .enumerate()
                .filter(|(direction, _)| is_own(*direction))
                .map(|(_, beta)| line(beta))
                .collect();
            let own = round.candidates.iter().filter(|candidate| is_own(candidate.direction));
            let patches = fronts.dots(
                arrays,
                &own.map(|candidate| native(&candidate.mean)).collect::<Vec<_>>(),
                Form::Dots(1.5),
                tint,
            );
            let name = |name| if turn == 0 { name } else { "" };
            layers.push(
                fronts.shapes(arrays, &lines, Form::Lines(0.8), tint).faint(0.4).named(name("search lines")).into(),
            );
            layers.push(patches.faint(0.55).named(name("candidates, as forecast")).into());
        }
        layers
    }

    /// The first `count` points, with the round that chose those from `before` on.
    fn front(&self, arrays: &mut Arrays, fronts: &Fronts, count: usize, round: Option<&(usize, Round)>) -> Body {
        let values = &self.campaign.values;
        let mut layers = Vec::new();
        layers.extend(fronts.dominated(arrays, &defined(&values[..count]), &self.lab.reference));
        layers.extend(
            round.into_iter().flat_map(|(_, round)| self.search_layers(arrays, fronts, round)).collect::<Vec<_>>(),
        );
        layers.extend(fronts.points(arrays, &defined(&values[..count])));
        if let Some((before, round)) = round {
            let batch = &values[*before..][..round.batch.len()];
            layers.push(fronts.dots(arrays, batch, Form::Rings(6.5), Tint::Ink).named("the batch, as measured").into());
        }
        fronts.body(layers)
    }

    fn front_figure(&self, arrays: &mut Arrays, fronts: &Fronts) -> Figure {
        let Campaign { values, rounds, .. } = self.campaign;
        let initial = self.lab.initial;
        let title = |count: usize| format!("The front after {}", counted(count, "evaluation"));
        let frame = |round @ (before, _): &(usize, Round)| Frame {
            has_handles: false,
            from: (before - initial) / self.lab.batch,
            title: title(*before),
            body: self.front(arrays, fronts, *before, Some(round)),
        };
        let frames = rounds.iter().filter(|_| !self.curves.is_empty()).map(frame).collect();
        let caption = match self.lab.signs.len() {
            2 => "The shaded area is the hypervolume. Play the rounds to see each batch chosen.",
            3 => "Drag to turn it, and play the rounds to see each batch chosen.",
            _ => "The first three objectives. A point can be on the front through the others.",
        };
        let body = self.front(arrays, fronts, values.len(), rounds.last());
        Figure { frames, ..Figure::new("front", title(values.len()), caption, body).with_toolbar(&["zoom"]) }
    }

    fn comparison(&self, arrays: &mut Arrays) -> Vec<Figure> {
        let Some(seeds) = self.curves.first().map(|own| counted(own.curves.len(), "seed")) else { return vec![] };
        let counts: Vec<f64> = self.lab.counts().into_iter().map(|count| count as f64).collect();
        let (layers, values) = quartile_layers(arrays, &counts, self.curves);
        let axes = [
            Axis::new("evaluations", [counts[0], counts[counts.len() - 1]], false),
            axis_around("hypervolume", values, 0.06),
        ];
        let caption = format!("Higher is better. {}", quartile_caption(self.curves[0].curves.len()));
        let curves = (counts.len() > 1)
            .then(|| Figure::new("hypervolume", "Hypervolume", caption, Body::Plot(plot(axes, 1.15, layers))).aside());
        let cells = |method: &Repeated| {
            let [least, most] = extent(method.finals());
            row(
                Some(method.colour),
                [method.title.into()]
                    .into_iter()
                    .chain([mean(&method.finals()), least, most].map(|value| format_significant(value, 4)))
                    .collect(),
            )
        };
        let rows = self.curves.iter().filter(|method| !method.curves.is_empty()).map(cells).collect();
        let summary =
            table("summary", "Final hypervolume", format!("Over {seeds}."), &["method", "mean", "least", "most"], rows);
        curves.into_iter().chain([summary.aside()]).collect()
    }

    /// The front's points with their inputs.
    fn pareto_set(&self, fronts: &Fronts) -> Figure {
        let space = &self.lab.problem.space;
        let Campaign { proposer, values, .. } = self.campaign;
        let members: Vec<usize> =
            front_of(&proposer.y).into_iter().enumerate().filter(|pair| pair.1).map(|pair| pair.0).collect();
        let ranges: Vec<[f64; 2]> =
            fronts.axes.iter().map(|axis| axis.range).chain(space.0.iter().map(|input| input.bounds)).collect();
        let cells = |index: usize| {
            values[index]
                .iter()
                .chain(&space.to_native(&proposer.x[index]))
                .zip(&ranges)
                .map(|(&value, &range)| format_within(value, range, 6))
                .collect()
        };
        let rows = talweg_core::scalar::sorted_by(&members, |&index| values[index][0])
            .into_iter()
            .map(|index| row(None, cells(index)))
            .collect();
        let columns: Vec<&String> =
            fronts.axes.iter().map(|axis| &axis.label).chain(space.0.iter().map(|input| &input.name)).collect();
        table("pareto", "The best trade-offs", "", &columns, rows)
    }

    fn claims(&self) -> Vec<Claim> {
        let claim = |baseline: &Repeated| {
            let theirs = baseline.finals();
            let mut own = self.curves[0].finals();
            own.truncate(theirs.len());
            let unit = mean(&own).max(mean(&theirs)).max(f64::MIN_POSITIVE);
            let leads: Vec<f64> = own.iter().zip(&theirs).map(|(own, theirs)| (own - theirs) / unit).collect();
            let [own, theirs] = [own, theirs].map(|finals| format_significant(mean(&finals), 4));
            Claim {
                claim: format!("{} reaches a larger hypervolume than {}.", self.curves[0].title, baseline.title),
                measured: format!(
                    "Mean {own} against {theirs}: the lead averages {}{}.",
                    percent(mean(&leads)),
                    interval_text(&leads, &percent)
                ),
                seeds: leads.len(),
                verdict: verdict(&leads, TIE),
            }
        };
        self.curves.iter().skip(1).filter(|baseline| !baseline.curves.is_empty()).map(claim).collect()
    }

    pub fn report(&self, offload: &Offload) -> Report {
        let mut report = offload.report();
        let fronts = self.fronts();
        let Campaign { proposer, values, hypervolumes, .. } = self.campaign;
        report.figures.push(self.front_figure(&mut report.arrays, &fronts));
        report
            .figures
            .extend((self.lab.signs.len() > 2).then(|| fronts.parallel(&mut report.arrays, &defined(values))));
        report.figures.extend(self.comparison(&mut report.arrays));
        report.figures.push(self.pareto_set(&fronts));
        report.timeline = report.figures[0].frames.last().map(|_| hypervolumes.len() - 1);
        report.claims = self.claims();
        let undefined = values.len() - defined(values).len();
        report.warnings.extend((undefined > 0).then(|| {
            format!("An objective is undefined at {undefined} of the points tried. They count as the worst seen.")
        }));
        let point = |((x, f), on_front): ((&Vec<f64>, &Vec<f64>), bool)| MoboPoint {
            x: self.lab.problem.space.to_native(x),
            f: f.clone(),
            on_front,
        };
        let method = |(entry, curves): (&talweg_core::report::Entry<_>, &Repeated)| MoboMethodResult {
            method: entry.id.into(),
            hypervolume: curves.finals(),
            mean_hypervolume: mean(&curves.finals()),
        };
        report.set_result(&MoboResult {
            points: proposer.x.iter().zip(values).zip(front_of(&proposer.y)).map(point).collect(),
            hypervolume: hypervolumes[hypervolumes.len() - 1],
            methods: Some(self.lab.methods.iter().zip(self.curves).map(method).collect()),
            suggestions: None,
            reference: None,
        });
        if !self.curves.is_empty() && hypervolumes.last() == Some(&0.0) {
            report
                .warnings
                .push("No point is better than the reference in every objective, so the hypervolume is 0.".into());
        }
        report
    }
}
