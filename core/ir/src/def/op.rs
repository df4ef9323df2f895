//! An op's definition: its schema, traits and hooks.

use std::any::Any;

use super::{Arity, Blocks, Field};
use crate::interfaces::Effects;
use crate::prelude::*;

bitflags::bitflags! {
    /// Facts about an op that generic code acts on. The verifier checks those that can be checked.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u32 {
        const TERMINATOR = 1;
        /// A terminator that hands all its operands to the op around it.
        const RETURN_LIKE = 1 << 1;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 2;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 3;
        /// Its regions have at most one block.
        const SINGLE_BLOCK = 1 << 4;
        const NO_REGION_ARGUMENTS = 1 << 5;
        /// In its regions, a value may be used before it is defined.
        const GRAPH_REGIONS = 1 << 6;
        /// It defines the symbol `sym_name`, if it has that attribute.
        const SYMBOL = 1 << 7;
        const SYMBOL_TABLE = 1 << 8;
        /// See [`interfaces::function`](crate::interfaces::function).
        const FUNCTION = 1 << 9;
        const NO_EFFECTS = 1 << 10;
        /// It has the effects of the ops inside it, and none of its own but those of its `effects` hook.
        const RECURSIVE_EFFECTS = 1 << 11;
        /// Running it is defined for all operands, and ends.
        const SPECULATABLE = 1 << 12;
        const RECURSIVELY_SPECULATABLE = 1 << 13;
        const COMMUTATIVE = 1 << 14;
        /// `f(f(x))` is `f(x)`, and `f(x, x)` is `x`.
        const IDEMPOTENT = 1 << 15;
        /// `f(f(x))` is `x`.
        const INVOLUTION = 1 << 16;
        /// It folds away when its results have the types of its operands.
        const CAST = 1 << 17;
        /// It works on scalars, and element by element on vectors and tensors of compatible shapes.
        const ELEMENTWISE = 1 << 18;
        /// All operands and results have one element type.
        const SAME_ELEMENT_TYPE = 1 << 19;
        /// All operands and results have compatible shapes.
        const SAME_SHAPE = 1 << 20;
        /// Constants stay in its regions, instead of moving out to the nearest isolated op.
        const HOLDS_CONSTANTS = 1 << 21;
        const AFFINE_SCOPE = 1 << 22;
        /// Stack allocations inside it end with it.
        const ALLOCATION_SCOPE = 1 << 23;
        /// Its `verify` hook checks the results, so the verifier need not run its shape function as well.
        const VERIFIES_RESULTS = 1 << 24;
        /// Each of its blocks has a role by its position, so one that is never reached stays.
        const KEEPS_BLOCKS = 1 << 25;
        /// The ops directly inside it describe it, so they are neither folded nor replaced.
        const KEEPS_OPS = 1 << 26;
    }
}

/// A static of any type, which generic code finds by that type.
pub type Interface = &'static (dyn Any + Sync);

pub(super) fn downcast<T: Any>(interface: Interface) -> Option<&'static T> {
    (interface as &dyn Any).downcast_ref()
}

/// A rewrite rooted at one op. It returns `None`, having changed nothing, if it does not apply.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub name: &'static str,
    pub apply: fn(Op, &mut Rewriter) -> Option<()>,
}

type Check = fn(Op, &Ir) -> Result;
type Infer = fn(Op, &Query) -> Result<Types>;
type Compatible = fn(&Context, Type, Type) -> bool;
type Parse = fn(&mut OpParser, &mut Draft) -> Result;
type Print = fn(Op, &Ir, &mut OpPrinter);
/// Calls back with each value that has a name to be printed under.
type Names = fn(Op, &Ir, &mut dyn FnMut(Value, &str));

/// The definition of an op. Two are equal only if they are the same static.
///
/// Hooks run only on an op that fits its schema; `verify` and `infer` may find other ops unverified.
#[derive(Clone, Copy)]
pub struct OpDef {
    pub name: &'static str,
    pub summary: &'static str,
    pub schema: &'static Schema,
    pub traits: Traits,
    /// The ops that it may stand directly in; any, if empty.
    pub parents: &'static [&'static str],
    /// The op that ends each of its blocks, and that the syntax leaves out when it has no operands.
    pub terminator: Option<&'static OpDef>,
    /// The dialect whose name may be left out for the ops directly inside.
    pub default_dialect: Option<&'static str>,
    /// Runs before the ops inside are verified.
    pub verify: Option<Check>,
    /// Runs after the ops inside are verified.
    pub verify_regions: Option<Check>,
    /// Runs after every op in the symbol table is verified.
    pub verify_symbols: Option<fn(Op, &Ir, &mut SymbolTables) -> Result>,
    /// The shape function, and whether an inferred type allows a declared one. It runs after `verify`, but the parser
    /// and the builder call it earlier for an op whose results were not given, which then has none.
    pub infer: Option<(Infer, Compatible)>,
    /// Makes it a constant op, with this value.
    pub constant: Option<fn(Op, &Ir) -> Option<Attr>>,
    /// May change the op in place, and nothing else.
    pub fold: Option<fn(Op, Known, &mut Rewriter) -> Option<Fold>>,
    pub patterns: &'static [Pattern],
    pub effects: Option<fn(Op, &Ir) -> Effects>,
    pub speculatable: Option<fn(Op, &Ir) -> bool>,
    /// Syntax that a format string cannot express.
    pub syntax: Option<(Parse, Print)>,
    /// The name that its first result is printed under.
    pub result_name: Option<&'static str>,
    /// Names for its results, and for the arguments of its blocks.
    pub names: Option<Names>,
    interfaces: [Option<Interface>; 8],
}

