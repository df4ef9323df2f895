//! Shapes whose extents are static, dynamic, or dynamic with an upper bound.

use irpad_ir::def::{EncodingRule, StandsFor};
use irpad_ir::prelude::*;
use irpad_ir::types::show_shape;

/// The size of one dimension. Only a dynamic one has a bound.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Extent {
    pub size: i64,
    pub bound: i64,
}

pub type Extents = SmallVec<[Extent; 4]>;

impl Extent {
    pub const UNKNOWN: Extent = Extent::new(DYNAMIC);

    /// An extent without a bound.
    pub const fn new(size: i64) -> Extent {
        Extent { size, bound: DYNAMIC }
    }

    pub fn at_most(bound: Option<i64>) -> Extent {
        Extent { size: DYNAMIC, bound: bound.unwrap_or(DYNAMIC) }
    }

    pub fn known(self) -> Option<i64> {
        (self.size != DYNAMIC).then_some(self.size)
    }

    /// The most that it can be.
    pub fn limit(self) -> Option<i64> {
        self.known().or((self.bound != DYNAMIC).then_some(self.bound))
    }

    /// Applies a monotonic function to the size or the bound, which must stay an extent.
    pub fn map(self, change: impl FnOnce(i128) -> i128) -> Result<Extent> {
        let Some(limit) = self.limit() else { return Ok(self) };
        let changed = change(limit.into());
        let Ok(changed @ 0..) = i64::try_from(changed) else { bail!("would have an extent of {changed}") };
        Ok(if self.known().is_some() { Extent::new(changed) } else { Extent::at_most(Some(changed)) })
    }

    /// What is known of an extent that is both, unless none can be.
    pub fn meet(self, other: Extent) -> Option<Extent> {
        match (self.known(), other.known()) {
            (Some(a), Some(b)) => (a == b).then_some(self),
            (Some(size), None) => other.limit().is_none_or(|bound| size <= bound).then_some(self),
            (None, Some(_)) => other.meet(self),
            (None, None) => Some(Extent::at_most(self.limit().into_iter().chain(other.limit()).min())),
        }
    }

    /// What is known of an extent that is either.
    pub fn join(self, other: Extent) -> Extent {
        if self == other { self } else { Extent::at_most(self.limit().zip(other.limit()).map(|(a, b)| a.max(b))) }
    }
}

/// A tensor type, taken apart. An unranked one looks like one of rank 0.
#[derive(Clone, Copy)]
pub struct Ranked<'c> {
    pub ty: Type,
    pub shape: &'c [i64],
    /// Empty, or one for each dimension.
    pub bounds: &'c [i64],
    pub element: Type,
}

