//! Pipelines: which passes run on which ops, read from flags or from MLIR's pipeline syntax.

use irpad_ir::pass::split_outside_brackets;
use irpad_ir::prelude::*;
use irpad_ir::verify::verify;

/// Every pass there is.
pub type Registry = &'static [&'static PassDef];

/// How often each pattern applied in a pass, by name.
pub type Applied = Vec<(&'static str, u32)>;

/// A flat list of passes. Each finishes on all its ops before the next starts, which gives the result that running
/// them op by op would, as those ops are isolated.
#[derive(Clone, Default)]
pub struct Pipeline {
    pub steps: Vec<Step>,
}

/// One pass, with its options and the ops that it runs on.
#[derive(Clone)]
pub struct Step {
    /// The names of the ops on the way down from the root; `any` is every isolated op.
    pub nesting: Vec<String>,
    pub options: PassOptions,
    /// The options as they were written.
    pub written: String,
}

const ANY_OP: &str = "any";

impl Pipeline {
    /// Adds a pass by its flag.
    pub fn add_pass(&mut self, registry: Registry, name: &str, options: &str) -> Result {
        self.add_nested(registry, name, options, &[])
    }

    /// Adds `builtin.module(cse, func.func(canonicalize{top-down=false}))`.
    pub fn add_anchored(&mut self, registry: Registry, text: &str) -> Result {
        let text = text.trim();
        let (root, inside) = split_nest(text).ok_or_else(|| {
            error!("a pipeline names the op that it runs on, as in 'builtin.module({text})', with balanced brackets")
        })?;
        ensure!(root == "builtin.module" || root == ANY_OP, "a pipeline starts at 'builtin.module', not '{root}'");
        self.add_list(registry, inside, &[])
    }

    /// Adds `cse, func.func(canonicalize)`, under the given nesting.
    pub fn add_list(&mut self, registry: Registry, text: &str, nesting: &[String]) -> Result {
        const DEEPEST: usize = 32;
        ensure!(nesting.len() <= DEEPEST, "the pipeline is nested deeper than the limit of {DEEPEST} levels");
        for element in split_outside_brackets(text, |c| c == ',') {
            match (split_nest(element), element.strip_suffix('}').and_then(|open| open.split_once('{'))) {
                (Some((op, inside)), _) => self.add_list(registry, inside, &[nesting, &[op.into()]].concat())?,
                (None, Some((name, options))) => self.add_nested(registry, name.trim(), options, nesting)?,
                (None, None) => self.add_nested(registry, element, "", nesting)?,
            }
        }
        Ok(())
    }

    fn add_nested(&mut self, registry: Registry, name: &str, options: &str, nesting: &[String]) -> Result {
        let unknown = || error!("irpad has no pass '{name}'").suggest(name, registry.iter().map(|pass| pass.name));
        let pass = registry.iter().find(|pass| pass.name == name).ok_or_else(unknown)?;
        let (written, options) = (options.trim().into(), PassOptions::parse(pass, registry, options)?);
        self.steps.push(Step { nesting: nesting.to_vec(), options, written });
        Ok(())
    }

    /// Runs every pass on `op`, without verifying in between: for a pass that has a pipeline of its own.
    pub fn run_inside(&self, rw: &mut Rewriter, op: Op) -> Result {
        self.steps.iter().try_for_each(|step| step.apply(rw, op))
    }
}

/// The name and the contents of `name(contents)`.
fn split_nest(text: &str) -> Option<(&str, &str)> {
    let (name, inside) = text.strip_suffix(')')?.split_once('(')?;
    let is_balanced = inside.matches('(').count() == inside.matches(')').count();
    (is_balanced && !name.contains('{')).then(|| (name.trim(), inside))
}

fn children(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    op.regions(ir).iter().flat_map(|region| region.ops(ir))
}

impl Step {
    pub fn pass(&self) -> &'static PassDef {
        self.options.pass
    }

    /// This step alone, in the pipeline syntax.
    pub fn text(&self) -> String {
        let options = if self.written.is_empty() { String::new() } else { format!("{{{}}}", self.written) };
        let nested = |inner, op: &str| format!("{op}({inner})");
        nested(
            self.nesting.iter().rev().fold(format!("{}{options}", self.pass().name), |i, op| nested(i, op)),
            "builtin.module",
        )
    }

    /// The ops that the pass runs on. A pass for functions that is put on a module runs on the functions in it.
    pub fn targets(&self, ir: &Ir, root: Op) -> Vec<Op> {
        let mut ops = vec![root];
        for name in &self.nesting {
            let fits = |op: &Op| op.has(ir, Traits::ISOLATED) && (name == ANY_OP || op.name(ir) == name);
            ops = ops.iter().flat_map(|&op| children(ir, op)).filter(fits).collect();
        }
        let is_anchor = |op: &Op| match self.pass().anchor {
            Anchor::Any => true,
            Anchor::Op(name) => op.name(ir) == name,
            Anchor::Function => op.has(ir, Traits::FUNCTION),
        };
        let anchors = |op| if is_anchor(&op) { vec![op] } else { children(ir, op).filter(is_anchor).collect() };
        ops.into_iter().flat_map(anchors).collect()
    }

    fn apply(&self, rw: &mut Rewriter, root: Op) -> Result {
        for op in self.targets(rw, root) {
            rw.set_cursor(None);
            rw.set_loc(op.loc(rw));
            let outcome = (self.pass().run)(op, rw, &self.options);
            rw.check().and(outcome).map_err(|error| op.blame(rw, error))?;
        }
        Ok(())
    }

    /// Runs the pass on verified IR, and verifies what it changed. After an error, the IR is not to be used.
    pub fn run(&self, ir: &mut Ir, root: Op) -> std::result::Result<Applied, Vec<Diagnostic>> {
        let (name, before) = (self.pass().name, ir.revision());
        let mut rw = Rewriter::new(ir);
        self.apply(&mut rw, root).map_err(|error| vec![error.note(format!("the pass '{name}' stopped here"))])?;
        let mut applied: Applied = rw.applied.into_iter().collect();
        applied.order();
        let explain = |error: Diagnostic| error.note(format!("this is what the pass '{name}' made of it"));
        match if ir.revision() == before { Ok(()) } else { verify(ir, root) } {
            Ok(()) => Ok(applied),
            Err(errors) => Err(errors.into_iter().map(explain).collect()),
        }
    }
}
