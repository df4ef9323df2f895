//! The builtin types.

use crate::attrs::Part;
use crate::prelude::*;

fn scalar_kind(word: &str) -> Option<TypeKind> {
    let signs = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let int = signs.into_iter().find_map(|(prefix, sign)| {
        let digits = word.strip_prefix(prefix).filter(|d| !d.is_empty() && d.bytes().all(|b| b.is_ascii_digit()))?;
        Some(TypeKind::Int { width: digits.parse().unwrap_or(u32::MAX), sign })
    });
    int.or_else(|| FloatFormat::from_name(word).map(TypeKind::Float))
}

const TYPE_WORDS: [&str; 7] = ["tensor", "vector", "memref", "complex", "tuple", "index", "none"];

impl Parser<'_> {
    /// Whether a type starts here.
    pub fn at_type(&self) -> bool {
        match self.token() {
            Token::Word => TYPE_WORDS.contains(&self.spelling()) || scalar_kind(self.spelling()).is_some(),
            token => token == Token::Bang || self.at("("),
        }
    }

    pub fn ty(&mut self) -> Result<Type> {
        let common = match self.spelling() {
            "i1" => Type::I1,
            "i32" => Type::I32,
            "i64" => Type::I64,
            "f32" => Type::F32,
            "f64" => Type::F64,
            "index" => Type::INDEX,
            "none" => Type::NONE,
            "tensor" | "memref" | "vector" => return self.remembered_type(),
            _ => return self.nested_type(),
        };
        self.advance();
        Ok(common)
    }

    fn nested_type(&mut self) -> Result<Type> {
        self.nested(|p| p.other_type().and_then(|ty| Part::Type(ty).check_limits(p).map(|()| ty)))
    }

    /// Programs repeat a few shaped types, so a short one that ends at its first `>` is read only once.
    fn remembered_type(&mut self) -> Result<Type> {
        const LONGEST: usize = 64;
        let rest = &self.text[self.current.start..];
        let Some(last) = rest.bytes().take(LONGEST).position(|byte| byte == b'>') else { return self.nested_type() };
        let (written, end) = (&rest[..=last], self.current.start + last + 1);
        if let Some(&ty) = self.shaped.get(written) {
            self.restart_at(end);
            return Ok(ty);
        }
        let ty = self.nested_type()?;
        if self.previous_end == end {
            self.shaped.insert(written, ty);
        }
        Ok(ty)
    }

    /// `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// One type or more, with commas between.
    pub fn types(&mut self) -> Result<Types> {
        self.separated(Self::ty)
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at("(") { self.list("()", Self::ty) } else { Ok(smallvec![self.ty()?]) }
    }

    /// `-> types`, or nothing.
    pub fn optional_arrow_types(&mut self) -> Result<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    /// `(inputs) -> results`, or an alias of such a type.
    pub fn function_type(&mut self) -> Result<(Types, Types)> {
        if self.at("(") {
            let inputs = self.list("()", Self::ty)?;
            self.expect("->")?;
            return Ok((inputs, self.result_types()?));
        }
        let first = self.span();
        let ty = self.ty()?;
        let wrong = || error!("expected a function type, found {}", ty.show(self)).at(self.span_since(first));
        ty.as_function(self).map(|(inputs, results)| (inputs.into(), results.into())).ok_or_else(wrong)
    }

    fn other_type(&mut self) -> Result<Type> {
        if self.token() == Token::Bang {
            return self.dialect_type_or_alias();
        }
        if self.at("(") {
            let (inputs, results) = self.function_type()?;
            return Ok(self.cx.ty(TypeKind::Function { inputs, results }));
        }
        let body = match self.spelling() {
            "tensor" => Self::tensor_body,
            "vector" => Self::vector_body,
            "memref" => Self::memref_body,
            "complex" => |p: &mut Self| Ok(p.cx.complex_type(p.ty()?)),
            "tuple" => |p: &mut Self| Ok(p.cx.tuple_type(&if p.at(">") { Types::new() } else { p.types()? })),
            word => {
                let kind = scalar_kind(word).ok_or_else(|| self.expected("a type").suggest(word, TYPE_WORDS))?;
                self.advance();
                return self.checked_type(kind);
            }
        };
        self.advance();
        let ty = self.enclosed("<>", body)?;
        ty.check(self).map(|()| ty)
    }

    /// One extent of a shape, which may run on into `x`.
    pub fn extent(&mut self) -> Result<i64> {
        if self.eat("?") {
            return Ok(DYNAMIC);
        }
        if self.token() != Token::Int {
            return Err(self.expected("an extent"));
        }
        if self.spelling().starts_with("0x") {
            self.restart_at(self.current.start + 1);
            return Ok(0);
        }
        let span = self.span();
        self.advance().parse().map_err(|_| error!("an extent must be below 2^63").at(span))
    }

    /// The `x` after an extent, if it is there.
    pub fn eat_times(&mut self) -> bool {
        let found = self.token() == Token::Word && self.spelling().starts_with('x');
        if found {
            self.restart_at(self.current.start + 1);
        }
        found
    }

    fn times(&mut self) -> Result {
        if self.eat_times() { Ok(()) } else { Err(self.expected("'x' after the extent")) }
    }

    /// `2x?x`: extents, each followed by `x`.
    pub fn extents(&mut self) -> Result<Dims> {
        let mut shape = Dims::new();
        while self.token() == Token::Int || self.at("?") {
            shape.push(self.extent()?);
            self.times()?;
        }
        Ok(shape)
    }

    fn extents_or_unranked(&mut self) -> Result<Option<Dims>> {
        if self.eat("*") { self.times().map(|()| None) } else { self.extents().map(Some) }
    }

    fn tensor_body(&mut self) -> Result<Type> {
        let (shape, element) = (self.extents_or_unranked()?, self.ty()?);
        let encoding = if self.eat(",") { Some(self.attr()?) } else { None };
        ensure!(shape.is_some() || encoding.is_none(), "an unranked tensor cannot have an encoding");
        Ok(self.cx.ty(TypeKind::Tensor { shape, element, encoding }))
    }

    fn vector_body(&mut self) -> Result<Type> {
        let (mut shape, mut scalable) = (Dims::new(), SmallVec::new());
        while self.token() == Token::Int || self.at("[") {
            let is_scalable = self.at("[");
            shape.push(if is_scalable { self.enclosed("[]", Self::extent)? } else { self.extent()? });
            scalable.push(is_scalable);
            self.times()?;
        }
        Ok(self.cx.ty(TypeKind::Vector { shape, scalable, element: self.ty()? }))
    }

    fn memref_body(&mut self) -> Result<Type> {
        let (shape, element) = (self.extents_or_unranked()?, self.ty()?);
        let (mut layout, mut space) = (None, None);
        while self.eat(",") {
            let attr = self.attr()?;
            ensure!(space.is_none(), "a memref has one memory space, which comes last");
            let is_layout = matches!(attr.kind(self), AttrKind::AffineMap(_) | AttrKind::Strided { .. });
            *(if is_layout { &mut layout } else { &mut space }) = Some(attr);
        }
        // Checked as written, since the canonical form drops an identity layout of any rank.
        self.checked_type(TypeKind::MemRef { shape: shape.clone(), element, layout, space })?;
        Ok(self.memref_type(shape.as_deref(), element, layout, space))
    }
}
