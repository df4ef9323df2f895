//! The bar at the top: examples, files, the theme and sharing.

use std::rc::Rc;

use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::app::{Dialog, Message};
use super::dom::{self, Sift};
use super::icon::{self, icon, icon_button};
use super::remote::Remote;
use super::share::Format;
use crate::settings::Example;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub examples: Rc<[Example]>,
    pub source: Rc<str>,
    /// Whether the pad came in a link.
    pub is_shared: bool,
    pub wrap: bool,
    pub remote: Remote,
}

#[component]
pub fn Header(Props { examples, source, is_shared, wrap, remote }: &Props) -> Html {
    let send = &remote.send;
    let menu = use_node_ref();
    let shown = examples.iter().find(|example| example.pad.source == *source).map(|example| example.title.clone());
    use_effect_with((menu.clone(), shown), |(menu, shown)| {
        if let Some(menu) = menu.cast::<HtmlSelectElement>() {
            menu.set_value(shown.as_deref().unwrap_or(""));
        }
    });
    let load = {
        let examples = examples.clone();
        send.sift(move |event| {
            let example = examples.iter().find(|example| example.title == dom::select_value(&event))?;
            Some(Message::Load(format!("Opened “{}”.", example.title), Box::new(example.pad.clone())))
        })
    };
    let switch_theme = send.reform(|_| {
        Message::Prefer(Box::new(|preferences| {
            let system = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
            preferences.dark = Some(!preferences.dark.unwrap_or(system.is_some_and(|query| query.matches())));
        }))
    });
    html! {
        <header>
            <h1><span class="logo" />{"irpad"}</h1>
            if *is_shared {
                <p class="visiting">
                    <span>{"This pad came in a link. Yours is untouched."}</span>
                    <button onclick={send.reform(|_| Message::Leave { keep: true })}>{"Make it mine"}</button>
                    <button onclick={send.reform(|_| Message::Leave { keep: false })}>{"Back to mine"}</button>
                </p>
            } else {
                <p class="tagline">{"Rewrite MLIR, run it, look inside"}</p>
            }
            <select ref={menu} aria-label="Examples" onchange={load}>
                <option value="" disabled=true>{"Examples"}</option>
                for group in examples.chunk_by(|a, b| a.group == b.group) {
                    <optgroup label={group[0].group.clone()}>
                        for example in group {
                            <option>{&example.title}</option>
                        }
                    </optgroup>
                }
            </select>
            <label class="button quiet" title="Open a file, or drop it on the page">
                {icon(icon::OPEN)}
                <input type="file" class="unseen" aria-label="Open a file"
                    onchange={send.sift(|event| dom::chosen_file(&event).map(Message::Open))} />
            </label>
            {icon_button(icon::DOWNLOAD, "Save the input", send.reform(|_| Message::Save))}
            <button class="quiet" aria-label="Wrap long lines" title="Wrap long lines" aria-pressed={wrap.to_string()}
                onclick={send.reform(|_| Message::Prefer(Box::new(|it| it.wrap ^= true)))}>{icon(icon::WRAP)}</button>
            {icon_button(icon::THEME, "Switch between light and dark", switch_theme)}
            <a class="button quiet" href="manual/page.html" target="_blank" aria-label="Manual" title="Manual">{icon(icon::BOOK)}</a>
            <button class="primary" aria-haspopup="dialog"
                onclick={send.reform(|_| Message::Dialog(Some(Dialog::Share(Format::Link))))}>{icon(icon::SHARE)}{"Share"}</button>
        </header>
    }
}
