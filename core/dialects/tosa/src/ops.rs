//! The ops.

use irpad_eval::exec::Rounding;
use irpad_eval::{Eval, Prim, Relation, Sign};
use irpad_ir::prelude::*;

use crate::eval::shapes::{self as extent, OnExtents};
use crate::eval::{self, blocks, contractions as contract, elementwise as each, layout as moves, quantized};
use crate::rules::{Rules, contractions, control, elementwise, layout, shapes};
use crate::schemas::*;
use crate::{folds, patterns, syntax};

const fn op(name: &'static str, schema: &'static Schema, rules: &'static Rules, eval: &'static Eval) -> OpDef {
    rules.define(OpDef::new(name, schema)).pure().syntax(syntax::parse, syntax::print).with(eval)
}

const fn unary(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    op(name, schema, &Rules(elementwise::same_shape), eval).is(Traits::SAME_ELEMENT_TYPE).with(&Elementwise)
}

const fn binary(name: &'static str, schema: &'static Schema, eval: &'static Eval) -> OpDef {
    op(name, schema, &Rules(elementwise::binary), eval).is(Traits::SAME_ELEMENT_TYPE).with(&Elementwise)
}

const fn shift(name: &'static str, schema: &'static Schema, prim: &'static Prim) -> OpDef {
    binary(name, schema, &Eval(each::shift)).with(prim)
}

const fn comparison(name: &'static str, relation: &'static Relation) -> OpDef {
    let def = op(name, Comparison::SCHEMA, &Rules(elementwise::comparison), &Eval(each::compare));
    def.with(relation).with(&Elementwise).fold(folds::compare)
}

const fn reduction(name: &'static str, schema: &'static Schema) -> OpDef {
    op(name, schema, &Rules(elementwise::reduce), &Eval(each::reduce)).fold(folds::reduce)
}

const fn convolution(name: &'static str, schema: &'static Schema) -> OpDef {
    op(name, schema, &Rules(contractions::convolution), &Eval(contract::convolution))
}

const fn each_extent(name: &'static str, schema: &'static Schema, compute: &'static OnExtents) -> OpDef {
    op(name, schema, &Rules(shapes::each_extent), &Eval(extent::each_extent)).with(compute)
}

const fn with_regions(name: &'static str, schema: &'static Schema, rules: &'static Rules) -> OpDef {
    rules.define(OpDef::new(name, schema)).is(Traits::RECURSIVE_EFFECTS).is(Traits::SINGLE_BLOCK)
}

/// Marks an op whose result at each index depends only on its inputs there.
pub struct Elementwise;

/// The evaluation of an op that is one primitive, under broadcasting.
macro_rules! prim {
    ($prim:expr) => {
        &Eval(|op, c| c.elementwise_broadcast(op, $prim))
    };
}

