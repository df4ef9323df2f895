// RUN: irpad opt %s --canonicalize --cse --sccp | FileCheck %s
// CHECK: %[[LOOP:.*]] = arith.muli %[[LOOP]], %c9_i32
module {
  %three = arith.constant 3 : i32
  %a = arith.muli %b, %three : i32
  %b = arith.muli %a, %three : i32
  memref.store %b, %cell[] : memref<i32>
  %cell = memref.get_global @cell : memref<i32>
  memref.global @cell : memref<i32>
}
