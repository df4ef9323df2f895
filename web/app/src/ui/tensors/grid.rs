//! A slice as a table of numbers. Only the cells in view exist, so the size of the tensor does not matter.

use irpad_protocol::{Cell, Element as ElementKind, Range, Summary};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use super::heat;
use super::inspector::SliceProps;
use super::plane::{COLUMNS, ROWS};
use crate::ui::app::Message;
use crate::ui::format;

/// In pixels.
const ROW_HEIGHT: u32 = 24;
const CHARACTER_WIDTH: u32 = 7;
/// Browsers cannot scroll much further than this. Beyond it, a pixel stands for more of the tensor.
const LONGEST_SCROLL: u64 = 8_000_000;

/// The scrolling of one direction, in pixels.
#[derive(Clone, Copy, Default, PartialEq)]
struct Scroll {
    offset: u32,
    /// How much is in view.
    size: u32,
}

/// One direction of the table.
#[derive(Clone, Copy)]
struct Ruler {
    extent: u64,
    /// The size of a cell and of the heading before the first, in pixels.
    cell: u32,
    heading: u32,
}

impl Ruler {
    fn length(self) -> u64 {
        self.extent.saturating_mul(self.cell.into()).min(LONGEST_SCROLL) + u64::from(self.heading)
    }

    /// The cells to draw. The last is whole when the scrollbar is at its end.
    fn visible(self, scroll: Scroll) -> Range {
        let whole = u64::from(scroll.size.saturating_sub(self.heading) / self.cell).max(1);
        let travel = self.length().saturating_sub(scroll.size.into()).max(1);
        let progress = (f64::from(scroll.offset) / travel as f64).min(1.0);
        let start = (self.extent.saturating_sub(whole) as f64 * progress).round() as u64;
        Range { start, count: (whole + 1).min(self.extent - start) as u32, step: 1 }
    }
}

#[component]
pub fn Grid(SliceProps { plane, summary, cells, remote }: &SliceProps) -> Html {
    let node = use_node_ref();
    let scroll = use_state_eq(<[Scroll; 2]>::default);
    let measure = {
        let (node, scroll) = (node.clone(), scroll.setter());
        Callback::from(move |()| {
            let Some(view) = node.cast::<Element>() else { return };
            let sides = [(view.scroll_top(), view.client_height()), (view.scroll_left(), view.client_width())];
            scroll.set(sides.map(|(offset, size)| Scroll { offset: offset.max(0) as u32, size: size as u32 }));
        })
    };
    use_effect_with(node.clone(), {
        let measure = measure.clone();
        move |node| on_resize(node, measure)
    });

    let width = |characters: usize| characters as u32 * CHARACTER_WIDTH + 16;
    let digits = |direction| plane.extent(direction).to_string().len();
    let rulers = [
        Ruler { extent: plane.extent(ROWS), cell: ROW_HEIGHT, heading: ROW_HEIGHT },
        Ruler {
            extent: plane.extent(COLUMNS),
            cell: width(characters(summary).max(digits(COLUMNS))),
            heading: width(digits(ROWS)),
        },
    ];
    let window = plane.window([ROWS, COLUMNS].map(|direction| rulers[direction].visible(scroll[direction])));
    use_effect_with((window, remote.clone()), |(window, remote)| remote.send.emit(Message::Look(Some(window.clone()))));

    let [down, across] = rulers;
    let sizes = format!("--row:{ROW_HEIGHT}px;--cell:{}px;--heading:{}px", across.cell, across.heading);
    let table = plane.patch(cells).map(|patch| {
        let [rows, columns] = patch.ranges.map(|range| 0..range.count);
        let cell = |row, column| {
            let cell = patch.cell(row, column);
            let [red, green, blue, alpha] = heat::colour(cell, summary);
            let style = format!("background:#{red:02x}{green:02x}{blue:02x}{:02x}", alpha / 2);
            html! { <td title={patch.describe(row, column)} ~style={style}>{brief(cell, summary)}</td> }
        };
        html! {
            <table class={classes!(summary.shape.is_empty().then_some("scalar"))}>
                <tr><td class="corner" />{for columns.clone().map(|nth| html! { <th scope="col">{patch.index(COLUMNS, nth)}</th> })}</tr>
                for row in rows {
                    <tr><th scope="row">{patch.index(ROWS, row)}</th>{for columns.clone().map(|column| cell(row, column))}</tr>
                }
            </table>
        }
    });
    html! {
        <div ref={node} class="grid" role="group" aria-label="Elements" tabindex="0" ~style={sizes} onscroll={measure.reform(|_| ())}>
            <div ~style={format!("height:{}px;width:{}px", down.length(), across.length())}>
                <div class="pinned" ~style={format!("max-height:{}px;max-width:{}px", scroll[ROWS].size, scroll[COLUMNS].size)}>{table}</div>
            </div>
        </div>
    }
}

/// Calls `callback` now and whenever the element changes size, until the result is called.
fn on_resize(node: &NodeRef, callback: Callback<()>) -> impl FnOnce() + use<> {
    let closure = Closure::<dyn Fn()>::new(move || callback.emit(()));
    let observer = ResizeObserver::new(closure.as_ref().unchecked_ref()).ok();
    if let Some((observer, element)) = observer.as_ref().zip(node.cast()) {
        observer.observe(&element);
    }
    move || {
        observer.inspect(ResizeObserver::disconnect);
        drop(closure);
    }
}

/// How many characters a cell needs.
fn characters(summary: &Summary) -> usize {
    let widest = |size: f64| format!("{size:.0}").len();
    match (summary.element, &summary.statistics) {
        _ if summary.shape.is_empty() => summary.preview.len().max(3),
        (ElementKind::Complex, _) => 26,
        (ElementKind::Integer, _) if summary.poison + summary.unwritten > 0 => 20,
        (ElementKind::Integer, Some(of)) => widest(of.min).max(widest(of.max)).max(5),
        _ => 9,
    }
}

/// Floats are rounded to fit. The cell's tooltip has every digit.
fn brief(cell: &Cell, summary: &Summary) -> String {
    let is_long = summary.element == ElementKind::Float && !summary.shape.is_empty() && cell.text.len() > 7;
    cell.value.filter(|_| is_long).map_or_else(|| cell.text.clone(), format::rounded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_any_extent_can_be_reached() {
        for extent in [1, 7, 8, 9, 1000, 1 << 40] {
            let ruler = Ruler { extent, cell: 24, heading: 24 };
            let first = ruler.visible(Scroll { offset: 0, size: 200 });
            let last = ruler.visible(Scroll { offset: ruler.length().saturating_sub(200) as u32, size: 200 });
            assert_eq!((first.start, last.start + u64::from(last.count)), (0, extent));
            assert!(last.count <= 7, "the last cell is cut off");
        }
    }
}
