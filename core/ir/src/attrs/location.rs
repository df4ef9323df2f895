//! Where an op came from: its place in the user's text, and MLIR's `loc(...)`.

use super::Part;
use crate::prelude::*;

/// The origin of an op or block argument.
///
/// Diagnostics always use the span. The `loc(...)` attribute is only built from it when it is printed or combined.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Loc {
    pub span: Span,
    /// The location that was written, or that a pass gave.
    pub explicit: Option<Attr>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FileRange {
    pub file: Name,
    /// Line and column.
    pub start: (u32, u32),
    pub end: (u32, u32),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum LocKind {
    Unknown,
    File(FileRange),
    Name { name: Name, child: Attr },
    CallSite { callee: Attr, caller: Attr },
    Fused { parts: Box<[Attr]>, metadata: Option<Attr> },
}

impl LocKind {
    pub(super) fn for_each_part(&self, visit: &mut dyn FnMut(Part)) {
        match self {
            LocKind::Unknown | LocKind::File(_) | LocKind::Name { name: _, child: Attr::UNKNOWN_LOC } => {}
            LocKind::Name { name: _, child } => visit(Part::Attr(*child)),
            LocKind::CallSite { callee, caller } => [callee, caller].into_iter().for_each(|&a| visit(Part::Attr(a))),
            LocKind::Fused { parts, metadata } => metadata.iter().chain(parts).for_each(|&a| visit(Part::Attr(a))),
        }
    }
}

impl Loc {
    pub fn at(span: Span) -> Loc {
        Loc { span, explicit: None }
    }

    /// The same place in the text, with `loc(unknown)`.
    pub fn unknown(self) -> Loc {
        Loc { explicit: Some(Attr::UNKNOWN_LOC), ..self }
    }

    /// The `loc(...)` attribute.
    pub fn attr(self, cx: &Context) -> Attr {
        self.explicit.unwrap_or_else(|| {
            // An empty span stands for the whole file, as the implicit module does.
            let start = if self.span.range().is_empty() { (0, 0) } else { cx.source().line_column(self.span.start) };
            cx.loc_attr(LocKind::File(FileRange { file: cx.name(&cx.source().name), start, end: start }))
        })
    }

    /// This location after being inlined at `caller`. A chain of calls stops growing at the nesting limit.
    pub fn called_from(self, cx: &Context, caller: Loc) -> Loc {
        self.extended(cx, &|| cx.loc_attr(LocKind::CallSite { callee: self.attr(cx), caller: caller.attr(cx) }))
    }

    pub fn fused_with(self, cx: &Context, others: &[Loc]) -> Loc {
        let parts = || [self].iter().chain(others).map(|loc| loc.attr(cx)).collect::<Vec<_>>();
        self.extended(cx, &|| cx.fused_loc_attr(&parts(), None))
    }

    fn extended(self, cx: &Context, larger: &dyn Fn() -> Attr) -> Loc {
        let larger = cx.combines_locations.then(larger).filter(|&larger| Part::Attr(larger).check_limits(cx).is_ok());
        Loc { explicit: larger.or(self.explicit), ..self }
    }
}

impl Context {
    pub fn loc_attr(&self, kind: LocKind) -> Attr {
        self.attr(AttrKind::Loc(kind))
    }

    /// A fused location in canonical form: flat, without repeats or unknown parts.
    pub fn fused_loc_attr(&self, locations: &[Attr], metadata: Option<Attr>) -> Attr {
        let mut parts = Vec::new();
        for &location in locations {
            match location.as_loc(self) {
                Some(LocKind::Fused { parts: inner, metadata: same }) if *same == metadata => parts.extend(inner),
                Some(LocKind::Unknown) => {}
                _ => parts.push(location),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        parts.retain(|&part| seen.insert(part));
        match (&parts[..], metadata) {
            ([], None) => Attr::UNKNOWN_LOC,
            ([only], None) => *only,
            ([], Some(_)) => self.loc_attr(LocKind::Fused { parts: [Attr::UNKNOWN_LOC].into(), metadata }),
            _ => self.loc_attr(LocKind::Fused { parts: parts.into(), metadata }),
        }
    }
}
