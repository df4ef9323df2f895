//! title: Which pass in this log is wrong?
//! pad: {"check": true, "diff": true}
//! shows: Verdict: shift-for-divide
// -----// IR Dump Before CSE (cse) //----- //
func.func @half(%arg0: i32) -> i32 {
  %two = arith.constant 2 : i32
  %unused = arith.addi %arg0, %two : i32
  %half = arith.divsi %arg0, %two : i32
  return %half : i32
}

// -----// IR Dump After CSE (cse) //----- //
func.func @half(%arg0: i32) -> i32 {
  %two = arith.constant 2 : i32
  %half = arith.divsi %arg0, %two : i32
  return %half : i32
}

// -----// IR Dump After ShiftForDivide (shift-for-divide) //----- //
func.func @half(%arg0: i32) -> i32 {
  %one = arith.constant 1 : i32
  %half = arith.shrsi %arg0, %one : i32
  return %half : i32
}
