//! The comparison and the selector in pictures.

use super::comparison::Comparison;
use super::method::training::Update;
use super::method::{FLAG, Marked, Selector};
use super::runs::Setting;
use super::{OWN, Watermark};
use talweg_core::report::{Arrays, Axis, Body, Field, Figure, Form, Layer, Point, Tint, Tone, equal_aspect};
use talweg_core::scalar::extent;
use talweg_core::spec::Swatch;
use talweg_core::text::format_significant;
use talweg_lab::charts::{axis_around, counted, curve, plot, steps_axis, swatch};
use talweg_lab::claims::mean;
use talweg_lab::comparison_charts::bars;

const SAMPLES: usize = 24;
const QUALITY: usize = 3;
const DETECTION: usize = 4;

/// The selector's score over entropy and ratio.
pub(super) fn selector_map(
    arrays: &mut Arrays,
    setting: &Setting,
    selector: &Selector,
    written: Option<&Marked>,
) -> Figure {
    let top = libm::log(setting.model().vocabulary() as f64).min(8.0);
    let axes = [Axis::new("entropy, nats", [0.0, top], false), Axis::new("share marked so far", [0.0, 1.0], false)];
    let context = setting.encoder.context(&setting.prompt);
    let [entropies, ratios] = axes.each_ref().map(|axis| axis.samples(SAMPLES));
    let scores = ratios.iter().flat_map(|&ratio| entropies.iter().map(move |&entropy| (entropy, ratio)));
    let scores =
        arrays.put(&[SAMPLES], scores.map(|(entropy, ratio)| selector.score(&context, entropy, ratio)).collect());
    let field = Field::new(scores, [[0.0, top], [0.0, 1.0]], Tone { low: 0.0, high: 1.0, softness: 100.0 });
    let mut layers = vec![Layer::Field(Field { label: "score".into(), rising: true, ..field })];
    for (is_selected, name, form) in [(true, "marked", Form::Dots(2.2)), (false, "skipped", Form::Rings(2.4))] {
        let steps = written.iter().flat_map(|written| &written.steps).filter(|step| step.is_selected == is_selected);
        let points = Vec::from_iter(steps.map(|step| [step.entropy, step.ratio]));
        layers.push(arrays.shapes(&points, form, Tint::Ink).faint(0.7).named(name).into());
    }
    let caption = "Its score after the prompt, stronger where it is higher, with the paragraph's tokens.";
    Figure::new("selector", "What the selector has learnt", caption, Body::Plot(plot(axes, 1.7, layers))).aside()
}

/// The last step's gradients, in the plane that they span.
pub(super) fn gradients(arrays: &mut Arrays, &Update { norms, cosine, alpha, .. }: &Update) -> Figure {
    let detection = [norms[1], 0.0];
    let quality = [norms[0] * cosine, norms[0] * (1.0 - cosine * cosine).max(0.0).sqrt()];
    let step: Point = [0, 1].map(|axis| alpha * detection[axis] + (1.0 - alpha) * quality[axis]);
    // One gradient is often fifty times as long as the other, and then runs out of the picture.
    let reach = 3.0 * norms[0].min(norms[1]);
    let seen = [quality, detection].map(|tip| tip.map(|entry| entry.clamp(-reach, reach)));
    let [left, right] = extent([0.0, seen[0][0], seen[1][0]]);
    let width = (right - left).max(2.0 * seen[0][1]).max(1e-12);
    let axes = [
        Axis::new("along ∇D", [-0.7, 0.7].map(|side| (left + right) / 2.0 + side * width), false),
        Axis::new("across", [-0.33, 0.33].map(|side| seen[0][1] / 2.0 + side * width), false),
    ];
    let mut layers: Vec<Layer> =
        vec![arrays.shapes(&[quality, detection], Form::Dashes(1.0), Tint::Ink).faint(0.5).into()];
    for (name, tip, colour) in
        [("∇Q, quality", quality, QUALITY), ("∇D, detection", detection, DETECTION), ("combined", step, OWN.colour)]
    {
        layers.push(arrays.shapes(&[[0.0; 2], tip], Form::Lines(2.2), Tint::Colour(colour)).into());
        layers.push(arrays.shapes(&[tip], Form::Dots(3.6), Tint::Colour(colour)).named(name).into());
    }
    let caption = format!(
        "At the last step, with lengths of {} and {}. The combination is the point between the tips that is nearest to 0, at α = {}.",
        format_significant(norms[0], 2),
        format_significant(norms[1], 2),
        format_significant(alpha, 2)
    );
    Figure::new(
        "gradients",
        "Two gradients, one step",
        caption,
        Body::Plot(plot(axes.clone(), equal_aspect(&axes), layers)),
    )
    .aside()
}

