//! The instance that the reader puts to the model, and the answers that it gets.

use super::drawing::{Attempt, draw};
use super::method::training::{CAREFUL_TEMPERATURE, GROUP};
use super::method::writer::{Tokens, Writer};
use super::method::{Answer, Family, Instance, Judgement, Problem, Solved};
use super::{Foarl, LONGER, OWN, SFT};
use serde_json::{Value, json};
use talweg_core::error::{Error, Result};
use talweg_core::grpo;
use talweg_core::random::Stream;
use talweg_core::report::{Arrays, Body, Entry, Figure, Frame, Handle, Plot};
use talweg_core::spec::{Choice, Kind, Param, Prominence, Range, Reader, Shortcut, expected};
use talweg_lab::charts::{row, table};

pub struct Question {
    pub solved: Solved,
    /// The id of the stage whose model answers.
    pub answerer: String,
    /// Which of the group is drawn.
    sample: usize,
    draw: usize,
    /// The reader's own.
    answer: Option<Answer>,
}

fn example(problem: Problem, number: usize) -> String {
    let mut stream = Stream::new(0, "example", &[number]);
    loop {
        // A graph with few edges has little to show.
        let Solved { instance, .. } = problem.generate(&mut stream);
        if problem.family() != Family::Graphs || instance.edges().len() >= instance.lines.len() {
            return instance.write();
        }
    }
}

/// The places to which nodes have been dragged. They are written into the instance's text, and are not kept.
fn read_places(reader: &mut Reader) -> Result<Vec<[f64; 2]>> {
    let param = Param::new("places", "Places", "Moves the instance's nodes to these points, rounded.").hidden();
    reader.value(param, Kind::Json, json!([]), &|value| {
        let places = serde_json::from_value(value.clone()).map_err(|_| expected("a list of points", value))?;
        Ok((places, json!([])))
    })
}

impl Question {
    pub fn read(reader: &mut Reader, problem: Problem) -> Result<Self> {
        let places = read_places(reader)?;
        let help = match problem.family() {
            Family::Routing => "A line for each node, with its place from 0 to 99. Node 0 is the start.",
            Family::Graphs => "A line for each vertex, with neighbours. An edge need only be listed at one end.",
            Family::Shops => "A line for each job, with the time of each operation from 1 to 99.",
        };
        let param = Param::new("instance", "Instance", help).main();
        let kind = Kind::Math { multiline: true, reading: vec![] };
        let solved = reader.value(param, kind, example(problem, 0).into(), &|value| {
            let mut instance =
                Instance::read(problem, value.as_str().ok_or_else(|| expected("text in quotes", value))?)?;
            instance
                .lines
                .iter_mut()
                .zip(&places)
                .filter(|(line, at)| line.at != **at)
                .for_each(|(line, at)| line.at = at.map(|x| x.round().clamp(-1e4, 1e4) + 0.0));
            let text = if places.is_empty() { value.clone() } else { instance.write().into() };
            let cause = match problem {
                Problem::Orienteering => "No node can be reached within the budget",
                Problem::VertexCover => "The graph has no edge",
                _ => "All nodes are in one place",
            };
            Ok((instance.solve().ok_or_else(|| Error::input(format!("{cause}, so there is nothing to solve.")))?, text))
        })?;
        if solved.instance.lines.len() != problem.size() {
            reader.warnings.push(format!(
                "The model has only seen instances of {} lines, so it will do badly on this one.",
                problem.size()
            ));
        }
        let shown = |name, label, help| Param::new(name, label, help).shown(Prominence::Figure);
        let options = [SFT, OWN, LONGER].iter().map(|entry| Choice::new(entry.id, entry.title)).collect();
        let answerer = reader.choice(shown("model", "Model", "Which model answers the instance."), options, OWN.id)?;
        let sample = reader.count(
            shown("sample", "Answer", "Which of its eight answers is drawn.").number(1.0, Range::whole(1, GROUP)),
        )?;
        let param = Param::new("draw", "Draw", "Another number gives other samples for the instance.").hidden();
        let draw = reader.count(param.number(0.0, Range::whole(0, 1_000_000_000)))?;
        let answer =
            reader.text(
                shown("answer", "Your answer", "It is judged by the same rules."),
                "",
                &|text| match problem.read_answer(text) {
                    None if !text.trim().is_empty() => Err(Error::input(format!(
                        "An answer is written as in “{}”.",
                        problem.write_answer(&solved.instance.heuristic(), true)
                    ))),
                    answer => Ok(answer),
                },
            )?;
        Ok(Self { solved, answerer, sample: sample - 1, draw, answer })
    }

