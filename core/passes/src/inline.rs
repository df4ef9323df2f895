//! `inline`: callees before their callers, each tidied by a pipeline before it is copied.

use irpad_ir::interfaces::{Jump, function};
use irpad_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Pipeline;
use crate::call_graph::{CallGraph, Node};
use crate::symbols::is_hidden;

pub static INLINE: PassDef = PassDef {
    title: "Inliner",
    options: &[
        PassOption::new("default-pipeline", OptionKind::Text, "canonicalize", "The passes that tidy each function"),
        PassOption::new("op-pipelines", OptionKind::Texts, "", "Passes for one kind of function, as in func.func(cse)"),
        PassOption::new(
            "max-iterations",
            OptionKind::Int,
            "4",
            "The most rounds of tidying and inlining in a function",
        ),
        PassOption::new(
            "inlining-threshold",
            OptionKind::Int,
            "-1",
            "The largest callee to inline, in percent of its caller's size; -1 for no limit",
        ),
    ],
    ..PassDef::new("inline", "Replaces calls with the bodies of their functions, and erases the unused ones", run)
};

/// How many times its own size a large program may grow by.
const GROWTH: u64 = 16;

/// How many times a body is moved up a chain of calls before it waits for the top of the chain to take it in one move.
const MOST_MOVES: usize = 16;

fn run(root: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    ensure!(root.has(rw, Traits::SYMBOL_TABLE), "is not a symbol table, which 'inline' needs");
    let mut inliner = Inliner::new(rw, root, options)?;
    let (components, rounds) = (inliner.graph.components(), options.int("max-iterations").max(1));
    components.into_iter().try_for_each(|component| inliner.finish(rw, component, rounds))?;
    for node in inliner.postponed.take().unwrap_or_default() {
        inliner.finish(rw, vec![node], rounds)?;
    }
    for (&op, function) in inliner.graph.functions.iter().zip(&inliner.functions) {
        if function.is_dead && !op.is_erased(rw) {
            rw.erase_op(op);
        }
    }
    Ok(())
}

#[derive(Clone, Default)]
struct Function {
    /// How many references to it there are.
    uses: usize,
    /// Whether it may be erased once there are none.
    is_discardable: bool,
    is_dead: bool,
    /// The functions that it refers to, with how often.
    named: FxHashMap<Node, usize>,
    holds_functions: bool,
    /// The most times that any of its ops has been moved here from a callee.
    moves: usize,
}

#[derive(Clone, Copy)]
struct Site {
    call: Op,
    caller: Node,
    callee: Node,
    /// The position of the site whose inlining brought this call here.
    origin: Option<usize>,
}

struct Inliner {
    graph: CallGraph,
    functions: Vec<Function>,
    /// By the name of the function op; the last is for any.
    pipelines: Vec<(Option<String>, Pipeline)>,
    threshold: Option<u64>,
    /// How many more ops may be copied. Calls can double at each level, so this stops well short of the limit on ops.
    budget: u64,
    /// The functions with a call that waits; see [`MOST_MOVES`]. `None` once nothing may wait any longer.
    postponed: Option<Vec<Node>>,
    /// The blocks that were made for the ops after a call.
    continuations: FxHashSet<Block>,
}

impl Inliner {
    fn new(ir: &Ir, root: Op, options: &PassOptions) -> Result<Inliner> {
        let read = |text| {
            let mut pipeline = Pipeline::default();
            pipeline.add_list(options.registry, text, &[]).map(|()| pipeline)
        };
        let mut pipelines = Vec::new();
        for text in options.texts("op-pipelines") {
            let Some((name, passes)) = text.strip_suffix(')').and_then(|open| open.split_once('(')) else {
                bail!("cannot be inlined with '{text}', which should name an op, as in 'func.func({text})'")
            };
            pipelines.push((Some(name.trim().into()), read(passes)?));
        }
        pipelines.push((None, read(options.text("default-pipeline"))?));

        let graph = CallGraph::new(ir, root);
        let function = |&op| Function { is_discardable: is_hidden(ir, op, root), ..Function::default() };
        let functions = graph.functions.iter().map(function).collect();
        let threshold = options.int("inlining-threshold").try_into().ok();
        let budget = root.pre_order(ir).count() as u64 * GROWTH + u64::from(ir.limits.ops) / GROWTH;
        let mut inliner = Inliner {
            graph,
            functions,
            pipelines,
            threshold,
            budget,
            postponed: Some(Vec::new()),
            continuations: FxHashSet::default(),
        };
        let mut walk = Walk::inside(root);
        while let Some(op) = walk.step(ir) {
            if inliner.graph.node(ir, op).is_some() {
                walk.skip_regions();
            } else {
                inliner
                    .graph
                    .named_by(ir, op)
                    .into_iter()
                    .for_each(|node| inliner.functions[node].is_discardable = false);
            }
        }
        for node in 0..inliner.functions.len() {
            inliner.count_uses(ir, node);
            let holder = inliner.graph.holder(ir, inliner.graph.functions[node]);
            holder.into_iter().for_each(|holder| inliner.functions[holder].holds_functions = true);
        }
        Ok(inliner)
    }

