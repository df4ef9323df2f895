//! The flags as a list of passes that the picker can edit. Judging them is the engine's job.

use irpad_protocol::flags::{self, Flag};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipeline {
    pub steps: Vec<Step>,
    /// The outermost op of a `--pass-pipeline`; none if the passes are separate flags.
    root: Option<String>,
    /// The flags that are not passes.
    others: Vec<Flag>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// The ops that the pass is nested under, outermost first, without the root.
    pub nest: Vec<String>,
    pub name: String,
    /// `key=value`, separated by spaces.
    pub options: String,
}

/// Passes that are often run together, which the picker adds at once.
pub struct Preset {
    pub name: &'static str,
    pub summary: &'static str,
    /// The dialect that it starts from; none if it applies to any.
    pub dialect: Option<&'static str>,
    flags: &'static [&'static str],
}

const TOSA_TO_LINALG: &str = "tosa-to-linalg-named tosa-to-linalg tosa-to-scf tosa-to-arith tosa-to-tensor";
const LINALG_TO_BRANCHES: &str = "canonicalize linalg-fuse-elementwise-ops \
    one-shot-bufferize=bufferize-function-boundaries convert-linalg-to-loops lower-affine convert-scf-to-cf";

pub const PRESETS: [Preset; 3] = [
    Preset {
        name: "Tidy up",
        summary: "Inlines calls, simplifies ops and merges those that repeat",
        dialect: None,
        flags: &["inline canonicalize cse"],
    },
    Preset {
        name: "TOSA down to cf and memref",
        summary: "Lowers a model to linalg, then to buffers, loops and branches",
        dialect: Some("tosa"),
        flags: &[TOSA_TO_LINALG, LINALG_TO_BRANCHES],
    },
    Preset {
        name: "Linalg down to cf and memref",
        summary: "Fuses ops on tensors, and lowers them to buffers, loops and branches",
        dialect: Some("linalg"),
        flags: &["convert-elementwise-to-linalg", LINALG_TO_BRANCHES],
    },
];

impl Preset {
    pub fn steps(&self) -> Vec<Step> {
        Pipeline::parse(&self.flags.join(" "), |_| true).unwrap_or_default().steps
    }
}

impl Pipeline {
    /// None if quotes or brackets do not match.
    pub fn parse(text: &str, is_pass: impl Fn(&str) -> bool) -> Option<Self> {
        let mut pipeline = Self::default();
        for flag in flags::split(text)? {
            match (flag.name.as_str(), flag.value.as_deref()) {
                ("pass-pipeline" | "p", Some(text)) => {
                    let (root, body) = text.trim().strip_suffix(')')?.split_once('(')?;
                    pipeline.root = Some(root.trim().into());
                    pipeline.flatten(body)?;
                }
                (name, options) if is_pass(name) => {
                    pipeline.steps.push(Step {
                        nest: vec![],
                        name: name.into(),
                        options: options.unwrap_or("").into(),
                    });
                }
                _ => pipeline.others.push(flag),
            }
        }
        Some(pipeline)
    }

    fn flatten(&mut self, mut text: &str) -> Option<()> {
        let mut nest = Vec::new();
        while !text.is_empty() {
            let (name, mut rest) = text.split_at(text.find(['(', ')', ',', '{']).unwrap_or(text.len()));
            let mut options = "";
            if rest.starts_with('{') {
                let end = outside_brackets(rest).find(|&(_, c)| c == '}')?.0;
                (options, rest) = (&rest[1..end], rest[end + 1..].trim_start());
            }
            if rest.starts_with('(') {
                nest.push(name.trim().to_owned());
            } else if !name.trim().is_empty() {
                self.steps.push(Step { nest: nest.clone(), name: name.trim().into(), options: options.into() });
            }
            if rest.starts_with(')') {
                nest.pop()?;
            }
            text = rest.strip_prefix(['(', ')', ',']).unwrap_or(rest);
        }
        nest.is_empty().then_some(())
    }