impl<'c> Ranked<'c> {
    pub fn new(cx: &'c Context, ty: Type) -> Ranked<'c> {
        let bounds = ty.encoding(cx).and_then(|encoding| encoding.params(cx, &BOUNDS)?.first()?.as_i64_array(cx));
        Ranked {
            ty,
            shape: ty.shape(cx).unwrap_or_default(),
            bounds: bounds.unwrap_or_default(),
            element: ty.element(cx),
        }
    }

    pub fn of(q: &Query<'c>, value: Value) -> Ranked<'c> {
        Ranked::new(q.ir, q.type_of(value))
    }

    /// The first `N` operands, which the op's schema promises.
    pub fn operands<const N: usize>(op: Op, q: &Query<'c>) -> [Ranked<'c>; N] {
        std::array::from_fn(|position| Ranked::of(q, op.operand(q, position)))
    }

    /// The first result of an op whose shape function needs it to be given.
    pub fn result(op: Op, q: &Query<'c>) -> Result<Ranked<'c>> {
        let result = op.results(q).first().ok_or_else(|| error!("needs its result type written out"))?;
        Ok(Ranked::new(q.ir, result.ty(q)))
    }

    pub fn rank(self) -> usize {
        self.shape.len()
    }

    /// Unknown if there is no such dimension.
    pub fn extent(self, dimension: i64) -> Extent {
        let at = |list: &[i64]| usize::try_from(dimension).ok().and_then(|at| list.get(at).copied()).unwrap_or(DYNAMIC);
        Extent { size: at(self.shape), bound: at(self.bounds) }
    }

    pub fn size(self, dimension: i64) -> i64 {
        self.extent(dimension).size
    }

    pub fn extents(self) -> Extents {
        self.extents_but(&[])
    }

    /// The extents of the dimensions that are not listed.
    pub fn extents_but(self, listed: &[i64]) -> Extents {
        other_dimensions(self.rank(), listed).into_iter().map(|dimension| self.extent(dimension)).collect()
    }

    pub fn is_static(self) -> bool {
        !self.shape.contains(&DYNAMIC)
    }

    pub fn meet(self, other: Ranked) -> Option<Extents> {
        meet(&self.extents(), &other.extents())
    }

    /// The shape, for messages.
    pub fn show(self) -> String {
        show_shape(self.shape)
    }
}

/// What is known of a shape that is both, unless none can be.
pub fn meet(a: &[Extent], b: &[Extent]) -> Option<Extents> {
    (a.len() == b.len()).then(|| a.iter().zip(b).map(|(a, &b)| a.meet(b)).collect())?
}

/// The dimensions below `rank` that are not listed, in order.
pub fn other_dimensions(rank: usize, listed: &[i64]) -> Dims {
    let mut is_free: SmallVec<[bool; 16]> = smallvec![true; rank];
    for &dimension in listed {
        if let Some(slot) = usize::try_from(dimension).ok().and_then(|at| is_free.get_mut(at)) {
            *slot = false;
        }
    }
    (0..).zip(is_free).filter_map(|(dimension, is_free)| is_free.then_some(dimension)).collect()
}

pub fn unbounded(shape: &[i64]) -> Extents {
    shape.iter().map(|&size| Extent::new(size)).collect()
}

pub fn sizes(extents: &[Extent]) -> Dims {
    extents.iter().map(|extent| extent.size).collect()
}

/// The tensor type with these extents, and with bounds if any has one.
pub fn tensor_type(cx: &Context, extents: &[Extent], element: Type) -> Type {
    let bounds: Dims = extents.iter().map(|extent| extent.bound).collect();
    let is_bounded = bounds.iter().any(|&bound| bound != DYNAMIC);
    let encoding = is_bounded.then(|| cx.dialect_attr(&BOUNDS, &[cx.i64_array_attr(&bounds)]));
    cx.ty(TypeKind::Tensor { shape: Some(sizes(extents)), element, encoding })
}

/// The type that says all that two compatible types say. It has the elements of the first.
pub fn most_specific(cx: &Context, a: Type, b: Type) -> Option<Type> {
    if a == b {
        return Some(a);
    }
    if let (Some(a), Some(b)) = (a.as_tuple(cx), b.as_tuple(cx)) {
        let fields: Option<Types> = a.iter().zip(b).map(|(&a, &b)| most_specific(cx, a, b)).collect();
        return Some(cx.tuple_type(&fields.filter(|_| a.len() == b.len())?));
    }
    (a.is_tensor(cx) && b.is_tensor(cx)).then_some(())?;
    match (a.shape(cx), b.shape(cx)) {
        (Some(_), Some(_)) => Some(tensor_type(cx, &Ranked::new(cx, a).meet(Ranked::new(cx, b))?, a.element(cx))),
        (None, _) => Some(b.with_element(cx, a.element(cx))),
        (_, None) => Some(a),
    }
}

/// The type that says only what two compatible types both say.
pub fn least_specific(cx: &Context, a: Type, b: Type) -> Type {
    if a == b || !a.is_tensor(cx) {
        return a;
    }
    let pairs = Ranked::new(cx, a).extents().into_iter().zip(Ranked::new(cx, b).extents());
    tensor_type(cx, &pairs.map(|(a, b)| a.join(b)).collect::<Extents>(), a.element(cx))
}

/// `#stablehlo.bounds<4, ?>`, the encoding of a tensor with bounded dimensions.
pub static BOUNDS: ItemDef = ItemDef {
    extension: Some(&EncodingRule(check_bounds)),
    ..ItemDef::new(
        "stablehlo.bounds",
        ItemBody::Custom(
            |p| Ok(smallvec![p.cx.i64_array_attr(&p.list("<>", Parser::int_or_dynamic)?)]),
            |p, params| {
                let bounds = params[0].as_i64_array(p.cx).unwrap_or_default();
                p.text("<").separated(bounds, |p, &bound| p.int_or_dynamic(bound)).text(">");
            },
        ),
    )
};

/// `#stablehlo.type_extensions<bounds = [4, ?]>`, an older spelling of [`BOUNDS`].
pub(crate) static TYPE_EXTENSIONS: ItemDef = ItemDef {
    extension: Some(&StandsFor(&BOUNDS)),
    ..ItemDef::new(
        "stablehlo.type_extensions",
        ItemBody::Custom(
            |p| {
                let bounds = p.enclosed("<>", |p| {
                    p.expect("bounds").and_then(|()| p.expect("="))?;
                    p.list("[]", Parser::int_or_dynamic)
                })?;
                Ok(smallvec![p.cx.i64_array_attr(&bounds)])
            },
            |_, _| {},
        ),
    )
};

fn check_bounds(cx: &Context, ty: Type) -> Result {
    let Ranked { shape, bounds, .. } = Ranked::new(cx, ty);
    ensure!(bounds.len() == shape.len(), "a tensor of rank {} has {}", shape.len(), count(bounds.len(), "bound"));
    for (dimension, (&size, &bound)) in shape.iter().zip(bounds).enumerate() {
        ensure!(size == DYNAMIC || bound == DYNAMIC, "dimension {dimension} is static, so its bound is ?, not {bound}");
    }
    Ok(())
}
