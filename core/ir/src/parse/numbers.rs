//! Integer and float literals, which get their type only after they are read.

use crate::prelude::*;

/// A number as it was written.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    /// The digits, without the sign.
    pub span: Span,
    pub token: Token,
    pub negative: bool,
}

impl Parser<'_> {
    /// Whether a number starts here.
    pub fn at_number(&self) -> bool {
        matches!(self.token(), Token::Int | Token::Float) || self.at("-")
    }

    pub(super) fn number(&mut self) -> Result<Literal> {
        let negative = self.eat("-");
        let literal = Literal { span: self.span(), token: self.token(), negative };
        if !matches!(literal.token, Token::Int | Token::Float) {
            return Err(self.expected("a number"));
        }
        self.advance();
        Ok(literal)
    }

    /// A whole number that fits `i64`.
    pub fn int(&mut self) -> Result<i64> {
        let literal = self.number()?;
        Ok(self.int_bits(literal, 64, Signedness::Signed)?.to_i64().unwrap_or_default())
    }

    /// A whole number that fits `T`.
    pub fn int_as<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let span = self.span();
        let value = self.int()?;
        T::try_from(value).map_err(|_| error!("{value} is out of range here").at(self.span_since(span)))
    }

    /// `[1, 2]`.
    pub fn int_list(&mut self) -> Result<Dims> {
        self.list("[]", Self::int)
    }

    /// A whole number, or `?` for [`DYNAMIC`].
    pub fn int_or_dynamic(&mut self) -> Result<i64> {
        if self.eat("?") { Ok(DYNAMIC) } else { self.int() }
    }

    pub fn float(&mut self, format: FloatFormat) -> Result<Float> {
        let literal = self.number()?;
        self.float_value(literal, format)
    }

    /// The bits of a number of an integer, index or float type.
    pub(super) fn literal_bits(&self, literal: Literal, ty: Type) -> Result<Int> {
        match *ty.kind(self) {
            TypeKind::Int { width: 1, .. } if literal.token == Token::Word => {
                Ok(Int::from_bool(&self.text[literal.span.range()] == "true"))
            }
            _ if matches!(literal.token, Token::Word | Token::String) => {
                Err(error!("expected a number of type {}", ty.show(self)).at(literal.span))
            }
            TypeKind::Int { width, sign } => self.int_bits(literal, width, sign),
            TypeKind::Index => self.int_bits(literal, 64, Signedness::Signed),
            TypeKind::Float(format) => Ok(Int::from_u128(format.width(), self.float_value(literal, format)?.bits())),
            _ => Err(error!("a number cannot have the type {}", ty.show(self)).at(literal.span)),
        }
    }

    fn magnitude(&self, literal: Literal) -> Result<Int> {
        let text = &self.text[literal.span.range()];
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        if let Ok(small) = u64::from_str_radix(digits, radix) {
            return Ok(Int::from_u64(64, small));
        }
        let limit = self.limits.integer_bits;
        let value = (digits.len() <= limit as usize / 3).then(|| Int::parse(digits, radix)).flatten();
        value.ok_or_else(|| error!("this number passes the limit of {limit} bits").at(literal.span))
    }

    fn int_bits(&self, literal: Literal, width: u32, sign: Signedness) -> Result<Int> {
        let fail = |message: &str| Err(Diagnostic::error(message).at(literal.span));
        if literal.token != Token::Int {
            return fail("expected a whole number, found a float");
        }
        if width > self.limits.integer_bits {
            return fail(&format!("a value of {width} bits passes the limit of {} bits", self.limits.integer_bits));
        }
        if literal.negative && sign == Signedness::Unsigned {
            return fail("an unsigned integer cannot be negative");
        }
        let magnitude = self.magnitude(literal)?;
        let bits = magnitude.zext_or_trunc(width);
        let bits = if literal.negative { bits.neg() } else { bits };
        let sign_fits = match literal.negative {
            true => bits.is_negative() || bits.is_zero(),
            false => sign != Signedness::Signed || !bits.is_negative(),
        };
        if magnitude.active_bits() > width || !sign_fits {
            let kind = if sign == Signedness::Signed { "a signed integer" } else { "an integer" };
            return fail(&format!("this number does not fit {kind} of {}", count(width, "bit")));
        }
        Ok(bits)
    }

    fn float_value(&self, literal: Literal, format: FloatFormat) -> Result<Float> {
        let fail = |message: &str| Err(Diagnostic::error(message).at(literal.span));
        let text = &self.text[literal.span.range()];
        if literal.token == Token::Float {
            let Ok(value) = text.parse::<f64>() else { return fail("this is not a float") };
            return Ok(Float::from_f64(format, if literal.negative { -value } else { value }));
        }
        if !text.starts_with("0x") {
            return fail("a float needs a decimal point, as in '1.0'");
        }
        if literal.negative {
            return fail("a hexadecimal float gives every bit, so it cannot have a minus sign");
        }
        match Some(self.magnitude(literal)?).filter(|bits| bits.active_bits() <= format.width()) {
            Some(bits) => Ok(Float::from_bits(format, bits.to_u128().unwrap_or_default())),
            None => fail(&format!("this has more than the {} bits of {}", format.width(), format.name())),
        }
    }
}
