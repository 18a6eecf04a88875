//! The command's subcommands, arguments, flags and flag values.

use crate::{fixture, items, text};
use std::process::{Command, Output};

fn talweg(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_talweg")).args(arguments).output().expect("the command starts")
}

/// A final `--help` makes the command parse the arguments before it, and run nothing.
fn with_help(arguments: &[&str]) -> Output {
    talweg(&[arguments, &["--help"]].concat())
}

#[test]
fn every_subcommand_flag_and_flag_value_is_accepted() {
    let released = fixture("command-v1.json");
    for (subcommand, entry) in released.as_object().expect("subcommands") {
        let mut base = vec![subcommand.as_str()];
        base.extend(items(&entry["arguments"]).iter().map(text));
        let mut calls = vec![base.clone()];
        for switch in items(&entry["switches"]) {
            calls.push([&base[..], &[text(switch)]].concat());
        }
        for (flag, values) in entry["flags"].as_object().into_iter().flatten() {
            calls.extend(items(values).iter().map(|value| [&base[..], &[flag, text(value)]].concat()));
        }
        for call in calls {
            let output = with_help(&call);
            let error = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "`talweg {}` is no longer accepted: {error}", call.join(" "));
        }
    }
}

#[test]
fn help_and_version_are_accepted() {
    for argument in ["help", "--help", "-h", "--version", "-V"] {
        assert!(talweg(&[argument]).status.success(), "`talweg {argument}` is no longer accepted");
    }
}

/// Without this, the test of the released flags could pass whatever the command accepts.
#[test]
fn help_does_not_hide_a_wrong_argument() {
    for call in [&["walk"][..], &["run", "--unknown"], &["labs", "extra"], &["claims", "--format", "unknown"]] {
        assert_eq!(with_help(call).status.code(), Some(2), "{call:?}");
    }
}
