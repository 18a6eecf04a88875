//! Sharing a large model's arithmetic among threads, which never affects a result.
//!
//! The functions here spread their work only inside [`Threads::install`]. A browser has no threads.

#[cfg(not(target_arch = "wasm32"))]
use rayon::prelude::*;

/// With fewer multiplications than this, waking another thread takes longer than it saves.
const MIN_SHARED_WORK: usize = 1 << 17;
/// Blocks of columns start at multiples of this, which is the width of a panel.
const BLOCK_ALIGNMENT: usize = 16;
/// More blocks than threads, so that a late thread holds up none.
const BLOCKS_PER_THREAD: usize = 2;

/// A pool of threads. The default is none, so that all work stays on the calling thread.
#[derive(Clone, Default)]
pub struct Threads {
    #[cfg(not(target_arch = "wasm32"))]
    pool: Option<std::sync::Arc<rayon::ThreadPool>>,
}

#[cfg(not(target_arch = "wasm32"))]
impl Threads {
    pub fn new(count: usize) -> Self {
        let build = || rayon::ThreadPoolBuilder::new().num_threads(count).build().ok();
        Self { pool: (count > 1).then(build).flatten().map(Into::into) }
    }

    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

#[cfg(target_arch = "wasm32")]
impl Threads {
    pub fn new(_count: usize) -> Self {
        Self {}
    }

    pub fn install<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// The threads of the pool that this runs in.
fn thread_count() -> usize {
    #[cfg(not(target_arch = "wasm32"))]
    if rayon::current_thread_index().is_some() {
        return rayon::current_num_threads();
    }
    1
}

/// The outputs are in the order of the `items`.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, function: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    #[cfg(not(target_arch = "wasm32"))]
    if thread_count() > 1 {
        return Vec::from_iter(items).into_par_iter().with_max_len(1).map(function).collect();
    }
    items.into_iter().map(function).collect()
}

/// Whether a product of so many `multiplications` is to be divided among threads.
pub fn is_shared(multiplications: usize) -> bool {
    multiplications >= MIN_SHARED_WORK && thread_count() > 1
}

/// Is given the index of a block's first column, and each row's part of the block.
type BlockFunction<'a, T> = &'a (dyn Fn(usize, &mut [&mut [T]]) + Sync);

/// Divides equally long `rows` into blocks of columns. An entry takes `depth` multiplications.
pub fn for_column_blocks<T: Send>(rows: &mut [&mut [T]], depth: usize, function: BlockFunction<T>) {
    let columns = rows.first().map_or(0, |row| row.len());
    if !is_shared((rows.len() * columns).saturating_mul(depth)) {
        return function(0, rows);
    }
    let width = columns.div_ceil(BLOCKS_PER_THREAD * thread_count()).next_multiple_of(BLOCK_ALIGNMENT);
    let mut blocks: Vec<Vec<&mut [T]>> = (0..columns.div_ceil(width)).map(|_| vec![]).collect();
    for row in rows {
        for (block, part) in blocks.iter_mut().zip(row.chunks_mut(width)) {
            block.push(part);
        }
    }
    map(blocks.into_iter().enumerate(), |(index, mut block)| function(index * width, &mut block));
}
