//! Well-typed programs on small tensors, in StableHLO, TOSA or linalg, with the passes that apply to them.

use crate::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    StableHlo,
    Tosa,
    Linalg,
}
use Family::*;

impl Family {
    pub const ALL: [Family; 3] = [StableHlo, Tosa, Linalg];

    pub fn passes(self) -> &'static [&'static str] {
        match self {
            StableHlo => &[
                "--stablehlo-aggressive-simplification",
                "--stablehlo-aggressive-folder",
                "--stablehlo-target-independent-optimization",
                "--stablehlo-refine-shapes",
                "--canonicalize --cse",
            ],
            Tosa => &[
                "--canonicalize",
                "--tosa-layerwise-constant-fold",
                "--tosa-reduce-transposes",
                "--tosa-infer-shapes --cse",
                "--tosa-to-linalg-named --tosa-to-linalg --tosa-to-arith --tosa-to-tensor",
                "--tosa-to-tensor --canonicalize",
            ],
            Linalg => &[
                "--canonicalize",
                "--cse",
                "--convert-elementwise-to-linalg",
                "--linalg-generalize-named-ops --linalg-fuse-elementwise-ops",
                "--linalg-fuse-elementwise-ops",
                "--convert-elementwise-to-linalg --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops'",
                "--convert-linalg-to-loops",
            ],
        }
    }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The elements of a constant: one for all, or one for each.
pub fn literal(shape: &[usize], element: &str, dice: &mut Dice) -> String {
    fn nested(shape: &[usize], numbers: &[&str], dice: &mut Dice) -> String {
        let Some((&extent, rest)) = shape.split_first() else { return dice.pick(numbers).to_string() };
        format!("[{}]", list((0..extent).map(|_| nested(rest, numbers, dice))))
    }
    let numbers: &[&str] = match element {
        "i1" => &["false", "true"],
        _ if element.starts_with(['f', 'b']) => &["0.0", "1.0", "-1.0", "2.0", "0.5", "-3.0"],
        _ if element.starts_with('u') => &["0", "1", "2", "3", "255"],
        _ => &["0", "1", "-1", "2", "3", "127", "-128"],
    };
    let is_small = shape.iter().try_fold(1, |len: usize, &extent| len.checked_mul(extent).filter(|&len| len <= 64));
    nested(if is_small > Some(0) && dice.one_in(2) { shape } else { &[] }, numbers, dice)
}

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
    element: &'static str,
}

fn type_of(shape: &[usize], element: &str) -> String {
    format!("tensor<{}{element}>", shape.iter().map(|extent| format!("{extent}x")).collect::<String>())
}

impl Tensor {
    fn ty(&self) -> String {
        type_of(&self.shape, self.element)
    }

    fn typed(&self) -> String {
        format!("{} : {}", self.name, self.ty())
    }
}

struct Generator<'a, 'd> {
    dice: &'a mut Dice<'d>,
    family: Family,
    element: &'static str,
    arguments: Vec<Tensor>,
    values: Vec<Tensor>,
    lines: Vec<String>,
}

impl Generator<'_, '_> {
    fn define(&mut self, op: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {op}\n"));
        name
    }

    /// An op in which `$` stands for the result's type.
    fn tensor(&mut self, shape: &[usize], element: &'static str, op: String) -> Tensor {
        let name = self.define(op.replace('$', &type_of(shape, element)));
        self.values.push(Tensor { name, shape: shape.into(), element });
        self.values[self.values.len() - 1].clone()
    }

    /// An op in the generic form.
    fn op(&mut self, name: &str, operands: &[&Tensor], rest: &str, shape: &[usize], element: &'static str) -> Tensor {
        let dialect = if self.family == Tosa { "tosa" } else { "stablehlo" };
        let (names, types) = (list(operands.iter().map(|x| &x.name)), list(operands.iter().map(|x| x.ty())));
        self.tensor(shape, element, format!("\"{dialect}.{name}\"({names}) {rest} : ({types}) -> $"))
    }

