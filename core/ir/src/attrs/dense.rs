//! Dense constants: one shared buffer, or one element for a splat.

use irpad_numeric::{BufferMut, lane_bytes};

use crate::prelude::*;

/// The data of a `dense<...>` of numbers. It always has as many elements as its type: the constructors check that.
///
/// Each number is little-endian and zero-extended to [`lane_bytes`]; a complex element is two numbers.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Dense {
    ty: Type,
    count: u64,
    /// The width of one number, and how many make an element.
    width: u32,
    parts: u8,
    data: Buffer,
}

/// The bytes that one element of this type takes in a [`Dense`] buffer.
pub fn element_bytes(cx: &Context, element: Type) -> Option<usize> {
    match element.as_complex(cx) {
        Some(part) => Some(2 * lane_bytes(part.width(cx)?)),
        None => Some(lane_bytes(element.width(cx)?)),
    }
}

/// The bytes that one number takes in a hex string or a blob, where only `i1` is packed more tightly.
pub fn packed_bytes(cx: &Context, number: Type) -> usize {
    number
        .as_float(cx)
        .map_or_else(|| number.width(cx).unwrap_or(8).div_ceil(8).max(1) as usize, FloatFormat::storage_bytes)
}

impl Dense {
    /// Takes `data` for every element of `ty`, or for one element that repeats.
    pub fn new(cx: &Context, ty: Type, data: Buffer) -> Result<Dense> {
        let element = ty.element(cx);
        let (part, parts) = element.as_complex(cx).map_or((element, 1), |part| (part, 2));
        let Some(width) = part.width(cx) else { bail!("dense data cannot hold elements of {}", element.show(cx)) };
        let Some(count) = ty.element_count(cx) else {
            bail!("dense data needs a static shape with fewer than 2^64 elements, not {}", ty.show(cx))
        };
        let size = lane_bytes(width) * usize::from(parts);
        let given = (data.len() / size) as u64;
        ensure!(
            data.len().is_multiple_of(size) && (given == count || given == 1),
            "the data has {}, but {} has {count}",
            self::count(given, "element"),
            ty.show(cx)
        );
        let repeats = given > 1 && data[size..] == data[..data.len() - size];
        let data = if repeats { Buffer::from_bytes(&data[..size]) } else { data };
        Ok(Dense { ty, count, width, parts, data })
    }

    /// Builds the data from the bits of each number. A complex element takes two.
    pub fn from_bits(cx: &Context, ty: Type, numbers: impl ExactSizeIterator<Item = Int>) -> Result<Dense> {
        let element = ty.element(cx);
        let width = element.as_complex(cx).unwrap_or(element).width(cx).unwrap_or(8);
        let mut data = BufferMut::zeroed(numbers.len() * lane_bytes(width));
        for (lane, number) in data.chunks_exact_mut(lane_bytes(width)).zip(numbers) {
            number.sext_or_trunc(width).write_le_bytes(lane);
        }
        Dense::new(cx, ty, data.freeze())
    }

    /// The contents of a dense array, as a tensor of rank 1.
    pub fn of_array(cx: &Context, element: Type, data: &Buffer) -> Option<Dense> {
        let length = data.len() / element_bytes(cx, element)?;
        Dense::new(cx, cx.tensor_type(&[length as i64], element), data.clone()).ok()
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements that the type has.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn data(&self) -> &Buffer {
        &self.data
    }

    pub fn element_bytes(&self) -> usize {
        lane_bytes(self.width) * usize::from(self.parts)
    }

    /// The number of elements in the buffer: 1 for a splat.
    pub fn stored(&self) -> usize {
        self.data.len() / self.element_bytes()
    }

    pub fn is_splat(&self) -> bool {
        self.data.len() == self.element_bytes()
    }

    /// The bytes of an element. `index` is below [`Dense::count`].
    pub fn bytes_at(&self, index: u64) -> &[u8] {
        let size = self.element_bytes();
        &self.data[if self.is_splat() { 0 } else { index as usize * size }..][..size]
    }

    /// The bits of an element, or of its real part.
    pub fn int_at(&self, index: u64) -> Int {
        self.part_at(index, 0)
    }

    /// The bits of the real (0) or imaginary (1) part of an element.
    pub fn part_at(&self, index: u64, part: usize) -> Int {
        let size = lane_bytes(self.width);
        Int::from_le_bytes(self.width, &self.bytes_at(index)[part * size..][..size])
    }

    pub fn float_at(&self, cx: &Context, index: u64) -> Option<Float> {
        Some(Float::from_bits(self.ty.element(cx).as_float(cx)?, self.int_at(index).to_u128()?))
    }

    /// An element as an integer or float attribute; a complex one is an array of two.
    pub fn element_attr(&self, cx: &Context, index: u64) -> Attr {
        let element = self.ty.element(cx);
        match element.as_complex(cx) {
            Some(part) => cx.array_attr([0, 1].map(|which| cx.attr_from_bits(part, self.part_at(index, which)))),
            None => cx.attr_from_bits(element, self.int_at(index)),
        }
    }

    /// Every element, unless they are not integers, one does not fit, or a splat is too large to write out.
    pub fn to_i64s(&self, cx: &Context) -> Option<Vec<i64>> {
        let element = self.ty.element(cx);
        if !element.is_int_or_index(cx) || self.count > cx.limits.folded_elements {
            return None;
        }
        let unsigned = element == Type::I1 || element.is_unsigned(cx);
        let value = |bits: Int| if unsigned { bits.to_u64()?.try_into().ok() } else { bits.to_i64() };
        (0..self.count).map(|index| value(self.int_at(index))).collect()
    }

    /// The same elements under a type with the same element type, which must have as many unless this is a splat.
    pub fn reshaped(&self, cx: &Context, ty: Type) -> Option<Attr> {
        let same_element = ty.element(cx) == self.ty.element(cx);
        let dense = Dense::new(cx, ty, self.data.clone()).ok().filter(|_| same_element)?;
        Some(dense.intern(cx))
    }

    /// A constant of type `ty` whose elements are picked from this one by index.
    pub fn gather(&self, cx: &Context, ty: Type, mut source_of: impl FnMut(u64) -> u64) -> Option<Attr> {
        if self.is_splat() {
            return self.reshaped(cx, ty);
        }
        let count = ty.element_count(cx).filter(|&count| count <= cx.limits.folded_elements)?;
        let mut data = BufferMut::zeroed((count as usize).checked_mul(self.element_bytes())?);
        for (index, element) in data.chunks_exact_mut(self.element_bytes()).enumerate() {
            let source = Some(source_of(index as u64)).filter(|&source| source < self.count)?;
            element.copy_from_slice(self.bytes_at(source));
        }
        Some(Dense::new(cx, ty, data.freeze()).ok()?.intern(cx))
    }

    pub fn intern(self, cx: &Context) -> Attr {
        cx.attr(AttrKind::Dense(self))
    }
}

impl Context {
    /// The integer or float of type `ty` that has these bits.
    pub fn attr_from_bits(&self, ty: Type, bits: Int) -> Attr {
        match ty.as_float(self) {
            Some(format) => self.attr(AttrKind::Float(ty, Float::from_bits(format, bits.to_u128().unwrap_or(0)))),
            None => self.wide_int_attr(ty, &bits),
        }
    }

