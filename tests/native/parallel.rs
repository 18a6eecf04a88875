//! Seeds and baselines side by side: on threads, and on a pool whose workers exchange only bytes.

use crate::assert_says;
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::sync::mpsc::{Receiver, Sender, channel};
use talweg::labs::listings;
use talweg::{Error, Host, Report, Result, Session};
use talweg_core::executor::Task;
use talweg_lab::Pool;

/// `None` says that the sender's run has ended.
type Message = Option<Vec<u8>>;

/// One end of a pool of two. It waits for each answer, so that the helper gets its share however slow it is.
struct Link {
    is_helper: bool,
    outbox: Sender<Message>,
    inbox: Receiver<Message>,
    is_hired: Cell<bool>,
    expects_answer: Cell<bool>,
    received: Cell<usize>,
    /// The other end seems lost once so many of its messages have arrived.
    lifetime: usize,
}

impl Pool for Link {
    fn is_helper(&self) -> bool {
        self.is_helper
    }

    fn hire(&self, _: usize) {
        if !self.is_hired.replace(true) {
            self.expects_answer.set(true);
        }
    }

    fn send(&self, _: usize, message: &[u8]) {
        self.outbox.send(Some(message.into())).ok();
        self.expects_answer.set(true);
    }

    fn receive(&self) -> Option<(usize, Message)> {
        self.expects_answer.take().then(|| {
            let is_alive = self.received.replace(self.received.get() + 1) < self.lifetime;
            (usize::from(!self.is_helper), self.inbox.recv().ok().flatten().filter(|_| is_alive))
        })
    }

    fn wait(&self) -> Task<'_, bool> {
        assert!(self.expects_answer.get(), "no message can come");
        Box::pin(async { true })
    }
}

#[derive(Default)]
struct Worker {
    threads: usize,
    link: Option<Link>,
    clock: Cell<f64>,
    fractions: RefCell<Vec<f64>>,
    /// The run is cancelled once its progress is beyond this.
    stop: Option<f64>,
    previews: Option<Cell<usize>>,
}

impl Host for Worker {
    /// Fast enough for helpers to be hired at once.
    fn now(&self) -> f64 {
        self.clock.replace(self.clock.get() + 101.0)
    }

    fn threads(&self) -> usize {
        self.threads
    }

    fn pool(&self) -> Option<&dyn Pool> {
        self.link.as_ref().map(|link| link as _)
    }

    fn progress(&self, fraction: f64) {
        self.fractions.borrow_mut().push(fraction);
    }

    fn is_cancelled(&self) -> bool {
        self.stop.is_some_and(|stop| self.fractions.borrow().last().is_some_and(|&fraction| fraction > stop))
    }

    fn preview(&self, build: &dyn Fn() -> Report) {
        if let Some(count) = &self.previews {
            build().check_arrays().expect("a whole preview");
            count.set(count.get() + 1);
        }
    }
}

impl Worker {
    /// The whole report as text, in which every number has all its digits.
    fn run(&self, spec: &Value) -> Result<String> {
        let mut spec = spec.clone();
        spec["backend"] = "cpu".into();
        let report = pollster::block_on(Session::default().run(&spec, self))?;
        assert!(self.fractions.borrow().is_sorted(), "the progress of {spec} falls");

        let mut json = report.to_json();
        if spec["lab"] == "fsnet" {
            // The rest of its report holds timings.
            json = json["result"]["methods"].take();
            for method in json.as_array_mut().expect("methods") {
                method["milliseconds"].take();
            }
            return Ok(json.to_string());
        }
        Ok(format!("{json} {} {:?}", report.arrays_to_json(), report.files))
    }
}

fn on_threads(threads: usize, spec: &Value) -> Result<String> {
    Worker { threads, ..Worker::default() }.run(spec)
}

/// The outcome, and the worker that led.
fn on_pool(spec: &Value, lifetime: usize, previews: Option<Cell<usize>>) -> (Result<String>, Worker) {
    let link = |is_helper, outbox, inbox, lifetime| {
        let (is_hired, expects_answer, received) = Default::default();
        Some(Link { is_helper, outbox, inbox, is_hired, expects_answer, received, lifetime })
    };
    let (to_helper, from_leader) = channel();
    let (to_leader, from_helper) = channel();
    let helper = Worker { link: link(true, to_leader, from_leader, usize::MAX), ..Worker::default() };
    let leader = Worker { link: link(false, to_helper.clone(), from_helper, lifetime), previews, ..Worker::default() };
    let outcome = std::thread::scope(|scope| {
        // Dropped before the helper is joined, also when the leader panics.
        let _end = EndOfRun(to_helper);
        scope.spawn(move || helper.run(spec).ok());
        leader.run(spec)
    });
    (outcome, leader)
}

