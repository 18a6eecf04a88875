//! Draws reports: plots through plotters, on a canvas or as SVG, and surfaces through wgpu or on the CPU.

mod axes;
mod colour_bar;
pub mod export;
mod field;
mod fingerprint;
mod geometry;
mod heatmap;
mod labels;
mod legend;
mod lines;
mod marks;
mod pen;
mod readout;
mod shapes;
mod space;
pub mod surface;
mod theme;
mod thinning;

pub use geometry::Rect;
pub use pen::{BackendPen, Ink, Pen, SUBPIXELS, TextStyle};
pub use theme::{DASHES, Theme};

use geometry::offset;
use heatmap::first_heatmap;
use labels::Placement;
use pen::text_width;
use serde::Deserialize;
use surface::Camera;
use talweg_core::report::{Arrays, Axis, Body, Layer, Plot, Point, Series};

/// However wide its container, a plot is no taller than this.
const MAX_HEIGHT: f64 = 640.0;
const WHOLE_WINDOW: [[f64; 2]; 2] = [[0.0, 1.0]; 2];

pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub rgba: Vec<u8>,
    /// Whether it is a picture; otherwise its pixels are cells, which keep their edges when enlarged.
    pub smooth: bool,
}

/// The options for drawing a figure.
#[derive(Clone, Debug, Deserialize)]
pub struct Look {
    pub width: f64,
    /// A plot that would be taller is made narrower. A legend comes on top of this.
    pub max_height: f64,
    pub theme: Theme,
    pub camera: Camera,
    /// Without axes or margins, as a thumbnail.
    pub bare: bool,
    /// The part of each axis that a map shows, as shares of the whole.
    pub window: [[f64; 2]; 2],
}

impl Default for Look {
    fn default() -> Self {
        Self {
            width: 720.0,
            max_height: f64::INFINITY,
            theme: Theme::default(),
            camera: Camera::default(),
            bare: false,
            window: WHOLE_WINDOW,
        }
    }
}

/// A plot laid out for one width. From the back, it consists of a bitmap, a backdrop and a foreground.
pub struct Drawing<'a> {
    plot: &'a Plot,
    window: [[f64; 2]; 2],
    /// The plot's axes, cut to the window.
    pub axes: [Axis; 2],
    arrays: &'a Arrays,
    theme: &'a Theme,
    /// Present for a surface.
    camera: Option<Camera>,
    left_margin: f64,
    /// 0 where there is no legend.
    legend_width: f64,
    /// Inside the axes.
    pub area: Rect,
    pub size: [f64; 2],
}

/// It changes in few, large steps, so that a plot holds still while its range changes.
fn left_margin(plot: &Plot) -> f64 {
    let mut widest_tick = 0.0_f64;
    for (_, label) in axes::ticks(&plot.axes[1], 8.0) {
        widest_tick = widest_tick.max(text_width(&label, axes::TICK_SIZE));
    }
    let has_direct_handles = !plot.handles.is_empty() && plot.grab.is_none();
    let min_steps = if has_direct_handles || first_heatmap(plot).is_some() { 1.0 } else { 2.0 };
    22.0 + (widest_tick / 15.0).ceil().max(min_steps) * 15.0
}

fn cropped(axis: &Axis, [from, to]: [f64; 2]) -> Axis {
    let mut part = axis.clone();
    part.range = [axis.value(from), axis.value(to)];
    if let Some(ticks) = &mut part.ticks {
        ticks.retain(|(value, _)| (from - 1e-9..=to + 1e-9).contains(&axis.share(*value)));
    }
    part
}

impl<'a> Drawing<'a> {
    /// `None` for a table.
    pub fn new(body: &'a Body, arrays: &'a Arrays, look: &'a Look) -> Option<Self> {
        let (plot, camera) = match body {
            Body::Plot(plot) => (plot, None),
            Body::Surface(plot) | Body::Space(plot) => (plot, Some(look.camera)),
            Body::Table(_) => return None,
        };

        let left_margin = left_margin(plot);
        let has_colour_bar = first_heatmap(plot).is_some() || colour_bar::field_with_bar(plot).is_some();
        let colour_bar_height = if has_colour_bar { colour_bar::HEIGHT } else { 0.0 };
        let has_axes = camera.is_none() && !look.bare;
        let [left, top, right, bottom] =
            if has_axes { [left_margin, 8.0, 12.0, 36.0 + colour_bar_height] } else { [0.0; 4] };

        let width = look.width.clamp(140.0, 8000.0);
        let aspect = plot.aspect.clamp(0.1, 10.0);
        let max_height = (look.max_height - top - bottom).clamp(200.0, MAX_HEIGHT);
        let inner_width = (width - left - right).clamp(20.0, max_height * aspect);
        let inner_height = (inner_width / aspect).round().max(56.0);
        let left = left + ((width - left - right - inner_width) / 2.0).round();
        let area = Rect { left, top, right: left + inner_width, bottom: top + inner_height };

        let legend_width = if look.bare { 0.0 } else { (width - area.left).max(width.min(260.0)) };
        let legend_height = if legend_width > 0.0 { legend::height(plot, legend_width) } else { 0.0 };
        let size = [width, area.bottom + bottom + legend_height];

        let window = look.window;
        let axes = [0, 1].map(|index| cropped(&plot.axes[index], window[index]));
        Some(Self { plot, window, axes, arrays, theme: &look.theme, camera, left_margin, legend_width, area, size })
    }

