//! The engine behind wasm-bindgen. The page's worker uses [`Session`]; `www/api/engine.js` uses the rest.

mod model;

use irpad_engine::session::{self, Text};
use irpad_engine::{Options, Program};
use irpad_ir::Diagnostic;
use irpad_protocol::{self as protocol, Document};
use js_sys::{Function, JsString};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
compile_error!("the kernels need simd128, which .cargo/config.toml turns on unless RUSTFLAGS is set");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    type TextEncoder;

    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;

    #[wasm_bindgen(method, js_name = encodeInto)]
    fn encode_into(this: &TextEncoder, text: &JsString, bytes: &mut [u8]) -> JsValue;
}

/// What `encodeInto` returns.
#[derive(Deserialize)]
struct Encoded {
    read: u32,
    written: usize,
}

/// A panic would reach JavaScript as `unreachable`, without its text.
#[wasm_bindgen(start)]
fn forward_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[wasm_bindgen]
pub struct Session(session::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn start() -> Session {
        Session(session::Session::new(now))
    }

    pub fn handle(&mut self, request: JsValue, on_progress: &Function) -> Result<JsValue, JsValue> {
        let request = serde_wasm_bindgen::from_value(request)?;
        // Nobody could read progress that came sooner or more often.
        const PAUSE: f64 = 200.0;
        let mut last = now();
        to_js(&self.0.handle(request, &mut |progress| {
            if now() - last > PAUSE {
                last = now();
                _ = on_progress.call1(&JsValue::NULL, &progress.into());
            }
        }))
    }
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

/// Printed IR with its warnings; or, when it is thrown, errors as the command prints them.
#[derive(Serialize)]
struct Output {
    text: String,
    diagnostics: Vec<protocol::Diagnostic>,
}

fn output(source: &Text, text: String, diagnostics: &[Diagnostic]) -> Result<JsValue, JsValue> {
    to_js(&Output { text, diagnostics: diagnostics.iter().map(|diagnostic| source.report(diagnostic)).collect() })
}

/// What to throw.
fn failure(source: &Text, diagnostics: &[Diagnostic]) -> JsValue {
    let text = diagnostics.iter().map(|diagnostic| diagnostic.render(&source.source)).collect();
    output(source, text, diagnostics).unwrap_or_else(|error| error)
}

fn transform(source: &Text, flags: &str, irdl: &str) -> Result<(Program, Options), JsValue> {
    let mut options = Options::default();
    options.set_all(flags).map_err(|error| failure(source, &[error]))?;
    let irdl = Text::new(Document::Irdl, irdl);
    options.define_dialects(&irdl.source).map_err(|errors| failure(&irdl, &errors))?;
    let program = Program::read_and_transform(&source.source, source.source.span(), &options);
    Ok((program.map_err(|errors| failure(source, &errors))?, options))
}

#[wasm_bindgen]
pub fn catalog() -> Result<JsValue, JsValue> {
    to_js(&session::catalog())
}

/// Copies a large string in one step; wasm-bindgen would go one character at a time.
fn to_utf8(text: &JsString) -> Result<String, JsValue> {
    let mut bytes = vec![0; text.length() as usize];
    let Encoded { read, written } = serde_wasm_bindgen::from_value(TextEncoder::new().encode_into(text, &mut bytes))?;
    bytes.truncate(written);
    // Characters outside ASCII took more room than there was.
    bytes.extend(String::from(text.slice(read, text.length())).into_bytes());
    Ok(String::from_utf8(bytes).map_err(JsError::from)?)
}

#[wasm_bindgen]
pub fn opt(source: &JsString, flags: &str, irdl: &str) -> Result<JsValue, JsValue> {
    let source = to_utf8(source)?;
    let source = Text::new(Document::Source, source);
    let (program, options) = transform(&source, flags, irdl)?;
    let printed = program.print(options.print).map_err(|errors| failure(&source, &errors))?;
    output(&source, printed.text, &program.ir.take_notices())
}
