use irpad_exec::kernels::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

fn sum_of_products(elem: Elem, pairs: impl Iterator<Item = [Scalar; 2]>) -> Scalar {
    let add = if elem == Elem::BOOL { Prim::Or } else { Prim::Add };
    pairs.fold(Scalar::from_i64(elem, 0), |sum, pair| add.apply(&[sum, Prim::Mul.apply(&pair).unwrap()]).unwrap())
}

/// A tensor with its axes shuffled, and where each went.
fn shuffled(draw: &mut Draw, tensor: &Tensor) -> (Tensor, Dims) {
    let places = if draw.range(0, 1) == 0 { (0..tensor.rank()).collect() } else { draw.permutation(tensor.rank()) };
    (tensor.read(&draw.cx, &tensor.view().untranspose(&places).unwrap()).unwrap(), places)
}

#[test]
fn dot_general_is_the_plain_loops() {
    let mut draw = Draw::new(1);
    for _ in 0..150 {
        let elem = draw.elem();
        let (batch, rows, columns) =
            (draw.pick(&[1, 1, 2]), draw.pick(&[1, 2, 5, 8]), draw.pick(&[0, 1, 3, 8, 17, 41]));
        let depth = draw.pick(&[[1, 1], [3, 5], [1, 16], [2, 70], [2, 0]]);
        let lhs = draw.tensor(elem, &[batch, rows, depth[0], depth[1]]);
        let rhs = draw.tensor(elem, &[batch, depth[0], depth[1], columns]);
        let ((left, l), (right, r)) = (shuffled(&mut draw, &lhs), shuffled(&mut draw, &rhs));
        let (lhs_contracting, rhs_contracting) = (l[2..].into(), r[1..3].into());
        let dims = DotDims { lhs_batch: l[..1].into(), rhs_batch: r[..1].into(), lhs_contracting, rhs_contracting };
        assert_elements(&dot_general(&draw.cx, &left, &right, &dims).unwrap(), &[batch, rows, columns], |i| {
            let pair = |k: &Dims| [at(&lhs, [i[0], i[1], k[0], k[1]]), at(&rhs, [i[0], k[0], k[1], i[2]])];
            sum_of_products(elem, indices(&depth).iter().map(pair))
        });
    }
}

#[test]
fn products_that_span_blocks_are_the_plain_loops() {
    let mut draw = Draw::new(2);
    for [m, k, n] in [[7, 600, 300], [5, 20, 1100], [1, 700, 45], [45, 700, 1]] {
        let (lhs, rhs) = (draw.tensor(Elem::F32, &[m, k]), draw.tensor(Elem::F32, &[k, n]));
        let dims = DotDims { lhs_contracting: [1][..].into(), rhs_contracting: [0][..].into(), ..DotDims::default() };
        let (a, b) = (lhs.lanes::<f32>().unwrap(), rhs.lanes::<f32>().unwrap());
        assert_elements(&dot_general(&draw.cx, &lhs, &rhs, &dims).unwrap(), &[m, n], |i| {
            Float::from((0..k).fold(0.0, |sum, at| sum + a[i[0] * k + at] * b[at * n + i[1]])).into()
        });
    }
}

