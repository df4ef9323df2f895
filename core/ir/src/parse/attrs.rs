//! The builtin attributes, but for dense data, affine maps and locations.

use rustc_hash::FxHashSet;

use crate::attrs::Part;
use crate::prelude::*;

const ATTR_WORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "dense",
    "dense_resource",
    "sparse",
    "array",
    "affine_map",
    "affine_set",
    "strided",
    "loc",
    "distinct",
];

impl Parser<'_> {
    /// Whether an attribute starts here. A dictionary does not count, as it could be `attr-dict`.
    pub fn at_attr(&self) -> bool {
        matches!(self.token(), Token::Symbol | Token::Hash | Token::String)
            || self.at_number()
            || self.at("[")
            || ATTR_WORDS.contains(&self.spelling())
            || self.at_type()
    }

    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_with(None)
    }

    /// An attribute that is written without its type.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.attr_with(Some(ty))
    }

    fn attr_with(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.nested(|p| {
            let attr = p.any_attr(ty)?;
            Part::Attr(attr).check_limits(p).map(|()| attr)
        })
    }

    /// The type that was given, or else the one after a colon, if there is one.
    pub(super) fn trailing_type(&mut self, given: Option<Type>) -> Result<Option<Type>> {
        if given.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(given) }
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let cx = self.cx;
        match self.token() {
            Token::Hash => return self.dialect_attr_or_alias(ty),
            Token::Symbol => return self.symbol(),
            Token::String => {
                let name = cx.name(self.string()?);
                return Ok(cx.attr(AttrKind::String(name, self.trailing_type(ty)?.filter(|&ty| ty != Type::NONE))));
            }
            _ if self.at_number() => {
                let literal = self.number()?;
                let ty =
                    self.trailing_type(ty)?.unwrap_or(if literal.token == Token::Int { Type::I64 } else { Type::F64 });
                return Ok(cx.attr_from_bits(ty, self.literal_bits(literal, ty)?));
            }
            _ if self.at("[") => return Ok(cx.array_attr(self.list("[]", Self::attr)?)),
            _ if self.at("{") => return self.dict(),
            _ if !ATTR_WORDS.contains(&self.spelling()) => {
                let missing = |p: &Self| p.expected("an attribute").suggest(p.spelling(), ATTR_WORDS);
                return if self.at_type() { Ok(cx.type_attr(self.ty()?)) } else { Err(missing(self)) };
            }
            _ => {}
        }
        match self.advance() {
            "true" => Ok(Attr::TRUE),
            "false" => Ok(Attr::FALSE),
            "dense" => self.dense(ty),
            "dense_resource" => self.dense_resource(ty),
            "sparse" => self.sparse(ty),
            "array" => self.enclosed("<>", Self::dense_array),
            "affine_map" => Ok(cx.map_attr(self.enclosed("<>", Self::affine_map)?)),
            "affine_set" => Ok(cx.attr(AttrKind::IntegerSet(self.enclosed("<>", Self::integer_set)?))),
            "strided" => self.enclosed("<>", Self::strided),
            "loc" => self.enclosed("()", Self::location),
            "distinct" => self.distinct(),
            _ => Ok(Attr::UNIT),
        }
    }

    fn symbol(&mut self) -> Result<Attr> {
        let mut path = smallvec![self.symbol_name()?];
        while self.at(":") && self.peek() == ":" {
            self.advance();
            self.advance();
            path.push(self.symbol_name()?);
        }
        Ok(self.cx.attr(AttrKind::Symbol(path)))
    }

    pub fn dict(&mut self) -> Result<Attr> {
        Ok(self.cx.dict_attr(self.dict_entries(Self::attr_after_name)?))
    }

    fn attr_after_name(&mut self, _: Name) -> Result<Attr> {
        self.attr()
    }

    /// `{name = value, flag}`, where `value` reads what follows each `=`.
    pub fn dict_entries(
        &mut self,
        mut value: impl FnMut(&mut Self, Name) -> Result<Attr>,
    ) -> Result<SmallVec<[NamedAttr; 4]>> {
        let mut seen = FxHashSet::default();
        self.list("{}", |p| {
            let span = p.span();
            let name = p.word_or_string()?;
            if name.bytes(p).is_empty() {
                return Err(error!("an attribute's name cannot be empty").at(span));
            }
            if !seen.insert(name) {
                return Err(error!("the dictionary has two entries named '{}'", name.as_str(p)).at(span));
            }
            Ok((name, if p.eat("=") { value(p, name)? } else { Attr::UNIT }))
        })
    }

    fn strided(&mut self) -> Result<Attr> {
        let strides = self.list("[]", Self::int_or_dynamic)?;
        let mut offset = 0;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.int_or_dynamic()?;
        }
        Ok(self.cx.attr(AttrKind::Strided { strides, offset }))
    }

    fn distinct(&mut self) -> Result<Attr> {
        let cx = self.cx;
        let written = self.enclosed("[]", Self::int_as)?;
        let value = self.enclosed("<>", |p| if p.at(">") { Ok(Attr::UNIT) } else { p.attr() })?;
        let fresh =
            || cx.attr(AttrKind::Distinct { id: cx.distinct_count.replace(cx.distinct_count.get() + 1), value });
        let attr = *self.distinct.entry(written).or_insert_with(fresh);
        let same = matches!(attr.kind(cx), AttrKind::Distinct { value: first, .. } if *first == value);
        ensure!(same, "distinct[{written}] already stands for {}", attr.show(cx));
        Ok(attr)
    }
}
