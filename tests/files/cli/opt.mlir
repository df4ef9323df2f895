// RUN: irpad opt %s -canonicalize -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: irpad opt --pass-pipeline='builtin.module(func.func(canonicalize{top-down=false}))' < %s | FileCheck %s
// CHECK: func.func @main() -> tensor<3xi8> {
// CHECK-NEXT: arith.constant dense<[2, 4, 6]> : tensor<3xi8>
// CHECK-NEXT: return

// RUN: irpad opt %s --mlir-print-op-generic --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=GENERIC
// GENERIC: "arith.constant"() <{value = dense_resource<__elided__> : tensor<3xi8>}>

// RUN: irpad opt %s --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PLACES
// PLACES: arith.addi %cst, %cst : tensor<3xi8> loc("sum")

// RUN: irpad opt %s --canonicalize --mlir-print-ir-before-all --mlir-print-ir-after-all --mlir-timing -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DUMPS
// DUMPS: IR Dump Before {{.*}} (canonicalize)
// DUMPS: arith.addi
// DUMPS: IR Dump After {{.*}} (canonicalize)
// DUMPS-NOT: arith.addi
// DUMPS: ms canonicalize

// RUN: not irpad opt %s --canonicalise 2>&1 | FileCheck %s --check-prefix=MISSPELT
// MISSPELT: irpad has no pass or flag 'canonicalise'; did you mean 'canonicalize'?
// RUN: not irpad opt %s --canonicalize=depth=3 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: the pass 'canonicalize' has no option 'depth'
// RUN: irpad opt --help | FileCheck %s --check-prefix=HELP
// HELP: --split-input-file
// HELP: --canonicalize
func.func @main() -> tensor<3xi8> {
  %a = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %b = arith.addi %a, %a : tensor<3xi8> loc("sum")
  return %b : tensor<3xi8>
}
