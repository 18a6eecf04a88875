//! A cover as a report.

use super::Covering;
use super::count::BallCount;
use super::export::add_files;
use super::known::known_radius;
use super::method::{RadiusBounds, SearchHistory};
use super::result::{CoveringMethodResult, CoveringResult};
use super::search::Trial;
use talweg_core::report::{Arrays, Figure, Report};
use talweg_lab::Runner;
use talweg_lab::claims::add_tests;

/// Where a cover comes from.
pub(super) enum Origin<'a> {
    /// The centres are only measured.
    Measured,
    /// The best of the first trial. There is at least one.
    Compared(&'a [Trial]),
    Counted {
        count: &'a BallCount,
        allowed_radius: f64,
    },
}

pub(super) struct Solution<'a> {
    pub lab: &'a Covering,
    pub centres: Vec<f64>,
    pub radius: RadiusBounds,
    pub origin: Origin<'a>,
}

/// A method's search on the first seed.
pub(super) struct MethodHistory<'a> {
    pub title: &'static str,
    pub colour: usize,
    pub history: &'a SearchHistory,
    /// The evaluations of the search that it continues.
    pub inherited_evaluations: usize,
}

impl<'a> Solution<'a> {
    /// Centres that must be inside are first moved there, as a dragged one may have to be.
    pub fn measured(lab: &'a Covering, centres: &[f64]) -> Self {
        let body = lab.shape.exact();
        let centres = if lab.confined { body.confine(centres) } else { centres.to_vec() };
        Self { lab, radius: body.measure(&centres), centres, origin: Origin::Measured }
    }

    pub fn compared(lab: &'a Covering, trials: &'a [Trial]) -> Self {
        Self { origin: Origin::Compared(trials), ..Self::measured(lab, &trials[0].best().centres) }
    }

    pub fn counted(lab: &'a Covering, count: &'a BallCount, allowed_radius: f64) -> Self {
        Self { origin: Origin::Counted { count, allowed_radius }, ..Self::measured(lab, &count.cover.centres) }
    }

    pub fn balls(&self) -> usize {
        self.centres.len() / self.lab.shape.body.dimension()
    }

    /// In the user's units.
    pub fn best_known(&self) -> Option<f64> {
        known_radius(&self.lab.shape.name, self.balls(), self.lab.confined)
    }

    /// A length of the body in the user's units, to six digits.
    pub fn format_length(&self, length: f64) -> String {
        self.lab.shape.format_length(length, 6)
    }

    pub fn first_trial(&self) -> Option<&'a Trial> {
        match self.origin {
            Origin::Compared(trials) => Some(&trials[0]),
            _ => None,
        }
    }

    pub fn histories(&self) -> Vec<MethodHistory<'a>> {
        let Some(trial) = self.first_trial() else { return vec![] };
        let smoothed = &trial.smoothed.history;
        let mut histories = Vec::new();
        if let Some(history) = &trial.polished {
            let inherited_evaluations = smoothed.evaluations;
            histories.push(MethodHistory { title: "Best effort", colour: 6, history, inherited_evaluations });
        }
        histories.push(MethodHistory { title: "Smoothed", colour: 0, history: smoothed, inherited_evaluations: 0 });
        for (entry, history) in self.lab.baselines.iter().zip(&trial.baselines) {
            histories.push(MethodHistory {
                title: entry.title,
                colour: entry.colour,
                history,
                inherited_evaluations: 0,
            });
        }
        histories
    }

    fn result(&self) -> CoveringResult {
        let shape = &self.lab.shape;
        let methods = self.histories().into_iter().map(|method| CoveringMethodResult {
            method: method.title.into(),
            radius: method.history.best.radius * shape.scale,
            evaluations: method.history.evaluations,
            starts: method.history.starts,
        });
        CoveringResult {
            radius: Some(self.radius.upper * shape.scale),
            centres: shape.native_centres(&self.centres),
            interval: Some([self.radius.lower * shape.scale, self.radius.upper * shape.scale]),
            n: Some(self.balls()),
            worst: Some(shape.native_centres(&self.radius.worst).concat()),
            methods: Some(methods.collect()),
            best_known: self.best_known(),
            at_least: if let Origin::Counted { count, .. } = self.origin { Some(count.at_least) } else { None },
            crs: Some(shape.coordinates.crs().to_string()),
            ..CoveringResult::default()
        }
    }

    pub fn report(&self, runner: &Runner) -> Report {
        let mut report = runner.report();
        report.set_result(&self.result());
        report.figures = self.figures(&mut report.arrays);
        // The prepared shapes of the paper's comparison are in no one's map or plan.
        let shape = &self.lab.shape;
        if shape.body.dimension() == 2 && (shape.is_own || self.lab.allowed_radius.is_some()) {
            let radius = self.lab.allowed_radius.unwrap_or(self.radius.upper);
            add_files(&mut report, shape, None, self.centres.as_chunks().0, radius);
        }
        if let Origin::Compared(trials) = self.origin {
            report.timeline = Some(self.lab.search.steps);
            add_tests(&mut report, self.tests(trials));
        }
        report
    }
}

/// While the reader draws, there is only the sheet.
pub(super) fn drawing_report(runner: &Runner, sheet: impl Fn(&mut Arrays) -> Figure) -> Report {
    let mut report = runner.report();
    let reason = Some("The shape is still being drawn.".into());
    report.set_result(&CoveringResult { reason, ..CoveringResult::default() });
    report.figures = vec![sheet(&mut report.arrays)];
    report
}
