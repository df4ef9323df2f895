//! Runs a lowering over each op once, in order.
//!
//! As in upstream's dialect conversion, an op is folded if it can be, and replacements take effect only at the end: a
//! fold or a lowering still sees the TOSA constants behind its operands.

use irpad_ir::builtin::CONVERSION_CAST;
use irpad_ir::prelude::*;
use irpad_tensor::mixed::Values;
use irpad_tensor::tensor;
use rustc_hash::FxHashMap;

/// Writes what stands for an op before it, and returns the values of its results.
pub type Lower = fn(&mut Lowering, Op) -> Result<Values>;

/// What a pass does with an op.
#[derive(Clone, Copy)]
pub enum Treatment {
    Keep,
    /// Folds it if it can, and otherwise keeps it.
    Fold,
    /// Folds it if it can, and otherwise lowers it.
    Lower(Lower),
}

/// The treatment of the ops that `table` lists.
pub fn look_up(table: &[(&OpDef, Lower)], def: &OpDef) -> Option<Treatment> {
    table.iter().find(|entry| entry.0 == def).map(|entry| Treatment::Lower(entry.1))
}

/// Keeps the ops of these dialects, and folds the others.
pub fn fold_unless_in(dialects: &[&str], def: &OpDef) -> Treatment {
    if def.name.split_once('.').is_some_and(|name| dialects.contains(&name.0)) {
        Treatment::Keep
    } else {
        Treatment::Fold
    }
}

pub struct Lowering<'r, 'i> {
    pub rw: &'r mut Rewriter<'i>,
    pub options: &'r PassOptions,
    replaced: Vec<Op>,
    replacements: FxHashMap<Value, Value>,
    /// The casts of unsigned values to signless ones.
    signless: FxHashMap<Value, Value>,
}

pub fn run(root: Op, rw: &mut Rewriter, options: &PassOptions, treat: &dyn Fn(&OpDef) -> Treatment) -> Result {
    let ops: Vec<Op> = root.pre_order(rw).skip(1).collect();
    let (replacements, signless) = Default::default();
    let mut lowering = Lowering { rw, options, replaced: Vec::new(), replacements, signless };
    for op in ops {
        lowering.visit(op, treat).map_err(|error| op.blame(lowering.rw, error))?;
    }
    lowering.commit();
    Ok(())
}

/// The same type with signless integers for unsigned ones, which arith and linalg do not take.
pub fn signless(cx: &Context, ty: Type) -> Type {
    match ty.element(cx).as_int(cx) {
        Some((width, Signedness::Unsigned)) => ty.with_element(cx, cx.int_type(width)),
        _ => ty,
    }
}

/// The same bits as another type.
pub fn reinterpret(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { rw.value(CONVERSION_CAST.build().operand(value).result(ty)) }
}

fn reinterpret_at_definition(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    rw.aside(|rw| {
        match value.defining_op(rw) {
            Some(op) => rw.go_after(op),
            None => value.block(rw).into_iter().for_each(|block| rw.go_to_start(block)),
        }
        reinterpret(rw, value, ty)
    })
}

impl Lowering<'_, '_> {
    fn visit(&mut self, op: Op, treat: &dyn Fn(&OpDef) -> Treatment) -> Result {
        let treatment = treat(op.def(self.rw));
        if matches!(treatment, Treatment::Keep) || op.is_erased(self.rw) {
            return Ok(());
        }
        self.rw.focus(op);
        let values = match (self.fold(op, treat)?, treatment) {
            (Some(values), _) => values,
            (None, Treatment::Lower(lower)) => lower(self, op)?,
            (None, _) => return Ok(()),
        };
        self.rw.check()?;
        for (result, value) in op.results(self.rw).to_vec().into_iter().zip(values) {
            let (given, declared) = (value.ty(self.rw), result.ty(self.rw));
            let ty = declared.with_element(self.rw, given.element(self.rw));
            ensure!(
                given.is_compatible(self.rw, ty),
                "declares {}, but computes {}",
                declared.show(self.rw),
                given.show(self.rw)
            );
            let cast = tensor::CAST.build().operand(value).result(ty);
            self.replacements.insert(result, if given == ty { value } else { self.rw.folded_value(cast) });
        }
        self.replaced.push(op);
        Ok(())
    }

