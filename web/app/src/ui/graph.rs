//! A function as a picture. A library places the nodes; this draws them, and pans and zooms.

use std::rc::Rc;

use irpad_protocol::{Graph, Node, Role, TensorId};
use serde::Deserialize;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Element;
use yew::prelude::*;

use super::app::Message;
use super::dom::Sift;
use super::format;
use super::icon::{self, icon_button};
use super::remote::Remote;
use crate::glue;

/// In pixels, for the font that `graph.css` sets.
const CHARACTER_WIDTH: f64 = 6.7;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 8.0;
const ZOOM_STEP: f64 = 1.25;

/// What `www/page/layout-worker.js` answers. Points are centres.
#[derive(Deserialize, PartialEq)]
struct Placement {
    size: [f64; 2],
    nodes: Vec<[f64; 2]>,
    edges: Vec<Route>,
}

#[derive(Deserialize, PartialEq)]
struct Route {
    points: Vec<[f64; 2]>,
    label: [f64; 2],
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub graph: Rc<Graph>,
    /// The value on show in the Tensors pane.
    pub tensor: Option<TensorId>,
    pub remote: Remote,
}

fn width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

fn size(node: &Node) -> [f64; 2] {
    let widest = node.lines.iter().map(|line| width(line)).fold(0.0, f64::max);
    [widest + 2.0 * PADDING, node.lines.len() as f64 * LINE_HEIGHT + PADDING]
}

#[component]
pub fn GraphView(Props { graph, tensor, remote }: &Props) -> Html {
    let view = use_node_ref();
    let zoom = use_state(|| 1.0f64);
    let placed = use_state(|| None::<(Rc<Graph>, Option<Placement>)>);
    use_effect_with(graph.clone(), {
        let placed = placed.setter();
        move |graph: &Rc<Graph>| {
            let sizes: Vec<_> = graph.nodes.iter().map(size).collect();
            let edges: Vec<_> = graph.edges.iter().map(|edge| (edge.from, edge.to, width(&edge.label))).collect();
            let (placement, graph) =
                (JsFuture::from(glue::lay_out(glue::to_js(&sizes), glue::to_js(&edges))), graph.clone());
            spawn_local(async move { placed.set(Some((graph, placement.await.ok().and_then(glue::from_js)))) });
        }
    });
    let whole = placed.as_ref().and_then(|placed| placed.1.as_ref()).map(|placement| placement.size);
    // The entry is near the middle of the top.
    use_effect_with((view.clone(), whole), |(view, _)| {
        view.cast::<Element>().inspect(|view| view.set_scroll_left((view.scroll_width() - view.client_width()) / 2));
    });
    let (graph, placement) = match &*placed {
        _ if graph.nodes.is_empty() => return html! { <p class="empty">{"There is no function to draw."}</p> },
        None => return html! { <p class="empty"><span class="spinner" /></p> },
        Some((_, None)) => return html! { <p class="empty">{"The graph could not be laid out."}</p> },
        Some((graph, Some(placement))) => (graph, placement),
    };

    let [across, down] = placement.size;
    let scale = {
        let zoom = zoom.clone();
        Callback::from(move |factor: f64| zoom.set((*zoom * factor).clamp(0.02, 3.0)))
    };
    let fit = scale.sift({
        let (view, zoom) = (view.clone(), *zoom);
        move |_| {
            let view = view.cast::<Element>()?;
            Some(
                (f64::from(view.client_width() - 1) / across).min(f64::from(view.client_height() - 1) / down).min(1.0)
                    / zoom,
            )
        }
    });
    let onpointermove = {
        let view = view.clone();
        move |event: PointerEvent| {
            if let Some(view) =
                view.cast::<Element>().filter(|_| event.buttons() == 1 && event.pointer_type() == "mouse")
            {
                view.scroll_by_with_x_and_y(-f64::from(event.movement_x()), -f64::from(event.movement_y()));
            }
        }
    };
    html! {
        <div class="graph">
            <div ref={view} class="scroll" role="group" aria-label="Graph" tabindex="0" {onpointermove}>
                <svg viewBox={format!("0 0 {across} {down}")} width={(across * *zoom).to_string()} height={(down * *zoom).to_string()}>
                    <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" orient="auto">
                        <path d="M0 0l8 4-8 4z" />
                    </marker>
                    for (edge, Route { points, label: [x, y] }) in graph.edges.iter().zip(&placement.edges) {
                        <g class="edge">
                            <path d={curve(points)} marker-end="url(#arrow)" />
                            <text x={x.to_string()} y={y.to_string()}>{&edge.label}</text>
                        </g>
                    }
                    for (node, &centre) in graph.nodes.iter().zip(&placement.nodes) {
                        {draw(node, centre, tensor.is_some() && *tensor == node.tensor, remote)}
                    }
                </svg>
            </div>
            <div class="zoom">
                if graph.omitted > 0 {
                    <span class="badge warning">{format!("{} not drawn", format::count(graph.omitted.into(), "more node"))}</span>
                }
                {icon_button(icon::REMOVE, "Zoom out", scale.reform(|_| 1.0 / ZOOM_STEP))}
                {icon_button(icon::ADD, "Zoom in", scale.reform(|_| ZOOM_STEP))}
                {icon_button(icon::FIT, "Fit the graph", fit)}
            </div>
        </div>
    }
}

fn draw(node: &Node, [x, y]: [f64; 2], is_chosen: bool, remote: &Remote) -> Html {
    let [width, height] = size(node);
    let role = match node.role {
        Role::Argument => "argument",
        Role::Constant => "constant",
        Role::Op => "op",
        Role::Exit => "exit",
    };
    let choose = {
        let (remote, span, tensor) = (remote.clone(), node.span, node.tensor);
        Callback::from(move |()| {
            remote.editors.light(span.as_slice());
            tensor.inspect(|&tensor| remote.send.emit(Message::Inspect(tensor)));
        })
    };
    let onkeydown = choose.sift(|event: KeyboardEvent| (event.key() == "Enter").then_some(()));
    html! {
        <g class={classes!("node", role, is_chosen.then_some("chosen-node"))} role="button" tabindex="0"
            transform={format!("translate({} {})", x - width / 2.0, y - height / 2.0)} onclick={choose.reform(|_| ())} {onkeydown}>
            <rect width={width.to_string()} height={height.to_string()} rx="6" />
            for (nth, line) in node.lines.iter().enumerate() {
                <text x={PADDING.to_string()} y={((nth as f64 + 1.0) * LINE_HEIGHT).to_string()}>{line}</text>
            }
        </g>
    }
}

/// A path from the first point to the last that bends at the others.
fn curve(points: &[[f64; 2]]) -> String {
    let [[x, y], .., [end_x, end_y]] = points else { return String::new() };
    let bends = points[1..].windows(2).map(|pair| {
        let ([x, y], [next_x, next_y]) = (pair[0], pair[1]);
        format!("Q{x:.0} {y:.0} {:.0} {:.0}", (x + next_x) / 2.0, (y + next_y) / 2.0)
    });
    format!("M{x:.0} {y:.0}{}L{end_x:.0} {end_y:.0}", String::from_iter(bends))
}
