//! title: TOSA: follow a model down to loops
//! flags: --tosa-to-linalg-named --tosa-to-linalg --tosa-to-scf --tosa-to-arith --tosa-to-tensor --canonicalize --linalg-fuse-elementwise-ops --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops --lower-affine --convert-scf-to-cf
//! pad: {"check": true}
//! shows: Rewritten IR: memref.alloc
//! shows: Tensors: memref<1x4xf32
//! shows: Verdict: No difference
// A small classifier: convolution, ReLU, pooling, a dense layer and softmax.
// Step along the timeline. The IR turns into loops over buffers, then into
// branches, and the result stays the same.
func.func @main(%image: tensor<1x6x6x1xf32>, %weights: tensor<1x8x4xf32>) -> tensor<1x4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %bias = "tosa.const"() <{values = dense<[0.1, -0.1]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %edges = "tosa.const"() <{values = dense<[
    [[[0.25], [0.0], [-0.25]], [[0.5], [0.0], [-0.5]], [[0.25], [0.0], [-0.25]]],
    [[[0.25], [0.5], [0.25]], [[0.0], [0.0], [0.0]], [[-0.25], [-0.5], [-0.25]]]
  ]> : tensor<2x3x3x1xf32>}> : () -> tensor<2x3x3x1xf32>
  %row = tosa.const_shape {values = dense<[1, 1, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %classes = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>

  %features = tosa.conv2d %image, %edges, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x6x6x1xf32>, tensor<2x3x3x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %active = tosa.clamp %features {min_val = 0.0 : f32, max_val = 6.0 : f32}
      : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %pooled = tosa.max_pool2d %active
      {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  %flat = tosa.reshape %pooled, %row : (tensor<1x2x2x2xf32>, !tosa.shape<3>) -> tensor<1x1x8xf32>
  %dense = tosa.matmul %flat, %weights, %zero, %zero
      : (tensor<1x1x8xf32>, tensor<1x8x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x4xf32>
  %logits = tosa.reshape %dense, %classes : (tensor<1x1x4xf32>, !tosa.shape<2>) -> tensor<1x4xf32>

  %raised = tosa.exp %logits : (tensor<1x4xf32>) -> tensor<1x4xf32>
  %sum = tosa.reduce_sum %raised {axis = 1 : i32} : (tensor<1x4xf32>) -> tensor<1x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<1x1xf32>) -> tensor<1x1xf32>
  %odds = tosa.mul %raised, %scale, %shift : (tensor<1x4xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<1x4xf32>
  return %odds : tensor<1x4xf32>
}
