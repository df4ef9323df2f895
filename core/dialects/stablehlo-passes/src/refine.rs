//! `--stablehlo-refine-shapes`: runs the shape functions, and the integer arithmetic that computes shapes, from the
//! main function through every call.

use std::cell::{Cell, RefCell};

use irpad_base::func::{self, DirectCall, Func};
use irpad_ir::builtin::CONVERSION_CAST;
use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;
use irpad_stablehlo::ops::{self, CustomCall};
use irpad_stablehlo::shape::{Ranked, most_specific};
use irpad_stablehlo::types::{Class, TOKEN};
use rustc_hash::FxHashMap;

use crate::arguments::{self, SHAPE_OPERANDS, WRAPPER, update_signature};
use crate::build::*;
use crate::dynamism::constant_sizes;
use crate::folder::{Policy, keep_size, merge_splats};

/// How deep calls may nest. Each level takes frames of the machine's stack.
const CALL_DEPTH: usize = 100;

/// The ops that shapes are computed with.
static ARITHMETIC: &[&OpDef] = &[
    &ops::ADD,
    &ops::AND,
    &ops::BROADCAST_IN_DIM,
    &ops::CLAMP,
    &ops::COMPARE,
    &ops::CONCATENATE,
    &ops::CONVERT,
    &ops::DIVIDE,
    &ops::DYNAMIC_SLICE,
    &ops::GET_DIMENSION_SIZE,
    &ops::MAXIMUM,
    &ops::MINIMUM,
    &ops::MULTIPLY,
    &ops::OR,
    &ops::REMAINDER,
    &ops::RESHAPE,
    &ops::SELECT,
    &ops::SIGN,
    &ops::SLICE,
    &ops::SUBTRACT,
];

/// What a function is called with. JAX passes the values of symbolic dimensions first, after any tokens.
#[derive(Clone, PartialEq)]
struct Arguments {
    tokens: usize,
    dimensions: Vec<Attr>,
    /// Of all but the dimensions.
    types: Types,
}

impl Arguments {
    fn of_call(call: Op, ir: &Ir) -> Arguments {
        let operands = call.operands(ir);
        let tokens = operands.iter().take_while(|operand| TOKEN.accepts(ir, operand.ty(ir))).count();
        let is_dimension = |ty: Type| ty.rank(ir) == Some(0) && ty.is_tensor(ir) && ty.element(ir).is_int(ir);
        let dimension = |operand: &Value| operand.constant(ir).filter(|_| is_dimension(operand.ty(ir)));
        let dimensions: Vec<_> = operands[tokens..].iter().map_while(dimension).collect();
        let types = ir.types_of(&[&operands[..tokens], &operands[tokens + dimensions.len()..]].concat());
        Arguments { tokens, dimensions, types }
    }

    fn dimension_positions(&self) -> std::ops::Range<usize> {
        self.tokens..self.tokens + self.dimensions.len()
    }

    /// A function's or a call's `arg_attrs` without those of the dimensions.
    fn drop_attrs(&self, op: Op, rw: &mut Rewriter) {
        let Some(all) = op.property(rw, function::ARGUMENT_ATTRS).and_then(|all| all.as_array(rw)) else { return };
        let kept =
            all.iter().enumerate().filter(|(at, _)| !self.dimension_positions().contains(at)).map(|(_, &dict)| dict);
        rw.set_attr(op, function::ARGUMENT_ATTRS, function::attr_list(rw, kept));
    }

    fn show(&self, cx: &Context) -> String {
        let dimensions: Vec<_> = self.dimensions.iter().map(|dimension| dimension.show(cx)).collect();
        format!("{} and the dimensions [{}]", show_types(cx, &self.types), dimensions.join(", "))
    }
}

struct Refined {
    arguments: Arguments,
    /// `None` while the function is being refined.
    has_effects: Option<bool>,
}

#[derive(Default)]
struct Refiner {
    symbols: RefCell<SymbolTables>,
    functions: RefCell<FxHashMap<Op, Refined>>,
    /// The calls that have lost their dimensions, and what they had.
    calls: RefCell<FxHashMap<Op, Arguments>>,
    depth: Cell<usize>,
}

pub fn run(module: Op, rw: &mut Rewriter, _: &PassOptions) -> Result {
    let Some(main) = arguments::main_function(module, rw)? else { return Ok(()) };
    let types = Func(main).function_type(rw).0.into();
    Refiner::default().function(main, rw, &Arguments { tokens: 0, dimensions: Vec::new(), types })
}

