//! A function whose inputs and results stay in the engine, with typed arrays going in and out.

use std::rc::Rc;

use irpad_engine::evaluate::{self, Datum};
use irpad_engine::exec::{self, Elem, Prim, Sign, Tensor, kernels, npy};
use irpad_engine::session::Text;
use irpad_ir::{FloatFormat, Result, error};
use irpad_protocol::{Document, Fill, Input};
use js_sys::Uint8Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{failure, to_js, transform};

/// The element types that JavaScript has arrays of.
const ELEMENTS: [(&str, Elem, Sign); 10] = [
    ("i8", Elem::I8, Sign::Signed),
    ("u8", Elem::I8, Sign::Unsigned),
    ("i16", Elem::I16, Sign::Signed),
    ("u16", Elem::I16, Sign::Unsigned),
    ("i32", Elem::I32, Sign::Signed),
    ("u32", Elem::I32, Sign::Unsigned),
    ("i64", Elem::I64, Sign::Signed),
    ("u64", Elem::I64, Sign::Unsigned),
    ("f32", Elem::F32, Sign::Signed),
    ("f64", Elem::F64, Sign::Signed),
];

type Thrown<T> = std::result::Result<T, JsValue>;

#[wasm_bindgen]
pub struct Model {
    source: Text,
    model: evaluate::Model,
    results: Vec<Datum>,
}

#[derive(Serialize)]
struct Ran {
    results: usize,
    printed: String,
}

#[derive(Serialize)]
struct Lent<'a> {
    r#type: &'a str,
    shape: &'a [usize],
    element: &'static str,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    bytes: Uint8Array,
}

#[wasm_bindgen]
impl Model {
    #[wasm_bindgen(constructor)]
    pub fn new(source: String, flags: &str, irdl: &str, entry: Option<String>) -> Thrown<Model> {
        let source = Text::new(Document::Source, source);
        let program = Rc::new(transform(&source, flags, irdl)?.0);
        let model = evaluate::Model::of_entry(program, entry.as_deref()).map_err(|error| failure(&source, &[error]))?;
        Ok(Model { source, model, results: Vec::new() })
    }

    #[wasm_bindgen(js_name = setLiteral)]
    pub fn set_literal(&mut self, position: usize, literal: String) -> Thrown<()> {
        let outcome = self.model.set_input(position, &Input { fill: Fill::Literal(literal), extents: Vec::new() });
        self.or_throw(outcome)
    }

    #[wasm_bindgen(js_name = setInput)]
    pub fn set_input(
        &mut self,
        position: usize,
        element: &str,
        shape: Option<Vec<usize>>,
        bytes: &Uint8Array,
    ) -> Thrown<()> {
        let tensor = self.tensor(position, element, shape, bytes);
        let outcome = tensor.and_then(|(tensor, sign)| self.model.set_tensor(position, &tensor, sign));
        self.or_throw(outcome)
    }

    pub fn run(&mut self) -> Thrown<JsValue> {
        self.results.clear();
        let outcome = self.model.run().map_err(|failure| failure.diagnostic).and_then(|()| self.model.results());
        let printed = self.model.take_printed();
        self.results = self.or_throw(outcome)?;
        to_js(&Ran { results: self.results.len(), printed })
    }

    /// Its `bytes` are a view of this module's memory, to be copied before the module is called again.
    pub fn result(&mut self, position: usize) -> Thrown<JsValue> {
        let outcome = self.widen(position);
        let (element, datum) = (self.or_throw(outcome)?, &self.results[position]);
        let (bytes, memory) =
            (datum.tensor.bytes(), wasm_bindgen::memory().unchecked_into::<js_sys::WebAssembly::Memory>());
        let bytes =
            Uint8Array::new_with_byte_offset_and_length(&memory.buffer(), bytes.as_ptr() as u32, bytes.len() as u32);
        to_js(&Lent { r#type: &datum.ty, shape: datum.tensor.shape(), element, bytes })
    }
}

impl Model {
    fn or_throw<T>(&self, outcome: Result<T>) -> Thrown<T> {
        outcome.map_err(|error| failure(&self.source, &[error]))
    }

    /// Without a shape, the data has the argument's, or if that is not static, one dimension.
    fn tensor(
        &self,
        position: usize,
        element: &str,
        shape: Option<Vec<usize>>,
        bytes: &Uint8Array,
    ) -> Result<(Tensor, Sign)> {
        let &(_, elem, sign) =
            ELEMENTS.iter().find(|it| it.0 == element).ok_or_else(|| error!("no such element type"))?;
        let (ir, len) = (self.model.ir(), bytes.length() as usize);
        let ty = self.model.parameters().get(position).map(|parameter| parameter.ty(ir));
        let elem = match (elem, ty.and_then(|ty| irpad_eval::elem_of(ir, ty).ok())) {
            (Elem::Float(format), Some(Elem::Complex(_))) => Elem::Complex(format),
            _ => elem,
        };
        let (declared, given) = (|| Some(irpad_eval::shape_of(ir, ty?).ok()?.to_vec()), len / elem.bytes());
        let shape = shape.or_else(declared).unwrap_or_else(|| vec![given]);
        let wanted = exec::element_count(&shape)?;
        irpad_ir::ensure!(
            wanted == given,
            "input {position} has {given} elements, but the shape {shape:?} has {wanted}"
        );
        let mut buffer = irpad_numeric::BufferMut::try_zeroed(len)
            .ok_or_else(|| error!("there is no memory for input {position}"))?;
        bytes.copy_to(&mut buffer);
        Ok((Tensor::from_buffer(elem, &shape, buffer.freeze())?, sign))
    }

    /// Stores every element of a result, in a type that JavaScript has, and names that type.
    fn widen(&mut self, position: usize) -> Result<&'static str> {
        let (run, count) = (self.model.context(), irpad_ir::count(self.results.len(), "result"));
        let datum = self.results.get_mut(position).ok_or_else(|| error!("the latest run has {count}"))?;
        let elem = match npy::stored_type(datum.tensor.elem()) {
            Elem::BOOL => Elem::I8,
            Elem::Float(FloatFormat::F16) => Elem::F32,
            stored => stored,
        };
        let mut tensor = datum.tensor.zero_undefined(run)?;
        if tensor.elem() != elem {
            tensor = kernels::elementwise(run, Prim::Convert(datum.sign, elem), &[&tensor])?;
        }
        datum.tensor = tensor.dense(run)?;
        let part = if let Elem::Complex(format) = elem { Elem::Float(format) } else { elem };
        Ok(ELEMENTS.iter().filter(|it| it.1 == part).min_by_key(|it| it.2 != datum.sign).map_or("u8", |it| it.0))
    }
}
