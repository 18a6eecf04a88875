//! Counter-based random numbers: a draw is a function of where it is used, so replays and backends agree.

/// The kind of one draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Law {
    /// Uniform on the open interval (0, 1).
    Uniform,
    Normal,
}

/// The finalizer of SplitMix64 (Steele, Lea and Flood, 2014).
fn mix(value: u64) -> u64 {
    let z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

fn unit(bits: u64) -> f64 {
    ((bits >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
}

/// The `index`-th draw of `step`. Stored links replay through this function, so it must never change.
pub fn draw(law: Law, seed: u64, step: u64, index: u64) -> f64 {
    let bits = mix(mix(mix(seed) ^ step) ^ index);
    match law {
        Law::Uniform => unit(bits),
        // Box-Muller.
        Law::Normal => (-2.0 * libm::log(unit(bits))).sqrt() * libm::cos(std::f64::consts::TAU * unit(mix(bits))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments(law: Law) -> (f64, f64) {
        let draws: Vec<f64> = (0..40_000).map(|k| draw(law, 7, k / 4, k % 4)).collect();
        let mean = draws.iter().sum::<f64>() / 40_000.0;
        (mean, draws.iter().map(|d| (d - mean).powi(2)).sum::<f64>() / 40_000.0)
    }

    #[test]
    fn draws_have_their_laws_moments() {
        let (mean, variance) = moments(Law::Uniform);
        assert!((mean - 0.5).abs() < 0.005 && (variance - 1.0 / 12.0).abs() < 0.002);
        let (mean, variance) = moments(Law::Normal);
        assert!(mean.abs() < 0.02 && (variance - 1.0).abs() < 0.03);
    }

    #[test]
    fn the_mixer_is_splitmix64() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }
}
