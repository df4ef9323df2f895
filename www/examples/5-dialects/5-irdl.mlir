//! title: IRDL: define a dialect
//! shows: Diagnostics: geometry.mix
// The IRDL tab defines the dialect. Its rule rejects the second op: make %b an f32.
func.func @main(%a: f32, %b: f64) {
  %fine = "geometry.mix"(%a, %a) : (f32, f32) -> f32
  %wrong = "geometry.mix"(%a, %b) : (f32, f64) -> f32
  return
}
//! irdl
irdl.dialect @geometry {
  irdl.operation @mix {
    %single = irdl.is f32
    %double = irdl.is f64
    %float = irdl.any_of(%single, %double)
    irdl.operands(from: %float, to: %float)
    irdl.results(mixed: %float)
  }
}
