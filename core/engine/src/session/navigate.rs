//! What is at a place in the program's text or in the listing.
//!
//! The printer says where it mentions each value. The parser keeps only where ops start and values are defined, so a
//! use in the user's text is found by its name, among the operands of the op around it.

use std::rc::Rc;

use irpad_ir::prelude::*;
use irpad_protocol::{Description, Document, Position, TensorId, ValueInfo};

use super::Text;
use super::listing::Listing;
use super::tensors::Run;
use super::timeline::{Origin, Stage, Timeline};
use crate::Program;

/// No more uses or linked ops are reported.
const MOST: usize = 1000;

/// A value with its places in one text.
struct Found {
    value: Value,
    name: String,
    span: Span,
    definition: Span,
    uses: Vec<Span>,
}

pub fn describe(
    timeline: &Timeline,
    listing: Option<&Listing>,
    run: Option<&mut Run>,
    position: Position,
) -> Description {
    let Some(listing) = listing else { return Description::default() };
    let ir = &listing.stage.program.ir;
    let links = listing.ops().map(|(op, printed)| (op.span(ir), printed)).filter(|link| !link.0.range().is_empty());
    let is_on = |line: Span, span: Span| (line.start..=line.end).contains(&span.start);
    let (stop, stage, text, found, linked);
    if position.document == Document::Listing {
        (stop, stage, text) = (listing.stop, &listing.stage, &listing.text);
        let offset = text.offset(position.offset) as u32;
        let line = text.source.line_around(offset);
        linked = links.filter(|link| is_on(line, link.1)).map(|link| stage.text.locate(link.0)).take(MOST).collect();
        found = in_listing(listing, offset);
    } else {
        let holds = |(_, stage): &(u32, &Stage)| {
            let is_inside = |part: Span| (part.start..=part.end).contains(&(stage.text.offset(position.offset) as u32));
            stage.text.document == position.document && matches!(stage.origin, Origin::Read(part) if is_inside(part))
        };
        let Some(holder) = (0..).zip(&timeline.stages).find(holds) else { return Description::default() };
        (stop, stage, text) = (holder.0, holder.1, &*holder.1.text);
        let offset = text.offset(position.offset) as u32;
        let line = text.source.line_around(offset);
        let links = links.filter(|link| Rc::ptr_eq(&stage.text, &listing.stage.text) && is_on(line, link.0));
        linked = links.map(|link| listing.text.locate(link.1)).take(MOST).collect();
        found = in_source(&stage.program, text, offset);
    }
    let value = found.map(|Found { value, name, span, definition, uses }| {
        let (ir, tensor) = (&stage.program.ir, TensorId::Value { stop, index: value.index() as u32 });
        ValueInfo {
            name,
            ty: value.ty(ir).show(ir),
            inferred: inferred(ir, value).map(|ty| ty.show(ir)),
            contents: run.filter(|_| position.contents).map_or_else(Vec::new, |run| run.glance(timeline, tensor)),
            tensor,
            span: text.locate(span),
            definition: text.locate(definition),
            uses: uses.into_iter().map(|span| text.locate(span)).collect(),
        }
    });
    Description { value, linked }
}

fn touches(span: Span, offset: u32) -> bool {
    (span.start..=span.end).contains(&offset)
}

fn in_listing(listing: &Listing, offset: u32) -> Option<Found> {
    let ir = &listing.stage.program.ir;
    let (value, span) = listing.values().find(|mention| touches(mention.1, offset))?;
    let mut mentions = listing.values().filter(|mention| mention.0 == value).map(|mention| mention.1);
    // A result's name leads its op's line, though a use may come earlier in the text.
    let printed = listing.ops().find(|&(op, _)| Some(op) == value.defining_op(ir)).map(|(_, printed)| printed);
    let is_named =
        |other: &Span| printed.is_some_and(|op| other.start >= op.start) && listing.name(*other) == listing.name(span);
    let definition = listing.values().map(|mention| mention.1).find(is_named).or_else(|| mentions.next())?;
    let uses = mentions.filter(|&mention| mention != definition).take(MOST).collect();
    Some(Found { value, name: listing.text.slice(span).into(), span, definition, uses })
}

