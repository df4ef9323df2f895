//! From regions to register code: values, blocks, closures and calls.

use std::ops::{Deref, DerefMut};

use irpad_exec::{self as exec, Builder, FuncId, Label, Prim, Program, Reg, Site, Ty};
use irpad_ir::interfaces::{Call, function};
use irpad_ir::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Eval, Executable, attr_to_tensor, runtime, ty_of};

/// A function of register code that is being written.
#[derive(Default)]
struct Scope {
    builder: Builder,
    regs: FxHashMap<Value, Reg>,
    /// The values of outer scopes that became its last parameters.
    captures: Vec<Value>,
}

/// Where control goes in a region that is being inlined.
#[derive(Default)]
struct Flow {
    /// Empty if the region has one block.
    labels: FxHashMap<Block, Label>,
    /// What the region yields: with several blocks, in variables.
    results: Option<Vec<Reg>>,
    exit: Option<Label>,
}

/// What an [`Eval`] hook writes code with. It dereferences to the [`Builder`] of the function at hand, so fetch
/// registers first: `let [a, b] = c.operands(op); c.prim(Prim::Add, &[a, b])`.
pub struct Compiler<'a> {
    pub ir: &'a Ir,
    scope: Scope,
    outer: Vec<Scope>,
    flow: Flow,
    program: Program,
    symbols: SymbolTables,
    functions: FxHashMap<Op, FuncId>,
    waiting: Vec<(Op, FuncId)>,
    sites: Vec<Op>,
    keys: FxHashMap<Op, u32>,
    is_observed: &'a dyn Fn(Value) -> bool,
    observed: Vec<Value>,
}

impl Deref for Compiler<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.scope.builder
    }
}

impl DerefMut for Compiler<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.scope.builder
    }
}

/// Compiles `entry` and every function that it can reach.
pub(crate) fn compile(ir: &Ir, entry: Op, is_observed: &dyn Fn(Value) -> bool) -> Executable {
    let mut c = Compiler {
        ir,
        scope: Scope::default(),
        outer: Vec::new(),
        flow: Flow::default(),
        program: Program::default(),
        symbols: SymbolTables::default(),
        functions: FxHashMap::default(),
        waiting: Vec::new(),
        sites: Vec::new(),
        keys: FxHashMap::default(),
        is_observed,
        observed: Vec::new(),
    };
    let id = c.function(entry);
    while let Some((op, id)) = c.waiting.pop() {
        let site = c.new_site(op);
        let body = c.function_body(site, op.regions(ir).first().copied()).builder;
        c.program.define(id, body);
    }
    Executable { program: c.program.into(), entry, id, sites: c.sites, observed: c.observed }
}

/// Values.
impl Compiler<'_> {
    /// The register of a value that is defined by now.
    pub fn reg(&mut self, value: Value) -> Reg {
        if let Some(&reg) = self.scope.regs.get(&value) {
            return reg;
        }
        let ty = self.ty_of(value);
        if !self.is_bound(value) {
            return self.variable(ty);
        }
        let reg = self.param(ty);
        self.scope.captures.push(value);
        self.scope.regs.insert(value, reg);
        reg
    }

    pub fn regs(&mut self, values: &[Value]) -> Vec<Reg> {
        values.iter().map(|&value| self.reg(value)).collect()
    }

    fn is_bound(&self, value: Value) -> bool {
        self.outer.iter().chain([&self.scope]).rev().any(|scope| scope.regs.contains_key(&value))
    }

    /// Says which register holds a value. [`define`](Self::define) does that for results, with checks.
    pub fn bind(&mut self, value: Value, reg: Reg) {
        self.scope.regs.insert(value, reg);
    }

    /// The kind of register that a value's type asks for.
    pub fn ty_of(&self, value: Value) -> Ty {
        ty_of(self.ir, value.ty(self.ir))
    }

    pub fn tys_of(&self, values: &[Value]) -> Vec<Ty> {
        values.iter().map(|&value| self.ty_of(value)).collect()
    }

    /// A new variable for each of `values`, such as the results of a conditional, or what a loop carries.
    pub fn variables(&mut self, values: &[Value]) -> Vec<Reg> {
        self.tys_of(values).into_iter().map(|ty| self.variable(ty)).collect()
    }

    /// A constant register of numbers; see [`attr_to_tensor`].
    pub fn attr(&mut self, attr: Attr) -> Result<Reg> {
        let ir = self.ir;
        let tensor = match attr.missing_resource(ir).filter(|_| ir.stand_ins) {
            Some((key, ty)) => {
                let stream = key.bytes(ir).iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31) ^ u32::from(byte));
                exec::seeded(
                    &crate::context(&ir.limits),
                    crate::elem_of(ir, ty)?,
                    &crate::shape_of(ir, ty)?,
                    0,
                    stream,
                )?
            }
            None => attr_to_tensor(ir, attr)?,
        };
        Ok(self.constant(tensor))
    }

    fn observe_all(&mut self, values: &[Value]) {
        for &value in values {
            if (self.is_observed)(value) {
                let (tag, reg) = (self.observed.len() as u32, self.reg(value));
                self.observe(tag, reg);
                self.observed.push(value);
            }
        }
    }
}

