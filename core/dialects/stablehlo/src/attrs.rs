//! Enums, dimension numbers and the other attributes.

use irpad_ir::prelude::*;

use crate::shape::{BOUNDS, TYPE_EXTENSIONS};
pub use crate::syntax::layout::{CONV, ConvLayout, Layout};

pub(crate) static ITEMS: &[&ItemDef] = &[
    &BOUNDS,
    &TYPE_EXTENSIONS,
    &CONV,
    &MESH,
    &MESH_AXIS,
    &AXIS_REF,
    &MESH_GROUPS,
    AccuracyMode::ITEM,
    Direction::ITEM,
    ComparisonType::ITEM,
    Distribution::ITEM,
    FftType::ITEM,
    Precision::ITEM,
    RngAlgorithm::ITEM,
    Transposition::ITEM,
    Accuracy::ITEM,
    Alias::ITEM,
    Channel::ITEM,
    DotAlgorithm::ITEM,
    DotDimensions::ITEM,
    GatherDimensions::ITEM,
    ScatterDimensions::ITEM,
];

/// Declares the enums that CHLO has under its own names too.
macro_rules! shared_enums {
    ($dialect:literal) => {
        enumeration! {
            Direction: EnumStorage::Spaced(concat!($dialect, ".comparison_direction")) => {
                Eq = 0 "EQ", Ne = 1 "NE", Ge = 2 "GE", Gt = 3 "GT", Le = 4 "LE", Lt = 5 "LT"
            }
            ComparisonType: EnumStorage::Spaced(concat!($dialect, ".comparison_type")) => {
                NoType = 0 "NOTYPE", Float = 1 "FLOAT", TotalOrder = 2 "TOTALORDER", Signed = 3 "SIGNED",
                Unsigned = 4 "UNSIGNED"
            }
            Precision: EnumStorage::Spaced(concat!($dialect, ".precision")) => {
                Default = 0 "DEFAULT", High = 1 "HIGH", Highest = 2 "HIGHEST"
            }
        }

        property! {
            PrecisionsAttr<'c>: "an array of precisions", AttrSyntax::Full, |cx, attr| -> &'c [Attr] {
                array_of::<Precision>(cx, attr)
            }
        }
    };
}
pub(crate) use shared_enums;

shared_enums!("stablehlo");

enumeration! {
    FftType: EnumStorage::Spaced("stablehlo.fft_type") => {
        Fft = 0 "FFT", Ifft = 1 "IFFT", Rfft = 2 "RFFT", Irfft = 3 "IRFFT"
    }
    Transposition: EnumStorage::Spaced("stablehlo.transpose") => {
        Invalid = 0 "TRANSPOSE_INVALID", None = 1 "NO_TRANSPOSE", Transpose = 2 "TRANSPOSE", Adjoint = 3 "ADJOINT"
    }
    Distribution: EnumStorage::Spaced("stablehlo.rng_distribution") => { Uniform = 1 "UNIFORM", Normal = 2 "NORMAL" }
    RngAlgorithm: EnumStorage::Spaced("stablehlo.rng_algorithm") => {
        Default = 0 "DEFAULT", ThreeFry = 1 "THREE_FRY", Philox = 2 "PHILOX"
    }
    AccuracyMode: EnumStorage::Angled("stablehlo.result_accuracy_mode") => {
        Default = 0 "DEFAULT", Highest = 1 "HIGHEST", Tolerance = 2 "TOLERANCE"
    }
}

impl Direction {
    /// The direction that gives the same answer when the operands change places.
    pub fn mirrored(self) -> Direction {
        match self {
            Direction::Eq | Direction::Ne => self,
            Direction::Ge => Direction::Le,
            Direction::Gt => Direction::Lt,
            Direction::Le => Direction::Ge,
            Direction::Lt => Direction::Gt,
        }
    }
}

/// Declares attributes of named fields. Each is a kind of property that is read as a Rust struct.
macro_rules! records {
    ($(
        $(#[$doc:meta])*
        $name:ident $mnemonic:literal $(if $verify:path)? { $($field:ident: $kind:ty $(= $default:literal)?),+ $(,)? }
    )+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'c> {
            $(pub $field: <$kind as Property>::Value<'c>),+
        }

        const _: () = {
            static FIELDS: &[PropertyDef] = &[$(
                PropertyDef::new::<$kind>(stringify!($field)).named($crate::attrs::unraw(stringify!($field)))
                    $(.default($default))?
            ),+];
            static ITEM: ItemDef = ItemDef::new($mnemonic, ItemBody::Struct(FIELDS))$(.verify($verify))?;

            impl<'c> $name<'c> {
                pub const ITEM: &'static ItemDef = &ITEM;

                fn read(cx: &'c Context, params: &[Attr]) -> Option<Self> {
                    let mut params = params.iter();
                    Some($name { $($field: <$kind>::get(cx, *params.next()?)?),+ })
                }
            }

            impl Property for $name<'_> {
                type Value<'c> = $name<'c>;

                const KIND: PropertyKind =
                    PropertyKind::new::<Self>(concat!("a #", $mnemonic), AttrSyntax::Stripped(&ITEM));

                fn get(cx: &Context, attr: Attr) -> Option<$name<'_>> {
                    $name::read(cx, attr.params(cx, &ITEM)?)
                }
            }
        };
    )+};
}
pub(crate) use records;

