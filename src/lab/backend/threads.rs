//! The cells of a batch on native threads.

use crate::Compiled;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};
use talweg_core::executor::Task;
use talweg_core::kernel::{Precision, Program, SimdKernel, Tables};

/// Some cells stop early, so each thread takes several smaller shares rather than one.
const SHARES_PER_THREAD: usize = 8;

/// Writes the outputs of some cells.
pub(super) type Fill<'a> = dyn Fn(&[u32], &mut [f64]) + Sync + 'a;

/// The `width` outputs of each of `cells`. A thread takes a multiple of `lanes` cells at a time.
pub(super) fn share(cells: &[u32], width: usize, lanes: usize, threads: usize, fill: &Fill) -> Vec<f64> {
    let mut results = vec![0.0; cells.len() * width];
    let threads = threads.min(cells.len().div_ceil(lanes));
    if threads <= 1 {
        fill(cells, &mut results);
        return results;
    }

    let size = cells.len().div_ceil(threads * SHARES_PER_THREAD).next_multiple_of(lanes);
    let shares = Mutex::new(cells.chunks(size).zip(results.chunks_mut(size * width)));
    let next_share = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((cells, results)) = next_share() {
            fill(cells, results);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its shares.
            std::thread::Builder::new().spawn_scoped(scope, work).ok();
        }
        work();
    });
    results
}

pub(super) struct ThreadedKernel {
    kernel: SimdKernel,
    tables: Rc<Tables>,
    width: usize,
    threads: usize,
}

impl ThreadedKernel {
    pub fn new(program: &Program, tables: Rc<Tables>, precision: Precision, threads: usize) -> Self {
        Self { kernel: SimdKernel::new(program, precision), tables, width: program.width(0), threads }
    }
}

impl Compiled for ThreadedKernel {
    fn run<'a>(&'a self, cells: &'a [u32]) -> Task<'a, Vec<f64>> {
        let kernel = &self.kernel;
        let tables = &*self.tables;
        let fill = move |cells: &[u32], results: &mut [f64]| kernel.run(tables, cells, results);
        Box::pin(async move { share(cells, self.width, kernel.lanes(), self.threads, &fill) })
    }

    fn lanes(&self) -> usize {
        self.kernel.lanes() * self.threads.max(1)
    }
}
