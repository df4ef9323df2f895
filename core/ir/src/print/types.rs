//! Types.

use crate::attrs::Part;
use crate::prelude::*;

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::I32 => self.text("i32"),
            Type::F32 => self.text("f32"),
            Type::INDEX => self.text("index"),
            _ => self.other_type(ty),
        }
    }

    fn other_type(&mut self, ty: Type) -> &mut Self {
        if let Some(text) = self.shaped.get(&ty).filter(|_| !self.is_full()) {
            self.out.push_str(text);
        } else if !self.abbreviate(Part::Type(ty)) {
            let start = self.out.len();
            self.type_in_full(ty);
            let is_number = |element: Type| element.is_int_or_index(self) || element.is_float(self);
            if Part::Type(ty).extent(self).parts == 2 && ty.is_shaped(self) && is_number(ty.element(self)) {
                self.shaped.insert(ty, self.out[start..].into());
            }
        }
        self
    }

    /// The types, with commas between.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.separated(types, |p, &ty| p.ty(ty))
    }

    /// What follows an arrow: one type, or any other number in parentheses.
    pub fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [only] if only.as_function(self).is_none() => self.ty(only),
            _ => self.text("(").types(types).text(")"),
        }
    }

    /// ` -> types`, unless there are none.
    pub fn optional_arrow_types(&mut self, types: &[Type]) -> &mut Self {
        if types.is_empty() { self } else { self.text(" -> ").result_types(types) }
    }

    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    /// `2x?x`: extents, each followed by `x`.
    pub fn extents(&mut self, shape: &[i64]) -> &mut Self {
        shape.iter().fold(self, |p, &extent| p.int_or_dynamic(extent).text("x"))
    }

    fn shape_and_element(&mut self, shape: Option<&[i64]>, element: Type) -> &mut Self {
        match shape {
            Some(shape) => self.extents(shape).ty(element),
            None => self.text("*x").ty(element),
        }
    }

    pub(super) fn type_in_full(&mut self, ty: Type) -> &mut Self {
        match ty.kind(self.cx) {
            TypeKind::Int { width, sign: Signedness::Signless } => self.text("i").int(*width),
            TypeKind::Int { width, sign: Signedness::Signed } => self.text("si").int(*width),
            TypeKind::Int { width, sign: Signedness::Unsigned } => self.text("ui").int(*width),
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(part) => self.text("complex<").ty(*part).text(">"),
            TypeKind::Tuple(types) => self.text("tuple<").types(types).text(">"),
            TypeKind::Function { inputs, results } => self.function_type(inputs, results),
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (&extent, &is_scalable) in shape.iter().zip(scalable) {
                    if is_scalable {
                        self.text("[").int(extent).text("]x")
                    } else {
                        self.int(extent).text("x")
                    };
                }
                self.ty(*element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape_and_element(shape.as_deref(), *element);
                encoding.iter().fold(self, |p, &attr| p.text(", ").attr(attr)).text(">")
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.text("memref<").shape_and_element(shape.as_deref(), *element);
                layout.iter().chain(space).fold(self, |p, &attr| p.text(", ").attr_in_list(attr)).text(">")
            }
            TypeKind::Dialect(item) => self.item("!", item),
            TypeKind::Opaque { dialect, data } => self.opaque("!", *dialect, *data),
        }
    }
}
