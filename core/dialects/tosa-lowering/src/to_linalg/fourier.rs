//! Fourier transforms, as the sums that define them.

use irpad_base::arith::{ADDF, DIVF, MULF, SUBF};
use irpad_base::{index, math};

use super::*;

fn to_float(rw: &mut Rewriter, index: Value, element: Type) -> Value {
    let integer = rw.convert(&arith::INDEX_CASTUI, index, if width(rw, element) > 32 { Type::I64 } else { Type::I32 });
    rw.convert(&arith::UITOFP, integer, element)
}

pub fn transform(l: &mut Lowering, op: Op) -> Result<Values> {
    let parts = (0..op.operands(l.rw).len()).map(|at| l.ranked(op, at)).collect::<Result<Values>>()?;
    let (element, rw) = (element(l.rw, parts[0])?, &mut *l.rw);
    let mut sizes = tensor::sizes(rw, parts[0]);
    if parts.len() == 1 {
        let (one, two, width) = (rw.index(1), rw.index(2), sizes[2].materialize(rw));
        let half = rw.folded_value(arith::DIVUI.build().operands(&[width, two]));
        sizes[2] = Index::from(rw.folded_value(arith::ADDI.build().operands(&[half, one]))).folded(rw);
    }
    let starts = [(); 2].map(|()| filled(rw, &sizes, number_attr(rw, element, 0)));
    let (lengths, turn) = ([1, 2].map(|axis| tensor::dim(rw, parts[0], axis)), rw.real(element, std::f64::consts::TAU));
    let real_lengths = lengths.map(|length| to_float(rw, length, element));
    let maps = [vec![maps::projection(5, [0, 3, 4]); parts.len()], vec![maps::projection(5, 0..3); 2]].concat();
    let sums = build::generic(rw, &parts, &starts, &nest(maps, |at| at >= 3), |rw, x| {
        let [frequencies, places] = [[1, 2], [3, 4]].map(|loops| loops.map(|at| build::index(rw, at)));
        let steps = [0, 1].map(|at| rw.op(&index::MUL, &[places[at], frequencies[at]]));
        let steps =
            [0, 1].map(|at| rw.op(&index::REMU, &[steps[at], lengths[at]])).map(|step| to_float(rw, step, element));
        let turns = [0, 1].map(|at| rw.op(&DIVF, &[steps[at], real_lengths[at]]));
        let turns = rw.op(&ADDF, &turns);
        let mut angle = rw.op(&MULF, &[turn, turns]);
        if op.property(rw, "inverse") == Some(Attr::TRUE) {
            angle = rw.with(&MULF, angle, -1);
        }
        let (cos, sin) = (rw.op(&math::COS, &[angle]), rw.op(&math::SIN, &[angle]));
        let mut combine = |def, [a, b]: [Value; 2]| {
            let products = [rw.op(&MULF, &[a, cos]), rw.op(&MULF, &[b, sin])];
            rw.op(def, &products)
        };
        if let [real, imaginary, real_sum, imaginary_sum] = *x {
            let terms = [combine(&ADDF, [real, imaginary]), combine(&SUBF, [imaginary, real])];
            return smallvec![rw.op(&ADDF, &[real_sum, terms[0]]), rw.op(&ADDF, &[imaginary_sum, terms[1]])];
        }
        let terms = [cos, sin].map(|wave| rw.op(&MULF, &[x[0], wave]));
        smallvec![rw.op(&ADDF, &[x[1], terms[0]]), rw.op(&SUBF, &[x[2], terms[1]])]
    });
    Ok(sums.results(rw).into())
}
