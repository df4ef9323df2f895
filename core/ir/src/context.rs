//! What every version of one program shares: its text, its dialects, and its interned types and attributes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attrs::Resources;
use crate::def::{OpInfo, OpKind, UNREGISTERED};
use crate::intern::Interner;
use crate::name::NameData;
use crate::prelude::*;

/// The interners and definitions behind an [`Ir`]. It only grows, and does so through `&self`.
pub struct Context {
    pub limits: Limits,
    /// Whether ops, types and attributes of unknown dialects are accepted.
    pub allow_unregistered: bool,
    /// Whether evaluation makes up values for constants whose data is missing.
    pub stand_ins: bool,
    /// Whether passes combine locations, as inlining does. That is wasted unless they are printed.
    pub combines_locations: bool,
    source: Rc<Source>,
    dialects: Vec<&'static Dialect>,
    pub(crate) names: Interner<NameData>,
    pub(crate) types: Interner<TypeKind>,
    pub(crate) attrs: Interner<AttrKind>,
    op_infos: FrozenVec<Box<OpInfo>>,
    op_kinds: RefCell<FxHashMap<Box<str>, OpKind>>,
    pub(crate) resources: RefCell<Resources>,
    pub(crate) distinct_count: Cell<u32>,
    notices: RefCell<Notices>,
}

#[derive(Default)]
struct Notices {
    pending: Vec<Diagnostic>,
    seen: FxHashSet<(Option<Span>, String)>,
}

impl Context {
    pub fn new(source: Rc<Source>, dialects: &[&'static Dialect], limits: Limits) -> Context {
        let cx = Context {
            limits,
            allow_unregistered: false,
            stand_ins: false,
            combines_locations: true,
            source,
            dialects: [&[&crate::builtin::DIALECT], dialects].concat(),
            names: Interner::default(),
            types: Interner::default(),
            attrs: Interner::default(),
            op_infos: FrozenVec::new(),
            op_kinds: RefCell::default(),
            resources: RefCell::default(),
            distinct_count: Cell::new(0),
            notices: RefCell::default(),
        };
        Type::intern_constants(&cx);
        Attr::intern_constants(&cx);
        cx
    }

    /// The text that every [`Span`] points into.
    pub fn source(&self) -> &Rc<Source> {
        &self.source
    }

    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// The definition of an op by its full name, for ops of a crate that the caller cannot depend on.
    pub fn op_def(&self, name: &str) -> Option<&'static OpDef> {
        self.registered_op(name).map(|kind| self.op_info(kind).def)
    }

    pub(crate) fn registered_op(&self, name: &str) -> Option<OpKind> {
        if let Some(&kind) = self.op_kinds.borrow().get(name) {
            return self.op_info(kind).def.is_registered().then_some(kind);
        }
        let def = self.dialect(name.split_once('.')?.0)?.ops().find(|def| def.name == name)?;
        Some(self.op_kind(name, def))
    }

    pub(crate) fn unregistered_op(&self, name: &str) -> OpKind {
        self.op_kind(name, &UNREGISTERED)
    }

    pub(crate) fn op_kind(&self, name: &str, def: &'static OpDef) -> OpKind {
        if let Some(&kind) = self.op_kinds.borrow().get(name) {
            return kind;
        }
        let kind = OpKind::new(self.op_infos.len());
        self.op_infos.push(Box::new(OpInfo::new(self, name, def)));
        self.op_kinds.borrow_mut().insert(name.into(), kind);
        kind
    }

    #[inline]
    pub(crate) fn op_info(&self, kind: OpKind) -> &OpInfo {
        &self.op_infos[kind.index()]
    }

    /// Records a warning or remark. Repeats are dropped, since IR is verified again after each pass.
    pub fn notify(&self, notice: Diagnostic) {
        let mut notices = self.notices.borrow_mut();
        if notices.seen.len() < self.limits.diagnostics as usize
            && notices.seen.insert((notice.span, notice.message.clone()))
        {
            notices.pending.push(notice);
        }
    }

    /// Whether a notice with this message was recorded.
    pub fn has_notified(&self, message: &str) -> bool {
        self.notices.borrow().seen.iter().any(|seen| seen.1 == message)
    }

    /// Counts only these as recorded before: for going on from an earlier snapshot.
    pub fn remember_only<'a>(&self, earlier: impl Iterator<Item = &'a Diagnostic>) {
        self.notices.borrow_mut().seen = earlier.map(|notice| (notice.span, notice.message.clone())).collect();
    }

    /// The warnings and remarks recorded since the last call.
    pub fn take_notices(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.notices.borrow_mut().pending)
    }
}
