//! Types and attributes, as the machine sees them.

use std::any::Any;

use irpad_exec::{Dims, Elem, Scalar, Sign, Tensor, Ty};
use irpad_ir::prelude::*;

/// The builtin type that holds the values of a dialect's type, such as `tensor<?xindex>` for a shape. It goes in the
/// `extension` of the type's [`ItemDef`]. A dialect's type without one is [`Ty::Other`].
pub struct StoredAs(pub fn(Type, &Context) -> Option<Type>);

/// What [`StoredAs`] says of a type, or else the type itself.
pub fn stored_type(cx: &Context, ty: Type) -> Type {
    let TypeKind::Dialect(item) = ty.kind(cx) else { return ty };
    let stored = item.def.extension.and_then(|extension| (extension as &dyn Any).downcast_ref::<StoredAs>());
    stored.and_then(|stored| stored.0(ty, cx)).unwrap_or(ty)
}

/// The type of the numbers in a value, through any nesting of shaped types.
fn number_type(cx: &Context, ty: Type) -> Type {
    let mut ty = stored_type(cx, ty);
    while ty.is_shaped(cx) {
        ty = stored_type(cx, ty.element(cx));
    }
    ty
}

fn find_elem(cx: &Context, ty: Type) -> Option<Elem> {
    Some(match *number_type(cx, ty).kind(cx) {
        TypeKind::Int { width, .. } if (1..=cx.limits.integer_bits).contains(&width) => Elem::Int(width),
        TypeKind::Index => Elem::INDEX,
        TypeKind::Float(format) => Elem::Float(format),
        TypeKind::Complex(part) => Elem::Complex(part.as_float(cx)?),
        _ => return None,
    })
}

/// The element type of a scalar, vector, tensor or memref type.
pub fn elem_of(cx: &Context, ty: Type) -> Result<Elem> {
    find_elem(cx, ty).ok_or_else(|| error!("there is no arithmetic on {}", number_type(cx, ty).show(cx)))
}

/// Unsigned for the elements `ui<N>` and `i1`, and otherwise signed.
pub fn sign_of(cx: &Context, ty: Type) -> Sign {
    let number = number_type(cx, ty);
    if number == Type::I1 || number.is_unsigned(cx) { Sign::Unsigned } else { Sign::Signed }
}

/// The declared extents of a value, or `None` if it is unranked. A scalar has none. Where the elements are vectors,
/// their axes follow.
pub fn extents_of(cx: &Context, ty: Type) -> Option<irpad_ir::Dims> {
    let (mut ty, mut extents) = (stored_type(cx, ty), irpad_ir::Dims::new());
    while ty.is_shaped(cx) {
        extents.extend_from_slice(ty.shape(cx)?);
        ty = stored_type(cx, ty.element(cx));
    }
    Some(extents)
}

/// The shape of a type that has no dynamic extent. A scalar has rank 0.
pub fn shape_of(cx: &Context, ty: Type) -> Result<Dims> {
    let extents = extents_of(cx, ty).filter(|extents| !extents.contains(&DYNAMIC));
    let shape = irpad_exec::to_shape(&extents.ok_or_else(|| error!("the shape of {} is not static", ty.show(cx)))?)?;
    irpad_exec::element_count(&shape)?;
    Ok(shape)
}

/// The kind of register that holds a value of this type.
pub fn ty_of(cx: &Context, ty: Type) -> Ty {
    let stored = stored_type(cx, ty);
    match find_elem(cx, ty) {
        Some(elem) if stored.is_memref(cx) => Ty::Memory(elem),
        Some(elem) if extents_of(cx, ty).is_some_and(|extents| extents.is_empty()) => Ty::Scalar(elem),
        Some(elem) => Ty::Tensor(elem),
        None => Ty::Other,
    }
}

/// A number, a complex number written as an array of two floats, or the element of a splat.
pub fn attr_to_scalar(cx: &Context, attr: Attr) -> Option<Scalar> {
    match attr.kind(cx) {
        AttrKind::Int(_, value) => Some(value.clone().into()),
        AttrKind::Float(_, value) => Some((*value).into()),
        AttrKind::Array(parts) => match parts.iter().map(|part| part.kind(cx)).collect::<Vec<_>>()[..] {
            [AttrKind::Float(a, re), AttrKind::Float(b, im)] if a == b => Some(Scalar::Complex(*re, *im)),
            _ => None,
        },
        AttrKind::Dense(dense) if dense.is_splat() => {
            Some(Scalar::from_bytes(find_elem(cx, dense.ty())?, dense.data()))
        }
        _ => None,
    }
}

/// A number, or dense, sparse, resource or array data. The buffer is shared, not copied.
pub fn attr_to_tensor(cx: &Context, attr: Attr) -> Result<Tensor> {
    let dense = match attr.kind(cx) {
        AttrKind::DenseArray { element, data } => Dense::of_array(cx, *element, data),
        AttrKind::Dense(_) | AttrKind::Sparse { .. } | AttrKind::Resource { .. } => Some(attr.to_dense(cx)?),
        _ => None,
    };
    match dense {
        Some(dense) => {
            Ok(Tensor::from_buffer(elem_of(cx, dense.ty())?, &shape_of(cx, dense.ty())?, dense.data().clone())?)
        }
        None => {
            attr_to_scalar(cx, attr).map(Tensor::from).ok_or_else(|| error!("{} does not hold numbers", attr.show(cx)))
        }
    }
}

/// The constant of type `ty` that is `value`, or a splat of it. `None` if the element types differ.
pub fn scalar_to_attr(cx: &Context, ty: Type, value: &Scalar) -> Option<Attr> {
    (find_elem(cx, ty)? == value.elem()).then_some(())?;
    if ty.is_shaped(cx) {
        return dense_attr(cx, ty, &value.clone().into());
    }
    Some(match value {
        Scalar::Int(value) => cx.wide_int_attr(stored_type(cx, ty), value),
        Scalar::Float(value) => cx.float_attr(*value),
        Scalar::Complex(re, im) => cx.array_attr([cx.float_attr(*re), cx.float_attr(*im)]),
    })
}

/// The constant of type `ty` that is `tensor`. `None` if that has another shape or element type, or is not defined.
pub fn tensor_to_attr(cx: &Context, ty: Type, tensor: &Tensor) -> Option<Attr> {
    (tensor.is_defined() && find_elem(cx, ty)? == tensor.elem() && shape_of(cx, ty).ok()?[..] == *tensor.shape())
        .then_some(())?;
    if ty.is_shaped(cx) { dense_attr(cx, ty, tensor) } else { scalar_to_attr(cx, ty, &tensor.get(0).ok()?) }
}

fn dense_attr(cx: &Context, ty: Type, tensor: &Tensor) -> Option<Attr> {
    let bytes = if tensor.is_empty() { &[] } else { tensor.bytes() };
    Some(Dense::new(cx, ty, Buffer::from_bytes(bytes)).ok()?.intern(cx))
}
