//! Where the elements of a memref type lie.

use irpad_ir::affine::AffineOp;
use irpad_ir::prelude::*;
use irpad_ir::types::{compatible_extents, compatible_shapes};

/// A product that is dynamic if a factor is, or if it overflows. Zero times anything is zero.
pub(crate) fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

pub(crate) fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// The element at an index lies at `offset + sum(index * strides)`. Any of these may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Strided {
    pub strides: Dims,
    pub offset: i64,
}

impl Strided {
    /// Row-major, without gaps.
    pub fn dense(shape: &[i64]) -> Strided {
        let mut strides: Dims = smallvec![1; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = times(strides[axis], shape[axis]);
        }
        Strided { strides, offset: 0 }
    }

    /// The layout of a ranked memref type, unless it is a map that strides cannot express.
    pub fn of(cx: &Context, ty: Type) -> Option<Strided> {
        let shape = ty.shape(cx).filter(|_| ty.is_memref(cx))?;
        match layout_of(cx, ty).map(|layout| layout.kind(cx)) {
            // As upstream has it, the strides before an extent of 0 are unknown.
            None => Some(Strided::dense(&shape.iter().map(|&n| if n == 0 { DYNAMIC } else { n }).collect::<Dims>())),
            Some(AttrKind::Strided { strides, offset }) => Some(Strided { strides: strides.clone(), offset: *offset }),
            Some(AttrKind::AffineMap(map)) => {
                let [position] = &map.results[..] else { return None };
                let mut layout = Strided { strides: smallvec![0; shape.len()], offset: 0 };
                layout.add(position, 1).map(|()| layout)
            }
            Some(_) => None,
        }
    }

    fn add(&mut self, expr: &AffineExpr, factor: i64) -> Option<()> {
        let number = |expr: &AffineExpr| expr.as_const().unwrap_or(DYNAMIC);
        if let Some((lhs, rhs)) = expr.split(AffineOp::Add) {
            self.add(lhs, factor)?;
            return self.add(rhs, factor);
        }
        if let Some((lhs, rhs)) = expr.split(AffineOp::Mul) {
            let (varying, fixed) = if lhs.is_symbolic() { (rhs, lhs) } else { (lhs, rhs) };
            return self.add(varying, times(factor, number(fixed)));
        }
        match expr.as_dim() {
            Some(dim) => self.strides.get_mut(dim as usize).map(|stride| *stride = plus(*stride, factor)),
            None if matches!(expr, AffineExpr::Binary(_)) => None,
            None => {
                self.offset = plus(self.offset, times(factor, number(expr)));
                Some(())
            }
        }
    }

    pub fn attr(&self, cx: &Context) -> Attr {
        cx.attr(AttrKind::Strided { strides: self.strides.clone(), offset: self.offset })
    }

    /// A memref of this layout, with the element type and memory space of `like`.
    pub fn memref(&self, cx: &Context, shape: &[i64], like: Type) -> Type {
        retyped(cx, like, shape, Some(self.attr(cx)))
    }

    fn is_compatible(&self, other: &Strided) -> bool {
        compatible_extents(self.offset, other.offset) && compatible_shapes(&self.strides, &other.strides)
    }
}

/// `None` for the identity.
pub fn layout_of(cx: &Context, ty: Type) -> Option<Attr> {
    if let TypeKind::MemRef { layout, .. } = *ty.kind(cx) { layout } else { None }
}

/// `None` for the default one.
pub fn memory_space(cx: &Context, ty: Type) -> Option<Attr> {
    if let TypeKind::MemRef { space, .. } = *ty.kind(cx) { space } else { None }
}

/// A memref with the element type and memory space of `like`.
pub(crate) fn retyped(cx: &Context, like: Type, shape: &[i64], layout: Option<Attr>) -> Type {
    cx.memref_type(Some(shape), like.element(cx), layout, memory_space(cx, like))
}

/// How many values the layout needs when such a memref is allocated.
pub(crate) fn symbol_count(cx: &Context, ty: Type) -> usize {
    match layout_of(cx, ty).map(|layout| layout.kind(cx)) {
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided { strides, offset }) => {
            strides.iter().chain([offset]).filter(|&&n| n == DYNAMIC).count()
        }
        _ => 0,
    }
}

/// Whether `memref.cast` can go from one type to the other.
pub fn can_cast(cx: &Context, from: Type, to: Type) -> bool {
    let layouts_fit = || {
        layout_of(cx, from) == layout_of(cx, to)
            || Strided::of(cx, from).zip(Strided::of(cx, to)).is_some_and(|(mut a, b)| {
                // No index but 0 meets the stride of an extent of 1.
                for (axis, (stride, other)) in a.strides.iter_mut().zip(&b.strides).enumerate() {
                    if from.extent(cx, axis) == 1 || to.extent(cx, axis) == 1 {
                        *stride = *other;
                    }
                }
                a.is_compatible(&b)
            })
    };
    (from.is_memref(cx) && to.is_memref(cx))
        && (from.element(cx), memory_space(cx, from)) == (to.element(cx), memory_space(cx, to))
        && match (from.shape(cx), to.shape(cx)) {
            (Some(a), Some(b)) => compatible_shapes(a, b) && layouts_fit(),
            (a, b) => a.is_some() || b.is_some(),
        }
}

/// Whether `from` says everything that `to` does about extents, strides and offset.
pub fn knows_as_much(cx: &Context, from: Type, to: Type) -> bool {
    let facts = |ty: Type| {
        let layout = Strided::of(cx, ty)?;
        Some([ty.shape(cx)?, &layout.strides, &[layout.offset]].concat())
    };
    facts(from).zip(facts(to)).is_some_and(|(from, to)| {
        from.len() == to.len() && from.iter().zip(&to).all(|(&from, &to)| from != DYNAMIC || to == DYNAMIC)
    })
}

/// A ranked memref whose layout strides can express.
pub(crate) const STRIDED: Rule = Rule::Test("a ranked memref with strides", |cx, ty| Strided::of(cx, ty).is_some());