/// Ops and regions.
impl Compiler<'_> {
    fn new_site(&mut self, op: Op) -> Site {
        self.sites.push(op);
        self.sites.len() as Site - 1
    }

    /// Compiles one op. If that fails, a run that gets here does.
    pub fn op(&mut self, op: Op) {
        let (site, mark) = (self.new_site(op), self.mark());
        let outer_site = self.set_site(site);
        if let Err(reason) = self.try_op(op) {
            self.rewind(mark);
            self.refuse(reason.message.clone());
            for &result in op.results(self.ir) {
                self.scope.regs.remove(&result);
                let reg = self.reg(result);
                self.bind(result, reg);
            }
        }
        self.observe_all(op.results(self.ir));
        self.set_site(outer_site);
    }

    fn refuse(&mut self, reason: String) {
        self.effect(&[], move |_, _| Err(exec::fault!(Unsupported, "{reason}")));
    }

    fn try_op(&mut self, op: Op) -> Result {
        let (ir, def) = (self.ir, op.def(self.ir));
        ensure!(self.sites.len() <= ir.limits.ops as usize, "the program passes the limit of {} ops", ir.limits.ops);
        ensure!(op.is_registered(ir), "its dialect is not known");
        ensure!(op.operands(ir).iter().all(|&operand| self.is_bound(operand)), "it uses a value that is defined later");
        irpad_ir::verify::check_meaning(op, ir).map_err(|warning| error!("it {}", warning.message))?;
        if let Some(Eval(hook)) = op.interface(ir) {
            hook(op, self)?;
        } else if let Some(attr) = def.constant.and_then(|constant| constant(op, ir)) {
            let reg = self.attr(attr)?;
            self.define(op, reg)?;
        } else if let Some(call) = op.interface::<Call>(ir) {
            self.call_op(op, call)?;
        } else if op.has(ir, Traits::TERMINATOR) && op.successors(ir).is_empty() {
            let values = self.regs(op.operands(ir));
            self.leave(&values);
        } else if op.is(ir, &irpad_ir::builtin::CONVERSION_CAST) {
            self.conversion_cast(op)?;
        } else {
            bail!("it has no meaning that irpad can compute")
        }
        ensure!(op.results(ir).iter().all(|result| self.scope.regs.contains_key(result)), "a result has no value");
        Ok(())
    }

    /// Writes the code of a region here, with `args` for its arguments, and returns what its terminator yields.
    /// A region of scalar ops may be given tensors, and then works on all their elements at once.
    pub fn inline(&mut self, region: Region, args: &[Reg]) -> Result<Vec<Reg>> {
        let ir = self.ir;
        let Some(entry) = region.entry(ir) else { return Ok(Vec::new()) };
        let arguments = entry.arguments(ir);
        ensure!(
            arguments.len() == args.len(),
            "its region has {}, not {}",
            count(arguments.len(), "argument"),
            args.len()
        );
        arguments.iter().zip(args).for_each(|(&argument, &reg)| self.bind(argument, reg));

        // In this order, each value is compiled before its uses.
        let blocks = if region.only_block(ir).is_some() { vec![entry] } else { region.reachable_post_order(ir) };
        let mut flow = Flow { exit: (blocks.len() > 1).then(|| self.label()), ..Flow::default() };
        for &block in blocks.iter().filter(|&&block| block != entry) {
            flow.labels.insert(block, self.label());
            let variables = self.variables(block.arguments(ir));
            block.arguments(ir).iter().zip(variables).for_each(|(&argument, reg)| self.bind(argument, reg));
        }
        let outer = std::mem::replace(&mut self.flow, flow);
        for &block in blocks.iter().rev() {
            if let Some(&label) = self.flow.labels.get(&block) {
                self.place(label);
            }
            self.observe_all(block.arguments(ir));
            block.ops(ir).for_each(|op| self.op(op));
        }
        let flow = std::mem::replace(&mut self.flow, outer);
        flow.exit.into_iter().for_each(|exit| self.place(exit));
        // A terminator that could not be compiled stops the run, but the caller still expects its values.
        Ok(flow.results.unwrap_or_else(|| self.variables(region.yielded(ir))))
    }

    /// For a terminator: ends the region, which yields `values`.
    pub fn leave(&mut self, values: &[Reg]) {
        let Some(exit) = self.flow.exit else {
            self.flow.results = Some(values.to_vec());
            return;
        };
        let builder = &mut self.scope.builder;
        let results = self
            .flow
            .results
            .get_or_insert_with(|| values.iter().map(|&value| builder.variable(builder.ty(value))).collect());
        builder.assign(results, values);
        builder.jump(exit);
    }

    /// For a [`Branch`](irpad_ir::interfaces::Branch): passes a successor its operands, and jumps there.
    pub fn go_to_successor(&mut self, op: Op, successor: usize) -> Result {
        let block = op.successors(self.ir).get(successor).copied();
        let target = block.and_then(|block| Some((block, *self.flow.labels.get(&block)?)));
        let (block, label) = target.ok_or_else(|| error!("it has no successor {successor} in its region"))?;
        let values = self.regs(op.successor_operands(self.ir, successor).unwrap_or_default());
        let arguments = self.regs(block.arguments(self.ir));
        self.assign(&arguments, &values);
        self.jump(label);
        Ok(())
    }

    /// Goes to the first successor if `condition` holds, else to the second.
    pub fn branch_to_successors(&mut self, op: Op, condition: Reg) -> Result {
        let otherwise = self.label();
        self.jump_if(condition, false, otherwise);
        self.go_to_successor(op, 0)?;
        self.place(otherwise);
        self.go_to_successor(op, 1)
    }
}

