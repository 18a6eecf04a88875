//! Hashes of what a drawing is made from. A canvas whose hash has not changed need not be drawn again.

use crate::Drawing;
use talweg_core::report::{Arrays, Layer};

/// FxHash.
#[derive(Default)]
struct Hash(u64);

impl Hash {
    fn add(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(5) ^ word).wrapping_mul(0x517c_c1b7_2722_0a95);
    }

    fn add_array(&mut self, arrays: &Arrays, name: &str) {
        let values = arrays.get(name);
        self.add(values.len() as u64);
        for value in values {
            self.add(value.to_bits());
        }
    }

    fn finish(mut self, bytes: &[u8]) -> u32 {
        for &byte in bytes {
            self.add(byte.into());
        }
        (self.0 >> 32) as u32
    }
}

impl Drawing<'_> {
    /// Given the same [`Look`](crate::Look), the first changes whenever the bitmap or the backdrop would, and one of
    /// the two whenever the foreground would. `encoded_body` is the figure's body, in any encoding.
    pub fn fingerprints(&self, encoded_body: &[u8]) -> [u32; 2] {
        let mut backdrop = Hash::default();
        let mut foreground = Hash::default();
        for layer in &self.plot.layers {
            match layer {
                Layer::Field(field) => backdrop.add_array(self.arrays, &field.values),
                Layer::Heatmap(heatmap) => {
                    backdrop.add_array(self.arrays, &heatmap.values);
                    backdrop.add_array(self.arrays, &heatmap.classes);
                }
                Layer::Series(series) => {
                    for name in [series.x.as_ref(), Some(&series.y), series.z.as_ref()] {
                        foreground.add_array(self.arrays, name.map_or("", String::as_str));
                    }
                }
                Layer::Shapes(shapes) => foreground.add_array(self.arrays, &shapes.points),
                Layer::Marks(_) | Layer::Arrows(_) => {}
            }
        }
        let axes = serde_json::json!([self.axes, self.plot.aspect]).to_string();
        [backdrop.finish(axes.as_bytes()), foreground.finish(encoded_body)]
    }
}
