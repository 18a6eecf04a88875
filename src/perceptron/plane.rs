//! Planes through a network's weights, and its loss on them (Li, Xu, Taylor, Studer and Goldstein, 2018).

use crate::{Examples, Network, gpu};
use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, norm, plus_scaled, ranking, zeros};

pub struct Plane {
    pub centre: Vec<f64>,
    pub directions: [Vec<f64>; 2],
}

impl Plane {
    /// Random directions in which each neuron's row is as long as its row of weights, and biases stay as they are.
    /// That way the picture does not change if a layer is scaled up and the next one down.
    pub fn filter_normalised(network: &Network, centre: &[f64], seed: u64) -> Self {
        let directions = [0, 1].map(|axis| {
            let mut direction = zeros(centre.len());
            let mut stream = Stream::new(seed, "slice", &[axis]);
            for block in network.layers.iter().map(|layer| layer.weights) {
                let rows = direction[block.range()].chunks_mut(block.columns);
                for (row, weights) in rows.zip(centre[block.range()].chunks(block.columns)) {
                    row.fill_with(|| stream.normal());
                    let scale = norm(weights) / norm(row);
                    for entry in row {
                        *entry *= scale;
                    }
                }
            }
            direction
        });
        Self { centre: centre.to_vec(), directions }
    }

    /// The first two principal components of a path, through its end, and the share of its variance that each explains.
    /// `None` if the path does not move.
    pub fn principal(path: &[Vec<f64>]) -> Option<(Self, [f64; 2])> {
        let centre = path.last()?;
        let mut mean = zeros(centre.len());
        for point in path {
            mean = plus_scaled(&mean, 1.0 / path.len() as f64, point);
        }
        let centred: Vec<Vec<f64>> = path.iter().map(|point| plus_scaled(point, -1.0, &mean)).collect();

        // There are far fewer points than weights, so the components come from the points' Gram matrix.
        let gram: Vec<Vec<f64>> = centred.iter().map(|a| centred.iter().map(|b| dot(a, b)).collect()).collect();
        let spectrum = Spectrum::of(&gram)?;
        let [.., second, first] = ranking(&spectrum.values)[..] else { return None };
        let total_variance = spectrum.values.iter().sum::<f64>();
        if total_variance <= 1e-24 * dot(&mean, &mean) {
            return None;
        }

        let component = |index: usize| -> Vec<f64> {
            if spectrum.values[index] > 1e-12 * total_variance {
                let terms = centred.iter().zip(&spectrum.vectors[index]);
                terms.fold(zeros(mean.len()), |sum, (point, &weight)| plus_scaled(&sum, weight, point))
            } else {
                // A straight path leaves the second direction open.
                Stream::new(0, "component", &[]).point(mean.len()).iter().map(|uniform| uniform - 0.5).collect()
            }
        };
        // Each direction is turned so that the path begins on its negative side.
        let displacement = plus_scaled(centre, -1.0, &path[0]);
        let normalised = |v: Vec<f64>| -> Vec<f64> {
            let scale = norm(&v).max(f64::MIN_POSITIVE).recip().copysign(dot(&v, &displacement));
            v.iter().map(|entry| scale * entry).collect()
        };
        let u = normalised(component(first));
        let v = component(second);
        let v = normalised(plus_scaled(&v, -dot(&u, &v), &u));

        let explained = [first, second].map(|index| (spectrum.values[index] / total_variance).max(0.0));
        Some((Self { centre: centre.clone(), directions: [u, v] }, explained))
    }

    /// The orthonormal plane through three points. The first is its centre, and the second lies on its first axis.
    pub fn through([a, b, c]: [&[f64]; 3]) -> Option<Self> {
        let unit = |v: Vec<f64>| (norm(&v) > 1e-9 * norm(a)).then(|| plus_scaled(&zeros(v.len()), 1.0 / norm(&v), &v));
        let u = unit(plus_scaled(b, -1.0, a))?;
        let v = plus_scaled(c, -1.0, a);
        let v = unit(plus_scaled(&v, -dot(&u, &v), &u))?;
        Some(Self { centre: a.to_vec(), directions: [u, v] })
    }

    pub fn point(&self, [a, b]: [f64; 2]) -> Vec<f64> {
        plus_scaled(&plus_scaled(&self.centre, a, &self.directions[0]), b, &self.directions[1])
    }

    /// The coordinates of `weights`, if the directions are orthonormal.
    pub fn project(&self, weights: &[f64]) -> [f64; 2] {
        self.directions.each_ref().map(|direction| dot(&plus_scaled(weights, -1.0, &self.centre), direction))
    }

    /// The loss at each of `points`.
    pub async fn losses(
        &self,
        executor: &dyn Executor,
        network: &Network,
        examples: &Examples,
        points: &[[f64; 2]],
    ) -> Result<Vec<f64>> {
        let weights_at = |index: usize| self.point(points[index]);
        if let Some(losses) = gpu::losses(executor, network, examples, points.len(), &weights_at).await? {
            return Ok(losses);
        }

        let mut objective = network.on(examples);
        let mut losses = Vec::new();
        for &point in points {
            executor.checkpoint().await?;
            losses.push(objective.loss(&self.point(point)));
        }
        Ok(losses)
    }
}
