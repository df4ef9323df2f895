//! NumPy's `.npy` files.

use irpad_numeric::{Buffer, FloatFormat};

use crate::{Context, Dims, Elem, Prim, Result, Sign, Tensor, element_count, ensure, fault, kernels};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's types, each family from narrow to wide.
const TYPES: [(&str, Elem, Sign); 14] = [
    ("b1", Elem::BOOL, Sign::Unsigned),
    ("i1", Elem::I8, Sign::Signed),
    ("i2", Elem::I16, Sign::Signed),
    ("i4", Elem::I32, Sign::Signed),
    ("i8", Elem::I64, Sign::Signed),
    ("u1", Elem::I8, Sign::Unsigned),
    ("u2", Elem::I16, Sign::Unsigned),
    ("u4", Elem::I32, Sign::Unsigned),
    ("u8", Elem::I64, Sign::Unsigned),
    ("f2", Elem::F16, Sign::Signed),
    ("f4", Elem::F32, Sign::Signed),
    ("f8", Elem::F64, Sign::Signed),
    ("c8", Elem::Complex(FloatFormat::F32), Sign::Signed),
    ("c16", Elem::Complex(FloatFormat::F64), Sign::Signed),
];

/// The type in which a file holds `elem`: itself if NumPy has it, else a wider one, else the widest.
pub fn stored_type(elem: Elem) -> Elem {
    let real = |format: FloatFormat| if format.width() <= 32 { FloatFormat::F32 } else { FloatFormat::F64 };
    match elem {
        Elem::BOOL | Elem::F16 => elem,
        Elem::Int(width) => Elem::Int(width.clamp(8, 64).next_power_of_two()),
        Elem::Float(format) => Elem::Float(real(format)),
        Elem::Complex(format) => Elem::Complex(real(format)),
    }
}

/// The file of a tensor, in its [`stored_type`]. Poison and unwritten elements become zero.
pub fn write(cx: &Context, tensor: &Tensor, sign: Sign) -> Result<Vec<u8>> {
    let elem = stored_type(tensor.elem());
    let tensor = kernels::elementwise(cx, Prim::Convert(sign, elem), &[&tensor.zero_undefined(cx)?])?.dense(cx)?;
    let named = TYPES.iter().filter(|entry| entry.1 == elem).min_by_key(|entry| entry.2 != sign);
    let name = named.map_or("", |entry| entry.0);
    let order = if elem.bytes() == 1 { '|' } else { '<' };
    let shape: String = tensor.shape().iter().map(|extent| format!("{extent},")).collect();
    let mut header = format!("{{'descr': '{order}{name}', 'fortran_order': False, 'shape': ({shape}), }}");
    header += &" ".repeat(63 - (MAGIC.len() + 4 + header.len()) % 64);
    header.push('\n');
    let length =
        u16::try_from(header.len()).map_err(|_| fault!(Limit, "rank {} is too high for a file", tensor.rank()))?;
    Ok([MAGIC, &[1, 0], &length.to_le_bytes(), header.as_bytes(), tensor.bytes()].concat())
}

/// The tensor in a file, and how to read its integers.
pub fn read(cx: &Context, file: &[u8]) -> Result<(Tensor, Sign)> {
    let malformed = || fault!("this is not a well-formed .npy file");
    let (header, data) = split(file).ok_or_else(malformed)?;
    let field = |key: &str, open: char, close: char| {
        let value = header.split_once(key)?.1.split_once(':')?.1;
        Some(value.split_once(open)?.1.split_once(close)?.0)
    };
    let descr = field("descr", '\'', '\'').ok_or_else(malformed)?;
    let &(_, elem, sign) = (TYPES.iter().find(|entry| entry.0 == descr.trim_start_matches(['<', '>', '|', '='])))
        .ok_or_else(|| fault!("the file holds '{descr}', which is not a boolean, integer, float or complex type"))?;
    let extents =
        field("shape", '(', ')').ok_or_else(malformed)?.split(',').map(str::trim).filter(|text| !text.is_empty());
    let mut shape = extents.map(|text| text.parse().ok()).collect::<Option<Dims>>().ok_or_else(malformed)?;
    let expected = cx.reserve(element_count(&shape)?, elem.bytes())?;
    ensure!(data.len() == expected, "the file has {} bytes of data, but its header promises {expected}", data.len());

    let mut buffer = Buffer::from_bytes(data);
    let bytes = buffer.get_mut().unwrap_or_default();
    if elem == Elem::BOOL {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    } else if descr.starts_with('>') {
        let part = if matches!(elem, Elem::Complex(_)) { elem.bytes() / 2 } else { elem.bytes() };
        bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
    }
    if !header.contains("True") {
        return Ok((Tensor::from_buffer(elem, &shape, buffer)?, sign));
    }
    shape.reverse();
    let columns = Tensor::from_buffer(elem, &shape, buffer)?;
    Ok((columns.read(cx, &columns.view().transpose(&(0..shape.len()).rev().collect::<Dims>())?)?, sign))
}

/// The header and the data.
fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *file.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}
