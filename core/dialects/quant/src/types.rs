//! Quantized types as plain data, and which of them are well formed.

use irpad_eval::StoredAs;
use irpad_ir::prelude::*;

use crate::syntax;

const fn define(name: &'static str, parse: fn(&mut Parser) -> Result<Params>) -> ItemDef {
    ItemDef { extension: Some(&StoredAs(stored_as)), ..ItemDef::new(name, ItemBody::Custom(parse, syntax::print)) }
}

pub(crate) static ANY_TYPE: ItemDef = define("quant.any", syntax::parse_any);
pub(crate) static UNIFORM_TYPE: ItemDef = define("quant.uniform", syntax::parse_uniform);
pub(crate) static CALIBRATED_TYPE: ItemDef = define("quant.calibrated", syntax::parse_calibrated);

pub const QUANTIZED: Rule = Rule::Test("a quantized type", is_quantized);

/// Whether this is a quantized element type.
pub fn is_quantized(cx: &Context, ty: Type) -> bool {
    [&UNIFORM_TYPE, &ANY_TYPE, &CALIBRATED_TYPE].into_iter().any(|def| ty.is(cx, def))
}

fn stored_as(ty: Type, cx: &Context) -> Option<Type> {
    Some(Quantized::of(cx, ty)?.storage?.integer_type(cx))
}

/// The integers that hold quantized values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Storage {
    /// From 1 to 32.
    pub width: u32,
    pub is_signed: bool,
    pub min: i64,
    pub max: i64,
}

impl Storage {
    pub const WIDEST: u32 = 32;

    /// Storage that uses every value of its integer.
    pub fn full(width: u32, is_signed: bool) -> Storage {
        let values = 1i64 << width.min(Self::WIDEST);
        let min = if is_signed { -(values / 2) } else { 0 };
        Storage { width, is_signed, min, max: min + values - 1 }
    }

    /// `i8` or `ui8`.
    pub fn integer_type(self, cx: &Context) -> Type {
        let sign = if self.is_signed { Signedness::Signless } else { Signedness::Unsigned };
        cx.ty(TypeKind::Int { width: self.width, sign })
    }

    fn check(self) -> Result {
        let Storage { width, is_signed, min, max } = self;
        ensure!((1..=Self::WIDEST).contains(&width), "quantized storage has 1 to {} bits, not {width}", Self::WIDEST);
        let full = Storage::full(width, is_signed);
        ensure!(
            full.min <= min && min < max && max <= full.max,
            "the storage range must rise and lie within {}:{}, but it is {min}:{max}",
            full.min,
            full.max
        );
        Ok(())
    }
}

/// Which elements of a tensor share a scale and a zero point.
#[derive(Clone, PartialEq, Debug)]
pub enum Uniform {
    PerTensor,
    /// Those with one index along this axis.
    PerAxis(i64),
    /// Those in one block. The scales form a tensor of `shape`; along each of `axes`, a block has that many `sizes`.
    SubChannel {
        axes: Dims,
        sizes: Dims,
        shape: Dims,
    },
}

/// How stored values map to real ones.
#[derive(Clone, PartialEq, Debug)]
pub enum Scheme {
    /// Not decided yet.
    Any,
    /// Only the range of the real values is known.
    Calibrated { min: f64, max: f64 },
    /// `real = (stored - zero_point) * scale`, with as many zero points as scales.
    Uniform { over: Uniform, scales: Vec<f64>, zero_points: Vec<i64> },
}

/// Any of the dialect's types.
#[derive(Clone, PartialEq, Debug)]
pub struct Quantized {
    /// Absent only from a calibrated type.
    pub storage: Option<Storage>,
    /// The float type of the real values. Only `!quant.any` may lack it.
    pub expressed: Option<Type>,
    pub scheme: Scheme,
}

/// The first of the numbers that say which scheme the parameters hold.
const ANY: i64 = 0;
const CALIBRATED: i64 = 1;
const PER_TENSOR: i64 = 2;
const PER_AXIS: i64 = 3;
const SUB_CHANNEL: i64 = 4;

impl Quantized {
    /// Reads a quantized type, or the quantized element of a shaped type.
    pub fn of(cx: &Context, ty: Type) -> Option<Quantized> {
        let element = Some(ty.element(cx)).filter(|&element| is_quantized(cx, element))?;
        let TypeKind::Dialect(item) = element.kind(cx) else { return None };
        Quantized::from_params(cx, &item.params)
    }

    /// The type, if it is well formed.
    pub fn intern(&self, cx: &Context) -> Result<Type> {
        let def = match self.scheme {
            Scheme::Any => &ANY_TYPE,
            Scheme::Calibrated { .. } => &CALIBRATED_TYPE,
            Scheme::Uniform { .. } => &UNIFORM_TYPE,
        };
        Ok(cx.dialect_type(def, &self.to_params(cx)?))
    }

    /// Which elements share a scale, if the type is uniform.
    pub fn uniform(&self) -> Option<&Uniform> {
        if let Scheme::Uniform { over, .. } = &self.scheme { Some(over) } else { None }
    }

    pub fn is_per_tensor(&self) -> bool {
        self.uniform() == Some(&Uniform::PerTensor)
    }

    /// The axis of a per-axis type.
    pub fn axis(&self) -> Option<i64> {
        if let Uniform::PerAxis(axis) = self.uniform()? { Some(*axis) } else { None }
    }

    /// Empty unless the type is uniform.
    pub fn scales(&self) -> &[f64] {
        if let Scheme::Uniform { scales, .. } = &self.scheme { scales } else { &[] }
    }

