//! What floats over the panes: progress, a halt, a notice.

use yew::prelude::*;

use super::app::{App, Dialog, Message, TICK};
use super::format;
use super::icon::{self, icon_button};
use super::share::Format;
use crate::session::Halt;

/// Where the site's owner takes bug reports.
const ISSUES: Option<&str> = option_env!("IRPAD_ISSUES_URL");

impl App {
    pub(super) fn toasts(&self) -> Html {
        html! { <div class="toasts" role="status">{self.activity()}{self.notice()}</div> }
    }

    fn activity(&self) -> Html {
        let remote = &self.remote;
        let resume = html! { <button onclick={remote.on(|_| Message::Resume)}>{"Run again"}</button> };
        match (&self.session.halt, self.session.activity()) {
            (Some(Halt::Cancelled), _) => html! { <div class="toast"><p>{"Cancelled."}</p>{resume}</div> },
            (Some(Halt::Failed(reason)), _) => html! {
                <div class="toast error">
                    <p>{format!("The engine stopped: {reason}. Your text is kept.")}</p>
                    <button onclick={remote.on(|_| Message::Dialog(Some(Dialog::Share(Format::Report))))}>{"Write a report"}</button>
                    if let Some(href) = ISSUES {
                        <a class="button" {href} target="_blank" rel="noopener">{"File it"}</a>
                    }
                    {resume}
                </div>
            },
            (None, Some(activity)) if self.waited >= 2 * TICK => html! {
                <div class="toast">
                    <span class="spinner" />
                    <p>
                        {activity}{"… "}
                        <span class="dim" aria-hidden="true">{&self.progress}{" "}{format::duration(self.waited.into())}</span>
                    </p>
                    <button onclick={remote.on(|_| Message::Cancel)}>{"Cancel"}</button>
                </div>
            },
            _ => Html::default(),
        }
    }

    fn notice(&self) -> Html {
        html! {
            if let Some(notice) = &self.notice {
                <div class="toast">
                    <p>{&notice.text}</p>
                    if notice.undo.is_some() {
                        <button onclick={self.remote.on(|_| Message::Undo)}>{"Undo"}</button>
                    }
                    {icon_button(icon::CLOSE, "Dismiss", self.remote.on(|_| Message::Notify(None)))}
                </div>
            }
        }
    }
}
