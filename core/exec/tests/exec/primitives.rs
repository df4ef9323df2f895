use irpad_exec::Prim::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

fn prims() -> Vec<Prim> {
    let mut all = vec![Add, Sub, Mul, Div, Neg, Abs, Signum, And, Or, Xor, Not, Shl, ShlTotal, Select, Rem, FloorRem];
    all.extend([MinNum, MaxNum, CopySign, Fma, Pow, Atan2, Sqrt, Rsqrt, Exp, Log, Tanh, Erf, Logistic, Sin, Log1p]);
    all.extend([
        IsNan,
        IsFinite,
        FloorDiv,
        AddNoWrap(NoWrap::Signed),
        SubNoWrap(NoWrap::Signed),
        MulNoWrap(NoWrap::Signed),
    ]);
    all.extend(
        [Rounding::NearestEven, Rounding::NearestAway, Rounding::TowardZero, Rounding::Upward, Rounding::Downward]
            .map(Round),
    );
    all.extend([LeadingZeros, CountOnes, PoisonIf, MakeComplex, Real, Imag, Conj, PowFloatInt]);
    all.extend([Relation::ORDERED_NE, Relation::UNORDERED].map(|relation| Compare(relation, Sign::Signed)));
    let relations = [Relation::EQ, Relation::NE, Relation::LT, Relation::LE, Relation::GT, Relation::GE];
    all.extend(relations.map(CompareTotal));
    for sign in [Sign::Signed, Sign::Unsigned] {
        all.extend(
            [Min, Max, DivInt, CeilDiv, RemInt, DivTotal, RemTotal, Shr, ShrTotal, PowInt, PowTotal]
                .map(|prim| prim(sign)),
        );
        all.extend(
            relations.iter().flat_map(|&relation| [relation, relation.or_unordered()]).map(|r| Compare(r, sign)),
        );
        all.extend(ELEMS.iter().flat_map(|&to| [Convert(sign, to), ConvertSaturating(sign, to), Bitcast(to)]));
    }
    all
}

/// Edge values, ordinary ones and arbitrary bits.
fn awkward(draw: &mut Draw, elem: Elem) -> Scalar {
    let edges = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        -2.5,
        7.0,
        31.0,
        65520.0,
        2147483648.0,
        1e-40,
        1e300,
        -1e300,
        f64::INFINITY,
        f64::NAN,
    ];
    match draw.range(0, 2) {
        0 => Scalar::from_f64(elem, draw.pick(&edges)),
        1 => Scalar::from_f64(elem, f64::from(draw.random.unit()) * 100.0),
        _ => Bitcast(elem).apply(&[Scalar::from_i64(Elem::Int(elem.width()), draw.random.next_u64() as i64)]).unwrap(),
    }
}

fn same(a: &Scalar, b: &Scalar) -> bool {
    let floats = |a: &Float, b: &Float| a == b || (a.is_nan() && b.is_nan());
    match (a, b) {
        (Scalar::Float(a), Scalar::Float(b)) => floats(a, b),
        (Scalar::Complex(a, b), Scalar::Complex(c, d)) => floats(a, c) && floats(b, d),
        _ => a == b,
    }
}

