//! Finds the check lines of a file.

use super::pattern::Pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Matches this many times, anywhere further on.
    Count(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

pub struct Directive<'a> {
    pub kind: Kind,
    pub pattern: Pattern,
    pub line: usize,
    pub text: &'a str,
}

pub fn parse<'a>(source: &'a str, prefixes: &[&str]) -> Result<Vec<Directive<'a>>, String> {
    let mut directives: Vec<Directive> = Vec::new();
    let mut unused = prefixes.to_vec();
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, comment)) = text.split_once("//") else { continue };
        let text = comment.trim_start_matches('/').trim();
        let Some((head, pattern)) = text.split_once(':') else { continue };
        let (head, literal) = head.strip_suffix("{LITERAL}").map_or((head, false), |head| (head, true));
        let Some((prefix, kind)) = prefixes.iter().find_map(|p| Some((p, kind(head.strip_prefix(p)?)?))) else {
            continue;
        };
        let fail = |problem: &str| format!("line {line}: {problem}: {text}");
        let pattern = pattern.trim();
        if pattern.is_empty() != (kind == Kind::Empty) {
            return Err(fail(if pattern.is_empty() { "the pattern is empty" } else { "this check takes no pattern" }));
        }
        if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && directives.iter().all(|d| d.kind == Kind::Not) {
            return Err(fail("there is no earlier check for this one to follow"));
        }
        let pattern = if literal { Ok(Pattern::literal(pattern)) } else { Pattern::parse(pattern, line) };
        directives.push(Directive { kind, pattern: pattern.map_err(|problem| fail(&problem))?, line, text });
        unused.retain(|other| other != prefix);
    }
    match unused.first() {
        Some(prefix) => Err(format!("there are no checks with the prefix {prefix}")),
        None => Ok(directives),
    }
}

fn kind(suffix: &str) -> Option<Kind> {
    Some(match suffix {
        "" => Kind::Count(1),
        "-NEXT" => Kind::Next,
        "-SAME" => Kind::Same,
        "-EMPTY" => Kind::Empty,
        "-NOT" => Kind::Not,
        "-DAG" => Kind::Dag,
        "-LABEL" => Kind::Label,
        _ => Kind::Count(suffix.strip_prefix("-COUNT-")?.parse().ok().filter(|&count| count > 0)?),
    })
}
