//! The greedy driver: erases dead ops, folds, and applies patterns until nothing changes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::worklist::Worklist;
use super::{ConstantPool, erase_dead_values, erase_unreachable_blocks};
use crate::prelude::*;

type Apply<'p> = &'p dyn Fn(Op, &mut Rewriter) -> Option<()>;

/// Tidies the blocks in a region and in the regions inside it, and returns whether it changed anything.
pub type Simplify = fn(&mut Rewriter, Region) -> bool;

#[derive(Clone, Copy)]
enum Action<'p> {
    Plain(Pattern),
    Closure(&'static str, Apply<'p>),
}

/// A set of patterns and how to apply them. Of the patterns for one op, the first that applies wins.
pub struct Greedy<'p> {
    /// Whether each op's own patterns, and those of the dialects, come before the added ones.
    pub canonical: bool,
    pub top_down: bool,
    pub fold: bool,
    /// Whether equal constants are merged, and moved to the start of their function.
    pub pool_constants: bool,
    /// What runs after each round.
    pub simplify: Vec<Simplify>,
    pub max_rounds: u64,
    /// The most patterns that may apply in one round.
    pub max_rewrites: u64,
    /// Each with the name of the op that it is for, or `""` for any.
    actions: Vec<(&'static str, Action<'p>)>,
}

impl Default for Greedy<'_> {
    /// No patterns, and the settings that upstream's driver has unless a pass changes them: bottom-up.
    fn default() -> Self {
        Greedy {
            canonical: false,
            top_down: false,
            fold: true,
            pool_constants: true,
            simplify: vec![
                erase_unreachable_blocks,
                erase_dead_values,
                super::merge_identical_blocks,
                super::drop_redundant_arguments,
            ],
            max_rounds: 10,
            max_rewrites: u64::MAX,
            actions: Vec::new(),
        }
    }
}

impl<'p> Greedy<'p> {
    /// What `canonicalize` does by default.
    pub fn canonicalize() -> Greedy<'p> {
        let simplify: Vec<Simplify> = vec![erase_unreachable_blocks, erase_dead_values];
        Greedy { canonical: true, top_down: true, simplify, ..Greedy::default() }
    }

    pub fn add(&mut self, root: &OpDef, patterns: &[Pattern]) -> &mut Self {
        self.actions.extend(patterns.iter().map(|&pattern| (root.name, Action::Plain(pattern))));
        self
    }

    /// Adds patterns that are tried on every op.
    pub fn add_for_any(&mut self, patterns: &[Pattern]) -> &mut Self {
        self.actions.extend(patterns.iter().map(|&pattern| ("", Action::Plain(pattern))));
        self
    }

    /// Adds a pattern that needs data, for one op or for any.
    pub fn add_closure(&mut self, root: Option<&OpDef>, name: &'static str, apply: Apply<'p>) -> &mut Self {
        self.actions.push((root.map_or("", |root| root.name), Action::Closure(name, apply)));
        self
    }

    fn actions_for(&self, cx: &Context, def: &OpDef) -> Vec<Action<'p>> {
        let mut all = Vec::new();
        if self.canonical {
            let of_dialects = cx.dialects().iter().flat_map(|dialect| dialect.patterns);
            for &(root, patterns) in [(def.name, def.patterns)].iter().chain(of_dialects) {
                all.extend(patterns.iter().map(|&pattern| (root, Action::Plain(pattern))));
            }
        }
        all.extend(self.actions.iter().copied());
        all.retain(|(root, _)| root.is_empty() || *root == def.name);
        all.order_by_key(|(root, _)| root.is_empty());
        all.into_iter().map(|(_, action)| action).collect()
    }

    /// Rewrites the regions of `op`, and returns whether they reached a fixed point.
    pub fn run(&self, rw: &mut Rewriter, op: Op) -> Result<bool> {
        let mut run = Run { config: self, actions: FxHashMap::default(), budget: 0 };
        let mut regions = op.regions(rw).to_vec();
        // A function at a time gives the same result, and stays in the processor's cache.
        let symbols = || regions.iter().flat_map(|region| region.ops(rw));
        let is_passive = |symbol: Op| symbol.def(rw).fold.is_none() && run.actions_of(rw, symbol).is_empty();
        if self.max_rewrites == u64::MAX && op.holds_only_symbols(rw) && symbols().all(is_passive) {
            regions = symbols().flat_map(|symbol| symbol.regions(rw)).copied().collect();
        }
        regions.into_iter().try_fold(true, |converged, region| Ok(run.region(rw, region)? && converged))
    }

    /// Looks at `ops`, last first, and at what changes with them, but not outside the region that holds them all.
    pub fn run_from(&self, rw: &mut Rewriter, ops: &[Op]) -> Result {
        let widen = |scope: Region, op: &Op| {
            let holds = |region: &Region| op.parent_region(rw).is_some_and(|own| region.encloses(rw, own));
            std::iter::successors(Some(scope), |region| region.parent_region(rw)).find(holds)
        };
        let Some(scope) = ops.first().and_then(|first| ops.iter().try_fold(first.parent_region(rw)?, widen)) else {
            return Ok(());
        };
        let budget = (scope.pre_order(rw).count() as u64 + 100) * u64::from(rw.limits.rewrites_per_op);
        let outer = rw.worklist.replace(Worklist::new(scope, std::mem::take(&mut rw.listed)));
        ops.iter().for_each(|&op| rw.revisit(op));
        Run { config: self, actions: FxHashMap::default(), budget }.drain(rw);
        rw.listed = std::mem::replace(&mut rw.worklist, outer).map(Worklist::into_memory).unwrap_or_default();
        rw.check()
    }
}

