//! `dense<...>`, `sparse<...>`, `dense_resource<...>` and `array<...>`.

use irpad_numeric::{BufferMut, lane_bytes};

use super::lexer::unquote;
use super::numbers::Literal;
use crate::attrs::packed_bytes;
use crate::prelude::*;

/// The contents of `dense<...>`, before their type is known.
#[derive(Default)]
struct Elements {
    literals: Vec<Literal>,
    /// The shape of the brackets; empty for a splat or a hex string.
    shape: Dims,
    pairs: usize,
}

impl Parser<'_> {
    pub(super) fn dense(&mut self, given: Option<Type>) -> Result<Attr> {
        let elements = self.enclosed("<>", |p| if p.at(">") { Ok(Elements::default()) } else { p.elements() })?;
        let ty = self.elements_type(given)?;
        self.typed_elements(&elements, ty)
    }

    fn elements_type(&mut self, given: Option<Type>) -> Result<Type> {
        let ty = given.map_or_else(|| self.colon_type(), Ok)?;
        ensure!(ty.static_shape(self).is_some(), "elements need a type of static shape, not {}", ty.show(self));
        Ok(ty)
    }

    fn elements(&mut self) -> Result<Elements> {
        let mut elements = Elements::default();
        elements.shape = self.element_or_list(&mut elements)?;
        Ok(elements)
    }

    /// Reads one element or one list, and returns its shape.
    fn element_or_list(&mut self, elements: &mut Elements) -> Result<Dims> {
        if self.at("[") {
            return self.nested(|p| p.element_list(elements));
        }
        if self.eat("(") {
            elements.literals.push(self.element()?);
            self.expect(",")?;
            elements.literals.push(self.element()?);
            elements.pairs += 1;
            self.expect(")")?;
        } else {
            elements.literals.push(self.element()?);
        }
        Ok(Dims::new())
    }

    fn element_list(&mut self, elements: &mut Elements) -> Result<Dims> {
        let mut inner: Option<Dims> = None;
        let items = self.list("[]", |p| {
            let (span, shape) = (p.span(), p.element_or_list(elements)?);
            let same = inner.as_ref().is_none_or(|first| *first == shape);
            inner = Some(shape);
            if same { Ok(()) } else { Err(error!("this has another shape than the item before it").at(span)) }
        })?;
        let mut shape = inner.unwrap_or_default();
        shape.insert(0, items.len() as i64);
        Ok(shape)
    }

    fn element(&mut self) -> Result<Literal> {
        if self.token() != Token::String && !self.at("true") && !self.at("false") {
            return self.number();
        }
        let literal = Literal { span: self.span(), token: self.token(), negative: false };
        self.advance();
        Ok(literal)
    }

    fn typed_elements(&self, elements: &Elements, ty: Type) -> Result<Attr> {
        let Elements { literals, shape, pairs } = elements;
        let element = ty.element(self);
        ensure!(
            shape.is_empty() || Some(&shape[..]) == ty.shape(self),
            "the elements have the shape {}, but their type is {}",
            crate::types::show_shape(shape),
            ty.show(self)
        );
        ensure!(
            !literals.is_empty() || ty.element_count(self) == Some(0),
            "no element is given, but the type is {}",
            ty.show(self)
        );
        let part = element.as_complex(self).unwrap_or(element);
        if part.width(self).is_none() {
            return self.strings(literals, ty);
        }
        let data = match literals[..] {
            [Literal { token: Token::String, span, .. }] if shape.is_empty() => self.unpack(span, ty, part)?,
            _ => {
                let wanted = if part == element { 0 } else { literals.len() };
                ensure!(
                    2 * pairs == wanted,
                    "complex elements, and no others, are written as pairs such as (1.0, 2.0)"
                );
                self.lanes(literals, part)?
            }
        };
        Ok(Dense::new(self, ty, data)?.intern(self))
    }

    fn lanes(&self, literals: &[Literal], ty: Type) -> Result<Buffer> {
        let size = lane_bytes(ty.width(self).unwrap_or(8));
        let mut data = self.zeroed(literals.len(), size)?;
        for (lane, &literal) in data.chunks_exact_mut(size).zip(literals) {
            self.literal_bits(literal, ty)?.write_le_bytes(lane);
        }
        Ok(data.freeze())
    }

    fn zeroed(&self, lanes: usize, size: usize) -> Result<BufferMut> {
        let limit = self.limits.memory_bytes;
        let bytes = lanes.checked_mul(size).filter(|&bytes| bytes as u64 <= limit);
        bytes.and_then(BufferMut::try_zeroed).ok_or_else(|| error!("this data passes the limit of {limit} bytes"))
    }

    fn strings(&self, literals: &[Literal], ty: Type) -> Result<Attr> {
        let string = |literal: &Literal| match literal.token {
            Token::String => Ok(self.name(unquote(&self.text[literal.span.range()]))),
            _ => Err(error!("an element of {} is a string", ty.show(self)).at(literal.span)),
        };
        let mut strings = literals.iter().map(string).collect::<Result<Vec<_>>>()?;
        if strings.iter().all(|&string| string == strings[0]) {
            strings.truncate(1);
        }
        Ok(self.cx.attr(AttrKind::DenseStrings { ty, strings: strings.into() }))
    }

    /// The bytes of a string token such as `"0xFF00"`, but for the first `skipped`.
    pub(super) fn hex_bytes(&self, span: Span, skipped: usize) -> Result<BufferMut> {
        let malformed = || error!("expected \"0x\" and then two hex digits for each byte").at(span);
        let digits =
            self.text[span.range()].trim_matches('"').strip_prefix("0x").and_then(|all| all.get(2 * skipped..));
        let digits = digits.ok_or_else(malformed)?;
        let mut bytes = self.zeroed(digits.len() / 2, 1)?;
        const_hex::decode_to_slice(digits, &mut bytes).map_err(|_| malformed())?;
        Ok(bytes)
    }

    /// Widens the packed numbers of a hex string to lanes.
    fn unpack(&self, span: Span, ty: Type, part: Type) -> Result<Buffer> {
        let bytes = self.hex_bytes(span, 0)?;
        let width = part.width(self).unwrap_or(8);
        if ty.element(self) == Type::I1 {
            if let [all @ (0 | 0xFF)] = bytes[..] {
                return Ok(Buffer::from_bytes(&[all & 1]));
            }
            // Newer versions of MLIR write a byte for each element.
            if bytes.len() > 1 && ty.element_count(self) == Some(bytes.len() as u64) {
                return Ok(Buffer::from_bytes(&bytes.iter().map(|byte| byte & 1).collect::<Vec<_>>()));
            }
            let count = ty.element_count(self).filter(|count| count.div_ceil(8) == bytes.len() as u64);
            let count = count.ok_or_else(|| error!("the data does not have one bit for each of {}", ty.show(self)))?;
            let bits: Vec<u8> = (0..count as usize).map(|at| bytes[at / 8] >> (at % 8) & 1).collect();
            return Ok(Buffer::from_bytes(&bits));
        }
        let (packed, size) = (packed_bytes(self, part), lane_bytes(width));
        if width as usize == 8 * size {
            return Ok(bytes.freeze());
        }
        ensure!(bytes.len().is_multiple_of(packed), "the data does not divide into numbers of {packed} bytes");
        let mut data = self.zeroed(bytes.len() / packed, size)?;
        for (lane, number) in data.chunks_exact_mut(size).zip(bytes.chunks_exact(packed)) {
            Int::from_le_bytes(width, number).write_le_bytes(lane);
        }
        Ok(data.freeze())
    }

    pub(super) fn sparse(&mut self, given: Option<Type>) -> Result<Attr> {
        let (indices, values) = self.enclosed("<>", |p| match p.at(">") {
            true => Ok(Default::default()),
            false => Ok((p.elements()?, p.expect(",").and_then(|()| p.elements())?)),
        })?;
        let ty = self.elements_type(given)?;
        let shape = ty.shape(self).unwrap_or_default();
        let rank = shape.len() as i64;
        let index_shape: Dims = match indices.shape.is_empty() {
            true => smallvec![indices.literals.len().min(1) as i64, rank],
            false => indices.shape.clone(),
        };
        let entries = index_shape[0];
        ensure!(
            index_shape[..] == [entries, rank] || (rank == 1 && index_shape.len() == 1),
            "each index of {} has {}",
            ty.show(self),
            count(rank, "coordinate")
        );
        let indices = self.typed_elements(&indices, self.tensor_type(&index_shape, Type::I64))?;
        let values = self.typed_elements(&values, self.tensor_type(&[entries], ty.element(self)))?;
        for (index, extent) in indices.to_i64s(self).unwrap_or_default().iter().zip(shape.iter().cycle()) {
            ensure!((0..*extent).contains(index), "the coordinate {index} is outside the extent {extent}");
        }
        Ok(self.cx.attr(AttrKind::Sparse { ty, indices, values }))
    }

    pub(super) fn dense_resource(&mut self, given: Option<Type>) -> Result<Attr> {
        let key = self.enclosed("<>", Self::word_or_string)?;
        let ty = given.map_or_else(|| self.colon_type(), Ok)?;
        ensure!(ty.is_shaped(self), "a dense resource needs a shaped type, not {}", ty.show(self));
        Ok(self.cx.attr(AttrKind::Resource { ty, key }))
    }

    pub(super) fn dense_array(&mut self) -> Result<Attr> {
        let element = self.ty()?;
        let whole_bytes = element.width(self).is_some_and(|width| width == 1 || (width > 0 && width % 8 == 0));
        ensure!(whole_bytes, "an array holds i1, or numbers of whole bytes, not {}", element.show(self));
        let literals = if self.eat(":") { self.separated(Self::element)? } else { SmallVec::new() };
        self.array_of(element, &literals)
    }

    /// A dense array that is written `[1, 2]`.
    pub fn bracketed_array(&mut self, element: Type) -> Result<Attr> {
        let literals = self.list("[]", Self::element)?;
        self.array_of(element, &literals)
    }

    fn array_of(&self, element: Type, literals: &[Literal]) -> Result<Attr> {
        Ok(self.cx.attr(AttrKind::DenseArray { element, data: self.lanes(literals, element)? }))
    }
}
