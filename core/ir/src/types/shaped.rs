//! Vectors, tensors and memrefs, seen as a shape and an element type.

use crate::prelude::*;

/// Whether two extents can be equal at run time.
pub fn compatible_extents(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether two shapes can be equal at run time.
pub fn compatible_shapes(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible_extents(a, b))
}

/// The product of the extents, unless one is dynamic or the product overflows.
pub fn element_count(shape: &[i64]) -> Option<u64> {
    if shape.contains(&0) && !shape.contains(&DYNAMIC) {
        return Some(0);
    }
    shape.iter().try_fold(1u64, |product, &extent| product.checked_mul(u64::try_from(extent).ok()?))
}

/// `[2, ?, 4]`, for messages.
pub fn show_shape(shape: &[i64]) -> String {
    let extents: Vec<_> = shape.iter().map(|&n| if n == DYNAMIC { "?".into() } else { n.to_string() }).collect();
    format!("[{}]", extents.join(", "))
}

impl Type {
    pub fn is_tensor(self, cx: &Context) -> bool {
        matches!(self.kind(cx), TypeKind::Tensor { .. })
    }

    pub fn is_vector(self, cx: &Context) -> bool {
        matches!(self.kind(cx), TypeKind::Vector { .. })
    }

    pub fn is_memref(self, cx: &Context) -> bool {
        matches!(self.kind(cx), TypeKind::MemRef { .. })
    }

    pub fn is_shaped(self, cx: &Context) -> bool {
        self.element(cx) != self
    }

    /// The element type of a shaped type; any other type is its own.
    pub fn element(self, cx: &Context) -> Type {
        match *self.kind(cx) {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => {
                element
            }
            _ => self,
        }
    }

    /// The extents of a ranked shaped type.
    pub fn shape(self, cx: &Context) -> Option<&[i64]> {
        match self.kind(cx) {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    /// The extents, if every one is known.
    pub fn static_shape(self, cx: &Context) -> Option<&[i64]> {
        self.shape(cx).filter(|shape| !shape.contains(&DYNAMIC))
    }

    pub fn rank(self, cx: &Context) -> Option<usize> {
        self.shape(cx).map(<[i64]>::len)
    }

    /// One extent, or [`DYNAMIC`] if it is unknown or the type has no such dimension.
    pub fn extent(self, cx: &Context, dimension: usize) -> i64 {
        self.shape(cx).and_then(|shape| shape.get(dimension).copied()).unwrap_or(DYNAMIC)
    }

    pub fn element_count(self, cx: &Context) -> Option<u64> {
        element_count(self.shape(cx)?)
    }

    pub fn encoding(self, cx: &Context) -> Option<Attr> {
        match *self.kind(cx) {
            TypeKind::Tensor { encoding, .. } => encoding,
            _ => None,
        }
    }

    /// Which dimensions of a vector are scalable; empty for other types.
    pub fn scalable_dims(self, cx: &Context) -> &[bool] {
        match self.kind(cx) {
            TypeKind::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    pub fn is_scalable(self, cx: &Context) -> bool {
        self.scalable_dims(cx).contains(&true)
    }

    /// The same container around another element type. A scalar is just replaced.
    pub fn with_element(self, cx: &Context, new: Type) -> Type {
        if !self.is_shaped(cx) {
            return new;
        }
        let mut kind = self.kind(cx).clone();
        if let TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } =
            &mut kind
        {
            *element = new;
        }
        cx.ty(kind)
    }

    /// The same container with other extents. A scalar becomes a tensor.
    pub fn with_shape(self, cx: &Context, new: &[i64]) -> Type {
        let mut kind = self.kind(cx).clone();
        match &mut kind {
            TypeKind::Vector { shape, scalable, .. } => {
                *shape = new.into();
                scalable.resize(new.len(), false);
            }
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => *shape = Some(new.into()),
            _ => return cx.tensor_type(new, self),
        }
        cx.ty(kind)
    }

    /// Whether both are scalars, or both are shaped and can have the same shape at run time.
    pub fn shape_is_compatible(self, cx: &Context, other: Type) -> bool {
        match (self.shape(cx), other.shape(cx)) {
            (Some(a), Some(b)) => compatible_shapes(a, b),
            _ => self.is_shaped(cx) == other.is_shaped(cx),
        }
    }

    /// Whether the types are equal, or are tensors of one element type that can have the same shape at run time.
    pub fn is_compatible(self, cx: &Context, other: Type) -> bool {
        self == other
            || (self.is_tensor(cx)
                && other.is_tensor(cx)
                && self.element(cx) == other.element(cx)
                && self.shape_is_compatible(cx, other))
    }
}
