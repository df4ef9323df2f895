//! Well-typed programs: arithmetic, calls, branches, loops, tensors and memory.

use crate::Dice;

/// The passes that apply to any of these programs.
pub const PASSES: &[&str] = &[
    "--canonicalize",
    "--canonicalize=region-simplify=aggressive",
    "--canonicalize=top-down=false",
    "--cse",
    "--inline",
    "--sccp",
    "--symbol-dce",
    "--remove-dead-values",
    "--loop-invariant-code-motion",
    "--control-flow-sink",
    "--lower-affine --convert-scf-to-cf",
    "--affine-loop-unroll=unroll-factor=2",
    "--affine-loop-tile=tile-size=2",
];

const INTEGERS: &[&str] = &["i8", "i1", "i3", "i32", "i64"];
const TYPES: &[&str] = &["i8", "i1", "i3", "i32", "i64", "index", "f32"];
#[rustfmt::skip]
pub const INTEGER_OPS: &[&str] = &[
    "addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui", "shli", "shrsi", "shrui",
    "divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi",
];
pub const PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_OPS: &[&str] = &["addf", "subf", "mulf", "divf", "maximumf", "minimumf", "remf"];
const INDEX_OPS: &[&str] =
    &["add", "sub", "mul", "and", "or", "xor", "maxs", "minu", "divs", "remu", "ceildivs", "floordivs"];
const SUBSCRIPTS: &[&str] = &["a + b", "a * 2 - b", "(a + 3) floordiv 2 + b", "a ceildiv 3 - b mod 2", "7 - a"];

type Type = &'static str;

struct Generator<'a, 'd> {
    dice: &'a mut Dice<'d>,
    text: String,
    /// The values that are in scope.
    values: Vec<(String, Type)>,
    /// The counters of the affine loops around.
    counters: Vec<String>,
    /// The argument and result types of each function so far.
    functions: Vec<[Type; 3]>,
    names: usize,
    depth: usize,
}

macro_rules! line {
    ($g:expr, $($format:tt)+) => {{
        let line = format!($($format)+);
        $g.text += &line;
        $g.text.push('\n');
    }};
}

