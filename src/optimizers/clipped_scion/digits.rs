//! Clipped Scion on a network: one run taken apart, a map of its two settings, and a contest.

use super::{CLIPPED, CONSTRAINED, RHO, UNCLIPPED, gap_figure};
use crate::contest::{Contender, Contest, Ground, Standing, ladder, merged};
use serde_json::{Value, json};
use std::f64::consts::SQRT_2;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::executor::Task;
use talweg_core::optim::linear::Spectrum;
use talweg_core::report::{
    Arrays, Axis, Body, Entry, Figure, Form, Handle, Heatmap, Key, Layer, Paint, Plot, Point, Report, Tint, Tone,
};
use talweg_core::scalar::{dot, extent, norm, ranking};
use talweg_core::spec::{Param, Range, Reader, Swatch};
use talweg_core::text::format_significant;
use talweg_lab::charts::{band, curve, log_axis_around, plot};
use talweg_lab::offload::Offload;
use talweg_lab::paper;
use talweg_lab::{Experiment, Runner};
use talweg_perceptron::norms::{NewtonSchulz, gram};
use talweg_perceptron::setup::Setup;
use talweg_perceptron::{History, Layers, TrainingTask};

const BASELINES: [Entry<()>; 3] = [
    Entry { id: "muon", title: "Muon", colour: 7, method: () },
    Entry { id: "adamw", title: "AdamW", colour: 2, method: () },
    Entry { id: "clipped-gd", title: "clipped GD", colour: 4, method: () },
];
const MAP_RANGES: [[f64; 2]; 2] = [[0.004, 0.5], [0.1, 25.0]];
/// Where the quintic takes singular values that are not tiny.
const LANDING: [f64; 2] = [0.68, 1.21];

pub struct Digits {
    setup: Setup,
    /// Clipped Scion, Scion and the baselines.
    contenders: Vec<Contender>,
    lr: f64,
    rho: f64,
    decays: bool,
    resolution: usize,
    seeds: Vec<u64>,
}

struct Findings {
    own: Arc<History>,
    standings: Vec<Standing>,
    /// Row by row, as far as it has come.
    map: Vec<f64>,
}

impl Digits {
    pub fn read(reader: &mut Reader, seed: u64) -> Result<Self> {
        let setup = Setup::read(reader, |param| param)?;
        let mut scion = Layers::read_norms(reader, Param::main)?;
        let decays = reader.flag(
            Param::new("decay", "Linear decay", "Whether every method's rate falls to 0 over the budget.").main(),
            false,
        )?;
        let is_constrained = reader.flag(CONSTRAINED, false)?;
        let mut clipped = json!({"optimizer": "clipped-scion"});
        if is_constrained {
            let help = "Divide S by the squared distance to the corner. Without it, this is the paper's Variant 2.";
            clipped["short_step"] = reader.flag(Param::new("short_step", "Variant 1", help), false)?.into();
            scion = merged(&scion, json!({"constrained": true, "radius": 3, "bias_radius": 3, "output_radius": 30}));
        }
        let positive = Range::closed(1e-12, 1e12);
        let param = Param::new("lr", "Rate γρ", "The length of a clipped step, in the run that is taken apart.").main();
        let lr = reader.number(param.number(0.0625, positive.log_slider(MAP_RANGES[0][0], MAP_RANGES[0][1])))?;
        let rho = reader.number(RHO.number(2.0, positive.log_slider(MAP_RANGES[1][0], MAP_RANGES[1][1])))?;
        let baselines = Entry::read_baselines(reader, &BASELINES, &["muon", "adamw"], "")?;
        let param = Param::new(
            "resolution",
            "Resolution",
            "The rates across the map, each cell of which is a whole run; 0 for no map.",
        );
        let resolution = reader.count(param.number(7.0, Range::whole(0, 40).slider(0.0, 16.0)))?;
        let seeds = paper::read_seeds(reader, seed, 5)?;

        let schedule = json!({"schedule": {"kind": if decays { "linear" } else { "constant" }}});
        let contender = |id: &str, title: &str, swatch, run: Value, grid| Contender {
            id: id.into(),
            title: title.into(),
            swatch,
            run: merged(&run, schedule.clone()),
            grid,
        };
        // Twelve settings each. A ball three times as large takes smaller rates and a larger S.
        let (rates, thresholds, unclipped) = match is_constrained {
            true => (ladder(1.0 / 64.0, 2.0, 4), ladder(1.0, 4.0, 3), ladder(1.0 / 512.0, SQRT_2, 12)),
            false => (ladder(1.0 / 32.0, 2.0, 4), ladder(1.0, 2.0, 3), ladder(1.0 / 256.0, SQRT_2, 12)),
        };
        let mut contenders = vec![
            contender(
                "clipped-scion",
                "Clipped Scion",
                CLIPPED,
                merged(&scion, clipped),
                vec![("lr", rates), ("rho", thresholds)],
            ),
            contender(
                "scion",
                "Scion",
                UNCLIPPED,
                merged(&scion, json!({"optimizer": "scion"})),
                vec![("lr", unclipped)],
            ),
        ];
        contenders.extend(baselines.iter().map(|entry| {
            let (run, grid) = match entry.id {
                "muon" => (
                    json!({"optimizer": "muon"}),
                    vec![("lr", ladder(1.0 / 256.0, 2.0, 6)), ("adam_lr", ladder(0.008, 2.0, 2))],
                ),
                "adamw" => {
                    (json!({"optimizer": "adamw", "weight_decay": 0}), vec![("lr", ladder(1.0 / 512.0, SQRT_2, 12))])
                }
                _ => (
                    json!({"optimizer": "clipped-scion", "norm": "euclidean"}),
                    vec![("lr", ladder(0.125, 2.0, 4)), ("rho", ladder(0.125, 4.0, 3))],
                ),
            };
            contender(entry.id, entry.title, Swatch { colour: entry.colour, dash: 0 }, run, grid)
        }));
        Ok(Self { setup, contenders, lr, rho, decays, resolution, seeds })
    }

