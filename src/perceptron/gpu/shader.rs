//! Puts the files of `shaders/learning` together for one shape of network and one rule.

use super::template::{Constants, declared, replace_blocks, unrolled};
use crate::sweep::{MAX_RATIO, SMOOTHING, TAIL};
use crate::{Activation, Loss, Network};
use talweg_core::kernel::MATH;
use talweg_core::optim::{DIVERGENCE_FACTOR, ElementwiseRule};
use talweg_core::random::Distribution;

const PASSES: &str = include_str!("../../../shaders/learning/passes.wgsl");
const TRAINING: &str = include_str!("../../../shaders/learning/training.wgsl");
const ALONE: &str = include_str!("../../../shaders/learning/alone.wgsl");
const TOGETHER: &str = include_str!("../../../shaders/learning/together.wgsl");

pub(super) const WORKGROUP_SIZE: usize = 64;
/// Up to so many weights, one invocation has a whole run. Beyond, its unrolled shader would take seconds to compile.
const MAX_WEIGHTS_ALONE: usize = 320;
/// And up to so many examples in a gradient, which it must finish within one round.
const MAX_EXAMPLES_ALONE: usize = 1024;
/// The `vec4f` in the 16 kB that a workgroup may share.
const MAX_SIGNALS: usize = 1024;
const MAX_TILES: usize = 16;

/// The limit on a network's inputs plus twice its units.
pub const MAX_ROWS: usize = 1000;

/// The numbers of a rule's draws in one step, for a network of this size.
pub(super) fn draw_counts(rule: &ElementwiseRule, size: usize) -> impl Iterator<Item = usize> {
    rule.draws.iter().map(move |&distribution| if distribution == Distribution::Normal { size } else { 1 })
}

/// Without a rule, it only scores the first weights.
pub(super) struct Shader<'a> {
    pub network: &'a Network,
    pub rule: Option<&'a ElementwiseRule>,
    /// The largest, or 0 for all rows.
    pub batch: usize,
    /// The invocations of one run.
    pub team: usize,
    /// Of four examples each, in one chunk.
    tiles: usize,
    /// The signals of one tile.
    rows: usize,
}

impl<'a> Shader<'a> {
    /// For minibatches of up to `batch` examples, or with 0 for all of so many `training_rows`.
    pub fn new(network: &'a Network, rule: Option<&'a ElementwiseRule>, batch: usize, training_rows: usize) -> Self {
        let examples = if batch == 0 { training_rows } else { batch };
        let units: usize = network.layers.iter().map(|layer| layer.weights.rows).sum();
        // The last row has a tile's totals. With an odd number, the tiles fall into different banks of memory.
        let rows = (network.inputs() + units * if rule.is_some() { 2 } else { 1 } + 1) | 1;
        if rule.is_some() && network.size <= MAX_WEIGHTS_ALONE && examples <= MAX_EXAMPLES_ALONE {
            return Self { network, rule, batch, team: 1, tiles: 1, rows };
        }
        let fitting = 1 << (MAX_SIGNALS / rows).max(1).ilog2();
        let tiles = examples.div_ceil(4).next_power_of_two().min(MAX_TILES).min(fitting);
        Self { network, rule, batch, team: WORKGROUP_SIZE, tiles, rows }
    }

    pub fn fits(&self) -> bool {
        self.rows <= MAX_ROWS + 1 && self.network.activation != Activation::Silu
    }

    /// The examples of one chunk.
    pub fn chunk(&self) -> usize {
        4 * self.tiles
    }

    pub fn gradients(&self) -> usize {
        self.rule.map_or(1, |rule| rule.gradients)
    }

    /// The numbers that are kept for each weight.
    pub fn slots(&self) -> usize {
        self.rule.map_or(3, |rule| rule.program.saved_width())
    }

    /// Upper bounds on one invocation's loop passes: for one chunk, and for the rest of one sum. Each loop counts once
    /// more for its end.
    pub fn loop_passes(&self) -> [usize; 2] {
        let network = self.network;
        let over_weights: usize = network.blocks().map(|block| block.range().len().div_ceil(self.team) + 2).sum();
        // A sum may set the first weights, find its point, clear its gradient, and update them.
        let of_sum = 4 * (over_weights + 1) + self.tiles + 3;
        if self.team == 1 {
            return [1, of_sum];
        }
        let by_unit = |count: usize| count.div_ceil(self.team / self.tiles);
        let of_layer = |[units, inputs]: [usize; 2]| {
            let gradient = ((units * inputs).div_ceil(self.team) + units.div_ceil(self.team)) * (self.tiles + 2);
            by_unit(units) * (inputs + 2) + by_unit(inputs) * (units + 2) + gradient + 4
        };
        let layers: usize = network.layers.iter().map(|layer| of_layer(layer.weights.shape())).sum();
        [layers + by_unit(network.inputs()) + 3 * network.outputs() + 5, of_sum]
    }

    /// The constants of each layer. Where nothing is trained, a unit's δ has no row of its own.
    fn layer_constants(&self) -> Vec<Constants> {
        let mut all = Vec::new();
        let mut below = 0;
        let mut deltas_below = 0;
        let mut own = self.network.inputs();
        for (index, layer) in self.network.layers.iter().enumerate() {
            let [units, inputs] = layer.weights.shape();
            let deltas = if self.rule.is_some() { own + units } else { own };
            all.push(vec![
                ("OWN", own),
                ("DELTAS", deltas),
                ("BELOW", below),
                ("DELTAS_BELOW", deltas_below),
                ("UNITS", units),
                ("INPUTS", inputs),
                ("HIDDEN_INPUTS", if index == 0 { 0 } else { inputs }),
                ("MATRIX", layer.weights.first),
                ("BIAS", layer.bias.map_or(0, |bias| bias.first)),
                ("BIASES", layer.bias.map_or(0, |bias| bias.columns)),
                ("LAYERS_ABOVE", self.network.layers.len() - 1 - index),
            ]);
            below = own;
            deltas_below = deltas;
            own = deltas + units;
        }
        all
    }

