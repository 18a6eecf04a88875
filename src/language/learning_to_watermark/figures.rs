//! The charts of the selector, of its training, and of the comparison.

use super::comparison::Runs;
use super::experiment::Results;
use super::method::training::StepMetrics;
use super::method::{MarkedText, Z_THRESHOLD};
use super::{LTW, Watermark};
use talweg_core::report::{Arrays, Axis, Body, Field, Figure, Form, Layer, Numbers, Point, Tint, Tone, equal_aspect};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, counted, curve, plot, steps_axis, swatch};
use talweg_lab::claims::mean;
use talweg_lab::comparison_charts::{bars, histogram_numbers};

/// The samples along each axis of the selector's map.
const MAP_SAMPLES: usize = 24;
const QUALITY_COLOUR: usize = 3;
const DETECTION_COLOUR: usize = 4;

/// The selector's score over entropy and ratio, with the tokens of a `text` that it marked.
pub(super) fn selector_map(arrays: &mut Arrays, results: Results, text: Option<&MarkedText>) -> Figure {
    let max_entropy = libm::log(results.models.language_model().vocabulary() as f64).min(8.0);
    let ranges = [[0.0, max_entropy], [0.0, 1.0]];
    let axes = [Axis::new("entropy, nats", ranges[0], false), Axis::new("share marked so far", ranges[1], false)];

    let context = results.models.encoder().context(results.prompt);
    let mut scores = vec![];
    for ratio in axes[1].samples(MAP_SAMPLES) {
        for entropy in axes[0].samples(MAP_SAMPLES) {
            scores.push(results.trained.selector.score(&context, entropy, ratio));
        }
    }
    let field = Field::new(arrays.put(&[MAP_SAMPLES], scores), ranges, Tone { low: 0.0, high: 1.0, softness: 100.0 });
    let mut layers = vec![Layer::Field(Field { label: "score".into(), rising: true, ..field })];

    for (is_selected, name, form) in [(true, "marked", Form::Dots(2.2)), (false, "skipped", Form::Rings(2.4))] {
        let steps = text.iter().flat_map(|text| &text.steps).filter(|step| step.is_selected == is_selected);
        let points = Vec::from_iter(steps.map(|step| [step.entropy, step.ratio]));
        layers.push(arrays.shapes(&points, form, Tint::Ink).faint(0.7).named(name).into());
    }
    let caption =
        "The colour is stronger where the selector is keener to mark a token. The points are the paragraph's tokens.";
    Figure::new("selector", "The selector's score", caption, Body::Plot(plot(axes, 1.7, layers))).aside()
}

/// A step's two gradients, in the plane that they span.
pub(super) fn gradients(arrays: &mut Arrays, step: &StepMetrics) -> Figure {
    let &StepMetrics { quality_norm, detection_norm, cosine, alpha, .. } = step;
    let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
    let detection = [detection_norm, 0.0];
    let quality = [quality_norm * cosine, quality_norm * sine];
    let combined: Point = [0, 1].map(|axis| alpha * detection[axis] + (1.0 - alpha) * quality[axis]);

    // One gradient is often fifty times as long as the other, and then runs out of the picture.
    let limit = 3.0 * quality_norm.min(detection_norm);
    let visible = |coordinate: f64| coordinate.clamp(-limit, limit);
    let [left, right] = extent([0.0, visible(quality[0]), visible(detection[0])]);
    let height = visible(quality[1]);
    let width = (right - left).max(2.0 * height).max(1e-12);
    let axes = [
        Axis::new("along ∇D", [-0.7, 0.7].map(|side| (left + right) / 2.0 + side * width), false),
        Axis::new("across ∇D", [-0.33, 0.33].map(|side| height / 2.0 + side * width), false),
    ];

    let segment = arrays.shapes(&[quality, detection], Form::Dashes(1.0), Tint::Ink).faint(0.5);
    let mut layers: Vec<Layer> = vec![segment.into()];
    let vectors = [
        ("∇Q, quality", quality, QUALITY_COLOUR),
        ("∇D, detection", detection, DETECTION_COLOUR),
        ("combined", combined, LTW.colour),
    ];
    for (name, tip, colour) in vectors {
        layers.push(arrays.shapes(&[[0.0; 2], tip], Form::Lines(2.2), Tint::Colour(colour)).into());
        layers.push(arrays.shapes(&[tip], Form::Dots(3.6), Tint::Colour(colour)).named(name).into());
    }

    let caption = format!(
        "At the last training step, ∇Q has length {} and ∇D {}. The step follows the shortest vector on the line \
         between their tips, at α = {}.",
        format_significant(quality_norm, 2),
        format_significant(detection_norm, 2),
        format_significant(alpha, 2)
    );
    let aspect = equal_aspect(&axes);
    Figure::new("gradients", "The quality and detection gradients", caption, Body::Plot(plot(axes, aspect, layers)))
        .aside()
}

pub(super) fn training(arrays: &mut Arrays, history: &[StepMetrics], steps: usize) -> Figure {
    let points = |measure: fn(&StepMetrics) -> f64| {
        Vec::from_iter(history.iter().zip(1..).map(|(metrics, step)| [f64::from(step), measure(metrics)]))
    };
    let lines = [
        ("quality loss", QUALITY_COLOUR, points(|step| step.quality_loss)),
        ("detection loss", DETECTION_COLOUR, points(|step| step.detection_loss)),
        ("α", LTW.colour, points(|step| step.alpha)),
    ];
    let y_axis = axis_around("", lines.iter().flat_map(|(_, _, points)| points).map(|point| point[1]), 0.08);
    let layers = lines.iter().map(|(label, colour, points)| curve(arrays, label, swatch(*colour), points)).collect();
    let caption = "Each step has new prompts. α is the weight of the detection gradient in the step.";
    let picture = plot([steps_axis("step", steps), y_axis], 2.0, layers);
    Figure::new("training", "The selector's losses in training", caption, Body::Plot(picture)).aside()
}

