//! Convolution, as a contraction over a view of the input's windows.

use super::window::{paddings, windows};
use super::{WindowAxis, contract, pad};
use crate::{Context, Dims, Result, State, Tensor, View, ensure};

/// Which axes of a tensor are which.
#[derive(Clone, Debug)]
pub struct ConvDims {
    /// For the kernel, its output features.
    pub batch: usize,
    /// For the kernel, its input features.
    pub feature: usize,
    pub spatial: Dims,
}

impl ConvDims {
    /// The batch, the spatial axes and the feature, checked to be all the axes of `rank`.
    fn order(&self, spatial: usize) -> Result<Dims> {
        ensure!(self.spatial.len() == spatial, "expected {spatial} spatial axes, but got {:?}", self.spatial);
        let order: Dims = [self.batch].iter().chain(&self.spatial).chain([&self.feature]).copied().collect();
        crate::other_axes(spatial + 2, &order)?;
        Ok(order)
    }
}

/// StableHLO's convolution. A depthwise one has as many feature groups as the input has features.
#[derive(Clone, Debug)]
pub struct Convolution {
    pub input: ConvDims,
    pub kernel: ConvDims,
    pub output: ConvDims,
    /// One for each spatial axis. The sizes are ignored.
    pub window: Vec<WindowAxis>,
    /// The positions in `window` along which the window is reversed.
    pub reversed: Dims,
    pub feature_groups: usize,
    pub batch_groups: usize,
}

/// Convolves operands of one type, padding with zeros. Sums run over the window, then over the input features, as
/// [`contract`] takes them.
pub fn convolution(cx: &Context, input: &Tensor, kernel: &Tensor, conv: &Convolution) -> Result<Tensor> {
    convolution_from(cx, &Tensor::blank(input.elem(), State::Defined), input, kernel, conv)
}

/// A [`convolution`] whose sums begin at `start`: one element for all, or one for each output feature.
pub fn convolution_from(
    cx: &Context,
    start: &Tensor,
    input: &Tensor,
    kernel: &Tensor,
    conv: &Convolution,
) -> Result<Tensor> {
    let spatial = conv.window.len();
    let (input_order, output_order) = (conv.input.order(spatial)?, conv.output.order(spatial)?);
    let reversed: Dims = conv.reversed.iter().map(|axis| axis.saturating_add(1)).collect();
    let taps = kernel.view().transpose(&conv.kernel.order(spatial)?)?.reverse(&reversed)?;
    let mut window = vec![WindowAxis::default(); spatial + 2];
    for (at, &axis) in conv.input.spatial.iter().enumerate() {
        window[axis] = WindowAxis { size: taps.shape()[at + 1], ..conv.window[at] };
    }
    let zero = Tensor::blank(input.elem(), State::Defined);
    let padded = pad(cx, input, &zero, &paddings(&window))?;
    let patches = windows(padded.shape(), &window)?;
    let outer = |at: usize| (patches.shape()[input_order[at]], patches.strides()[input_order[at]] as i64);
    let tap = |at: usize| (taps.shape()[at], taps.strides()[at] as i64);

    let ((batch, batch_stride), (features, feature_stride)) = (outer(0), outer(spatial + 1));
    let ((outputs, output_stride), (depth, depth_stride)) = (tap(0), tap(spatial + 1));
    let groups = conv.feature_groups.max(conv.batch_groups);
    ensure!(
        conv.feature_groups.min(conv.batch_groups) == 1
            && depth.checked_mul(conv.feature_groups) == Some(features)
            && batch.is_multiple_of(conv.batch_groups)
            && outputs.is_multiple_of(groups),
        "the input {:?} and the kernel {:?} do not divide into {} feature groups and {} batch groups",
        input.shape(),
        kernel.shape(),
        conv.feature_groups,
        conv.batch_groups
    );
    let (batch, width) = (batch / conv.batch_groups, outputs / groups);
    let group_stride = if conv.batch_groups > 1 { batch as i64 * batch_stride } else { depth as i64 * feature_stride };

    // Each loop has an extent, and a stride in the input and in the kernel. Those of the result come first.
    let (mut loops, mut shape) = (Vec::new(), Dims::new());
    for axis in 0..spatial + 2 {
        let at = output_order.iter().position(|&named| named == axis).unwrap_or_default();
        if at == spatial + 1 {
            loops.extend([(groups, group_stride, width as i64 * output_stride), (width, 0, output_stride)]);
            shape.push(outputs);
        } else {
            shape.push(if at == 0 { batch } else { outer(at).0 });
            loops.push((shape[axis], outer(at).1, 0));
        }
    }
    let features = &[conv.output.feature][..start.rank().min(1)];
    let init = start.read(cx, &start.view().broadcast(&shape, features)?)?;
    let init = init.reshape(&loops.iter().map(|axis| axis.0).collect::<Dims>())?;
    loops.extend(
        (1..=spatial).map(|at| (tap(at).0, patches.strides()[spatial + 2 + input_order[at]] as i64, tap(at).1)),
    );
    loops.push((depth, feature_stride, depth_stride));

    let (extents, input_strides, kernel_strides): (Dims, Vec<_>, Vec<_>) = loops.into_iter().collect();
    let patches = View::new(0, &extents, &input_strides)?;
    let taps = View::new(taps.offset() as i64, &extents, &kernel_strides)?;
    contract(cx, &init, (&padded, &patches), (kernel, &taps))?.reshape(&shape)
}