    /// What an op folds to, unless that needs a constant which the pass neither keeps nor lowers.
    fn fold(&mut self, op: Op, treat: &dyn Fn(&OpDef) -> Treatment) -> Result<Option<Values>> {
        if op.def(self.rw).constant.is_some() {
            return Ok(None);
        }
        let mut folds = std::iter::from_fn(|| self.rw.fold_with_constants(op)).take(MOST_FOLDS);
        let Some(Fold::To(folded)) = folds.find(|fold| *fold != Fold::InPlace) else { return Ok(None) };
        let Some(values) = self.rw.materialize_fold(op, &folded) else { return Ok(None) };
        let is_new = |entry: &(&Value, &Mixed)| entry.1.as_value().is_none();
        let constants: Vec<Op> =
            values.iter().zip(&folded).filter(is_new).filter_map(|entry| entry.0.defining_op(self.rw)).collect();
        if constants.iter().any(|constant| matches!(treat(constant.def(self.rw)), Treatment::Fold)) {
            constants.into_iter().for_each(|constant| self.rw.erase_op(constant));
            return Ok(None);
        }
        constants.into_iter().try_for_each(|constant| self.visit(constant, treat))?;
        Ok(Some(values.into_iter().map(|value| self.latest(value)).collect()))
    }

    /// What stands for a value.
    pub fn latest(&self, value: Value) -> Value {
        self.replacements.get(&value).copied().unwrap_or(value)
    }

    /// What stands for an operand, with signless integers.
    pub fn operand(&mut self, op: Op, position: usize) -> Value {
        let value = self.latest(op.operand(self.rw, position));
        let ty = signless(self.rw, value.ty(self.rw));
        if ty == value.ty(self.rw) {
            return value;
        }
        *self.signless.entry(value).or_insert_with(|| reinterpret_at_definition(self.rw, value, ty))
    }

    /// As [`operand`](Self::operand), for one that must have a rank.
    pub fn ranked(&mut self, op: Op, position: usize) -> Result<Value> {
        shape(self.rw, op.operand(self.rw, position))?;
        Ok(self.operand(op, position))
    }

    /// Erases a constant along with the op that is being lowered, if nothing else uses it.
    pub fn discard(&mut self, constant: Value) {
        self.replaced.extend(constant.defining_op(self.rw).filter(|_| constant.has_one_use(self.rw)));
    }

    fn commit(self) {
        let rw = self.rw;
        for &op in &self.replaced {
            (0..op.operands(rw).len()).for_each(|position| {
                // The old ops must not count as users, or each unsigned value would get a cast back.
                if let Some(&new) = self.replacements.get(&op.operand(rw, position)) {
                    rw.set_operand(op, position, new);
                }
            });
        }
        for &op in &self.replaced {
            for old in op.results(rw).to_vec() {
                if let Some(&new) = self.replacements.get(&old).filter(|_| !old.is_unused(rw)) {
                    rw.set_loc(op.loc(rw));
                    let new = reinterpret_at_definition(rw, new, old.ty(rw));
                    rw.replace_uses(old, new);
                }
            }
        }
        self.replaced.into_iter().rev().for_each(|op| {
            if !op.is_erased(rw) {
                rw.erase_op(op);
            }
        });
    }
}

/// How often one op may fold in place. A longer chain of reshapes is just lowered as it is.
const MOST_FOLDS: usize = 16;

/// The extents of a value, which must have a rank.
pub fn shape(ir: &Ir, value: Value) -> Result<Dims> {
    let ty = value.ty(ir);
    let unranked = || error!("cannot be lowered with the unranked type {}", ty.show(ir));
    ty.shape(ir).map(Dims::from).ok_or_else(|| unranked().note("--tosa-infer-shapes may give it a rank"))
}

/// The signless integer or float type of a value's elements.
pub fn element(ir: &Ir, value: Value) -> Result<Type> {
    let element = value.ty(ir).element(ir);
    let is_plain = element.is_float(ir) || element.as_int(ir).is_some_and(|int| (1..=64).contains(&int.0));
    ensure!(is_plain, "cannot be lowered with elements of {}", element.show(ir));
    Ok(signless(ir, element))
}

/// The extents of a shape operand, which must be a constant.
pub fn extents(ir: &Ir, op: Op, position: usize) -> Result<Dims> {
    let name = op.def(ir).schema.operands[position].name;
    let extents = irpad_tosa::constants::extents(ir, op.operand(ir, position));
    extents.ok_or_else(|| error!("can be lowered only if its '{name}' is a 'tosa.const_shape'"))
}

/// Whether the elements of a value are unsigned integers.
pub fn is_unsigned(ir: &Ir, value: Value) -> bool {
    value.ty(ir).element(ir).is_unsigned(ir)
}
