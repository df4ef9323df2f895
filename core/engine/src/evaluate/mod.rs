//! Running a function of a program, and looking at its values.

mod datum;
mod entry;
mod inputs;
mod literal;

use std::cell::RefCell;
use std::rc::Rc;

pub use datum::Datum;
pub use entry::{choose_entry, function_name, functions, self_contained_functions};
use irpad_eval::exec::{self, FaultKind, Sign, Tensor, Values};
use irpad_eval::{Executable, Failure, extents_of};
use irpad_ir::prelude::*;
use irpad_protocol as protocol;

use crate::Program;

/// A compiled function with its inputs, and the results of its latest run. An argument that is given no input has
/// the values of seed 0.
pub struct Model {
    program: Rc<Program>,
    function: Op,
    executable: Executable,
    context: exec::Context,
    inputs: Vec<Option<exec::Value>>,
    /// As the latest run left them: a memref may have changed.
    arguments: Values,
    results: Values,
}

impl Model {
    /// `function` is one of [`functions`].
    pub fn new(program: Rc<Program>, function: Op) -> Model {
        let ir = &program.ir;
        let (executable, context) = (Executable::new(ir, function), irpad_eval::context(&ir.limits));
        let inputs = vec![None; function.regions(ir)[0].arguments(ir).len()];
        Model { program, function, executable, context, inputs, arguments: Values::new(), results: Values::new() }
    }

    /// The model of the function that [`choose_entry`] picks.
    pub fn of_entry(program: Rc<Program>, entry: Option<&str>) -> Result<Model> {
        let function = choose_entry(&program.ir, program.root, entry)?;
        Ok(Model::new(program, function))
    }

    pub fn ir(&self) -> &Ir {
        &self.program.ir
    }

    pub fn function(&self) -> Op {
        self.function
    }

    /// The budget and the buffers of its runs.
    pub fn context(&self) -> &exec::Context {
        &self.context
    }

    /// Gives later runs at most this many steps.
    pub fn limit_steps(&mut self, steps: u64) {
        let limits = &self.ir().limits;
        self.context = irpad_eval::context(&Limits { steps: steps.min(limits.steps), ..limits.clone() });
    }

    pub fn parameters(&self) -> &[Value] {
        self.function.regions(self.ir())[0].arguments(self.ir())
    }

    pub fn set_input(&mut self, position: usize, input: &protocol::Input) -> Result {
        self.set_with(position, |cx, run, ty| inputs::make_input(cx, run, ty, position as u32, input))
    }

    /// Gives an argument outside data, whose integers have this sign. It is converted to the argument's type.
    pub fn set_tensor(&mut self, position: usize, tensor: &Tensor, sign: Sign) -> Result {
        self.set_with(position, |cx, run, ty| Ok(inputs::fit_input(cx, run, ty, tensor, sign)?.into()))
    }

    fn set_with(
        &mut self,
        position: usize,
        make: impl FnOnce(&Context, &exec::Context, Type) -> Result<exec::Value>,
    ) -> Result {
        let ir = self.ir();
        let Some(&parameter) = self.parameters().get(position) else {
            let (name, takes) = (function_name(ir, self.function), count(self.inputs.len(), "argument"));
            return Err(error!("@{name} takes {takes}, but there is an input number {}", position + 1)
                .at(self.function.span(ir)));
        };
        self.context.reset();
        let value = make(ir, &self.context, parameter.ty(ir)).map_err(|why| self.blame(parameter, &why))?;
        self.inputs[position] = Some(value);
        Ok(())
    }

    fn blame(&self, parameter: Value, why: &Diagnostic) -> Diagnostic {
        let ir = self.ir();
        let (position, ty) = (parameter.position(ir), parameter.ty(ir).show(ir));
        error!("argument {position}, of type {ty}, has no value: {}", why.message).at(parameter.loc(ir).span)
    }

    /// Fresh arguments for a call.
    fn prepare(&mut self) -> Result<Values> {
        for position in 0..self.inputs.len() {
            if self.inputs[position].is_none() {
                self.set_input(position, &protocol::Input::default())?;
            }
        }
        self.context.reset();
        let argument = |(&parameter, input): (&Value, &exec::Value)| {
            let ty = parameter.ty(self.ir());
            inputs::to_argument(self.ir(), &self.context, ty, input).map_err(|why| self.blame(parameter, &why))
        };
        self.parameters().iter().zip(self.inputs.iter().flatten()).map(argument).collect()
    }

    pub fn run(&mut self) -> std::result::Result<(), Failure> {
        self.results.clear();
        self.arguments.clear();
        self.arguments = self.prepare().map_err(|diagnostic| Failure { kind: FaultKind::Invalid, diagnostic })?;
        self.results = self.executable.run(self.ir(), &self.context, self.arguments.iter().cloned())?;
        Ok(())
    }

    /// What the latest run printed, even if it failed.
    pub fn take_printed(&self) -> String {
        self.context.take_output()
    }

    fn flatten(&self, ty: Type, value: &exec::Value) -> Result<Vec<Datum>> {
        Datum::flatten(self.ir(), &self.context, ty, value)
    }

