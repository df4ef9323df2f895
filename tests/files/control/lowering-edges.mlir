// RUN: irpad opt --split-input-file --verify-diagnostics --convert-scf-to-cf %s | FileCheck %s

// CHECK: 18446744073709551615: ^bb1
func.func @reads_what_it_prints(%flag: i64) {
  cf.switch %flag : i64, [default: ^end, 18446744073709551615: ^end]
^end:
  return
}

// -----

func.func @no_room(%go: i1) {
  affine.for %i = 0 to 3 {
    // expected-error @+1 {{cannot become branches inside 'affine.for'}}
    scf.if %go {
    }
  }
  return
}
