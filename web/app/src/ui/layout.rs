//! Puts the page together, as the playground or as an embed.

use std::rc::Rc;

use irpad_protocol::{Diagnostic, Pad, Severity, link};
use yew::prelude::*;

use super::app::{App, Dialog, Message, Mode, TICK};
use super::diagnostics::Diagnostics;
use super::dom::{self, Sift};
use super::header::Header;
use super::icon::{self, icon};
use super::input::InputPane;
use super::output::Output;
use super::picker::Picker;
use super::share::Share;
use super::split::Split;
use super::tensors::Tensors;
use super::timeline::Timeline;
use super::verdict;
use crate::session::Halt;
use crate::settings::Embedding;
use crate::{export, glue};

const TABS: [&str; 3] = ["Input", "Rewritten", "Tensors"];

impl App {
    pub(super) fn layout(&self) -> Html {
        let diagnostics = self.diagnostics();
        match &self.mode {
            Mode::Embedded(embedding) => self.embed(embedding, diagnostics),
            Mode::Own | Mode::Shared { .. } => self.playground(diagnostics),
        }
    }

    fn playground(&self, diagnostics: Rc<[Diagnostic]>) -> Html {
        let (remote, wrap) = (&self.remote, self.preferences.wrap);
        let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let split = |divider: usize, label: &'static str, first: Html, second: Html| {
            let on_resize = remote.on(move |share| Message::Prefer(Box::new(move |it| it.splits[divider] = share)));
            html! { <Split {label} stacked={divider > 0} share={self.preferences.splits[divider]} {on_resize} {first} {second} /> }
        };
        let left = split(1, "Resize the left panes", self.input(&diagnostics, None), self.problems(&diagnostics));
        let right = split(2, "Resize the right panes", self.output(), self.tensors());
        let ondrop = remote.send.sift(|event: DragEvent| {
            let file = event.data_transfer()?.files()?.get(0)?;
            event.prevent_default();
            Some(Message::Open(file))
        });
        html! {
            <div class={classes!("app", wrap.then_some("wrapped"))} data-tab={self.tab.to_string()} {ondrop}
                ondragover={|event: DragEvent| event.prevent_default()}>
                <Header examples={self.examples.clone()} source={self.pad.source.clone()} {wrap}
                    is_shared={matches!(self.mode, Mode::Shared { .. })} remote={remote.clone()} />
                <nav class="pipeline" aria-label="Pipeline">
                    <div class="flags">{self.flags(false)}{self.actions(has_errors)}</div>
                    {self.timeline()}
                    {self.verdict()}
                </nav>
                <main aria-busy={self.session.is_busy().to_string()}>
                    {split(0, "Resize the columns", left, right)}
                    {self.toasts()}
                </main>
                <nav class="tabs" aria-label="Panes">
                    for (tab, name) in TABS.into_iter().enumerate() {
                        <button aria-pressed={(tab == self.tab).to_string()} onclick={remote.on(move |_| Message::Tab(tab))}
                            class={classes!((tab == 0 && has_errors).then_some("has-errors"))}>{name}</button>
                    }
                </nav>
                {self.dialog.and_then(|dialog| self.dialog(dialog, &diagnostics))}
            </div>
        }
    }

    fn embed(&self, embedding: &Embedding, diagnostics: Rc<[Diagnostic]>) -> Html {
        let has = |pane: &str| embedding.panes.iter().any(|chosen| chosen == pane);
        html! {
            <div class="embed wrapped">
                <nav class="pipeline" aria-label="Pipeline">
                    <div class="flags">{self.flags(embedding.readonly)}<FullPage pad={self.pad.clone()} /></div>
                    {has("timeline").then(|| self.timeline())}
                    {self.verdict()}
                </nav>
                <main aria-busy={self.session.is_busy().to_string()}>
                    {has("input").then(|| self.input(&diagnostics, Some(embedding)))}
                    {has("output").then(|| self.output())}
                    {has("tensors").then(|| self.tensors())}
                    {(has("diagnostics") || !diagnostics.is_empty()).then(|| self.problems(&diagnostics))}
                    {self.toasts()}
                </main>
            </div>
        }
    }

    /// Those of the compilation, then those of its evaluation.
    fn diagnostics(&self) -> Rc<[Diagnostic]> {
        let shows_tensors = !matches!(&self.mode, Mode::Embedded(it) if it.panes.iter().all(|pane| pane != "tensors"));
        let compilation = self.session.compiled.answer().unwrap_or_default();
        let evaluation = self.session.evaluated.current().filter(|_| shows_tensors).unwrap_or_default();
        compilation.diagnostics.iter().chain(&evaluation.diagnostics).cloned().collect()
    }

    fn is_stale(&self) -> bool {
        self.session.stop(&self.pad).is_none() || self.session.halt.is_some()
    }

    fn input(&self, diagnostics: &Rc<[Diagnostic]>, embedding: Option<&Embedding>) -> Html {
        html! {
            <InputPane program={self.pad.program()} document={self.document} remote={self.remote.clone()}
                diagnostics={self.session.has_compiled(&self.pad).then(|| diagnostics.clone())}
                readonly={embedding.is_some_and(|it| it.readonly)} offers_more={embedding.is_none()} />
        }
    }

    fn problems(&self, diagnostics: &Rc<[Diagnostic]>) -> Html {
        let program = self.session.compiled.latest.as_ref().map(|latest| latest.0.clone());
        let is_current = self.session.has_compiled(&self.pad);
        html! { <Diagnostics diagnostics={diagnostics.clone()} {program} {is_current} remote={self.remote.clone()} /> }
    }

    fn output(&self) -> Html {
        let (pad, session) = (&self.pad, &self.session);
        let stop = session.compiled.answer().zip(session.stop(pad));
        html! {
            <Output listing={session.listed.answer()} graph={session.drawn.answer()} is_stale={self.is_stale()}
                stop={stop.and_then(|(compilation, stop)| compilation.stops.get(stop as usize).cloned())}
                diff={pad.diff} generic={pad.generic} locations={pad.locations} flow={pad.graph}
                tensor={session.tensor} remote={self.remote.clone()} />
        }
    }

    fn tensors(&self) -> Html {
        let session = &self.session;
        let is_behind = self.waited >= TICK && session.evaluated.current().is_none();
        html! {
            <Tensors evaluation={session.evaluated.answer()} inputs={self.pad.inputs.clone()} chosen={session.tensor}
                value={session.inspected.latest.clone()} cells={session.read.latest.clone()}
                heat={self.pad.heat} is_stale={self.is_stale() || is_behind} remote={self.remote.clone()} />
        }
    }

    fn flags(&self, readonly: bool) -> Html {
        let oninput = self.remote.edit(|pad, event: InputEvent| {
            (pad.flags, pad.stop) = (dom::input_value(&event).into(), None);
        });
        html! {
            <label>
                <span aria-hidden="true">{"irpad opt"}</span>
                <input aria-label="Flags" value={AttrValue::from(self.pad.flags.clone())} {oninput} {readonly}
                    spellcheck="false" autocomplete="off" autocapitalize="off"
                    placeholder="--canonicalize --cse, a --pass-pipeline, or a whole mlir-opt command" />
            </label>
        }
    }

    fn actions(&self, has_errors: bool) -> Html {
        let remote = &self.remote;
        html! {
            <>
                <button aria-haspopup="dialog" aria-keyshortcuts="Control+K" title="Choose passes (Ctrl+K)"
                    onclick={remote.on(|_| Message::Dialog(Some(Dialog::Passes)))}>{icon(icon::ADD)}{"Passes"}</button>
                <button aria-pressed={self.pad.check.to_string()} title="Run every stop on the same inputs and compare the results"
                    onclick={remote.edit(|pad, _| pad.check ^= true)}>{icon(icon::CHECK)}{"Check"}</button>
                <button disabled={!has_errors && self.difference().is_none()} onclick={remote.on(|_| Message::Reduce)}
                    title="Shrink the IR and the pipeline while the error, or the difference in results, remains">
                    {icon(icon::REDUCE)}{"Reduce"}
                </button>
            </>
        }
    }

    /// The stop at which the check found the results to change.
    fn difference(&self) -> Option<u32> {
        Some(self.session.checked.current().filter(|_| self.pad.check)?.difference.as_ref()?.stop)
    }

    fn timeline(&self) -> Html {
        html! {
            <Timeline compilation={self.session.compiled.answer()} stop={self.session.stop(&self.pad)}
                section={self.pad.section} difference={self.difference()} remote={self.remote.clone()} />
        }
    }

    fn verdict(&self) -> Option<Html> {
        let checked = &self.session.checked;
        let stage = self.difference().zip(self.session.compiled.answer());
        let pass = stage.and_then(|(stop, compilation)| compilation.stops.get(stop as usize)?.pass.clone());
        self.pad.check.then(|| verdict::banner(checked.answer(), pass, checked.current().is_none(), &self.remote))
    }

    fn dialog(&self, dialog: Dialog, diagnostics: &[Diagnostic]) -> Option<Html> {
        let (compilation, remote) = (self.session.compiled.answer().unwrap_or_default(), self.remote.clone());
        Some(match dialog {
            Dialog::Passes => {
                html! { <Picker catalog={self.session.catalog.clone()?} {compilation} flags={self.pad.flags.clone()} {remote} /> }
            }
            Dialog::Share(format) => {
                let mut findings: Vec<_> = diagnostics.iter().map(export::first_line).collect();
                if let Some(verdict) = self.session.checked.current().filter(|_| self.pad.check) {
                    findings.push(verdict.summary.clone());
                    findings.extend(verdict.difference.iter().flat_map(|difference| difference.details.clone()));
                }
                if let Some(Halt::Failed(reason)) = &self.session.halt {
                    findings.push(format!("irpad's engine stopped: {reason}"));
                }
                html! { <Share pad={self.pad.clone()} {compilation} {findings} {format} {remote} /> }
            }
        })
    }
}

#[derive(PartialEq, Properties)]
struct FullPageProps {
    pad: Pad,
}

/// The link from an embed to the playground.
#[component]
fn FullPage(FullPageProps { pad }: &FullPageProps) -> Html {
    let href = format!("{}#{}", glue::site(), link::encode(pad).unwrap_or_default());
    html! { <a class="button" {href} target="_blank" rel="noopener"><span class="logo" />{"Open in irpad"}</a> }
}
