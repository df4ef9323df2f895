//! Ops, blocks and regions.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use super::scope::Scopes;
use crate::def::OpKind;
use crate::def::format::Place;
use crate::prelude::*;

/// A block argument that an op's syntax declares ahead of the region.
#[derive(Clone, Copy)]
pub struct Argument {
    pub name: Span,
    pub ty: Type,
    /// A dictionary.
    pub attrs: Attr,
    location: Location,
}

impl Argument {
    /// An argument that was read with [`OpParser::operand`], and whose type came later.
    pub fn new(name: Operand, ty: Type) -> Argument {
        Argument { name: name.span, ty, attrs: Attr::EMPTY_DICT, location: Location::None }
    }
}

/// A trailing `loc(...)`.
#[derive(Clone, Copy)]
enum Location {
    None,
    Known(Attr),
    /// An alias that may be defined at the end of the file.
    Alias(Span),
}

#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    Argument(Value),
}

/// A [`Parser`] that also builds the IR.
pub struct OpParser<'a> {
    tokens: Parser<'a>,
    pub(super) ir: Ir,
    pub(super) scopes: Scopes<'a>,
    pub(super) late_locations: Vec<(Located, Span)>,
    pub(super) errors: Vec<Diagnostic>,
    /// The definition of the op whose regions are being read.
    pub(super) parent: &'static OpDef,
    /// The dialect whose name may be left out. An op in the generic form keeps the one around it.
    default_dialect: Option<&'static str>,
    /// Custom ops by their spelling, which needs the default dialect only if it has no dot.
    kinds: FxHashMap<&'a str, OpKind>,
}

impl<'a> Deref for OpParser<'a> {
    type Target = Parser<'a>;

    fn deref(&self) -> &Parser<'a> {
        &self.tokens
    }
}

impl DerefMut for OpParser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.tokens
    }
}

pub(super) fn unknown_dialect(cx: &Context, name: &str) -> Diagnostic {
    let error = error!("the dialect '{name}' is not one that irpad knows");
    let known = cx.dialects().iter().map(|dialect| dialect.name);
    match error.clone().suggest(name, known).suggestion.as_ref() {
        Some(near) => error.note(format!("there is a dialect '{near}'")),
        None => error.note("--allow-unregistered-dialect accepts it in the generic form"),
    }
}

impl<'a> OpParser<'a> {
    pub(super) fn new(tokens: Parser<'a>, ir: Ir) -> OpParser<'a> {
        let (late_locations, errors, kinds) = Default::default();
        let (scopes, parent) = (Scopes::new(tokens.text), &crate::builtin::MODULE);
        OpParser { tokens, ir, scopes, late_locations, errors, parent, default_dialect: None, kinds }
    }

    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// For syntax that stands for more than it says, such as an implied body. New ops are at `span`.
    pub fn rewriter(&mut self, span: Span) -> Rewriter<'_> {
        let mut rewriter = Rewriter::new(&mut self.ir);
        rewriter.set_loc(Loc::at(span));
        rewriter
    }

