//! title: Did another compiler change the answer?
//! pad: {"check": true, "diff": true}
//! shows: Verdict: result 0 was -128, and is now 128
// The After tab holds what mlir-opt 22 makes of this with --canonicalize.
// It drops both casts, though the first one truncates.
func.func @main(%i: index) -> index {
  %narrow = arith.index_cast %i : index to i8
  %wide = arith.index_cast %narrow : i8 to index
  return %wide : index
}
//! after
func.func @main(%arg0: index) -> index {
  return %arg0 : index
}
