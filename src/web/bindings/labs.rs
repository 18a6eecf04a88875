//! A module's labs, and the sessions that run them.

use crate::error::Thrown;
use crate::host::{BrowserHost, Compiler, PoolFinder, pool_of};
use crate::papers::PaperKeys;
use crate::report::pack;
use crate::{JsHost, Result, json};
use js_sys::Promise;
use serde_json::json;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use talweg_core::device::DeviceProvider;
use talweg_lab::{Catalogue, Prepared};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

/// What a module is made of. The linker drops whatever this does not lead to.
#[wasm_bindgen]
pub struct Labs {
    catalogue: Catalogue,
    devices: Arc<dyn DeviceProvider>,
    compiler: Option<Compiler>,
    find_pool: PoolFinder,
    paper_keys: PaperKeys,
    /// The latest spec that was prepared, which each patch of a drag starts from.
    latest: Cell<Option<Prepared>>,
}

impl Labs {
    pub fn new(catalogue: Catalogue, devices: Arc<dyn DeviceProvider>) -> Self {
        let latest = Cell::new(None);
        Self { catalogue, devices, compiler: None, find_pool: |_| None, paper_keys: PaperKeys::NONE, latest }
    }

    /// Papers have seeds and baselines, which a pool shares.
    pub fn with_papers(self) -> Self {
        Self { find_pool: pool_of, paper_keys: PaperKeys::ALL, ..self }
    }

    pub fn with_compiler(self, compiler: Compiler) -> Self {
        Self { compiler: Some(compiler), ..self }
    }
}

#[wasm_bindgen]
impl Labs {
    /// The checked spec and its controls, after `patch` if there is one.
    pub fn prepare(&self, spec: &str, patch: Option<String>) -> Result<String> {
        let spec = json::parse(spec)?;
        let mut prepared = match self.latest.take() {
            Some(latest) if patch.is_some() && latest.spec == spec => latest,
            _ => Prepared::new(self.catalogue, &spec)?,
        };
        if let Some(patch) = patch {
            prepared = prepared.patched(&json::parse(&patch)?)?;
        }
        let mut json = json!(prepared);
        (self.paper_keys.add_to_prepared)(&prepared, &mut json);
        self.latest.set(Some(prepared));
        Ok(json.to_string())
    }

    pub fn session(&self) -> Session {
        let inner = talweg_lab::Session::new(self.catalogue, Arc::clone(&self.devices));
        Session {
            inner: Rc::new(inner),
            compiler: self.compiler,
            find_pool: self.find_pool,
            paper_keys: self.paper_keys,
        }
    }
}

#[wasm_bindgen]
pub struct Session {
    inner: Rc<talweg_lab::Session>,
    compiler: Option<Compiler>,
    find_pool: PoolFinder,
    paper_keys: PaperKeys,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Promise<PackedReport>")]
    pub fn run(&self, spec: String, host: JsHost) -> Promise {
        let session = Rc::clone(&self.inner);
        let pool = (self.find_pool)(&host);
        let host = BrowserHost { js: host, compiler: self.compiler, pool, paper_keys: self.paper_keys };
        let run = async move { pack(&session.run(&json::parse(&spec)?, &host).await?, host.paper_keys) };
        future_to_promise(async { run.await.map_err(|error| Thrown::from(error).into()) })
    }
}
