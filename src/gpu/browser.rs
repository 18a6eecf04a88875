//! Works around browsers where wgpu does not.

use js_sys::{Array, Function, Object, Proxy, Reflect};
use wasm_bindgen::prelude::*;

/// In milliseconds. Browsers allow no shorter period.
const NUDGE_PERIOD: u32 = 4;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setInterval)]
    fn set_interval(handler: &Function, period: u32, argument: &Array) -> JsValue;

    #[wasm_bindgen(js_name = clearInterval)]
    fn clear_interval(timer: &JsValue);
}

fn member(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// Makes an empty submission every few milliseconds, until it is dropped. Without them, Firefox looks for finished
/// work only every 100 ms. Other browsers get none, as each costs Chromium about 0.3 ms.
pub(crate) struct Nudges(JsValue);

impl Nudges {
    pub fn start(queue: &wgpu::Queue) -> Option<Self> {
        let agent = member(&member(&js_sys::global(), "navigator"), "userAgent").as_string()?;
        if !agent.contains("Firefox") {
            return None;
        }
        let queue: &JsValue = queue.as_webgpu()?.as_ref();
        let submit: Function = member(queue, "submit").unchecked_into();
        Some(Self(set_interval(&submit.bind0(queue), NUDGE_PERIOD, &Array::new())))
    }
}

impl Drop for Nudges {
    fn drop(&mut self) {
        clear_interval(&self.0);
    }
}

/// Calls `request` while `GPUAdapter.requestDevice` ignores its descriptor, which gives the default limits.
///
/// wgpu names every limit, and Firefox 141 to 150 refuses `maxStorage{Buffers,Textures}In{Vertex,Fragment}Stage`.
/// The method is back before any other script runs.
pub(crate) fn without_naming_limits<T>(request: impl FnOnce() -> T) -> T {
    let prototype = member(&member(&js_sys::global(), "GPUAdapter"), "prototype");
    let original = member(&prototype, "requestDevice");
    if !original.is_function() {
        return request();
    }
    let replace = |method: &JsValue| Reflect::set(&prototype, &"requestDevice".into(), method).ok();
    let apply = Closure::<dyn FnMut(Function, JsValue) -> Result<JsValue, JsValue>>::new(
        |method: Function, adapter: JsValue| method.call0(&adapter),
    );
    let traps = Object::new();
    Reflect::set(&traps, &"apply".into(), apply.as_ref()).ok();

    replace(&Proxy::new(&original, &traps));
    let output = request();
    replace(&original);
    output
}
