//! Instances and answers as text.

use super::{Answer, Family, Instance, Line, MACHINES, MAX_LINES, Problem, is_permutation, members};
use talweg_core::error::{Error, Result};
use talweg_core::text::format_exact;

/// The largest size of a number in an instance. The model has seen none above a few hundred.
const MAX_NUMBER: f64 = 10_000.0;

impl Problem {
    fn heading(self) -> &'static str {
        match self {
            Self::Tsp | Self::Orienteering => "Route",
            Self::Cvrp => "Routes",
            Self::IndependentSet | Self::VertexCover => "Set",
            Self::FlowShop => "Order",
            Self::JobShop => "Schedule",
        }
    }

    /// The words for the limit and for a node's amount.
    fn limit_words(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Orienteering => Some(["budget", "prize"]),
            Self::Cvrp => Some(["capacity", "demand"]),
            _ => None,
        }
    }

    /// The form of a line after its label, in which each capital letter stands for a number.
    fn line_form(self) -> &'static str {
        match self {
            Self::Tsp => "X Y",
            Self::Orienteering => "X Y prize P",
            Self::Cvrp => "X Y demand D",
            Self::IndependentSet | Self::VertexCover => "A B …",
            Self::FlowShop => "T T T",
            Self::JobShop => "T on M, T on M, T on M",
        }
    }

    /// Beyond these, the exact answer takes too long.
    fn max_lines(self) -> usize {
        match self {
            Self::FlowShop => 8,
            Self::JobShop => 4,
            _ => MAX_LINES,
        }
    }

    /// As in `Routes: [[0, 1, 0], [0, 2, 0]]`. One that is not `finished` has no last brackets.
    pub fn write_answer(self, answer: &Answer, is_finished: bool) -> String {
        let labels = |list: &Vec<usize>| {
            list.iter().map(|line| line.wrapping_add(self.first_label()).to_string()).collect::<Vec<_>>()
        };
        let lists: Vec<String> = answer.iter().map(|list| labels(list).join(", ")).collect();
        let depth = 1 + usize::from(self.is_nested());
        let end = if is_finished { "]".repeat(depth) } else { " …".into() };
        format!("{}: {}{}{end}", self.heading(), "[".repeat(depth), lists.join("], ["))
    }

    /// The heading may be left out. Whatever follows the lists, such as a stated objective, is ignored.
    pub fn read_answer(self, text: &str) -> Option<Answer> {
        fn first<T: serde::de::DeserializeOwned>(text: &str) -> Option<T> {
            serde_json::Deserializer::from_str(&text[text.find('[')?..]).into_iter().next()?.ok()
        }
        let lists: Answer = if self.is_nested() { first(text)? } else { vec![first(text)?] };
        let lines = |list: &Vec<usize>| list.iter().map(|label| label.wrapping_sub(self.first_label())).collect();
        (!lists.is_empty()).then(|| lists.iter().map(lines).collect())
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || ",:;()".contains(c)).filter(|word| !word.is_empty()).collect()
}

fn parse_number(word: &str) -> Result<f64, String> {
    let value = word.replace('−', "-").parse().ok().filter(|value: &f64| value.abs() <= MAX_NUMBER);
    value.ok_or_else(|| format!("“{word}” is not a number between −{MAX_NUMBER} and {MAX_NUMBER}"))
}

fn parse_positive(word: &str) -> Result<f64, String> {
    let value = parse_number(word)?;
    if value > 0.0 { Ok(value) } else { Err(format!("“{word}” is not above 0")) }
}

fn parse_index(word: &str, count: usize, noun: &str) -> Result<usize, String> {
    word.parse()
        .ok()
        .filter(|&index| index < count)
        .ok_or_else(|| format!("“{word}” is not a {noun} from 0 to {}", count - 1))
}

impl Instance {
    /// A line's text after its label.
    fn write_line(&self, index: usize) -> String {
        let line = &self.lines[index];
        let [x, y] = line.position.map(format_exact);
        let times = line.times.map(format_exact);
        match (self.problem.family(), self.problem.limit_words()) {
            (Family::Routing, Some([_, word])) if index > 0 => format!("{x} {y} {word} {}", format_exact(line.amount)),
            (Family::Routing, _) => format!("{x} {y}"),
            (Family::Graphs, _) => {
                let later = members(line.neighbours).filter(|&other| other > index);
                Vec::from_iter(later.map(|other| other.to_string())).join(" ")
            }
            (Family::Shops, _) if self.problem == Problem::FlowShop => times.join(" "),
            (Family::Shops, _) => {
                [0, 1, 2].map(|stage| format!("{} on {}", times[stage], line.machines[stage])).join(", ")
            }
        }
    }