impl Refiner {
    fn function(&self, function: Op, rw: &mut Rewriter, arguments: &Arguments) -> Result {
        let body = Func(function).body(rw);
        let blocks =
            || function.error(rw, format!("needs one block to be refined, but has {}", body.blocks(rw).count()));
        let block = body.only_block(rw).ok_or_else(blocks)?;
        self.functions.borrow_mut().insert(function, Refined { arguments: arguments.clone(), has_effects: None });
        rw.go_to_start(block);
        for (position, &dimension) in arguments.dimension_positions().zip(&arguments.dimensions) {
            let argument = block.arguments(rw)[position];
            rw.set_loc(argument.loc(rw));
            let known = constant(rw, dimension);
            rw.replace_uses_retyped(argument, known);
        }
        rw.retain_arguments(block, |position| !arguments.dimension_positions().contains(&position));
        arguments.drop_attrs(function, rw);
        arguments::refine(function, rw, &arguments.types).map_err(|error| function.blame(rw, error))?;

        let fold = |op: Op, rw: &mut Rewriter| Policy::SHAPES.fold(op, rw);
        let call = |op: Op, rw: &mut Rewriter| {
            let changed = rw.aside(|rw| self.call(op, rw));
            changed.map_err(|error| rw.fail(op.blame(rw, error))).ok()?
        };
        let mut greedy = Greedy::default();
        greedy.top_down = true;
        ARITHMETIC.iter().for_each(|def| _ = greedy.add_closure(Some(def), "fold_shape_arithmetic", &fold));
        greedy.add(&ops::CONCATENATE, patterns![merge_splats]).add(&ops::SET_DIMENSION_SIZE, patterns![keep_size]);
        greedy.add_closure(Some(&func::CALL), "refine_call", &call);
        greedy.add(&func::RETURN, patterns![refine_function_results]).add(&ops::RETURN, patterns![revisit_parent]);
        greedy.add(&ops::CUSTOM_CALL, patterns![refine_custom_call]).add(&ops::WHILE, patterns![refine_loop]);
        greedy
            .add(&ops::ALL_GATHER, patterns![refine_collective])
            .add(&ops::REDUCE_SCATTER, patterns![refine_collective]);
        greedy.add(&ops::REAL_DYNAMIC_SLICE, patterns![refine_moving_slice]).add_for_any(patterns![refine_inferred]);
        greedy.run(rw, function)?;

        let has_effects = body.pre_order(rw).any(|op| self.has_effects(op, rw));
        self.functions.borrow_mut().entry(function).and_modify(|refined| refined.has_effects = Some(has_effects));
        Ok(())
    }

    fn callee(&self, call: Op, ir: &Ir) -> Result<Op> {
        self.symbols.borrow_mut().require(ir, call, &[DirectCall(call).callee(ir)])
    }

    /// Whether an op has effects of its own, or calls a function that has.
    fn has_effects(&self, op: Op, ir: &Ir) -> bool {
        if !op.is(ir, &func::CALL) {
            return !op.has(ir, Traits::RECURSIVE_EFFECTS) && !op.has_no_effects(ir);
        }
        let known = self.callee(op, ir).ok().and_then(|callee| self.functions.borrow().get(&callee)?.has_effects);
        known.unwrap_or(true)
    }

    /// Refines the callee, then the call. Returns `Some` if the call changed.
    fn call(&self, call: Op, rw: &mut Rewriter) -> Result<Option<()>> {
        let (callee, dropped) = (self.callee(call, rw)?, self.calls.borrow().get(&call).cloned());
        if Func(callee).body(rw).is_empty(rw) {
            return Ok(None);
        }
        let arguments = match &dropped {
            Some(earlier) => Arguments { types: call.operand_types(rw), ..earlier.clone() },
            None => Arguments::of_call(call, rw),
        };
        let earlier =
            self.functions.borrow().get(&callee).map(|earlier| (earlier.arguments.clone(), earlier.has_effects));
        if let Some((earlier, has_effects)) = earlier {
            ensure!(has_effects.is_some(), "is recursive, so its shapes cannot be refined");
            let show = |arguments: &Arguments| arguments.show(rw);
            ensure!(
                earlier == arguments,
                "passes {}, but its callee was refined for {}",
                show(&arguments),
                show(&earlier)
            );
        } else {
            ensure!(
                self.depth.get() < CALL_DEPTH,
                "is nested in more than {CALL_DEPTH} calls, the limit for refining shapes"
            );
            self.depth.set(self.depth.get() + 1);
            self.function(callee, rw, &arguments)?;
            self.depth.set(self.depth.get() - 1);
        }
        rw.focus(call);
        let returned = Func(callee).body(rw).yielded(rw).to_vec();
        let constants: Option<Vec<_>> = returned.iter().map(|&value| known_integers(rw, value)).collect();
        let mut changed = None;
        if dropped.is_none() && !arguments.dimensions.is_empty() {
            rw.splice_operands(call, "arguments", arguments.dimension_positions(), &[]);
            arguments.drop_attrs(call, rw);
            self.calls.borrow_mut().insert(call, arguments);
            changed = Some(());
        }
        changed = retype_results(call, rw, &rw.types_of(&returned)).or(changed);
        if let Some(constants) = constants {
            for (result, data) in call.results(rw).to_vec().into_iter().zip(constants) {
                if !result.is_unused(rw) {
                    let known = constant(rw, data);
                    rw.replace_uses(result, known);
                    changed = Some(());
                }
            }
            if !self.has_effects(call, rw) {
                rw.erase_op(call);
                changed = Some(());
            }
        }
        Ok(changed)
    }
}