    fn verdict(&self, judgement: &Judgement) -> String {
        let constraints = self.solved.instance.problem.constraints().iter().zip(&judgement.satisfied);
        let faults: Vec<&str> = constraints.filter(|(_, holds)| !**holds).map(|(constraint, _)| constraint.1).collect();
        match judgement.gap(self.solved.optimum) {
            Some(gap) if gap < 1e-9 => "is optimal".into(),
            Some(gap) => format!("is feasible, {:.1}% off", 100.0 * gap),
            None if faults.is_empty() => "cannot be read, or names an unknown line".into(),
            None => faults.join(", and "),
        }
    }

    /// The text of some of an answer's `tokens`.
    fn written(&self, tokens: &[usize]) -> String {
        let problem = self.solved.instance.problem;
        problem.write_answer(&problem.so_far(tokens).0, problem.answer(tokens).is_some())
    }

    /// A picture whose nodes can be dragged.
    fn movable(&self, picture: Plot) -> Plot {
        let Instance { problem, lines, .. } = &self.solved.instance;
        let places: Vec<[f64; 2]> =
            lines.iter().map(|line| line.at).filter(|_| problem.family() == Family::Routing).collect();
        let handle = |(node, &at): (usize, &[f64; 2])| Handle {
            label: format!("node {node}"),
            at,
            paths: [0, 1].map(|axis| Some(format!("places.{node}.{axis}"))),
        };
        Plot {
            handles: places.iter().enumerate().map(handle).collect(),
            grab: Some(json!({"places": places}).to_string()),
            ..picture
        }
    }

    fn finished(&self, arrays: &mut Arrays, answer: &Answer, colour: usize) -> Body {
        Body::Plot(draw(arrays, &self.solved, &Attempt { answer, is_finished: true, colour, is_small: true }))
    }

    pub fn optimum_figure(&self, arrays: &mut Arrays) -> Figure {
        let caption = self.solved.instance.problem.write_answer(&self.solved.best, true);
        Figure::new("optimum", "The optimum", caption, self.finished(arrays, &self.solved.best, 2))
    }

    fn writing_figure(&self, arrays: &mut Arrays, tokens: &[usize], Entry { title, colour, .. }: Entry<()>) -> Figure {
        let problem = self.solved.instance.problem;
        let mut picture = |count: usize| {
            let attempt = Attempt {
                answer: &problem.so_far(&tokens[..count]).0,
                is_finished: count == tokens.len(),
                colour,
                is_small: false,
            };
            Body::Plot(self.movable(draw(arrays, &self.solved, &attempt)))
        };
        let frame =
            |from: usize| Frame { from, title: self.written(&tokens[..from]), has_handles: true, body: picture(from) };
        let frames = (0..tokens.len()).map(frame).collect();
        let gesture = if problem.family() == Family::Routing {
            "Drag a node, or edit the instance."
        } else {
            "Edit the instance to ask again."
        };
        let caption = format!(
            "This answer of {title} {}. What breaks a rule is red. {gesture}",
            self.verdict(&self.solved.judge_tokens(tokens))
        );
        let next = (self.draw + 1) % 1_000_000_000;
        let shortcuts = vec![
            Shortcut::new("Sample again", json!({"draw": next})),
            Shortcut::new("Another instance", json!({"draw": next, "instance": example(problem, next), "answer": ""})),
        ];
        Figure { frames, shortcuts, ..Figure::new("answer", self.written(tokens), caption, picture(tokens.len())) }
            .with_toolbar(&["model", "sample"])
    }
}