ops! {
    /// The magnitude of each element.
    ABS = unary("tosa.abs", Unary::SCHEMA, &Eval(each::abs)).fold(folds::abs);
    /// Flips every bit.
    BITWISE_NOT = unary("tosa.bitwise_not", Unary::SCHEMA, prim!(Prim::Not));
    /// Rounds each element up to a whole number.
    CEIL = unary("tosa.ceil", Unary::SCHEMA, prim!(Prim::Round(Rounding::Upward)));
    /// Counts the leading zero bits of each element.
    CLZ = unary("tosa.clz", Unary::SCHEMA, prim!(Prim::LeadingZeros));
    /// The cosine of each element, in radians.
    COS = unary("tosa.cos", FloatUnary::SCHEMA, prim!(Prim::Cos));
    /// The Gauss error function of each element.
    ERF = unary("tosa.erf", Unary::SCHEMA, prim!(Prim::Erf));
    /// e to the power of each element.
    EXP = unary("tosa.exp", Unary::SCHEMA, prim!(Prim::Exp));
    /// Rounds each element down to a whole number.
    FLOOR = unary("tosa.floor", Unary::SCHEMA, prim!(Prim::Round(Rounding::Downward)));
    /// The natural logarithm of each element.
    LOG = unary("tosa.log", Unary::SCHEMA, prim!(Prim::Log));
    /// Swaps true and false.
    LOGICAL_NOT = unary("tosa.logical_not", BoolUnary::SCHEMA, prim!(Prim::Not));
    /// One over each element.
    RECIPROCAL = unary("tosa.reciprocal", Unary::SCHEMA, &Eval(each::reciprocal)).fold(folds::reciprocal);
    /// One over the square root of each element.
    RSQRT = unary("tosa.rsqrt", Unary::SCHEMA, prim!(Prim::Rsqrt));
    /// `1 / (1 + exp(-x))` of each element.
    SIGMOID = unary("tosa.sigmoid", Unary::SCHEMA, prim!(Prim::Logistic));
    /// The sine of each element, in radians.
    SIN = unary("tosa.sin", FloatUnary::SCHEMA, prim!(Prim::Sin));
    /// The hyperbolic tangent of each element.
    TANH = unary("tosa.tanh", Unary::SCHEMA, prim!(Prim::Tanh));
    /// Limits each element to the range from `min_val` to `max_val`.
    CLAMP = op("tosa.clamp", Clamp::SCHEMA, &Rules(elementwise::clamp), &Eval(each::clamp))
        .is(Traits::SAME_ELEMENT_TYPE)
        .with(&Elementwise)
        .patterns(patterns![patterns::drop_idle_clamp, patterns::merge_clamps]);
    /// Changes the sign of each element, about its zero points.
    NEGATE = op("tosa.negate", Negate::SCHEMA, &Rules(elementwise::negate), &Eval(quantized::negate))
        .with(&Elementwise)
        .fold(folds::negate);
    /// Converts each element to another type. A float rounds to the nearest even integer, and saturates.
    CAST = op("tosa.cast", Unary::SCHEMA, &Rules(elementwise::same_shape), &Eval(each::cast)).fold(folds::cast);
    /// Its input, unchanged.
    IDENTITY = op("tosa.identity", Unary::SCHEMA, &Rules(elementwise::identity), &Eval(|op, c| c.identity(op)));

    /// Adds elements. An extent of 1 is broadcast.
    ADD = binary("tosa.add", Binary::SCHEMA, &Eval(each::add)).commutative().fold(folds::add);
    /// Subtracts elements. An extent of 1 is broadcast.
    SUB = binary("tosa.sub", Binary::SCHEMA, &Eval(each::sub)).fold(folds::sub);
    /// Multiplies elements. A product of i32 is rounded and shifted right by `shift`.
    MUL = op("tosa.mul", Mul::SCHEMA, &Rules(elementwise::mul), &Eval(quantized::mul)).fold(folds::mul);
    /// Divides integers, rounding toward zero.
    INTDIV = binary("tosa.intdiv", Division::SCHEMA, prim!(Prim::DivInt(Sign::Signed))).fold(folds::intdiv);
    /// Raises each element of the first input to the power in the second.
    POW = binary("tosa.pow", Binary::SCHEMA, prim!(Prim::Pow));
    /// The greater of each pair of elements.
    MAXIMUM = binary("tosa.maximum", Extremum::SCHEMA, &Eval(each::maximum)).commutative();
    /// The lesser of each pair of elements.
    MINIMUM = binary("tosa.minimum", Extremum::SCHEMA, &Eval(each::minimum)).commutative();
    /// The bits that are set in both inputs.
    BITWISE_AND = binary("tosa.bitwise_and", Binary::SCHEMA, prim!(Prim::And)).commutative();
    /// The bits that are set in either input.
    BITWISE_OR = binary("tosa.bitwise_or", Binary::SCHEMA, prim!(Prim::Or)).commutative();
    /// The bits that are set in just one input.
    BITWISE_XOR = binary("tosa.bitwise_xor", Binary::SCHEMA, prim!(Prim::Xor)).commutative();
    /// True where both inputs are.
    LOGICAL_AND = binary("tosa.logical_and", BoolBinary::SCHEMA, prim!(Prim::And)).commutative();
    /// True where either input is.
    LOGICAL_OR = binary("tosa.logical_or", BoolBinary::SCHEMA, prim!(Prim::Or)).commutative();
    /// True where just one input is.
    LOGICAL_XOR = binary("tosa.logical_xor", BoolBinary::SCHEMA, prim!(Prim::Xor)).commutative();
    /// Shifts bits to the left.
    LOGICAL_LEFT_SHIFT = shift("tosa.logical_left_shift", Binary::SCHEMA, &Prim::Shl);
    /// Shifts bits to the right, bringing in zeros.
    LOGICAL_RIGHT_SHIFT = shift("tosa.logical_right_shift", Binary::SCHEMA, &Prim::Shr(Sign::Unsigned));
    /// Shifts bits to the right, bringing in the sign, and rounds to nearest if `round` is set.
    ARITHMETIC_RIGHT_SHIFT = shift("tosa.arithmetic_right_shift", RightShift::SCHEMA, &Prim::Shr(Sign::Signed));
    /// True where the inputs are equal.
    EQUAL = comparison("tosa.equal", &Relation::EQ).commutative();
    /// True where the first input is greater.
    GREATER = comparison("tosa.greater", &Relation::GT);
    /// True where the first input is greater or equal.
    GREATER_EQUAL = comparison("tosa.greater_equal", &Relation::GE);
    /// Takes the second input where the first is true, and the third elsewhere.
    SELECT = op("tosa.select", Select::SCHEMA, &Rules(elementwise::select), prim!(Prim::Select))
        .with(&Elementwise)
        .fold(folds::select)
        .patterns(patterns![patterns::select_without_not]);
    /// Looks each element up in a table: of 256 entries for i8, or of 513 with interpolation for i16.
    TABLE = op("tosa.table", Table::SCHEMA, &Rules(elementwise::same_shape), &Eval(quantized::table));
    /// Moves integers to another scale and zero point, in fixed point, and saturates.
    RESCALE = op("tosa.rescale", Rescale::SCHEMA, &Rules(elementwise::rescale), &Eval(quantized::rescale));
    /// Multiplies an integer, then rounds and shifts it right: the heart of a lowered `tosa.rescale`.
    APPLY_SCALE = OpDef::new("tosa.apply_scale", ApplyScale::SCHEMA)
        .pure()
        .is(Traits::ELEMENTWISE)
        .syntax(syntax::parse, syntax::print)
        .with(&Eval(quantized::apply_scale));

    /// Whether every element along an axis is true.
    REDUCE_ALL = reduction("tosa.reduce_all", AlongAxis::SCHEMA);
    /// Whether any element along an axis is true.
    REDUCE_ANY = reduction("tosa.reduce_any", AlongAxis::SCHEMA);
    /// The greatest element along an axis.
    REDUCE_MAX = reduction("tosa.reduce_max", ExtremumAlongAxis::SCHEMA);
    /// The least element along an axis.
    REDUCE_MIN = reduction("tosa.reduce_min", ExtremumAlongAxis::SCHEMA);
    /// The product of the elements along an axis.
    REDUCE_PRODUCT = reduction("tosa.reduce_product", AlongAxis::SCHEMA);
    /// The sum of the elements along an axis.
    REDUCE_SUM = reduction("tosa.reduce_sum", AlongAxis::SCHEMA);
    /// The position of the first greatest element along an axis, which the result lacks.
    ARGMAX = op("tosa.argmax", ArgMax::SCHEMA, &Rules(elementwise::argmax), &Eval(each::argmax)).fold(folds::argmax);

    /// Joins tensors along an axis.
    CONCAT = op("tosa.concat", Concat::SCHEMA, &Rules(layout::concat), &Eval(moves::concat))
        .fold(folds::concat)
        .patterns(patterns![patterns::drop_concat_of_one]);
    /// Surrounds a tensor with a value. The padding has an amount before and after each axis.
    PAD = op("tosa.pad", Pad::SCHEMA, &Rules(layout::pad), &Eval(moves::pad)).fold(folds::pad);
    /// The same elements in another shape, one extent of which may be -1 for whatever is left.
    RESHAPE = op("tosa.reshape", Reshape::SCHEMA, &Rules(layout::reshape), &Eval(moves::reshape)).fold(folds::reshape);
    /// Reverses the order of the elements along an axis.
    REVERSE = op("tosa.reverse", AlongAxis::SCHEMA, &Rules(layout::reverse), &Eval(moves::reverse))
        .fold(folds::reverse);
    /// A block of a tensor. A size of -1 reaches to the end.
    SLICE = op("tosa.slice", Slice::SCHEMA, &Rules(layout::slice), &Eval(moves::slice))
        .fold(folds::slice)
        .patterns(patterns![patterns::slice_one_part, patterns::pad_only_what_is_sliced, patterns::make_sizes_static]);
    /// Repeats a tensor along each axis.
    TILE = op("tosa.tile", Tile::SCHEMA, &Rules(layout::tile), &Eval(moves::tile)).fold(folds::tile);
    /// Reorders axes: axis `i` of the result is axis `perms[i]` of the input.
    TRANSPOSE = op("tosa.transpose", Transpose::SCHEMA, &Rules(layout::transpose), &Eval(moves::transpose))
        .is(Traits::SAME_ELEMENT_TYPE)
        .fold(folds::transpose)
        .patterns(patterns![patterns::merge_transposes, patterns::transpose_by_reshaping]);
    /// Picks rows of each batch: `output[n, w] = values[n, indices[n, w]]`.
    GATHER = op("tosa.gather", Gather::SCHEMA, &Rules(layout::gather), &Eval(moves::gather));
    /// Replaces rows of each batch: `values[n, indices[n, w]] = input[n, w]`. No index may repeat.
    SCATTER = op("tosa.scatter", Scatter::SCHEMA, &Rules(layout::scatter), &Eval(moves::scatter));
    /// Samples NHWC images at another resolution, from the nearest pixel or between four.
    RESIZE = op("tosa.resize", Resize::SCHEMA, &Rules(layout::resize), &Eval(moves::resize)).fold(folds::resize);

    /// Convolves NHWC images with OHWI weights, and adds a bias.
    CONV2D = convolution("tosa.conv2d", Conv2d::SCHEMA).patterns(patterns![patterns::absorb_pad]);
    /// Convolves NDHWC volumes with ODHWI weights, and adds a bias.
    CONV3D = convolution("tosa.conv3d", Conv3d::SCHEMA);
    /// Convolves each channel of NHWC images on its own with HWCM weights, and adds a bias.
    DEPTHWISE_CONV2D = convolution("tosa.depthwise_conv2d", Conv2d::SCHEMA).patterns(patterns![patterns::absorb_pad]);
    /// Spreads each pixel of NHWC images over a window of OHWI weights, and adds a bias.
    TRANSPOSE_CONV2D = op(
        "tosa.transpose_conv2d",
        TransposeConv2d::SCHEMA,
        &Rules(contractions::transposed_convolution),
        &Eval(contract::convolution),
    );
    /// The mean of each window of NHWC images. Padding does not count.
    AVG_POOL2D =
        op("tosa.avg_pool2d", AvgPool2d::SCHEMA, &Rules(contractions::average_pool), &Eval(contract::average_pool));
    /// The greatest element in each window of NHWC images.
    MAX_POOL2D = op("tosa.max_pool2d", MaxPool2d::SCHEMA, &Rules(contractions::max_pool), &Eval(contract::max_pool))
        .patterns(patterns![patterns::drop_pool_of_one_pixel, patterns::absorb_pad]);
    /// Multiplies two batches of matrices.
    MATMUL = op("tosa.matmul", MatMul::SCHEMA, &Rules(contractions::matmul), &Eval(contract::matmul));
    /// The Fourier transform of a batch of complex matrices. The inverse is not normalised.
    FFT2D = op("tosa.fft2d", Fft2d::SCHEMA, &Rules(contractions::fft), &Eval(contract::fft))
        .is(Traits::SAME_ELEMENT_TYPE.union(Traits::SAME_SHAPE))
        .names(Op::name_results_after_fields);
    /// The Fourier transform of a batch of real matrices, without the half that symmetry gives.
    RFFT2D = op("tosa.rfft2d", RealFft2d::SCHEMA, &Rules(contractions::real_fft), &Eval(contract::fft))
        .is(Traits::SAME_ELEMENT_TYPE)
        .names(Op::name_results_after_fields);

    /// Multiplies a batch of matrices by the transposes of another, both stored in scaled blocks.
    MATMUL_T_BLOCK_SCALED = op(
        "tosa.matmul_t_block_scaled",
        BlockMatMul::SCHEMA,
        &Rules(contractions::block_matmul),
        &Eval(blocks::matmul),
    );
    /// Multiplies each block of narrow numbers by its scale.
    CAST_FROM_BLOCK_SCALED =
        op("tosa.cast_from_block_scaled", FromBlocks::SCHEMA, &Rules(elementwise::from_blocks), &Eval(blocks::unpack));
    /// Splits floats into blocks of narrow numbers, with a power of two to scale each block.
    CAST_TO_BLOCK_SCALED =
        op("tosa.cast_to_block_scaled", ToBlocks::SCHEMA, &Rules(elementwise::to_blocks), &Eval(blocks::pack))
            .names(Op::name_results_after_fields);

    /// A constant tensor.
    CONST = OpDef::new("tosa.const", Const::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .verify(shapes::constant);
    /// An op that only a particular backend knows.
    CUSTOM = OpDef::new("tosa.custom", Custom::SCHEMA).syntax(syntax::parse, syntax::print);
    /// Runs one of two regions on its inputs.
    COND_IF = with_regions("tosa.cond_if", If::SCHEMA, &Rules(control::conditional))
        .syntax(syntax::parse_if, syntax::print_if)
        .with(&Eval(eval::control::conditional));
    /// Runs its second region for as long as its first yields true.
    WHILE_LOOP = with_regions("tosa.while_loop", While::SCHEMA, &Rules(control::while_loop))
        .syntax(syntax::parse_while, syntax::print_while)
        .with(&Eval(eval::control::while_loop));
    /// Ends a region of `tosa.cond_if` or `tosa.while_loop` with its values.
    YIELD = OpDef::new("tosa.yield", Yield::SCHEMA)
        .pure()
        .is(Traits::TERMINATOR)
        .syntax(syntax::parse_yield, syntax::print_yield);
    /// Declares a tensor that keeps its value between reads and writes.
    VARIABLE = OpDef::new("tosa.variable", Variable::SCHEMA)
        .is(Traits::SYMBOL)
        .syntax(syntax::parse_variable, syntax::print_variable)
        .verify(control::variable);
    /// What a variable holds now.
    VARIABLE_READ =
        OpDef::new("tosa.variable_read", VariableRead::SCHEMA)
            .verify_symbols(control::access)
            .with(&Eval(eval::control::access));
    /// Replaces what a variable holds.
    VARIABLE_WRITE =
        OpDef::new("tosa.variable_write", VariableWrite::SCHEMA)
            .verify_symbols(control::access)
            .with(&Eval(eval::control::access));

    /// A constant shape.
    CONST_SHAPE = OpDef::new("tosa.const_shape", ConstShape::SCHEMA)
        .pure()
        .constant(|op, ir| op.properties(ir)[0])
        .syntax(syntax::parse, syntax::print)
        .verify(shapes::constant_shape)
        .with(&Eval(extent::constant));
    /// One extent of a tensor, as a shape.
    DIM = op("tosa.dim", Dim::SCHEMA, &Rules(shapes::dim), &Eval(extent::dim));
    /// Joins shapes end to end.
    CONCAT_SHAPE = op("tosa.concat_shape", ConcatShape::SCHEMA, &Rules(shapes::concat), &Eval(extent::concat));
    /// Consecutive extents of a shape.
    SLICE_SHAPE = op("tosa.slice_shape", SliceShape::SCHEMA, &Rules(shapes::slice), &Eval(extent::slice));
    /// Adds the extents of two shapes.
    ADD_SHAPE = each_extent("tosa.add_shape", BinaryShape::SCHEMA, &OnExtents(i64::checked_add));
    /// Subtracts the extents of two shapes.
    SUB_SHAPE = each_extent("tosa.sub_shape", BinaryShape::SCHEMA, &OnExtents(i64::checked_sub));
    /// Multiplies the extents of two shapes.
    MUL_SHAPE = each_extent("tosa.mul_shape", BinaryShape::SCHEMA, &OnExtents(i64::checked_mul));
    /// Divides the extents of two shapes, rounding up.
    DIV_CEIL_SHAPE = each_extent(
        "tosa.div_ceil_shape",
        BinaryShape::SCHEMA,
        &OnExtents(|a, b| (a >= 0 && b > 0).then(|| a / b + i64::from(a % b != 0))),
    );
    /// Divides the extents of two shapes, rounding down.
    DIV_FLOOR_SHAPE =
        each_extent("tosa.div_floor_shape", BinaryShape::SCHEMA, &OnExtents(|a, b| (a >= 0 && b > 0).then(|| a / b)));
    /// The remainders of dividing the extents of two shapes.
    MOD_SHAPE = each_extent("tosa.mod_shape", BinaryShape::SCHEMA, &OnExtents(|a, b| (a >= 0 && b > 0).then(|| a % b)));
    /// The greater of each pair of extents.
    MAX_SHAPE = each_extent("tosa.max_shape", BinaryShape::SCHEMA, &OnExtents(|a, b| Some(a.max(b))));
    /// The lesser of each pair of extents.
    MIN_SHAPE = each_extent("tosa.min_shape", BinaryShape::SCHEMA, &OnExtents(|a, b| Some(a.min(b))));
    /// Two to the power of each extent.
    EXP2_SHAPE =
        each_extent("tosa.exp2_shape", UnaryShape::SCHEMA, &OnExtents(|a, _| (0..63).contains(&a).then(|| 1 << a)));
    /// The binary logarithm of each extent, rounded up.
    LOG2_CEIL_SHAPE = each_extent(
        "tosa.log2_ceil_shape",
        UnaryShape::SCHEMA,
        &OnExtents(|a, _| (a > 0).then(|| (64 - (a - 1).leading_zeros()).into())),
    );
    /// The binary logarithm of each extent, rounded down.
    LOG2_FLOOR_SHAPE =
        each_extent("tosa.log2_floor_shape", UnaryShape::SCHEMA, &OnExtents(|a, _| a.checked_ilog2().map(i64::from)));
}
