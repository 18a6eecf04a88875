use crate::assert_near;
use crate::assert_says;
use crate::language::{shipped, to_f64, weights};
use crate::transformers::{Reference, TINY, open, tiny_folder};
use serde_json::{Value, json};
use talweg_core::executor::OnCpu;
use talweg_language::checkpoint;
use talweg_language::model::Checkpoint;

type Files = Vec<(&'static str, Vec<u8>)>;

fn files() -> Files {
    let shipped = shipped();
    checkpoint::write(&shipped, &shipped.model)
}

fn read(files: &Files) -> talweg::Result<Checkpoint> {
    OnCpu::finish(checkpoint::read(&OnCpu, files))
}

fn edit_json(bytes: &mut Vec<u8>, edit: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_slice(bytes).expect("JSON");
    edit(&mut json);
    *bytes = json.to_string().into();
}

/// The header is left unpadded, so the data are not aligned.
fn edit_tensors(bytes: &mut Vec<u8>, edit: impl FnOnce(&mut Value, &mut Vec<u8>)) {
    let end = 8 + u64::from_le_bytes(*bytes.first_chunk().expect("a length")) as usize;
    let mut header = bytes[8..end].to_vec();
    let mut data = bytes[end..].to_vec();
    edit_json(&mut header, |header| edit(header, &mut data));
    header.resize(header.len() | 1, b' ');
    *bytes = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();
}

#[test]
fn the_shipped_files_are_what_the_writer_writes() {
    for (name, bytes) in files() {
        assert!(
            std::fs::read(format!("{}/data/moby-dick/{name}", env!("CARGO_MANIFEST_DIR"))).expect(name) == bytes,
            "{name}"
        );
    }
}

#[test]
fn the_forms_that_checkpoints_come_in_all_open() {
    let mut files = files();
    let expected = shipped();
    files[0] = ("config (1).json", [&b"\xef\xbb\xbf"[..], &files[0].1].concat());
    edit_json(&mut files[1].1, |json| {
        for merge in json["model"]["merges"].as_array_mut().expect("merges") {
            *merge = format!("{} {}", merge[0].as_str().expect("a token"), merge[1].as_str().expect("a token")).into();
        }
    });
    files[2].0 = "my-gpt.safetensors";
    edit_tensors(&mut files[2].1, |header, data| {
        let renamed = header
            .as_object()
            .expect("tensors")
            .iter()
            .map(|(name, tensor)| (name.replace("transformer.", ""), tensor.clone()));
        *header = renamed.collect();
        header["h.0.attn.bias"] =
            json!({"dtype": "BOOL", "shape": [1, 1, 2, 2], "data_offsets": [data.len(), data.len() + 4]});
        data.extend([1, 0, 1, 1]);
    });
    files.push(("generation_config.json", b"{}".into()));
    let opened = read(&files).expect("a checkpoint");
    assert!(weights(&opened.model) == weights(&expected.model));
    let text = "Call me Ishmael, the whale-man.";
    assert_eq!(opened.tokenizer.encode(text).expect("tokens"), expected.tokenizer.encode(text).expect("tokens"));
    assert!(opened.sample == expected.sample);

    for (dtype, tolerance) in [("F16", 3e-3), ("BF16", 2e-2)] {
        let mut files = self::files();
        edit_tensors(&mut files[2].1, |header, data| {
            for (_, tensor) in
                header.as_object_mut().expect("tensors").iter_mut().filter(|(name, _)| *name != "__metadata__")
            {
                let halved = Vec::from_iter(crate::indices(&tensor["data_offsets"]).iter().map(|offset| offset / 2));
                tensor["dtype"] = dtype.into();
                tensor["data_offsets"] = halved.into();
            }
            let narrow = |weight| {
                if dtype == "F16" {
                    half::f16::from_f32(weight).to_le_bytes()
                } else {
                    half::bf16::from_f32(weight).to_le_bytes()
                }
            };
            *data = data.as_chunks().0.iter().flat_map(|&bytes| narrow(f32::from_le_bytes(bytes))).collect();
        });
        let opened = read(&files).expect("a checkpoint");
        assert_near(&to_f64(&weights(&opened.model)), &to_f64(&weights(&expected.model)), tolerance);
    }
}

#[test]
fn a_bad_checkpoint_is_refused_with_its_fault() {
    let refused = |expected: &str, spoil: &dyn Fn(&mut Files)| {
        let mut files = files();
        spoil(&mut files);
        assert_says(&read(&files).err().unwrap_or_else(|| panic!("not refused: {expected}")).to_string(), expected);
    };
    for (key, value, expected) in [
        ("model_type", json!("bert"), "architecture is \"bert\" (GPT2LMHeadModel), which Talweg does not run"),
        ("quantization_config", json!({"bits": 4}), "This model is quantized"),
        ("activation_function", json!("relu"), "not \"relu\""),
        ("n_embd", json!(16_384), "the most that Talweg loads is 2000 million"),
        ("n_embd", json!(128), "“wte.weight” has the shape [512, 64], but config.json asks for [512, 128]"),
        ("n_head", json!(7), "cannot be divided"),
        ("n_layer", json!(5), "no tensor “h.4.ln_1.weight”"),
        ("n_layer", json!(3), "more layers than the 3"),
        ("n_layer", json!(-1), "a whole number from 1 to 96"),
        ("n_head_per_layer", json!([1]), "an entry for each layer"),
    ] {
        refused(expected, &|files| edit_json(&mut files[0].1, |config| config[key] = value.clone()));
    }
    refused("lacks tokenizer.json.", &|files| drop(files.remove(1)));
    refused("must be saved as safetensors", &|files| *files = vec![files[0].clone(), ("pytorch_model.bin", vec![1])]);
    refused("tokenizer.json: It is cut off", &|files| files[1].1.truncate(900));
    refused("has a token 600", &|files| {
        edit_json(&mut files[1].1, |json| json["model"]["vocab"]["whale"] = 600.into())
    });
    refused("tokenizer.json: The tokenizer cannot be used", &|files| {
        edit_json(&mut files[1].1, |json| json["pre_tokenizer"]["type"] = "Unheard of".into())
    });
    refused("tokenizer.json: The tokenizer cannot be used", &|files| {
        edit_json(&mut files[1].1, |json| json["model"]["merges"][0] = json!(["whale", "ship"]))
    });
    for length in [9, 500, 100_000] {
        refused("model.safetensors: It is cut off", &|files| files[2].1.truncate(length));
    }
    refused("not a safetensors file", &|files| files[2].1.clear());
    refused("not a safetensors file", &|files| files[2].1[7] = 255);
    refused("Git LFS pointer", &|files| files[2].1 = b"version https://example.org/spec/v1".into());
    refused("its header describes", &|files| files[2].1.push(0));
    refused("header is damaged", &|files| {
        edit_tensors(&mut files[2].1, |header, _| header["transformer.ln_f.bias"]["shape"] = json!([u64::MAX, 9]))
    });
    refused("the weight NaN", &|files| edit_tensors(&mut files[2].1, |_, data| data[..4].fill(255)));
    refused("sample.safetensors: It does not belong", &|files| edit_tensors(&mut files[3].1, |_, data| data[1] = 200));
    let missing = talweg::run(&json!({"lab": "tyr-pruner", "checkpoint": "no-such-folder"}));
    assert_says(&missing.expect_err("no folder").to_string(), "checkpoint: There is no folder “no-such-folder”");
}

fn tiny_files(name: &str) -> Files {
    let checkpoint = open(&tiny_folder(name));
    checkpoint::write(&checkpoint, &checkpoint.model)
}

#[test]
fn each_family_has_the_tokens_and_logits_of_transformers_and_is_saved_as_it_came() {
    for name in TINY {
        let reference = Reference::read(&tiny_folder(name));
        let checkpoint = open(&tiny_folder(name));
        let error = reference.error_of(&checkpoint);
        assert!(error < 1e-4, "{name}: {error}");

        let saved = read(&tiny_files(name)).expect("a checkpoint");
        assert!(weights(&saved.model) == weights(&checkpoint.model), "{name}");
        assert_eq!((saved.model.precision, saved.config), (checkpoint.model.precision, checkpoint.config));
        assert_eq!(saved.other_files[0].0, "generation_config.json");
    }
}

#[test]
fn rotary_positions_are_read_as_older_versions_wrote_them() {
    let mut files = tiny_files("llama3");
    edit_json(&mut files[0].1, |config| {
        let mut rope = config["rope_parameters"].take();
        config["rope_theta"] = rope["rope_theta"].take();
        config["rope_scaling"] = rope;
    });
    assert!(Reference::read(&tiny_folder("llama3")).error_of(&read(&files).expect("a checkpoint")) < 1e-4);
}

#[test]
fn a_llama_that_cannot_be_run_is_refused_with_its_fault() {
    for (key, value, expected) in [
        ("hidden_act", json!("gelu"), "\"silu\" at “hidden_act”"),
        ("hidden_size", Value::Null, "a whole number from 1 to 16384 at “hidden_size”"),
        ("num_key_value_heads", json!(4), "6 heads cannot share 4"),
        ("num_key_value_heads", json!(3), "“layers.0.self_attn.k_proj.weight” has the shape [8, 24], but"),
        ("head_dim", json!(5), "heads of an even size"),
        ("rope_scaling", json!({"type": "yarn"}), "default, linear or llama3, not \"yarn\""),
        ("rms_norm_eps", json!(0), "a number above 0"),
        ("tie_word_embeddings", json!(false), "no tensor “lm_head.weight”"),
        ("num_hidden_layers", json!(1), "more layers than the 1"),
        ("attention_heads_per_layer", json!([[1, 0], []]), "rising lists of heads"),
    ] {
        let mut files = tiny_files("llama");
        edit_json(&mut files[0].1, |config| config[key] = value);
        assert_says(&read(&files).err().expect(key).to_string(), expected);
    }
    let mut files = tiny_files("llama");
    files[2].0 = "model-00001-of-00002.safetensors";
    assert_says(&read(&files).err().expect("a shard is missing").to_string(), "in 2 shards, which must all be there");
}

/// The paths of all values in a JSON file, but only to the first items of a long list or object.
fn pointers(value: &Value, pointer: String, found: &mut Vec<String>) {
    let keys =
        value.as_object().into_iter().flatten().map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), child));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, child)| (index.to_string(), child));
    let children = Vec::from_iter(keys.chain(items));
    let is_long = children.len() > 40 || pointer.ends_with("merges");
    for (key, child) in children.into_iter().take(if is_long { 2 } else { 40 }) {
        pointers(child, format!("{pointer}/{key}"), found);
    }
    found.push(pointer);
}

