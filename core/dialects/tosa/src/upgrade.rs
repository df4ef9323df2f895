//! Reading the TOSA of LLVM 19 to 21. Each op is rewritten as soon as it is parsed, before anything has checked it, and
//! what replaces it keeps its position.

use irpad_ir::prelude::*;

use crate::constants::{self, list, new_const, new_shape, new_single};
use crate::ops::*;
use crate::schemas::{Custom, VariableRead, VariableWrite};
use crate::types::{RoundingMode, shape_len, stored_element};
use crate::{schemas, syntax};

const NOTICE: &str = "this is the TOSA of LLVM 21 or before, which mlir-opt 22 rejects; it is upgraded as it is read";

/// Says, once for each file, that it was upgraded.
pub(crate) fn announce(cx: &Context, span: Span) {
    if !cx.has_notified(NOTICE) {
        cx.notify(error!("{NOTICE}").remark().at(span));
    }
}

const fn retired(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).syntax(syntax::parse, syntax::print)
}

schema! {
    FullyConnected { operands { input: TENSOR, weight: TENSOR, bias: TENSOR } results { output: TENSOR } }
}

ops! {
    /// Older TOSA, read as a `tosa.conv2d` between reshapes.
    FULLY_CONNECTED = retired("tosa.fully_connected", FullyConnected::SCHEMA);
    /// Older TOSA, read as `tosa.intdiv`.
    OLD_DIV = retired("tosa.div", schemas::Division::SCHEMA);
    /// Older TOSA, read as `tosa.intdiv`.
    OLD_INT_DIV = retired("tosa.int_div", schemas::Division::SCHEMA);
    /// Older TOSA, read as `tosa.reduce_product`.
    OLD_REDUCE_PROD = retired("tosa.reduce_prod", schemas::AlongAxis::SCHEMA);
    /// Older TOSA, read as `tosa.variable_read`.
    OLD_VARIABLE_READ = OpDef::new("tosa.variable.read", VariableRead::SCHEMA);
    /// Older TOSA, read as `tosa.variable_write`.
    OLD_VARIABLE_WRITE = OpDef::new("tosa.variable.write", VariableWrite::SCHEMA);
}

static RENAMED: [(&OpDef, &OpDef); 5] = [
    (&OLD_DIV, &INTDIV),
    (&OLD_INT_DIV, &INTDIV),
    (&OLD_REDUCE_PROD, &REDUCE_PRODUCT),
    (&OLD_VARIABLE_READ, &VARIABLE_READ),
    (&OLD_VARIABLE_WRITE, &VARIABLE_WRITE),
];

/// The properties and attributes of an op, and its operands, as they are being changed.
struct Old<'r, 'i> {
    rw: &'r mut Rewriter<'i>,
    op: Op,
    operands: SmallVec<[Value; 5]>,
}

pub(crate) fn upgrade(op: Op, rw: &mut Rewriter) -> Result {
    if !op.is_registered(rw) {
        let known = crate::ops::OPS.iter().map(|def| format!("\"{}\"", def.name));
        return Err(error!("is not an op of TOSA").suggest(&format!("\"{}\"", op.name(rw)), known));
    }
    let (revision, span) = (rw.revision(), op.span(rw));
    let mut old = Old { op, operands: op.operands(rw).into(), rw };
    old.rename();
    old.properties()?;
    if !old.operands.is_empty() && op.results(old.rw).len() == 1 && op.cast::<Custom>(old.rw).is_none() {
        old.operands()?;
    }
    if rw.revision() != revision {
        announce(rw, span);
    }
    rw.check()
}

impl Old<'_, '_> {
    fn is(&self, def: &OpDef) -> bool {
        self.op.is(self.rw, def)
    }

    fn ty(&self, operand: usize) -> Type {
        self.operands[operand].ty(self.rw)
    }

    fn has(&self, name: &str) -> bool {
        self.op.attr(self.rw, name).is_some()
    }

    /// Removes an attribute, and returns it.
    fn take(&mut self, name: &str) -> Option<Attr> {
        self.op.attr(self.rw, name).inspect(|_| self.rw.set_attr(self.op, name, None))
    }

    fn set(&mut self, name: &str, value: impl Into<Option<Attr>>) {
        self.rw.set_attr(self.op, name, value);
    }

    /// Replaces the op with a `def` of its operands as they are now, and of these results.
    fn recreate(&mut self, def: &'static OpDef, results: &[Type]) {
        let mut new = def.build().operands(&self.operands).results(results).attrs(self.op.attrs(self.rw));
        for (name, value) in self.op.named_properties(self.rw) {
            new = new.prop(name, value);
        }
        let new = self.rw.create(new);
        self.rw.erase_op(std::mem::replace(&mut self.op, new));
        self.rw.go_before(new);
    }

