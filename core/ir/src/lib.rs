//! MLIR's data model, text, verifier and rewriter. This crate knows no dialect but `builtin`.
//!
//! Everything is a small `Copy` handle whose methods take the place where it lives: [`Type`], [`Attr`] and [`Name`] are
//! interned in a [`Context`]; [`Op`], [`Value`], [`Block`] and [`Region`] live in an [`Ir`]. A [`Rewriter`]
//! dereferences to the `Ir`, and the `Ir`, a [`Parser`] and a [`Printer`] to the `Context`, so pass whichever is at
//! hand. Interning needs only `&Context`. Changing the `Ir` needs a `Rewriter`.
//!
//! Dialects import [`prelude`] and declare ops with [`schema!`] and [`OpDef`].

#[macro_use]
mod handle;
pub mod def;
pub mod diagnostic;

pub mod affine;
pub mod attrs;
pub mod builtin;
mod context;
pub mod dominance;
pub mod graph;
pub mod interfaces;
mod intern;
mod limits;
mod name;
pub mod order;
pub mod parse;
pub mod pass;
pub mod print;
pub mod rewrite;
pub mod symbols;
pub mod types;
pub mod verify;

pub use prelude::*;

/// What a dialect or a pass needs.
pub mod prelude {
    pub use crate::affine::{AffineExpr, AffineMap, IntegerSet};
    pub use crate::attrs::{Attr, AttrKind, Dense, Loc, NamedAttr};
    pub use crate::context::Context;
    pub use crate::def::constraint::*;
    pub use crate::def::property::*;
    pub use crate::def::{
        Blocks, Dialect, Directive, EnumDef, EnumStorage, Item, ItemBody, ItemDef, OpDef, Params, Pattern, Schema,
        Traits, View,
    };
    pub use crate::diagnostic::{Diagnostic, Result, Severity, Source, Span, count};
    pub use crate::graph::{Block, Ir, Op, Region, Use, Value, ValueDef, Walk};
    pub use crate::interfaces::{Branch, Call, Effect, EffectKind, Effects, Query};
    pub use crate::limits::Limits;
    pub use crate::name::Name;
    pub use crate::order::Order as _;
    pub use crate::parse::{Argument, Draft, OpParser, Operand, Operands, Parser, Token};
    pub use crate::pass::{Anchor, OptionKind, PassDef, PassOption, PassOptions};
    pub use crate::print::{OpPrinter, PrintOptions, Printer, RegionStyle};
    pub use crate::rewrite::{Cursor, Fold, Greedy, Known, Mapping, Mixed, NewOp, Rewriter};
    pub use crate::symbols::SymbolTables;
    pub use crate::types::{DYNAMIC, Dims, Signedness, Type, TypeKind, Types, show_types};
    pub use crate::{bail, ensure, enumeration, error, flags, ops, patterns, property, schema};
    pub use irpad_numeric::{Buffer, Float, FloatFormat, Int};
    pub use smallvec::{SmallVec, smallvec};
}