/// The data of a constant of integers or booleans.
fn known_integers(ir: &Ir, value: Value) -> Option<Attr> {
    let ty = value.ty(ir);
    value.constant(ir).filter(|data| ty.is_tensor(ir) && data.ty(ir) == Some(ty) && Class::BITS.holds(ir, ty))
}

/// Whether an op takes an operand of any compatible type.
fn accepts_refinement(user: Op, ir: &Ir) -> bool {
    is_from(user, ir, &["stablehlo", "chlo"]) || user.is(ir, &func::CALL) || user.is(ir, &func::RETURN)
}

/// Gives a value another type. Users that cannot take it get a cast to the old one.
fn retype(value: Value, rw: &mut Rewriter, ty: Type) {
    let (old, uses) = (value.ty(rw), value.uses(rw).collect::<Vec<_>>());
    rw.set_type(value, ty);
    for used in uses {
        let user = used.owner(rw);
        rw.revisit(user);
        if user.is(rw, &func::RETURN) || !accepts_refinement(user, rw) {
            rw.go_before(user);
            let cast = rw.value(CONVERSION_CAST.build().operand(value).result(old));
            rw.set_use(used, cast);
        }
    }
}

/// Gives a call the results of its callee, whatever uses them.
fn retype_results(call: Op, rw: &mut Rewriter, types: &[Type]) -> Option<()> {
    let changes: Vec<_> =
        call.results(rw).iter().copied().zip(types).filter(|&(result, &ty)| result.ty(rw) != ty).collect();
    rw.aside(|rw| changes.iter().for_each(|&(result, &ty)| retype(result, rw, ty)));
    (!changes.is_empty()).then_some(())
}

/// Adds what `types` say to the types of `values`, if that is more and all their users can take it.
fn refine_values(values: &[Value], rw: &mut Rewriter, types: &[Type]) -> Option<()> {
    let mut changes = Vec::new();
    for (&value, &ty) in values.iter().zip(types) {
        let (old, new) = (value.ty(rw), most_specific(rw, value.ty(rw), ty)?);
        let says_the_same = old.shape(rw).is_some() && Ranked::new(rw, old).extents() == Ranked::new(rw, new).extents();
        if new != old && !says_the_same {
            value.users(rw).all(|user| accepts_refinement(user, rw)).then_some(())?;
            changes.push((value, new));
        }
    }
    rw.aside(|rw| changes.iter().for_each(|&(value, ty)| retype(value, rw, ty)));
    (!changes.is_empty()).then_some(())
}

fn refine_results(op: Op, rw: &mut Rewriter, types: &[Type]) -> Option<()> {
    refine_values(&Vec::from(op.results(rw)), rw, types)?;
    rw.revisit(op);
    Some(())
}

fn refine_inferred(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (infer, _) = op.def(rw).infer.filter(|_| is_from(op, rw, &["stablehlo", "chlo"]))?;
    let types = infer(op, &Query::new(rw)).ok()?;
    refine_results(op, rw, &types)
}

fn refine_loop(op: Op, rw: &mut Rewriter) -> Option<()> {
    let types = op.operand_types(rw);
    let regions = ops::While(op);
    let mut changed = None;
    for region in [regions.cond(rw), regions.body(rw)] {
        changed = refine_values(&Vec::from(region.arguments(rw)), rw, &types).or(changed);
    }
    refine_results(op, rw, &types).or(changed)
}

