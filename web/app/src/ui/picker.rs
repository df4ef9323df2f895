//! The dialog that finds passes and arranges them. It edits the flags' text and has no pipeline of its own.

use std::rc::Rc;

use irpad_protocol::{Catalog, Compilation, OptionInfo, PassInfo};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::dialog::Modal;
use super::dom::{self, Sift};
use super::icon::{self, icon, icon_button};
use super::remote::Remote;
use crate::pipeline::{PRESETS, Pipeline, Preset, Step};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub compilation: Rc<Compilation>,
    pub flags: Rc<str>,
    pub remote: Remote,
}

/// Changes the list of passes.
#[derive(Clone, PartialEq)]
struct Steps {
    pipeline: Rc<Pipeline>,
    remote: Remote,
}

impl Steps {
    fn on<Event: 'static>(&self, change: impl Fn(&mut Vec<Step>, Event) + Clone + 'static) -> Callback<Event> {
        let pipeline = self.pipeline.clone();
        self.remote.edit(move |pad, event| {
            let mut pipeline = Pipeline::clone(&pipeline);
            change(&mut pipeline.steps, event);
            (pad.flags, pad.stop) = (pipeline.text().into(), None);
        })
    }
}

#[component]
pub fn Picker(props: &Props) -> Html {
    let info = |name: &str| props.catalog.passes.iter().find(|pass| pass.name == name);
    let pipeline = Pipeline::parse(&props.flags, |name| info(name).is_some());
    let steps = pipeline.map(|pipeline| Steps { pipeline: Rc::new(pipeline), remote: props.remote.clone() });
    let dialects = props.compilation.dialects.clone();
    html! {
        <Modal label="Passes" class="picker" remote={props.remote.clone()}>
            if let Some(steps) = &steps {
                <Search catalog={props.catalog.clone()} {dialects}
                    on_add={steps.on(add)} />
            }
            <div class="chosen">
                <div class="pane-head">
                    <h2>{"Pipeline"}</h2>
                    if let Some(steps) = steps.as_ref().filter(|steps| !steps.pipeline.steps.is_empty()) {
                        <button class="quiet" onclick={steps.on(|steps, _| steps.clear())}>{"Clear"}</button>
                    }
                </div>
                {match &steps {
                    None => html! { <p class="empty">{"The flags have a quote or a bracket that is not closed."}</p> },
                    Some(steps) if steps.pipeline.steps.is_empty() => html! { <p class="empty">{"No passes yet."}</p> },
                    Some(steps) => html! {
                        <ol class="scroll">
                            for (index, step) in steps.pipeline.steps.iter().enumerate() {
                                {chosen(steps, index, step, info(&step.name))}
                            }
                        </ol>
                    },
                }}
            </div>
        </Modal>
    }
}

fn preset(name: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.name == name)
}

/// Appends the pass or the preset of that name.
fn add(steps: &mut Vec<Step>, name: String) {
    match preset(&name) {
        Some(preset) => steps.extend(preset.steps()),
        None => steps.push(Step { name, ..Step::default() }),
    }
}

/// One pass of the pipeline, with its options.
fn chosen(steps: &Steps, index: usize, step: &Step, info: Option<&PassInfo>) -> Html {
    let count = steps.pipeline.steps.len();
    let reorder = steps.on(|steps, (from, to): (usize, usize)| {
        let step = steps.remove(from);
        steps.insert(to, step);
    });
    let onkeydown = reorder.sift(move |event: KeyboardEvent| {
        let to = match event.key().as_str() {
            "ArrowUp" => index.checked_sub(1)?,
            "ArrowDown" if index + 1 < count => index + 1,
            _ => return None,
        };
        event.prevent_default();
        _ = element(&format!("grip-{to}"))?.unchecked_into::<HtmlElement>().focus();
        Some((index, to))
    });
    let ondragstart =
        move |event: DragEvent| _ = event.data_transfer().map(|data| data.set_data(DRAGGED, &index.to_string()));
    let ondrop = reorder.sift(move |event: DragEvent| {
        let from = event.data_transfer()?.get_data(DRAGGED).ok()?.parse().ok()?;
        (from < count).then_some((from, index))
    });
    let option = |option: &OptionInfo| {
        let key = option.name.clone();
        let onchange =
            steps.on(move |steps, event: Event| steps[index].set_option(&key, dom::input_value(&event).trim()));
        html! {
            <label>
                <span><code>{&option.name}</code><small>{&option.summary}</small></span>
                <input value={step.option(&option.name).unwrap_or("").to_owned()} placeholder={option.default.clone()} {onchange} />
            </label>
        }
    };
    html! {
        <li {ondrop}>
            <div class="step" draggable="true" {ondragstart}>
                <button class="quiet grip" id={format!("grip-{index}")} aria-label={format!("Move {}", step.name)}
                    title="Drag, or press the up and down arrows" {onkeydown}>{icon(icon::GRIP)}</button>
                <code>{&step.name}</code>
                <small>{step.nest.join(" › ")}</small>
                <span class="spacer" />
                {icon_button(icon::CLOSE, format!("Remove {}", step.name), steps.on(move |steps, _| _ = steps.remove(index)))}
            </div>
            if let Some(info) = info.filter(|info| !info.options.is_empty()) {
                <details>
                    <summary>{if step.options.is_empty() { "Options" } else { &step.options }}</summary>
                    {for info.options.iter().map(option)}
                </details>
            }
        </li>
    }
}

