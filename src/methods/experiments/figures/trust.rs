//! Whether the model can be trusted, and which inputs matter to it.

use super::PlanFigures;
use crate::planner::Validation;
use crate::planner::diagnostics::INTERVAL_DEVIATIONS;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Numbers, Point, Tint};
use talweg_core::scalar::ranking;
use talweg_lab::charts::{axis_around, counted, plot};
use talweg_lab::comparison_charts::{bar_numbers, bars, named_axis};

/// With more results the intervals would hide each other, and are not drawn.
const MAX_DRAWN_INTERVALS: usize = 200;

impl PlanFigures<'_> {
    fn shown_name(&self) -> &str {
        &self.lab.config.outcomes.0[self.lab.shown_outcome].name
    }

    fn validation_caption(&self, validation: &Validation) -> String {
        let count = validation.measured.len();
        let inside = (validation.share_inside * count as f64).round();
        let verdict = if validation.is_informative {
            format!("The model explains {:.0}% of the variance.", (100.0 * validation.r_squared).floor())
        } else {
            "The model does no better than luck would, so it needs more results or less noise.".into()
        };
        let is_pooled = self.fit.planner.design_count() < self.fit.planner.observations().len();
        let noun = if is_pooled { "design" } else { "result" };
        let mut caption = format!(
            "Each {noun} is predicted from the others. {verdict} Of {count} {noun}s, {inside} ({:.0}%) are inside their \
             intervals of two standard deviations, which should hold about 95%.",
            100.0 * validation.share_inside
        );
        let outliers = self.fit.planner.design_count() - count;
        if outliers > 0 {
            caption += &format!(" The ∞-GP sets aside {} as outliers.", counted(outliers, "other"));
        }
        caption
    }

    /// The leave-one-out predictions against the results.
    pub(super) fn validation(&self, arrays: &mut Arrays) -> Option<Figure> {
        let validation = self.fit.validation.get(self.lab.shown_outcome)?;
        let name = self.shown_name();
        let mut inside: Vec<Point> = Vec::new();
        let mut outside: Vec<Point> = Vec::new();
        let mut intervals: Vec<[Point; 2]> = Vec::new();
        let mut numbers = Numbers::new(&["measured", "predicted", "sd"]);
        for ((&measured, &predicted), &sd) in validation.measured.iter().zip(&validation.predicted).zip(&validation.sd)
        {
            let reach = INTERVAL_DEVIATIONS * sd;
            let points = if (measured - predicted).abs() <= reach { &mut inside } else { &mut outside };
            points.push([measured, predicted]);
            intervals.push([-reach, reach].map(|offset| [measured, predicted + offset]));
            numbers.push(&[], &[measured, predicted, sd]);
        }
        if intervals.len() > MAX_DRAWN_INTERVALS {
            intervals.clear();
        }

        let range = axis_around("", validation.measured.iter().chain(&validation.predicted).copied(), 0.12).range;
        let axes = ["measured", "predicted"].map(|kind| Axis::new(format!("{kind} {name}"), range, false));
        let layers = vec![
            arrays.shapes(&range.map(|end| [end, end]), Form::Dashes(1.0), Tint::Ink).faint(0.5).into(),
            arrays.pieces(&intervals, Form::Lines(1.0), Tint::Colour(0)).faint(0.28).into(),
            arrays.shapes(&inside, Form::Dots(2.6), Tint::Colour(0)).named("inside its interval").into(),
            arrays.shapes(&outside, Form::Rings(3.0), Tint::Alarm).named("outside").into(),
            numbers.layer(arrays),
        ];
        let title = if validation.is_informative { "Can the model be trusted?" } else { "The model knows nothing yet" };
        let figure =
            Figure::new("validation", title, self.validation_caption(validation), Body::Plot(plot(axes, 1.4, layers)));
        Some(figure.aside().with_toolbar(&["show"]))
    }

    /// A bar for each input, with the most important on top.
    pub(super) fn importance(&self, arrays: &mut Arrays) -> Figure {
        let shares = &self.fit.importance[self.lab.shown_outcome];
        let inputs = &self.lab.config.space.inputs;
        let order = Vec::from_iter(ranking(shares).into_iter().filter(|&index| !inputs[index].is_held()));
        let names = Vec::from_iter(order.iter().map(|&index| inputs[index].name.clone()));
        let percentages = Vec::from_iter(order.iter().map(|&index| 100.0 * shares[index]));

        let label = "share of the variation, %";
        let outlines = Vec::from_iter(
            bars(&percentages, 0.0, [-0.3, 0.3]).into_iter().map(|bar| bar.map(|[place, value]| [value, place])),
        );
        let layers = vec![
            arrays.pieces(&outlines, Form::Region, Tint::Colour(0)).faint(0.7).into(),
            bar_numbers(arrays, "input", &names, &[(label, &percentages)]),
        ];
        let axes = [Axis::new(label, [0.0, 100.0], false), named_axis("", &names)];
        let is_informative =
            self.fit.validation.get(self.lab.shown_outcome).is_some_and(|validation| validation.is_informative);
        let caption = if is_informative {
            "How much the prediction changes with each input, alone or together with others, over the whole space."
        } else {
            "These shares are a guess, as long as the model knows nothing."
        };
        let body = Body::Plot(plot(axes, 12.0 / (names.len() as f64 + 0.5), layers));
        Figure::new("importance", format!("What matters for {}", self.shown_name()), caption, body).aside()
    }
}
