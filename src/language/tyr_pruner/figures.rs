//! The charts of the search. The timeline counts its generations.

use super::experiment::Results;
use super::method::{Generation, HEADS, NEURONS, Objective, SearchConfig, sublayers_of_kind};
use super::{TYR, YOURS};
use serde_json::json;
use talweg_core::report::{Arrays, Axis, Body, Figure, Form, Handle, Layer, Numbers, Plot, Point, Shapes, Tint};
use talweg_core::scalar::sorted_by;
use talweg_core::spec::{Shortcut, Swatch};
use talweg_lab::charts::{animated, axis_around, curve, log_axis_around, plot, steps_axis, swatch, timed};
use talweg_lab::comparison_charts::bar_numbers;

/// Where the discs of the units lie. Lengths are in widths of a neuron.
struct Grid {
    neurons_per_row: usize,
    heads_per_row: usize,
    head_width: f64,
    gap: f64,
    /// With the gap below it.
    block_height: f64,
}

impl Grid {
    /// The rows are long enough to keep the figure about as wide as it is high, or wider.
    fn new(units: &[usize]) -> Self {
        let most = |kind| sublayers_of_kind(kind, units.len()).map(|sublayer| units[sublayer]).fold(1, usize::max);
        let neurons_per_row = (most(NEURONS) * units.len() / 2).isqrt().next_power_of_two().max(64);
        let neuron_rows = most(NEURONS).div_ceil(neurons_per_row);
        let gap = neurons_per_row / 32;
        let head_width = gap.min(neuron_rows).max(2);
        let head_rows = (neuron_rows / head_width).max(1);
        Self {
            neurons_per_row,
            heads_per_row: most(HEADS).div_ceil(head_rows),
            head_width: head_width as f64,
            gap: gap as f64,
            block_height: (neuron_rows.max(head_width) + gap.min(neuron_rows / 2).max(2)) as f64,
        }
    }

    fn neurons_left(&self) -> f64 {
        self.heads_per_row as f64 * self.head_width + self.gap
    }
}

fn step_title(history: &[Generation], step: usize) -> String {
    if step == 0 {
        "the uniform start".into()
    } else {
        format!("iteration {}, generation {step}", history[step].iteration + 1)
    }
}

/// A disc for each of the listed units of each sublayer: the heads, then the neurons.
fn unit_discs(arrays: &mut Arrays, units: &[impl AsRef<[usize]>], grid: &Grid, tint: Tint) -> [Shapes; 2] {
    let layouts =
        [(HEADS, grid.heads_per_row, grid.head_width, 0.0), (NEURONS, grid.neurons_per_row, 1.0, grid.neurons_left())];
    layouts.map(|(kind, per_row, width, left)| {
        let mut centres: Vec<Point> = vec![];
        for sublayer in sublayers_of_kind(kind, units.len()) {
            let top = -grid.block_height * (sublayer / 2) as f64;
            for unit in units[sublayer].as_ref() {
                let x = left + width * ((unit % per_row) as f64 + 0.5);
                let y = top - width * ((unit / per_row) as f64 + 0.5);
                centres.push([x, y]);
            }
        }
        arrays.shapes(&centres, Form::Discs(0.42 * width), tint)
    })
}

fn kept_numbers(units: &[usize], kept: &[usize]) -> Numbers {
    let mut numbers = Numbers::new(&["block", "heads", "heads kept", "neurons", "neurons kept"]);
    for (block, (units, kept)) in units.chunks(2).zip(kept.chunks(2)).enumerate() {
        numbers.push(
            &[],
            &[block + 1, units[HEADS], kept[HEADS], units[NEURONS], kept[NEURONS]].map(|count| count as f64),
        );
    }
    numbers
}

