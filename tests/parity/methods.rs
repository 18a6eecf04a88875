//! The hand-written kernels against their twins, and whole labs on the GPU.

use crate::gpu_test;
use crate::support::{Dice, difference, note, numbers, rows, run};
use serde_json::json;
use talweg_core::device::fits_on_device;
use talweg_core::executor::Job;
use talweg_core::random::Stream;
use talweg_gpu::Gpu;
use talweg_methods::bayes::method::{Acquisition, Adapter, Gp, Hyperparameters, Kernel, Prediction, SamplePath};
use talweg_methods::equivariance::method::{Block, Family, Group, Subspace, Teacher};
use talweg_methods::mobo_osd::method::NonDominatedRegion;

async fn on_gpu(gpu: &Gpu, job: Job) -> Vec<f64> {
    assert!(fits_on_device(&job));
    gpu.run(&job).await.expect("a result")
}

#[track_caller]
fn assert_within(gpu: &[f64], cpu: &[f64], tolerance: f64, what: &str) {
    note(&format!("{what}: {:.1e}", difference(gpu, cpu)));
    assert!(difference(gpu, cpu) <= tolerance, "{what} differ by {}", difference(gpu, cpu));
}

/// A model with 70 candidates, which fill no whole invocation.
fn model(kernel: Kernel, dimension: usize, count: usize, stream: &mut Stream) -> (Gp, Vec<Vec<f64>>) {
    let mut points = |count| (0..count).map(|_| stream.point(dimension)).collect::<Vec<_>>();
    let x = points(count);
    let candidates = points(70);
    let y: Vec<f64> = x.iter().map(|x| (5.0 * x[0]).sin() + x[dimension - 1]).collect();
    let length_scales = (0..dimension).map(|axis| 0.3 + 0.1 * axis as f64).collect();
    let hyperparameters =
        Hyperparameters { kernel, length_scales, signal_variance: 1.4, noise_variance: 0.01, mean: 0.3 };
    (Gp::new(hyperparameters, &x, &y), candidates)
}

/// Models of every shape, each with some candidates.
fn models() -> Vec<(Gp, Vec<Vec<f64>>)> {
    let mut stream = Stream::new(0, "test", &[]);
    let shapes = [(Kernel::Matern, 1, 0), (Kernel::Matern, 2, 50), (Kernel::Rbf, 3, 33), (Kernel::Matern, 20, 500)];
    shapes.map(|(kernel, dimension, count)| model(kernel, dimension, count, &mut stream)).into()
}

/// Either shape of a kernel must be right on any adapter.
const ADAPTERS: [Adapter; 2] = [Adapter::Hardware, Adapter::Software];

async fn assert_scores_agree(gpu: &Gpu, gp: &Gp, acquisition: Acquisition, candidates: &[Vec<f64>]) {
    let expected: Vec<f64> = gp.predictions(candidates).iter().flat_map(|exact| [exact.mean, exact.sd]).collect();
    for adapter in ADAPTERS {
        let mut found = vec![];
        let mut scores = vec![];
        for result in on_gpu(gpu, gp.job(acquisition, candidates, adapter)).await.chunks(3) {
            found.extend(&result[..2]);
            // Far in the tail a score magnifies its deviation's rounding, so it is judged by the shader's own.
            let score = acquisition.score(Prediction { mean: result[0], sd: result[1] });
            scores.push((result[2] - score) / score.abs().max(1.0));
        }
        assert_within(&found, &expected, 1e-4, "means and deviations");
        assert_within(&scores, &vec![0.0; candidates.len()], 1e-4, "scores");
    }
}

async fn assert_paths_agree(gpu: &Gpu, path: &SamplePath, candidates: &[Vec<f64>]) {
    for adapter in ADAPTERS {
        assert_within(&on_gpu(gpu, path.job(candidates, adapter)).await, &path.values(candidates), 1e-4, "paths");
    }
}

#[gpu_test]
async fn predictions_and_scores_agree() {
    let gpu = Gpu::request().await.expect("an adapter");
    for (gp, candidates) in models() {
        for acquisition in [Acquisition::Ucb(2.0), Acquisition::LogEi(0.5), Acquisition::LogEi(40.0)] {
            assert_scores_agree(&gpu, &gp, acquisition, &candidates).await;
        }
    }
}

#[gpu_test]
async fn sample_paths_agree() {
    let gpu = Gpu::request().await.expect("an adapter");
    for (gp, candidates) in models() {
        let path = SamplePath::draw(&gp, &mut Stream::new(2, "test", &[]));
        assert_paths_agree(&gpu, &path, &candidates).await;
    }
}

