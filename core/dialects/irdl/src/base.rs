//! The names by which `irdl.base` knows the kinds of type and attribute.

use irpad_ir::attrs::LocKind;
use irpad_ir::prelude::*;

const BUILTIN_TYPES: &str =
    "integer index none complex tuple function vector tensor unranked_tensor memref unranked_memref opaque";
const BUILTIN_ATTRS: &str = "unit integer float string type array dictionary symbol_ref dense_array \
    dense_int_or_fp_elements dense_string_elements sparse_elements dense_resource_elements affine_map integer_set \
    strided_layout distinct opaque unknown_loc file_line_range name_loc call_site_loc fused_loc";

/// Every name, such as `!builtin.integer`, that the context's dialects define.
pub fn known_names(cx: &Context) -> Vec<String> {
    let types = BUILTIN_TYPES.split(' ').chain(FloatFormat::ALL.map(FloatFormat::name));
    let mut names: Vec<_> = types.map(|name| format!("!builtin.{name}")).collect();
    names.extend(BUILTIN_ATTRS.split(' ').map(|name| format!("#builtin.{name}")));
    for dialect in cx.dialects() {
        names.extend(dialect.types.iter().map(|def| format!("!{}", def.name)));
        names.extend(dialect.attrs.iter().map(|def| format!("#{}", def.name)));
    }
    names
}

/// The parameters of `attr` if its kind is `base`. A builtin kind has none.
pub fn parameters<'c>(cx: &'c Context, attr: Attr, base: &str) -> Option<&'c [Attr]> {
    let (sigil, name) = base.split_at_checked(1)?;
    let kind = if sigil == "!" { type_kind(attr.as_type(cx)?.kind(cx)) } else { attr_kind(attr.kind(cx)) };
    match kind {
        Kind::Builtin(kind) => (name.strip_prefix("builtin.") == Some(kind)).then_some(&[]),
        Kind::Dialect(item) => (item.def.name == name).then_some(&item.params),
    }
}

enum Kind<'c> {
    Builtin(&'static str),
    Dialect(&'c Item),
}

fn type_kind(kind: &TypeKind) -> Kind<'_> {
    Kind::Builtin(match kind {
        TypeKind::Int { .. } => "integer",
        TypeKind::Index => "index",
        TypeKind::Float(format) => format.name(),
        TypeKind::None => "none",
        TypeKind::Complex(_) => "complex",
        TypeKind::Tuple(_) => "tuple",
        TypeKind::Function { .. } => "function",
        TypeKind::Vector { .. } => "vector",
        TypeKind::Tensor { shape: None, .. } => "unranked_tensor",
        TypeKind::Tensor { .. } => "tensor",
        TypeKind::MemRef { shape: None, .. } => "unranked_memref",
        TypeKind::MemRef { .. } => "memref",
        TypeKind::Opaque { .. } => "opaque",
        TypeKind::Dialect(item) => return Kind::Dialect(item),
    })
}

fn attr_kind(kind: &AttrKind) -> Kind<'_> {
    Kind::Builtin(match kind {
        AttrKind::Unit => "unit",
        AttrKind::Int(..) => "integer",
        AttrKind::Float(..) => "float",
        AttrKind::String(..) => "string",
        AttrKind::Type(_) => "type",
        AttrKind::Array(_) => "array",
        AttrKind::Dict(_) => "dictionary",
        AttrKind::Symbol(_) => "symbol_ref",
        AttrKind::DenseArray { .. } => "dense_array",
        AttrKind::Dense(_) => "dense_int_or_fp_elements",
        AttrKind::DenseStrings { .. } => "dense_string_elements",
        AttrKind::Sparse { .. } => "sparse_elements",
        AttrKind::Resource { .. } => "dense_resource_elements",
        AttrKind::AffineMap(_) => "affine_map",
        AttrKind::IntegerSet(_) => "integer_set",
        AttrKind::Strided { .. } => "strided_layout",
        AttrKind::Distinct { .. } => "distinct",
        AttrKind::Opaque { .. } => "opaque",
        AttrKind::Loc(LocKind::Unknown) => "unknown_loc",
        AttrKind::Loc(LocKind::File { .. }) => "file_line_range",
        AttrKind::Loc(LocKind::Name { .. }) => "name_loc",
        AttrKind::Loc(LocKind::CallSite { .. }) => "call_site_loc",
        AttrKind::Loc(LocKind::Fused { .. }) => "fused_loc",
        AttrKind::Dialect(item) => return Kind::Dialect(item),
    })
}
