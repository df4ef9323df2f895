//! The named ops, each a formula of indices and a body. See [`Form`] for the notation.
//!
//! In windows, `n` is the batch, `c` a channel, `f` a filter, `g` a group and `m` a multiplier. The positions `d`, `h`
//! and `w` go with the offsets `z`, `y` and `x`.

use irpad_ir::prelude::*;

use crate::Body::{Apply, Copy, MultiplyAdd, Pool, Quantized, Random};
use crate::Form::{self, Fixed, Pointwise};
use crate::ops::{any_structured, structured};
use crate::rewrites::{self, fill};
use crate::schemas::{Converting, Function, Named, Product, Windowed};

const fn named(name: &'static str, form: &'static Form) -> OpDef {
    structured(name, Named::SCHEMA, form)
}

const fn product(name: &'static str, form: &'static Form) -> OpDef {
    structured(name, Product::SCHEMA, form)
}

const fn windowed(name: &'static str, form: &'static Form) -> OpDef {
    structured(name, Windowed::SCHEMA, form)
}

ops! {
    /// Copies elements, converting them to the type of the output.
    COPY = structured("linalg.copy", Converting::SCHEMA, &Pointwise(Copy))
        .patterns(patterns![any_structured, rewrites::copy_onto_itself, fill::fill_moved, fill::copy_over_fill]);
    /// Sets every element to one value.
    FILL = named("linalg.fill", &Pointwise(Copy));
    /// Fills a matrix with pseudo-random numbers between two bounds.
    FILL_RNG_2D = named("linalg.fill_rng_2d", &Fixed("mn mn", Random));
    /// The exponential of each element.
    EXP = named("linalg.exp", &Pointwise(Apply(Function::Exp)));
    /// The natural logarithm of each element.
    LOG = named("linalg.log", &Pointwise(Apply(Function::Log)));
    /// The magnitude of each element.
    ABS = named("linalg.abs", &Pointwise(Apply(Function::Abs)));
    /// Rounds each element up.
    CEIL = named("linalg.ceil", &Pointwise(Apply(Function::Ceil)));
    /// Rounds each element down.
    FLOOR = named("linalg.floor", &Pointwise(Apply(Function::Floor)));
    /// Negates each element.
    NEGF = named("linalg.negf", &Pointwise(Apply(Function::Neg)));
    /// Divides 1 by each element.
    RECIPROCAL = named("linalg.reciprocal", &Pointwise(Apply(Function::Reciprocal)));
    /// Rounds each element to the nearest whole number.
    ROUND = named("linalg.round", &Pointwise(Apply(Function::Round)));
    /// The square root of each element.
    SQRT = named("linalg.sqrt", &Pointwise(Apply(Function::Sqrt)));
    /// Divides 1 by the square root of each element.
    RSQRT = named("linalg.rsqrt", &Pointwise(Apply(Function::Rsqrt)));
    /// Multiplies each element by itself.
    SQUARE = named("linalg.square", &Pointwise(Apply(Function::Square)));
    /// The hyperbolic tangent of each element.
    TANH = named("linalg.tanh", &Pointwise(Apply(Function::Tanh)));
    /// The error function of each element.
    ERF = named("linalg.erf", &Pointwise(Apply(Function::Erf)));
    /// Adds element by element.
    ADD = named("linalg.add", &Pointwise(Apply(Function::Add)));
    /// Subtracts element by element.
    SUB = named("linalg.sub", &Pointwise(Apply(Function::Sub)));
    /// Multiplies element by element.
    MUL = named("linalg.mul", &Pointwise(Apply(Function::Mul)));
    /// Divides element by element; integers are signed.
    DIV = named("linalg.div", &Pointwise(Apply(Function::Div)));
    /// Divides unsigned integers element by element.
    DIV_UNSIGNED = named("linalg.div_unsigned", &Pointwise(Apply(Function::DivUnsigned)));
    /// The larger of each pair of elements.
    MAX = named("linalg.max", &Pointwise(Apply(Function::Max)));
    /// The smaller of each pair of elements.
    MIN = named("linalg.min", &Pointwise(Apply(Function::Min)));
    /// Raises each element to a power.
    POWF = named("linalg.powf", &Pointwise(Apply(Function::Pow)));
    /// Picks each element from one of two inputs, by a condition.
    SELECT = named("linalg.select", &Pointwise(Apply(Function::Select)));
    /// Adds the product of two matrices to the output.
    MATMUL = product("linalg.matmul", &Form::Product(Some("mnk mk kn mn")));
    /// A matrix product for each entry of a batch.
    BATCH_MATMUL = product("linalg.batch_matmul", &Form::Product(Some("bmnk bmk bkn bmn")));
    /// The sum of the matrix products of a batch.
    BATCH_REDUCE_MATMUL = product("linalg.batch_reduce_matmul", &Form::Product(Some("bmnk bmk bkn mn")));
    /// A matrix product, after taking a zero point from each input.
    QUANTIZED_MATMUL = named("linalg.quantized_matmul", &Fixed("mnk mk kn mn", Quantized));
    /// A batch of matrix products, after taking a zero point from each input.
    QUANTIZED_BATCH_MATMUL = named("linalg.quantized_batch_matmul", &Fixed("bmnk bmk bkn bmn", Quantized));
    /// The product of a tiled matrix and the transpose of another.
    MMT4D = named("linalg.mmt4d", &Fixed("MNKmnk MKmk NKnk MNmn", MultiplyAdd));
    /// A `linalg.mmt4d` for each entry of a batch.
    BATCH_MMT4D = named("linalg.batch_mmt4d", &Fixed("bMNKmnk bMKmk bNKnk bMNmn", MultiplyAdd));
    /// The product of a matrix and a vector.
    MATVEC = named("linalg.matvec", &Fixed("mk mk k m", MultiplyAdd));
    /// The product of a vector and a matrix.
    VECMAT = named("linalg.vecmat", &Fixed("nk k kn n", MultiplyAdd));
    /// The product of a matrix and a vector, for each entry of a batch.
    BATCH_MATVEC = named("linalg.batch_matvec", &Fixed("bmk bmk bk bm", MultiplyAdd));
    /// The product of a vector and a matrix, for each entry of a batch.
    BATCH_VECMAT = named("linalg.batch_vecmat", &Fixed("bnk bk bkn bn", MultiplyAdd));
    /// The inner product of two vectors.
    DOT = named("linalg.dot", &Fixed("k k k ", MultiplyAdd));
    /// A convolution in one dimension, without channels.
    CONV_1D = named("linalg.conv_1d", &Fixed("wx (wx) x w", MultiplyAdd));
    /// A convolution in two dimensions, without channels.
    CONV_2D = named("linalg.conv_2d", &Fixed("hwyx (hy)(wx) yx hw", MultiplyAdd));
    /// A convolution in three dimensions, without channels.
    CONV_3D = named("linalg.conv_3d", &Fixed("dhwzyx (dz)(hy)(wx) zyx dhw", MultiplyAdd));
    /// Convolves an NWC input with WCF filters.
    CONV_1D_NWC_WCF = windowed("linalg.conv_1d_nwc_wcf", &Fixed("nwfxc n(wx)c xcf nwf", MultiplyAdd));
    /// Convolves an NCW input with FCW filters.
    CONV_1D_NCW_FCW = windowed("linalg.conv_1d_ncw_fcw", &Fixed("nfwcx nc(wx) fcx nfw", MultiplyAdd));
    /// Convolves an NHWC input with HWCF filters.
    CONV_2D_NHWC_HWCF = windowed("linalg.conv_2d_nhwc_hwcf", &Fixed("nhwfyxc n(hy)(wx)c yxcf nhwf", MultiplyAdd));
    /// Convolves an NHWC input with FHWC filters.
    CONV_2D_NHWC_FHWC = windowed("linalg.conv_2d_nhwc_fhwc", &Fixed("nhwfyxc n(hy)(wx)c fyxc nhwf", MultiplyAdd));
    /// Convolves an NHWC input with HWCF filters, after taking a zero point from each.
    CONV_2D_NHWC_HWCF_Q = windowed("linalg.conv_2d_nhwc_hwcf_q", &Fixed("nhwfyxc n(hy)(wx)c yxcf nhwf", Quantized));
    /// Convolves an NHWC input with FHWC filters, after taking a zero point from each.
    CONV_2D_NHWC_FHWC_Q = windowed("linalg.conv_2d_nhwc_fhwc_q", &Fixed("nhwfyxc n(hy)(wx)c fyxc nhwf", Quantized));
    /// Convolves an NCHW input with FCHW filters, after taking a zero point from each.
    CONV_2D_NCHW_FCHW_Q = windowed("linalg.conv_2d_nchw_fchw_q", &Fixed("nfhwcyx nc(hy)(wx) fcyx nfhw", Quantized));
    /// Convolves an NCHW input with FCHW filters.
    CONV_2D_NCHW_FCHW = windowed("linalg.conv_2d_nchw_fchw", &Fixed("nfhwcyx nc(hy)(wx) fcyx nfhw", MultiplyAdd));
    /// Convolves an NGCHW input with FGCHW filters.
    CONV_2D_NGCHW_FGCHW =
        windowed("linalg.conv_2d_ngchw_fgchw", &Fixed("ngfhwcyx ngc(hy)(wx) fgcyx ngfhw", MultiplyAdd));
    /// Convolves an NGCHW input with GFCHW filters.
    CONV_2D_NGCHW_GFCHW =
        windowed("linalg.conv_2d_ngchw_gfchw", &Fixed("ngfhwcyx ngc(hy)(wx) gfcyx ngfhw", MultiplyAdd));
    /// Convolves an NHWGC input with GFHWC filters.
    CONV_2D_NHWGC_GFHWC =
        windowed("linalg.conv_2d_nhwgc_gfhwc", &Fixed("nhwgfyxc n(hy)(wx)gc gfyxc nhwgf", MultiplyAdd));
    /// Convolves an NHWGC input with GFHWC filters, after taking a zero point from each.
    CONV_2D_NHWGC_GFHWC_Q =
        windowed("linalg.conv_2d_nhwgc_gfhwc_q", &Fixed("nhwgfyxc n(hy)(wx)gc gfyxc nhwgf", Quantized));
    /// Convolves an NGCHW input with GFCHW filters, after taking a zero point from each.
    CONV_2D_NGCHW_GFCHW_Q =
        windowed("linalg.conv_2d_ngchw_gfchw_q", &Fixed("ngfhwcyx ngc(hy)(wx) gfcyx ngfhw", Quantized));
    /// Convolves an NDHWC input with DHWCF filters.
    CONV_3D_NDHWC_DHWCF =
        windowed("linalg.conv_3d_ndhwc_dhwcf", &Fixed("ndhwfzyxc n(dz)(hy)(wx)c zyxcf ndhwf", MultiplyAdd));
    /// Convolves an NDHWC input with DHWCF filters, after taking a zero point from each.
    CONV_3D_NDHWC_DHWCF_Q =
        windowed("linalg.conv_3d_ndhwc_dhwcf_q", &Fixed("ndhwfzyxc n(dz)(hy)(wx)c zyxcf ndhwf", Quantized));
    /// Convolves an NCDHW input with FCDHW filters.
    CONV_3D_NCDHW_FCDHW =
        windowed("linalg.conv_3d_ncdhw_fcdhw", &Fixed("nfdhwczyx nc(dz)(hy)(wx) fczyx nfdhw", MultiplyAdd));
    /// Convolves each channel of an NWC input with WC filters.
    DEPTHWISE_CONV_1D_NWC_WC = windowed("linalg.depthwise_conv_1d_nwc_wc", &Fixed("nwcx n(wx)c xc nwc", MultiplyAdd));
    /// Convolves each channel of an NCW input with CW filters.
    DEPTHWISE_CONV_1D_NCW_CW = windowed("linalg.depthwise_conv_1d_ncw_cw", &Fixed("nwcx nc(wx) cx ncw", MultiplyAdd));
    /// Convolves each channel of an NWC input with WCM filters.
    DEPTHWISE_CONV_1D_NWC_WCM =
        windowed("linalg.depthwise_conv_1d_nwc_wcm", &Fixed("nwcmx n(wx)c xcm nwcm", MultiplyAdd));
    /// Convolves each channel of an NHWC input with HWC filters.
    DEPTHWISE_CONV_2D_NHWC_HWC =
        windowed("linalg.depthwise_conv_2d_nhwc_hwc", &Fixed("nhwcyx n(hy)(wx)c yxc nhwc", MultiplyAdd));
    /// Convolves each channel of an NCHW input with CHW filters.
    DEPTHWISE_CONV_2D_NCHW_CHW =
        windowed("linalg.depthwise_conv_2d_nchw_chw", &Fixed("nhwcyx nc(hy)(wx) cyx nchw", MultiplyAdd));
    /// Convolves each channel of an NHWC input with HWC filters, after taking a zero point from each.
    DEPTHWISE_CONV_2D_NHWC_HWC_Q =
        windowed("linalg.depthwise_conv_2d_nhwc_hwc_q", &Fixed("nhwcyx n(hy)(wx)c yxc nhwc", Quantized));
    /// Convolves each channel of an NHWC input with HWCM filters.
    DEPTHWISE_CONV_2D_NHWC_HWCM =
        windowed("linalg.depthwise_conv_2d_nhwc_hwcm", &Fixed("nhwcmyx n(hy)(wx)c yxcm nhwcm", MultiplyAdd));
    /// Convolves each channel of an NHWC input with HWCM filters, after taking a zero point from each.
    DEPTHWISE_CONV_2D_NHWC_HWCM_Q =
        windowed("linalg.depthwise_conv_2d_nhwc_hwcm_q", &Fixed("nhwcmyx n(hy)(wx)c yxcm nhwcm", Quantized));
    /// Convolves each channel of an NDHWC input with DHWC filters.
    DEPTHWISE_CONV_3D_NDHWC_DHWC =
        windowed("linalg.depthwise_conv_3d_ndhwc_dhwc", &Fixed("ndhwzyxc n(dz)(hy)(wx)c zyxc ndhwc", MultiplyAdd));
    /// Convolves each channel of an NCDHW input with CDHW filters.
    DEPTHWISE_CONV_3D_NCDHW_CDHW =
        windowed("linalg.depthwise_conv_3d_ncdhw_cdhw", &Fixed("ndhwzyxc nc(dz)(hy)(wx) czyx ncdhw", MultiplyAdd));
    /// Convolves each channel of an NDHWC input with DHWCM filters.
    DEPTHWISE_CONV_3D_NDHWC_DHWCM =
        windowed("linalg.depthwise_conv_3d_ndhwc_dhwcm", &Fixed("ndhwmzyxc n(dz)(hy)(wx)c zyxcm ndhwcm", MultiplyAdd));
    /// The sum of each window of an NHWC input.
    POOLING_NHWC_SUM = windowed("linalg.pooling_nhwc_sum", &Fixed("nhwcyx n(hy)(wx)c yx nhwc", Pool(Function::Add)));
    /// The sum of each window of an NCHW input.
    POOLING_NCHW_SUM = windowed("linalg.pooling_nchw_sum", &Fixed("nchwyx nc(hy)(wx) yx nchw", Pool(Function::Add)));
    /// The maximum of each window of an NHWC input.
    POOLING_NHWC_MAX = windowed("linalg.pooling_nhwc_max", &Fixed("nhwcyx n(hy)(wx)c yx nhwc", Pool(Function::Max)));
    /// The unsigned maximum of each window of an NHWC input.
    POOLING_NHWC_MAX_UNSIGNED =
        windowed("linalg.pooling_nhwc_max_unsigned", &Fixed("nhwcyx n(hy)(wx)c yx nhwc", Pool(Function::MaxUnsigned)));
    /// The maximum of each window of an NCHW input.
    POOLING_NCHW_MAX = windowed("linalg.pooling_nchw_max", &Fixed("nchwyx nc(hy)(wx) yx nchw", Pool(Function::Max)));
    /// The minimum of each window of an NHWC input.
    POOLING_NHWC_MIN = windowed("linalg.pooling_nhwc_min", &Fixed("nhwcyx n(hy)(wx)c yx nhwc", Pool(Function::Min)));
    /// The unsigned minimum of each window of an NHWC input.
    POOLING_NHWC_MIN_UNSIGNED =
        windowed("linalg.pooling_nhwc_min_unsigned", &Fixed("nhwcyx n(hy)(wx)c yx nhwc", Pool(Function::MinUnsigned)));
    /// The sum of each window of an NWC input.
    POOLING_NWC_SUM = windowed("linalg.pooling_nwc_sum", &Fixed("nwcx n(wx)c x nwc", Pool(Function::Add)));
    /// The sum of each window of an NCW input.
    POOLING_NCW_SUM = windowed("linalg.pooling_ncw_sum", &Fixed("ncwx nc(wx) x ncw", Pool(Function::Add)));
    /// The maximum of each window of an NWC input.
    POOLING_NWC_MAX = windowed("linalg.pooling_nwc_max", &Fixed("nwcx n(wx)c x nwc", Pool(Function::Max)));
    /// The unsigned maximum of each window of an NWC input.
    POOLING_NWC_MAX_UNSIGNED =
        windowed("linalg.pooling_nwc_max_unsigned", &Fixed("nwcx n(wx)c x nwc", Pool(Function::MaxUnsigned)));
    /// The maximum of each window of an NCW input.
    POOLING_NCW_MAX = windowed("linalg.pooling_ncw_max", &Fixed("ncwx nc(wx) x ncw", Pool(Function::Max)));
    /// The minimum of each window of an NWC input.
    POOLING_NWC_MIN = windowed("linalg.pooling_nwc_min", &Fixed("nwcx n(wx)c x nwc", Pool(Function::Min)));
    /// The unsigned minimum of each window of an NWC input.
    POOLING_NWC_MIN_UNSIGNED =
        windowed("linalg.pooling_nwc_min_unsigned", &Fixed("nwcx n(wx)c x nwc", Pool(Function::MinUnsigned)));
    /// The sum of each window of an NDHWC input.
    POOLING_NDHWC_SUM =
        windowed("linalg.pooling_ndhwc_sum", &Fixed("ndhwczyx n(dz)(hy)(wx)c zyx ndhwc", Pool(Function::Add)));
    /// The maximum of each window of an NDHWC input.
    POOLING_NDHWC_MAX =
        windowed("linalg.pooling_ndhwc_max", &Fixed("ndhwczyx n(dz)(hy)(wx)c zyx ndhwc", Pool(Function::Max)));
    /// The minimum of each window of an NDHWC input.
    POOLING_NDHWC_MIN =
        windowed("linalg.pooling_ndhwc_min", &Fixed("ndhwczyx n(dz)(hy)(wx)c zyx ndhwc", Pool(Function::Min)));
}
