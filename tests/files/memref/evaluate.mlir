// RUN: irpad run %s --entry=views | FileCheck %s --check-prefix=VIEWS
// RUN: irpad run %s --entry=grows --input=3 | FileCheck %s --check-prefix=GROWS
// RUN: irpad run %s --entry=vectors | FileCheck %s --check-prefix=VECTORS
// RUN: not irpad run %s --entry=faults --input=0 --input=2 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: not irpad run %s --entry=faults --input=0 --input=1 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: not irpad run %s --entry=faults --input=1 --input=0 2>&1 | FileCheck %s --check-prefix=FREED

memref.global "private" @grid : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

// A write through one view shows in the others.
// VIEWS: = [1, 2, 3, 4, 15, 6]
// VIEWS: = [2, 15]
func.func @views() -> (memref<6xi32>, memref<2xi32, strided<[3], offset: 1>>) {
  %one = arith.constant 1 : index
  %ten = arith.constant 10 : i32
  %grid = memref.get_global @grid : memref<2x3xi32>
  %flipped = memref.transpose %grid (a, b) -> (b, a) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %column = memref.subview %flipped[1, 0] [1, 2] [1, 1] : memref<3x2xi32, strided<[1, 3]>> to memref<2xi32, strided<[3], offset: 1>>
  %old = memref.atomic_rmw addi %ten, %column[%one] : (i32, memref<2xi32, strided<[3], offset: 1>>) -> i32
  %flat = memref.collapse_shape %grid [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  return %flat, %column : memref<6xi32>, memref<2xi32, strided<[3], offset: 1>>
}

// GROWS: = [3, unwritten, unwritten]
func.func @grows(%n: index) -> memref<?xindex> {
  %zero = arith.constant 0 : index
  %small = memref.alloc() : memref<1xindex>
  memref.store %n, %small[%zero] : memref<1xindex>
  %large = memref.realloc %small(%n) : memref<1xindex> to memref<?xindex>
  return %large : memref<?xindex>
}

// VECTORS: = [7, 8]
// VECTORS: index = 2
func.func @vectors() -> (vector<2xi8>, index) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %pair = arith.constant dense<[7, 8]> : vector<2xi8>
  %all = memref.alloca() : memref<3xvector<2xi8>>
  memref.store %pair, %all[%two] : memref<3xvector<2xi8>>
  %last = memref.subview %all[2] [1] [1] : memref<3xvector<2xi8>> to memref<1xvector<2xi8>, strided<[1], offset: 2>>
  %read = memref.load %last[%zero] : memref<1xvector<2xi8>, strided<[1], offset: 2>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %last
      : memref<1xvector<2xi8>, strided<[1], offset: 2>> -> memref<vector<2xi8>>, index, index, index
  return %read, %offset : vector<2xi8>, index
}

// OUTSIDE: 'memref.load' has undefined behaviour: the index [2] is out of bounds for the shape [2]
// UNWRITTEN: the element at [1] is read before it is written
// FREED: this uses memory after it was freed
func.func @faults(%frees: i1, %at: index) -> index {
  %zero = arith.constant 0 : index
  %m = memref.alloc() : memref<2xindex>
  memref.store %at, %m[%zero] : memref<2xindex>
  scf.if %frees {
    memref.dealloc %m : memref<2xindex>
  }
  %read = memref.load %m[%at] : memref<2xindex>
  return %read : index
}