/// The units that each generation keeps. Without a `history`, that is all of them.
pub(super) fn kept_units(arrays: &mut Arrays, units: &[usize], history: &[Generation]) -> Figure {
    let grid = &Grid::new(units);
    let blocks = units.len() / 2;
    let left = grid.neurons_left();
    let right = left + grid.neurons_per_row as f64;
    let height = grid.block_height * blocks as f64 - 2.0;

    let kind_ticks = vec![((left - grid.gap) / 2.0, "heads".into()), ((left + right) / 2.0, "neurons".into())];
    let block_tick = |block: usize| (1.0 - grid.block_height * (block as f64 + 0.5), (block + 1).to_string());
    let block_ticks = (0..blocks).step_by(blocks.div_ceil(15)).map(block_tick).collect();
    let axes = [
        Axis { ticks: Some(kind_ticks), ..Axis::new("", [-1.0, right + 1.0], false) },
        Axis { ticks: Some(block_ticks), ..Axis::new("block", [-height - 1.0, 1.0], false) },
    ];
    let aspect = (right + 2.0) / (height + 2.0);

    let all_units: Vec<Vec<usize>> = units.iter().map(|&count| (0..count).collect()).collect();
    let background = unit_discs(arrays, &all_units, grid, Tint::Ink).map(|discs| discs.faint(0.1));
    let tint = Tint::Colour(TYR.colour);
    let caption = "Each disc is an attention head or an MLP neuron: coloured if it is kept, grey if it is removed. \
                   The search moves sparsity between the blocks, and keeps the totals.";
    animated("units", caption, history.len().saturating_sub(1), &mut |step| {
        let (kept, counts, subject) = match history.get(step) {
            Some(Generation { kept, .. }) => {
                let counts = kept.iter().map(|units| units.len()).collect();
                (unit_discs(arrays, kept, grid, tint), counts, step_title(history, step))
            }
            None => (unit_discs(arrays, &all_units, grid, tint), units.to_vec(), "the dense model".into()),
        };
        let numbers = kept_numbers(units, &counts).layer(arrays);
        let layers = background.iter().cloned().chain(kept).map(Layer::from).chain([numbers]).collect();
        let picture = Plot { grab: Some("{}".into()), ..plot(axes.clone(), aspect, layers) };
        (format!("Heads and neurons kept: {subject}"), picture)
    })
}

/// Places allocations in the supernet's chart, with the attention sublayers on the left and the MLPs on the right.
struct AllocationChart<'a> {
    units: &'a [usize],
}

fn sublayer_name(sublayer: usize) -> String {
    format!("{}{}", ["A", "M"][sublayer % 2], sublayer / 2 + 1)
}

impl AllocationChart<'_> {
    fn blocks(&self) -> usize {
        self.units.len() / 2
    }

    fn x(&self, sublayer: usize) -> f64 {
        (sublayer / 2) as f64 + (sublayer % 2) as f64 * (self.blocks() as f64 + 0.5)
    }

    fn point(&self, sublayer: usize, removed: usize) -> Point {
        [self.x(sublayer), removed as f64 / self.units[sublayer].max(1) as f64]
    }

    fn points(&self, allocation: &[usize]) -> Vec<Point> {
        allocation.iter().enumerate().map(|(sublayer, &removed)| self.point(sublayer, removed)).collect()
    }

    fn shares(&self, allocation: &[usize]) -> Vec<f64> {
        self.points(allocation).into_iter().map(|[_, share]| share).collect()
    }

    fn numbers(&self, arrays: &mut Arrays, winner: &[usize], yours: Option<&[usize]>) -> Layer {
        let names: Vec<String> = (0..self.units.len()).map(sublayer_name).collect();
        let winner = self.shares(winner);
        let yours = yours.map(|yours| self.shares(yours));
        let mut sets = vec![("share that Týr removes", &winner[..])];
        sets.extend(yours.as_deref().map(|yours| ("share that you remove", yours)));
        bar_numbers(arrays, "sublayer", &names, &sets)
    }

    fn path(&self, arrays: &mut Arrays, allocation: &[usize], form: Form, colour: usize) -> Shapes {
        let points = self.points(allocation);
        let line = |kind| Vec::from_iter(sublayers_of_kind(kind, points.len()).map(|sublayer| points[sublayer]));
        arrays.pieces(&[HEADS, NEURONS].map(line), form, Tint::Colour(colour))
    }

    fn handles(&self, allocation: &[usize]) -> Vec<Handle> {
        let handle = |(sublayer, at)| Handle {
            label: format!("your share of {}", sublayer_name(sublayer)),
            at,
            paths: [None, Some(format!("held.{sublayer}"))],
        };
        self.points(allocation).into_iter().enumerate().map(handle).collect()
    }

    fn axes(&self) -> [Axis; 2] {
        let stride = self.blocks().div_ceil(6);
        let labelled = (0..self.units.len()).filter(|sublayer| (sublayer / 2).is_multiple_of(stride));
        let names = labelled.map(|sublayer| (self.x(sublayer), sublayer_name(sublayer))).collect();
        let percents = (0..=4).map(|quarter| (f64::from(quarter) / 4.0, format!("{}%", 25 * quarter))).collect();
        let range = [-0.5, 2.0 * self.blocks() as f64];
        [
            Axis { ticks: Some(names), ..Axis::new("attention (A) and MLP (M) of each block", range, false) },
            Axis { ticks: Some(percents), ..Axis::new("share removed", [0.0, 1.0], false) },
        ]
    }
}

