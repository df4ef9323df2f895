// RUN: irpad opt %s --irdl-file=%S/kit.irdl --allow-unregistered-dialect --split-input-file --verify-diagnostics
// mlir-opt 22 accepts and rejects the same sections.

%0 = "kit.is"() : () -> i16

// -----
// expected-error @+1 {{needs the result 'out' to be i16, not i32}}
%0 = "kit.is"() : () -> i32

// -----
// expected-error @+1 {{needs 1 result, but has 0}}
"kit.is"() : () -> ()

// -----
%0:2 = "kit.any"() : () -> (f64, f64)

// -----
// expected-error @+1 {{to be f64, as the same constraint was before, not f32}}
%0:2 = "kit.any"() : () -> (f64, f32)

// -----
%0 = "kit.any_of"() : () -> index

// -----
// expected-error @+1 {{to be f32 or index, not i64}}
%0 = "kit.any_of"() : () -> i64

// -----
%0 = "kit.all_of"() : () -> i8

// -----
// expected-error @+1 {{to be a !builtin.integer, not f32}}
%0 = "kit.all_of"() : () -> f32

// -----
// expected-error @+1 {{to be i8 or f32, not i4}}
%0 = "kit.all_of"() : () -> i4

// -----
%0 = "kit.base"() : () -> !kit.pair<i1, "x">

// -----
// expected-error @+1 {{to be a !kit.pair, not !kit.plain}}
%0 = "kit.base"() : () -> !kit.plain

// -----
// expected-error @+1 {{needs 2 parameters, but has 1}}
%0 = "kit.base"() : () -> !kit.pair<i1>

// -----
%0:2 = "kit.parametric"() : () -> (!kit.pair<i1, i1>, i1)

// -----
// expected-error @+1 {{in which i8 should be i1}}
%0:2 = "kit.parametric"() : () -> (!kit.pair<i1, i8>, i1)

// -----
// expected-error @+1 {{the result 'element' to be i1}}
%0:2 = "kit.parametric"() : () -> (!kit.pair<i1, i1>, i8)

// -----
%0 = "kit.optional"() : () -> i1

// -----
// expected-error @+1 {{needs 1 or 2 results, but has 3}}
%0:3 = "kit.optional"() : () -> (i1, i8, i8)

// -----
%0:3 = "kit.groups"() {resultSegmentSizes = array<i32: 2, 1>} : () -> (i1, i1, i8)

// -----
// expected-error @+1 {{needs 'resultSegmentSizes'}}
%0 = "kit.groups"() : () -> i1

// -----
// expected-error @+1 {{cannot have 2 values for 'b'}}
%0:2 = "kit.groups"() {resultSegmentSizes = array<i32: 0, 2>} : () -> (i8, i8)

// -----
"kit.tagged"() {level = #kit.level<3>} : () -> ()

// -----
// expected-error @+1 {{needs the attribute 'level'}}
"kit.tagged"() : () -> ()

// -----
// expected-error @+1 {{to be a #builtin.integer}}
"kit.tagged"() {level = #kit.level<"high">} : () -> ()

// -----
%0 = "kit.scope"() ({ ^bb0(%x: i8): "other.end"() : () -> () }) : () -> i8

// -----
// expected-error @+1 {{argument 0 of the region 'body' to be i8}}
%0 = "kit.scope"() ({ ^bb0(%x: i1): "other.end"() : () -> () }) : () -> i8

// -----
// expected-error @+1 {{needs 1 block}}
%0 = "kit.scope"() ({}) : () -> i8

// -----
// expected-error @+1 {{has no op}}
"kit.missing"() : () -> ()
