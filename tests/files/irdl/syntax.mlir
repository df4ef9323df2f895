// RUN: irpad opt %S/kit.irdl --mlir-print-op-generic | irpad opt | FileCheck %s

// CHECK: irdl.type @plain
// CHECK: irdl.parameters(first: %0, second: %1)
// CHECK: irdl.base "#builtin.integer"
// CHECK: irdl.any_of(%0, %1)
// CHECK: irdl.parametric @kit::@pair<%0, %0>
// CHECK: irdl.results(a: variadic %0, b: optional %1)
// CHECK: irdl.attributes {"level" = %0}
// CHECK: irdl.region(%0) with size 1
