//! title: From a loop to branches
//! flags: --convert-scf-to-cf
//! pad: {"graph": "control", "inputs": [{"fill": {"literal": "1071"}}, {"fill": {"literal": "462"}}]}
//! shows: Rewritten IR: cf.cond_br
//! shows: Tensors: 21
// Euclid's algorithm. "Blocks" draws the control flow that the lowering makes.
func.func @gcd(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %last:2 = scf.while (%a = %x, %b = %y) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %b, %zero : i32
    scf.condition(%more) %a, %b : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %rest = arith.remui %a, %b : i32
    scf.yield %b, %rest : i32, i32
  }
  return %last#0 : i32
}
