//! A session that has every lab and the GPU backend.

use crate::labs::{CATALOGUE, Devices};
use crate::{Host, Report, Result};
use serde_json::Value;
use std::sync::Arc;

/// An open lab. It keeps each stage's last result, so a changed spec reruns only the stages whose input changed.
pub struct Session(talweg_lab::Session);

impl Session {
    /// Sessions that are given clones of one `Devices` share a GPU.
    pub fn new(devices: impl Into<Devices>) -> Self {
        Self(talweg_lab::Session::new(CATALOGUE, Arc::new(devices.into())))
    }

    pub async fn run(&self, spec: &Value, host: &dyn Host) -> Result<Report> {
        self.0.run(spec, host).await
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::new(Devices::default())
    }
}
