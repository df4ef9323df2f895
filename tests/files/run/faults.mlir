// RUN: not irpad run %s --entry=outer --input=0 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: not irpad run %s --entry=forever 2>&1 | FileCheck %s --check-prefix=DEPTH
// RUN: not irpad run %s --entry=forever --max-steps=1000 2>&1 | FileCheck %s --check-prefix=STEPS
// RUN: not irpad run %s --entry=shapes --input=[1,2] --input=[1,2,3] 2>&1 | FileCheck %s --check-prefix=SHAPES
// RUN: not irpad run %s --entry=library 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: irpad run %s --entry=shifts --output-dir=%t 2>&1 | FileCheck %s --check-prefix=POISON

func.func @inner(%x: i32) -> i32 {
  %seven = arith.constant 7 : i32
  // DIVIDE: faults.mlir:[[@LINE+1]]:{{[0-9]+}}: error: 'arith.divsi' has undefined behaviour: division by zero, with the operands 7 and 0
  %0 = arith.divsi %seven, %x : i32
  return %0 : i32
}

func.func @outer(%x: i32) -> i32 {
  // DIVIDE: faults.mlir:[[@LINE+1]]:{{[0-9]+}}: note: called from here
  %0 = call @inner(%x) : (i32) -> i32
  return %0 : i32
}

// DEPTH: error: stopped at 'func.call': calls are nested deeper than the limit of 100000
// DEPTH: note: called from here, 100000 times over
// STEPS: the run needs more than its limit of 1000 steps
func.func @forever() {
  call @forever() : () -> ()
  return
}

func.func @shapes(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  // SHAPES: faults.mlir:[[@LINE+1]]:{{[0-9]+}}: error: cannot evaluate 'arith.addf': the operands have the different shapes [2] and [3]
  %0 = arith.addf %a, %b : tensor<?xf32>
  %1 = arith.mulf %0, %0 : tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func private @elsewhere()

// LIBRARY: error: cannot evaluate 'func.call': the function @elsewhere has no body
func.func @library() {
  call @elsewhere() : () -> ()
  return
}

// POISON: warning: result 0 has 1 poison element, written as zero
func.func @shifts() -> tensor<2xi8> {
  %amounts = arith.constant dense<[1, 9]> : tensor<2xi8>
  %0 = arith.shli %amounts, %amounts : tensor<2xi8>
  return %0 : tensor<2xi8>
}
