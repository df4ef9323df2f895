// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<3x5xi8>) {
  // expected-error @+1 {{takes 3 from offset 3 in dimension 1, whose extent is 5}}
  %0 = vector.extract_strided_slice %v {offsets = [0, 3], sizes = [1, 3], strides = [1, 1]} : vector<3x5xi8> to vector<1x3xi8>
  return
}

// -----
func.func @f(%v: vector<3x5xi8>, %row: vector<4xi8>) {
  // expected-warning @+1 {{needs the new part to be vector<5xi8>, not vector<4xi8>}}
  %0 = vector.insert %row, %v[1] : vector<4xi8> into vector<3x5xi8>
  return
}

// -----
func.func @f(%a: vector<3xf16>, %b: vector<5xf16>, %acc: f16) {
  // expected-error @+1 {{gives d0 the extent 3, but in operand 1 it has 5}}
  %0 = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]
  } %a, %b, %acc : vector<3xf16>, vector<5xf16> into f16
  return
}

// -----
func.func @f(%v: vector<3xf16>, %buffer: memref<9xf16>, %i: index) {
  // expected-error @+1 {{needs result 0 of its map to be a dimension}}
  vector.transfer_write %v, %buffer[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<3xf16>, memref<9xf16>
  return
}

// -----
func.func @f(%v: vector<3xf16>, %mask: vector<[3]xi1>) {
  // expected-error @+1 {{needs its mask to be vector<3xi1>, not vector<[3]xi1>}}
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<3xf16> into f16 } : vector<[3]xi1> -> f16
  return
}
