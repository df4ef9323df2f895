//! Elementwise work: one primitive, or a group of them with the views before and the reduction after.

use std::rc::Rc;

use smallvec::SmallVec;

use super::reduce::{self, Order};
use super::tiles::{Source, TILE, Tiles};
use crate::prim::Op;
use crate::{Context, Dims, Fault, Prim, Result, Site, Tensor, Value, View, broadcast_shapes, element_count, ensure};

/// What a primitive asks of the shapes of its operands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shapes {
    /// They are the same, or have rank 0.
    Equal,
    Broadcast,
}

type Pick = Rc<dyn Fn(&View) -> Result<View>>;

#[derive(Clone)]
pub(crate) enum Operation {
    Input(usize),
    /// Of an input or of another view.
    View(Pick),
    Prim(Op, Shapes),
    /// Of a tensor and an initial value. Only ever last.
    Reduce(Op, Dims, Order),
}

struct Node {
    operation: Operation,
    /// Earlier nodes. The last is repeated to make three.
    args: [usize; 3],
    site: Option<Site>,
}

/// Operations of which only the last has its result stored.
#[derive(Default)]
pub(crate) struct Fusion {
    nodes: Vec<Node>,
}

/// A node while its group runs.
enum Operand {
    Ready(Source),
    /// A primitive that is left to the tiles.
    Pending(Dims),
}

impl Operand {
    fn shape(&self) -> &[usize] {
        match self {
            Self::Ready(source) => source.shape(),
            Self::Pending(shape) => shape,
        }
    }

    fn source(&self) -> Result<&Source> {
        match self {
            Self::Ready(source) => Ok(source),
            Self::Pending(_) => Err(crate::fault!("an operand was not computed")),
        }
    }
}

impl Node {
    fn locate(&self, fault: Fault) -> Fault {
        if let Some(site) = self.site { fault.at(site) } else { fault }
    }
}

fn three(args: &[usize]) -> [usize; 3] {
    std::array::from_fn(|at| args.get(at).or(args.last()).copied().unwrap_or_default())
}

impl Fusion {
    pub fn push(&mut self, operation: Operation, args: &[usize], site: Option<Site>) -> usize {
        self.nodes.push(Node { operation, args: three(args), site });
        self.nodes.len() - 1
    }

    pub fn run(&self, cx: &Context, inputs: &mut [Value]) -> Result<Tensor> {
        cx.charge(24 * self.nodes.len() as u64)?;
        let mut operands = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let operand = match &node.operation {
                Operation::Input(position) => {
                    inputs[*position].take_tensor().map(|tensor| Operand::Ready(tensor.into()))
                }
                Operation::View(pick) => look_through(&operands[node.args[0]], pick),
                Operation::Prim(_, rule) => {
                    result_shape(*rule, node.args.map(|arg| operands[arg].shape())).map(Operand::Pending)
                }
                Operation::Reduce(..) => break,
            };
            operands.push(operand.map_err(|fault| node.locate(fault))?);
        }
        let last = &self.nodes[self.nodes.len() - 1];
        if let Operation::View(_) = last.operation {
            return operands[operands.len() - 1].source()?.read(cx);
        }
        let reduces = matches!(last.operation, Operation::Reduce(..));
        let top = if reduces { last.args[0] } else { operands.len() - 1 };
        let shape = Dims::from_slice(operands[top].shape());

        // What broadcasts later is computed once, at its own size.
        self.settle(cx, &mut operands, |pending| pending != &shape[..] || shape.contains(&0))?;
        for operand in &mut operands {
            // A large transpose is quicker in blocks than in tiles.
            if let Operand::Ready(source) = operand
                && source.view.as_ref().is_some_and(|view| view.len() > 16 * TILE && view.is_transposed())
                && source.view().len() <= source.tensor.len()
            {
                *source = source.read(cx)?.into();
            }
        }
        if let Some(mut tiles) = self.tiles(cx, &operands, top, &shape)? {
            let result = match &last.operation {
                Operation::Reduce(op, axes, order) => {
                    reduce::reduce_tiles(cx, op, &mut tiles, &operands[last.args[1]].source()?.read(cx)?, axes, *order)?
                }
                Operation::Prim(op, _) => store_tiles(cx, op, &mut tiles)?,
                _ => None,
            };
            if let Some(result) = result {
                return Ok(result);
            }
        }