/// The type under which a dragged pass carries its position.
const DRAGGED: &str = "application/x-irpad-step";

fn element(id: &str) -> Option<Element> {
    gloo::utils::document().get_element_by_id(id)
}

#[derive(PartialEq, Properties)]
struct SearchProps {
    catalog: Rc<Catalog>,
    dialects: Vec<String>,
    on_add: Callback<String>,
}

#[component]
fn Search(props: &SearchProps) -> Html {
    let (query, active) = (use_state(String::new), use_state(|| 0usize));
    let presets = PRESETS.iter().map(|preset| PassInfo {
        name: preset.name.into(),
        summary: preset.summary.into(),
        options: Vec::new(),
        dialects: preset.dialect.into_iter().map(Into::into).collect(),
    });
    let choices: Vec<_> = presets.chain(props.catalog.passes.iter().cloned()).collect();
    let found = search(&choices, &query, &props.dialects);
    let active_id = format!("pass-{}", *active);
    let oninput = {
        let (query, active) = (query.clone(), active.clone());
        move |event: InputEvent| {
            query.set(dom::input_value(&event));
            active.set(0);
        }
    };
    let onkeydown = {
        let (query, active, on_add, count) = (query.clone(), active.clone(), props.on_add.clone(), found.len());
        let name = found.get(*active).map(|pass| pass.name.clone());
        move |event: KeyboardEvent| {
            let next = match (event.key().as_str(), &name) {
                ("ArrowDown", Some(_)) => (*active + 1) % count,
                ("ArrowUp", Some(_)) => (*active + count - 1) % count,
                ("Enter", Some(name)) => {
                    on_add.emit(name.clone());
                    query.set(String::new());
                    0
                }
                _ => return,
            };
            event.prevent_default();
            active.set(next);
            element(&format!("pass-{next}")).inspect(|option| option.scroll_into_view_with_bool(false));
        }
    };
    let option = |(index, pass): (usize, &&PassInfo)| {
        let name = pass.name.clone();
        html! {
            <li role="option" id={format!("pass-{index}")} aria-selected={(index == *active).to_string()}
                onclick={props.on_add.reform(move |_| name.clone())}>
                if preset(&pass.name).is_some() {
                    <b>{&pass.name}</b><span class="badge">{"preset"}</span>
                } else {
                    <code>{&pass.name}</code>
                }
                if let Some(dialect) = pass.dialects.iter().find(|dialect| props.dialects.contains(dialect)) {
                    <span class="badge accent" title="Your IR has ops of this dialect">{format!("suggested for {dialect}")}</span>
                }
                <small>{&pass.summary}</small>
            </li>
        }
    };
    html! {
        <div class="search">
            <input role="combobox" aria-label="Search passes" placeholder="Search passes; Enter adds one" autofocus=true
                aria-expanded="true" aria-controls="found-passes" aria-activedescendant={(!found.is_empty()).then_some(active_id)}
                spellcheck="false" autocomplete="off" value={(*query).clone()} {oninput} {onkeydown} />
            if found.is_empty() {
                <p class="empty">{"No pass matches."}</p>
            }
            <ul class="scroll" role="listbox" id="found-passes" aria-label="Matching passes">
                {for found.iter().enumerate().map(option)}
            </ul>
        </div>
    }
}

/// The passes that have every word of `query`. Matches in the name come first, then passes that apply to `dialects`.
fn search<'a>(passes: &'a [PassInfo], query: &str, dialects: &[String]) -> Vec<&'a PassInfo> {
    let query = query.trim().trim_start_matches('-').to_lowercase();
    let has_words = |text: &str| query.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let mut found: Vec<_> =
        passes.iter().filter(|pass| has_words(&format!("{} {}", pass.name, pass.summary))).collect();
    found.sort_by_key(|pass| {
        let is_foreign = !pass.dialects.is_empty() && !pass.dialects.iter().any(|dialect| dialects.contains(dialect));
        let is_general = pass.dialects.is_empty() && preset(&pass.name).is_none();
        (!pass.name.to_lowercase().starts_with(&query), !has_words(&pass.name), is_foreign, is_general)
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_rank_above_summaries_and_present_dialects_above_absent_ones() {
        let pass = |name: &str, summary: &str, dialect: &str| PassInfo {
            name: name.into(),
            summary: summary.into(),
            options: vec![],
            dialects: vec![dialect.into()],
        };
        let passes =
            [pass("a", "Folds ops", "x"), pass("b-fold", "", "x"), pass("c-fold", "", "y"), pass("d", "", "y")];
        let found = search(&passes, "--Fold", &["y".into()]);
        assert_eq!(found.iter().map(|pass| &pass.name).collect::<Vec<_>>(), ["c-fold", "b-fold", "a"]);
    }
}
