//! Line icons on a 16 by 16 grid.

use yew::prelude::*;

pub const ADD: &str = "M8 3v10M3 8h10";
pub const BOOK: &str = "M8 4.5C6.5 3 4 3 2 3.5v9c2-.5 4.5-.5 6 1 1.5-1.5 4-1.5 6-1v-9C12 3 9.5 3 8 4.5v9";
pub const CHECK: &str = "M3 8.5l3.2 3.2L13 4.5";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const COPY: &str = "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1";
pub const DOWNLOAD: &str = "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10";
pub const FIT: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const GRIP: &str = "M3.5 5h9M3.5 8h9M3.5 11h9";
pub const OPEN: &str = "M2 4v9h12V5.5H8L6.5 3.5H2z";
pub const REDUCE: &str = "M2.5 2.5l4 4M6.5 3.5v3h-3M13.5 13.5l-4-4M9.5 12.5v-3h3";
pub const REMOVE: &str = "M3 8h10";
pub const SHARE: &str = "M8 10V2.5M5 5.5l3-3 3 3M3 9v4.5h10V9";
pub const THEME: &str = "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.6 4.6 0 0 0 7 7z";
pub const WRAP: &str = "M2.5 3.5h11M2.5 7.5h8.5a2.5 2.5 0 0 1 0 5H7.5M9 10.5l-2 2 2 2M2.5 12.5h2";

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

/// A button that shows only an icon.
pub fn icon_button(path: &'static str, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let label = label.into();
    html! { <button class="quiet" aria-label={&label} title={&label} {onclick}>{icon(path)}</button> }
}
