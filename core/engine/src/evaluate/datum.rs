//! A value of a run, for people to look at.

use std::fmt::Write;

use irpad_eval::exec::{self, Elem, Prim, Scalar, Sign, State, Tensor, kernels};
use irpad_eval::sign_of;
use irpad_ir::prelude::*;
use irpad_protocol::{Cell, Element, Range, Statistics, Summary, Window};

const BINS: usize = 24;
const PREVIEWED: usize = 8;
/// The most elements that [`Datum::text`] writes, roughly.
const PRINTED: usize = 1000;
/// The elements that it keeps at each end of a dimension that is cut.
const EDGE: usize = 3;

/// A scalar, a vector, a tensor or the contents of a memref.
#[derive(Clone, Debug)]
pub struct Datum {
    /// With the extents that the value really has.
    pub ty: String,
    pub tensor: Tensor,
    pub sign: Sign,
}

impl Datum {
    /// The numbers in a value of type `ty`: none for a token, and for a tuple, those of each field.
    pub fn flatten(cx: &Context, run: &exec::Context, ty: Type, value: &exec::Value) -> Result<Vec<Datum>> {
        let tensor = match value {
            exec::Value::Tensor(tensor) => tensor.clone(),
            exec::Value::Memory(memory) => memory.read(run)?,
            exec::Value::Tuple(fields) => {
                let typed = irpad_eval::stored_type(cx, ty).as_tuple(cx).unwrap_or_default().iter().zip(fields.iter());
                return Ok(typed
                    .map(|(&ty, field)| Self::flatten(cx, run, ty, field))
                    .collect::<Result<Vec<_>>>()?
                    .concat());
            }
            _ => return Ok(Vec::new()),
        };
        let extents: Dims =
            tensor.shape().iter().take(ty.rank(cx).unwrap_or(usize::MAX)).map(|&extent| extent as i64).collect();
        let refined = if ty.is_shaped(cx) && ty.static_shape(cx).is_none() { ty.with_shape(cx, &extents) } else { ty };
        Ok(vec![Datum { ty: refined.show(cx), tensor, sign: sign_of(cx, ty) }])
    }

    fn element(&self, position: usize) -> String {
        self.tensor.element_text(position, self.sign)
    }

    /// The elements in nested brackets, a row to a line. A large tensor shows only its edges.
    pub fn text(&self) -> String {
        let mut text = String::new();
        if self.tensor.is_empty() {
            return "[]".into();
        }
        let shape = self.tensor.shape();
        let is_cut = self.tensor.len() > PRINTED;
        let (mut index, view, mut written) = (vec![0; shape.len()], self.tensor.view(), 0);
        let mut opened = shape.len();
        loop {
            let position = index.iter().zip(view.strides()).map(|(&at, &stride)| at * stride as usize).sum();
            let _ = write!(text, "{}{}", "[".repeat(opened), self.element(position));
            written += 1;
            let Some(axis) = (0..shape.len()).rfind(|&axis| index[axis] + 1 < shape[axis]) else { break };
            if written >= PRINTED {
                text += ", ...";
                break;
            }
            opened = shape.len() - 1 - axis;
            let gap = if opened == 0 { " ".into() } else { format!("\n{}", " ".repeat(axis + 1)) };
            let _ = write!(text, "{},{gap}", "]".repeat(opened));
            index[axis] += 1;
            index[axis + 1..].fill(0);
            if is_cut && index[axis] == EDGE && shape[axis] > 2 * EDGE {
                index[axis] = shape[axis] - EDGE;
                let _ = write!(text, "...,{gap}");
            }
        }
        text + &"]".repeat(shape.len())
    }

    /// Calls `visit` with the stored elements that are defined, as doubles, some thousands at a time. A complex number
    /// is two. A splat has one.
    fn for_each_piece(&self, mut visit: impl FnMut(&[f64])) -> exec::Result<()> {
        const PIECE: usize = 1 << 14;
        let run = exec::Context::new(exec::Limits { steps: u64::MAX, ..exec::Limits::default() });
        let wide =
            if matches!(self.tensor.elem(), Elem::Complex(_)) { Elem::Complex(FloatFormat::F64) } else { Elem::F64 };
        let flat = self.tensor.reshape(&[self.tensor.len()])?;
        for start in (0..self.stored()).step_by(PIECE) {
            let len = PIECE.min(self.stored() - start);
            let piece = if flat.is_defined() {
                flat.read(&run, &flat.view().block(&[start as i64], &[len])?)?
            } else {
                let defined: Vec<_> = (start..start + len).filter(|&at| flat.state(at) == State::Defined).collect();
                flat.take(&run, &defined, &[defined.len()])?
            };
            let piece = kernels::elementwise(&run, Prim::Convert(self.sign, wide), &[&piece])?.dense(&run)?;
            visit(bytemuck::cast_slice(piece.bytes()));
        }
        Ok(())
    }

