//! The words of SPIR-V's enums, in the order of their numbers.

use irpad_ir::prelude::*;

use crate::words::{Words, words};

pub static ADDRESSING_MODEL: ItemDef =
    words("spirv.addressing_model", &Words("Logical Physical32 Physical64 PhysicalStorageBuffer64"));
pub static MEMORY_MODEL: ItemDef = words("spirv.memory_model", &Words("Simple GLSL450 OpenCL Vulkan"));
pub static EXECUTION_MODEL: ItemDef = words(
    "spirv.execution_model",
    &Words(
        "Vertex TessellationControl TessellationEvaluation Geometry Fragment GLCompute Kernel RayGenerationKHR \
        IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR TaskEXT MeshEXT",
    ),
);
pub static EXECUTION_MODE: ItemDef = words(
    "spirv.execution_mode",
    &Words(
        "Invocations SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw \
        PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests PointMode Xfb DepthReplacing \
        DepthGreater DepthLess DepthUnchanged LocalSize LocalSizeHint InputPoints InputLines InputLinesAdjacency \
        Triangles InputTrianglesAdjacency Quads Isolines OutputVertices OutputPoints OutputLineStrip \
        OutputTriangleStrip VecTypeHint ContractionOff Initializer Finalizer SubgroupSize SubgroupsPerWorkgroup \
        SubgroupsPerWorkgroupId LocalSizeId LocalSizeHintId SubgroupUniformControlFlowKHR PostDepthCoverage \
        DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ \
        EarlyAndLateFragmentTestsAMD StencilRefReplacingEXT StencilRefUnchangedFrontAMD StencilRefGreaterFrontAMD \
        StencilRefLessFrontAMD StencilRefUnchangedBackAMD StencilRefGreaterBackAMD StencilRefLessBackAMD \
        OutputLinesEXT OutputPrimitivesEXT DerivativeGroupQuadsNV DerivativeGroupLinearNV OutputTrianglesEXT \
        PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT SampleInterlockUnorderedEXT \
        ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT SharedLocalMemorySizeINTEL \
        RoundingModeRTPINTEL RoundingModeRTNINTEL FloatingPointModeALTINTEL FloatingPointModeIEEEINTEL \
        MaxWorkgroupSizeINTEL MaxWorkDimINTEL NoGlobalOffsetINTEL NumSIMDWorkitemsINTEL \
        SchedulerTargetFmaxMhzINTEL StreamingInterfaceINTEL NamedBarrierCountINTEL",
    ),
);
pub static STORAGE_CLASS: ItemDef = words(
    "spirv.storage_class",
    &Words(
        "UniformConstant Input Uniform Output Workgroup CrossWorkgroup Private Function Generic PushConstant \
        AtomicCounter Image StorageBuffer CallableDataKHR IncomingCallableDataKHR RayPayloadKHR HitAttributeKHR \
        IncomingRayPayloadKHR ShaderRecordBufferKHR PhysicalStorageBuffer TaskPayloadWorkgroupEXT CodeSectionINTEL \
        DeviceOnlyINTEL HostOnlyINTEL",
    ),
);
pub static SCOPE: ItemDef =
    words("spirv.scope", &Words("CrossDevice Device Workgroup Subgroup Invocation QueueFamily ShaderCallKHR"));
