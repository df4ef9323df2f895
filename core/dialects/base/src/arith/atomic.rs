//! The ways to combine two values that atomics and parallel reductions name.

use irpad_eval::{Compiler, Reg};
use irpad_ir::prelude::*;

use super::*;
use crate::Computes;

enumeration! {
    AtomicKind: EnumStorage::Int(Type::I64) => {
        AddF = 0 "addf", AddI = 1 "addi", AndI = 2 "andi", Assign = 3 "assign", MaximumF = 4 "maximumf",
        MaxNumF = 5 "maxnumf", MaxS = 6 "maxs", MaxU = 7 "maxu", MinimumF = 8 "minimumf", MinNumF = 9 "minnumf",
        MinS = 10 "mins", MinU = 11 "minu", MulF = 12 "mulf", MulI = 13 "muli", OrI = 14 "ori", XorI = 15 "xori",
    }
}

impl AtomicKind {
    /// The op that combines; `assign` has none.
    pub fn op(self) -> Option<&'static OpDef> {
        let ops = [
            &ADDF, &ADDI, &ANDI, &SELECT, &MAXIMUMF, &MAXNUMF, &MAXSI, &MAXUI, &MINIMUMF, &MINNUMF, &MINSI, &MINUI,
            &MULF, &MULI, &ORI, &XORI,
        ];
        Some(ops[self as usize]).filter(|_| self != AtomicKind::Assign)
    }

    pub fn applies_to(self, cx: &Context, ty: Type) -> bool {
        self.op().is_none_or(|def| {
            if std::ptr::eq(def.schema, FloatBinary::SCHEMA) { ty.is_float(cx) } else { ty.is_int(cx) }
        })
    }

    /// The value that changes nothing when it is combined with another.
    pub fn identity(self, cx: &Context, ty: Type) -> Option<Attr> {
        use AtomicKind::*;
        let float = |make: &dyn Fn(FloatFormat) -> Float| Some(cx.float_attr(make(ty.as_float(cx)?)));
        let int = |make: fn(u32) -> Int| Some(cx.wide_int_attr(ty, &make(ty.width(cx)?)));
        match self {
            AddF | AddI | MaxU | OrI | XorI => cx.number_attr(ty, 0),
            MulF | MulI => cx.number_attr(ty, 1),
            AndI | MinU => int(Int::all_ones),
            MaxS => int(Int::signed_min),
            MinS => int(Int::signed_max),
            MaximumF | MinimumF => float(&|format| Float::infinity(format, self == MaximumF)),
            MaxNumF => float(&|format| Float::nan(format).neg()),
            MinNumF => float(&Float::nan),
            Assign => None,
        }
    }

    /// Writes the code that combines an old value with a new one.
    pub fn compile(self, c: &mut Compiler, old: Reg, new: Reg) -> Result<Reg> {
        match self.op().and_then(|def| def.interface::<Computes>()) {
            Some(computes) => Ok(c.prim(computes.0, &[old, new])?),
            None => Ok(new),
        }
    }
}
