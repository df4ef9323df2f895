//! The root component: owns the pad, the session and the worker. [`super::layout`] draws it.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::{Interval, Timeout};
use irpad_protocol::{Document, Pad, Report, Request, Span, TensorId, Window, flags, link};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;
use yew::prelude::*;

use super::editor::Editors;
use super::remote::Remote;
use super::share::Format;
use super::{dom, format};
use crate::glue::{self, EngineWorker};
use crate::session::{Errand, Halt, Session};
use crate::settings::{Embedding, Example, PAD_KEY, PREFERENCES_KEY, Preferences};

/// How often, in milliseconds, a busy page looks at the clock. Shorter work shows no progress.
pub const TICK: u32 = 250;
/// An obsolete request is left to finish for this long, since a terminated worker keeps a core busy for a while.
const PATIENCE: u32 = 1000;
/// How long a notice that needs no answer stays.
const NOTICE_TIME: u32 = 8000;

pub struct App {
    pub(super) pad: Pad,
    pub(super) mode: Mode,
    pub(super) preferences: Preferences,
    pub(super) examples: Rc<[Example]>,
    pub(super) session: Session,
    /// How long the request under way has taken, in milliseconds, and how far it says that it has got.
    pub(super) waited: u32,
    pub(super) progress: String,
    pub(super) notice: Option<Notice>,
    pub(super) dialog: Option<Dialog>,
    /// The text that the input pane shows.
    pub(super) document: Document,
    /// The pane that a narrow screen shows.
    pub(super) tab: usize,
    pub(super) remote: Remote,
    /// What to select once its editor is on show.
    reveal: Option<Span>,
    worker: EngineWorker,
    ticker: Option<Interval>,
    _listeners: (Closure<dyn Fn(JsValue)>, [EventListener; 2]),
}

/// Whose pad is on show, which decides where edits are kept.
pub enum Mode {
    /// In the browser's storage.
    Own,
    /// It came in a link, so edits last only as long as the tab.
    Shared { own: Pad },
    /// Nowhere.
    Embedded(Embedding),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Passes,
    Share(Format),
}

/// A passing message, which may offer to bring back the pad that was just replaced.
pub struct Notice {
    pub text: String,
    pub undo: Option<Pad>,
    _expiry: Option<Timeout>,
}

pub enum Message {
    Edit(Box<dyn FnOnce(&mut Pad)>),
    Prefer(Box<dyn FnOnce(&mut Preferences)>),
    /// Replaces the pad, with this notice if that loses any work.
    Load(String, Box<Pad>),
    /// Replaces the pad with what Reduce made of it, which is always announced.
    Reduced(String, Box<Pad>),
    /// Opens the link in the address bar.
    Follow,
    /// Leaves a shared pad, after making it the user's own or not.
    Leave {
        keep: bool,
    },
    Open(File),
    Save,
    Undo,
    Notify(Option<String>),
    Dialog(Option<Dialog>),
    Document(Document),
    Tab(usize),
    Reveal(Span),
    Inspect(TensorId),
    Look(Option<Window>),
    Reduce,
    Errand(Errand),
    Hear(Box<Heard>),
    Cancel,
    Resume,
    Tick,
}