pub static LINKAGE_TYPE: ItemDef = words("spirv.linkage_type", &Words("Export Import LinkOnceODR"));
pub static DECORATION: ItemDef = words(
    "spirv.decoration",
    &Words(
        "RelaxedPrecision SpecId Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride GLSLShared GLSLPacked \
        CPacked BuiltIn NoPerspective Flat Patch Centroid Sample Invariant Restrict Aliased Volatile Constant \
        Coherent NonWritable NonReadable Uniform UniformId SaturatedConversion Stream Location Component Index \
        Binding DescriptorSet Offset XfbBuffer XfbStride FuncParamAttr FPRoundingMode FPFastMathMode \
        LinkageAttributes NoContraction InputAttachmentIndex Alignment MaxByteOffset AlignmentId MaxByteOffsetId \
        NoSignedWrap NoUnsignedWrap ExplicitInterpAMD OverrideCoverageNV PassthroughNV ViewportRelativeNV \
        SecondaryViewportRelativeNV PerPrimitiveEXT PerVertexKHR NonUniform RestrictPointer AliasedPointer \
        BindlessSamplerNV BindlessImageNV BoundSamplerNV BoundImageNV SIMTCallINTEL ReferencedIndirectlyINTEL \
        ClobberINTEL SideEffectsINTEL VectorComputeVariableINTEL FuncParamIOKindINTEL VectorComputeFunctionINTEL \
        StackCallINTEL GlobalVariableOffsetINTEL CounterBuffer UserSemantic UserTypeGOOGLE \
        FunctionRoundingModeINTEL FunctionDenormModeINTEL RegisterINTEL MemoryINTEL NumbanksINTEL BankwidthINTEL \
        MaxPrivateCopiesINTEL SinglepumpINTEL DoublepumpINTEL MaxReplicatesINTEL SimpleDualPortINTEL MergeINTEL \
        BankBitsINTEL ForcePow2DepthINTEL BurstCoalesceINTEL CacheSizeINTEL DontStaticallyCoalesceINTEL \
        PrefetchINTEL StallEnableINTEL FuseLoopsInFunctionINTEL AliasScopeINTEL NoAliasINTEL BufferLocationINTEL \
        IOPipeStorageINTEL FunctionFloatingPointModeINTEL SingleElementVectorINTEL \
        VectorComputeCallableFunctionINTEL MediaBlockIOINTEL CacheControlLoadINTEL CacheControlStoreINTEL",
    ),
);
pub static VERSION: ItemDef = words("spirv.version", &Words("v1.0 v1.1 v1.2 v1.3 v1.4 v1.5 v1.6"));
pub static CAPABILITY: ItemDef = words(
    "spirv.capability",
    &Words(
        "Matrix Shader Geometry Tessellation Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int64 \
        Int64Atomics ImageBasic ImageReadWrite ImageMipmap Pipes Groups DeviceEnqueue LiteralSampler AtomicStorage \
        Int16 TessellationPointSize GeometryPointSize ImageGatherExtended StorageImageMultisample \
        UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing \
        StorageImageArrayDynamicIndexing ClipDistance CullDistance ImageCubeArray SampleRateShading ImageRect \
        SampledRect GenericPointer Int8 InputAttachment SparseResidency MinLod Sampled1D Image1D SampledCubeArray \
        SampledBuffer ImageBuffer ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl \
        InterpolationFunction TransformFeedback GeometryStreams StorageImageReadWithoutFormat \
        StorageImageWriteWithoutFormat MultiViewport SubgroupDispatch NamedBarrier PipeStorage GroupNonUniform \
        GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle \
        GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad ShaderLayer \
        ShaderViewportIndex UniformDecoration TensorsARM StorageTensorArrayDynamicIndexingEXT \
        StorageTensorArrayNonUniformIndexingEXT GraphARM FragmentShadingRateKHR SubgroupBallotKHR DrawParameters \
        WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout8BitAccessKHR \
        WorkgroupMemoryExplicitLayout16BitAccessKHR SubgroupVoteKHR StorageBuffer16BitAccess StorageUniform16 \
        StoragePushConstant16 StorageInputOutput16 DeviceGroup MultiView VariablePointersStorageBuffer \
        VariablePointers AtomicStorageOps SampleMaskPostDepthCoverage StorageBuffer8BitAccess \
        UniformAndStorageBuffer8BitAccess StoragePushConstant8 DenormPreserve DenormFlushToZero \
        SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ RayQueryProvisionalKHR RayQueryKHR \
        RayTraversalPrimitiveCullingKHR RayTracingKHR Float16ImageAMD ImageGatherBiasLodAMD FragmentMaskAMD \
        StencilExportEXT ImageReadWriteLodAMD Int64ImageEXT ShaderClockKHR BFloat16TypeKHR BFloat16DotProductKHR \
        BFloat16CooperativeMatrixKHR SampleMaskOverrideCoverageNV GeometryShaderPassthroughNV \
        ShaderViewportIndexLayerEXT ShaderViewportMaskNV ShaderStereoViewNV PerViewAttributesNV \
        FragmentFullyCoveredEXT ImageFootprintNV MeshShadingEXT FragmentBarycentricKHR \
        ComputeDerivativeGroupQuadsNV FragmentDensityEXT GroupNonUniformPartitionedNV ShaderNonUniform \
        RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing UniformTexelBufferArrayDynamicIndexing \
        StorageTexelBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing \
        SampledImageArrayNonUniformIndexing StorageBufferArrayNonUniformIndexing \
        StorageImageArrayNonUniformIndexing InputAttachmentArrayNonUniformIndexing \
        UniformTexelBufferArrayNonUniformIndexing StorageTexelBufferArrayNonUniformIndexing RayTracingNV \
        RayTracingMotionBlurNV VulkanMemoryModel VulkanMemoryModelDeviceScope PhysicalStorageBufferAddresses \
        ComputeDerivativeGroupLinearNV RayTracingProvisionalKHR FragmentShaderSampleInterlockEXT \
        FragmentShaderShadingRateInterlockEXT ShaderSMBuiltinsNV FragmentShaderPixelInterlockEXT \
        DemoteToHelperInvocation BindlessTextureNV SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL \
        SubgroupImageBlockIOINTEL SubgroupImageMediaBlockIOINTEL RoundToInfinityINTEL FloatingPointModeINTEL \
        IntegerFunctions2INTEL FunctionPointersINTEL IndirectReferencesINTEL AsmINTEL AtomicFloat32MinMaxEXT \
        AtomicFloat64MinMaxEXT AtomicFloat16MinMaxEXT VectorComputeINTEL VectorAnyINTEL ExpectAssumeKHR \
        SubgroupAvcMotionEstimationINTEL SubgroupAvcMotionEstimationIntraINTEL \
        SubgroupAvcMotionEstimationChromaINTEL VariableLengthArrayINTEL FunctionFloatControlINTEL \
        FPGAMemoryAttributesINTEL FPFastMathModeINTEL ArbitraryPrecisionIntegersINTEL \
        ArbitraryPrecisionFloatingPointINTEL UnstructuredLoopControlsINTEL FPGALoopControlsINTEL \
        KernelAttributesINTEL FPGAKernelAttributesINTEL FPGAMemoryAccessesINTEL FPGAClusterAttributesINTEL \
        LoopFuseINTEL MemoryAccessAliasingINTEL FPGABufferLocationINTEL ArbitraryPrecisionFixedPointINTEL \
        USMStorageClassesINTEL IOPipesINTEL BlockingPipesALTERA FPGARegINTEL DotProductInputAll \
        DotProductInput4x8Bit DotProductInput4x8BitPacked DotProduct RayCullMaskKHR CooperativeMatrixKHR \
        ReplicatedCompositesEXT BitInstructions GroupNonUniformRotateKHR AtomicFloat32AddEXT AtomicFloat64AddEXT \
        LongConstantCompositeINTEL OptNoneINTEL AtomicFloat16AddEXT DebugInfoModuleINTEL Bfloat16ConversionINTEL \
        SplitBarrierINTEL GroupUniformArithmeticKHR TensorFloat32RoundingINTEL CacheControlsINTEL",
    ),
);
pub static EXTENSION: ItemDef = words(
    "spirv.ext",
    &Words(
        "SPV_KHR_16bit_storage SPV_KHR_8bit_storage SPV_KHR_device_group SPV_KHR_float_controls \
        SPV_KHR_physical_storage_buffer SPV_KHR_multiview SPV_KHR_no_integer_wrap_decoration \
        SPV_KHR_post_depth_coverage SPV_KHR_shader_atomic_counter_ops SPV_KHR_shader_ballot SPV_KHR_shader_clock \
        SPV_KHR_shader_draw_parameters SPV_KHR_storage_buffer_storage_class SPV_KHR_subgroup_vote \
        SPV_KHR_variable_pointers SPV_KHR_vulkan_memory_model SPV_KHR_expect_assume SPV_KHR_integer_dot_product \
        SPV_KHR_bit_instructions SPV_KHR_fragment_shading_rate SPV_KHR_workgroup_memory_explicit_layout \
        SPV_KHR_ray_query SPV_KHR_ray_tracing SPV_KHR_subgroup_uniform_control_flow SPV_KHR_linkonce_odr \
        SPV_KHR_fragment_shader_barycentric SPV_KHR_ray_cull_mask SPV_KHR_uniform_group_instructions \
        SPV_KHR_subgroup_rotate SPV_KHR_non_semantic_info SPV_KHR_terminate_invocation SPV_KHR_cooperative_matrix \
        SPV_KHR_bfloat16 SPV_EXT_demote_to_helper_invocation SPV_EXT_descriptor_indexing \
        SPV_EXT_fragment_fully_covered SPV_EXT_fragment_invocation_density SPV_EXT_fragment_shader_interlock \
        SPV_EXT_physical_storage_buffer SPV_EXT_shader_stencil_export SPV_EXT_shader_viewport_index_layer \
        SPV_EXT_shader_atomic_float_add SPV_EXT_shader_atomic_float_min_max SPV_EXT_shader_image_int64 \
        SPV_EXT_shader_atomic_float16_add SPV_EXT_mesh_shader SPV_EXT_replicated_composites \
        SPV_AMD_gpu_shader_half_float_fetch SPV_AMD_shader_ballot SPV_AMD_shader_explicit_vertex_parameter \
        SPV_AMD_shader_fragment_mask SPV_AMD_shader_image_load_store_lod SPV_AMD_texture_gather_bias_lod \
        SPV_AMD_shader_early_and_late_fragment_tests SPV_GOOGLE_decorate_string SPV_GOOGLE_hlsl_functionality1 \
        SPV_GOOGLE_user_type SPV_INTEL_device_side_avc_motion_estimation SPV_INTEL_media_block_io \
        SPV_INTEL_shader_integer_functions2 SPV_INTEL_subgroups SPV_INTEL_float_controls2 \
        SPV_INTEL_function_pointers SPV_INTEL_inline_assembly SPV_INTEL_vector_compute \
        SPV_INTEL_variable_length_array SPV_INTEL_fpga_memory_attributes SPV_INTEL_arbitrary_precision_integers \
        SPV_INTEL_arbitrary_precision_floating_point SPV_INTEL_unstructured_loop_controls \
        SPV_INTEL_fpga_loop_controls SPV_INTEL_kernel_attributes SPV_INTEL_fpga_memory_accesses \
        SPV_INTEL_fpga_cluster_attributes SPV_INTEL_loop_fuse SPV_INTEL_fpga_buffer_location \
        SPV_INTEL_arbitrary_precision_fixed_point SPV_INTEL_usm_storage_classes SPV_INTEL_io_pipes \
        SPV_ALTERA_blocking_pipes SPV_INTEL_fpga_reg SPV_INTEL_long_constant_composite SPV_INTEL_optnone \
        SPV_INTEL_debug_module SPV_INTEL_fp_fast_math_mode SPV_INTEL_memory_access_aliasing \
        SPV_INTEL_split_barrier SPV_INTEL_bfloat16_conversion SPV_INTEL_cache_controls \
        SPV_INTEL_tensor_float32_conversion SPV_NV_compute_shader_derivatives SPV_NV_cooperative_matrix \
        SPV_NV_fragment_shader_barycentric SPV_NV_geometry_shader_passthrough SPV_NV_ray_tracing \
        SPV_NV_sample_mask_override_coverage SPV_NV_shader_image_footprint SPV_NV_shader_sm_builtins \
        SPV_NV_shader_subgroup_partitioned SPV_NV_shading_rate SPV_NV_stereo_view_rendering SPV_NV_viewport_array2 \
        SPV_NV_bindless_texture SPV_NV_ray_tracing_motion_blur SPV_NVX_multiview_per_view_attributes \
        SPV_ARM_tensors SPV_ARM_graph",
    ),
);
pub static CLIENT_API: ItemDef = words("spirv.client_api", &Words("Metal OpenCL Vulkan WebGPU Unknown"));
pub static VENDOR: ItemDef =
    words("spirv.vendor", &Words("AMD Apple ARM Broadcom Imagination Intel NVIDIA Qualcomm SwiftShader Unknown"));