struct EndOfRun(Sender<Message>);

impl Drop for EndOfRun {
    fn drop(&mut self) {
        self.0.send(None).ok();
    }
}

fn helper_messages(leader: &Worker) -> usize {
    leader.link.as_ref().expect("a link").received.get()
}

fn assert_same_everywhere(spec: &Value) {
    let alone = on_threads(1, spec).unwrap_or_else(|error| panic!("{spec}: {error}"));
    assert!(on_threads(3, spec).expect("a report") == alone, "{spec} differs on threads");
    let (pooled, leader) = on_pool(spec, usize::MAX, None);
    assert!(pooled.expect("a report") == alone, "{spec} differs on a pool");
    assert!(helper_messages(&leader) >= 2, "the helper computed nothing of {spec}");
}

#[test]
fn every_paper_gives_the_same_report_on_one_thread_on_several_and_on_a_pool() {
    for listing in listings().into_iter().filter(|listing| !listing.studies.is_empty()) {
        // These train a policy or a model for each seed, and have several methods to share.
        let is_slow = ["redit", "repo", "robust-alignment", "foarl", "tyr-pruner", "learning-to-watermark"];
        let seeds = if is_slow.contains(&listing.lab.id) { 2 } else { 4 };
        assert_same_everywhere(&json!({"lab": listing.lab.id, "preset": "quick", "seeds": seeds}));
    }
}

#[test]
fn so_do_the_experiments_that_no_quick_preset_has() {
    let runs = json!([{"optimizer": "sgd"}, {"optimizer": "adam"}, {"optimizer": "lion"}]);
    assert_same_everywhere(&json!({"lab": "training", "preset": "quick", "runs": runs}));
    assert_same_everywhere(&json!({"lab": "training", "preset": "quick", "steps": 8, "measure": "sharpness"}));
    assert_same_everywhere(&json!({"lab": "training-map", "preset": "quick", "resolution": 40}));
    for mut spec in [
        json!({"lab": "clipped-scion", "preset": "descent", "norm": "euclidean", "steps": 10}),
        json!({"lab": "clipped-scion", "preset": "rate", "norm": "euclidean", "budget": 4096}),
        json!({"lab": "clipped-scion", "preset": "walls", "steps": 20}),
        json!({"lab": "equality-constraints", "preset": "interpolation", "steps": 5}),
        json!({"lab": "equality-constraints", "preset": "convection", "steps": 5}),
        json!({"lab": "rhgd", "preset": "ball"}),
    ] {
        spec["seeds"] = 4.into();
        assert_same_everywhere(&spec);
    }
}

fn small_comparison() -> Value {
    json!({"lab": "bayes", "preset": "quick", "seeds": 4})
}

#[test]
fn the_leader_takes_over_from_a_helper_that_is_lost_at_any_moment() {
    let spec = small_comparison();
    let alone = on_threads(1, &spec).expect("a report");
    for lifetime in 0..3 {
        let (pooled, leader) = on_pool(&spec, lifetime, None);
        assert!(pooled.expect("a report") == alone);
        assert_eq!(helper_messages(&leader), lifetime + 1);
    }
}

#[test]
fn previews_and_progress_come_while_a_pool_works() {
    let (outcome, leader) = on_pool(&small_comparison(), usize::MAX, Some(Cell::new(0)));
    outcome.expect("a report");
    assert!(leader.previews.expect("a count").get() > 2);
    assert_eq!(leader.fractions.borrow().last(), Some(&1.0));
}

#[test]
fn threads_stop_when_the_run_is_cancelled() {
    let host = Worker { threads: 2, stop: Some(0.02), ..Worker::default() };
    let outcome = host.run(&json!({"lab": "bayes", "preset": "quick", "evaluations": 40, "seeds": 30}));
    assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
    assert!(host.fractions.borrow().last().is_some_and(|&fraction| fraction < 0.5));
}

#[test]
fn the_command_takes_a_number_of_threads() {
    let spec = small_comparison().to_string();
    let printed = |threads| crate::cli::talweg(&["run", "-", "--threads", threads], &spec);
    assert!(printed("1").status.success());
    assert_eq!(printed("1").stdout, printed("3").stdout);
    let refused = crate::cli::talweg(&["run", "-", "--threads", "0"], "");
    assert_says(&String::from_utf8_lossy(&refused.stderr), "--threads");
}
