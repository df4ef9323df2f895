//! Calling a small function of scalars over and over, as a sort or a reduction does, without the machine's overhead.

use super::{Action, Closure, Frame, Function, Stmt};
use crate::{Context, Elem, Result};

/// A function whose registers are all words. It has no effects, so a call that needs the machine can start again there.
pub(crate) struct WordFunction<'a> {
    function: &'a Function,
    frame: Frame,
    captures: Vec<u64>,
}

impl Closure {
    /// `None` unless the function is of that kind, takes `params` and returns `results`.
    pub(crate) fn on_words(&self, params: &[Elem], results: &[Elem]) -> Option<WordFunction<'_>> {
        let function = self.program.function(self.id).ok()?;
        let registers = &function.registers;
        (registers.value_types.is_empty() && registers.initial.all_words_defined()).then_some(())?;
        let captures: Vec<_> = self
            .captures
            .iter()
            .map(|value| value.as_tensor().ok().filter(|t| t.rank() == 0))
            .collect::<Option<_>>()?;
        let elems = |regs: &[super::Reg]| regs.iter().map(|reg| registers.word_types[reg.index()]).collect::<Vec<_>>();
        let given = params.iter().copied().chain(captures.iter().map(|capture| capture.elem()));
        let returns_others = |stmt: &Stmt| matches!(stmt.action, Action::Return) && elems(&stmt.args) != results;
        (given.eq(elems(&function.params)) && !function.stmts.iter().any(returns_others)).then_some(())?;
        let mut frame = Frame::default();
        frame.copy_from(&registers.initial);
        let captures = captures.iter().map(|capture| capture.defined_word(0)).collect::<Option<_>>()?;
        Some(WordFunction { function, frame, captures })
    }
}

impl WordFunction<'_> {
    /// Replaces the first of `args` with the results, of which there are no more. False if the call needs the machine.
    #[inline]
    pub fn call(&mut self, cx: &Context, args: &mut [u64]) -> Result<bool> {
        for (param, &bits) in self.function.params.iter().zip(args.iter().chain(&self.captures)) {
            self.frame.words[param.index()] = bits;
        }
        let mut position = 0;
        cx.charge(2)?;
        self.function.fast.run(cx, &mut self.frame, &mut position)?;
        let Some(Stmt { action: Action::Return, args: results, .. }) = self.function.stmts.get(position) else {
            return Ok(false);
        };
        args.iter_mut().zip(results).for_each(|(slot, result)| *slot = self.frame.words[result.index()]);
        Ok(true)
    }
}
