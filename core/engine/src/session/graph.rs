//! A function's dataflow or control flow, as nodes and edges.

use irpad_ir::prelude::*;
use irpad_protocol::{Drawing, Edge, Flow, Graph, Node, Role, TensorId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::Listing;
use super::tensors::entry;

/// In characters.
const WIDEST: usize = 56;
/// Of a longer block, only the first ops and the last are shown.
const OPS_PER_BLOCK: usize = 6;

pub fn draw(listing: &Listing, drawing: &Drawing) -> Graph {
    let mut drawer = Drawer { listing, ir: &listing.stage.program.ir, graph: Graph::default() };
    if let Some(function) = entry(&listing.stage.program, drawing.function.as_deref()) {
        match drawing.flow {
            Flow::Data => drawer.data(function.regions(drawer.ir)[0]),
            Flow::Control => drawer.control(function),
        }
    }
    drawer.graph
}

struct Drawer<'a> {
    listing: &'a Listing,
    ir: &'a Ir,
    graph: Graph,
}

fn shortened(text: &str) -> String {
    let line = text.lines().next().unwrap_or("");
    line.char_indices().nth(WIDEST).map_or_else(|| line.into(), |(end, _)| format!("{}…", &line[..end]))
}

impl Drawer<'_> {
    /// None if the graph is full.
    fn node(
        &mut self,
        role: Role,
        span: Span,
        value: Option<Value>,
        lines: impl FnOnce() -> Vec<String>,
    ) -> Option<u32> {
        if self.graph.nodes.len() == Graph::MAX_NODES {
            self.graph.omitted += 1;
            return None;
        }
        let tensor = value.map(|value| TensorId::Value { stop: self.listing.stop, index: value.index() as u32 });
        let span = (!span.range().is_empty()).then(|| self.listing.stage.text.locate(span));
        self.graph.nodes.push(Node { lines: lines().iter().map(|line| shortened(line)).collect(), role, span, tensor });
        Some(self.graph.nodes.len() as u32 - 1)
    }

    fn edge(&mut self, from: u32, to: u32, label: &str) {
        if self.graph.edges.len() < 4 * Graph::MAX_NODES {
            self.graph.edges.push(Edge { from, to, label: shortened(label) });
        }
    }

    fn data(&mut self, body: Region) {
        let (ir, listing) = (self.ir, self.listing);
        let names: FxHashMap<_, _> = listing.values().map(|(value, span)| (value, listing.name(span))).collect();
        let name = |value: &Value| names.get(value).map(|&name| name.to_owned());
        let (mut sources, mut ops) = (FxHashMap::default(), Vec::new());
        for block in body.blocks(ir) {
            for argument in block.arguments(ir) {
                let node = self
                    .node(Role::Argument, argument.loc(ir).span, Some(*argument), || Vec::from_iter(name(argument)));
                sources.extend(node.map(|node| (*argument, node)));
            }
            for op in block.ops(ir) {
                let first = op.results(ir).first();
                let constant = first.and_then(|value| value.constant(ir));
                let role = match constant {
                    Some(_) => Role::Constant,
                    None if op.has(ir, Traits::TERMINATOR) => Role::Exit,
                    None => Role::Op,
                };
                let lines = || {
                    let value = constant.map(|attr| format!(" = {}", attr.show(ir).split(" : ").next().unwrap_or("")));
                    let detail = first.and_then(name).map(|name| name + &value.unwrap_or_default());
                    [op.name(ir).to_owned()].into_iter().chain(detail).collect()
                };
                let Some(node) = self.node(role, op.span(ir), first.copied(), lines) else { continue };
                sources.extend(op.results(ir).iter().map(|&result| (result, node)));
                ops.push((op, node));
            }
        }
        for (op, to) in ops {
            // What its regions use from outside counts as its operands.
            let mut seen = FxHashSet::default();
            for operand in op.pre_order(ir).flat_map(|inner| inner.operands(ir)).filter(|&&value| seen.insert(value)) {
                let Some(&from) = sources.get(operand) else { continue };
                let ty = operand.ty(ir).show(ir);
                self.edge(from, to, ty.strip_prefix("tensor<").and_then(|ty| ty.strip_suffix('>')).unwrap_or(&ty));
            }
        }
    }

    fn control(&mut self, function: Op) {
        let (ir, listing) = (self.ir, self.listing);
        let texts: FxHashMap<_, _> = listing.ops().map(|(op, span)| (op, listing.text.slice(span))).collect();
        let regions = function.pre_order(ir).flat_map(|op| op.regions(ir));
        let branching =
            regions.filter(|region| region.blocks(ir).nth(1).is_some() || region.parent_op(ir) == Some(function));
        let mut nodes = Vec::new();
        for (number, block) in branching.flat_map(|region| region.blocks(ir).enumerate()) {
            let role = match block.successors(ir) {
                _ if number == 0 => Role::Argument,
                [] => Role::Exit,
                _ => Role::Op,
            };
            let lines = || {
                let mut lines: Vec<_> = block.ops(ir).filter_map(|op| texts.get(&op).copied().map(shortened)).collect();
                if lines.len() > OPS_PER_BLOCK + 1 {
                    let hidden = OPS_PER_BLOCK - 1..lines.len() - 1;
                    lines.splice(hidden.clone(), [format!("… {} more", hidden.len())]);
                }
                [vec![format!("^bb{number}")], lines].concat()
            };
            let span = block.first_op(ir).map(|op| op.span(ir)).unwrap_or_default();
            nodes.extend(self.node(role, span, None, lines).map(|node| (block, node)));
        }
        let positions: FxHashMap<_, _> = nodes.iter().copied().collect();
        for (block, from) in nodes {
            let condition = block.last_op(ir).and_then(|op| op.operands(ir).first());
            let successors = block.successors(ir);
            let is_conditional = successors.len() == 2 && condition.is_some_and(|value| value.ty(ir) == Type::I1);
            for (nth, to) in successors.iter().enumerate().filter_map(|(nth, it)| Some((nth, *positions.get(it)?))) {
                self.edge(from, to, if is_conditional { ["true", "false"][nth] } else { "" });
            }
        }
    }
}
