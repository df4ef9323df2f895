//! CodeMirror as a component.

use std::cell::RefCell;
use std::rc::Rc;

use irpad_protocol::{Change, Diagnostic, Document, Position, Report, Request, Span};
use js_sys::Function;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::app::Message;
use super::remote::Remote;
use crate::glue;

const DOCUMENTS: [Document; 4] = [Document::Source, Document::After, Document::Irdl, Document::Listing];

/// Lets other components move the cursor and edit the text of the editors that exist.
#[derive(Clone, Default)]
pub struct Editors(Rc<[RefCell<Option<Rc<glue::Editor>>>; DOCUMENTS.len()]>);

impl Editors {
    fn with(&self, document: Document, act: impl FnOnce(&glue::Editor)) {
        let editor = self.0[document as usize].borrow().clone();
        editor.inspect(|editor| act(editor));
    }

    pub fn select(&self, span: Span) {
        self.with(span.document, |editor| editor.select(span.from, span.to));
    }

    pub fn replace(&self, span: Span, text: &str) {
        self.with(span.document, |editor| editor.replace(span.from, span.to, text));
    }

    /// Lights up the lines of these spans, and no others.
    pub fn light(&self, spans: &[Span]) {
        for document in DOCUMENTS {
            let own: Vec<_> = spans.iter().filter(|span| span.document == document).collect();
            self.with(document, |editor| editor.light(glue::to_js(&own)));
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub document: Document,
    pub label: &'static str,
    /// What an empty editor says.
    #[prop_or_default]
    pub hint: &'static str,
    pub text: Rc<str>,
    #[prop_or_default]
    pub editable: bool,
    #[prop_or_default]
    pub hidden: bool,
    /// None while there are none for this very text; the old marks then move along with the edits.
    #[prop_or_default]
    pub diagnostics: Option<Rc<[Diagnostic]>>,
    #[prop_or_default]
    pub changes: Rc<[Change]>,
    pub remote: Remote,
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let &Props { document, label, hint, editable, hidden, .. } = props;
    let parent = use_node_ref();
    // The text that the editor is known to hold, so that what the user types is not sent back to it.
    let held = use_mut_ref(|| Rc::<str>::from(""));

    use_effect_with(props.remote.clone(), {
        let (parent, held) = (parent.clone(), held.clone());
        move |remote: &Remote| {
            let edit = remote.edit(move |pad, text| match document {
                Document::Source => pad.source = text,
                Document::After => pad.after = text,
                Document::Irdl => pad.irdl = text,
                Document::Listing => {}
            });
            let on_change = Closure::<dyn Fn(String)>::new(move |text: String| {
                let text = Rc::<str>::from(text);
                held.replace(text.clone());
                edit.emit(text);
            });
            let describe = describer(remote.clone(), document);
            let listener = editable.then(|| on_change.as_ref().unchecked_ref());
            let create = |parent| glue::Editor::new(&parent, label, hint, describe.as_ref().unchecked_ref(), listener);
            let editors = remote.editors.clone();
            editors.0[document as usize].replace(parent.cast().map(create).map(Rc::new));
            move || {
                editors.0[document as usize].take().inspect(|editor| editor.destroy());
                drop((on_change, describe));
            }
        }
    });
    use_effect_with(
        (props.remote.clone(), props.text.clone(), props.changes.clone()),
        move |(remote, text, changes)| {
            if held.replace(text.clone()) != *text {
                remote.editors.with(document, |editor| editor.set_text(text));
            }
            remote.editors.with(document, |editor| editor.set_changes(glue::to_js(changes)));
        },
    );
    use_effect_with((props.remote.clone(), props.diagnostics.clone()), move |(remote, diagnostics)| {
        if let Some(diagnostics) = diagnostics {
            let is_own = |diagnostic: &&Diagnostic| diagnostic.span.is_some_and(|span| span.document == document);
            let own: Vec<_> = diagnostics.iter().filter(is_own).collect();
            remote.editors.with(document, |editor| editor.set_diagnostics(glue::to_js(&own)));
        }
    });
    html! { <div class="editor" ref={parent} {hidden} /> }
}

/// Answers the editor's questions about a place. See `www/editor/values.js` for the purposes.
fn describer(remote: Remote, document: Document) -> Closure<dyn Fn(u32, String, Function)> {
    Closure::new(move |offset, purpose: String, resolve: Function| {
        let request = Request::Describe(Position { document, offset, contents: purpose == "hover" });
        remote.ask(request, move |remote, report| {
            let Report::Description(description) = report else { return };
            if purpose != "hover" {
                remote.editors.light(&description.linked);
            }
            if let Some(value) = description.value.as_ref().filter(|_| purpose == "inspect") {
                remote.send.emit(Message::Inspect(value.tensor));
            }
            _ = resolve.call1(&JsValue::NULL, &glue::to_js(&description.value));
        });
    })
}
