// RUN: irpad link --canonicalize --base=https://example.com/irpad/#old %s | FileCheck %s --check-prefix=LINK
// LINK: https://example.com/irpad/#v1.{{[A-Za-z0-9]+$}}

// RUN: irpad link --canonicalize=top-down=false -o %t.irpad %s
// RUN: irpad link --decode %t.irpad | FileCheck %s
// CHECK: {{^}}// {{RUN}}: irpad opt --canonicalize='top-down=false' %s
// CHECK: {{^}}module @shared {}

// RUN: not irpad link --decode https://example.com/#v1.eJyrVirOLy1KTlWyUlJSyk 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: <link>:1:1: error: the link is cut off

// RUN: not irpad link %s 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: needs --base, -o or --decode
module @shared {}
