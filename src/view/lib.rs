//! Draws reports: plots through plotters, on a canvas or as SVG, and surfaces through wgpu or its CPU twin.

mod axes;
mod contour;
pub mod export;
mod geometry;
mod ground;
mod labels;
mod lines;
mod pen;
mod readout;
mod shapes;
mod space;
pub mod surface;
mod theme;

pub use geometry::Rect;
pub use pen::{BackendPen, Pen, SUBPIXELS};
pub use theme::{DASHES, Theme};

use geometry::offset;
use pen::text_width;
use serde::Deserialize;
use surface::Camera;
use talweg_core::report::{Arrays, Body, Layer, Plot, Point, Series};

/// However wide its container, a plot is no taller than this.
const TALLEST: f64 = 640.0;

pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub rgba: Vec<u8>,
    /// Whether it is a picture; otherwise its pixels are cells, which keep their edges when enlarged.
    pub smooth: bool,
}

/// How a figure is to look.
#[derive(Clone, Debug, Deserialize)]
pub struct Look {
    pub width: f64,
    pub theme: Theme,
    pub camera: Camera,
    /// Without axes or margins, as a thumbnail.
    pub bare: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self { width: 720.0, theme: Theme::default(), camera: Camera::default(), bare: false }
    }
}

/// A plot laid out for one width. From the back, it consists of a bitmap, a backdrop and a foreground.
pub struct Drawing<'a> {
    plot: &'a Plot,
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

impl<'a> Drawing<'a> {
    /// `None` for a table.
    pub fn new(body: &'a Body, arrays: &'a Arrays, look: &'a Look) -> Option<Self> {
        let (plot, camera) = match body {
            Body::Plot(plot) => (plot, None),
            Body::Surface(plot) | Body::Space(plot) => (plot, Some(look.camera)),
            Body::Table(_) => return None,
        };
        let widest_tick = axes::ticks(&plot.axes[1], 8.0)
            .iter()
            .map(|(_, label)| text_width(label, axes::TICK_SIZE))
            .fold(0.0, f64::max);
        let has_scale = plot.layers.iter().any(|layer| matches!(layer, Layer::Heatmap(_)));
        // Margins change in few, large steps, so that a plot holds still while its range changes.
        let left_margin = 22.0
            + (widest_tick / 15.0).ceil().max(if (plot.handles.is_empty() || plot.grab.is_some()) && !has_scale {
                2.0
            } else {
                1.0
            }) * 15.0;
        let margins = [left_margin, 8.0, 12.0, 36.0 + if has_scale { ground::SCALE_HEIGHT } else { 0.0 }];
        let [left, top, right, bottom] = if camera.is_some() || look.bare { [0.0; 4] } else { margins };
        let width = look.width.clamp(140.0, 8000.0);
        let aspect = plot.aspect.clamp(0.1, 10.0);
        let inner_width = (width - left - right).clamp(20.0, TALLEST * aspect);
        let left = left + ((width - left - right - inner_width) / 2.0).round();
        let height = (inner_width / aspect).round().max(56.0);
        let area = Rect { left, top, right: left + inner_width, bottom: top + height };
        let legend_width = if !look.bare { (width - area.left).max(width.min(260.0)) } else { 0.0 };
        let legend = if legend_width > 0.0 { shapes::legend_height(plot, legend_width) } else { 0.0 };
        let size = [width, area.bottom + bottom + legend];
        Some(Self { plot, arrays, theme: &look.theme, camera, left_margin, legend_width, area, size })
    }

    fn pixel(&self, [x, y]: Point) -> Point {
        let [across, up] = &self.plot.axes;
        [self.area.left + across.share(x) * self.area.width(), self.area.bottom - up.share(y) * self.area.height()]
    }

    fn shares(&self, [x, y]: Point) -> Point {
        [(x - self.area.left) / self.area.width(), (self.area.bottom - y) / self.area.height()]
    }

    fn point(&self, pixel: Point) -> Point {
        [0, 1].map(|axis| self.plot.axes[axis].value(self.shares(pixel)[axis]))
    }

    fn is_map(&self) -> bool {
        self.plot.layers.iter().any(|layer| matches!(layer, Layer::Field(_) | Layer::Heatmap(_)))
    }

    /// Whether its axes are those of a place, which a grid would only clutter.
    fn is_plan(&self) -> bool {
        self.is_map() || self.plot.grab.is_some()
    }

