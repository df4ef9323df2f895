//! The answers to the page's requests.

use irpad_engine::session::Session;
use irpad_protocol::*;

const SOURCE: &str = "// é
func.func @main(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %dead = arith.subi %x, %two : i32
  %sum = arith.addi %x, %two : i32
  %square = arith.muli %sum, %sum : i32 // not %x
  return %square : i32
}";

macro_rules! ask {
    ($session:expr, $request:expr => $report:ident) => {
        match $session.handle($request, &mut |_| {}) {
            Report::$report(answer) => answer,
            other => panic!("{other:?}"),
        }
    };
}

fn program(source: &str, flags: &str) -> Program {
    Program { source: source.into(), flags: flags.into(), ..Program::default() }
}

/// A session that has listed and run the last stop.
fn session(program: Program, diff: bool) -> (Session, Listing) {
    let mut session = Session::new(|| 0.0);
    let stop = ask!(session, Request::Compile(program) => Compilation).stops.len() as u32 - 1;
    let listing = ask!(session, Request::List(View { stop, diff, ..View::default() }) => Listing);
    let inputs = vec![Input { fill: Fill::Literal("3".into()), extents: vec![] }];
    ask!(session, Request::Evaluate(Call { stop, entry: None, inputs }) => Evaluation);
    (session, listing)
}

fn describe(session: &mut Session, document: Document, text: &str, needle: &str) -> Description {
    let offset = text[..text.find(needle).unwrap()].encode_utf16().count() as u32;
    ask!(session, Request::Describe(Position { document, offset, contents: true }) => Description)
}

/// The lines that a diff marks, each after its sign.
fn changed(Listing { text, changes }: &Listing) -> Vec<String> {
    let lines = |change: &Change| {
        let signs = (0..change.removed + change.added).map(|nth| if nth < change.removed { '-' } else { '+' });
        Vec::from_iter(
            signs.zip(text.lines().skip(change.line as usize - 1)).map(|(sign, line)| format!("{sign}{}", line.trim())),
        )
    };
    changes.iter().flat_map(lines).collect()
}

#[test]
fn an_edit_to_the_pipeline_runs_only_the_passes_from_there_on() {
    let mut session = Session::new(|| 0.0);
    let mut passes_run = |source, flags| {
        let mut count = 0;
        session.handle(Request::Compile(program(source, flags)), &mut |_| count += 1);
        count
    };
    assert_eq!(passes_run(SOURCE, "--canonicalize --canonicalize"), 2);
    assert_eq!(passes_run(SOURCE, "--canonicalize --canonicalize --mlir-print-op-generic"), 0);
    assert_eq!(passes_run(SOURCE, "--canonicalize --canonicalize=top-down=false --canonicalize"), 2);
    assert_eq!(passes_run("module {}", "--canonicalize"), 1);
}

#[test]
fn a_wrong_flag_keeps_the_stops_before_it() {
    let request = Request::Compile(program(SOURCE, "--canonicalize --canonicalise"));
    let compilation = ask!(Session::new(|| 0.0), request => Compilation);
    assert_eq!((compilation.stops.len(), compilation.diagnostics[0].span), (2, None));
    assert!(compilation.diagnostics[0].message.ends_with("did you mean 'canonicalize'?"));
}

#[test]
fn a_value_of_the_input_has_uses_contents_and_a_line_in_the_listing() {
    let (mut session, listing) = session(program(SOURCE, "--canonicalize"), false);
    let Description { value, linked } = describe(&mut session, Document::Source, SOURCE, "%x, %two : i32\n  %square");
    let value = value.unwrap();
    assert_eq!((value.definition.line, value.contents), (2, vec!["= 3".to_owned()]));
    assert_eq!(Vec::from_iter(value.uses.iter().map(|span| span.line)), [4, 5]);
    assert!(listing.text[linked[0].from as usize..].starts_with("%0 = arith.addi"));
    assert_eq!(describe(&mut session, Document::Source, SOURCE, "not %x").value, None);
}

