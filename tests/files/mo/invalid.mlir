// RUN: irpad opt %s --split-input-file --verify-diagnostics

mo.graph @g(%x: !mo.tensor<[2], f32>) {
  // expected-error @+1 {{absent}}
  %y = mo.custom @absent(%x) : (!mo.tensor<[2], f32>) -> !mo.tensor<[2], f32>
  mo.output
}

// -----
// expected-note @+1 {{the kernel is here}}
func.func private @kernel(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}
mo.graph @g(%x: !mo.tensor<[2], f32>) {
  // expected-error @+1 {{but its kernel takes (tensor<3xf32>)}}
  %y = mo.custom @kernel(%x) : (!mo.tensor<[2], f32>) -> !mo.tensor<[3], f32>
  mo.output
}

// -----
mo.graph @g(%x: !mo.tensor<[2], f32>) {
  // expected-error @+1 {{but declares !mo.tensor<[5], f32>}}
  %y = rmo.concat(%x, %x) {axis = 0} : (!mo.tensor<[2], f32>, !mo.tensor<[2], f32>) -> !mo.tensor<[5], f32>
  mo.output
}

// -----
mo.graph @g(%x: !mo.tensor<[2], f32, cpu:0>, %y: !mo.tensor<[2], f32, gpu:1>) {
  // expected-error @+1 {{needs one device}}
  %z = rmo.mul(%x, %y) : (!mo.tensor<[2], f32, cpu:0>, !mo.tensor<[2], f32, gpu:1>) -> !mo.tensor<[2], f32>
  mo.output
}

// -----
mo.graph @g(%x: !mo.tensor<[2, 3], f32>) {
  // expected-error @+1 {{cannot multiply the shapes}}
  %y = rmo.matmul(%x, %x) : (!mo.tensor<[2, 3], f32>, !mo.tensor<[2, 3], f32>) -> !mo.tensor<[2, 3], f32>
  mo.output
}

// -----
mo.graph @g(%x: !mo.tensor<[2], f32>) -> !mo.tensor<[3], f32> {
  // expected-error @+1 {{but its graph returns}}
  mo.output %x : !mo.tensor<[2], f32>
}
