//! Planes through a network's weights, and its loss on them (Li, Xu, Taylor, Studer and Goldstein, 2018).

use crate::{Examples, Network};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, norm, plus_scaled, ranking, zeros};

const LOSSES: &str = include_str!("../../shaders/learning/losses.wgsl");
const WORKGROUP_SIZE: usize = 64;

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

    pub fn point(&self, [a, b]: [f64; 2]) -> Vec<f64> {
        plus_scaled(&plus_scaled(&self.centre, a, &self.directions[0]), b, &self.directions[1])
    }

    /// The coordinates of `weights`, if the directions are orthonormal.
    pub fn project(&self, weights: &[f64]) -> [f64; 2] {
        self.directions.each_ref().map(|direction| dot(&plus_scaled(weights, -1.0, &self.centre), direction))
    }

    /// The GPU job of [`losses`](Self::losses). Its state has, for each of `points`,
    /// the summed loss of each workgroup's examples.
    pub fn job(&self, network: &Network, examples: &Examples, points: &[[f64; 2]]) -> Job {
        let groups = examples.count.div_ceil(WORKGROUP_SIZE);
        let layer = |layer: &crate::Layer| {
            let bias = layer.bias.map_or(0, |bias| bias.first);
            [layer.weights.columns, layer.weights.rows, layer.weights.first, bias].map(|count| count as f64)
        };
        let mut inputs: Vec<f64> = network.layers.iter().flat_map(layer).collect();
        let mut header =
            vec![network.layers.len(), examples.count, groups, network.activation as usize, network.classifies.into()];
        let [u, v] = &self.directions;
        let weights: Vec<f64> = (0..network.size).flat_map(|index| [self.centre[index], u[index], v[index]]).collect();
        for part in [&weights, &examples.inputs, &examples.targets, points.as_flattened()] {
            header.push(inputs.len());
            inputs.extend(part);
        }
        let workgroups = groups * points.len();
        // A neuron takes four inputs to a pass. Its other passes begin and end that loop, and go over the outputs.
        let passes = |layer: &crate::Layer| 2 + layer.weights.rows * (layer.weights.columns.div_ceil(4) + 4);
        let loop_passes = network.layers.iter().map(passes).sum::<usize>() + WORKGROUP_SIZE + 4;
        Job {
            kernels: vec![(LOSSES.into(), workgroups)],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; workgroups],
            scratch: 0,
            loop_passes,
        }
    }

    /// The loss at each of `points`.
    pub async fn losses(
        &self,
        executor: &dyn Executor,
        network: &Network,
        examples: &Examples,
        points: &[[f64; 2]],
    ) -> Result<Vec<f64>> {
        let work = network.size as f64 * examples.count as f64 * points.len() as f64;
        let job = || self.job(network, examples, points);
        if let Some(sums) = executor.offload_with_progress("loss landscape", work, points.len(), &job).await? {
            let groups = examples.count.div_ceil(WORKGROUP_SIZE);
            return Ok(sums.chunks(groups).map(|sums| sums.iter().sum::<f64>() / examples.count as f64).collect());
        }

        let loss = network.loss_on(examples);
        let mut losses = Vec::new();
        for &point in points {
            executor.checkpoint().await?;
            losses.push(loss(&self.point(point)));
        }
        Ok(losses)
    }
}
