//! What could make a comparison's verdicts mislead.

use super::Comparison;
use super::contestant::Contestant;
use super::problem::{Loaded, Objective};
use super::scores::{Score, ScoreRow};
use talweg_lab::claims::MIN_SEEDS;
use talweg_lab::repeats::Standing;

fn about_schedules(contestants: &[Contestant]) -> Option<String> {
    let needs_schedule = |own: &&Contestant| !own.is_search() && !own.optimizer.method.id.starts_with("schedule-free");
    let kind = |own: &Contestant| own.optimizer.schedule.values["kind"].as_str().unwrap_or_default().to_string();
    let mut scheduled = contestants.iter().filter(needs_schedule);
    let first = scheduled.next()?;
    let other = scheduled.find(|other| kind(other) != kind(first))?;
    Some(format!(
        "{} has the schedule {}, but {} has {}. A schedule can matter more than the optimizer.",
        first.name,
        kind(first),
        other.name,
        kind(other)
    ))
}

fn about_single_runs(comparison: &Comparison) -> Option<String> {
    let fixed = comparison
        .problems
        .iter()
        .filter(|problem| !comparison.contestants.iter().any(|own| problem.is_random_for(own)));
    let names = Vec::from_iter(fixed.map(|problem| format!("“{}”", problem.name))).join(", ");
    (!names.is_empty()).then(|| {
        format!("Nothing is random on {names}, so one run decides, and a rate may win by luck. Give a problem some scatter to vary its start.")
    })
}

fn about_problem(row: &ScoreRow, loaded: &Loaded) -> Option<String> {
    let (Objective::Formula { landscape, .. }, Loaded::Formula(minimum)) = (&row.problem.objective, loaded) else {
        return None;
    };
    let problem = &landscape.problem;
    let fault = if problem.formula.slope(&problem.start, &problem.constants).gradient.iter().all(|&slope| slope == 0.0)
    {
        "is flat at its start"
    } else if minimum.is_none() {
        "has no minimum that could be found"
    } else {
        return None;
    };
    Some(format!("“{}” {fault}, so its row says little.", row.problem.name))
}

fn about_cell(row: &ScoreRow, score: &Score) -> Option<String> {
    let tuned = &score.cell.tuned;
    let decay = score.optimizer.number("weight_decay").unwrap_or(0.0);
    // The decay then shrinks the point more than e¹⁰ times.
    let collapses = tuned.lr.is_some_and(|lr| lr * decay * score.steps() as f64 > 10.0);
    let fault = if collapses && matches!(row.problem.objective, Objective::Formula { .. }) {
        "is best at a rate at which weight decay alone takes it to the origin. For a fair test, move the minimum away \
         from there, or set the decay to 0"
    } else if tuned.is_at_edge {
        "is still best at the end of the settings tried, so a better one may lie beyond"
    } else if tuned.loss.iter().all(|loss| loss.is_nan()) {
        "fails at every setting tried"
    } else {
        return None;
    };
    Some(format!("{} on “{}” {fault}.", score.contestant.name, row.problem.name))
}

pub(super) fn all(comparison: &Comparison, loaded: &[Loaded], rows: &[ScoreRow]) -> Vec<String> {
    let mut warnings = Vec::from_iter(about_schedules(&comparison.contestants));
    warnings.extend(about_single_runs(comparison));
    let is_undecided = |score: &Score| score.standing == Some(Standing::Undecided);
    if rows.is_empty() {
        warnings.push("There is no problem to compare on. Add one.".into());
    } else if comparison.seeds < MIN_SEEDS && rows.iter().flat_map(|row| &row.scores).any(is_undecided) {
        warnings.push(format!("A verdict on a random problem needs {MIN_SEEDS} seeds."));
    }
    for (row, loaded) in rows.iter().zip(loaded) {
        warnings.extend(about_problem(row, loaded));
        warnings.extend(row.scores.iter().filter_map(|score| about_cell(row, score)));
    }
    warnings
}
