//! One tensor in detail: its statistics, and a slice of it as numbers or as a picture.

use std::rc::Rc;

use irpad_protocol::{Report, Request, Summary, TensorId};
use yew::prelude::*;

use super::Cells;
use super::grid::Grid;
use super::heat::HeatMap;
use super::plane::{COLUMNS, Plane, ROWS};
use super::statistics::statistics;
use crate::glue;
use crate::ui::app::Message;
use crate::ui::dom::{self, Select, Sift, toggle};
use crate::ui::icon::{self, icon_button};
use crate::ui::remote::Remote;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub tensor: TensorId,
    pub name: String,
    pub summary: Rc<Summary>,
    pub cells: Cells,
    pub heat: bool,
    pub remote: Remote,
}

/// What both views of a slice are given.
#[derive(Clone, PartialEq, Properties)]
pub struct SliceProps {
    pub plane: Plane,
    pub summary: Rc<Summary>,
    pub cells: Cells,
    pub remote: Remote,
}

/// Keeps the choice of slice, so it must be given a new key for a new shape.
#[component]
pub fn Inspector(props: &Props) -> Html {
    let (tensor, summary) = (props.tensor, &props.summary);
    let plane = use_state(|| Plane::new(tensor, &summary.shape));
    let as_picture = props.heat && !summary.shape.is_empty();
    use_effect_with(props.remote.clone(), |remote| {
        let send = remote.send.clone();
        move || send.emit(Message::Look(None))
    });
    let file = format!("{}.npy", props.name.trim_start_matches('%'));
    let download = {
        let (remote, file) = (props.remote.clone(), file.clone());
        Callback::from(move |_| {
            let file = file.clone();
            remote.ask(Request::Export(tensor), move |_, report| {
                if let Report::Npy(bytes) = report {
                    glue::download(&file, &bytes);
                }
            });
        })
    };
    let show = |heat| props.remote.edit(move |pad, _| pad.heat = heat);
    let slice = SliceProps {
        plane: (*plane).clone(),
        summary: summary.clone(),
        cells: props.cells.clone(),
        remote: props.remote.clone(),
    };
    html! {
        <div class="inspector">
            <div class="toolbar">
                {statistics(summary)}
                <span class="spacer" />
                if !summary.shape.is_empty() {
                    <span class="segments">
                        {toggle("Values", "Show the numbers", !as_picture, show(false))}
                        {toggle("Heat map", "Show the whole slice as a picture", as_picture, show(true))}
                    </span>
                }
                {icon_button(icon::DOWNLOAD, format!("Download {file}"), download)}
            </div>
            if summary.shape.contains(&0) {
                <p class="empty">{"The tensor has no elements."}</p>
            } else {
                if summary.shape.len() > 2 {
                    {slicer(&plane)}
                }
                if as_picture {
                    <HeatMap ..slice />
                } else {
                    <Grid ..slice />
                }
            }
        </div>
    }
}

fn slicer(plane: &UseStateHandle<Plane>) -> Html {
    fn on<T: 'static>(plane: &UseStateHandle<Plane>, change: impl Fn(&mut Plane, T) + 'static) -> Callback<T> {
        let plane = plane.clone();
        Callback::from(move |value| {
            let mut changed = (*plane).clone();
            change(&mut changed, value);
            plane.set(changed);
        })
    }
    let axis = |direction: usize, label: &'static str| {
        let options: Vec<_> = (0..plane.shape.len()).map(|dimension| format!("d{dimension}")).collect();
        let on_select = on(plane, move |plane, dimension| plane.set_axis(direction, dimension));
        html! {
            <span class="field"><small>{label}</small><Select {label} {options} selected={plane.axes[direction]} {on_select} /></span>
        }
    };
    let cut = |dimension: usize| {
        let last = plane.shape[dimension] - 1;
        let set = on(plane, move |plane, index: u64| plane.index[dimension] = index.min(last));
        html! {
            <span class="field">
                <small>{format!("d{dimension} =")}</small>
                <input type="number" min="0" max={last.to_string()} value={plane.index[dimension].to_string()}
                    aria-label={format!("Index in dimension {dimension}")}
                    oninput={set.sift(|event: InputEvent| dom::input_value(&event).parse().ok())} />
            </span>
        }
    };
    html! {
        <div class="toolbar">
            {for (0..plane.shape.len()).filter(|&dimension| !plane.axes.contains(&Some(dimension))).map(cut)}
            {axis(ROWS, "Rows")}
            {axis(COLUMNS, "Columns")}
        </div>
    }
}
