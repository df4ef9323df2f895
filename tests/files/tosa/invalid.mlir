// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @broadcast(%v0: tensor<2x3xf32>, %v1: tensor<2x5xf32>) -> tensor<2x5xf32> {
  // expected-error @+1 {{cannot broadcast the extents 3 and 5 of axis 1}}
  %r = tosa.add %v0, %v1 : (tensor<2x3xf32>, tensor<2x5xf32>) -> tensor<2x5xf32>
  return %r : tensor<2x5xf32>
}

// -----

func.func @ranks(%v0: tensor<2x3xf32>, %v1: tensor<3xf32>) -> tensor<2x3xf32> {
  // expected-error @+1 {{operands of one rank, not 2 and 1}}
  %r = tosa.sub %v0, %v1 : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----

func.func @empty(%v0: tensor<0xf32>) -> tensor<0xf32> {
  // expected-error @+1 {{non-empty}}
  %r = tosa.abs %v0 : (tensor<0xf32>) -> tensor<0xf32>
  return %r : tensor<0xf32>
}

// -----

func.func @bounds(%v0: tensor<2xi8>) -> tensor<2xi8> {
  // expected-error @+1 {{min_val <= max_val}}
  %r = tosa.clamp %v0 {min_val = 5 : i8, max_val = -5 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

func.func @float_shift(%v0: tensor<2xf32>, %v1: tensor<2xf32>) -> tensor<2xf32> {
  %v2 = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-error @+1 {{has the shift 3}}
  %r = tosa.mul %v0, %v1, %v2 : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @zero_point(%v0: tensor<2xi16>) -> tensor<2xi16> {
  %v1 = "tosa.const"() {values = dense<4> : tensor<1xi16>} : () -> tensor<1xi16>
  %v2 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  // expected-error @+1 {{'input_zp' to be 0}}
  %r = tosa.negate %v0, %v1, %v2 : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
  return %r : tensor<2xi16>
}

// -----

func.func @axis(%v0: tensor<2x3xf32>) -> tensor<2x1xf32> {
  // expected-error @+1 {{the axis 2, but a tensor of rank 2}}
  %r = tosa.reduce_sum %v0 {axis = 2 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return %r : tensor<2x1xf32>
}

// -----

func.func @padding(%v0: tensor<2x3x4xf32>, %v2: tensor<1xf32>) -> tensor<4x3x4xf32> {
  %v1 = tosa.const_shape {values = dense<[1, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  // expected-error @+1 {{has 2 rows of padding, but needs 3}}
  %r = tosa.pad %v0, %v1, %v2 : (tensor<2x3x4xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<4x3x4xf32>
  return %r : tensor<4x3x4xf32>
}

// -----

func.func @elements(%v0: tensor<2x3xf32>) -> tensor<?xf32> {
  %v1 = tosa.const_shape {values = dense<[7]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @+1 {{cannot arrange 6 elements}}
  %r = tosa.reshape %v0, %v1 : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

func.func @permutation(%v0: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-error @+1 {{each of 2 axes once}}
  %r = tosa.transpose %v0 {perms = array<i32: 1, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----

func.func @joined(%v0: tensor<2x3xf32>, %v1: tensor<1x3xf32>) -> tensor<4x3xf32> {
  // expected-error @+1 {{it has the shape [3, 3]}}
  %r = tosa.concat %v0, %v1 {axis = 0 : i32} : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// -----

func.func @stride(%v0: tensor<1x6x4x1xf32>, %v1: tensor<1x3x1x1xf32>, %v2: tensor<1xf32>) -> tensor<1x2x4x1xf32> {
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v4 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-error @+1 {{by 3 along axis 1, which is not a multiple of the stride, 2}}
  %r = tosa.conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x6x4x1xf32>, tensor<1x3x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4x1xf32>
  return %r : tensor<1x2x4x1xf32>
}

// -----

func.func @overflow(%v0: tensor<4611686018427387904xi8>) -> tensor<?xi8> {
  %v1 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @+1 {{does not fit 64 bits}}
  %r = tosa.tile %v0, %v1 : (tensor<4611686018427387904xi8>, !tosa.shape<1>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

func.func @multipliers(%v0: tensor<2xi8>, %v1: tensor<1xi16>, %v2: tensor<1xi8>, %v3: tensor<1xi8>, %v4: tensor<1xi8>) -> tensor<2xi8> {
  // expected-error @+1 {{multipliers of i32, not i16}}
  %r = tosa.rescale %v0, %v1, %v2, %v3, %v4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

func.func @blocks(%v0: tensor<40xf4E2M1FN>, %v1: tensor<1xf8E8M0FNU>) -> tensor<40xf32> {
  // expected-error @+1 {{whole blocks of 32}}
  %r = tosa.cast_from_block_scaled %v0, %v1 {block_size = BLOCK_SIZE_32} : (tensor<40xf4E2M1FN>, tensor<1xf8E8M0FNU>) -> tensor<40xf32>
  return %r : tensor<40xf32>
}

// -----

func.func @inner_extents(%v0: tensor<1x2x3xf32>, %v1: tensor<1x4x5xf32>) -> tensor<1x2x5xf32> {
  %v2 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %v3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-warning @+1 {{the extent 3, like axis 2 of its 'a', not 4}}
  %r = tosa.matmul %v0, %v1, %v2, %v3 : (tensor<1x2x3xf32>, tensor<1x4x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x5xf32>
  return %r : tensor<1x2x5xf32>
}

// -----

func.func @past_the_end(%v0: tensor<4xf32>) -> tensor<2xf32> {
  %v1 = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %v2 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-warning @+1 {{cannot take 2 elements from position 3}}
  %r = tosa.slice %v0, %v1, %v2 : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