#[test]
fn a_diff_ignores_renumbering_and_keeps_its_values() {
    let (mut session, listing) = session(program(SOURCE, "--canonicalize"), true);
    assert_eq!(changed(&listing), ["-%0 = arith.subi %arg0, %c2_i32 : i32"]);
    let Description { value, linked } = describe(&mut session, Document::Listing, &listing.text, "%1 = arith.muli");
    assert_eq!((value.unwrap().contents, linked[0].line), (vec!["= 25".to_owned()], 6));
}

#[test]
fn another_version_is_one_more_stop() {
    let after = SOURCE.replace("return %square", "return %sum").into();
    let (_, listing) = session(Program { after, ..program(SOURCE, "") }, true);
    assert_eq!(changed(&listing), ["-return %2 : i32", "+return %1 : i32"]);
}

#[test]
fn a_graph_has_one_edge_for_each_value_that_an_op_uses() {
    let (mut session, _) = session(program(SOURCE, ""), false);
    let graph = ask!(session, Request::Draw(Drawing { function: None, flow: Flow::Data }) => Graph);
    let edges = Vec::from_iter(graph.edges.iter().map(|edge| (edge.from, edge.to)));
    assert_eq!(edges, [(0, 2), (1, 2), (0, 3), (1, 3), (3, 4), (4, 5)]);
    assert_eq!(graph.nodes[1].lines, ["arith.constant", "%c2_i32 = 2"]);
}

#[test]
fn missing_weights_get_stand_ins_only_when_asked() {
    let source = "func.func @main() -> tensor<2xf32> {
      %0 = arith.constant dense_resource<__elided__> : tensor<2xf32>
      return %0 : tensor<2xf32>
    }";
    let evaluate = |flags: &str| {
        let (mut session, listing) = session(program(source, flags), false);
        assert!(listing.text.contains("__elided__"));
        ask!(session, Request::Evaluate(Call::default()) => Evaluation)
    };
    let remedy = evaluate("").diagnostics[0].remedy.clone().unwrap();
    assert_eq!(evaluate(&remedy.flag).results[0].shape, [2]);
}

#[test]
fn only_a_fragment_is_offered_to_be_read_as_one() {
    let remedy = |source: &str| {
        ask!(Session::new(|| 0.0), Request::Compile(program(source, "")) => Compilation).diagnostics[0].remedy.clone()
    };
    assert_eq!(remedy("%c = arith.addi %a, %b : i32").unwrap().flag, "--fragment");
    assert_eq!(remedy(&SOURCE.replace("return %square", "return %cube")), None);
}

#[test]
fn what_does_not_exist_is_refused() {
    let (mut session, _) = session(program(SOURCE, ""), false);
    let far = Range { start: u64::MAX, count: u32::MAX, step: u64::MAX };
    for request in [
        Request::List(View { stop: 9, ..View::default() }),
        Request::Inspect(TensorId::Value { stop: 0, index: u32::MAX }),
        Request::Export(TensorId::Argument(9)),
        Request::Read(Window { tensor: TensorId::Result(0), ranges: vec![far] }),
        Request::FindNan,
    ] {
        ask!(session, request => Refused);
    }
}

#[test]
fn the_irdl_text_defines_dialects_and_has_its_own_diagnostics() {
    let mut session = Session::new(|| 0.0);
    let mut documents_at_fault = |irdl: &str| {
        let asked = Program { irdl: irdl.into(), ..program("%0 = \"own.make\"() : () -> i8", "") };
        let diagnostics = ask!(session, Request::Compile(asked) => Compilation).diagnostics;
        Vec::from_iter(diagnostics.iter().filter_map(|diagnostic| Some(diagnostic.span.as_ref()?.document)))
    };
    let making =
        |ty| format!("irdl.dialect @own {{ irdl.operation @make {{ %0 = irdl.is {ty} irdl.results(a: %0) }} }}");
    assert_eq!(documents_at_fault(&making("i8")), []);
    assert_eq!(documents_at_fault(&making("f32")), [Document::Source]);
    assert_eq!(documents_at_fault(&making("%")), [Document::Irdl]);
}