    /// See [`Parser::separated`].
    pub fn separated<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        super::separated(self, |p| &mut p.tokens, item)
    }

    /// See [`Parser::list`].
    pub fn list<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        super::list(self, |p| &mut p.tokens, brackets, item)
    }

    pub fn operand(&mut self) -> Result<Operand> {
        self.tokens.operand()
    }

    /// Any number of operands, with commas between. A comma that no operand follows is left.
    pub fn operands(&mut self) -> Result<Operands> {
        let mut operands = Operands::new();
        while self.token() == Token::Value {
            operands.push(self.operand()?);
            if !(self.at(",") && self.peek().starts_with('%') && self.eat(",")) {
                break;
            }
        }
        Ok(operands)
    }

    /// Operands between brackets, such as `"[]"`.
    pub fn operand_list(&mut self, brackets: &str) -> Result<Operands> {
        self.list(brackets, Self::operand)
    }

    /// The type of a value that is already defined.
    pub fn type_of(&self, operand: Operand) -> Option<Type> {
        self.scopes.defined(operand).map(|value| value.ty(&self.ir))
    }

    /// The value of an operand, for syntax that builds ops of its own.
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Result<Value> {
        self.scopes.resolve(&mut self.ir, operand, ty)
    }

    pub fn successor(&mut self) -> Result<Block> {
        let span = self.span();
        self.take(Token::Block, "a block such as '^bb1'")?;
        self.scopes.block(&mut self.ir, span, false)
    }

    /// `%name: type`, with attributes if they are allowed, and a location.
    pub fn argument(&mut self, allows_attrs: bool) -> Result<Argument> {
        let name = self.span();
        self.take(Token::Value, "an argument such as '%name'")?;
        self.expect(":")?;
        self.argument_after_colon(name, allows_attrs)
    }

    /// An argument whose type is not written, such as a loop's counter.
    pub fn argument_of_type(&mut self, ty: Type) -> Result<Argument> {
        let name = self.span();
        self.take(Token::Value, "an argument such as '%name'")?;
        Ok(Argument { name, ty, attrs: Attr::EMPTY_DICT, location: self.trailing_location()? })
    }

    /// The rest of an argument, from its type on.
    pub fn argument_after_colon(&mut self, name: Span, allows_attrs: bool) -> Result<Argument> {
        let ty = self.ty()?;
        let attrs = if allows_attrs && self.at("{") { self.dict()? } else { Attr::EMPTY_DICT };
        Ok(Argument { name, ty, attrs, location: self.trailing_location()? })
    }

    /// A dictionary of attributes, if there is one.
    pub fn attr_dict(&mut self, draft: &mut Draft) -> Result {
        if !self.at("{") {
            return Ok(());
        }
        let entries = self.dict_entries(|p, _| p.attr())?;
        draft.add_attrs(self, &entries)
    }

    /// `attributes {...}`, if it is there.
    pub fn attr_dict_with_keyword(&mut self, draft: &mut Draft) -> Result {
        match self.eat("attributes") {
            true if !self.at("{") => Err(self.expected("'{'")),
            true => self.attr_dict(draft),
            false => Ok(()),
        }
    }

    fn trailing_location(&mut self) -> Result<Location> {
        if !self.eat("loc") {
            return Ok(Location::None);
        }
        self.enclosed("()", |p| {
            let span = p.span();
            let is_late =
                p.token() == Token::Hash && !p.spelling().contains('.') && !p.aliases.contains_key(p.spelling());
            if is_late { Ok((p.advance(), Location::Alias(span)).1) } else { p.location().map(Location::Known) }
        })
    }

    fn locate(&mut self, target: Located, location: Location) {
        match (location, target) {
            (Location::None, _) => {}
            (Location::Alias(span), _) => self.late_locations.push((target, span)),
            (Location::Known(attr), _) => self.set_location(target, attr),
        }
    }

    pub(super) fn set_location(&mut self, target: Located, attr: Attr) {
        let explicit = Some(attr);
        match target {
            Located::Op(op) => self.ir.set_op_loc(op, Loc { explicit, ..op.loc(&self.ir) }),
            Located::Argument(value) => self.ir.set_value_loc(value, Loc { explicit, ..value.loc(&self.ir) }),
        }
    }

    /// A region of an op of `def`, with the block and the terminator that its syntax may leave out.
    pub fn body(&mut self, def: &OpDef, arguments: &[Argument]) -> Result<Region> {
        let span = self.span();
        let region = self.region(arguments)?;
        if def.traits.contains(Traits::SINGLE_BLOCK) {
            self.rewriter(span).ensure_terminator(region, def.terminator);
        }
        Ok(region)
    }

    /// `{ ... }`, whose entry block has these arguments, or declares its own if there are none.
    pub fn region(&mut self, arguments: &[Argument]) -> Result<Region> {
        let open = self.span();
        self.enter()?;
        self.expect("{")?;
        let region = self.ir.new_region();
        self.scopes.open_region();
        if !arguments.is_empty() && self.token() == Token::Block {
            return Err(error!("the op declares this block's arguments, so it cannot have a label").at(self.span()));
        }
        arguments.iter().try_for_each(|argument| self.scopes.check_unused(&self.ir, argument.name))?;
        if !arguments.is_empty() || !(self.at("}") || self.token() == Token::Block) {
            let entry = self.ir.new_block();
            self.block_body(region, entry, arguments)?;
        }
        while self.token() == Token::Block {
            self.labelled_block(region)?;
        }
        self.expect("}")?;
        if self.parent.traits.contains(Traits::ISOLATED)
            && let Some(&undefined) = self.scopes.undefined_since(&self.ir, open.start).first()
        {
            return Err(self.scopes.undefined_error(&self.ir, undefined));
        }
        self.depth -= 1;
        self.scopes.close_region().map(|()| region)
    }

    fn labelled_block(&mut self, region: Region) -> Result {
        let span = self.span();
        self.advance();
        let block = self.scopes.block(&mut self.ir, span, true)?;
        let arguments = if self.at("(") { self.list("()", |p| p.argument(false))? } else { SmallVec::new() };
        self.expect(":")?;
        self.block_body(region, block, &arguments)
    }

    fn block_body(&mut self, region: Region, block: Block, arguments: &[Argument]) -> Result {
        self.ir.place_block(block, region, None);
        for (position, argument) in arguments.iter().enumerate() {
            let value = self.ir.insert_argument(block, position, argument.ty, Loc::at(argument.name));
            self.locate(Located::Argument(value), argument.location);
            self.scopes.define(&mut self.ir, argument.name, value, 1)?;
        }
        while !(self.at("}") || matches!(self.token(), Token::Block | Token::End)) {
            self.op_or_recover(block)?;
        }
        Ok(())
    }

    /// Reads an op into the end of a block.
    pub(super) fn op(&mut self, block: Block) -> Result {
        let mut names = SmallVec::<[(Span, u32); 4]>::new();
        if self.token() == Token::Value {
            names = self.separated(|p| p.result_group())?;
            self.expect("=")?;
        }
        let op = self.op_after_names()?;
        self.ir.place_op(op, block, None);
        let location = self.trailing_location()?;
        self.locate(Located::Op(op), location);
        if let Some(upgrade) = op.dialect(&self.ir).and_then(|dialect| dialect.upgrade) {
            let mut rewriter = Rewriter::new(&mut self.ir);
            rewriter.focus(op);
            upgrade(op, &mut rewriter).map_err(|error| op.blame(&self.ir, error))?;
        }
        self.name_results(block.last_op(&self.ir).unwrap_or(op), &names)
    }

    /// Reads an op in the generic or custom form, without result names, and leaves it in no block.
    pub fn op_after_names(&mut self) -> Result<Op> {
        let (cx, span) = (self.cx, self.span());
        let is_generic = self.token() == Token::String;
        let kind = if is_generic { self.generic_kind() } else { self.custom_kind() }.map_err(|error| error.at(span))?;
        let info = cx.op_info(kind);
        let mut draft = Draft::new(cx, kind, span);
        let outer = (self.parent, self.default_dialect);
        self.parent = info.def;
        self.default_dialect = info.def.default_dialect.or(self.default_dialect.filter(|_| is_generic));
        let read = match (is_generic, info.def.syntax) {
            (true, _) => self.generic_op(&mut draft),
            (false, Some((parse, _))) => parse(self, &mut draft),
            (false, None) => match info.format() {
                Some(format) => self.follow(&format.steps, &mut draft),
                None => Err(error!("has no custom form; write it as \"{}\"(...) : (...) -> ...", info.name)),
            },
        };
        (self.parent, self.default_dialect) = outer;
        read.and_then(|()| self.finish(&mut draft, is_generic)).map_err(|mut error| {
            if error.span.is_none() {
                error.message = format!("'{}' {}", info.name, error.message);
            }
            error.at(span)
        })
    }

    fn name_results(&mut self, op: Op, names: &[(Span, u32)]) -> Result {
        let (named, results) = (names.iter().map(|group| u64::from(group.1)).sum::<u64>(), op.results(&self.ir).len());
        if named != 0 && named != results as u64 {
            let error = error!(
                "'{}' has {}, but is given {}",
                op.name(&self.ir),
                count(results, "result"),
                count(named, "name")
            );
            return Err(error.at(names[0].0));
        }
        let mut position = 0;
        for &(span, len) in names {
            let first = op.results(&self.ir)[position];
            for _ in 0..len {
                self.ir.set_value_loc(op.results(&self.ir)[position], Loc::at(span));
                position += 1;
            }
            self.scopes.define(&mut self.ir, span, first, len)?;
        }
        Ok(())
    }

    fn unknown_op(&self, name: &str, written: &str) -> Diagnostic {
        let Some((prefix, _)) = name.split_once('.') else {
            let short = self
                .dialects()
                .iter()
                .flat_map(|dialect| dialect.ops())
                .find(|def| def.name.split_once('.').is_some_and(|parts| parts.1 == name));
            let mut error = error!("there is no op '{name}' here");
            error.suggestion = short.map(|def| def.name.into());
            return error;
        };
        match self.dialect(prefix) {
            Some(dialect) => {
                let quote = if written.starts_with('"') { "\"" } else { "" };
                let known = dialect.ops().map(|def| format!("{quote}{}{quote}", def.name));
                error!("the dialect '{prefix}' has no op '{name}'").suggest(written, known)
            }
            None => unknown_dialect(self, prefix),
        }
    }

    fn custom_kind(&mut self) -> Result<OpKind> {
        let written = self.take(Token::Word, "an op")?;
        if let Some(&kind) = self.kinds.get(written) {
            return Ok(kind);
        }
        if let Some(kind) = self.registered_op(written) {
            self.kinds.insert(written, kind);
            return Ok(kind);
        }
        let in_dialect = |dialect: &str| self.registered_op(&[dialect, ".", written].concat());
        self.default_dialect.and_then(in_dialect).or_else(|| in_dialect("builtin")).ok_or_else(|| {
            let error = self.unknown_op(written, written);
            match written.split_once('.') {
                Some((prefix, _)) if self.dialect(prefix).is_none() => {
                    error.note("mlir-opt --mlir-print-op-generic prints the generic form")
                }
                _ => error,
            }
        })
    }

    fn generic_kind(&mut self) -> Result<OpKind> {
        let (written, bytes) = (self.spelling(), self.string()?);
        let name = str::from_utf8(&bytes).ok().filter(|name| !name.is_empty() && !name.contains('\0'));
        let name = name.ok_or_else(|| error!("an op's name is text that is not empty and has no null character"))?;
        if let Some(kind) = self.registered_op(name) {
            return Ok(kind);
        }
        let dialect = name.split_once('.').and_then(|(prefix, _)| self.dialect(prefix));
        let allowed = dialect.map_or(self.allow_unregistered, |dialect| dialect.is_open || dialect.upgrade.is_some());
        if allowed { Ok(self.unregistered_op(name)) } else { Err(self.unknown_op(name, written)) }
    }

    /// The generic form, from the operands on.
    pub fn generic_op(&mut self, draft: &mut Draft) -> Result {
        draft.add_operands_at(None, &self.operand_list("()")?);
        if self.at("[") {
            self.advance();
            draft.add_successors_at(None, &self.separated(Self::successor)?);
            self.expect("]")?;
        }
        if self.at("<") {
            let properties = self.enclosed("<>", Parser::attr)?;
            self.set_properties(draft, properties)?;
        }
        if self.eat("(") {
            draft.add_regions_at(None, &self.separated(|p| p.region(&[]))?);
            self.expect(")")?;
        }
        self.attr_dict(draft)?;
        self.expect(":")?;
        let (inputs, results) = self.function_type()?;
        draft.add_types_at(Place::Operands(None), &inputs);
        draft.add_types_at(Place::Results(None), &results);
        Ok(())
    }

    fn set_properties(&mut self, draft: &mut Draft, properties: Attr) -> Result {
        if !draft.def.is_registered() {
            draft.slots[0] = Some(properties);
            return Ok(());
        }
        let entries = properties.as_dict(self);
        let entries =
            entries.ok_or_else(|| error!("needs a dictionary of properties, not {}", properties.show(self)))?;
        let upgrades =
            self.dialect(draft.def.name.split('.').next().unwrap_or("")).is_some_and(|d| d.upgrade.is_some());
        for entry in entries {
            let name = entry.0.as_str(self);
            if upgrades || draft.def.schema.slot(name).is_some() {
                draft.add_attrs(self, &[*entry])?;
            } else {
                let dropped = error!("'{}' has no property '{name}', so it is dropped", draft.def.name);
                self.notify(dropped.warning().at(draft.span));
            }
        }
        Ok(())
    }
}

impl Parser<'_> {
    /// `%name` or `%name#1`.
    pub fn operand(&mut self) -> Result<Operand> {
        let span = self.span();
        self.take(Token::Value, "a value such as '%name'")?;
        if self.token() != Token::Hash {
            return Ok(Operand { span, number: 0 });
        }
        let number = self.spelling()[1..].parse().map_err(|_| self.expected("the number of a result"))?;
        self.advance();
        Ok(Operand { span, number })
    }

    /// `%name` or `%name:2`.
    fn result_group(&mut self) -> Result<(Span, u32)> {
        let span = self.span();
        self.take(Token::Value, "a name such as '%result'")?;
        match if self.eat(":") { self.int_as()? } else { 1 } {
            0 => Err(error!("a name stands for at least one result").at(span)),
            len => Ok((span, len)),
        }
    }
}
