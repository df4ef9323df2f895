//! title: Ops that irpad does not know
//! flags: --cse
//! shows: Rewritten IR: "acme.launch"(%0, %0)
//! shows: Diagnostics: cannot evaluate 'acme.launch'
// An op of any dialect works in the generic form. Passes assume the worst of it,
// and still tidy up around it.
func.func @main(%n: i32) {
  %a = arith.muli %n, %n : i32
  %b = arith.muli %n, %n : i32
  "acme.launch"(%a, %b) {grid = #acme.grid<4x4>} : (i32, i32) -> ()
  return
}