struct Run<'g, 'p> {
    config: &'g Greedy<'p>,
    actions: FxHashMap<crate::def::OpKind, Vec<Action<'p>>>,
    /// Changes left before the patterns are taken to undo each other.
    budget: u64,
}

impl<'p> Run<'_, 'p> {
    fn region(&mut self, rw: &mut Rewriter, region: Region) -> Result<bool> {
        let config = self.config;
        for _ in 0..config.max_rounds {
            let mut changed = !config.simplify.is_empty() && erase_unreachable_blocks(rw, region);
            let outer = rw.worklist.replace(Worklist::new(region, std::mem::take(&mut rw.listed)));
            self.fill(rw, region);
            changed |= self.drain(rw);
            rw.listed = std::mem::replace(&mut rw.worklist, outer).map(Worklist::into_memory).unwrap_or_default();
            rw.check()?;
            config.simplify.iter().for_each(|simplify| changed |= simplify(rw, region));
            if !changed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fill(&mut self, rw: &mut Rewriter, region: Region) {
        let ops = if self.config.top_down { region.pre_order(rw).collect() } else { region.post_order(rw) };
        self.budget = (ops.len() as u64 + 100) * u64::from(rw.limits.rewrites_per_op);
        let mut pool = ConstantPool::default();
        for op in ops {
            if !self.config.pool_constants || op.def(rw).constant.is_none() || pool.adopt(rw, op) {
                rw.revisit(op);
            }
        }
        rw.worklist.iter_mut().filter(|_| self.config.top_down).for_each(Worklist::reverse);
    }

    fn drain(&mut self, rw: &mut Rewriter) -> bool {
        let (mut changed, mut rewrites, mut waiting) = (false, 0, Waiting::default());
        while rewrites < self.config.max_rewrites && rw.failure.is_none() {
            let op = match rw.worklist.as_mut().and_then(|worklist| worklist.pop(rw.ir)) {
                Some(op) if !self.config.top_down && waiting.takes(rw, op) => continue,
                next => next.or_else(|| waiting.pop(rw)),
            };
            let Some(op) = op else { break };
            if op.is_dead(rw) {
                rw.erase_op(op);
                changed = true;
                continue;
            }
            if may_be_in_cycle(rw, op) || op.parent_op(rw).is_some_and(|parent| parent.has(rw, Traits::KEEPS_OPS)) {
                continue;
            }
            let folded = self.config.fold && fold(rw, op);
            let rewritten = !op.is_erased(rw) && self.apply_patterns(rw, op);
            rewrites += u64::from(rewritten);
            if folded || rewritten {
                changed = true;
                self.budget = self.budget.saturating_sub(1);
                if self.budget == 0 {
                    let limit = rw.limits.rewrites_per_op;
                    rw.fail(op.error(rw, format!("is still changing at the limit of {limit} rewrites for each op")));
                }
            }
        }
        changed
    }

    fn actions_of(&mut self, ir: &Ir, op: Op) -> &[Action<'p>] {
        self.actions.entry(op.kind(ir)).or_insert_with(|| self.config.actions_for(ir, op.def(ir)))
    }

    fn apply_patterns(&mut self, rw: &mut Rewriter, op: Op) -> bool {
        self.actions_of(rw, op).iter().any(|action| {
            rw.focus(op);
            let (name, outcome) = match *action {
                Action::Plain(pattern) => (pattern.name, (pattern.apply)(op, rw)),
                Action::Closure(name, apply) => (name, apply(op, rw)),
            };
            outcome.map(|()| *rw.applied.entry(name).or_default() += 1).is_some()
        })
    }
}

/// The ops with many operands or many uses, which wait until the others are done. Going bottom-up, one would be looked
/// at again for each operand that changes, or hand its uses up a chain one link at a time.
#[derive(Default)]
struct Waiting {
    ops: Vec<Op>,
    listed: FxHashSet<Op>,
}

impl Waiting {
    fn takes(&mut self, ir: &Ir, op: Op) -> bool {
        const MANY: usize = 128;
        let is_popular = || op.results(ir).first().is_some_and(|result| result.uses(ir).nth(MANY).is_some());
        let waits = op.operands(ir).len() > MANY || (!op.operands(ir).is_empty() && is_popular());
        self.ops.extend((waits && self.listed.insert(op)).then_some(op));
        waits
    }

    fn pop(&mut self, ir: &Ir) -> Option<Op> {
        std::iter::from_fn(|| self.ops.pop()).find(|op| self.listed.remove(op) && !op.is_erased(ir))
    }
}

/// Whether an op of a graph region uses itself or a later op that computes. Every cycle of values has such an op, and
/// patterns that look through operands could go round it for ever.
fn may_be_in_cycle(ir: &Ir, op: Op) -> bool {
    let is_later =
        |maker: Op| !maker.operands(ir).is_empty() && maker.block(ir) == op.block(ir) && !maker.is_before(ir, op);
    op.parent_op(ir).is_some_and(|parent| parent.might_have(ir, Traits::GRAPH_REGIONS))
        && op.operands(ir).iter().filter_map(|operand| operand.defining_op(ir)).any(is_later)
}

/// Returns whether the op was changed or replaced.
fn fold(rw: &mut Rewriter, op: Op) -> bool {
    const FOLDING: Traits = Traits::COMMUTATIVE.union(Traits::IDEMPOTENT).union(Traits::INVOLUTION).union(Traits::CAST);
    let def = op.def(rw);
    if def.constant.is_some() || (def.fold.is_none() && !def.traits.intersects(FOLDING)) {
        return false;
    }
    rw.focus(op);
    match rw.fold_with_constants(op) {
        None => return false,
        Some(Fold::InPlace) => rw.revisit(op),
        Some(Fold::To(all)) => {
            let Some(values) = rw.materialize_fold(op, &all) else { return false };
            rw.replace_op(op, &values);
        }
    }
    *rw.applied.entry(def.name).or_default() += 1;
    true
}
