// RUN: irpad run %s --input=1 | FileCheck %s --check-prefix=RUNS
// RUN: irpad check %s --affine-loop-tile='tile-size=4 separate' --affine-loop-unroll=unroll-factor=3 --lower-affine \
// RUN:   | FileCheck %s --check-prefix=SAME
// RUN: irpad opt %s --affine-loop-tile=tile-sizes=2,4 | FileCheck %s --check-prefix=TILE
// RUN: irpad opt %s --affine-loop-unroll=unroll-factor=3 | FileCheck %s --check-prefix=UNROLL
// RUN: irpad opt %s --lower-affine | FileCheck %s --check-prefix=LOWER

// RUNS: result0: index = 6
// SAME: No difference

// TILE: affine.for %[[I:.*]] = 0 to 6 step 2
// TILE-NEXT: affine.for %[[J:.*]] = 0 to 7 step 4
// TILE-NEXT: affine.for %{{.*}} = #map(%[[I]]) to #map1(%[[I]])
// TILE-NEXT: affine.for %{{.*}} = #map(%[[J]]) to min #map2(%[[J]])

// UNROLL: affine.for %{{.*}} = 0 to 6 step 3
// UNROLL-COUNT-3: affine.store
// UNROLL-NEXT: }
// UNROLL: affine.store

// LOWER-NOT: affine.
// LOWER: scf.for
// LOWER: memref.load
// LOWER-NOT: affine.
func.func @main(%m: memref<6x7xi32>) -> index {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 7 {
      %x = affine.load %m[%i, 6 - %j] : memref<6x7xi32>
      %y = arith.addi %x, %x : i32
      affine.store %y, %m[%i, 6 - %j] : memref<6x7xi32>
    }
  }
  // The last copy of an unrolled body yields its own counter.
  %last = affine.for %i = 0 to 7 iter_args(%previous = %zero) -> index {
    %x = affine.load %m[0, %i] : memref<6x7xi32>
    affine.yield %i : index
  }
  return %last : index
}
