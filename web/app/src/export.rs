//! A pad as text for other places.

use irpad_protocol::{Compilation, Diagnostic, Pad, flags};

/// The command that does what the pad does, without its input. It is upstream's, if that has the flags.
pub fn command(pad: &Pad, compilation: &Compilation) -> String {
    let is_stablehlo = ["stablehlo.", "chlo."].iter().any(|prefix| pad.source.contains(prefix));
    // Upstream runs the last only inside a `--pass-pipeline`.
    let ours = ["-fragment", "-stand-ins", "-max-steps", "convert-mo-", "-tosa-to-linalg"];
    let is_only_ours = ours.iter().any(|flag| pad.flags.contains(flag));
    let upstream = if is_stablehlo { "stablehlo-opt" } else { "mlir-opt" };
    let mut words = vec![if is_only_ours { "irpad opt" } else { upstream }.to_owned()];
    words.extend(flags::split(&pad.flags).as_deref().map(flags::join).filter(|flags| !flags.is_empty()));
    let needs = [
        (compilation.unregistered, "--allow-unregistered-dialect"),
        (!compilation.sections.is_empty(), "--split-input-file"),
        (!pad.irdl.trim().is_empty(), "--irdl-file=dialect.irdl"),
    ];
    let missing = needs.into_iter().filter(|&(needed, flag)| needed && !pad.flags.contains(&flag[1..]));
    words.extend(missing.map(|(_, flag)| flag.to_owned()));
    words.join(" ")
}

/// Shell commands that carry their input with them.
pub fn script(pad: &Pad, compilation: &Compilation) -> String {
    let here = |command: &str, text: &str| {
        let mut end = String::from("EOF");
        while text.contains(&end) {
            end.push('_');
        }
        format!("{command} <<'{end}'\n{}\n{end}\n", text.trim_end())
    };
    let irdl = if pad.irdl.trim().is_empty() { String::new() } else { here("cat > dialect.irdl", &pad.irdl) };
    irdl + &here(&command(pad, compilation), &pad.source)
}

/// A bug report in Markdown. `findings` are lines for its "What happens".
pub fn report(pad: &Pad, compilation: &Compilation, findings: &[String], link: Option<&str>) -> String {
    let mut text = String::new();
    for (title, code) in [("Input", &pad.source), ("After", &pad.after), ("dialect.irdl", &pad.irdl)] {
        if !code.trim().is_empty() {
            text += &fenced(title, "mlir", code);
        }
    }
    text += &fenced("Command", "sh", &format!("{} input.mlir", command(pad, compilation)));
    if !findings.is_empty() {
        text += &fenced("What irpad reports", "text", &findings.join("\n"));
    }
    text + &link.map_or(String::new(), |link| format!("[Open in irpad]({link})\n"))
}

fn fenced(title: &str, language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("### {title}\n\n{fence}{language}\n{}\n{fence}\n\n", code.trim_end())
}

/// As the command prints it.
pub fn first_line(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.span.map_or(String::new(), |span| format!("input.mlir:{}:{}: ", span.line, span.column));
    format!("{place}{}: {}", diagnostic.severity.word(), diagnostic.message)
}

/// HTML that embeds the source and the flags with the custom element.
pub fn element(pad: &Pad, site: &str) -> String {
    let (flags, source) = (escaped(&pad.flags).replace('"', "&quot;"), escaped(pad.source.trim_end()));
    format!(
        "<script type=\"module\" src=\"{site}irpad.js\"></script>\n\
         <irpad-playground passes=\"{flags}\"><pre>\n{source}\n</pre></irpad-playground>\n"
    )
}

pub fn iframe(site: &str, fragment: &str) -> String {
    format!(
        "<iframe title=\"irpad\" loading=\"lazy\" width=\"100%\" height=\"420\" src=\"{site}?embed#{fragment}\"></iframe>\n"
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_source_escapes_its_quotes() {
        let pad = Pad { source: "EOF\n```\n</pre>".into(), flags: "-cse='a b'".into(), ..Pad::default() };
        let compilation = Compilation { unregistered: true, ..Compilation::default() };
        assert_eq!(
            script(&pad, &compilation),
            "mlir-opt --cse='a b' --allow-unregistered-dialect <<'EOF_'\nEOF\n```\n</pre>\nEOF_\n"
        );
        assert!(report(&pad, &compilation, &[], None).starts_with("### Input\n\n````mlir\nEOF\n```\n</pre>\n````\n"));
        assert!(element(&pad, "/").contains("&lt;/pre>\n</pre>"));
    }
}
