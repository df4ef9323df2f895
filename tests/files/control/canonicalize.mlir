// RUN: irpad opt %s --canonicalize | FileCheck %s

func.func private @note(i32)

// CHECK-LABEL: @forwarding
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %0
func.func @forwarding(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^end(%a : i32)
^right:
  cf.br ^end(%b : i32)
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @ring
// CHECK: cf.br
func.func @ring(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// CHECK-LABEL: @adjacent
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: call @note(%arg1)
// CHECK-NEXT: } else {
// CHECK-NEXT: call @note(%arg2)
// CHECK-NOT: scf.if
func.func @adjacent(%c: i1, %a: i32, %b: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c { func.call @note(%a) : (i32) -> () }
  scf.if %not { func.call @note(%b) : (i32) -> () }
  return
}

// One carried value never changes, and two are always equal.
// CHECK-LABEL: @carried
// CHECK-NEXT: %0 = scf.for {{.*}} iter_args(%{{[a-z0-9]*}} = %arg1) -> (i32) {
// CHECK: return %arg1, %0, %0
func.func @carried(%n: index, %x: i32, %m: index) -> (i32, i32, i32) {
  %r:3 = scf.for %i = %m to %n step %m iter_args(%a = %x, %b = %x, %c = %x) -> (i32, i32, i32) {
    %p = arith.muli %b, %c : i32
    scf.yield %a, %p, %p : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// CHECK-LABEL: @once_in_one_bit
// CHECK-NEXT: call @note
func.func @once_in_one_bit(%x: i32) {
  %false = arith.constant false
  %true = arith.constant true
  scf.for unsigned %i = %false to %true step %true : i1 {
    func.call @note(%x) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @only_iteration
// CHECK-NEXT: tensor.insert_slice %arg0 into %arg1[2] [1] [1]
func.func @only_iteration(%part: tensor<1xf32>, %whole: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) = (2) to (3) step (1) shared_outs(%out = %whole) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
