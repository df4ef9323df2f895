//! Finds the last read of each value, so that it can move there: to be updated in place, or freed early.

use std::ops::Range;

use super::{Action, Stmt};

const NONE: usize = usize::MAX;

/// Fills in [`Stmt::dying`].
pub(super) fn mark_dying(stmts: &mut [Stmt], registers: usize, labels: usize) {
    let (blocks, predecessors) = control_flow(stmts, labels);
    let (live_out, analysed) = live_out(stmts, &blocks, &predecessors, registers);
    // A register is live while its entry is the number of the block at hand.
    let mut live = vec![NONE; registers];
    for (block, range) in blocks.into_iter().enumerate() {
        live_out[block].iter().for_each(|&reg| live[reg] = block);
        for stmt in stmts[range].iter_mut().rev() {
            stmt.results.iter().filter(|reg| !reg.is_word()).for_each(|reg| live[reg.index()] = NONE);
            for &reg in stmt.args.iter().filter(|reg| !reg.is_word() && reg.index() < analysed) {
                if std::mem::replace(&mut live[reg.index()], block) != block {
                    stmt.dying.push(reg);
                }
            }
        }
    }
}

/// The basic blocks, and the predecessors of each.
fn control_flow(stmts: &mut [Stmt], labels: usize) -> (Vec<Range<usize>>, Vec<Vec<usize>>) {
    let (mut blocks, mut block_of_label) = (Vec::<Range<usize>>::new(), vec![NONE; labels]);
    for (at, stmt) in stmts.iter().enumerate() {
        match (blocks.last_mut(), &stmt.action) {
            (_, Action::Place(label)) => {
                block_of_label[label.0 as usize] = blocks.len();
                blocks.push(at..at + 1);
            }
            (Some(block), _) if !stmts[at - 1].action.ends_block() => block.end += 1,
            _ => blocks.push(at..at + 1),
        }
    }
    let mut predecessors = vec![Vec::new(); blocks.len()];
    for (block, range) in blocks.iter().enumerate() {
        let last = &mut stmts[range.end - 1].action;
        let next = (!last.ends_block()).then_some(block + 1);
        for successor in last.targets().iter().map(|label| block_of_label[label.0 as usize]).chain(next) {
            predecessors.get_mut(successor).into_iter().for_each(|list| list.push(block));
        }
    }
    (blocks, predecessors)
}

/// For each block, the registers that are live at its end. The work can be quadratic, so it stops at a budget; the
/// second result is how many registers were done by then.
fn live_out(
    stmts: &[Stmt],
    blocks: &[Range<usize>],
    predecessors: &[Vec<usize>],
    registers: usize,
) -> (Vec<Vec<usize>>, usize) {
    // The blocks that read each register before they write it, and those that write it.
    let (mut readers, mut writers) = (vec![Vec::new(); registers], vec![Vec::new(); registers]);
    for (block, range) in
        blocks.iter().enumerate().filter(|&(block, _)| blocks.len() > 1 || !predecessors[block].is_empty())
    {
        for stmt in &stmts[range.clone()] {
            for reg in stmt.args.iter().filter(|reg| !reg.is_word()).map(|reg| reg.index()) {
                if writers[reg].last() != Some(&block) && readers[reg].last() != Some(&block) {
                    readers[reg].push(block);
                }
            }
            stmt.results.iter().filter(|reg| !reg.is_word()).for_each(|reg| writers[reg.index()].push(block));
        }
    }
    let mut budget = 32 * stmts.len() + (1 << 20);
    let mut live_out = vec![Vec::new(); blocks.len()];
    let mut written_in = vec![NONE; blocks.len()];
    for (reg, mut live_in) in readers.into_iter().enumerate() {
        writers[reg].iter().for_each(|&block| written_in[block] = reg);
        while let Some(block) = live_in.pop() {
            let Some(left) = budget.checked_sub(predecessors[block].len()) else { return (live_out, reg) };
            budget = left;
            for &predecessor in &predecessors[block] {
                if live_out[predecessor].last() != Some(&reg) {
                    live_out[predecessor].push(reg);
                    live_in.extend((written_in[predecessor] != reg).then_some(predecessor));
                }
            }
        }
    }
    (live_out, registers)
}
