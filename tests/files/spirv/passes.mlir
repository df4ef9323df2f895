// RUN: irpad opt %s --canonicalize | FileCheck %s
// RUN: irpad opt %s --inline | FileCheck %s --check-prefix=INLINE

// CHECK-LABEL: @carry
// CHECK: spirv.CompositeConstruct %arg0, %cst0_i8
spirv.func @carry(%x: i8) -> !spirv.struct<(i8, i8)> "None" {
  %zero = spirv.Constant 0 : i8
  %0 = spirv.IAddCarry %x, %zero : !spirv.struct<(i8, i8)>
  spirv.ReturnValue %0 : !spirv.struct<(i8, i8)>
}

// CHECK-LABEL: @undefined_stays
// CHECK: spirv.SMod
spirv.func @undefined_stays() -> i8 "None" {
  %least = spirv.Constant -128 : i8
  %minus = spirv.Constant -1 : i8
  %0 = spirv.SMod %least, %minus : i8
  spirv.ReturnValue %0 : i8
}

// A later insert changes the row, so the earlier one does not give it.
// CHECK-LABEL: @overwritten_row
// CHECK: spirv.CompositeExtract
!rows = !spirv.array<2 x vector<2xf32>>
spirv.func @overwritten_row(%all: !rows, %row: vector<2xf32>, %x: f32) -> vector<2xf32> "None" {
  %0 = spirv.CompositeInsert %row, %all[1 : i32] : vector<2xf32> into !rows
  %1 = spirv.CompositeInsert %x, %0[1 : i32, 0 : i32] : f32 into !rows
  %2 = spirv.CompositeExtract %1[1 : i32] : !rows
  spirv.ReturnValue %2 : vector<2xf32>
}

// CHECK-LABEL: @store_either
// CHECK-NEXT: spirv.Select %arg0, %arg1, %arg2
// CHECK-NEXT: spirv.Store
spirv.func @store_either(%c: i1, %a: f32, %b: f32, %p: !spirv.ptr<f32, Output>) "None" {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^yes, ^no
  ^yes:
    spirv.Store "Output" %p, %a : f32
    spirv.Branch ^end
  ^no:
    spirv.Store "Output" %p, %b : f32
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge
  }
  spirv.Return
}

spirv.func @leaves_early(%c: i1) "None" {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^leave, ^end
  ^leave:
    spirv.Return
  ^end:
    spirv.mlir.merge
  }
  spirv.Return
}

// INLINE-LABEL: @caller
// INLINE: spirv.FunctionCall @leaves_early
// INLINE-NEXT: spirv.SMod
spirv.func @caller(%c: i1) -> i8 "None" {
  spirv.FunctionCall @leaves_early(%c) : (i1) -> ()
  %0 = spirv.FunctionCall @undefined_stays() : () -> i8
  spirv.ReturnValue %0 : i8
}
