//! A figure as a file: SVG of its picture, and CSV of its numbers.

use crate::pen::{BackendPen, Pen, SUBPIXELS};
use crate::shapes::all_shapes;
use crate::{Bitmap, Drawing};
use plotters::backend::SVGBackend;
use talweg_core::report::{Arrays, Body, Layer, Plot};
use talweg_core::text::{escape_markup, format_exact};

/// plotters' SVG backend divides font sizes by this.
const SVG_FONT_SCALE: f64 = 1.24;

impl Drawing<'_> {
    /// The figure at step `time`. `data_url` encodes a bitmap, for the figures that have one.
    pub fn svg(&self, title: &str, time: f64, data_url: &dyn Fn(&Bitmap) -> String) -> String {
        let [width, height] = self.size;
        let font = escape_markup(&self.theme.font);
        let mut drawn = String::new();
        {
            let backend =
                SVGBackend::with_string(&mut drawn, ((width * SUBPIXELS) as u32, (height * SUBPIXELS) as u32));
            let mut pen = BackendPen { backend, font: &font, font_scale: SVG_FONT_SCALE };
            self.draw_backdrop(&mut pen);
            self.draw_foreground(&mut pen, time, &self.place_labels());
            for handle in
                self.plot.handles.iter().map(|handle| self.pixel(handle.at)).filter(|&at| self.area.contains(at))
            {
                pen.disc(handle, 6.0, self.theme.ink.into());
                pen.disc(handle, 4.0, self.theme.paper.into());
            }
        }
        let shapes = drawn.split_once('>').map_or("", |(_, rest)| rest).trim_end().trim_end_matches("</svg>");
        let image = self.bitmap(2.0).map_or(String::new(), |bitmap| {
            format!(
                r#"<image x="{}" y="{}" width="{}" height="{}" preserveAspectRatio="none" style="image-rendering:{}" href="{}"/>"#,
                self.area.left,
                self.area.top,
                self.area.width(),
                self.area.height(),
                if bitmap.smooth { "auto" } else { "pixelated" },
                data_url(&bitmap)
            )
        });
        let [r, g, b] = self.theme.paper;
        let title = escape_markup(title);
        let scale = 1.0 / SUBPIXELS;
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img">
<title>{title}</title><rect width="100%" height="100%" fill="#{r:02x}{g:02x}{b:02x}"/>{image}
<g transform="scale({scale})" stroke-linejoin="round" stroke-linecap="round">{shapes}</g></svg>
"##
        )
    }
}

fn number(value: f64) -> String {
    if value.is_finite() { format_exact(value) } else { String::new() }
}

/// The rows of a plot's main layer: its heat map, or else its lines, or else its field.
fn plot_rows(plot: &Plot, arrays: &Arrays, emit: &mut dyn FnMut(Vec<String>) -> bool) -> Option<()> {
    let mut emit = |row| emit(row).then_some(());
    let [x, y] = plot.axes.each_ref().map(|axis| axis.label.clone());
    let lines: Vec<_> = plot
        .layers
        .iter()
        .filter_map(|layer| if let Layer::Series(series) = layer { Some(series) } else { None })
        .collect();
    if all_shapes(plot).any(|shapes| shapes.is_data()) && !matches!(plot.layers[0], Layer::Field(_)) {
        emit(
            ["series".into(), x, y]
                .into_iter()
                .chain(plot.depth.iter().map(|depth| depth.axis.label.clone()))
                .collect(),
        )?;
        let mut row = |label: &str, point: &[f64]| {
            emit([label.into()].into_iter().chain(point.iter().copied().map(number)).collect())
        };
        for dots in all_shapes(plot).filter(|shapes| shapes.is_data()) {
            arrays
                .get(&dots.points)
                .chunks(2 + usize::from(plot.depth.is_some()))
                .try_for_each(|point| row(&dots.label, point))?;
        }
        for line in lines.iter().filter(|line| !line.label.is_empty()) {
            let mut points = arrays.get(line.x.as_ref()?).iter().zip(arrays.get(&line.y));
            points.try_for_each(|(&x, &y)| row(&line.label, &[x, y]))?;
        }
        return Some(());
    }
    match plot.layers.first()? {
        Layer::Heatmap(map) => {
            emit(vec![x, y, map.label.clone(), "outcome".into()])?;
            let [columns, rows] = map.centres.each_ref().map(|name| arrays.get(name));
            let centres = rows.iter().flat_map(|&y| columns.iter().map(move |&x| (x, y)));
            for (((x, y), &value), &class) in centres.zip(arrays.get(&map.values)).zip(arrays.get(&map.classes)) {
                emit(vec![number(x), number(y), number(value), map.keys.get(class as usize)?.label.clone()])?;
            }
        }
        Layer::Field(field) if lines.is_empty() => {
            emit(vec![x, y, field.label.clone()])?;
            let [columns, rows] =
                [0, 1].map(|axis| field.axis(&plot.axes, axis).samples(arrays.size(&field.values)[axis]));
            let points = rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y]));
            points
                .zip(arrays.get(&field.values))
                .try_for_each(|([x, y], &loss)| emit([x, y, loss].map(number).to_vec()))?;
        }
        first => {
            let has_loss = matches!(first, Layer::Field(_));
            let has_step = lines.iter().any(|line| line.timed && line.x.is_some());
            let row = |run: String, step: String, x: String, y: String, loss: String| {
                [Some(run), has_step.then_some(step), Some(x), Some(y), has_loss.then_some(loss)]
                    .into_iter()
                    .flatten()
                    .collect()
            };
            emit(row("run".into(), "step".into(), x, y, "loss".into()))?;
            for line in lines.iter().filter(|line| !line.label.is_empty()) {
                let entry = |name: &Option<String>, index: usize| {
                    name.as_ref().and_then(|name| arrays.get(name).get(index).copied())
                };
                for (index, &y) in arrays.get(&line.y).iter().enumerate() {
                    let x = entry(&line.x, index).unwrap_or(index as f64);
                    let loss = entry(&line.z, index).unwrap_or(f64::NAN);
                    emit(row(line.label.clone(), line.step_of(index).to_string(), number(x), number(y), number(loss)))?;
                }
            }
        }
    }
    Some(())
}

/// Hands a figure's header and rows to `emit`, until that returns false. Missing numbers are empty.
pub fn rows(body: &Body, arrays: &Arrays, emit: &mut dyn FnMut(Vec<String>) -> bool) {
    match body {
        Body::Plot(plot) | Body::Surface(plot) | Body::Space(plot) => drop(plot_rows(plot, arrays, emit)),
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
        text += &(row.iter().map(|cell| csv_cell(cell)).collect::<Vec<_>>().join(",") + "\n");
        true
    });
    // Without a byte-order mark, Excel takes UTF-8 for a local encoding.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}
