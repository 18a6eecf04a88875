//! A model's weights, in one safetensors file or in several shards.

use super::names::{self, OUTPUT, StoredTensor, stored_tensors};
use super::tensors::{self, Tensors};
use super::{WEIGHTS, in_file};
use crate::model::{Architecture, Model, Parameter, Precision, Role};
use crate::simd::Matrix;
use safetensors::tensor::TensorInfo;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;

pub struct Weights<'a> {
    pub shards: Vec<Tensors<'a>>,
    pub architecture: &'a Architecture,
}

impl Weights<'_> {
    fn find(&self, name: &str) -> Option<(&Tensors<'_>, &TensorInfo)> {
        let prefixed = format!("{}{name}", names::prefix(self.architecture.family));
        self.shards.iter().find_map(|shard| Some((shard, shard.info(&prefixed).or_else(|| shard.info(name))?)))
    }

    fn locate(&self, parameter: &Parameter, name: &str) -> Result<(&Tensors<'_>, &TensorInfo)> {
        // Of two names for the same weights, a file may keep either.
        let is_tied = self.architecture.is_tied && parameter.role == Role::Tokens;
        self.find(name).or_else(|| self.find(OUTPUT).filter(|_| is_tied)).ok_or_else(|| {
            Error::input(format!("{WEIGHTS}: It has no tensor “{name}”, so it does not belong with this config.json."))
        })
    }

    /// Checks the tensors before any is read. Returns the precision that they share, or else F32.
    pub fn check(&self) -> Result<Precision> {
        let mut precisions = vec![];
        for parameter in self.architecture.parameters() {
            for StoredTensor { name, shape, .. } in stored_tensors(self.architecture, &parameter) {
                let (shard, tensor) = self.locate(&parameter, &name)?;
                precisions.push(in_file(&shard.name, tensors::check(&name, tensor, &shape))?);
            }
        }
        if self.find(&names::beyond_last_block(self.architecture)).is_some() {
            let layers = self.architecture.sublayers.len() / 2;
            return Err(Error::input(format!("{WEIGHTS}: It has more layers than the {layers} of config.json.")));
        }
        precisions.dedup();
        Ok(if let [shared] = precisions[..] { shared } else { Precision::F32 })
    }

    async fn read_parameter(&self, executor: &dyn Executor, parameter: &Parameter) -> Result<Vec<f32>> {
        let &Parameter { rows, columns, .. } = parameter;
        let mut whole = vec![];
        for part in stored_tensors(self.architecture, parameter) {
            let (shard, tensor) = self.locate(parameter, &part.name)?;
            let values = in_file(&shard.name, shard.weights(executor, &part.name, tensor).await)?;
            if part.columns.len() == columns && !part.is_transposed {
                return Ok(values);
            }
            whole.resize(rows * columns, 0.0);
            let matrix = if part.is_transposed {
                Matrix::with_shape(&values, part.columns.len(), rows).transposed()
            } else {
                Matrix::new(&values, part.columns.len())
            };
            matrix.copy_to(&mut whole, columns, part.columns.start);
        }
        Ok(whole)
    }

    /// Each of the architecture's parameters.
    pub async fn read(&self, executor: &dyn Executor) -> Result<Vec<Vec<f32>>> {
        let mut parameters = vec![];
        for parameter in self.architecture.parameters() {
            parameters.push(self.read_parameter(executor, &parameter).await?);
        }
        Ok(parameters)
    }
}

/// One file, in the model's precision.
pub fn write(model: &Model) -> Vec<u8> {
    let architecture = model.architecture();
    let mut tensors = vec![];
    for (parameter, values) in architecture.parameters().iter().zip(model.parameters()) {
        for StoredTensor { name, shape, columns, is_transposed } in stored_tensors(&architecture, parameter) {
            let bytes = if values.is_empty() {
                vec![]
            } else {
                let part = Matrix::new(&values, parameter.columns).part(0..parameter.rows, columns);
                model.precision.encode(&if is_transposed { part.transposed() } else { part }.to_vec())
            };
            let prefix = if name == OUTPUT { "" } else { names::prefix(architecture.family) };
            tensors.push((format!("{prefix}{name}"), shape, bytes));
        }
    }
    tensors::write(tensors::dtype(model.precision), &tensors)
}
