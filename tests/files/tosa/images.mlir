// Windows, samples and products, before and after lowering.
// RUN: irpad run --all %s | FileCheck %s
// RUN: irpad run --all %s --tosa-optional-decompositions --tosa-to-scf --tosa-to-linalg-named --tosa-to-linalg --tosa-to-tensor --tosa-to-arith=include-apply-rescale | FileCheck %s
// RUN: irpad run --all %s --tosa-optional-decompositions --tosa-to-scf --tosa-to-linalg-named --tosa-to-linalg --tosa-to-arith="include-apply-rescale use-32-bit" | FileCheck %s

// CHECK: @conv result0: tensor<3xi32> = [100, 102, 111]
func.func @conv() -> tensor<3xi32> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v1 = "tosa.const"() {values = dense<[[[[3], [4]]]]> : tensor<1x1x2x1xi8>} : () -> tensor<1x1x2x1xi8>
  %v2 = "tosa.const"() {values = dense<100> : tensor<1xi32>} : () -> tensor<1xi32>
  %v3 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %v4 = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = i32, dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>} : (tensor<1x1x3x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x1xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x3x1xi32>, !tosa.shape<1>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK: @depthwise result0: tensor<4xi32> = [3, 48, 8, 44]
func.func @depthwise() -> tensor<4xi32> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v1 = "tosa.const"() {values = dense<[[[[1, 0]], [[1, -1]]]]> : tensor<1x2x1x2xi8>} : () -> tensor<1x2x1x2xi8>
  %v2 = "tosa.const"() {values = dense<[0, 50]> : tensor<2xi32>} : () -> tensor<2xi32>
  %v3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %v4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.depthwise_conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = i32, dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x3x1xi8>, tensor<1x2x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x2xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x2x2xi32>, !tosa.shape<1>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK: @transposed result0: tensor<7xi32> = [1, 10, 22, 20, 46, 60, 120]
func.func @transposed() -> tensor<7xi32> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v1 = "tosa.const"() {values = dense<[[[[1], [10], [20]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v2 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %v3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %v4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.transpose_conv2d %v0, %v1, %v2, %v3, %v4 {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x1x3x1xi8>, tensor<1x1x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x7x1xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x7x1xi32>, !tosa.shape<1>) -> tensor<7xi32>
  return %0 : tensor<7xi32>
}

// CHECK: @average result0: tensor<3xi8> = [11, 12, 14]
func.func @average() -> tensor<3xi8> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %v2 = "tosa.const"() {values = dense<10> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.avg_pool2d %v0, %v1, %v2 {acc_type = i32, kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x1xi8>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x3x1xi8>, !tosa.shape<1>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK: @greatest result0: tensor<3xi8> = [2, 6, 6]
func.func @greatest() -> tensor<3xi8> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %r = tosa.max_pool2d %v0 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x1x3x1xi8>) -> tensor<1x1x3x1xi8>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x3x1xi8>, !tosa.shape<1>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK: @bilinear result0: tensor<6xi32> = [2, 2, 3, 4, 8, 12]
func.func @bilinear() -> tensor<6xi32> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v1 = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %v2 = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %v3 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %v0, %v1, %v2, %v3 {mode = BILINEAR} : (tensor<1x1x3x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x6x1xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x6x1xi32>, !tosa.shape<1>) -> tensor<6xi32>
  return %0 : tensor<6xi32>
}

// CHECK: @nearest result0: tensor<5xi8> = [1, 2, 2, 6, 6]
func.func @nearest() -> tensor<5xi8> {
  %v0 = "tosa.const"() {values = dense<[[[[1], [2], [6]]]]> : tensor<1x1x3x1xi8>} : () -> tensor<1x1x3x1xi8>
  %v1 = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %v2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %v3 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %v0, %v1, %v2, %v3 {mode = NEAREST_NEIGHBOR} : (tensor<1x1x3x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x5x1xi8>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x5x1xi8>, !tosa.shape<1>) -> tensor<5xi8>
  return %0 : tensor<5xi8>
}

// CHECK: @matmul result0: tensor<2xi32> = [10, 13]
func.func @matmul() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<[[[2, 3]]]> : tensor<1x1x2xi8>} : () -> tensor<1x1x2xi8>
  %v1 = "tosa.const"() {values = dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi8>} : () -> tensor<1x2x2xi8>
  %v2 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %v3 = "tosa.const"() {values = dense<-1> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.matmul %v0, %v1, %v2, %v3 : (tensor<1x1x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x1x2xi32>, !tosa.shape<1>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK: @gather result0: tensor<2xi32> = [7, 5]
func.func @gather() -> tensor<2xi32> {
  %v0 = "tosa.const"() {values = dense<[[[5], [6], [7]]]> : tensor<1x3x1xi32>} : () -> tensor<1x3x1xi32>
  %v1 = "tosa.const"() {values = dense<[[2, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %r = tosa.gather %v0, %v1 : (tensor<1x3x1xi32>, tensor<1x2xi32>) -> tensor<1x2x1xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x2x1xi32>, !tosa.shape<1>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK: @scatter result0: tensor<3xi32> = [2, 6, 1]
func.func @scatter() -> tensor<3xi32> {
  %v0 = "tosa.const"() {values = dense<[[[5], [6], [7]]]> : tensor<1x3x1xi32>} : () -> tensor<1x3x1xi32>
  %v1 = "tosa.const"() {values = dense<[[2, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %v2 = "tosa.const"() {values = dense<[[[1], [2]]]> : tensor<1x2x1xi32>} : () -> tensor<1x2x1xi32>
  %r = tosa.scatter %v0, %v1, %v2 : (tensor<1x3x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x3x1xi32>
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %r, %flat : (tensor<1x3x1xi32>, !tosa.shape<1>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
