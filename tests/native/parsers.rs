//! The fuzzers' checks, on their seeds and on cuts of those. An input that a fuzzer finds belongs among the seeds.

#[path = "../support/parsers.rs"]
mod checks;

type Check = fn(&[u8]);

#[test]
fn every_parser_takes_its_seeds_cut_anywhere() {
    let parsers: [(&str, Check); 6] = [
        ("formula", checks::formula),
        ("rule", checks::rule),
        ("link", checks::link),
        ("spec", checks::spec),
        ("shape", checks::shape),
        ("table", checks::table),
    ];
    for (name, check) in parsers {
        let seeds =
            std::fs::read_to_string(format!("{}/fuzz/seeds/{name}.txt", env!("CARGO_MANIFEST_DIR"))).expect(name);
        for seed in seeds.lines().map(|line| line.replace('¶', "\n").into_bytes()) {
            for cut in 0..seed.len() {
                check(&seed[..=cut]);
                check(&[&seed[..cut], &seed[cut + 1..]].concat());
            }
        }
    }
}
