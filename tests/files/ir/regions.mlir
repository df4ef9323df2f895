// RUN: irpad opt %s --allow-unregistered-dialect | FileCheck %s

%pair:2, %last = "t.source"() : () -> (i1, i8, f32)
"t.holder"(%pair#1) <{kind = 1}> ({
^start(%x: i8):
  "t.jump"(%later)[^end, ^middle] : (i8) -> ()
^middle:
  "t.jump"()[^end] : () -> ()
^end:
  "t.end"(%x, %last) : (i8, f32) -> ()
}, {}) : (i8) -> ()
%later = "t.source"() : () -> i8
// CHECK: %0:3 = "t.source"() : () -> (i1, i8, f32)
// CHECK-NEXT: "t.holder"(%0#1) <{kind = 1 : i64}> ({
// CHECK-NEXT: ^bb0(%arg0: i8):
// CHECK-NEXT: "t.jump"(%1)[^bb2, ^bb1] : (i8) -> ()
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT: "t.jump"()[^bb2] : () -> ()
// CHECK-NEXT: ^bb2:  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT: "t.end"(%arg0, %0#2) : (i8, f32) -> ()
// CHECK-NEXT: }, {
// CHECK-NEXT: }) : (i8) -> ()
// CHECK-NEXT: %1 = "t.source"() : () -> i8
