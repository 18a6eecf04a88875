use crate::assert_near;
use crate::assert_says;
use crate::language::{shipped, to_f64};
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
    assert!(opened.model.tensors() == expected.model.tensors() && opened.tokenizer == expected.tokenizer);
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
        assert_near(&to_f64(&opened.model.tensors().concat()), &to_f64(&expected.model.tensors().concat()), tolerance);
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
        (
            "model_type",
            json!("llama"),
            "GPT-2, the only architecture that Talweg runs, whose “model_type” is \"gpt2\", not \"llama\"",
        ),
        ("activation_function", json!("relu"), "not \"relu\""),
        ("n_embd", json!(16_384), "the most that Talweg loads is 400 million"),
        ("n_embd", json!(128), "“wte.weight” has the shape [512, 64], but config.json asks for [512, 128]"),
        ("n_head", json!(7), "cannot be divided"),
        ("n_layer", json!(5), "no tensor “h.4.ln_1.weight”"),
        ("n_layer", json!(3), "more layers than the 3"),
        ("n_layer", json!(-1), "a whole number from 1 to 96"),
        ("n_head_per_layer", json!([1]), "a number for each layer"),
    ] {
        refused(expected, &|files| edit_json(&mut files[0].1, |config| config[key] = value.clone()));
    }
    refused("lacks tokenizer.json.", &|files| drop(files.remove(1)));
    refused("must be saved as safetensors", &|files| *files = vec![files[0].clone(), ("pytorch_model.bin", vec![1])]);
    refused("tokenizer.json: It is cut off", &|files| files[1].1.truncate(900));
    refused("has a token 600", &|files| {
        edit_json(&mut files[1].1, |json| json["model"]["vocab"]["whale"] = 600.into())
    });
    refused("not a byte-level BPE", &|files| {
        edit_json(&mut files[1].1, |json| json["pre_tokenizer"]["type"] = "Metaspace".into())
    });
    refused("a merge of two tokens", &|files| {
        edit_json(&mut files[1].1, |json| json["model"]["merges"][0] = "whale ship".into())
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