    /// A TOSA op on `x`, constant shapes, and then `last`.
    fn with_shapes(
        &mut self,
        name: &str,
        x: &Tensor,
        lists: &[&[usize]],
        last: Option<Tensor>,
        shape: &[usize],
    ) -> Tensor {
        let mut operands = vec![(x.name.clone(), x.ty())];
        for items in lists {
            let (len, ty) = (items.len(), format!("!tosa.shape<{}>", items.len()));
            let values = if len == 0 { String::new() } else { format!("{items:?}") };
            let op = format!("tosa.const_shape {{values = dense<{values}> : tensor<{len}xindex>}} : () -> {ty}");
            operands.push((self.define(op), ty));
        }
        operands.extend(last.map(|last| (last.name.clone(), last.ty())));
        let (names, types): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        self.tensor(shape, x.element, format!("tosa.{name} {} : ({}) -> $", list(names), list(types)))
    }

    fn constant_of(&mut self, shape: &[usize], element: &'static str, values: &str) -> Tensor {
        let op = match self.family {
            StableHlo => format!("stablehlo.constant dense<{values}> : $"),
            Tosa => format!("\"tosa.const\"() <{{values = dense<{values}> : $}}> : () -> $"),
            Linalg => format!("arith.constant dense<{values}> : $"),
        };
        self.tensor(shape, element, op)
    }

    fn zero(&mut self, shape: &[usize], element: &'static str) -> Tensor {
        self.constant_of(shape, element, if element == "f32" { "0.0" } else { "0" })
    }

    fn scalar(&mut self) -> String {
        let number = literal(&[], self.element, self.dice);
        self.define(format!("arith.constant {number} : {}", self.element))
    }

    /// An earlier tensor of this shape, a constant, or a new argument.
    fn value(&mut self, shape: &[usize]) -> Tensor {
        let element = self.element;
        let earlier = self.values.iter().filter(|value| value.shape == shape && value.element == element).cloned();
        match (self.dice.any(earlier), self.dice.below(5)) {
            (Some(earlier), 0..3) => earlier,
            (_, 0 | 3) => {
                let name = format!("%a{}", self.arguments.len());
                let argument = Tensor { name, shape: shape.into(), element };
                self.arguments.push(argument.clone());
                self.values.push(argument.clone());
                argument
            }
            _ => {
                let values = literal(shape, element, self.dice);
                self.constant_of(shape, element, &values)
            }
        }
    }

    /// A linalg op that writes all of its result; `body` follows the operands.
    fn structured(&mut self, name: &str, inputs: &[&Tensor], shape: &[usize], body: &str) -> Tensor {
        let init = match self.dice.one_in(2) {
            true => self.value(shape).typed(),
            false => {
                let ty = type_of(shape, self.element);
                format!("{} : {ty}", self.define(format!("tensor.empty() : {ty}")))
            }
        };
        let (names, types) = (list(inputs.iter().map(|x| &x.name)), list(inputs.iter().map(|x| x.ty())));
        self.tensor(shape, self.element, format!("linalg.{name} ins({names} : {types}) outs({init}) {body}"))
    }