        // Some element is undefined. One operation at a time finds out which, and whose fault it is.
        self.settle(cx, &mut operands, |_| true)?;
        match &last.operation {
            Operation::Reduce(op, axes, order) => {
                let init = operands[last.args[1]].source()?.read(cx)?;
                reduce::reduce_source(cx, op, operands[top].source()?, &init, axes, *order)
            }
            _ => operands[top].source()?.read(cx),
        }
    }

    /// Computes, one by one, the pending primitives whose shapes `wanted` accepts.
    fn settle(&self, cx: &Context, operands: &mut [Operand], wanted: impl Fn(&[usize]) -> bool) -> Result<()> {
        for (at, node) in self.nodes.iter().enumerate().take(operands.len()) {
            if let (Operation::Prim(op, _), Operand::Pending(shape)) = (&node.operation, &operands[at])
                && wanted(shape)
            {
                let sources = node.args[..op.inputs.len()].iter().map(|&arg| operands[arg].source());
                let result = apply(cx, op, &sources.collect::<Result<SmallVec<[_; 3]>>>()?, shape);
                operands[at] = Operand::Ready(result.map_err(|fault| node.locate(fault))?.into());
            }
        }
        Ok(())
    }

    /// The tiles of the node `top`. `None` if they would read an undefined element.
    fn tiles<'a>(
        &'a self,
        cx: &'a Context,
        operands: &'a [Operand],
        top: usize,
        shape: &'a [usize],
    ) -> Result<Option<Tiles<'a>>> {
        const UNUSED: usize = usize::MAX;
        let mut streams: SmallVec<[usize; 32]> = SmallVec::from_elem(UNUSED, top + 1);
        streams[top] = 0;
        for at in (0..=top).rev() {
            if streams[at] != UNUSED && matches!(operands[at], Operand::Pending(_)) {
                self.nodes[at].args.iter().for_each(|&arg| streams[arg] = 0);
            }
        }
        let mut tiles = Tiles::new(cx, shape);
        for (at, (node, operand)) in self.nodes.iter().zip(&operands[..=top]).enumerate() {
            streams[at] = match (operand, &node.operation) {
                _ if streams[at] == UNUSED => continue,
                (Operand::Ready(source), _) if source.tensor.is_defined() => tiles.source(source)?,
                (Operand::Pending(_), Operation::Prim(op, _)) => tiles.step(op, node.args.map(|arg| streams[arg])),
                _ => return Ok(None),
            };
        }
        Ok(Some(tiles))
    }
}

fn look_through(operand: &Operand, pick: &Pick) -> Result<Operand> {
    let source = operand.source()?;
    Ok(Operand::Ready(Source { tensor: source.tensor.clone(), view: Some(pick(&source.view())?) }))
}

fn result_shape(rule: Shapes, shapes: [&[usize]; 3]) -> Result<Dims> {
    let mut result = Dims::from_slice(shapes[0]);
    for &shape in &shapes[1..] {
        if shape.is_empty() || result[..] == *shape {
            continue;
        }
        ensure!(
            rule == Shapes::Broadcast || result.is_empty(),
            "the operands have the different shapes {result:?} and {shape:?}"
        );
        result = broadcast_shapes(&result, shape)?;
        element_count(&result)?;
    }
    Ok(result)
}

/// All the tiles as a tensor. `op` is their last step. `None` if an element may be undefined.
fn store_tiles(cx: &Context, op: &Op, tiles: &mut Tiles) -> Result<Option<Tensor>> {
    let (shape, size) = (tiles.shape(), op.output.bytes());
    if shape.contains(&0) {
        return Tensor::blank(op.output, crate::State::Defined).splat(shape).map(Some);
    }
    let uniform = tiles.is_uniform();
    let mut defined = Some(());
    let result = Tensor::overwrite(cx, op.output, if uniform { &[] } else { shape }, |mut bytes| {
        tiles.prepare(bytes.len() / size)?;
        while !bytes.is_empty() && defined.is_some() {
            let count = tiles.natural_len().min(bytes.len() / size);
            let (tile, rest) = bytes.split_at_mut(count * size);
            (defined, bytes) = (tiles.next_into(tile, count), rest);
        }
        Ok(())
    })?;
    defined.map(|()| if uniform { result.splat(shape) } else { Ok(result) }).transpose()
}

/// One primitive on sources that broadcast to `shape`, whatever the states of their elements.
pub(super) fn apply(cx: &Context, op: &Op, sources: &[&Source], shape: &[usize]) -> Result<Tensor> {
    cx.charge(48)?;
    if sources.iter().all(|source| source.tensor.is_defined()) || shape.contains(&0) {
        let mut tiles = Tiles::new(cx, shape);
        let args = sources.iter().map(|source| tiles.source(source)).collect::<Result<SmallVec<[_; 3]>>>()?;
        tiles.step(op, three(&args));
        if let Some(result) = store_tiles(cx, op, &mut tiles)? {
            return Ok(result);
        }
    }
    let spread = |source: &&Source| source.tensor.read(cx, &source.view().broadcast_to(shape)?);
    let operands = sources.iter().map(spread).collect::<Result<SmallVec<[_; 3]>>>()?;
    let element = |position| {
        cx.charge(8 + op.cost(1))?;
        op.element(&operands.iter().map(|operand| operand.element(position)).collect::<Result<SmallVec<[_; 3]>>>()?)
    };
    if operands.iter().all(Tensor::is_splat) {
        element(0)?.splat(shape)
    } else {
        Tensor::from_fn(cx, op.output, shape, element)
    }
}

/// A primitive on each element of tensors that broadcast as in NumPy. Splats give a splat.
pub fn elementwise(cx: &Context, prim: Prim, operands: &[&Tensor]) -> Result<Tensor> {
    if let (Prim::Convert(_, to), &[operand]) = (prim, operands)
        && operand.elem() == to
    {
        return Ok(operand.clone());
    }
    let op = Op::new(prim, &operands.iter().map(|operand| operand.elem()).collect::<SmallVec<[_; 3]>>())?;
    let shape = result_shape(Shapes::Broadcast, three(&[0, 1, 2][..operands.len()]).map(|at| operands[at].shape()))?;
    let sources: SmallVec<[Source; 3]> = operands.iter().map(|&operand| operand.clone().into()).collect();
    apply(cx, &op, &sources.iter().collect::<SmallVec<[_; 3]>>(), &shape)
}
