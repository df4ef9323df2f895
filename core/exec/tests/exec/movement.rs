use irpad_exec::kernels::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

#[test]
fn views_transpose_and_reverse() {
    let mut draw = Draw::new(1);
    for _ in 0..80 {
        let (elem, rank) = (draw.elem(), draw.range(2, 3));
        let shape = draw.shape(rank, if rank == 2 { &[1, 16, 37, 70] } else { &[0, 1, 2, 18] });
        let (input, order, flipped) = (draw.tensor(elem, &shape), draw.permutation(rank), draw.range(0, 1));
        let view = input.view().reverse(&[0][..flipped]).unwrap().transpose(&order).unwrap();
        assert_elements(&input.read(&draw.cx, &view).unwrap(), view.shape(), |i| {
            let mut source = shape.clone();
            order.iter().zip(i).for_each(|(&axis, &at)| source[axis] = at);
            source[0] = if flipped == 1 { shape[0] - 1 - source[0] } else { source[0] };
            at(&input, source)
        });
    }
}

#[test]
fn pad_places_each_element() {
    let mut draw = Draw::new(2);
    for _ in 0..200 {
        let (elem, shape) = (draw.elem(), draw.shape(2, &[0, 1, 4, 18]));
        let (input, value) = (draw.tensor(elem, &shape), draw.tensor(elem, &[]));
        let padding = [(); 2].map(|()| Padding {
            low: draw.signed(-2, 3),
            high: draw.signed(-2, 3),
            interior: draw.pick(&[0, 0, 2]),
        });
        let extents = [0, 1].map(|at| {
            let (Padding { low, high, interior }, extent) = (padding[at], shape[at] as i64);
            low + high + extent + (extent - 1).max(0) * interior
        });
        let (Ok(result), Ok(padded)) = (pad(&draw.cx, &input, &value, &padding), to_shape(&extents)) else {
            assert!(extents.iter().any(|&extent| extent < 0));
            continue;
        };
        assert_elements(&result, &padded, |i| {
            let source = |at: usize| {
                (0..shape[at]).find(|&k| padding[at].low + k as i64 * (padding[at].interior + 1) == i[at] as i64)
            };
            source(0).zip(source(1)).map_or(value.get(0).unwrap(), |(y, x)| at(&input, [y, x]))
        });
    }
}

#[test]
fn moving_keeps_undefined_elements() {
    let cx = Context::default();
    let parts =
        [iota(&cx, Elem::I8, &[2, 2], 1).unwrap(), Tensor::blank(Elem::I8, State::Unwritten).splat(&[2, 1]).unwrap()];
    let joined = concat(&cx, &parts, 1).unwrap();
    assert_eq!(joined.to_string(), "[0, 1, unwritten, 0, 1, unwritten] : 2x3xi8");
    assert_eq!(joined.take(&cx, &[5, 1], &[2]).unwrap().to_string(), "[unwritten, 1] : 2xi8");
    assert_eq!(elementwise(&cx, Prim::Neg, &[&joined]).unwrap_err().kind, FaultKind::Undefined);
}

#[test]
fn bitcast_regroups_bits() {
    let cx = Context::default();
    let nibbles = bitcast(&cx, &0x4321u16.into(), Elem::Int(4), &[4]).unwrap();
    assert_eq!(nibbles.to_string(), "[1, 2, 3, 4] : 4xi4");
    assert_eq!(bitcast(&cx, &nibbles, Elem::I8, &[2]).unwrap().bytes(), [0x21, 0x43]);
}

#[test]
fn gather_clamps_and_scatter_drops() {
    let mut draw = Draw::new(3);
    for _ in 0..100 {
        // For each of 2 batches, 3 windows of `len` rows and `width` columns.
        let (elem, len, width) = (draw.elem(), draw.range(1, 3), draw.pick(&[1, 5, 20]));
        let operand = draw.tensor(elem, &[2, 4, width]);
        let starts: Vec<_> = (0..6).map(|_| draw.signed(-2, 5)).collect();
        let rows = Tensor::from_lanes(&[3, 2], &starts).unwrap();
        let mut dims = IndexDims {
            window: [0, 3][..].into(),
            collapsed: Dims::new(),
            operand_batch: [0][..].into(),
            indices_batch: [1][..].into(),
            index_map: [1][..].into(),
            index_vector: 2,
            sign: Sign::Signed,
            bounds: Bounds::Lenient,
        };
        let windows = gather(&draw.cx, &operand, &rows, &[1, len, width], &dims).unwrap();
        assert_elements(&windows, &[len, 3, 2, width], |i| {
            at(&operand, [i[2], starts[2 * i[1] + i[2]].clamp(0, 4 - len as i64) as usize + i[0], i[3]])
        });
        let add = |dims: &IndexDims| {
            scatter(
                &draw.cx,
                vec![operand.clone()],
                &rows,
                std::slice::from_ref(&windows),
                dims,
                Combiner::Prim(Prim::Add),
            )
        };
        assert_elements(&add(&dims).unwrap()[0], operand.shape(), |i| {
            let hits = indices(&[3, len]).into_iter().filter(|k| starts[2 * k[0] + i[0]] + k[1] as i64 == i[1] as i64);
            hits.fold(at(&operand, i.to_vec()), |sum, k| {
                Prim::Add.apply(&[sum, at(&windows, [k[1], k[0], i[0], i[2]])]).unwrap()
            })
        });
        dims.bounds = Bounds::Checked;
        assert_eq!(add(&dims).is_ok(), starts.iter().all(|start| (0..=4 - len as i64).contains(start)));
    }
}

#[test]
fn sort_is_stable() {
    let mut draw = Draw::new(4);
    let less = Prim::Compare(Relation::LT, Sign::Signed);
    let function = closure(&draw.cx, &[Elem::I32; 4], |b, args| Ok(vec![b.prim(less, &args[..2])?]));
    for len in [0, 1, 2, 13, 64] {
        let inputs = [draw.tensor(Elem::I32, &[len, 2]), iota(&draw.cx, Elem::I32, &[len, 2], 0).unwrap()];
        for sorted in
            [sort(&draw.cx, &inputs, 0, function.as_function().unwrap()), sort_by_key(&draw.cx, &inputs, 0, less)]
        {
            assert_elements(&sorted.unwrap()[1], &[len, 2], |i| {
                let mut order: Vec<_> = (0..len).collect();
                order.sort_by_key(|row| inputs[0].lanes::<i32>().unwrap()[2 * row + i[1]]);
                Scalar::from_i64(Elem::I32, order[i[0]] as i64)
            });
        }
    }
}
