//! The story as a report.

use super::Equivariance;
use super::drawings::Layout;
use super::maps::{CONSTRAINED, RELAXED};
use super::method::Action;
use super::method::detector::matching;
use super::story::{Descent, FLAT, LEAST_LOSS, Story, Trial, curvatures};
use serde_json::{Value, json};
use talweg_core::error::Result;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Frame, Point, Report, Tint, Verdict};
use talweg_core::scalar::distance;
use talweg_core::spec::Shortcut;
use talweg_core::text::format_significant;
use talweg_lab::Runner;
use talweg_lab::charts::{axis_around, curve, log_axis_around, plot, row, swatch, table, timed};
use talweg_lab::claims::verdict;
use talweg_lab::offload::Offload;

const PROBLEM_KEYS: &[&str] = &["group", "hidden", "teacher", "backend"];
const RUN_KEYS: &[&str] = &["start", "jitter", "lr", "steps", "relaxed_steps", "noise", "seed"];
/// The weights are drawn anew at about this many steps of each descent.
const FRAMES: usize = 40;

impl Equivariance {
    /// Whether the constrained run ended in a local minimum that is not the teacher.
    pub(super) fn is_trapped(&self, Story { constrained, softest, .. }: &Story) -> bool {
        let slope = self.problem.subspace.project(&self.problem.teacher.loss_and_gradient(constrained.end()).1);
        !self.problem.is_solved(constrained.loss())
            && softest[0].0 > -FLAT
            && talweg_core::scalar::max_abs(&slope) < 1e-6
    }

    pub(super) fn headline(&self, story: &Story) -> String {
        let loss = format_significant(story.constrained.loss(), 4);
        match (self.problem.is_solved(story.constrained.loss()), self.is_trapped(story)) {
            (true, _) => "From this start, the network learns its teacher".into(),
            (_, true) if self.problem.is_mismatched => {
                format!("With the wrong representation, it stalls at a loss of {loss}")
            }
            (_, true) => format!("From this start, it is trapped at a loss of {loss}"),
            _ => format!("From this start, it ends at a loss of {loss} without having found a minimum"),
        }
    }

    fn timeline(&self, story: &Story) -> usize {
        story.constrained.steps() + if self.shows_relaxed { 1 + story.relaxed.steps() } else { 0 }
    }

    fn loss_figure(&self, arrays: &mut Arrays, story: &Story) -> Figure {
        let delay = story.constrained.steps() + 1;
        let least = LEAST_LOSS * self.problem.teacher.energy;
        let after = |delay: usize, descent: &Descent| {
            [vec![f64::NAN; delay], descent.losses.iter().map(|loss| loss.max(least)).collect()].concat()
        };
        let mut runs = vec![("constrained", CONSTRAINED, after(0, &story.constrained))];
        if self.shows_relaxed {
            runs.extend([
                ("relaxed", RELAXED, after(delay, &story.relaxed)),
                ("never constrained", 0, after(0, &story.plain)),
            ]);
            runs.extend(story.reconstrained.iter().map(|descent| ("constrained anew", 3, after(delay, descent))));
        }
        let up = log_axis_around(
            "loss",
            runs.iter().flat_map(|run| run.2.clone()).chain([1e-4 * self.problem.teacher.energy]),
        );
        let layers =
            runs.into_iter().map(|(label, colour, losses)| timed(arrays, label, swatch(colour), losses)).collect();
        let caption = match (self.shows_relaxed, &story.reconstrained) {
            (false, _) => "A student that has learned its teacher has a loss of 0.",
            (true, None) => "The run that is never constrained begins at random weights.",
            (true, Some(_)) => {
                "The run that is never constrained begins at random weights. The one constrained anew goes on from the trap, under the action that was detected."
            }
        };
        let across = Axis::new("step", [0.0, self.timeline(story).max(1) as f64], false);
        Figure::new("loss", "Loss", caption, Body::Plot(plot([across, up], 1.6, layers))).aside()
    }

