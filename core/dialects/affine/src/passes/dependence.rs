//! Whether the loops of a nest may be reordered, judged by their affine accesses.

use irpad_ir::interfaces::EffectKind;
use irpad_ir::prelude::*;
use rustc_hash::FxHashMap;

use crate::algebra::System;
use crate::*;

/// An affine load or store.
pub(super) struct Access {
    pub op: Op,
    pub memref: Value,
    pub subscripts: Applied,
    writes: bool,
}

pub(super) fn accesses(ir: &Ir, outermost: For) -> Vec<Access> {
    let access = |op: Op| {
        let writes = op.is(ir, &STORE) || op.is(ir, &VECTOR_STORE);
        (writes || op.is(ir, &LOAD) || op.is(ir, &VECTOR_LOAD)).then(|| Access {
            op,
            memref: op.field(ir, "memref")[0],
            subscripts: MapOp(op).applied(ir).composed(ir),
            writes,
        })
    };
    outermost.region(ir).pre_order(ir).filter_map(access).collect()
}

/// One execution of an access: an unknown for each value that differs between iterations.
struct Instance<'s> {
    ir: &'s Ir,
    nest: For,
    own: FxHashMap<Value, AffineExpr>,
}

impl Instance<'_> {
    fn unknown(&mut self, system: &mut System, shared: &mut FxHashMap<Value, AffineExpr>, value: Value) -> AffineExpr {
        let known = if self.nest.region(self.ir).defines(self.ir, value) { &mut self.own } else { shared };
        known.entry(value).or_insert_with(|| system.unknown()).clone()
    }

    fn results(
        &mut self,
        system: &mut System,
        shared: &mut FxHashMap<Value, AffineExpr>,
        applied: &Applied,
    ) -> Vec<AffineExpr> {
        let leaves: Vec<_> = applied.operands.iter().map(|&value| self.unknown(system, shared, value)).collect();
        let (dims, symbols) = leaves.split_at(applied.map.dims as usize);
        applied.map.results.iter().map(|result| result.replace(dims, symbols)).collect()
    }

    /// Keeps the counters around an access within their bounds, and returns its subscripts.
    fn constrain(
        &mut self,
        system: &mut System,
        shared: &mut FxHashMap<Value, AffineExpr>,
        access: &Access,
    ) -> Vec<AffineExpr> {
        let ir = self.ir;
        for around in access.op.self_and_ancestors(ir).filter_map(|op| op.cast::<For>(ir)) {
            let counter = self.unknown(system, shared, around.counter(ir));
            let starts = self.results(system, shared, &around.lower(ir).composed(ir));
            starts.iter().for_each(|start| system.at_least(&counter, start));
            if let [start] = &starts[..] {
                system.equal(&((counter.clone() - start.clone()) % around.step(ir)), &0.into());
            }
            self.results(system, shared, &around.upper(ir).composed(ir))
                .iter()
                .for_each(|end| system.at_least(end, &(counter.clone() + 1)));
        }
        self.results(system, shared, &access.subscripts)
    }
}

/// Whether one access may touch what another does in an iteration that is later by one loop and earlier by another.
fn may_cross(ir: &Ir, band: &[For], first: &Access, second: &Access) -> bool {
    let (mut system, mut shared) = (System::default(), FxHashMap::default());
    let [(a, from), (b, to)] = [first, second].map(|access| {
        let mut instance = Instance { ir, nest: band[0], own: FxHashMap::default() };
        let subscripts = instance.constrain(&mut system, &mut shared, access);
        let counters: Vec<_> =
            band.iter().map(|this| instance.unknown(&mut system, &mut shared, this.counter(ir))).collect();
        (subscripts, counters)
    });
    a.iter().zip(&b).for_each(|(a, b)| system.equal(a, b));
    (0..band.len()).any(|carrier| {
        let crosses = (carrier + 1..band.len()).any(|inner| {
            let mut crossing = system.clone();
            crossing.at_least(&to[carrier], &(from[carrier].clone() + 1));
            crossing.at_least(&from[inner], &(to[inner].clone() + 1));
            !crossing.is_impossible()
        });
        system.equal(&from[carrier], &to[carrier]);
        crosses
    })
}

/// Whether the loops of a perfect nest can run in any order of each other.
pub(super) fn is_permutable(ir: &Ir, band: &[For]) -> bool {
    /// Pairs are compared, so past this many accesses the answer is no.
    const MOST_ACCESSES: usize = 500;
    let all = accesses(ir, band[0]);
    let writes_elsewhere = |op: Op| {
        let writes =
            op.own_effects(ir).is_some_and(|effects| effects.iter().any(|effect| effect.kind == EffectKind::Write));
        writes && !all.iter().any(|access| access.op == op)
    };
    let conflicts =
        |a: &Access, b: &Access| a.memref == b.memref && (a.writes || b.writes) && may_cross(ir, band, a, b);
    band.len() == 1
        || (all.len() <= MOST_ACCESSES
            && !band[0].region(ir).pre_order(ir).any(writes_elsewhere)
            && !all.iter().any(|a| all.iter().any(|b| conflicts(a, b))))
}
