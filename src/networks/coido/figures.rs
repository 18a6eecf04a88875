//! What was selected, how the scorer learned, and how the methods compare.

use super::pool::Pool;
use super::{Coido, OWN, Pick, Results, Trial};
use serde_json::json;
use talweg_core::input::Dataset;
use talweg_core::report::{Arrays, Axis, Body, Claim, Figure, Form, Layer, Point, Report, Tint};
use talweg_core::scalar::max_abs;
use talweg_core::spec::Swatch;
use talweg_core::text::format_rounded;
use talweg_lab::charts::{axis_around, counted, curve, log_axis_around, plot, row, steps_axis, table};
use talweg_lab::claims::{self, mean, median};
use talweg_lab::comparison_charts::{accuracy_figure, bars, export, mean_percent, named_axis, tint};

const MOST_DOTS: usize = 2500;
/// The digits that are drawn of each class, their side in pixels, and their shades.
const DIGITS_SHOWN: usize = 10;
const SIDE: usize = 8;
const SHADES: usize = 4;

fn map_figure(arrays: &mut Arrays, pool: &Pool, chosen: &[usize]) -> Figure {
    let mut layers = Vec::<Layer>::new();
    let mut middles = Vec::new();
    let places = |rows: &mut dyn Iterator<Item = usize>, cluster| -> Vec<Point> {
        rows.filter(|&row| pool.clusters[row] == cluster).map(|row| pool.places[row]).collect()
    };
    let count = pool.counts([]).len();
    let stride = pool.places.len().div_ceil(MOST_DOTS);
    for cluster in 0..count {
        let members = places(&mut (0..pool.places.len()).step_by(stride), cluster);
        middles.push([0, 1].map(|axis| median(&members.iter().map(|place| place[axis]).collect::<Vec<_>>())));
        layers.push(arrays.shapes(&members, Form::Dots(1.7), Tint::Colour(cluster)).faint(0.35).into());
    }
    for cluster in 0..count {
        layers.push(
            arrays
                .shapes(
                    &places(&mut chosen.iter().copied().step_by(stride), cluster),
                    Form::Dots(3.4),
                    Tint::Colour(cluster),
                )
                .into(),
        );
    }
    layers.push(arrays.shapes(&middles, Form::Dots(8.0), Tint::Paper).faint(0.85).into());
    layers.push(
        arrays.shapes(&middles, Form::Words((1..=count).map(|number| number.to_string()).collect()), Tint::Ink).into(),
    );
    let axes = [0, 1]
        .map(|axis| axis_around(&format!("component {}", axis + 1), pool.places.iter().map(|place| place[axis]), 0.04));
    let title = format!(
        "{} of {} rows are selected",
        claims::figure(chosen.len() as f64),
        claims::figure(pool.places.len() as f64)
    );
    let caption = "The first seed's pool on its two principal components, coloured and numbered by cluster. Large dots are CoIDO's selection.";
    Figure::new(
        "pool",
        if chosen.is_empty() { "The pool".into() } else { title },
        caption,
        Body::Plot(plot(axes, 1.45, layers)),
    )
}

fn digits_figure(arrays: &mut Arrays, pool: &Pool, chosen: &[usize], classes: &[String]) -> Figure {
    let labels = pool.examples.labels();
    let mut squares = vec![vec![]; SHADES];
    let mut drawn = vec![0; classes.len()];
    for &row in chosen {
        let class = labels[row];
        let place = drawn[labels[row]];
        drawn[class] += 1;
        let pixels = pool.examples.inputs.iter().skip(row * SIDE * SIDE).take(if place < DIGITS_SHOWN {
            SIDE * SIDE
        } else {
            0
        });
        for (pixel, value) in pixels.enumerate() {
            let Some(shade) = ((value * SHADES as f64).round() as usize).min(SHADES).checked_sub(1) else { continue };
            let corner = |[right, down]: [usize; 2]| {
                let [across, below] =
                    [pixel % SIDE + right, pixel / SIDE + down].map(|index| (index as f64 - 4.0) / 9.0);
                [class as f64 + across, -(place as f64) - below]
            };
            squares[shade].push([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner));
        }
    }
    let layer = |(shade, squares): (usize, &Vec<[Point; 4]>)| {
        arrays.pieces(squares, Form::Region, Tint::Ink).faint((shade + 1) as f64 / SHADES as f64).into()
    };
    let up = Axis { ticks: Some(vec![]), ..Axis::new("", [0.4 - DIGITS_SHOWN as f64, 0.6], false) };
    let picture = plot([named_axis("class", classes), up], 1.0, squares.iter().enumerate().map(layer).collect());
    Figure::new(
        "digits",
        "The digits that it chose first",
        "The lowest scores of each class, from the top.",
        Body::Plot(picture),
    )
    .aside()
}