static OPEN_SCHEMA: Schema = Schema {
    operands: &[Field { name: "operands", arity: Arity::Variadic, rule: ANY }],
    results: &[Field { name: "results", arity: Arity::Variadic, rule: ANY }],
    regions: &[Field { name: "regions", arity: Arity::Variadic, rule: Blocks::Any }],
    successors: &[Field { name: "successors", arity: Arity::Variadic, rule: () }],
    ..Schema::EMPTY
};

pub(crate) static UNREGISTERED: OpDef = OpDef::new("", &OPEN_SCHEMA);

/// Declares methods that set one field each.
macro_rules! setters {
    ($($method:ident($ty:ty) $($wrap:ident)?;)+) => {$(
        pub const fn $method(mut self, value: $ty) -> OpDef {
            self.$method = $($wrap)?(value);
            self
        }
    )+};
}

#[allow(unused_parens)]
impl OpDef {
    pub const fn new(name: &'static str, schema: &'static Schema) -> OpDef {
        OpDef {
            name,
            summary: "",
            schema,
            traits: Traits::empty(),
            parents: &[],
            terminator: None,
            default_dialect: None,
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            infer: None,
            constant: None,
            fold: None,
            patterns: &[],
            effects: None,
            speculatable: None,
            syntax: None,
            result_name: None,
            names: None,
            interfaces: [None; 8],
        }
    }

    setters! {
        summary(&'static str);
        parents(&'static [&'static str]);
        patterns(&'static [Pattern]);
        default_dialect(&'static str) Some;
        verify(Check) Some;
        verify_regions(Check) Some;
        verify_symbols(fn(Op, &Ir, &mut SymbolTables) -> Result) Some;
        constant(fn(Op, &Ir) -> Option<Attr>) Some;
        fold(fn(Op, Known, &mut Rewriter) -> Option<Fold>) Some;
        effects(fn(Op, &Ir) -> Effects) Some;
        speculatable(fn(Op, &Ir) -> bool) Some;
        result_name(&'static str) Some;
        names(Names) Some;
    }

    /// Adds traits.
    pub const fn is(mut self, traits: Traits) -> OpDef {
        self.traits = self.traits.union(traits);
        self
    }

    pub const fn pure(self) -> OpDef {
        self.is(Traits::NO_EFFECTS).is(Traits::SPECULATABLE)
    }

    /// As pure as the ops inside it.
    pub const fn recursively_pure(self) -> OpDef {
        self.is(Traits::RECURSIVE_EFFECTS).is(Traits::RECURSIVELY_SPECULATABLE)
    }

    pub const fn commutative(self) -> OpDef {
        self.is(Traits::COMMUTATIVE)
    }

    /// A pure terminator that hands its operands to one of `parents`.
    pub const fn returns_to(self, parents: &'static [&'static str]) -> OpDef {
        self.pure().is(Traits::TERMINATOR).is(Traits::RETURN_LIKE).parents(parents)
    }

    pub const fn implicit_terminator(mut self, terminator: &'static OpDef) -> OpDef {
        self.terminator = Some(terminator);
        self.is(Traits::SINGLE_BLOCK)
    }

    /// A shape function whose types the results must have exactly.
    pub const fn infer(self, infer: Infer) -> OpDef {
        self.infer_with(infer, |_, inferred, declared| inferred == declared)
    }

    /// A shape function whose types the results may refine or blur.
    pub const fn infer_compatible(self, infer: Infer) -> OpDef {
        self.infer_with(infer, |cx, inferred, declared| inferred.is_compatible(cx, declared))
    }

    pub const fn infer_with(mut self, infer: Infer, allows: Compatible) -> OpDef {
        self.infer = Some((infer, allows));
        self
    }

    /// Hooks that read and write everything after the op's name. The printer starts with a space.
    pub const fn syntax(mut self, parse: Parse, print: Print) -> OpDef {
        self.syntax = Some((parse, print));
        self
    }

    /// Attaches an interface. Of two of one type, the later counts.
    pub const fn with(mut self, interface: Interface) -> OpDef {
        let mut free = 0;
        while self.interfaces[free].is_some() {
            free += 1;
        }
        self.interfaces[free] = Some(interface);
        self
    }

    pub fn interface<T: Any>(&self) -> Option<&'static T> {
        self.interfaces.iter().rev().flatten().find_map(|&interface| downcast(interface))
    }

    #[inline]
    pub fn is_registered(&self) -> bool {
        self != &UNREGISTERED
    }
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &OpDef) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}
