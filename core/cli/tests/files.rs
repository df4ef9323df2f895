//! Runs the `.mlir` files under `tests/files`.

fn main() {
    irpad_file_tests::main(env!("CARGO_BIN_EXE_irpad"))
}
