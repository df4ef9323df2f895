//! `remove-dead-values`: values that no effect and no visible result depends on, across branches, regions and calls.

use irpad_ir::interfaces::function::{self, ARGUMENT_ATTRS, RESULT_ATTRS};
use irpad_ir::interfaces::{Loop, Placeholder, RegionBranch};
use irpad_ir::prelude::*;
use irpad_ir::rewrite::flow::transfers;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::call_graph::CallGraph;
use crate::inline::returns;
use irpad_ir::rewrite::retain_arguments;

pub static REMOVE_DEAD_VALUES: PassDef = PassDef {
    title: "RemoveDeadValues",
    options: &[PassOption::new("canonicalize", OptionKind::Flag, "true", "Simplify loops and conditionals afterwards")],
    ..PassDef::new("remove-dead-values", "Removes the ops, arguments and results that nothing depends on", run)
};

fn run(root: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    let functions = closed_functions(rw, root);
    let live = Liveness::new(rw, root, &functions);
    let ops = root.post_order(rw);
    for &op in ops.iter().filter(|op| live.items.contains(&Item::Op(**op))) {
        replace_dead_handed_values(rw, op, &live)?;
    }
    for &op in &ops {
        for block in op.regions(rw).iter().flat_map(|region| region.blocks(rw).skip(1)).collect::<Vec<_>>() {
            let kept = live.mask(block.arguments(rw));
            if kept.contains(&false) && live.items.contains(&Item::Op(op)) {
                retain_arguments(rw, block, &kept);
            }
        }
    }
    let is_dead = |ir: &Ir, op: Op| !live.items.contains(&Item::Op(op)) && !op.has(ir, Traits::TERMINATOR);
    for &op in ops.iter().rev() {
        if !op.is_erased(rw) && is_dead(rw, op) {
            rw.erase_op(op);
        }
    }
    // A call's result may feed another call, so every operand goes before any result does.
    let masks: Vec<_> = functions.iter().map(|function| function.masks(rw, &live)).collect();
    functions.iter().zip(&masks).for_each(|(function, masks)| function.drop_operands(rw, masks));
    functions.iter().zip(&masks).for_each(|(function, masks)| function.drop_values(rw, masks));
    if options.flag("canonicalize") { simplify_control_flow(rw, root) } else { Ok(()) }
}

/// A function whose every use is a known call, so that its type may change.
struct Closed {
    op: Op,
    calls: Vec<Op>,
}

fn closed_functions(ir: &Ir, root: Op) -> Vec<Closed> {
    let mut graph = CallGraph::new(ir, root);
    let mut functions: Vec<_> = graph.functions.iter().map(|&op| Closed { op, calls: Vec::new() }).collect();
    for op in root.pre_order(ir) {
        graph.callee(ir, op).into_iter().for_each(|callee| functions[callee].calls.push(op));
    }
    let closed = functions
        .into_iter()
        .zip(graph.is_closed)
        .filter(|(function, is_closed)| *is_closed && function.is_regular(ir));
    closed.map(|each| each.0).collect()
}

fn call_arguments(ir: &Ir, call: Op) -> &'static str {
    call.interface::<Call>(ir).map_or("", |interface| interface.arguments)
}

fn retained<T: Copy>(items: &[T], kept: &[bool]) -> Vec<T> {
    items.iter().zip(kept).filter_map(|(&item, is_kept)| is_kept.then_some(item)).collect()
}

impl Closed {
    fn body(&self, ir: &Ir) -> Region {
        self.op.regions(ir)[0]
    }

    /// Whether its calls and returns take any number of values, and have those of its type.
    fn is_regular(&self, ir: &Ir) -> bool {
        let Some((inputs, results)) = function::signature(self.op, ir) else { return false };
        let is_variadic = |fields: &[irpad_ir::def::Field<Rule>]| matches!(fields, [only] if only.arity == irpad_ir::def::Arity::Variadic);
        let mut exits =
            self.body(ir).blocks(ir).filter_map(|block| block.last_op(ir)).filter(|end| end.successors(ir).is_empty());
        let returns_results = |end: Op| match end.has(ir, Traits::RETURN_LIKE) {
            true => is_variadic(end.def(ir).schema.operands) && end.operands(ir).len() == results.len(),
            false => end.is_registered(ir) && end.operands(ir).is_empty(),
        };
        let fits = |&call: &Op| {
            (call.field(ir, call_arguments(ir, call)).len(), call.results(ir).len()) == (inputs.len(), results.len())
        };
        exits.all(returns_results) && self.calls.iter().all(fits)
    }

