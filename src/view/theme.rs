//! Colours. The lines are Okabe and Ito's and Paul Tol's, which stay apart for colour-blind readers.

use serde::{Deserialize, Serialize};
use talweg_core::report::{Paint, Tint};
use talweg_core::spec::Swatch;

pub type Rgb = [u8; 3];

const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

const LIGHT_LINES: [u32; 9] =
    [0x0a64b0, 0xd5530b, 0x008a62, 0xaa4499, 0xb87d00, 0x2497c9, 0x5a3fb5, 0x7b7f16, 0x93214f];
const DARK_LINES: [u32; 9] = [0x6db4f7, 0xff8f4f, 0x3fd3a2, 0xe68ad6, 0xf2c14e, 0x8fe0f5, 0xb19cff, 0xc3c95a, 0xff7fa6];
const BASINS: [u32; 8] = [0x2a6fb0, 0xe08a1e, 0x1d9a7c, 0xb8508f, 0x62b6e0, 0xcdb92f, 0x6a4fb3, 0xcf5238];
/// From good to bad, with lightness rising throughout.
const RAMP: [u32; 6] = [0x1d2a66, 0x22569b, 0x2b8cae, 0x62bba8, 0xbfdfa5, 0xfbf3c4];
/// From the break outwards. One side is darkest there and the other brightest, so that the finest filament shows.
const BELOW_BREAK: [u32; 6] = [0x0b0a2e, 0x1b2a78, 0x1f5fa8, 0x2a9bb8, 0x7fd3c0, 0xe6f7e4];
const ABOVE_BREAK: [u32; 6] = [0xfff6c2, 0xfdc04e, 0xf2792b, 0xcf3a45, 0x82205a, 0x35103f];
/// Lengths of ink and gap in pixels; the first is a solid line.
pub const DASHES: [&[f64]; 4] = [&[], &[6.0, 4.0], &[1.0, 3.5], &[8.0, 3.5, 1.0, 3.5]];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Theme {
    /// The background.
    pub paper: Rgb,
    /// The text.
    pub ink: Rgb,
    /// The hue of landscapes.
    pub terrain: Rgb,
    pub font: String,
}

impl Default for Theme {
    fn default() -> Self {
        Self {
            paper: rgb(0xffffff),
            ink: rgb(0x1c2530),
            terrain: rgb(0x4f86ad),
            font: "Inter, system-ui, sans-serif".into(),
        }
    }
}

pub fn mix(from: Rgb, to: Rgb, t: f64) -> Rgb {
    [0, 1, 2].map(|i| (f64::from(from[i]) + (f64::from(to[i]) - f64::from(from[i])) * t + 0.5) as u8)
}

/// The colour at a `level` from 0 to 1 of a scale.
fn on_scale(scale: &[u32; 6], level: f64) -> Rgb {
    let position = level.min(1.0) * (scale.len() - 1) as f64;
    let below = (position as usize).min(scale.len() - 2);
    mix(rgb(scale[below]), rgb(scale[below + 1]), position - below as f64)
}

/// A basin's colour, paler towards level 1.
pub fn faded(colour: Rgb, level: f64) -> Rgb {
    mix(colour, rgb(0xffffff), 0.62 * level * level)
}

impl Theme {
    pub fn is_dark(&self) -> bool {
        self.paper.iter().map(|&channel| u32::from(channel)).sum::<u32>() < 384
    }

    /// A grey between the background, at 0, and the text colour, at 1.
    pub fn grey(&self, strength: f64) -> Rgb {
        mix(self.paper, self.ink, strength)
    }

    pub fn muted(&self) -> Rgb {
        self.grey(0.68)
    }

    pub fn line(&self, swatch: Option<Swatch>) -> Rgb {
        let lines = if self.is_dark() { DARK_LINES } else { LIGHT_LINES };
        swatch.map_or(self.muted(), |swatch| lines.get(swatch.colour).map_or(self.ink, |&hex| rgb(hex)))
    }

    pub fn tint(&self, tint: Tint) -> Rgb {
        match tint {
            Tint::Ink => self.ink,
            Tint::Paper => self.paper,
            Tint::Terrain => self.terrain,
            Tint::Alarm => rgb(if self.is_dark() { 0xff6b5e } else { 0xd92d20 }),
            Tint::Colour(colour) => self.line(Some(Swatch { colour: colour % LIGHT_LINES.len(), dash: 0 })),
        }
    }

    /// The colour of a contour band, from the lowest, at 0, to the highest, at 1.
    pub fn band(&self, tint: Tint, level: f64) -> Rgb {
        let strength = if self.is_dark() { 0.44 } else { 0.36 };
        mix(self.paper, self.tint(tint), 0.02 + strength * (1.0 - level))
    }

    pub fn contour_colour(&self, tint: Tint) -> Rgb {
        mix(self.tint(tint), self.ink, 0.25)
    }

    /// `level` is from 0 to 1, or NaN for a cell without a value.
    pub fn paint(&self, paint: Paint, level: f64) -> Rgb {
        let level = if level.is_nan() { 1.15 } else { level };
        match paint {
            Paint::Ramp => on_scale(&RAMP, level),
            Paint::BELOW_BREAK => on_scale(&BELOW_BREAK, (2.0 * level - 1.0).abs()),
            Paint::ABOVE_BREAK => on_scale(&ABOVE_BREAK, (2.0 * level - 1.0).abs()),
            Paint::Hue(index) => faded(rgb(BASINS[index % BASINS.len()]), level),
            Paint::Neutral => self.grey(0.16),
            Paint::Failed => rgb(if self.is_dark() { 0x5c434e } else { 0x8d757e }),
            Paint::Hatched => self.paper,
        }
    }
}
