//! The legend of a map, which counts the runs of each class.

use talweg_core::report::{Arrays, Body, Figure, Heatmap, Key, Paint, Row, Table};
use talweg_core::text::{digits_to_tell_apart, format_significant};

const MAX_BASINS_IN_LEGEND: usize = 10;

/// A share of the runs. It reads 100% only if it is all of them.
fn percentage(count: usize, total: usize) -> String {
    let percent = 100.0 * count as f64 / total as f64;
    format!("{}%", format_significant(percent, digits_to_tell_apart(percent, 100.0, 3)))
}

/// The legend, with the share of runs in each class.
pub fn legend(heatmap: &Heatmap, arrays: &Arrays) -> Figure {
    let classes = arrays.get(&heatmap.classes);
    let mut counts = vec![0_usize; heatmap.keys.len()];
    for &class in classes {
        counts[class as usize] += 1;
    }
    let row = |label: &str, paint, count: usize| Row {
        paint,
        cells: vec![label.into(), percentage(count, classes.len())],
        ..Row::default()
    };
    let key_row = |(key, count): &(&Key, usize)| row(&key.label, Some(key.paint), *count);

    let present = heatmap.keys.iter().zip(counts).filter(|(_, count)| *count > 0);
    let (basins, others): (Vec<_>, Vec<_>) = present.partition(|(key, _)| matches!(key.paint, Paint::Hue(_)));
    let (listed, unlisted) = basins.split_at(basins.len().min(MAX_BASINS_IN_LEGEND));
    let mut rows: Vec<Row> = listed.iter().map(key_row).collect();
    for (verb, label) in [("reaches", "reaches another minimum"), ("oscillates", "oscillates or stalls near another")] {
        let count = unlisted.iter().filter(|(key, _)| key.label.starts_with(verb)).map(|(_, count)| count).sum();
        if count > 0 {
            rows.push(row(label, None, count));
        }
    }
    rows.extend(others.iter().map(key_row));

    let columns = vec!["The run".into(), "Share".into()];
    let shares_paint = others.windows(2).any(|pair| pair[0].0.paint == pair[1].0.paint);
    let caption = if shares_paint { "Rows of one colour look alike on the map. Hover to tell them apart." } else { "" };
    Figure::new("summary", "Outcomes", caption, Body::Table(Table { columns, rows })).aside()
}