    fn arith(&mut self) -> &'static str {
        let names: &[&str] = match self.element {
            "f32" => &["addf", "subf", "mulf", "maximumf"],
            _ => &["addi", "subi", "muli", "maxsi", "xori"],
        };
        self.dice.pick::<&str>(names)
    }

    fn unary(&mut self, x: &Tensor) -> Tensor {
        let (element, shape) = (x.element, &x.shape[..]);
        match (self.family, self.dice.below(4)) {
            (Linalg, 0) => self.structured("copy", &[x], shape, "-> $"),
            (Linalg, 1) => {
                let scalar = self.scalar();
                self.tensor(shape, element, format!("linalg.fill ins({scalar} : {element}) outs({}) -> $", x.typed()))
            }
            (Linalg, _) => {
                let unknown = format!("tensor<{}{element}>", "?x".repeat(shape.len()));
                let cast = self.define(format!("tensor.cast {} to {unknown}", x.typed()));
                let (operands, init) =
                    (format!("{cast}, {cast} : {unknown}, {unknown}"), format!("{cast} : {unknown}"));
                let sum = self.define(format!("linalg.add ins({operands}) outs({init}) -> {unknown}"));
                self.tensor(shape, element, format!("tensor.cast {sum} : {unknown} to $"))
            }
            (_, 0) => {
                let name = if self.family == Tosa { "cast" } else { "convert" };
                let other = *self.dice.pick(&["i8", "i32", "i1", "f32"]);
                let there = self.op(name, &[x], "", shape, other);
                self.op(name, &[&there], "", shape, element)
            }
            (Tosa, 1) => {
                let (low, point) = (self.dice.below(5) as i32 - 3, if element == "f32" { ".0" } else { "" });
                let high = low + self.dice.below(4) as i32;
                let bounds = format!("<{{min_val = {low}{point} : {element}, max_val = {high}{point} : {element}}}>");
                self.op("clamp", &[x], &bounds, shape, element)
            }
            (Tosa, 2) => {
                let zero = self.zero(&[1], element);
                self.op("negate", &[x, &zero, &zero], "", shape, element)
            }
            (StableHlo, 1) if !shape.is_empty() => {
                let axis = format!("<{{iota_dimension = {}}}>", self.dice.below(shape.len()));
                self.op("iota", &[], &axis, shape, element)
            }
            (StableHlo, 2) => self.op("negate", &[x], "", shape, element),
            _ => self.op("abs", &[x], "", shape, element),
        }
    }

    fn binary(&mut self, x: &Tensor) -> Tensor {
        let (element, shape) = (x.element, &x.shape[..]);
        let thin: Vec<_> =
            shape.iter().map(|&n| if self.family == Tosa && self.dice.one_in(3) { 1 } else { n }).collect();
        let y = &self.value(&thin);
        let (x, y) = if self.dice.one_in(2) { (x, y) } else { (y, x) };
        let (floats, integers): (&[&str], &[&str]) = match self.family {
            StableHlo => (&["add", "subtract", "multiply", "maximum"], &["and", "or", "xor", "divide", "remainder"]),
            _ => (&["add", "sub", "mul", "maximum", "minimum"], &["bitwise_and", "bitwise_or", "bitwise_xor"]),
        };
        let is_bitwise = element != "f32" && self.dice.one_in(3);
        match (self.family, *self.dice.pick(if is_bitwise { integers } else { floats })) {
            (Linalg, name @ ("add" | "sub")) => self.structured(name, &[x, y], shape, "-> $"),
            (Linalg, "mul") => {
                let body = format!("{{ arith.{} }}", self.arith());
                self.structured(&format!("map {body}"), &[x, y], shape, "")
            }
            (Linalg, _) => {
                let name = self.arith();
                self.tensor(shape, element, format!("arith.{name} {}, {}", x.name, y.typed()))
            }
            (Tosa, "mul") => {
                let shift = self.zero(&[1], "i8");
                self.op("mul", &[x, y, &shift], "", shape, element)
            }
            (_, name) => self.op(name, &[x, y], "", shape, element),
        }
    }

    fn select(&mut self, x: &Tensor) -> Tensor {
        let (shape, y, z) = (&x.shape, &self.value(&x.shape), &self.value(&x.shape));
        let condition = match self.family {
            Linalg => return self.generic(x),
            Tosa => {
                let name = *self.dice.pick(&["equal", "greater", "greater_equal"]);
                self.op(name, &[y, x], "", shape, "i1")
            }
            StableHlo => {
                let direction = self.dice.pick(&["EQ", "NE", "LT", "LE", "GT", "GE"]);
                let direction = format!("<{{comparison_direction = #stablehlo<comparison_direction {direction}>}}>");
                self.op("compare", &[y, x], &direction, shape, "i1")
            }
        };
        let operands = if self.dice.one_in(2) { [&condition, x, z] } else { [&condition, y, x] };
        self.op("select", &operands, "", shape, x.element)
    }

    fn permutation(&mut self, rank: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..rank).collect();
        (1..rank).for_each(|at| order.swap(at, self.dice.below(at + 1)));
        order
    }

    /// A `linalg.generic` that permutes `x`, broadcasts another input and may use its position.
    fn generic(&mut self, x: &Tensor) -> Tensor {
        let (rank, element) = (x.shape.len(), x.element);
        let (written, mut read) = (self.permutation(rank), self.permutation(rank));
        read.truncate(self.dice.below(rank + 1));
        let extents = |axes: &[usize]| axes.iter().map(|&axis| x.shape[axis]).collect::<Vec<_>>();
        let (y, all) = (self.value(&extents(&read)), Vec::from_iter(0..rank));
        let dims = |axes: &[usize]| list(axes.iter().map(|axis| format!("d{axis}")));
        let maps =
            list([&all, &read, &written].map(|axes| format!("affine_map<({}) -> ({})>", dims(&all), dims(axes))));
        let name = format!("generic {{indexing_maps = [{maps}], iterator_types = {:?}}}", vec!["parallel"; rank]);
        let mut body = format!("{{\n^body(%x: {element}, %y: {element}, %out: {element}):\n");
        body += &format!("%r = arith.{} %x, %y : {element}\n", self.arith());
        if rank > 0 && element != "f32" && self.dice.one_in(2) {
            body += &format!("%i = linalg.index {} : index\n", self.dice.below(rank));
            body += &format!("%j = arith.index_cast %i : index to {element}\n%s = arith.addi %r, %j : {element}\n");
        }
        let result = if body.contains("%s") { "%s" } else { *self.dice.pick(&["%r", "%r", "%x", "%y"]) };
        self.structured(
            &name,
            &[x, &y],
            &extents(&written),
            &format!("{body}linalg.yield {result} : {element}\n}} -> $"),
        )
    }

    fn transpose(&mut self, x: &Tensor) -> Tensor {
        let order = self.permutation(x.shape.len());
        let shape: Vec<_> = order.iter().map(|&axis| x.shape[axis]).collect();
        let property = if self.family == Tosa { "perms = array<i32" } else { "permutation = array<i64" };
        match self.family {
            Linalg => self.structured("transpose", &[x], &shape, &format!("permutation = {order:?}")),
            _ => self.op("transpose", &[x], &format!("<{{{property}: {}>}}>", list(order)), &shape, x.element),
        }
    }

    /// Merges `axis` with the next, or splits it.
    fn reshape(&mut self, x: &Tensor, axis: usize) -> Tensor {
        let (mut shape, extent) = (x.shape.clone(), x.shape[axis]);
        let merges = axis + 1 < shape.len() && (shape.len() > 3 || self.dice.one_in(2));
        if merges {
            shape.remove(axis);
            shape[axis] *= extent;
        } else {
            let factor = self.dice.any((1..=extent).filter(|&factor| extent.is_multiple_of(factor))).unwrap_or(1);
            shape.splice(axis..=axis, [factor, extent / factor]);
        }
        let group = |at: usize| if at == axis { vec![at, at + 1] } else { vec![at + usize::from(at > axis)] };
        let groups: Vec<_> = (0..shape.len().min(x.shape.len())).map(group).collect();
        let op = match self.family {
            StableHlo => return self.op("reshape", &[x], "", &shape, x.element),
            Tosa => return self.with_shapes("reshape", x, &[&shape], None, &shape),
            Linalg if merges => format!("collapse_shape {} {groups:?}", x.name),
            Linalg => format!("expand_shape {} {groups:?} output_shape {shape:?}", x.name),
        };
        self.tensor(&shape, x.element, format!("tensor.{op} : {} into $", x.ty()))
    }

    fn slice(&mut self, x: &Tensor) -> Tensor {
        let (mut starts, mut shape, mut steps, mut ends) = (vec![], vec![], vec![], vec![]);
        for &extent in &x.shape {
            let is_whole = self.dice.one_in(2);
            let start = if is_whole { 0 } else { self.dice.below(extent) };
            let end = if is_whole { extent } else { extent - self.dice.below(extent - start) };
            let step = 1 + usize::from(self.family != Tosa && self.dice.one_in(4));
            starts.push(start);
            ends.push(end);
            steps.push(step);
            shape.push((end - start).div_ceil(step));
        }
        let place = format!("{starts:?} {shape:?} {steps:?}");
        match self.family {
            StableHlo => {
                let ranges = list((0..shape.len()).map(|at| format!("{}:{}:{}", starts[at], ends[at], steps[at])));
                self.tensor(&shape, x.element, format!("stablehlo.slice {} [{ranges}] : ({}) -> $", x.name, x.ty()))
            }
            Tosa => self.with_shapes("slice", x, &[&starts, &shape], None, &shape),
            Linalg if self.dice.one_in(2) => {
                self.tensor(&shape, x.element, format!("tensor.extract_slice {}{place} : {} to $", x.name, x.ty()))
            }
            Linalg => {
                let mut part = self.value(&shape);
                if self.dice.one_in(2) {
                    let old = self.tensor(
                        &shape,
                        x.element,
                        format!("tensor.extract_slice {}{place} : {} to $", x.name, x.ty()),
                    );
                    part = self.binary(&old);
                }
                let op = format!("tensor.insert_slice {} into {}{place} : {} into $", part.name, x.name, part.ty());
                self.tensor(&x.shape, x.element, op)
            }
        }
    }

    fn pad(&mut self, x: &Tensor) -> Tensor {
        let rank = x.shape.len();
        let [low, high] = [(); 2].map(|()| (0..rank).map(|_| usize::from(self.dice.one_in(3))).collect::<Vec<_>>());
        let shape: Vec<_> = (0..rank).map(|axis| low[axis] + x.shape[axis] + high[axis]).collect();
        let op = match self.family {
            StableHlo => {
                let (filler, interior) = (self.value(&[]), vec![0; rank]);
                let amounts = format!("low = {low:?}, high = {high:?}, interior = {interior:?}");
                format!("stablehlo.pad {}, {}, {amounts} : ({}, {}) -> $", x.name, filler.name, x.ty(), filler.ty())
            }
            Tosa => {
                let amounts: Vec<_> = low.iter().zip(&high).flat_map(|(&low, &high)| [low, high]).collect();
                let filler = self.value(&[1]);
                return self.with_shapes("pad", x, &[&amounts], Some(filler), &shape);
            }
            Linalg => {
                let (filler, position) = (self.scalar(), list((0..rank).map(|axis| format!("%i{axis}: index"))));
                let body = format!("{{\n^body({position}):\ntensor.yield {filler} : {}\n}}", x.element);
                format!("tensor.pad {} low{low:?} high{high:?} {body} : {} to $", x.name, x.ty())
            }
        };
        self.tensor(&shape, x.element, op)
    }

    fn concatenate(&mut self, x: &Tensor, axis: usize) -> Tensor {
        let mut shape = x.shape.clone();
        shape[axis] = 1 + self.dice.below(2);
        let y = &self.value(&shape);
        shape[axis] += x.shape[axis];
        let (x, y) = if self.dice.one_in(2) { (x, y) } else { (y, x) };
        match self.family {
            StableHlo => self.op("concatenate", &[x, y], &format!("<{{dimension = {axis}}}>"), &shape, x.element),
            Tosa => self.op("concat", &[x, y], &format!("<{{axis = {axis} : i32}}>"), &shape, x.element),
            Linalg => {
                let op = format!("tensor.concat dim({axis}) {}, {} : ({}, {}) -> $", x.name, y.name, x.ty(), y.ty());
                self.tensor(&shape, x.element, op)
            }
        }
    }

    fn reduce(&mut self, x: &Tensor, axis: usize) -> Tensor {
        let mut shape = x.shape.clone();
        shape.remove(axis);
        let op = match self.family {
            StableHlo => {
                let (init, name) = (self.zero(&[], x.element), self.dice.pick(&["add", "maximum"]));
                let applied = format!("applies stablehlo.{name} across dimensions = [{axis}]");
                format!("stablehlo.reduce({} init: {}) {applied} : ({}, {}) -> $", x.name, init.name, x.ty(), init.ty())
            }
            Tosa => {
                shape.insert(axis, 1);
                let name = self.dice.pick(&["sum", "max", "min", "product"]);
                format!("tosa.reduce_{name} {} {{axis = {axis} : i32}} : ({}) -> $", x.name, x.ty())
            }
            Linalg => {
                let (init, name) = (self.value(&shape).typed(), if x.element == "f32" { "addf" } else { "addi" });
                format!("linalg.reduce {{ arith.{name} }} ins({}) outs({init}) dimensions = [{axis}]", x.typed())
            }
        };
        self.tensor(&shape, x.element, op)
    }

    fn broadcast(&mut self, x: &Tensor) -> Tensor {
        let (mut shape, rank, copies) = (x.shape.clone(), x.shape.len(), 1 + self.dice.below(3));
        let axis = self.dice.below(rank + 1);
        shape.insert(axis, copies);
        match self.family {
            StableHlo => {
                let order = self.permutation(rank + 1);
                let shape: Vec<_> = order.iter().map(|&from| shape[from]).collect();
                let dims =
                    (0..=rank).filter(|&from| from != axis).filter_map(|from| order.iter().position(|&at| at == from));
                let op = format!("stablehlo.broadcast_in_dim {}, dims = [{}] : ({}) -> $", x.name, list(dims), x.ty());
                self.tensor(&shape, x.element, op)
            }
            Tosa if rank == 0 => x.clone(),
            Tosa => {
                let times: Vec<_> = (0..rank).map(|at| if at == axis { copies } else { 1 }).collect();
                let shape: Vec<_> = x.shape.iter().zip(&times).map(|(extent, times)| extent * times).collect();
                self.with_shapes("tile", x, &[&times], None, &shape)
            }
            Linalg => self.structured("broadcast", &[x], &shape, &format!("dimensions = [{axis}]")),
        }
    }

    fn reverse(&mut self, x: &Tensor, axis: usize) -> Tensor {
        match self.family {
            StableHlo => {
                self.op("reverse", &[x], &format!("<{{dimensions = array<i64: {axis}>}}>"), &x.shape, x.element)
            }
            Tosa => self.op("reverse", &[x], &format!("<{{axis = {axis} : i32}}>"), &x.shape, x.element),
            Linalg => self.repeat(x),
        }
    }

    /// A loop that carries a tensor, and may read the ones outside.
    fn repeat(&mut self, x: &Tensor) -> Tensor {
        let [start, end, step] = [0, self.dice.below(4), 1].map(|n| self.define(format!("arith.constant {n} : index")));
        let (first, outside) = (self.lines.len(), self.values.len());
        let carried = Tensor { name: format!("%carried{first}"), ..x.clone() };
        self.values.push(carried.clone());
        let header = format!("%at{first} = {start} to {end} step {step} iter_args({} = {})", carried.name, x.name);
        let name = self.define(format!("scf.for {header} -> {} {{", x.ty()));
        let next = self.binary(&carried);
        let ty = x.ty();
        let next = self.define(format!("linalg.copy ins({}) outs({}) -> {ty}", next.typed(), carried.typed()));
        self.lines.push(format!("scf.yield {next} : {ty}\n}}\n"));
        self.values.truncate(outside);
        self.values.push(Tensor { name, ..x.clone() });
        self.values[outside].clone()
    }

    fn step(&mut self, x: &Tensor) -> Tensor {
        let (rank, is_small) = (x.shape.len(), x.shape.len() < 4 && x.shape.iter().product::<usize>() < 40);
        let axis = self.dice.below(rank);
        match self.dice.below(14) {
            0 => self.unary(x),
            1 => self.select(x),
            2 if is_small => self.broadcast(x),
            3 | 4 if rank > 0 => self.transpose(x),
            5 | 6 if rank > 0 => self.reshape(x, axis),
            7 | 8 if rank > 0 => self.slice(x),
            9 if rank > 0 && is_small => self.pad(x),
            10 if rank > 0 && is_small => self.concatenate(x, axis),
            11 if rank > 0 && self.dice.one_in(2) => self.reduce(x, axis),
            11 if rank > 0 => self.reverse(x, axis),
            _ => self.binary(x),
        }
    }
}

pub fn generate(family: Family, dice: &mut Dice) -> String {
    let element = *dice.pick(if family == Tosa { &["i32", "f32"][..] } else { &["i32", "f32", "i8"] });
    let shape: Vec<_> = (0..dice.below(4)).map(|_| 1 + dice.below(4)).collect();
    let g = &mut Generator { dice, family, element, arguments: Vec::new(), values: Vec::new(), lines: Vec::new() };
    let mut results = vec![g.value(&shape)];
    for _ in 0..1 + g.dice.below(7) {
        let x = results.swap_remove(g.dice.below(results.len()));
        results.push(g.step(&x));
        results.extend(g.dice.one_in(5).then_some(x));
    }
    let (names, types) = (list(results.iter().map(|x| &x.name)), list(results.iter().map(Tensor::ty)));
    let (arguments, body) = (list(g.arguments.iter().map(Tensor::typed)), g.lines.concat());
    format!("func.func @main({arguments}) -> ({types}) {{\n{body}return {names} : {types}\n}}\n")
}