fn balance_figure(arrays: &mut Arrays, history: &[[f64; 4]]) -> Figure {
    let line = |(index, label): (usize, &str)| {
        let points: Vec<Point> =
            (0..).map(f64::from).zip(history.iter().map(|entry| entry[index])).map(Point::from).collect();
        curve(arrays, label, Some(Swatch { colour: [1, 2][index % 2], dash: index / 2 }), &points)
    };
    let layers = ["importance", "diversity", "its σ", "its σ"].into_iter().enumerate().map(line).collect();
    let picture = plot([steps_axis("step", history.len()), log_axis_around("", history.concat())], 1.6, layers);
    let caption = "The two losses, each with its learned σ. A small σ gives its loss a large weight.";
    Figure::new("balance", "The learned balance", caption, Body::Plot(picture)).aside()
}

impl Coido {
    fn pick<'a>(&self, trial: &'a Trial) -> &'a Pick {
        &trial.picks[usize::from(self.has_quotas)]
    }

    fn counts_figure(&self, arrays: &mut Arrays, pool: &Pool, methods: &[Results]) -> Figure {
        let shown = methods.iter().filter(|runs| [OWN.id, "importance"].contains(&runs.id.as_str()));
        let counts: Vec<_> =
            shown.map(|runs| (runs, pool.counts(self.pick(&runs.trials[0]).rows.iter().copied()))).collect();
        let share = self.budget as f64 / pool.examples.count as f64;
        let even: Vec<f64> = pool.counts(0..pool.examples.count).iter().map(|size| share * size).collect();
        let tallest = counts.iter().map(|(_, counts)| max_abs(counts)).fold(max_abs(&even), f64::max);
        let layer = |((runs, counts), sides): (&(&Results, Vec<f64>), [f64; 2])| {
            arrays
                .pieces(&bars(counts, 0.0, sides), Form::Region, tint(runs.colour))
                .faint(0.8)
                .named(&runs.title)
                .into()
        };
        let mut layers: Vec<Layer> = counts.iter().zip([[-0.38, -0.02], [0.02, 0.38]]).map(layer).collect();
        let marks: Vec<[Point; 2]> = bars(&even, 0.0, [-0.42, 0.42]).iter().map(|bar| [bar[1], bar[2]]).collect();
        layers.push(arrays.pieces(&marks, Form::Lines(1.3), Tint::Ink).named("in proportion").into());
        let names: Vec<String> = (1..=even.len()).map(|number| number.to_string()).collect();
        let picture =
            plot([named_axis("cluster", &names), Axis::new("rows", [0.0, 1.05 * tallest], false)], 3.2, layers);
        Figure::new("counts", "Selected from each cluster", "On the first seed.", Body::Plot(picture))
    }

    fn results(&self, methods: &[Results]) -> Figure {
        let cells = |runs: &Results| {
            let [free, bound] = [0, 1].map(|index| mean_percent(&runs.values(|trial| trial.picks[index].accuracy)));
            let coverage = format!("{:.1}", mean(&runs.values(|trial| self.pick(trial).coverage)));
            row(Some(runs.colour), vec![runs.title.clone(), free, bound, coverage])
        };
        let caption = format!(
            "The test accuracy of a new model on each selection, over {}. Coverage, {} quotas, is the number of equally used \
             clusters that would be as diverse.{}",
            counted(methods[0].trials.len(), "seed"),
            if self.has_quotas { "with" } else { "without" },
            self.material.source.credit()
        );
        table(
            "summary",
            "Results",
            caption,
            &["Method", "Without quotas", "With quotas", "Coverage"],
            methods.iter().map(cells).collect(),
        )
    }

    pub(super) fn summary(&self, mut report: Report, data: &Dataset, pool: &Pool, methods: &[Results]) -> Report {
        let arrays = &mut report.arrays;
        let own = methods.first().map(|runs| &runs.trials[0]);
        let chosen = own.map_or(&[][..], |own| &self.pick(own).rows);
        report.figures = vec![map_figure(arrays, pool, chosen)];
        let Some(own) = own else { return report };
        let accuracy = |trial: &Trial| self.pick(trial).accuracy;
        report.figures.push(accuracy_figure(arrays, &Vec::from_iter(methods), accuracy));
        report
            .figures
            .extend(self.material.source.is_scaled().then(|| digits_figure(arrays, pool, chosen, &data.classes)));
        report.figures.extend([
            self.counts_figure(arrays, pool, methods),
            balance_figure(arrays, &own.scoring.history),
            self.results(methods),
        ]);
        let result = |runs: &Results| {
            runs.result(&[
                ("accuracy", &accuracy),
                ("coverage", &|trial| self.pick(trial).coverage),
                ("without_quotas", &|trial| trial.picks[0].accuracy),
                ("with_quotas", &|trial| trial.picks[1].accuracy),
            ])
        };
        let selected: Vec<usize> =
            chosen.iter().map(|&row| self.material.row_number(data, pool.origins[row])).collect();
        report.result = json!({"methods": Vec::from_iter(methods.iter().map(result)), "selected": selected});
        let diverged = methods.iter().filter(|runs| runs.trials.iter().any(|trial| accuracy(trial).is_nan()));
        report.warnings.extend(diverged.map(Results::divergence));
        report
    }

    pub(super) fn claims(&self, methods: &[Results]) -> Vec<Claim> {
        let beats = |other: &Results| {
            let [own, others] = [&methods[0], other].map(|runs| runs.values(|trial| self.pick(trial).accuracy));
            let claim =
                format!("{} quotas, CoIDO beats {}.", if self.has_quotas { "With" } else { "Without" }, other.title);
            claims::better(claim, "The test accuracy", [&own, &others], 1.0, 0.01)
        };
        methods.iter().filter(|runs| ![OWN.id, "variance", "full"].contains(&runs.id.as_str())).map(beats).collect()
    }

    /// With all their cells, if the table is the reader's own.
    pub(super) fn selected_rows(&self, data: &Dataset, pool: &Pool, own: &Trial) -> Figure {
        let table = self.material.source.table();
        let mut columns = ["row", "cluster", "score"].map(String::from).to_vec();
        columns.extend(self.is_redundant.then(|| "copy".into()));
        columns.extend(table.map_or(vec!["class".into()], |table| table.names.clone()));
        let cells = |&row: &usize| {
            let origin = pool.origins[row];
            let score = format_rounded(own.scoring.scores[row], 7);
            let mut cells =
                vec![self.material.row_number(data, origin).to_string(), (pool.clusters[row] + 1).to_string(), score];
            cells.extend(self.is_redundant.then(|| if row < pool.real { "no" } else { "yes" }.into()));
            let class = vec![data.classes[data.targets[origin] as usize].clone()];
            [cells, table.map_or(class, |table| table.rows[data.origins[origin]].clone())].concat()
        };
        let caption = "CoIDO's on the first seed, lowest score first. The rows of the test are not in the pool.";
        export("selected", "The selected rows", caption, &columns, self.pick(own).rows.iter().map(cells).collect())
    }
}
