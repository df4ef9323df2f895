//! The stops of the pipeline, one of which is on show.

use std::rc::Rc;

use irpad_protocol::{Compilation, Stop};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::dom::Select;
use super::format;
use super::remote::Remote;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub compilation: Option<Rc<Compilation>>,
    pub stop: Option<u32>,
    pub section: u32,
    /// The stop at which the results change.
    pub difference: Option<u32>,
    pub remote: Remote,
}

/// Radio buttons, so that the arrow keys step through the passes.
#[component]
pub fn Timeline(props: &Props) -> Html {
    let compilation = props.compilation.clone().unwrap_or_default();
    let stops = &compilation.stops;
    let strip = use_node_ref();
    use_effect_with((strip.clone(), props.stop, props.difference), |(strip, ..)| {
        strip.cast().and_then(|strip| centre_chosen(&strip));
    });
    let chip = |(index, stop): (usize, &Stop)| {
        let choice = (index + 1 < stops.len()).then_some(index as u32);
        let growth = index.checked_sub(1).map_or(0, |before| i64::from(stop.ops) - i64::from(stops[before].ops));
        let is_idle = stop.pass.is_some() && !stop.changed;
        let differs = props.difference == Some(index as u32);
        html! {
            <label class={classes!("stop", is_idle.then_some("idle"), differs.then_some("differs"))}>
                <input type="radio" class="unseen" name="stop" checked={props.stop == Some(index as u32)}
                    onchange={props.remote.edit(move |pad, _| pad.stop = choice)} />
                <b>{stop.pass.as_deref().unwrap_or("input")}</b>
                <small>
                    {if is_idle { "no change".into() } else { format::count(stop.ops.into(), "op") }}
                    if growth != 0 {
                        {format!(" ({growth:+})").replace('-', "−")}
                    }
                    {stop.milliseconds.map(|time| format!(" · {}", format::duration(time)))}
                </small>
                if differs {
                    <span class="badge error">{"changes the result"}</span>
                }
            </label>
        }
    };
    let sections = (1..).zip(&compilation.sections).map(|(number, section): (u32, _)| {
        format!("{} Section {number}, line {}", if section.failed { "✗" } else { "✓" }, section.line)
    });
    let choose_section = props.remote.edit(|pad, section| {
        (pad.section, pad.stop, pad.entry, pad.inputs) = (section as u32, None, None, Rc::default());
    });
    html! {
        <div ref={strip} class="timeline" role="group" aria-label="Stops">
            if let Some(last) = compilation.sections.len().checked_sub(1) {
                <Select label="Section" options={Vec::from_iter(sections)} selected={last.min(props.section as usize)}
                    on_select={choose_section} />
            }
            {for stops.iter().enumerate().map(chip)}
            if let Some(pass) = &compilation.failed {
                <span class="stop failed"><b>{pass}</b><small>{"failed"}</small></span>
            } else if stops.is_empty() && props.compilation.is_some() {
                <span class="stop failed"><b>{"input"}</b><small>{"has errors"}</small></span>
            }
        </div>
    }
}

/// Scrolls the strip, and nothing around it, if the chosen stop is out of sight.
fn centre_chosen(strip: &HtmlElement) -> Option<()> {
    let stop: HtmlElement = strip.query_selector(".stop:has(:checked)").ok()??.unchecked_into();
    let (left, room) = (stop.offset_left(), strip.client_width() - stop.offset_width());
    if !(left - room..=left).contains(&strip.scroll_left()) {
        strip.set_scroll_left(left - room / 2);
    }
    Some(())
}
