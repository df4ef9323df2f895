//! The dialog that turns the pad into a link, a snippet or a reproducer.

use std::rc::Rc;

use irpad_protocol::{Compilation, Pad, Report, Request, link};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::app::{Dialog, Message};
use super::dialog::Modal;
use super::dom::toggle;
use super::format;
use super::icon::{self, icon};
use super::remote::Remote;
use crate::session::Errand;
use crate::{export, glue};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Link,
    Element,
    Iframe,
    Report,
    Command,
    Test,
}

const FORMATS: [(Format, &str, &str); 6] = [
    (Format::Link, "Link", "The whole pad is in the link's fragment, which no server sees."),
    (Format::Element, "Embed", "For any web page. It loads when it is scrolled into view, and sizes itself."),
    (Format::Iframe, "Iframe", "For a page that allows no scripts."),
    (Format::Report, "Bug report", "Markdown for an issue."),
    (Format::Command, "Command", "The same input and flags for the upstream tool."),
    (Format::Test, "Lit test", "CHECK lines that expect the output of the last pass."),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub pad: Pad,
    pub compilation: Rc<Compilation>,
    /// What is wrong, a line for each thing.
    pub findings: Vec<String>,
    pub format: Format,
    pub remote: Remote,
}

#[component]
pub fn Share(Props { pad, compilation, findings, format, remote }: &Props) -> Html {
    let fragment = use_memo(pad.clone(), link::encode);
    let test = use_state(|| Ok(String::new()));
    let status = use_state(|| "");
    use_effect_with((*format, export::command(pad, compilation)), {
        let (test, status, remote) = (test.setter(), status.setter(), remote.clone());
        move |(format, command)| {
            status.set("");
            if *format == Format::Test {
                let then = Box::new(move |report| match report {
                    Report::Test(text) => test.set(Ok(text)),
                    Report::Refused(reason) => test.set(Err(format::sentence(&reason))),
                    _ => {}
                });
                remote.send.emit(Message::Errand(Errand { request: Request::WriteTest(command.clone()), then }));
            }
        }
    });

    let site = glue::site();
    let short = match &*fragment {
        Ok(fragment) if fragment.len() <= link::MAX_LENGTH => Ok(fragment),
        Ok(_) => Err("This pad is too large for a link. Send it as a file, which irpad opens.".to_owned()),
        Err(error) => Err(format::sentence(&error.to_string())),
    };
    let url = short.clone().map(|fragment| format!("{site}#{fragment}"));
    let text = match format {
        Format::Link => url,
        Format::Element => Ok(export::element(pad, &site)),
        Format::Iframe => short.map(|fragment| export::iframe(&site, fragment)),
        Format::Report => Ok(export::report(pad, compilation, findings, url.as_deref().ok())),
        Format::Command => Ok(export::script(pad, compilation)),
        Format::Test => (*test).clone(),
    };
    let copy = {
        let (text, status) = (text.clone().unwrap_or_default(), status.setter());
        move |_| {
            let status = status.clone();
            Remote::copy(&text, move |outcome| status.set(outcome));
        }
    };
    let save = {
        let fragment = fragment.clone();
        move |_| fragment.iter().for_each(|fragment| glue::download("pad.irpad", fragment.as_bytes()))
    };
    let choose = |format| remote.on(move |_| Message::Dialog(Some(Dialog::Share(format))));
    html! {
        <Modal label="Share" class="share" remote={remote.clone()}>
            <div class="pane-head">
                <h2>{"Share"}</h2>
                for (choice, name, about) in FORMATS {
                    {toggle(name, about, choice == *format, choose(choice))}
                }
            </div>
            <p class="dim">{FORMATS.iter().find(|it| it.0 == *format).map(|it| it.2)}</p>
            {match &text {
                Ok(text) => html! {
                    <textarea aria-label="Text to share" readonly=true value={text.clone()}
                        onfocus={|event: FocusEvent| event.target_unchecked_into::<HtmlTextAreaElement>().select()} />
                },
                Err(reason) => html! { <p class="empty">{reason}</p> },
            }}
            <footer>
                <button onclick={save} disabled={fragment.is_err()}>{icon(icon::DOWNLOAD)}{"Save the pad as a file"}</button>
                <span class="spacer" />
                <span role="status" class="dim">{*status}</span>
                <button class="primary" autofocus=true onclick={copy} disabled={text.is_err()}>{icon(icon::COPY)}{"Copy"}</button>
            </footer>
        </Modal>
    }
}
