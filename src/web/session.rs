//! Running labs, normally in a worker.

use super::parse;
use crate::labs::{self, Host, Task};
use crate::report::Report;
use js_sys::{Array, Float64Array, Promise, Uint8Array};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A report's JSON, its arrays as name, shape and data, and what a `Scene` is made from. */
export type PackedReport = [json: string, arrays: [string, number[], Float64Array][], bodies: Uint8Array];
export interface Host {
  now(): number;
  pause(): Promise<void>;
  isCancelled(): boolean;
  progress(fraction: number): void;
  wantsPreview(): boolean;
  preview(report: PackedReport): void;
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
}

fn pack(report: &Report) -> JsValue {
    let entry = |(name, array): (&String, &crate::report::Array)| {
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
    Array::of3(&serde_json::json!(report).to_string().into(), &arrays, &bodies).into()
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
}

#[wasm_bindgen]
pub struct Devices(Rc<labs::Devices>);

#[wasm_bindgen]
impl Devices {
    /// `obstacle` says why there is no GPU, if the caller has found that out.
    #[wasm_bindgen(constructor)]
    pub fn new(obstacle: Option<String>) -> Self {
        Self(Rc::new(obstacle.map_or_else(labs::Devices::default, |reason| labs::Devices::without_gpu(&reason))))
    }
}

#[wasm_bindgen]
pub struct Session(Rc<labs::Session>);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(devices: &Devices) -> Self {
        Self(Rc::new(labs::Session::new(Rc::clone(&devices.0))))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<PackedReport>")]
    pub fn run(&self, spec: String, host: JsHost) -> Promise {
        let session = Rc::clone(&self.0);
        future_to_promise(async move { Ok(pack(&session.run(&parse(&spec)?, &host).await?)) })
    }
}
