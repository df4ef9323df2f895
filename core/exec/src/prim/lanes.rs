//! The primitives on the processor's own types. Each is written once, as a closure, and becomes both a function on
//! words and a loop over tiles that the compiler vectorises.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use irpad_numeric::{FloatFormat, Rounding};

use super::Prim::{self, *};
use super::{NoWrap, Relation, float, half, vecmath};
use crate::Elem;
use crate::Sign::{Signed, Unsigned};

/// Computes a word from up to three. `None` if the result is undefined, or needs the general path.
pub(crate) type WordFn = fn(u64, u64, u64) -> Option<u64>;
/// Computes a tile from up to three of its length. False where a [`WordFn`] gives `None` for some element.
pub(super) type TileFn = fn(&mut [u8], [&[u8]; 3]) -> bool;

#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub word: WordFn,
    pub tile: TileFn,
    pub reducer: Option<Reducer>,
}

/// The loops of an associative primitive.
#[derive(Clone, Copy)]
pub(super) struct Reducer {
    /// Combines each element of a tile into its own accumulator.
    pub accumulate: fn(&mut [u8], &[u8]),
    /// Combines a whole tile into one accumulator: in order if the flag is set, else in several interleaved chains.
    pub fold: fn(&mut [u8], &[u8], bool),
}

/// What a closure returns: a lane, a truth value, or a lane that may be undefined.
trait Output {
    type Lane: Pod;
    fn split(self) -> (Self::Lane, bool);
}

macro_rules! outputs {
    ($($lane:ty),*) => {$(
        impl Output for $lane {
            type Lane = Self;
            #[inline]
            fn split(self) -> (Self, bool) {
                (self, true)
            }
        }

        impl Output for Option<$lane> {
            type Lane = $lane;
            #[inline]
            fn split(self) -> ($lane, bool) {
                (self.unwrap_or_default(), self.is_some())
            }
        }
    )*};
}

outputs!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, [f32; 2], [f64; 2]);

impl Output for bool {
    type Lane = u8;
    #[inline]
    fn split(self) -> (u8, bool) {
        (self.into(), true)
    }
}

#[inline]
fn from_word<T: Pod>(word: u64) -> T {
    bytemuck::pod_read_unaligned(&u128::from(word).to_le_bytes()[..size_of::<T>()])
}

#[inline]
fn to_word<R: Output>(result: R) -> Option<u64> {
    let (lane, defined) = result.split();
    let mut bytes = [0; 8];
    bytes.get_mut(..size_of::<R::Lane>())?.copy_from_slice(bytemuck::bytes_of(&lane));
    defined.then_some(u64::from_le_bytes(bytes))
}

/// Sets `out[i]` to `f(a[i], b[i], c[i])`. An operand that `f` ignores costs nothing.
#[inline]
fn map<A: Pod, B: Pod, C: Pod, R: Output>(out: &mut [u8], [a, b, c]: [&[u8]; 3], f: impl Fn(A, B, C) -> R) -> bool {
    let out = cast_slice_mut::<u8, R::Lane>(out);
    let len = out.len();
    let (a, b, c) = (&cast_slice::<u8, A>(a)[..len], &cast_slice::<u8, B>(b)[..len], &cast_slice::<u8, C>(c)[..len]);
    let mut all_defined = true;
    for i in 0..len {
        let (lane, defined) = f(a[i], b[i], c[i]).split();
        out[i] = lane;
        all_defined &= defined;
    }
    all_defined
}

#[inline]
fn accumulate<T: Pod>(totals: &mut [u8], tile: &[u8], f: impl Fn(T, T) -> T) {
    let (totals, tile) = (cast_slice_mut::<u8, T>(totals), cast_slice::<u8, T>(tile));
    let ((groups, rest), (incoming, tail)) = (totals.as_chunks_mut::<16>(), tile.as_chunks::<16>());
    for (group, incoming) in groups.iter_mut().zip(incoming) {
        *group = std::array::from_fn(|i| f(group[i], incoming[i]));
    }
    rest.iter_mut().zip(tail).for_each(|(total, &lane)| *total = f(*total, lane));
}

