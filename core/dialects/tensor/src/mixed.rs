//! Lists such as `[4, %n, 1]`: an `array<i64>` property, with an operand for each entry that is [`DYNAMIC`].

use irpad_base::arith;
use irpad_ir::prelude::*;

/// An offset, size or stride: a number that is written in the op, or an `index` value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Index {
    Static(i64),
    Dynamic(Value),
}

pub type Indices = SmallVec<[Index; 4]>;
pub type Values = SmallVec<[Value; 4]>;

impl Index {
    /// The number, or [`DYNAMIC`].
    pub fn or_dynamic(self) -> i64 {
        if let Index::Static(number) = self { number } else { DYNAMIC }
    }

    pub fn as_value(self) -> Option<Value> {
        if let Index::Dynamic(value) = self { Some(value) } else { None }
    }

    /// The number, or that of the constant op behind the value.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Index::Static(number) => Some(number),
            Index::Dynamic(value) => value.constant_i64(ir).filter(|&number| number != DYNAMIC),
        }
    }

    /// The same, but static if the value is a constant.
    pub fn folded(self, ir: &Ir) -> Index {
        self.constant(ir).map_or(self, Index::Static)
    }

    /// Whether both are the same value or the same constant.
    pub fn equals(self, ir: &Ir, other: Index) -> bool {
        self.folded(ir) == other.folded(ir)
    }

    /// The value, or a new `arith.constant`.
    pub fn materialize(self, rw: &mut Rewriter) -> Value {
        self.as_value().unwrap_or_else(|| arith::index_constant(rw, self.or_dynamic()))
    }

    pub fn to_mixed(self, cx: &Context) -> Mixed {
        self.as_value().map_or_else(|| cx.index_attr(self.or_dynamic()).into(), Mixed::Value)
    }

    pub fn from_mixed(ir: &Ir, mixed: Mixed) -> Index {
        mixed.as_value().map_or_else(|| Index::Static(mixed.constant_i64(ir).unwrap_or_default()), Index::Dynamic)
    }
}

impl From<i64> for Index {
    fn from(number: i64) -> Index {
        Index::Static(number)
    }
}

impl From<Value> for Index {
    fn from(value: Value) -> Index {
        Index::Dynamic(value)
    }
}

/// Puts the values in the places of the dynamic entries. An entry without a value stays [`DYNAMIC`].
pub fn merge(statics: &[i64], values: &[Value]) -> Indices {
    let mut values = values.iter().copied();
    let entry = |&number: &i64| {
        if number == DYNAMIC { values.next().map_or(number.into(), Index::from) } else { number.into() }
    };
    statics.iter().map(entry).collect()
}

/// The list that an op holds in the operand field `field` and the property `static_<field>`.
pub fn read(op: Op, ir: &Ir, field: &str) -> Indices {
    let names_field = |property: &PropertyDef| property.name.strip_prefix("static_") == Some(field);
    let slot = op.def(ir).schema.properties.iter().position(names_field);
    let numbers = slot.and_then(|slot| op.properties(ir)[slot]?.as_i64_array(ir));
    merge(numbers.unwrap_or_default(), op.field(ir, field))
}

/// Changes the list that [`read`] gives.
pub fn write(op: Op, rw: &mut Rewriter, field: &str, list: &[Index]) {
    rw.set_operands(op, field, &values(list));
    rw.set_attr(op, &format!("static_{field}"), rw.i64_array_attr(&statics(list)));
}

/// Adds a list to an op that is being built: the next operand field, and the property of this name.
pub fn add(new: NewOp, cx: &Context, property: &str, list: &[Index]) -> NewOp {
    new.operands(&values(list)).prop(property, cx.i64_array_attr(&statics(list)))
}

pub fn statics(list: &[Index]) -> Dims {
    list.iter().map(|index| index.or_dynamic()).collect()
}

pub fn values(list: &[Index]) -> Values {
    list.iter().filter_map(|index| index.as_value()).collect()
}

pub fn all_equal(ir: &Ir, a: &[Index], b: &[Index]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, &b)| a.equals(ir, b))
}

/// Whether each entry is this constant.
pub fn all_are(ir: &Ir, list: &[Index], number: i64) -> bool {
    list.iter().all(|index| index.constant(ir) == Some(number))
}

/// Makes static the values that are constants which `accepts`, and returns whether there was one.
pub fn fold_constants(ir: &Ir, list: &mut [Index], accepts: fn(i64) -> bool) -> bool {
    let mut changed = false;
    for index in list {
        if let Some(number) = index.as_value().and(index.constant(ir)).filter(|&number| accepts(number)) {
            (*index, changed) = (Index::Static(number), true);
        }
    }
    changed
}

pub fn dynamic_count(statics: &[i64]) -> usize {
    statics.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Checks that a list has `len` entries, and an operand for each dynamic one. `what` is, say, "offset".
pub fn verify(what: &str, len: usize, statics: &[i64], values: &[Value]) -> Result {
    ensure!(statics.len() == len, "has {}, but needs {len}", count(statics.len(), what));
    let dynamic = dynamic_count(statics);
    ensure!(
        values.len() == dynamic,
        "has {} for {}",
        count(values.len(), "operand"),
        count(dynamic, &format!("dynamic {what}"))
    );
    Ok(())
}

/// Checks that there is one operand for each dynamic extent of `ty`.
pub fn verify_dynamic_extents(cx: &Context, ty: Type, values: &[Value]) -> Result {
    let shape = ty.shape(cx).unwrap_or_default();
    verify("extent", shape.len(), shape, values)
}

/// Reads a list between `brackets` into an operand field and a property.
pub fn parse_list(p: &mut OpParser, draft: &mut Draft, brackets: &str, field: &str, property: &str) -> Result {
    let mut operands = Operands::new();
    let numbers = p.list(brackets, |p| {
        if p.at_number() {
            return p.int();
        }
        ensure!(p.spelling().starts_with('%'), "{}", p.expected("a value or a whole number").message);
        operands.push(p.operand()?);
        Ok(DYNAMIC)
    });
    let numbers = numbers.map_err(|error| error.at(p.span()))?;
    draft.add_operands(field, &operands);
    draft.set(property, p.cx.i64_array_attr(&numbers));
    Ok(())
}

/// Writes the entries of a list, without brackets.
pub fn print_list(p: &mut OpPrinter, list: &[Index]) {
    p.separated(list, |p, &index| match index {
        Index::Static(number) => p.int(number),
        Index::Dynamic(value) => p.value(value),
    });
}

/// `custom<DynamicIndexList>($values, $static_values)`.
pub static INDEX_LIST: Directive = Directive {
    name: "DynamicIndexList",
    parse: |p, draft, names| parse_list(p, draft, "[]", names[0], names[1]),
    print: |op, ir, p, names| {
        let numbers = op.property(ir, names[1]).and_then(|attr| attr.as_i64_array(ir));
        print_list(p.text("["), &merge(numbers.unwrap_or_default(), op.field(ir, names[0])));
        p.text("]");
    },
};
