//! Rules for the types of operands and results. One rule serves the verifier, the parser and the builder.

use crate::prelude::*;

/// What a type must be. Rules compose in constants: `const MATRIX: Rule = FLOAT.tensor().ranks(2, 2);`.
#[derive(Clone, Copy)]
pub enum Rule {
    /// A description, such as "a float", and a test.
    Test(&'static str, fn(&Context, Type) -> bool),
    /// One type, which the syntax need not give.
    Exactly(Type),
    /// One type that has to be interned first.
    Built(fn(&Context) -> Type),
    /// A dialect's type. If it has no parameters, the syntax need not give it.
    Item(&'static ItemDef),
    OneOf(&'static [Rule]),
    Shaped(Shaped),
    /// The same type as every other field with this variable.
    Variable(&'static str, &'static Rule),
    /// A function of a variable's type, or `None` if the variable has an unsuitable one.
    Derived(&'static str, fn(&Context, Type) -> Option<Type>),
}

/// Containers of an element, or perhaps the element itself.
#[derive(Clone, Copy)]
pub struct Shaped {
    element: &'static Rule,
    scalar: bool,
    vector: bool,
    tensor: bool,
    memref: bool,
    ranks: Option<(u8, u8)>,
    is_static: bool,
}

pub const ANY: Rule = Rule::Test("any type", |_, _| true);
pub const I1: Rule = Rule::Exactly(Type::I1);
pub const I8: Rule = Rule::Exactly(Type::I8);
pub const I16: Rule = Rule::Exactly(Type::I16);
pub const I32: Rule = Rule::Exactly(Type::I32);
pub const I64: Rule = Rule::Exactly(Type::I64);
pub const F32: Rule = Rule::Exactly(Type::F32);
pub const F64: Rule = Rule::Exactly(Type::F64);
pub const INDEX: Rule = Rule::Exactly(Type::INDEX);
pub const INT: Rule = Rule::Test("an integer", |cx, ty| ty.is_int(cx));
pub const SIGNLESS_INT: Rule = Rule::Test("a signless integer", |cx, ty| ty.is_signless(cx));
pub const SIGNLESS_INT_OR_INDEX: Rule = Rule::OneOf(&[SIGNLESS_INT, INDEX]);
pub const FLOAT: Rule = Rule::Test("a float", |cx, ty| ty.is_float(cx));
pub const COMPLEX: Rule = Rule::Test("a complex number", |cx, ty| ty.is_complex(cx));
pub const FUNCTION: Rule = Rule::Test("a function", |cx, ty| ty.as_function(cx).is_some());
pub const SHAPED: Rule = Rule::Test("a tensor, vector or memref", |cx, ty| ty.is_shaped(cx));
pub const TENSOR: Rule = ANY.tensor();
pub const RANKED_TENSOR: Rule = TENSOR.ranked();
pub const VECTOR: Rule = ANY.vector();
pub const MEMREF: Rule = ANY.memref();
pub const RANKED_MEMREF: Rule = MEMREF.ranked();
pub const BOOL_LIKE: Rule = I1.like();
pub const FLOAT_LIKE: Rule = FLOAT.like();
pub const SIGNLESS_INT_LIKE: Rule = SIGNLESS_INT_OR_INDEX.like();

impl Rule {
    const fn inside(&'static self, [scalar, vector, tensor, memref]: [bool; 4]) -> Rule {
        Rule::Shaped(Shaped { element: self, scalar, vector, tensor, memref, ranks: None, is_static: false })
    }

    /// This, or a vector or tensor of it.
    pub const fn like(&'static self) -> Rule {
        self.inside([true, true, true, false])
    }

    pub const fn vector(&'static self) -> Rule {
        self.inside([false, true, false, false])
    }

    /// A tensor of this, ranked or not.
    pub const fn tensor(&'static self) -> Rule {
        self.inside([false, false, true, false])
    }

    /// A memref of this, ranked or not.
    pub const fn memref(&'static self) -> Rule {
        self.inside([false, false, false, true])
    }

    const fn shaped(self) -> Shaped {
        let Rule::Shaped(shaped) = self else { panic!("only a container has a shape") };
        shaped
    }

    pub const fn ranked(self) -> Rule {
        self.ranks(0, u8::MAX)
    }

    /// Limits a container to these ranks and those between. `u8::MAX` is no limit.
    pub const fn ranks(self, lowest: u8, highest: u8) -> Rule {
        Rule::Shaped(Shaped { ranks: Some((lowest, highest)), ..self.shaped() })
    }

    pub const fn static_shape(self) -> Rule {
        Rule::Shaped(Shaped { is_static: true, ..self.shaped() })
    }

    /// The type that `derive` makes of this variable's.
    pub const fn map(self, derive: fn(&Context, Type) -> Option<Type>) -> Rule {
        let Rule::Variable(name, _) = self else { panic!("only a variable can be mapped") };
        Rule::Derived(name, derive)
    }

    /// The element type of this variable's.
    pub const fn element(self) -> Rule {
        self.map(|cx, ty| Some(ty.element(cx)))
    }

    /// This variable's shape, with `i1` elements.
    pub const fn booleans(self) -> Rule {
        self.map(|cx, ty| Some(ty.with_element(cx, Type::I1)))
    }

    /// Whether the type fits, leaving aside its relation to other fields.
    pub fn accepts(&self, cx: &Context, ty: Type) -> bool {
        match *self {
            Rule::Test(_, test) => test(cx, ty),
            Rule::Exactly(only) => ty == only,
            Rule::Built(build) => ty == build(cx),
            Rule::Item(def) => ty.is(cx, def),
            Rule::OneOf(rules) => rules.iter().any(|rule| rule.accepts(cx, ty)),
            Rule::Shaped(shaped) => shaped.accepts(cx, ty),
            Rule::Variable(_, rule) => rule.accepts(cx, ty),
            Rule::Derived(..) => true,
        }
    }

    pub fn describe(&self, cx: &Context) -> String {
        match *self {
            Rule::Test(what, _) => what.into(),
            Rule::Exactly(only) => only.show(cx),
            Rule::Built(build) => build(cx).show(cx),
            Rule::Item(def) => format!("!{}", def.name),
            Rule::OneOf(rules) => rules.iter().map(|rule| rule.describe(cx)).collect::<Vec<_>>().join(" or "),
            Rule::Shaped(shaped) => shaped.describe(cx),
            Rule::Variable(_, rule) => rule.describe(cx),
            Rule::Derived(..) => "a type that follows from the others".into(),
        }
    }
}

impl Shaped {
    fn accepts(&self, cx: &Context, ty: Type) -> bool {
        let (allowed, shape, element) = match ty.kind(cx) {
            TypeKind::Vector { shape, element, .. } => (self.vector, Some(&shape[..]), element),
            TypeKind::Tensor { shape, element, .. } => (self.tensor, shape.as_deref(), element),
            TypeKind::MemRef { shape, element, .. } => (self.memref, shape.as_deref(), element),
            _ => return self.scalar && self.element.accepts(cx, ty),
        };
        let rank = shape.map(|shape| u8::try_from(shape.len()).unwrap_or(u8::MAX));
        allowed
            && self.ranks.is_none_or(|(lowest, highest)| rank.is_some_and(|rank| (lowest..=highest).contains(&rank)))
            && (!self.is_static || shape.is_some_and(|shape| !shape.contains(&DYNAMIC)))
            && self.element.accepts(cx, *element)
    }

    fn describe(&self, cx: &Context) -> String {
        let element = self.element.describe(cx);
        if self.scalar {
            return format!("{element}, alone or in a vector or tensor");
        }
        let container = if self.vector { "vector" } else { ["memref", "tensor"][usize::from(self.tensor)] };
        let container = match self.ranks {
            None => container.into(),
            Some((0, u8::MAX)) => format!("ranked {container}"),
            Some((lowest, u8::MAX)) => format!("{container} of rank {lowest} or more"),
            Some((lowest, highest)) if lowest == highest => format!("{container} of rank {lowest}"),
            Some((lowest, highest)) => format!("{container} of rank {lowest} to {highest}"),
        };
        let holding = if element == "any type" { String::new() } else { format!(" whose element is {element}") };
        format!("a {}{container}{holding}", if self.is_static { "statically shaped " } else { "" })
    }
}

/// The types that an op's variables have, and the field that gave each.
#[derive(Default)]
pub(crate) struct Bindings(SmallVec<[(&'static str, Type, &'static str); 2]>);

impl Bindings {
    /// Notes the type of a field. The first field with a variable decides it.
    pub fn bind(&mut self, field: &crate::def::Field<Rule>, ty: Type) {
        if let Rule::Variable(name, _) = field.rule
            && self.variable(name).is_none()
        {
            self.0.push((name, ty, field.name));
        }
    }

    /// A variable's type, and the field that it comes from.
    pub fn variable(&self, name: &str) -> Option<(Type, &'static str)> {
        self.0.iter().find(|entry| entry.0 == name).map(|&(_, ty, field)| (ty, field))
    }

    /// The only type that the rule leaves.
    pub fn resolve(&self, cx: &Context, rule: &Rule) -> Option<Type> {
        match *rule {
            Rule::Exactly(only) => Some(only),
            Rule::Built(build) => Some(build(cx)),
            Rule::Item(def) if matches!(def.body, ItemBody::None) => Some(cx.dialect_type(def, &[])),
            Rule::Variable(name, rule) => self.variable(name).map(|(ty, _)| ty).or_else(|| self.resolve(cx, rule)),
            Rule::Derived(name, derive) => derive(cx, self.variable(name)?.0),
            Rule::Test(..) | Rule::Item(_) | Rule::OneOf(_) | Rule::Shaped(_) => None,
        }
    }
}