    async fn train(&self, offload: &Offload<'_>, task: &TrainingTask, [lr, rho]: Point) -> Result<History> {
        let optimizer = talweg_perceptron::optimizer(
            &merged(&self.contenders[0].run, json!({"lr": lr, "rho": rho})),
            self.setup.plan.steps,
        )?;
        task.train(offload, &optimizer, self.setup.plan, self.seeds[0]).await
    }

    fn map_axes() -> [Axis; 2] {
        [Axis::new("rate γρ", MAP_RANGES[0], true), Axis::new("ρ", MAP_RANGES[1], true)]
    }

    fn centres(&self) -> [Vec<f64>; 2] {
        [(0, self.resolution), (1, (2 * self.resolution).div_ceil(3))].map(|(axis, count)| {
            (0..count).map(|index| Self::map_axes()[axis].value((index as f64 + 0.5) / count as f64)).collect()
        })
    }

    fn map_figure(&self, arrays: &mut Arrays, losses: &[f64]) -> Figure {
        let [low, high] = extent(losses.iter().copied());
        let low = if low.is_finite() { low } else { 1.0 };
        let centres = self.centres();
        let heatmap = Heatmap {
            values: arrays.put(
                &[self.resolution],
                losses.iter().map(|&loss| if loss.is_finite() { loss } else { f64::NAN }).collect(),
            ),
            classes: arrays.put(&[self.resolution], losses.iter().map(|loss| f64::from(!loss.is_finite())).collect()),
            centres: centres.map(|centres| arrays.put(&[], centres)),
            label: "final training loss".into(),
            tone: Tone { low, high: high.max(2.0 * low + 1e-9), softness: low + 1e-12 },
            keys: vec![
                Key { label: "finished".into(), paint: Paint::Ramp },
                Key { label: "diverged".into(), paint: Paint::Failed },
            ],
        };
        let handles = vec![Handle {
            label: "this run".into(),
            at: [self.lr, self.rho],
            paths: ["lr", "rho"].map(|key| Some(key.into())),
        }];
        let click = Some(json!({"lr": "$x", "rho": "$y"}).to_string());
        let picture = Plot { handles, click, ..plot(Self::map_axes(), 1.9, vec![Layer::Heatmap(heatmap)]) };
        let caption = "Each cell is a whole run on the first seed. The lower ρ is, the more steps are clipped, until the run is plain Scion. Click to take a run apart.";
        Figure::new("map", "Rate × threshold", caption, Body::Plot(picture))
    }

    /// The first layer's averaged gradient at the last step, along each of its singular directions.
    fn singular_figure(arrays: &mut Arrays, task: &TrainingTask, history: &History) -> Option<Figure> {
        let block = task.network.layers[0].weights;
        let d = history.averaged_gradient.get(block.range())?;
        let before = Spectrum::of(&gram(d, block.shape()))?;
        let after = gram(&NewtonSchulz::like(&task.network).orthogonalize(d, block.shape()), block.shape());
        let sizes = |index: usize| {
            let way = &before.vectors[index];
            let image: Vec<f64> = after.iter().map(|row| dot(row, way)).collect();
            [before.values[index].max(0.0).sqrt() / norm(d), dot(way, &image).max(0.0).sqrt()]
                .map(|size| size.max(1e-5))
        };
        let sizes: Vec<[f64; 2]> = ranking(&before.values).into_iter().rev().map(sizes).collect();
        let across = Axis::new("singular value, largest first", [0.0, sizes.len() as f64 + 1.0], false);
        let mut layers = vec![band(arrays, &across.range, &[LANDING; 2], Tint::Colour(CLIPPED.colour)).into()];
        for (side, label, swatch) in [(0, "before", None), (1, "after", Some(CLIPPED))] {
            let points: Vec<Point> = (1..).zip(&sizes).map(|(rank, sizes)| [f64::from(rank), sizes[side]]).collect();
            layers.push(curve(arrays, label, swatch, &points));
            layers.push(
                arrays
                    .shapes(&points, Form::Dots(2.0), swatch.map_or(Tint::Ink, |swatch| Tint::Colour(swatch.colour)))
                    .into(),
            );
        }
        let up = log_axis_around("size", sizes.concat().into_iter().chain(LANDING));
        let caption = "The first layer's last averaged gradient, scaled to length 1. The spectral norm's five Newton-Schulz steps lift \
                       all but the tiniest singular values into the shaded band, not to 1.";
        Some(
            Figure::new(
                "singular",
                "What the spectral norm does",
                caption,
                Body::Plot(plot([across, up], 1.8, layers)),
            )
            .aside(),
        )
    }

