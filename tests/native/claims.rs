//! The rule for verdicts, the words for effects, and the records of the studies.

use crate::cli::talweg;
use crate::{assert_near, assert_says};
use serde_json::{Value, json};
use talweg::labs::{listings, prepare};
use talweg::overview::verdict::{Overall, sentence, tally};
use talweg::overview::{self, picture};
use talweg::report::Verdict::{self, Fails, Holds, Inconclusive, Ties};
use talweg_lab::claims::{Better, Measure, Scope, Test, interval, ratio_interval, verdict};
use talweg_lab::studies::{Record, Study};

const NOISE: [f64; 5] = [-0.02, -0.01, 0.0, 0.01, 0.02];

fn spread(centre: f64, width: f64) -> Vec<f64> {
    NOISE.iter().map(|noise| centre + width * noise).collect()
}

#[test]
fn one_rule_decides_every_verdict() {
    // t is 2.776 for five values, whose standard error here is √½.
    assert_near(&interval(&[1.0, 2.0, 3.0, 4.0, 5.0]).expect("an interval"), &[3.0 - 1.9632, 3.0 + 1.9632], 1e-3);
    for (advantages, expected) in [
        (&[1.0, 2.0, 3.0, 4.0, 5.0][..], Holds),
        (&[-1.0, -2.0, -3.0, -4.0, -5.0], Fails),
        (&[0.01, -0.02, 0.03, 0.0, 0.01], Ties),
        // A clear difference decides even within the margin.
        (&[-0.01, -0.02, -0.03, -0.02, -0.01], Fails),
        (&[-3.0, 2.0, 3.0, -4.0, 5.0], Inconclusive),
        (&[5.0, 5.0, 5.0, 5.0], Inconclusive),
    ] {
        assert_eq!(verdict(interval(advantages), 0.1), expected, "{advantages:?}");
    }
}

#[test]
fn a_ratios_interval_allows_for_the_spread_of_the_baseline() {
    let own = [10.0, 10.2, 9.9, 10.1, 9.8];
    let other = [1.0, 1.5, 0.8, 1.3, 0.6];
    // At each end r, the paired interval of own − r·other must just touch 0.
    let [low, high] = ratio_interval(&own, &other).expect("an interval");
    let residuals = |ratio: f64| Vec::from_iter(own.iter().zip(other).map(|(own, other)| own - ratio * other));
    let touching = [interval(&residuals(low)).expect("one")[0], interval(&residuals(high)).expect("one")[1]];
    assert_near(&touching, &[0.0; 2], 1e-9);
    assert!(low < 7.0 && high > 16.0, "{low} to {high}");
    assert_eq!(ratio_interval(&own, &[0.0, 0.0, 0.0, 0.0, 1.0]), None);
}

#[test]
fn an_effect_is_what_a_reader_computes_from_the_two_numbers() {
    let measured = |measure: Measure, own: &[f64], other: &[f64]| measure.compare("", "", [own, other]).measured;
    let hypervolume = Measure::size("hypervolume", Better::Higher, 0.01);
    let loss = Measure::cost("loss");
    let accuracy = Measure::share("accuracy", Better::Higher, 0.01);
    for (found, expected) in [
        (
            measured(hypervolume, &spread(0.4036, 1.0), &[0.1954]),
            "Hypervolume: 0.404 against 0.195, which is 2.07 times higher (95% interval 1.97 to 2.17).",
        ),
        (
            measured(loss, &[1.0, 2.0, 4.0, 8.0, 16.0], &[10.0, 20.0, 40.0, 80.0, 160.0]),
            "Loss, as geometric means: 4 against 40, which is 10 times lower on every seed.",
        ),
        (measured(loss, &[0.86], &[1.0]), "Loss: 0.86 against 1, which is 14% lower."),
        (measured(loss, &[18.21], &[18.17]), "Loss: 18.21 against 18.17, which is 0.22% higher."),
        (
            measured(accuracy, &spread(0.9, 1.0), &[0.93]),
            "Accuracy: 90.00% against 93.00%, which is 3.00 points lower (95% interval 1.04 to 4.96).",
        ),
        (
            measured(loss, &[0.0, 0.0, 0.1, 0.0, 0.0], &[1.0]),
            "Loss, as medians: 0 against 1. A value of 0 leaves no ratio.",
        ),
        (measured(loss, &[f64::NAN], &[1.0]), "Loss: no result against 1. Not every run has one."),
    ] {
        assert_eq!(found, expected);
    }
}

