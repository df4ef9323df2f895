// RUN: not irpad run %s 2>&1 | FileCheck %s --check-prefix=CHOOSE
// RUN: irpad run --entry=hidden %s | FileCheck %s --check-prefix=HIDDEN
// RUN: not irpad run --entry=absent %s 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: irpad run --all %s | FileCheck %s --check-prefix=ALL
// RUN: not irpad run --all --entry=one %s 2>&1 | FileCheck %s --check-prefix=BOTH

// CHOOSE: error: there is no @main; choose one of @one, @takes, @hidden, @two with --entry
// HIDDEN: result0: i1 = true
// ABSENT: error: there is no function @absent
// ALL: @one result0: index = 1
// ALL-NEXT: @two result0: f16 = 0.1
// BOTH: --all cannot go with --entry

func.func @one() -> index {
  %0 = arith.constant 1 : index
  return %0 : index
}

func.func @takes(%x: i32) -> i32 {
  return %x : i32
}

func.func private @hidden() -> i1 {
  %0 = arith.constant true
  return %0 : i1
}

func.func @two() -> f16 {
  %0 = arith.constant 0.1 : f16
  return %0 : f16
}
