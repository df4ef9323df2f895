//! Seeded values. Links depend on them, so they never change.

use irpad_numeric::{Float, FloatFormat};

use crate::{Context, Elem, Prim, Result, Sign, Tensor, kernels};

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// A number below `bound`, or 0 if there is none.
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// A multiple of 2^-23 in [-1, 1).
    pub fn unit(&mut self) -> f32 {
        (self.next_u64() as i64 >> 40) as f32 / 8_388_608.0
    }
}

/// The values of the argument at `position` under `seed`. Floats lie in [-1, 1], or in [0, 1] if they have no sign.
/// Integers lie in 1..=8, which suits divisors, shifts and trip counts, and wrap if their type is narrower.
pub fn seeded(cx: &Context, elem: Elem, shape: &[usize], seed: u32, position: u32) -> Result<Tensor> {
    let mut random = Random::new(Random::new(u64::from(seed) << 32 | u64::from(position)).next_u64());
    let drawn = match elem {
        Elem::Int(_) => Elem::I8,
        Elem::Float(_) => Elem::F32,
        Elem::Complex(_) => Elem::Complex(FloatFormat::F32),
    };
    let signless = matches!(elem, Elem::Float(format) if !Float::from_f64(format, -1.0).is_negative());
    let values = Tensor::overwrite(cx, drawn, shape, |bytes| {
        if drawn == Elem::I8 {
            bytes.fill_with(|| 1 + random.below(8) as u8);
        } else {
            bytemuck::cast_slice_mut(bytes).fill_with(|| if signless { random.unit().abs() } else { random.unit() });
        }
        Ok(())
    })?;
    kernels::elementwise(cx, Prim::Convert(Sign::Unsigned, elem), &[&values])
}
