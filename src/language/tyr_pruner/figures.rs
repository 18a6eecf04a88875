//! The search in pictures. The timeline counts its generations.

use super::method::Generation;
use super::runs::{Findings, Yours};
use super::{OWN, YOURS};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Handle, Layer, Plot, Point, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::spec::{Shortcut, Swatch};
use talweg_lab::charts::{animated, axis_around, curve, log_axis_around, plot, steps_axis, swatch, timed};

const NEURONS_ACROSS: usize = 64;
/// A head is drawn as so many neurons wide.
const HEAD: f64 = 2.0;
const HEADS_ACROSS: usize = 4;
const GAP: f64 = 2.0;

fn title(history: &[Generation], step: usize) -> String {
    if step == 0 {
        "the uniform start".into()
    } else {
        format!("iteration {}, generation {step}", history[step].iteration + 1)
    }
}

/// Each unit as a light. Before the search has a `history`, all are on.
pub(super) fn lights(arrays: &mut Arrays, units: &[usize], history: &[Generation]) -> Figure {
    let rows =
        |pair: &[usize]| (pair[0].div_ceil(HEADS_ACROSS) as f64 * HEAD).max(pair[1].div_ceil(NEURONS_ACROSS) as f64);
    let pitch = units.chunks(2).map(rows).fold(1.0, f64::max) + GAP;
    let left = HEADS_ACROSS as f64 * HEAD + GAP;
    let centre = |sublayer: usize, unit: usize| -> Point {
        let (across, size, left) =
            if sublayer.is_multiple_of(2) { (HEADS_ACROSS, HEAD, 0.0) } else { (NEURONS_ACROSS, 1.0, left) };
        [
            left + size * ((unit % across) as f64 + 0.5),
            -pitch * (sublayer / 2) as f64 - size * ((unit / across) as f64 + 0.5),
        ]
    };
    let discs = |arrays: &mut Arrays, of: &dyn Fn(usize) -> Vec<usize>, tint: Tint| {
        [(0, HEAD), (1, 1.0)].map(|(kind, size)| {
            let members = (kind..units.len()).step_by(2);
            let points = members.flat_map(|sublayer| of(sublayer).into_iter().map(move |unit| centre(sublayer, unit)));
            arrays.shapes(&Vec::from_iter(points), Form::Discs(0.42 * size), tint)
        })
    };
    let all = |sublayer: usize| Vec::from_iter(0..units[sublayer]);
    let dark = discs(arrays, &all, Tint::Ink).map(|discs| discs.faint(0.1));
    let blocks = units.len() / 2;
    let right = left + NEURONS_ACROSS as f64;
    let names = (0..blocks).map(|block| (-pitch * block as f64 - (pitch - GAP) / 2.0, (block + 1).to_string()));
    let kinds = vec![((left - GAP) / 2.0, "heads".into()), ((left + right) / 2.0, "neurons".into())];
    let axes = [
        Axis { ticks: Some(kinds), ..Axis::new("", [-1.0, right + 1.0], false) },
        Axis { ticks: Some(names.collect()), ..Axis::new("block", [GAP - 1.0 - pitch * blocks as f64, 1.0], false) },
    ];
    let caption = "Each light is a head or a neuron, and goes dark when it is removed. The totals never change.";
    animated("units", caption, history.len().saturating_sub(1), &mut |step| {
        let kept = |sublayer: usize| history.get(step).map_or_else(|| all(sublayer), |own| own.kept[sublayer].to_vec());
        let layers =
            [dark.clone(), discs(arrays, &kept, Tint::Colour(OWN.colour))].into_iter().flatten().map(Layer::from);
        let aspect = (right + 2.0) / (pitch * blocks as f64 - GAP + 2.0);
        let what = if history.is_empty() { "the dense model".into() } else { title(history, step) };
        (
            format!("What is kept: {what}"),
            Plot { grab: Some("{}".into()), ..plot(axes.clone(), aspect, layers.collect()) },
        )
    })
}

