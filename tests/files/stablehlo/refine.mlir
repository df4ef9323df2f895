// RUN: irpad opt %s --stablehlo-refine-arguments='types=tensor<3xf32>' --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism --stablehlo-check-shape-assertions | FileCheck %s
// RUN: not irpad opt %s --stablehlo-refine-arguments='types=tensor<1xf32>' --stablehlo-refine-shapes --stablehlo-check-shape-assertions 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not irpad opt %s --stablehlo-refine-arguments='types=tensor<3xi32>' 2>&1 | FileCheck %s --check-prefix=WRONG
// RUN: irpad run %s --input='[1, 1]' | FileCheck %s --check-prefix=VALUES

// SHORT: fails: needs at least 2 elements, not 1
// WRONG: which tensor<3xi32> does not refine
// VALUES: [1.0, 2.0]

// The call that has effects stays, though it returns nothing.
// CHECK: func.func @main(%arg0: tensor<3xf32>) -> tensor<3xf32>
// CHECK-NEXT: call @validate() : () -> ()
// CHECK-NEXT: call @add_indices(%arg0) : (tensor<3xf32>) -> tensor<3xf32>
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  call @validate(%n) : (tensor<i32>) -> ()
  %y = call @add_indices(%n, %x) : (tensor<i32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK: func.func private @validate()
// CHECK-NOT: custom_call
func.func private @validate(%n: tensor<i32>) {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %enough = stablehlo.compare GE, %n, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%enough, %n)
      {error_message = "needs at least 2 elements, not {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  return
}

// CHECK: func.func private @add_indices(%arg0: tensor<3xf32>)
// CHECK-NEXT: stablehlo.iota dim = 0 : tensor<3xf32>
func.func private @add_indices(%n: tensor<i32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %shape = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %indices = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %y = stablehlo.add %x, %indices : tensor<?xf32>
  return %y : tensor<?xf32>
}