/// How many chains an unordered fold keeps. It is part of the result of a long sum, so it is the same everywhere.
const CHAINS: usize = 32;

#[inline]
fn fold<T: Pod>(total: &mut [u8], tile: &[u8], in_order: bool, f: impl Fn(T, T) -> T) {
    let total = &mut cast_slice_mut::<u8, T>(total)[0];
    let mut rest = cast_slice::<u8, T>(tile);
    if !in_order && let ([first, groups @ ..], tail) = rest.as_chunks::<CHAINS>() {
        let mut chains = *first;
        for group in groups {
            for i in 0..CHAINS {
                chains[i] = f(chains[i], group[i]);
            }
        }
        *total = f(*total, merge_chains(&mut chains, &f));
        rest = tail;
    }
    *total = rest.iter().fold(*total, |total, &lane| f(total, lane));
}

/// Not inlined, so that the order of merging does not disturb how the chains are vectorised.
#[inline(never)]
fn merge_chains<T: Pod>(chains: &mut [T; CHAINS], f: &impl Fn(T, T) -> T) -> T {
    for half in [16, 8, 4, 2, 1] {
        for i in 0..half {
            chains[i] = f(chains[i], chains[i + half]);
        }
    }
    chains[0]
}

/// Makes a [`Kernel`] of a closure whose parameters have types. `reduce` adds a [`Reducer`].
macro_rules! kernel {
    (|$a:ident: $A:ty| $body:expr) => {
        Kernel {
            word: |a, _, _| {
                to_word({
                    let $a: $A = from_word(a);
                    $body
                })
            },
            tile: |out, [a, _, _]| map(out, [a, a, a], |$a: $A, _: $A, _: $A| $body),
            reducer: None,
        }
    };
    (|$a:ident, $b:ident: $A:ty| $body:expr) => {
        Kernel {
            word: |a, b, _| {
                to_word({
                    let ($a, $b): ($A, $A) = (from_word(a), from_word(b));
                    $body
                })
            },
            tile: |out, [a, b, _]| map(out, [a, b, b], |$a: $A, $b: $A, _: $A| $body),
            reducer: None,
        }
    };
    (|$a:ident: $A:ty, $b:ident, $c:ident: $B:ty| $body:expr) => {
        Kernel {
            word: |a, b, c| {
                to_word({
                    let ($a, $b, $c): ($A, $B, $B) = (from_word(a), from_word(b), from_word(c));
                    $body
                })
            },
            tile: |out, tiles| map(out, tiles, |$a: $A, $b: $B, $c: $B| $body),
            reducer: None,
        }
    };
    (reduce |$a:ident, $b:ident: $A:ty| $body:expr) => {
        Kernel {
            reducer: Some(Reducer {
                accumulate: |totals, tile| accumulate(totals, tile, |$a: $A, $b: $A| $body),
                fold: |total, tile, in_order| fold(total, tile, in_order, |$a: $A, $b: $A| $body),
            }),
            ..kernel!(|$a, $b: $A| $body)
        }
    };
}

/// Wraps, and rounds a reciprocal toward zero.
#[inline(never)]
fn power(mut base: i64, exponent: i64) -> i64 {
    let mut result = i64::from(exponent >= 0 || base.unsigned_abs() == 1);
    let mut bits = exponent.unsigned_abs();
    while bits != 0 {
        result = result.wrapping_mul(if bits & 1 == 1 { base } else { 1 });
        (base, bits) = (base.wrapping_mul(base), bits >> 1);
    }
    result
}

