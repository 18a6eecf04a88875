//! The optimizers of a network, and what they need to know of its layers.

mod scion;

pub use scion::Layers;

use crate::Network;
use crate::norms::orthogonalizer;
use crate::simd::Matrix;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::optim::{Driver, Family, Layout, METHODS, Method, Optimizer, Role, Tensor, muon};

/// Each takes the place of its namesake in [`METHODS`].
const LAYERED_METHODS: &[Method] = &[scion::LAYERED_SCION, scion::LAYERED_CLIPPED_SCION, muon::MUON_WITH_ADAM];

/// Every optimizer that a network can have.
pub fn methods() -> Vec<&'static Method> {
    let for_network =
        |method: &'static Method| LAYERED_METHODS.iter().find(|own| own.id == method.id).unwrap_or(method);
    METHODS.iter().filter(|method| method.family != Family::Constrained).map(for_network).collect()
}

/// [`Optimizer::new`] for a network.
pub fn optimizer(spec: &Value, steps: usize) -> Result<Optimizer> {
    Optimizer::among(spec, steps, &methods())
}

/// The optimizer in its first state.
pub fn driver(optimizer: &Optimizer, network: &Network, start: &[f64]) -> Driver {
    optimizer.driver(start, &|_, value| value, Some(&network.layout()))
}

impl Network {
    pub fn layout(&self) -> Layout<f64> {
        let mut tensors = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            let role = if index + 1 < self.layers.len() { Role::Hidden } else { Role::Output };
            tensors.push(Tensor { block: layer.weights, role });
            tensors.extend(layer.bias.map(|block| Tensor { block, role: Role::Bias }));
        }
        let product =
            |a: &[f64], b: &[f64], [_, k, n]: [usize; 3]| Matrix::<f64>::new(a, k).times(&Matrix::new(b, n)).values();
        Layout { tensors, product, orthogonalize: orthogonalizer(self.precision) }
    }
}
