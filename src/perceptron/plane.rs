//! Planes through a network's weights, and its loss on them (Li, Xu, Taylor, Studer and Goldstein, 2018).

use crate::{Examples, Network};
use talweg_core::error::Result;
use talweg_core::executor::{Executor, Job};
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::{dot, norm, plus_scaled, ranking, zeros};

const LOSSES: &str = include_str!("../../shaders/learning/losses.wgsl");
const WORKGROUP_SIZE: usize = 64;
/// Multiplications. It keeps one submission far below the time after which a system resets its GPU.
const WORK_PER_JOB: f64 = 4e8;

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
                for (row, weights) in
                    direction[block.range()].chunks_mut(block.columns).zip(centre[block.range()].chunks(block.columns))
                {
                    row.fill_with(|| stream.normal());
                    let scale = norm(weights) / norm(row);
                    row.iter_mut().for_each(|entry| *entry *= scale);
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
        let mean =
            path.iter().fold(zeros(centre.len()), |sum, point| plus_scaled(&sum, 1.0 / path.len() as f64, point));
        let centred: Vec<Vec<f64>> = path.iter().map(|point| plus_scaled(point, -1.0, &mean)).collect();
        // There are far fewer points than weights, so the components come from the points' own products.
        let gram =
            Spectrum::of(&centred.iter().map(|a| centred.iter().map(|b| dot(a, b)).collect()).collect::<Vec<_>>())?;
        let order = ranking(&gram.values);
        let total = gram.values.iter().sum::<f64>();
        let [.., second, first] = order[..] else { return None };
        if total <= 1e-24 * dot(&mean, &mean) {
            return None;
        }
        let component = |index: usize| -> Vec<f64> {
            match gram.values[index] > 1e-12 * total {
                true => centred
                    .iter()
                    .zip(&gram.vectors[index])
                    .fold(zeros(mean.len()), |sum, (point, &share)| plus_scaled(&sum, share, point)),
                // A straight path leaves the second direction open.
                false => Stream::new(0, "component", &[]).point(mean.len()).iter().map(|share| share - 0.5).collect(),
            }
        };
        // Each is turned so that the path begins on its negative side.
        let unit = |v: Vec<f64>| {
            let scale = norm(&v).max(f64::MIN_POSITIVE).recip().copysign(dot(&v, &plus_scaled(centre, -1.0, &path[0])));
            v.iter().map(|entry| scale * entry).collect::<Vec<f64>>()
        };
        let u = unit(component(first));
        let v = component(second);
        let v = unit(plus_scaled(&v, -dot(&u, &v), &u));
        Some((
            Self { centre: centre.clone(), directions: [u, v] },
            [first, second].map(|index| (gram.values[index] / total).max(0.0)),
        ))
    }

    pub fn point(&self, [a, b]: [f64; 2]) -> Vec<f64> {
        plus_scaled(&plus_scaled(&self.centre, a, &self.directions[0]), b, &self.directions[1])
    }

    /// For directions that are orthonormal.
    pub fn project(&self, weights: &[f64]) -> [f64; 2] {
        self.directions.each_ref().map(|direction| dot(&plus_scaled(weights, -1.0, &self.centre), direction))
    }

    /// Its state has, for each of `places`, the summed loss of each workgroup's examples.
    pub fn job(&self, network: &Network, examples: &Examples, places: &[[f64; 2]]) -> Job {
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
        for part in [&weights, &examples.inputs, &examples.targets, places.as_flattened()] {
            header.push(inputs.len());
            inputs.extend(part);
        }
        let workgroups = groups * places.len();
        let neurons = network.layers.iter().map(|layer| layer.weights.rows).sum::<usize>();
        let loop_passes = network.size + 4 * neurons + WORKGROUP_SIZE;
        Job {
            kernels: vec![(LOSSES, workgroups)],
            rounds: 1,
            header,
            inputs,
            state: vec![0.0; workgroups],
            loop_passes,
        }
    }

    /// The loss at each of `places`.
    pub async fn losses(
        &self,
        executor: &dyn Executor,
        network: &Network,
        examples: &Examples,
        places: &[[f64; 2]],
    ) -> Result<Vec<f64>> {
        let each = (network.size * examples.count) as f64;
        let groups = examples.count.div_ceil(WORKGROUP_SIZE);
        let loss = network.loss_on(examples);
        let mut losses = Vec::new();
        for some in places.chunks(((WORK_PER_JOB / each) as usize).clamp(1, 60_000 / groups)) {
            if let Some(sums) = executor
                .offload("loss landscape", each * places.len() as f64, &|| self.job(network, examples, some))
                .await?
            {
                losses.extend(sums.chunks(groups).map(|sums| sums.iter().sum::<f64>() / examples.count as f64));
                continue;
            }
            for &place in some {
                executor.checkpoint().await?;
                losses.push(loss(&self.point(place)));
            }
        }
        Ok(losses)
    }
}
