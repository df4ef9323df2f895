//! The table of float formats.

/// What a format does with the encodings that IEEE 754 gives to infinities and NaNs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    Ieee,
    /// No infinity; the all-ones magnitude is NaN.
    NanAllOnes,
    /// No infinity; what would be negative zero is NaN.
    NanNegativeZero,
    /// Every encoding is a number.
    FiniteOnly,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    name: &'static str,
    pub width: u32,
    pub exponent_bits: u32,
    /// Bits after the binary point. `f80` also stores the bit before it.
    pub fraction_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

macro_rules! formats {
    ($($format:ident $name:literal $width:literal $exponent:literal $fraction:literal $bias:literal $specials:ident)*) => {
        /// One of MLIR's float types.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum FloatFormat { $($format),* }

        impl FloatFormat {
            pub const ALL: [Self; 18] = [$(Self::$format),*];
        }

        const LAYOUTS: [Layout; 18] = [$(Layout {
            name: $name,
            width: $width,
            exponent_bits: $exponent,
            fraction_bits: $fraction,
            bias: $bias,
            specials: Specials::$specials,
        }),*];
    };
}

formats! {
    // format     keyword         width exponent fraction bias
    F4E2M1FN      "f4E2M1FN"      4     2        1        1     FiniteOnly
    F6E2M3FN      "f6E2M3FN"      6     2        3        1     FiniteOnly
    F6E3M2FN      "f6E3M2FN"      6     3        2        3     FiniteOnly
    F8E5M2        "f8E5M2"        8     5        2        15    Ieee
    F8E4M3        "f8E4M3"        8     4        3        7     Ieee
    F8E4M3FN      "f8E4M3FN"      8     4        3        7     NanAllOnes
    F8E5M2FNUZ    "f8E5M2FNUZ"    8     5        2        16    NanNegativeZero
    F8E4M3FNUZ    "f8E4M3FNUZ"    8     4        3        8     NanNegativeZero
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8     4        3        11    NanNegativeZero
    F8E3M4        "f8E3M4"        8     3        4        3     Ieee
    F8E8M0FNU     "f8E8M0FNU"     8     8        0        127   NanAllOnes
    BF16          "bf16"          16    8        7        127   Ieee
    F16           "f16"           16    5        10       15    Ieee
    TF32          "tf32"          19    8        10       127   Ieee
    F32           "f32"           32    8        23       127   Ieee
    F64           "f64"           64    11       52       1023  Ieee
    F80           "f80"           80    15       63       16383 Ieee
    F128          "f128"          128   15       112      16383 Ieee
}

impl FloatFormat {
    #[inline]
    pub(super) const fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    /// MLIR's keyword for the type.
    pub const fn name(self) -> &'static str {
        self.layout().name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    #[inline]
    pub const fn width(self) -> u32 {
        self.layout().width
    }

    /// The bytes of one element in MLIR's hexadecimal dense data.
    pub const fn storage_bytes(self) -> usize {
        self.width().div_ceil(8) as usize
    }

    /// The bits of the significand, the leading one included.
    pub const fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    pub const fn exponent_bits(self) -> u32 {
        self.layout().exponent_bits
    }

    /// The power of two of the least normal value.
    pub const fn min_exponent(self) -> i32 {
        self.has_zero() as i32 - self.layout().bias
    }

    /// The power of two of the greatest finite value.
    pub const fn max_exponent(self) -> i32 {
        let top_is_reserved = self.has_infinity() || !self.has_zero();
        (1 << self.exponent_bits()) - 1 - top_is_reserved as i32 - self.layout().bias
    }

    pub const fn has_infinity(self) -> bool {
        matches!(self.layout().specials, Specials::Ieee)
    }

    pub const fn has_nan(self) -> bool {
        !matches!(self.layout().specials, Specials::FiniteOnly)
    }

    /// False only for `f8E8M0FNU`, which holds positive powers of two: no zero, no subnormals and no sign.
    pub const fn has_zero(self) -> bool {
        !matches!(self, Self::F8E8M0FNU)
    }

    pub(super) const fn sign_mask(self) -> u128 {
        (self.has_zero() as u128) << (self.width() - 1)
    }
}
