//! The ∞-GP's own pictures: its surfaces beside a single GP, its predictive density, and its weights.

use super::campaign::Campaign;
use super::input_axis;
use super::method::fit::Prior;
use super::method::{Belief, Forecast, Gp, Kernel};
use super::pictures::LINE_POINTS;
use super::slicer::Lens;
use talweg_core::error::Result;
use talweg_core::normal;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Layer, Plot, Point, Tint};
use talweg_core::scalar::ranking;
use talweg_lab::charts::{axis_around, band, curve, plot, swatch};

/// From the largest surface to the smallest.
pub const SURFACE_COLOURS: [usize; 4] = [0, 3, 2, 4];

/// The surfaces that have members, largest first.
pub fn by_size(belief: &Belief) -> Vec<usize> {
    let sizes: Vec<f64> = belief.surfaces.iter().map(|surface| -(surface.count() as f64)).collect();
    ranking(&sizes).into_iter().filter(|&surface| sizes[surface] < 0.0).collect()
}

/// Each surface's mean along one input. The two largest have their bands; those of the rest would fill the figure.
pub async fn profiles(arrays: &mut Arrays, lens: &Lens<'_>, belief: &Belief, axis: usize) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    for (rank, surface) in by_size(belief).into_iter().enumerate().rev() {
        let profile = lens.profile(&belief.surfaces[surface], axis, LINE_POINTS).await?;
        let tint = Tint::Colour(SURFACE_COLOURS[rank]);
        let label = if belief.surfaces.len() == 1 { "mean" } else { "main surface" };
        match rank {
            0 => layers.extend(profile.layers(arrays, label, SURFACE_COLOURS[0])),
            _ => layers.push(arrays.shapes(&profile.means(), Form::Lines(1.2), tint).faint(0.75).into()),
        }
        layers.extend((rank == 1).then(|| band(arrays, &profile.x, &profile.ends(), tint).faint(0.06).into()));
    }
    Ok(layers)
}

/// The law of one more measurement at the probe.
fn measurement(lens: &Lens, gp: &Gp) -> Forecast {
    let Forecast { mean, sd } = gp.predict(lens.through);
    lens.standard.undo(Forecast { mean, sd: (sd * sd + gp.hyper.noise).sqrt() })
}

fn density(arrays: &mut Arrays, lens: &Lens, belief: &Belief, single: &Gp) -> Figure {
    let parts: Vec<(f64, Forecast)> =
        belief.weights.iter().zip(&belief.surfaces).map(|(&weight, gp)| (weight, measurement(lens, gp))).collect();
    let single = [(1.0, measurement(lens, single))];
    let reach = |(weight, Forecast { mean, sd }): &(f64, Forecast)| {
        [-2.5, 2.5].map(|side| if *weight > 0.1 { mean + side * sd } else { f64::NAN })
    };
    let across = axis_around("next measurement", parts.iter().chain(&single).flat_map(reach), 0.03);
    // A sharp surface's peak would fall between even samples.
    let peaks = parts.iter().flat_map(|(_, distribution)| {
        (-16..=16).map(|step| distribution.mean + f64::from(step) * distribution.sd / 4.0)
    });
    let values =
        talweg_core::scalar::sorted_by(&across.samples(160).into_iter().chain(peaks).collect::<Vec<_>>(), |&value| {
            value
        });
    let line = |parts: &[(f64, Forecast)]| -> Vec<Point> {
        let height = |y: f64| {
            parts
                .iter()
                .map(|(weight, distribution)| {
                    weight / distribution.sd * libm::exp(normal::log_density((y - distribution.mean) / distribution.sd))
                })
                .sum::<f64>()
        };
        values.iter().map(|&y| [y, height(y)]).collect()
    };
    let mixed = line(&parts);
    let plain = line(&single);
    let top = mixed.iter().chain(&plain).fold(1e-300, |top: f64, point| top.max(point[1]));
    let layers = vec![curve(arrays, "single GP", None, &plain), curve(arrays, "∞-GP", swatch(1), &mixed)];
    let caption = "What one more measurement at the probe may give, on a log scale. Each surface adds a hump.";
    let axes = [across, Axis::new("density", [top / 2000.0, 1.6 * top], true)];
    Figure::new("density", "Predictive density", caption, Body::Plot(plot(axes, 1.9, layers))).aside()
}

fn weights(arrays: &mut Arrays, belief: &Belief) -> Figure {
    let occupied = by_size(belief);
    let mut layers = Vec::new();
    let order =
        occupied.iter().copied().chain((0..belief.surfaces.len()).filter(|surface| !occupied.contains(surface)));
    for (rank, surface) in order.enumerate() {
        let at = rank as f64 + 1.0;
        let weight = belief.weights[surface];
        let tint = Tint::Colour(SURFACE_COLOURS[rank]);
        let members = talweg_lab::charts::counted(belief.surfaces[surface].count(), "point");
        layers.push(band(arrays, &[at - 0.3, at + 0.3], &[[0.0, weight]; 2], tint).faint(0.8).into());
        layers.push(arrays.shapes(&[[at, weight + 0.1]], Form::Words(vec![members]), Tint::Ink).faint(0.75).into());
    }
    let ticks = (1..=belief.surfaces.len()).map(|rank| (rank as f64, rank.to_string())).collect();
    let across = Axis { ticks: Some(ticks), ..Axis::new("surface", [0.4, belief.surfaces.len() as f64 + 0.6], false) };
    let body = Body::Plot(plot([across, Axis::new("weight", [0.0, 1.2], false)], 3.0, layers));
    Figure::new("weights", "Weights", "From the sampler's last sweep.", body).aside()
}

/// On a line, the single GP's band goes into `posterior`; otherwise the surfaces get a figure along input `axis`.
pub async fn figures(
    arrays: &mut Arrays,
    lens: &Lens<'_>,
    campaign: &Campaign,
    (kernel, axis): (Kernel, usize),
    posterior: &mut Plot,
) -> Result<Vec<Figure>> {
    let belief = &campaign.last().belief;
    let searcher = &campaign.searcher;
    let prior = Prior::usual(kernel);
    let single =
        prior.fit(&mut prior.centre(lens.through.len()), &searcher.x, &belief.standard.apply(&searcher.rewards), 40);
    let profile = lens.profile(&single, axis, LINE_POINTS).await?;
    let inflated: Layer =
        band(arrays, &profile.x, &profile.ends(), Tint::Ink).faint(0.1).named("a single GP's band").into();
    let mut figures = vec![density(arrays, lens, belief, &single), weights(arrays, belief)];
    if lens.through.len() == 1 {
        posterior.layers.insert(0, inflated);
        return Ok(figures);
    }
    let layers = [vec![inflated], profiles(arrays, lens, belief, axis).await?].concat();
    let up = axis_around(
        "value",
        profile.ends().into_flattened().into_iter().chain(campaign.trials.iter().map(|trial| trial.measured)),
        0.05,
    );
    let input = &lens.space.0[axis];
    let caption = "Through the probe. A single GP on the same points must take the outliers for noise.";
    let body = Body::Plot(plot([input_axis(input), up], 2.3, layers));
    figures.push(Figure::new("surfaces", format!("The surfaces along {}", input.name), caption, body));
    Ok(figures)
}
