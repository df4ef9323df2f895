//! The line under the timeline that says what the check found.

use std::rc::Rc;

use irpad_protocol::{Difference, Verdict};
use yew::prelude::*;

use super::format;
use super::remote::Remote;

/// `pass` names the stop at which the results change.
pub fn banner(verdict: Option<Rc<Verdict>>, pass: Option<String>, is_stale: bool, remote: &Remote) -> Html {
    let verdict = verdict.unwrap_or_else(|| Rc::new(Verdict { summary: "checking…".into(), ..Verdict::default() }));
    let tone = match *verdict {
        _ if is_stale => "note",
        Verdict { difference: Some(_), .. } => "error",
        Verdict { compared: 0, .. } => "warning",
        _ => "success",
    };
    let show = |Difference { stop, entry, inputs, .. }: Difference| {
        remote.edit(move |pad, _| {
            (pad.stop, pad.entry, pad.inputs) = (Some(stop), Some(entry.clone()), inputs.clone().into());
            (pad.diff, pad.graph) = (true, None);
        })
    };
    let place = pass.map_or(String::new(), |pass| format!("at the stop “{pass}”, "));
    let summary = format::sentence(&(place + &verdict.summary));
    let (finding, small_print) = summary.split_at(summary.find(". ").map_or(summary.len(), |end| end + 1));
    html! {
        <div class={classes!("verdict", tone)} role="status" aria-label="Verdict">
            <strong>{finding}</strong>
            if !small_print.is_empty() {
                <span>{small_print}</span>
            }
            if let Some(difference) = &verdict.difference {
                <span class="details">{for difference.details.iter().map(|line| html! { <code>{line}</code> })}</span>
                <button disabled={is_stale} onclick={show(difference.clone())}
                    title="Go to the stop, show its diff and run it on these inputs">{"Show me"}</button>
            }
        </div>
    }
}
