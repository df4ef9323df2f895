//! `irpad opt`.

use std::rc::Rc;
use std::time::{Duration, Instant};

use irpad_engine::{Options, Outcome, Program, Step, sections};
use irpad_ir::prelude::*;
use irpad_ir::print::print_op;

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
    let (mut output, mut failed) = (String::new(), false);
    let spans = if arguments.switch("split-input-file")? { sections(&source) } else { vec![source.span()] };
    for (position, &span) in spans.iter().enumerate() {
        let (text, diagnostics) = opt.section(&source, span).unwrap_or_else(|errors| (String::new(), errors));
        let diagnostics = if verifies { expectations::unmet(&source, span, &diagnostics) } else { diagnostics };
        io::report(&source, &diagnostics);
        failed |= diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        output = if position == 0 { text } else { output + "// -----\n" + &text };
    }
    if arguments.switch("mlir-timing")? {
        opt.report_times();
    }
    // A file keeps what it had unless there is a whole result to put there.
    match arguments.value("o") {
        Some(path) if failed && path != "-" => {}
        path => io::write(path.unwrap_or("-"), &output)?,
    }
    if failed { Err(Failure::Reported) } else { Ok(()) }
}

impl Opt<'_> {
    fn timed<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.times.push((name, start.elapsed()));
        result
    }

    /// The output and the warnings.
    fn section(&mut self, source: &Rc<Source>, span: Span) -> Outcome<(String, Vec<Diagnostic>)> {
        let options = self.options;
        let mut program = self.timed("parse and verify", || Program::read(source, span, options))?;
        for step in &program.pipeline(options)?.steps {
            self.dump(self.dumps_before, "Before", &program, step)?;
            self.timed(step.pass().name, || program.run(step))?;
            self.dump(self.dumps_after, "After", &program, step)?;
        }
        let printed = self.timed("print", || program.print(options.print))?;
        Ok((printed.text + "\n", program.ir.take_notices()))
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
