//! The pictures, the result and the claims of a removal.

use super::method::certified_epsilon;
use super::trial::{Curves, Finding, Ground, STEPS, Step};
use super::{Origin, Removal, Selection};
use serde_json::json;
use talweg_core::report::{
    Arrays, Axis, Body, Claim, Figure, Form, Handle, Heatmap, Key, Layer, Paint, Plot, Point, Report, Tint, Tone,
};
use talweg_core::scalar::{dot, max_abs, norm, plus_scaled};
use talweg_core::text::{format_exact, format_rounded, format_significant};
use talweg_lab::charts::{animated, axis_around, counted, curve, log_axis_around, plot, row, swatch, table};
use talweg_lab::claims::{self, mean};
use talweg_lab::comparison_charts::{export, mean_percent, named_axis, tint};

/// In the order of a finding's accuracies.
const METHODS: [(&str, &str, usize); 4] = [
    ("decoremoval", "DecoRemoval", 6),
    ("certified", "certified removal", 1),
    ("retrained-weighted", "retrained, same weights", 5),
    ("retrained", "retrained plainly", 9),
];
const MOST_DOTS: usize = 2000;
/// Dots come in sizes, of which the area doubles from one to the next.
const DOT_SIZES: i32 = 7;

fn accuracies(findings: &[Finding], method: usize, is_shifted: bool) -> Vec<f64> {
    findings
        .iter()
        .map(|finding| finding.accuracies[if is_shifted { finding.accuracies.len() - 1 } else { 0 }][method])
        .collect()
}

fn dependence_figure(arrays: &mut Arrays, ground: &Ground) -> Figure {
    let decorrelation = &ground.decorrelation;
    let names = &ground.features;
    let high = max_abs(&decorrelation.grids[0]).max(1e-12);
    let centres = arrays.put(&[], (0..names.len()).map(|place| place as f64).collect());
    let classes = arrays
        .put(&[names.len()], (0..names.len().pow(2)).map(|cell| f64::from(cell % (names.len() + 1) == 0)).collect());
    let mut axis = Axis { range: [-0.5, names.len() as f64 - 0.5], ..named_axis("", names) };
    let mut across = axis.clone();
    // Side by side, only a few short names have room.
    across.ticks = axis
        .ticks
        .clone()
        .filter(|_| names.iter().map(|name| name.chars().count() + 1).sum::<usize>() < 40)
        .or(Some(vec![]));
    axis.ticks = axis.ticks.map(|ticks| ticks.iter().step_by(ticks.len().div_ceil(10)).cloned().collect());
    let picture = &mut |step: usize| {
        let grid = &decorrelation.grids[step.min(decorrelation.grids.len() - 1)];
        let heatmap = Heatmap {
            values: arrays.put(&[names.len()], grid.clone()),
            classes: classes.clone(),
            centres: [centres.clone(), centres.clone()],
            label: "dependence".into(),
            tone: Tone { low: 0.0, high, softness: high / 100.0 },
            keys: vec![
                Key { label: "two features".into(), paint: Paint::Ramp },
                Key { label: "one feature".into(), paint: Paint::Neutral },
            ],
        };
        let title = format!(
            "{}% of the dependence is left at step {step}",
            format_significant(100.0 * decorrelation.remaining(step), 2)
        );
        (title, plot([across.clone(), axis.clone()], 1.7, vec![Layer::Heatmap(heatmap)]))
    };
    let size = claims::figure(decorrelation.effective_size().round());
    let caption = format!(
        "For each pair of features, as the weights are fitted. In the end the rows count as {size} equal ones."
    );
    animated("dependence", caption, STEPS, picture).aside()
}

