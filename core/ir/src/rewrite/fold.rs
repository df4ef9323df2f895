//! Folding, and the constants that it makes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::prelude::*;

/// For each operand of an op, its value if that is known.
pub type Known<'a> = &'a [Option<Attr>];

/// A value, or a constant that no op has to stand for yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mixed {
    Value(Value),
    Attr(Attr),
}

impl Mixed {
    /// The attribute, or that of the constant op behind the value.
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        match self {
            Mixed::Value(value) => value.constant(ir),
            Mixed::Attr(attr) => Some(attr),
        }
    }

    pub fn constant_i64(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }

    pub fn as_value(self) -> Option<Value> {
        if let Mixed::Value(value) = self { Some(value) } else { None }
    }
}

impl From<Value> for Mixed {
    fn from(value: Value) -> Mixed {
        Mixed::Value(value)
    }
}

impl From<Attr> for Mixed {
    fn from(attr: Attr) -> Mixed {
        Mixed::Attr(attr)
    }
}

/// What a fold found. `Some(value.into())` and `Some(attr.into())` fold an op with one result.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Fold {
    /// The op was changed, and stays.
    InPlace,
    /// One for each result.
    To(SmallVec<[Mixed; 2]>),
}

impl Fold {
    pub fn values(values: &[Value]) -> Fold {
        Fold::To(values.iter().map(|&value| value.into()).collect())
    }
}

impl<T: Into<Mixed>> From<T> for Fold {
    fn from(result: T) -> Fold {
        Fold::To(smallvec![result.into()])
    }
}

impl Rewriter<'_> {
    /// Runs an op's fold hook, then the folds that its traits stand for. A fold to a value of another type, or to one
    /// of the op's own results, is dropped.
    pub fn fold(&mut self, op: Op, known: Known) -> Option<Fold> {
        let def = op.def(self);
        let found = match (def.constant, def.fold) {
            (Some(constant), _) => constant(op, self).map(Fold::from),
            (None, Some(hook)) => hook(op, known, self),
            (None, None) => None,
        };
        let found = match found {
            Some(Fold::To(_)) => found,
            in_place => self.fold_by_traits(op, known).or(in_place),
        };
        let fits = |(mixed, result): (&Mixed, &Value)| {
            mixed
                .as_value()
                .is_none_or(|value| value.ty(self) == result.ty(self) && value.defining_op(self) != Some(op))
        };
        found.filter(|found| match found {
            Fold::To(all) => all.len() == op.results(self).len() && all.iter().zip(op.results(self)).all(fits),
            Fold::InPlace => true,
        })
    }

    fn fold_by_traits(&mut self, op: Op, known: Known) -> Option<Fold> {
        let (traits, operands) = (op.def(self).traits, op.operands(self));
        let inner = || operands.first()?.defined_by(self, op.def(self));
        if traits.contains(Traits::CAST) && !operands.is_empty() && op.operand_types(self) == op.result_types(self) {
            return Some(Fold::values(operands));
        }
        if traits.contains(Traits::IDEMPOTENT)
            && matches!(*operands, [a, b] if a == b) | (operands.len() == 1 && inner().is_some())
        {
            return Some(operands[0].into());
        }
        if let Some(inner) = traits.contains(Traits::INVOLUTION).then(inner).flatten() {
            return Some(inner.operand(self, 0).into());
        }
        if !traits.contains(Traits::COMMUTATIVE) || known.is_sorted_by_key(Option::is_some) {
            return None;
        }
        let mut order: SmallVec<[_; 4]> = operands.iter().copied().zip(known).collect();
        order.order_by_key(|entry| entry.1.is_some());
        op.operand_uses(self).zip(order).for_each(|(used, (value, _))| self.ir.set_use(used, value));
        Some(Fold::InPlace)
    }

    /// Folds with what constant ops give.
    pub fn fold_with_constants(&mut self, op: Op) -> Option<Fold> {
        let known: SmallVec<[_; 4]> = op.operands(self).iter().map(|value| value.constant(self)).collect();
        self.fold(op, &known)
    }

    /// Creates a dialect's constant op at the cursor, if it has one for this attribute and type.
    pub fn materialize(&mut self, dialect: &Dialect, attr: Attr, ty: Type) -> Option<Value> {
        let new = dialect.constant?(self, attr, ty)?;
        Some(self.value(new.or_results(&[ty])))
    }

    /// Values for what `op` folded to, with constants of its dialect at the cursor. Creates all of them or none.
    pub fn materialize_fold(&mut self, op: Op, folded: &[Mixed]) -> Option<SmallVec<[Value; 2]>> {
        let describe = |(mixed, result): (&Mixed, &Value)| match *mixed {
            Mixed::Value(value) => Some(Ok(value)),
            Mixed::Attr(attr) => {
                Some(Err(op.dialect(self)?.constant?(self, attr, result.ty(self))?.or_results(&[result.ty(self)])))
            }
        };
        let described: Vec<_> = folded.iter().zip(op.results(self)).map(describe).collect::<Option<_>>()?;
        Some(described.into_iter().map(|value| value.unwrap_or_else(|new| self.value(new))).collect())
    }

    /// Creates an op, unless it folds, and returns what stands for its results.
    pub fn create_or_fold(&mut self, new: NewOp) -> SmallVec<[Value; 2]> {
        let op = self.create(new);
        let mut folded = op.def(self).constant.is_none().then(|| self.fold_with_constants(op)).flatten();
        while folded == Some(Fold::InPlace) {
            folded = self.fold_with_constants(op);
        }
        if let Some(Fold::To(all)) = folded
            && let Some(values) = self.materialize_fold(op, &all)
        {
            self.erase_op(op);
            return values;
        }
        op.results(self).into()
    }

    /// Like [`Rewriter::create_or_fold`], for an op with one result.
    pub fn folded_value(&mut self, new: NewOp) -> Value {
        self.create_or_fold(new)[0]
    }
}

