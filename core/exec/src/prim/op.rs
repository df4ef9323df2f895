//! A primitive together with its operand types, and the fastest way to compute it for them.

use std::cell::Cell;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::lanes::{self, Kernel, TileFn, WordFn};
use super::{Prim, Undefined, float};
use crate::context::ELEMENTS_PER_STEP;
use crate::value::{Repr, Word, read_word};
use crate::{Elem, Result, Scalar, Sign, State, Tensor, fault};

#[derive(Clone)]
pub(crate) struct Op {
    pub prim: Prim,
    pub inputs: SmallVec<[Elem; 3]>,
    pub output: Elem,
    method: Method,
}

#[derive(Clone, Copy)]
enum Method {
    Lanes(Kernel),
    /// A 16-bit float, computed in `f32`: what widens it, the primitive, and what narrows the result.
    Widened([WordFn; 3], [TileFn; 3]),
    /// An `f32` or `f64`, computed in `f64`.
    Function(fn(f64) -> f64),
    /// One [`Scalar`] at a time.
    General,
}

/// The results of a primitive, by the bits of its operands.
pub(crate) type Memo = Vec<Cell<u64>>;
/// Marks a result that is not in a [`Memo`]. A result with these very bits is just computed again.
const UNKNOWN: u64 = 0xA5A5_A5A5_A5A5_A5A5;

fn write_word(element: &mut [u8], bits: u64) {
    element.iter_mut().zip(bits.to_le_bytes()).for_each(|(slot, byte)| *slot = byte);
}

impl Method {
    fn choose(prim: Prim, first: Elem, elem: Elem) -> Option<Self> {
        if prim == Prim::PowFloatInt {
            return lanes::power_of_int(first, elem).map(Self::Lanes);
        }
        if let Some(kernel) = lanes::find(prim, elem) {
            return Some(Self::Lanes(kernel));
        }
        // A function of the wide values would have the wrong type for these, or round twice.
        let stays_narrow =
            matches!(prim, Prim::Fma | Prim::MakeComplex | Prim::Convert(..) | Prim::ConvertSaturating(..));
        match elem {
            Elem::F32 | Elem::F64 => float::function(prim).map(Self::Function),
            Elem::F16 | Elem::BF16 if !stays_narrow => {
                let convert = |from, to| lanes::find(Prim::Convert(Sign::Signed, to), from);
                let stages = [convert(elem, Elem::F32)?, lanes::find(prim, Elem::F32)?, convert(Elem::F32, elem)?];
                Some(Self::Widened(stages.map(|stage| stage.word), stages.map(|stage| stage.tile)))
            }
            _ => None,
        }
    }
}

impl Op {
    pub fn new(prim: Prim, inputs: &[Elem]) -> Result<Self> {
        let (Some(output), Some(&last)) = (prim.result_type(inputs), inputs.last()) else {
            let inputs: Vec<_> = inputs.iter().map(Elem::to_string).collect();
            return Err(fault!("the primitive {prim:?} does not take ({})", inputs.join(", ")));
        };
        Ok(Self {
            prim,
            inputs: inputs.into(),
            output,
            method: Method::choose(prim, inputs[0], last).unwrap_or(Method::General),
        })
    }

    /// The primitive as a plain function of words, if it has one.
    pub fn word_fn(&self) -> Option<WordFn> {
        if let Method::Lanes(kernel) = self.method { Some(kernel.word) } else { None }
    }

    /// Computes one element from operands that are words. `None` if it is not a defined word.
    pub fn word(&self, words: [u64; 3]) -> Option<u64> {
        match self.method {
            Method::Lanes(kernel) => return (kernel.word)(words[0], words[1], words[2]),
            Method::Widened([widen, word, narrow], _) => {
                let result = word(widen(words[0], 0, 0)?, widen(words[1], 0, 0)?, 0)?;
                return if self.output == Elem::BOOL { Some(result) } else { narrow(result, 0, 0) };
            }
            _ => {}
        }
        let operand = |at: usize| &bytemuck::bytes_of(&words[at])[..self.inputs[at].bytes()];
        let (mut bits, operands) = (0u64, std::array::from_fn(|at| operand(at.min(self.inputs.len() - 1))));
        self.tile(bytemuck::bytes_of_mut(&mut bits).get_mut(..self.output.bytes())?, operands).then_some(bits)
    }

