//! `one-shot-bufferize`: gives every tensor a buffer, and reuses an operand's wherever no later read can tell.
//!
//! For each function, callees first:
//! 1. [`analysis`] decides for each operand whether the op works in place, from what [`model`] says that ops do.
//! 2. [`copies`] gives each other operand a `bufferization.alloc_tensor`, after which everything is in place.
//! 3. [`layouts`] finds the memref type of every tensor.
//! 4. [`rewrite`] replaces the ops.

mod analysis;
mod conflicts;
mod copies;
mod globals;
mod layouts;
mod model;
mod producers;
mod rewrite;

use irpad_base::func;
use irpad_ir::interfaces::function::{self, ARGUMENT_ATTRS};
use irpad_ir::prelude::*;
use rustc_hash::FxHashMap;

use crate::ops::{BUFFER_LAYOUT, WRITABLE};
use analysis::Analysis;
use globals::Globals;
use model::{Model, Program};

const LAYOUTS: OptionKind =
    OptionKind::Choice(&["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]);

const fn flag(name: &'static str, summary: &'static str) -> PassOption {
    PassOption::new(name, OptionKind::Flag, "false", summary)
}

pub static ONE_SHOT_BUFFERIZE: PassDef = PassDef {
    title: "OneShotBufferizePass",
    anchor: Anchor::Op("builtin.module"),
    dialects: &["bufferization", "linalg", "tensor"],
    options: &[
        flag("allow-return-allocs-from-loops", "Let a loop yield another buffer than it was given"),
        flag("allow-unknown-ops", "Leave ops that cannot be bufferized on tensors"),
        PassOption::new(
            "analysis-heuristic",
            OptionKind::Choice(&["bottom-up", "top-down"]),
            "bottom-up",
            "Which ops get the first choice of working in place",
        ),
        PassOption::new("buffer-alignment", OptionKind::Int, "64", "The alignment of new buffers in bytes; 0 for none"),
        flag("bufferize-function-boundaries", "Also change the arguments and results of functions"),
        PassOption::new(
            "check-parallel-regions",
            OptionKind::Flag,
            "true",
            "Give each iteration of a parallel loop its own buffers",
        ),
        flag("copy-before-write", "Skip the analysis, and copy every operand that is written"),
        PassOption::new("dialect-filter", OptionKind::Texts, "", "Only bufferize the ops of these dialects"),
        PassOption::new(
            "function-boundary-type-conversion",
            LAYOUTS,
            "infer-layout-map",
            "The layout of arguments and results",
        ),
        PassOption::new(
            "no-analysis-func-filter",
            OptionKind::Texts,
            "",
            "The functions to treat as with copy-before-write",
        ),
        PassOption::new(
            "unknown-type-conversion",
            LAYOUTS,
            "fully-dynamic-layout-map",
            "The layout of a tensor that comes from an op which stays",
        ),
        flag("use-encoding-for-memory-space", "Take the encoding of a tensor as the memory space of its buffer"),
    ],
    ..PassDef::new("one-shot-bufferize", "Turns tensors into memrefs, updating them in place where that is safe", run)
};

struct Options {
    allows_new_buffers_from_loops: bool,
    allows_unknown_ops: bool,
    is_top_down: bool,
    alignment: Option<Attr>,
    crosses_functions: bool,
    checks_parallel_regions: bool,
    dialects: Vec<String>,
    has_plain_boundaries: bool,
    infers_result_layouts: bool,
    has_plain_unknowns: bool,
    encoding_is_space: bool,
}

impl Options {
    fn read(cx: &Context, options: &PassOptions) -> Result<Options> {
        let (boundary, unknown) =
            (options.text("function-boundary-type-conversion"), options.text("unknown-type-conversion"));
        ensure!(
            unknown != "infer-layout-map",
            "cannot be bufferized with an 'unknown-type-conversion' that infers layouts"
        );
        let alignment = options.int("buffer-alignment");
        ensure!(
            alignment >= 0 && alignment.count_ones() <= 1,
            "needs a 'buffer-alignment' that is a power of two, not {alignment}"
        );
        Ok(Options {
            allows_new_buffers_from_loops: options.flag("allow-return-allocs-from-loops"),
            allows_unknown_ops: options.flag("allow-unknown-ops"),
            is_top_down: options.text("analysis-heuristic") == "top-down",
            alignment: (alignment > 0).then(|| cx.i64_attr(alignment)),
            crosses_functions: options.flag("bufferize-function-boundaries"),
            checks_parallel_regions: options.flag("check-parallel-regions"),
            dialects: options.texts("dialect-filter").into_iter().map(String::from).collect(),
            has_plain_boundaries: boundary == "identity-layout-map",
            infers_result_layouts: boundary == "infer-layout-map",
            has_plain_unknowns: unknown == "identity-layout-map",
            encoding_is_space: options.flag("use-encoding-for-memory-space"),
        })
    }

    /// Whether the pass is meant to bufferize an op, be it able to or not.
    fn covers(&self, op: Op, ir: &Ir) -> bool {
        let dialect = op.name(ir).split('.').next().unwrap_or_default();
        (self.crosses_functions || dialect != "func")
            && (self.dialects.is_empty() || self.dialects.iter().any(|name| name == dialect))
    }
}

fn is_tensor(ir: &Ir, value: Value) -> bool {
    value.ty(ir).is_tensor(ir)
}

fn tensor_uses(op: Op, ir: &Ir) -> impl Iterator<Item = Use> {
    op.operand_uses(ir).filter(|used| is_tensor(ir, used.value(ir)))
}

/// The results of an op, and the arguments of its blocks, that are tensors.
fn defined_tensors(op: Op, ir: &Ir) -> impl Iterator<Item = Value> {
    let arguments = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
    op.results(ir).iter().chain(arguments).copied().filter(|&value| is_tensor(ir, value))
}

/// The op that has a value as a result, or as an argument of one of its blocks.
fn owner(ir: &Ir, value: Value) -> Option<Op> {
    value.defining_op(ir).or_else(|| value.block(ir)?.parent_op(ir))
}

fn run(module: Op, rw: &mut Rewriter, given: &PassOptions) -> Result {
    let options = Options::read(rw, given)?;
    let (mut program, mut globals) = (Program::new(rw, module, options), Globals::default());
    let unanalysed = given.texts("no-analysis-func-filter");
    for (root, is_recursive) in roots(rw, module, &program) {
        let is_listed =
            root.symbol_name(rw).is_some_and(|name| unanalysed.iter().any(|&listed| name == rw.name(listed)));
        let model = Model::new(rw, &program, root);
        let (plan, summary) = if is_listed || given.flag("copy-before-write") {
            (copies::before_every_write(&model, root), None)
        } else {
            let analysis = Analysis::run(&model, root)?;
            (copies::where_needed(&analysis, root), analysis.summarize(root))
        };
        program.summaries.extend(summary.map(|summary| (root, summary)));
        let origins = copies::insert(rw, plan)?;
        let types = layouts::infer(rw, &program, root, &origins)?;
        rewrite::run(rw, &program, &mut globals, &types, root)?;
        if root.is(rw, &func::FUNC) && program.knows(root, rw) {
            if program.options.infers_result_layouts && !is_recursive {
                rewrite::sharpen_results(rw, root);
            }
            drop_argument_attrs(rw, root);
        }
    }
    Ok(())
}

/// The ops to bufferize one at a time, each with whether it is a function that comes before one of its callees.
fn roots(ir: &Ir, module: Op, program: &Program) -> Vec<(Op, bool)> {
    let ops = module.regions(ir)[0].ops(ir);
    if !program.options.crosses_functions {
        return vec![(module, false)];
    }
    let (functions, others): (Vec<_>, Vec<_>) = ops.partition(|op| op.is(ir, &func::FUNC));
    let (mut callers, mut waiting) = (FxHashMap::<Op, Vec<Op>>::default(), FxHashMap::<Op, usize>::default());
    for &function in &functions {
        let passes_tensors =
            |call: &Op| call.operands(ir).iter().chain(call.results(ir)).any(|&value| is_tensor(ir, value));
        for callee in function.pre_order(ir).filter(passes_tensors).filter_map(|call| program.callee(call)) {
            callers.entry(callee).or_default().push(function);
            *waiting.entry(function).or_default() += 1;
        }
    }
    let mut ready: Vec<_> = functions.iter().copied().filter(|function| !waiting.contains_key(function)).collect();
    let mut order = Vec::new();
    while let Some(function) = ready.pop() {
        order.push((function, false));
        for caller in callers.remove(&function).unwrap_or_default() {
            let left = waiting.entry(caller).or_insert(1);
            *left -= 1;
            ready.extend((*left == 0).then_some(caller));
        }
    }
    order.extend(
        functions
            .into_iter()
            .filter(|function| waiting.get(function).is_some_and(|&left| left > 0))
            .map(|function| (function, true)),
    );
    order.extend(others.into_iter().filter(|op| !op.has(ir, Traits::SYMBOL_TABLE)).map(|op| (op, false)));
    order
}

fn drop_argument_attrs(rw: &mut Rewriter, function: Op) {
    let Some(dicts) =
        function::body(function, rw).and(function.attr(rw, ARGUMENT_ATTRS)).and_then(|all| all.as_array(rw))
    else {
        return;
    };
    let dropped = [WRITABLE, BUFFER_LAYOUT].map(|name| rw.name(name));
    let cleaned = |dict: &Attr| {
        rw.dict_attr(dict.as_dict(rw).unwrap_or_default().iter().copied().filter(|entry| !dropped.contains(&entry.0)))
    };
    rw.set_attr(function, ARGUMENT_ATTRS, function::attr_list(rw, dicts.iter().map(cleaned)));
}
