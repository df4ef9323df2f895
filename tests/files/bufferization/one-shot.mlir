// RUN: irpad opt %s --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' | FileCheck %s
// RUN: irpad run --all %s | FileCheck %s --check-prefix=VALUE
// RUN: irpad run --all %s --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' | FileCheck %s --check-prefix=VALUE
// RUN: irpad run --all %s --one-shot-bufferize=allow-return-allocs-from-loops | FileCheck %s --check-prefix=VALUE

// CHECK: memref.global "private" constant @__constant_2xi32

// CHECK-LABEL: @tile(
// CHECK-NOT: memref.alloc
// CHECK: linalg.fill ins(%arg2 : f32) outs(%subview
// CHECK: return %arg0
func.func @tile(%t: tensor<8xf32>, %at: index, %x: f32) -> tensor<8xf32> {
  %part = tensor.extract_slice %t[%at] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %filled = linalg.fill ins(%x : f32) outs(%part : tensor<2xf32>) -> tensor<2xf32>
  %whole = tensor.insert_slice %filled into %t[%at] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %whole : tensor<8xf32>
}

// CHECK-LABEL: @read_later(
// CHECK: memref.copy %arg0, %alloc
// CHECK: memref.store %arg2, %alloc
// CHECK: memref.load %arg0
func.func @read_later(%t: tensor<8xf32>, %at: index, %x: f32) -> (tensor<8xf32>, f32) {
  cf.br ^next
^next:
  %new = tensor.insert %x into %t[%at] : tensor<8xf32>
  %old = tensor.extract %t[%at] : tensor<8xf32>
  return %new, %old : tensor<8xf32>, f32
}

func.func private @table() -> tensor<2xi32> {
  %0 = arith.constant dense<[5, 6]> : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// VALUE: @constant_result result0: i32 = 5
func.func @constant_result() -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %first = call @table() : () -> tensor<2xi32>
  %changed = tensor.insert %zero into %first[%c0] : tensor<2xi32>
  %second = call @table() : () -> tensor<2xi32>
  %a = tensor.extract %second[%c0] : tensor<2xi32>
  %b = tensor.extract %changed[%c0] : tensor<2xi32>
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// VALUE: @yielded_twice result0: i32 = 7
func.func @yielded_twice() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %start = tensor.splat %zero : tensor<1xi32>
  %r:2 = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %start, %b = %start) -> (tensor<1xi32>, tensor<1xi32>) {
    %new = tensor.from_elements %seven : tensor<1xi32>
    scf.yield %new, %new : tensor<1xi32>, tensor<1xi32>
  }
  %cleared = tensor.insert %zero into %r#0[%c0] : tensor<1xi32>
  %x = tensor.extract %r#1[%c0] : tensor<1xi32>
  %y = tensor.extract %cleared[%c0] : tensor<1xi32>
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}

// VALUE: @assembled result0: index = 3
// VALUE: result1: index = 9
func.func @assembled() -> (index, index) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %blank = tensor.empty() : tensor<4xindex>
  %counted = scf.forall (%i) in (4) shared_outs(%out = %blank) -> tensor<4xindex> {
    %one = tensor.from_elements %i : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xindex> into tensor<4xindex>
    }
  }
  %padded = tensor.pad %counted low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %c9 : index
  } : tensor<4xindex> to tensor<6xindex>
  %joined = tensor.concat dim(0) %counted, %padded : (tensor<4xindex>, tensor<6xindex>) -> tensor<10xindex>
  %last = tensor.extract %joined[%c9] : tensor<10xindex>
  %first = tensor.extract %padded[%c0] : tensor<6xindex>
  return %last, %first : index, index
}