    fn distance_figure(&self, arrays: &mut Arrays, story: &Story) -> Figure {
        let problem = &self.problem;
        let first = story.constrained.steps() + 1;
        let steps: Vec<usize> = (0..story.relaxed.steps())
            .step_by(story.relaxed.steps() / 150 + 1)
            .chain([story.relaxed.steps()])
            .collect();
        let line = |measure: &dyn Fn(&[f64]) -> f64| -> Vec<Point> {
            steps.iter().map(|&step| [(first + step) as f64, measure(&story.relaxed.path[step])]).collect()
        };
        let away = line(&|weights| distance(weights, &problem.subspace.project(weights)));
        let residual = line(&|weights| matching(weights, &problem.group.inputs).1);
        let up = axis_around("", away.iter().chain(&residual).map(|point| point[1]).chain([0.0]), 0.1);
        let layers = vec![
            curve(arrays, "from the old subspace", swatch(RELAXED), &away),
            curve(arrays, "detector's residual", swatch(6), &residual),
        ];
        let caption = "The distance |W − ΠW| from the subspace that was imposed, and the residual, which is 0 for a network that is equivariant in any way.";
        Figure::new(
            "distance",
            "Leaving the subspace",
            caption,
            Body::Plot(plot([Axis::new("step", [0.0, self.timeline(story) as f64], false), up], 2.0, layers)),
        )
        .aside()
    }

    /// The weights at each step of the timeline, as a matrix and as a network.
    fn weight_figures(&self, arrays: &mut Arrays, story: &Story) -> Vec<Figure> {
        let problem = &self.problem;
        let constrained = &story.constrained;
        let relaxed = &story.relaxed;
        let layout = |weights, hidden| Layout { weights, inputs: &problem.group.inputs, hidden };
        let found = story.detection.action.as_ref().filter(|found| found.points() == problem.hidden.points());
        let mut phases = vec![("weights", "Constrained", constrained, 0, Some(&problem.hidden), Some(&problem.hidden))];
        phases.extend(self.shows_relaxed.then_some((
            "relaxed-weights",
            "Relaxed",
            relaxed,
            constrained.steps() + 1,
            None,
            found,
        )));
        let mut figures = Vec::new();
        for (id, phase, descent, first, during, at_end) in phases {
            let mut steps: Vec<usize> =
                (0..=FRAMES).map(|frame| descent.steps() * frame * frame / (FRAMES * FRAMES)).collect();
            steps.dedup();
            let captions = match (first, at_end) {
                (0, _) => [
                    "Weights of one colour are tied.",
                    "Neurons of one colour form an orbit. Dashed weights are negative.",
                ],
                (_, Some(_)) => ["The detector finds these ties.", "The orbits that the detector finds."],
                (_, None) => ["The detector finds no ties among all neurons.", ""],
            };
            for ((suffix, noun, draw), caption) in
                [("", "weights", Layout::matrix as fn(&_, &mut _) -> _), ("-network", "network", Layout::network)]
                    .into_iter()
                    .zip(captions)
            {
                let title = format!("{phase} {noun}");
                let mut body = |step: usize| {
                    draw(&layout(&descent.path[step], if step == descent.steps() { at_end } else { during }), arrays)
                };
                let frames = steps
                    .iter()
                    .map(|&step| Frame {
                        has_handles: false,
                        from: if step == 0 { 0 } else { first + step },
                        title: title.clone(),
                        body: body(step),
                    })
                    .collect();
                figures.push(Figure {
                    frames,
                    tile: true,
                    ..Figure::new(format!("{id}{suffix}"), title, caption, body(descent.steps()))
                });
            }
        }
        figures
    }

    fn orbits(&self, action: &Action) -> Vec<Value> {
        let group = &self.problem.group;
        let orbit = |orbit: &Vec<usize>| json!({"size": orbit.len(), "stabiliser_order": group.order / orbit.len(), "block": group.name_of(action, orbit[0])});
        action.orbits().iter().map(orbit).collect()
    }

