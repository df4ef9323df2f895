use super::check;

/// Asserts that `checks`, separated by `;`, accept each of `good` and reject each of `bad`.
#[track_caller]
fn judge(checks: &str, good: &[&str], bad: &[&str]) {
    let source: String = checks.split(';').map(|check| format!("// C{check}\n")).collect();
    for input in good {
        assert_eq!(check(&source, &["C"], input), Ok(()), "{input:?}");
    }
    for input in bad {
        assert!(check(&source, &["C"], input).is_err(), "{input:?}");
    }
}

#[test]
fn plain_checks_are_ordered() {
    judge(": a  b;: c", &["a \t b c", "a b\n\nc"], &["c a b", "ab c", ""]);
    judge("-COUNT-2: a;-NOT: a", &["a a"], &["a", "a a a"]);
}

#[test]
fn lines_are_counted() {
    judge(": a;-NEXT: b;-SAME: c", &["a\nb c"], &["a b c", "a\n\nb c", "a\nb\nc"]);
    judge(": a;-EMPTY:;-NEXT: b", &["a x\n\nb"], &["a\nb", "a\n\n\nb", "a\nx\nb"]);
}

#[test]
fn not_covers_the_gap_between_matches() {
    judge(": a;-NOT: x;-NOT: y;: b", &["x a b y"], &["a x b", "a y b"]);
    judge("-NOT: x", &["a"], &["a x", ""]);
}

#[test]
fn dag_matches_do_not_overlap() {
    judge("-DAG: a;-DAG: a;-DAG: b;: c", &["b a a c", "a b a c"], &["a b c", "a a c b"]);
    judge("-DAG: a;-NOT: x;-DAG: b", &["a b x"], &["b a", "a x b"]);
}

#[test]
fn labels_confine_checks() {
    judge("-LABEL: @f;: a;-NOT: x;-LABEL: @g;-SAME: b", &["@f a @g b x"], &["@f @g b a", "@f a x @g b"]);
}

#[test]
fn regexes_and_variables() {
    judge(": {{^}}a{{[0-9]+|x}}.{{$}}", &["b\na12.\nc", "ax."], &["ba1.", "a1b", "a1.c"]);
    judge(": [[V:%[a-z]+]] =;: use [[[V]]]", &["%a = use [%a]"], &["%a = use [%b]"]);
    judge(": [[V:%.]], [[V]]", &["%a, %b, %b"], &["%a, %b"]);
    judge(": x;: :[[@LINE+1]]:", &["x :3:"], &["x :2:"]);
}

#[test]
fn brackets_can_be_text() {
    judge(": <[[1, 2], [3, 4]]>", &["<[[1, 2], [3, 4]]>"], &["<[1, 2]>"]);
    judge("{LITERAL}: [[true]] {{", &["[[true]] {{"], &["true"]);
}

#[test]
fn meaningless_checks_fail() {
    for checks in ["X: a", ":", "-NEXT: a", ": {{a", ": {{(}}", "-NOT: [[UNDEFINED]]", ": a;-EMPTY: a"] {
        judge(checks, &[], &["a\n\na"]);
    }
    assert!(check("// A: a", &["A", "B"], "a").unwrap_err().contains("prefix B"));
}