    fn summary(&self, contest: &Contest, task: &TrainingTask, Findings { own, standings, map }: &Findings) -> Report {
        let mut report = contest.offload.report();
        let steps = self.setup.plan.steps;
        if let [clipped, plain, others @ ..] = &standings[..] {
            let when = if self.decays { "Even as the rate decays" } else { "At a constant rate" };
            report.claims.push(contest.beats(format!("{when}, clipping lowers Scion's loss."), clipped, plain));
            report.claims.extend(others.iter().map(|other| {
                contest.beats(format!("Clipped Scion ends below {}.", other.contender.title), clipped, other)
            }));
        }
        let [rates, thresholds] = self.centres();
        let outcome = own.outcome();
        report.result = json!({
            "run": {"loss": outcome.loss, "accuracy": outcome.accuracy, "S": own.gaps},
            "methods": standings.iter().map(Standing::result).collect::<Value>(),
            "map": {"lr": rates, "rho": thresholds, "loss": map.chunks(self.resolution.max(1)).collect::<Vec<_>>()},
        });
        let arrays = &mut report.arrays;
        let has_standings = !standings.is_empty();
        let title = format!(
            "One run, which ends at a loss of {}",
            if outcome.loss.is_finite() { format_significant(outcome.loss, 2) } else { "∞".into() }
        );
        let figures = [
            has_standings.then(|| contest.curves_figure(arrays, standings)),
            has_standings.then(|| contest.finals_figure(arrays, standings)),
            Some(Figure {
                title,
                aside: has_standings,
                ..gap_figure(arrays, &[("S", CLIPPED, &own.gaps)], self.rho, steps, false)
            }),
            Self::singular_figure(arrays, task, own),
            has_standings.then(|| contest.table(standings, self.setup.source.credit())),
            (!map.is_empty()).then(|| self.map_figure(arrays, map)),
        ];
        report.figures = figures.into_iter().flatten().collect();
        report
    }

    async fn report(&self, runner: &Runner<'_>) -> Result<Report> {
        let offload = &Offload::new(runner);
        let loaded = self.setup.task(runner).await?;
        let host = runner.host;
        let task = &loaded.1;
        let key = format!("{}{}", Setup::key(runner), self.contenders[0].run);
        let contest = Contest {
            offload,
            ground: Ground::Network(task, self.setup.plan),
            key: Setup::key(runner),
            tuning_seeds: 2,
            seeds: &self.seeds,
        };
        let own = runner
            .stage_by_key(
                "run",
                format!("{key}{}", runner.key(&["lr", "rho"])),
                self.train(offload, task, [self.lr, self.rho]),
            )
            .await?;
        let mut findings = Findings { own, standings: vec![], map: vec![] };
        let parts = (self.contenders.len() + 1) as f64;
        for contender in &self.contenders {
            // Only work that is not cached tells of its first runs, and only that is worth a preview.
            let done = findings.standings.len() as f64;
            let has_shown = std::cell::Cell::new(false);
            let progress = |share: f64| {
                if share < 0.1 && !has_shown.replace(true) {
                    host.preview(&|| self.summary(&contest, task, &findings));
                }
                host.progress((done + share) / parts);
            };
            let standing = contest.enter(contender.clone(), &progress).await?;
            findings.standings.push(standing);
        }
        let [rates, thresholds] = self.centres();
        let map = async {
            host.preview(&|| self.summary(&contest, task, &findings));
            let mut losses = Vec::new();
            for place in thresholds.iter().flat_map(|&rho| rates.iter().map(move |&lr| [lr, rho])) {
                losses.push(self.train(offload, task, place).await?.outcome().loss);
                host.progress(1.0 - (1.0 - losses.len() as f64 / (rates.len() * thresholds.len()) as f64) / parts);
            }
            Ok(losses)
        };
        let map = runner.stage_by_key("map", format!("{key}{}", self.resolution), map).await?;
        Ok(self.summary(&contest, task, &Findings { map: map.to_vec(), ..findings }))
    }
}

impl Experiment for Digits {
    fn run<'a>(&'a self, runner: &'a Runner) -> Task<'a, Result<Report>> {
        Box::pin(self.report(runner))
    }
}