    fn rename(&mut self) {
        if let Some(&(_, new)) = RENAMED.iter().find(|names| self.is(names.0)) {
            self.recreate(new, &self.op.result_types(self.rw));
        }
    }

    fn properties(&mut self) -> Result {
        let cx = self.rw.context();
        for property in self.op.def(self.rw).schema.properties {
            let given = self.op.attr(self.rw, property.name);
            let new = match (property.name, given) {
                ("values", None) => self.take("value"),
                ("axis", Some(axis)) if axis.ty(&cx) == Some(Type::I64) => axis
                    .as_i64(&cx)
                    .filter(|&axis| i32::try_from(axis).is_ok())
                    .map(|axis| cx.int_attr(Type::I32, axis)),
                ("rounding_mode", None) => self.take("double_round").map(|is_double| {
                    if is_double == Attr::TRUE { RoundingMode::Double } else { RoundingMode::Single }.attr(&cx)
                }),
                ("min_val", None) => self.clamp_bound("min_int", "min_fp"),
                ("max_val", None) => self.clamp_bound("max_int", "max_fp"),
                (_, Some(given)) => {
                    syntax::enum_of(property).and_then(|def| Some(def.attr(&cx, def.case(given.as_str(&cx)?)?)))
                }
                _ => None,
            };
            if new.is_some() {
                self.set(property.name, new);
            }
        }
        if self.is(&VARIABLE) && !self.has("var_shape") {
            let Some(ty) = self.op.attr(self.rw, "type").and_then(|ty| ty.as_type(&cx)) else { return Ok(()) };
            self.set("var_shape", syntax::variable_shape(&cx, ty)?);
            self.set("type", cx.type_attr(ty.element(&cx)));
        }
        if self.is(&VARIABLE) && !self.has("sym_name") {
            let name = self.take("name");
            self.set("sym_name", name);
        }
        Ok(())
    }

    /// A clamp had a bound for integers and one for floats, neither in the type of its elements.
    fn clamp_bound(&mut self, int: &str, float: &str) -> Option<Attr> {
        let (int, float, rw) = (self.take(int), self.take(float), &*self.rw);
        let ty = self.operands.first()?.ty(rw);
        let element = stored_element(rw, ty);
        if let Some(format) = element.as_float(rw) {
            return Some(rw.float_attr(float?.as_float(rw)?.convert(format).0));
        }
        let width = element.width(rw)?.clamp(1, 64);
        let (low, high) = if crate::eval::sign_of(rw, ty).is_signed() {
            (-1 << (width - 1), 1 << (width - 1))
        } else {
            (0, 1 << width)
        };
        Some(rw.int_attr(element, i128::from(int?.as_i64(rw)?).clamp(low, high - 1) as i64))
    }

    /// Turns attributes into operands, and operands into attributes.
    fn operands(&mut self) -> Result {
        let (def, given) = (self.op.def(self.rw), self.operands.len());
        let is_convolution = [&CONV2D, &CONV3D, &DEPTHWISE_CONV2D, &TRANSPOSE_CONV2D].contains(&def);
        match given {
            1 if def == &RESHAPE => self.shapes(&["new_shape"]),
            1 if def == &TILE => self.shapes(&["multiples"]),
            1 if def == &SLICE => self.shapes(&["start", "size"]),
            1 if def == &RESIZE => self.shapes(&["scale", "offset", "border"]),
            1 if def == &NEGATE || def == &AVG_POOL2D => {
                self.zero_points(["input_zp", "output_zp"], [self.ty(0), self.op.ty(self.rw)])
            }
            1 | 3 if def == &RESCALE => self.rescale(),
            2 if def == &MATMUL => self.zero_points(["a_zp", "b_zp"], [self.ty(0), self.ty(1)]),
            2 if def == &MUL && (self.has("shift") || self.rw.has_notified(NOTICE)) => {
                let shift = self.take("shift").and_then(|shift| shift.as_i64(self.rw)).unwrap_or(0);
                self.operands.push(new_single(self.rw, Type::I8, shift));
            }
            2 if def == &TRANSPOSE => {
                let perms =
                    self.constant_operand(1, "perms")?.into_iter().map(|axis| i32::try_from(axis).unwrap_or(-1));
                self.set("perms", self.rw.i32_array_attr(&perms.collect::<Vec<_>>()));
                self.operands.pop();
            }
            2 | 3 if def == &PAD => self.pad()?,
            3 if def == &FULLY_CONNECTED => return self.fully_connected(),
            3 if is_convolution => {
                self.take("out_shape");
                self.zero_points(["input_zp", "weight_zp"], [self.ty(0), self.ty(1)]);
            }
            _ => {}
        }
        // These were valid then and are errors now, so only something else can show that the file is old.
        let is_changed = self.operands[..] != *self.op.operands(self.rw);
        let is_windowed = def.schema.slot("pad").is_some();
        if (is_windowed || self.ranks_differ()) && (is_changed || self.rw.has_notified(NOTICE)) {
            if is_windowed {
                self.trim_window()
            } else {
                self.equalize_ranks()
            };
        }
        if self.operands[..] != *self.op.operands(self.rw) {
            self.recreate(def, &[self.op.ty(self.rw)]);
        }
        Ok(())
    }

