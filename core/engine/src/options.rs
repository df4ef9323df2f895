//! The flags that say how to read, transform and print a program.

use irpad_ir::prelude::*;
use irpad_passes::{Pipeline, Step};
use irpad_protocol::flags::Flag;

use crate::registry;

#[derive(Clone, Default)]
pub struct Options {
    pub allow_unregistered: bool,
    pub fragment: bool,
    pub stand_ins: bool,
    /// Whether locations may be printed later, although `print` does not ask for them.
    pub keeps_locations: bool,
    pub run_reproducer: bool,
    /// The engine reads no files: its caller passes the text to [`Options::define_dialects`].
    pub irdl_file: Option<String>,
    /// The dialects that were defined in IRDL.
    pub dialects: Vec<&'static Dialect>,
    pub pipeline: Pipeline,
    pub print: PrintOptions,
    pub limits: Limits,
}

impl Options {
    /// The flags that are not passes, with what their value is, and what they do.
    #[rustfmt::skip]
    pub const FLAGS: &[(&str, &str, &str)] = &[
        ("pass-pipeline", "PIPELINE", "Run passes given as in 'builtin.module(func.func(cse))'"),
        ("run-reproducer", "", "Run the pipeline that a crash reproducer carries"),
        ("allow-unregistered-dialect", "", "Accept unknown ops, types and attributes in the generic form"),
        ("irdl-file", "FILE", "Load the dialects that this file defines in IRDL"),
        ("fragment", "", "Make a function of bare ops, with their undefined values as arguments"),
        ("stand-ins", "", "Run with seeded values for constants whose data was elided or is missing"),
        ("max-steps", "N", "Stop a run after N steps; a step is about one scalar op"),
        ("mlir-print-op-generic", "", "Print every op in the generic form"),
        ("mlir-print-debuginfo", "", "Print locations"),
        ("mlir-print-local-scope", "", "Print without aliases"),
        ("mlir-elide-elementsattrs-if-larger", "N", "Leave out the data of constants with more than N elements"),
    ];

    /// Whether a flag's value may be the next word.
    pub fn takes_value(name: &str) -> bool {
        name == "p" || Self::FLAGS.iter().any(|flag| flag.0 == name && !flag.1.is_empty())
    }

    /// Takes one flag, without its dashes: a setting or a pass.
    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result {
        let text = || value.ok_or_else(|| error!("--{name} needs a value"));
        let switch = || Self::switch(name, value);
        match name {
            "pass-pipeline" | "p" => self.pipeline.add_anchored(registry::passes(), text()?)?,
            "run-reproducer" => self.run_reproducer = switch()?,
            "allow-unregistered-dialect" => self.allow_unregistered = switch()?,
            "irdl-file" => self.irdl_file = Some(text()?.into()),
            "fragment" => self.fragment = switch()?,
            "stand-ins" => self.stand_ins = switch()?,
            "max-steps" => self.limits.steps = text()?.parse().map_err(|_| error!("--{name} takes a count"))?,
            "mlir-print-op-generic" => self.print.generic = switch()?,
            "mlir-print-debuginfo" => self.print.debug_info = switch()?,
            "mlir-print-local-scope" => self.print.local_scope = switch()?,
            "mlir-elide-elementsattrs-if-larger" => {
                self.print.elide_larger_than = Some(text()?.parse().map_err(|_| error!("--{name} takes a count"))?);
            }
            // irpad has one thread, so this always holds.
            "mlir-disable-threading" => _ = switch()?,
            _ if registry::passes().iter().any(|pass| pass.name == name) => {
                self.pipeline.add_pass(registry::passes(), name, value.unwrap_or(""))?;
            }
            _ => {
                let known =
                    Self::FLAGS.iter().map(|flag| flag.0).chain(registry::passes().iter().map(|pass| pass.name));
                return Err(error!("irpad has no pass or flag '{name}'").suggest(name, known));
            }
        }
        Ok(())
    }

    /// Takes flags as people type them into the page or give them to the JavaScript API, up to the first wrong one.
    pub fn set_all(&mut self, text: &str) -> Result {
        // These ask for what the page always does.
        const IMPLIED: [&str; 5] =
            ["split-input-file", "verify-diagnostics", "verify-each", "mlir-timing", "mlir-print-ir-"];
        let flags =
            irpad_protocol::flags::split(text).ok_or_else(|| error!("the flags have a quote that is not closed"))?;
        let mut flags = flags.iter().filter(|flag| !IMPLIED.iter().any(|start| flag.name.starts_with(start)));
        flags.try_for_each(|flag| self.set(&flag.name, flag.value.as_deref()))
    }

    /// The pipeline, as one flag for each pass.
    pub fn pass_flags(&self) -> Vec<Flag> {
        let flag = |step: &Step| match step.nesting.is_empty() {
            true => Flag {
                name: step.pass().name.into(),
                value: Some(step.written.clone()).filter(|text| !text.is_empty()),
            },
            false => Flag { name: "pass-pipeline".into(), value: Some(step.text()) },
        };
        self.pipeline.steps.iter().map(flag).collect()
    }

    /// The value of a flag that is on or off.
    pub fn switch(name: &str, value: Option<&str>) -> Result<bool> {
        let text = value.unwrap_or("");
        irpad_ir::pass::read_flag(text).ok_or_else(|| error!("--{name} takes true or false, not '{text}'"))
    }
}
