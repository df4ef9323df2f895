//! Reading what the user gave to a form control.

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{File, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

pub trait Sift<T> {
    /// A handler that passes on what `pick` finds in an event, if anything.
    fn sift<Event: 'static>(&self, pick: impl Fn(Event) -> Option<T> + 'static) -> Callback<Event>;
}

impl<T: 'static> Sift<T> for Callback<T> {
    fn sift<Event: 'static>(&self, pick: impl Fn(Event) -> Option<T> + 'static) -> Callback<Event> {
        let next = self.clone();
        Callback::from(move |event| _ = pick(event).map(|picked| next.emit(picked)))
    }
}

pub fn input_value(event: &impl TargetCast) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn select_value(event: &Event) -> String {
    event.target_unchecked_into::<HtmlSelectElement>().value()
}

/// The file just chosen. The control is cleared, so that choosing it again is a change too.
pub fn chosen_file(event: &Event) -> Option<File> {
    let input = event.target_unchecked_into::<HtmlInputElement>();
    let file = input.files()?.get(0);
    input.set_value("");
    file
}

pub fn read_file(file: File, then: impl FnOnce(Option<Vec<u8>>) + 'static) {
    spawn_local(async move {
        let buffer = JsFuture::from(file.array_buffer()).await.ok();
        then(buffer.map(|buffer| js_sys::Uint8Array::new(&buffer).to_vec()));
    });
}

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: AttrValue,
    pub options: Vec<String>,
    pub selected: Option<usize>,
    pub on_select: Callback<usize>,
}

/// A `<select>` that always shows `selected`, which the attribute alone does not achieve once the user has chosen.
#[component]
pub fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    let (select, selected) = (node.clone(), props.selected);
    use_effect(move || {
        if let Some(select) = select.cast::<HtmlSelectElement>() {
            select.set_selected_index(selected.map_or(-1, |index| index as i32));
        }
    });
    let onchange = props.on_select.sift(|event| select_value(&event).parse().ok());
    html! {
        <select ref={node} aria-label={&props.label} {onchange}>
            for (index, option) in props.options.iter().enumerate() {
                <option value={index.to_string()}>{option}</option>
            }
        </select>
    }
}

/// A button that is on or off.
pub fn toggle(label: &'static str, title: &'static str, on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="toggle" aria-pressed={on.to_string()} {title} {onclick}>{label}</button> }
}
