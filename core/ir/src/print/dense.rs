//! Dense, sparse and array data.

use irpad_numeric::lane_bytes;

use crate::attrs::packed_bytes;
use crate::prelude::*;

/// Constants with more elements are written in hex.
const LONGEST_LIST: u64 = 100;

impl Printer<'_> {
    /// `dense<...>` or `sparse<...>`, without the type.
    pub(super) fn elements(&mut self, attr: Attr) -> &mut Self {
        match *attr.kind(self.cx) {
            AttrKind::Sparse { indices, values, .. } if !self.elides(indices) && !self.elides(values) => {
                self.text("sparse<");
                if let Some(indices) = indices.as_dense(self.cx).filter(|indices| indices.count() > 0) {
                    self.dense_list(indices).text(", ").dense_contents(values);
                }
                self.text(">")
            }
            AttrKind::Dense(_) | AttrKind::DenseStrings { .. } if !self.elides(attr) => {
                self.text("dense<").dense_contents(attr).text(">")
            }
            _ => self.text("dense_resource<__elided__>"),
        }
    }

    fn elides(&self, attr: Attr) -> bool {
        let stored = match attr.kind(self) {
            AttrKind::Dense(dense) => dense.stored(),
            AttrKind::DenseStrings { strings, .. } => strings.len(),
            _ => 0,
        };
        self.options.elide_larger_than.is_some_and(|most| stored > 1 && stored as u64 > most)
    }

    fn dense_contents(&mut self, attr: Attr) -> &mut Self {
        let cx = self.cx;
        match attr.kind(cx) {
            AttrKind::Dense(dense) if dense.stored() as u64 > LONGEST_LIST => self.packed(dense),
            AttrKind::Dense(dense) => self.dense_list(dense),
            AttrKind::DenseStrings { ty, strings } => {
                self.nested(*ty, strings.len(), &mut |p, index| _ = p.string(strings[index].bytes(cx)))
            }
            _ => self,
        }
    }

    /// The elements in nested brackets, or the one element of a splat.
    pub fn dense_list(&mut self, dense: &Dense) -> &mut Self {
        let element = dense.ty().element(self);
        let part = element.as_complex(self);
        self.nested(dense.ty(), dense.stored(), &mut |p, index| {
            let bits = |which| dense.part_at(index as u64, which);
            match part {
                Some(part) => p.text("(").number(part, bits(0)).text(",").number(part, bits(1)).text(")"),
                None => p.number(element, bits(0)),
            };
        })
    }

    fn nested(&mut self, ty: Type, stored: usize, element: &mut dyn FnMut(&mut Self, usize)) -> &mut Self {
        let shape = ty.shape(self.cx).filter(|_| stored > 1).unwrap_or_default();
        let mut position = vec![0; shape.len()];
        let mut closed = shape.len();
        for index in 0..stored {
            if self.is_full() {
                break;
            }
            self.text(if index == 0 { "" } else { ", " }).out.extend(std::iter::repeat_n('[', closed));
            element(self, index);
            closed = 0;
            for (at, &extent) in position.iter_mut().zip(shape).rev() {
                *at = (*at + 1) % extent;
                if *at != 0 {
                    break;
                }
                closed += 1;
            }
            self.out.extend(std::iter::repeat_n(']', closed));
        }
        self
    }

    fn number(&mut self, ty: Type, bits: Int) -> &mut Self {
        match ty.as_float(self) {
            Some(format) => self.float(Float::from_bits(format, bits.to_u128().unwrap_or(0))),
            None if bits.width() == 1 => self.text(if bits.is_zero() { "false" } else { "true" }),
            None => {
                bits.write_decimal(!ty.is_unsigned(self.cx), &mut self.out);
                self
            }
        }
    }

    /// The elements of a dense array, with commas between.
    pub fn array_elements(&mut self, attr: Attr) -> &mut Self {
        let AttrKind::DenseArray { element, data } = attr.kind(self.cx) else { return self };
        let width = element.width(self).unwrap_or(8);
        self.separated(data.chunks_exact(lane_bytes(width)), |p, lane| {
            p.number(*element, Int::from_le_bytes(width, lane))
        })
    }

    fn packed(&mut self, dense: &Dense) -> &mut Self {
        let element = dense.ty().element(self);
        let number = element.as_complex(self).unwrap_or(element);
        let (packed, lane) = (packed_bytes(self, number), lane_bytes(number.width(self).unwrap_or(8)));
        self.text("\"0x");
        if element == Type::I1 {
            let byte = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
            self.hex(&dense.data().chunks(8).map(byte).collect::<Vec<u8>>());
        } else if packed == lane {
            self.shared_hex(dense.data());
        } else {
            self.hex(&dense.data().chunks_exact(lane).flat_map(|lane| &lane[..packed]).copied().collect::<Vec<u8>>());
        }
        self.text("\"")
    }
}
