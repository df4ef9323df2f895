//! `Int` and `Float` against the machine's own arithmetic, and against literals that `mlir-opt` printed.

use irpad_numeric::FloatFormat::*;
use irpad_numeric::{Buffer, BufferMut, Float, FloatFormat, Int, Rounding, lane_bytes};

/// Bit patterns of every length.
fn patterns(count: usize) -> impl Iterator<Item = u64> {
    (1..=count as u64).map(|i| {
        let mixed = i.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
    })
}

#[test]
fn literals_match_mlir_opt() {
    for (format, bits, expected) in [
        (F32, 0x3F80_0000, "1.000000e+00"),
        (F32, 0x8000_0000, "-0.000000e+00"),
        (F32, 0x4049_0FDB, "3.14159274"),
        (F32, 0x7F7F_FFFF, "3.40282347E+38"),
        (F32, 0x4CEB_79A3, "0x4CEB79A3"),
        (F32, 0x7F80_0000, "0x7F800000"),
        (F32, 1e-40f32.to_bits().into(), "9.999940e-41"),
        (F64, (1.0f64 / 3.0).to_bits().into(), "0.33333333333333331"),
        (F80, 1, "3.645200e-4951"),
        (F80, Float::from_f64(F80, 0.1).bits(), "0.100000000000000005551"),
        (F80, 0x0A09_0807_0605_0403_0201, "0x7FFF0807060504030201"),
        (TF32, 0x03_0201, "5.537630e+19"),
        (F8E8M0FNU, 0, "5.877470e-39"),
        (F8E4M3FN, 0x7F, "0x7F"),
    ] {
        let mut text = String::new();
        let hex = Float::from_bits(format, bits).write_mlir(&mut text);
        assert_eq!((text.as_str(), hex), (expected, expected.starts_with("0x")));
    }
}

#[test]
fn literals_read_back() {
    for bits in patterns(3000) {
        for value in [Float::from_bits(F32, bits.into()), Float::from_bits(F64, bits.into())] {
            let mut text = String::new();
            if !value.write_mlir(&mut text) {
                assert_eq!(Float::from_f64(value.format(), text.parse().unwrap()), value);
            }
        }
    }
}

#[test]
fn narrow_formats_survive_widening() {
    for format in FloatFormat::ALL.into_iter().filter(|format| format.width() <= 16) {
        for value in (0..1 << format.width()).map(|bits| Float::from_bits(format, bits)).filter(|v| !v.is_nan()) {
            assert_eq!(value.convert(F80).0.convert(F128).0.convert(format), (value, false));
        }
    }
}

#[test]
fn conversions_match_hardware() {
    for bits in patterns(20_000) {
        let double = f64::from_bits(bits & !(0x3C << 56) | if bits >> 62 & 1 == 0 { 0x3 << 60 } else { 0 });
        assert_eq!(Float::from(double).convert(F32).0, Float::from(double as f32));
        assert_eq!(Float::from(double).to_int_saturating(32, true).to_i64(), Some((double as i32).into()));
        assert_eq!(Float::from(double).to_int_saturating(64, false).to_u64(), Some(double as u64));
        assert_eq!(Float::from(double).round_to_integral(Rounding::Downward), Float::from(double.floor()));
        assert_eq!(Float::from_int(F32, &Int::from_i64(200, bits as i64), true).0, Float::from(bits as i64 as f32));
        let fused = Float::from(double).mul_add(&0.1.into(), &3.0.into());
        assert_eq!(fused, Float::from(double.mul_add(0.1, 3.0)));
    }
}

#[test]
fn overflow_follows_the_format() {
    assert!(Float::from_f64(F8E5M2, 1e10).is_infinite());
    assert!(Float::from_f64(F8E4M3FN, 465.0).is_nan());
    assert_eq!(Float::from_f64(F8E4M3FN, 464.0).to_f64(), 448.0);
    assert_eq!(Float::from_f64(F4E2M1FN, 100.0).to_f64(), 6.0);
    assert_eq!(Float::from_f64(F8E4M3FNUZ, -1e-10).bits(), 0);
    assert_eq!(Float::from_f64(F8E8M0FNU, 3.0).to_f64(), 4.0);
    assert_eq!(Float::from(1e10).convert_rounding(F16, Rounding::TowardZero).0.to_f64(), 65504.0);
}

#[test]
fn integers_match_hardware_at_every_representation() {
    for (a, b) in patterns(500).zip(patterns(501).skip(1)) {
        let (a, b) = (a as i64, b as i64 >> (a % 60));
        for width in [128, 129, 300] {
            let (x, y) = (Int::from_i64(width, a), Int::from_i64(width, b));
            let (a, b) = (i128::from(a), i128::from(b));
            assert_eq!(x.sub(&y).to_i128(), Some(a - b));
            assert_eq!(x.mul(&y).to_decimal(true), (a * b).to_string());
            assert_eq!(x.sdiv(&y).and_then(|q| q.to_i128()), a.checked_div(b));
            assert_eq!(x.srem(&y).and_then(|r| r.to_i128()), a.checked_rem(b));
            assert_eq!(x.shl(9).ashr(20).to_i128(), Some(a >> 11));
            assert_eq!(x.cmp_signed(&y), a.cmp(&b));
            assert_eq!(x.reverse_bits().leading_zeros(), a.trailing_zeros());
        }
        let (x, y) = (Int::from_i64(8, a), Int::from_i64(8, b));
        assert_eq!(x.overflowing_add(&y, true).1, (a as i8).overflowing_add(b as i8).1);
        assert_eq!(x.overflowing_sub(&y, true).1, (a as i8).overflowing_sub(b as i8).1);
        assert_eq!(x.overflowing_mul(&y, false).1, (a as u8).overflowing_mul(b as u8).1);
    }
}

#[test]
fn parsing_finds_the_least_width() {
    assert_eq!(Int::parse("0", 10), Some(Int::zero(1)));
    assert_eq!(Int::parse("00fF", 16), Some(Int::all_ones(8)));
    assert_eq!(Int::parse("+1", 10), None);
    let long = "123456789".repeat(600);
    assert_eq!(Int::parse(&long, 10).unwrap().to_decimal(false), long);
    assert_eq!(Int::from_i64(0, -1).to_i64(), Some(0));
}

#[test]
fn buffers_are_aligned_and_compared_by_content() {
    let mut bytes = BufferMut::zeroed(3);
    bytes[1] = 7;
    let frozen = bytes.freeze();
    assert_eq!(frozen, Buffer::from_bytes(&[0, 7, 0]));
    assert_eq!(frozen.as_ptr() as usize % 16, 0);
    assert_eq!([0, 1, 9, 19, 80, 129].map(lane_bytes), [1, 1, 2, 4, 16, 24]);
}
