//! The tables about the data: how each column was read, and the predictions for the test rows.

use super::Run;
use talweg_core::report::Figure;
use talweg_core::scalar::{arg_max, sorted_by};
use talweg_core::text::format_rounded;
use talweg_lab::comparison_charts::export;
use talweg_lab::dataset::{OwnData, Source};
use talweg_perceptron::setup::LoadedTask;

/// The page lists this many columns. The CSV file has all.
const MAX_LISTED_COLUMNS: usize = 12;
/// Enough for all of a prediction's digits, and few enough to hide the rounding of a standardised target.
const DIGITS: usize = 12;
/// Those of single precision.
const CHANCE_DIGITS: usize = 7;

pub(crate) fn columns(own: &OwnData) -> Figure {
    let rows: Vec<Vec<String>> = own.selection.column_summaries(own.frame()).into_iter().map(Vec::from).collect();
    let excerpt = (rows.len() > MAX_LISTED_COLUMNS).then_some(MAX_LISTED_COLUMNS);
    let caption = "How each column of your table was read.";
    Figure { excerpt, ..export("columns", "The columns", caption, &["Column", "Role", "Read as", "Remarks"], rows) }
}

/// `None` for a run that diverged.
pub(super) fn predictions(LoadedTask { data, task, share }: &LoadedTask, source: &Source, run: &Run) -> Option<Figure> {
    let outputs = task.network.predict(run.history.trained_weights()?, &task.test.inputs);
    let test_rows = (0..data.rows.len()).filter(|&row| !share.includes(row));
    let predicted: Vec<(usize, &[f64])> = test_rows.zip(outputs.chunks(task.network.outputs())).collect();

    let cells = |(row, outputs): (usize, &[f64])| {
        let mut cells = vec![source.row_number(data, row).to_string()];
        if data.classes.is_empty() {
            let [actual, predicted] = [data.targets[row], outputs[0]].map(|value| data.target_scaling.invert(value));
            let rounding = 1e-12 * data.target_scaling.scale;
            cells.push(format_rounded(if actual.abs() < rounding { 0.0 } else { actual }, DIGITS));
            cells.push(format_rounded(predicted, DIGITS));
        } else {
            let class = arg_max(outputs.iter().copied());
            cells.push(data.classes[data.targets[row] as usize].clone());
            cells.push(data.classes[class].clone());
            cells.push(format_rounded(task.network.chance(outputs, class), CHANCE_DIGITS));
        }
        cells
    };
    let rows = sorted_by(&predicted, |&(row, _)| source.row_number(data, row) as f64).into_iter().map(cells).collect();

    let columns = ["row", "actual", "prediction", "chance"];
    let columns = if data.classes.is_empty() { &columns[..3] } else { &columns };
    let title = format!("What {} predicts for the test rows", run.name);
    let caption = "Rows are numbered as in a spreadsheet.";
    Some(export("predictions", &title, caption, columns, rows).aside())
}
