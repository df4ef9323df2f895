//! The controls that give one argument its value.

use irpad_protocol::{Argument, Fill, Input};
use yew::prelude::*;

use crate::ui::dom::{self, Select, Sift};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub name: String,
    pub argument: Argument,
    pub input: Input,
    pub on_change: Callback<Input>,
}

fn fills() -> [(&'static str, Fill); 6] {
    [
        ("seed", Fill::Seed(0)),
        ("zeros", Fill::Zeros),
        ("ones", Fill::Ones),
        ("iota", Fill::Iota),
        ("literal", Fill::Literal("0".into())),
        (".npy", Fill::Npy(Vec::new().into())),
    ]
}

#[component]
pub fn InputControls(Props { name, argument, input, on_change }: &Props) -> Html {
    let shape = argument.value.as_ref().map_or(&[][..], |value| &value.shape);
    let extent = |(nth, &dimension): (usize, &u32)| {
        let actual = || shape.get(dimension as usize).and_then(|&extent| extent.try_into().ok());
        input.extents.get(nth).copied().or_else(actual).unwrap_or(1)
    };
    let extents: Vec<u32> = argument.dynamic.iter().enumerate().map(extent).collect();
    let set_fill = {
        let extents = input.extents.clone();
        on_change.reform(move |fill| Input { fill, extents: extents.clone() })
    };
    let detail = match &input.fill {
        Fill::Seed(seed) => number(format!("Seed of {name}"), *seed, set_fill.reform(Fill::Seed)),
        Fill::Literal(text) => html! {
            <input aria-label={format!("Literal for {name}")} value={text.clone()} spellcheck="false"
                oninput={set_fill.reform(|event: InputEvent| Fill::Literal(dom::input_value(&event)))} />
        },
        Fill::Npy(bytes) => file(name, bytes.len(), set_fill.clone()),
        Fill::Zeros | Fill::Ones | Fill::Iota => Html::default(),
    };
    let extent_field = |(nth, dimension): (usize, &u32)| {
        let (fill, all) = (input.fill.clone(), extents.clone());
        let on_change = on_change.reform(move |extent| {
            let mut extents = all.clone();
            extents[nth] = extent;
            Input { fill: fill.clone(), extents }
        });
        let field = number(format!("Extent of dimension {dimension} of {name}"), extents[nth], on_change);
        html! { <span class="field"><small>{format!("d{dimension}")}</small>{field}</span> }
    };
    let selected =
        fills().iter().position(|(_, fill)| std::mem::discriminant(fill) == std::mem::discriminant(&input.fill));
    html! {
        <span class="controls">
            if !matches!(input.fill, Fill::Literal(_) | Fill::Npy(_)) {
                {for argument.dynamic.iter().enumerate().map(extent_field)}
            }
            <Select label={format!("Input for {name}")} options={Vec::from(fills().map(|fill| fill.0.to_owned()))} {selected}
                on_select={set_fill.sift(|index| fills().into_iter().nth(index).map(|fill| fill.1))} />
            {detail}
        </span>
    }
}

fn number(label: String, value: u32, on_change: Callback<u32>) -> Html {
    let oninput = on_change.sift(|event: InputEvent| dom::input_value(&event).parse().ok());
    html! { <input type="number" min="0" aria-label={label} value={value.to_string()} {oninput} /> }
}

fn file(name: &str, size: usize, set_fill: Callback<Fill>) -> Html {
    let onchange = move |event| {
        let set_fill = set_fill.clone();
        if let Some(file) = dom::chosen_file(&event) {
            dom::read_file(file, move |bytes| set_fill.emit(Fill::Npy(bytes.unwrap_or_default().into())));
        }
    };
    html! {
        <label class="button">
            {if size == 0 { "Choose…".into() } else { format!("{} kB", size.div_ceil(1000)) }}
            <input type="file" class="unseen" accept=".npy" aria-label={format!("File for {name}")} {onchange} />
        </label>
    }
}