/// An identifier without its `r#`.
pub(crate) const fn unraw(name: &'static str) -> &'static str {
    if matches!(name.as_bytes(), [b'r', b'#', ..]) { name.split_at(2).1 } else { name }
}

/// A list of dimensions, sizes or strides.
pub type Ints = DenseI64ArrayAttr;

records! {
    DotDimensions "stablehlo.dot" {
        lhs_batching_dimensions: Ints = "[]",
        rhs_batching_dimensions: Ints = "[]",
        lhs_contracting_dimensions: Ints = "[]",
        rhs_contracting_dimensions: Ints = "[]",
    }
    GatherDimensions "stablehlo.gather" {
        offset_dims: Ints = "[]",
        collapsed_slice_dims: Ints = "[]",
        operand_batching_dims: Ints = "[]",
        start_indices_batching_dims: Ints = "[]",
        start_index_map: Ints = "[]",
        index_vector_dim: I64Attr = "0",
    }
    ScatterDimensions "stablehlo.scatter" {
        update_window_dims: Ints = "[]",
        inserted_window_dims: Ints = "[]",
        input_batching_dims: Ints = "[]",
        scatter_indices_batching_dims: Ints = "[]",
        scatter_dims_to_operand_dims: Ints = "[]",
        index_vector_dim: I64Attr = "0",
    }
    /// How an accelerator should compute a contraction.
    DotAlgorithm "stablehlo.dot_algorithm" if check_algorithm {
        lhs_precision_type: TypeAttr,
        rhs_precision_type: TypeAttr,
        accumulation_type: TypeAttr,
        lhs_component_count: I64Attr,
        rhs_component_count: I64Attr,
        num_primitive_operations: I64Attr,
        allow_imprecise_accumulation: BoolAttr,
    }
    Channel "stablehlo.channel_handle" { handle: I64Attr, r#type: I64Attr }
    /// A part of a custom call's results that shares memory with a part of an operand.
    Alias "stablehlo.output_operand_alias" {
        output_tuple_indices: Ints,
        operand_index: I64Attr,
        operand_tuple_indices: Ints,
    }
    /// The error that a transcendental function may have.
    Accuracy "stablehlo.result_accuracy" {
        atol: F64Attr = "0.0",
        rtol: F64Attr = "0.0",
        ulps: I64Attr = "0",
        mode: QualifiedMode,
    }
}

impl DotDimensions<'_> {
    /// From the batching dimensions of both sides, then the contracting ones.
    pub fn attr(cx: &Context, lists: [&[i64]; 4]) -> Attr {
        cx.dialect_attr(Self::ITEM, &lists.map(|list| cx.i64_array_attr(list)))
    }
}

impl GatherDimensions<'_> {
    pub fn attr(self, cx: &Context) -> Attr {
        let lists = [
            self.offset_dims,
            self.collapsed_slice_dims,
            self.operand_batching_dims,
            self.start_indices_batching_dims,
            self.start_index_map,
        ];
        let params = lists.iter().map(|list| cx.i64_array_attr(list)).chain([cx.i64_attr(self.index_vector_dim)]);
        cx.dialect_attr(Self::ITEM, &params.collect::<Params>())
    }
}

fn check_algorithm(cx: &Context, item: &Item) -> Result {
    let Some(algorithm) = DotAlgorithm::read(cx, &item.params) else { return Ok(()) };
    let counts = [algorithm.lhs_component_count, algorithm.rhs_component_count, algorithm.num_primitive_operations];
    for (id, count) in ["C22", "C23", "C24"].into_iter().zip(counts) {
        require!(id, count > 0, "the counts of an algorithm are positive, but one is {count}");
    }
    let types = [algorithm.lhs_precision_type, algorithm.rhs_precision_type, algorithm.accumulation_type];
    let [lhs, rhs, total] = types.map(|ty| ty.as_float(cx).map_or("", FloatFormat::name));
    let is_known = match (lhs, total, counts) {
        (_, "f32", [1, 1, 1]) if lhs.starts_with("f8") && rhs.starts_with("f8") => true,
        _ if lhs != rhs || algorithm.allow_imprecise_accumulation => false,
        ("f16" | "bf16" | "f64", _, [1, 1, 1]) if lhs == total => true,
        ("f16" | "f32", "f32", [1, 1, 1]) | ("tf32", "f32", [1, 1, 1 | 3]) => true,
        ("bf16", "f32", [1, 1, 1 | 3 | 6 | 9]) => true,
        _ => false,
    };
    ensure!(is_known, "no known algorithm has the types {} and the counts {counts:?}", show_types(cx, &types));
    Ok(())
}

