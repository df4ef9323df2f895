// RUN: irpad opt %s --split-input-file --verify-diagnostics

// Both faults are reported.
spirv.func @f(%c: i1) "None" {
  // expected-error @+1 {{outside its last block}}
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^early, ^late
  ^early:
    spirv.mlir.merge
  ^late:
    // expected-error @+1 {{is not a terminator}}
    %0 = spirv.LogicalNot %c : i1
  }
  spirv.Return
}

// -----
spirv.func @f() "None" {
  // expected-error @+1 {{needs at least 4 blocks, but has 2}}
  spirv.mlir.loop {
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----
// expected-error @+1 {{'Funtion' is not a case of #spirv.storage_class}}
func.func private @f(!spirv.ptr<f32, Funtion>)

// -----
func.func @f(%m: !spirv.matrix<2 x vector<4xf32>>, %v: vector<3xf32>) {
  // expected-error @+1 {{has 2 columns on the left, but 3 rows on the right}}
  %0 = spirv.MatrixTimesVector %m, %v : !spirv.matrix<2 x vector<4xf32>>, vector<3xf32> -> vector<4xf32>
  return
}

// -----
func.func @f(%p: !spirv.ptr<!spirv.struct<(i8, f32)>, Private>, %i: i32) {
  // expected-error @+1 {{needs a spirv.Constant to index into}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(i8, f32)>, Private>, i32 -> !spirv.ptr<i8, Private>
  return
}
