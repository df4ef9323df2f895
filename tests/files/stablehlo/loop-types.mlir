// RUN: irpad opt %s | FileCheck %s

// The short form could not say that the result is dynamic.
// CHECK: "stablehlo.while"(%arg0)
// CHECK: (tensor<2xi8>) -> tensor<?xi8>
func.func @widens(%start: tensor<2xi8>, %go: tensor<i1>) -> tensor<?xi8> {
  %end = "stablehlo.while"(%start) ({
  ^test(%x: tensor<?xi8>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^step(%x: tensor<?xi8>):
    stablehlo.return %x : tensor<?xi8>
  }) : (tensor<2xi8>) -> tensor<?xi8>
  return %end : tensor<?xi8>
}
