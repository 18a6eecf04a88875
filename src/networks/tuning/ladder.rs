//! The values at which a number other than the rate is tried.

use serde::Serialize;
use talweg_core::spec::Range;
use talweg_core::text::round_to;

/// Rung 0 is the run's own value.
#[derive(Clone, Serialize)]
pub(crate) struct Ladder {
    /// Its path within the run, such as `beta1` or `schedule.warmup`.
    pub key: String,
    pub own: f64,
    pub range: Range,
}

impl Ladder {
    pub const FIRST_RUNGS: usize = 3;
    /// No rung is further from the run's own value.
    const REACH: i32 = 6;

    /// Shares, such as a momentum, move by their odds. Numbers whose slider spans many decades move tenfold.
    fn unchecked_value(&self, rung: i32) -> f64 {
        let [low, high] = self.range.slider;
        let is_wide = self.range.log && high > 1e6 * low;
        let factor = if is_wide { 10_f64 } else { 3_f64 }.powi(rung);
        let is_share = !self.range.log && high <= 1.0 && (0.0..1.0).contains(&self.own);
        match self.own {
            0.0 if rung < 0 => f64::NAN,
            0.0 => round_to(0.01 * high * factor, 2),
            own if is_share => {
                let odds = factor * own / (1.0 - own);
                // The digits that count are those of the distance to the nearer end.
                let rest = round_to(odds.min(1.0) / (1.0 + odds), 2);
                if odds > 1.0 { round_to(1.0 - rest, 12) } else { rest }
            }
            own => round_to(own * factor, 3),
        }
    }

    /// `None` beyond the number's range, and where a whole number would repeat.
    pub fn value(&self, rung: i32) -> Option<f64> {
        let rounded = |rung: i32| match rung {
            0 => self.own,
            _ if self.range.whole => self.unchecked_value(rung).round(),
            _ => self.unchecked_value(rung),
        };
        let value = rounded(rung);
        let is_new = rung == 0 || value != rounded(rung - rung.signum());
        (rung.abs() <= Self::REACH && is_new && self.range.contains(value)).then_some(value)
    }

    pub fn first_rungs(&self) -> Vec<i32> {
        [0, -1, 1, 2, -2].into_iter().filter(|&rung| self.value(rung).is_some()).take(Self::FIRST_RUNGS).collect()
    }
}
