//! Seeded property tests. Each fast path is compared with a plain definition, natively and on wasm.

mod contractions;
mod files;
mod movement;
mod nonsense;
mod primitives;
mod programs;
mod reductions;

use std::rc::Rc;

use irpad_exec::*;

/// Random shapes and tensors.
struct Draw {
    random: Random,
    cx: Context,
}

const ELEMS: [Elem; 14] = [
    Elem::F32,
    Elem::F64,
    Elem::F16,
    Elem::BF16,
    Elem::BOOL,
    Elem::I8,
    Elem::I16,
    Elem::I32,
    Elem::I64,
    Elem::Int(5),
    Elem::Int(100),
    Elem::Float(FloatFormat::F8E4M3FN),
    Elem::Complex(FloatFormat::F32),
    Elem::Complex(FloatFormat::F64),
];

impl Draw {
    fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), cx: Context::default() }
    }

    fn range(&mut self, low: usize, high: usize) -> usize {
        low + self.random.below((high - low + 1) as u64) as usize
    }

    fn signed(&mut self, low: i64, high: i64) -> i64 {
        low + self.range(0, (high - low) as usize) as i64
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.range(0, items.len() - 1)]
    }

    /// Half of the time, `f32`.
    fn elem(&mut self) -> Elem {
        let any = self.pick(&ELEMS);
        self.pick(&[any, Elem::F32])
    }

    fn shape(&mut self, rank: usize, extents: &[usize]) -> Dims {
        (0..rank).map(|_| self.pick(extents)).collect()
    }

    fn permutation(&mut self, len: usize) -> Dims {
        let mut items: Dims = (0..len).collect();
        (1..len).for_each(|at| items.swap(at, self.range(0, at)));
        items
    }

    fn tensor(&mut self, elem: Elem, shape: &[usize]) -> Tensor {
        seeded(&self.cx, elem, shape, self.random.next_u64() as u32, 0).unwrap()
    }
}

fn scalars(tensor: &Tensor) -> Vec<Scalar> {
    (0..tensor.len()).map(|at| tensor.get(at).unwrap()).collect()
}

fn at(tensor: &Tensor, index: impl IntoIterator<Item = usize>) -> Scalar {
    let index: Indices = index.into_iter().map(|at| at as i64).collect();
    tensor.get(tensor.view().position(&index).unwrap()).unwrap()
}

fn indices(shape: &[usize]) -> Vec<Dims> {
    let mut all = Vec::new();
    for_each_index(shape, |index| {
        all.push(index.into());
        Ok(())
    })
    .unwrap();
    all
}

/// Checks every element of `actual` against its definition.
#[track_caller]
fn assert_elements(actual: &Tensor, shape: &[usize], expected: impl Fn(&[usize]) -> Scalar) {
    assert_eq!(actual.shape(), shape);
    for (index, actual) in indices(shape).iter().zip(scalars(actual)) {
        assert_eq!(actual, expected(index), "at {index:?} of {shape:?}");
    }
}

fn run(cx: &Context, body: Builder, args: &[Tensor]) -> Result<Vec<Tensor>> {
    let mut program = Program::default();
    let main = program.add(body);
    Value::take_tensors(&mut Rc::new(program).call(cx, main, args.iter().cloned().map(Value::from))?)
}

/// A function of scalars, as a value.
fn closure(cx: &Context, params: &[Elem], body: impl FnOnce(&mut Builder, &[Reg]) -> Result<Vec<Reg>>) -> Value {
    let (mut program, mut inner, mut outer) = (Program::default(), Builder::new(), Builder::new());
    let params: Vec<_> = params.iter().map(|&elem| inner.param(Ty::Scalar(elem))).collect();
    let results = body(&mut inner, &params).unwrap();
    inner.ret(&results);
    let function = outer.closure(program.add(inner), &[]);
    outer.ret(&[function]);
    let main = program.add(outer);
    Rc::new(program).call(cx, main, []).unwrap().remove(0)
}