    fn add_uses(&mut self, user: Node, used: Node, times: usize) {
        *self.functions[user].named.entry(used).or_default() += times;
        self.functions[used].uses += times;
    }

    fn drop_use(&mut self, user: Node, used: Node) {
        if let Some(times) = self.functions[user].named.get_mut(&used).filter(|times| **times > 0) {
            *times -= 1;
            self.functions[used].uses -= 1;
        }
    }

    fn forget_uses(&mut self, user: Node) {
        std::mem::take(&mut self.functions[user].named)
            .into_iter()
            .for_each(|(used, times)| self.functions[used].uses -= times);
    }

    fn count_uses(&mut self, ir: &Ir, user: Node) {
        self.forget_uses(user);
        for op in self.graph.functions[user].pre_order(ir) {
            self.graph.named_by(ir, op).into_iter().for_each(|used| self.add_uses(user, used, 1));
        }
    }

    /// Tidies functions that call each other, and inlines their calls, for some rounds.
    fn finish(&mut self, rw: &mut Rewriter, mut component: Vec<Node>, rounds: i64) -> Result {
        for _ in 0..rounds {
            component.retain(|&node| !self.functions[node].is_dead);
            component.iter().try_for_each(|&node| self.tidy(rw, node))?;
            if !self.inline_calls(rw, &component)? {
                break;
            }
        }
        Ok(())
    }

    fn is_used_once(&self, node: Node) -> bool {
        self.functions[node].is_discardable && self.functions[node].uses == 1
    }

    fn postpone(&mut self, Site { caller, callee, .. }: Site) -> bool {
        let waits =
            self.functions[callee].moves >= MOST_MOVES && self.is_used_once(callee) && self.is_used_once(caller);
        self.postponed.as_mut().filter(|_| waits).map(|postponed| postponed.push(caller)).is_some()
    }

    fn tidy(&mut self, rw: &mut Rewriter, node: Node) -> Result {
        let (op, before) = (self.graph.functions[node], rw.revision());
        let fits = |name: &Option<String>| name.as_ref().is_none_or(|name| name == op.name(rw));
        if let Some((_, pipeline)) = self.pipelines.iter().find(|entry| fits(&entry.0))
            && op.has(rw, Traits::ISOLATED)
            && !self.functions[node].holds_functions
        {
            pipeline.run_inside(rw, op)?;
        }
        if rw.revision() != before && !self.functions[node].named.is_empty() {
            self.count_uses(rw, node);
        }
        Ok(())
    }

    /// Adds the calls among `ops` and inside them, but not in other functions.
    fn find_calls(&mut self, ir: &Ir, mut ops: Vec<Op>, caller: Node, origin: Option<usize>, sites: &mut Vec<Site>) {
        // A block's own calls come before those in the regions of its ops, of which the last comes first.
        let mut blocks = Vec::new();
        loop {
            for call in ops.drain(..).filter(|op| !op.has(ir, Traits::FUNCTION)) {
                sites.extend(self.graph.callee(ir, call).map(|callee| Site { call, caller, callee, origin }));
                blocks.extend(call.regions(ir).iter().flat_map(|region| region.blocks(ir)));
            }
            let Some(block) = blocks.pop() else { return };
            ops.extend(block.ops(ir));
        }
    }

