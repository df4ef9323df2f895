// RUN: irpad opt %s | irpad opt | FileCheck %s
// CHECK: linalg.generic {indexing_maps = [], iterator_types = []} {
// CHECK-NEXT: linalg.yield
func.func @once() {
  linalg.generic {indexing_maps = [], iterator_types = []} {
    linalg.yield
  }
  return
}