#[test]
fn a_limit_has_no_ties_and_one_exact_run_decides() {
    let share = Measure::share("share", Better::Higher, 0.05);
    let reaches = |centre| share.reaches("", "98%", &spread(centre, 0.1), 0.98).verdict;
    assert_eq!([0.99, 0.98, 0.97].map(reaches), [Holds, Inconclusive, Fails]);

    let exact = |own: f64| Measure::cost("cost").random_if(false).compare("", "", [&[own], &[100.0]]).verdict;
    assert_eq!([90.0, 97.0, 103.0, 110.0].map(exact), [Holds, Ties, Ties, Fails]);
}

#[test]
fn a_claim_holds_only_if_all_its_tests_do() {
    for (verdicts, expected) in [
        (&[Holds, Holds][..], Overall::Holds),
        (&[Holds, Holds, Fails], Overall::Mixed),
        (&[Holds, Ties], Overall::Mixed),
        (&[Holds, Inconclusive], Overall::Mixed),
        (&[Ties, Fails], Overall::Fails),
        (&[Ties, Inconclusive], Overall::Ties),
        (&[], Overall::Inconclusive),
    ] {
        assert_eq!(Overall::of(verdicts), expected, "{verdicts:?}");
    }
    assert_eq!(tally(&[Fails, Holds, Ties, Holds]), "2 hold, 1 ties and 1 fails");

    let tests =
        [("against A", Holds), ("against B", Holds), ("against C", Holds), ("against B", Fails), ("in time", Fails)];
    let tests: Vec<(String, Verdict)> = tests.iter().map(|&(part, verdict)| (part.into(), verdict)).collect();
    assert_eq!(sentence(&tests), "It holds against A and C; it is mixed against B; it fails in time.");
    let open = [Fails, Inconclusive].map(|verdict| ("in time".to_string(), verdict));
    assert_eq!(sentence(&open), "It fails or is inconclusive in time.");
}

#[test]
fn only_the_tests_of_the_main_claim_move_a_papers_verdict() {
    let record = overview::recorded().expect("records").into_iter().find(|record| record.lab == "uba").expect("one");
    let test = |verdict, scope| Test { verdict, scope, ..record.claims[0].clone() };
    let row = |last: Test| {
        let records = [Record { claims: vec![test(Holds, Scope::MainClaim), last], ..record.clone() }];
        overview::rows(&records).expect("rows").remove(0)
    };
    assert_eq!(row(test(Fails, Scope::MainClaim)).verdict, Overall::Mixed);
    for scope in [Scope::OtherClaim, Scope::Scenario, Scope::Target] {
        let row = row(test(Fails, scope));
        assert_eq!((row.verdict, row.tally.as_str()), (Overall::Holds, "1 holds"));
    }
}

#[test]
fn every_papers_picture_agrees_with_its_verdicts() {
    let rows = overview::rows(&overview::recorded().expect("records")).expect("rows");
    assert_eq!(rows.len(), 19);
    for row in rows {
        roxmltree::Document::parse(&picture(&row)).expect("well-formed SVG");
        for mark in row.panels.iter().flat_map(|panel| &panel.marks) {
            let place = format!("{}, {}, {}", row.lab, mark.study, mark.label);
            let position = mark.position.unwrap_or_else(|| panic!("{place} has no effect"));
            let [low, high] = mark.interval.unwrap_or([position; 2]);
            assert!(0.0 < low && low <= position && position <= high && high < 1.0, "{place}");
            assert!(mark.verdict != Holds || high >= 0.5, "{place}");
            assert!(mark.verdict != Fails || high <= 0.5, "{place}");
            assert!(mark.verdict != Inconclusive || mark.interval.is_some(), "{place} lacks seeds");
        }
    }
}