    /// Returns whether it inlined any.
    fn inline_calls(&mut self, rw: &mut Rewriter, component: &[Node]) -> Result<bool> {
        let mut sites = Vec::new();
        for &node in component {
            let function = &mut self.functions[node];
            function.is_dead |= function.is_discardable && function.uses == 0;
            if !function.is_dead && !function.named.is_empty() {
                for block in self.graph.functions[node].regions(rw)[0].blocks(rw).collect::<Vec<_>>().into_iter().rev()
                {
                    self.find_calls(rw, block.ops(rw).collect(), node, None, &mut sites);
                }
            }
        }
        let (mut changed, mut next) = (false, 0);
        while let Some(&site) = sites.get(next) {
            let mut history = std::iter::successors(site.origin, |&at| sites[at].origin);
            if !history.any(|at| sites[at].callee == site.callee)
                && !self.postpone(site)
                && self.should_inline(rw, site)
            {
                let ops = self.inline_site(rw, site)?;
                self.find_calls(rw, ops, site.caller, Some(next), &mut sites);
                changed = true;
            }
            next += 1;
        }
        Ok(changed)
    }

    fn should_inline(&self, ir: &Ir, Site { call, caller, callee, .. }: Site) -> bool {
        if self.functions[caller].is_dead || self.functions[callee].is_dead {
            return false;
        }
        let target = self.graph.functions[callee];
        let is_recursive =
            self.graph.calls(callee, callee) || self.graph.calls(callee, caller) || target.encloses(ir, call);
        let size = |op: Op| op.pre_order(ir).skip(1).count() as u64;
        let is_small =
            |percent| percent > 0 && size(target) * 100 / size(self.graph.functions[caller]).max(1) <= percent;
        !is_recursive && is_legal(ir, call, target) && self.threshold.is_none_or(is_small)
    }

    /// Returns the ops that took the call's place.
    fn inline_site(&mut self, rw: &mut Rewriter, Site { call, caller, callee, .. }: Site) -> Result<Vec<Op>> {
        let source = self.graph.functions[callee].regions(rw)[0];
        let is_last_use = self.is_used_once(callee);
        self.graph.named_by(rw, call).into_iter().for_each(|used| self.drop_use(caller, used));
        self.functions[callee].named.clone().into_iter().for_each(|(used, times)| self.add_uses(caller, used, times));
        let arguments = arguments(rw, call).to_vec();
        let body = if is_last_use {
            self.forget_uses(callee);
            self.functions[callee].is_dead = true;
            self.functions[caller].moves = self.functions[caller].moves.max(self.functions[callee].moves + 1);
            source
        } else {
            let size = source.pre_order(rw).count() as u64;
            let exhausted =
                || call.error(rw, "cannot be inlined: the program has reached the limit on growth by inlining");
            self.budget = self.budget.checked_sub(size).ok_or_else(exhausted)?;
            rw.reserve_ops(size)
                .map_err(|error| call.error(rw, format!("cannot be inlined: that {}", error.message)))?;
            rw.clone_region(source, &mut Mapping::new(source.arguments(rw), &arguments))
        };
        relocate(rw, body, call.loc(rw));
        let mut ops: Vec<_> = body.ops(rw).collect();
        match body.only_block(rw) {
            Some(block) => rw.replace_with_block(call, block, &arguments),
            None => self.splice_blocks(rw, call, body),
        }
        ops.retain(|op| !op.is_erased(rw));
        Ok(ops)
    }

    /// Replaces a call with a body of several blocks, whose returns become jumps to the ops after the call.
    fn splice_blocks(&mut self, rw: &mut Rewriter, call: Op, body: Region) {
        let (Some(region), Some(entry), Some(rest)) =
            (call.parent_region(rw), body.entry(rw), self.split_after(rw, call))
        else {
            return;
        };
        for end in returns(rw, body).collect::<Vec<_>>() {
            let Some(Jump(jump)) = jump_for(rw, end) else { continue };
            rw.focus(end);
            rw.replace_with(end, jump.build().operands(end.operands(rw)).successor(rest));
        }
        rw.move_blocks(body, region, Some(rest));
        rw.inline_block_before(entry, call, &SmallVec::<[Value; 4]>::from_slice(arguments(rw, call)));
        rw.set_loc(call.loc(rw));
        let results: Vec<_> = call.result_types(rw).into_iter().map(|ty| rw.add_argument(rest, ty)).collect();
        rw.replace_op(call, &results);
    }