fn parameters_figure(arrays: &mut Arrays, step: &Step) -> Figure {
    let [way, taken] = [&step.retrained, &step.after].map(|theta| plus_scaled(theta, -1.0, &step.before));
    let whole = norm(&way).max(1e-300);
    let forward = dot(&taken, &way) / whole / whole;
    let landing =
        if step.error() > 0.0 { [forward, norm(&plus_scaled(&taken, -forward, &way)) / whole] } else { [1.0, 0.0] };
    let reach = landing[0].abs().max(3.0 * landing[1]).max(1.0);
    let axes = [
        Axis::new("", [landing[0].min(0.0) - 0.1 * reach, 1.15 * reach], false),
        Axis::new("", [-0.1 * reach, 0.4 * reach], false),
    ];
    let layers = vec![
        arrays.shapes(&[[0.0; 2], landing], Form::Lines(1.6), tint(METHODS[0].2)).into(),
        arrays.shapes(&[[0.0; 2]], Form::Dots(4.0), Tint::Ink).named("before").into(),
        arrays.shapes(&[[1.0, 0.0]], Form::Rings(7.0), Tint::Ink).named("retrained").into(),
        arrays.shapes(&[landing], Form::Dots(3.5), tint(METHODS[0].2)).named("the Newton step").into(),
    ];
    let title = format!("The step misses by {}% of the way", format_significant(100.0 * step.error(), 2));
    let caption = "The three sets of parameters in their plane. Doing nothing would miss by 100%.";
    Figure::new("parameters", title, caption, Body::Plot(plot(axes, 2.5, layers))).aside()
}

fn errors_figure(arrays: &mut Arrays, curves: &Curves) -> Figure {
    let curves =
        curves.each_ref().map(|points| Vec::from_iter(points.iter().map(|&[size, error]| [size, error.max(1e-16)])));
    let axes = [(0, "rows removed"), (1, "error")]
        .map(|(axis, label)| log_axis_around(label, curves.iter().flatten().map(|point| point[axis])));
    let layers = curves
        .iter()
        .zip(METHODS)
        .rev()
        .map(|(points, (_, title, colour))| curve(arrays, title, swatch(colour), points))
        .collect();
    let caption = "For random rows on the first seed, as a share of the way to the retrained parameters.";
    Figure::new("errors", "The step's error", caption, Body::Plot(plot(axes, 1.8, layers))).aside()
}

impl Removal {
    fn scatter(&self, arrays: &mut Arrays, ground: &Ground, removed: &[usize]) -> Figure {
        let rows = 0..ground.rows.len().min(MOST_DOTS);
        let data = &ground.split.data;
        let mut layers = Vec::<Layer>::new();
        let size =
            |row: usize| (libm::log2(ground.decorrelation.weights[row]).round() as i32 + 3).clamp(0, DOT_SIZES - 1);
        for (own, class) in
            (0..DOT_SIZES).rev().flat_map(|size| (0..data.classes.len()).map(move |class| (size, class)))
        {
            let is_one = |&row: &usize| size(row) == own && data.targets[ground.split.train[row]] == class as f64;
            let points: Vec<Point> = rows.clone().filter(is_one).map(|row| ground.place(row)).collect();
            let dots = arrays
                .shapes(&points, Form::Dots(0.8 * std::f64::consts::SQRT_2.powi(own)), Tint::Colour(class))
                .faint(0.6);
            layers
                .push(if own == 3 && data.classes.len() < 10 { dots.named(&data.classes[class]) } else { dots }.into());
        }
        let forgotten: Vec<Point> = removed.iter().take(MOST_DOTS).map(|&row| ground.place(row)).collect();
        let axes = [0, 1].map(|axis| {
            axis_around(&ground.features[ground.shown[axis]], rows.clone().map(|row| ground.place(row)[axis]), 0.04)
        });
        let radius = 0.005 * (axes[0].range[1] - axes[0].range[0]);
        layers.push(arrays.shapes(&forgotten, Form::Circles(radius), Tint::Ink).faint(0.75).named("forgotten").into());
        let [[left, right], [low, high]] = self.frame;
        let outline = [[left, low], [right, low], [right, high], [left, high], [left, low]];
        let is_chosen = matches!(self.selection, Selection::Box);
        layers.push(
            arrays
                .shapes(&outline, if is_chosen { Form::Lines(1.4) } else { Form::Dashes(1.0) }, Tint::Ink)
                .faint(0.7)
                .into(),
        );
        let corner = |end: usize| {
            let paths = [0, 1].map(|axis| Some(format!("box.{axis}.{end}")));
            Handle { label: format!("corner {}", end + 1), at: self.frame.map(|range| range[end]), paths }
        };
        let picture = Plot {
            handles: vec![corner(0), corner(1)],
            grab: Some(json!({"select": "box"}).to_string()),
            ..plot(axes, 1.5, layers)
        };
        let caption = "The training rows of the first seed, with a dot's area for its weight. Drag a corner of the box to forget the rows inside it.";
        let title = format!(
            "{} of {} rows are forgotten",
            claims::figure(removed.len() as f64),
            claims::figure(ground.rows.len() as f64)
        );
        Figure::new("rows", title, caption, Body::Plot(picture)).with_toolbar(&["select"])
    }

