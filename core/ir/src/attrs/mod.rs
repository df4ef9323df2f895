//! Attributes: the builtin ones, and those of dialects as data.

mod dense;
mod location;
mod resources;

pub use dense::{Dense, element_bytes, packed_bytes};
pub use location::{FileRange, Loc, LocKind};
pub use resources::{Blob, ExternalGroup, ExternalValue, Resources};

use crate::intern::Extent;
use crate::prelude::*;

handle! {
    /// An interned attribute. Equal attributes are equal handles.
    Attr
}

pub type NamedAttr = (Name, Attr);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AttrKind {
    Unit,
    /// An integer, index or boolean, as wide as its type.
    Int(Type, Int),
    Float(Type, Float),
    String(Name, Option<Type>),
    Type(Type),
    Array(Box<[Attr]>),
    /// Sorted by name.
    Dict(Box<[NamedAttr]>),
    /// `@a::@b`: one name or more.
    Symbol(SmallVec<[Name; 2]>),
    /// `array<i64: 1, 2>`, stored as [`Dense`] data is.
    DenseArray {
        element: Type,
        data: Buffer,
    },
    Dense(Dense),
    /// One string for a splat, else one for each element.
    DenseStrings {
        ty: Type,
        strings: Box<[Name]>,
    },
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    /// `dense_resource<key>`. Its data is in [`Resources`], if the file had it.
    Resource {
        ty: Type,
        key: Name,
    },
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    Strided {
        strides: Dims,
        offset: i64,
    },
    Distinct {
        id: u32,
        value: Attr,
    },
    Loc(LocKind),
    Dialect(Item),
    /// An attribute of an unknown dialect, kept as text.
    Opaque {
        dialect: Name,
        data: Name,
        ty: Option<Type>,
    },
}

/// A type or attribute inside another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Part {
    Type(Type),
    Attr(Attr),
}

impl Part {
    pub fn for_each_part(self, cx: &Context, visit: &mut dyn FnMut(Part)) {
        match self {
            Part::Type(ty) => ty.kind(cx).for_each_part(visit),
            Part::Attr(attr) => attr.kind(cx).for_each_part(visit),
        }
    }

    pub(crate) fn extent(self, cx: &Context) -> Extent {
        match self {
            Part::Type(ty) => cx.types.extent(ty.index()),
            Part::Attr(attr) => cx.attrs.extent(attr.index()),
        }
    }

    /// Refuses what is too deep or too large to walk as a tree.
    pub fn check_limits(self, cx: &Context) -> Result {
        let (extent, Limits { nesting, attribute_parts, .. }) = (self.extent(cx), &cx.limits);
        ensure!(extent.depth <= *nesting, "this is nested deeper than the limit of {nesting} levels");
        ensure!(extent.parts <= *attribute_parts, "written out, this passes the limit of {attribute_parts} parts");
        Ok(())
    }
}

impl AttrKind {
    /// Visits the types and attributes directly inside, in the order that they are printed.
    pub fn for_each_part(&self, visit: &mut dyn FnMut(Part)) {
        use AttrKind::*;
        match self {
            Unit | Symbol(_) | AffineMap(_) | IntegerSet(_) | Strided { .. } => {}
            Int(ty, _) | Float(ty, _) | Type(ty) | DenseArray { element: ty, .. } => visit(Part::Type(*ty)),
            DenseStrings { ty, .. } | Sparse { ty, .. } | Resource { ty, .. } => visit(Part::Type(*ty)),
            Dense(dense) => visit(Part::Type(dense.ty())),
            String(_, ty) | Opaque { ty, .. } => ty.iter().for_each(|&ty| visit(Part::Type(ty))),
            Array(items) => items.iter().for_each(|&item| visit(Part::Attr(item))),
            Dict(entries) => entries.iter().for_each(|&(_, value)| visit(Part::Attr(value))),
            Distinct { id: _, value } => visit(Part::Attr(*value)),
            Loc(loc) => loc.for_each_part(visit),
            Dialect(item) => item.params.iter().for_each(|&param| visit(Part::Attr(param))),
        }
    }
}

