//! Feasibility and gap, always side by side.

use super::question::Reply;
use super::{Foarl, LONGER, OWN, Results, SCORED, SFT, Scoring, Standing, Trial, Underway};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Claim, Entry, Figure, Form, Layer, Point, Report, Tint};
use talweg_lab::charts::{axis_around, counted, curve, plot, row, steps_axis, swatch, table};
use talweg_lab::claims::{self, mean};
use talweg_lab::comparison_charts::mean_percent;

/// The feasible share and the gap, over the seeds.
fn cells(runs: &Results, standing: fn(&Trial) -> Standing) -> [String; 2] {
    let gaps: Vec<f64> = runs.values(|trial| standing(trial).gap).into_iter().filter(|gap| gap.is_finite()).collect();
    [
        mean_percent(&runs.values(|trial| standing(trial).feasible)),
        if gaps.is_empty() { "none".into() } else { mean_percent(&gaps) },
    ]
}

/// Without what invites a change, which would start the stage under way anew.
fn untouchable(Figure { id, title, mut body, .. }: Figure, entry: Entry<()>) -> Figure {
    if let Body::Plot(plot) = &mut body {
        plot.handles.clear();
    }
    Figure::new(
        id,
        title,
        format!("An answer of {}, while training goes on. What breaks a rule is red.", entry.title),
        body,
    )
}

impl Foarl {
    pub(super) fn claims(&self, methods: &[Results]) -> Vec<Claim> {
        let compare = |claim: String, other: &Results, standing: fn(&Trial) -> Standing, is_of_gaps: bool| {
            let both = |measure: fn(Standing) -> f64| {
                [&methods[1], other].map(|runs| runs.values(|trial| measure(standing(trial))))
            };
            let sides = [
                ("The feasible share", both(|standing| standing.feasible), 1.0),
                ("The gap", both(|standing| standing.gap), -1.0),
            ];
            let [(what, [own, rival], sign), (beside, others, _)] =
                if is_of_gaps { [&sides[1], &sides[0]] } else { [&sides[0], &sides[1]] };
            let mut claim = claims::better(claim, what, [own, rival], *sign, 0.02);
            if others.iter().all(|values| mean(values).is_finite()) {
                let [own, rival] = others.each_ref().map(|values| claims::percent(mean(values)));
                claim.measured += &format!(" {beside} is {own} against {rival}.");
            }
            claim
        };
        let mut claims = vec![
            compare(
                "FOARL makes a single answer feasible more often than SFT.".into(),
                &methods[0],
                |trial| trial.one,
                false,
            ),
            compare("It gives a single answer a smaller gap than SFT.".into(), &methods[0], |trial| trial.one, true),
            compare(
                format!("Its best of {} has a smaller gap than SFT's.", self.best_of),
                &methods[0],
                |trial| trial.best,
                true,
            ),
        ];
        let longer = methods.get(2).map(|longer| {
            compare("It is feasible more often than after as much more SFT.".into(), longer, |trial| trial.one, false)
        });
        claims.extend(longer);
        claims
    }

    /// Each stage has half of the width, whatever its number of steps.
    fn progress(&self, arrays: &mut Arrays, stages: &[(Entry<()>, &[Scoring], usize)], is_of_gaps: bool) -> Figure {
        let first = self.sft.steps as f64;
        let second = self.foarl.steps as f64;
        let points = |&(entry, scorings, steps): &(Entry<()>, &[Scoring], usize)| {
            let at =
                |step: usize| if entry.id == SFT.id { step as f64 / first } else { 1.0 + step as f64 / steps as f64 };
            let point = |&(step, Standing { feasible, gap }): &Scoring| {
                [at(step), 100.0 * if is_of_gaps { gap } else { feasible }]
            };
            scorings.iter().map(point).filter(|point| point[1].is_finite()).collect::<Vec<Point>>()
        };
        let (id, title, up) = match is_of_gaps {
            true => (
                "gap",
                "The gap of feasible answers",
                axis_around("gap, %", stages.iter().flat_map(points).map(|point| point[1]).chain([0.0, 1.0]), 0.03),
            ),
            false => ("feasibility", "Feasible answers", Axis::new("feasible, %", [0.0, 102.0], false)),
        };
        let mut layers: Vec<Layer> =
            vec![arrays.shapes(&up.range.map(|end| [1.0, end]), Form::Lines(1.0), Tint::Ink).faint(0.25).into()];
        layers.extend(stages.iter().map(|stage| curve(arrays, stage.0.title, swatch(stage.0.colour), &points(stage))));
        let ticks = Some(vec![(0.0, "0".into()), (1.0, first.to_string()), (2.0, format!("+{second}"))]);
        let caption =
            format!("One sample for each of {} test instances, on the first seed.", self.counts[1].min(SCORED));
        Figure::new(
            id,
            title,
            caption,
            Body::Plot(plot([Axis { ticks, ..steps_axis("steps of SFT, then of FOARL", 2) }, up], 1.8, layers)),
        )
        .aside()
    }

