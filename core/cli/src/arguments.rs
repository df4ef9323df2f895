//! The command line: mlir-opt's flags, with one dash or two.

use std::rc::Rc;

use irpad_engine::Options;
use irpad_ir::prelude::*;

use crate::{Exit, io};

pub struct Command {
    pub name: &'static str,
    /// What follows the name.
    pub usage: &'static str,
    pub summary: &'static str,
    /// Its own flags, with what their value is, and what they do. It takes the engine's flags and passes too.
    pub flags: &'static [(&'static str, &'static str, &'static str)],
    pub most_files: usize,
    pub run: fn(&Arguments) -> Exit,
}

#[derive(Default)]
pub struct Arguments {
    pub options: Options,
    pub files: Vec<String>,
    /// The text of `--irdl-file`.
    pub irdl: Option<Rc<Source>>,
    /// The command's own flags.
    own: Vec<(&'static str, Option<String>)>,
    /// The engine's flags and passes, as they were written.
    pub engine_flags: Vec<(String, Option<String>)>,
}

impl Command {
    pub fn arguments(&self, words: &[String]) -> Result<Arguments> {
        let (mut arguments, mut words) = (Arguments::default(), words.iter());
        while let Some(word) = words.next() {
            let Some(bare) = word.strip_prefix("--").or_else(|| word.strip_prefix('-')).filter(|bare| !bare.is_empty())
            else {
                arguments.files.push(word.clone());
                continue;
            };
            let (name, mut value) = bare.split_once('=').map_or((bare, None), |(name, value)| (name, Some(value)));
            let own = self.flags.iter().find(|flag| flag.0 == name);
            if value.is_none() && own.map_or(Options::takes_value(name), |flag| !flag.1.is_empty()) {
                value = Some(words.next().ok_or_else(|| error!("--{name} needs a value"))?);
            }
            if let Some(flag) = own {
                arguments.own.push((flag.0, value.map(Into::into)));
                continue;
            }
            arguments.options.set(name, value).map_err(|error| match error.suggestion {
                Some(_) => error,
                None => error.suggest(name, self.flags.iter().map(|flag| flag.0)),
            })?;
            arguments.engine_flags.push((name.into(), value.map(Into::into)));
        }
        let (most, given) = (self.most_files, arguments.files.len());
        ensure!(given <= most, "'{}' takes at most {}, not {given}", self.name, count(most, "file"));
        Ok(arguments)
    }
}

impl Arguments {
    /// Loads the dialects of `--irdl-file`.
    pub fn with_irdl(mut self) -> Exit<Arguments> {
        if let Some(path) = &self.options.irdl_file {
            let source = io::read(path, &self.options.limits)?;
            io::reported(&source, self.options.define_dialects(&source))?;
            self.irdl = Some(source);
        }
        Ok(self)
    }

    /// The first file, or `-` for standard input.
    pub fn file(&self) -> &str {
        self.files.first().map_or("-", String::as_str)
    }

    /// Each value that a flag was given.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.own.iter().filter(move |flag| flag.0 == name).filter_map(|flag| flag.1.as_deref())
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    pub fn switch(&self, name: &str) -> Result<bool> {
        self.own.iter().rfind(|flag| flag.0 == name).map_or(Ok(false), |flag| Options::switch(name, flag.1.as_deref()))
    }
}
