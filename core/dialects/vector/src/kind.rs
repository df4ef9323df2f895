//! How reductions and contractions combine elements.

use irpad_eval::exec::Scalar;
use irpad_eval::{Compiler, Elem, Prim, Reg, Sign, Tensor};
use irpad_ir::prelude::*;

enumeration! {
    Kind: EnumStorage::Angled("vector.kind") => {
        Add = 0 "add", Mul = 1 "mul", MinUI = 2 "minui", MinSI = 3 "minsi", MinNumF = 4 "minnumf", MaxUI = 5 "maxui",
        MaxSI = 6 "maxsi", MaxNumF = 7 "maxnumf", And = 8 "and", Or = 9 "or", Xor = 10 "xor",
        MinimumF = 11 "minimumf", MaximumF = 12 "maximumf",
    }
}

impl Kind {
    pub fn check(self, cx: &Context, element: Type) -> Result {
        let fits = match self {
            Kind::Add | Kind::Mul => element.is_int_or_index(cx) || element.is_float(cx),
            Kind::MinNumF | Kind::MaxNumF | Kind::MinimumF | Kind::MaximumF => element.is_float(cx),
            _ => element.is_int_or_index(cx),
        };
        ensure!(fits, "cannot combine elements of {} with <{}>", element.show(cx), self.word());
        Ok(())
    }

    pub fn prim(self) -> Prim {
        match self {
            Kind::Add => Prim::Add,
            Kind::Mul => Prim::Mul,
            Kind::MinUI => Prim::Min(Sign::Unsigned),
            Kind::MaxUI => Prim::Max(Sign::Unsigned),
            Kind::MinSI | Kind::MinimumF => Prim::Min(Sign::Signed),
            Kind::MaxSI | Kind::MaximumF => Prim::Max(Sign::Signed),
            Kind::MinNumF => Prim::MinNum,
            Kind::MaxNumF => Prim::MaxNum,
            Kind::And => Prim::And,
            Kind::Or => Prim::Or,
            Kind::Xor => Prim::Xor,
        }
    }

    /// The element that changes no other.
    pub fn neutral(self, c: &mut Compiler, elem: Elem) -> Reg {
        match (self, elem) {
            (Kind::MinSI, Elem::Int(width)) => c.constant(Tensor::from(Scalar::from(Int::signed_max(width)))),
            (Kind::MaxSI, Elem::Int(width)) => c.constant(Tensor::from(Scalar::from(Int::signed_min(width)))),
            (Kind::MinUI | Kind::And, _) => c.int(elem, -1),
            (Kind::Mul, _) => c.int(elem, 1),
            (Kind::MinNumF | Kind::MaxNumF, _) => c.float(elem, f64::NAN),
            (Kind::MinimumF, _) => c.float(elem, f64::INFINITY),
            (Kind::MaximumF, _) => c.float(elem, f64::NEG_INFINITY),
            _ => c.float(elem, -0.),
        }
    }
}
