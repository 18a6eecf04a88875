//! The host that JavaScript hands to a run.

use crate::files::{BrowserFiles, JsFile};
use crate::papers::PaperKeys;
use crate::pool::JsPool;
use crate::report::pack;
use js_sys::{Float64Array, Promise};
use serde_json::Value;
use talweg_core::executor::Task;
use talweg_core::files::Files;
use talweg_core::kernel::{Precision, Program, Tables};
use talweg_core::report::Report;
use talweg_lab::{Compiled, Host, Pool};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A report's JSON, its arrays as name, shape and data, what a `Scene` is made from, and its files. */
export type PackedReport = [
  json: string,
  arrays: [string, number[], Float64Array][],
  bodies: Uint8Array,
  files: [string, Uint8Array<ArrayBuffer>][],
];
export interface Host {
  now(): number;
  pause(): Promise<void>;
  isCancelled(): boolean;
  beginStage(name: string, input: string): Promise<void>;
  endStage(name: string): void;
  progress(fraction: number): void;
  wantsPreview(): boolean;
  preview(report: PackedReport): void;
  files(checkpoint: string): File[] | undefined;
  compile(code: Uint8Array, image: Uint8Array, lanes: number, outputs: number): Kernel | undefined;
  pool: Pool | undefined;
}
/** Gives the outputs of some cells, one after another. */
export interface Kernel {
  run(cells: Uint32Array): Promise<Float64Array>;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Host")]
    pub type JsHost;
    #[wasm_bindgen(method, js_name = now)]
    fn js_now(this: &JsHost) -> f64;
    #[wasm_bindgen(method, js_name = pause)]
    fn js_pause(this: &JsHost) -> Promise;
    #[wasm_bindgen(method, js_name = isCancelled)]
    fn js_is_cancelled(this: &JsHost) -> bool;
    #[wasm_bindgen(method, js_name = beginStage)]
    fn js_begin_stage(this: &JsHost, name: &str, input: &str) -> Promise;
    #[wasm_bindgen(method, js_name = endStage)]
    fn js_end_stage(this: &JsHost, name: &str);
    #[wasm_bindgen(method, js_name = progress)]
    fn js_progress(this: &JsHost, fraction: f64);
    #[wasm_bindgen(method, js_name = wantsPreview)]
    fn js_wants_preview(this: &JsHost) -> bool;
    #[wasm_bindgen(method, js_name = preview)]
    fn js_preview(this: &JsHost, report: JsValue);
    #[wasm_bindgen(method, js_name = files)]
    fn js_files(this: &JsHost, checkpoint: &str) -> Option<Vec<JsFile>>;
    #[wasm_bindgen(method, js_name = compile)]
    pub fn js_compile(this: &JsHost, code: &[u8], image: &[u8], lanes: u32, outputs: usize) -> Option<JsKernel>;
    #[wasm_bindgen(method, getter, js_name = pool)]
    fn js_pool(this: &JsHost) -> Option<JsPool>;

    pub type JsKernel;
    #[wasm_bindgen(method, js_name = run)]
    fn js_run(this: &JsKernel, cells: Vec<u32>) -> Promise;
}

impl Compiled for JsKernel {
    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, Vec<f64>> {
        Box::pin(async {
            let outputs = JsFuture::from(self.js_run(cells.to_vec())).await;
            Float64Array::from(outputs.expect("memory for a kernel")).to_vec()
        })
    }
}

/// Turns a kernel into wasm that the host runs.
pub type Compiler = fn(&JsHost, &Program, &Tables, Precision) -> Option<Box<dyn Compiled>>;

/// Asks the host for its pool. Only a module that names [`pool_of`] holds the code for that.
pub type PoolFinder = fn(&JsHost) -> Option<Box<dyn Pool>>;

pub fn pool_of(host: &JsHost) -> Option<Box<dyn Pool>> {
    Some(Box::new(host.js_pool()?))
}

pub struct BrowserHost {
    pub js: JsHost,
    pub compiler: Option<Compiler>,
    pub pool: Option<Box<dyn Pool>>,
    pub paper_keys: PaperKeys,
}

fn wait_for(promise: Promise) -> Task<'static, ()> {
    Box::pin(async { drop(JsFuture::from(promise).await) })
}

impl Host for BrowserHost {
    fn now(&self) -> f64 {
        self.js.js_now()
    }

    fn pause(&self) -> Task<'_, ()> {
        wait_for(self.js.js_pause())
    }

    fn begin_stage(&self, name: &str, input: &Value) -> Task<'_, ()> {
        wait_for(self.js.js_begin_stage(name, &input.to_string()))
    }

    fn end_stage(&self, name: &str) {
        self.js.js_end_stage(name);
    }

    fn is_cancelled(&self) -> bool {
        self.js.js_is_cancelled()
    }

    fn progress(&self, fraction: f64) {
        self.js.js_progress(fraction);
    }

    fn preview(&self, build: &dyn Fn() -> Report) {
        // If a preview cannot be packed, neither can the final report, which then gives the error.
        if self.wants_previews()
            && let Ok(packed) = pack(&build(), self.paper_keys)
        {
            self.js.js_preview(packed);
        }
    }

    fn wants_previews(&self) -> bool {
        self.js.js_wants_preview()
    }

    fn files(&self, checkpoint: &str) -> Option<Box<dyn Files>> {
        Some(Box::new(BrowserFiles(self.js.js_files(checkpoint)?)))
    }

    fn pool(&self) -> Option<&dyn Pool> {
        self.pool.as_deref()
    }

    fn compile(&self, program: &Program, tables: &Tables, precision: Precision) -> Option<Box<dyn Compiled>> {
        self.compiler?(&self.js, program, tables, precision)
    }
}
