//! What the page needs from JavaScript. The other side is `www/page/glue.js`.

use js_sys::{Function, Promise};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(raw_module = "irpad:glue")]
extern "C" {
    /// CodeMirror. Without `on_change` it is read-only.
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, label: &str, hint: &str, describe: &Function, on_change: Option<&Function>) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    pub fn set_diagnostics(this: &Editor, diagnostics: JsValue);
    #[wasm_bindgen(method, js_name = setChanges)]
    pub fn set_changes(this: &Editor, changes: JsValue);
    /// Lights up the lines on which the spans start.
    #[wasm_bindgen(method)]
    pub fn light(this: &Editor, spans: JsValue);
    #[wasm_bindgen(method)]
    pub fn select(this: &Editor, from: u32, to: u32);
    #[wasm_bindgen(method)]
    pub fn replace(this: &Editor, from: u32, to: u32, text: &str);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
    /// Tells all editors which ops there are.
    #[wasm_bindgen(js_name = setOps)]
    pub fn set_ops(ops: JsValue);

    /// The engine in a Web Worker. For each request `listener` hears any progress, then a report or a failure.
    pub type EngineWorker;
    #[wasm_bindgen(constructor)]
    pub fn new(listener: &Closure<dyn Fn(JsValue)>) -> EngineWorker;
    #[wasm_bindgen(method)]
    pub fn send(this: &EngineWorker, request: JsValue);
    /// Drops the worker with all that it holds. Nothing more is heard of the request under way.
    #[wasm_bindgen(method)]
    pub fn restart(this: &EngineWorker);

    /// Places boxes and the edges between them.
    #[wasm_bindgen(js_name = layOut)]
    pub fn lay_out(sizes: JsValue, edges: JsValue) -> Promise;

    pub fn examples() -> JsValue;
    /// An [`Embedding`](crate::settings::Embedding), if the page is in another.
    pub fn embedding() -> JsValue;
    /// What [`store`] was given on an earlier visit.
    pub fn stored(key: &str) -> JsValue;
    pub fn store(key: &str, value: JsValue) -> Promise;
    /// What [`stash`] was given in this entry of the tab's history.
    pub fn stashed() -> JsValue;
    /// Keeps a value for a reload, and takes the link out of the address bar.
    pub fn stash(value: JsValue);
    pub fn download(name: &str, bytes: &[u8]);
    pub fn copy(text: &str) -> Promise;
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("the page's numbers all came from JavaScript")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Option<T> {
    serde_wasm_bindgen::from_value(value).ok()
}

/// The address of the playground's folder, which ends in a slash.
pub fn site() -> String {
    let location = gloo::utils::window().location();
    let (origin, path) = (location.origin().unwrap_or_default(), location.pathname().unwrap_or_default());
    format!("{origin}{}/", path.rsplit_once('/').map_or("", |(folder, _)| folder))
}

/// The fragment of the page's address, if there is one.
pub fn fragment() -> Option<String> {
    gloo::utils::window().location().hash().ok().filter(|fragment| !fragment.is_empty())
}
