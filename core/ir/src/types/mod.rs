//! Types: the builtin ones, and those of dialects as data.

mod check;
mod shaped;

pub use shaped::{compatible_extents, compatible_shapes, element_count, show_shape};

use crate::attrs::Part;
use crate::prelude::*;

handle! {
    /// An interned type. Equal types are equal handles.
    Type
}

/// The extent, stride or offset that is written `?`.
pub const DYNAMIC: i64 = i64::MIN;

pub type Dims = SmallVec<[i64; 4]>;
pub type Types = SmallVec<[Type; 4]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TypeKind {
    Int {
        width: u32,
        sign: Signedness,
    },
    Index,
    Float(FloatFormat),
    None,
    Complex(Type),
    Tuple(Types),
    Function {
        inputs: Types,
        results: Types,
    },
    /// `scalable` has one entry for each dimension.
    Vector {
        shape: Dims,
        scalable: SmallVec<[bool; 8]>,
        element: Type,
    },
    /// Unranked when it has no shape.
    Tensor {
        shape: Option<Dims>,
        element: Type,
        encoding: Option<Attr>,
    },
    /// An identity layout and the default memory space are `None`.
    MemRef {
        shape: Option<Dims>,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    Dialect(Item),
    /// A type of an unknown dialect, kept as text.
    Opaque {
        dialect: Name,
        data: Name,
    },
}

impl TypeKind {
    /// Visits the types and attributes directly inside, in the order that they are printed.
    pub fn for_each_part(&self, visit: &mut dyn FnMut(Part)) {
        match self {
            TypeKind::Int { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::None | TypeKind::Opaque { .. } => {}
            TypeKind::Complex(element) | TypeKind::Vector { shape: _, scalable: _, element } => {
                visit(Part::Type(*element))
            }
            TypeKind::Tuple(types) => types.iter().for_each(|&ty| visit(Part::Type(ty))),
            TypeKind::Function { inputs, results } => {
                inputs.iter().chain(results).for_each(|&ty| visit(Part::Type(ty)))
            }
            TypeKind::Tensor { shape: _, element, encoding } => {
                visit(Part::Type(*element));
                encoding.iter().for_each(|&attr| visit(Part::Attr(attr)));
            }
            TypeKind::MemRef { shape: _, element, layout, space } => {
                visit(Part::Type(*element));
                layout.iter().chain(space).for_each(|&attr| visit(Part::Attr(attr)));
            }
            TypeKind::Dialect(item) => item.params.iter().for_each(|&attr| visit(Part::Attr(attr))),
        }
    }
}

impl Type {
    pub const I1: Type = Type::new(0);
    pub const I8: Type = Type::new(1);
    pub const I16: Type = Type::new(2);
    pub const I32: Type = Type::new(3);
    pub const I64: Type = Type::new(4);
    pub const F16: Type = Type::new(5);
    pub const BF16: Type = Type::new(6);
    pub const F32: Type = Type::new(7);
    pub const F64: Type = Type::new(8);
    pub const INDEX: Type = Type::new(9);
    pub const NONE: Type = Type::new(10);

    /// Interns the constants above, in their order.
    pub(crate) fn intern_constants(cx: &Context) {
        let ints = [1, 8, 16, 32, 64].map(|width| TypeKind::Int { width, sign: Signedness::Signless });
        let floats = [FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32, FloatFormat::F64].map(TypeKind::Float);
        for kind in ints.into_iter().chain(floats).chain([TypeKind::Index, TypeKind::None]) {
            cx.ty(kind);
        }
    }

    #[inline]
    pub fn kind(self, cx: &Context) -> &TypeKind {
        cx.types.get(self.index())
    }

    /// The width and signedness of an integer type, which `index` is not.
    pub fn as_int(self, cx: &Context) -> Option<(u32, Signedness)> {
        match *self.kind(cx) {
            TypeKind::Int { width, sign } => Some((width, sign)),
            _ => None,
        }
    }

    pub fn as_float(self, cx: &Context) -> Option<FloatFormat> {
        match *self.kind(cx) {
            TypeKind::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The type of each part of a complex number.
    pub fn as_complex(self, cx: &Context) -> Option<Type> {
        match *self.kind(cx) {
            TypeKind::Complex(part) => Some(part),
            _ => None,
        }
    }

    pub fn as_tuple(self, cx: &Context) -> Option<&[Type]> {
        match self.kind(cx) {
            TypeKind::Tuple(types) => Some(types),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn as_function(self, cx: &Context) -> Option<(&[Type], &[Type])> {
        match self.kind(cx) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The parameters, if this is the dialect type that `def` defines.
    pub fn params<'c>(self, cx: &'c Context, def: &ItemDef) -> Option<&'c [Attr]> {
        match self.kind(cx) {
            TypeKind::Dialect(item) if item.def == def => Some(&item.params),
            _ => None,
        }
    }

    pub fn is(self, cx: &Context, def: &ItemDef) -> bool {
        self.params(cx, def).is_some()
    }

    pub fn is_int(self, cx: &Context) -> bool {
        self.as_int(cx).is_some()
    }

    pub fn is_signless(self, cx: &Context) -> bool {
        matches!(self.as_int(cx), Some((_, Signedness::Signless)))
    }

    pub fn is_unsigned(self, cx: &Context) -> bool {
        matches!(self.as_int(cx), Some((_, Signedness::Unsigned)))
    }

    pub fn is_int_or_index(self, cx: &Context) -> bool {
        self == Type::INDEX || self.is_int(cx)
    }

    pub fn is_float(self, cx: &Context) -> bool {
        self.as_float(cx).is_some()
    }

    pub fn is_complex(self, cx: &Context) -> bool {
        self.as_complex(cx).is_some()
    }

    /// The bits of an integer, a float, or an `index`, which has 64.
    pub fn width(self, cx: &Context) -> Option<u32> {
        match *self.kind(cx) {
            TypeKind::Int { width, .. } => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }
}

/// `(i32, f32)`, for messages.
pub fn show_types(cx: &Context, types: &[Type]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = types.iter().take(SHOWN).map(|ty| ty.show(cx)).collect();
    format!("({}{})", shown.join(", "), if types.len() > SHOWN { ", ..." } else { "" })
}

impl Context {
    /// Interns a type that the caller knows to be well formed. [`Context::checked_type`] is for the others.
    pub fn ty(&self, kind: TypeKind) -> Type {
        Type::new(self.types.intern(kind, |kind| self.measure(|visit| kind.for_each_part(visit))))
    }

    /// A signless integer type.
    pub fn int_type(&self, width: u32) -> Type {
        self.ty(TypeKind::Int { width, sign: Signedness::Signless })
    }

    pub fn float_type(&self, format: FloatFormat) -> Type {
        self.ty(TypeKind::Float(format))
    }

    pub fn complex_type(&self, part: Type) -> Type {
        self.ty(TypeKind::Complex(part))
    }

    pub fn tuple_type(&self, types: &[Type]) -> Type {
        self.ty(TypeKind::Tuple(types.into()))
    }

    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.ty(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    pub fn tensor_type(&self, shape: &[i64], element: Type) -> Type {
        self.ty(TypeKind::Tensor { shape: Some(shape.into()), element, encoding: None })
    }

    pub fn unranked_tensor_type(&self, element: Type) -> Type {
        self.ty(TypeKind::Tensor { shape: None, element, encoding: None })
    }

    /// A vector type with no scalable dimension.
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        self.ty(TypeKind::Vector { shape: shape.into(), scalable: SmallVec::from_elem(false, shape.len()), element })
    }

    /// A memref type in canonical form: an identity layout and memory space 0 are dropped.
    pub fn memref_type(&self, shape: Option<&[i64]>, element: Type, layout: Option<Attr>, space: Option<Attr>) -> Type {
        let layout = layout.filter(|layout| !layout.as_map(self).is_some_and(AffineMap::is_identity));
        let space = space.filter(|space| !space.as_int(self).is_some_and(Int::is_zero));
        self.ty(TypeKind::MemRef { shape: shape.map(Dims::from), element, layout, space })
    }

    pub fn dialect_type(&self, def: &'static ItemDef, params: &[Attr]) -> Type {
        self.ty(TypeKind::Dialect(Item { def, params: params.into() }))
    }
}