macro_rules! integer_kernels {
    ($($name:ident: $U:ty, $S:ty;)*) => {$(
        fn $name(prim: Prim) -> Option<Kernel> {
            const BITS: $U = <$U>::BITS as $U;
            Some(match prim {
                Add => kernel!(reduce |a, b: $U| a.wrapping_add(b)),
                Sub => kernel!(|a, b: $U| a.wrapping_sub(b)),
                Mul => kernel!(|a, b: $U| a.wrapping_mul(b)),
                Neg => kernel!(|a: $U| a.wrapping_neg()),
                Abs => kernel!(|a: $S| a.wrapping_abs()),
                Signum => kernel!(|a: $S| a.signum()),
                And => kernel!(|a, b: $U| a & b),
                Or => kernel!(|a, b: $U| a | b),
                Xor => kernel!(|a, b: $U| a ^ b),
                Not => kernel!(|a: $U| !a),
                Min(Signed) => kernel!(reduce |a, b: $S| a.min(b)),
                Max(Signed) => kernel!(reduce |a, b: $S| a.max(b)),
                Min(Unsigned) => kernel!(|a, b: $U| a.min(b)),
                Max(Unsigned) => kernel!(|a, b: $U| a.max(b)),
                AddNoWrap(NoWrap::Signed) => kernel!(|a, b: $S| a.checked_add(b)),
                SubNoWrap(NoWrap::Signed) => kernel!(|a, b: $S| a.checked_sub(b)),
                MulNoWrap(NoWrap::Signed) => kernel!(|a, b: $S| a.checked_mul(b)),
                DivInt(Signed) => kernel!(|a, b: $S| a.checked_div(b)),
                DivInt(Unsigned) => kernel!(|a, b: $U| a.checked_div(b)),
                RemInt(Signed) => kernel!(|a, b: $S| (b != 0).then(|| a.wrapping_rem(b))),
                RemInt(Unsigned) => kernel!(|a, b: $U| a.checked_rem(b)),
                FloorDiv => kernel!(|a, b: $S| a.checked_div(b).map(|q| q - <$S>::from(a % b != 0 && a ^ b < 0))),
                CeilDiv(Signed) => kernel!(|a, b: $S| a.checked_div(b).map(|q| q + <$S>::from(a % b != 0 && a ^ b >= 0))),
                FloorRem => kernel!(|a, b: $S| a.checked_rem(b).map(|r| if r != 0 && r ^ b < 0 { r + b } else { r })),
                PowTotal(Signed) => kernel!(|a, b: $S| power(a.into(), b.into()) as $S),
                PowInt(Signed) => kernel!(|a, b: $S| (a != 0 || b >= 0).then(|| power(a.into(), b.into()) as $S)),
                LeadingZeros => kernel!(|a: $U| a.leading_zeros() as $U),
                CountOnes => kernel!(|a: $U| a.count_ones() as $U),
                PoisonIf => kernel!(|condition: u8, a, _same: $U| (condition == 0).then_some(a)),
                DivTotal(Signed) => kernel!(|a, b: $S| if b == 0 { -1 } else { a.wrapping_div(b) }),
                DivTotal(Unsigned) => kernel!(|a, b: $U| a.checked_div(b).unwrap_or(<$U>::MAX)),
                RemTotal(Signed) => kernel!(|a, b: $S| if b == 0 { a } else { a.wrapping_rem(b) }),
                RemTotal(Unsigned) => kernel!(|a, b: $U| a.checked_rem(b).unwrap_or(a)),
                Shl => kernel!(|a, b: $U| (b < BITS).then(|| a << b)),
                Shr(Signed) => kernel!(|a, b: $U| (b < BITS).then(|| a as $S >> b)),
                Shr(Unsigned) => kernel!(|a, b: $U| (b < BITS).then(|| a >> b)),
                ShlTotal => kernel!(|a, b: $U| if b < BITS { a << b } else { 0 }),
                ShrTotal(Signed) => kernel!(|a, b: $U| a as $S >> b.min(BITS - 1)),
                ShrTotal(Unsigned) => kernel!(|a, b: $U| if b < BITS { a >> b } else { 0 }),
                Select => kernel!(|condition: u8, a, b: $U| if condition != 0 { a } else { b }),
                Bitcast(_) => kernel!(|a: $U| a),
                Compare(relation, sign) => match (Relation(relation.0 & Relation::ORDERED.0), sign) {
                    (Relation::EQ, _) => kernel!(|a, b: $U| a == b),
                    (Relation::ORDERED_NE, _) => kernel!(|a, b: $U| a != b),
                    (Relation::LT, Signed) => kernel!(|a, b: $S| a < b),
                    (Relation::LE, Signed) => kernel!(|a, b: $S| a <= b),
                    (Relation::GT, Signed) => kernel!(|a, b: $S| a > b),
                    (Relation::GE, Signed) => kernel!(|a, b: $S| a >= b),
                    (Relation::LT, Unsigned) => kernel!(|a, b: $U| a < b),
                    (Relation::LE, Unsigned) => kernel!(|a, b: $U| a <= b),
                    (Relation::GT, Unsigned) => kernel!(|a, b: $U| a > b),
                    (Relation::GE, Unsigned) => kernel!(|a, b: $U| a >= b),
                    _ => return None,
                },
                Convert(Signed, to) | ConvertSaturating(Signed, to) => casts_from!($S, to),
                Convert(Unsigned, to) | ConvertSaturating(Unsigned, to) => casts_from!($U, to),
                _ => return None,
            })
        }
    )*};
}

