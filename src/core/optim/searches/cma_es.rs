//! CMA-ES with positive weights, after Hansen's tutorial (arXiv 1604.00772). The path is that of the mean.

use super::nelder_mead::NELDER_MEAD;
use super::{FullOracle, Search, Term};
use crate::error::Result;
use crate::optim::linear::eigen_of;
use crate::optim::{Algorithm, Constructor, Method, read_number};
use crate::random::Distribution;
use crate::scalar::{norm, plus_scaled, sorted_by};
use crate::spec::{Param, Range, Reader};
use nalgebra::{DMatrix, DVector};

pub const CMA_ES: Method =
    Method { id: "cma-es", title: "CMA-ES", colour: 8, constructor: Constructor::new(read), ..NELDER_MEAD };

fn read(reader: &mut Reader) -> Result<Algorithm> {
    let param = Param::new("sigma", "Spread σ", "The standard deviation of the first generation.").main();
    let sigma = read_number(reader, param.number(0.5, Range::POSITIVE.log_slider(0.01, 10.0)))?;
    let param = Param::new("population", "Population", "Samples per generation; below 2 means 4 + ⌊3 ln n⌋.");
    let population = read_number(reader, param.number(0.0, Range::whole(0, 1000).slider(0.0, 100.0)))?;
    Ok(Algorithm::search(move |setup| {
        CmaEs::new(setup.start.len(), setup.value(&sigma), setup.value(&population) as usize)
    }))
}

#[derive(Clone)]
struct Sample {
    point: Vec<f64>,
    loss: f64,
    /// The step from the mean, in units of σ.
    y: DVector<f64>,
    /// C^(−1/2)·y.
    whitened: DVector<f64>,
}

struct CmaEs {
    lambda: usize,
    weights: Vec<f64>,
    first_sigma: f64,
    sigma: f64,
    covariance: DMatrix<f64>,
    p_sigma: DVector<f64>,
    p_c: DVector<f64>,
    generation: f64,
    /// The last generation, best first.
    samples: Vec<Sample>,
}

impl CmaEs {
    fn new(n: usize, sigma: f64, population: usize) -> Self {
        let lambda = if population < 2 { 4 + (3.0 * libm::log(n as f64)) as usize } else { population };
        let ranks = (1..=lambda / 2).map(|rank| libm::log((lambda as f64 + 1.0) / 2.0 / rank as f64));
        let total: f64 = ranks.clone().sum();
        Self {
            lambda,
            weights: ranks.map(|weight| weight / total).collect(),
            first_sigma: sigma,
            sigma,
            covariance: DMatrix::identity(n, n),
            p_sigma: DVector::zeros(n),
            p_c: DVector::zeros(n),
            generation: 0.0,
            samples: vec![],
        }
    }

    /// Updates C and σ from the generation's weighted mean step `y_w`, and C^(−1/2) times it.
    fn adapt(&mut self, y_w: &DVector<f64>, whitened: &DVector<f64>) {
        let n = y_w.len() as f64;
        let mu_eff = 1.0 / self.weights.iter().map(|w| w * w).sum::<f64>();
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let d_sigma = 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_sigma;
        let c_c = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        let c_1 = 2.0 / ((n + 1.3).powi(2) + mu_eff);
        let c_mu = (2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0).powi(2) + mu_eff)).min(1.0 - c_1);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));

        self.generation += 1.0;
        self.p_sigma.axpy((c_sigma * (2.0 - c_sigma) * mu_eff).sqrt(), whitened, 1.0 - c_sigma);
        let length = norm(self.p_sigma.as_slice()) / expected_length;
        let unbiased = length / (1.0 - libm::pow(1.0 - c_sigma, 2.0 * self.generation)).sqrt();
        let h_sigma = f64::from(unbiased < 1.4 + 2.0 / (n + 1.0));
        self.p_c.axpy(h_sigma * (c_c * (2.0 - c_c) * mu_eff).sqrt(), y_w, 1.0 - c_c);

        let kept = 1.0 - c_1 - c_mu + c_1 * (1.0 - h_sigma) * c_c * (2.0 - c_c);
        self.covariance.ger(c_1, &self.p_c, &self.p_c, kept);
        for (weight, Sample { y, .. }) in self.weights.iter().zip(&self.samples) {
            self.covariance.ger(c_mu * weight, y, y, 1.0);
        }
        self.sigma *= libm::exp(c_sigma / d_sigma * (length - 1.0));
    }
}

impl Search for CmaEs {
    fn step(&mut self, mean: &mut [f64], _: f64, oracle: &mut dyn FullOracle) -> Option<f64> {
        let n = mean.len();
        let eigen = eigen_of(self.covariance.clone())?;
        let b = eigen.eigenvectors;
        let d = eigen.eigenvalues.map(|variance| variance.max(0.0).sqrt());
        if self.sigma * d.amax() <= 1e-14 * (norm(mean) + self.first_sigma) {
            return None;
        }

        let mut samples = Vec::new();
        for _ in 0..self.lambda {
            let z = DVector::from_fn(n, |_, _| oracle.draw(Distribution::Normal));
            let y = &b * z.component_mul(&d);
            let point = plus_scaled(mean, self.sigma, y.as_slice());
            samples.push(Sample { loss: oracle.loss(&point), point, y, whitened: &b * z });
        }
        self.samples = sorted_by(&samples, |sample| sample.loss);

        let mut y_w = DVector::zeros(n);
        let mut whitened = DVector::zeros(n);
        for (&weight, sample) in self.weights.iter().zip(&self.samples) {
            y_w.axpy(weight, &sample.y, 1.0);
            whitened.axpy(weight, &sample.whitened, 1.0);
        }
        mean.copy_from_slice(&plus_scaled(mean, self.sigma, y_w.as_slice()));
        self.adapt(&y_w, &whitened);
        Some(f64::NAN)
    }

    fn terms(&self) -> Vec<Term> {
        let points = self.samples.iter().map(|sample| sample.point.clone()).collect();
        vec![
            Term::Points("this generation; the mean moves to its better half", points),
            Term::Number("σ", "the spread of the next generation", self.sigma),
        ]
    }
}
