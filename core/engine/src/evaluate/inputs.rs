//! The values of arguments.

use irpad_eval::exec::{self, Dims, Elem, Owner, Prim, Scalar, Sign, Tensor, Ty, kernels, npy};
use irpad_eval::{elem_of, extents_of, sign_of, stored_type, ty_of};
use irpad_ir::prelude::*;
use irpad_protocol::{Fill, Input};

use super::literal;

/// The extent of a dynamic dimension that nobody chose. Links depend on it.
const DEFAULT_EXTENT: usize = 4;

/// The shape that `ty` has with these extents for its dynamic dimensions.
fn shape_with(cx: &Context, ty: Type, extents: &[u32]) -> Result<Dims> {
    let mut given = extents.iter().map(|&extent| i64::from(extent));
    let declared = extents_of(cx, ty).unwrap_or_else(|| irpad_ir::Dims::from_elem(DYNAMIC, extents.len().max(1)));
    let choose = |extent| if extent == DYNAMIC { given.next().unwrap_or(DEFAULT_EXTENT as i64) } else { extent };
    Ok(exec::to_shape(&declared.into_iter().map(choose).collect::<Vec<_>>())?)
}

/// What an argument of type `ty` starts as. For a memref, that is a tensor; see [`to_argument`].
pub fn make_input(cx: &Context, run: &exec::Context, ty: Type, position: u32, input: &Input) -> Result<exec::Value> {
    let is_given = matches!(input.fill, Fill::Literal(_) | Fill::Npy(_));
    if ty_of(cx, ty) == Ty::Other && !is_given && !ty.is_shaped(cx) {
        let Some(fields) = irpad_eval::stored_type(cx, ty).as_tuple(cx) else { return Ok(exec::Value::Token) };
        let field = |(nth, &ty)| {
            make_input(cx, run, ty, position.wrapping_mul(1009).wrapping_add(1 << 16).wrapping_add(nth), input)
        };
        return Ok((0..).zip(fields).map(field).collect::<Result<Vec<_>>>()?.into());
    }
    let (elem, shape) = (elem_of(cx, ty)?, || shape_with(cx, ty, &input.extents));
    let repeated = |value| Tensor::from(Scalar::from_i64(elem, value));
    let tensor = match &input.fill {
        &Fill::Seed(seed) => exec::seeded(run, elem, &shape()?, seed, position)?,
        Fill::Zeros => repeated(0).splat(&shape()?)?,
        Fill::Ones => repeated(1).splat(&shape()?)?,
        Fill::Iota => kernels::iota(run, elem, &[exec::element_count(&shape()?)?], 0)?.reshape(&shape()?)?,
        Fill::Literal(text) => match literal::parse(run, text, elem)? {
            scalar if scalar.rank() == 0 && extents_of(cx, ty).is_some() => scalar.splat(&shape()?)?,
            tensor => tensor,
        },
        Fill::Npy(file) => {
            let (tensor, sign) = npy::read(run, file)?;
            return Ok(fit_input(cx, run, ty, &tensor, sign)?.into());
        }
    };
    Ok(fit_input(cx, run, ty, &tensor, sign_of(cx, ty))?.into())
}

/// Checks outside data against `ty`, and converts its elements. Integers may become floats, but must otherwise fit.
pub fn fit_input(cx: &Context, run: &exec::Context, ty: Type, tensor: &Tensor, sign: Sign) -> Result<Tensor> {
    let (from, to) = (tensor.elem(), elem_of(cx, ty)?);
    let actual: Vec<_> = tensor.shape().iter().map(|&extent| extent as i64).collect();
    let fits = extents_of(cx, ty).is_none_or(|declared| irpad_ir::types::compatible_shapes(&declared, &actual));
    ensure!(fits, "the input has the shape {actual:?}");
    let loses =
        matches!((from, to), (Elem::Float(_) | Elem::Complex(_), Elem::Int(_)) | (Elem::Complex(_), Elem::Float(_)));
    ensure!(!loses, "the input has elements of {from}");
    let convert = |tensor, sign, to| kernels::elementwise(run, Prim::Convert(sign, to), &[tensor]);
    let converted = convert(tensor, sign, to)?;
    if matches!(to, Elem::Int(width) if width < from.width()) {
        let survives = |sign| convert(&converted, sign, from).is_ok_and(|back| back.bytes() == tensor.bytes());
        ensure!(survives(Sign::Signed) || survives(Sign::Unsigned), "the input has an element that does not fit {to}");
    }
    Ok(converted)
}

/// The value that a call gets. A memref is new memory each time, laid out as its type says.
pub fn to_argument(cx: &Context, run: &exec::Context, ty: Type, input: &exec::Value) -> Result<exec::Value> {
    if !stored_type(cx, ty).is_memref(cx) {
        return Ok(input.clone());
    }
    let contents = input.as_tensor()?;
    let memory = irpad_memref::allocate(cx, stored_type(cx, ty))?(contents.shape(), Owner::Heap)?;
    memory.write(run, contents)?;
    Ok(memory.into())
}
