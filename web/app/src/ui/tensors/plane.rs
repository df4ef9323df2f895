//! A two-dimensional slice of a tensor of any rank.

use irpad_protocol::{Cell, Range, TensorId, Window};

use super::Cells;

/// The positions of the two directions in a pair.
pub const ROWS: usize = 0;
pub const COLUMNS: usize = 1;

const ONE: Range = Range { start: 0, count: 1, step: 1 };

#[derive(Clone, Debug, PartialEq)]
pub struct Plane {
    tensor: TensorId,
    pub shape: Vec<u64>,
    /// The dimensions that run down and across. A vector has only rows, and a scalar neither.
    pub axes: [Option<usize>; 2],
    /// Where the other dimensions are cut.
    pub index: Vec<u64>,
}

impl Plane {
    /// The last two dimensions, at the start of the others.
    pub fn new(tensor: TensorId, shape: &[u64]) -> Self {
        let axes = match shape.len() {
            0 => [None, None],
            1 => [Some(0), None],
            rank => [Some(rank - 2), Some(rank - 1)],
        };
        Self { tensor, shape: shape.to_vec(), axes, index: vec![0; shape.len()] }
    }

    /// Lets `dimension` run in `direction`. If it ran in the other, the two change places.
    pub fn set_axis(&mut self, direction: usize, dimension: usize) {
        if self.axes.contains(&Some(dimension)) && self.axes[direction] != Some(dimension) {
            self.axes.reverse();
        }
        self.axes[direction] = Some(dimension);
    }

    pub fn extent(&self, direction: usize) -> u64 {
        self.axes[direction].map_or(1, |dimension| self.shape[dimension])
    }

    /// For each dimension, its member of `pair` if it runs, else `cut` of its index.
    fn spread<T: Copy>(&self, pair: [T; 2], cut: impl Fn(u64) -> T) -> Vec<T> {
        let direction = |dimension| self.axes.iter().position(|&axis| axis == Some(dimension));
        self.index
            .iter()
            .enumerate()
            .map(|(dimension, &index)| direction(dimension).map_or(cut(index), |d| pair[d]))
            .collect()
    }

    pub fn window(&self, ranges: [Range; 2]) -> Window {
        Window { tensor: self.tensor, ranges: self.spread(ranges, |start| Range { start, ..ONE }) }
    }

    /// The part of `cells` that lies in this plane; none if they were read from another tensor or other axes.
    pub fn patch<'a>(&'a self, cells: &'a Cells) -> Option<Patch<'a>> {
        let (window, cells) = cells.as_ref().filter(|(window, _)| window.ranges.len() == self.shape.len())?;
        let ranges = self.axes.map(|axis| axis.map_or(ONE, |dimension| window.ranges[dimension]));
        let is_whole = ranges[ROWS].count as usize * ranges[COLUMNS].count as usize == cells.len();
        (is_whole && self.window(ranges) == **window).then_some(Patch { plane: self, ranges, cells })
    }
}

/// Cells of a plane, by their row and column in the window.
pub struct Patch<'a> {
    plane: &'a Plane,
    pub ranges: [Range; 2],
    cells: &'a [Cell],
}

impl<'a> Patch<'a> {
    pub fn cell(&self, row: u32, column: u32) -> &'a Cell {
        let [rows, columns] = self.ranges.map(|range| range.count);
        let is_transposed = self.plane.axes[COLUMNS].is_some() && self.plane.axes[COLUMNS] < self.plane.axes[ROWS];
        &self.cells[if is_transposed { column * rows + row } else { row * columns + column } as usize]
    }

    /// The index in the tensor of the `nth` row or column.
    pub fn index(&self, direction: usize, nth: u32) -> u64 {
        self.ranges[direction].start + self.ranges[direction].step * u64::from(nth)
    }

    /// The full index and the exact value: `[0, 2, 1] = 0.5`.
    pub fn describe(&self, row: u32, column: u32) -> String {
        let index = self.plane.spread([self.index(ROWS, row), self.index(COLUMNS, column)], |index| index);
        format!("{index:?} = {}", self.cell(row, column).text)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn a_transposed_slice_finds_its_cells() {
        let mut plane = Plane::new(TensorId::Result(0), &[2, 9, 9]);
        plane.index[0] = 1;
        plane.set_axis(ROWS, 2);
        assert_eq!(plane.axes, [Some(2), Some(1)]);
        let window = plane.window([Range { start: 4, count: 3, step: 1 }, Range { start: 0, count: 2, step: 5 }]);
        let cells = (0..6).map(|nth| Cell { text: nth.to_string(), value: None }).collect();
        let cells = Some((Rc::new(window), Rc::new(cells)));
        assert_eq!(plane.patch(&cells).unwrap().describe(1, 1), "[1, 5, 5] = 4");
        plane.index[0] = 0;
        assert!(plane.patch(&cells).is_none());
    }
}