#[test]
fn tiles_and_words_agree_with_scalars() {
    let mut draw = Draw::new(1);
    for (prim, elem) in prims().into_iter().flat_map(|prim| ELEMS.map(|elem| (prim, elem))) {
        let signatures = [
            vec![elem],
            vec![elem; 2],
            vec![elem; 3],
            vec![Elem::BOOL, elem],
            vec![Elem::BOOL, elem, elem],
            vec![Elem::F32, elem],
        ];
        let Some(types) = signatures.iter().find(|types| prim.result_type(types).is_some()) else { continue };
        let (mut rows, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..70 {
            let row: Vec<_> = types.iter().map(|&elem| awkward(&mut draw, elem)).collect();
            let mut b = Builder::new();
            let args: Vec<_> = row.iter().map(|value| b.constant(Tensor::from(value.clone()))).collect();
            let result = b.prim(prim, &args).unwrap();
            b.ret(&[result]);
            match (prim.apply(&row), run(&draw.cx, b, &[])) {
                (Err(Undefined::Behavior(_)), Err(fault)) => assert_eq!(fault.kind, FaultKind::Undefined),
                (Err(Undefined::Poison), Ok(word)) => assert_eq!(word[0].state(0), State::Poison, "{prim:?} {row:?}"),
                (Ok(value), Ok(word)) if same(&value, &word[0].get(0).unwrap()) => {
                    expected.push(value);
                    rows.push(row);
                }
                outcomes => panic!("{prim:?} of {row:?}: {outcomes:?}"),
            }
        }
        let column =
            |at: usize| Tensor::from_fn(&draw.cx, types[at], &[rows.len()], |row| Ok(rows[row][at].clone().into()));
        let columns: Vec<_> = (0..types.len()).map(|at| column(at).unwrap()).collect();
        let tile = kernels::elementwise(&draw.cx, prim, &columns.iter().collect::<Vec<_>>()).unwrap();
        for ((actual, expected), row) in scalars(&tile).iter().zip(&expected).zip(&rows) {
            assert!(same(actual, expected), "{prim:?} of {row:?} is {expected:?}, not {actual:?}");
        }
    }
}

#[test]
fn remembered_results_agree_with_scalars() {
    let (mut draw, small) = (Draw::new(3), Elem::Float(FloatFormat::F8E4M3FN));
    let widen = |to| Convert(Sign::Signed, to);
    let cases =
        [(Sub, &[small; 2][..]), (Mul, &[Elem::Int(5); 2]), (Sin, &[Elem::BF16]), (widen(Elem::F64), &[Elem::F16])];
    for (prim, types) in cases {
        let rows: Vec<Vec<_>> = (0..3000).map(|_| types.iter().map(|&ty| awkward(&mut draw, ty)).collect()).collect();
        let column = |at: usize| Tensor::from_fn(&draw.cx, types[at], &[3000], |row| Ok(rows[row][at].clone().into()));
        let columns: Vec<_> = (0..types.len()).map(|at| column(at).unwrap()).collect();
        let tile = kernels::elementwise(&draw.cx, prim, &columns.iter().collect::<Vec<_>>()).unwrap();
        for (actual, row) in scalars(&tile).iter().zip(&rows) {
            assert!(same(actual, &prim.apply(row).unwrap()), "{prim:?} of {row:?} is not {actual:?}");
        }
    }
}

#[test]
fn sorting_by_a_key_agrees_with_calling_the_comparison() {
    let mut draw = Draw::new(4);
    let orders =
        |relation| [Compare(relation, Sign::Signed), Compare(relation, Sign::Unsigned), CompareTotal(relation)];
    for prim in [Relation::LT, Relation::GT, Relation::LE].into_iter().flat_map(orders) {
        for elem in ELEMS.repeat(4).into_iter().filter(|&elem| prim.result_type(&[elem; 2]).is_some()) {
            let values: Vec<_> = (0..21).map(|_| awkward(&mut draw, elem)).collect();
            let keys = Tensor::from_fn(&draw.cx, elem, &[21], |at| Ok(values[at].clone().into())).unwrap();
            let inputs = [keys, kernels::iota(&draw.cx, Elem::I32, &[21], 0).unwrap()];
            let params = [elem, elem, Elem::I32, Elem::I32];
            let function = closure(&draw.cx, &params, |b, args| Ok(vec![b.prim(prim, &args[..2])?]));
            let called = kernels::sort(&draw.cx, &inputs, 0, function.as_function().unwrap()).unwrap();
            let keyed = kernels::sort_by_key(&draw.cx, &inputs, 0, prim).unwrap();
            assert_eq!(scalars(&keyed[1]), scalars(&called[1]), "{prim:?} of {values:?}");
        }
    }
}

#[test]
fn approximations_are_accurate_and_the_same_everywhere() {
    let (cx, mut draw) = (Context::default(), Draw::new(2));
    let mut inputs: Vec<_> = (0..u32::MAX).step_by(200_003).map(f32::from_bits).collect();
    inputs.extend((0..30_000).map(|_| draw.random.unit() * draw.pick(&[1.0, 4.0, 105.0])));
    let tensor = Tensor::from_lanes(&[inputs.len()], &inputs).unwrap();
    let mut digest = 0u32;
    for (prim, allowed) in [(Exp, 1), (Log, 1), (Erf, 1), (Tanh, 2), (Logistic, 2)] {
        let results = kernels::elementwise(&cx, prim, &[&tensor]).unwrap();
        for (&x, &actual) in inputs.iter().zip(results.lanes::<f32>().unwrap()) {
            let exact = prim.apply_precisely(&[Float::from(x).into()]).unwrap().as_float().unwrap().to_f64() as f32;
            if !(exact.is_nan() && actual.is_nan()) {
                assert!(
                    exact.to_bits().abs_diff(actual.to_bits()) <= allowed,
                    "{prim:?}({x:e}) is {exact:e}, not {actual:e}"
                );
                digest = digest.wrapping_mul(31).wrapping_add(actual.to_bits());
            }
        }
    }
    assert_eq!(digest, 512_054_886);
}

#[test]
fn poison_spreads_by_element_and_select_stops_it() {
    let mut b = Builder::new();
    let amounts = b.param(Ty::Tensor(Elem::I32));
    let (one, limit) = (b.int(Elem::I32, 1), b.int(Elem::I32, 32));
    let shifted = b.prim(Shl, &[one, amounts]).unwrap();
    let sums = b.prim(Add, &[shifted, one]).unwrap();
    let fits = b.prim(Compare(Relation::LT, Sign::Signed), &[amounts, limit]).unwrap();
    let guarded = b.prim(Select, &[fits, sums, one]).unwrap();
    b.ret(&[sums, guarded]);
    let results = run(&Context::default(), b, &[Tensor::from_lanes(&[3], &[1, 40, 3]).unwrap()]).unwrap();
    assert_eq!(format!("{results:?}"), "[[3, poison, 9] : 3xi32, [3, 1, 9] : 3xi32]");
}
