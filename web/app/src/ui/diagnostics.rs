//! The pane that lists errors, warnings and remarks.

use std::rc::Rc;

use irpad_protocol::{Diagnostic, Document, Program, Remedy, Severity, Span};
use yew::prelude::*;

use super::app::Message;
use super::format;
use super::remote::Remote;

/// How much of a line is quoted on each side of a span's start, in bytes.
const CONTEXT: usize = 100;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub diagnostics: Rc<[Diagnostic]>,
    /// What the spans point into; none before the first answer.
    pub program: Option<Rc<Program>>,
    /// Whether the editor still has that text.
    pub is_current: bool,
    pub remote: Remote,
}

#[component]
pub fn Diagnostics(props: &Props) -> Html {
    let source = props.program.as_ref().filter(|_| !props.diagnostics.is_empty()).map_or("", |program| &program.source);
    let lines: Vec<&str> = source.split('\n').collect();
    let badge = |severity: Severity| {
        let count = props.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        let text = format::count(count as u64, severity.word());
        (count > 0).then(|| html! { <span class={classes!("badge", severity.word())}>{text}</span> })
    };
    html! {
        <section class="pane diagnostics" aria-label="Diagnostics">
            <div class="pane-head">
                <h2>{"Diagnostics"}</h2>
                <span role="status">{for [Severity::Error, Severity::Warning, Severity::Remark].into_iter().filter_map(badge)}</span>
            </div>
            if !props.diagnostics.is_empty() {
                <ul class="scroll" tabindex="0">{for props.diagnostics.iter().map(|diagnostic| item(props, diagnostic, &lines))}</ul>
            } else if props.program.is_some() {
                <p class="empty ok">{"No problems."}</p>
            }
        </section>
    }
}

fn item(props: &Props, diagnostic: &Diagnostic, lines: &[&str]) -> Html {
    let place = |span: Option<Span>| {
        let span = span?;
        let document = match span.document {
            Document::After => "After ",
            Document::Irdl => "IRDL ",
            Document::Source | Document::Listing => "",
        };
        let (text, onclick) =
            (format!("{document}{}:{}", span.line, span.column), props.remote.on(move |_| Message::Reveal(span)));
        Some(html! { <button class="place" title="Show in the input" {onclick}>{text}</button> })
    };
    let fix = diagnostic.span.zip(diagnostic.suggestion.clone()).map(|(span, text)| {
        let (editors, label) = (props.remote.editors.clone(), text.clone());
        html! {
            <button class="fix" disabled={!props.is_current} onclick={move |_| editors.replace(span, &text)}>
                {"Change to "}<code>{label}</code>
            </button>
        }
    });
    let remedy = diagnostic.remedy.clone().map(|Remedy { label, flag }| {
        let title = format!("Adds {flag}");
        let onclick = props.remote.edit(move |pad, _| pad.flags = format!("{} {flag}", pad.flags).trim().into());
        html! { <button class="fix" disabled={!props.is_current} {title} {onclick}>{label}</button> }
    });
    let quote = diagnostic.span.filter(|span| span.document == Document::Source);
    let quote = quote.and_then(|span| excerpt(lines.get(span.line.checked_sub(1)? as usize)?, span));
    html! {
        <li class={diagnostic.severity.word()}>
            <p><strong>{diagnostic.severity.word()}</strong>{" "}{place(diagnostic.span)}{" "}{&diagnostic.message}</p>
            if let Some([before, marked, after]) = quote {
                <pre>{before}<mark>{marked}</mark>{after}</pre>
            }
            for note in &diagnostic.notes {
                <p class="note"><strong>{"note"}</strong>{" "}{place(note.span)}{" "}{&note.message}</p>
            }
            {fix}
            {remedy}
        </li>
    }
}

/// The part of `line` before, in and after `span`, which starts on it.
fn excerpt(line: &str, span: Span) -> Option<[&str; 3]> {
    let (before, rest) = line.split_at_checked(span.column.checked_sub(1)? as usize)?;
    let rest = &rest[..rest.floor_char_boundary(CONTEXT)];
    let mut units = 0;
    let end = rest.find(|c: char| {
        units += c.len_utf16() as u32;
        units > span.to.saturating_sub(span.from)
    });
    let (marked, after) = rest.split_at(end.unwrap_or(rest.len()));
    Some([before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..].trim_start(), marked, after])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_mixes_byte_columns_and_utf16_lengths() {
        let span = Span { document: Document::Source, from: 10, to: 13, line: 1, column: 6 };
        assert_eq!(excerpt("  é 𝑥y z", span), Some(["é ", "𝑥y", " z"]));
        assert_eq!(excerpt("a", span), None);
    }
}