/// The supernet's levels, the winner's path through them, and the user's path with its handles.
pub(super) fn supernet(
    arrays: &mut Arrays,
    units: &[usize],
    history: &[Generation],
    yours: Option<&[usize]>,
) -> Figure {
    let chart = AllocationChart { units };
    let caption = "Rings are the sparsities that the search can choose from (the supernet), which close in with each iteration. \
                   Drag your own sparsities to beat Týr's: the other sublayers of that kind adjust, so the totals stay.";
    let mut figure = animated("supernet", caption, history.len() - 1, &mut |step| {
        let Generation { levels, allocation, .. } = &history[step];
        let mut rings = vec![];
        for (sublayer, levels) in levels.iter().enumerate() {
            rings.extend(levels.iter().map(|&removed| chart.point(sublayer, removed)));
        }
        let layers = vec![
            arrays.shapes(&rings, Form::Rings(3.0), Tint::Ink).faint(0.35).into(),
            chart.path(arrays, allocation, Form::Lines(2.2), TYR.colour).into(),
            arrays.shapes(&chart.points(allocation), Form::Dots(4.5), Tint::Colour(TYR.colour)).named(TYR.title).into(),
        ];

        let mut picture = plot(chart.axes(), 2.1, layers);
        picture.layers.push(chart.numbers(arrays, allocation, yours));
        if let Some(yours) = yours {
            picture.layers.push(chart.path(arrays, yours, Form::Dashes(1.8), YOURS.colour).named(YOURS.title).into());
            picture.handles = chart.handles(yours);
            picture.grab = Some(json!({"yours": chart.shares(yours), "held": {}}).to_string());
        }
        (format!("Sparsity of each sublayer: {}", step_title(history, step)), picture)
    });

    if yours.is_some() {
        let winner = chart.shares(&history[history.len() - 1].allocation);
        figure.shortcuts = vec![
            Shortcut::new("Start from Týr's sparsities", json!({"yours": winner, "held": {}})),
            Shortcut::new("Back to uniform", json!({"yours": [], "held": {}})),
        ];
    }
    figure
}

pub(super) fn fitness(arrays: &mut Arrays, history: &[Generation], search: &SearchConfig) -> Figure {
    let (title, measure) = match search.objective {
        Objective::Divergence => ("KL divergence during the search", "KL from the dense model, nats"),
        Objective::Perplexity => ("Loss during the search", "loss above the dense model's, nats"),
    };
    let generations = search.iterations * search.generations;
    let winners: Vec<f64> = history.iter().map(|generation| generation.fitness.winner).collect();
    let parents: Vec<f64> = history.iter().map(|generation| generation.fitness.parent).collect();
    let y_axis = axis_around(measure, [&winners[..], &parents, &[0.0]].concat(), 0.04);

    let mut dividers = vec![];
    for (step, [before, after]) in history.array_windows().enumerate() {
        if before.iteration != after.iteration {
            dividers.push(y_axis.range.map(|y| [step as f64 + 0.5, y]));
        }
    }
    let layers = vec![
        arrays.pieces(&dividers, Form::Lines(1.0), Tint::Ink).faint(0.2).into(),
        timed(arrays, "parent", Some(Swatch { colour: 9, dash: 2 }), parents),
        timed(arrays, "winner", swatch(TYR.colour), winners),
    ];

    let caption = "The best candidate of each generation, and the one before it. Each generation is scored on new text, \
                   so the curves may rise. A thin line marks each new iteration.";
    let picture = plot([steps_axis("generation", generations), y_axis], 1.7, layers);
    Figure::new("fitness", title, caption, Body::Plot(picture)).aside()
}

pub(super) fn sparsity_curves(arrays: &mut Arrays, results: &Results) -> Figure {
    let dense = [0.0, results.dense.trial.perplexity];
    let mut layers = vec![];
    let mut all_points = vec![dense];
    for (runs, measured) in results.methods.iter().zip(&results.curves).rev() {
        if measured.is_empty() {
            continue;
        }
        let in_percent = measured.iter().map(|&[sparsity, perplexity]| [100.0 * sparsity, perplexity]);
        let points = sorted_by(&Vec::from_iter(in_percent.chain([dense])), |point| point[0]);
        layers.push(curve(arrays, "", swatch(runs.colour), &points));
        layers.push(arrays.shapes(&points, Form::Dots(3.0), Tint::Colour(runs.colour)).named(&runs.title).into());
        all_points.extend(points);
    }

    let axes = [
        axis_around("sparsity, %", all_points.iter().map(|point| point[0]), 0.04),
        log_axis_around("perplexity", all_points.iter().map(|point| point[1])),
    ];
    let caption = "On held-out text, for the first seed. Lower is better.";
    Figure::new("sparsities", "Perplexity against sparsity", caption, Body::Plot(plot(axes, 1.35, layers))).aside()
}
