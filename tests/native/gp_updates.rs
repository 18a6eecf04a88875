//! A GP's shortcuts against the plain way: growing factors, blocks of points, bounds, and the schedule of fits.

use crate::assert_near;
use nalgebra::DVector;
use serde_json::json;
use talweg::Planner;
use talweg_core::executor::OnCpu;
use talweg_core::random::Stream;
use talweg_core::scalar::squared_distance;
use talweg_methods::bayes::method::{
    Acquisition, Adapter, Gp, Hyperparameters, Kernel, Maximizer, Prior, Refitter, SamplePath, is_among,
    perturb_in_cube,
};

const DIMENSION: usize = 3;

fn hyperparameters(kernel: Kernel, noise_variance: f64) -> Hyperparameters {
    Hyperparameters { kernel, length_scales: vec![0.3, 0.5, 0.8], signal_variance: 1.4, noise_variance, mean: 0.2 }
}

fn points(count: usize, purpose: &str) -> Vec<Vec<f64>> {
    let mut stream = Stream::new(0, purpose, &[]);
    (0..count).map(|_| stream.point(DIMENSION)).collect()
}

/// From the 20th on, every other point is within `gap` of an earlier one.
fn with_near_duplicates(mut x: Vec<Vec<f64>>, gap: f64) -> Vec<Vec<f64>> {
    for i in (20..x.len()).step_by(2) {
        x[i] = x[i / 3].iter().map(|entry| entry + gap).collect();
    }
    x
}

fn values(x: &[Vec<f64>]) -> Vec<f64> {
    x.iter().map(|x| (5.0 * x[0]).sin() + x[1] * x[2]).collect()
}

fn means_and_sds(gp: &Gp, points: &[Vec<f64>]) -> Vec<f64> {
    gp.predictions(points).iter().flat_map(|prediction| [prediction.mean, prediction.sd]).collect()
}

/// They hold L⁻¹, so asking for them also fills the GP's store of its rows.
fn job_inputs(gp: &Gp) -> Vec<f64> {
    gp.job(Acquisition::Ucb(2.0), &[], Adapter::Hardware).inputs
}

#[test]
fn a_gp_told_point_by_point_has_the_bits_of_a_fresh_one() {
    let probes = points(11, "probes");
    // Without noise, duplicates make the factorization fail until it has jitter.
    for (kernel, noise_variance, gap) in
        [(Kernel::Matern, 0.01, 0.1), (Kernel::Matern, 1e-8, 1e-7), (Kernel::Rbf, 0.0, 1e-9), (Kernel::Rbf, 0.0, 0.0)]
    {
        let x = with_near_duplicates(points(45, "data"), gap);
        let y = values(&x);
        let mut grown = Gp::new(hyperparameters(kernel, noise_variance), &[], &[]);
        for count in (1..=30).chain([41, 45]) {
            grown.update(&x[..count], &y[..count]);
            let fresh = Gp::new(hyperparameters(kernel, noise_variance), &x[..count], &y[..count]);
            assert_eq!(means_and_sds(&grown, &probes), means_and_sds(&fresh, &probes), "{count} points, {gap} apart");
            assert_eq!(grown.log_likelihood(), fresh.log_likelihood());
            assert_eq!(job_inputs(&grown), job_inputs(&fresh));
        }
        assert_near(&grown.means(&x), &y, 0.1);
    }
}

#[test]
fn clones_that_part_ways_keep_their_own_inverses() {
    let x = points(22, "data");
    let y = values(&x);
    let fresh = |count| Gp::new(hyperparameters(Kernel::Matern, 0.01), &x[..count], &y[..count]);
    let with_fantasy = |mut gp: Gp, point: &[f64]| {
        gp.add_fantasy(point);
        gp
    };

    let original = fresh(19);
    for point in points(2, "fantasies") {
        assert_eq!(job_inputs(&with_fantasy(original.clone(), &point)), job_inputs(&with_fantasy(fresh(19), &point)));
    }
    let mut grown = original.clone();
    grown.update(&x, &y);
    assert_eq!(job_inputs(&grown), job_inputs(&fresh(22)));
    assert_eq!(job_inputs(&original), job_inputs(&fresh(19)));
}

#[test]
fn blocks_and_single_points_agree_with_each_other_and_with_nalgebra() {
    let probes = points(13, "probes");
    for count in [1, 7, 8, 9, 70] {
        let x = with_near_duplicates(points(count, "data"), 1e-7);
        let y = values(&x);
        let hyperparameters = hyperparameters(Kernel::Matern, 1e-6);
        let covariance = hyperparameters.covariance_matrix(&hyperparameters.scale_all(&[&x[..], &probes].concat()));
        let gp = Gp::new(hyperparameters, &x, &y);

        let singly = probes.iter().map(|x| gp.predict(x)).flat_map(|prediction| [prediction.mean, prediction.sd]);
        assert_eq!(means_and_sds(&gp, &probes), singly.collect::<Vec<_>>());
        assert_eq!(gp.means(&probes), probes.iter().map(|x| gp.mean(x)).collect::<Vec<_>>());

        let factor = covariance.view((0, 0), (count, count)).cholesky().expect("a factor");
        let weights = factor.solve(&DVector::from_vec(y).add_scalar(-0.2));
        let mut expected = Vec::new();
        for probe in 0..probes.len() {
            let k = covariance.view_range(..count, count + probe);
            expected.extend([0.2 + k.dot(&weights), (1.4 - k.dot(&factor.solve(&k))).sqrt()]);
        }
        assert_near(&means_and_sds(&gp, &probes), &expected, 1e-8);
    }
}

