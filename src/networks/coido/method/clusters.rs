//! Spectral clusters of a graph of nearest neighbours by cosine.

use talweg_core::error::Result;
use talweg_core::executor::Executor;
use talweg_core::optim::linear::Spectrum;
use talweg_core::random::Stream;
use talweg_core::scalar::{arg_max, ranking, squared_distance};
use talweg_core::vectors::{add_scaled, inner};
use talweg_perceptron::DenseMatrix;

const NEIGHBOURS: usize = 30;
/// The affinities of so many rows are held at a time.
const ROWS_AT_ONCE: usize = 128;
/// Subspace iteration converges faster with some vectors to spare.
const SPARE_VECTORS: usize = 10;
const ROUNDS: usize = 20;
const PRODUCTS_PER_ROUND: usize = 10;
const RESTARTS: usize = 5;
const MAX_LLOYD_STEPS: usize = 100;

/// For each row, its neighbours with their entries.
type Graph = Vec<Vec<(usize, f64)>>;

pub(super) fn unit(row: &[f64]) -> Vec<f64> {
    let length = inner(row, row).sqrt().max(f64::MIN_POSITIVE);
    row.iter().map(|entry| entry / length).collect()
}

/// Each row's largest affinities (1 + cosine)/2, averaged with the transpose.
async fn affinities(executor: &dyn Executor, rows: &[Vec<f64>]) -> Result<Graph> {
    let count = rows.len();
    let neighbours = NEIGHBOURS.min(count);
    let units: Vec<Vec<f64>> = rows.iter().map(|row| unit(row)).collect();
    let all = DenseMatrix::new(&units.concat(), units[0].len()).transposed();

    let mut graph = vec![vec![]; count];
    for (block, block_units) in units.chunks(ROWS_AT_ONCE).enumerate() {
        executor.checkpoint().await?;
        let cosines = DenseMatrix::new(&block_units.concat(), units[0].len()).times(&all);
        for (row, cosines) in (block * ROWS_AT_ONCE..).zip(cosines.chunks(count)) {
            let mut others: Vec<usize> = (0..count).collect();
            others.select_nth_unstable_by(neighbours - 1, |&a, &b| cosines[b].total_cmp(&cosines[a]).then(a.cmp(&b)));
            for &other in &others[..neighbours] {
                let half_affinity = (1.0 + cosines[other]) / 4.0;
                graph[row].push((other, half_affinity));
                graph[other].push((row, half_affinity));
            }
        }
    }
    Ok(graph)
}

/// (M + I)/2 times some vectors, which are the columns of `block`. The shift makes the top eigenvalues the largest.
fn shifted_product(graph: &Graph, block: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let row = |(neighbours, own): (&Vec<(usize, f64)>, &Vec<f64>)| {
        let mut sum: Vec<f64> = own.iter().map(|entry| entry / 2.0).collect();
        for &(other, entry) in neighbours {
            add_scaled(&mut sum, entry / 2.0, &block[other]);
        }
        sum
    };
    graph.iter().zip(block).map(row).collect()
}

fn transposed(rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

/// Gram-Schmidt on the columns.
fn orthonormal(block: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut done: Vec<Vec<f64>> = Vec::new();
    for mut column in transposed(block) {
        for earlier in &done {
            let overlap = inner(&column, earlier);
            add_scaled(&mut column, -overlap, earlier);
        }
        done.push(unit(&column));
    }
    transposed(&done)
}

/// The top eigenvectors of D^(−½)·A·D^(−½) as columns, with their rows scaled by D^(−½).
async fn embedding(
    executor: &dyn Executor,
    mut graph: Graph,
    count: usize,
    stream: &mut Stream,
) -> Result<Vec<Vec<f64>>> {
    let scales: Vec<f64> =
        graph.iter().map(|row| row.iter().map(|entry| entry.1).sum::<f64>().sqrt().recip()).collect();
    for (row, scale) in graph.iter_mut().zip(&scales) {
        for (other, entry) in row {
            *entry *= scale * scales[*other];
        }
    }

    // Subspace iteration.
    let width = (count + SPARE_VECTORS).min(graph.len());
    let mut block: Vec<Vec<f64>> = graph.iter().map(|_| (0..width).map(|_| stream.normal()).collect()).collect();
    for _ in 0..ROUNDS {
        executor.checkpoint().await?;
        for _ in 0..PRODUCTS_PER_ROUND {
            block = shifted_product(&graph, &block);
        }
        block = orthonormal(&block);
    }

    // The Rayleigh-Ritz step.
    let columns = transposed(&block);
    let images = transposed(&shifted_product(&graph, &block));
    let projected: Vec<Vec<f64>> = columns.iter().map(|a| images.iter().map(|b| inner(a, b)).collect()).collect();
    let Some(spectrum) = Spectrum::of(&projected) else { return Ok(block) };
    let top: Vec<usize> = ranking(&spectrum.values).into_iter().rev().take(count).collect();
    let embed =
        |(row, scale): (&Vec<f64>, &f64)| top.iter().map(|&mode| scale * inner(row, &spectrum.vectors[mode])).collect();
    Ok(block.iter().zip(&scales).map(embed).collect())
}

/// The first centres of k-means++.
fn initial_centres(points: &[Vec<f64>], count: usize, stream: &mut Stream) -> Vec<Vec<f64>> {
    let mut centres = Vec::new();
    // Each point's squared distance to the nearest centre.
    let mut distances = vec![1e100; points.len()];
    for _ in 0..count {
        let centre = &points[stream.weighted(&distances)];
        for (distance, point) in distances.iter_mut().zip(points) {
            *distance = squared_distance(point, centre).min(*distance);
        }
        centres.push(centre.clone());
    }
    centres
}

/// Lloyd's iteration. Returns the labels and their sum of squares.
fn k_means(points: &[Vec<f64>], count: usize, stream: &mut Stream) -> (Vec<usize>, f64) {
    let mut centres = initial_centres(points, count, stream);
    let mut labels: Vec<usize> = vec![];
    for _ in 0..MAX_LLOYD_STEPS {
        let nearest = |point: &Vec<f64>| arg_max(centres.iter().map(|centre| -squared_distance(point, centre)));
        let next: Vec<usize> = points.iter().map(nearest).collect();
        if next == labels {
            break;
        }
        labels = next;

        // Running means, so that an empty cluster keeps its centre.
        let mut sizes = vec![0.0; count];
        for (point, &label) in points.iter().zip(&labels) {
            sizes[label] += 1.0;
            for (mean, entry) in centres[label].iter_mut().zip(point) {
                *mean += (entry - *mean) / sizes[label];
            }
        }
    }
    let sum_of_squares =
        points.iter().zip(&labels).map(|(point, &label)| squared_distance(point, &centres[label])).sum();
    (labels, sum_of_squares)
}

/// Each row's cluster, below `count`.
pub async fn spectral_clusters(
    executor: &dyn Executor,
    rows: &[Vec<f64>],
    count: usize,
    seed: u64,
) -> Result<Vec<usize>> {
    let mut stream = Stream::new(seed, "clusters", &[]);
    let graph = affinities(executor, rows).await?;
    let points = embedding(executor, graph, count, &mut stream).await?;

    let mut attempts = Vec::new();
    for _ in 0..RESTARTS {
        executor.checkpoint().await?;
        attempts.push(k_means(&points, count, &mut stream));
    }
    let best = arg_max(attempts.iter().map(|(_, sum_of_squares)| -sum_of_squares));
    Ok(attempts.swap_remove(best).0)
}
