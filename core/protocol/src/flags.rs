//! The text of [`Program::flags`](crate::Program::flags), which the engine reads and the page edits.

/// One flag, without its dashes.
#[derive(Clone, Debug, PartialEq)]
pub struct Flag {
    pub name: String,
    pub value: Option<String>,
}

/// Flags whose value may be the next word.
const TAKE_A_VALUE: [&str; 5] = ["o", "p", "max-steps", "pass-pipeline", "mlir-elide-elementsattrs-if-larger"];

/// Splits `text` as a shell would. It may be a whole pasted command line: the tool's name, file names, `-o` and
/// whatever follows a pipe or a redirection are dropped. Dashes are optional. None if a quote is not closed.
pub fn split(text: &str) -> Option<Vec<Flag>> {
    let words = shlex::split(&text.replace("\\ ", " "))?;
    let is_tool = |word: &String| {
        ["opt", "run", "check"].contains(&word.as_str())
            || word.trim_end_matches(|c: char| c == '-' || c.is_ascii_digit()).ends_with("-opt")
    };
    let tool = words.iter().take_while(|word| !word.starts_with('-')).position(is_tool);
    let start = tool.map_or(0, |tool| tool + 1);
    let mut words = words.into_iter().skip(start).take_while(|word| !word.starts_with(['|', '>']) && word != "2>&1");
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let bare = word.trim_start_matches('-');
        let (name, value) = match bare.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (bare, TAKE_A_VALUE.contains(&bare).then(|| words.next()).flatten()),
        };
        let is_file = bare == word && name.contains(['.', '/', '%', '<']) && !name.contains('(');
        if !is_file && !name.is_empty() && name != "o" {
            flags.push(Flag { name: name.to_owned(), value });
        }
    }
    Some(flags)
}

impl Flag {
    /// As one argument of a command.
    pub fn argument(&self) -> String {
        match &self.value {
            Some(value) => format!("--{}={value}", self.name),
            None => format!("--{}", self.name),
        }
    }
}

/// Text that [`split`] turns back into `flags`.
pub fn join(flags: &[Flag]) -> String {
    let quote = |value: &String| shlex::try_quote(value).map_or_else(|_| String::new(), Into::into);
    let quoted = flags.iter().map(|flag| Flag { name: flag.name.clone(), value: flag.value.as_ref().map(quote) });
    quoted.map(|flag| flag.argument()).collect::<Vec<_>>().join(" ")
}

/// The flags that a text asks for: those on a lit test's first RUN line, or the one that runs a crash reproducer.
pub fn implied(source: &str) -> Option<String> {
    /// RUN lines are at the top of a test and a reproducer's pipeline at its end, so no more bytes are searched.
    const REACH: usize = 8192;
    let head = &source[..source.floor_char_boundary(REACH)];
    let mut command = String::new();
    for line in head.lines().filter_map(|line| line.trim_start().strip_prefix("//")?.trim_start().strip_prefix("RUN:"))
    {
        command += line.trim_end();
        if !command.ends_with('\\') {
            let is_for_lit = |flag: &Flag| ["split-input-file", "verify-diagnostics"].contains(&flag.name.as_str());
            return Some(join(&split(&command)?.into_iter().filter(|flag| !is_for_lit(flag)).collect::<Vec<_>>()));
        }
    }
    let tail = &source[source.ceil_char_boundary(source.len().saturating_sub(REACH))..];
    tail.contains("mlir_reproducer").then(|| "--run-reproducer".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tidy(text: &str) -> String {
        join(&split(text).unwrap())
    }

    #[test]
    fn a_pasted_command_leaves_its_flags() {
        assert_eq!(tidy("// RUN: mlir-opt %s -cse 2>&1 | FileCheck %s --check-prefix=A"), "--cse");
        assert_eq!(tidy("$ build/bin/stablehlo-opt \\ --inline in.mlir -o out --cse - > log"), "--inline --cse");
        assert_eq!(tidy("irpad opt --pass-pipeline 'any(cse)'"), "--pass-pipeline='any(cse)'");
    }

    #[test]
    fn a_bare_word_is_a_flag() {
        assert_eq!(tidy("canonicalize=\"a=1.5 b=2\" oops"), "--canonicalize='a=1.5 b=2' --oops");
    }

    #[test]
    fn a_test_implies_its_first_command() {
        let test =
            "// RUN: mlir-opt %s -split-input-file \\\n// RUN:   -cse | FileCheck %s\n// RUN: mlir-opt -inline\n";
        assert_eq!(implied(test).as_deref(), Some("--cse"));
        assert_eq!(implied("{-# external_resources: { mlir_reproducer: {").as_deref(), Some("--run-reproducer"));
        assert_eq!(implied("module {}"), None);
    }

    #[test]
    fn an_open_quote_is_reported() {
        assert_eq!(split("--canonicalize='a"), None);
    }
}
