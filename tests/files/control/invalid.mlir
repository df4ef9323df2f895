// RUN: irpad opt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1) {
  // expected-error @+1 {{has 2 successors, but 3 weights}}
  cf.cond_br %c weights([1, 1, 1]), ^end, ^end
^end:
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @+1 {{has index as value 0, but the results have f32}}
  %0 = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> f32 {
    // expected-note @+1 {{it is here}}
    scf.yield %i : index
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{has results, so it needs an 'else'}}
  %0 = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has the case 7 twice}}
  scf.index_switch %n case 7 { scf.yield } case 7 { scf.yield } default {}
  return
}

// -----

func.func @f(%n: index) {
  %back = arith.constant -2 : index
  // expected-error @+1 {{needs positive steps, but one is -2}}
  scf.parallel (%i) = (%n) to (%n) step (%back) {}
  return
}