#[gpu_test]
async fn the_largest_models_still_run_on_the_gpu() {
    let gpu = Gpu::request().await.expect("an adapter");
    let mut stream = Stream::new(0, "test", &[]);
    // 2,000 results and 400 pending points, and the four surfaces of the weighted ∞-GP.
    let (gp, candidates) = model(Kernel::Matern, 20, 2400, &mut stream);
    assert_scores_agree(&gpu, &gp, Acquisition::LogEi(0.5), &candidates).await;

    let mut sum = SamplePath::zero(&gp.hyperparameters);
    for _ in 0..4 {
        let (surface, _) = model(Kernel::Matern, 20, 500, &mut stream);
        sum.add(0.25, &SamplePath::draw(&surface, &mut stream));
    }
    assert_paths_agree(&gpu, &sum, &candidates).await;
}

#[gpu_test]
async fn gains_agree_on_fronts_with_many_levels_or_many_boxes() {
    let gpu = Gpu::request().await.expect("an adapter");
    let mut stream = Stream::new(0, "test", &[]);
    for (objectives, points, count) in [(2, 2400, 500), (6, 80, 20)] {
        // No point of a simplex dominates another.
        let front: Vec<Vec<f64>> = (0..points).map(|_| stream.shares(objectives)).collect();
        let region = NonDominatedRegion::new(&vec![1.1; objectives], &front).expect("boxes");
        let mut prediction = |_| Prediction { mean: stream.uniform() / objectives as f64, sd: 0.05 * stream.uniform() };
        let candidates: Vec<Vec<_>> = (0..count).map(|_| (0..objectives).map(&mut prediction).collect()).collect();

        let job = region.job(&candidates);
        assert!(objectives > 2 || job.rounds > 1);
        let expected: Vec<f64> = candidates.iter().map(|candidate| region.improvement(candidate)).collect();
        assert_within(&on_gpu(&gpu, job).await, &expected, 2e-6, "gains");
    }
}

#[gpu_test]
async fn gains_agree_with_pymoo_botorch_and_the_cpu() {
    let gpu = Gpu::request().await.expect("an adapter");
    let reference: serde_json::Value = serde_json::from_str(include_str!("../reference/mobo-osd.json")).expect("JSON");
    let mut dice = Dice::new(0);
    for case in reference["fronts"].as_array().expect("fronts") {
        let region = NonDominatedRegion::new(&numbers(&case["ref"]), &rows(&case["Y"])).expect("boxes");
        for (key, sd_factor) in [("hvi", 0.0), ("ehvi", 1.0)] {
            let predictions = |(means, sds): (Vec<f64>, Vec<f64>)| {
                means.into_iter().zip(sds).map(|(mean, sd)| Prediction { mean, sd: sd_factor * sd }).collect()
            };
            let mut candidates: Vec<Vec<Prediction>> =
                rows(&case["mean"]).into_iter().zip(rows(&case["std"])).map(predictions).collect();
            let given = candidates.len();
            let objectives = candidates[0].len();
            let mut anywhere =
                |_| Prediction { mean: dice.between(0.0, 1.3), sd: sd_factor * dice.between(0.0, 0.4).powi(3) };
            candidates.extend((0..40).map(|_| (0..objectives).map(&mut anywhere).collect()));
            let gains = on_gpu(&gpu, region.job(&candidates)).await;
            assert_within(&gains[..given], &numbers(&case[key]), 2e-6, key);
            assert_within(
                &gains,
                &candidates.iter().map(|candidate| region.improvement(candidate)).collect::<Vec<_>>(),
                2e-6,
                "gains",
            );
        }
    }
}