/// Has the op around a `stablehlo.return` inferred again. It reports no change, since it makes none.
fn revisit_parent(op: Op, rw: &mut Rewriter) -> Option<()> {
    let parent = op.parent_op(rw).filter(|parent| parent.is(rw, &ops::IF) || parent.is(rw, &ops::CASE))?;
    rw.revisit(parent);
    None
}

/// Returns refined values instead of their casts.
fn refine_function_results(op: Op, rw: &mut Rewriter) -> Option<()> {
    let uncast = |&value: &Value| {
        let cast = value.defined_by(rw, &CONVERSION_CAST).filter(|cast| cast.results(rw).len() == 1);
        match cast.map(|cast| cast.operands(rw)) {
            Some(&[source]) if most_specific(rw, value.ty(rw), source.ty(rw)) == Some(source.ty(rw)) => source,
            _ => value,
        }
    };
    let values: Vec<_> = op.operands(rw).iter().map(uncast).collect();
    (values != op.operands(rw)).then_some(())?;
    rw.set_operands(op, "values", &values);
    update_signature(op.parent_op(rw)?, rw, &rw.types_of(&values));
    Some(())
}

/// The types with the shape of each tensor, those in tuples included, taken from `shapes` in turn.
fn with_shapes(cx: &Context, types: &[Type], shapes: &mut dyn Iterator<Item = Vec<i64>>) -> Option<Types> {
    let reshaped = |&ty: &Type| match ty.as_tuple(cx) {
        Some(fields) => Some(cx.tuple_type(&with_shapes(cx, fields, shapes)?)),
        None if !ty.is_tensor(cx) => shapes.next().map(|_| ty),
        None => {
            let shape = shapes.next().filter(|shape| shape.iter().all(|&extent| extent >= 0 || extent == DYNAMIC))?;
            Some(cx.tensor_type(&shape, ty.element(cx)))
        }
    };
    types.iter().map(reshaped).collect()
}

/// The positions of the operands that hold the shapes of a custom call's results, and the result types that they give.
pub fn promised_types(op: Op, ir: &Ir) -> Option<(Vec<i64>, Types)> {
    let is_list = |data: &&Dense| data.ty().rank(ir) == Some(1) && data.ty().element(ir) == Type::I64;
    let positions = op.attr(ir, SHAPE_OPERANDS)?.as_dense(ir).filter(is_list)?.to_i64s(ir)?;
    let shape = |&at: &i64| ints(ir, *op.operands(ir).get(usize::try_from(at).ok()?)?);
    let mut shapes = positions.iter().map(shape).collect::<Option<Vec<_>>>()?.into_iter();
    let types = with_shapes(ir, &op.result_types(ir), &mut shapes)?;
    shapes.next().is_none().then_some((positions, types))
}

fn refine_custom_call(op: Op, rw: &mut Rewriter) -> Option<()> {
    let changed = refine_results(op, rw, &promised_types(op, rw)?.1);
    let source = *op.operands(rw).first()?;
    if CustomCall(op).target(rw) == WRAPPER && op.result_types(rw)[..] == [source.ty(rw)] {
        rw.replace_op(op, &[source]);
        return Some(());
    }
    changed
}

/// Scales a dimension by the size of the groups, unless that counts partitions too.
fn refine_collective(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_known = op.property(rw, "channel_handle").is_none() || op.property(rw, "use_global_device_ids").is_some();
    let size =
        op.property(rw, "replica_groups")?.ty(rw)?.shape(rw)?.get(1).copied().filter(|&size| is_known && size > 0)?;
    let dimension = op.property(rw, "all_gather_dim").or(op.property(rw, "scatter_dimension"))?.as_i64(rw)? as usize;
    let scaled = |&operand: &Value| {
        let mut shape = shape_of(rw, operand);
        let extent = shape.get_mut(dimension)?;
        if *extent != DYNAMIC {
            *extent = if op.is(rw, &ops::ALL_GATHER) { extent.checked_mul(size)? } else { *extent / size };
        }
        Some(operand.ty(rw).with_shape(rw, &shape))
    };
    let types: Types = op.operands(rw).iter().map(scaled).collect::<Option<_>>()?;
    refine_results(op, rw, &types)
}

fn refine_moving_slice(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ty = rw.tensor_type(&constant_sizes(op, rw)?, op.ty(rw).element(rw));
    refine_results(op, rw, &[ty])
}
