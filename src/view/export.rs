//! A figure as a file: SVG of its picture, and CSV of its numbers.

use crate::lines::all_series;
use crate::pen::{BackendPen, Pen, SUBPIXELS};
use crate::shapes::all_shapes;
use crate::{Bitmap, Drawing};
use plotters::backend::SVGBackend;
use talweg_core::report::{Arrays, Body, Field, Heatmap, Layer, Plot, Series};
use talweg_core::text::{escape_markup, format_exact};

/// plotters' SVG backend divides font sizes by this.
const SVG_FONT_SCALE: f64 = 1.24;

impl Drawing<'_> {
    /// The figure at step `time`. `data_url` encodes a bitmap, for the figures that have one.
    pub fn svg(&self, title: &str, time: f64, data_url: &dyn Fn(&Bitmap) -> String) -> String {
        let [width, height] = self.size;
        let [r, g, b] = self.theme.paper;
        let title = escape_markup(title);
        let scale = 1.0 / SUBPIXELS;
        let shapes = self.svg_shapes(time);
        let image = match self.bitmap(2.0) {
            Some(bitmap) => self.svg_image(&data_url(&bitmap), bitmap.smooth),
            None => String::new(),
        };
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img">
<title>{title}</title><rect width="100%" height="100%" fill="#{r:02x}{g:02x}{b:02x}"/>{image}
<g transform="scale({scale})" stroke-linejoin="round" stroke-linecap="round">{shapes}</g></svg>
"##
        )
    }

    /// The elements of the backdrop, the foreground and the handles, in subpixels.
    fn svg_shapes(&self, time: f64) -> String {
        let [width, height] = self.size.map(|side| (side * SUBPIXELS) as u32);
        let font = escape_markup(&self.theme.font);
        let mut document = String::new();
        let backend = SVGBackend::with_string(&mut document, (width, height));
        let mut pen = BackendPen { backend, font: &font, font_scale: SVG_FONT_SCALE };

        self.draw_backdrop(&mut pen);
        self.draw_foreground(&mut pen, time, &self.place_labels());
        for handle in &self.plot.handles {
            let centre = self.pixel(handle.at);
            if self.area.contains(centre) {
                pen.disc(centre, 6.0, self.theme.ink.into());
                pen.disc(centre, 4.0, self.theme.paper.into());
            }
        }
        drop(pen);

        let after_opening_tag = document.split_once('>').map_or("", |(_, rest)| rest);
        after_opening_tag.trim_end().trim_end_matches("</svg>").into()
    }

    fn svg_image(&self, url: &str, smooth: bool) -> String {
        let x = self.area.left;
        let y = self.area.top;
        let width = self.area.width();
        let height = self.area.height();
        let rendering = if smooth { "auto" } else { "pixelated" };
        format!(
            r#"<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" style="image-rendering:{rendering}" href="{url}"/>"#
        )
    }
}

fn number(value: f64) -> String {
    if value.is_finite() { format_exact(value) } else { String::new() }
}

/// Takes a row, and gives `None` once no more are wanted.
type Emit<'a> = &'a mut dyn FnMut(Vec<String>) -> Option<()>;

fn axis_labels(plot: &Plot) -> [String; 2] {
    plot.axes.each_ref().map(|axis| axis.label.clone())
}

fn labelled_series(plot: &Plot) -> impl Iterator<Item = &Series> {
    all_series(plot).filter(|series| !series.label.is_empty())
}

fn point_row(label: &str, point: &[f64]) -> Vec<String> {
    let mut row = vec![label.to_string()];
    row.extend(point.iter().copied().map(number));
    row
}

fn scatter_rows(plot: &Plot, arrays: &Arrays, emit: Emit) -> Option<()> {
    let [x, y] = axis_labels(plot);
    let mut header = vec!["series".into(), x, y];
    if let Some(depth) = &plot.depth {
        header.push(depth.axis.label.clone());
    }
    let dimension = header.len() - 1;
    emit(header)?;

    for shapes in all_shapes(plot).filter(|shapes| shapes.is_data()) {
        for point in arrays.get(&shapes.points).chunks(dimension) {
            emit(point_row(&shapes.label, point))?;
        }
    }
    for series in labelled_series(plot) {
        let xs = arrays.get(series.x.as_ref()?);
        for (&x, &y) in xs.iter().zip(arrays.get(&series.y)) {
            emit(point_row(&series.label, &[x, y]))?;
        }
    }
    Some(())
}

