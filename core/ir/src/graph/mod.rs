//! Ops, values, blocks and regions: arenas of plain data, linked by handles.
//!
//! Nothing is freed before the whole [`Ir`] is, so a handle to something erased is stale but harmless.

mod block;
mod edit;
mod op;
mod uses;
mod value;
mod walk;

use std::cell::Cell;
use std::ops::{Deref, Range};
use std::rc::Rc;

pub(crate) use edit::OpParts;
pub use uses::Use;
pub use value::ValueDef;
pub use walk::Walk;

use crate::def::OpKind;
use crate::prelude::*;
use uses::UseLists;

handle! {
    /// An operation.
    Op
}
handle! {
    /// An op's result or a block's argument.
    Value
}
handle! {
    /// A list of ops with arguments.
    Block
}
handle! {
    /// A list of blocks inside an op.
    Region
}

/// A program. Cloning it is a snapshot: a few flat copies that share the [`Context`].
#[derive(Clone)]
pub struct Ir {
    cx: Rc<Context>,
    ops: Vec<OpData>,
    values: Vec<ValueData>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    operands: UseLists<Value>,
    successors: UseLists<Block>,
    result_pool: Vec<Value>,
    region_pool: Vec<Region>,
    property_pool: Vec<Option<Attr>>,
    revision: u64,
}

/// A stretch of one of the pools.
#[derive(Clone, Copy, Default)]
struct List {
    start: u32,
    len: u32,
}

impl List {
    fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> List {
        let start = pool.len();
        pool.extend(items);
        List { start: start as u32, len: (pool.len() - start) as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// 88 bytes, with 16 more for each operand and 36 for each result.
#[derive(Clone)]
struct OpData {
    /// The verifier swaps in the unregistered definition when the op does not fit its own.
    def: Cell<&'static OpDef>,
    kind: OpKind,
    loc: Loc,
    parent: Option<Block>,
    prev: Option<Op>,
    next: Option<Op>,
    /// Rises along the block while the block's `ordered` is set.
    order: Cell<u32>,
    operands: List,
    successors: List,
    results: List,
    regions: List,
    /// Where its slots start in the pool; the schema says how many there are.
    properties: u32,
    attrs: Attr,
    erased: bool,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    def: ValueDef,
    /// For a result, only the span of its name.
    loc: Loc,
}

#[derive(Clone, Default)]
struct BlockData {
    parent: Option<Region>,
    prev: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    arguments: SmallVec<[Value; 4]>,
    ordered: Cell<bool>,
}

#[derive(Clone, Default)]
struct RegionData {
    parent: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

impl Deref for Ir {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.cx
    }
}

impl Ir {
    pub fn new(cx: Rc<Context>) -> Ir {
        Ir {
            cx,
            ops: Vec::new(),
            values: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            operands: UseLists::default(),
            successors: UseLists::default(),
            result_pool: Vec::new(),
            region_pool: Vec::new(),
            property_pool: Vec::new(),
            revision: 0,
        }
    }

    /// The context on its own, to keep borrowing types and attributes while the IR is rewritten.
    pub fn context(&self) -> Rc<Context> {
        self.cx.clone()
    }

    /// A number that grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many ops were ever created: the length of a side table indexed by [`Op::index`].
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// Fails if creating `more` ops would pass the limit.
    pub fn reserve_ops(&self, more: u64) -> Result {
        let limit = self.limits.ops;
        ensure!(more.saturating_add(self.ops.len() as u64) <= limit.into(), "would pass the limit of {limit} ops");
        Ok(())
    }

    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|value| value.ty(self)).collect()
    }
}