    fn stored(&self) -> usize {
        if self.tensor.is_splat() { self.tensor.len().min(1) } else { self.tensor.len() }
    }

    /// How many elements are in a state other than defined.
    pub fn count(&self, state: State) -> u64 {
        let stored = if self.tensor.is_defined() { 0 } else { self.stored() };
        (0..stored).filter(|&at| self.tensor.state(at) == state).count() as u64 * self.weight()
    }

    /// How many elements each stored one stands for.
    fn weight(&self) -> u64 {
        if self.tensor.is_splat() { self.tensor.len() as u64 } else { 1 }
    }

    pub fn summary(&self) -> Result<Summary> {
        let (tensor, weight) = (&self.tensor, self.weight());
        let (element, parts) = match tensor.elem() {
            Elem::Int(_) => (Element::Integer, 1),
            Elem::Float(_) => (Element::Float, 1),
            Elem::Complex(_) => (Element::Complex, 2),
        };
        let (mut nan, mut infinite, mut finite) = (0, 0, 0);
        // The sum is scaled down by a power of two, so that it cannot overflow.
        const SCALE: f64 = (1u64 << 40) as f64;
        let (mut min, mut max, mut sum) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        self.for_each_piece(|piece| {
            for number in piece.chunks_exact(parts) {
                let (value, other) = (number[0], number[parts - 1]);
                if value.is_finite() && other.is_finite() {
                    (min, max) = (if value < min { value } else { min }, if value > max { value } else { max });
                    (sum, finite) = (sum + value / SCALE, finite + 1u64);
                } else {
                    *(if value.is_nan() || other.is_nan() { &mut nan } else { &mut infinite }) += weight;
                }
            }
        })?;
        let mut statistics = None;
        if finite > 0 && parts == 1 {
            let (mut histogram, scale) = (vec![0; BINS], BINS as f64 / (max / 2.0 - min / 2.0));
            self.for_each_piece(|piece| {
                for value in piece.iter().filter(|value| value.is_finite()) {
                    histogram[(((value / 2.0 - min / 2.0) * scale) as usize).min(BINS - 1)] += weight;
                }
            })?;
            statistics = Some(Statistics { min, max, mean: sum / finite as f64 * SCALE, histogram });
        }
        let mut preview: Vec<_> = (0..tensor.len().min(PREVIEWED)).map(|position| self.element(position)).collect();
        preview.extend((tensor.len() > PREVIEWED).then(|| "…".into()));
        Ok(Summary {
            ty: self.ty.clone(),
            shape: tensor.shape().iter().map(|&extent| extent as u64).collect(),
            element,
            preview: preview.join(", "),
            statistics,
            nan,
            infinite,
            poison: self.count(State::Poison),
            unwritten: self.count(State::Unwritten),
        })
    }

    /// The elements of a box, in row-major order.
    pub fn cells(&self, ranges: &[Range]) -> Result<Vec<Cell>> {
        let signed = |value: u64| value.min(i64::MAX as u64) as i64;
        let (starts, sizes, steps): (Vec<_>, Vec<_>, Vec<_>) =
            ranges.iter().map(|range| (signed(range.start), range.count as usize, signed(range.step))).collect();
        let window = self.tensor.view().slice(&starts, &sizes, &steps)?;
        let limit = Window::MAX_CELLS;
        ensure!(window.len() as u64 <= limit, "a window has at most {limit} cells, not {}", window.len());
        let number = |scalar: Scalar| match scalar {
            Scalar::Complex(..) => None,
            real => Some(Prim::Convert(self.sign, Elem::F64).apply(&[real]).ok()?.as_float()?.to_f64()),
        };
        Ok(window
            .positions()
            .map(|at| Cell { text: self.element(at), value: self.tensor.get(at).ok().and_then(number) })
            .collect())
    }

    /// A `.npy` file, with zero for what is poison or unwritten.
    pub fn to_npy(&self, run: &exec::Context) -> Result<Vec<u8>> {
        Ok(exec::npy::write(run, &self.tensor, self.sign)?)
    }
}

pub(super) fn has_nan(tensor: &Tensor) -> bool {
    if let (1, Ok(Scalar::Float(only))) = (tensor.len(), tensor.get(0)) {
        return only.is_nan();
    }
    let (datum, mut found) = (Datum { ty: String::new(), tensor: tensor.clone(), sign: Sign::Signed }, false);
    datum.for_each_piece(|piece| found |= piece.iter().any(|value| value.is_nan())).is_ok() && found
}
