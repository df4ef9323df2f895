//! A modal dialog that Escape, its button and a click outside all close.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::app::Message;
use super::dom::Sift;
use super::icon::{self, icon_button};
use super::remote::Remote;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: &'static str,
    pub class: &'static str,
    pub remote: Remote,
    pub children: Html,
}

#[component]
pub fn Modal(Props { label, class, remote, children }: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| _ = node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal()));
    let close = {
        let node = node.clone();
        Callback::from(move |_| node.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close))
    };
    let onclick = close.sift(|event: MouseEvent| event.target_dyn_into::<HtmlDialogElement>().map(|_| event));
    html! {
        <dialog ref={node} class={*class} aria-label={*label} {onclick} onclose={remote.on(|_| Message::Dialog(None))}>
            {children.clone()}
            {icon_button(icon::CLOSE, "Close", close)}
        </dialog>
    }
}