/// Declares a method that returns the payload of one kind of attribute.
macro_rules! payload {
    ($(#[$doc:meta])* $method:ident($cx:ident) -> $result:ty, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $(#[$doc])*
        pub fn $method(self, $cx: &Context) -> Option<$result> {
            match self.kind($cx) {
                $pattern $(if $guard)? => Some($value),
                _ => None,
            }
        }
    };
}

impl Attr {
    pub const UNIT: Attr = Attr::new(0);
    pub const FALSE: Attr = Attr::new(1);
    pub const TRUE: Attr = Attr::new(2);
    pub const EMPTY_DICT: Attr = Attr::new(3);
    pub const UNKNOWN_LOC: Attr = Attr::new(4);

    /// Interns the constants above, in their order.
    pub(crate) fn intern_constants(cx: &Context) {
        cx.attr(AttrKind::Unit);
        cx.int_attr(Type::I1, 0);
        cx.int_attr(Type::I1, 1);
        cx.attr(AttrKind::Dict(Box::default()));
        cx.attr(AttrKind::Loc(LocKind::Unknown));
    }

    pub const fn bool(value: bool) -> Attr {
        if value { Attr::TRUE } else { Attr::FALSE }
    }

    #[inline]
    pub fn kind(self, cx: &Context) -> &AttrKind {
        cx.attrs.get(self.index())
    }

    /// The type of a typed attribute.
    pub fn ty(self, cx: &Context) -> Option<Type> {
        use AttrKind::*;
        match self.kind(cx) {
            Int(ty, _) | Float(ty, _) | DenseStrings { ty, .. } | Sparse { ty, .. } | Resource { ty, .. } => Some(*ty),
            Dense(dense) => Some(dense.ty()),
            String(_, ty) | Opaque { ty, .. } => Some(ty.unwrap_or(self::Type::NONE)),
            Dialect(item) => item.def.type_of.map(|type_of| type_of(cx, &item.params)),
            _ => None,
        }
    }

    payload!(as_int(cx) -> &Int, AttrKind::Int(_, value) => value);
    payload!(as_float(cx) -> Float, AttrKind::Float(_, value) => *value);
    payload!(as_name(cx) -> Name, AttrKind::String(name, _) => *name);
    payload!(as_str(cx) -> &str, AttrKind::String(name, _) => name.as_str(cx));
    payload!(as_type(cx) -> Type, AttrKind::Type(ty) => *ty);
    payload!(as_array(cx) -> &[Attr], AttrKind::Array(items) => items);
    payload!(as_dict(cx) -> &[NamedAttr], AttrKind::Dict(entries) => entries);
    payload!(as_symbol(cx) -> &[Name], AttrKind::Symbol(path) => path);
    payload!(as_flat_symbol(cx) -> Name, AttrKind::Symbol(path) if path.len() == 1 => path[0]);
    payload!(as_dense(cx) -> &Dense, AttrKind::Dense(dense) => dense);
    payload!(as_map(cx) -> &AffineMap, AttrKind::AffineMap(map) => map);
    payload!(as_set(cx) -> &IntegerSet, AttrKind::IntegerSet(set) => set);
    payload!(as_loc(cx) -> &LocKind, AttrKind::Loc(loc) => loc);
    payload! {
        /// The elements of an `array<i64: ...>`.
        as_i64_array(cx) -> &[i64], AttrKind::DenseArray { element: Type::I64, data } => lanes(data)
    }
    payload! {
        /// The elements of an `array<i32: ...>`.
        as_i32_array(cx) -> &[i32], AttrKind::DenseArray { element: Type::I32, data } => lanes(data)
    }
    payload! {
        /// The elements of an `array<i1: ...>`, each 0 or 1.
        as_bool_array(cx) -> &[u8], AttrKind::DenseArray { element: Type::I1, data } => data
    }

    pub fn as_bool(self) -> Option<bool> {
        (self == Attr::TRUE || self == Attr::FALSE).then_some(self == Attr::TRUE)
    }

    /// An integer's value: unsigned if its type is unsigned or `i1`, else signed.
    pub fn as_i64(self, cx: &Context) -> Option<i64> {
        let AttrKind::Int(ty, value) = self.kind(cx) else { return None };
        if *ty == Type::I1 || ty.is_unsigned(cx) { value.to_u64()?.try_into().ok() } else { value.to_i64() }
    }

    /// The integers of a dense array, of dense elements, or of a list of integers.
    pub fn to_i64s(self, cx: &Context) -> Option<Vec<i64>> {
        match self.kind(cx) {
            AttrKind::Dense(dense) => dense.to_i64s(cx),
            AttrKind::Array(items) => items.iter().map(|item| item.as_i64(cx)).collect(),
            AttrKind::DenseArray { element, data } => Dense::of_array(cx, *element, data)?.to_i64s(cx),
            _ => None,
        }
    }

    /// A scalar itself, or the one element of a splat.
    pub fn scalar_or_splat(self, cx: &Context) -> Option<Attr> {
        match self.kind(cx) {
            AttrKind::Int(..) | AttrKind::Float(..) => Some(self),
            AttrKind::Dense(dense) if dense.is_splat() => Some(dense.element_attr(cx, 0)),
            _ => None,
        }
    }

    /// Whether this is dense, sparse or resource data for a shaped type.
    pub fn is_elements(self, cx: &Context) -> bool {
        use AttrKind::*;
        matches!(self.kind(cx), Dense(_) | DenseStrings { .. } | Sparse { .. } | Resource { .. })
    }

    /// An entry of a dictionary.
    pub fn get(self, cx: &Context, name: &str) -> Option<Attr> {
        let entries = self.as_dict(cx)?;
        entries.binary_search_by(|entry| entry.0.bytes(cx).cmp(name.as_bytes())).ok().map(|at| entries[at].1)
    }

    /// The parameters, if this is the dialect attribute that `def` defines.
    pub fn params<'c>(self, cx: &'c Context, def: &ItemDef) -> Option<&'c [Attr]> {
        match self.kind(cx) {
            AttrKind::Dialect(item) if item.def == def => Some(&item.params),
            _ => None,
        }
    }

    pub fn is(self, cx: &Context, def: &ItemDef) -> bool {
        self.params(cx, def).is_some()
    }
}

