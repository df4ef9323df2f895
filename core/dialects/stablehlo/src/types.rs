//! The types that StableHLO works on, and when two of them are compatible.

use irpad_ir::prelude::*;
use irpad_quant::Quantized;

use crate::quantized;
use crate::shape::Ranked;

bitflags::bitflags! {
    /// Sorts of element. An element type has one; an op accepts several.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Class: u8 {
        const BOOL = 1;
        const SIGNED = 1 << 1;
        const UNSIGNED = 1 << 2;
        const FLOAT = 1 << 3;
        const COMPLEX = 1 << 4;
        const PER_TENSOR = 1 << 5;
        const PER_AXIS = 1 << 6;
        const INDEX = 1 << 7;
    }
}

impl Class {
    pub const INT: Class = Class::SIGNED.union(Class::UNSIGNED);
    pub const BITS: Class = Class::INT.union(Class::BOOL);
    pub const INEXACT: Class = Class::FLOAT.union(Class::COMPLEX);
    pub const NUMBER: Class = Class::INT.union(Class::INEXACT);
    pub const PLAIN: Class = Class::NUMBER.union(Class::BOOL);
    pub const QUANTIZED: Class = Class::PER_TENSOR.union(Class::PER_AXIS);

    /// With per-tensor quantized types, which stand in for floats.
    pub const fn or_quantized(self) -> Class {
        self.union(Class::PER_TENSOR)
    }

    /// The class of a type's elements; empty if StableHLO has no such elements.
    pub fn of(cx: &Context, ty: Type) -> Class {
        match *ty.element(cx).kind(cx) {
            TypeKind::Int { width: 1, sign: Signedness::Signless } => Class::BOOL,
            TypeKind::Int { width: 2 | 4 | 8 | 16 | 32 | 64, sign: Signedness::Signless } => Class::SIGNED,
            TypeKind::Int { width: 2 | 4 | 8 | 16 | 32 | 64, sign: Signedness::Unsigned } => Class::UNSIGNED,
            TypeKind::Index => Class::INDEX,
            TypeKind::Float(format) if matches!(format.width(), 0..=16 | 32 | 64) => Class::FLOAT,
            TypeKind::Complex(Type::F32 | Type::F64) => Class::COMPLEX,
            _ => quantized::class(cx, ty),
        }
    }

    pub fn holds(self, cx: &Context, ty: Type) -> bool {
        self.intersects(Class::of(cx, ty))
    }

    /// Checks the elements of an operand.
    pub fn check(self, cx: &Context, ty: Type) -> Result {
        const WORDS: [&str; 8] = [
            "boolean",
            "signed integer",
            "unsigned integer",
            "float",
            "complex",
            "per-tensor quantized",
            "per-axis quantized",
            "index",
        ];
        let words = || self.iter().map(|class| WORDS[class.bits().ilog2() as usize]).collect::<Vec<_>>().join(" or ");
        ensure!(self.holds(cx, ty), "needs {} elements, not {}", words(), ty.element(cx).show(cx));
        Ok(())
    }
}

/// Declares rules for ranked tensors, by the classes of their elements and a test of their shape.
macro_rules! tensor_rules {
    ($($name:ident: $what:literal, $classes:expr, ($($shape:tt)+);)+) => {$(
        #[doc = $what]
        pub const $name: Rule = Rule::Test($what, |cx, ty| {
            ty.is_tensor(cx) && ty.shape(cx).is_some_and(|shape| matches!(shape, $($shape)+)) && $classes.holds(cx, ty)
        });
    )+};
}

tensor_rules! {
    VALUES: "a ranked tensor of booleans, numbers or per-tensor quantized numbers", Class::PLAIN.or_quantized(), (_);
    ANY_VALUES: "a ranked tensor of booleans, numbers or quantized numbers", Class::INDEX.complement(), (_);
    SCALAR: "a tensor of rank 0", Class::PLAIN.or_quantized(), ([]);
    INTEGERS: "a ranked tensor of integers", Class::INT, (_);
    INTEGER: "an integer tensor of rank 0", Class::INT, ([]);
    PREDICATES: "a ranked tensor of i1", Class::BOOL, (_);
    REALS: "a ranked tensor of floats or per-tensor quantized numbers", Class::FLOAT.or_quantized(), (_);
    FEATURES: "a tensor of rank 1 of floats or per-tensor quantized numbers", Class::FLOAT.or_quantized(), ([_]);
    INEXACT: "a ranked tensor of float, complex or per-tensor quantized numbers", Class::INEXACT.or_quantized(), (_);
    EXTENTS: "a statically shaped tensor of rank 1 of integers or indices", Class::INT | Class::INDEX, (&[n] if n >= 0);
    INDEX_LIST: "a tensor of rank 1 of integers or indices", Class::INT | Class::INDEX, ([_]);
    PAIRS: "a tensor of rank 2 of integers or indices", Class::INT | Class::INDEX, ([_, _]);
}

