//! The words with which tables say how far an experiment has got.

use talweg_core::input::words;

const UNDER_WAY: [&str; 14] = [
    "candidate",
    "in progress",
    "not run",
    "ongoing",
    "pending",
    "planned",
    "queued",
    "running",
    "staged",
    "tbd",
    "to do",
    "todo",
    "under way",
    "waiting",
];
const FAILED: [&str; 11] = [
    "abandoned",
    "aborted",
    "canceled",
    "cancelled",
    "crashed",
    "early stopped",
    "error",
    "fail",
    "failed",
    "killed",
    "pruned",
];
const DONE: [&str; 6] = ["complete", "completed", "done", "finished", "succeeded", "terminated"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    UnderWay,
    Failed,
    Done,
}

impl Status {
    pub fn of(cell: &str) -> Option<Self> {
        // Most cells are numbers.
        if !cell.contains(char::is_alphabetic) {
            return None;
        }
        let phrase = words(cell).join(" ");
        // Python writes an enumeration's member as `TrialState.FAIL`.
        let phrase =
            ["trial state ", "trial status "].iter().find_map(|prefix| phrase.strip_prefix(prefix)).unwrap_or(&phrase);
        let lists = [(&UNDER_WAY[..], Self::UnderWay), (&FAILED, Self::Failed), (&DONE, Self::Done)];
        lists.into_iter().find(|(list, _)| list.contains(&phrase)).map(|(_, status)| status)
    }
}

/// Whether an outcome's cell waits for its result.
pub(super) fn is_awaited(cell: &str) -> bool {
    cell.is_empty() || Status::of(cell) == Some(Status::UnderWay)
}
