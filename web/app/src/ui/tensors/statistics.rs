//! The figures and the histogram of a tensor.

use irpad_protocol::{Statistics, Summary};
use yew::prelude::*;

use crate::ui::format;

pub fn statistics(summary: &Summary) -> Html {
    let finite = summary.statistics.as_ref().filter(|_| !summary.shape.is_empty());
    let figures = finite.into_iter().flat_map(|of| [("min", of.min), ("mean", of.mean), ("max", of.max)]);
    let counts = [
        ("NaN", summary.nan),
        ("infinite", summary.infinite),
        ("poison", summary.poison),
        ("unwritten", summary.unwritten),
    ];
    html! {
        <div class="statistics">
            <dl>
                for (name, value) in figures {
                    <div title={value.to_string()}><dt>{name}</dt><dd>{format::rounded(value)}</dd></div>
                }
                for (name, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
                    <div class="alarming"><dt>{name}</dt><dd>{count}</dd></div>
                }
            </dl>
            {finite.map(histogram)}
        </div>
    }
}

fn histogram(Statistics { min, max, histogram, .. }: &Statistics) -> Html {
    let tallest = histogram.iter().copied().max().unwrap_or(0) as f64;
    let edge = |bin: usize| {
        let share = bin as f64 / histogram.len() as f64;
        format::rounded(min * (1.0 - share) + max * share)
    };
    html! {
        <div class="histogram" role="img" aria-label="Histogram">
            for (bin, &count) in histogram.iter().enumerate() {
                <i title={format!("{} to {}: {count}", edge(bin), edge(bin + 1))}
                    ~style={format!("height:{:.0}%", if count == 0 { 0.0 } else { 6.0 + 94.0 * count as f64 / tallest })} />
            }
        </div>
    }
}
