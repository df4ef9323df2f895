// RUN: irpad opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @+1 {{positive}}
func.func private @f(vector<0xf32>)

// -----

// expected-error @+1 {{8 bits}}
"t.a"() {n = 256 : i8} : () -> ()

// -----

// expected-error @+1 {{shape}}
"t.a"() {d = dense<[1, 2, 3]> : tensor<2xi32>} : () -> ()

// -----

func.func @f(%count: i32) -> i32 {
  // expected-error @+1 {{%cuont}}
  return %cuont : i32
}

// -----

func.func @f() {
  // expected-error @+1 {{not yet defined}}
  "t.use"(%late) : (i1) -> ()
  %late = "t.source"() : () -> i1
  return
}

// -----

%outer = "t.source"() : () -> i1
func.func @f() {
  // expected-error @+1 {{outside}}
  "t.use"(%outer) : (i1) -> ()
  return
}

// -----

func.func private @twice()
// expected-error @+1 {{@twice}}
func.func private @twice()

// -----

// Errors that do not depend on each other come together.
func.func @f(%x: i32) {
  // expected-error @+1 {{arith.extsi}}
  %0 = arith.extsi %x : i32 to i16
  return
}
func.func @g(%x: i1) {
  // expected-error @+1 {{operand}}
  return %x : i1
}