    fn shift_figure(&self, arrays: &mut Arrays, findings: &[Finding]) -> Figure {
        let points = |method: usize| -> Vec<Point> {
            let accuracy = |level: usize| {
                mean(&findings.iter().map(|finding| 100.0 * finding.accuracies[level][method]).collect::<Vec<_>>())
            };
            self.shifts().into_iter().enumerate().map(|(level, shift)| [shift, accuracy(level)]).collect()
        };
        let label =
            if matches!(self.origin, Origin::Spurious(_)) { "r in the test" } else { "noise on the test's inputs" };
        let up = axis_around("test accuracy, %", (0..METHODS.len()).flat_map(points).map(|point| point[1]), 0.12);
        let line = |(method, (_, title, colour)): (usize, &(&str, &str, usize))| match method {
            0 | 1 => curve(arrays, title, swatch(*colour), &points(method)),
            _ => arrays.shapes(&points(method), Form::Rings(4.0), tint(*colour)).named(*title).into(),
        };
        let layers = METHODS.iter().enumerate().rev().map(line).collect();
        let caption = format!(
            "After the removal, as means over {}. Each Newton step lands on its own retraining.",
            counted(findings.len(), "seed")
        );
        Figure::new(
            "shift",
            "Accuracy under a shift",
            caption,
            Body::Plot(plot([axis_around(label, self.shifts(), 0.03), up], 2.3, layers)),
        )
    }

    fn epsilon(&self, step: &Step) -> f64 {
        if step.before == step.after { 0.0 } else { certified_epsilon(step.residual, self.noise) }
    }

    fn meter(&self, arrays: &mut Arrays, finding: &Finding) -> Figure {
        let epsilon = self.epsilon(&finding.steps[0]);
        let range = [self.budget * 1e-4, self.budget * 100.0];
        let end = epsilon.max(range[0]).min(range[1]);
        let is_over = epsilon > self.budget || epsilon.is_nan();
        let bar = [[range[0], 0.25], [end, 0.25], [end, 0.75], [range[0], 0.75]];
        let layers = vec![
            arrays.shapes(&bar, Form::Region, if is_over { Tint::Alarm } else { tint(METHODS[0].2) }).faint(0.8).into(),
            arrays
                .shapes(&[0.0, 1.0].map(|height| [self.budget, height]), Form::Dashes(1.4), Tint::Ink)
                .named("the budget")
                .into(),
        ];
        let axes = [Axis::new("ε", range, true), Axis { ticks: Some(vec![]), ..Axis::new("", [0.0, 1.0], false) }];
        let title = format!(
            "ε ≈ {}, {}",
            format_significant(epsilon, 2),
            if is_over { "over the budget: train anew" } else { "within the budget" }
        );
        let caption = "An indicator and no proof: it uses the gradient that the step left, not a bound known in advance (δ = 10⁻⁴). It covers \
                       the head alone. The extractor, the standardisation and the weights all saw the forgotten rows, and are not covered.";
        Figure::new("epsilon", title, caption, Body::Plot(plot(axes, 10.0, layers)))
    }

