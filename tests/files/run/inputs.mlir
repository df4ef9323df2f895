// RUN: irpad run %s | FileCheck %s --check-prefix=SEEDED
// RUN: irpad run %s --seed=1 | FileCheck %s --check-prefix=OTHER
// RUN: irpad run %s --input=[1.5,nan] --input=200 --input=[[1,2],[3,4]] | FileCheck %s --check-prefix=GIVEN
// RUN: irpad run %s --input=[1.5,nan] --input=200 --output-dir=%t
// RUN: irpad run %s --input=%t/result0.npy --input=%t/result1.npy | FileCheck %s --check-prefix=READ
// RUN: not irpad run %s --input=1 --input=%t/result0.npy 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: not irpad run %s --input=1 --input=256 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not irpad run %s --input=1 --input=1 --input=1 --input=1 2>&1 | FileCheck %s --check-prefix=EXTRA

// Links depend on these values.
// SEEDED: result0: tensor<4xf32> = [-0.69510305, -0.5975758, 0.77424824,
// OTHER-NOT: -0.69510305

// GIVEN: result0: tensor<2xf32> = [1.5, nan]
// GIVEN-NEXT: result1: ui8 = 200
// GIVEN-NEXT: result2: memref<2x2xi32, strided<[1, 5], offset: 3>> =
// GIVEN-NEXT: [1, 2],
// GIVEN-NEXT: [3, 4]]

// READ: result0: tensor<2xf32> = [1.5, nan]
// READ-NEXT: result1: ui8 = 200

// SHAPE: error: argument 1, of type ui8, has no value: the input has the shape [2]
// RANGE: error: argument 1, of type ui8, has no value: '256' is not a value of i8
// EXTRA: error: @main takes 3 arguments, but there is an input number 4

!columns = memref<2x2xi32, strided<[1, 5], offset: 3>>
func.func @main(%x: tensor<?xf32>, %n: ui8, %m: !columns) -> (tensor<?xf32>, ui8, !columns) {
  return %x, %n, %m : tensor<?xf32>, ui8, !columns
}
