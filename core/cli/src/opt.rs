//! `irpad opt`.

use std::io::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use irpad_engine::{Options, Outcome, Program, Step, sections};
use irpad_ir::prelude::*;
use irpad_ir::print::{LazyText, print_op, print_op_lazily};

use crate::arguments::{Arguments, Command};
use crate::{Exit, Failure, expectations, io};

pub static COMMAND: Command = Command {
    name: "opt",
    usage: "[PASSES] [FILE|-]",
    summary: "Verifies the IR, runs the passes and prints the result.",
    flags: &[
        ("o", "FILE", "Write the result here"),
        ("split-input-file", "", "Treat each part between '// -----' lines on its own"),
        ("verify-diagnostics", "", "Succeed if the diagnostics are those of the 'expected-error' comments"),
        ("mlir-print-ir-before-all", "", "Print the IR to standard error before each pass"),
        ("mlir-print-ir-after-all", "", "Print the IR to standard error after each pass"),
        ("mlir-timing", "", "Print the time of each step to standard error"),
    ],
    most_files: 1,
    run,
};

struct Opt<'a> {
    options: &'a Options,
    dumps_before: bool,
    dumps_after: bool,
    times: Vec<(&'static str, Duration)>,
}

fn run(arguments: &Arguments) -> Exit {
    let source = io::read(arguments.file(), &arguments.options.limits)?;
    let mut opt = Opt {
        options: &arguments.options,
        dumps_before: arguments.switch("mlir-print-ir-before-all")?,
        dumps_after: arguments.switch("mlir-print-ir-after-all")?,
        times: Vec::new(),
    };
    let verifies = arguments.switch("verify-diagnostics")?;
    let (mut texts, mut failed) = (Vec::new(), false);
    let spans = if arguments.switch("split-input-file")? { sections(&source) } else { vec![source.span()] };
    for span in spans {
        let (text, diagnostics) = opt.section(&source, span).unwrap_or_else(|errors| (None, errors));
        let diagnostics = if verifies { expectations::unmet(&source, span, &diagnostics) } else { diagnostics };
        io::report(&source, &diagnostics);
        failed |= diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        texts.push(text);
    }
    if arguments.switch("mlir-timing")? {
        opt.report_times();
    }
    // A file keeps what it had unless there is a whole result to put there.
    match arguments.value("o") {
        Some(path) if failed && path != "-" => {}
        path => io::write_with(path.unwrap_or("-"), &|sink| write_sections(&texts, sink))?,
    }
    if failed { Err(Failure::Reported) } else { Ok(()) }
}

fn write_sections(texts: &[Option<LazyText>], sink: &mut dyn Write) -> std::io::Result<()> {
    texts.iter().enumerate().try_for_each(|(position, text)| {
        sink.write_all(if position == 0 { b"" } else { b"// -----\n" })?;
        text.iter().try_for_each(|text| text.write_to(sink).and_then(|()| sink.write_all(b"\n")))
    })
}

impl Opt<'_> {
    fn timed<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.times.push((name, start.elapsed()));
        result
    }

    /// The output and the warnings.
    fn section(&mut self, source: &Rc<Source>, span: Span) -> Outcome<(Option<LazyText>, Vec<Diagnostic>)> {
        let options = self.options;
        let mut program = self.timed("parse and verify", || Program::read(source, span, options))?;
        for step in &program.pipeline(options)?.steps {
            self.dump(self.dumps_before, "Before", &program, step)?;
            self.timed(step.pass().name, || program.run(step))?;
            self.dump(self.dumps_after, "After", &program, step)?;
        }
        let text = self.timed("print", || print_op_lazily(&program.ir, program.root, options.print));
        Ok((Some(text.map_err(|error| vec![error])?), program.ir.take_notices()))
    }

    fn dump(&self, wanted: bool, when: &str, program: &Program, step: &Step) -> Outcome<()> {
        let (ir, PassDef { name, title, .. }) = (&program.ir, step.pass());
        for op in if wanted { step.targets(ir, program.root) } else { Vec::new() } {
            let local_scope = self.options.print.local_scope || op != program.root;
            let printed =
                print_op(ir, op, PrintOptions { local_scope, ..self.options.print }).map_err(|error| vec![error])?;
            io::log(&format!("// -----// IR Dump {when} {title} ({name}) //----- //\n{}\n\n", printed.text));
        }
        Ok(())
    }

    fn report_times(&self) {
        let total = self.times.iter().map(|entry| entry.1).sum();
        for (name, time) in self.times.iter().chain([&("total", total)]) {
            io::log(&format!("{:10.3} ms  {name}\n", time.as_secs_f64() * 1e3));
        }
    }
}
