//! Aliases, the types and attributes of dialects, and properties in the syntax of their kind.

use super::lexer::balanced_end;
use crate::attrs::Part;
use crate::prelude::*;

/// What follows `#` or `!`.
enum Extended {
    Alias(Part),
    Item(Item),
    Opaque { dialect: Name, data: Name },
}

impl<'a> Parser<'a> {
    pub(super) fn dialect_type_or_alias(&mut self) -> Result<Type> {
        Ok(match self.extended(|dialect| dialect.types)? {
            Extended::Alias(Part::Type(ty)) => ty,
            Extended::Alias(Part::Attr(attr)) => bail!("expected a type, found {}", attr.show(self)),
            Extended::Item(item) => self.cx.ty(TypeKind::Dialect(item)),
            Extended::Opaque { dialect, data } => self.cx.ty(TypeKind::Opaque { dialect, data }),
        })
    }

    pub(super) fn dialect_attr_or_alias(&mut self, ty: Option<Type>) -> Result<Attr> {
        let cx = self.cx;
        Ok(match self.extended(|dialect| dialect.attrs)? {
            Extended::Alias(Part::Attr(attr)) => attr,
            Extended::Alias(Part::Type(ty)) => cx.type_attr(ty),
            Extended::Item(item) => self.trailing_type(ty).map(|_| cx.attr(AttrKind::Dialect(item)))?,
            Extended::Opaque { dialect, data } => {
                cx.attr(AttrKind::Opaque { dialect, data, ty: self.trailing_type(ty)?.filter(|&ty| ty != Type::NONE) })
            }
        })
    }