/// A message from the worker.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Heard {
    Progress(String),
    Report(Report),
    Failure(String),
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let remote = Remote { send: context.link().callback(|message| message), editors: Editors::default() };
        let unreadable = || Heard::Failure("its answer could not be read".into());
        let hear = remote.on(move |heard| Message::Hear(Box::new(glue::from_js(heard).unwrap_or_else(unreadable))));
        let listener = Closure::new(move |heard| hear.emit(heard));
        let follow = remote.on(|()| Message::Follow);
        let on_link = EventListener::new(&gloo::utils::window(), "hashchange", move |_| follow.emit(()));
        let examples: Rc<[Example]> = glue::from_js(glue::examples()).expect("the examples are pads");
        let mut preferences: Preferences = glue::from_js(glue::stored(PREFERENCES_KEY)).unwrap_or_default();
        let (pad, mode) = match glue::from_js::<Embedding>(glue::embedding()) {
            Some(mut embedding) => {
                preferences.dark = embedding.dark;
                let mut pad = embedding.pad.take().unwrap_or_default();
                if pad.flags.is_empty() {
                    pad.flags = flags::implied(&pad.source).unwrap_or_default().into();
                }
                (pad, Mode::Embedded(embedding))
            }
            None => (glue::from_js(glue::stored(PAD_KEY)).unwrap_or_else(|| examples[0].pad.clone()), Mode::Own),
        };
        let mut app = Self {
            pad: Pad::default(),
            mode,
            preferences,
            examples,
            session: Session::default(),
            waited: 0,
            progress: String::new(),
            notice: None,
            dialog: None,
            document: Document::Source,
            tab: 0,
            reveal: None,
            worker: EngineWorker::new(&listener),
            ticker: None,
            _listeners: (listener, [on_link, shortcuts(remote.send.clone())]),
            remote,
        };
        app.apply_theme();
        app.show(pad);
        app.follow();
        app.ask();
        app
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Edit(change) => self.edit(change),
            Message::Prefer(change) => {
                change(&mut self.preferences);
                self.apply_theme();
                self.store(PREFERENCES_KEY, glue::to_js(&self.preferences));
            }
            Message::Load(text, pad) => self.load(text, *pad),
            Message::Reduced(text, pad) => {
                self.notice = Some(Notice { text, undo: Some(self.show(*pad)), _expiry: None });
                self.keep();
            }
            Message::Follow => self.follow(),
            Message::Leave { keep } => self.leave(keep),
            Message::Open(file) => self.open(file),
            Message::Save => glue::download("input.mlir", self.pad.source.as_bytes()),
            Message::Undo => {
                if let Some(pad) = self.notice.take().and_then(|notice| notice.undo) {
                    self.show(pad);
                    self.keep();
                }
            }
            Message::Notify(None) => self.notice = None,
            Message::Notify(Some(text)) => {
                let dismiss = self.remote.on(|()| Message::Notify(None));
                let expiry = Timeout::new(NOTICE_TIME, move || dismiss.emit(()));
                self.notice = Some(Notice { text, undo: None, _expiry: Some(expiry) });
            }
            Message::Dialog(dialog) => self.dialog = dialog,
            Message::Document(document) => self.document = document,
            Message::Tab(tab) => self.tab = tab,
            Message::Reveal(span) => (self.document, self.tab, self.reveal) = (span.document, 0, Some(span)),
            Message::Inspect(tensor) => self.session.tensor = Some(tensor),
            Message::Look(window) => self.session.window = window,
            Message::Reduce => self.reduce(),
            Message::Errand(errand) => self.session.add(&self.pad, errand),
            Message::Hear(heard) => self.hear(*heard),
            Message::Cancel => self.replace_worker(Some(Halt::Cancelled)),
            Message::Resume => self.session.halt = None,
            Message::Tick => self.waited += TICK,
        }
        if self.waited >= PATIENCE && self.session.is_obsolete(&self.pad) {
            self.replace_worker(None);
        }
        self.ask();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        self.layout()
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let Some(span) = self.reveal.take() {
            self.remote.editors.select(span);
        }
    }
}

impl App {
    fn edit(&mut self, change: impl FnOnce(&mut Pad)) {
        let source = self.pad.source.clone();
        change(&mut self.pad);
        if source != self.pad.source {
            // A value is known by its number, which an edit may give to another.
            self.session.tensor.take_if(|tensor| matches!(tensor, TensorId::Value { .. }));
            if let Some(flags) =
                flags::implied(&self.pad.source).filter(|new| Some(new) != flags::implied(&source).as_ref())
            {
                (self.pad.flags, self.pad.stop) = (flags.into(), None);
            }
        }
        self.session.halt = None;
        self.keep();
    }

    fn keep(&self) {
        match self.mode {
            Mode::Own => self.store(PAD_KEY, glue::to_js(&self.pad)),
            Mode::Shared { .. } => glue::stash(glue::to_js(&self.pad)),
            Mode::Embedded(_) => {}
        }
    }

    fn store(&self, key: &str, value: JsValue) {
        let (stored, remote) = (JsFuture::from(glue::store(key, value)), self.remote.clone());
        wasm_bindgen_futures::spawn_local(async move {
            if stored.await.is_err() {
                remote.notify("This browser is not keeping your work. Save it to a file before you leave.");
            }
        });
    }

