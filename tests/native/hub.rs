//! Downloading a model by its name, from a mock of the Hub on this machine.

use crate::assert_says;
use crate::transformers::tiny_folder;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

/// The status and the body for a file of `tiny/NAME`, where NAME is a tiny checkpoint or a fault.
fn response(path: &str) -> (u16, Vec<u8>) {
    let parts = Vec::from_iter(path.split('/'));
    let ["", "tiny", model, "resolve", "main", file] = parts[..] else { return (401, vec![]) };
    match (model, file) {
        ("bert", _) => (200, br#"{"model_type": "bert"}"#.into()),
        ("escape", "model.safetensors.index.json") => (200, br#"{"weight_map": {"a": "../a.safetensors"}}"#.into()),
        _ => {
            let folder = tiny_folder(if ["escape", "flaky"].contains(&model) { "mistral" } else { model });
            std::fs::read(folder.join(file)).map_or((404, vec![]), |bytes| (200, bytes))
        }
    }
}

struct MockHub {
    address: String,
    requests: Arc<Mutex<Vec<String>>>,
    cache: tempfile::TempDir,
}

impl MockHub {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
        let address = format!("http://{}", listener.local_addr().expect("an address"));
        let requests = Arc::new(Mutex::new(Vec::<String>::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let path = Vec::from_iter(lines)[0].split(' ').nth(1).expect("a path").to_string();
                let (status, body) = response(&path);
                let mut log = log.lock().expect("a log");
                let breaks_off = path.contains("flaky") && path.contains("00002-of") && !log.contains(&path);
                log.push(path);
                write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())
                    .ok();
                stream.write_all(if breaks_off { &body[..99] } else { &body }).ok();
            }
        });
        Self { address, requests, cache: tempfile::tempdir().expect("a folder") }
    }

    /// The error of a command that opens the `model`, if it fails, and the files that it asks for.
    fn open(&self, model: &str) -> (Option<String>, Vec<String>) {
        let before = self.requests.lock().expect("a log").len();
        let mut command = Command::new(env!("CARGO_BIN_EXE_talweg"));
        command.env_clear().env("HF_ENDPOINT", &self.address).env("TALWEG_CACHE", self.cache.path());
        let output = command.args(["bench", "--checkpoint", model]).output().expect("the program");
        let error = (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned());
        let requests = &self.requests.lock().expect("a log")[before..];
        (error, requests.iter().filter_map(|path| path.rsplit('/').next().map(String::from)).collect())
    }
}

#[test]
fn a_model_is_downloaded_once_whole_or_in_shards() {
    let hub = MockHub::start();
    for (model, weights) in [("tiny/llama", "model.safetensors"), ("tiny/mistral", "model-00003-of-00003.safetensors")]
    {
        let (error, files) = hub.open(model);
        assert_eq!((error, files.last()), (None, Some(&weights.into())));
        assert_eq!(hub.open(model), (None, vec![]));
    }
}

#[test]
fn a_download_that_breaks_off_goes_on_with_the_files_that_it_lacks() {
    let hub = MockHub::start();
    assert_says(&hub.open("tiny/flaky").0.expect("an error"), "model-00002-of-00003.safetensors cannot be downloaded");
    let (error, files) = hub.open("tiny/flaky");
    assert!(error.is_none() && !files.iter().any(|file| file.contains("00001-of")), "{error:?}, {files:?}");
}

#[test]
fn what_cannot_be_used_is_refused_before_its_weights_are_fetched() {
    let hub = MockHub::start();
    for (model, expected, requests) in [
        ("tiny/bert", "architecture is \"bert\"", 1),
        ("someone/private", "HF_TOKEN", 1),
        ("tiny/absent", "There is no folder “tiny/absent”", 1),
        ("tiny/escape", "their index lists other files", 8),
        ("tests/absent", "There is no folder “tests/absent”", 0),
        ("../absent", "There is no folder", 0),
    ] {
        let (error, files) = hub.open(model);
        assert_says(&error.expect(model), expected);
        assert_eq!(files.len(), requests, "{model}");
    }
}
