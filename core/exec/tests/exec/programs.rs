#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

/// A random graph of primitives, views and reductions on square tensors. Observing a value keeps it from fusing.
fn graph(seed: u64, side: usize, observed: bool) -> Result<Builder> {
    let (mut draw, mut b) = (Draw::new(seed), Builder::new());
    let mut values = vec![b.param(Ty::Tensor(Elem::F32)), b.param(Ty::Tensor(Elem::F32))];
    let (half, row) = (b.float(Elem::F32, 0.5), b.constant(draw.tensor(Elem::F32, &[side])));
    for _ in 0..draw.range(1, 14) {
        let (x, y) = (draw.pick(&values[values.len() - 2..]), draw.pick(&values));
        let (axis, prim) = (draw.range(0, 1), draw.pick(&[Prim::Add, Prim::Sub, Prim::Mul, Prim::Max(Sign::Signed)]));
        let value = match draw.range(0, 9) {
            0 => b.prim(Prim::Tanh, &[x])?,
            1 => b.view(x, |view| view.transpose(&[1, 0]))?,
            2 => b.view(x, move |view| view.reverse(&[axis]))?,
            3 => {
                let sums = b.reduce(Prim::Add, x, half, &[axis], Order::Any)?;
                let sums = b.prim(Prim::Tanh, &[sums])?;
                b.view(sums, move |view| view.broadcast(&[side; 2], &[1 - axis]))?
            }
            4 => {
                let small = b.prim(Prim::Mul, &[row, half])?;
                b.prim_broadcast(prim, &[small, x])?
            }
            5 => b.prim(prim, &[x, half])?,
            6 => b.prim(prim, &[half, x])?,
            7 => b.prim(prim, &[y, x])?,
            _ => b.prim(prim, &[x, y])?,
        };
        if observed {
            b.observe(0, value);
        }
        values.push(value);
    }
    b.ret(&[values[values.len() - 1], draw.pick(&values)]);
    Ok(b)
}

#[test]
fn fusion_changes_no_bit() {
    let mut draw = Draw::new(1);
    for seed in 0..150 {
        let side = draw.pick(&[0, 1, 3, 40, 40, 140]);
        let args = [(); 2].map(|()| draw.tensor(Elem::F32, &[side; 2]));
        let [fused, plain] =
            [false, true].map(|observed| run(&draw.cx, graph(seed, side, observed).unwrap(), &args).unwrap());
        for (fused, plain) in fused.iter().zip(&plain) {
            assert!(fused.dense(&draw.cx).unwrap().bytes() == plain.dense(&draw.cx).unwrap().bytes(), "seed {seed}");
        }
    }
}

#[test]
fn a_loop_updates_a_tensor_in_place() -> Result<()> {
    const LEN: usize = 20_000;
    let (cx, mut b) = (Context::default(), Builder::new());
    let empty = b.constant(Tensor::blank(Elem::INDEX, State::Unwritten).splat(&[LEN])?);
    let (tensor, range) = (b.copy(empty), [0, LEN as i64, 1].map(|bound| b.index(bound)));
    let each = b.begin_loop(range, Sign::Signed)?;
    let updated = b.insert(tensor, &[each.counter], each.counter);
    b.assign(&[tensor], &[updated]);
    b.end_loop(each)?;
    b.ret(&[tensor]);
    let result = run(&cx, b, &[])?.remove(0);
    assert!(result.is_defined() && result.lanes::<i64>()?.iter().copied().eq(0..LEN as i64));
    assert!(cx.steps_taken() < 10 * LEN as u64);
    Ok(())
}

#[test]
fn a_counter_never_wraps() -> Result<()> {
    for (elem, last) in [(Elem::I8, 127), (Elem::I64, i64::MAX)] {
        let mut b = Builder::new();
        let [zero, one] = [0, 1].map(|value| b.index(value));
        let (trips, range) = (b.copy(zero), [last - 7, last, 5].map(|bound| b.int(elem, bound)));
        let each = b.begin_loop(range, Sign::Signed)?;
        let more = b.prim(Prim::Add, &[trips, one])?;
        b.assign(&[trips], &[more]);
        b.end_loop(each)?;
        b.ret(&[trips]);
        assert_eq!(run(&Context::default(), b, &[])?[0].to_index()?, 2);
    }
    Ok(())
}

