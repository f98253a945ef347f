#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| featline_properties::check_property("structure", bytes));