    fn shapes(&mut self, names: &[&str]) {
        for name in names {
            if let Some(extents) = self.take(name).and_then(|extents| extents.to_i64s(self.rw)) {
                self.operands.push(new_shape(self.rw, &extents));
            }
        }
    }

    fn constant_operand(&self, position: usize, name: &str) -> Result<Vec<i64>> {
        let values = self.operands[position].constant(self.rw).and_then(|values| values.to_i64s(self.rw));
        values.ok_or_else(|| {
            error!("is in an older form, which can be upgraded only if its '{name}' is a constant of integers")
        })
    }

    /// Zero points were the fields of `quantization_info`, and then attributes.
    fn take_zero_points<const N: usize>(&mut self, names: [&str; N]) -> [i64; N] {
        let info = self.take("quantization_info");
        std::array::from_fn(|at| {
            let own = self.take(names[at]).or_else(|| if at == 0 { self.take("input1_zp") } else { None });
            let field = || match info?.kind(self.rw) {
                AttrKind::Dialect(item) => item.params.get(at).copied(),
                _ => info?.get(self.rw, names[at]),
            };
            own.or_else(field).and_then(|value| value.as_i64(self.rw)).unwrap_or(0)
        })
    }

    /// Adds the zero points of two types, and the type to sum in if the op needs one.
    fn zero_points(&mut self, names: [&str; 2], types: [Type; 2]) {
        for (value, ty) in self.take_zero_points(names).into_iter().zip(types) {
            self.operands.push(new_single(self.rw, stored_element(self.rw, ty), value));
        }
        if self.op.def(self.rw).schema.slot("acc_type").is_some() && !self.has("acc_type") {
            self.set("acc_type", self.rw.type_attr(self.accumulator()));
        }
    }

    fn accumulator(&self) -> Type {
        match stored_element(self.rw, self.ty(0)) {
            Type::I16 if !self.is(&AVG_POOL2D) => self.rw.int_type(48),
            input if input.is_int(self.rw) => Type::I32,
            input if input.width(self.rw) == Some(8) => Type::F16,
            _ => Type::F32,
        }
    }

    fn rescale(&mut self) {
        let multiplier = if self.op.attr(self.rw, "scale32") == Some(Attr::FALSE) { Type::I16 } else { Type::I32 };
        for (name, element) in [("multiplier", multiplier), ("shift", Type::I8)] {
            if let Some(values) = self.take(name).and_then(|values| values.to_i64s(self.rw)) {
                let ty = self.rw.tensor_type(&[values.len() as i64], element);
                let values = self.rw.dense_ints_attr(ty, &values).ok();
                self.operands.push(new_const(self.rw, ty, values));
            }
        }
        let types = [self.ty(0), self.op.ty(self.rw)];
        self.zero_points(["input_zp", "output_zp"], types);
        for (name, ty) in ["input_unsigned", "output_unsigned"].into_iter().zip(types) {
            if !self.has(name) {
                self.set(name, Attr::bool(!crate::eval::sign_of(self.rw, ty).is_signed()));
            }
        }
    }

    fn pad(&mut self) -> Result {
        if shape_len(self.rw, self.ty(1)).is_none() {
            let padding = self.constant_operand(1, "padding")?;
            self.operands[1] = new_shape(self.rw, &padding);
        }
        if self.operands.len() == 2 {
            let ([zero_point], element) = (self.take_zero_points(["input_zp"]), self.ty(0).element(self.rw));
            self.operands.push(new_single(self.rw, element, zero_point));
        } else if self.ty(2).rank(self.rw) == Some(0) {
            self.take("quantization_info");
            self.operands[2] = constants::reshape(self.rw, self.operands[2], &[1]);
        }
        Ok(())
    }