    /// Puts another pad on show, and returns the one that was.
    fn show(&mut self, mut pad: Pad) -> Pad {
        // The editor counts a line break as one character, and spans must agree with it.
        for text in [&mut pad.source, &mut pad.after, &mut pad.irdl].into_iter().filter(|text| text.contains('\r')) {
            *text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        (self.document, self.session.tensor, self.session.halt, self.notice) = (Document::Source, None, None, None);
        std::mem::replace(&mut self.pad, pad)
    }

    fn load(&mut self, text: String, pad: Pad) {
        let old = self.show(pad);
        self.keep();
        if self.examples.iter().all(|example| example.pad.source != old.source) {
            self.notice = Some(Notice { text, undo: Some(old), _expiry: None });
        }
    }

    fn follow(&mut self) {
        let is_embedded = matches!(self.mode, Mode::Embedded(_));
        let stashed = || glue::from_js(glue::stashed()).filter(|_| !is_embedded).map(Ok);
        match glue::fragment().map(|fragment| link::decode(&fragment)).or_else(stashed) {
            Some(Ok(pad)) => {
                let own = self.show(pad);
                if let Mode::Own = self.mode {
                    self.mode = Mode::Shared { own };
                }
            }
            Some(Err(error)) => {
                self.notice = Some(Notice { text: format::sentence(&error.to_string()), undo: None, _expiry: None });
            }
            None => self.leave(false),
        }
    }

    fn leave(&mut self, keep: bool) {
        let Mode::Shared { own } = &self.mode else { return };
        let shared = self.show(own.clone());
        self.mode = Mode::Own;
        glue::stash(JsValue::NULL);
        if keep {
            self.load("This is now your pad.".into(), shared);
        }
    }

    fn open(&self, file: File) {
        let (remote, name, flags) = (self.remote.clone(), file.name(), self.pad.flags.clone());
        dom::read_file(file, move |bytes| {
            match bytes.ok_or("it could not be read".into()).and_then(|bytes| read_pad(&name, bytes, flags)) {
                Ok(pad) => remote.send.emit(Message::Load(format!("Opened {name}."), Box::new(pad))),
                Err(reason) => remote.notify(format!("{name} was not opened: {reason}.")),
            }
        });
    }

    fn reduce(&self) {
        let mut pad = self.pad.clone();
        self.remote.ask(Request::Reduce(pad.call()), move |remote, report| {
            let Report::Reduced(program) = report else { return };
            let [before, after] = [&pad.source, &program.source].map(|text| text.lines().count() as u64);
            pad.set_program(program);
            (pad.stop, pad.inputs) = Default::default();
            let text = format!("Reduced from {} to {after}.", format::count(before, "line"));
            remote.send.emit(Message::Reduced(text, Box::new(pad)));
        });
    }

    fn hear(&mut self, heard: Heard) {
        match heard {
            Heard::Progress(progress) => self.progress = progress,
            Heard::Report(report) => {
                if let Report::Catalog(catalog) = &report {
                    glue::set_ops(glue::to_js(&catalog.ops));
                }
                self.session.finish(report);
            }
            Heard::Failure(reason) => self.replace_worker(Some(Halt::Failed(reason))),
        }
    }

    /// Sends the next request, if the worker is free and there is one.
    fn ask(&mut self) {
        if !self.session.is_busy() {
            (self.waited, self.progress, self.ticker) = Default::default();
        }
        if let Some(request) = self.session.start(&self.pad) {
            self.worker.send(glue::to_js(request));
            let tick = self.remote.on(|()| Message::Tick);
            self.ticker = Some(Interval::new(TICK, move || tick.emit(())));
        }
    }

    fn replace_worker(&mut self, halt: Option<Halt>) {
        self.worker.restart();
        self.session.abandon(halt);
    }

    fn apply_theme(&self) {
        let theme = self.preferences.dark.map_or("", |dark| if dark { "dark" } else { "light" });
        _ = gloo::utils::document_element().set_attribute("data-theme", theme);
    }
}

/// The pad that a file holds. Plain IR keeps `flags`, unless it asks for its own.
fn read_pad(name: &str, bytes: Vec<u8>, flags: Rc<str>) -> Result<Pad, String> {
    if bytes.starts_with(b"ML\xefR") {
        return Err("it is MLIR bytecode; running mlir-opt on it prints it as text".into());
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("it is not text")?;
    if name.ends_with(".irpad") {
        return link::decode(&text).map_err(|error| error.to_string());
    }
    let flags = flags::implied(&text).map_or(flags, Into::into);
    Ok(Pad { source: text.trim_start_matches('\u{feff}').into(), flags, ..Pad::default() })
}

fn shortcuts(send: Callback<Message>) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
        let Some(event) = event.dyn_ref::<KeyboardEvent>().filter(|event| event.ctrl_key() || event.meta_key()) else {
            return;
        };
        send.emit(match event.key().as_str() {
            "k" => Message::Dialog(Some(Dialog::Passes)),
            "s" => Message::Save,
            _ => return,
        });
        event.prevent_default();
    })
}
