//! A map with its operands.

use irpad_base::arith;
use irpad_ir::prelude::*;

use super::simplify_map;
use crate::validity::{is_valid_dim, is_valid_symbol};
use crate::{APPLY, MAX, MIN, MapOp};

/// Composition stops where an expression would get larger, since sharing can double it at each step.
const LARGEST_EXPRESSION: u32 = 2000;
const DEEPEST_EXPRESSION: u32 = 100;

/// An affine map, and a value for each of its dimensions and then each of its symbols.
#[derive(Clone, PartialEq, Eq)]
pub struct Applied {
    pub map: AffineMap,
    pub operands: Vec<Value>,
}

impl Applied {
    pub fn new(map: &AffineMap, operands: &[Value]) -> Applied {
        Applied { map: map.clone(), operands: operands.to_vec() }
    }

    /// Expressions over dimensions and symbols.
    pub fn of(results: Vec<AffineExpr>, dims: &[Value], symbols: &[Value]) -> Applied {
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results };
        Applied { map, operands: [dims, symbols].concat() }
    }

    pub fn constant(value: i64) -> Applied {
        Applied::of(vec![value.into()], &[], &[])
    }

    /// A map on values and constants. The constants go into the map.
    pub fn of_mixed(ir: &Ir, map: &AffineMap, operands: &[Mixed]) -> Applied {
        let mut applied = Applied::of(Vec::new(), &[], &[]);
        let leaf = |(at, operand): (usize, &Mixed)| match operand.as_value() {
            Some(value) => applied.add_input(value, at >= map.dims as usize),
            None => operand.constant_i64(ir).unwrap_or_default().into(),
        };
        let leaves: Vec<_> = operands.iter().enumerate().map(leaf).collect();
        applied.map.results = substitute(map, &leaves);
        applied
    }

    pub fn dims(&self) -> &[Value] {
        &self.operands[..self.map.dims as usize]
    }

    pub fn symbols(&self) -> &[Value] {
        &self.operands[self.map.dims as usize..]
    }

    /// The operand that a dimension or symbol stands for.
    pub fn operand_of(&self, leaf: &AffineExpr) -> Option<Value> {
        match *leaf {
            AffineExpr::Dim(position) => self.dims().get(position as usize).copied(),
            AffineExpr::Symbol(position) => self.symbols().get(position as usize).copied(),
            _ => None,
        }
    }

    /// The only result, if it is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [only] = &self.map.results[..] { only.as_const() } else { None }
    }

    pub fn with_results(&self, results: Vec<AffineExpr>) -> Applied {
        Applied { map: AffineMap { results, ..self.map }, operands: self.operands.clone() }
    }

    /// Adds a dimension or symbol, and returns the expression for it.
    pub fn add_input(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        if is_symbol {
            self.operands.push(value);
            self.map.symbols += 1;
            return AffineExpr::Symbol(self.map.symbols - 1);
        }
        self.operands.insert(self.map.dims as usize, value);
        self.map.dims += 1;
        AffineExpr::Dim(self.map.dims - 1)
    }

    /// Adds the inputs of another, and returns its results in terms of them.
    pub fn import(&mut self, other: &Applied) -> Vec<AffineExpr> {
        let inputs = other.operands.iter().enumerate();
        let leaves: Vec<_> = inputs.map(|(at, &value)| self.add_input(value, at >= other.map.dims as usize)).collect();
        substitute(&other.map, &leaves)
    }

    /// Whether each input occurs in a result.
    fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.operands.len()];
        let mut mark = |leaf: &AffineExpr| match *leaf {
            AffineExpr::Dim(position) => used[position as usize] = true,
            AffineExpr::Symbol(position) => used[(self.map.dims + position) as usize] = true,
            _ => {}
        };
        self.map.results.iter().for_each(|result| result.for_each_leaf(&mut mark));
        used
    }

    /// Rebuilds the inputs. `order` lists those that stay, and `leaf` says what each becomes.
    fn reorder(&mut self, order: impl Iterator<Item = usize>, mut leaf: impl FnMut(&mut Applied, usize) -> AffineExpr) {
        let (mut new, mut leaves) =
            (Applied::of(Vec::new(), &[], &[]), vec![AffineExpr::Const(0); self.operands.len()]);
        order.for_each(|at| leaves[at] = leaf(&mut new, at));
        new.map.results = substitute(&self.map, &leaves);
        *self = new;
    }

    /// Makes a symbol of what can be one, puts constants into the map, and drops unused and repeated operands.
    pub fn canonicalize(&mut self, ir: &Ir) {
        let (operands, dims, used) = (self.operands.clone(), self.map.dims as usize, self.used_inputs());
        let is_symbol =
            |at: usize| is_valid_symbol(ir, operands[at]) || (at >= dims && !is_valid_dim(ir, operands[at]));
        let kinds: Vec<_> = (0..operands.len()).map(is_symbol).collect();
        // What keeps its kind comes before what changes it.
        let mut order: Vec<_> = (0..operands.len()).filter(|&at| used[at]).collect();
        order.order_by_key(|&at| kinds[at] != (at >= dims));
        self.reorder(order.into_iter(), |new, at| {
            let (value, is_symbol) = (operands[at], kinds[at]);
            let earlier = if is_symbol { new.symbols() } else { new.dims() }.iter().position(|&other| other == value);
            match (value.constant_i64(ir).filter(|_| is_symbol), earlier) {
                (Some(constant), _) => constant.into(),
                (None, Some(at)) if is_symbol => AffineExpr::Symbol(at as u32),
                (None, Some(at)) => AffineExpr::Dim(at as u32),
                (None, None) => new.add_input(value, is_symbol),
            }
        });
    }

    /// Substitutes the maps of the `affine.apply` ops that define operands, then canonicalizes and simplifies.
    pub fn compose(&mut self, ir: &Ir) {
        // Bounds the steps, since a graph region may have a cycle.
        for _ in 0..LARGEST_EXPRESSION {
            let mut producers =
                self.operands.iter().enumerate().filter_map(|(at, v)| Some((at, v.defined_by(ir, &APPLY)?)));
            match producers.find_map(|(at, producer)| self.with_producer(ir, at, producer)) {
                Some(composed) => *self = composed,
                None => break,
            }
        }
        self.canonicalize(ir);
        self.map = simplify_map(&self.map);
    }

    fn with_producer(&self, ir: &Ir, replaced: usize, producer: Op) -> Option<Applied> {
        let mut inner = MapOp(producer).applied(ir);
        inner.canonicalize(ir);
        let (mut new, dims) = (Applied::of(Vec::new(), &[], &[]), self.map.dims as usize);
        let leaf = |(at, &value)| if at == replaced { AffineExpr::Const(0) } else { new.add_input(value, at >= dims) };
        let mut leaves: Vec<_> = self.operands.iter().enumerate().map(leaf).collect();
        leaves[replaced] = new.import(&inner).pop()?;
        new.map.results = substitute(&self.map, &leaves);
        new.map.results.iter().all(|e| e.size() <= LARGEST_EXPRESSION && e.depth() <= DEEPEST_EXPRESSION).then_some(new)
    }

    /// Composes until nothing changes, which also drops the operands that simplifying left unused.
    pub fn composed(mut self, ir: &Ir) -> Applied {
        self.compose(ir);
        self.canonicalize(ir);
        self
    }

    pub fn drop_repeated_results(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        self.map.results.retain(|result| seen.insert(result.clone()));
    }

    /// The value of each result that known operands decide.
    pub fn constant_results(&self, cx: &Context, known: Known) -> Vec<Option<i64>> {
        fn value(expr: &AffineExpr, leaf: &dyn Fn(usize, bool) -> Option<i64>) -> Option<i64> {
            match *expr {
                AffineExpr::Dim(position) => leaf(position as usize, false),
                AffineExpr::Symbol(position) => leaf(position as usize, true),
                AffineExpr::Const(constant) => Some(constant),
                AffineExpr::Binary(ref binary) => binary.op.apply(value(&binary.lhs, leaf)?, value(&binary.rhs, leaf)?),
            }
        }
        let leaf =
            |at: usize, is_symbol| (*known.get(if is_symbol { at + self.map.dims as usize } else { at })?)?.as_i64(cx);
        self.map.results.iter().map(|result| value(result, &leaf)).collect()
    }

    /// Describes an `affine.apply`, `affine.min` or `affine.max` of this.
    pub fn describe(&self, cx: &Context, def: &'static OpDef) -> NewOp {
        def.build().operands(&self.operands).prop("map", cx.map_attr(self.map.clone()))
    }

    /// Creates an `affine.apply` of the only result, as it is.
    pub fn apply(&self, rw: &mut Rewriter) -> Value {
        rw.value(self.describe(rw, &APPLY))
    }

    fn folded(mut self, rw: &mut Rewriter, def: &'static OpDef) -> Mixed {
        self.compose(rw);
        let op = rw.create(self.describe(rw, def));
        match rw.fold_with_constants(op) {
            Some(Fold::To(results)) => {
                rw.erase_op(op);
                results[0]
            }
            _ => op.value(rw).into(),
        }
    }

    /// The only result, composed: a constant or an operand if it comes to that, else a new `affine.apply`.
    pub fn folded_apply(self, rw: &mut Rewriter) -> Mixed {
        self.folded(rw, &APPLY)
    }

    pub fn folded_min(self, rw: &mut Rewriter) -> Mixed {
        self.folded(rw, &MIN)
    }

    pub fn folded_max(self, rw: &mut Rewriter) -> Mixed {
        self.folded(rw, &MAX)
    }

    /// Like [`Applied::folded_apply`], with an `arith.constant` for a constant.
    pub fn folded_value(self, rw: &mut Rewriter) -> Value {
        let folded = self.folded_apply(rw);
        arith::mixed_index(rw, folded)
    }
}

/// The results, with one expression in place of each dimension and then each symbol.
fn substitute(map: &AffineMap, leaves: &[AffineExpr]) -> Vec<AffineExpr> {
    let (dims, symbols) = leaves.split_at(leaves.len().min(map.dims as usize));
    map.results.iter().map(|result| result.replace(dims, symbols)).collect()
}