    /// The steps that computing `count` elements takes.
    pub fn cost(&self, count: usize) -> u64 {
        use Prim::*;
        let count = count as u64;
        match self.method {
            Method::Lanes(_) | Method::Widened(..)
                if matches!(self.prim, Pow | PowFloatInt | PowInt(_) | PowTotal(_) | Atan2 | Rem | Fma) =>
            {
                count.saturating_mul(4)
            }
            Method::Lanes(_) => count / ELEMENTS_PER_STEP,
            Method::Widened(..) => count / 4,
            Method::Function(_) => count.saturating_mul(2),
            Method::General => {
                let words = u64::from(self.inputs[0].width().max(self.output.width())).div_ceil(64);
                let product = words * words.isqrt();
                let each = match self.prim {
                    PowInt(_) | PowTotal(_) => product.saturating_mul(words * 64),
                    Mul | MulNoWrap(_) | MulHigh(_) => product,
                    DivInt(_) | CeilDiv(_) | FloorDiv | RemInt(_) | FloorRem | DivTotal(_) | RemTotal(_) => 4 * product,
                    _ => words,
                };
                count.saturating_mul(each.saturating_add(16))
            }
        }
    }

    /// Computes a tile of defined elements. False if it must be done again by [`element`](Self::element), because
    /// some result may be undefined.
    pub fn tile(&self, out: &mut [u8], operands: [&[u8]; 3]) -> bool {
        match self.method {
            Method::Lanes(kernel) => (kernel.tile)(out, operands),
            Method::Widened(_, stages) => self.widened_tile(out, operands, stages),
            Method::Function(function) => {
                if self.output == Elem::F32 {
                    let pairs = cast_slice_mut::<u8, f32>(out).iter_mut().zip(cast_slice::<u8, f32>(operands[0]));
                    pairs.for_each(|(out, &x)| *out = function(x.into()) as f32);
                } else {
                    let pairs = cast_slice_mut::<u8, f64>(out).iter_mut().zip(cast_slice::<u8, f64>(operands[0]));
                    pairs.for_each(|(out, &x)| *out = function(x));
                }
                true
            }
            Method::General => out.chunks_exact_mut(self.output.bytes()).enumerate().all(|(i, out)| {
                let read =
                    |(&elem, tile): (&Elem, &[u8])| Scalar::from_bytes(elem, &tile[i * elem.bytes()..][..elem.bytes()]);
                let scalars: SmallVec<[Scalar; 3]> = self.inputs.iter().zip(operands).map(read).collect();
                self.prim.apply(&scalars).map(|result| result.write_bytes(out)).is_ok()
            }),
        }
    }

    /// A place for the result of every combination of operands, if there are few and `count` elements would be slow.
    pub fn memo(&self, count: usize) -> Memo {
        let is_slow = matches!(self.method, Method::General) && count >= 512 && self.output.is_word();
        let bytes: usize = self.inputs.iter().map(|input| input.bytes()).sum();
        vec![Cell::new(UNKNOWN); if is_slow && bytes <= 2 { 1 << (8 * bytes) } else { 0 }]
    }

    /// As [`tile`](Self::tile), computing only what is not yet in a [`memo`](Self::memo).
    pub fn tile_with(&self, memo: &Memo, out: &mut [u8], operands: [&[u8]; 3]) -> Option<()> {
        if memo.is_empty() {
            return self.tile(out, operands).then_some(());
        }
        let (size, is_binary) = (self.inputs[0].bytes(), self.inputs.len() == 2);
        for (at, out) in out.chunks_exact_mut(self.output.bytes()).enumerate() {
            let (a, b) = (read_word(operands[0], size, at)?, if is_binary { operands[1][at].into() } else { 0 });
            let known = &memo[(a | b << 8) as usize];
            if known.get() == UNKNOWN {
                known.set(self.word([a, b, 0])?);
            }
            write_word(out, known.get());
        }
        Some(())
    }

    fn widened_tile(&self, out: &mut [u8], operands: [&[u8]; 3], [widen, tile, narrow]: [TileFn; 3]) -> bool {
        const PIECE: usize = 128;
        let mut buffers = [[0f32; PIECE]; 3];
        let [a, b, result] = buffers.each_mut().map(|buffer| cast_slice_mut::<f32, u8>(buffer));
        for (piece, out) in out.chunks_mut(PIECE * self.output.bytes()).enumerate() {
            let bytes = out.len() / self.output.bytes() * 4;
            for (wide, operand) in [&mut *a, &mut *b].into_iter().zip(&operands[..self.inputs.len()]) {
                widen(&mut wide[..bytes], [&operand[piece * PIECE * 2..]; 3]);
            }
            if self.output == Elem::BOOL {
                tile(out, [a, b, b]);
            } else {
                tile(&mut result[..bytes], [a, b, b]);
                narrow(out, [result; 3]);
            }
        }
        true
    }

