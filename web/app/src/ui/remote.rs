//! How a component acts on the [`App`](super::App).

use irpad_protocol::{Pad, Report, Request};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::Callback;

use super::app::Message;
use super::editor::Editors;
use crate::glue;
use crate::session::Errand;

/// It is made once and always compares equal, so it never causes a component to be drawn again.
#[derive(Clone)]
pub struct Remote {
    pub send: Callback<Message>,
    pub editors: Editors,
}

impl PartialEq for Remote {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Remote {
    /// A handler that sends a message for each event.
    pub fn on<Event: 'static>(&self, message: impl Fn(Event) -> Message + 'static) -> Callback<Event> {
        self.send.reform(message)
    }

    /// A handler that changes the pad for each event.
    pub fn edit<Event: 'static>(&self, change: impl Fn(&mut Pad, Event) + Clone + 'static) -> Callback<Event> {
        self.on(move |event| {
            let change = change.clone();
            Message::Edit(Box::new(move |pad| change(pad, event)))
        })
    }

    /// Asks the engine. A refusal is shown to the user.
    pub fn ask(&self, request: Request, then: impl FnOnce(&Remote, Report) + 'static) {
        let remote = self.clone();
        let then = Box::new(move |report| match report {
            Report::Refused(reason) => remote.notify(super::format::sentence(&reason)),
            report => then(&remote, report),
        });
        self.send.emit(Message::Errand(Errand { request, then }));
    }

    pub fn notify(&self, text: impl Into<String>) {
        self.send.emit(Message::Notify(Some(text.into())));
    }

    /// Copies to the clipboard, and says whether that worked.
    pub fn copy(text: &str, then: impl FnOnce(&'static str) + 'static) {
        let copied = JsFuture::from(glue::copy(text));
        spawn_local(async move {
            then(if copied.await.is_ok() { "Copied." } else { "The browser did not allow copying." });
        });
    }
}
