// RUN: irpad opt %s --stablehlo-legalize-composite-to-call=except=demo.kept | FileCheck %s --check-prefix=CALL
// RUN: irpad opt %s --stablehlo-legalize-deprecated-ops | FileCheck %s --check-prefix=CURRENT
// RUN: irpad opt %s --stablehlo-convert-to-signless | FileCheck %s --check-prefix=SIGNLESS
// RUN: irpad opt %s --chlo-legalize-to-stablehlo | FileCheck %s --check-prefix=CHLO

// SIGNLESS: @main(%arg0: tensor<2xi8>) -> tensor<3x2xi8>
func.func @main(%x: tensor<2xui8>) -> tensor<3x2xui8> {
  // CALL: call @ratio(%arg0)
  %0 = stablehlo.composite "demo.called" %x {decomposition = @ratio} : (tensor<2xui8>) -> tensor<2xui8>
  // CALL-NEXT: stablehlo.composite "demo.kept"
  %1 = stablehlo.composite "demo.kept" %0 {decomposition = @ratio} : (tensor<2xui8>) -> tensor<2xui8>
  // CURRENT: stablehlo.broadcast_in_dim %1, dims = [1]
  %2 = stablehlo.broadcast %1, sizes = [3] : (tensor<2xui8>) -> tensor<3x2xui8>
  // CHLO: %[[WIDE:.*]] = stablehlo.broadcast_in_dim %arg0, dims = [1]
  // CHLO-NEXT: stablehlo.add %2, %[[WIDE]]
  %3 = chlo.broadcast_add %2, %x : (tensor<3x2xui8>, tensor<2xui8>) -> tensor<3x2xui8>
  return %3 : tensor<3x2xui8>
}

func.func private @ratio(%x: tensor<2xui8>) -> tensor<2xui8> {
  // SIGNLESS: stablehlo.add %arg0, %arg0 : tensor<2xi8>
  %0 = stablehlo.add %x, %x : tensor<2xui8>
  // SIGNLESS: stablehlo.divide {{.*}} : tensor<2xui8>
  %1 = stablehlo.divide %0, %x : tensor<2xui8>
  return %1 : tensor<2xui8>
}
