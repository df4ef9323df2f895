//! The components. [`App`] owns all lasting state; the others draw their properties and report what the user does.

mod app;
mod diagnostics;
mod dialog;
mod dom;
mod editor;
mod format;
mod graph;
mod header;
mod icon;
mod input;
mod layout;
mod output;
mod picker;
mod remote;
mod share;
mod split;
mod tensors;
mod timeline;
mod toasts;
mod verdict;

pub use app::App;