    fn extended(&mut self, defs: fn(&Dialect) -> &'static [&'static ItemDef]) -> Result<Extended> {
        let (span, written) = (self.span(), self.spelling());
        let (sigil, end) = (&written[..1], span.end as usize);
        let has_body = self.text[end..].starts_with('<');
        let (prefix, mnemonic) = written[1..].split_once('.').map_or((&written[1..], None), |(a, b)| (a, Some(b)));
        if mnemonic.is_none() && !has_body {
            self.advance();
            let undefined = || error!("the alias '{written}' is not defined").suggest(written, self.aliases.keys());
            return self.aliases.get(written).map(|&part| Extended::Alias(part)).ok_or_else(undefined);
        }
        let dialect = self.cx.dialect(prefix);
        let name = mnemonic.unwrap_or_else(|| self.text_after_bracket());
        let Some(def) = dialect.and_then(|dialect| defs(dialect).iter().find(|def| def.split_name().1 == name)) else {
            return match dialect {
                Some(dialect) if !dialect.is_open => {
                    let known = defs(dialect).iter().map(|def| format!("{sigil}{}", def.name));
                    Err(error!("the dialect '{prefix}' has no '{sigil}{prefix}.{name}'")
                        .at(span)
                        .suggest(written, known))
                }
                None if !self.allow_unregistered => Err(super::ops::unknown_dialect(self, prefix).at(span)),
                _ => self.opaque(prefix, mnemonic.is_some(), has_body),
            };
        };
        self.advance();
        let item = match mnemonic {
            Some(_) => self.item(def)?,
            None => self.enclosed("<>", |p| p.expect(name).and_then(|()| p.item(def)))?,
        };
        Ok(Extended::Item(item))
    }

    fn text_after_bracket(&self) -> &'a str {
        let inside = super::lexer::lex(self.text, self.current.end + 1);
        &self.text[inside.start..inside.end]
    }

    fn opaque(&mut self, prefix: &str, is_pretty: bool, has_body: bool) -> Result<Extended> {
        let unbalanced = |at| error!("this bracket or quote is never closed").at(Span::new(at, at + 1));
        let end =
            if has_body { balanced_end(self.text, self.current.end).map_err(unbalanced)? } else { self.current.end };
        let data = &self.text[self.current.start + prefix.len() + 2..end - usize::from(!is_pretty)];
        ensure!(super::is_bare_word(prefix.as_bytes()), "'{prefix}' cannot be the name of a dialect");
        self.restart_at(end);
        Ok(Extended::Opaque { dialect: self.name(prefix), data: self.name(data) })
    }

    /// What follows the name of a dialect's type or attribute.
    pub fn item(&mut self, def: &'static ItemDef) -> Result<Item> {
        let params = match def.body {
            ItemBody::None => Params::new(),
            ItemBody::Enum(cases) => {
                let angled = matches!(cases.storage, EnumStorage::Angled(_));
                let bits = if angled { self.enclosed("<>", |p| p.enum_bits(cases))? } else { self.enum_bits(cases)? };
                smallvec![self.i64_attr(bits.into())]
            }
            ItemBody::Struct(fields) => self.struct_fields(fields)?,
            ItemBody::Custom(parse, _) => parse(self)?,
        };
        let def = def.extension_as::<crate::def::StandsFor>().map_or(def, |newer| newer.0);
        let item = Item { def, params };
        def.verify.map_or(Ok(()), |verify| verify(self, &item)).map(|()| item)
    }

    /// `<a = 1, b = 2>`: one attribute for each field, in the order of their declaration.
    pub fn struct_fields(&mut self, fields: &[PropertyDef]) -> Result<Params> {
        let mut values = vec![None; fields.len()];
        self.list("<>", |p| {
            if p.at(">") {
                return Ok(()); // After a trailing comma.
            }
            let (span, name) = (p.span(), p.word()?);
            let unknown = || error!("there is no field '{name}' here").suggest(name, fields.iter().map(|f| f.name));
            let at = fields.iter().position(|field| field.name == name).ok_or_else(|| unknown().at(span))?;
            p.expect("=")?;
            let earlier = values[at].replace(p.property(fields[at].kind.syntax)?);
            earlier.map_or(Ok(()), |_| Err(error!("the field '{name}' is given twice").at(span)))
        })?;
        let finish = |(field, value): (&PropertyDef, Option<Attr>)| {
            let value = value.or_else(|| field.default_value(self));
            field.check(self, value).map_err(|error| error!("this {}", error.message))?;
            Ok(value.unwrap_or(Attr::UNIT))
        };
        fields.iter().zip(values).map(finish).collect()
    }

    /// A case, or flags with separators between them, bare or in a string.
    pub fn enum_bits(&mut self, def: &EnumDef) -> Result<u32> {
        let mut all = 0;
        loop {
            let text = self.spelling().trim_matches('"');
            let unknown = || self.expected(&def.describe()).suggest(text, def.cases.iter().map(|case| case.0));
            all |= def.read(text).ok_or_else(unknown)?;
            self.advance();
            if !def.separator.is_some_and(|separator| def.case(self.peek()).is_some() && self.eat(separator.trim())) {
                return Ok(all);
            }
        }
    }

    /// An attribute in the syntax of a kind of property.
    pub fn property(&mut self, syntax: AttrSyntax) -> Result<Attr> {
        let cx = self.cx;
        match syntax {
            AttrSyntax::Unit => Ok(Attr::UNIT),
            AttrSyntax::Typed(ty) => self.attr_of_type(ty),
            AttrSyntax::SymbolName => Ok(cx.name_attr(self.symbol_name()?)),
            AttrSyntax::Custom(parse, _) => self.nested(parse),
            AttrSyntax::Full => self.attr(),
            _ if self.token() == Token::Hash => self.attr_of_type(Type::NONE),
            AttrSyntax::DenseArray(_) if self.at("array") => self.attr(),
            AttrSyntax::DenseArray(element) => self.bracketed_array(element),
            AttrSyntax::Enum(def) if matches!(def.storage, EnumStorage::Int(_)) => {
                Ok(def.attr(cx, self.enum_bits(def)?))
            }
            AttrSyntax::Enum(EnumDef { item: def, .. }) => self.property(AttrSyntax::Stripped(def)),
            AttrSyntax::Stripped(def) => self.nested(|p| Ok(cx.attr(AttrKind::Dialect(p.item(def)?)))),
        }
    }

    /// Whether a property of this syntax starts here. A custom one has to be tried.
    pub(super) fn at_property(&self, syntax: AttrSyntax) -> bool {
        match syntax {
            AttrSyntax::Unit | AttrSyntax::Custom(..) => true,
            AttrSyntax::Full => self.at_attr(),
            AttrSyntax::Typed(Type::NONE) => self.token() == Token::String,
            AttrSyntax::Typed(_) => self.at_number() || self.at("true") || self.at("false"),
            AttrSyntax::SymbolName => self.token() == Token::Symbol,
            AttrSyntax::DenseArray(_) => self.at("["),
            AttrSyntax::Enum(def) if !matches!(def.storage, EnumStorage::Angled(_)) => {
                def.read(self.spelling().trim_matches('"')).is_some()
            }
            AttrSyntax::Enum(_) | AttrSyntax::Stripped(_) => self.at("<") || self.token() == Token::Hash,
        }
    }
}