    /// Dense data from one scalar attribute for each element, or from one for all. A complex one is an array of two.
    pub fn dense_attr(&self, ty: Type, elements: &[Attr]) -> Result<Attr> {
        let element = ty.element(self);
        let part = element.as_complex(self);
        let mut numbers = Vec::with_capacity(elements.len());
        for attr in elements {
            let scalars = match part {
                Some(_) => attr.as_array(self).filter(|pair| pair.len() == 2),
                None => Some(std::slice::from_ref(attr)),
            };
            let fits = |scalars: &&[Attr]| scalars.iter().all(|s| s.ty(self) == Some(part.unwrap_or(element)));
            let misfit = || error!("{} is not an element of {}", attr.show(self), ty.show(self));
            for scalar in scalars.filter(fits).ok_or_else(misfit)? {
                numbers.push(scalar.bits(self).ok_or_else(misfit)?);
            }
        }
        Ok(Dense::from_bits(self, ty, numbers.into_iter())?.intern(self))
    }

    /// Dense integers of a shaped type, each wrapped to the element's width.
    pub fn dense_ints_attr(&self, ty: Type, values: &[i64]) -> Result<Attr> {
        ensure!(ty.element(self).is_int_or_index(self), "{} does not hold integers", ty.show(self));
        Ok(Dense::from_bits(self, ty, values.iter().map(|&value| Int::from_i64(64, value)))?.intern(self))
    }
}

impl Attr {
    /// The bits of an integer or float.
    pub fn bits(self, cx: &Context) -> Option<Int> {
        match self.kind(cx) {
            AttrKind::Int(_, value) => Some(value.clone()),
            AttrKind::Float(_, value) => Some(Int::from_le_bytes(value.format().width(), &value.bits().to_le_bytes())),
            _ => None,
        }
    }

    /// The key and the type of a resource whose data was elided or is not in the file.
    pub fn missing_resource(self, cx: &Context) -> Option<(Name, Type)> {
        let AttrKind::Resource { ty, key } = *self.kind(cx) else { return None };
        cx.blob(key).is_none().then_some((key, ty))
    }

    /// The numbers of a dense, sparse or resource attribute, or why they cannot be had.
    pub fn to_dense(self, cx: &Context) -> Result<Dense> {
        match *self.kind(cx) {
            AttrKind::Dense(ref dense) => Ok(dense.clone()),
            AttrKind::Resource { ty, key } => match cx.blob(key) {
                Some(blob) => Dense::new(cx, ty, blob.data),
                None if key.as_str(cx) == "__elided__" => bail!("its data was elided when the IR was printed"),
                None => bail!("the file has no data for the resource '{}'", key.as_str(cx)),
            },
            AttrKind::Sparse { ty, indices, values } => scatter(cx, ty, indices, &values.to_dense(cx)?),
            _ => bail!("{} does not hold numbers", self.show(cx)),
        }
    }
}

/// Writes out a sparse attribute, whose indices the parser checked.
fn scatter(cx: &Context, ty: Type, indices: Attr, values: &Dense) -> Result<Dense> {
    let (shape, size) = (ty.shape(cx).unwrap_or_default(), values.element_bytes());
    let limit = cx.limits.folded_elements;
    let (Some(count), Some(indices)) = (ty.element_count(cx).filter(|&n| n <= limit), indices.to_i64s(cx)) else {
        bail!("written out, {} passes the limit of {limit} elements", ty.show(cx))
    };
    let mut data = BufferMut::zeroed(count as usize * size);
    // In reverse, because the first of two entries for one position counts.
    for entry in (0..values.count()).rev() {
        let position = indices.iter().skip(entry as usize * shape.len()).zip(shape);
        let offset = position.fold(0, |offset, (index, extent)| offset * extent + index);
        data[offset as usize * size..][..size].copy_from_slice(values.bytes_at(entry));
    }
    Dense::new(cx, ty, data.freeze())
}
