//! How ops, types and attributes are declared.
//!
//! A [`Schema`] says what an op is made of and how it is written; many ops share one. An [`OpDef`] adds a name,
//! [`Traits`] and hooks. An [`ItemDef`] does the same for a type or attribute, and a [`Dialect`] lists them all.

pub mod constraint;
mod dialect;
mod enums;
pub(crate) mod format;
mod info;
mod item;
mod macros;
mod op;
pub mod property;
mod schema;

pub use dialect::Dialect;
pub use enums::{EnumDef, EnumStorage};
pub use format::Directive;
pub(crate) use info::{OpInfo, OpKind};
pub use item::{EncodingRule, Item, ItemBody, ItemDef, Params, StandsFor};
pub(crate) use op::UNREGISTERED;
pub use op::{Interface, OpDef, Pattern, Traits};
pub use schema::{Arity, Blocks, Field, SEGMENT_SIZES, Schema, Segments, View};
pub(crate) use schema::{field_range, fits_count};