#[test]
fn covariances_have_libms_bits_from_equal_points_to_distant_ones() {
    let gaps = (0..400).map(|step| libm::exp10(f64::from(step) / 36.0 - 9.6));
    let line: Vec<f64> = [0.0, 0.0].into_iter().chain(gaps).chain([1e3, 1e100]).collect();
    let hyperparameters =
        Hyperparameters { length_scales: vec![1.0], signal_variance: 1.0, ..hyperparameters(Kernel::Rbf, 0.0) };
    let covariance = hyperparameters.covariance_matrix(&line);
    for (i, &point) in line.iter().enumerate() {
        assert_eq!(covariance[(i, 0)], libm::exp(-squared_distance(&[point], &[0.0]) / 2.0), "at {point}");
    }
    assert!(hyperparameters.covariance_matrix(&[0.0, f64::NAN])[(0, 1)].is_nan());
}

#[test]
fn a_sum_of_paths_has_the_sum_of_their_values() {
    let x = points(30, "data");
    let probes = points(9, "probes");
    let mut stream = Stream::new(0, "test", &[]);
    let [first, second] = [&x[..21], &x[21..]]
        .map(|x| SamplePath::draw(&Gp::new(hyperparameters(Kernel::Matern, 0.01), x, &values(x)), &mut stream));

    let mut sum = SamplePath::zero(&hyperparameters(Kernel::Matern, 0.01));
    sum.add(0.7, &first);
    sum.add(0.3, &second);
    let terms = first.values(&probes).into_iter().zip(second.values(&probes));
    assert_near(&sum.values(&probes), &terms.map(|(a, b)| 0.7 * a + 0.3 * b).collect::<Vec<_>>(), 1e-12);
}

#[test]
fn bounds_lead_to_the_same_elites_as_all_scores_and_spare_most_of_them() {
    for (kernel, noise_variance) in [(Kernel::Matern, 0.01), (Kernel::Matern, 1e-8), (Kernel::Rbf, 1e-8)] {
        let x = with_near_duplicates(points(200, "data"), 1e-7);
        let gp = Gp::new(hyperparameters(kernel, noise_variance), &x, &values(&x));
        let candidates = [&points(600, "candidates")[..], &x].concat();
        let predictions = gp.predictions(&candidates);
        let bounds = gp.prediction_bounds(&candidates);
        assert!(bounds.iter().zip(&predictions).all(|(bound, exact)| bound.mean >= exact.mean && bound.sd >= exact.sd));

        let maximizer =
            Maximizer { perturb: &perturb_in_cube, perturbation_sds: &[], is_excluded: &|point| is_among(point, &x) };
        for acquisition in [Acquisition::LogEi(1.8), Acquisition::Ucb(2.0)] {
            let scored = std::cell::Cell::new(0);
            let exact = |points: &[Vec<f64>]| {
                scored.set(scored.get() + points.len());
                acquisition.scores(&gp.predictions(points))
            };
            let [from_scores, from_bounds] = [&predictions, &bounds].map(|rough| {
                let rough_scores = acquisition.scores(rough);
                let mut stream = Stream::new(0, "test", &[]);
                let elites = OnCpu::finish(maximizer.refine(&OnCpu, &candidates, &rough_scores, &exact, &mut stream));
                elites.expect("elites").into_iter().map(|elite| elite.x).collect::<Vec<_>>()
            });
            assert_eq!(from_bounds, from_scores);
            assert!(scored.get() < candidates.len() / 3, "{} were scored", scored.get());
        }
    }
}

#[test]
fn fits_thin_out_but_an_outlier_brings_one_at_once() {
    let prior = Prior::new(Kernel::Matern, DIMENSION);
    let x = points(130, "data");
    let mut stream = Stream::new(0, "noise", &[]);
    let mut y: Vec<f64> = values(&x).iter().map(|value| value + 0.05 * stream.normal()).collect();
    y[124] += 3.0;

    let mut refitter = Refitter::new(&prior);
    let mut fitted_at = Vec::new();
    for count in 98..=130 {
        let gp = refitter.model(&prior, &x[..count], &y[..count]);
        if refitter.fitted_count == count {
            fitted_at.push(count);
        }
        let fresh = Gp::new(gp.hyperparameters.clone(), &x[..count], &y[..count]);
        assert_near(&means_and_sds(&gp, &x[..count]), &means_and_sds(&fresh, &x[..count]), 1e-9);
    }
    assert_eq!(fitted_at, [98, 99, 100, 105, 111, 117, 123, 125]);
}

#[test]
fn a_planner_between_fits_still_learns_from_each_result() {
    let bowl = |x: &[f64]| squared_distance(x, &[0.3, 0.6, 0.5]);
    let mut planner = Planner::new(&json!({"bounds": [[0, 1], [0, 1], [0, 1]], "noisy": false})).expect("a planner");
    for x in points(170, "data") {
        planner.tell(&x, &[bowl(&x)]).expect("a result");
    }
    for _ in 0..12 {
        let x = planner.ask(1).expect("a suggestion").remove(0).x;
        assert!(planner.observations().iter().all(|observation| observation.x != x));
        planner.tell(&x, &[bowl(&x)]).expect("a result");
    }
    assert!(planner.best()[0].y[0] < 1e-4);
}
