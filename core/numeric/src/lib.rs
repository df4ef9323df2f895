//! Every MLIR float format, integers of any width, and aligned buffers.