    fn detector_figure(&self, Story { detection, .. }: &Story) -> Figure {
        let inputs = &self.problem.group.inputs;
        let imposed = &self.problem.hidden;
        let verdict = detection.verdict(&self.problem.hidden);
        let both = |name: String, text: &dyn Fn(&Action) -> String| {
            row(None, vec![name, text(imposed), detection.action.as_ref().map_or("–".into(), text)])
        };
        let mut rows: Vec<_> = (0..inputs.0.len())
            .map(|g| both(format!("inputs {}", inputs.cycles(g).replace(' ', "\u{a0}")), &|action| action.cycles(g)))
            .collect();
        let described = |orbit: &Value| {
            format!(
                "{} of {}, stabiliser of order {}",
                orbit["block"].as_str().unwrap_or("orbit"),
                orbit["size"],
                orbit["stabiliser_order"]
            )
        };
        rows.push(both("orbits".into(), &|action| {
            self.orbits(action).iter().map(described).collect::<Vec<_>>().join("; ")
        }));
        let meaning = match verdict {
            "same" => "The group moves the neurons as it was made to.",
            "relabelled" => "It is the imposed action with the neurons renumbered: another subspace, of the same kind.",
            "different type" => "No renumbering of the neurons turns the imposed action into this one.",
            _ => "No permutation of the neurons makes up for permuting the inputs.",
        };
        let caption = format!(
            "How the hidden neurons move when the inputs do. {meaning} The residual is {}.",
            format_significant(detection.residual, 2)
        );
        table("detector", &format!("The detector's verdict: {verdict}"), caption, &["when", "imposed", "found"], rows)
    }

    fn curvature_figure(arrays: &mut Arrays, curvatures: &[(usize, [f64; 2])]) -> Figure {
        let points: Vec<Point> = curvatures.iter().map(|&(n, [_, overall])| [n as f64, overall]).collect();
        let (saddles, minima): (Vec<Point>, Vec<Point>) = points.iter().partition(|point| point[1] < 0.0);
        let layers = vec![
            arrays.shapes(&[[2.6, 0.0], [8.4, 0.0]], Form::Lines(1.0), Tint::Ink).faint(0.6).into(),
            curve(arrays, "", None, &points),
            arrays.shapes(&saddles, Form::Dots(4.0), Tint::Colour(RELAXED)).named("a saddle").into(),
            arrays.shapes(&minima, Form::Dots(4.0), Tint::Colour(CONSTRAINED)).named("a true minimum").into(),
        ];
        let axes = [
            Axis::new("inputs", [2.6, 8.4], false),
            axis_around("curvature", points.iter().map(|point| point[1]), 0.15),
        ];
        let caption = "The least eigenvalue of the full Hessian at each symmetric group's trap. Where it is positive, a nudge rolls back.";
        Figure::new("curvature", "When relaxing helps", caption, Body::Plot(plot(axes, 2.0, layers))).aside()
    }

    fn claims(&self, story: &Story, trials: &[Trial]) -> Vec<Claim> {
        let seeds = trials.len();
        let count = |holds: &dyn Fn(&Trial) -> bool| trials.iter().filter(|trial| holds(trial)).count();
        let judged = |lead: &dyn Fn(&Trial) -> f64| verdict(&trials.iter().map(lead).collect::<Vec<_>>(), 0.01);
        let mut claims = vec![Claim {
            claim: "The constraint can keep a network from a teacher that it would learn without it.".into(),
            measured: format!(
                "From random starts, {} constrained runs fail, and {} unconstrained ones.",
                count(&|trial| trial.is_stuck),
                count(&|trial| !trial.plain_solves)
            ),
            seeds,
            verdict: judged(&|trial| f64::from(trial.is_stuck) - f64::from(!trial.plain_solves)),
        }];
        if self.is_trapped(story) {
            let escapes = count(&|trial| trial.escape.is_some());
            let changes = |trial: &Trial| matches!(trial.escape, Some("relabelled" | "different type"));
            claims.push(Claim {
                claim: "Relaxing the constraint mostly escapes this trap.".into(),
                measured: format!("{escapes} of {seeds} nudged runs learn the teacher."),
                seeds,
                verdict: judged(&|trial| f64::from(trial.escape.is_some()) - 0.5),
            });
            let leads: Vec<f64> = trials
                .iter()
                .filter(|trial| trial.escape.is_some())
                .map(|trial| f64::from(changes(trial)) - 0.5)
                .collect();
            let kinds = ["relabelled", "different type", "same"]
                .map(|kind| format!("{kind} {}", count(&|trial| trial.escape == Some(kind))));
            claims.push(Claim {
                claim: "A run that escapes ends equivariant again, under another action on its neurons.".into(),
                measured: format!("Of {escapes} escapes: {}.", kinds.join(", ")),
                seeds,
                verdict: if leads.is_empty() { Verdict::Inconclusive } else { verdict(&leads, 0.01) },
            });
        }
        claims
    }