    fn results(&self, methods: &[&Results]) -> Figure {
        let model = |runs: &&Results| {
            row(
                Some(runs.colour),
                [&[runs.title.clone()][..], &cells(runs, |trial| trial.one), &cells(runs, |trial| trial.best)].concat(),
            )
        };
        let heuristic = [
            &[self.heuristic.to_string()][..],
            &cells(methods[0], |trial| trial.heuristic),
            &[String::new(), String::new()],
        ]
        .concat();
        let rows = methods.iter().map(model).chain([row(None, heuristic)]).collect();
        let longer = methods.get(2).map_or(String::new(), |runs| {
            format!(" More SFT takes {} steps, which is as much arithmetic as FOARL.", runs.trials[0].training.steps)
        });
        let caption = format!(
            "On {} test instances, over {}. A gap is of the feasible answers alone.{longer}",
            self.counts[1],
            counted(methods[0].trials.len(), "seed")
        );
        let best = format!("Best of {}: feasible", self.best_of);
        table("summary", "Results", caption, &["Method", "One sample: feasible", "Gap", &best, "Gap"], rows)
    }

    pub(super) fn summary(&self, mut report: Report, methods: &[Results], underway: Option<Underway>) -> Report {
        let arrays = &mut report.arrays;
        let methods = methods.iter().filter(|runs| !runs.trials.is_empty()).collect::<Vec<_>>();
        let done = || [SFT, OWN, LONGER].into_iter().zip(methods.iter().map(|runs| &*runs.trials[0].training));
        let mut writers: Vec<_> = done().map(|(entry, training)| (entry, &training.taught.writer)).collect();
        let mut stages: Vec<_> =
            done().map(|(entry, training)| (entry, &training.scorings[..], training.steps)).collect();
        if let Some(Underway { entry, writer, scorings, steps }) = underway {
            writers.push((entry, writer));
            stages.push((entry, scorings, steps));
        }
        let is_training = writers.len() > methods.len();
        let optimum = self.question.optimum_figure(arrays);
        let Some(&(entry, writer)) =
            writers.iter().find(|(entry, _)| entry.id == self.question.answerer).or(writers.last())
        else {
            return {
                report.figures = vec![optimum];
                report
            };
        };
        let Reply { figures: [answer, best, group, others], tokens, result } = self.reply(arrays, entry, writer);
        report.figures =
            if is_training { vec![untouchable(answer, entry), group] } else { vec![answer, group, others] };
        report.figures.extend((!methods.is_empty()).then(|| self.results(&methods)));
        report.figures.extend([
            self.progress(arrays, &stages, false),
            self.progress(arrays, &stages, true),
            best.aside(),
            optimum.aside(),
        ]);
        report.timeline = (!is_training).then_some(tokens);

        let measures = |runs: &&Results| {
            runs.result(&[
                ("feasible", &|trial| trial.one.feasible),
                ("gap", &|trial| trial.one.gap),
                ("best_feasible", &|trial| trial.best.feasible),
                ("best_gap", &|trial| trial.best.gap),
            ])
        };
        let heuristic = methods.first().map(|runs| runs.values(|trial| trial.heuristic.gap));
        report.nulls = json!({"gap": "No answer was feasible.", "best_gap": "No answer was feasible."});
        report.result = json!({"methods": methods.iter().map(measures).collect::<Vec<_>>(), "heuristic_gap": heuristic, "answers": result});
        let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|trial| trial.training.taught.has_diverged));
        report.warnings.extend(diverged.map(|runs| runs.divergence()));
        report
    }
}
