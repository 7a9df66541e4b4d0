//! Shares work between cores. The pool is the crate's only global state.

/// Below this many rows a thread's share is done before a sleeping thread has woken.
const ROWS_PER_THREAD: usize = 20_000;

/// Past this many threads, memory is the limit.
const MOST_CHOSEN: usize = 8;

/// How many threads to put on `rows` rows of light work. A `limit` of 0 leaves the choice to the load.
pub fn choose(limit: usize, rows: usize) -> usize {
    match (rows / ROWS_PER_THREAD, limit) {
        (0 | 1, _) => 1,
        (useful, 0) => useful.min(MOST_CHOSEN).min(pool::cores()),
        (useful, limit) => useful.min(limit),
    }
}

/// Runs `work` on every job, on `threads` threads of which the caller's is one. Jobs are taken in no fixed order, so
/// each must write only what it owns.
pub fn for_each<J: Send>(threads: usize, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
    if threads <= 1 { jobs.for_each(work) } else { pool::for_each(threads, jobs, work) }
}

pub use pool::shut_down;

#[cfg(feature = "threads")]
mod pool {
    use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
    use std::thread::JoinHandle;

    struct Pool {
        rayon: Arc<rayon::ThreadPool>,
        workers: Vec<JoinHandle<()>>,
    }

    static POOL: Mutex<Option<Pool>> = Mutex::new(None);

    fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cores() -> usize {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        *CORES
    }

    fn start() -> Option<Pool> {
        let mut workers = Vec::new();
        let rayon = rayon::ThreadPoolBuilder::new()
            .num_threads(cores().max(2) - 1)
            .spawn_handler(|worker| {
                workers.push(std::thread::Builder::new().name("throng".into()).spawn(|| worker.run())?);
                Ok(())
            })
            .build();
        Some(Pool { rayon: Arc::new(rayon.ok()?), workers })
    }

    fn shared() -> Option<Arc<rayon::ThreadPool>> {
        let mut pool = lock(&POOL);
        if pool.is_none() {
            *pool = start();
        }
        pool.as_ref().map(|pool| pool.rayon.clone())
    }

    pub fn for_each<J: Send>(threads: usize, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        let Some(pool) = shared() else { return jobs.for_each(work) };
        let jobs = Mutex::new(jobs);
        let drain = || std::iter::from_fn(|| lock(&jobs).next()).for_each(&work);
        pool.in_place_scope(|scope| {
            for _ in 0..(threads - 1).min(pool.current_num_threads()) {
                scope.spawn(|_| drain());
            }
            drain();
        });
    }

    /// Ends the worker threads, which must not outlive the library's code. Later work starts new ones.
    pub fn shut_down() {
        let Some(Pool { rayon, workers }) = lock(&POOL).take() else { return };
        drop(rayon);
        for worker in workers {
            // A worker's panic has already reached the caller whose job it ran.
            let _ = worker.join();
        }
    }
}

#[cfg(not(feature = "threads"))]
mod pool {
    pub fn cores() -> usize {
        1
    }

    pub fn for_each<J>(_threads: usize, jobs: impl Iterator<Item = J>, work: impl Fn(J)) {
        jobs.for_each(work);
    }

    /// There are no worker threads to end in this build.
    pub fn shut_down() {}
}
