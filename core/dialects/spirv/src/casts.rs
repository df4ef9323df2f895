//! Conversions between numbers, and between pointers.

use irpad_eval::{Compiler, Eval, Prim, Sign, elem_of, kernels, shape_of};
use irpad_ir::prelude::*;

use crate::arithmetic::computed;
use crate::rules::*;
use crate::structure::{MODULE, Module};
use crate::types::{as_pointer, pointer_of};

schema! {
    FloatToInt {
        operands { operand: ANY_FLOAT_CELLS }
        results { result: INT_CELLS }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    IntToFloat {
        operands { operand: INT_CELLS }
        results { result: ANY_FLOAT_CELLS }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    FloatToFloat {
        operands { operand: ANY_FLOAT_CELLS }
        results { result: ANY_FLOAT_CELLS }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    IntToInt {
        operands { operand: INT_CELLS }
        results { result: INT_CELLS }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    Bitcast {
        operands { operand: PLAIN }
        results { result: PLAIN }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    PointerToInt {
        operands { operand: POINTER }
        results { result: INTEGER }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    IntToPointer {
        operands { operand: INTEGER }
        results { result: POINTER }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
    PointerToPointer {
        operands { operand: POINTER }
        results { result: POINTER }
        syntax "$operand attr-dict `:` type($operand) `to` type($result)"
    }
}

static SIGNED: Eval = Eval(|op, c| convert(op, c, Sign::Signed));
static UNSIGNED: Eval = Eval(|op, c| convert(op, c, Sign::Unsigned));

const fn conversion(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    computed(name, schema, eval).verify(|op, ir| same_form(ir, op.operand(ir, 0).ty(ir), op.ty(ir)))
}

const fn resizing(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    computed(name, schema, eval).verify(verify_resizing).with(&Specializable)
}

const fn class_cast(name: &'static str) -> OpDef {
    computed(name, PointerToPointer::SCHEMA, &Eval(|op, c| c.identity(op))).verify(verify_class_cast)
}

ops! {
    /// A float as a signed integer, toward zero.
    CONVERT_F_TO_S = conversion("spirv.ConvertFToS", FloatToInt::SCHEMA, &SIGNED);
    /// A float as an unsigned integer, toward zero.
    CONVERT_F_TO_U = conversion("spirv.ConvertFToU", FloatToInt::SCHEMA, &UNSIGNED);
    /// A signed integer as a float.
    CONVERT_S_TO_F = conversion("spirv.ConvertSToF", IntToFloat::SCHEMA, &SIGNED);
    /// An unsigned integer as a float.
    CONVERT_U_TO_F = conversion("spirv.ConvertUToF", IntToFloat::SCHEMA, &UNSIGNED);
    /// A float in another width.
    F_CONVERT = resizing("spirv.FConvert", FloatToFloat::SCHEMA, &SIGNED);
    /// A signed integer in another width.
    S_CONVERT = resizing("spirv.SConvert", IntToInt::SCHEMA, &SIGNED);
    /// An unsigned integer in another width.
    U_CONVERT = resizing("spirv.UConvert", IntToInt::SCHEMA, &UNSIGNED);
    /// The same bits as another type.
    BITCAST = computed("spirv.Bitcast", Bitcast::SCHEMA, &Eval(bitcast)).verify(verify_bitcast).fold(fold_bitcast);
    /// The address in a physical pointer.
    CONVERT_PTR_TO_U = OpDef::new("spirv.ConvertPtrToU", PointerToInt::SCHEMA).verify(verify_address);
    /// A physical pointer to an address.
    CONVERT_U_TO_PTR = OpDef::new("spirv.ConvertUToPtr", IntToPointer::SCHEMA).verify(verify_address);
    /// Moves a pointer to the Generic storage class.
    PTR_CAST_TO_GENERIC = class_cast("spirv.PtrCastToGeneric");
    /// Moves a pointer out of the Generic storage class.
    GENERIC_CAST_TO_PTR = class_cast("spirv.GenericCastToPtr");
    /// Moves a pointer out of the Generic storage class, or gives null if it points elsewhere.
    GENERIC_CAST_TO_PTR_EXPLICIT = OpDef::new("spirv.GenericCastToPtrExplicit", PointerToPointer::SCHEMA)
        .pure()
        .verify(verify_class_cast);
}

fn verify_resizing(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    same_form(ir, from, to)?;
    let [before, after] = [from, to].map(|ty| cell(ir, ty).width(ir).unwrap_or(0));
    ensure!(before != after, "must change the width, but both types have {before} bits");
    Ok(())
}

fn verify_bitcast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.ty(ir));
    ensure!(from != to, "must change the type, but both are {}", to.show(ir));
    ensure!(
        as_pointer(ir, from).is_some() == as_pointer(ir, to).is_some(),
        "needs both types to be pointers, or neither"
    );
    let bits = |ty: Type| u64::from(ty.element(ir).width(ir).unwrap_or(64)) * ty.element_count(ir).unwrap_or(1);
    ensure!(bits(from) == bits(to), "takes {} bits, but gives {}", bits(from), bits(to));
    Ok(())
}

fn verify_address(op: Op, ir: &Ir) -> Result {
    let ends = [op.operand(ir, 0), op.value(ir)];
    let [pointer, address] = if op.is(ir, &CONVERT_PTR_TO_U) { ends } else { [ends[1], ends[0]] };
    ensure!(address.ty(ir).is_signless(ir), "needs a signless integer, not {}", address.ty(ir).show(ir));
    let Some(module) = op.self_and_ancestors(ir).find(|op| op.is(ir, &MODULE)) else { return Ok(()) };
    let (model, class) = (Module(module).addressing_model(ir), pointer_of(ir, pointer).1);
    let is_logical = model == "Logical" || (model == "PhysicalStorageBuffer64" && class != "PhysicalStorageBuffer");
    ensure!(!is_logical, "needs a physical pointer, which one into {class} is not under the addressing model {model}");
    Ok(())
}

fn verify_class_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (pointer_of(ir, op.operand(ir, 0)), pointer_of(ir, op.value(ir)));
    let (generic, named) = if op.is(ir, &PTR_CAST_TO_GENERIC) { (to.1, from.1) } else { (from.1, to.1) };
    ensure!(generic == "Generic", "has the storage class {generic} where it needs Generic");
    ensure!(
        matches!(named, "Workgroup" | "CrossWorkgroup" | "Function"),
        "has the storage class {named} where it needs Workgroup, CrossWorkgroup or Function"
    );
    expect_type(ir, "the pointee of its result", to.0, from.0)
}

fn fold_bitcast(op: Op, _: Known, rw: &mut Rewriter) -> Option<Fold> {
    let original = op.operand(rw, 0).defined_by(rw, &BITCAST)?.operand(rw, 0);
    if original.ty(rw) == op.ty(rw) {
        return Some(original.into());
    }
    (original != op.operand(rw, 0)).then(|| rw.set_operand(op, 0, original)).map(|()| Fold::InPlace)
}

fn convert(op: Op, c: &mut Compiler, sign: Sign) -> Result {
    c.elementwise(op, Prim::Convert(sign, elem_of(c.ir, op.ty(c.ir))?))
}

fn bitcast(op: Op, c: &mut Compiler) -> Result {
    let (elem, shape) = (elem_of(c.ir, op.ty(c.ir))?, shape_of(c.ir, op.ty(c.ir))?);
    if shape == shape_of(c.ir, op.operand(c.ir, 0).ty(c.ir))? {
        return c.elementwise(op, Prim::Bitcast(elem));
    }
    c.define_kernel(op, move |cx, [operand]| kernels::bitcast(cx, &operand, elem, &shape))
}