    pub(super) fn summary(&self, mut report: Report, ground: &Ground, curves: &Curves, findings: &[Finding]) -> Report {
        let result = |(method, (id, ..)): (usize, &(&str, &str, usize))| {
            let mut result = json!({"method": id, "accuracy": accuracies(findings, method, false), "shifted": accuracies(findings, method, true)});
            if method < 2 {
                result["error"] = findings.iter().map(|finding| finding.steps[method].error()).collect();
                result["epsilon"] = findings.iter().map(|finding| self.epsilon(&finding.steps[method])).collect();
            }
            result
        };
        let first = &findings[0];
        let decorrelation = &ground.decorrelation;
        report.nulls = json!({"epsilon": "Without noise there is no certificate."});
        report.result = json!({
            "methods": Vec::from_iter(METHODS.iter().enumerate().map(result)),
            "removed": std::collections::BTreeSet::from_iter(first.removed.iter().map(|&row| ground.numbers[row])),
            "dependence_left": decorrelation.remaining(STEPS),
            "effective_size": decorrelation.effective_size(),
        });
        let cells = |(method, &(_, title, colour)): (usize, &(&str, &str, usize))| {
            let [plain, shifted] =
                [false, true].map(|is_shifted| mean_percent(&accuracies(findings, method, is_shifted)));
            row(Some(colour), vec![title.into(), plain, shifted])
        };
        let credit = if let Origin::Table(material, _) = &self.origin { material.source.credit() } else { "" };
        let arrays = &mut report.arrays;
        let caption = format!("Test accuracy after the removal, over {}.{credit}", counted(findings.len(), "seed"));
        report.figures = vec![
            self.scatter(arrays, ground, &first.removed),
            dependence_figure(arrays, ground),
            self.shift_figure(arrays, findings),
            parameters_figure(arrays, &first.steps[0]),
            errors_figure(arrays, curves),
            self.meter(arrays, first),
            table(
                "summary",
                "Results",
                caption,
                &["Method", "No shift", "Shifted"],
                METHODS.iter().enumerate().map(cells).collect(),
            )
            .aside(),
        ];
        report.timeline = Some(STEPS);
        report
    }

    pub(super) fn claims(&self, findings: &[Finding]) -> Vec<Claim> {
        let beats = |claim: &str, what: &str, is_shifted| {
            let [own, other] = [0, 1].map(|method| accuracies(findings, method, is_shifted));
            claims::better(claim, what, [&own, &other], 1.0, 0.005)
        };
        let errors: Vec<f64> = findings.iter().map(|finding| finding.steps[0].error().max(1e-16)).collect();
        let mut claims = vec![
            beats("Under a shift, it is more accurate than certified removal.", "The shifted accuracy", true),
            beats("Without a shift, it is more accurate too.", "The accuracy", false),
        ];
        let nearer = || {
            claims::lower(
                "The Newton step is nearer to retraining than doing nothing is.",
                "The share of the way that is left",
                [&errors, &[1.0]],
                true,
            )
        };
        claims.extend(findings.iter().all(|finding| !finding.removed.is_empty()).then(nearer));
        claims
    }

    pub(super) fn exports(&self, ground: &Ground, finding: &Finding) -> [Figure; 2] {
        let split = &ground.split;
        let step = &finding.steps[0];
        let mut weights = vec![[String::new(), String::new()]; split.data.rows.len()];
        let features = ground.features_of(split.data.rows.clone());
        split
            .train
            .iter()
            .zip(&ground.decorrelation.weights)
            .for_each(|(&row, &weight)| weights[row] = [format_rounded(weight, 6), "no".into()]);
        finding.removed.iter().for_each(|&place| weights[split.train[place]][1] = "yes".into());
        let more = |row: usize| {
            [&weights[row][..], &[split.data.classes[self.classify(&step.after, &features[row])].clone()]].concat()
        };
        let material = if let Origin::Table(material, _) = &self.origin { Some(material) } else { None };
        let rows = split.listing(material, more);
        let heads = split.data.classes.iter().skip(usize::from(split.data.classes.len() == 2));
        let names = heads.flat_map(|class| {
            ground.features.iter().map(String::as_str).chain(["(constant)"]).map(move |name| [class, name])
        });
        let model = names
            .zip(&step.after)
            .map(|([class, name], &value)| vec![class.into(), name.into(), format_exact(value)])
            .collect();
        [
            export(
                "weights",
                "Weights and predictions",
                "Of the first seed, after the removal.",
                &["row", "part", "class", "weight", "forgotten", "prediction"],
                rows,
            ),
            export(
                "model",
                "The head",
                "After the removal. A table's quantities are standardised.",
                &["class", "feature", "coefficient"],
                model,
            )
            .aside(),
        ]
    }
}
