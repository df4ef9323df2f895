// RUN: irpad run %s | FileCheck %s
// RUN: irpad opt %s --mlir-print-op-generic | irpad run | FileCheck %s
// mlir-runner 22 prints the same.

// CHECK: ( ( 5, 6, -1 ), ( -1, -1, -1 ) )
// CHECK-NEXT: ( ( 1, -1 ), ( 2, -1 ), ( -1, -1 ) )
// CHECK-NEXT: ( ( 3, 3 ), ( 6, 6 ), ( -1, -1 ) )
// CHECK-NEXT: ( 6, 5, 4 )
// CHECK-NEXT: ( ( 1, 4, 4 ), ( 6, 5, 4 ) )
// CHECK-NEXT: ( ( 112, 136 ), ( 112, 136 ) )
// CHECK-NEXT: 24
// CHECK-NEXT: ( ( 24, 20, 16 ), ( 30, 25, 20 ), ( 36, 30, 24 ) )
// CHECK-NEXT: ( 4, 6, 5, 5, 6, 4 )
// CHECK-NEXT: ( 4, -1, 6 ), ( -1 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %a = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %buffer = memref.alloc() : memref<2x3xf32>
  vector.transfer_write %a, %buffer[%c0, %c0] : vector<2x3xf32>, memref<2x3xf32>
  %0 = vector.transfer_read %buffer[%c1, %c1], %pad : memref<2x3xf32>, vector<2x3xf32>
  vector.print %0 : vector<2x3xf32>
  %corner = vector.create_mask %c1, %c2 : vector<2x3xi1>
  %1 = vector.transfer_read %buffer[%c0, %c0], %pad, %corner {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x3xf32>, vector<3x2xf32>
  vector.print %1 : vector<3x2xf32>
  %2 = vector.transfer_read %buffer[%c0, %c2], %pad
    {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<2x3xf32>, vector<3x2xf32>
  vector.print %2 : vector<3x2xf32>
  %row = vector.load %buffer[%c1, %c0] : memref<2x3xf32>, vector<3xf32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  vector.compressstore %buffer[%c0, %c1], %ends, %row : memref<2x3xf32>, vector<3xi1>, vector<3xf32>
  %offsets = arith.constant dense<[2, 0, 3]> : vector<3xi32>
  %3 = vector.gather %buffer[%c0, %c0][%offsets], %ends, %row
    : memref<2x3xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.print %3 : vector<3xf32>
  vector.scatter %buffer[%c0, %c0][%offsets], %ends, %row : memref<2x3xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32>
  vector.maskedstore %buffer[%c1, %c0], %ends, %3 : memref<2x3xf32>, vector<3xi1>, vector<3xf32>
  %4 = vector.transfer_read %buffer[%c0, %c0], %pad : memref<2x3xf32>, vector<2x3xf32>
  vector.print %4 : vector<2x3xf32>
  %acc = arith.constant dense<100.0> : vector<2x2xf32>
  %5 = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %2, %acc : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %5 : vector<2x2xf32>
  %6 = vector.mask %ends { vector.reduction <mul>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %6 : f32
  %7 = vector.outerproduct %row, %3 : vector<3xf32>, vector<3xf32>
  vector.print %7 : vector<3x3xf32>
  %8 = vector.interleave %row, %3 : vector<3xf32> -> vector<6xf32>
  vector.print %8 : vector<6xf32>
  %9 = vector.insert %pad, %row[%c1] : f32 into vector<3xf32>
  vector.print %9 : vector<3xf32> punctuation <comma>
  %10 = vector.broadcast %pad : f32 to vector<f32>
  vector.print %10 : vector<f32>
  return
}
