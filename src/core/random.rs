//! Counter-based random numbers: a draw is a function of where it is used, so replays and backends agree.

use serde::Serialize;

/// The kind of one draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Distribution {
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

fn unit_interval(bits: u64) -> f64 {
    ((bits >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
}

/// The `index`-th draw of `step`. Stored links replay through this function, so it must never change.
pub fn draw(distribution: Distribution, seed: u64, step: u64, index: u64) -> f64 {
    let bits = mix(mix(mix(seed) ^ step) ^ index);
    match distribution {
        Distribution::Uniform => unit_interval(bits),
        // Box-Muller.
        Distribution::Normal => {
            (-2.0 * libm::log(unit_interval(bits))).sqrt() * libm::cos(std::f64::consts::TAU * unit_interval(mix(bits)))
        }
    }
}

/// Draws in sequence, for methods that are sequential anyway. One seed has many independent streams.
#[derive(Clone, Debug)]
pub struct Stream {
    seed: u64,
    id: u64,
    drawn: u64,
}

impl Stream {
    /// `purpose` and `numbers` identify the stream, as in `("restart", &[3])`.
    pub fn new(seed: u64, purpose: &str, numbers: &[usize]) -> Self {
        let words = purpose.bytes().map(u64::from).chain(numbers.iter().map(|&number| number as u64));
        let id = words.fold(0, |id, word| mix(id) ^ word);
        Self { seed, id, drawn: 0 }
    }

    /// The seed and the id, from which a shader can make the same draws.
    pub fn key(&self) -> [u64; 2] {
        [self.seed, self.id]
    }

    pub fn draw(&mut self, distribution: Distribution) -> f64 {
        self.drawn += 1;
        draw(distribution, self.seed, self.id, self.drawn)
    }

    pub fn uniform(&mut self) -> f64 {
        self.draw(Distribution::Uniform)
    }

    pub fn normal(&mut self) -> f64 {
        self.draw(Distribution::Normal)
    }

    /// A point of the unit_interval cube.
    pub fn point(&mut self, dimension: usize) -> Vec<f64> {
        (0..dimension).map(|_| self.uniform()).collect()
    }

    /// A uniform point of the simplex.
    pub fn shares(&mut self, count: usize) -> Vec<f64> {
        let draws: Vec<f64> = (0..count).map(|_| -libm::log(self.uniform())).collect();
        let total: f64 = draws.iter().sum();
        draws.iter().map(|draw| draw / total).collect()
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    /// The numbers below `count`, in a random order.
    pub fn shuffled(&mut self, count: usize) -> Vec<usize> {
        crate::scalar::ranking(&self.point(count))
    }

    /// An index, with a probability in proportion to its weight.
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut remaining = self.uniform() * weights.iter().sum::<f64>();
        for (index, weight) in weights.iter().enumerate() {
            remaining -= weight;
            if remaining < 0.0 {
                return index;
            }
        }
        // No weight is positive, or one is NaN.
        0
    }

    /// Gamma with rate 1 (Marsaglia and Tsang, 2000).
    pub fn gamma(&mut self, shape: f64) -> f64 {
        if shape < 1.0 {
            return self.gamma(shape + 1.0) * libm::pow(self.uniform(), 1.0 / shape);
        }
        let d = shape - 1.0 / 3.0;
        loop {
            let z = self.normal();
            let v = (1.0 + z / (9.0 * d).sqrt()).powi(3);
            if v > 0.0 && libm::log(self.uniform()) < z * z / 2.0 + d - d * v + d * libm::log(v) {
                return d * v;
            }
        }
    }

    pub fn beta(&mut self, a: f64, b: f64) -> f64 {
        let first = self.gamma(a);
        first / (first + self.gamma(b))
    }

    /// √(χ²/ν), by which a normal draw is divided to give Student's t with ν degrees of degrees_of_freedom.
    pub fn student_scale(&mut self, degrees_of_freedom: f64) -> f64 {
        (2.0 * self.gamma(degrees_of_freedom / 2.0) / degrees_of_freedom).sqrt()
    }
}

/// A point of a scrambled Sobol sequence in the unit_interval cube, of at most 256 dimensions.
pub fn sobol(seed: u64, index: usize, dimension: usize) -> Vec<f64> {
    let coordinate = |axis| sobol_burley::sample(index as u32 % (1 << 16), axis as u32, mix(seed) as u32);
    (0..dimension).map(|axis| coordinate(axis).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments(distribution: Distribution) -> (f64, f64) {
        let draws: Vec<f64> = (0..40_000).map(|k| draw(distribution, 7, k / 4, k % 4)).collect();
        let mean = draws.iter().sum::<f64>() / 40_000.0;
        (mean, draws.iter().map(|d| (d - mean).powi(2)).sum::<f64>() / 40_000.0)
    }

    #[test]
    fn draws_have_their_distributions_moments() {
        let (mean, variance) = moments(Distribution::Uniform);
        assert!((mean - 0.5).abs() < 0.005 && (variance - 1.0 / 12.0).abs() < 0.002);
        let (mean, variance) = moments(Distribution::Normal);
        assert!(mean.abs() < 0.02 && (variance - 1.0).abs() < 0.03);
    }

    #[test]
    fn gamma_and_beta_draws_have_their_means() {
        let mut stream = Stream::new(1, "test", &[]);
        let mut mean = |draw: &dyn Fn(&mut Stream) -> f64| (0..40_000).map(|_| draw(&mut stream)).sum::<f64>() / 4e4;
        assert!((mean(&|stream| stream.gamma(0.6)) - 0.6).abs() < 0.015);
        assert!((mean(&|stream| stream.gamma(4.0).powi(2)) - 20.0).abs() < 0.4);
        assert!((mean(&|stream| stream.beta(2.0, 6.0)) - 0.25).abs() < 0.003);
    }

    #[test]
    fn the_mixer_is_splitmix64() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }
}