fn heatmap_rows(plot: &Plot, heatmap: &Heatmap, arrays: &Arrays, emit: Emit) -> Option<()> {
    let [x, y] = axis_labels(plot);
    emit(vec![x, y, heatmap.label.clone(), "outcome".into()])?;

    let mut cells = arrays.get(&heatmap.values).iter().zip(arrays.get(&heatmap.classes));
    for &y in arrays.get(&heatmap.centres[1]) {
        for &x in arrays.get(&heatmap.centres[0]) {
            let (&value, &class) = cells.next()?;
            let outcome = heatmap.keys.get(class as usize)?.label.clone();
            emit(vec![number(x), number(y), number(value), outcome])?;
        }
    }
    Some(())
}

fn field_rows(plot: &Plot, field: &Field, arrays: &Arrays, emit: Emit) -> Option<()> {
    let [x, y] = axis_labels(plot);
    emit(vec![x, y, field.label.clone()])?;

    let [columns, rows] = arrays.size(&field.values);
    let xs = field.axis(&plot.axes, 0).samples(columns);
    let ys = field.axis(&plot.axes, 1).samples(rows);
    let mut values = arrays.get(&field.values).iter();
    for &y in &ys {
        for &x in &xs {
            emit(vec![number(x), number(y), number(*values.next()?)])?;
        }
    }
    Some(())
}

fn series_rows(plot: &Plot, arrays: &Arrays, emit: Emit) -> Option<()> {
    let has_loss = matches!(plot.layers.first(), Some(Layer::Field(_)));
    let has_step = all_series(plot).any(|series| series.timed && series.x.is_some());
    let mut emit_columns = |mut row: Vec<String>| {
        if !has_loss {
            row.pop();
        }
        if !has_step {
            row.remove(1);
        }
        emit(row)
    };
    let entry = |name: &Option<String>, index: usize| arrays.get(name.as_ref()?).get(index).copied();

    let [x, y] = axis_labels(plot);
    emit_columns(vec!["run".into(), "step".into(), x, y, "loss".into()])?;
    for series in labelled_series(plot) {
        for (index, &y) in arrays.get(&series.y).iter().enumerate() {
            let step = series.step_of(index).to_string();
            let x = entry(&series.x, index).unwrap_or(index as f64);
            let loss = entry(&series.z, index).unwrap_or(f64::NAN);
            emit_columns(vec![series.label.clone(), step, number(x), number(y), number(loss)])?;
        }
    }
    Some(())
}

/// The rows of a plot's main layer: its points, its heat map, its series or its field.
fn plot_rows(plot: &Plot, arrays: &Arrays, emit: Emit) -> Option<()> {
    let has_points = all_shapes(plot).any(|shapes| shapes.is_data());
    let has_series = all_series(plot).next().is_some();
    match plot.layers.first()? {
        Layer::Field(_) if has_series => series_rows(plot, arrays, emit),
        Layer::Field(field) => field_rows(plot, field, arrays, emit),
        _ if has_points => scatter_rows(plot, arrays, emit),
        Layer::Heatmap(heatmap) => heatmap_rows(plot, heatmap, arrays, emit),
        _ => series_rows(plot, arrays, emit),
    }
}

/// Hands a figure's header and rows to `emit`, until that returns false. Missing numbers are empty.
pub fn rows(body: &Body, arrays: &Arrays, emit: &mut dyn FnMut(Vec<String>) -> bool) {
    match body {
        Body::Plot(plot) | Body::Surface(plot) | Body::Space(plot) => {
            plot_rows(plot, arrays, &mut |row| emit(row).then_some(()));
        }
        Body::Table(table) if table.columns.is_empty() => {}
        Body::Table(table) => {
            // Spreadsheets do not read a typographic minus.
            let plain = |cell: &String| if cell == "–" { String::new() } else { cell.replace('−', "-") };
            let rows = table.rows.iter().map(|row| row.cells.iter().map(plain).collect());
            std::iter::once(table.columns.clone()).chain(rows).all(emit);
        }
    }
}

fn csv_cell(cell: &str) -> String {
    // A spreadsheet would run such text as a formula.
    let is_formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !cell.parse().is_ok_and(f64::is_finite);
    let cell = if is_formula { format!("'{cell}") } else { cell.into() };
    if cell.contains([',', ';', '"', '\n', '\r']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

/// Empty for a figure without numbers.
pub fn csv(body: &Body, arrays: &Arrays) -> String {
    let mut text = String::new();
    rows(body, arrays, &mut |row| {
        let cells: Vec<String> = row.iter().map(|cell| csv_cell(cell)).collect();
        text += &cells.join(",");
        text.push('\n');
        true
    });
    // Without a byte-order mark, Excel takes UTF-8 for a local encoding.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}
