//! The directives that the ops' format strings use.

pub mod layout;
pub mod regions;

use irpad_ir::prelude::*;

use crate::attrs::{DotDimensions, Precision};
use crate::types::real_part;

/// Reads the types of an op: a function type, or one type from which `expand` makes the operands' and the result's.
fn parse_types(
    p: &mut OpParser,
    draft: &mut Draft,
    expand: impl FnOnce(&mut OpParser, Type, usize) -> Result<(Types, Type)>,
) -> Result {
    let ty = p.ty()?;
    let (inputs, results) = match ty.as_function(p.cx) {
        Some((inputs, results)) => (inputs.into(), Types::from(results)),
        None => expand(p, ty, draft.operands("operands").len()).map(|(inputs, result)| (inputs, smallvec![result]))?,
    };
    ensure!(results.len() == 1, "has one result, but its type gives {}", results.len());
    draft.add_types("operands", &inputs);
    draft.add_types("results", &results);
    Ok(())
}

/// Writes the result's type if the operands all have the type `expected`, and else the function type.
fn print_types(op: Op, ir: &Ir, p: &mut OpPrinter, expected: Type) {
    if op.operands(ir).iter().all(|operand| operand.ty(ir) == expected) {
        p.ty(op.ty(ir))
    } else {
        p.signature(op)
    };
}

/// One type, if the operands and the result all have it.
pub static SAME_TYPE: Directive = Directive {
    name: "SameType",
    parse: |p, draft, _| parse_types(p, draft, |_, ty, operands| Ok((smallvec![ty; operands], ty))),
    print: |op, ir, p, _| print_types(op, ir, p, op.ty(ir)),
};

/// The complex result's type, if the operands have that of its parts.
pub static COMPLEX_TYPE: Directive = Directive {
    name: "ComplexType",
    parse: |p, draft, _| {
        parse_types(p, draft, |p, ty, operands| {
            let part = ty.element(p).as_complex(p).filter(|_| ty.is_tensor(p));
            let part = part.ok_or_else(|| error!("gives a tensor of complex numbers, not {}", ty.show(p)))?;
            Ok((smallvec![ty.with_element(p, part); operands], ty))
        })
    },
    print: |op, ir, p, _| print_types(op, ir, p, op.ty(ir).with_element(ir, real_part(ir, op.ty(ir).element(ir)))),
};

/// The predicate's type and the result's, if both choices have that.
pub static SELECT_TYPE: Directive = Directive {
    name: "SelectType",
    parse: |p, draft, _| {
        parse_types(p, draft, |p, predicate, _| {
            let ty = p.expect(",").and_then(|()| p.ty())?;
            ensure!(!p.at(","), "takes two types, or a function type");
            Ok((smallvec![predicate, ty, ty], ty))
        })
    },
    print: |op, ir, p, _| {
        let (types, ty) = (op.operand_types(ir), op.ty(ir));
        if types[1..] == [ty, ty] {
            p.ty(types[0]).text(", ").ty(ty)
        } else {
            p.signature(op)
        };
    },
};

/// The type of a tuple, which says those of its fields.
pub static TUPLE_TYPE: Directive = Directive {
    name: "TupleType",
    parse: |p, draft, _| {
        let ty = p.ty()?;
        draft.add_types("operands", ty.as_tuple(p).ok_or_else(|| error!("gives a tuple, not {}", ty.show(p)))?);
        draft.add_types("results", &[ty]);
        Ok(())
    },
    print: |op, ir, p, _| _ = p.ty(op.ty(ir)),
};

/// The operands' types, which the results have too.
pub static PAIRWISE_TYPES: Directive = Directive {
    name: "PairwiseTypes",
    parse: |p, draft, _| {
        let types = p.types()?;
        draft.add_types("operands", &types);
        draft.add_types("results", &types);
        Ok(())
    },
    print: |op, ir, p, _| _ = p.types_of(op.operands(ir)),
};