fn lanes<T: bytemuck::Pod>(data: &Buffer) -> &[T] {
    if data.is_empty() { &[] } else { bytemuck::cast_slice(data) }
}

/// Passes each part of a type or attribute to a visitor.
type Parts<'a> = &'a mut dyn FnMut(Part);

impl Context {
    pub(crate) fn measure(&self, for_each_part: impl FnOnce(Parts)) -> Extent {
        let mut extent = Extent::LEAF;
        for_each_part(&mut |part| extent.include(part.extent(self)));
        extent
    }

    pub fn attr(&self, kind: AttrKind) -> Attr {
        Attr::new(self.attrs.intern(kind, |kind| self.measure(|visit| kind.for_each_part(visit))))
    }

    /// An integer of an integer or index type, wrapped to its width.
    pub fn int_attr(&self, ty: Type, value: i64) -> Attr {
        self.attr(AttrKind::Int(ty, Int::from_i64(ty.width(self).unwrap_or(64), value)))
    }

    /// An integer of an integer or index type, sign-extended or wrapped to its width.
    pub fn wide_int_attr(&self, ty: Type, value: &Int) -> Attr {
        self.attr(AttrKind::Int(ty, value.sext_or_trunc(ty.width(self).unwrap_or(64))))
    }

    pub fn i64_attr(&self, value: i64) -> Attr {
        self.int_attr(Type::I64, value)
    }

    pub fn index_attr(&self, value: i64) -> Attr {
        self.int_attr(Type::INDEX, value)
    }

    pub fn float_attr(&self, value: Float) -> Attr {
        self.attr(AttrKind::Float(self.float_type(value.format()), value))
    }

    /// A small whole number as an integer or float of type `ty`, or as a splat if `ty` is shaped.
    pub fn number_attr(&self, ty: Type, value: i64) -> Option<Attr> {
        let element = ty.element(self);
        let scalar = match element.as_float(self) {
            Some(format) => self.float_attr(Float::from_f64(format, value as f64)),
            None => element.is_int_or_index(self).then(|| self.int_attr(element, value))?,
        };
        self.splat_or_scalar(ty, scalar)
    }

    /// `scalar` itself if `ty` is its type, else a splat of it.
    pub fn splat_or_scalar(&self, ty: Type, scalar: Attr) -> Option<Attr> {
        if scalar.ty(self) == Some(ty) { Some(scalar) } else { self.dense_attr(ty, &[scalar]).ok() }
    }

    pub fn str_attr(&self, text: impl AsRef<[u8]>) -> Attr {
        self.name_attr(self.name(text))
    }

    pub fn name_attr(&self, name: Name) -> Attr {
        self.attr(AttrKind::String(name, None))
    }

    pub fn type_attr(&self, ty: Type) -> Attr {
        self.attr(AttrKind::Type(ty))
    }

    pub fn array_attr(&self, items: impl IntoIterator<Item = Attr>) -> Attr {
        self.attr(AttrKind::Array(items.into_iter().collect()))
    }

    /// A dictionary. Of two entries with one name, the first stays.
    pub fn dict_attr(&self, entries: impl IntoIterator<Item = NamedAttr>) -> Attr {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.order_by_key(|entry| entry.0.bytes(self));
        entries.dedup_by_key(|entry| entry.0);
        self.attr(AttrKind::Dict(entries.into()))
    }

    pub fn symbol_attr(&self, name: Name) -> Attr {
        self.attr(AttrKind::Symbol(SmallVec::from_slice(&[name])))
    }

    pub fn i64_array_attr(&self, values: &[i64]) -> Attr {
        self.attr(AttrKind::DenseArray { element: Type::I64, data: Buffer::from_bytes(bytemuck::cast_slice(values)) })
    }

    pub fn i32_array_attr(&self, values: &[i32]) -> Attr {
        self.attr(AttrKind::DenseArray { element: Type::I32, data: Buffer::from_bytes(bytemuck::cast_slice(values)) })
    }

    pub fn bool_array_attr(&self, values: &[bool]) -> Attr {
        self.attr(AttrKind::DenseArray { element: Type::I1, data: Buffer::from_bytes(bytemuck::cast_slice(values)) })
    }

    pub fn map_attr(&self, map: AffineMap) -> Attr {
        self.attr(AttrKind::AffineMap(map))
    }

    pub fn dialect_attr(&self, def: &'static ItemDef, params: &[Attr]) -> Attr {
        self.attr(AttrKind::Dialect(Item { def, params: params.into() }))
    }
}