pub static DEVICE_TYPE: ItemDef = words("spirv.device_type", &Words("CPU DiscreteGPU IntegratedGPU Other Unknown"));
pub static DIM: ItemDef = words("spirv.dim", &Words("Dim1D Dim2D Dim3D Cube Rect Buffer SubpassData"));
pub static IMAGE_DEPTH_INFO: ItemDef = words("spirv.image_depth_info", &Words("NoDepth IsDepth DepthUnknown"));
pub static IMAGE_ARRAYED_INFO: ItemDef = words("spirv.image_arrayed_info", &Words("NonArrayed Arrayed"));
pub static IMAGE_SAMPLING_INFO: ItemDef = words("spirv.image_sampling_info", &Words("SingleSampled MultiSampled"));
pub static IMAGE_SAMPLER_USE_INFO: ItemDef =
    words("spirv.image_sampler_use_info", &Words("SamplerUnknown NeedSampler NoSampler"));
pub static IMAGE_FORMAT: ItemDef = words(
    "spirv.image_format",
    &Words(
        "Unknown Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8 \
        Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm R8Snorm Rgba32i Rgba16i Rgba8i R32i Rg32i Rg16i Rg8i R16i R8i \
        Rgba32ui Rgba16ui Rgba8ui R32ui Rgb10a2ui Rg32ui Rg16ui Rg8ui R16ui R8ui R64ui R64i",
    ),
);
pub static MATRIX_USE: ItemDef = words("spirv.coop_matrix_use_khr", &Words("MatrixA MatrixB MatrixAcc"));
pub static ROUNDING_MODE: ItemDef = words("spirv.fp_rounding_mode", &Words("RTE RTZ RTP RTN"));