macro_rules! casts_from {
    ($from:ty, $to:expr) => {
        match $to {
            Elem::BOOL => kernel!(|a: $from| a as u8 & 1),
            Elem::I8 => kernel!(|a: $from| a as u8),
            Elem::I16 => kernel!(|a: $from| a as u16),
            Elem::I32 => kernel!(|a: $from| a as u32),
            Elem::I64 => kernel!(|a: $from| a as u64),
            Elem::F32 => kernel!(|a: $from| a as f32),
            Elem::F64 => kernel!(|a: $from| a as f64),
            _ => return None,
        }
    };
}

integer_kernels! {
    int8: u8, i8;
    int16: u16, i16;
    int32: u32, i32;
    int64: u64, i64;
}

fn boolean(prim: Prim) -> Option<Kernel> {
    Some(match prim {
        And | Mul | Min(Unsigned) => kernel!(reduce |a, b: u8| a & b),
        Or | Max(Unsigned) => kernel!(reduce |a, b: u8| a | b),
        Not => kernel!(|a: u8| a ^ 1),
        Xor | Select | Compare(_, Unsigned) | Compare(Relation::EQ | Relation::NE, _) => return int8(prim),
        Convert(Unsigned, _) | ConvertSaturating(Unsigned, _) => return int8(prim),
        _ => return None,
    })
}

/// Rounds a float toward zero to an integer type, or to `None` if it is out of range.
macro_rules! exact_cast {
    ($F:ty, $I:ty) => {
        kernel!(|a: $F| (a >= <$I>::MIN as $F && a < -(<$I>::MIN as $F)).then_some(a as $I))
    };
}

