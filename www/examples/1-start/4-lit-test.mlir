//! title: A lit test with sections
//! flags: --canonicalize
//! shows: Rewritten IR: return %arg0
// RUN: mlir-opt %s -split-input-file -canonicalize | FileCheck %s

// A pasted test takes its passes from its RUN line.
// Choose a section at the start of the timeline.
func.func @add_zero(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}

// -----

func.func @subtract_self(%x: i32) -> i32 {
  %difference = arith.subi %x, %x : i32
  return %difference : i32
}