/// Any number of operands, each followed by a comma.
pub static LEADING_OPERANDS: Directive = Directive {
    name: "LeadingOperands",
    parse: |p, draft, _| {
        while p.token() == Token::Value {
            draft.add_operands("operands", &[p.operand()?]);
            p.expect(",")?;
        }
        Ok(())
    },
    print: |op, ir, p, _| _ = p.values(op.operands(ir)).text(","),
};

fn enum_of(def: &OpDef, property: &str) -> &'static EnumDef {
    match def.schema.declared_slot(property).map(|slot| def.schema.properties[slot].kind.syntax) {
        Some(AttrSyntax::Enum(cases)) => cases,
        _ => panic!("'{property}' of {} is not an enum", def.name),
    }
}

fn print_word<'p, 'a>(p: &'p mut OpPrinter<'a>, cases: &EnumDef, attr: Option<Attr>) -> &'p mut OpPrinter<'a> {
    let word = attr.and_then(|attr| cases.bits(p, attr)).map(|bits| cases.spell(bits));
    p.text(&word.unwrap_or_default())
}

/// The bare case of an enum.
pub static WORD: Directive = Directive {
    name: "Word",
    parse: |p, draft, fields| {
        let cases = enum_of(draft.def, fields[0]);
        draft.set(fields[0], cases.attr(p.cx, p.enum_bits(cases)?));
        Ok(())
    },
    print: |op, ir, p, fields| _ = print_word(p, enum_of(op.def(ir), fields[0]), op.property(ir, fields[0])),
};

/// Reads `name =` if it is there.
pub fn eat_key(p: &mut Parser, name: &str) -> Result<bool> {
    if p.eat(name) { p.expect("=").map(|()| true) } else { Ok(false) }
}

pub fn expect_key(p: &mut Parser, name: &str) -> Result {
    p.expect(name).and_then(|()| p.expect("="))
}

/// `, precision = [HIGH, HIGH]` and `, algorithm = <...>`, each if it is there.
pub static PRECISION: Directive = Directive {
    name: "Precision",
    parse: |p, draft, fields| {
        let mut has_more = p.eat(",");
        if has_more && (fields.len() == 1 || !p.at("algorithm")) {
            expect_key(p, "precision")?;
            let precisions = p.list("[]", |p| Ok(Precision::DEF.attr(p.cx, p.enum_bits(Precision::DEF)?)))?;
            draft.set(fields[0], p.array_attr(precisions));
            has_more = fields.len() > 1 && p.eat(",");
        }
        if has_more {
            expect_key(p, "algorithm")?;
            draft.set(fields[1], p.property(crate::attrs::DotAlgorithm::KIND.syntax)?);
        }
        Ok(())
    },
    print: |op, ir, p, _| {
        if let Some(all) = op.property(ir, "precision_config").and_then(|attr| attr.as_array(ir)) {
            p.text(", precision = [").separated(all, |p, &each| print_word(p, Precision::DEF, Some(each))).text("]");
        }
        if let Some(algorithm) = op.property(ir, "algorithm") {
            p.text(", algorithm = ").property(crate::attrs::DotAlgorithm::KIND.syntax, algorithm);
        }
    },
};

fn parse_dimension_pair(p: &mut Parser) -> Result<[Dims; 2]> {
    Ok([p.int_list()?, p.expect("x").and_then(|()| p.int_list())?])
}

/// `batching_dims = [0] x [0], contracting_dims = [2] x [1]`.
pub static DOT_DIMENSIONS: Directive = Directive {
    name: "DotDimensions",
    parse: |p, draft, fields| {
        let mut batching = Default::default();
        if eat_key(p, "batching_dims")? {
            batching = parse_dimension_pair(p)?;
            p.expect(",")?;
        }
        expect_key(p, "contracting_dims")?;
        let ([a, b], [c, d]): ([Dims; 2], _) = (batching, parse_dimension_pair(p)?);
        draft.set(fields[0], DotDimensions::attr(p, [&a, &b, &c, &d]));
        Ok(())
    },
    print: |op, ir, p, fields| {
        let dims = DotDimensions::verified(ir, op.property(ir, fields[0]));
        let (lhs, rhs) = (dims.lhs_batching_dimensions, dims.rhs_batching_dimensions);
        if !lhs.is_empty() || !rhs.is_empty() {
            p.text("batching_dims = ").int_list(lhs).text(" x ").int_list(rhs).text(", ");
        }
        let (lhs, rhs) = (dims.lhs_contracting_dimensions, dims.rhs_contracting_dimensions);
        p.text("contracting_dims = ").int_list(lhs).text(" x ").int_list(rhs);
    },
};