    /// Empty unless the type is uniform.
    pub fn zero_points(&self) -> &[i64] {
        if let Scheme::Uniform { zero_points, .. } = &self.scheme { zero_points } else { &[] }
    }

    pub(crate) fn from_params(cx: &Context, params: &[Attr]) -> Option<Quantized> {
        let (expressed, lists) = params.split_first()?;
        let lists: SmallVec<[&[i64]; 7]> = lists.iter().map(|list| list.as_i64_array(cx)).collect::<Option<_>>()?;
        let [head, storage, reals, zero_points, axes, sizes, shape] = lists[..] else { return None };
        let reals: Vec<f64> = reals.iter().map(|&bits| f64::from_bits(bits as u64)).collect();
        let over = match (head, axes) {
            ([PER_TENSOR], _) => Some(Uniform::PerTensor),
            ([PER_AXIS], &[axis]) => Some(Uniform::PerAxis(axis)),
            ([SUB_CHANNEL], _) => {
                Some(Uniform::SubChannel { axes: axes.into(), sizes: sizes.into(), shape: shape.into() })
            }
            _ => None,
        };
        let scheme = match (over, &reals[..]) {
            (Some(over), _) => Scheme::Uniform { over, scales: reals, zero_points: zero_points.into() },
            (None, &[min, max]) => Scheme::Calibrated { min, max },
            (None, _) => Scheme::Any,
        };
        let storage = match *storage {
            [width, signed, min, max] => Some(Storage { width: width as u32, is_signed: signed != 0, min, max }),
            _ => None,
        };
        Some(Quantized { storage, expressed: expressed.as_type(cx), scheme })
    }

    pub(crate) fn to_params(&self, cx: &Context) -> Result<Params> {
        self.check(cx)?;
        let none: &[i64] = &[];
        let (head, [axes, sizes, shape]) = match &self.scheme {
            Scheme::Any => (ANY, [none; 3]),
            Scheme::Calibrated { .. } => (CALIBRATED, [none; 3]),
            Scheme::Uniform { over, .. } => match over {
                Uniform::PerTensor => (PER_TENSOR, [none; 3]),
                Uniform::PerAxis(axis) => (PER_AXIS, [std::slice::from_ref(axis), none, none]),
                Uniform::SubChannel { axes, sizes, shape } => (SUB_CHANNEL, [&axes[..], sizes, shape]),
            },
        };
        let range = if let Scheme::Calibrated { min, max } = self.scheme { &[min, max] } else { self.scales() };
        let reals: Vec<i64> = range.iter().map(|real| real.to_bits() as i64).collect();
        let storage: Dims =
            self.storage.iter().flat_map(|s| [s.width.into(), s.is_signed.into(), s.min, s.max]).collect();
        let lists = [&[head], &storage[..], &reals, self.zero_points(), axes, sizes, shape];
        let expressed = self.expressed.map_or(Attr::UNIT, |ty| cx.type_attr(ty));
        Ok([expressed].into_iter().chain(lists.map(|list| cx.i64_array_attr(list))).collect())
    }

    fn check(&self, cx: &Context) -> Result {
        self.storage.map_or(Ok(()), Storage::check)?;
        let is_calibrated = matches!(self.scheme, Scheme::Calibrated { .. });
        ensure!(self.storage.is_none() == is_calibrated, "every quantized type but a calibrated one has storage");
        let Some(expressed) = self.expressed else {
            ensure!(self.scheme == Scheme::Any, "this quantized type needs an expressed type");
            return Ok(());
        };
        let Some(format) = expressed.as_float(cx) else {
            bail!("the expressed type must be a float, not {}", expressed.show(cx))
        };
        match &self.scheme {
            Scheme::Any => Ok(()),
            Scheme::Calibrated { min, max } => {
                ensure!(min < max, "the calibrated range must rise, but it is {min}:{max}");
                Ok(())
            }
            Scheme::Uniform { over, scales, zero_points } => {
                let (given, points) = (scales.len(), zero_points.len());
                ensure!(given == points, "there are {}, but {}", count(given, "scale"), count(points, "zero point"));
                scales.iter().try_for_each(|&scale| check_scale(format, scale))?;
                over.check(given)
            }
        }
    }
}

pub(crate) fn check_scale(format: FloatFormat, scale: f64) -> Result {
    let (least, most) = (Float::from_bits(format, 1).to_f64(), Float::largest(format, false).to_f64());
    let name = format.name();
    ensure!(least <= scale && scale <= most, "a scale of {name} lies between {least:e} and {most:e}, not at {scale:e}");
    Ok(())
}

impl Uniform {
    fn check(&self, scales: usize) -> Result {
        let (axes, expected) = match self {
            Uniform::PerTensor => (&[][..], Some(1)),
            Uniform::PerAxis(axis) => (std::slice::from_ref(axis), Some(scales.max(1) as u64)),
            Uniform::SubChannel { axes, sizes, shape } => {
                ensure!(axes.len() == sizes.len(), "each quantized axis needs one block size");
                if let Some(size) = sizes.iter().find(|&&size| size <= 0) {
                    bail!("a block size must be positive, not {size}");
                }
                (&axes[..], irpad_ir::types::element_count(shape))
            }
        };
        if let Some(axis) = axes.iter().find(|&&axis| axis < 0) {
            bail!("a quantized axis cannot be negative, but one is {axis}");
        }
        ensure!(expected == Some(scales as u64), "this quantized type cannot have {}", count(scales, "scale"));
        Ok(())
    }
}
