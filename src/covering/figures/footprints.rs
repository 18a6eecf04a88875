//! The picture of a placement: each sensor's footprint, the walls and the sites.

use super::centres::{centres_table, coverage_figure, format_share};
use super::plane::{PlaneView, add_handles, closed, cover_numbers, shape_plot, to_native};
use crate::input::union;
use crate::method::Point;
use crate::placement::SitePlan;
use crate::siting::footprint;
use talweg_core::report::{Arrays, Body, Figure, Form, Layer, Plot, Shapes, Tint};
use talweg_lab::charts::counted;

/// None of them is reddish, as what is not covered is.
const COLOURS: [usize; 6] = [0, 2, 4, 6, 5, 7];
/// So many dots show where a multiple cover falls short.
const MAX_MISSED_DOTS: usize = 3000;

impl SitePlan<'_> {
    fn title(&self) -> String {
        let requirements = self.siting.requirements;
        let shape = &self.lab.shape;
        let sensors = counted(self.centres.len(), "sensor");
        let existing = match requirements.fixed.len() {
            0 => String::new(),
            fixed => format!(" ({} new)", self.centres.len() - fixed),
        };
        let is_whole = self.is_enough() && requirements.share == 1.0;
        let share = if requirements.share == 1.0 { self.covered_share().min(0.9999) } else { self.covered_share() };
        let extent = if is_whole { "the shape".into() } else { format!("{} of the shape", format_share(share)) };
        let times = requirements.how_often();
        let verb = if self.centres.len() == 1 { "covers" } else { "cover" };

        if self.lab.allowed_radius.is_none() && !self.is_enough() {
            return format!("{sensors}{existing} of any range {verb} only {extent}{times}");
        }
        format!(
            "{sensors}{existing} of range {} {verb} {extent}{times}",
            shape.format_length(self.assessment.radius, 5)
        )
    }

    fn caption(&self) -> String {
        let requirements = self.siting.requirements;
        let check = if requirements.is_exact() {
            "Whether all is covered is decided exactly.".into()
        } else {
            let spacing = self.lab.shape.format_length(requirements.spacing, 3);
            format!("Coverage is checked by sampling, at points {spacing} apart, so a narrower gap may remain.")
        };
        let footprints =
            if requirements.walls.is_transparent() { "" } else { "A sensor reaches the patch that has its colour. " };
        format!("{footprints}{check} Drag a new sensor to move it.")
    }

    /// Paper over all that is outside the shape, which fades the footprints there.
    fn veil(&self, arrays: &mut Arrays, plot: &Plot) -> Shapes {
        let [[left, right], [bottom, top]] = [0, 1].map(|axis| plot.axes[axis].range);
        let [bottom, top] = [bottom.min(top), bottom.max(top)];
        let rings = self.siting.region.rings();
        let mut rings: Vec<Vec<Point>> =
            union(&rings).unwrap_or(rings).iter().map(|ring| to_native(&self.lab.shape, ring)).collect();
        rings.push(vec![[left, bottom], [left, top], [right, top], [right, bottom]]);
        arrays.pieces(&rings, Form::Region, Tint::Paper).faint(0.8)
    }

    fn footprint_layers(&self, arrays: &mut Arrays, view: &PlaneView) -> Vec<Shapes> {
        let shape = &self.lab.shape;
        let requirements = self.siting.requirements;
        let outline =
            |&centre: &Point| to_native(shape, &footprint(&requirements.walls, centre, self.assessment.radius));
        let footprints = closed(&Vec::from_iter(self.centres.iter().map(outline)));

        let mut layers = Vec::new();
        if !self.is_enough() || self.covered_share() < 1.0 {
            // The whole area is red, and blank footprints hide what is covered.
            layers.push(view.area.again(Form::Region, Tint::Alarm).faint(0.6).named("not covered"));
            layers.push(arrays.pieces(&footprints, Form::Region, Tint::Paper));
        }
        for (first, &colour) in COLOURS.iter().enumerate().take(footprints.len()) {
            let rings: Vec<&Vec<Point>> = footprints.iter().skip(first).step_by(COLOURS.len()).collect();
            let fill = arrays.pieces(&rings, Form::Region, Tint::Colour(colour));
            layers.extend([fill.again(Form::Lines(0.8), Tint::Colour(colour)).faint(0.7), fill.faint(0.17)]);
        }

        let missed = &self.assessment.curve.missed;
        if requirements.times > 1 && !missed.is_empty() {
            let dots: Vec<Point> = missed.iter().copied().step_by(missed.len().div_ceil(MAX_MISSED_DOTS)).collect();
            layers.push(arrays.shapes(&to_native(shape, &dots), Form::Dots(1.0), Tint::Alarm));
        }
        layers
    }

    fn site_layers(&self, arrays: &mut Arrays) -> Vec<Shapes> {
        let shape = &self.lab.shape;
        let requirements = self.siting.requirements;
        let mut layers = Vec::new();
        if !requirements.walls.segments.is_empty() {
            let walls: Vec<Vec<Point>> =
                requirements.walls.segments.iter().map(|wall| to_native(shape, wall)).collect();
            layers.push(arrays.pieces(&walls, Form::Lines(2.0), Tint::Ink).named("walls"));
        }
        if !requirements.candidates.is_empty() {
            let sites = to_native(shape, &requirements.candidates);
            layers.push(arrays.shapes(&sites, Form::Rings(2.0), Tint::Ink).faint(0.45).named("allowed sites"));
        }
        let centres = to_native(shape, &self.centres);
        for (first, &colour) in COLOURS.iter().enumerate().take(centres.len()) {
            let dots: Vec<Point> = centres.iter().copied().skip(first).step_by(COLOURS.len()).collect();
            layers.push(arrays.shapes(
                &dots,
                Form::Dots(if centres.len() > 60 { 2.0 } else { 7.5 }),
                Tint::Colour(colour),
            ));
        }
        if !requirements.fixed.is_empty() {
            let fixed = &centres[..requirements.fixed.len()];
            layers.push(arrays.shapes(fixed, Form::Dots(4.5), Tint::Ink).named("existing sites"));
        }
        layers
    }

    fn cover_figure(&self, arrays: &mut Arrays) -> Figure {
        let shape = &self.lab.shape;
        let view = PlaneView::new(arrays, shape, self.siting.region);
        // The footprints outside the shape do not matter, so the margin is as narrow as for many balls.
        let mut plot = shape_plot(shape, [0, 1], 100, vec![]);
        let mut shapes = self.footprint_layers(arrays, &view);
        shapes.extend([self.veil(arrays, &plot), view.outline]);
        shapes.extend(self.site_layers(arrays));

        let centres = self.centres.as_flattened();
        let numbers = cover_numbers(arrays, shape, centres, self.assessment.radius, &self.assessment.worst);
        plot.layers = shapes.into_iter().map(Layer::from).chain([numbers]).collect();
        add_handles(&mut plot, shape, centres, [0, 1]);
        plot.handles.drain(..self.siting.requirements.fixed.len().min(plot.handles.len()));
        Figure::new("cover", self.title(), self.caption(), Body::Plot(plot))
    }

    pub fn figures(&self, arrays: &mut Arrays) -> Vec<Figure> {
        let shape = &self.lab.shape;
        let requirements = self.siting.requirements;
        vec![
            self.cover_figure(arrays),
            coverage_figure(arrays, &self.assessment.curve.shares, &shape.format_length(requirements.spacing, 3)),
            centres_table(shape, self.centres.as_flattened(), Some(requirements), self.assessment.radius),
        ]
    }
}