    /// Whether combining elements in another order can give another result.
    pub fn order_matters(&self) -> bool {
        matches!((self.prim, self.output), (Prim::Add | Prim::Mul, Elem::Float(_)))
    }

    /// Whether [`accumulate`](Self::accumulate) and [`fold`](Self::fold) have loops of their own, and need no scratch.
    pub fn has_reducer(&self) -> bool {
        matches!(self.method, Method::Lanes(Kernel { reducer: Some(_), .. }))
    }

    /// Combines each element of `tile` into its own total. `scratch` is as long. False as for [`tile`](Self::tile).
    #[inline]
    pub fn accumulate(&self, totals: &mut [u8], tile: &[u8], scratch: &mut [u8]) -> bool {
        if let Method::Lanes(Kernel { reducer: Some(reducer), .. }) = self.method {
            (reducer.accumulate)(totals, tile);
            return true;
        }
        let scratch = &mut scratch[..tile.len()];
        scratch.copy_from_slice(totals);
        self.tile(totals, [scratch, tile, tile])
    }

    /// Combines all of `tile` into one total. False as for [`tile`](Self::tile).
    #[inline]
    pub fn fold(&self, total: &mut [u8], tile: &[u8], in_order: bool, scratch: &mut [u8]) -> bool {
        if let Method::Lanes(Kernel { reducer: Some(reducer), .. }) = self.method {
            (reducer.fold)(total, tile, in_order);
            return true;
        }
        let size = total.len();
        let Some(start) = read_word(total, size, 0) else {
            return tile.chunks_exact(size).all(|element| self.accumulate(total, element, scratch));
        };
        let step = |bits, at| self.word([bits, read_word(tile, size, at)?, 0]);
        (0..tile.len() / size).try_fold(start, step).map(|bits| write_word(total, bits)).is_some()
    }

    /// Computes one element from scalars in any state.
    pub fn element(&self, operands: &[Tensor]) -> Result<Tensor> {
        let poison = || Ok(Tensor::blank(self.output, State::Poison));
        if let (Prim::Select, [condition, a, b]) = (self.prim, operands)
            && condition.is_defined()
        {
            return Ok(if condition.to_bool()? { a } else { b }.clone());
        }
        let used = if self.prim == Prim::Select { &operands[..1] } else { operands };
        if used.iter().any(|operand| operand.state(0) == State::Unwritten) {
            return Err(State::Unwritten.used());
        }
        if let [dividend, divisor] = operands
            && self.prim.can_trap()
            && matches!(self.output, Elem::Int(_))
            && !matches!(self.prim, Prim::PowInt(_))
            && !(dividend.is_defined() && divisor.is_defined())
        {
            // Poison stands for any value, so a divisor that is poison might be zero.
            return match divisor.get(0)?.as_int() {
                Some(divisor) if divisor.is_zero() => {
                    Err(fault!(Undefined, "division by zero, with the operands poison and 0"))
                }
                _ => poison(),
            };
        }
        if !used.iter().all(Tensor::is_defined) {
            return poison();
        }
        let mut words = [0; 3];
        if words
            .iter_mut()
            .zip(operands)
            .all(|(word, operand)| operand.defined_word(0).map(|bits| *word = bits).is_some())
            && let Some(bits) = self.word(words)
        {
            return Ok(Tensor(Repr::Word(Word { bits, elem: self.output, state: State::Defined })));
        }
        let scalars = operands.iter().map(|operand| operand.get(0)).collect::<Result<SmallVec<[Scalar; 3]>>>()?;
        match self.prim.apply(&scalars) {
            Ok(result) => Ok(result.into()),
            Err(Undefined::Poison) => poison(),
            Err(Undefined::Behavior(what)) => {
                let sign = match self.prim {
                    Prim::DivInt(sign) | Prim::CeilDiv(sign) | Prim::RemInt(sign) => sign,
                    _ => Sign::Signed,
                };
                let values: Vec<_> = scalars.iter().map(|scalar| scalar.to_text(sign)).collect();
                Err(fault!(Undefined, "{what}, with the operands {}", values.join(" and ")))
            }
            Err(Undefined::Type) => Err(fault!("the primitive {:?} does not take {operands:?}", self.prim)),
        }
    }
}