#[test]
fn convolution_is_the_plain_loops() {
    let mut draw = Draw::new(3);
    for _ in 0..120 {
        let (elem, groups) = (draw.elem(), draw.pick(&[1, 1, 2, 9]));
        let (feature_groups, batch_groups) = draw.pick(&[(groups, 1), (groups, 1), (1, groups)]);
        let (batch, depth, width) =
            (draw.range(1, 2), draw.pick(&[1, 3]), if groups > 2 { 1 } else { draw.pick(&[1, 9]) });
        let window = [(); 2].map(|()| WindowAxis {
            size: draw.range(1, 3),
            stride: draw.range(1, 2),
            dilation: draw.range(1, 2),
            padding: Padding { low: draw.signed(-1, 2), high: draw.signed(0, 2), interior: draw.pick(&[0, 0, 1]) },
        });
        let size = draw.shape(2, &[2, 5]);
        let input = draw.tensor(elem, &[batch * batch_groups, size[0], size[1], depth * feature_groups]);
        let kernel = draw.tensor(elem, &[width * groups, window[0].size, window[1].size, depth]);
        let ((left, l), (right, r), o) =
            (shuffled(&mut draw, &input), shuffled(&mut draw, &kernel), draw.permutation(4));
        let dims = |at: &Dims| ConvDims { batch: at[0], spatial: at[1..3].into(), feature: at[3] };
        let reversed = (0..draw.range(0, 1)).collect::<Dims>();
        let (flips, window) = (reversed.len() == 1, window.to_vec());
        let conv = Convolution {
            input: dims(&l),
            kernel: dims(&r),
            output: dims(&o),
            window,
            reversed,
            feature_groups,
            batch_groups,
        };
        let result = convolution(&draw.cx, &left, &right, &conv).unwrap();

        let (none, window) = (Padding::default(), &conv.window);
        let zero = Tensor::blank(elem, State::Defined);
        let padded = pad(&draw.cx, &input, &zero, &[none, window[0].padding, window[1].padding, none]).unwrap();
        let count = |at: usize| {
            ((window[at].size - 1) * window[at].dilation..padded.shape()[at + 1]).step_by(window[at].stride).len()
        };
        let result = result.read(&draw.cx, &result.view().transpose(&o).unwrap()).unwrap();
        assert_elements(&result, &[batch, count(0), count(1), width * groups], |i| {
            let group = i[3] / width;
            let pair = |k: &Dims| {
                let [y, x] = [0, 1].map(|at| i[at + 1] * window[at].stride + k[at] * window[at].dilation);
                let source = [i[0] + group % batch_groups * batch, y, x, k[2] + group % feature_groups * depth];
                [
                    at(&padded, source),
                    at(&kernel, [i[3], if flips { window[0].size - 1 - k[0] } else { k[0] }, k[1], k[2]]),
                ]
            };
            sum_of_products(elem, indices(&kernel.shape()[1..]).iter().map(pair))
        });
    }
}

#[test]
fn fft_is_the_fourier_sum_and_inverts() {
    let mut draw = Draw::new(4);
    let parts = |tensor: &Tensor| bytemuck::cast_slice::<u8, f64>(tensor.bytes()).to_vec();
    for len in [1, 2, 7, 16, 45, 100] {
        let signal = draw.tensor(Elem::F64, &[len]);
        let (x, terms) = (parts(&signal), parts(&fft(&draw.cx, &signal, Fft::RealForward, &[len]).unwrap()));
        assert_eq!(terms.len(), 2 * (len / 2 + 1));
        for (k, term) in terms.chunks(2).enumerate() {
            let angle = |at: usize| -std::f64::consts::TAU * (at * k) as f64 / len as f64;
            let sum = |wave: fn(f64) -> f64| (0..len).map(|at| x[at] * wave(angle(at))).sum::<f64>();
            assert!((term[0] - sum(f64::cos)).hypot(term[1] - sum(f64::sin)) < 1e-11);
        }
        for (elem, there, back) in [
            (Elem::F64, Fft::RealForward, Fft::RealInverse),
            (Elem::Complex(FloatFormat::F64), Fft::Forward, Fft::Inverse),
        ] {
            let signal = draw.tensor(elem, &[2, 3, len]);
            let again = fft(&draw.cx, &fft(&draw.cx, &signal, there, &[3, len]).unwrap(), back, &[3, len]).unwrap();
            assert_eq!(again.shape(), signal.shape());
            assert!(parts(&signal).iter().zip(parts(&again)).all(|(a, b)| (a - b).abs() < 1e-12));
        }
    }
}

#[test]
fn half_precision_products_round_at_every_magnitude() {
    let mut draw = Draw::new(5);
    let dims = DotDims { lhs_contracting: [1][..].into(), rhs_contracting: [1][..].into(), ..DotDims::default() };
    for elem in [Elem::F16, Elem::BF16] {
        let [lhs, rhs] = [(); 2].map(|()| {
            let bits: Vec<_> = (0..120).map(|_| draw.random.next_u64() as u16).collect();
            elementwise(&draw.cx, Prim::Bitcast(elem), &[&Tensor::from_lanes(&[60, 2], &bits).unwrap()]).unwrap()
        });
        for (i, actual) in indices(&[60, 60]).iter().zip(scalars(&dot_general(&draw.cx, &lhs, &rhs, &dims).unwrap())) {
            let expected = sum_of_products(elem, (0..2).map(|k| [at(&lhs, [i[0], k]), at(&rhs, [i[1], k])]));
            assert!(actual == expected || [&actual, &expected].iter().all(|sum| sum.as_float().unwrap().is_nan()));
        }
    }
}
