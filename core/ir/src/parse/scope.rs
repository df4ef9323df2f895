//! The names of values and blocks, and uses that come before their definitions.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::prelude::*;

/// A use of a value, before its type is known: `%name` or `%name#1`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Operand {
    /// The name, without the number.
    pub span: Span,
    pub number: u32,
}

pub type Operands = SmallVec<[Operand; 4]>;

/// Values that share a name, which are consecutive results or one argument.
#[derive(Clone, Copy)]
struct Group {
    first: Value,
    len: u32,
}

struct Label {
    block: Block,
    span: Span,
    defined: bool,
}

#[derive(Default)]
struct RegionScope<'a> {
    /// How many names were visible when it was opened.
    outer_names: usize,
    labels: FxHashMap<&'a str, Label>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    text: &'a str,
    groups: FxHashMap<&'a str, Group>,
    names: Vec<&'a str>,
    /// Stand-ins for values that are not defined yet, by name and number.
    pending: FxHashMap<&'a str, FxHashMap<u32, Value>>,
    /// The block whose arguments the stand-ins are.
    limbo: Option<Block>,
    regions: Vec<RegionScope<'a>>,
}

fn check_type(ir: &Ir, name: &str, value: Value, used: Span, ty: Type) -> Result {
    if value.ty(ir) == ty {
        return Ok(());
    }
    let error = error!("'{name}' is used as {} here, but it is {}", ty.show(ir), value.ty(ir).show(ir));
    Err(error.at(used).note_at(value.name_span(ir), "it gets its type here"))
}

impl<'a> Scopes<'a> {
    pub fn new(text: &'a str) -> Scopes<'a> {
        Scopes { text, ..Scopes::default() }
    }

    pub fn open_region(&mut self) {
        self.regions.push(RegionScope { outer_names: self.names.len(), ..RegionScope::default() });
    }

    pub fn close_region(&mut self) -> Result {
        let RegionScope { outer_names, labels } = self.regions.pop().unwrap_or_default();
        self.names.drain(outer_names..).for_each(|name| _ = self.groups.remove(name));
        match labels.iter().filter(|(_, label)| !label.defined).min_by_key(|(_, label)| label.span) {
            Some((name, label)) => {
                Err(error!("this region has no block '{name}'").at(label.span).suggest(name, labels.keys()))
            }
            None => Ok(()),
        }
    }

    /// The block of a label, which is defined here or else only named.
    pub fn block(&mut self, ir: &mut Ir, span: Span, defines: bool) -> Result<Block> {
        let name = &self.text[span.range()];
        let labels = &mut self.regions.last_mut().expect("the file is a region").labels;
        let label = labels.entry(name).or_insert_with(|| Label { block: ir.new_block(), span, defined: false });
        if defines && label.defined {
            return Err(error!("the block '{name}' is defined twice").at(span).note_at(label.span, "first here"));
        }
        if defines {
            (label.span, label.defined) = (span, true);
        }
        Ok(label.block)
    }

    /// The value that is already defined under this name.
    pub fn defined(&self, operand: Operand) -> Option<Value> {
        let group = self.groups.get(&self.text[operand.span.range()])?;
        (operand.number < group.len).then(|| Value::new(group.first.index() + operand.number as usize))
    }

    pub fn resolve(&mut self, ir: &mut Ir, operand: Operand, ty: Type) -> Result<Value> {
        let name = &self.text[operand.span.range()];
        let value = match self.defined(operand) {
            Some(value) => value,
            None if self.groups.contains_key(name) => return Err(too_few(name, self.groups[name].len, operand)),
            None => *self.pending.entry(name).or_default().entry(operand.number).or_insert_with(|| {
                let limbo = *self.limbo.get_or_insert_with(|| ir.new_block());
                ir.insert_argument(limbo, limbo.arguments(ir).len(), ty, Loc::at(operand.span))
            }),
        };
        check_type(ir, name, value, operand.span, ty).map(|()| value)
    }

    /// Checks that nothing has used a name that is about to be that of a region's argument.
    pub fn check_unused(&self, ir: &Ir, span: Span) -> Result {
        let name = &self.text[span.range()];
        let Some(used) = self.pending.get(name).and_then(|stand_ins| stand_ins.values().min()) else { return Ok(()) };
        let error = error!("'{name}' exists only inside this region, but is used before it").at(span);
        Err(error.note_at(used.name_span(ir), "here"))
    }

    /// Names `len` values, which are `first` and those created right after it.
    pub fn define(&mut self, ir: &mut Ir, span: Span, first: Value, len: u32) -> Result {
        let name = &self.text[span.range()];
        match self.groups.entry(name) {
            Entry::Vacant(vacant) => vacant.insert(Group { first, len }),
            Entry::Occupied(earlier) => {
                let first = earlier.get().first.name_span(ir);
                return Err(error!("'{name}' is defined twice").at(span).note_at(first, "first here"));
            }
        };
        self.names.push(name);
        let Some(stand_ins) = (!self.pending.is_empty()).then(|| self.pending.remove(name)).flatten() else {
            return Ok(());
        };
        let mut stand_ins: Vec<_> = stand_ins.into_iter().collect();
        stand_ins.order();
        for (number, stand_in) in stand_ins {
            let used = Operand { span: stand_in.name_span(ir), number };
            let value = self.defined(used).ok_or_else(|| too_few(name, len, used))?;
            check_type(ir, name, stand_in, span, value.ty(ir)).map_err(|_| {
                let (defined, wanted) = (value.ty(ir).show(ir), stand_in.ty(ir).show(ir));
                error!("'{name}' is defined as {defined}, but was used as {wanted}").at(span).note_at(used.span, "here")
            })?;
            while let Some(used) = { stand_in.uses(ir).next() } {
                ir.set_use(used, value);
            }
        }
        Ok(())
    }

    /// The stand-ins that were first used at or after `offset`, in order of first use.
    pub fn undefined_since(&self, ir: &Ir, offset: u32) -> Vec<Value> {
        let stand_ins = self.limbo.map_or(&[][..], |limbo| limbo.arguments(ir));
        let recent = stand_ins.iter().rev().take_while(|value| value.name_span(ir).start >= offset);
        let mut undefined: Vec<_> = recent.copied().filter(|value| !value.is_unused(ir)).collect();
        undefined.order_by_key(|value| value.name_span(ir));
        undefined
    }

    pub fn undefined_error(&self, ir: &Ir, stand_in: Value) -> Diagnostic {
        let span = stand_in.name_span(ir);
        let name = &self.text[span.range()];
        error!("'{name}' is not defined").at(span).suggest(name, &self.names)
    }

    /// Forgets the regions that an error left open, and the values that they were waiting for.
    pub fn recover(&mut self, depth: usize) {
        while self.regions.len() > depth {
            _ = self.close_region();
        }
        self.pending.clear();
        self.limbo = None;
    }

    pub fn depth(&self) -> usize {
        self.regions.len()
    }
}

fn too_few(name: &str, len: u32, used: Operand) -> Diagnostic {
    error!("'{name}' names {}, so there is no '{name}#{}'", count(len, "value"), used.number).at(used.span)
}
