// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    // expected-error @+1 {{dimension}}
    %k = affine.load %m[%j] : memref<8xindex>
  }
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  // expected-error @+1 {{1 subscript}}
  %0 = affine.load %m[0] : memref<8x8xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{step}}
  affine.for %i = 0 to 8 step 0 {
  }
  return
}
