// RUN: irpad opt %s | FileCheck %s
// RUN: irpad opt %s --mlir-print-op-generic | irpad opt | FileCheck %s

// CHECK-LABEL: @branches
// CHECK: cf.assert %arg0, "ready"
// CHECK: cf.cond_br %arg0 weights([3, 1]), ^bb1, ^bb2(%arg1 : i8)
// CHECK: cf.switch %arg1 : i8, [
// CHECK-NEXT: default: ^bb1,
// CHECK-NEXT: 255: ^bb2(%arg1 : i8)
func.func @branches(%ready: i1, %code: i8) {
  cf.assert %ready, "ready"
  cf.cond_br %ready weights([3, 1]), ^poll, ^done(%code : i8)
^poll:
  cf.switch %code : i8, [default: ^poll, -1: ^done(%code : i8)]
^done(%last: i8):
  return
}

// CHECK-LABEL: @regions
// CHECK: scf.for unsigned %{{.*}} = %arg1 to %arg1 step %arg1 iter_args(%{{.*}} = %arg0) -> (index) : i16 {
// CHECK: scf.execute_region -> index no_inline {
// CHECK: scf.index_switch %arg0
// CHECK-NEXT: case -4 {
// CHECK: scf.forall (%{{.*}}, %{{.*}}) in (%arg0, 3) {
// CHECK: scf.forall (%{{.*}}) = (1) to (%arg0) step (2) {
// CHECK: scf.parallel (%{{.*}}) = (%arg0) to (%arg0) step (%arg0) {
// CHECK-NEXT: scf.reduce
func.func @regions(%n: index, %k: i16) {
  %0 = scf.for unsigned %i = %k to %k step %k iter_args(%m = %n) -> index : i16 {
    scf.yield %m : index
  }
  %1 = scf.execute_region -> index no_inline {
    scf.yield %0 : index
  }
  scf.index_switch %n case -4 { scf.yield } default {}
  scf.forall (%i, %j) = (0, 0) to (%n, 3) step (1, 1) {}
  scf.forall (%i) = (1) to (%n) step (2) {}
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}
