#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| irpad_fuzz::definitions(bytes));