    fn fully_connected(&mut self) -> Result {
        let output = self.op.ty(self.rw);
        self.zero_points(["input_zp", "weight_zp"], [self.ty(0), self.ty(1)]);
        let inner = self.ty(0).extent(self.rw, 1).max(self.ty(1).extent(self.rw, 1));
        let mut outer = [0, 1].map(|at| self.ty(at).extent(self.rw, 0).max(output.extent(self.rw, at)));
        outer[1] = outer[1].max(self.ty(2).extent(self.rw, 0));
        let is_known = inner != DYNAMIC && outer[1] != DYNAMIC;
        ensure!(is_known, "is older TOSA, which can be upgraded only if its weights have a static shape");
        for (operand, rows) in self.operands.iter_mut().zip(outer) {
            *operand = constants::reshape(self.rw, *operand, &[rows, 1, 1, inner]);
        }
        let (cx, images) = (self.rw.context(), output.with_shape(self.rw, &[outer[0], 1, 1, outer[1]]));
        let conv =
            CONV2D.build().operands(&self.operands).result(images).prop("acc_type", cx.type_attr(self.accumulator()));
        let (none, ones) = (cx.i64_array_attr(&[0; 4]), cx.i64_array_attr(&[1; 2]));
        let conv = self.rw.value(conv.prop("pad", none).prop("stride", ones).prop("dilation", ones));
        self.operands = smallvec![conv, new_shape(self.rw, &outer)];
        self.recreate(&RESHAPE, &[output]);
        Ok(())
    }

    fn broadcast_inputs(&self) -> &[Value] {
        match self.op.def(self.rw) {
            def if def == &MUL => &self.operands[..self.operands.len().min(2)],
            def if def != &NEGATE && def.interface::<Elementwise>().is_some() => &self.operands,
            _ => &[],
        }
    }

    fn ranks_differ(&self) -> bool {
        let ranks = self.broadcast_inputs().iter().filter_map(|input| input.ty(self.rw).rank(self.rw));
        ranks.clone().min() != ranks.max()
    }

    /// Operands of lower rank were broadcast as in NumPy.
    fn equalize_ranks(&mut self) -> Option<()> {
        let rank = self.broadcast_inputs().iter().filter_map(|input| input.ty(self.rw).rank(self.rw)).max()?;
        for at in 0..self.broadcast_inputs().len() {
            if let Some(shape) = self.ty(at).shape(self.rw).filter(|shape| shape.len() < rank) {
                let shape = [&vec![1; rank - shape.len()], shape].concat();
                self.operands[at] = constants::reshape(self.rw, self.operands[at], &shape);
            }
        }
        Some(())
    }

    /// A window could stop short of the end. Removes the padding that it never reaches, and then the input.
    fn trim_window(&mut self) -> Option<()> {
        let (op, rw) = (self.op, &*self.rw);
        let (whole, mut pad) = (Dims::from(self.ty(0).shape(rw)?), Dims::from(list(op, rw, "pad")));
        let mut kept = whole.clone();
        for (at, pair) in pad.chunks_exact_mut(2).enumerate() {
            let weight_axis = at + usize::from(!self.is(&DEPTHWISE_CONV2D));
            let size = list(op, rw, "kernel")
                .get(at)
                .copied()
                .or_else(|| Some(self.operands.get(1)?.ty(rw).extent(rw, weight_axis)))?;
            let (extent, dilation) = (kept.get_mut(at + 1)?, list(op, rw, "dilation").get(at).copied().unwrap_or(1));
            if *extent > 0 && size > 0 && pair[1] >= 0 {
                let reach = (size - 1).checked_mul(dilation)?;
                let travel = extent.checked_add(pair[0])?.checked_add(pair[1] - 1)?.checked_sub(reach)?;
                let unused = travel.max(0).checked_rem(*list(op, rw, "stride").get(at)?)?;
                *extent -= (unused - pair[1]).max(0);
                pair[1] -= unused.min(pair[1]);
            }
        }
        if pad[..] != *list(op, rw, "pad") {
            self.set("pad", self.rw.i64_array_attr(&pad));
        }
        if kept != whole && kept.iter().all(|&extent| extent > 0 || extent == DYNAMIC) {
            let slice = constants::slice(self.rw, self.operands[0], &vec![0; kept.len()], &kept);
            self.operands[0] = self.rw.value(slice.result(self.ty(0).with_shape(self.rw, &kept)));
        }
        Some(())
    }
}
