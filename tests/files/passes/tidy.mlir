// RUN: irpad opt %s --symbol-dce | FileCheck %s --check-prefix=DCE
// RUN: irpad opt %s --symbol-privatize=exclude=casts --symbol-dce | FileCheck %s --check-prefix=PRIVATE
// RUN: irpad opt %s --reconcile-unrealized-casts | FileCheck %s --check-prefix=CASTS
// RUN: irpad opt %s --canonicalize=region-simplify=aggressive | FileCheck %s --check-prefix=MERGE
// RUN: irpad opt %s --strip-debuginfo --mlir-print-debuginfo | FileCheck %s --check-prefix=STRIP

// STRIP-NOT: tidy.mlir

// DCE-NOT: @ping
// DCE: func.func private @note
// PRIVATE-NOT: @note
func.func private @ping() {
  call @ping() : () -> ()
  return
}
func.func private @note(i32)

// MERGE-LABEL: @twins
// MERGE-NEXT: %0 = arith.select %arg0, %arg1, %arg2
// MERGE-NEXT: call @note(%0)
func.func @twins(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  call @note(%a) : (i32) -> ()
  return
^right:
  call @note(%b) : (i32) -> ()
  return
}

// PRIVATE: func.func @casts
// CASTS-LABEL: @casts
// CASTS-NEXT: return %arg0
func.func @casts(%x: index) -> index {
  %0 = builtin.unrealized_conversion_cast %x : index to i64
  %1 = builtin.unrealized_conversion_cast %0 : i64 to ui64
  %2 = builtin.unrealized_conversion_cast %1 : ui64 to index
  return %2 : index
}
