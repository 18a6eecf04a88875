#![no_main]

#[allow(dead_code, reason = "each target has one of the checks")]
#[path = "../../tests/support/parsers.rs"]
mod parsers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parsers::paste(bytes));
