//! The pool of workers that JavaScript hands to a run.

use js_sys::Promise;
use talweg_core::executor::Task;
use talweg_lab::Pool;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The workers of one run. `Pool` in src/lab/host.rs describes each method. */
export interface Pool {
  isHelper(): boolean;
  hire(count: number): void;
  send(worker: number, message: Uint8Array): void;
  receive(): Letter | undefined;
  wait(): Promise<boolean>;
}
export interface Letter {
  sender: number;
  message: Uint8Array | undefined;
}";

#[wasm_bindgen]
extern "C" {
    pub type JsPool;
    #[wasm_bindgen(method, js_name = isHelper)]
    fn js_is_helper(this: &JsPool) -> bool;
    #[wasm_bindgen(method, js_name = hire)]
    fn js_hire(this: &JsPool, count: usize);
    #[wasm_bindgen(method, js_name = send)]
    fn js_send(this: &JsPool, worker: usize, message: &[u8]);
    #[wasm_bindgen(method, js_name = receive)]
    fn js_receive(this: &JsPool) -> Option<Letter>;
    #[wasm_bindgen(method, js_name = wait)]
    fn js_wait(this: &JsPool) -> Promise;

    type Letter;
    #[wasm_bindgen(method, getter)]
    fn sender(this: &Letter) -> usize;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Letter) -> Option<Vec<u8>>;
}

impl Pool for JsPool {
    fn is_helper(&self) -> bool {
        self.js_is_helper()
    }

    fn hire(&self, count: usize) {
        self.js_hire(count);
    }

    fn send(&self, worker: usize, message: &[u8]) {
        self.js_send(worker, message);
    }

    fn receive(&self) -> Option<(usize, Option<Vec<u8>>)> {
        self.js_receive().map(|letter| (letter.sender(), letter.message()))
    }

    fn wait(&self) -> Task<'_, bool> {
        Box::pin(async { JsFuture::from(self.js_wait()).await.is_ok_and(|is_wanted| is_wanted.is_truthy()) })
    }
}
