//! Several sums, differences, products and quotients in one pass, with the running value in registers.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, bytes_of, pod_read_unaligned};

use super::Prim;
use crate::Elem;

/// The bytes that advance together: eight vectors.
pub(crate) const GROUP: usize = 128;

/// What a link does to the running value, with its operand on the right unless it says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Link {
    Add,
    Sub,
    SubFrom,
    Mul,
    Div,
    DivInto,
}

impl Link {
    pub fn of(prim: Prim, elem: Elem) -> Option<Self> {
        let link = match prim {
            Prim::Add => Self::Add,
            Prim::Sub => Self::Sub,
            Prim::Mul => Self::Mul,
            Prim::Div => Self::Div,
            _ => return None,
        };
        matches!(elem, Elem::F32 | Elem::F64).then_some(link)
    }

    /// The same primitive with the running value on the right.
    pub fn swapped(self) -> Self {
        match self {
            Self::Sub => Self::SubFrom,
            Self::Div => Self::DivInto,
            other => other,
        }
    }
}

/// A tile, or with a mask of zero, one group that repeats.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub bytes: &'a [u8],
    pub mask: usize,
}

/// Computes a tile of floats of `size` bytes.
pub(crate) fn run(size: usize, out: &mut [u8], first: Operand, links: &[(Link, Operand)]) {
    if size == 4 {
        let done = groups::<wide::f32x4, 8>(out, 0, first, links);
        let done = groups::<wide::f32x4, 1>(out, done, first, links);
        groups::<f32, 1>(out, done, first, links);
    } else {
        let done = groups::<wide::f64x2, 8>(out, 0, first, links);
        groups::<f64, 1>(out, done, first, links);
    }
}

/// Computes whole groups of `N` vectors from the byte `at` on, and returns where it stopped.
#[inline(never)]
fn groups<V, const N: usize>(out: &mut [u8], mut at: usize, first: Operand, links: &[(Link, Operand)]) -> usize
where
    V: Pod + Add<Output = V> + Sub<Output = V> + Mul<Output = V> + Div<Output = V>,
    [V; N]: Pod,
{
    let len = size_of::<[V; N]>();
    for out in out[at..].chunks_exact_mut(len) {
        let mut value: [V; N] = pod_read_unaligned(&first.bytes[at & first.mask..][..len]);
        for (link, operand) in links {
            // Each arm slices for itself. Loads that came before the `match` would need twice the registers.
            macro_rules! each {
                (|$x:ident, $y:ident| $result:expr) => {{
                    let bytes = &operand.bytes[at & operand.mask..][..len];
                    for i in 0..N {
                        let ($x, $y): (V, V) =
                            (value[i], pod_read_unaligned(&bytes[i * size_of::<V>()..][..size_of::<V>()]));
                        value[i] = $result;
                    }
                }};
            }
            match link {
                Link::Add => each!(|x, y| x + y),
                Link::Sub => each!(|x, y| x - y),
                Link::SubFrom => each!(|x, y| y - x),
                Link::Mul => each!(|x, y| x * y),
                Link::Div => each!(|x, y| x / y),
                Link::DivInto => each!(|x, y| y / x),
            }
        }
        out.copy_from_slice(bytes_of(&value));
        at += len;
    }
    at
}