pub(super) fn training(arrays: &mut Arrays, updates: &[Update], steps: usize) -> Figure {
    let line = |measure: fn(&Update) -> f64| {
        Vec::from_iter(updates.iter().zip(1..).map(|(update, step)| [f64::from(step), measure(update)]))
    };
    let lines = [
        ("quality loss", swatch(QUALITY), line(|update| update.losses[0])),
        ("detection loss", swatch(DETECTION), line(|update| update.losses[1])),
        ("α", swatch(OWN.colour), line(|update| update.alpha)),
    ];
    let up = axis_around("", lines.iter().flat_map(|line| &line.2).map(|point| point[1]), 0.08);
    let layers = lines.iter().map(|(label, swatch, points)| curve(arrays, label, *swatch, points)).collect();
    Figure::new(
        "training",
        "Training the selector",
        "Each step has new prompts.",
        Body::Plot(plot([steps_axis("step", steps), up], 2.0, layers)),
    )
    .aside()
}

impl Watermark {
    pub(super) fn tradeoff(&self, arrays: &mut Arrays, comparisons: &[Comparison]) -> Figure {
        let plain = mean(&comparisons[0].values(0, |batch| batch.perplexity));
        let mut layers = vec![];
        let mut all = vec![];
        for comparison in comparisons.iter().rev() {
            let point = |place| {
                [
                    mean(&comparison.values(place, |batch| mean(&batch.z))),
                    mean(&comparison.values(place, |batch| batch.perplexity)),
                ]
            };
            let points = Vec::from_iter((1..=self.deltas.len()).map(point));
            let tint = Tint::Colour(comparison.entry.colour);
            let dash = usize::from(!comparison.entry.method.follows_tokens);
            layers.push(curve(
                arrays,
                comparison.entry.title,
                Some(Swatch { colour: comparison.entry.colour, dash }),
                &points,
            ));
            layers.push(arrays.shapes(&points, Form::Dots(2.4), tint).into());
            layers.push(arrays.shapes(&[point(self.place())], Form::Rings(5.0), tint).into());
            all.extend(points);
        }
        let across = axis_around("mean z", all.iter().map(|point| point[0]).chain([FLAG]), 0.06);
        layers.insert(0, curve(arrays, "unmarked", None, &across.range.map(|end| [end, plain])));
        let up = axis_around("perplexity", all.iter().map(|point| point[1]).chain([plain]), 0.06);
        let strengths = Vec::from_iter(self.deltas.iter().map(|&delta| format_significant(delta, 3))).join(", ");
        let caption = format!(
            "Lower and further right is better. The dots are δ = {strengths}, with a ring at {}. Means over {}.",
            format_significant(self.delta, 3),
            counted(comparisons[0].batches.len(), "key")
        );
        Figure::new("tradeoff", "Perplexity against z", caption, Body::Plot(plot([across, up], 1.6, layers)))
    }

    pub(super) fn histograms(&self, arrays: &mut Arrays, comparison: &Comparison) -> Figure {
        let real = Vec::from_iter(comparison.nulls.iter().flat_map(|nulls| nulls.iter().copied()));
        let marked =
            Vec::from_iter(comparison.batches.iter().flat_map(|batches| batches[self.place()].z.iter().copied()));
        let [low, high] = extent(real.iter().chain(&marked).copied().chain([-1.0, FLAG + 1.0]));
        let width = ((high - low) / 24.0).ceil() / 2.0;
        let first = (low / width).floor();
        let mut layers = Vec::<Layer>::new();
        let mut top = 0.0_f64;
        for (name, scores, tint) in
            [("real text", &real, Tint::Ink), ("marked text", &marked, Tint::Colour(comparison.entry.colour))]
        {
            let mut shares = vec![0.0; (high / width - first) as usize + 1];
            scores.iter().for_each(|z| shares[(z / width - first) as usize] += 100.0 / scores.len() as f64);
            top = shares.iter().copied().fold(top, f64::max);
            let outlines = bars(&shares, 0.0, [0.05, 0.95])
                .into_iter()
                .map(|bar| bar.map(|[place, share]| [(first + place) * width, share]));
            layers.push(
                arrays
                    .pieces(&Vec::from_iter(outlines), Form::Region, tint)
                    .faint(if tint == Tint::Ink { 0.35 } else { 0.75 })
                    .named(name)
                    .into(),
            );
        }
        layers.push(arrays.shapes(&[[FLAG, 0.0], [FLAG, 1.1 * top]], Form::Dashes(1.0), Tint::Ink).faint(0.6).into());
        let axes = [Axis::new("z", [low - width, high + width], false), Axis::new("texts, %", [0.0, 1.1 * top], false)];
        let caption = format!(
            "{} on {} and {}.",
            comparison.entry.title,
            counted(real.len(), "real passage"),
            counted(marked.len(), "marked text")
        );
        Figure::new("scores", "Real and marked text", caption, Body::Plot(plot(axes, 2.0, layers))).aside()
    }
}
