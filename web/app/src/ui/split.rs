//! Two panes with a divider that the pointer or the arrow keys move.

use web_sys::Element;
use yew::prelude::*;

use super::dom::Sift;
const SMALLEST: f64 = 12.0;
const LARGEST: f64 = 100.0 - SMALLEST;
const STEP: f64 = 3.0;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: &'static str,
    /// One above the other, not side by side.
    #[prop_or_default]
    pub stacked: bool,
    /// The first pane's, in percent.
    pub share: f64,
    pub on_resize: Callback<f64>,
    pub first: Html,
    pub second: Html,
}

#[component]
pub fn Split(props: &Props) -> Html {
    let whole = use_node_ref();
    let (stacked, share) = (props.stacked, props.share.clamp(SMALLEST, LARGEST));
    let resize = props.on_resize.reform(|share: f64| share.clamp(SMALLEST, LARGEST));
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = {
        let whole = whole.clone();
        resize.sift(move |event: PointerEvent| {
            event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id()).then_some(())?;
            let area = whole.cast::<Element>()?.get_bounding_client_rect();
            let down = (f64::from(event.client_y()) - area.top()) / area.height();
            let across = (f64::from(event.client_x()) - area.left()) / area.width();
            Some(100.0 * if stacked { down } else { across })
        })
    };
    let onkeydown = resize.sift(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => Some(share - STEP),
        "ArrowRight" | "ArrowDown" => Some(share + STEP),
        _ => None,
    });
    html! {
        <div ref={whole} class={classes!("split", stacked.then_some("stacked"))} ~style={format!("--share:{share}%")}>
            {props.first.clone()}
            <div role="separator" tabindex="0" aria-label={props.label} aria-valuenow={format!("{share:.0}")}
                aria-orientation={if stacked { "horizontal" } else { "vertical" }}
                {onpointerdown} {onpointermove} {onkeydown} />
            {props.second.clone()}
        </div>
    }
}
