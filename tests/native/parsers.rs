//! The fuzzers' checks, on their seeds and on cuts of those. An input that a fuzzer finds belongs among the seeds.

#[path = "../support/parsers.rs"]
mod checks;

use std::path::Path;

type Check = fn(&[u8]);

/// A longer seed is cut at evenly spaced places.
const MAX_CUTS: usize = 200;

/// A seed is a line, in which `¶` is a line break, or `@` and a file's path.
fn seeds(parser: &str) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let seed = |line: &str| match line.strip_prefix('@') {
        Some(path) => std::fs::read(root.join(path)).expect(path),
        None => line.replace('¶', "\n").into_bytes(),
    };
    std::fs::read_to_string(root.join(format!("fuzz/seeds/{parser}.txt"))).expect(parser).lines().map(seed).collect()
}

#[test]
fn every_parser_takes_its_seeds_cut_anywhere() {
    let parsers: [(&str, Check); _] = [
        ("formula", checks::formula),
        ("rule", checks::rule),
        ("link", checks::link),
        ("spec", checks::spec),
        ("shape", checks::shape),
        ("table", checks::table),
        ("constraints", checks::constraints),
        ("fit", checks::fit),
        ("dataset", checks::dataset),
        ("paste", checks::paste),
        ("siting", checks::siting),
        ("instance", checks::instance),
        ("selector", checks::selector),
        ("workbook", checks::workbook),
        ("checkpoint", checks::checkpoint),
    ];
    for (name, check) in parsers {
        for seed in seeds(name) {
            check(&seed);
            for cut in (0..seed.len()).step_by(seed.len().div_ceil(MAX_CUTS)) {
                check(&seed[..=cut]);
                check(&[&seed[..cut], &seed[cut + 1..]].concat());
            }
        }
    }
}
