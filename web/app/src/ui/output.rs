//! The pane with the IR at the chosen stop.

use std::rc::Rc;

use irpad_protocol::{Document, Flow, Graph, Listing, Stop, TensorId};
use yew::prelude::*;

use super::dom::toggle;
use super::editor::Editor;
use super::graph::GraphView;
use super::icon::{self, icon_button};
use super::remote::Remote;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub listing: Option<Rc<Listing>>,
    pub graph: Option<Rc<Graph>>,
    pub stop: Option<Stop>,
    pub is_stale: bool,
    pub diff: bool,
    pub generic: bool,
    pub locations: bool,
    pub flow: Option<Flow>,
    pub tensor: Option<TensorId>,
    pub remote: Remote,
}

#[component]
pub fn Output(props: &Props) -> Html {
    let (listing, remote) = (props.listing.clone().unwrap_or_default(), &props.remote);
    let copy = {
        let (listing, remote) = (listing.clone(), remote.clone());
        Callback::from(move |_| {
            let remote = remote.clone();
            Remote::copy(&after(&listing), move |outcome| remote.notify(outcome));
        })
    };
    let (removed, added) =
        listing.changes.iter().fold((0, 0), |sum, change| (sum.0 + change.removed, sum.1 + change.added));
    let (is_text, is_diff) = (props.flow.is_none(), props.flow.is_none() && props.diff);
    let text = |diff| remote.edit(move |pad, _| (pad.diff, pad.graph) = (diff, None));
    let graph = |flow| remote.edit(move |pad, _| pad.graph = Some(flow));
    html! {
        <section class={classes!("pane", "output", props.is_stale.then_some("stale"))} aria-label="Rewritten IR">
            <div class="pane-head">
                <h2>{"Rewritten IR"}</h2>
                if props.is_stale && props.listing.is_some() {
                    <span class="badge">{"out of date"}</span>
                } else if is_diff && added + removed == 0 {
                    <span class="badge">{"no change"}</span>
                } else if is_diff {
                    <span class="badge"><ins>{format!("+{added}")}</ins>{" "}<del>{format!("−{removed}")}</del></span>
                }
                <span class="spacer" />
                <span class="segments">
                    {toggle("Text", "Show the IR at this stop", is_text && !is_diff, text(false))}
                    {toggle("Diff", "Compare with the stop before", is_diff, text(true))}
                    {toggle("Graph", "Draw the flow of values", props.flow == Some(Flow::Data), graph(Flow::Data))}
                    {toggle("Blocks", "Draw the flow of control", props.flow == Some(Flow::Control), graph(Flow::Control))}
                </span>
                {toggle("Generic", "Print the generic form", props.generic, remote.edit(|pad, _| pad.generic ^= true))}
                {toggle("Locs", "Print locations", props.locations, remote.edit(|pad, _| pad.locations ^= true))}
                {icon_button(icon::COPY, "Copy the output", copy)}
            </div>
            <Editor document={Document::Listing} label="Output text" text={listing.text.clone()} hidden={!is_text}
                changes={listing.changes.clone()} remote={remote.clone()} />
            if let Some(graph) = props.graph.clone().filter(|_| !is_text) {
                <GraphView {graph} tensor={props.tensor} remote={remote.clone()} />
            }
            if let Some(stop) = props.stop.as_ref().filter(|stop| !stop.patterns.is_empty()) {
                <ul class="patterns" aria-label="Patterns that fired" tabindex="0">
                    for (name, count) in &stop.patterns {
                        <li><code>{name}</code>{(*count > 1).then(|| format!(" ×{count}"))}</li>
                    }
                </ul>
            }
        </section>
    }
}

/// The text without the lines that a diff shows as removed.
fn after(listing: &Listing) -> String {
    let mut changes = listing.changes.iter().peekable();
    let lines = (1..).zip(listing.text.split_inclusive('\n')).filter(|&(line, _)| {
        while changes.next_if(|change| change.line + change.removed <= line).is_some() {}
        changes.peek().is_none_or(|change| line < change.line)
    });
    lines.map(|(_, text)| text).collect()
}

#[cfg(test)]
mod tests {
    use irpad_protocol::Change;

    use super::*;

    #[test]
    fn a_copied_diff_has_no_removed_lines() {
        let changes = vec![Change { line: 2, removed: 2, added: 1 }, Change { line: 6, removed: 0, added: 1 }];
        assert_eq!(after(&Listing { text: "a\nb\nc\nd\ne\nf\n".into(), changes: changes.into() }), "a\nd\ne\nf\n");
    }
}
