//! title: Errors that suggest a fix
//! shows: Diagnostics: Change to arith.muli
// One op is misspelt. The diagnostic has a button that mends it.
func.func @main(%side: i32) -> i32 {
  %area = arith.mulli %side, %side : i32
  return %area : i32
}
