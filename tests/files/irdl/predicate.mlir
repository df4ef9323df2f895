// RUN: not irpad opt %s --irdl-file=%S/predicate.irdl 2>&1 | FileCheck %s

// An alternative that holds decides without the predicate.
%0 = "native.make"() : () -> i1
// CHECK: predicate.mlir:[[@LINE+1]]:{{.*}} it is impossible to run the C++ predicate "isWide($_self)"
%1 = "native.make"() : () -> i64
