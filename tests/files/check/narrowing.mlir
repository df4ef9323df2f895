// RUN: irpad check --canonicalize --cse %s | FileCheck %s --check-prefix=SAME
// SAME: No difference on {{[0-9]+}} inputs, which is no proof

// RUN: not irpad check %s %S/erased.txt 2>&1 | FileCheck %s --check-prefix=FILES
// FILES: erased.txt:1:1: error: in this version, @main gives another result
// FILES: note: argument 0: 128
// FILES: note: result 0 was -128, and is now 128

// RUN: not irpad check %S/dumps.txt 2>&1 | FileCheck %s --check-prefix=LOG
// LOG: dumps.txt:9:1: error: after the pass 'canonicalize', @main gives another result

// RUN: not irpad check %s 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: there is only one version
func.func @main(%x: index) -> index {
  %byte = arith.index_cast %x : index to i8
  %back = arith.index_cast %byte : i8 to index
  return %back : index
}
