//! Running labs, normally in a worker.

use super::parse;
use js_sys::{Array, Float64Array, Promise, Uint8Array};
use std::rc::Rc;
use talweg::labs::Host;
use talweg_core::executor::Task;
use talweg_core::kernel::{Program, Tables, wasm};
use talweg_core::report::Report;
use talweg_lab::Compiled;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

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
  progress(fraction: number): void;
  wantsPreview(): boolean;
  preview(report: PackedReport): void;
  files(checkpoint: string): File[] | undefined;
  compile(code: Uint8Array, image: Uint8Array, lanes: number, outputs: number): Kernel | undefined;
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
    #[wasm_bindgen(method, js_name = progress)]
    fn js_progress(this: &JsHost, fraction: f64);
    #[wasm_bindgen(method, js_name = wantsPreview)]
    fn js_wants_preview(this: &JsHost) -> bool;
    #[wasm_bindgen(method, js_name = preview)]
    fn js_preview(this: &JsHost, report: JsValue);
    #[cfg(feature = "learning")]
    #[wasm_bindgen(method, js_name = files)]
    fn js_files(this: &JsHost, checkpoint: &str) -> Option<Vec<super::files::JsFile>>;
    #[wasm_bindgen(method, js_name = compile)]
    fn js_compile(this: &JsHost, code: &[u8], image: &[u8], lanes: u32, outputs: usize) -> Option<JsKernel>;

    type JsKernel;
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

fn pack(report: &Report) -> JsValue {
    let entry = |(name, array): (&String, &talweg_core::report::Array)| {
        let shape: Array = array.shape.iter().map(|&size| JsValue::from(size)).collect();
        Array::of3(&name.into(), &shape, &Float64Array::from(&array.data[..]))
    };
    // Only wasm reads the bodies back, and a reader of postcard is far smaller than one of JSON.
    let mut bodies = Vec::new();
    for figure in &report.figures {
        bodies.push((figure.id.clone(), &figure.body));
        bodies.extend(figure.frames.iter().map(|frame| (format!("{}@{}", figure.id, frame.from), &frame.body)));
    }
    let bodies = Uint8Array::from(&postcard::to_allocvec(&bodies).unwrap_or_default()[..]);
    let arrays: Array = report.arrays.0.iter().map(entry).collect();
    let files = report.files.iter().filter(|_| Module::Learning.is_here());
    let files: Array = files.map(|(name, bytes)| Array::of2(&(*name).into(), &Uint8Array::from(&bytes[..]))).collect();
    Array::of4(&serde_json::json!(report).to_string().into(), &arrays, &bodies, &files).into()
}

impl Host for JsHost {
    fn now(&self) -> f64 {
        self.js_now()
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async { drop(JsFuture::from(self.js_pause()).await) })
    }

    fn is_cancelled(&self) -> bool {
        self.js_is_cancelled()
    }

    fn progress(&self, fraction: f64) {
        self.js_progress(fraction);
    }

    fn preview(&self, build: &dyn Fn() -> Report) {
        if self.js_wants_preview() {
            self.js_preview(pack(&build()));
        }
    }

    fn wants_previews(&self) -> bool {
        self.js_wants_preview()
    }

    #[cfg(feature = "learning")]
    fn files(&self, checkpoint: &str) -> crate::Result<Box<dyn talweg_core::files::Files>> {
        self.js_files(checkpoint)
            .map_or_else(|| talweg_language::checkpoint::stored(checkpoint), |files| Ok(Box::new(files)))
    }

    fn compile(&self, program: &Program, tables: &Tables) -> Option<Box<dyn Compiled>> {
        if !Module::Full.is_here() {
            return None;
        }
        Some(Box::new(self.js_compile(&program.wasm()?, &tables.image(), wasm::LANES, program.width(0))?))
    }
}

#[wasm_bindgen]
pub struct Devices(Rc<talweg_lab::Devices>);

#[wasm_bindgen]
impl Devices {
    /// `obstacle` says why there is no GPU, if the caller has found that out.
    #[wasm_bindgen(constructor)]
    pub fn new(obstacle: Option<String>) -> Self {
        Self(Rc::new(
            obstacle.map_or_else(talweg_lab::Devices::default, |reason| talweg_lab::Devices::without_gpu(&reason)),
        ))
    }
}

#[wasm_bindgen]
pub struct Session(Rc<talweg_lab::Session>);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(devices: &Devices) -> Self {
        Self(Rc::new(talweg_lab::Session::new(Rc::clone(&devices.0))))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<PackedReport>")]
    pub fn run(&self, spec: String, host: JsHost) -> Promise {
        let session = Rc::clone(&self.0);
        future_to_promise(async move { Ok(pack(&session.run(&parse(&spec)?, &host).await?)) })
    }
}
