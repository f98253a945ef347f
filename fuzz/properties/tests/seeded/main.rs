//! Runs every property on its files in `fuzz/seeds`, and on pseudorandom cases with a fixed seed.

mod regressions;

use std::path::Path;
use std::{env, fs};

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// `PROPTEST_CASES` overrides `case_count`, and `PROPTEST_RNG_SEED` overrides the seed.
fn run_property(name: &str, case_count: u32, max_bytes: usize) {
    let seed_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../seeds").join(name);
    for seed in fs::read_dir(seed_directory).into_iter().flatten() {
        featline_properties::check_property(name, &fs::read(seed.unwrap().path()).unwrap());
    }

    let defaults = Config::default();
    let config = Config {
        cases: if env::var_os("PROPTEST_CASES").is_some() { defaults.cases } else { case_count },
        rng_seed: if defaults.rng_seed == RngSeed::Random {
            RngSeed::Fixed(1)
        } else {
            defaults.rng_seed
        },
        failure_persistence: None,
        max_shrink_iters: 0,
        ..defaults
    };
    let result = TestRunner::new(config).run(&vec(any::<u8>(), 0..max_bytes), |bytes| {
        featline_properties::check_property(name, &bytes);
        Ok(())
    });
    assert!(result.is_ok(), "property `{name}` failed; the panic above prints the case");
}

macro_rules! property_tests {
    ($($name:ident: (cases = $case_count:literal, max_bytes = $max_bytes:literal),)+) => {
        $(#[test] fn $name() { run_property(stringify!($name), $case_count, $max_bytes) })+

        #[test]
        fn every_property_has_test_and_fuzz_target() {
            let names = featline_properties::PROPERTIES.iter().map(|property| property.0);
            assert_eq!(names.collect::<Vec<_>>(), [$(stringify!($name)),+]);
            $(assert!(include_str!("../../../Cargo.toml").contains(concat!('"', stringify!($name), '"')));)+
        }
    };
}
property_tests! {
    numbers: (cases = 256, max_bytes = 4000),
    text: (cases = 256, max_bytes = 200),
    hash: (cases = 256, max_bytes = 3000),
    svmlight: (cases = 100, max_bytes = 5000),
    vw: (cases = 100, max_bytes = 5000),
    libffm: (cases = 60, max_bytes = 5000),
    slots: (cases = 40, max_bytes = 2000),
    structure: (cases = 500, max_bytes = 1000),
    round_trip: (cases = 300, max_bytes = 1000),
    writers: (cases = 1000, max_bytes = 300),
    chunking: (cases = 600, max_bytes = 1000),
    bytes: (cases = 500, max_bytes = 700),
    diagnostics: (cases = 500, max_bytes = 700),
    schema: (cases = 300, max_bytes = 40),
    vocabulary: (cases = 300, max_bytes = 100),
    archives: (cases = 100, max_bytes = 500),
}

#[test]
#[ignore = "checks all 2^32 bit patterns; run it with --release"]
fn every_f32_round_trips() {
    let thread_count = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for thread_index in 0..thread_count as u32 {
            let patterns = (thread_index..=u32::MAX).step_by(thread_count).map(f32::from_bits);
            scope.spawn(|| patterns.for_each(featline_properties::assert_float_round_trip));
        }
    });
}