/// The levels, the path through them, and the reader's own with its handles.
pub(super) fn supernet(arrays: &mut Arrays, units: &[usize], history: &[Generation], yours: Option<&Yours>) -> Figure {
    let blocks = units.len() / 2;
    let across = |sublayer: usize| (sublayer / 2) as f64 + (sublayer % 2) as f64 * (blocks as f64 + 0.5);
    let point = |sublayer: usize, removed: usize| [across(sublayer), removed as f64 / units[sublayer].max(1) as f64];
    let shares = |allocation: &[usize]| {
        Vec::from_iter(allocation.iter().enumerate().map(|(index, &removed)| point(index, removed)[1]))
    };
    let path = |arrays: &mut Arrays, allocation: &[usize], form, colour| {
        let kinds = [0, 1]
            .map(|kind| Vec::from_iter((kind..units.len()).step_by(2).map(|index| point(index, allocation[index]))));
        arrays.pieces(&kinds, form, Tint::Colour(colour))
    };
    let name = |sublayer: usize| format!("{}{}", ["A", "M"][sublayer % 2], sublayer / 2 + 1);
    let ticks = (0..units.len())
        .filter(|index| (index / 2).is_multiple_of(blocks.div_ceil(6)))
        .map(|index| (across(index), name(index)));
    let percents = (0..=4).map(|quarter| (f64::from(quarter) / 4.0, format!("{}%", 25 * quarter)));
    let axes = [
        Axis {
            ticks: Some(ticks.collect()),
            ..Axis::new("attention and MLP of each block", [-0.5, 2.0 * blocks as f64], false)
        },
        Axis { ticks: Some(percents.collect()), ..Axis::new("removed", [0.0, 1.0], false) },
    ];
    let handle = |(index, &removed): (usize, &usize)| Handle {
        label: format!("your share of {}", name(index)),
        at: point(index, removed),
        paths: [None, Some(format!("held.{index}"))],
    };
    let caption = "Rings are the supernet's levels, which close in on the winner with each iteration. Drag your own path to beat it: \
                   the other sublayers of the kind give way, so the totals stay.";
    let mut figure = animated("supernet", caption, history.len() - 1, &mut |step| {
        let Generation { levels, allocation, .. } = &history[step];
        let levels =
            levels.iter().enumerate().flat_map(|(index, own)| own.iter().map(move |&removed| point(index, removed)));
        let chosen = Vec::from_iter(allocation.iter().enumerate().map(|(index, &removed)| point(index, removed)));
        let mut layers: Vec<Layer> = vec![
            arrays.shapes(&Vec::from_iter(levels), Form::Rings(3.0), Tint::Ink).faint(0.35).into(),
            path(arrays, allocation, Form::Lines(2.2), OWN.colour).into(),
            arrays.shapes(&chosen, Form::Dots(4.5), Tint::Colour(OWN.colour)).named(OWN.title).into(),
        ];
        layers.extend(
            yours.map(|yours| {
                path(arrays, &yours.allocation, Form::Dashes(1.8), YOURS.colour).named(YOURS.title).into()
            }),
        );
        let handles = yours.iter().flat_map(|yours| yours.allocation.iter().enumerate().map(handle)).collect();
        let grab = yours.map(|yours| json!({"yours": shares(&yours.allocation), "held": {}}).to_string());
        (format!("The supernet: {}", title(history, step)), Plot { handles, grab, ..plot(axes.clone(), 2.1, layers) })
    });
    if yours.is_some() {
        let winner = shares(&history[history.len() - 1].allocation);
        figure.shortcuts = vec![
            Shortcut::new("Start from Týr's path", json!({"yours": winner, "held": {}})),
            Shortcut::new("Back to equal shares", json!({"yours": [], "held": {}})),
        ];
    }
    figure
}

pub(super) fn fitness(arrays: &mut Arrays, history: &[Generation], generations: usize) -> Figure {
    let values = |which: usize| Vec::from_iter(history.iter().map(|generation| generation.divergences[which]));
    let up = axis_around("KL from the dense model", [values(0), values(1), vec![0.0]].concat(), 0.04);
    let starts = history.windows(2).enumerate().filter(|(_, pair)| pair[0].iteration != pair[1].iteration);
    let starts = Vec::from_iter(starts.map(|(step, _)| up.range.map(|end| [step as f64 + 0.5, end])));
    let layers = vec![
        arrays.pieces(&starts, Form::Lines(1.0), Tint::Ink).faint(0.2).into(),
        timed(arrays, "parent", Some(Swatch { colour: 9, dash: 2 }), values(1)),
        timed(arrays, "winner", swatch(OWN.colour), values(0)),
    ];
    let caption = "Each generation has a new batch, so the winner's KL may rise. A thin line marks each new supernet.";
    Figure::new(
        "fitness",
        "Fitness",
        caption,
        Body::Plot(plot([steps_axis("generation", generations), up], 1.7, layers)),
    )
    .aside()
}

pub(super) fn sparsities(arrays: &mut Arrays, Findings { dense, methods, curves, .. }: &Findings) -> Figure {
    let mut layers = vec![];
    let mut all = vec![[0.0, *dense]];
    for (runs, points) in methods.iter().zip(curves).rev().filter(|(_, points)| !points.is_empty()) {
        let points = points.iter().map(|&[sparsity, perplexity]| [100.0 * sparsity, perplexity]).chain([[0.0, *dense]]);
        let points = sorted_by(&Vec::from_iter(points), |point| point[0]);
        layers.push(curve(arrays, "", swatch(runs.colour), &points));
        layers.push(arrays.shapes(&points, Form::Dots(3.0), Tint::Colour(runs.colour)).named(&runs.title).into());
        all.extend(points);
    }
    let axes = [
        axis_around("sparsity, %", all.iter().map(|point| point[0]), 0.04),
        log_axis_around("perplexity", all.iter().map(|point| point[1])),
    ];
    Figure::new(
        "sparsities",
        "Perplexity against sparsity",
        "On held-out text, for the first seed.",
        Body::Plot(plot(axes, 1.35, layers)),
    )
    .aside()
}
