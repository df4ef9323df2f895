// RUN: irpad run --all %s | FileCheck %s
// RUN: irpad run --all --convert-scf-to-cf %s | FileCheck %s
// RUN: irpad run --all --sccp --canonicalize --remove-dead-values %s | FileCheck %s
// RUN: irpad opt --convert-scf-to-cf %s | FileCheck %s --check-prefix=LOWERED
// RUN: not irpad run --entry=refuses %s 2>&1 | FileCheck %s --check-prefix=ASSERT

// LOWERED-NOT: scf.

// CHECK: @whole_range result0: i32 = 255
func.func @whole_range() -> i32 {
  %low = arith.constant -128 : i8
  %high = arith.constant 127 : i8
  %step = arith.constant 1 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = scf.for %i = %low to %high step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %count : i32
}

// CHECK: @greatest_divisor result0: i32 = 21
func.func @greatest_divisor() -> i32 {
  %a = arith.constant 1071 : i32
  %b = arith.constant 462 : i32
  %zero = arith.constant 0 : i32
  %r:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %y, %zero : i32
    scf.condition(%more) %x, %y : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    %rest = arith.remui %x, %y : i32
    scf.yield %y, %rest : i32, i32
  }
  return %r#0 : i32
}

// CHECK: @grid result0: index = 109
func.func @grid() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c3) step (%c1, %c1) init (%c100) -> index {
    %term = scf.index_switch %i -> index
    case 1 { scf.yield %j : index }
    case 2 { scf.yield %i : index }
    default { scf.yield %c0 : index }
    scf.reduce(%term : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  return %sum : index
}

// The regions swap for the negation, although one of them becomes several blocks.
// CHECK: @negated result0: i32 = 2
func.func @negated() -> i32 {
  %true = arith.constant true
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %not = arith.xori %true, %true : i1
  %r = scf.if %not -> i32 {
    scf.yield %one : i32
  } else {
    %inner = scf.execute_region -> i32 {
      cf.switch %two : i32, [default: ^end(%one : i32), 2: ^end(%two : i32)]
    ^end(%v: i32):
      scf.yield %v : i32
    }
    scf.yield %inner : i32
  }
  return %r : i32
}

// ASSERT: error: 'cf.assert' failed: never negative
func.func @refuses(%x: i32) {
  %zero = arith.constant 0 : i32
  %holds = arith.cmpi slt, %x, %zero : i32
  cf.assert %holds, "never negative"
  return
}
