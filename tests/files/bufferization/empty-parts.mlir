// RUN: irpad check %s --one-shot-bufferize | FileCheck %s
// CHECK: No difference
func.func @main(%some: tensor<2xi8>, %none: tensor<0xi8>) -> tensor<2xi8> {
  %all = tensor.concat dim(0) %some, %none : (tensor<2xi8>, tensor<0xi8>) -> tensor<2xi8>
  return %all : tensor<2xi8>
}