/// Each study with its record.
fn recorded_studies() -> Vec<(Study, Record)> {
    let mut pairs = Vec::new();
    for listing in listings() {
        let records = listing.records().expect("a record");
        assert_eq!(records.len(), listing.studies.len(), "run make claims LABS={}", listing.lab.id);
        let has_spot_check = listing.studies.iter().any(|study| study.is_spot_check);
        assert!(has_spot_check || listing.studies.is_empty(), "{} has no spot check", listing.lab.id);
        pairs.extend(listing.studies.into_iter().zip(records));
    }
    pairs
}

#[test]
fn every_study_was_recorded_with_todays_spec_and_defaults() {
    for (study, record) in recorded_studies() {
        let advice = format!("“{}” is out of date. Run make claims LABS={}.", study.title, study.lab);
        assert_eq!((&study.title, &study.specs[0]), (&record.title, &record.spec), "{advice}");
        let resolved: Vec<Value> = study.specs.iter().map(|spec| prepare(spec).expect("a spec").spec).collect();
        // A key that has been added since leaves the record as good as it was.
        for (key, value) in record.resolved.as_object().expect("a spec").iter().filter(|(key, _)| *key != "backend") {
            assert_eq!(&resolved[0][key], value, "{key}: {advice}");
        }
    }
    assert_eq!(talweg(&["claims", "landscape"], "").stdout, b"[]\n");
}

/// How a spot check, run now with `spec`, differs from its record.
fn departures(study: &Study, record: &Record, mut spec: Value) -> Vec<String> {
    spec["backend"] = "cpu".into();
    let fresh = Record::new(study, &[talweg::run(&spec).expect("a report")]);
    let statements = |record: &Record| {
        json!(Vec::from_iter(record.claims.iter().map(|test| (&test.claim, &test.label, test.scope))))
    };
    let mut found = Vec::new();
    if statements(&fresh) != statements(record) {
        found.push("the claims have changed".into());
    }

    let recorded = record.means.as_ref().filter(|means| !means.is_empty()).expect("some numbers");
    for (path, &then) in recorded {
        let now = fresh.means.as_ref().and_then(|means| means.get(path)).copied().unwrap_or(f64::NAN);
        // Transformers are in single precision, and their matrix products round differently on other processors.
        let is_near = (now - then).abs() <= 1e-3 * then.abs() + 1e-6;
        if !is_near {
            found.push(format!("{path} was {then}, and is {now}"));
        }
    }
    found
}

#[test]
fn every_spot_check_gives_its_recorded_numbers() {
    let mut failures = Vec::new();
    for (study, record) in recorded_studies().iter().filter(|(study, _)| study.is_spot_check) {
        let found = departures(study, record, study.specs[0].clone());
        failures.extend(found.iter().map(|departure| format!("Run make claims LABS={}: {departure}.", study.lab)));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn a_spot_check_notices_another_result() {
    let mut studies = recorded_studies().into_iter();
    let (study, record) = studies.find(|(study, _)| study.lab == "sdpgo" && study.is_spot_check).expect("a check");
    let mut spec = study.specs[0].clone();
    spec["seed"] = 77.into();
    assert_says(&departures(&study, &record, spec).concat(), "accuracy was");
}

#[test]
fn a_study_reports_a_missed_target() {
    let study = listings().into_iter().find(|listing| listing.lab.id == "bayes").expect("a lab").studies.remove(0);
    let hasty = talweg::run(&json!({"lab": "bayes", "preset": "quick", "baselines": [], "backend": "cpu"}));
    assert_eq!(Record::new(&study, &[hasty.expect("a report")]).claims[0].verdict, Fails);
}