    /// Makes `call` the last op of its block, and returns the block with the rest.
    fn split_after(&mut self, rw: &mut Rewriter, call: Op) -> Option<Block> {
        let block = call.block(rw)?;
        if !self.continuations.contains(&block) {
            let rest = rw.split_block(block, call.next(rw));
            self.continuations.insert(rest);
            return Some(rest);
        }
        // Calls are taken in order, so moving the rest each time would take quadratic time. The ops before move instead.
        let head = rw.add_block(block.region(rw)?, Some(block), &[]);
        for argument in block.arguments(rw).to_vec() {
            rw.set_loc(argument.loc(rw));
            let new = rw.add_argument(head, argument.ty(rw));
            rw.replace_uses(argument, new);
        }
        rw.retain_arguments(block, |_| false);
        block
            .incoming(rw)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .for_each(|(jump, at)| rw.set_successor(jump, at, head));
        while call.block(rw) == Some(block) {
            rw.move_op(block.first_op(rw)?, Cursor { block: head, before: None });
        }
        Some(block)
    }
}

fn arguments(ir: &Ir, call: Op) -> &[Value] {
    call.interface::<Call>(ir).map_or(&[], |interface| call.field(ir, interface.arguments))
}

/// The terminators that leave a function.
pub(crate) fn returns(ir: &Ir, body: Region) -> impl Iterator<Item = Op> {
    body.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|end| end.has(ir, Traits::RETURN_LIKE))
}

fn jump_for(ir: &Ir, end: Op) -> Option<&'static Jump> {
    end.dialect(ir).into_iter().chain(ir.dialects().iter().copied()).find_map(|dialect| dialect.interface())
}

fn is_legal(ir: &Ir, call: Op, callee: Op) -> bool {
    let (body, Some(parent), Some((inputs, results))) =
        (callee.regions(ir)[0], call.parent_op(ir), function::signature(callee, ir))
    else {
        return false;
    };
    let fits_here = match body.only_block(ir) {
        Some(_) => returns(ir, body).next().is_some(),
        None => {
            !parent.might_have(ir, Traits::SINGLE_BLOCK) && allows_blocks(ir, parent) && jump_for(ir, callee).is_some()
        }
    };
    let may_copy = |op: Op| !op.has(ir, Traits::SYMBOL) && (op.inlining(ir).may_copy)(op, call, ir);
    fits_here
        && !call.has(ir, Traits::TERMINATOR)
        && [call, callee].iter().all(|op| op.attr(ir, "no_inline").is_none())
        && ir.types_of(arguments(ir, call))[..] == *inputs
        && call.result_types(ir)[..] == *results
        && returns(ir, body).all(|end| end.operand_types(ir)[..] == *results)
        && !parent.has(ir, Traits::SYMBOL_TABLE)
        && (parent.inlining(ir).may_receive)(call, body, ir)
        && body.pre_order(ir).all(may_copy)
}

fn allows_blocks(ir: &Ir, op: Op) -> bool {
    op.def(ir).schema.regions.iter().all(|field| matches!(field.rule, Blocks::Any | Blocks::AtLeastOne))
}

/// Marks each location in a body as called from `site`.
fn relocate(rw: &mut Rewriter, body: Region, site: Loc) {
    if site.explicit == Some(Attr::UNKNOWN_LOC) {
        return;
    }
    let site = Loc { explicit: Some(site.attr(rw)), ..site };
    let mut walk = Walk::region(rw, body);
    while let Some(op) = walk.step(rw) {
        rw.set_op_loc(op, op.loc(rw).called_from(rw, site));
        let Some(block) = op.block(rw).filter(|&block| op.prev(rw).is_none() && Some(block) != body.entry(rw)) else {
            continue;
        };
        for argument in block.arguments(rw).to_vec() {
            rw.set_argument_loc(argument, argument.loc(rw).called_from(rw, site));
        }
    }
}
