// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<5xi8>) {
  // expected-error @+1 {{reshapes between 5 elements of shape [5] and the 1 element of rank 0}}
  %0 = tensor.collapse_shape %t [] : tensor<5xi8> into tensor<i8>
  return
}

// -----

func.func @f(%t: tensor<2x3x4xi8>) {
  // expected-error @+1 {{has the collapsed shape [2, 11], but the groups of [2, 3, 4] give [2, 12]}}
  %0 = tensor.collapse_shape %t [[0], [1, 2]] : tensor<2x3x4xi8> into tensor<2x11xi8>
  return
}

// -----

func.func @f(%t: tensor<7xi8>) {
  // expected-error @+1 {{reaches index 7 in dimension 0, whose extent is 7}}
  %0 = tensor.extract_slice %t[1] [3] [3] : tensor<7xi8> to tensor<3xi8>
  return
}

// -----

func.func @f(%a: tensor<2x3xi8>, %b: tensor<2x4xi8>) {
  // expected-error @+1 {{has inputs with the extents 3 and 4 in dimension 1}}
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x3xi8>, tensor<2x4xi8>) -> tensor<4x3xi8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has 0 operands for 1 dynamic extent}}
  %0 = tensor.empty() : tensor<?xi8>
  return
}