#[test]
fn no_value_in_a_configuration_or_a_tokenizer_causes_a_panic() {
    let values = [
        Value::Null,
        json!(0),
        json!(1),
        json!(-1),
        json!(1e30),
        json!(4e9 as u64),
        json!(""),
        json!("é"),
        json!([]),
        json!(true),
    ];
    let mut panics = vec![];
    for (name, file) in ["gpt2", "llama3", "mistral", "qwen2"].into_iter().flat_map(|name| [(name, 0), (name, 1)]) {
        let original = tiny_files(name);
        let mut paths = vec![];
        pointers(&serde_json::from_slice(&original[file].1).expect("JSON"), String::new(), &mut paths);
        for (path, value) in paths.iter().flat_map(|path| values.iter().map(move |value| (path, value))) {
            let mut files = original.clone();
            edit_json(&mut files[file].1, |json| *json.pointer_mut(path).expect("a value") = value.clone());
            let outcome = std::panic::catch_unwind(|| {
                let Checkpoint { model, tokenizer, .. } = read(&files)?;
                let ids = tokenizer.with_prefix(&tokenizer.encode("Call me é 你 <s><|endoftext|>")?);
                tokenizer.spellings(&[&ids[..], &[0, 1, 2, 299]].concat());
                Ok::<_, talweg::Error>(model.logits(&model.forward(&ids[..ids.len().min(4)])))
            });
            panics.extend(outcome.is_err().then(|| format!("{name}, {}: {path} = {value}", files[file].0)));
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
}
