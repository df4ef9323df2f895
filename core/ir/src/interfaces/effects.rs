//! What an op does besides computing its results.

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EffectKind {
    Read,
    Write,
    Allocate,
    Free,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    /// The memory that it is on; any, if `None`.
    pub on: Option<Value>,
}

pub type Effects = SmallVec<[Effect; 2]>;

impl EffectKind {
    pub fn on(self, value: Value) -> Effect {
        Effect { kind: self, on: Some(value) }
    }

    pub fn anywhere(self) -> Effect {
        Effect { kind: self, on: None }
    }
}

impl Op {
    /// Its own effects, without those of the ops inside; `None` if they are not known.
    pub fn own_effects(self, ir: &Ir) -> Option<Effects> {
        let def = self.def(ir);
        let is_free = def.traits.intersects(Traits::NO_EFFECTS | Traits::RECURSIVE_EFFECTS);
        def.effects.map(|effects| effects(self, ir)).or_else(|| is_free.then(Effects::new))
    }

    /// Whether `test` holds of this op and, through each op that has `descends`, of the ops inside.
    fn all_through(self, ir: &Ir, descends: Traits, mut test: impl FnMut(Op) -> bool) -> bool {
        let (mut walk, mut next) = (Walk::inside(self), Some(self));
        while let Some(op) = next {
            if !test(op) {
                return false;
            }
            if !op.has(ir, descends) {
                walk.skip_regions();
            }
            next = walk.step(ir);
        }
        true
    }

    /// Whether every effect, those of the ops inside included, is known and passes `test`, which also gets its op.
    pub fn all_effects(self, ir: &Ir, mut test: impl FnMut(Op, Effect) -> bool) -> bool {
        self.all_through(ir, Traits::RECURSIVE_EFFECTS, |op| {
            op.own_effects(ir).is_some_and(|effects| effects.into_iter().all(|effect| test(op, effect)))
        })
    }

    pub fn has_no_effects(self, ir: &Ir) -> bool {
        self.all_effects(ir, |_, _| false)
    }

    /// Whether running it where it would not have run is defined, and ends.
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        self.all_through(ir, Traits::RECURSIVELY_SPECULATABLE, |op| match op.def(ir).speculatable {
            Some(hook) => hook(op, ir),
            None => op.def(ir).traits.intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE),
        })
    }

    /// Whether it could be erased if its results were unused.
    pub fn is_removable(self, ir: &Ir) -> bool {
        let is_own = |op: Op, effect: Effect| {
            let allocates = |value| op.own_effects(ir).is_some_and(|all| all.contains(&EffectKind::Allocate.on(value)));
            effect.on.is_some_and(|value| value.defining_op(ir) == Some(op) && allocates(value))
        };
        !self.might_have(ir, Traits::TERMINATOR)
            && !self.has(ir, Traits::SYMBOL)
            && self.all_effects(ir, |op, effect| effect.kind == EffectKind::Read || is_own(op, effect))
    }

    #[inline]
    pub fn is_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }
}
