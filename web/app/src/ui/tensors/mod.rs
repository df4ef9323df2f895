//! The pane with the results and arguments of an evaluation.

mod grid;
mod heat;
mod input;
mod inspector;
mod plane;
mod statistics;

use std::rc::Rc;

use input::InputControls;
use inspector::Inspector;
use irpad_protocol::{Cell, Evaluation, Input, Inspection, Report, Request, Summary, TensorId, Window};
use yew::prelude::*;

use super::app::Message;
use super::dom::Select;
use super::format;
use super::remote::Remote;

/// The window that the engine last read, and what was in it.
type Cells = Option<(Rc<Window>, Rc<Vec<Cell>>)>;
/// The intermediate value that the engine last looked at, and what it found.
type Value = Option<(Rc<TensorId>, Rc<Result<Inspection, String>>)>;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub evaluation: Option<Rc<Evaluation>>,
    pub inputs: Rc<Vec<Input>>,
    pub chosen: Option<TensorId>,
    pub value: Value,
    pub cells: Cells,
    pub heat: bool,
    pub is_stale: bool,
    pub remote: Remote,
}

/// One entry of the list.
struct Row<'a> {
    tensor: TensorId,
    name: String,
    ty: &'a str,
    summary: Option<&'a Summary>,
    /// What stands beside the name.
    detail: Html,
}

impl<'a> Row<'a> {
    fn computed(tensor: TensorId, name: String, summary: &'a Summary) -> Self {
        Row { tensor, name, ty: &summary.ty, summary: Some(summary), detail: html! { <samp>{&summary.preview}</samp> } }
    }
}

#[component]
pub fn Tensors(props: &Props) -> Html {
    let (evaluation, remote) = (props.evaluation.clone().unwrap_or_default(), &props.remote);
    let value = props.value.as_ref().filter(|_| matches!(props.chosen, Some(TensorId::Value { .. })));
    let inspected = value.and_then(|(tensor, found)| {
        let Inspection { name, summary } = found.as_ref().as_ref().ok()?;
        Some(Row::computed(**tensor, name.clone(), summary))
    });
    let results =
        (0..).zip(&evaluation.results).map(|(n, it)| Row::computed(TensorId::Result(n), format!("result{n}"), it));
    let updated =
        evaluation.updated.iter().map(|(n, it)| Row::computed(TensorId::Updated(*n), format!("arg{n}-after"), it));
    let outcomes: Vec<Row> = results.chain(updated).collect();
    let first = outcomes.first().map(|row| row.tensor);
    let arguments = evaluation.arguments.iter().enumerate().map(|(position, argument)| {
        let (name, input) = (format!("arg{position}"), props.inputs.get(position).cloned().unwrap_or_default());
        let on_change = remote.edit(move |pad, input| pad.set_input(position, input));
        let detail = html! { <InputControls name={name.clone()} argument={argument.clone()} {input} {on_change} /> };
        Row {
            tensor: TensorId::Argument(position as u32),
            name,
            ty: &argument.ty,
            summary: argument.value.as_ref(),
            detail,
        }
    });
    let rows: Vec<Row> = inspected.into_iter().chain(outcomes).chain(arguments).collect();
    let wanted = value.map(|(tensor, _)| **tensor).or(props.chosen);
    let find = |tensor| rows.iter().find(|row| Some(row.tensor) == tensor && row.summary.is_some());
    let refusal = value.and_then(|(_, found)| found.as_ref().as_ref().err());
    let shown = find(wanted).or_else(|| find(first)).filter(|_| refusal.is_none());
    let item = |row: &Row| {
        let tensor = row.tensor;
        html! {
            <li key={row.name.clone()}>
                <label title={row.ty.to_owned()}>
                    <input type="radio" class="unseen" name="tensor" disabled={row.summary.is_none()}
                        checked={shown.is_some_and(|shown| shown.tensor == tensor)}
                        onchange={remote.on(move |_| Message::Inspect(tensor))} />
                    <b>{&row.name}</b>{" "}<code>{row.ty}</code>
                </label>
                {row.detail.clone()}
            </li>
        }
    };
    let has_nan = rows.iter().any(|row| row.summary.is_some_and(|summary| summary.nan > 0));
    html! {
        <section class={classes!("pane", "tensors", props.is_stale.then_some("stale"))} aria-label="Tensors">
            <div class="pane-head">
                <h2>{"Tensors"}</h2>
                if props.is_stale && props.evaluation.is_some() {
                    <span class="badge">{"out of date"}</span>
                } else if first.is_some() {
                    <small>{format::duration(evaluation.milliseconds)}</small>
                }
                <span class="spacer" />
                if evaluation.entry.is_some() {
                    <button class={classes!("toggle", has_nan.then_some("alarming"))} onclick={find_nan(remote.clone())}>
                        {"Find the first NaN"}
                    </button>
                }
                {entry_menu(&evaluation, remote)}
            </div>
            <div class="bench">
                if !rows.is_empty() {
                    <ul class="values scroll" aria-label="Results and arguments">{for rows.iter().map(item)}</ul>
                }
                if let Some(Row { tensor, name, summary: Some(summary), .. }) = shown {
                    <Inspector key={format!("{tensor:?}{:?}", summary.shape)} tensor={*tensor} name={name.clone()}
                        summary={Rc::new(Summary::clone(summary))} cells={props.cells.clone()} heat={props.heat}
                        remote={remote.clone()} />
                } else if props.evaluation.is_some() {
                    <p class="empty">{refusal.map_or_else(|| why_empty(&evaluation).into(), |it| format::sentence(it))}</p>
                }
            </div>
            if !evaluation.printed.is_empty() {
                <pre class="printed scroll" role="log" aria-label="Printed output" tabindex="0">{&evaluation.printed}</pre>
            }
        </section>
    }
}

fn find_nan(remote: Remote) -> Callback<MouseEvent> {
    Callback::from(move |_| {
        remote.ask(Request::FindNan, |remote, report| {
            let Report::Nan(origin) = report else { return };
            remote.send.emit(Message::Inspect(origin.tensor));
            origin.span.inspect(|&span| remote.send.emit(Message::Reveal(span)));
        });
    })
}

fn entry_menu(evaluation: &Rc<Evaluation>, remote: &Remote) -> Html {
    let functions = &evaluation.functions;
    let options: Vec<_> = functions.iter().map(|name| format!("@{name}")).collect();
    let selected = functions.iter().position(|name| Some(name) == evaluation.entry.as_ref());
    let evaluation = evaluation.clone();
    let on_select = remote.edit(move |pad, index: usize| {
        (pad.entry, pad.inputs) = (evaluation.functions.get(index).cloned(), Rc::default());
    });
    html! {
        if !options.is_empty() {
            <Select label="Entry function" {options} {selected} {on_select} />
        }
    }
}

fn why_empty(evaluation: &Evaluation) -> &'static str {
    match evaluation {
        Evaluation { functions, .. } if functions.is_empty() => "There is no function to run.",
        Evaluation { entry: None, .. } => "Choose the function to run.",
        Evaluation { diagnostics, .. } if diagnostics.is_empty() => "The function ran. It has no results.",
        _ => "The function did not finish. See Diagnostics.",
    }
}
