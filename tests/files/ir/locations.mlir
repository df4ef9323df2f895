// RUN: irpad opt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
#inner = loc("model.py":3:4 to 5:6)
// CHECK: "t.a"() : () -> () loc(callsite("layer"("model.py":3:4 to 5:6) at "main.py":1:2))
"t.a"() : () -> () loc(callsite("layer"(#inner) at "main.py":1:2))
// CHECK: "t.b"() : () -> () loc(fused<"why">["model.py":3:4 to 5:6, "late.py":9:0])
"t.b"() : () -> () loc(#late)
#late = loc(fused<"why">[#inner, unknown, "late.py":9])