/// Keeps one op for each constant, at the start of the nearest isolated region.
#[derive(Default)]
pub struct ConstantPool {
    by_value: FxHashMap<(Block, &'static str, Attr, Type), Op>,
    owned: FxHashSet<Op>,
}

/// The block where the constants that `block` needs go.
fn home(ir: &Ir, block: Block) -> Block {
    let holds =
        |op: Op| op.might_have(ir, Traits::ISOLATED) || op.has(ir, Traits::HOLDS_CONSTANTS) || op.block(ir).is_none();
    let mut regions = std::iter::successors(block.region(ir), |region| region.parent_region(ir));
    regions.find(|region| region.parent_op(ir).is_none_or(holds)).and_then(|region| region.entry(ir)).unwrap_or(block)
}

impl ConstantPool {
    /// Takes in an op if it is a constant, and returns whether it stays: it is erased if the pool has its equal.
    pub fn adopt(&mut self, rw: &mut Rewriter, op: Op) -> bool {
        let attr = op.def(rw).constant.and_then(|constant| constant(op, rw));
        let (Some(attr), Some(block), Some(dialect)) = (attr, op.block(rw), op.dialect(rw)) else { return true };
        let home = home(rw, block);
        let kept = *self.by_value.entry((home, dialect.name, attr, op.ty(rw))).or_insert(op);
        if kept != op {
            rw.replace_op(op, &[kept.value(rw)]);
            rw.set_op_loc(kept, kept.loc(rw).unknown());
            return false;
        }
        if block != home || op.prev(rw).is_some_and(|prev| !self.owned.contains(&prev)) {
            rw.ir.place_op(op, home, home.first_op(rw));
        }
        if block != home {
            rw.set_op_loc(op, op.loc(rw).unknown());
        }
        self.owned.insert(op);
        true
    }

    /// The pool's value for a constant that `block` needs, created with the dialect's op if it is new.
    pub fn get(&mut self, rw: &mut Rewriter, block: Block, dialect: &Dialect, attr: Attr, ty: Type) -> Option<Value> {
        let home = home(rw, block);
        if let Some(op) = self.by_value.get(&(home, dialect.name, attr, ty)).filter(|op| !op.is_erased(rw)) {
            return Some(op.value(rw));
        }
        let mut op = rw.aside(|rw| {
            rw.go_to_start(home);
            rw.set_loc(rw.loc().unknown());
            rw.materialize(dialect, attr, ty)?.defining_op(rw)
        })?;
        // The op may be another dialect's, which can have one already.
        let key = (home, op.dialect(rw)?.name, attr, ty);
        if let Some(&earlier) = self.by_value.get(&key).filter(|op| !op.is_erased(rw)) {
            rw.erase_op(std::mem::replace(&mut op, earlier));
        }
        self.by_value.extend([(key, op), ((home, dialect.name, attr, ty), op)]);
        self.owned.insert(op);
        Some(op.value(rw))
    }
}
