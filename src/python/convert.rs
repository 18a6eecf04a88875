//! The forms in which values cross to Python: JSON, arrays' bytes, and bytes that Python only passes on.

use crate::error::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use talweg::Error;
use talweg_core::spec;

pub fn parse(json: &str) -> Result<Value> {
    Ok(spec::from_bytes(json.as_bytes())?)
}

pub fn to_bytes(numbers: &[f64]) -> Vec<u8> {
    bytemuck::cast_slice(numbers).to_vec()
}

pub fn to_numbers(bytes: &[u8]) -> Vec<f64> {
    bytes.chunks_exact(size_of::<f64>()).map(bytemuck::pod_read_unaligned).collect()
}

/// Unlike JSON, this keeps the numbers that are not finite.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_allocvec(&(env!("CARGO_PKG_VERSION"), value))
        .map_err(|error| Error::Internal(format!("A value cannot be encoded: {error}.")))?)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let decoded = postcard::take_from_bytes::<&str>(bytes).ok();
    let own = decoded.filter(|(version, _)| *version == env!("CARGO_PKG_VERSION"));
    let value = own.and_then(|(_, rest)| postcard::from_bytes(rest).ok());
    Ok(value
        .ok_or_else(|| Error::input("This was made by another version of Talweg. Install the same one everywhere."))?)
}
