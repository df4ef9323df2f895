//! The ops whose operands broadcast against each other.

use irpad_eval::Eval;
use irpad_ir::prelude::*;

use super::{ComparisonType, Decomposition, Direction};
use crate::attrs::{self, Ints};
use crate::ops::{self as hlo, Pointwise};
use crate::rules::*;
use crate::shape::{Extent, Extents, Ranked, tensor_type};
use crate::types::{Class, compatible};

schema! {
    Broadcasting {
        operands { lhs: TENSOR, rhs: TENSOR }
        results { result: TENSOR }
        properties { broadcast_dimensions[?]: Ints }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    BroadcastCompare {
        operands { lhs: TENSOR, rhs: TENSOR }
        results { result: TENSOR }
        properties { broadcast_dimensions[?]: Ints, comparison_direction: Direction, compare_type[?]: ComparisonType }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
    BroadcastSelect {
        operands { pred: PREDICATES, on_true: TENSOR, on_false: TENSOR }
        results { result: TENSOR }
        syntax "operands attr-dict `:` functional-type(operands, results)"
    }
}

const PREDICATES: Rule = I1.tensor();

/// The op that is applied once the operands have one shape.
pub struct Broadcasts(pub &'static OpDef);

const fn broadcasting(name: &'static str, schema: &'static Schema, rule: &'static Broadcasts) -> OpDef {
    OpDef::new(name, schema)
        .pure()
        .infer_with(shape, compatible)
        .with(rule)
        .with(&Eval(crate::eval::chlo::broadcasting))
}

macro_rules! binary {
    ($name:literal, $def:expr) => {
        broadcasting(concat!("chlo.broadcast_", $name), Broadcasting::SCHEMA, &Broadcasts(&$def))
    };
}

ops! {
    /// `add` with broadcasting.
    BROADCAST_ADD = binary!("add", hlo::ADD).commutative();
    /// `and` with broadcasting.
    BROADCAST_AND = binary!("and", hlo::AND).commutative();
    /// `atan2` with broadcasting.
    BROADCAST_ATAN2 = binary!("atan2", hlo::ATAN2);
    /// `complex` with broadcasting.
    BROADCAST_COMPLEX = binary!("complex", hlo::MAKE_COMPLEX);
    /// `divide` with broadcasting.
    BROADCAST_DIVIDE = binary!("divide", hlo::DIVIDE);
    /// `maximum` with broadcasting.
    BROADCAST_MAXIMUM = binary!("maximum", hlo::MAXIMUM).commutative();
    /// `minimum` with broadcasting.
    BROADCAST_MINIMUM = binary!("minimum", hlo::MINIMUM).commutative();
    /// `multiply` with broadcasting.
    BROADCAST_MULTIPLY = binary!("multiply", hlo::MULTIPLY).commutative();
    /// `next_after` with broadcasting.
    BROADCAST_NEXT_AFTER = binary!("next_after", super::NEXT_AFTER);
    /// `or` with broadcasting.
    BROADCAST_OR = binary!("or", hlo::OR).commutative();
    /// `polygamma` with broadcasting.
    BROADCAST_POLYGAMMA = binary!("polygamma", super::POLYGAMMA);
    /// `power` with broadcasting.
    BROADCAST_POWER = binary!("power", hlo::POWER);
    /// `remainder` with broadcasting.
    BROADCAST_REMAINDER = binary!("remainder", hlo::REMAINDER);
    /// `shift_left` with broadcasting.
    BROADCAST_SHIFT_LEFT = binary!("shift_left", hlo::SHIFT_LEFT);
    /// `shift_right_arithmetic` with broadcasting.
    BROADCAST_SHIFT_RIGHT_ARITHMETIC = binary!("shift_right_arithmetic", hlo::SHIFT_RIGHT_ARITHMETIC);
    /// `shift_right_logical` with broadcasting.
    BROADCAST_SHIFT_RIGHT_LOGICAL = binary!("shift_right_logical", hlo::SHIFT_RIGHT_LOGICAL);
    /// `subtract` with broadcasting.
    BROADCAST_SUBTRACT = binary!("subtract", hlo::SUBTRACT);
    /// `xor` with broadcasting.
    BROADCAST_XOR = binary!("xor", hlo::XOR).commutative();
    /// `zeta` with broadcasting.
    BROADCAST_ZETA = binary!("zeta", super::ZETA);
    /// `compare` with broadcasting.
    BROADCAST_COMPARE = broadcasting("chlo.broadcast_compare", BroadcastCompare::SCHEMA, &Broadcasts(&hlo::COMPARE));
    /// `select` with broadcasting.
    BROADCAST_SELECT = broadcasting("chlo.broadcast_select", BroadcastSelect::SCHEMA, &Broadcasts(&hlo::SELECT));
}

/// What a `broadcast_compare` asks, in StableHLO's enums.
pub fn comparison_of(op: Op, ir: &Ir) -> Option<(attrs::Direction, Option<attrs::ComparisonType>)> {
    let compare = op.cast::<BroadcastCompare>(ir)?;
    let kind = compare.compare_type(ir).and_then(|kind| attrs::ComparisonType::from_bits(kind.bits()));
    Some((attrs::Direction::from_bits(compare.comparison_direction(ir).bits())?, kind))
}

/// If `broadcast_dimensions` lines up operands of different ranks: the position of the lesser, the list, and the
/// greater rank. Otherwise the last dimensions line up.
pub fn explicit_broadcast(op: Op, ir: &Ir) -> Option<(usize, &[i64], usize)> {
    let dimensions = op.property(ir, "broadcast_dimensions")?.as_i64_array(ir)?;
    let (lhs, rhs) = (op.operand(ir, 0).ty(ir).rank(ir)?, op.operand(ir, 1).ty(ir).rank(ir)?);
    (lhs != rhs).then_some((usize::from(rhs < lhs), dimensions, lhs.max(rhs)))
}

/// The dimension of a result of this rank that each dimension of an operand becomes.
pub fn placement(op: Op, ir: &Ir, position: usize, operand_rank: usize, rank: usize) -> Dims {
    match explicit_broadcast(op, ir) {
        Some((lesser, dimensions, _)) if lesser == position => dimensions.into(),
        _ => (rank.saturating_sub(operand_rank) as i64..rank as i64).collect(),
    }
}

fn shape(op: Op, q: &Query) -> Result<Types> {
    let (types, def) = (types_of(q, op.operands(q)), op.interface::<Broadcasts>(q).map_or(&hlo::ADD, |rule| rule.0));
    let (lhs, rhs) = (types[types.len() - 2], types[types.len() - 1]);
    same_elements("", q, lhs, rhs)?;
    let element = match lhs.element(q) {
        _ if def == &hlo::COMPARE => Type::I1,
        part if def == &hlo::MAKE_COMPLEX => q.checked_type(TypeKind::Complex(part))?,
        element => element,
    };
    let Some(rank) = types.iter().try_fold(0, |most, ty| Some(ty.rank(q)?.max(most))) else {
        return gives("", op, q, q.unranked_tensor_type(element));
    };
    let mut extents: Extents = smallvec![Extent::new(1); rank];
    for (position, operand) in types.iter().map(|&ty| Ranked::new(q, ty)).enumerate() {
        let places = placement(op, q, position, operand.rank(), rank);
        let fits = has_length("", "broadcast_dimensions", places.len(), operand.rank());
        fits.and_then(|()| in_range("", "broadcast_dimensions", &places, rank)).map_err(Diagnostic::warning)?;
        for (extent, &place) in operand.extents().into_iter().zip(&places) {
            let known = &mut extents[place as usize];
            *known = match (known.size, extent.size) {
                (1, _) => extent,
                (_, 1) => *known,
                (DYNAMIC, DYNAMIC) => known.join(extent),
                (a, b) => {
                    same_size("", ("an operand with an extent", a), ("another with one", b))?;
                    Extent::new(a.max(b))
                }
            };
        }
    }
    let types = gives("", op, q, tensor_type(q, &extents, element))?;
    let accepts = def.interface::<Pointwise>().map(|rule| rule.accepts);
    let accepts = accepts.or(def.interface::<Decomposition>().map(|rule| rule.accepts)).unwrap_or(Class::all());
    (accepts | Class::QUANTIZED).check(q, lhs).map(|()| types).map_err(Diagnostic::warning)
}
