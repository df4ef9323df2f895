// RUN: irpad opt --linalg-generalize-named-ops %s | FileCheck %s

// CHECK: arith.extf %in : f16 to f32
// CHECK: arith.truncf %{{.*}} : f32 to bf16
func.func @copy(%from: memref<3xf16>, %to: memref<3xbf16>) {
  linalg.copy ins(%from : memref<3xf16>) outs(%to : memref<3xbf16>)
  return
}
