//! The one budget for everything that input could make unbounded.

/// Bounds on work and size. Past one, the answer is a located error that names it.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Bytes of input text.
    pub input_bytes: u64,
    /// Depth of regions, and of attributes, types and locations inside each other.
    pub nesting: u32,
    /// Parts of one attribute or type, counted with every alias written out.
    pub attribute_parts: u32,
    /// Bits of an integer whose value is written down or computed.
    pub integer_bits: u32,
    /// Elements of a constant that a fold may build. Splats have no limit.
    pub folded_elements: u64,
    /// Ops that may be created, erased ones included. Bounds inlining, unrolling and rewriting.
    pub ops: u32,
    /// Rewrites that the greedy driver may apply for each op that it starts with.
    pub rewrites_per_op: u32,
    /// Instructions that one evaluation may run.
    pub steps: u64,
    /// Bytes of tensors that one evaluation may hold.
    pub memory_bytes: u64,
    /// Bytes of printed IR.
    pub output_bytes: u64,
    /// Diagnostics that are kept.
    pub diagnostics: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            input_bytes: 1 << 30,
            nesting: 256,
            attribute_parts: 1 << 22,
            integer_bits: 1 << 16,
            folded_elements: 1 << 26,
            ops: 4_000_000,
            rewrites_per_op: 1000,
            steps: 2_000_000_000,
            memory_bytes: 2 << 30,
            output_bytes: 1 << 29,
            diagnostics: 100,
        }
    }
}
