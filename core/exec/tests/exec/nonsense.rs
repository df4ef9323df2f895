use irpad_exec::kernels::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

/// Operands that are mostly small and plausible, and now and then extreme.
impl Draw {
    fn any_size(&mut self) -> usize {
        let extreme = self.pick(&[0, 0, 17, 1 << 15, 1 << 30, usize::MAX / 2, usize::MAX]);
        if self.range(0, 11) == 0 { extreme } else { self.range(1, 2) }
    }

    fn any_offset(&mut self) -> i64 {
        let extreme = self.pick(&[i64::MIN, i64::MAX, 1 << 31, -(1 << 32), -1, -3]);
        if self.range(0, 9) == 0 { extreme } else { self.signed(0, 1) }
    }

    fn any_axes(&mut self, rank: usize, count: usize) -> Dims {
        let mut axes: Dims = self.permutation(rank).into_iter().take(count).collect();
        axes.extend((self.range(0, 19) == 0).then(|| self.any_size()));
        axes
    }

    fn any_tensor(&mut self, elem: Elem, rank: usize) -> Tensor {
        let shape: Dims = (0..rank).map(|_| self.any_size()).collect();
        self.any_of_shape(elem, &shape)
    }

    fn any_of_shape(&mut self, elem: Elem, shape: &[usize]) -> Tensor {
        let blank = Tensor::blank(elem, self.pick(&[State::Defined, State::Poison, State::Unwritten]));
        let is_stored = self.range(0, 4) > 0 && element_count(shape).is_ok_and(|count| count < 1000);
        let mut tensor = if is_stored { self.tensor(elem, shape) } else { blank.splat(shape).unwrap_or(blank.clone()) };
        if is_stored && !tensor.is_empty() && self.range(0, 5) == 0 {
            tensor.set(&self.cx, 0, &blank).unwrap();
        }
        tensor
    }

    fn any_window(&mut self, rank: usize) -> Vec<WindowAxis> {
        let mut axis = || {
            let padding = Padding { low: self.any_offset(), high: self.any_offset(), interior: self.any_offset() };
            WindowAxis { size: self.any_size(), stride: self.any_size(), dilation: self.any_size(), padding }
        };
        (0..rank).map(|_| axis()).collect()
    }

    fn any_index_dims(&mut self, rank: usize) -> IndexDims {
        let (collapsed, batch) = (self.range(0, rank), self.range(0, 3) / 3);
        IndexDims {
            window: self.any_axes(rank - collapsed + 1, (rank - collapsed).saturating_sub(batch)),
            collapsed: self.any_axes(rank, collapsed),
            operand_batch: self.any_axes(rank, batch),
            indices_batch: self.any_axes(1, batch),
            index_map: self.any_axes(rank, 1),
            index_vector: self.any_size(),
            sign: Sign::Signed,
            bounds: self.pick(&[Bounds::Lenient, Bounds::Checked]),
        }
    }
}

const KERNELS: usize = 13;

fn attempt(draw: &mut Draw, cx: &Context, kernel: usize, less: &Closure) -> Result<Vec<Tensor>> {
    let (elem, rank) = (draw.elem(), draw.range(0, 3));
    let (x, y, init) = (draw.any_tensor(elem, rank), draw.any_tensor(elem, rank), draw.any_tensor(elem, 0));
    let (count, window) = (draw.range(0, rank), draw.any_window(rank));
    let (axes, add) = (draw.any_axes(rank, count), draw.pick(&[Combiner::Prim(Prim::Add), Combiner::Replace]));
    let (sizes, offsets): (Dims, Indices) = window.iter().map(|axis| (axis.size, axis.padding.low)).unzip();
    let indices = draw.any_tensor(Elem::I8, 1);
    Ok(vec![match kernel {
        0 => elementwise(cx, Prim::Mul, &[&x, &y])?,
        1 => x.read(
            cx,
            &x.view().slice(&offsets, &sizes, &window.iter().map(|axis| axis.padding.high).collect::<Indices>())?,
        )?,
        2 => pad(cx, &x, &init, &window.iter().map(|axis| axis.padding).collect::<Vec<_>>())?,
        3 => concat(cx, &[x, y], count)?,
        4 => return reduce(cx, &[x], &[init], &axes, add, Order::Any),
        5 => return reduce_window(cx, &[x], &[init], &window, add),
        6 => return sort(cx, &[draw.any_tensor(Elem::F32, rank)], count, less),
        7 => gather(cx, &x, &indices, &sizes, &draw.any_index_dims(rank))?,
        8 => return scatter(cx, vec![x], &indices, &[y], &draw.any_index_dims(rank), add),
        9 => {
            fft(cx, &x, draw.pick(&[Fft::Forward, Fft::Inverse, Fft::RealForward, Fft::RealInverse]), &sizes[count..])?
        }
        10 => {
            let (batch, summed) = axes.split_at(draw.range(0, axes.len()));
            let (lhs_batch, rhs_batch, lhs_contracting) = (batch.into(), batch.into(), summed.into());
            dot_general(cx, &x, &y, &DotDims { lhs_batch, rhs_batch, lhs_contracting, rhs_contracting: summed.into() })?
        }
        11 => {
            let [input, kernel, output] = [(); 3].map(|()| draw.permutation(rank.max(2)));
            let [input, kernel, output] =
                [input, kernel, output].map(|at| ConvDims { batch: at[0], feature: at[1], spatial: at[2..].into() });
            let (window, reversed) = (draw.any_window(rank.saturating_sub(2)), draw.any_axes(1, rank / 3));
            let (feature_groups, batch_groups) = (draw.any_size(), draw.any_size());
            convolution(
                cx,
                &x,
                &y,
                &Convolution { input, kernel, output, window, reversed, feature_groups, batch_groups },
            )?
        }
        _ => {
            let [operand, source, init] = [rank, rank, 0].map(|rank| draw.any_tensor(Elem::F32, rank));
            select_and_scatter(cx, [&operand, &source, &init], &window, less, add)?
        }
    }])
}

#[test]
fn kernels_give_a_result_or_a_fault_whatever_their_operands() {
    let (mut draw, mut results) = (Draw::new(1), [0; KERNELS]);
    let less = closure(&draw.cx, &[Elem::F32; 2], |b, args| Ok(vec![b.prim(Prim::CompareTotal(Relation::LT), args)?]));
    for round in 0..30_000 {
        let cx = Context::new(Limits { steps: 20_000, memory: 1 << 20, ..Limits::default() });
        if let Ok(tensors) = attempt(&mut draw, &cx, round % KERNELS, less.as_function().unwrap()) {
            assert!(tensors.iter().all(|tensor| element_count(tensor.shape()).ok() == Some(tensor.len())));
            results[round % KERNELS] += 1;
        }
    }
    assert!(results.iter().all(|&count| count > 20), "too few operands made sense: {results:?}");
}