pub const PREDICATE: Rule = Rule::Built(|cx| cx.tensor_type(&[], Type::I1));
pub const SCALAR_I32: Rule = Rule::Built(|cx| cx.tensor_type(&[], Type::I32));
pub const TOKEN: Rule = Rule::Item(&TOKEN_TYPE);
pub const FUTURE: Rule = Rule::Item(&FUTURE_TYPE);
pub const BUFFER: Rule = RANKED_MEMREF;
pub const TUPLE: Rule = Rule::Test("a tuple of tensors, tokens and tuples", |cx, ty| {
    ty.as_tuple(cx).is_some_and(|fields| fields.iter().all(|&field| CARRIED.accepts(cx, field)))
});
/// What control flow and tuples can hand on.
pub const CARRIED: Rule = Rule::OneOf(&[ANY_VALUES, TOKEN, TUPLE, BUFFER, FUTURE]);
pub const VALUES_OR_TOKEN: Rule = Rule::OneOf(&[ANY_VALUES, TOKEN]);

pub static TOKEN_TYPE: ItemDef = ItemDef::new("stablehlo.token", ItemBody::None);

/// The results of an asynchronous op, which are not there yet.
pub static FUTURE_TYPE: ItemDef = ItemDef::new(
    "stablehlo.future",
    ItemBody::Custom(
        |p| p.list("<>", |p| Ok(p.cx.type_attr(p.ty()?))),
        |p, types| _ = p.text("<").separated(types, |p, &ty| p.attr(ty)).text(">"),
    ),
)
.verify(|cx, item| {
    let mut types = item.params.iter().filter_map(|param| param.as_type(cx));
    let other = types.find(|&ty| !ty.is_tensor(cx));
    other.map_or(Ok(()), |other| Err(error!("a future holds tensors, not {}", other.show(cx))))
});

/// The types that a future holds.
pub fn awaited(cx: &Context, future: Type) -> Types {
    future.params(cx, &FUTURE_TYPE).unwrap_or_default().iter().filter_map(|param| param.as_type(cx)).collect()
}

/// The type of each part of a complex element; any other element is its own.
pub fn real_part(cx: &Context, element: Type) -> Type {
    element.as_complex(cx).unwrap_or(element)
}

/// The bits that an element takes.
pub fn bit_width(cx: &Context, element: Type) -> u32 {
    match element.as_complex(cx) {
        Some(part) => 2 * bit_width(cx, part),
        None => element.width(cx).or_else(|| Some(Quantized::of(cx, element)?.storage?.width)).unwrap_or(0),
    }
}

/// Whether the elements are equal, but for the scales and zero points of quantized ones.
pub fn compatible_elements(cx: &Context, a: Type, b: Type) -> bool {
    let baseline = |ty| Quantized::of(cx, ty).map(|q| (q.storage, q.expressed, q.is_per_tensor()));
    a.element(cx) == b.element(cx) || baseline(a).is_some_and(|a| Some(a) == baseline(b))
}

/// Whether some tensor has the extents of both, and is within their bounds.
pub fn compatible_shapes(cx: &Context, a: Type, b: Type) -> bool {
    match (a.shape(cx), b.shape(cx)) {
        (Some(_), Some(_)) => Ranked::new(cx, a).meet(Ranked::new(cx, b)).is_some(),
        _ => a.is_shaped(cx) == b.is_shaped(cx),
    }
}

/// Whether a value could have both types.
pub fn compatible(cx: &Context, a: Type, b: Type) -> bool {
    a == b
        || match (a.as_tuple(cx), b.as_tuple(cx)) {
            (Some(a), Some(b)) => all_compatible(cx, a, b),
            _ => a.is_tensor(cx) && b.is_tensor(cx) && compatible_elements(cx, a, b) && compatible_shapes(cx, a, b),
        }
}

pub fn all_compatible(cx: &Context, a: &[Type], b: &[Type]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible(cx, a, b))
}

/// Whether a reduction may accumulate `from` in `to`. Any float may stand for any other.
pub(crate) fn is_promotable(cx: &Context, from: Type, to: Type) -> bool {
    let (from, to) = (from.element(cx), to.element(cx));
    let expressed = |ty| Quantized::of(cx, ty).map(|quantized| quantized.expressed);
    let is_alike = (from.is_int(cx) && to.is_int(cx))
        || (from.is_complex(cx) && to.is_complex(cx))
        || expressed(from).is_some_and(|from| Some(from) == expressed(to));
    (from.is_float(cx) && to.is_float(cx)) || (is_alike && bit_width(cx, from) <= bit_width(cx, to))
}
