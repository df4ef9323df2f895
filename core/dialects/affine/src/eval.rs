//! What the ops compute.

use irpad_eval::{Compiler, Prim, Reg, Relation, Sign, exec, shape_of};
use irpad_ir::affine::AffineOp;
use irpad_ir::prelude::*;

use crate::*;

/// Writes the code that computes each result of a map, from a register for each dimension and then each symbol.
pub fn compile_map(c: &mut Compiler, map: &AffineMap, inputs: &[Reg]) -> Result<Vec<Reg>> {
    map.results.iter().map(|result| expr(c, inputs.split_at(map.dims as usize), result)).collect()
}

fn expr(c: &mut Compiler, inputs: (&[Reg], &[Reg]), expr: &AffineExpr) -> Result<Reg> {
    let binary = match expr {
        AffineExpr::Binary(binary) => binary,
        AffineExpr::Dim(dim) => return Ok(inputs.0[*dim as usize]),
        AffineExpr::Symbol(symbol) => return Ok(inputs.1[*symbol as usize]),
        AffineExpr::Const(number) => return Ok(c.index(*number)),
    };
    let prim = match binary.op {
        AffineOp::Add => Prim::Add,
        AffineOp::Mul => Prim::Mul,
        AffineOp::Mod => Prim::FloorRem,
        AffineOp::FloorDiv => Prim::FloorDiv,
        AffineOp::CeilDiv => Prim::CeilDiv(Sign::Signed),
    };
    let sides = [self::expr(c, inputs, &binary.lhs)?, self::expr(c, inputs, &binary.rhs)?];
    Ok(c.prim(prim, &sides)?)
}

impl Applied {
    /// Writes the code that computes each result.
    pub fn compile(&self, c: &mut Compiler) -> Result<Vec<Reg>> {
        let inputs = c.regs(&self.operands);
        compile_map(c, &self.map, &inputs)
    }

    fn compile_extremum(&self, c: &mut Compiler, prim: fn(Sign) -> Prim) -> Result<Reg> {
        let mut results = self.compile(c)?.into_iter();
        let first = results.next().ok_or_else(|| error!("its map has no result"))?;
        Ok(results.try_fold(first, |best, next| c.prim(prim(Sign::Signed), &[best, next]))?)
    }
}

pub fn map_op(op: Op, c: &mut Compiler) -> Result {
    let result = MapOp(op).applied(c.ir).compile_extremum(c, if op.is(c.ir, &MIN) { Prim::Min } else { Prim::Max })?;
    c.define(op, result)
}

/// The part of a memory that a vector of `shape` covers from an index on.
fn window(memory: &exec::Memory, index: &[exec::Value], shape: &[usize]) -> exec::Result<exec::Memory> {
    let starts = index.iter().map(|at| at.as_tensor()?.to_index()).collect::<exec::Result<Vec<_>>>()?;
    let sizes = [&vec![1; starts.len().saturating_sub(shape.len())], shape].concat();
    Ok(memory.with_view(memory.view().block(&starts, &sizes)?))
}

pub fn load(op: Op, c: &mut Compiler) -> Result {
    let ([memref], index) = (c.operands(op), MapOp(op).applied(c.ir).compile(c)?);
    let loaded = if op.is(c.ir, &LOAD) {
        irpad_memref::load_element(c, op.operand(c.ir, 0), &index)?
    } else {
        let (shape, ty) = (shape_of(c.ir, op.ty(c.ir))?, c.ty_of(op.value(c.ir)));
        c.compute(&[&[memref], &index[..]].concat(), ty, move |run, args| {
            window(args[0].as_memory()?, &args[1..], &shape)?.read(run)?.reshape(&shape)
        })
    };
    c.define(op, loaded)
}

pub fn store(op: Op, c: &mut Compiler) -> Result {
    let ([stored, memref], index) = (c.operands(op), MapOp(op).applied(c.ir).compile(c)?);
    if op.is(c.ir, &STORE) {
        return irpad_memref::store_element(c, op.operand(c.ir, 1), &index, stored);
    }
    c.effect(&[&[stored, memref], &index[..]].concat(), |run, args| {
        let (vector, memory) = (args[0].as_tensor()?, args[1].as_memory()?);
        let target = window(memory, &args[2..], vector.shape())?;
        target.write(run, &vector.reshape(target.shape())?)
    });
    Ok(())
}

fn bounds(c: &mut Compiler, lower: &Applied, upper: &Applied, step: i64) -> Result<[Reg; 3]> {
    Ok([lower.compile_extremum(c, Prim::Max)?, upper.compile_extremum(c, Prim::Min)?, c.index(step)])
}

