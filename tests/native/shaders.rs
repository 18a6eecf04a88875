//! What other platforms' compilers refuse, and a software adapter accepts.

use crate::real_gpu::Watched;
use serde_json::json;
use std::path::Path;
use talweg_lab::Blocking;
use wgpu::naga::valid::{Capabilities, FunctionInfo, ValidationFlags, Validator};
use wgpu::naga::{Block, Expression, Function, Module, Statement, TypeInner};

/// The pointers that a block assigns through.
fn assigned(block: &Block) -> Vec<wgpu::naga::Handle<Expression>> {
    let of_statement = |statement: &Statement| match statement {
        Statement::Store { pointer, .. } => vec![*pointer],
        Statement::Block(block) => assigned(block),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => [assigned(first), assigned(second)].concat(),
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| assigned(&case.body)).collect(),
        _ => vec![],
    };
    block.iter().flat_map(of_statement).collect()
}

fn assigns_by_index(module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    assigned(&function.body).into_iter().any(|pointer| {
        // A constant index would be an `AccessIndex`.
        let Expression::Access { base, .. } = function.expressions[pointer] else { return false };
        let target = info[base].ty.inner_with(&module.types).pointer_base_type().expect("a pointer");
        matches!(target.inner_with(&module.types), TypeInner::Vector { .. })
    })
}

/// The functions that assign to a vector's component by a run-time index.
fn refused_by_fxc(source: &str) -> Vec<String> {
    let module = wgpu::naga::front::wgsl::parse_str(source).expect("WGSL");
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).expect("a shader");
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at)));
    let refused = functions.chain(entries).filter(|(function, info)| assigns_by_index(&module, function, info));
    refused.filter_map(|(function, _)| function.name.clone()).collect()
}

fn assert_all_seen(path: &Path, sources: &[String]) {
    if path.is_dir() {
        for entry in path.read_dir().expect("a folder") {
            assert_all_seen(&entry.expect("a file").path(), sources);
        }
        return;
    }
    let text = std::fs::read_to_string(path).expect("text");
    let heading = text.lines().next().expect("a line");
    assert!(sources.iter().any(|source| source.contains(heading)), "no spec of this test uses {}", path.display());
}

#[test]
fn no_shader_assigns_to_a_component_by_a_run_time_index() {
    let example = "fn a(i: u32) { var v = vec3f(); var w = array<vec2f, 2>(); w[i] = vec2f(v[i]); w[i][1] = 1.0; }
        fn b(i: u32) { var m = mat2x2f(); loop { if i > 0u { m[0][i] += 1.0; } break; } }";
    assert_eq!(refused_by_fxc(example), ["b"]);

    let mut gpu = Watched::default();
    gpu.record(include_str!("../../shaders/surface.wgsl").into());
    // Some shaders are shaped for the kind of adapter.
    for is_software in [false, true] {
        gpu.is_software = is_software;
        for mut spec in [
            json!({"lab": "landscape"}),
            json!({"lab": "sweep"}),
            json!({"lab": "training"}),
            json!({"lab": "training-map", "steps": 2}),
            json!({"lab": "equivariance", "resolution": 8}),
            json!({"lab": "covering", "steps": 10, "baselines": []}),
            json!({"lab": "covering", "steps": 10, "baselines": [], "shape": "cube"}),
            json!({"lab": "covering", "radius": 0.5, "candidates": [[0.5, 0.5]]}),
            json!({"lab": "bayes", "baselines": []}),
            json!({"lab": "infinity-gp", "baselines": []}),
            json!({"lab": "mobo-osd", "baselines": []}),
        ] {
            spec["preset"] = json!("quick");
            spec["backend"] = json!("gpu");
            pollster::block_on(gpu.session().run(&spec, &Blocking)).unwrap_or_else(|error| panic!("{spec}: {error}"));
        }
    }

    let sources = gpu.sources.lock().expect("no panic");
    assert_all_seen(&Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"), &sources);
    assert_eq!(Vec::from_iter(sources.iter().flat_map(|source| refused_by_fxc(source))), [""; 0]);
}
