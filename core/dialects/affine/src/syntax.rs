//! The custom syntax.

use irpad_base::arith::AtomicKind;
use irpad_ir::def::SEGMENT_SIZES;
use irpad_ir::prelude::*;

use crate::*;

/// The values named inside affine expressions, in order of first use.
#[derive(Default)]
struct Inputs {
    /// Dimensions, then symbols.
    lists: [Vec<(String, Operand)>; 2],
}

impl Inputs {
    fn expr(&mut self, p: &mut Parser) -> Result<AffineExpr> {
        p.affine_expr(&mut |p| {
            let (is_symbol, start) = (p.eat("symbol"), p.span());
            let operand = if is_symbol { p.enclosed("()", Parser::operand)? } else { p.operand()? };
            let name = format!("{}#{}", &p.source().text[operand.span.range()], operand.number);
            let find =
                |list: &Vec<(String, Operand)>| list.iter().position(|entry| entry.0 == name).map(|at| at as u32);
            if let Some(earlier) =
                find(&self.lists[0]).map(AffineExpr::Dim).or(find(&self.lists[1]).map(AffineExpr::Symbol))
            {
                return Ok(earlier);
            }
            let list = &mut self.lists[usize::from(is_symbol)];
            list.push((name, operand));
            let position =
                u32::try_from(list.len() - 1).map_err(|_| error!("there are too many operands").at(start))?;
            Ok(if is_symbol { AffineExpr::Symbol(position) } else { AffineExpr::Dim(position) })
        })
    }

    fn finish(self, cx: &Context, results: Vec<AffineExpr>) -> (Attr, Operands) {
        let map = AffineMap { dims: self.lists[0].len() as u32, symbols: self.lists[1].len() as u32, results };
        (cx.map_attr(map), self.lists.into_iter().flatten().map(|entry| entry.1).collect())
    }
}

/// `[%i + 1, symbol(%n)]`.
fn subscripts(p: &mut Parser) -> Result<(Attr, Operands)> {
    let mut inputs = Inputs::default();
    let results = p.list("[]", |p| inputs.expr(p))?;
    Ok(inputs.finish(p, results.into_vec()))
}

fn print_exprs<'p, 'a>(p: &'p mut OpPrinter<'a>, applied: &Applied) -> &'p mut OpPrinter<'a> {
    p.separated(&applied.map.results, |p, result| p.affine_expr_of(result, applied.dims(), applied.symbols()))
}

pub static SUBSCRIPTS: Directive = Directive {
    name: "Subscripts",
    parse: |p, draft, _| {
        let (map, operands) = subscripts(p)?;
        draft.set("map", map);
        draft.add_operands("indices", &operands);
        Ok(())
    },
    print: |op, ir, p, _| _ = print_exprs(p.text("["), &MapOp(op).applied(ir)).text("]"),
};

/// `(%d)[%s]`, which must fit a map or a set.
fn dims_and_symbols(p: &mut OpParser, attr: Attr) -> Result<Operands> {
    let (dims, symbols) = match attr.kind(p.cx) {
        AttrKind::AffineMap(map) => (map.dims, map.symbols),
        AttrKind::IntegerSet(set) => (set.dims, set.symbols),
        _ => bail!("needs an affine map or set, not {}", attr.show(p)),
    };
    let mut operands = p.operand_list("()")?;
    let given_dims = operands.len();
    operands.extend(if p.at("[") { p.operand_list("[]")? } else { Operands::new() });
    let given = (given_dims, operands.len() - given_dims);
    ensure!(
        given == (dims as usize, symbols as usize),
        "needs {} and {}, but is given {} and {}",
        count(dims, "dimension"),
        count(symbols, "symbol"),
        given.0,
        given.1
    );
    Ok(operands)
}

fn print_operands<'p, 'a>(p: &'p mut OpPrinter<'a>, applied: &Applied) -> &'p mut OpPrinter<'a> {
    p.text("(").values(applied.dims()).text(")");
    if applied.symbols().is_empty() { p } else { p.text("[").values(applied.symbols()).text("]") }
}

pub fn parse_map_op(p: &mut OpParser, draft: &mut Draft) -> Result {
    let map = p.attr()?;
    draft.set("map", map);
    draft.add_operands("indices", &dims_and_symbols(p, map)?);
    p.attr_dict(draft)
}

pub fn print_map_op(op: Op, ir: &Ir, p: &mut OpPrinter) {
    print_operands(p.text(" ").attr(ir.map_attr(MapOp(op).map(ir).clone())), &MapOp(op).applied(ir))
        .attr_dict(op, &["map"]);
}

