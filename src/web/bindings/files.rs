//! A browser's `File`s, which are read in slices.

use js_sys::{Promise, Uint8Array};
use std::ops::Range;
use talweg_core::error::{Error, Result};
use talweg_core::executor::Task;
use talweg_core::files::Files;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    pub type JsFile;
    #[wasm_bindgen(method, getter)]
    fn name(this: &JsFile) -> String;
    #[wasm_bindgen(method, getter)]
    fn size(this: &JsFile) -> f64;
    #[wasm_bindgen(method)]
    fn slice(this: &JsFile, start: f64, end: f64) -> JsFile;
    #[wasm_bindgen(method, js_name = arrayBuffer)]
    fn array_buffer(this: &JsFile) -> Promise;
}

pub struct BrowserFiles(pub Vec<JsFile>);

impl Files for BrowserFiles {
    fn list(&self) -> Vec<(String, u64)> {
        self.0.iter().map(|file| (file.name(), file.size() as u64)).collect()
    }

    fn read<'a>(&'a self, name: &'a str, range: Range<u64>) -> Task<'a, Result<Vec<u8>>> {
        Box::pin(async move {
            let unreadable = || Error::input("It cannot be read, perhaps because it has changed. Open it again.");
            let file = self.0.iter().find(|file| file.name() == name).ok_or_else(unreadable)?;
            let buffer = JsFuture::from(file.slice(range.start as f64, range.end as f64).array_buffer()).await;
            let bytes = buffer.map(|buffer| Uint8Array::new(&buffer).to_vec()).ok();
            bytes.filter(|bytes| bytes.len() as u64 == range.end - range.start).ok_or_else(unreadable)
        })
    }
}
