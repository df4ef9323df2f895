// RUN: irpad opt --canonicalize=region-simplify=aggressive --cse --sccp %s | FileCheck %s

// The continue block stays, though the body always leaves.
// CHECK-LABEL: @once
// CHECK: spirv.ReturnValue
// CHECK: spirv.Branch ^bb1
// CHECK: spirv.mlir.merge
func.func @once(%go: i1, %x: f32) -> f32 {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %go, ^leave, ^end
  ^leave:
    spirv.ReturnValue %x : f32
  ^again:
    spirv.Branch ^head
  ^end:
    spirv.mlir.merge
  }
  return %x : f32
}

// CHECK-LABEL: @wrapped
// CHECK: wraps "spirv.IMul"
func.func @wrapped() -> i32 {
  %six = spirv.Constant 6 : i32
  %square = spirv.SpecConstantOperation wraps "spirv.IMul"(%six, %six) : (i32, i32) -> i32
  return %square : i32
}
