//! title: A SPIR-V merge in the wrong block
//! shows: Diagnostics: spirv.mlir.merge
// A selection ends in its merge block. Here another block follows it, a kind of
// input that was reported to crash upstream's verifier. Swap the two blocks.
spirv.func @choose(%flag: i1) "None" {
  spirv.mlir.selection {
    spirv.BranchConditional %flag, ^taken, ^done
  ^done:
    spirv.mlir.merge
  ^taken:
    spirv.Branch ^done
  }
  spirv.Return
}
