//! Random numbers. The generators are those of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3", and their
//! bits are laid out as XLA does.

use irpad_eval::exec::{self, Int, Random};
use irpad_eval::{Compiler, Elem, Prim, Scalar, Sign, Tensor, elem_of, kernels, shape_of, sign_of};
use irpad_ir::prelude::*;

use super::layout::define_sized;
use crate::attrs::{Distribution, RngAlgorithm};
use crate::ops::{Rng, RngBitGenerator};

fn halves(word: u64) -> [u32; 2] {
    [word as u32, (word >> 32) as u32]
}

fn joined(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// Threefry-2x32 with 20 rounds.
fn threefry(key: u64, counter: u64) -> [u32; 2] {
    const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let ([low, high], [mut a, mut b]) = (halves(key), halves(counter));
    let keys = [low, high, low ^ high ^ 0x1BD1_1BDA];
    for group in 0..=5 {
        a = a.wrapping_add(keys[group % 3]);
        b = b.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32);
        for &rotation in ROTATIONS[group % 2].iter().filter(|_| group < 5) {
            a = a.wrapping_add(b);
            b = b.rotate_left(rotation) ^ a;
        }
    }
    [a, b]
}

/// Philox-4x32 with 10 rounds.
fn philox(key: u64, counter: u128) -> [u32; 4] {
    let (mut key, mut x) = (halves(key), [0, 32, 64, 96].map(|shift| (counter >> shift) as u32));
    for _ in 0..10 {
        let ([a, b], [c, d]) = (halves(u64::from(x[0]) * 0xD251_1F53), halves(u64::from(x[2]) * 0xCD9E_8D57));
        x = [d ^ x[1] ^ key[0], c, b ^ x[3] ^ key[1], a];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    x
}

/// The word at each row-major position.
type Words = Box<dyn Fn(usize) -> u64>;

/// Advances a state of a key and a counter. Narrow words come in pairs, along the first even or else the longest axis.
fn threefry_words(state: &mut [u64], shape: &[usize], is_wide: bool) -> Words {
    let (key, first, count) = (state[0], state[1], shape.iter().product::<usize>());
    let block = move |at: usize| threefry(key, first.wrapping_add(at as u64));
    if is_wide {
        state[1] = first.wrapping_add(count as u64);
        return Box::new(move |at| joined(block(at)[0], block(at)[1]));
    }
    let longest = (0..shape.len()).rev().max_by_key(|&axis| shape[axis]);
    let axis = shape.iter().position(|extent| extent % 2 == 0).or(longest);
    let (extent, inner) = axis.map_or((1, 1), |axis| (shape[axis], shape[axis + 1..].iter().product()));
    state[1] = first.wrapping_add((count / extent.max(1) * extent.div_ceil(2)) as u64);
    Box::new(move |at| {
        let (outer, along) = (at / inner / extent, at / inner % extent);
        block((outer * extent.div_ceil(2) + along / 2) * inner + at % inner)[along % 2].into()
    })
}

/// Advances a state of a key and a counter of two words. If it has only one, the key is the counter's high word too.
fn philox_words(state: &mut [u64], shape: &[usize], is_wide: bool) -> Words {
    let (key, each) = (state[0], if is_wide { 2 } else { 4 });
    let first = u128::from(state[1]) | u128::from(state.get(2).copied().unwrap_or(key)) << 64;
    let next = first.wrapping_add(shape.iter().product::<usize>().div_ceil(each) as u128);
    state[1..].iter_mut().zip([next as u64, (next >> 64) as u64]).for_each(|(word, new)| *word = new);
    Box::new(move |at| {
        let (block, part) = (philox(key, first.wrapping_add((at / each) as u128)), at % each);
        if is_wide { joined(block[2 * part], block[2 * part + 1]) } else { block[part].into() }
    })
}

pub fn bit_generator(op: Op, c: &mut Compiler) -> Result {
    let (ir, output) = (c.ir, RngBitGenerator(op).output(c.ir).ty(c.ir));
    let (elem, shape) = (elem_of(ir, output)?, shape_of(ir, output)?);
    let words =
        if RngBitGenerator(op).rng_algorithm(ir) == RngAlgorithm::ThreeFry { threefry_words } else { philox_words };
    c.define_native(op, move |cx, args| {
        let (old, width) = (args[0].as_tensor()?, elem.width());
        let bits = (old.len() as u64).saturating_mul(old.elem().width().into());
        exec::ensure!(matches!(bits, 128 | 192), "a state has 128 or 192 bits, not {bits}");
        let state = kernels::bitcast(cx, old, Elem::I64, &[bits as usize / 64])?;
        let mut state = state.to_indices(cx, Sign::Signed)?.iter().map(|&word| word as u64).collect::<Vec<_>>();
        let word = words(&mut state, &shape, width == 64);
        cx.charge_each(exec::element_count(&shape)?, 16)?;
        let output = Tensor::build(cx, elem, &shape, |bytes| {
            for (at, out) in bytes.chunks_exact_mut(elem.bytes()).enumerate() {
                out.copy_from_slice(&(word(at) & u64::MAX >> (64 - width)).to_le_bytes()[..elem.bytes()]);
            }
            Ok(())
        })?;
        let state = Tensor::from_indices(&state.iter().map(|&word| word as i64).collect::<Vec<_>>());
        Ok(smallvec![kernels::bitcast(cx, &state, old.elem(), old.shape())?.into(), output.into()])
    })
}

fn unit(random: &mut Random) -> f64 {
    (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// By the Box-Muller transform.
fn normal(random: &mut Random) -> f64 {
    let of = |prim: Prim, x: f64| prim.apply(&[Scalar::from_f64(Elem::F64, x)]).ok()?.as_float().map(|y| y.to_f64());
    let (radius, angle) = (of(Prim::Log, 1.0 - unit(random)), of(Prim::Cos, std::f64::consts::TAU * unit(random)));
    radius.zip(angle).map_or(0.0, |(radius, angle)| (-2.0 * radius).sqrt() * angle)
}

/// The hidden state is the number of steps that the run has taken, so each run gives the same numbers.
pub fn rng(op: Op, c: &mut Compiler) -> Result {
    let (elem, sign) = (elem_of(c.ir, op.ty(c.ir))?, sign_of(c.ir, op.ty(c.ir)));
    let is_normal = Rng(op).rng_distribution(c.ir) == Distribution::Normal;
    define_sized(op, c, move |cx, operands| {
        let (a, b, shape) = (operands[0].get(0)?, operands[1].get(0)?, operands[2].to_shape(cx)?);
        cx.charge_each(exec::element_count(&shape)?, 32)?;
        let random = &mut Random::new(cx.steps_taken());
        Tensor::from_fn(cx, elem, &shape, |_| {
            Ok(Tensor::from(match (&a, &b) {
                (Scalar::Int(a), Scalar::Int(b)) if a.compare(b, sign.is_signed()).is_lt() => {
                    a.add(&Int::from_u64(a.width(), random.below(b.sub(a).low_u64()))).into()
                }
                (Scalar::Float(a), Scalar::Float(b)) if is_normal => {
                    Scalar::from_f64(elem, a.to_f64() + b.to_f64() * normal(random))
                }
                (Scalar::Float(low), Scalar::Float(high)) if low.to_f64() < high.to_f64() => {
                    let number = Scalar::from_f64(elem, low.to_f64() + (high.to_f64() - low.to_f64()) * unit(random));
                    if number == b { a.clone() } else { number }
                }
                _ => {
                    return Err(exec::fault!(
                        Undefined,
                        "no number lies in [{}, {})",
                        a.to_text(sign),
                        b.to_text(sign)
                    ));
                }
            }))
        })
    })
}
