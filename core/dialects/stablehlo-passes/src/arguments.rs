//! `--stablehlo-refine-arguments`.

use irpad_base::func::{FUNC, Func};
use irpad_ir::prelude::*;
use irpad_stablehlo::ops::CUSTOM_CALL;

use crate::build::int_constant;

/// The custom call that gives a refined argument its old type, until shapes are refined.
pub const WRAPPER: &str = "stablehlo.shape_refinement_operand_wrapper";
/// The attribute of a custom call that says which operands hold the shapes of its results.
pub const SHAPE_OPERANDS: &str = "indices_of_shape_operands";

/// The only function of a module, or else `@main`. `None` if there is no function.
pub fn main_function(module: Op, ir: &Ir) -> Result<Option<Op>> {
    let functions: Vec<_> = module.regions(ir)[0].ops(ir).filter(|op| op.is(ir, &FUNC)).collect();
    let main = functions.iter().find(|&&op| functions.len() == 1 || Func(op).sym_name(ir).as_str(ir) == "main");
    match main {
        None if !functions.is_empty() => {
            Err(module.error(ir, format!("has {} functions, so one must be @main", functions.len())))
        }
        main => Ok(main.copied()),
    }
}

pub fn run(module: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let Some(main) = main_function(module, rw)? else { return Ok(()) };
    let mut parser = Parser::new(rw, options.text("types"));
    let types = if parser.spelling().is_empty() { Ok(Types::new()) } else { parser.separated(Parser::ty) };
    let types =
        types.and_then(|types| if parser.spelling().is_empty() { Ok(types) } else { Err(parser.expected("','")) });
    let types = types.map_err(|error| main.error(rw, format!("cannot take the option 'types': {}", error.message)))?;
    refine(main, rw, &types).map_err(|error| main.blame(rw, error))
}

fn is_refinement(cx: &Context, old: Type, new: Type) -> bool {
    let keeps = |(&old, &new): (&i64, &i64)| old == DYNAMIC || old == new;
    let fits = |new: &[i64]| old.shape(cx).is_none_or(|old| old.len() == new.len() && old.iter().zip(new).all(keeps));
    old == new
        || old.is_tensor(cx)
            && new.is_tensor(cx)
            && old.element(cx) == new.element(cx)
            && new.shape(cx).is_some_and(fits)
}

/// Makes the type of a function agree with its block's arguments, and have these results.
pub fn update_signature(function: Op, rw: &mut Rewriter, results: &[Type]) {
    let inputs = rw.types_of(Func(function).body(rw).arguments(rw));
    rw.set_attr(function, "function_type", rw.type_attr(rw.function_type(&inputs, results)));
}

/// Gives a function's arguments more precise types. The body still sees the old ones.
pub fn refine(function: Op, rw: &mut Rewriter, types: &[Type]) -> Result {
    let block = Func(function).body(rw).entry(rw).ok_or_else(|| error!("has no body to refine"))?;
    let arguments = block.arguments(rw).to_vec();
    ensure!(
        arguments.len() == types.len(),
        "has {}, but is given {}",
        count(arguments.len(), "argument"),
        count(types.len(), "type")
    );
    rw.go_to_start(block);
    for (position, (&argument, &new)) in arguments.iter().zip(types).enumerate() {
        let old = argument.ty(rw);
        ensure!(
            is_refinement(rw, old, new),
            "takes {} as argument {position}, which {} does not refine",
            old.show(rw),
            new.show(rw)
        );
        if old == new {
            continue;
        }
        rw.set_loc(argument.loc(rw));
        rw.set_type(argument, new);
        let extents = crate::build::shape_of(rw, argument);
        let shape = int_constant(rw, &[extents.len() as i64], Type::I64, &extents)?;
        let uses: Vec<_> = argument.uses(rw).collect();
        let wrapper = rw.create(
            CUSTOM_CALL.build().operands(&[argument, shape]).result(old).prop("call_target_name", rw.str_attr(WRAPPER)),
        );
        rw.set_attr(wrapper, SHAPE_OPERANDS, rw.dense_ints_attr(rw.tensor_type(&[1], Type::I64), &[1])?);
        uses.into_iter().for_each(|used| rw.set_use(used, wrapper.value(rw)));
    }
    let results = Types::from(Func(function).function_type(rw).1);
    update_signature(function, rw, &results);
    Ok(())
}
