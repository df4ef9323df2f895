//! The verifier. After it, code may index into an op as its schema and hooks promise.
//!
//! First every op is checked against its schema, and one that does not fit is quarantined: hooks see it as
//! unregistered. Then, for each op: its traits, `verify` and shape function, the ops inside it, and the rules on its
//! regions. Last comes dominance. An error skips what depends on it, and independent errors are reported together.

mod schema;
mod traits;

use rustc_hash::FxHashMap;

pub use schema::check_inputs;

use crate::dominance::Dominance;
use crate::prelude::*;

/// Verifies `root` and everything inside it. Warnings go to [`Context::notify`].
pub fn verify(ir: &Ir, root: Op) -> std::result::Result<(), Vec<Diagnostic>> {
    let children = root.regions(ir).iter().flat_map(|region| region.ops(ir));
    let mut verifier = Verifier {
        ir,
        goes_by_function: root.holds_only_symbols(ir),
        fitting: schema::Fitting::default(),
        misuses: Vec::new(),
        malformed: FxHashMap::default(),
        errors: Vec::new(),
        symbol_users: Vec::new(),
        symbols: SymbolTables::default(),
    };
    verifier.check_schemas([root].into_iter().chain(children));
    if !verifier.goes_by_function {
        verifier.check_schemas(root.pre_order(ir).filter(|&op| op != root && op.parent_op(ir) != Some(root)));
    }
    verifier.op(root, 0);
    if verifier.errors.is_empty() && !verifier.goes_by_function {
        verifier.uses(root);
    }
    if verifier.errors.is_empty() {
        verifier.errors = verifier.misuses;
    }
    if verifier.errors.is_empty() { Ok(()) } else { Err(verifier.errors) }
}

/// Runs an op's `verify` hook and shape function. A warning from them means that the op cannot be evaluated.
pub fn check_meaning(op: Op, ir: &Ir) -> Result {
    let def = op.def(ir);
    def.verify.map_or(Ok(()), |verify| verify(op, ir))?;
    let Some((infer, allows)) = def.infer.filter(|_| !def.traits.contains(Traits::VERIFIES_RESULTS)) else {
        return Ok(());
    };
    let (inferred, results) = (infer(op, &Query::new(ir))?, op.results(ir));
    ensure!(
        inferred.len() == results.len(),
        "has {}, but should have {}",
        count(results.len(), "result"),
        inferred.len()
    );
    for (position, (inferred, result)) in inferred.into_iter().zip(results).enumerate() {
        let declared = result.ty(ir);
        ensure!(
            allows(ir, inferred, declared),
            "declares result {position} as {}, but it is {}",
            declared.show(ir),
            inferred.show(ir)
        );
    }
    Ok(())
}

struct Verifier<'a> {
    ir: &'a Ir,
    /// Whether each op in the root goes through all the steps on its own, while it is in the processor's cache.
    goes_by_function: bool,
    fitting: schema::Fitting,
    malformed: FxHashMap<Op, Diagnostic>,
    /// Errors of dominance, which count only if there is no other.
    misuses: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
    /// Ops that wait for the end of their symbol table.
    symbol_users: Vec<Op>,
    symbols: SymbolTables,
}

