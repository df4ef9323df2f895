//! Which function to run.

use irpad_ir::interfaces::function;
use irpad_ir::prelude::*;
use irpad_ir::symbols::Visibility;

/// The functions that have a body, in `root` and the modules inside it.
pub fn functions(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut found, mut walk) = (Vec::new(), Walk::inside(root));
    while let Some(op) = walk.step(ir) {
        if op.has(ir, Traits::FUNCTION) {
            found.extend(function::body(op, ir).map(|_| op));
            walk.skip_regions();
        }
    }
    found
}

pub fn function_name(ir: &Ir, function: Op) -> String {
    function.symbol_name(ir).map_or_else(String::new, |name| name.as_str(ir).to_string())
}

/// The public functions that take no arguments.
pub fn self_contained_functions(ir: &Ir, root: Op) -> Vec<Op> {
    let is_wanted = |op: &Op| op.visibility(ir) == Visibility::Public && op.regions(ir)[0].arguments(ir).is_empty();
    functions(ir, root).into_iter().filter(is_wanted).collect()
}

/// The function of that name; without one, `main`, else the only public function, else the only function.
pub fn choose_entry(ir: &Ir, root: Op, name: Option<&str>) -> Result<Op> {
    let all = functions(ir, root);
    let wanted = name.map_or("main", |name| name.trim_start_matches('@'));
    if let Some(&found) = all.iter().find(|&&op| function_name(ir, op) == wanted) {
        return Ok(found);
    }
    let public: Vec<_> = all.iter().copied().filter(|op| op.visibility(ir) == Visibility::Public).collect();
    let names = all.iter().map(|&op| function_name(ir, op));
    let listed = || names.clone().take(8).map(|name| format!("@{name}")).collect::<Vec<_>>().join(", ");
    let more = if all.len() > 8 { ", ..." } else { "" };
    let error = match (name, &public[..], &all[..]) {
        (_, _, []) => error!("there is no function with a body to run"),
        (None, [only], _) | (None, _, [only]) => return Ok(*only),
        (None, ..) => error!("there is no @main; choose one of {}{more} with --entry", listed()),
        (Some(_), ..) => error!("there is no function @{wanted}; there is {}{more}", listed()),
    };
    Err(error.at(root.span(ir)))
}