macro_rules! float_kernels {
    ($($name:ident: $F:ty, $U:ty, $S:ty;)*) => {$(
        fn $name(prim: Prim) -> Option<Kernel> {
            const SIGN: $U = 1 << (<$U>::BITS - 1);
            // Asked both ways round, the processor's minimum gives two answers that differ only for NaN and for
            // zeros of both signs. Their bits combine into the right one.
            #[inline]
            fn minimum(a: $F, b: $F) -> $F {
                <$F>::from_bits((if a < b { a } else { b }).to_bits() | (if b < a { b } else { a }).to_bits())
            }
            #[inline]
            fn maximum(a: $F, b: $F) -> $F {
                let (one, other) = ((if a > b { a } else { b }).to_bits(), (if b > a { b } else { a }).to_bits());
                <$F>::from_bits((one | other) ^ ((one ^ other) & SIGN))
            }
            #[inline]
            fn total_order(bits: $S) -> $S {
                bits ^ ((bits >> (<$U>::BITS - 1)) as $U >> 1) as $S
            }
            type Libm = libm::Libm<$F>;
            Some(match prim {
                Add => kernel!(reduce |a, b: $F| a + b),
                Sub => kernel!(|a, b: $F| a - b),
                Mul => kernel!(reduce |a, b: $F| a * b),
                Div => kernel!(|a, b: $F| a / b),
                Rem => kernel!(|a, b: $F| Libm::fmod(a, b)),
                Neg => kernel!(|a: $F| -a),
                Abs => kernel!(|a: $F| a.abs()),
                Signum => kernel!(|a: $F| if a.abs() > 0.0 { <$F>::copysign(1.0, a) } else { a }),
                CopySign => kernel!(|a, b: $F| a.copysign(b)),
                Min(_) => kernel!(reduce |a, b: $F| minimum(a, b)),
                Max(_) => kernel!(reduce |a, b: $F| maximum(a, b)),
                MinNum => kernel!(|a, b: $F| minimum(if a.is_nan() { b } else { a }, if b.is_nan() { a } else { b })),
                MaxNum => kernel!(reduce |a, b: $F| {
                    maximum(if a.is_nan() { b } else { a }, if b.is_nan() { a } else { b })
                }),
                Sqrt => kernel!(|a: $F| a.sqrt()),
                Rsqrt => kernel!(|a: $F| 1.0 / a.sqrt()),
                Fma => kernel!(|a: $F, b, c: $F| Libm::fma(a, b, c)),
                Pow => kernel!(|a, b: $F| float::pow(a.into(), b.into()) as $F),
                Atan2 => kernel!(|a, b: $F| libm::atan2(a.into(), b.into()) as $F),
                Round(Rounding::NearestEven) => kernel!(|a: $F| a.round_ties_even()),
                Round(Rounding::NearestAway) => kernel!(|a: $F| a.round()),
                Round(Rounding::TowardZero) => kernel!(|a: $F| a.trunc()),
                Round(Rounding::Upward) => kernel!(|a: $F| a.ceil()),
                Round(Rounding::Downward) => kernel!(|a: $F| a.floor()),
                IsNan => kernel!(|a: $F| a.is_nan()),
                IsFinite => kernel!(|a: $F| a.is_finite()),
                Compare(Relation::EQ, _) => kernel!(|a, b: $F| a == b),
                Compare(Relation::NE, _) => kernel!(|a, b: $F| a != b),
                Compare(Relation::LT, _) => kernel!(|a, b: $F| a < b),
                Compare(Relation::LE, _) => kernel!(|a, b: $F| a <= b),
                Compare(Relation::GT, _) => kernel!(|a, b: $F| a > b),
                Compare(Relation::GE, _) => kernel!(|a, b: $F| a >= b),
                Compare(r, _) if r == Relation::LT.or_unordered() => kernel!(|a, b: $F| !a.ge(&b)),
                Compare(r, _) if r == Relation::GT.or_unordered() => kernel!(|a, b: $F| !a.le(&b)),
                Compare(r, _) if r == Relation::LE.or_unordered() => kernel!(|a, b: $F| !a.gt(&b)),
                Compare(r, _) if r == Relation::GE.or_unordered() => kernel!(|a, b: $F| !a.lt(&b)),
                Compare(Relation::ORDERED_NE, _) => kernel!(|a, b: $F| a.lt(&b) | a.gt(&b)),
                Compare(Relation::UNORDERED, _) => kernel!(|a, b: $F| a.is_nan() | b.is_nan()),
                MakeComplex => kernel!(|a, b: $F| [a, b]),
                Convert(_, Elem::Complex(FloatFormat::F64)) => kernel!(|a: $F| [f64::from(a), 0.0]),
                CompareTotal(Relation::LT) => kernel!(|a, b: $S| total_order(a) < total_order(b)),
                CompareTotal(Relation::GT) => kernel!(|a, b: $S| total_order(a) > total_order(b)),
                Convert(_, Elem::F32) | ConvertSaturating(_, Elem::F32) => kernel!(|a: $F| a as f32),
                Convert(_, Elem::F64) | ConvertSaturating(_, Elem::F64) => kernel!(|a: $F| a as f64),
                Convert(Signed, Elem::I32) => exact_cast!($F, i32),
                Convert(Signed, Elem::I64) => exact_cast!($F, i64),
                ConvertSaturating(Signed, Elem::I8) => kernel!(|a: $F| a as i8),
                ConvertSaturating(Signed, Elem::I16) => kernel!(|a: $F| a as i16),
                ConvertSaturating(Signed, Elem::I32) => kernel!(|a: $F| a as i32),
                ConvertSaturating(Signed, Elem::I64) => kernel!(|a: $F| a as i64),
                ConvertSaturating(Unsigned, Elem::I8) => kernel!(|a: $F| a as u8),
                ConvertSaturating(Unsigned, Elem::I32) => kernel!(|a: $F| a as u32),
                _ => return None,
            })
        }
    )*};
}

