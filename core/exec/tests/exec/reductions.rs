use irpad_exec::kernels::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

fn fold(prim: Prim, init: &Tensor, elements: impl Iterator<Item = Scalar>) -> Scalar {
    elements.fold(init.get(0).unwrap(), |total, element| prim.apply(&[total, element]).unwrap())
}

#[test]
fn reduce_takes_elements_in_index_order() {
    let mut draw = Draw::new(1);
    for _ in 0..200 {
        let (elem, prim) = (draw.elem(), draw.pick(&[Prim::Add, Prim::Sub, Prim::Max(Sign::Signed), Prim::Mul]));
        let rank = draw.range(1, 3);
        let shape = draw.shape(rank, [&[0, 1, 40, 1100][..], &[1, 3, 70], &[0, 1, 2, 9]][rank - 1]);
        let axes = Dims::from_slice(&draw.permutation(rank)[..draw.range(0, rank)]);
        let kept = other_axes(rank, &axes).unwrap();
        let (input, init) = ([draw.tensor(elem, &shape)], [draw.tensor(elem, &[])]);
        // A second statement keeps the function from being recognised.
        let function = closure(&draw.cx, &[elem; 2], |b, args| {
            let result = b.prim(prim, args)?;
            Ok(vec![b.prim(Prim::Bitcast(elem), &[result])?])
        });
        let combiner = draw.pick(&[Combiner::Prim(prim), function.as_function().unwrap().into()]);
        let result = &reduce(&draw.cx, &input, &init, &axes, combiner, Order::Index).unwrap()[0];
        let all = indices(&shape);
        assert_elements(result, &kept.iter().map(|&axis| shape[axis]).collect::<Dims>(), |i| {
            let members = all.iter().filter(|index| kept.iter().map(|&axis| &index[axis]).eq(i));
            fold(prim, &init[0], members.map(|index| at(&input[0], index.clone())))
        });
    }
}

#[test]
fn sums_in_any_order_are_close_and_the_same_everywhere() {
    let (mut draw, mut digest) = (Draw::new(2), 0u32);
    for shape in [[3, 129], [2, 1024], [1, 5000], [9, 300]] {
        let input = [draw.tensor(Elem::F32, &shape)];
        let sums = reduce(&draw.cx, &input, &[0f32.into()], &[1], Combiner::Prim(Prim::Add), Order::Any).unwrap();
        for (&sum, row) in sums[0].lanes::<f32>().unwrap().iter().zip(input[0].lanes::<f32>().unwrap().chunks(shape[1]))
        {
            assert!((f64::from(sum) - row.iter().map(|&x| f64::from(x)).sum::<f64>()).abs() < 2e-5);
            digest = digest.wrapping_mul(31).wrapping_add(sum.to_bits());
        }
    }
    assert_eq!(digest, 735_936_276);
}

#[test]
fn reduce_window_is_the_plain_loops() {
    let mut draw = Draw::new(3);
    for _ in 0..60 {
        let (elem, shape) = (draw.elem(), draw.shape(2, &[1, 4, 11]));
        let (input, init) = ([draw.tensor(elem, &shape)], [draw.tensor(elem, &[])]);
        let window = [(); 2].map(|()| WindowAxis {
            size: draw.range(1, 3),
            stride: draw.range(1, 2),
            dilation: draw.range(1, 2),
            padding: Padding { low: draw.signed(0, 2), ..Padding::default() },
        });
        let padded = pad(&draw.cx, &input[0], &init[0], &window.map(|axis| axis.padding)).unwrap();
        let counts = [0, 1].map(|at| {
            (0..padded.shape()[at].saturating_sub((window[at].size - 1) * window[at].dilation))
                .step_by(window[at].stride)
                .len()
        });
        let result = &reduce_window(&draw.cx, &input, &init, &window, Combiner::Prim(Prim::Add)).unwrap()[0];
        assert_elements(result, &counts, |i| {
            let element =
                |k: &Dims| at(&padded, [0, 1].map(|at| i[at] * window[at].stride + k[at] * window[at].dilation));
            fold(Prim::Add, &init[0], indices(&window.map(|axis| axis.size)).iter().map(element))
        });
    }
}

#[test]
fn select_and_scatter_adds_at_each_maximum() {
    let cx = Context::default();
    let keeps =
        closure(&cx, &[Elem::I32; 2], |b, args| Ok(vec![b.prim(Prim::Compare(Relation::GE, Sign::Signed), args)?]));
    let window = [WindowAxis { size: 2, padding: Padding { low: 1, ..Padding::default() }, ..WindowAxis::default() }];
    let [operand, source] = [[-1, 5, 2, 2], [1, 10, 100, 1000]].map(|lanes| Tensor::from_lanes(&[4], &lanes).unwrap());
    let result = select_and_scatter(
        &cx,
        [&operand, &source, &0.into()],
        &window,
        keeps.as_function().unwrap(),
        Combiner::Prim(Prim::Add),
    );
    assert_eq!(result.unwrap().to_string(), "[1, 110, 1000, 0] : 4xi32");
}

#[test]
fn a_cumulative_sum_takes_linear_time() {
    let mut draw = Draw::new(4);
    let (len, input) = (3000, [draw.tensor(Elem::F32, &[3000, 2])]);
    let back = WindowAxis { size: len, padding: Padding { low: 2999, ..Padding::default() }, ..WindowAxis::default() };
    let sums =
        reduce_window(&draw.cx, &input, &[0f32.into()], &[back, WindowAxis::default()], Combiner::Prim(Prim::Add));
    let mut totals = [0.0; 2];
    for (at, (x, &sum)) in
        input[0].lanes::<f32>().unwrap().iter().zip(sums.unwrap()[0].lanes::<f32>().unwrap()).enumerate()
    {
        totals[at % 2] += x;
        assert_eq!(sum, totals[at % 2]);
    }
    assert!(draw.cx.steps_taken() < 20 * len as u64);
}
