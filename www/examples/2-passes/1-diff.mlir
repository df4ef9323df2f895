//! title: Step through a pipeline
//! flags: --sccp --canonicalize --cse
//! pad: {"diff": true, "stop": 2}
//! shows: Rewritten IR: scf.if
// Each stop of the timeline shows what its pass changed.
// Values that were only renumbered do not count as changes.
func.func @main(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %less = arith.cmpi slt, %two, %three : i32
  %y = scf.if %less -> i32 {
    %doubled = arith.muli %x, %two : i32
    scf.yield %doubled : i32
  } else {
    scf.yield %three : i32
  }
  %again = arith.muli %x, %two : i32
  %sum = arith.addi %y, %again : i32
  return %sum : i32
}