    /// The results of the latest run, with tuples flattened and tokens left out.
    pub fn results(&self) -> Result<Vec<Datum>> {
        let ir = self.ir();
        let types = irpad_ir::interfaces::function::signature(self.function, ir).unwrap_or_default().1;
        let mut all = Vec::with_capacity(types.len());
        for (position, (&ty, value)) in types.iter().zip(&self.results).enumerate() {
            let unreadable = |why: Diagnostic| {
                error!("result {position} cannot be read: {}", why.message).at(self.function.span(ir))
            };
            all.extend(self.flatten(ty, value).map_err(unreadable)?);
        }
        Ok(all)
    }

    /// What an argument starts as, if it has an input by now. For a tuple, its first field.
    pub fn input(&self, position: usize) -> Option<Datum> {
        let (ty, value) = (self.parameters().get(position)?.ty(self.ir()), self.inputs[position].as_ref()?);
        self.flatten(ty, value).ok()?.into_iter().next()
    }

    /// What the latest run left in a memref argument, unless it freed it.
    pub fn updated_argument(&self, position: usize) -> Option<Datum> {
        let memory = self.arguments.get(position).filter(|value| value.as_memory().is_ok())?;
        self.flatten(self.parameters()[position].ty(self.ir()), memory).ok()?.pop()
    }

    /// Runs again, and returns the last of the values that `is_observed` accepts which `keep` chose to keep. `keep` is
    /// told whether there is one so far. A run that fails counts as far as it got.
    fn watch(
        &mut self,
        is_observed: &dyn Fn(Value) -> bool,
        keep: fn(bool, &exec::Value) -> bool,
    ) -> Result<Option<(Value, exec::Value)>> {
        let (arguments, kept) = (self.prepare()?, Rc::new(RefCell::new(None)));
        let (ir, slot) = (self.ir(), kept.clone());
        let (executable, mut context) =
            (Executable::observing(ir, self.function, is_observed), irpad_eval::context(&ir.limits));
        context.set_observer(move |tag, value| {
            if keep(slot.borrow().is_some(), value) {
                slot.replace(Some((tag, value.clone())));
            }
        });
        match (executable.run(ir, &context, arguments), kept.take()) {
            (Err(failure), None) => Err(failure.diagnostic),
            (_, kept) => Ok(kept.map(|(tag, value)| (executable.observed()[tag as usize], value))),
        }
    }

    /// The last contents that any value of the program has in a run.
    pub fn trace(&mut self, value: Value) -> Result<Datum> {
        let (_, last) = self
            .watch(&|other| other == value, |_, _| true)?
            .ok_or_else(|| error!("the run never computes this value"))?;
        self.flatten(value.ty(self.ir()), &last)?
            .into_iter()
            .next()
            .ok_or_else(|| error!("this value holds no numbers"))
    }

    /// The first value of a run that holds a NaN.
    pub fn first_nan(&mut self) -> Result<Option<Value>> {
        let program = self.program.clone();
        let is_float = |value: Value| {
            irpad_eval::elem_of(&program.ir, value.ty(&program.ir))
                .is_ok_and(|elem| !matches!(elem, exec::Elem::Int(_)))
        };
        let found = self.watch(&is_float, |has_one, value| !has_one && value.as_tensor().is_ok_and(datum::has_nan))?;
        Ok(found.map(|found| found.0))
    }
}

/// Answers [`protocol::Request::Evaluate`] but for its `diagnostics`, which come beside it. `clock` is in milliseconds.
pub fn evaluate(
    program: Rc<Program>,
    call: &protocol::Call,
    clock: &dyn Fn() -> f64,
) -> (protocol::Evaluation, Vec<Diagnostic>, Option<Model>) {
    let ir = &program.ir;
    let names = functions(ir, program.root).into_iter().map(|function| function_name(ir, function));
    let mut report = protocol::Evaluation { functions: names.collect(), ..protocol::Evaluation::default() };
    let mut model = match Model::of_entry(program.clone(), call.entry.as_deref()) {
        Ok(model) => model,
        Err(error) => return (report, vec![error], None),
    };
    report.entry = Some(function_name(ir, model.function));
    let mut errors = Vec::new();
    for (position, ty) in ir.types_of(model.parameters()).into_iter().enumerate() {
        errors
            .extend(model.set_input(position, call.inputs.get(position).unwrap_or(&protocol::Input::default())).err());
        let extents = (0..).zip(extents_of(ir, ty).unwrap_or_else(|| [DYNAMIC][..].into()));
        let dynamic = extents.filter(|extent| extent.1 == DYNAMIC).map(|extent| extent.0).collect();
        let value = model.input(position).and_then(|datum| datum.summary().ok());
        report.arguments.push(protocol::Argument { ty: ty.show(ir), dynamic, value });
    }
    if errors.is_empty() {
        let (start, outcome) = (clock(), model.run());
        (report.milliseconds, report.printed) = (clock() - start, model.take_printed());
        // Nobody asked the page to run the program, so an op that cannot be run is no error there.
        let soften = |Failure { kind, diagnostic }| {
            if kind == FaultKind::Unsupported { diagnostic.remark() } else { diagnostic }
        };
        match outcome.map_err(soften).and_then(|()| model.results()?.iter().map(Datum::summary).collect()) {
            Ok(results) => report.results = results,
            Err(error) => errors.push(error),
        }
    }
    (report, errors, Some(model))
}
