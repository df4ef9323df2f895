// RUN: irpad opt %s --mlir-print-op-generic | irpad opt - | FileCheck %s --check-prefix=SYNTAX
// RUN: irpad run %s | FileCheck %s --check-prefix=VALUES
// RUN: irpad opt %s --canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: irpad opt %s --shape-to-shape-lowering | FileCheck %s --check-prefix=REDUCE
// RUN: irpad opt %s --convert-shape-constraints | FileCheck %s --check-prefix=ASSERT
// RUN: irpad opt %s --remove-shape-constraints | FileCheck %s --check-prefix=REMOVE
// RUN: irpad opt %s --remove-shape-constraints --shape-to-shape-lowering --convert-shape-to-std | FileCheck %s --check-prefix=STD
// RUN: irpad check %s --shape-to-shape-lowering --convert-shape-to-std

// SYNTAX: shape.const_shape [3, 4, 1] : tensor<3xindex>
// SYNTAX: shape.assuming %{{.*}} -> (tensor<?xindex>) {
// VALUES: [3, 4, 5]
// VALUES: index = 60
// FOLD: shape.broadcast {{.*}} -> tensor<3xindex>
// REDUCE: shape.reduce
// REDUCE: shape.mul
// ASSERT: shape.is_broadcastable
// ASSERT-NEXT: cf.assert
// REMOVE: shape.const_witness true
// REMOVE-NOT: cstr_
// STD-NOT: shape.shape_of
// STD: tensor.generate
// STD: scf.for
func.func @main(%t: tensor<?x5xf32>) -> (tensor<?xindex>, index) {
  %own = shape.shape_of %t : tensor<?x5xf32> -> tensor<2xindex>
  %batch = shape.const_shape [3, 4, 1] : tensor<3xindex>
  %fits = shape.cstr_broadcastable %own, %batch : tensor<2xindex>, tensor<3xindex>
  %both = shape.assuming %fits -> (tensor<?xindex>) {
    %0 = shape.broadcast %own, %batch : tensor<2xindex>, tensor<3xindex> -> tensor<?xindex>
    shape.assuming_yield %0 : tensor<?xindex>
  }
  %count = shape.num_elements %both : tensor<?xindex> -> index
  return %both, %count : tensor<?xindex>, index
}
