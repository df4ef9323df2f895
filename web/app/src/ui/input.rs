//! The pane with the texts that the user edits.

use std::rc::Rc;

use irpad_protocol::{Diagnostic, Document, Program};
use yew::prelude::*;

use super::app::Message;
use super::dom::toggle;
use super::editor::Editor;
use super::remote::Remote;

/// Each document's tab, its editor's name, and what it is for.
const DOCUMENTS: [(Document, &str, &str, &str); 3] = [
    (
        Document::Source,
        "IR",
        "Input text",
        "Type or paste MLIR, a lit test or a --mlir-print-ir-after-all log, or drop a file.",
    ),
    (
        Document::After,
        "After",
        "After text",
        "Paste what another compiler made of the input, and Check compares the two.",
    ),
    (Document::Irdl, "IRDL", "IRDL text", "Define dialects in IRDL, and the input can use their ops and types."),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub program: Program,
    pub document: Document,
    pub diagnostics: Option<Rc<[Diagnostic]>>,
    pub readonly: bool,
    /// Whether documents that are empty have tabs too.
    pub offers_more: bool,
    pub remote: Remote,
}

#[component]
pub fn InputPane(Props { program, document: shown, diagnostics, readonly, offers_more, remote }: &Props) -> Html {
    let text = |document| program.text(document).cloned().unwrap_or_default();
    let exists = |document| document == Document::Source || document == *shown || !text(document).is_empty();
    let tabs: Vec<_> = DOCUMENTS.into_iter().filter(|tab| *offers_more || exists(tab.0)).collect();
    html! {
        <section class="pane" aria-label="Input IR">
            <div class="pane-head">
                <h2>{"Input IR"}</h2>
                <span class="spacer" />
                for &(document, name, _, hint) in tabs.iter().filter(|_| tabs.len() > 1) {
                    <span class={classes!((document != Document::Source && !text(document).is_empty()).then_some("filled"))}>
                        {toggle(name, hint, document == *shown, remote.on(move |_| Message::Document(document)))}
                    </span>
                }
            </div>
            for (document, name, label, hint) in DOCUMENTS.into_iter().filter(|tab| exists(tab.0)) {
                <Editor key={name} {document} {label} {hint} text={text(document)} editable={!readonly}
                    hidden={document != *shown} diagnostics={diagnostics.clone()} remote={remote.clone()} />
            }
        </section>
    }
}