    fn constants(&self, last_layer: &Constants) -> Constants {
        let network = self.network;
        vec![
            ("SIZE", network.size),
            ("FEATURES", network.inputs()),
            ("OUTPUTS", network.outputs()),
            ("OUTPUT_ROW", last_layer[0].1),
            ("OUTPUT_DELTAS", last_layer[1].1),
            ("TOTALS_ROW", self.rows - 1),
            ("ROWS", self.rows),
            ("TILES", self.tiles),
            ("CHUNK", self.chunk()),
            ("TEAM", self.team),
            ("UNIT_STRIDE", self.team / self.tiles),
            ("ACTIVATION", network.activation as usize),
            ("GRADIENTS", self.gradients()),
            ("SLOTS", self.slots()),
            ("POINT", self.slots() - 1),
            ("TAIL", TAIL),
        ]
    }

    /// The constants that are no bounds of loops to unroll.
    fn other_constants(&self) -> String {
        let network = self.network;
        let constants = [
            ("BLOCKS", format!("{}u", network.blocks().count())),
            ("TRAINS", self.rule.is_some().to_string()),
            ("HAS_MINIBATCHES", (self.batch > 0).to_string()),
            ("IS_CROSS_ENTROPY", (network.loss == Loss::CrossEntropy).to_string()),
            ("LOSS_FACTOR", format!("{:e}f", network.loss.factor(network.outputs()) as f32)),
            ("DIVERGED_LOSS", format!("{DIVERGENCE_FACTOR:e}f")),
            ("MAX_RATIO", format!("{MAX_RATIO:e}f")),
            ("SMOOTHING", format!("{SMOOTHING:e}f")),
        ];
        constants.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect()
    }

    /// What takes the place of each mark that the rule fills.
    fn rule_parts(&self) -> Vec<(&'static str, String)> {
        let Some(rule) = self.rule else { return vec![("RULE_STEP", "0.0".into())] };
        let splice = rule.program.splice();
        let stored = |slot: usize| format!("scratch[at({slot}u, index)]");

        let mut sources = vec!["x".to_string()];
        sources.extend((1..=rule.gradients).map(|slot| format!("block.multiplier * {}", stored(slot))));
        let mut drawn = 0;
        for count in draw_counts(rule, self.network.size) {
            let within = if count > 1 { "index" } else { "0u" };
            sources.push(format!("tables[u32(recorded(DRAWS)) + t * launch.draws + {drawn}u + {within}]"));
            drawn += count;
        }
        let state = sources.len()..splice.carried.len();
        sources.extend(state.clone().map(stored));

        let mut statements = String::from("let cell_0 = u32(recorded(CELL));\nlet t_table = launch.step_table;\n");
        for ([variable, ..], source) in splice.carried.iter().zip(sources) {
            statements += &format!("let {variable} = {source};\n");
        }
        let store = |which: usize| {
            state.clone().map(|slot| format!("{} = {};\n", stored(slot), splice.carried[slot][which])).collect()
        };
        let point = |call: usize| {
            format!("if t < launch.steps && sum.call == {call}u {{ point = {}; }}\n", splice.outputs[1 + call])
        };
        vec![
            ("// {rule}", statements + &splice.statements),
            ("// {first state}", store(1)),
            ("// {next state}", store(2)),
            ("// {point}", (0..rule.gradients).map(point).collect()),
            ("RULE_STEP", splice.outputs[0].clone()),
        ]
    }

    pub fn source(&self) -> String {
        let layers = self.layer_constants();
        let constants = self.constants(&layers[layers.len() - 1]);
        let is_alone = self.team == 1;
        let written_out = |source: &str, own: &[(&'static str, usize)]| {
            if is_alone { unrolled(source, &[own, &constants].concat()) } else { source.into() }
        };
        let for_layer =
            |body: &str, layer: &Constants| format!("{{\n{}{}\n}}\n", declared(layer), written_out(body, layer));
        let for_weights = |body: &str| {
            "for (var number = 0u; number < BLOCKS; number++) {\nlet block = block_of(number);\n\
             for (var index = block.first + member; index < block.end; index += TEAM) {\n"
                .to_string()
                + body
                + "\n}\n}"
        };

        let mut source = [if is_alone { ALONE } else { TOGETHER }, PASSES, TRAINING].concat();
        source = replace_blocks(&source, "// For each layer", &|body| {
            layers.iter().map(|layer| for_layer(body, layer)).collect()
        });
        source = replace_blocks(&source, "// For each layer, from the last", &|body| {
            layers.iter().rev().map(|layer| for_layer(body, layer)).collect()
        });
        source = written_out(&replace_blocks(&source, "// For each weight", &for_weights), &[]);

        let [weight, gradient] =
            if is_alone { ["weights[", "gradient["] } else { ["scratch[first_weight + ", "scratch[first_gradient + "] };
        let mut parts = self.rule_parts();
        parts.extend([("WEIGHT[", weight.into()), ("GRADIENT[", gradient.into())]);
        let source = parts.iter().fold(source, |source, (mark, part)| source.replace(mark, part));
        [MATH, &declared(&constants), &self.other_constants(), &source].concat()
    }
}