impl Watermark {
    pub(super) fn tradeoff_figure(&self, arrays: &mut Arrays, methods: &[Runs]) -> Figure {
        let mut layers = vec![];
        let mut all_points = vec![];
        let mut numbers = Numbers::new(&["method", "δ", "mean z", "perplexity"]);
        for runs in methods.iter().rev() {
            let per_seed = (0..self.deltas.len()).map(|strength| self.curve_point(runs, strength));
            let points = Vec::from_iter(per_seed.map(|point| [mean(&point.z), mean(&point.perplexity)]));
            let tint = Tint::Colour(runs.colour);
            let swatch = Swatch { colour: runs.colour, dash: usize::from(!runs.method.is_contextual) };
            layers.push(curve(arrays, &runs.title, Some(swatch), &points));
            layers.push(arrays.shapes(&points, Form::Dots(2.4), tint).into());
            layers.push(arrays.shapes(&[points[self.delta_index()]], Form::Rings(5.0), tint).into());
            for (&delta, &[z, perplexity]) in self.deltas.iter().zip(&points) {
                numbers.push(&[&runs.title], &[delta, z, perplexity]);
            }
            all_points.extend(points);
        }

        let unmarked = mean(&methods[0].values(|trial| trial.unmarked.perplexity));
        let x_axis = axis_around("mean z-score", all_points.iter().map(|point| point[0]).chain([Z_THRESHOLD]), 0.06);
        let y_axis = axis_around("perplexity", all_points.iter().map(|point| point[1]).chain([unmarked]), 0.06);
        layers.insert(0, curve(arrays, "unmarked", None, &x_axis.range.map(|x| [x, unmarked])));
        numbers.push(&["unmarked"], &[0.0, f64::NAN, unmarked]);
        layers.push(numbers.layer(arrays));

        let strengths = Vec::from_iter(self.deltas.iter().map(|&delta| format_significant(delta, 3))).join(", ");
        let caption = format!(
            "Lower is better text, and further right is easier to detect. The dots are the strengths δ = {strengths}, \
             with a ring at {}. Means over {}.",
            format_significant(self.delta, 3),
            counted(methods[0].trials.len(), "key")
        );
        Figure::new(
            "tradeoff",
            "Text quality against detectability",
            caption,
            Body::Plot(plot([x_axis, y_axis], 1.3, layers)),
        )
        .aside()
    }

    pub(super) fn z_histograms(&self, arrays: &mut Arrays, runs: &Runs) -> Figure {
        let mut real: Vec<f64> = vec![];
        let mut marked: Vec<f64> = vec![];
        for trial in &runs.trials {
            real.extend(trial.real.z_scores.iter());
            marked.extend(&trial.marked[self.delta_index()].z_scores);
        }

        // The bins are a multiple of ½ wide, and have an edge at 0.
        let [low, high] = extent(real.iter().chain(&marked).copied().chain([-1.0, Z_THRESHOLD + 1.0]));
        let bin_width = ((high - low) / 24.0).ceil() / 2.0;
        let first_bin = (low / bin_width).floor();
        let bin_of = |z: f64| (z / bin_width - first_bin) as usize;

        let mut layers: Vec<Layer> = vec![];
        let mut numbers = histogram_numbers("texts", "z", "share, %");
        let mut top = 0.0_f64;
        let groups =
            [("human text", &real, Tint::Ink, 0.35), ("marked text", &marked, Tint::Colour(runs.colour), 0.75)];
        for (name, z_scores, tint, opacity) in groups {
            let mut percents = vec![0.0; bin_of(high) + 1];
            for &z in z_scores {
                percents[bin_of(z)] += 100.0 / z_scores.len() as f64;
            }
            top = percents.iter().copied().fold(top, f64::max);
            for (bin, &percent) in percents.iter().enumerate() {
                let from = (first_bin + bin as f64) * bin_width;
                numbers.push(&[name], &[from, from + bin_width, percent]);
            }

            let mut outlines = bars(&percents, 0.0, [0.05, 0.95]);
            for [x, _] in outlines.iter_mut().flatten() {
                *x = (first_bin + *x) * bin_width;
            }
            layers.push(arrays.pieces(&outlines, Form::Region, tint).faint(opacity).named(name).into());
        }
        layers.push(numbers.layer(arrays));
        let threshold = [[Z_THRESHOLD, 0.0], [Z_THRESHOLD, 1.1 * top]];
        layers.push(arrays.shapes(&threshold, Form::Dashes(1.0), Tint::Ink).faint(0.6).into());

        let x_axis = Axis::new("z", [low - bin_width, high + bin_width], false);
        let y_axis = Axis::new("texts, %", [0.0, 1.1 * top], false);
        let real_count = counted(real.len(), "human passage");
        let marked_count = counted(marked.len(), "marked text");
        let caption = format!(
            "{}'s detector on {real_count} and {marked_count}. It flags those beyond the dashed line.",
            runs.title
        );
        Figure::new(
            "scores",
            "z-scores of human and marked text",
            caption,
            Body::Plot(plot([x_axis, y_axis], 2.0, layers)),
        )
        .aside()
    }
}