    /// Which arguments and which results are live.
    fn masks(&self, ir: &Ir, live: &Liveness) -> [Vec<bool>; 2] {
        let results = function::signature(self.op, ir).map_or(0, |(_, results)| results.len());
        [
            live.mask(self.body(ir).arguments(ir)),
            (0..results).map(|at| live.items.contains(&Item::Returned(self.op, at))).collect(),
        ]
    }

    fn drop_operands(&self, rw: &mut Rewriter, [arguments, results]: &[Vec<bool>; 2]) {
        for end in returns(rw, self.body(rw)).filter(|_| results.contains(&false)).collect::<Vec<_>>() {
            rw.splice_operands(end, "", 0..results.len(), &retained(end.operands(rw), results));
        }
        for &call in self.calls.iter().filter(|_| arguments.contains(&false)) {
            if !call.is_erased(rw) {
                let field = call_arguments(rw, call);
                rw.set_operands(call, field, &retained(call.field(rw, field), arguments));
            }
        }
    }

    fn drop_values(&self, rw: &mut Rewriter, masks @ [arguments, results]: &[Vec<bool>; 2]) {
        let (Some((inputs, outputs)), Some(entry)) = (function::signature(self.op, rw), self.body(rw).entry(rw)) else {
            return;
        };
        if !arguments.contains(&false) && !results.contains(&false) {
            return;
        }
        let ty = rw.function_type(&retained(inputs, arguments), &retained(outputs, results));
        rw.set_attr(self.op, "function_type", rw.type_attr(ty));
        rw.retain_arguments(entry, |at| arguments[at]);
        for op in self.calls.iter().copied().filter(|call| !call.is_erased(rw)).chain([self.op]).collect::<Vec<_>>() {
            for (list, kept) in [ARGUMENT_ATTRS, RESULT_ATTRS].into_iter().zip(masks) {
                let Some(dicts) = op.attr(rw, list).and_then(|all| all.as_array(rw)) else { continue };
                rw.set_attr(op, list, function::attr_list(rw, retained(dicts, kept).into_iter()));
            }
            if op != self.op && results.contains(&false) {
                rw.retain_results(op, results);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Op(Op),
    Value(Value),
    /// An operand that a [`RegionBranch`] or its terminator hands on, by position.
    Handed(Op, usize),
    /// A function's result, by position.
    Returned(Op, usize),
}

#[derive(Default)]
struct Liveness {
    items: FxHashSet<Item>,
    /// What else is live once an item is.
    implied: FxHashMap<Item, SmallVec<[Item; 2]>>,
    /// The ops whose [`Op::forwarded`] operands are followed.
    handing: FxHashSet<Op>,
}

impl Liveness {
    fn new(ir: &Ir, root: Op, functions: &[Closed]) -> Liveness {
        let mut live = Liveness::default();
        let mut passing = FxHashMap::<Op, Vec<bool>>::default();
        let mut pass = |op: Op, positions: std::ops::Range<usize>| {
            passing.entry(op).or_insert_with(|| vec![false; op.operands(ir).len()])[positions].fill(true);
        };
        for function in functions {
            for end in returns(ir, function.body(ir)) {
                pass(end, 0..end.operands(ir).len());
                end.operands(ir)
                    .iter()
                    .enumerate()
                    .for_each(|(at, &v)| live.imply(Item::Returned(function.op, at), Item::Value(v)));
            }
            for &call in &function.calls {
                pass(call, call.field_positions(ir, call_arguments(ir, call)));
                live.connect(function.body(ir).arguments(ir), call.field(ir, call_arguments(ir, call)));
                call.results(ir)
                    .iter()
                    .enumerate()
                    .for_each(|(at, &v)| live.imply(Item::Value(v), Item::Returned(function.op, at)));
            }
        }
        let mut pending = vec![Item::Op(root)];
        for op in root.pre_order(ir) {
            for (source, to) in transfers(op, ir).into_iter().flatten().map(|each| (each.source, each.to)) {
                let (Some(branch), Some((_, positions))) =
                    (op.interface::<RegionBranch>(ir), source.forwarded_positions(ir))
                else {
                    continue;
                };
                for (&input, at) in branch.inputs(op, ir, to).iter().zip(positions.clone()) {
                    live.imply(Item::Value(input), Item::Handed(source, at));
                    live.imply(Item::Handed(source, at), Item::Value(source.operand(ir, at)));
                }
                live.handing.insert(source);
                pass(source, positions);
            }
            for (at, target) in op.successors(ir).iter().enumerate() {
                match op.interface::<Branch>(ir).map(|branch| (branch.operands)(op, ir, at).1) {
                    Some(positions) => {
                        live.connect(target.arguments(ir), &op.operands(ir)[positions.clone()]);
                        pass(op, positions);
                    }
                    None => target
                        .arguments(ir)
                        .iter()
                        .for_each(|&argument| live.imply(Item::Op(op), Item::Value(argument))),
                }
            }
            let is_container = op.has(ir, Traits::SYMBOL);
            if is_container || !(op.has(ir, Traits::TERMINATOR) || op.has_no_effects(ir)) {
                pending.push(Item::Op(op));
            }
        }
        while let Some(item) = pending.pop() {
            if !live.items.insert(item) {
                continue;
            }
            pending.extend(live.implied.remove(&item).unwrap_or_default());
            match item {
                Item::Value(value) => pending.extend(value.defining_op(ir).map(Item::Op)),
                Item::Op(op) if root.encloses(ir, op) => {
                    let is_used = |at: &usize| passing.get(&op).is_none_or(|passed| !passed[*at]);
                    pending
                        .extend((0..op.operands(ir).len()).filter(is_used).map(|at| Item::Value(op.operand(ir, at))));
                    let ends = op
                        .regions(ir)
                        .iter()
                        .flat_map(|region| region.blocks(ir))
                        .filter_map(|block| block.terminator(ir));
                    pending.extend(ends.chain(op.parent_op(ir)).map(Item::Op));
                    // What a terminator holds is part of it.
                    let held = op
                        .regions(ir)
                        .iter()
                        .filter(|_| op.has(ir, Traits::TERMINATOR))
                        .flat_map(|region| region.ops(ir));
                    pending.extend(held.filter(|inner| inner.results(ir).is_empty()).map(Item::Op));
                }
                _ => {}
            }
        }
        live
    }

    fn imply(&mut self, cause: Item, effect: Item) {
        self.implied.entry(cause).or_default().push(effect);
    }

    fn connect(&mut self, receivers: &[Value], passed: &[Value]) {
        receivers.iter().zip(passed).for_each(|(&to, &from)| self.imply(Item::Value(to), Item::Value(from)));
    }

    fn mask(&self, values: &[Value]) -> Vec<bool> {
        values.iter().map(|&value| self.items.contains(&Item::Value(value))).collect()
    }
}

/// Gives a placeholder to each input of a region or result that is dead, as it cannot simply be dropped.
fn replace_dead_handed_values(rw: &mut Rewriter, op: Op, live: &Liveness) -> Result {
    let Some((_, positions)) = op.forwarded_positions(rw).filter(|_| live.handing.contains(&op)) else { return Ok(()) };
    rw.focus(op);
    for at in positions.filter(|&at| !live.items.contains(&Item::Handed(op, at))) {
        let Some(Placeholder(new)) = rw.dialects().iter().find_map(|dialect| dialect.interface()) else {
            bail!("needs a dialect that has an op for a value of no importance")
        };
        let value = rw.value(new.build().result(op.operand(rw, at).ty(rw)));
        rw.set_operand(op, at, value);
    }
    Ok(())
}

/// Applies the patterns of loops and conditionals, starting from those ops alone.
fn simplify_control_flow(rw: &mut Rewriter, root: Op) -> Result {
    let is_control = |op: &Op| op.interface::<RegionBranch>(rw).is_some() || op.interface::<Loop>(rw).is_some();
    let ops: Vec<_> = root.post_order(rw).into_iter().filter(|op| *op != root && is_control(op)).collect();
    let (mut greedy, mut seen) = (Greedy::default(), FxHashSet::default());
    for def in ops.iter().map(|op| op.def(rw)).filter(|def| seen.insert(def.name)) {
        greedy.add(def, def.patterns);
        for (_, patterns) in rw.dialects().iter().flat_map(|dialect| dialect.patterns).filter(|each| each.0 == def.name)
        {
            greedy.add(def, patterns);
        }
    }
    greedy.run_from(rw, &ops)
}
