// RUN: irpad run %s --entry=scans | FileCheck %s --check-prefix=SCANS
// RUN: irpad run %s --entry=masked_product | FileCheck %s --check-prefix=MASKED
// RUN: irpad run %s --entry=outside --input=2 | FileCheck %s --check-prefix=POISON
// RUN: not irpad run %s --entry=overrun 2>&1 | FileCheck %s --check-prefix=OVERRUN
// RUN: irpad opt %s --canonicalize 2>&1 | FileCheck %s --check-prefix=REMARK

// REMARK: remark: canonicalize left the vector ops that are in use alone
// REMARK-NOT: remark

func.func @scans() {
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %start = arith.constant dense<10> : vector<2xi32>
  %0:2 = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  // SCANS: ( ( 10, 11, 13 ), ( 10, 14, 19 ) )
  vector.print %0#0 : vector<2x3xi32>
  %1 = vector.multi_reduction <maxsi>, %0#0, %start [1] : vector<2x3xi32> to vector<2xi32>
  // SCANS-NEXT: ( 13, 19 )
  vector.print %1 : vector<2xi32>
  %2 = vector.step : vector<[4]xindex>
  %3 = vector.scalable.extract %2[2] : vector<2xindex> from vector<[4]xindex>
  // SCANS-NEXT: ( 2, 3 )
  vector.print %3 : vector<2xindex>
  return
}

func.func @masked_product() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %v = arith.constant dense<[100, -1, 7]> : vector<3xi8>
  %acc = arith.constant dense<1> : vector<2xi32>
  %mask = vector.constant_mask [2, 2] : vector<2x2xi1>
  %wide = arith.constant dense<false> : vector<2x3xi1>
  %first_two = vector.insert_strided_slice %mask, %wide {offsets = [0, 0], strides = [1, 1]} : vector<2x2xi1> into vector<2x3xi1>
  %0 = vector.mask %first_two {
    vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]
    } %m, %v, %acc : vector<2x3xi8>, vector<3xi8> into vector<2xi32>
  } : vector<2x3xi1> -> vector<2xi32>
  // MASKED: ( 99, 396 )
  vector.print %0 : vector<2xi32>
  return
}

// POISON: poison
func.func @outside(%at: index) -> i32 {
  %v = arith.constant dense<[1, 2]> : vector<2xi32>
  %0 = vector.extract %v[%at] : i32 from vector<2xi32>
  return %0 : i32
}

func.func @overrun(%buffer: memref<5xf32>) -> vector<4xf32> {
  %c2 = arith.constant 2 : index
  // OVERRUN: edges.mlir:[[@LINE+1]]:{{.*}}'vector.load'
  %0 = vector.load %buffer[%c2] : memref<5xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}
