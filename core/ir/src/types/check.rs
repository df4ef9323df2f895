//! Which builtin types are well formed.

use crate::prelude::*;

const WIDEST_INTEGER: u32 = (1 << 24) - 1;

impl Context {
    /// Interns a type made from untrusted parts.
    pub fn checked_type(&self, kind: TypeKind) -> Result<Type> {
        let ty = self.ty(kind);
        ty.check(self).map(|()| ty)
    }
}

impl Type {
    /// Checks the outermost layer of a type. The verifier applies it to every result that a pass made.
    pub fn check(self, cx: &Context) -> Result {
        use TypeKind::*;
        let holds = |container: &str, element: Type, allowed: bool| {
            ensure!(allowed, "a {container} cannot hold elements of type {}", element.show(cx));
            Ok(())
        };
        let number = |ty: Type| matches!(ty.kind(cx), Int { .. } | Index | Float(_));
        let foreign = |ty: Type| matches!(ty.kind(cx), Dialect(_) | Opaque { .. });
        let storable = |ty: Type| number(ty) || ty.is_complex(cx) || ty.is_vector(cx);
        if let Some(extent) = self.shape(cx).and_then(|shape| shape.iter().find(|&&n| n < 0 && n != DYNAMIC)) {
            bail!("an extent cannot be negative, but one is {extent}");
        }
        match *self.kind(cx) {
            Int { width, .. } => {
                ensure!(width <= WIDEST_INTEGER, "an integer type has at most {WIDEST_INTEGER} bits, not {width}");
                Ok(())
            }
            Complex(part) => holds("complex number", part, number(part) && part != Type::INDEX),
            Vector { ref shape, element, .. } => {
                ensure!(shape.iter().all(|&n| n > 0), "every extent of a vector must be a positive constant");
                holds("vector", element, number(element) || foreign(element))
            }
            Tensor { element, encoding, .. } => {
                holds("tensor", element, storable(element) || foreign(element))?;
                let Some(AttrKind::Dialect(item)) = encoding.map(|attr| attr.kind(cx)) else { return Ok(()) };
                item.def.extension_as::<crate::def::EncodingRule>().map_or(Ok(()), |rule| rule.0(cx, self))
            }
            MemRef { ref shape, element, layout, space } => {
                holds("memref", element, storable(element) || element.is_memref(cx) || foreign(element))?;
                layout.map_or(Ok(()), |layout| check_layout(cx, shape.as_deref(), layout))?;
                space.map_or(Ok(()), |space| check_memory_space(cx, space))
            }
            _ => Ok(()),
        }
    }
}

fn check_layout(cx: &Context, shape: Option<&[i64]>, layout: Attr) -> Result {
    let Some(shape) = shape else { bail!("an unranked memref cannot have a layout") };
    let rank = match layout.kind(cx) {
        AttrKind::AffineMap(map) => map.dims as usize,
        AttrKind::Strided { strides, .. } => strides.len(),
        _ => bail!("{} is not a memref layout", layout.show(cx)),
    };
    ensure!(rank == shape.len(), "the layout is for rank {rank}, but the memref has rank {}", shape.len());
    Ok(())
}

fn check_memory_space(cx: &Context, space: Attr) -> Result {
    use AttrKind::*;
    let allowed = matches!(space.kind(cx), Int(..) | String(..) | Dict(_) | Dialect(_) | Opaque { .. });
    ensure!(allowed, "a memory space is an integer, string, dictionary or dialect attribute, not {}", space.show(cx));
    Ok(())
}
