//! The optimizers that know a network's layers: Scion with a norm for each, and Muon.

mod muon;
mod scion;

pub use scion::Layers;

use crate::Network;
use crate::norms::NewtonSchulz;
use serde_json::Value;
use talweg_core::error::Result;
use talweg_core::optim::{Driver, LayerBlocks, Layout, METHODS, Method, Optimizer, Orthogonalizer};

/// Each takes the place of its namesake in [`METHODS`], if it has one.
const LAYERED_METHODS: &[Method] = &[scion::LAYERED_SCION, scion::LAYERED_CLIPPED_SCION, muon::MUON];

/// Every optimizer that a network can have.
pub fn methods() -> Vec<&'static Method> {
    let is_replaced = |method: &Method| LAYERED_METHODS.iter().any(|layered| layered.id == method.id);
    let mut methods: Vec<&Method> =
        METHODS.iter().filter(|method| !is_replaced(method)).chain(LAYERED_METHODS).collect();
    methods.sort_by_key(|method| method.family);
    methods
}

/// [`Optimizer::new`] for a network.
pub fn optimizer(spec: &Value, steps: usize) -> Result<Optimizer> {
    Optimizer::among(spec, steps, &methods())
}

/// The optimizer in its first state.
pub fn driver(optimizer: &Optimizer, network: &Network, start: &[f64]) -> Driver {
    optimizer.driver(start, &|_, value| value, Some(network))
}

impl Layout for Network {
    fn layer_blocks(&self) -> Vec<LayerBlocks> {
        self.layers.iter().map(|layer| LayerBlocks { weights: layer.weights, bias: layer.bias }).collect()
    }

    fn orthogonalizer(&self) -> Box<dyn Orthogonalizer> {
        Box::new(NewtonSchulz::like(self))
    }
}

impl Orthogonalizer for NewtonSchulz {
    fn orthogonalize(&self, matrix: &[f64], shape: [usize; 2]) -> Vec<f64> {
        NewtonSchulz::orthogonalize(self, matrix, shape)
    }
}