impl Generator<'_, '_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, ty: Type, op: &str) -> String {
        let name = self.name();
        line!(self, "{name} = {op}");
        self.values.push((name.clone(), ty));
        name
    }

    fn constant(&mut self, ty: Type) -> String {
        let number = match ty {
            "f32" => self.dice.pick(&["0.0", "-0.0", "1.0", "-2.5", "0x7F800000", "0x7FC00000"]),
            "i1" => self.dice.pick(&["0", "1"]),
            "i3" => self.dice.pick(&["0", "1", "-1", "2", "3", "-4"]),
            _ => self.dice.pick(&["0", "1", "-1", "2", "5", "127", "-128"]),
        };
        self.define(ty, &format!("arith.constant {number} : {ty}"))
    }

    /// A recent value of this type, or a constant.
    fn value(&mut self, ty: Type) -> String {
        let recent = self.values.iter().rev().filter(|value| value.1 == ty).take(4).map(|value| value.0.clone());
        self.dice.any(recent).filter(|_| !self.dice.one_in(4)).unwrap_or_else(|| self.constant(ty))
    }

    /// An index from 0 to 3.
    fn small_index(&mut self) -> String {
        let (any, three) = (self.value("index"), self.define("index", "arith.constant 3 : index"));
        self.define("index", &format!("arith.andi {any}, {three} : index"))
    }

    fn arithmetic(&mut self, ty: Type) {
        let (a, b, other) = (self.value(ty), self.value(ty), *self.dice.pick(INTEGERS));
        let width = |ty: Type| ty[1..].parse::<u32>().unwrap_or(0);
        let (result, op) = match (ty, self.dice.below(8)) {
            (_, 0) => (ty, format!("arith.select {}, {a}, {b} : {ty}", self.value("i1"))),
            ("f32", 1) => {
                ("i1", format!("arith.cmpf {}, {a}, {b} : f32", self.dice.pick(&["oeq", "olt", "une", "uge", "ord"])))
            }
            ("f32", 2) => (ty, format!("arith.negf {a} : f32")),
            ("f32", 3) => {
                (ty, format!("arith.{}itofp {} : {other} to f32", self.dice.pick(&["s", "u"]), self.value(other)))
            }
            ("f32", _) => (ty, format!("arith.{} {a}, {b} : f32", self.dice.pick(FLOAT_OPS))),
            (_, 1) => ("i1", format!("arith.cmpi {}, {a}, {b} : {ty}", self.dice.pick(PREDICATES))),
            ("index", 2) => (other, format!("arith.index_cast{} {a} : index to {other}", self.dice.pick(&["", "ui"]))),
            ("index", 3) => (ty, format!("index.{} {a}, {b}", self.dice.pick(INDEX_OPS))),
            (_, 2) => ("index", format!("arith.index_cast{} {a} : {ty} to index", self.dice.pick(&["", "ui"]))),
            (_, 3) if width(other) < width(ty) => (other, format!("arith.trunci {a} : {ty} to {other}")),
            (_, 3) if other != ty => {
                (other, format!("arith.ext{}i {a} : {ty} to {other}", self.dice.pick(&["s", "u"])))
            }
            (_, 4) => (ty, format!("arith.{} {a}, {b} : {ty}", self.dice.pick(INTEGER_OPS))),
            _ => (ty, format!("arith.{} {a}, {b} : {ty}", self.dice.pick(&INTEGER_OPS[..10]))),
        };
        self.define(result, &op);
    }

    /// Some statements that may use `arguments`, and then a value of `ty`.
    fn body(&mut self, arguments: &[(&String, Type)], ty: Type) -> String {
        let outer = self.values.len();
        self.values.extend(arguments.iter().map(|&(name, ty)| (name.clone(), ty)));
        self.depth += 1;
        (0..self.dice.below(5)).for_each(|_| self.statement());
        let result = self.value(ty);
        self.depth -= 1;
        self.values.truncate(outer);
        result
    }

    /// A body, and the terminator that yields its value.
    fn region(&mut self, arguments: &[(&String, Type)], terminator: &str, ty: Type) {
        let result = self.body(arguments, ty);
        line!(self, "{terminator} {result} : {ty}\n}}");
    }

    fn control(&mut self, ty: Type) {
        let (result, i, carried) = (self.name(), self.name(), self.name());
        let (init, condition, bound) = (self.value(ty), self.value("i1"), self.small_index());
        match self.dice.below(6) {
            0 => {
                line!(self, "{result} = scf.if {condition} -> {ty} {{");
                self.region(&[], "scf.yield", ty);
                line!(self, "else {{");
                self.region(&[], "scf.yield", ty);
            }
            1 => {
                let step = format!("arith.constant {} : index", 1 + self.dice.below(2));
                let (start, step) = (self.small_index(), self.define("index", &step));
                line!(
                    self,
                    "{result} = scf.for {i} = {start} to {bound} step {step} iter_args({carried} = {init}) -> {ty} {{"
                );
                self.region(&[(&i, "index"), (&carried, ty)], "scf.yield", ty);
            }
            2 => {
                let (end, step) = (self.dice.below(6), 1 + self.dice.below(2));
                line!(
                    self,
                    "{result} = affine.for {i} = 1 to {end} step {step} iter_args({carried} = {init}) -> {ty} {{"
                );
                self.counters.push(i.clone());
                self.region(&[(&i, "index"), (&carried, ty)], "affine.yield", ty);
                self.counters.pop();
            }
            3 => {
                line!(self, "{result} = scf.index_switch {bound} -> {ty}");
                for case in ["case 0", "case 2", "default"] {
                    line!(self, "{case} {{");
                    self.region(&[], "scf.yield", ty);
                }
            }
            4 => {
                line!(
                    self,
                    "{result}:2 = scf.while ({carried} = {init}, {i} = {bound}) : ({ty}, index) -> ({ty}, index) {{"
                );
                line!(self, "{i}_one = arith.constant 1 : index\n{i}_more = arith.cmpi sge, {i}, {i}_one : index");
                line!(
                    self,
                    "scf.condition({i}_more) {carried}, {i} : {ty}, index\n}} do {{\n^body({carried}: {ty}, {i}: index):"
                );
                let next = self.body(&[(&i, "index"), (&carried, ty)], ty);
                line!(self, "{i}_one = arith.constant 1 : index\n{i}_next = arith.subi {i}, {i}_one : index");
                line!(self, "scf.yield {next}, {i}_next : {ty}, index\n}}");
            }
            _ => {
                line!(self, "{result} = scf.execute_region -> {ty} {{\ncf.cond_br {condition}, ^left, ^right");
                for side in ["left", "right"] {
                    line!(self, "^{side}:");
                    let value = self.body(&[], ty);
                    line!(self, "cf.br ^join({value} : {ty})");
                }
                line!(self, "^join({carried}: {ty}):");
                self.region(&[(&carried, ty)], "scf.yield", ty);
            }
        }
        self.values.push((result, ty));
    }

    fn access(&mut self) {
        let (element, at) = (self.value("i32"), self.small_index());
        let mut counter = || self.dice.any(&self.counters).map_or("1", String::as_str);
        let (a, b) = (counter(), counter());
        let subscript = format!("({}) mod 4", self.dice.pick(SUBSCRIPTS).replace('a', a).replace('b', b));
        match self.dice.below(4) {
            0 => line!(self, "memref.store {element}, %memory[{at}] : memref<4xi32>"),
            1 => line!(self, "affine.store {element}, %memory[{subscript}] : memref<4xi32>"),
            2 => _ = self.define("i32", &format!("memref.load %memory[{at}] : memref<4xi32>")),
            _ => _ = self.define("i32", &format!("affine.load %memory[{subscript}] : memref<4xi32>")),
        }
    }

    fn tensors(&mut self) {
        const ROW: Type = "tensor<4xi32>";
        let (a, b, at) = (self.value("i32"), self.value("i32"), self.small_index());
        let earlier = self.dice.any(self.values.iter().filter(|value| value.1 == ROW).map(|value| value.0.clone()));
        let row =
            earlier.unwrap_or_else(|| self.define(ROW, &format!("tensor.from_elements {a}, {b}, {b}, {a} : {ROW}")));
        let (from, to) = (self.dice.below(3), self.dice.below(3));
        let op = match self.dice.below(4) {
            0 => format!("tensor.insert {a} into {row}[{at}] : {ROW}"),
            1 => format!("tensor.splat {a} : {ROW}"),
            2 => format!("arith.addi {row}, {row} : {ROW}"),
            _ => {
                let part = self
                    .define("part", &format!("tensor.extract_slice {row}[{from}] [2] [1] : {ROW} to tensor<2xi32>"));
                format!("tensor.insert_slice {part} into {row}[{to}] [2] [1] : tensor<2xi32> into {ROW}")
            }
        };
        let row = self.define(ROW, &op);
        self.define("i32", &format!("tensor.extract {row}[{at}] : {ROW}"));
    }

    fn statement(&mut self) {
        let ty = *self.dice.pick(TYPES);
        match self.dice.below(12) {
            7 | 8 if self.depth < 3 => self.control(ty),
            9 => self.access(),
            10 => self.tensors(),
            11 if !self.functions.is_empty() => {
                let callee = self.dice.below(self.functions.len());
                let [first, second, result] = self.functions[callee];
                let (a, b) = (self.value(first), self.value(second));
                self.define(
                    result,
                    &format!(
                        "func.call @f{callee}({a}, {b}, %memory) : ({first}, {second}, memref<4xi32>) -> {result}"
                    ),
                );
            }
            _ => self.arithmetic(ty),
        }
    }

    fn function(&mut self, header: &str) {
        let signature @ [first, second, result] = [(); 3].map(|()| *self.dice.pick(TYPES));
        line!(self, "func.func {header}(%a: {first}, %b: {second}, %memory: memref<4xi32>) -> {result} {{");
        self.values = vec![("%a".into(), first), ("%b".into(), second)];
        (0..self.dice.below(12)).for_each(|_| self.statement());
        self.region(&[], "return", result);
        self.functions.push(signature);
    }
}

pub fn generate(dice: &mut Dice) -> String {
    let helpers = dice.below(3);
    let mut generator = Generator {
        dice,
        text: String::new(),
        values: Vec::new(),
        counters: Vec::new(),
        functions: Vec::new(),
        names: 0,
        depth: 0,
    };
    (0..helpers).for_each(|helper| generator.function(&format!("private @f{helper}")));
    generator.function("@main");
    generator.text
}