impl Verifier<'_> {
    fn check_schemas(&mut self, ops: impl Iterator<Item = Op>) {
        for op in ops {
            if let Err(error) = self.fitting.check(op, self.ir) {
                self.malformed.insert(op, op.blame(self.ir, error));
                op.quarantine(self.ir);
            }
        }
    }

    /// Records the outcome of a check, and returns whether checks that build on it may run.
    #[inline]
    fn passes(&mut self, op: Op, outcome: Result) -> bool {
        let Err(diagnostic) = outcome else { return true };
        let diagnostic = op.blame(self.ir, diagnostic);
        if diagnostic.severity != Severity::Error {
            self.ir.notify(diagnostic);
            return true;
        }
        if self.errors.len() < self.ir.limits.diagnostics as usize {
            self.errors.push(diagnostic);
        }
        false
    }

    /// The error of a quarantined op that a hook of `op` is likely to look at, which explains a failure of that hook.
    fn malformed_neighbour(&self, op: Op) -> Option<&Diagnostic> {
        let terminators = op.regions(self.ir).iter().filter_map(|region| region.terminator(self.ir));
        terminators
            .chain(op.operands(self.ir).iter().filter_map(|value| value.defining_op(self.ir)))
            .find_map(|op| self.malformed.get(&op))
    }

    /// Returns whether the op and everything in it is valid.
    fn op(&mut self, op: Op, depth: u32) -> bool {
        let (ir, def) = (self.ir, op.def(self.ir));
        if let Some(error) = self.malformed.get(&op) {
            return self.passes(op, Err(error.clone()));
        }
        let own = traits::check(op, ir).and_then(|()| traits::check_attrs(op, ir)).and_then(|()| check_meaning(op, ir));
        if let Some(cause) = own.is_err().then(|| self.malformed_neighbour(op)).flatten() {
            let is_new = self.errors.iter().all(|error| error.span != cause.span);
            return is_new && self.passes(op, Err(cause.clone()));
        }
        if !self.passes(op, own) {
            return false;
        }
        let outer_users = self.symbol_users.len();
        let is_valid = op.regions(ir).is_empty() || self.regions(op, depth);
        let is_valid = is_valid && def.verify_regions.is_none_or(|verify| self.passes(op, verify(op, ir)));
        if def.traits.contains(Traits::SYMBOL_TABLE) {
            let users = self.symbol_users.split_off(outer_users);
            return is_valid && self.symbol_table(op, users);
        }
        self.symbol_users.extend(def.verify_symbols.map(|_| op));
        is_valid
    }

    fn regions(&mut self, op: Op, depth: u32) -> bool {
        let ir = self.ir;
        if depth > ir.limits.nesting {
            return self.passes(op, Err(error!("is nested deeper than the limit of {} levels", ir.limits.nesting)));
        }
        let mut is_valid = true;
        for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)) {
            for inner in block.ops(ir) {
                let is_whole = depth == 0 && self.goes_by_function;
                if is_whole {
                    self.check_schemas(Walk::inside(inner).ops(ir));
                }
                is_valid &= self.op(inner, depth + 1);
                if is_whole && self.errors.is_empty() {
                    self.uses(inner);
                }
            }
            is_valid &= self.passes(op, traits::check_block(op, ir, block));
        }
        is_valid && self.passes(op, traits::check_terminators(op, ir))
    }

    fn symbol_table(&mut self, table: Op, users: Vec<Op>) -> bool {
        let (ir, before) = (self.ir, self.errors.len());
        for op in table.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            let Some(name) = op.symbol_name(ir) else { continue };
            if let Some(first) = self.symbols.lookup(ir, table, name).filter(|&first| first != op) {
                let error = error!("defines @{} a second time", name.as_str(ir)).note_at(first.span(ir), "first here");
                self.passes(op, Err(error));
            }
        }
        for user in users {
            let outcome = user.def(ir).verify_symbols.map_or(Ok(()), |verify| verify(user, ir, &mut self.symbols));
            self.passes(user, outcome);
        }
        self.errors.len() == before
    }

    /// Checks that each operand is defined before its use, and not outside an isolated op.
    fn uses(&mut self, root: Op) {
        let ir = self.ir;
        let mut dominance = Dominance::default();
        for op in Walk::inside(root).ops(ir) {
            for (position, &value) in op.operands(ir).iter().enumerate() {
                let is_plainly_fine = value.block(ir) == op.block(ir)
                    && value.defining_op(ir).is_none_or(|definer| definer.is_before(ir, op));
                if !is_plainly_fine
                    && self.misuses.len() < ir.limits.diagnostics as usize
                    && let Err(error) = check_use(op, ir, position, &mut dominance)
                {
                    self.misuses.push(op.blame(ir, error.note_at(value.loc(ir).span, "the value is defined here")));
                }
            }
        }
    }
}

fn check_use(op: Op, ir: &Ir, position: usize, dominance: &mut Dominance) -> Result {
    let value = op.operand(ir, position);
    let Some(region) = value.region(ir) else { bail!("uses an erased value as operand {position}") };
    let mut crossed = op.self_and_ancestors(ir).take_while(|op| op.parent_region(ir) != Some(region));
    if let Some(isolated) = crossed.find_map(|op| op.parent_op(ir).filter(|parent| parent.has(ir, Traits::ISOLATED))) {
        bail!("uses as operand {position} a value from outside the '{}' around it", isolated.name(ir));
    }
    let is_fine =
        dominance.value_dominates(ir, value, op) || op.block(ir).is_some_and(|b| !dominance.is_reachable(ir, b));
    ensure!(is_fine, "uses operand {position} where it is not yet defined on every path");
    Ok(())
}
