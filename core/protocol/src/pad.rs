//! A user's whole work.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Call, Flow, Input, Program};

/// What a link carries and the page stores. Links are for ever: a field may be added, with a default, but never renamed
/// or given another meaning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pad {
    #[serde(skip_serializing_if = "is_default")]
    pub source: Rc<str>,
    #[serde(skip_serializing_if = "is_default")]
    pub after: Rc<str>,
    #[serde(skip_serializing_if = "is_default")]
    pub irdl: Rc<str>,
    #[serde(skip_serializing_if = "is_default")]
    pub flags: Rc<str>,
    #[serde(skip_serializing_if = "is_default")]
    pub section: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Rc<Vec<Input>>,
    /// None follows the last stop.
    #[serde(skip_serializing_if = "is_default")]
    pub stop: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub diff: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub generic: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub locations: bool,
    /// The graph that is shown in the place of the listing.
    #[serde(skip_serializing_if = "is_default")]
    pub graph: Option<Flow>,
    /// Whether a tensor is shown as a picture.
    #[serde(skip_serializing_if = "is_default")]
    pub heat: bool,
    /// Whether the stops are compared.
    #[serde(skip_serializing_if = "is_default")]
    pub check: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Pad {
    pub fn program(&self) -> Program {
        let Pad { source, after, irdl, flags, section, .. } = self.clone();
        Program { source, after, irdl, flags, section }
    }

    pub fn set_program(&mut self, program: Program) {
        Program { source: self.source, after: self.after, irdl: self.irdl, flags: self.flags, section: self.section } =
            program;
    }

    /// The entry and its inputs, at the first stop.
    pub fn call(&self) -> Call {
        Call { stop: 0, entry: self.entry.clone(), inputs: self.inputs.to_vec() }
    }

    pub fn set_input(&mut self, position: usize, input: Input) {
        let inputs = Rc::make_mut(&mut self.inputs);
        inputs.resize(inputs.len().max(position + 1), Input::default());
        inputs[position] = input;
    }
}