/// Every result and block argument.
pub fn all_values(Program { ir, root }: &Program) -> impl Iterator<Item = Value> {
    root.pre_order(ir).flat_map(|op| {
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        op.results(ir).iter().chain(blocks.flat_map(|block| block.arguments(ir))).copied()
    })
}

/// What the user's text calls a value: `%x`, or `%x#1` for a later result of a group.
pub fn written_name(ir: &Ir, text: &Text, value: Value) -> Option<String> {
    let span = value.name_span(ir);
    let name = Some(text.slice(span)).filter(|name| name.starts_with('%'))?;
    let earlier = value.defining_op(ir).map_or(&[][..], |op| &op.results(ir)[..value.position(ir)]);
    Some(match earlier.iter().rev().take_while(|other| other.name_span(ir) == span).count() {
        0 => name.into(),
        number => format!("{name}#{number}"),
    })
}

/// The value names in a part of a text, outside comments.
fn names(text: &Text, part: Span) -> impl Iterator<Item = (&str, Span)> {
    let mut start = part.start as usize;
    text.slice(part).split_inclusive('\n').flat_map(move |line| {
        let (code, base) = (line.split("//").next().unwrap_or(line), start);
        start += line.len();
        code.match_indices('%').map(move |(at, _)| {
            let is_past = |c: char| !c.is_ascii_alphanumeric() && !"_$.-#".contains(c);
            let name = &code[at..code[at + 1..].find(is_past).map_or(code.len(), |len| at + 1 + len)];
            (name.trim_end_matches("#0"), Span::new(base + at, base + at + name.len()))
        })
    })
}

fn in_source(program: &Program, text: &Text, offset: u32) -> Option<Found> {
    let Program { ir, root } = program;
    let (name, span) = names(text, text.source.line_around(offset)).find(|mention| touches(mention.1, offset))?;
    let mut ops: Vec<_> = root.pre_order(ir).map(|op| (op.span(ir).start, op)).collect();
    ops.order();
    let next_after = |start: u32| ops.partition_point(|op| op.0 <= start);
    let used = || {
        // Ops that the syntax implies start where the op that implies them does.
        let start = ops[..next_after(offset)].last()?.0;
        let nearest = ops[..next_after(offset)].iter().rev().take_while(|op| op.0 == start);
        let mut operands = nearest.flat_map(|op| op.1.self_and_ancestors(ir)).flat_map(|op| op.operands(ir)).copied();
        operands.find(|&operand| written_name(ir, text, operand).as_deref() == Some(name))
    };
    let value = all_values(program).find(|value| value.name_span(ir).start == span.start).or_else(used)?;
    let definition = value.name_span(ir);
    let mut users: Vec<_> = value.users(ir).take(MOST).map(|user| user.span(ir).start).collect();
    users.order();
    users.dedup();
    let extent = |start| Span { start, end: ops.get(next_after(start)).map_or(text.source.span().end, |next| next.0) };
    let mentions = users.into_iter().flat_map(|start| names(text, extent(start)));
    let uses = mentions.filter(|mention| mention.0 == name && mention.1 != definition).map(|mention| mention.1);
    Some(Found { value, name: name.into(), span, definition, uses: uses.take(MOST).collect() })
}

/// The type that shape functions give a value, going forward through its block, if that says more than its own.
fn inferred(ir: &Ir, value: Value) -> Option<Type> {
    let known = |ty: Type| ty.shape(ir).map(|shape| shape.iter().filter(|&&extent| extent != DYNAMIC).count());
    let (last, mut better) = (value.defining_op(ir)?, rustc_hash::FxHashMap::default());
    for op in last.block(ir)?.ops(ir).take_while(|&op| last.next(ir) != Some(op)) {
        let is_open = op.results(ir).iter().any(|it| it.ty(ir).is_tensor(ir) && it.ty(ir).static_shape(ir).is_none());
        let Some((infer, _)) = op.def(ir).infer.filter(|_| is_open) else { continue };
        let types = infer(op, &Query { types: &|value| better.get(&value).copied(), ..Query::new(ir) });
        for (&result, ty) in op.results(ir).iter().zip(types.unwrap_or_default()) {
            if known(ty) > known(result.ty(ir)) {
                better.insert(result, ty);
            }
        }
    }
    better.remove(&value)
}