/// `10`, `%n`, or a map with its operands, which needs `keyword` if it has several results.
fn parse_bound(p: &mut OpParser, keyword: &str) -> Result<(Attr, Operands)> {
    let (cx, has_keyword) = (p.cx, p.eat(keyword));
    let single = |symbols, result| cx.map_attr(AffineMap { dims: 0, symbols, results: vec![result] });
    if p.token() == Token::Value {
        return Ok((single(1, AffineExpr::Symbol(0)), smallvec![p.operand()?]));
    }
    if p.at_number() {
        return Ok((single(0, p.int()?.into()), Operands::new()));
    }
    let attr = p.attr()?;
    if let Some(constant) = attr.as_i64(cx) {
        return Ok((single(0, constant.into()), Operands::new()));
    }
    ensure!(
        has_keyword || attr.as_map(cx).is_none_or(|map| map.results.len() < 2),
        "needs '{keyword}' before a bound with several results"
    );
    Ok((attr, dims_and_symbols(p, attr)?))
}

fn print_bound(p: &mut OpPrinter, bound: &Applied, keyword: &str) {
    match (&bound.map.results[..], bound.map.dims, bound.map.symbols) {
        (&[AffineExpr::Const(constant)], 0, 0) => p.int(constant),
        ([AffineExpr::Symbol(_)], 0, 1) => p.value(bound.operands[0]),
        (results, ..) => {
            let map = p.map_attr(bound.map.clone());
            print_operands(p.text(if results.len() == 1 { "" } else { keyword }).attr(map), bound)
        }
    };
}

pub fn parse_for(p: &mut OpParser, draft: &mut Draft) -> Result {
    let mut arguments = vec![p.argument_of_type(Type::INDEX)?];
    for (before, keyword, map, field) in
        [("=", "max", "lower_map", "lower_operands"), ("to", "min", "upper_map", "upper_operands")]
    {
        p.expect(before)?;
        let (attr, operands) = parse_bound(p, keyword)?;
        draft.set(map, attr);
        draft.add_operands(field, &operands);
    }
    let step = if p.eat("step") { p.int()? } else { 1 };
    draft.set("step", p.index_attr(step));
    if p.eat("iter_args") {
        let pairs = p.list("()", |p| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?)))?;
        let types = p.optional_arrow_types()?;
        ensure!(
            pairs.len() == types.len(),
            "carries {}, but has {}",
            count(pairs.len(), "value"),
            count(types.len(), "result type")
        );
        arguments.extend(pairs.iter().zip(&types).map(|(pair, &ty)| Argument::new(pair.0, ty)));
        draft.add_operands("inits", &pairs.iter().map(|pair| pair.1).collect::<Operands>());
        draft.add_types("inits", &types);
        draft.add_types("outputs", &types);
    }
    draft.add_region("region", p.body(&FOR, &arguments)?);
    p.attr_dict(draft)
}

pub fn print_for(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let this = For(op);
    print_bound(p.text(" ").value(this.counter(ir)).text(" = "), &this.lower(ir), "max ");
    print_bound(p.text(" to "), &this.upper(ir), "min ");
    if this.step(ir) != 1 {
        p.text(" step ").int(this.step(ir));
    }
    if !this.inits(ir).is_empty() {
        let pairs = this.carried(ir).iter().zip(this.inits(ir));
        p.text(" iter_args(").separated(pairs, |p, (&name, &init)| p.value(name).text(" = ").value(init));
        p.text(") -> (").types_of(op.results(ir)).text(")");
    }
    p.text(" ").region(this.region(ir), RegionStyle::BODY.terminator(!this.inits(ir).is_empty()));
    p.attr_dict(op, &["lowerBoundMap", "upperBoundMap", "step", SEGMENT_SIZES]);
}

pub fn parse_if(p: &mut OpParser, draft: &mut Draft) -> Result {
    let set = p.attr()?;
    let operands = dims_and_symbols(p, set)?;
    draft.set("condition", set);
    draft.add_operands("indices", &operands);
    draft.add_types("indices", &vec![Type::INDEX; operands.len()]);
    draft.add_types("outputs", &p.optional_arrow_types()?);
    draft.add_region("then_region", p.body(&IF, &[])?);
    if p.eat("else") {
        draft.add_region("else_region", p.body(&IF, &[])?);
    }
    p.attr_dict(draft)
}

pub fn print_if(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (this, style) = (If(op), RegionStyle::BODY.terminator(!op.results(ir).is_empty()));
    op.property(ir, "condition").into_iter().for_each(|set| _ = p.text(" ").attr(set));
    print_operands(p, &this.applied(ir)).optional_arrow_types(&op.result_types(ir));
    p.text(" ").region(this.then_region(ir), style);
    if !this.else_region(ir).is_empty(ir) {
        p.text(" else ").region(this.else_region(ir), style);
    }
    p.attr_dict(op, &["condition"]);
}

