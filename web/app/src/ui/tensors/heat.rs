//! Values as colours, and a whole slice as a picture.

use irpad_protocol::{Cell, Element, Range, Summary};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};
use yew::prelude::*;

use super::inspector::SliceProps;
use super::plane::{COLUMNS, Patch, ROWS};
use crate::ui::app::Message;

/// A longer side is sampled.
const MOST_SAMPLES: u64 = 96;

/// Red, green, blue and opacity: orange above zero and blue below, stronger further out; magenta for what is not a
/// finite number. The page shows through, so one scale suits both themes.
pub fn colour(cell: &Cell, summary: &Summary) -> [u8; 4] {
    match (cell.value.filter(|value| value.is_finite()), &summary.statistics) {
        (Some(value), Some(of)) => {
            let strength = (value.abs() / of.max.abs().max(of.min.abs()) * 255.0) as u8;
            if value < 0.0 { [48, 128, 240, strength] } else { [240, 120, 32, strength] }
        }
        _ if summary.element == Element::Complex => [0; 4],
        _ => [224, 32, 160, 255],
    }
}

#[component]
pub fn HeatMap(SliceProps { plane, summary, cells, remote }: &SliceProps) -> Html {
    let canvas = use_node_ref();
    let pointed = use_state_eq(|| None);
    let ranges = [ROWS, COLUMNS].map(|direction| {
        let step = plane.extent(direction).div_ceil(MOST_SAMPLES);
        Range { start: 0, count: plane.extent(direction).div_ceil(step) as u32, step }
    });
    use_effect_with((plane.window(ranges), remote.clone()), |(window, remote)| {
        remote.send.emit(Message::Look(Some(window.clone())));
    });
    use_effect_with(
        (canvas.clone(), plane.clone(), summary.clone(), cells.clone()),
        move |(canvas, plane, summary, cells)| {
            if let Some((canvas, patch)) = canvas.cast().zip(plane.patch(cells).filter(|patch| patch.ranges == ranges))
            {
                paint(&canvas, &patch, summary);
            }
        },
    );

    let [rows, columns] = ranges.map(|range| range.count);
    let onpointermove = {
        let pointed = pointed.setter();
        move |event: PointerEvent| {
            let canvas = event.target_unchecked_into::<HtmlCanvasElement>();
            let nth =
                |offset: i32, size: i32, count: u32| (f64::from(offset) / f64::from(size) * f64::from(count)) as u32;
            pointed.set(Some((
                nth(event.offset_y(), canvas.client_height(), rows),
                nth(event.offset_x(), canvas.client_width(), columns),
            )));
        }
    };
    let reading = plane.patch(cells).zip(*pointed).and_then(|(patch, (row, column))| {
        (row < patch.ranges[ROWS].count && column < patch.ranges[COLUMNS].count).then(|| patch.describe(row, column))
    });
    let [row_step, column_step] = ranges.map(|range| range.step);
    html! {
        <figure class="heat">
            <canvas ref={canvas} role="img" aria-label="Heat map" width={columns.to_string()} height={rows.to_string()} {onpointermove} />
            <figcaption>
                <samp>{reading.unwrap_or_else(|| "Blue is below zero, orange above.".into())}</samp>
                if row_step > 1 || column_step > 1 {
                    <span>{format!("Sampled: 1 row in {row_step}, 1 column in {column_step}")}</span>
                }
            </figcaption>
        </figure>
    }
}

fn paint(canvas: &HtmlCanvasElement, patch: &Patch, summary: &Summary) -> Option<()> {
    let [rows, columns] = patch.ranges.map(|range| range.count);
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| patch.cell(row, column)));
    let pixels: Vec<u8> = cells.flat_map(|cell| colour(cell, summary)).collect();
    let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), columns).ok()?;
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.put_image_data(&image, 0.0, 0.0).ok()
}
