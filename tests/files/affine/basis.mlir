// RUN: irpad run %s --input=2 --input=3 | FileCheck %s
// CHECK: index = 8
// RUN: not irpad run %s --input=3 --input=3 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: it is disjoint, but 3 is outside 0..3
// RUN: not irpad run %s --input=0 --input=0 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: its basis has the extent 0
func.func @main(%i: index, %n: index) -> index {
  %flat = affine.linearize_index disjoint [%i, %i] by (%n) : index
  return %flat : index
}
