//! Reads the `// RUN:` lines of a file.

/// One `// RUN:` line, with its continuations.
#[derive(Debug)]
pub struct Pipeline {
    pub text: String,
    pub commands: Vec<Command>,
}

/// One stage of a pipeline.
#[derive(Debug, Default, PartialEq)]
pub struct Command {
    pub must_fail: bool,
    pub program: String,
    pub arguments: Vec<String>,
    pub merge_stderr: bool,
    pub stdin: Option<String>,
    pub stdout: Option<String>,
}

/// What `%s`, `%S` and `%t` stand for.
pub struct Paths {
    pub file: String,
    pub folder: String,
    pub temporary: String,
}

impl Paths {
    fn substitute(&self, word: &str) -> String {
        let mut out = String::new();
        let mut chars = word.chars().peekable();
        while let Some(c) = chars.next() {
            match chars.next_if(|next| c == '%' && "sSt%".contains(*next)) {
                Some('s') => out += &self.file,
                Some('S') => out += &self.folder,
                Some('t') => out += &self.temporary,
                _ => out.push(c),
            }
        }
        out
    }
}

pub fn parse(source: &str, paths: &Paths) -> Result<Vec<Pipeline>, String> {
    let mut pipelines = Vec::new();
    let mut pending = String::new();
    for line in source.lines().filter_map(|line| line.trim().strip_prefix("// RUN:")) {
        pending += line.trim_end_matches('\\');
        if !line.ends_with('\\') {
            let text = std::mem::take(&mut pending).trim().to_owned();
            let words = shlex::split(&text).ok_or_else(|| format!("a quote is not closed in `{text}`"))?;
            let commands = words.split(|word| word == "|").map(|words| command(words, paths));
            pipelines.push(Pipeline { commands: commands.collect::<Result<_, _>>()?, text });
        }
    }
    if !pending.is_empty() {
        return Err("the last RUN line ends in a backslash".into());
    }
    if pipelines.is_empty() {
        return Err("the file has no RUN line".into());
    }
    Ok(pipelines)
}

fn command(words: &[String], paths: &Paths) -> Result<Command, String> {
    let mut words = words.iter().map(|word| paths.substitute(word)).peekable();
    let must_fail = words.next_if(|word| word == "not").is_some();
    let program = words.next().ok_or("a RUN line has an empty command")?;
    let mut command = Command { must_fail, program, ..Command::default() };
    while let Some(word) = words.next() {
        match word.as_str() {
            "2>&1" => command.merge_stderr = true,
            "<" => command.stdin = Some(words.next().ok_or("`<` needs a file")?),
            ">" => command.stdout = Some(words.next().ok_or("`>` needs a file")?),
            "&&" | "||" | ";" | ">>" | "2>" => return Err(format!("RUN lines do not support `{word}`")),
            _ => command.arguments.push(word),
        }
    }
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Result<Vec<Pipeline>, String> {
        parse(source, &Paths { file: "a b/%t.mlir".into(), folder: "a b".into(), temporary: "tmp".into() })
    }

    #[test]
    fn reads_a_continued_pipeline() {
        let pipelines = read("// RUN: not irpad opt %s '-x=a b' 2>&1 \\\n// RUN: | FileCheck %S/%%s < %t.0").unwrap();
        let [first, second] = &pipelines[0].commands[..] else { panic!("{pipelines:?}") };
        assert!(first.must_fail && first.merge_stderr);
        assert_eq!(first.arguments, ["opt", "a b/%t.mlir", "-x=a b"]);
        assert_eq!(second.arguments, ["a b/%s"]);
        assert_eq!(second.stdin.as_deref(), Some("tmp.0"));
    }

    #[test]
    fn rejects_what_it_cannot_run() {
        for source in ["", "// RUN: irpad \\", "// RUN: irpad |", "// RUN: irpad 'a", "// RUN: irpad && irpad"] {
            assert!(read(source).is_err(), "{source}");
        }
    }
}