/// What a model makes of the question.
pub struct Reply {
    /// The answer as it is written, the best of N, the group, and the answers to compare them with.
    pub figures: [Figure; 4],
    pub tokens: usize,
    pub result: Value,
}

impl Foarl {
    pub(super) fn reply(&self, arrays: &mut Arrays, entry: Entry<()>, writer: &Writer) -> Reply {
        let question = &self.question;
        let solved = &self.question.solved;
        let problem = self.problem;
        let streams = |_, sample| Stream::new(self.seeds[0], "reply", &[question.draw, sample]);
        let [group, careful]: [Vec<Tokens>; 2] = [(GROUP, 1.0), (self.best_of, CAREFUL_TEMPERATURE)]
            .map(|(count, temperature)| writer.write(&[solved], count, temperature, streams).answers);

        let rewards: Vec<f64> = group.iter().map(|tokens| self.rewards.of(solved, tokens)).collect();
        let advantages = grpo::advantages(&rewards, true);
        let cells = |(place, tokens): (usize, &Tokens)| {
            let numbers = [format!("{:.2}", rewards[place]), format!("{:+.2}", advantages[place]).replace('-', "−")];
            let words =
                [(place + 1).to_string(), question.written(tokens), question.verdict(&solved.judge_tokens(tokens))];
            row(None, words.into_iter().chain(numbers).collect())
        };
        let caption = "At temperature 1. A step of FOARL makes those with a positive advantage likelier.";
        let columns = ["From", "Answer", "Verdict", "Reward", "Advantage"];
        let members = table(
            "group",
            &format!("Eight answers of {}", entry.title),
            caption,
            &[&["No."], &columns[1..]].concat(),
            group.iter().enumerate().map(cells).collect(),
        );

        let best = &careful[solved.best_of(&careful).map_or(0, |best| best.0)];
        let caption = format!("It {}.", question.verdict(&solved.judge_tokens(best)));
        let kept = Figure::new(
            "best",
            format!("The best of {}", self.best_of),
            caption,
            question.finished(arrays, &problem.so_far(best).0, entry.colour),
        );

        let rivals = [(self.heuristic, Some(solved.instance.heuristic())), ("yours", question.answer.clone())];
        let cells = |(name, answer): &(&str, Option<Answer>)| {
            let text = problem.write_answer(answer.as_ref()?, true);
            let judgement = solved.instance.judge(answer.as_ref());
            let reward: f64 = self.rewards.parts(problem, &judgement, solved.optimum).iter().sum();
            Some(row(None, vec![name.to_string(), text, question.verdict(&judgement), format!("{reward:.2}")]))
        };
        let others =
            table("others", "Can you do better?", "", &columns[..4], rivals.iter().filter_map(cells).collect())
                .with_toolbar(&["answer"]);

        let judged = |text: String, judgement: Judgement| json!({"text": text, "feasible": judgement.objective.is_some(), "objective": judgement.objective});
        let of_tokens = |tokens: &Tokens| judged(question.written(tokens), solved.judge_tokens(tokens));
        let of_answer =
            |answer: &Answer| judged(problem.write_answer(answer, true), solved.instance.judge(Some(answer)));
        let result = json!({
            "samples": group.iter().map(of_tokens).collect::<Vec<_>>(),
            "best": of_tokens(best),
            "optimum": of_answer(&solved.best),
            "own": question.answer.as_ref().map(of_answer),
        });
        let drawn = &group[question.sample];
        Reply {
            figures: [question.writing_figure(arrays, drawn, entry), kept, members, others],
            tokens: drawn.len(),
            result,
        }
    }
}
