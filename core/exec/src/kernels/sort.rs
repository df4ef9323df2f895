//! Stable sorting along an axis.

use super::combine::common_shape;
use crate::code::WordFunction;
use crate::prim::Op;
use crate::{Closure, Context, Dims, Elem, Prim, Relation, Result, Scalar, Tensor, View, other_axes};

/// Sorts tensors of one shape together. `before` takes two elements of the first, then two of the second and so on,
/// and says whether those on the left must come first. It need not be a consistent order.
pub fn sort(cx: &Context, inputs: &[Tensor], axis: usize, before: &Closure) -> Result<Vec<Tensor>> {
    if let (Some(prim), [_]) = (before.as_prim(), inputs) {
        return sort_by_key(cx, inputs, axis, prim);
    }
    let mut before = Comparator::new(before, inputs);
    sort_positions(cx, inputs, axis, Before::Test(&mut |left, right| before.test(cx, left, right)))
}

/// A function that compares the elements at two positions of some tensors.
pub(super) struct Comparator<'a> {
    function: &'a Closure,
    on_words: Option<WordFunction<'a>>,
    inputs: &'a [Tensor],
    words: Vec<[u64; 2]>,
}

impl<'a> Comparator<'a> {
    pub fn new(function: &'a Closure, inputs: &'a [Tensor]) -> Self {
        let params: Vec<_> = inputs.iter().flat_map(|input| [input.elem(); 2]).collect();
        Self {
            function,
            on_words: function.on_words(&params, &[Elem::BOOL]),
            inputs,
            words: vec![[0; 2]; inputs.len()],
        }
    }

    pub fn test(&mut self, cx: &Context, left: usize, right: usize) -> Result<bool> {
        let read = |(words, input): (&mut [u64; 2], &Tensor)| {
            input.defined_word(left).zip(input.defined_word(right)).map(|pair| *words = pair.into()).is_some()
        };
        if let Some(function) = &mut self.on_words
            && self.words.iter_mut().zip(self.inputs).all(read)
            && function.call(cx, self.words.as_flattened_mut())?
        {
            return Ok(self.words[0][0] != 0);
        }
        let args = self.inputs.iter().flat_map(|input| [input.element(left), input.element(right)]);
        self.function.test(cx, args.collect::<Result<Vec<_>>>()?)
    }
}

/// As [`sort`], by a comparison of the first input's elements.
pub fn sort_by_key(cx: &Context, inputs: &[Tensor], axis: usize, before: Prim) -> Result<Vec<Tensor>> {
    common_shape(inputs)?;
    let keys = &inputs[0];
    let op = Op::new(before, &[keys.elem(); 2])?;
    cx.reserve(keys.len(), 8)?;
    if let Some(ranks) = ranks(keys, before) {
        return sort_positions(cx, inputs, axis, Before::Ranks(&ranks));
    }
    let mut test = |left, right| {
        cx.charge(op.cost(1))?;
        match keys.defined_word(left).zip(keys.defined_word(right)).and_then(|(a, b)| op.word([a, b, 0])) {
            Some(holds) => Ok(holds != 0),
            None => cx.charge(8).and_then(|()| op.element(&[keys.element(left)?, keys.element(right)?])?.to_bool()),
        }
    };
    sort_positions(cx, inputs, axis, Before::Test(&mut test))
}

/// Numbers that ascend in the order that `before` gives the keys, if it is a strict order of them all.
fn ranks(keys: &Tensor, before: Prim) -> Option<Vec<u64>> {
    const SIGN: u64 = 1 << 63;
    let (Prim::Compare(relation, _) | Prim::CompareTotal(relation)) = before else { return None };
    let flip = [(Relation::LT, 0), (Relation::GT, u64::MAX)].iter().find(|it| it.0 == relation)?.1;
    let (elem, unused) = (keys.elem(), 64u32.checked_sub(keys.elem().width()).filter(|&unused| unused < 64)?);
    let infinity = match elem {
        Elem::Int(_) => 0,
        Elem::F16 | Elem::BF16 | Elem::F32 | Elem::F64 => {
            Tensor::from(Scalar::from_f64(elem, f64::INFINITY)).defined_word(0)? << unused
        }
        _ => return None,
    };
    let rank = |position| {
        let bits = keys.defined_word(position)? << unused;
        let ascending = match (before, elem) {
            (Prim::Compare(_, sign), Elem::Int(_)) => bits ^ if sign.is_signed() { SIGN } else { 0 },
            (Prim::Compare(..), _) if bits & !SIGN > infinity => return None,
            (Prim::Compare(..), _) if bits == SIGN => SIGN,
            _ => bits ^ ((bits as i64 >> 63) as u64 | SIGN),
        };
        Some(ascending ^ flip)
    };
    (0..keys.len()).map(rank).collect()
}

/// Whether the element at one position must come before that at another.
enum Before<'a> {
    Ranks(&'a [u64]),
    Test(&'a mut dyn FnMut(usize, usize) -> Result<bool>),
}

fn sort_positions(cx: &Context, inputs: &[Tensor], axis: usize, mut before: Before) -> Result<Vec<Tensor>> {
    let whole = View::dense(common_shape(inputs)?)?;
    let mut order: Dims = other_axes(whole.shape().len(), &[axis])?;
    order.push(axis);
    let (rows, len) = (whole.transpose(&order)?, whole.shape()[axis]);
    if rows.is_empty() {
        return Ok(inputs.to_vec());
    }
    cx.reserve(rows.len(), 16)?;
    cx.charge_each(rows.len(), 2 * u64::from(len.ilog2() + 1))?;
    let (mut positions, mut scratch): (Vec<_>, _) = (rows.positions().collect(), vec![0; len]);
    positions.chunks_exact_mut(len).try_for_each(|row| merge_sort(row, &mut scratch, &mut before))?;
    let arrange = |input: &Tensor| {
        let sorted = input.pick(cx, &positions, &View::repeat(&[]), rows.shape())?;
        sorted.read(cx, &sorted.view().untranspose(&order)?)
    };
    inputs.iter().map(arrange).collect()
}

/// The library's sorts may panic on an inconsistent order, and cannot stop at a fault.
fn merge_sort(row: &mut [usize], scratch: &mut [usize], before: &mut Before) -> Result<()> {
    let mut width = 1;
    while width < row.len() {
        scratch.copy_from_slice(row);
        for (merged, pair) in row.chunks_mut(2 * width).zip(scratch.chunks(2 * width)) {
            let (mut left, mut right) = (0, width);
            for slot in merged {
                let from_right = match before {
                    _ if left == width || right >= pair.len() => left == width,
                    Before::Ranks(ranks) => ranks[pair[right]] < ranks[pair[left]],
                    Before::Test(test) => test(pair[right], pair[left])?,
                };
                *slot = pair[std::hint::select_unpredictable(from_right, right, left)];
                (left, right) = (left + usize::from(!from_right), right + usize::from(from_right));
            }
        }
        width *= 2;
    }
    Ok(())
}
