//! `canonicalize`: every op's folds and patterns, under the greedy driver.

use irpad_ir::prelude::*;
use irpad_ir::rewrite::Simplify;

use irpad_ir::rewrite::{drop_redundant_arguments, merge_identical_blocks};

const SIMPLIFY: OptionKind = OptionKind::Choice(&["disabled", "normal", "aggressive"]);

pub static CANONICALIZE: PassDef = PassDef {
    title: "Canonicalizer",
    options: &[
        PassOption::new("top-down", OptionKind::Flag, "true", "Start from the first op instead of the last"),
        PassOption::new("region-simplify", SIMPLIFY, "normal", "How far to tidy blocks and their arguments"),
        PassOption::new("max-iterations", OptionKind::Int, "10", "The most rounds over the IR; -1 for no limit"),
        PassOption::new("max-num-rewrites", OptionKind::Int, "-1", "The most patterns in a round; -1 for no limit"),
        PassOption::new("test-convergence", OptionKind::Flag, "false", "Fail if the rounds end before the changes do"),
    ],
    ..PassDef::new("canonicalize", "Folds constants, erases dead ops and rewrites ops to their simplest form", run)
};

fn run(op: Op, rw: &mut Rewriter, options: &PassOptions) -> Result {
    /// Stands in for "no limit", since patterns may undo each other from one round to the next.
    const MOST_ROUNDS: u64 = 1000;
    let mut greedy = Greedy::canonicalize();
    greedy.top_down = options.flag("top-down");
    greedy.max_rounds = options.int("max-iterations").try_into().unwrap_or(MOST_ROUNDS).min(MOST_ROUNDS);
    greedy.max_rewrites = options.int("max-num-rewrites").try_into().unwrap_or(u64::MAX);
    match options.text("region-simplify") {
        "disabled" => greedy.simplify.clear(),
        "aggressive" => greedy.simplify.extend([merge_identical_blocks as Simplify, drop_redundant_arguments]),
        _ => {}
    }
    let converged = greedy.run(rw, op)?;
    ensure!(
        converged || !options.flag("test-convergence"),
        "still changes after {}",
        count(greedy.max_rounds, "round")
    );
    Ok(())
}