/// `(0, max(%a, 1))`: the map, the number of its results for each loop, and the operands.
fn parse_grouped_bounds(p: &mut Parser, keyword: &str) -> Result<(Attr, Attr, Operands)> {
    let (mut all, mut results) = (Inputs::default(), Vec::new());
    let sizes = p.list("()", |p| {
        let group = if p.eat(keyword) { p.list("()", |p| all.expr(p))? } else { smallvec![all.expr(p)?] };
        results.extend(group.iter().cloned());
        Ok(group.len() as i64)
    })?;
    let groups = p.dense_ints_attr(p.tensor_type(&[sizes.len() as i64], Type::I32), &sizes)?;
    let (map, operands) = all.finish(p, results);
    Ok((map, groups, operands))
}

pub fn parse_parallel(p: &mut OpParser, draft: &mut Draft) -> Result {
    let cx = p.cx;
    let counters: Vec<_> = p.operand_list("()")?.into_iter().map(|name| Argument::new(name, Type::INDEX)).collect();
    for (before, keyword, map, groups) in
        [("=", "max", "lower_map", "lower_groups"), ("to", "min", "upper_map", "upper_groups")]
    {
        p.expect(before)?;
        let bounds = parse_grouped_bounds(p, keyword)?;
        draft.set(map, bounds.0);
        draft.set(groups, bounds.1);
        draft.add_operands("indices", &bounds.2);
    }
    let constant =
        |p: &mut OpParser| Inputs::default().expr(p)?.as_const().ok_or_else(|| error!("needs constant steps"));
    let steps = if p.eat("step") { p.list("()", constant)? } else { smallvec![1; counters.len()] };
    draft.set("steps", cx.array_attr(steps.into_iter().map(|step| cx.i64_attr(step))));
    let kinds = if p.eat("reduce") { p.list("()", |p| p.property(AtomicKind::KIND.syntax))? } else { SmallVec::new() };
    draft.set("reductions", cx.array_attr(kinds));
    draft.add_types("outputs", &p.optional_arrow_types()?);
    draft.add_region("region", p.body(&PARALLEL, &counters)?);
    p.attr_dict(draft)
}

pub fn print_parallel(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let this = Parallel(op);
    p.text(" (").values(this.region(ir).arguments(ir));
    for (bounds, before, keyword) in [(this.lowers(ir), ") = (", "max("), (this.uppers(ir), ") to (", "min(")] {
        p.text(before).separated(&bounds, |p, bound| match bound.map.results.len() {
            1 => print_exprs(p, bound),
            _ => print_exprs(p.text(keyword), bound).text(")"),
        });
    }
    p.text(")");
    if this.steps(ir).iter().any(|&step| step != 1) {
        p.text(" step (").separated(this.steps(ir), |p, step| p.int(step)).text(")");
    }
    if !op.results(ir).is_empty() {
        p.text(" reduce (").separated(this.reductions(ir), |p, kind| p.text("\"").text(&kind.word()).text("\""));
        p.text(") -> (").types_of(op.results(ir)).text(")");
    }
    p.text(" ").region(this.region(ir), RegionStyle::BODY.terminator(!op.results(ir).is_empty()));
    p.attr_dict(op, &Parallel::SCHEMA.properties.iter().map(|property| property.name).collect::<Vec<_>>());
}

pub fn parse_dma(p: &mut OpParser, draft: &mut Draft) -> Result {
    let mut places = Vec::new();
    for name in Dma::map_names(draft.def) {
        let (memref, (map, indices)) = (p.operand()?, subscripts(p)?);
        draft.add_attrs(p, &[(p.name(name), map)])?;
        places.push((memref, indices));
        p.expect(",")?;
    }
    let mut counts = vec![p.operand()?];
    if p.eat(",") {
        counts.extend(p.operands()?);
    }
    p.expect(":")?;
    let types = p.types()?;
    ensure!(types.len() == places.len(), "needs {}, but has {}", count(places.len(), "memref type"), types.len());
    for ((memref, indices), ty) in places.into_iter().zip(types) {
        draft.add_operands("all", &[&[memref], &indices[..]].concat());
        draft.add_types("all", &[vec![ty], vec![Type::INDEX; indices.len()]].concat());
    }
    draft.add_operands("all", &counts);
    draft.add_types("all", &vec![Type::INDEX; counts.len()]);
    Ok(())
}

pub fn print_dma(op: Op, ir: &Ir, p: &mut OpPrinter) {
    let (places, counts) = Dma(op).parts(ir).unwrap_or_default();
    p.text(" ")
        .separated(&places, |p, (memref, subscripts)| print_exprs(p.value(*memref).text("["), subscripts).text("]"));
    p.text(", ").values(counts).text(" : ").separated(&places, |p, place| p.ty(place.0.ty(ir)));
}