    pub fn write(&self) -> String {
        let mut rows = vec![];
        if let Some([word, _]) = self.problem.limit_words() {
            rows.push(format!("{word} {}", format_exact(self.limit)));
        }
        for index in 0..self.lines.len() {
            let row = format!("{}: {}", index + self.problem.first_label(), self.write_line(index));
            rows.push(row.trim_end().into());
        }
        rows.join("\n")
    }

    fn read_line(&mut self, index: usize, words: &[&str]) -> Result<(), String> {
        let problem = self.problem;
        let count = self.lines.len();
        let label = (index + self.problem.first_label()).to_string();
        let line = &mut self.lines[index];
        let amount_word = problem.limit_words().filter(|_| index > 0).map(|words| words[1]);
        match (problem.family(), words) {
            (_, [first, ..]) if *first != label => return Err(format!("it should begin with “{label}:”")),
            (Family::Routing, [_, x, y]) if amount_word.is_none() => {
                line.position = [parse_number(x)?, parse_number(y)?]
            }
            (Family::Routing, [_, x, y, word, amount]) if amount_word == Some(word) => {
                line.position = [parse_number(x)?, parse_number(y)?];
                line.amount = parse_positive(amount)?;
                if problem == Problem::Cvrp && line.amount > self.limit {
                    return Err("its demand is above the capacity".into());
                }
            }
            (Family::Graphs, [_, others @ ..]) => {
                for other in others {
                    let other = parse_index(other, count, "vertex")?;
                    if other == index {
                        return Err("a vertex cannot be its own neighbour".into());
                    }
                    self.add_edge([index, other]);
                }
            }
            (Family::Shops, [_, a, b, c]) if problem == Problem::FlowShop => {
                line.times = [parse_positive(a)?, parse_positive(b)?, parse_positive(c)?];
                line.machines = [0, 1, 2];
            }
            (Family::Shops, [_, a, "on", k, b, "on", l, c, "on", m]) if problem == Problem::JobShop => {
                let machine = |word| parse_index(word, MACHINES, "machine");
                line.times = [parse_positive(a)?, parse_positive(b)?, parse_positive(c)?];
                line.machines = [machine(k)?, machine(l)?, machine(m)?];
                if !is_permutation(&line.machines, 0..MACHINES) {
                    return Err("a job must use each machine once".into());
                }
            }
            (Family::Routing, _) if index == 0 => return Err("expected “0: X Y”".into()),
            _ => return Err(format!("expected “{label}: {}”", problem.line_form())),
        }
        Ok(())
    }

    pub fn read(problem: Problem, text: &str) -> Result<Self> {
        let lower = text.trim_start_matches('\u{feff}').to_lowercase();
        let mut rows = (1..).zip(lower.split('\n').map(words)).filter(|(_, words)| !words.is_empty());
        let fault =
            |row: usize, cause: String| Error::input(format!("Line {row} of the instance cannot be used: {cause}."));

        let mut limit = 0.0;
        if let Some([word, _]) = problem.limit_words() {
            let (row, words) = rows.next().unwrap_or((1, vec![]));
            limit = match words[..] {
                [first, value] if first == word => parse_positive(value).map_err(|cause| fault(row, cause))?,
                _ => return Err(fault(row, format!("expected “{word}” and a number"))),
            };
        }

        let rows = Vec::from_iter(rows);
        let max_lines = problem.max_lines();
        if !(3..=max_lines).contains(&rows.len()) {
            let noun = if problem.family() == Family::Shops { "jobs" } else { "nodes" };
            return Err(Error::input(format!(
                "An instance needs 3 to {max_lines} {noun}, one to a line, but this has {}.",
                rows.len()
            )));
        }

        let mut instance = Self { problem, lines: vec![Line::default(); rows.len()], limit };
        for (index, (row, words)) in rows.iter().enumerate() {
            instance.read_line(index, words).map_err(|cause| fault(*row, cause))?;
        }
        Ok(instance)
    }
}
