//! The manual's commands run, its generated pages are fresh, and imports point the way that it says.

use crate::cli::talweg;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// These take minutes, or a download. Their arguments are checked, but they are not run.
const LONG: &str = r#"talweg() {
  case $1 in
    train) "$PROGRAM" "$@" --steps 2 ;;
    claims) "$PROGRAM" "$@" --recorded ;;
    bench | prune | mark | detect) "$PROGRAM" "$@" --help ;;
    *) "$PROGRAM" "$@" ;;
  esac
}
make() { command make --directory "$ROOT" --dry-run "$@"; }
# `make test-install` runs these.
pip() { [ "$1" = install ]; }
cargo() { [ "$1" = install ]; }
npm() { [ "$1" = install ]; }
"#;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(&path))
        .unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

fn files_in(path: PathBuf) -> Vec<PathBuf> {
    path.read_dir()
        .map_or(vec![path], |entries| entries.flat_map(|entry| files_in(entry.expect("an entry").path())).collect())
}

fn pages() -> Vec<PathBuf> {
    let mut pages = [files_in(Path::new(ROOT).join("docs")), vec![Path::new(ROOT).join("README.md")]].concat();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages
}

#[test]
fn every_command_in_the_manual_works() {
    let folder = tempfile::tempdir().expect("a folder");
    let rows = |header: &str, row: &dyn Fn(usize) -> String| {
        format!("{header}\n") + &String::from_iter((1..=40).map(|index| row(index) + "\n"))
    };
    let shipped = crate::language::shipped();
    for (name, contents) in [
        ("spec.json", r#"{"formula": "x^2 + y^2", "runs": [{"optimizer": "adam"}]}"#.into()),
        ("floor.geojson", r#"{"type": "Polygon", "coordinates": [[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]]}"#.into()),
        (
            "runs.csv",
            rows("heat,dose,yield", &|index| format!("{},{}.5,{}", 20 + 2 * index, index % 7, index * index % 31)),
        ),
        (
            "loans.csv",
            rows("income,region,loan", &|index| {
                format!("{}.5,{},{}", index * 7 % 23, ["north", "south"][index % 2], index % 3 % 2)
            }),
        ),
        (
            "plants.csv",
            rows("height,width,kind", &|index| {
                format!("{}.5,{}.5,{}", index * 7 % 23, index % 5, ["fern", "moss"][index % 2])
            }),
        ),
        ("book.txt", shipped.tokenizer.decode(&shipped.sample.expect("a sample").training.concat())),
    ] {
        std::fs::write(folder.path().join(name), contents).expect("a file");
    }
    let mut count = 0;
    for page in pages() {
        for block in read(&page).split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()) {
            // The long search of covering.md takes a minute.
            let block = block.replace(r#""restarts": 512, "effort": 20"#, r#""restarts": 2, "effort": 1"#);
            let mut shell = Command::new("bash");
            shell.args(["-eo", "pipefail", "-c", &format!("{LONG}{block}")]).current_dir(&folder);
            let output =
                shell.env("PROGRAM", env!("CARGO_BIN_EXE_talweg")).env("ROOT", ROOT).output().expect("a shell");
            assert!(
                output.status.success(),
                "{}:\n{block}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count >= 10);
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.chars().filter(|&symbol| symbol.is_alphanumeric() || "-_".contains(symbol)).collect()
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for page in pages() {
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            let (file, section) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{}: {target}", page.display());
            let has_section = || read(&file).lines().any(|line| line.starts_with('#') && anchor(line) == section);
            assert!(section.is_empty() || has_section(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn the_command_prints_the_page_of_claims_and_keeps_the_keys_of_its_rows() {
    let printed = |format| talweg(&["claims", "--recorded", "--format", format], "").stdout;
    assert!(printed("markdown") == read("docs/claims.md").into_bytes(), "Run make generate.");

    let rows: serde_json::Value = serde_json::from_slice(&printed("rows")).expect("JSON");
    for key in
        ["paper", "lab", "study", "link", "claim", "measured", "seeds", "verdict", "tally", "failure", "fidelity"]
    {
        assert!(rows[0].get(key).is_some(), "{key}");
    }
}

/// `test = false` spares compiling a crate twice, but would silently skip a unit test that is added to it.
#[test]
fn no_crate_that_skips_its_unit_tests_has_any() {
    let mut files = files_in(Path::new(ROOT).join("src"));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs" || extension == "toml"));
    let manifests = files.iter().filter(|file| file.ends_with("Cargo.toml"));
    let skipping = Vec::from_iter(manifests.filter(|manifest| read(manifest).contains("\ntest = false")));
    assert!(!skipping.is_empty());
    for manifest in skipping {
        let folder = manifest.parent().expect("a folder");
        for file in files.iter().filter(|file| file.starts_with(folder) && !file.starts_with(folder.join("tests"))) {
            assert!(!read(file).contains("#[test]"), "{} is never run: see {}", file.display(), manifest.display());
        }
    }
}
