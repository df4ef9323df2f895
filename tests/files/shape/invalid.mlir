// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%s: !shape.shape) {
  // expected-error @+1 {{has an operand that can be an error, so its result must be a !shape.size, not index}}
  %0 = shape.rank %s : !shape.shape -> index
  return
}

// -----

func.func @f(%s: !shape.shape) {
  // expected-error @+1 {{needs at least 2 shapes, but has 1}}
  %0 = shape.cstr_broadcastable %s : !shape.shape
  return
}
