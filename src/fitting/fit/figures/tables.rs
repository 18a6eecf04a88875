//! The parameters, their correlations, and each row's fitted value.

use super::Scene;
use crate::fit::method::objective::Loss;
use talweg_core::input::with_commas;
use talweg_core::report::Figure;
use talweg_core::text::{digits_to_tell_apart, format_exact, format_significant};
use talweg_lab::charts::{counted, row, table};

/// Of more parameters, the correlations are only in the result.
const MAX_CORRELATED: usize = 12;

pub(super) fn parameters(scene: &Scene) -> Figure {
    let problem = &scene.fit.problem;
    let estimate = scene.estimate;
    let uncertainty = &estimate.uncertainty;
    let of_parameter = |(index, name): (usize, &String)| {
        let value = estimate.parameters[index];
        let error = uncertainty.error(index);
        let [low, high] = [-1.0, 1.0].map(|side| value + side * scene.interval_factor() * error);
        let digits = if error > 0.0 { (digits_to_tell_apart(low, high, 2) + 1).min(12) } else { 6 };
        let shown =
            |number: f64, digits| if error.is_finite() { format_significant(number, digits) } else { "–".into() };
        let mut cells = vec![name.clone(), format_significant(value, digits.max(6)), shown(error, 4)];
        cells.extend([low, high].map(|end| shown(end, digits)));
        row(None, cells)
    };
    let rows = problem.data.parameters.iter().enumerate().map(of_parameter).collect();

    let mut caption = format!(
        "The {}residual sum of squares is {}, on {} rows with {} of freedom.",
        if problem.data.is_weighted { "weighted " } else { "" },
        format_significant(scene.rss(), 6),
        with_commas(scene.fitted.len()),
        counted(uncertainty.degrees_of_freedom, "degree")
    );
    if problem.loss != Loss::Squares {
        caption += &format!(" Residuals beyond {} count less.", format_significant(estimate.scale, 3));
    }
    for (name, _) in problem.data.parameters.iter().zip(&uncertainty.is_held).filter(|(_, is_held)| **is_held) {
        caption += &format!(" A constraint fixes {name}, so it gets no standard error.");
    }
    if problem.start.contains(&None) {
        caption += &format!(" This is the best fit from {} starts.", estimate.starts_tried);
    }
    let columns = ["Parameter", "Value", "Standard error", "95% from", "95% to"];
    table("parameters", "Parameters", caption, &columns, rows)
}

pub(super) fn correlations(scene: &Scene) -> Option<Figure> {
    let names = &scene.fit.problem.data.parameters;
    let of_parameter = |(a, name): (usize, &String)| {
        let cell = |b: usize| match scene.estimate.uncertainty.correlation(a, b) {
            value if value.is_finite() && b < a => format!("{value:.3}").replace('-', "−"),
            _ => if b < a { "–" } else { "" }.into(),
        };
        row(None, [name.clone()].into_iter().chain((0..names.len() - 1).map(cell)).collect())
    };
    let rows = names.iter().enumerate().skip(1).map(of_parameter).collect();
    let columns = [&["Parameter".to_string()], &names[..names.len() - 1]].concat();
    let caption = "Near ±1, one parameter can make up for the other.";
    (2..=MAX_CORRELATED)
        .contains(&names.len())
        .then(|| table("correlations", "Correlations", caption, &columns, rows).aside())
}

pub(super) fn predictions(scene: &Scene) -> Figure {
    let data = &scene.fit.problem.data;
    let mut columns = [&["row".to_string()], &data.input_names[..]].concat();
    columns.extend(["observed", "fitted", "residual"].map(|what| format!("{} ({what})", data.response_name)));
    let of_row = |index: usize| {
        let observed = data.rows.observed[index];
        let inputs = data.rows.inputs.iter().map(|column| column[index]);
        let numbers = inputs.chain([observed, scene.fitted[index], observed - scene.fitted[index]]).map(format_exact);
        row(None, [data.row_numbers[index].to_string()].into_iter().chain(numbers).collect())
    };
    let rows = (0..scene.fitted.len()).map(of_row).collect();
    Figure { excerpt: Some(4), ..table("predictions", "Every row", "The rows that were fitted.", &columns, rows) }
}