flags! {
    /// Hints on a function.
    FunctionControl: EnumStorage::Angled("spirv.function_control"), "|" => {
        NONE = 0 "None", INLINE = 0x1 "Inline", DONT_INLINE = 0x2 "DontInline", PURE = 0x4 "Pure", CONST = 0x8 "Const",
        OPT_NONE_INTEL = 0x10000 "OptNoneINTEL",
    }
    /// Hints on a loop.
    LoopControl: EnumStorage::Angled("spirv.loop_control"), "|" => {
        NONE = 0 "None", UNROLL = 0x1 "Unroll", DONT_UNROLL = 0x2 "DontUnroll",
        DEPENDENCY_INFINITE = 0x4 "DependencyInfinite", DEPENDENCY_LENGTH = 0x8 "DependencyLength",
        MIN_ITERATIONS = 0x10 "MinIterations", MAX_ITERATIONS = 0x20 "MaxIterations",
        ITERATION_MULTIPLE = 0x40 "IterationMultiple", PEEL_COUNT = 0x80 "PeelCount",
        PARTIAL_COUNT = 0x100 "PartialCount", INITIATION_INTERVAL_INTEL = 0x10000 "InitiationIntervalINTEL",
        LOOP_COALESCE_INTEL = 0x100000 "LoopCoalesceINTEL", MAX_CONCURRENCY_INTEL = 0x20000 "MaxConcurrencyINTEL",
        MAX_INTERLEAVING_INTEL = 0x200000 "MaxInterleavingINTEL",
        DEPENDENCY_ARRAY_INTEL = 0x40000 "DependencyArrayINTEL",
        SPECULATED_ITERATIONS_INTEL = 0x400000 "SpeculatedIterationsINTEL",
        PIPELINE_ENABLE_INTEL = 0x80000 "PipelineEnableINTEL", NO_FUSION_INTEL = 0x800000 "NoFusionINTEL",
    }
    /// Hints on a selection.
    SelectionControl: EnumStorage::Angled("spirv.selection_control"), "|" => {
        NONE = 0 "None", FLATTEN = 0x1 "Flatten", DONT_FLATTEN = 0x2 "DontFlatten",
    }
    /// Promises about a load or a store.
    MemoryAccess: EnumStorage::Angled("spirv.memory_access"), "|" => {
        NONE = 0 "None", VOLATILE = 0x1 "Volatile", ALIGNED = 0x2 "Aligned", NONTEMPORAL = 0x4 "Nontemporal",
        MAKE_POINTER_AVAILABLE = 0x8 "MakePointerAvailable", MAKE_POINTER_VISIBLE = 0x10 "MakePointerVisible",
        NON_PRIVATE_POINTER = 0x20 "NonPrivatePointer", ALIAS_SCOPE_INTELMASK = 0x10000 "AliasScopeINTELMask",
        NO_ALIAS_INTELMASK = 0x20000 "NoAliasINTELMask",
    }
    /// What float arithmetic may assume.
    FastMath: EnumStorage::Angled("spirv.fastmath_mode"), "|" => {
        NONE = 0 "None", NOT_NA_N = 0x1 "NotNaN", NOT_INF = 0x2 "NotInf", NSZ = 0x4 "NSZ",
        ALLOW_RECIP = 0x8 "AllowRecip", FAST = 0x10 "Fast",
        ALLOW_CONTRACT_FAST_INTEL = 0x10000 "AllowContractFastINTEL", ALLOW_REASSOC_INTEL = 0x20000 "AllowReassocINTEL",
    }
}