    pub fn text(&self) -> String {
        let mut flags: Vec<Flag> = match &self.root {
            Some(root) => {
                vec![Flag { name: "pass-pipeline".into(), value: Some(format!("{root}({})", self.nested())) }]
            }
            None => self.steps.iter().map(Step::flag).collect(),
        };
        flags.extend(self.others.iter().cloned());
        flags::join(&flags)
    }

    fn nested(&self) -> String {
        let (mut text, mut open): (String, &[String]) = (String::new(), &[]);
        for step in &self.steps {
            let shared = open.iter().zip(&step.nest).take_while(|(a, b)| a == b).count();
            text += &")".repeat(open.len() - shared);
            if !text.is_empty() {
                text.push(',');
            }
            text.extend(step.nest[shared..].iter().flat_map(|op| [op, "("]));
            text += &step.name;
            if !step.options.is_empty() {
                text += &format!("{{{}}}", step.options);
            }
            open = &step.nest;
        }
        text + &")".repeat(open.len())
    }
}

impl Step {
    fn flag(&self) -> Flag {
        Flag { name: self.name.clone(), value: Some(self.options.clone()).filter(|options| !options.is_empty()) }
    }

    /// Each `key=value`, with its key and its value. A key alone means true.
    fn settings(&self) -> Vec<(&str, &str)> {
        let spaces = outside_brackets(&self.options).filter(|&(_, c)| c == ' ').map(|(at, _)| at);
        let mut start = 0;
        let words =
            spaces.chain([self.options.len()]).map(|end| &self.options[std::mem::replace(&mut start, end + 1)..end]);
        words.filter(|word| !word.is_empty()).map(|word| word.split_once('=').unwrap_or((word, "true"))).collect()
    }

    pub fn option(&self, key: &str) -> Option<&str> {
        self.settings().into_iter().rfind(|setting| setting.0 == key).map(|setting| setting.1)
    }

    /// An empty value brings back the default.
    pub fn set_option(&mut self, key: &str, value: &str) {
        let kept = self.settings().into_iter().filter(|setting| setting.0 != key);
        let settings = kept.chain((!value.is_empty()).then_some((key, value)));
        self.options = settings.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ");
    }
}

/// The characters after which no bracket or quote is open.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quoted) = (0usize, false);
    text.char_indices().filter(move |&(_, c)| {
        match c {
            '"' => quoted = !quoted,
            '{' | '(' if !quoted => depth += 1,
            '}' | ')' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !quoted
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<Pipeline> {
        Pipeline::parse(text, |name| ["cse", "inline"].contains(&name))
    }

    #[test]
    fn other_flags_survive_an_edit() {
        let mut pipeline = parse("mlir-opt -mlir-print-debuginfo -cse --inline='a={x y} b' in.mlir").unwrap();
        assert_eq!(pipeline.steps[1].option("a"), Some("{x y}"));
        assert_eq!(pipeline.steps[1].option("b"), Some("true"));
        pipeline.steps.swap(0, 1);
        pipeline.steps[0].set_option("a", "");
        pipeline.steps[0].set_option("c", "2");
        assert_eq!(pipeline.text(), "--inline='b=true c=2' --cse --mlir-print-debuginfo");
    }

    #[test]
    fn nesting_follows_a_moved_pass() {
        let text = "--pass-pipeline='builtin.module(m(f(a{x={1,2}},b),c),d)'";
        let mut pipeline = parse(text).unwrap();
        assert_eq!(pipeline.text(), text);
        pipeline.steps.swap(1, 3);
        assert_eq!(pipeline.text(), "--pass-pipeline='builtin.module(m(f(a{x={1,2}})),d,m(c,f(b)))'");
    }

    #[test]
    fn unbalanced_text_is_left_to_the_user() {
        for text in ["'", "-p 'm(f(a)'", "-p 'm(a))'", "-p 'm(a{)'", "-p m"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
