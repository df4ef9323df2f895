//! Inputs that are written out: `3`, `[[1.5, nan], [0, -1e3]]`, `[true, false]`, `(1, 2)`.

use irpad_eval::exec::{self, Dims, Elem, Scalar, Tensor};
use irpad_ir::prelude::*;

/// The tensor that `text` stands for. Without brackets, a scalar.
pub(super) fn parse(cx: &exec::Context, text: &str, elem: Elem) -> Result<Tensor> {
    let malformed = || error!("the literal is not a number, or lists of numbers nested evenly");
    // The lengths of the lists that are open, and for each depth, that of those which were closed.
    let (mut open, mut shape) = (Vec::<usize>::new(), Vec::<Option<usize>>::new());
    let (mut elements, mut rest) = (Vec::new(), text.trim());
    loop {
        while let Some(inside) = rest.strip_prefix('[') {
            open.push(0);
            shape.resize(shape.len().max(open.len()), None);
            rest = inside.trim_start();
        }
        if !rest.starts_with(']') || open.last() != Some(&0) {
            let end = if rest.starts_with('(') { rest.find(')').map(|at| at + 1) } else { rest.find([',', ']']) };
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            elements.push((open.len(), scalar(word.trim(), elem)?));
            open.last_mut().into_iter().for_each(|len| *len += 1);
            rest = after.trim_start();
        }
        while let Some(after) = rest.strip_prefix(']') {
            let len = open.pop().ok_or_else(malformed)?;
            (*shape[open.len()].get_or_insert(len) == len).then_some(()).ok_or_else(malformed)?;
            open.last_mut().into_iter().for_each(|len| *len += 1);
            rest = after.trim_start();
        }
        if open.is_empty() {
            break;
        }
        rest = rest.strip_prefix(',').ok_or_else(malformed)?.trim_start();
    }
    let shape: Dims = shape.into_iter().flatten().collect();
    if !rest.is_empty() || elements.iter().any(|element| element.0 != shape.len()) {
        return Err(malformed());
    }
    Ok(Tensor::from_fn(cx, elem, &shape, |position| Ok(elements[position].1.clone().into()))?)
}

fn scalar(word: &str, elem: Elem) -> Result<Scalar> {
    let float = |format, word: &str| word.trim().parse().ok().map(|value| Float::from_f64(format, value));
    let value = match elem {
        Elem::Int(width) => integer(word, width).map(Scalar::Int),
        Elem::Float(format) => float(format, word).map(Scalar::Float),
        Elem::Complex(format) => {
            let pair = word.strip_prefix('(').and_then(|word| word.strip_suffix(')')?.split_once(','));
            let (re, im) = pair.unwrap_or((word, "0"));
            float(format, re).zip(float(format, im)).map(|(re, im)| Scalar::Complex(re, im))
        }
    };
    value.ok_or_else(|| error!("'{word}' is not a value of {elem}"))
}

/// A number that fits `width` bits, signed or not.
fn integer(word: &str, width: u32) -> Option<Int> {
    if let (1, Ok(truth)) = (width, word.parse()) {
        return Some(Int::from_bool(truth));
    }
    let digits = word.strip_prefix('-').unwrap_or(word);
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    let size = (digits.len() <= width as usize + 20).then(|| Int::parse(digits, radix))??;
    let bits = (size.active_bits() <= width).then(|| size.zext_or_trunc(width))?;
    if word.starts_with('-') {
        Some(bits.neg()).filter(|bits| bits.is_negative() || bits.is_zero())
    } else {
        Some(bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, elem: Elem) -> Option<String> {
        parse(&exec::Context::default(), text, elem).ok().map(|tensor| tensor.to_string())
    }

    #[test]
    fn brackets_give_the_shape() {
        assert_eq!(read(" 3 ", Elem::F32).unwrap(), "3.0 : f32");
        assert_eq!(read("[[255, -1], [0x10, 4]]", Elem::I8).unwrap(), "[-1, -1, 16, 4] : 2x2xi8");
        assert_eq!(read("[[], []]", Elem::BOOL).unwrap(), "[] : 2x0xi1");
        assert_eq!(
            read("[(1, nan), 2]", Elem::Complex(FloatFormat::F32)).unwrap(),
            "[(1.0,nan), (2.0,0.0)] : 2xcomplex<f32>"
        );
    }

    #[test]
    fn uneven_lists_and_numbers_that_do_not_fit_are_refused() {
        for text in
            ["", "[", "]", "[1,]", "[1, [2]]", "[[1], 2]", "[[1], [2, 3]]", "[1] 2", "[[], 1]", "1.5", "256", "-129"]
        {
            assert_eq!(read(text, Elem::I8), None, "{text}");
        }
    }
}
