// RUN: irpad run %s --entry=alike --input='[[-1, 0, 1]]' | FileCheck %s --check-prefix=ALIKE
// RUN: irpad run %s --entry=alike --input='[[-1, 0, 1]]' --convert-mo-to-stablehlo --inline --cse | FileCheck %s --check-prefix=ALIKE
// RUN: irpad run %s --entry=unlike --input='[[-1, 0, 1]]' | FileCheck %s --check-prefix=UNLIKE
// RUN: irpad run %s --entry=unlike --input='[[-1, 0, 1]]' --convert-mo-to-stablehlo --inline --cse | FileCheck %s --check-prefix=UNLIKE
// RUN: irpad opt %s --convert-mo-to-stablehlo --inline --cse | FileCheck %s --check-prefix=LOWERED

!row = !mo.tensor<[1, 3], f32>
!rows = !mo.tensor<[2, 3], f32>

// ALIKE-COUNT-6: -2.0, 0.0, 2.0
mo.graph @alike(%x: !row) -> (!rows, !rows, !rows) {
  %a = mo.custom @double(%x) : (!row) -> !row
  %b = mo.custom @double_again(%x) : (!row) -> !row
  %aa = rmo.concat(%a, %a) {axis = 0} : (!row, !row) -> !rows
  %bb = rmo.concat(%b, %b) {axis = 0} : (!row, !row) -> !rows
  %ab = rmo.concat(%a, %b) {axis = 0} : (!row, !row) -> !rows
  mo.output %aa, %bb, %ab : !rows, !rows, !rows
}

// UNLIKE-COUNT-2: -2.0, 0.0, 2.0
// UNLIKE-COUNT-2: 1.0, 0.0, 1.0
// UNLIKE: -2.0, 0.0, 2.0
// UNLIKE: 1.0, 0.0, 1.0
// LOWERED-LABEL: func.func @unlike
// LOWERED-NEXT: %[[A:.*]] = stablehlo.add %arg0, %arg0
// LOWERED-NEXT: %[[B:.*]] = stablehlo.abs %arg0
// LOWERED-NEXT: stablehlo.concatenate %[[A]], %[[A]], dim = 0
// LOWERED-NEXT: stablehlo.concatenate %[[B]], %[[B]], dim = 0
// LOWERED-NEXT: stablehlo.concatenate %[[A]], %[[B]], dim = 0
mo.graph @unlike(%x: !row) -> (!rows, !rows, !rows) {
  %a = mo.custom @double(%x) : (!row) -> !row
  %same = mo.custom @double(%x) : (!row) -> !row
  %b = mo.custom @magnitude(%x) : (!row) -> !row
  %aa = rmo.concat(%a, %same) {axis = 0} : (!row, !row) -> !rows
  %bb = rmo.concat(%b, %b) {axis = -2} : (!row, !row) -> !rows
  %ab = rmo.concat(%a, %b) {axis = 0} : (!row, !row) -> !rows
  mo.output %aa, %bb, %ab : !rows, !rows, !rows
}

func.func private @double(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %y = stablehlo.add %x, %x : tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

func.func private @double_again(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = arith.addf %x, %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

mo.graph private @magnitude(%x: !row) -> !row {
  %y = rmo.abs(%x) : (!row) -> !row
  mo.output %y : !row
}