#[test]
fn a_fault_has_its_site_and_its_callers() -> Result<()> {
    // f(n) computes 1 / n, then calls f(n - 1).
    let (mut program, mut b) = (Program::default(), Builder::new());
    let (f, n, one) = (program.declare(), b.param(Ty::INDEX), b.index(1));
    b.set_site(10);
    b.prim(Prim::DivInt(Sign::Signed), &[one, n])?;
    b.set_site(20);
    let less = b.prim(Prim::Sub, &[n, one])?;
    let results = b.call(f, &[less], &[Ty::INDEX]);
    b.ret(&results);
    program.define(f, b);
    let program = Rc::new(program);
    let call = |n: i64| program.call(&Context::default(), f, [Tensor::from(n).into()]).unwrap_err();
    assert_eq!((call(2).kind, call(2).site, &call(2).stack[..]), (FaultKind::Undefined, Some(10), &[20, 20][..]));
    assert_eq!(call(-1).kind, FaultKind::Limit);
    Ok(())
}

#[test]
fn budgets_stop_a_run() {
    let cx = Context::new(Limits { steps: 10_000, memory: 1000, ..Limits::default() });
    assert_eq!(seeded(&cx, Elem::F32, &[300], 0, 0).unwrap_err().kind, FaultKind::Limit);
    let mut b = Builder::new();
    let again = b.label();
    b.place(again);
    b.jump(again);
    assert_eq!(run(&cx, b, &[]).unwrap_err().kind, FaultKind::Limit);
}

#[test]
fn memory_is_checked() -> Result<()> {
    let cx = Context::default();
    let memory = Memory::new(Tensor::blank(Elem::I32, State::Unwritten).splat(&[2, 3])?, Owner::Heap);
    let column = memory.with_view(memory.view().block(&[0, 1], &[2, 1])?);
    let load = |index: [i64; 2]| {
        let mut b = Builder::new();
        let (from, index) = (b.constant(memory.clone()), index.map(|at| b.index(at)));
        let element = b.load(from, &index)?;
        b.ret(&[element]);
        run(&cx, b, &[])?[0].to_index()
    };
    column.store(&cx, &[1, 0], &7.into())?;
    assert_eq!(load([1, 1])?, 7);
    assert!(load([0, 1]).unwrap_err().message.contains("before it is written"));
    assert!(load([0, 4]).unwrap_err().message.contains("out of bounds"));
    column.free()?;
    assert!(load([1, 1]).unwrap_err().message.contains("after it was freed"));
    Ok(())
}

#[test]
fn a_long_loop_sees_aliases_and_faults() -> Result<()> {
    for elem in [Elem::I8, Elem::I16, Elem::I32, Elem::I64] {
        // `tail[i] = whole[i] + 1`, where `tail` starts at `whole[1]`.
        let fill = |skipped: i64, trips: i64| {
            let (cx, mut b) = (Context::default(), Builder::new());
            let whole = Memory::new(Tensor::blank(elem, State::Unwritten).splat(&[1000])?, Owner::Heap);
            whole.store(&cx, &[0], &Tensor::blank(elem, State::Defined))?;
            let tail = b.constant(whole.with_view(whole.view().block(&[1], &[999])?));
            let (source, one, range) = (b.constant(whole.clone()), b.int(elem, 1), [0, trips, 1].map(|n| b.index(n)));
            let (each, skipped) = (b.begin_loop(range, Sign::Signed)?, b.index(skipped));
            let (element, next) = (b.load(source, &[each.counter])?, b.label());
            let sum = b.prim(Prim::Add, &[element, one])?;
            let skips = b.prim(Prim::Compare(Relation::EQ, Sign::Signed), &[each.counter, skipped])?;
            b.jump_if(skips, true, next);
            b.store(tail, &[each.counter], sum);
            b.place(next);
            b.end_loop(each)?;
            b.ret(&[]);
            run(&cx, b, &[]).and_then(|_| whole.read(&cx))
        };
        let filled = fill(-1, 999)?;
        assert!(filled.is_defined());
        assert_elements(&filled, &[1000], |i| Scalar::from_i64(elem, i[0] as i64));
        assert!(fill(700, 999).unwrap_err().message.contains("[701] is read before it is written"));
        assert!(fill(-1, 1000).unwrap_err().message.contains("out of bounds"));
    }
    Ok(())
}