fn is_i64_data(cx: &Context, attr: Attr) -> Option<&Dense> {
    attr.as_dense(cx).filter(|dense| dense.ty().element(cx) == Type::I64)
}

property! {
    QualifiedMode: "a #stablehlo.result_accuracy_mode", AttrSyntax::Full, |cx, attr| -> AccuracyMode {
        AccuracyMode::get(cx, attr)
    }
    I64DataAttr<'c>: "dense i64 data", AttrSyntax::Full, |cx, attr| -> &'c Dense { is_i64_data(cx, attr) }
    GroupsAttr: "dense i64 data or a #stablehlo.replica_group_mesh_axes", AttrSyntax::Full, |cx, attr| -> Attr {
        (is_i64_data(cx, attr).is_some() || attr.is(cx, &MESH_GROUPS)).then_some(attr)
    }
    AliasesAttr<'c>: "an array of #stablehlo.output_operand_alias", AttrSyntax::Full, |cx, attr| -> &'c [Attr] {
        array_of::<Alias>(cx, attr)
    }
    SymbolsAttr<'c>: "an array of symbols", AttrSyntax::Full, |cx, attr| -> &'c [Attr] {
        array_of::<FlatSymbolAttr>(cx, attr)
    }
    LayoutsAttr<'c>: "an array of index data of rank 1", AttrSyntax::Full, |cx, attr| -> &'c [Attr] {
        let is_layout = |ty: Type| ty.element(cx) == Type::INDEX && ty.rank(cx) == Some(1);
        attr.as_array(cx).filter(|all| all.iter().all(|each| each.as_dense(cx).is_some_and(|d| is_layout(d.ty()))))
    }
    ConfigAttr: "a string or a dictionary", AttrSyntax::Full, |cx, attr| -> Attr {
        (attr.as_name(cx).is_some() || attr.as_dict(cx).is_some()).then_some(attr)
    }
    SubAxisAttr: "(size before)size", AttrSyntax::Custom(parse_sub_axis, print_sub_axis), |_, attr| -> Attr {
        Some(attr)
    }
}

fn parse_sub_axis(p: &mut Parser) -> Result<Attr> {
    Ok(p.cx.i64_array_attr(&[p.enclosed("()", Parser::int)?, p.int()?]))
}

fn print_sub_axis(p: &mut Printer, attr: Attr) {
    if let Some([before, size]) = attr.as_i64_array(p.cx) {
        write!(p, "({before}){size}");
    }
}

static MESH_AXIS: ItemDef = ItemDef::new(
    "stablehlo.mesh_axis",
    ItemBody::Struct(&[PropertyDef::new::<StrAttr>("name"), PropertyDef::new::<I64Attr>("size")]),
);

static AXIS_REF: ItemDef = ItemDef::new(
    "stablehlo.axis_ref",
    ItemBody::Struct(&[
        PropertyDef::new::<StrAttr>("name"),
        PropertyDef::new::<SubAxisAttr>("sub_axis_info").optional(true),
    ]),
);

static MESH_GROUPS: ItemDef = ItemDef::new(
    "stablehlo.replica_group_mesh_axes",
    ItemBody::Struct(&[PropertyDef::new::<AnyAttr>("mesh"), PropertyDef::new::<ArrayAttr>("axes")]),
);

/// The axes of a mesh of devices, and perhaps their ids.
static MESH: ItemDef = ItemDef::new("stablehlo.mesh", ItemBody::Custom(parse_mesh, print_mesh));

fn parse_mesh(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        p.expect("axes").and_then(|()| p.expect("="))?;
        let axes = p.list("[]", |p| p.property(AttrSyntax::Stripped(&MESH_AXIS)))?;
        let mut params: Params = smallvec![p.array_attr(axes)];
        if p.eat(",") {
            p.expect("device_ids").and_then(|()| p.expect("="))?;
            params.push(p.attr()?);
        }
        Ok(params)
    })
}

fn print_mesh(p: &mut Printer, params: &[Attr]) {
    let axes = params[0].as_array(p.cx).unwrap_or_default();
    p.text("<axes=[").separated(axes, |p, &axis| p.property(AttrSyntax::Stripped(&MESH_AXIS), axis)).text("]");
    params[1..].iter().fold(p, |p, &ids| p.text(", device_ids=").attr(ids)).text(">");
}
