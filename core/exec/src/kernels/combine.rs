//! How totals take in elements: whole tensors at a time, or one word at a time.

use smallvec::SmallVec;

use super::elementwise;
use crate::code::WordFunction;
use crate::prim::Op;
use crate::value::{Repr, Word};
use crate::{Closure, Context, Elem, Prim, Result, State, Tensor, ensure, fault};

/// Takes `n` totals and then `n` elements, and gives `n` new totals.
#[derive(Clone, Copy)]
pub enum Combiner<'a> {
    Prim(Prim),
    /// Gives the new elements.
    Replace,
    Function(&'a Closure),
}

/// Recognises the functions that need not be called.
impl<'a> From<&'a Closure> for Combiner<'a> {
    fn from(function: &'a Closure) -> Self {
        match (function.as_prim(), function.as_projection()) {
            (Some(prim), _) => Self::Prim(prim),
            (_, Some(1)) => Self::Replace,
            _ => Self::Function(function),
        }
    }
}

impl Combiner<'_> {
    /// Combines tensors of one shape, element by element.
    pub fn apply(self, cx: &Context, mut totals: Vec<Tensor>, elements: Vec<Tensor>) -> Result<Vec<Tensor>> {
        match (self, &totals[..], &elements[..]) {
            (Self::Replace, ..) => Ok(elements),
            (Self::Prim(prim), [total], [element]) => Ok(vec![elementwise(cx, prim, &[total, element])?]),
            (Self::Prim(prim), ..) => Err(fault!("the primitive {prim:?} cannot combine {} tensors", totals.len())),
            (Self::Function(function), ..) => {
                let elems: Vec<_> = totals.iter().map(Tensor::elem).collect();
                totals.extend(elements);
                map(cx, function, &totals, &elems)
            }
        }
    }
}

/// The shape that all of `tensors` have.
pub(super) fn common_shape(tensors: &[Tensor]) -> Result<&[usize]> {
    let shape = tensors.first().ok_or_else(|| fault!("expected at least one operand"))?.shape();
    match tensors.iter().find(|tensor| tensor.shape() != shape) {
        Some(other) => Err(fault!("the operands have the different shapes {shape:?} and {:?}", other.shape())),
        None => Ok(shape),
    }
}

/// Calls a function of scalars at each index of `inputs`, which have one shape. It gives elements of `results`.
pub fn map(cx: &Context, function: &Closure, inputs: &[Tensor], results: &[Elem]) -> Result<Vec<Tensor>> {
    let shape = common_shape(inputs)?;
    let checked = |tensors: Vec<Tensor>| {
        let actual: Vec<_> = tensors.iter().map(Tensor::elem).collect();
        ensure!(actual == results, "expected results of {results:?}, but the function gives {actual:?}");
        Ok(tensors)
    };
    if shape.is_empty() {
        return checked(function.call_tensors(cx, inputs.iter().cloned())?);
    }
    if inputs[0].len() >= 8
        && let Some(outputs) = function.call_elementwise(cx, inputs)?
    {
        return checked(outputs)?.iter().map(|output| output.broadcast_to(cx, shape)).collect();
    }
    let mut outputs =
        results.iter().map(|&elem| Tensor::build(cx, elem, shape, |_| Ok(()))).collect::<Result<Vec<_>>>()?;
    for position in 0..inputs[0].len() {
        let args = inputs.iter().map(|input| input.element(position)).collect::<Result<Vec<_>>>()?;
        for (output, element) in outputs.iter_mut().zip(checked(function.call_tensors(cx, args)?)?) {
            output.set(cx, position, &element)?;
        }
    }
    Ok(outputs)
}

/// A [`Combiner`] that is ready to take single elements. It works on bare words for as long as that is possible.
pub(super) struct Stepper<'a> {
    combiner: Combiner<'a>,
    on_words: OnWords<'a>,
    /// The totals, then the elements.
    words: SmallVec<[u64; 8]>,
}

enum OnWords<'a> {
    Never,
    Prim(Op),
    Replace,
    Function(WordFunction<'a>),
}

impl<'a> Stepper<'a> {
    pub fn new(combiner: Combiner<'a>, totals: &[Tensor], sources: &[Tensor]) -> Self {
        let elems: Vec<_> = totals.iter().chain(sources).map(Tensor::elem).collect();
        let (kept, taken) = elems.split_at(totals.len());
        let on_words = match combiner {
            Combiner::Prim(prim) => Op::new(prim, &elems).ok().filter(|op| kept == [op.output]).map(OnWords::Prim),
            Combiner::Replace => (kept == taken).then_some(OnWords::Replace),
            Combiner::Function(function) => function.on_words(&elems, kept).map(OnWords::Function),
        };
        Self { combiner, on_words: on_words.unwrap_or(OnWords::Never), words: SmallVec::from_elem(0, elems.len()) }
    }

    /// Combines the element at `from` of each source into the element at `to` of its total.
    #[inline]
    pub fn step(
        &mut self,
        cx: &Context,
        totals: &mut [Tensor],
        to: usize,
        sources: &[Tensor],
        from: usize,
    ) -> Result<()> {
        if self.step_words(cx, totals, to, sources, from)? {
            for (total, &bits) in totals.iter_mut().zip(&self.words) {
                if total.set_word(to, bits).is_none() {
                    total.set(cx, to, &Tensor(Repr::Word(Word { bits, elem: total.elem(), state: State::Defined })))?;
                }
            }
            return Ok(());
        }
        cx.charge(32)?;
        let elements =
            |tensors: &[Tensor], at| tensors.iter().map(|tensor| tensor.element(at)).collect::<Result<Vec<_>>>();
        let combined = self.combiner.apply(cx, elements(totals, to)?, elements(sources, from)?)?;
        totals.iter_mut().zip(combined).try_for_each(|(total, element)| total.set(cx, to, &element))
    }

    /// Leaves the new totals in `words`, unless an element is undefined or too wide.
    #[inline]
    fn step_words(
        &mut self,
        cx: &Context,
        totals: &[Tensor],
        to: usize,
        sources: &[Tensor],
        from: usize,
    ) -> Result<bool> {
        let (old, new) = self.words.split_at_mut(totals.len());
        let read = |words: &mut [u64], tensors: &[Tensor], at| {
            words
                .iter_mut()
                .zip(tensors)
                .all(|(word, tensor)| tensor.defined_word(at).map(|bits| *word = bits).is_some())
        };
        if let OnWords::Replace = self.on_words {
            return cx.charge(2).map(|()| read(old, sources, from));
        }
        if !(read(old, totals, to) && read(new, sources, from)) {
            return Ok(false);
        }
        match &mut self.on_words {
            OnWords::Prim(op) => {
                cx.charge(2 + op.cost(1)).map(|()| op.word([old[0], new[0], 0]).map(|bits| old[0] = bits).is_some())
            }
            OnWords::Function(function) => function.call(cx, &mut self.words),
            _ => Ok(false),
        }
    }
}