pub fn for_loop(op: Op, c: &mut Compiler) -> Result {
    let (ir, this) = (c.ir, For(op));
    let range = bounds(c, &this.lower(ir), &this.upper(ir), this.step(ir))?;
    let (inits, carried) = (c.regs(this.inits(ir)), c.variables(op.results(ir)));
    c.assign(&carried, &inits);
    let running = c.begin_loop(range, Sign::Signed)?;
    let yielded = c.inline(this.region(ir), &[&[running.counter], &carried[..]].concat())?;
    c.assign(&carried, &yielded);
    c.end_loop(running)?;
    c.define_all(op, &carried)
}

pub fn parallel(op: Op, c: &mut Compiler) -> Result {
    let (ir, this) = (c.ir, Parallel(op));
    let (kinds, totals) = (this.reductions(ir), c.variables(op.results(ir)));
    for ((kind, &total), result) in kinds.iter().zip(&totals).zip(op.results(ir)) {
        let identity =
            c.attr(kind.identity(ir, result.ty(ir)).ok_or_else(|| error!("'{}' has no identity", kind.word()))?)?;
        c.assign(&[total], &[identity]);
    }
    let mut nest = Vec::new();
    for ((lower, upper), step) in this.lowers(ir).iter().zip(&this.uppers(ir)).zip(this.steps(ir)) {
        let range = bounds(c, lower, upper, step)?;
        nest.push(c.begin_loop(range, Sign::Signed)?);
    }
    let yielded = c.inline(this.region(ir), &nest.iter().map(|running| running.counter).collect::<Vec<_>>())?;
    for ((kind, &total), part) in kinds.iter().zip(&totals).zip(yielded) {
        let combined = kind.compile(c, total, part)?;
        c.assign(&[total], &[combined]);
    }
    nest.into_iter().rev().try_for_each(|running| c.end_loop(running))?;
    c.define_all(op, &totals)
}

pub fn conditional(op: Op, c: &mut Compiler) -> Result {
    let (ir, this) = (c.ir, If(op));
    let (results, zero, otherwise, end) = (c.variables(op.results(ir)), c.index(0), c.label(), c.label());
    for (constraint, value) in this.condition(ir).constraints.iter().zip(this.applied(ir).compile(c)?) {
        let relation = if constraint.is_equality { Relation::EQ } else { Relation::GE };
        let holds = c.prim(Prim::Compare(relation, Sign::Signed), &[value, zero])?;
        c.jump_if(holds, false, otherwise);
    }
    for (region, next) in [(this.then_region(ir), otherwise), (this.else_region(ir), end)] {
        let yielded = c.inline(region, &[])?;
        c.assign(&results, &yielded);
        c.jump(end);
        c.place(next);
    }
    c.define_all(op, &results)
}

/// The extents after the first.
fn inner_extents(op: Op, c: &mut Compiler) -> Vec<Reg> {
    let extents = basis::extents(op, c.ir).into_iter().skip(1).flatten();
    let ir = c.ir;
    let reg = |extent: Mixed| match extent {
        Mixed::Attr(attr) => c.index(attr.as_i64(ir).unwrap_or(1)),
        Mixed::Value(value) => {
            let reg = c.reg(value);
            c.effect(&[reg], |_, args| {
                let extent = args[0].as_tensor()?.to_index()?;
                exec::ensure!(extent > 0, Undefined, "its basis has the extent {extent}, which is not positive");
                Ok(())
            });
            reg
        }
    };
    extents.map(reg).collect()
}

pub fn delinearize(op: Op, c: &mut Compiler) -> Result {
    let ([mut rest], mut coordinates) = (c.operands(op), Vec::new());
    for extent in inner_extents(op, c).into_iter().rev() {
        coordinates.push(c.prim(Prim::FloorRem, &[rest, extent])?);
        rest = c.prim(Prim::FloorDiv, &[rest, extent])?;
    }
    coordinates.extend(Some(rest).filter(|_| !op.results(c.ir).is_empty()));
    coordinates.reverse();
    c.define_all(op, &coordinates)
}

pub fn linearize(op: Op, c: &mut Compiler) -> Result {
    let coordinates = c.regs(Linearize(op).coordinates(c.ir));
    let mut linear = coordinates.first().copied().unwrap_or_else(|| c.index(0));
    for (extent, &coordinate) in inner_extents(op, c).into_iter().zip(coordinates.iter().skip(1)) {
        if Linearize(op).disjoint(c.ir) {
            c.effect(&[coordinate, extent], |_, args| {
                let (at, extent) = (args[0].as_tensor()?.to_index()?, args[1].as_tensor()?.to_index()?);
                exec::ensure!((0..extent).contains(&at), Undefined, "it is disjoint, but {at} is outside 0..{extent}");
                Ok(())
            });
        }
        let scaled = c.prim(Prim::Mul, &[linear, extent])?;
        linear = c.prim(Prim::Add, &[scaled, coordinate])?;
    }
    c.define(op, linear)
}