    fn result(&self, story: &Story, trials: &[Trial]) -> Value {
        let problem = &self.problem;
        let Story { constrained, relaxed, detection, softest, .. } = story;
        let [a, b] = problem.place(constrained.end());
        let rows = |weights: &[f64]| json!(weights.chunks(problem.teacher.inputs).collect::<Vec<_>>());
        json!({
            "trap": {
                "a": a, "b": b, "loss": constrained.loss(), "is_trap": self.is_trapped(story), "steps": constrained.steps(),
                "weights": rows(constrained.end()), "curvature": {"equivariant": softest[0].0, "full": softest[1].0},
            },
            "relaxed": {
                "loss": relaxed.loss(), "verdict": detection.verdict(&problem.hidden), "escaped": problem.is_solved(relaxed.loss()),
                "steps": relaxed.steps(), "weights": rows(relaxed.end()), "residual": detection.residual,
                "action": detection.action.as_ref().map(|action| &action.0), "orbits": detection.action.as_ref().map(|action| self.orbits(action)),
            },
            "escapes": trials.iter().map(|trial| trial.escape).collect::<Vec<_>>(),
        })
    }

    pub(super) async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = Offload::new(runner);
        let key = |more: &[&str]| runner.key(&[PROBLEM_KEYS, more].concat());
        let plane = offload.stage_by_key("plane", key(&[]), self.plane_losses(&offload)).await?;
        let story = runner.stage_by_key("story", key(RUN_KEYS), self.story(&offload)).await?;
        let (slice, curvatures) = match self.shows_relaxed {
            true => (
                Some(runner.stage_by_key("slice", key(RUN_KEYS), self.slice(&offload, &story)).await?),
                runner.stage_by_key("curvatures", String::new(), curvatures(&offload)).await?,
            ),
            false => Default::default(),
        };
        let report = |basins: Option<&_>, trials: &[Trial]| {
            let mut report = offload.report();
            let arrays = &mut report.arrays;
            let figures = &mut report.figures;
            let plane = self.plane_figure(arrays, &plane, &story);
            let loss = self.loss_figure(arrays, &story);
            let weights = self.weight_figures(arrays, &story);
            *figures = match &slice {
                // What relaxing shows takes the lead.
                Some(slice) => {
                    let [saddle, surface] = self.slice_figures(arrays, slice, &story);
                    let saddle =
                        Figure { shortcuts: vec![Shortcut::new("Constrain again", json!({"relax": false}))], ..saddle };
                    let aside = [
                        loss,
                        surface,
                        self.distance_figure(arrays, &story),
                        Self::curvature_figure(arrays, &curvatures),
                    ];
                    [vec![saddle], weights, vec![self.detector_figure(&story), plane], aside.into()].concat()
                }
                None => {
                    let plane = Figure {
                        shortcuts: vec![Shortcut::new("Relax the constraint", json!({"relax": true}))],
                        ..plane
                    };
                    [
                        vec![plane, loss],
                        weights,
                        basins.map(|basins| self.basin_figure(arrays, basins, &story)).into_iter().collect(),
                    ]
                    .concat()
                }
            };
            (report.timeline, report.resume) =
                (Some(self.timeline(&story)), self.shows_relaxed.then(|| story.constrained.steps()));
            report.nulls = json!({"escapes": "That nudge did not lead out of a trap."});
            (report.result, report.claims) =
                (self.result(&story, trials), if trials.is_empty() { vec![] } else { self.claims(&story, trials) });
            report
        };
        let basins = async {
            runner.host.preview(&|| report(None, &[]));
            self.basins(&offload).await
        };
        let basins = offload.stage_by_key("basins", key(&["jitter", "lr", "resolution", "seed"]), basins).await?;
        let trials = async {
            runner.host.preview(&|| report(Some(&basins), &[]));
            self.trials(&offload, &story).await
        };
        let trials = runner.stage_by_key("trials", key(&[RUN_KEYS, &["seeds"]].concat()), trials).await?;
        Ok(report(Some(&basins), &trials))
    }
}