    fn all_series(&self) -> impl Iterator<Item = &'a Series> {
        self.plot.layers.iter().filter_map(|layer| if let Layer::Series(series) = layer { Some(series) } else { None })
    }

    /// What fills `area` behind everything else. A surface is rendered at `density` samples per pixel.
    pub fn bitmap(&self, density: f64) -> Option<Bitmap> {
        if let Some(scene) = self.surface() {
            return Some(
                scene.rasterize([self.area.width(), self.area.height()].map(|side| (side * density) as usize)),
            );
        }
        self.plot.layers.iter().find_map(|layer| {
            if let Layer::Heatmap(heatmap) = layer { Some(self.heatmap_bitmap(heatmap)) } else { None }
        })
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
            self.draw_axes(pen, !self.is_plan());
        }
    }

    /// Changes whenever the bitmap or the backdrop would, given the same [`Look`].
    pub fn backdrop_fingerprint(&self) -> u32 {
        let names = self.plot.layers.iter().flat_map(|layer| match layer {
            Layer::Field(field) => vec![&field.values],
            Layer::Heatmap(heatmap) => vec![&heatmap.values, &heatmap.classes],
            _ => vec![],
        });
        let axes = serde_json::json!([self.plot.axes, self.plot.aspect]).to_string();
        let words = names
            .flat_map(|name| self.arrays.get(name))
            .map(|value| value.to_bits())
            .chain(axes.bytes().map(u64::from));
        (words.fold(0_u64, |hash, word| (hash.rotate_left(5) ^ word).wrapping_mul(0x517c_c1b7_2722_0a95)) >> 32) as u32
    }

    /// Where the lines' labels go. It depends on whole lines and not on the time, so a caller may keep it.
    pub fn place_labels(&self) -> Labels {
        let pixels: Vec<Vec<Point>> = self.all_series().map(|series| self.series_pixels(series)).collect();
        let lines: Vec<_> = self
            .all_series()
            .zip(&pixels)
            .map(|(series, line)| (&line[..], text_width(&series.label, lines::LABEL_SIZE) + 4.0))
            .collect();
        let handles: Vec<Rect> = self
            .plot
            .handles
            .iter()
            .map(|handle| Rect::around(offset(self.pixel(handle.at), [0.0, -8.0]), 40.0, 42.0))
            .collect();
        Labels(if self.camera.is_some() { vec![] } else { labels::place(&lines, &self.area, &handles) })
    }

    /// The runs as far as step `time`.
    pub fn draw_foreground(&self, pen: &mut dyn Pen, time: f64, labels: &Labels) {
        self.draw_legend(pen);
        if let Some((depth, camera)) = self.plot.depth.as_ref().zip(self.camera) {
            return self.draw_space(pen, depth, camera);
        }
        if self.camera.is_some() {
            return self.draw_on_surface(pen, time);
        }
        let mut heads = Vec::new();
        let mut taken = Vec::new();
        for layer in &self.plot.layers {
            match layer {
                Layer::Series(series) => {
                    let whole = self.series_pixels(series);
                    let time = if series.timed { series.reached(time) } else { f64::INFINITY };
                    let is_whole = time + 1.0 >= whole.len() as f64;
                    if !is_whole && !series.is_path {
                        self.draw_line(pen, series, &whole, 0.16);
                    }
                    let line = lines::until(&whole, time);
                    self.draw_series(pen, series, &line, is_whole);
                    heads.push((series, time, line.last().copied()));
                }
                Layer::Marks(marks) => self.draw_marks(pen, marks),
                Layer::Arrows(arrows) => self.draw_arrows(pen, arrows, &mut taken),
                Layer::Shapes(shapes) => self.draw_shapes(pen, shapes),
                Layer::Field(_) | Layer::Heatmap(_) => {}
            }
        }
        for ((series, time, head), placement) in heads.into_iter().zip(&labels.0) {
            let Some(placement) = placement.as_ref().filter(|_| !series.label.is_empty()) else { continue };
            // A path's label travels with its head until it reaches its place.
            let shift = head
                .filter(|_| series.is_path && time < placement.time)
                .map_or([0.0; 2], |head| [0, 1].map(|i| head[i] - placement.anchor[i]));
            let rect =
                Rect::around(offset(placement.rect.centre(), shift), placement.rect.width(), placement.rect.height());
            if self.area.contains(rect.centre()) && !taken.iter().any(|other| other.overlaps(&rect)) {
                self.draw_label(pen, &series.label, rect.centre(), self.theme.line(series.swatch));
                taken.push(rect);
            }
        }
    }
}

pub struct Labels(Vec<Option<labels::Placement>>);