/// `[start:limit, start:limit:stride]`.
pub static RANGES: Directive = Directive {
    name: "Ranges",
    parse: |p, draft, fields| {
        let ranges = p.list("[]", |p| {
            Ok([p.int()?, p.expect(":").and_then(|()| p.int())?, if p.eat(":") { p.int()? } else { 1 }])
        })?;
        for (at, field) in fields.iter().enumerate() {
            draft.set(field, p.i64_array_attr(&ranges.iter().map(|range| range[at]).collect::<Dims>()));
        }
        Ok(())
    },
    print: |op, ir, p, _| {
        let slice = crate::ops::Slice(op);
        let ranges = slice.start_indices(ir).iter().zip(slice.limit_indices(ir)).zip(slice.strides(ir));
        p.text("[").separated(ranges, |p, ((&start, &limit), &stride)| {
            let p = p.int(start).text(":").int(limit);
            if stride == 1 { p } else { p.text(":").int(stride) }
        });
        p.text("]");
    },
};

/// `e5m10`: the bits of an exponent and of a mantissa.
pub static FLOAT_FORMAT: Directive = Directive {
    name: "FloatFormat",
    parse: |p, draft, fields| {
        let number = |digits: &str| digits.parse::<i32>().ok();
        let bits = p.spelling().strip_prefix('e').and_then(|rest| rest.split_once('m'));
        let bits = bits.and_then(|(exponent, mantissa)| Some([number(exponent)?, number(mantissa)?]));
        let bits = bits.ok_or_else(|| p.expected("a format such as e5m10"))?;
        fields.iter().zip(bits).for_each(|(field, bits)| draft.set(field, p.int_attr(Type::I32, bits.into())));
        p.advance();
        Ok(())
    },
    print: |op, ir, p, _| {
        let op = crate::ops::ReducePrecision(op);
        p.text("e").int(op.exponent_bits(ir)).text("m").int(op.mantissa_bits(ir));
    },
};

/// `({ ... }, { ... })`, if there are regions.
pub static OPTIONAL_REGIONS: Directive = Directive {
    name: "OptionalRegions",
    parse: |p, draft, fields| {
        if p.at("(") {
            p.list("()", |p| p.region(&[]))?.into_iter().for_each(|region| draft.add_region(fields[0], region));
        }
        Ok(())
    },
    print: |op, ir, p, _| {
        if !op.regions(ir).is_empty() {
            p.text(" (").separated(op.regions(ir), |p, &region| p.region(region, RegionStyle::FULL)).text(")");
        }
    },
};

/// A constant is written as its data, unless its type is another: then it has the generic form.
pub fn parse_constant(p: &mut OpParser, draft: &mut Draft) -> Result {
    if p.at("(") {
        return p.generic_op(draft);
    }
    p.attr_dict(draft)?;
    let value = p.attr()?;
    let ty = value.ty(p).filter(|_| value.is_elements(p));
    draft.add_types("results", &[ty.ok_or_else(|| error!("needs dense data, not {}", value.show(p)))?]);
    draft.set("value", value);
    Ok(())
}

pub fn print_constant(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let value = crate::ops::Constant(op).literal(ir);
    if value.ty(ir) == Some(op.ty(ir)) {
        p.attr_dict(op, &["value"]).text(" ").attr(value)
    } else {
        p.generic_op(op)
    };
}
