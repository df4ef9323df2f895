//! title: A collapse that loses elements
//! flags: --inline
//! shows: Diagnostics: tensor.collapse_shape
// Two extents cannot become one scalar. Upstream's verifier lets this through and its
// folder then asserts. Drop the 5, and make each 2xindex a 1xindex, to see it fold.
func.func @main() -> tensor<index> {
  %extents = shape.const_shape [4, 5] : tensor<2xindex>
  %scalar = tensor.collapse_shape %extents [] : tensor<2xindex> into tensor<index>
  return %scalar : tensor<index>
}
