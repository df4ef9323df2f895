// RUN: irpad opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{has 'B' in the name}}
irdl.dialect @Big

// -----
irdl.dialect @d {
  // expected-error @+1 {{uses the name 'x' in both}}
  irdl.operation @o {
    %0 = irdl.any
    irdl.operands(x: %0)
    irdl.results(x: %0)
  }
}

// -----
irdl.dialect @d {
  irdl.operation @o {
    // expected-error @+1 {{must refer to an 'irdl.type' or 'irdl.attribute'}}
    %0 = irdl.base @d::@o
  }
}
