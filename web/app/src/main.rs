//! The playground's page. It knows the engine only through `irpad_protocol`.
//!
//! The user edits a [`Pad`](irpad_protocol::Pad). A [`session::Session`] compares the pad with what the engine has
//! answered and says what to ask next; [`ui::App`] carries the questions to the worker and draws the answers.

mod export;
mod glue;
mod pipeline;
mod session;
mod settings;
mod ui;

fn main() {
    console_error_panic_hook::set_once();
    let root = gloo::utils::document().get_element_by_id("irpad").expect("index.html has the root element");
    yew::Renderer::<ui::App>::with_root(root).render();
}