float_kernels! {
    float32: f32, u32, i32;
    float64: f64, u64, i64;
}

macro_rules! complex_kernels {
    ($($name:ident: $F:ty;)*) => {$(
        fn $name(prim: Prim) -> Option<Kernel> {
            Some(match prim {
                Add => kernel!(|a, b: [$F; 2]| [a[0] + b[0], a[1] + b[1]]),
                Sub => kernel!(|a, b: [$F; 2]| [a[0] - b[0], a[1] - b[1]]),
                Mul => kernel!(|a, b: [$F; 2]| [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]),
                Neg => kernel!(|a: [$F; 2]| [-a[0], -a[1]]),
                Conj => kernel!(|a: [$F; 2]| [a[0], -a[1]]),
                Real => kernel!(|a: [$F; 2]| a[0]),
                Imag => kernel!(|a: [$F; 2]| a[1]),
                Convert(_, Elem::F32) => kernel!(|a: [$F; 2]| a[0] as f32),
                Convert(_, Elem::Complex(FloatFormat::F32)) => kernel!(|a: [$F; 2]| [a[0] as f32, a[1] as f32]),
                Convert(_, Elem::Complex(FloatFormat::F64)) => kernel!(|a: [$F; 2]| [a[0] as f64, a[1] as f64]),
                _ => return None,
            })
        }
    )*};
}

complex_kernels! {
    complex32: f32;
    complex64: f64;
}

/// The kernel of [`PowFloatInt`].
pub(super) fn power_of_int(base: Elem, exponent: Elem) -> Option<Kernel> {
    #[inline(never)]
    fn raise(base: f64, exponent: i64) -> f64 {
        float::pow(base.abs(), exponent as f64).copysign(if exponent & 1 == 1 { base } else { 1.0 })
    }
    Some(match (base, exponent) {
        (Elem::F32, Elem::I32) => kernel!(|a: f32, b, _same: i32| raise(a.into(), b.into()) as f32),
        (Elem::F32, Elem::I64) => kernel!(|a: f32, b, _same: i64| raise(a.into(), b) as f32),
        _ => return None,
    })
}

/// The kernel of a well-typed primitive whose last operand has type `elem`.
pub(super) fn find(prim: Prim, elem: Elem) -> Option<Kernel> {
    Some(match (prim, elem) {
        // The halves of a narrow complex number are not next to each other in its bytes.
        (Bitcast(Elem::Complex(_)), _) | (Bitcast(_), Elem::Complex(_)) => return None,
        (Select | PoisonIf | Bitcast(_), _) if elem.is_word() => {
            return [int8, int16, int32, int64][elem.bytes().ilog2() as usize](prim);
        }
        (Convert(_, Elem::F32) | ConvertSaturating(_, Elem::F32), Elem::F16) => kernel!(|a: u16| half::f16_to_f32(a)),
        (Convert(_, Elem::F32) | ConvertSaturating(_, Elem::F32), Elem::BF16) => kernel!(|a: u16| half::bf16_to_f32(a)),
        (Convert(_, Elem::F16) | ConvertSaturating(_, Elem::F16), Elem::F32) => kernel!(|a: f32| half::f32_to_f16(a)),
        (Convert(_, Elem::BF16) | ConvertSaturating(_, Elem::BF16), Elem::F32) => {
            kernel!(|a: f32| half::f32_to_bf16(a))
        }
        (_, Elem::BOOL) => return boolean(prim),
        (_, Elem::I8) => return int8(prim),
        (_, Elem::I16) => return int16(prim),
        (_, Elem::I32) => return int32(prim),
        (_, Elem::I64) => return int64(prim),
        (_, Elem::F32) => return float32(prim).or_else(|| vecmath::find(prim)),
        (_, Elem::F64) => return float64(prim),
        (_, Elem::Complex(FloatFormat::F32)) => return complex32(prim),
        (_, Elem::Complex(FloatFormat::F64)) => return complex64(prim),
        _ => return None,
    })
}
