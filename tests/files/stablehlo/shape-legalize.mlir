// RUN: irpad opt %s --shape-legalize-to-stablehlo --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @broadcast
// CHECK: stablehlo.get_dimension_size %arg0, dim = 0
// CHECK: stablehlo.maximum
// CHECK: stablehlo.dynamic_broadcast_in_dim {{.*}} (tensor<?xf32>, tensor<1xi32>)
func.func @broadcast(%x: tensor<?xf32>, %other: tensor<1xindex>) -> tensor<?xf32> {
  %own = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  // expected-warning @+1 {{broadcasts the extents 0 and 1 to 1}}
  %both = shape.broadcast %own, %other : tensor<1xindex>, tensor<1xindex> -> tensor<1xindex>
  %y = stablehlo.dynamic_broadcast_in_dim %x, %both, dims = [0] : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----
// CHECK-LABEL: @known_extents
func.func @known_extents() -> tensor<2xindex> {
  %a = shape.const_shape [3] : tensor<1xindex>
  %b = shape.const_shape [2, 1] : tensor<2xindex>
  %both = shape.broadcast %a, %b : tensor<1xindex>, tensor<2xindex> -> tensor<2xindex>
  return %both : tensor<2xindex>
}

// -----
func.func @from_data(%size: tensor<i64>) -> i64 {
  // expected-error @+1 {{the size depends on data}}
  %n = tensor.extract %size[] : tensor<i64>
  return %n : i64
}