    /// From the axes' units to pixels.
    fn pixel(&self, [x, y]: Point) -> Point {
        let [x_axis, y_axis] = &self.axes;
        self.pixel_at_shares([x_axis.share(x), y_axis.share(y)])
    }

    /// From 0…1 along each axis to pixels.
    fn pixel_at_shares(&self, [x, y]: Point) -> Point {
        [self.area.left + x * self.area.width(), self.area.bottom - y * self.area.height()]
    }

    fn pixels(&self, points: &[Point]) -> Vec<Point> {
        points.iter().map(|&point| self.pixel(point)).collect()
    }

    /// From pixels to 0…1 along each axis.
    fn fractions(&self, [x, y]: Point) -> Point {
        [(x - self.area.left) / self.area.width(), (self.area.bottom - y) / self.area.height()]
    }

    /// From pixels to the axes' units.
    fn point(&self, pixel: Point) -> Point {
        let [x_axis, y_axis] = &self.axes;
        let [x, y] = self.fractions(pixel);
        [x_axis.value(x), y_axis.value(y)]
    }

    /// Whether the plot is a map rather than a chart. A grid would only clutter it.
    pub fn has_spatial_axes(&self) -> bool {
        let is_map = |layer: &Layer| matches!(layer, Layer::Field(_) | Layer::Heatmap(_));
        self.plot.layers.iter().any(is_map) || self.plot.grab.is_some()
    }

    fn all_series(&self) -> impl Iterator<Item = &'a Series> {
        lines::all_series(self.plot)
    }

    /// What fills `area` behind everything else. A surface is rendered at `density` samples per pixel.
    pub fn bitmap(&self, density: f64) -> Option<Bitmap> {
        if let Some(scene) = self.surface() {
            let width = (self.area.width() * density) as usize;
            let height = (self.area.height() * density) as usize;
            return Some(scene.rasterize([width, height]));
        }
        first_heatmap(self.plot).map(|heatmap| self.heatmap_bitmap(heatmap))
    }

    /// The part that the timeline and the runs do not change.
    pub fn draw_backdrop(&self, pen: &mut dyn Pen) {
        if self.camera.is_some() {
            return;
        }
        for layer in &self.plot.layers {
            match layer {
                Layer::Field(field) => self.draw_field(pen, field),
                Layer::Heatmap(heatmap) => self.draw_heatmap(pen, heatmap),
                _ => {}
            }
        }
        if self.area.top > 0.0 {
            self.draw_axes(pen, !self.has_spatial_axes());
        }
    }

    /// Where the lines' labels go. It depends on whole lines and not on the time, so a caller may keep it.
    pub fn place_labels(&self) -> Labels {
        if self.camera.is_some() {
            return Labels(vec![]);
        }

        let mut lines = Vec::new();
        let mut widths = Vec::new();
        for series in self.all_series() {
            lines.push(self.series_pixels(series));
            widths.push(text_width(&series.label, lines::LABEL_SIZE) + 4.0);
        }

        let mut handles = Vec::new();
        for handle in &self.plot.handles {
            let centre = offset(self.pixel(handle.at), [0.0, -8.0]);
            handles.push(Rect::around(centre, 40.0, 42.0));
        }
        Labels(labels::place(&lines, &widths, &self.area, handles))
    }

    /// The runs as far as step `time`.
    pub fn draw_foreground(&self, pen: &mut dyn Pen, time: f64, labels: &Labels) {
        self.draw_legend(pen);
        match (self.camera, &self.plot.depth) {
            (Some(camera), Some(depth)) => self.draw_space(pen, depth, camera),
            (Some(_), None) => self.draw_on_surface(pen, time),
            (None, _) => self.draw_layers(pen, time, labels),
        }
    }

    fn draw_layers(&self, pen: &mut dyn Pen, time: f64, labels: &Labels) {
        let mut heads = Vec::new();
        let mut taken = Vec::new();
        for layer in &self.plot.layers {
            match layer {
                Layer::Series(series) => {
                    let full_line = self.series_pixels(series);
                    let time = if series.timed { series.reached(time) } else { f64::INFINITY };
                    let is_complete = time + 1.0 >= full_line.len() as f64;
                    if !is_complete && !series.is_path {
                        self.draw_line(pen, series, &full_line, 0.16);
                    }
                    let line = lines::truncated(&full_line, time);
                    self.draw_series(pen, series, &line, is_complete);
                    heads.push((series, time, line.last().copied()));
                }
                Layer::Marks(marks) => self.draw_marks(pen, marks),
                Layer::Arrows(arrows) => self.draw_arrows(pen, arrows, &mut taken),
                Layer::Shapes(shapes) => self.draw_shapes(pen, shapes),
                Layer::Field(_) | Layer::Heatmap(_) => {}
            }
        }

        for ((series, time, head), placement) in heads.into_iter().zip(&labels.0) {
            let Some(placement) = placement else { continue };
            if series.label.is_empty() {
                continue;
            }

            // A path's label travels with its head until it reaches its place.
            let shift = match head {
                Some([x, y]) if series.is_path && time < placement.time => {
                    [x - placement.anchor[0], y - placement.anchor[1]]
                }
                _ => [0.0; 2],
            };
            let centre = offset(placement.rect.centre(), shift);
            let rect = Rect::around(centre, placement.rect.width(), placement.rect.height());
            if self.area.contains(rect.centre()) && !rect.overlaps_any(&taken) {
                self.draw_label(pen, &series.label, rect.centre(), self.theme.line(series.swatch));
                taken.push(rect);
            }
        }
    }
}

/// The place of each series' label.
pub struct Labels(Vec<Option<Placement>>);