#[gpu_test]
async fn equivariant_losses_and_descents_agree_even_on_the_wall() {
    let gpu = Gpu::request().await.expect("an adapter");
    let mut dice = Dice::new(0);
    for (group, blocks) in [
        (Group::new(Family::Symmetric, 3), &[Block::Natural][..]),
        (Group::new(Family::Dihedral, 11), &[Block::Edges, Block::Trivial]),
    ] {
        let n = group.inputs.points();
        let hidden =
            blocks.iter().filter_map(|&block| group.block(block)).reduce(|layer, block| layer.direct_sum(&block));
        let subspace = Subspace::new(&hidden.expect("a layer"), &group.inputs);
        let teacher = Teacher::new((0..n * n).map(|cell| f64::from(cell / n == cell % n)).collect(), n);
        let mut starts: Vec<Vec<f64>> =
            (0..70).map(|_| (0..subspace.dimension).map(|_| dice.between(-1.0, 1.0)).collect()).collect();
        starts.extend([vec![0.0; subspace.dimension], vec![0.4; subspace.dimension]]);
        for steps in [0, 10] {
            let twin: Vec<f64> = starts.iter().map(|start| subspace.final_loss(&teacher, start, 0.1, steps)).collect();
            let tolerance = 2e-5 * twin.iter().fold(teacher.loss_at_zero, |largest, &loss| largest.max(loss));
            assert_within(&on_gpu(&gpu, subspace.job(&teacher, &starts, 0.1, steps)).await, &twin, tolerance, "losses");
        }
    }
}

#[gpu_test]
async fn a_long_equivariant_descent_resumes_in_each_round() {
    let gpu = Gpu::request().await.expect("an adapter");
    let group = Group::new(Family::Dihedral, 11);
    let subspace = Subspace::new(&group.block(Block::Edges).expect("a layer"), &group.inputs);
    let teacher = Teacher::new((0..121).map(|cell| f64::from(cell / 11 == cell % 11)).collect(), 11);
    let mut dice = Dice::new(1);
    let starts: Vec<Vec<f64>> =
        (0..70).map(|_| (0..subspace.dimension).map(|_| dice.between(-1.0, 1.0)).collect()).collect();

    // At this rate the losses are still falling at the end, so that a lost step shows.
    let losses = |steps| starts.iter().map(|start| subspace.final_loss(&teacher, start, 0.002, steps)).collect();
    let [before, twin]: [Vec<f64>; 2] = [299, 300].map(losses);
    let tolerance = 2e-5 * teacher.loss_at_zero;
    assert!(difference(&before, &twin) > 2.0 * tolerance);
    let job = subspace.job(&teacher, &starts, 0.002, 300);
    assert_eq!(job.rounds, 3);
    assert_within(&on_gpu(&gpu, job).await, &twin, tolerance, "losses");
}

#[cfg(feature = "learning")]
#[gpu_test]
async fn the_map_of_the_game_agrees() {
    let mut maps = Vec::new();
    for backend in ["gpu", "cpu"] {
        let mut report = run(&json!({"lab": "uba", "n": 8, "backend": backend})).await;
        assert_eq!(report["backend"], backend);
        maps.push(numbers(&report["result"]["map"]["log10"].take()));
    }
    assert_within(&maps[0], &maps[1], 1e-3, "logarithms of W");
}

#[gpu_test]
async fn each_lab_runs_its_kernels_and_reports_in_double_precision() {
    let mut results = Vec::new();
    for (lab, tasks) in [
        ("covering", &["smoothed steps"][..]),
        ("bayes", &["candidate scores", "posterior fields"]),
        ("infinity-gp", &["sample paths", "posterior fields"]),
        ("mobo-osd", &["hypervolume gains"]),
    ] {
        let mut report = run(&json!({"lab": lab, "preset": "quick", "baselines": [], "backend": "gpu"})).await;
        let usages = report["compute"].as_array().expect("usages");
        assert!(usages.iter().all(|usage| usage["backend"] == "gpu") && report["warnings"] == json!([]), "{usages:?}");
        assert_eq!(usages.iter().map(|usage| &usage["task"]).collect::<Vec<_>>(), tasks);
        results.push(report["result"].take());
    }
    let maps = run(&json!({"lab": "equivariance", "preset": "quick", "backend": "gpu"})).await;
    assert_eq!(
        (&maps["compute"][1]["task"], &maps["compute"][1]["backend"], &maps["warnings"]),
        (&json!("basins"), &json!("gpu"), &json!([]))
    );
    let measured =
        run(&json!({"lab": "covering", "centres": results[0]["centres"], "steps": 0, "backend": "cpu"})).await;
    assert_within(&numbers(&results[0]["radius"]), &numbers(&measured["result"]["radius"]), 1e-15, "radii");
    assert_within(&numbers(&results[0]["radius"]), &[0.326_161], 0.02 * 0.326_161, "the radius and the optimum");
    let on_cpu = run(&json!({"lab": "mobo-osd", "preset": "quick", "baselines": [], "backend": "cpu"})).await;
    assert_eq!(results[3]["points"], on_cpu["result"]["points"]);
}
