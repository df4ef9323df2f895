//! The ops that talk to other devices and to the host.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::{ShapeFunction, computes, effectful};
use crate::attrs::{Channel, GroupsAttr, I64DataAttr};
use crate::eval::control as eval;
use crate::rules::*;
use crate::shape::*;
use crate::types::*;

const PROCESS: Rule =
    Rule::Built(|cx| cx.tensor_type(&[], cx.ty(TypeKind::Int { width: 32, sign: Signedness::Unsigned })));

schema! {
    ProcessId {
        results { result: PROCESS }
        syntax "attr-dict `:` type(results)"
    }
    AllGather {
        operands { inputs[]: VALUES }
        results { outputs[]: VALUES }
        properties {
            all_gather_dim: I64Attr,
            replica_groups: GroupsAttr,
            channel_handle[?]: Channel<'static>,
            use_global_device_ids: UnitAttr,
        }
    }
    AllReduce {
        operands { inputs[]: VALUES }
        results { outputs[]: VALUES }
        properties { replica_groups: GroupsAttr, channel_handle[?]: Channel<'static>, use_global_device_ids: UnitAttr }
        regions { computation: Blocks::One }
    }
    ReduceScatter {
        operands { input: VALUES }
        results { result: VALUES }
        properties {
            scatter_dimension: I64Attr,
            replica_groups: GroupsAttr,
            channel_handle[?]: Channel<'static>,
            use_global_device_ids: UnitAttr,
        }
        regions { computation: Blocks::One }
    }
    AllToAll {
        operands { inputs[]: VALUES }
        results { outputs[]: VALUES }
        properties {
            split_dimension: I64Attr,
            concat_dimension: I64Attr,
            split_count: I64Attr,
            replica_groups: GroupsAttr,
            channel_handle[?]: Channel<'static>,
        }
    }
    CollectiveBroadcast {
        operands { input: VALUES }
        results { result: VALUES }
        properties { replica_groups: GroupsAttr, channel_handle[?]: Channel<'static> }
    }
    CollectivePermute {
        operands { input: VALUES }
        results { result: VALUES }
        properties { source_target_pairs: I64DataAttr, channel_handle[?]: Channel<'static> }
    }
    CrossReplicaSum {
        operands { input: VALUES }
        results { result: VALUES }
        properties { replica_groups: I64DataAttr }
    }
    Infeed {
        operands { token: TOKEN }
        results { outputs[]: VALUES_OR_TOKEN }
        properties { infeed_config[?]: StrAttr = "\"\"", layout[?]: ArrayAttr }
    }
    Outfeed {
        operands { inputs[]: ANY_VALUES, token: TOKEN }
        results { result: TOKEN }
        properties { outfeed_config[?]: StrAttr = "\"\"" }
    }
    Send {
        operands { inputs[]: ANY_VALUES, token: TOKEN }
        results { result: TOKEN }
        properties {
            channel_handle: Channel<'static>,
            is_host_transfer[?]: BoolAttr = "false",
            source_target_pairs[?]: I64DataAttr,
        }
    }
    Recv {
        operands { token: TOKEN }
        results { outputs[]: VALUES_OR_TOKEN }
        properties {
            channel_handle: Channel<'static>,
            is_host_transfer[?]: BoolAttr = "false",
            source_target_pairs[?]: I64DataAttr,
        }
    }
    AsyncStart {
        operands { inputs[]: ANY_VALUES }
        results { future: FUTURE }
        regions { body: Blocks::One }
    }
    AsyncDone {
        operands { future: FUTURE }
        results { outputs[]: ANY_VALUES }
    }
}

const NEEDS_PEERS: Eval = Eval(|_, _| bail!("it talks to other devices or to a host, and irpad runs on one device"));

const fn collective(name: &'static str, schema: &'static Schema, shape: ShapeFunction) -> OpDef {
    effectful(name, schema, shape).with(&NEEDS_PEERS)
}

const fn transfer(name: &'static str, schema: &'static Schema) -> OpDef {
    OpDef::new(name, schema).with(&NEEDS_PEERS)
}

ops! {
    /// The number of the replica that runs it.
    REPLICA_ID = OpDef::new("stablehlo.replica_id", ProcessId::SCHEMA).pure().with(&Eval(eval::first_process));
    /// The number of the partition that runs it.
    PARTITION_ID = OpDef::new("stablehlo.partition_id", ProcessId::SCHEMA).pure().with(&Eval(eval::first_process));
    /// Joins the operands of a group of processes, for each of them.
    ALL_GATHER = collective("stablehlo.all_gather", AllGather::SCHEMA, all_gather);
    /// Combines the operands of a group of processes, for each of them.
    ALL_REDUCE = collective("stablehlo.all_reduce", AllReduce::SCHEMA, all_reduce);
    /// Combines the operands of a group of processes, and gives each a part of the result.
    REDUCE_SCATTER = collective("stablehlo.reduce_scatter", ReduceScatter::SCHEMA, reduce_scatter);
    /// Gives each process of a group a part of every operand, joined.
    ALL_TO_ALL = collective("stablehlo.all_to_all", AllToAll::SCHEMA, all_to_all);
    /// Gives the operand of the first process of a group to all of them.
    COLLECTIVE_BROADCAST = collective("stablehlo.collective_broadcast", CollectiveBroadcast::SCHEMA, broadcast);
    /// Sends the operand from each source process to its target.
    COLLECTIVE_PERMUTE = collective("stablehlo.collective_permute", CollectivePermute::SCHEMA, permute);
    /// Adds the operands of a group of replicas. Deprecated for `all_reduce`.
    CROSS_REPLICA_SUM =
        computes("stablehlo.cross-replica-sum", CrossReplicaSum::SCHEMA, unchanged).with(&NEEDS_PEERS);
    /// Reads tensors from the host's queue.
    INFEED = transfer("stablehlo.infeed", Infeed::SCHEMA).verify(verify_infeed);
    /// Writes tensors to the host's queue.
    OUTFEED = transfer("stablehlo.outfeed", Outfeed::SCHEMA);
    /// Sends tensors over a channel.
    SEND = transfer("stablehlo.send", Send::SCHEMA).verify(|op, ir| check_channel(op, ir, DEVICE_TO_HOST));
    /// Receives tensors over a channel.
    RECV = transfer("stablehlo.recv", Recv::SCHEMA).verify(verify_recv);
    /// Starts the one op in its region, and gives a future of its results.
    ASYNC_START = OpDef::new("stablehlo.async_start", AsyncStart::SCHEMA).verify(verify_start).with(&Eval(eval::start));
    /// Waits for a future.
    ASYNC_DONE = effectful("stablehlo.async_done", AsyncDone::SCHEMA, done).with(&Eval(eval::finish));
}

/// The rows of dense data of rank 2, and their length.
fn table(id: &str, cx: &Context, what: &str, data: &Dense) -> Result<(Vec<i64>, i64)> {
    let shaped = Ranked::new(cx, data.ty());
    require!(id, shaped.rank() == 2, "needs '{what}' of rank 2, not {}", shaped.show());
    Ok((data.to_i64s(cx).ok_or_else(|| error!("has too many ids in '{what}'"))?, shaped.size(1)))
}

/// Checks the replica groups, and returns the size of each if they are listed. `ids` are the constraints that the
/// processes are unique, that they are in range, and that global ids need a channel. A `ragged` group ends in -1s.
fn groups(ids: [&str; 3], op: Op, ir: &Ir, ragged: bool) -> Result<Option<i64>> {
    let is_global = op.property(ir, "use_global_device_ids").is_some();
    let channel = op.property(ir, "channel_handle").and_then(|attr| Channel::get(ir, attr)).map_or(0, |c| c.handle);
    require!(
        ids[2],
        !is_global || channel > 0,
        "uses global device ids, so its channel must be positive, not {channel}"
    );
    let Some(data) = op.property(ir, "replica_groups").and_then(|attr| attr.as_dense(ir)) else { return Ok(None) };
    let (mut processes, size) = table("", ir, "replica_groups", data)?;
    require!(ids[1], !is_global || !processes.is_empty(), "uses global device ids, so it must list them");
    processes.retain(|&process| !ragged || process != -1);
    unique(ids[0], "replica_groups", &[&processes])?;
    in_range(ids[1], "replica_groups", &processes, processes.len())?;
    Ok((!processes.is_empty()).then_some(size))
}

/// The operand's type with another extent in a dimension that it has.
fn resized(cx: &Context, operand: Ranked, dimension: i64, extent: Extent) -> Type {
    let mut extents = operand.extents();
    extents[dimension as usize] = extent;
    tensor_type(cx, &extents, operand.element)
}

fn all_gather(op: Op, q: &Query) -> Result<Types> {
    let dimension = AllGather(op).all_gather_dim(q);
    groups(["C2", "C4", "C5"], op, q, false)?;
    let result = |(at, &input): (usize, &Value)| {
        let operand = Ranked::of(q, input);
        in_range("C1", "all_gather_dim", &[dimension], operand.rank())?;
        let each = operand.size(dimension);
        let all =
            op.results(q).get(at).map_or(Extent::UNKNOWN, |result| Ranked::new(q, result.ty(q)).extent(dimension));
        ensure!(each != 0, "cannot gather along a dimension of extent 0");
        let is_multiple = each == DYNAMIC || all.known().is_none_or(|all| all % each == 0);
        require!("C6", is_multiple, "gathers parts of {each} into an extent of {}", all.size);
        Ok(resized(q, operand, dimension, all))
    };
    gives_all("C6", op, q, op.operands(q).iter().enumerate().map(result).collect::<Result<_>>()?)
}

fn all_reduce(op: Op, q: &Query) -> Result<Types> {
    groups(["C1", "C3", "C4"], op, q, true)?;
    let result = |ty: Type| Ok(ty.with_element(q, scalar_reducer("C5", q, AllReduce(op).computation(q), ty)?));
    gives_all("C6", op, q, types_of(q, op.operands(q)).into_iter().map(result).collect::<Result<_>>()?)
}

fn reduce_scatter(op: Op, q: &Query) -> Result<Types> {
    let ([operand], dimension) = (Ranked::operands(op, q), ReduceScatter(op).scatter_dimension(q));
    in_range("C2", "scatter_dimension", &[dimension], operand.rank())?;
    groups(["C3", "C5", "C6"], op, q, false)?;
    let element = scalar_reducer("C7", q, ReduceScatter(op).computation(q), operand.ty)?;
    let (all, each) = (operand.size(dimension), Ranked::result(op, q)?.extent(dimension));
    ensure!(all != 0 && each.size != 0, "cannot scatter along a dimension of extent 0");
    let divides = all == DYNAMIC || each.known().is_none_or(|each| all % each == 0);
    require!("C8", divides, "scatters an extent of {all} into parts of {}", each.size);
    gives("C8", op, q, resized(q, operand, dimension, each).with_element(q, element))
}

fn all_to_all(op: Op, q: &Query) -> Result<Types> {
    let (split, concat, parts) =
        (AllToAll(op).split_dimension(q), AllToAll(op).concat_dimension(q), AllToAll(op).split_count(q));
    at_least("C4", "split_count", &[parts], 1)?;
    let size = groups(["C5", "C7", ""], op, q, false)?.unwrap_or(parts);
    same_size("C8", ("replica groups", size), ("a split count", parts))?;
    let result = |&input: &Value| {
        let operand = Ranked::of(q, input);
        in_range("C1", "split_dimension", &[split], operand.rank())?;
        in_range("C3", "concat_dimension", &[concat], operand.rank())?;
        let size = operand.size(split);
        require!("C2", size == DYNAMIC || size % parts == 0, "cannot split an extent of {size} into {parts} parts");
        let mut extents = operand.extents();
        extents[split as usize] = extents[split as usize].map(|size| size / i128::from(parts))?;
        extents[concat as usize] = extents[concat as usize].map(|size| size * i128::from(parts))?;
        Ok(tensor_type(q, &extents, operand.element))
    };
    gives_all("C9", op, q, op.operands(q).iter().map(result).collect::<Result<_>>()?)
}

fn unchanged(op: Op, q: &Query) -> Result<Types> {
    gives("", op, q, q.type_of(op.operand(q, 0)))
}

fn broadcast(op: Op, q: &Query) -> Result<Types> {
    if let Some(data) = CollectiveBroadcast(op).replica_groups(q).as_dense(q) {
        let (processes, _) = table("", q, "replica_groups", data)?;
        unique("C1", "replica_groups", &[&processes])?;
        at_least("C2", "replica_groups", &processes, 0)?;
    }
    under("C3", unchanged(op, q))
}

fn check_pairs(cx: &Context, data: &Dense) -> Result {
    let (processes, size) = table("I2", cx, "source_target_pairs", data)?;
    same_size("C1", ("source-target pairs", size), ("needs pairs", 2))?;
    for (id, side) in [("C2", 0), ("C3", 1)] {
        unique(id, "source_target_pairs", &[&processes.iter().copied().skip(side).step_by(2).collect::<Dims>()])?;
    }
    at_least("C4", "source_target_pairs", &processes, 0)
}

fn permute(op: Op, q: &Query) -> Result<Types> {
    check_pairs(q, CollectivePermute(op).source_target_pairs(q)).and_then(|()| under("C5", unchanged(op, q)))
}

/// Checks that the results are tensors and then a token, and returns the tensors. `ids` are the constraints that
/// there are results, on the tensors, and on the token.
fn received<'i>(ids: [&str; 3], op: Op, ir: &'i Ir) -> Result<&'i [Value]> {
    let (token, tensors) =
        op.results(ir).split_last().ok_or_else(|| violation(ids[0], format_args!("needs a result")))?;
    for ty in ir.types_of(tensors) {
        require!(ids[1], ty.is_tensor(ir), "gives tensors before its token, not {}", ty.show(ir));
    }
    require!(ids[2], TOKEN.accepts(ir, token.ty(ir)), "gives a token last, not {}", token.ty(ir).show(ir));
    Ok(tensors)
}

fn verify_infeed(op: Op, ir: &Ir) -> Result {
    let tensors = received(["C1", "C2", "C3"], op, ir)?;
    let Some(layouts) = Infeed(op).layout(ir) else { return Ok(()) };
    has_length("", "layout", layouts.len(), tensors.len())?;
    for &layout in layouts {
        ensure!(
            array_of::<IntAttr>(ir, layout).is_some(),
            "needs arrays of integers in 'layout', not {}",
            layout.show(ir)
        );
    }
    Ok(())
}

const DEVICE_TO_DEVICE: i64 = 1;
const DEVICE_TO_HOST: i64 = 2;
const HOST_TO_DEVICE: i64 = 3;

fn check_channel(op: Op, ir: &Ir, with_host: i64) -> Result {
    let kind = Channel::verified(ir, op.property(ir, "channel_handle")).r#type;
    let is_host = op.property(ir, "is_host_transfer") == Some(Attr::TRUE);
    let (what, wanted) = if is_host { ("a host transfer", with_host) } else { ("no host transfer", DEVICE_TO_DEVICE) };
    require!("C1", kind == wanted, "is {what}, so its channel has the type {wanted}, not {kind}");
    op.property(ir, "source_target_pairs")
        .and_then(|attr| attr.as_dense(ir))
        .map_or(Ok(()), |data| check_pairs(ir, data))
}

fn verify_recv(op: Op, ir: &Ir) -> Result {
    check_channel(op, ir, HOST_TO_DEVICE).and_then(|()| received(["C2", "C3", "C4"], op, ir)).map(drop)
}

fn verify_start(op: Op, ir: &Ir) -> Result {
    static SLOW: [&OpDef; 9] = [
        &ALL_GATHER,
        &ALL_REDUCE,
        &ALL_TO_ALL,
        &COLLECTIVE_BROADCAST,
        &COLLECTIVE_PERMUTE,
        &REDUCE_SCATTER,
        &super::SLICE,
        &super::DYNAMIC_SLICE,
        &super::DYNAMIC_UPDATE_SLICE,
    ];
    let body = AsyncStart(op).body(ir);
    let inner: Vec<_> = body.ops(ir).take(3).collect();
    let is_single = matches!(inner[..], [only, _] if SLOW.contains(&only.def(ir)));
    ensure!(is_single, "needs a body of one collective or slicing op, and a return");
    same_types("", ir, "a body that takes", &ir.types_of(body.arguments(ir)), &op.operand_types(ir))?;
    same_types("", ir, "a body that returns", &ir.types_of(body.yielded(ir)), &awaited(ir, op.ty(ir)))
}

fn done(op: Op, q: &Query) -> Result<Types> {
    gives_all("", op, q, awaited(q, q.type_of(op.operand(q, 0))))
}
