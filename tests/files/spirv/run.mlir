// RUN: irpad run %s --entry=root --input=50 | FileCheck %s --check-prefix=ROOT
// RUN: irpad run %s --entry=memory | FileCheck %s --check-prefix=MEMORY
// RUN: irpad run %s --entry=numbers | FileCheck %s
// RUN: not irpad run %s --entry=uninitialized 2>&1 | FileCheck %s --check-prefix=UNWRITTEN

spirv.SpecConstant @start = 5 : i32
spirv.GlobalVariable @calls initializer(@start) : !spirv.ptr<i32, Private>

// The least number whose square passes the limit, with a return from inside two regions.
// ROOT: 8
spirv.func @root(%limit: i32) -> i32 "None" {
  %one = spirv.Constant 1 : i32
  %found = spirv.mlir.loop -> i32 {
    spirv.Branch ^header(%one : i32)
  ^header(%i: i32):
    %more = spirv.SLessThan %i, %limit : i32
    spirv.BranchConditional %more, ^body, ^end
  ^body:
    %square = spirv.IMul %i, %i : i32
    %passes = spirv.SGreaterThan %square, %limit : i32
    spirv.mlir.selection {
      spirv.BranchConditional %passes, ^leave, ^stay
    ^leave:
      spirv.ReturnValue %i : i32
    ^stay:
      spirv.mlir.merge
    }
    spirv.Branch ^continue
  ^continue:
    %next = spirv.IAdd %i, %one : i32
    spirv.Branch ^header(%next : i32)
  ^end:
    spirv.mlir.merge %i : i32
  }
  spirv.ReturnValue %found : i32
}

spirv.func @count() -> i32 "None" {
  %p = spirv.mlir.addressof @calls : !spirv.ptr<i32, Private>
  %old = spirv.Load "Private" %p : i32
  %new = spirv.IAdd %old, %old : i32
  spirv.Store "Private" %p, %new : i32
  spirv.ReturnValue %new : i32
}

!pair = !spirv.struct<(i32, !spirv.array<2 x i32>)>
// MEMORY: 10
// MEMORY: [3, 20]
spirv.func @memory() -> !pair "None" {
  %one = spirv.Constant 1 : i32
  %list = spirv.Constant [3 : i32, 4 : i32] : !spirv.array<2 x i32>
  %first = spirv.FunctionCall @count() : () -> i32
  %second = spirv.FunctionCall @count() : () -> i32
  %pair = spirv.CompositeConstruct %first, %list : (i32, !spirv.array<2 x i32>) -> !pair
  %cell = spirv.Variable : !spirv.ptr<!pair, Function>
  spirv.Store "Function" %cell, %pair : !pair
  %last = spirv.AccessChain %cell[%one, %one] : !spirv.ptr<!pair, Function>, i32, i32 -> !spirv.ptr<i32, Function>
  spirv.Store "Function" %last, %second : i32
  %0 = spirv.Load "Function" %cell : !pair
  spirv.ReturnValue %0 : !pair
}

!matrix = !spirv.matrix<2 x vector<3xf32>>
!square = !spirv.matrix<2 x vector<2xf32>>
func.func @numbers() {
  %x = spirv.Constant dense<[1.0, 2.0, 2.0]> : vector<3xf32>
  %y = spirv.Constant dense<[0.0, 1.0, 4.0]> : vector<3xf32>
  %w = spirv.Constant dense<[10.0, -0.375]> : vector<2xf32>
  %m = spirv.CompositeConstruct %x, %y : (vector<3xf32>, vector<3xf32>) -> !matrix
  %0 = spirv.MatrixTimesVector %m, %w : !matrix, vector<2xf32> -> vector<3xf32>
  // CHECK: ( 10, 19.625, 18.5 )
  vector.print %0 : vector<3xf32>
  %1 = spirv.VectorTimesMatrix %x, %m : vector<3xf32>, !matrix -> vector<2xf32>
  // CHECK-NEXT: ( 9, 10 )
  vector.print %1 : vector<2xf32>
  %t = spirv.Transpose %m : !matrix -> !spirv.matrix<3 x vector<2xf32>>
  %gram = spirv.MatrixTimesMatrix %t, %m : !spirv.matrix<3 x vector<2xf32>>, !matrix -> !square
  %2 = spirv.CompositeExtract %gram[1 : i32] : !square
  // CHECK-NEXT: ( 10, 17 )
  vector.print %2 : vector<2xf32>
  %3 = spirv.GL.Cross %x, %y : vector<3xf32>
  // CHECK-NEXT: ( 6, -4, 1 )
  vector.print %3 : vector<3xf32>
  %4 = spirv.GL.Length %x : vector<3xf32> -> f32
  // CHECK-NEXT: 3
  vector.print %4 : f32
  %parts = spirv.GL.FrexpStruct %w : vector<2xf32> -> !spirv.struct<(vector<2xf32>, vector<2xi32>)>
  %5 = spirv.CompositeExtract %parts[0 : i32] : !spirv.struct<(vector<2xf32>, vector<2xi32>)>
  %6 = spirv.CompositeExtract %parts[1 : i32] : !spirv.struct<(vector<2xf32>, vector<2xi32>)>
  %7 = spirv.GL.Ldexp %5 : vector<2xf32>, %6 : vector<2xi32> -> vector<2xf32>
  // CHECK-NEXT: ( 4, -1 )
  vector.print %6 : vector<2xi32>
  %word = spirv.GL.PackHalf2x16 %7 : vector<2xf32> -> i32
  %8 = spirv.GL.UnpackHalf2x16 %word : i32 -> vector<2xf32>
  // CHECK-NEXT: ( 10, -0.375 )
  vector.print %8 : vector<2xf32>
  %bits = spirv.Constant dense<[0xA5, 0x30]> : vector<2xi32>
  %four = spirv.Constant 4 : i8
  %9 = spirv.BitFieldSExtract %bits, %four, %four : vector<2xi32>, i8, i8
  // CHECK-NEXT: ( -6, 3 )
  vector.print %9 : vector<2xi32>
  %10 = spirv.BitFieldInsert %bits, %bits, %four, %four : vector<2xi32>, i8, i8
  // CHECK-NEXT: ( 85, 0 )
  vector.print %10 : vector<2xi32>
  %11 = spirv.GL.FindSMsb %9 : vector<2xi32>
  %12 = spirv.GL.FindILsb %10 : vector<2xi32>
  %13 = spirv.VectorShuffle [0 : i32, 1 : i32, 2 : i32, 3 : i32] %11, %12 : vector<2xi32>, vector<2xi32> -> vector<4xi32>
  // CHECK-NEXT: ( 2, 1, 0, -1 )
  vector.print %13 : vector<4xi32>
  %wide = spirv.ISubBorrow %10, %bits : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
  %14 = spirv.CompositeExtract %wide[1 : i32] : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
  // CHECK-NEXT: ( 1, 1 )
  vector.print %14 : vector<2xi32>
  return
}

spirv.func @uninitialized() -> f32 "None" {
  %cell = spirv.Variable : !spirv.ptr<f32, Function>
  %0 = spirv.Load "Function" %cell : f32
  // UNWRITTEN: run.mlir:[[@LINE+1]]:{{.*}} 'spirv.FAdd' has undefined behaviour
  %1 = spirv.FAdd %0, %0 : f32
  spirv.ReturnValue %1 : f32
}
