// RUN: irpad opt %s --inline | FileCheck %s
// RUN: irpad run %s --inline --input=-3 | FileCheck %s --check-prefix=VALUE

// CHECK-NOT: @magnitude
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %y = arith.subi %zero, %x : i32
  return %y : i32
^keep:
  return %x : i32
}

// CHECK-LABEL: @main
// CHECK-NOT: call
// VALUE: result0: i32 = 3
func.func @main(%x: i32) -> i32 {
  %0 = call @magnitude(%x) : (i32) -> i32
  %1 = call @magnitude(%0) : (i32) -> i32
  %2 = call @magnitude(%1) : (i32) -> i32
  return %2 : i32
}

// CHECK-LABEL: @forever
// CHECK-NEXT: call @forever
func.func @forever() {
  call @forever() : () -> ()
  return
}

func.func private @clear(%m: memref<?xi32>, %at: index, %x: i32) {
  affine.store %x, %m[symbol(%at)] : memref<?xi32>
  return
}

// A loop's counter is no symbol.
// CHECK-LABEL: @in_affine_loop
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
// CHECK-NEXT: call @clear
func.func @in_affine_loop(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to 8 {
    func.call @clear(%m, %n, %x) : (memref<?xi32>, index, i32) -> ()
    func.call @clear(%m, %i, %x) : (memref<?xi32>, index, i32) -> ()
  }
  return
}
