// RUN: irpad opt %s --mlir-print-op-generic | irpad opt | FileCheck %s

// CHECK: spirv.module @blur Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>
// CHECK-SAME: api=Vulkan, AMD:DiscreteGPU:7, #spirv.resource_limits<subgroup_size = 64>>
spirv.module @blur Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [], []>, api=Vulkan, AMD:DiscreteGPU:7,
                                       #spirv.resource_limits<subgroup_size = 64>>
} {
  // CHECK: spirv.SpecConstant @radius spec_id(2) = 3 : i32
  spirv.SpecConstant @radius spec_id(2) = 3 : i32
  // CHECK: @pixels bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0, NonWritable, NonReadable]), Block>, StorageBuffer>
  spirv.GlobalVariable @pixels bind(0, 1)
    : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0, NonReadable, NonWritable]), Block>, StorageBuffer>
  // CHECK: spirv.func @main() "Inline|Pure" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>}
  spirv.func @main() "Pure|Inline" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    %radius = spirv.mlir.referenceof @radius : i32
    // CHECK: spirv.SpecConstantOperation wraps "spirv.IMul"(%0, %0) : (i32, i32) -> i32
    %area = spirv.SpecConstantOperation wraps "spirv.IMul"(%radius, %radius) : (i32, i32) -> i32
    %cell = spirv.Variable init(%radius) : !spirv.ptr<i32, Function>
    // CHECK: spirv.Store "Function" %2, %1 ["Volatile|Aligned", 4] : i32
    spirv.Store "Function" %cell, %area ["Aligned|Volatile", 4] : i32
    // CHECK: 7: ^bb1
    spirv.Switch %area : i32, [default: ^end, 7: ^end]
  ^end:
    spirv.Return
  }
  // CHECK: spirv.EntryPoint "GLCompute" @main, @pixels
  spirv.EntryPoint "GLCompute" @main, @pixels
  // CHECK: spirv.ExecutionMode @main "LocalSize", 8, 1, 1
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}

// A member of a recursive struct points to the whole struct again.
!node = !spirv.struct<node, (f32, !spirv.ptr<!spirv.struct<node>, Uniform>)>
// CHECK-LABEL: @next
func.func @next(%node: !node) -> !spirv.ptr<!node, Uniform> {
  %0 = spirv.CompositeExtract %node[1 : i32] : !node
  return %0 : !spirv.ptr<!node, Uniform>
}
