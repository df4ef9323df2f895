//! Conversions between `f32` and the 16-bit floats, without branches so that loops over them vectorise.

#[inline]
pub(super) fn bf16_to_f32(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

#[inline]
pub(super) fn f32_to_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7FFF + (bits >> 16 & 1));
    ((if value.is_nan() { bits | 0x40_0000 } else { rounded }) >> 16) as u16
}

/// The difference between the exponent biases of `f32` and `f16`, in place in an `f32`.
const REBIAS: u32 = 112 << 23;

#[inline]
pub(super) fn f16_to_f32(half: u16) -> f32 {
    let magnitude = u32::from(half & 0x7FFF);
    let subnormal = (magnitude as i32 as f32 / 16_777_216.0).to_bits();
    let normal = (magnitude << 13) + if magnitude >= 0x7C00 { 2 * REBIAS } else { REBIAS };
    f32::from_bits(u32::from(half & 0x8000) << 16 | if magnitude < 0x400 { subnormal } else { normal })
}

#[inline]
pub(super) fn f32_to_f16(value: f32) -> u16 {
    let magnitude = value.abs().to_bits();
    // Next to 0.5, an `f32` has the spacing of the subnormals of `f16`.
    let subnormal = (value.abs() + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let normal = (magnitude.wrapping_sub(REBIAS).wrapping_add(0xFFF + (magnitude >> 13 & 1)) >> 13).min(0x7C00);
    let finite = if magnitude < REBIAS + (1 << 23) { subnormal } else { normal };
    (value.to_bits() >> 16 & 0x8000 | if value.is_nan() { 0x7E00 | magnitude >> 13 & 0x3FF } else { finite }) as u16
}

/// The nearest `bf16`, as an `f32`. A NaN must be one that arithmetic made of such values.
#[inline]
pub(crate) fn round_to_bf16(value: f32) -> f32 {
    let bits = value.to_bits();
    f32::from_bits(bits.wrapping_add(0x7FFF + (bits >> 16 & 1)) & 0xFFFF_0000)
}

/// The nearest `f16`, as an `f32`.
#[inline]
pub(crate) fn round_to_f16(value: f32) -> f32 {
    // Next to this power of two, an `f32` has the spacing that an `f16` has next to `value`.
    let exponent = (value.to_bits() & 0x7F80_0000).clamp(REBIAS + (1 << 23), REBIAS + (31 << 23));
    let rounder = f32::from_bits(exponent + (13 << 23));
    let size = value.abs() + rounder - rounder;
    (if size > 65504.0 { f32::INFINITY } else { size }).copysign(value)
}
