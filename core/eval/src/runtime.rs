//! The printing functions that programs for `mlir-runner` declare and call.

use irpad_exec::{Builder, Context, Elem, Reg, Result, Scalar, Sign, Tensor, Ty, Value, View, ensure, fault};
use irpad_numeric::Float;

/// A float as C's `%g` writes it.
pub fn general_float(value: &Float) -> String {
    let (sign, size) = (if value.is_negative() { "-" } else { "" }, value.to_f64().abs());
    if !size.is_finite() {
        return format!("{sign}{}", if size.is_nan() { "nan" } else { "inf" });
    }
    let trimmed = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
    };
    let scientific = format!("{size:.5e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().unwrap_or_default() {
        exponent @ -4..6 => format!("{sign}{}", trimmed(&format!("{size:.*}", (5 - exponent) as usize))),
        exponent => format!("{sign}{}e{exponent:+03}", trimmed(digits)),
    }
}

/// A number as `mlir-runner` prints it.
pub fn number_text(value: &Scalar, sign: Sign) -> String {
    match value {
        Scalar::Int(value) => value.to_decimal(sign.is_signed()),
        Scalar::Float(value) => general_float(value),
        Scalar::Complex(re, im) => format!("({},{})", general_float(re), general_float(im)),
    }
}

/// Writes a call to the function `name`, if there is one with such arguments and results.
pub(crate) fn call(b: &mut Builder, name: &str, args: &[Reg], results: &[Ty]) -> Option<Vec<Reg>> {
    let name = name.trim_start_matches("_mlir_ciface_");
    let fixed = [("printOpen", "( "), ("printClose", " )"), ("printComma", ", "), ("printNewline", "\n")];
    match (name, args, results) {
        // A clock that moved would make results differ from run to run.
        ("rtclock" | "nanoTime", [], &[Ty::Scalar(elem)]) => return Some(vec![b.int(elem, 0)]),
        ("printFlops", [_], []) => {}
        ("printI64" | "printU64" | "printF16" | "printBF16" | "printF32" | "printF64", [_], []) => {
            let sign = if name == "printU64" { Sign::Unsigned } else { Sign::Signed };
            b.effect(args, move |cx, args| cx.print(&number_text(&args[0].as_tensor()?.get(0)?, sign)));
        }
        (_, [], []) => {
            let (_, text) = fixed.into_iter().find(|entry| entry.0 == name)?;
            b.effect(args, move |cx, _| cx.print(text));
        }
        (_, [_], []) => {
            let kind = name.strip_prefix("printMemref")?;
            let heading = if kind.starts_with(|c: char| c.is_ascii_digit()) { "Memref" } else { "Unranked Memref" };
            let with_data = !kind.starts_with("Shape");
            b.effect(args, move |cx, args| print_memref(cx, heading, &args[0], with_data));
        }
        (_, [_, _], [Ty::Scalar(Elem::I64)]) if name.starts_with("verifyMemRef") => {
            return Some(vec![b.compute(args, results[0], |cx, args| count_differences(cx, &args[0], &args[1]))]);
        }
        _ => return None,
    }
    Some(Vec::new())
}

fn contents(cx: &Context, value: &Value) -> Result<(Tensor, View)> {
    Ok(match value {
        Value::Memory(memory) => (memory.read(cx)?, memory.view().clone()),
        other => (other.as_tensor()?.clone(), other.as_tensor()?.view()),
    })
}

fn print_memref(cx: &Context, heading: &str, value: &Value, with_data: bool) -> Result<()> {
    let (tensor, view) = contents(cx, value)?;
    let (rank, offset, sizes, strides) = (tensor.rank(), view.offset(), view.shape(), view.strides());
    cx.print(&format!(
        "{heading} base@ = 0x0 rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}"
    ))?;
    if !with_data {
        return cx.print("\n");
    }
    let depth = if tensor.is_empty() { 1 } else { rank.max(1) };
    cx.print(&format!(" data = \n{}", "[".repeat(depth)))?;
    let steps = tensor.view();
    for position in 0..tensor.len() {
        cx.charge(32)?;
        if position > 0 {
            // How many lists end before this element.
            let ended = steps.strides()[..rank - 1].iter().filter(|&&step| position % step as usize == 0).count();
            cx.print(&match ended {
                0 => format!(", {}", " ".repeat(rank)),
                _ => format!("{}, \n{}{}", "]".repeat(ended), " ".repeat(rank - ended), "[".repeat(ended)),
            })?;
        }
        cx.print(&match tensor.get(position) {
            Ok(Scalar::Int(byte)) if byte.width() == 8 => char::from(byte.low_u64() as u8).into(),
            Ok(number) => number_text(&number, Sign::Signed),
            Err(_) => tensor.element_text(position, Sign::Signed),
        })?;
    }
    cx.print(&format!("{}\n", "]".repeat(depth)))
}

/// How many elements differ; floats, by more than one part in a million.
fn count_differences(cx: &Context, actual: &Value, expected: &Value) -> Result<Tensor> {
    let ((actual, _), (expected, _)) = (contents(cx, actual)?, contents(cx, expected)?);
    ensure!(
        actual.shape() == expected.shape(),
        "cannot compare the shapes {:?} and {:?}",
        actual.shape(),
        expected.shape()
    );
    cx.charge_each(actual.len(), 16)?;
    let near = |a: &Float, b: &Float| (a.to_f64() - b.to_f64()).abs() <= 1e-6 * b.to_f64().abs();
    let mut differences = 0i64;
    for position in 0..actual.len() {
        differences += i64::from(!match (actual.get(position)?, expected.get(position)?) {
            (Scalar::Int(a), Scalar::Int(b)) => a == b,
            (Scalar::Float(a), Scalar::Float(b)) => near(&a, &b),
            (Scalar::Complex(a, b), Scalar::Complex(c, d)) => near(&a, &c) && near(&b, &d),
            _ => return Err(fault!("cannot compare elements of {} and {}", actual.elem(), expected.elem())),
        });
    }
    Ok(differences.into())
}
