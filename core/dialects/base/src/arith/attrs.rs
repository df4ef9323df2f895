//! Predicates and flags.

use irpad_ir::prelude::*;

flags! {
    /// What float arithmetic may assume and change.
    FastMath: EnumStorage::Angled("arith.fastmath"), "," => {
        NONE = 0 "none", FAST = 127 "fast", REASSOC = 1 "reassoc", NO_NAN = 2 "nnan", NO_INFINITY = 4 "ninf",
        NO_SIGNED_ZERO = 8 "nsz", RECIPROCAL = 16 "arcp", CONTRACT = 32 "contract", APPROXIMATE = 64 "afn",
    }
    /// The kinds of wrapping that give poison.
    Overflow: EnumStorage::Angled("arith.overflow"), ", " => { NONE = 0 "none", SIGNED = 1 "nsw", UNSIGNED = 2 "nuw" }
}

enumeration! {
    IntPredicate: EnumStorage::Int(Type::I64) => {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
    /// An ordered predicate is false of a NaN, and an unordered one is true.
    FloatPredicate: EnumStorage::Int(Type::I64) => {
        False = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole", One = 6 "one",
        Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge", Ult = 11 "ult", Ule = 12 "ule", Une = 13 "une",
        Uno = 14 "uno", True = 15 "true",
    }
    RoundingMode: EnumStorage::Int(Type::I32) => {
        NearestEven = 0 "to_nearest_even", Downward = 1 "downward", Upward = 2 "upward", TowardZero = 3 "toward_zero",
        NearestAway = 4 "to_nearest_away",
    }
}

impl IntPredicate {
    /// The predicate that holds when this one does not.
    pub fn negated(self) -> IntPredicate {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that holds of the operands the other way round.
    pub fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}