/// Functions.
impl Compiler<'_> {
    /// A region as a function of its own, whose parameters are its arguments and then its captures.
    fn function_body(&mut self, site: Site, region: Option<Region>) -> Scope {
        let ir = self.ir;
        self.outer.push(std::mem::take(&mut self.scope));
        self.set_site(site);
        let outcome = match region.filter(|region| !region.is_empty(ir)) {
            Some(region) => {
                let params: Vec<_> = self.tys_of(region.arguments(ir)).into_iter().map(|ty| self.param(ty)).collect();
                self.inline(region, &params)
            }
            None => Err(error!("it has no body")),
        };
        match outcome {
            Ok(results) => self.ret(&results),
            Err(reason) => self.refuse(reason.message.clone()),
        }
        std::mem::replace(&mut self.scope, self.outer.pop().unwrap_or_default())
    }

    fn region_body(&mut self, region: Region) -> Scope {
        let site = self.set_site(0);
        self.set_site(site);
        self.function_body(site, Some(region))
    }

    /// A region as an [`exec::Closure`], for a native or a kernel to call. It may use values from outside.
    pub fn region_closure(&mut self, region: Region) -> Reg {
        let body = self.region_body(region);
        let (id, captures) = (self.program.add(body.builder), self.regs(&body.captures));
        self.closure(id, &captures)
    }

    /// The primitive that a region applies to its arguments and yields, if it does nothing else.
    pub fn region_prim(&mut self, region: Region) -> Option<Prim> {
        let ops: Vec<_> = region.only_block(self.ir)?.ops(self.ir).take(3).collect();
        (ops.len() == 2 && ops.iter().all(|op| op.regions(self.ir).is_empty())).then_some(())?;
        let is_observed = std::mem::replace(&mut self.is_observed, &|_| false);
        let body = self.region_body(region);
        self.is_observed = is_observed;
        body.builder.as_prim().filter(|_| body.captures.is_empty())
    }

    /// The op that a symbol reference in `user` names.
    pub fn resolve(&mut self, user: Op, symbol: Attr) -> Result<Op> {
        let path = match symbol.kind(self.ir) {
            AttrKind::Symbol(path) => &path[..],
            AttrKind::String(name, _) => std::slice::from_ref(name),
            _ => bail!("{} is not a symbol", symbol.show(self.ir)),
        };
        self.symbols.require(self.ir, user, path).map_err(|error| error!("it {}", error.message))
    }

    /// The code of a function op, to [`call`](Builder::call) or to make a [`closure`](Builder::closure) of.
    pub fn function(&mut self, op: Op) -> FuncId {
        *self.functions.entry(op).or_insert_with(|| {
            let id = self.program.declare();
            self.waiting.push((op, id));
            id
        })
    }

    /// Calls the function that `symbol` names, and defines the results of `op` as its results. A function without a
    /// body is looked for in the [`runtime`].
    pub fn call_symbol(&mut self, op: Op, symbol: Attr, arguments: &[Value]) -> Result {
        let (ir, callee) = (self.ir, self.resolve(op, symbol)?);
        let (args, types) = (self.regs(arguments), self.tys_of(op.results(ir)));
        let results = if function::body(callee, ir).is_some() {
            let id = self.function(callee);
            self.call(id, &args, &types)
        } else {
            let name = callee.symbol_name(ir).map_or_else(String::new, |name| name.as_str(ir).to_string());
            runtime::call(self, &name, &args, &types).ok_or_else(|| error!("the function @{name} has no body"))?
        };
        self.define_all(op, &results)
    }

    fn call_op(&mut self, op: Op, call: &Call) -> Result {
        let arguments = op.field(self.ir, call.arguments);
        match (call.callee)(op, self.ir) {
            Mixed::Attr(symbol) => self.call_symbol(op, symbol, arguments),
            Mixed::Value(callee) => {
                let (callee, args, types) = (self.reg(callee), self.regs(arguments), self.tys_of(op.results(self.ir)));
                let results = self.call_indirect(callee, &args, &types);
                self.define_all(op, &results)
            }
        }
    }

    /// The key under which a run keeps the [`global`](exec::Context::global) that an op declares.
    pub fn global_key(&mut self, op: Op) -> u32 {
        let next = self.keys.len() as u32;
        *self.keys.entry(op).or_insert(next)
    }
}
