//! Shares work between cores. The pool is the crate's only global state.

/// The least work that is worth a thread: fewer rows are stepped before a sleeping thread has woken.
const ROWS_PER_THREAD: usize = 20_000;

/// More threads than this gain nothing, as they wait for memory.
const MAX_AUTOMATIC_THREADS: usize = 8;

/// How many threads to put on `rows` rows of light work. A `limit` of 0 means no limit but the cores.
pub fn choose(limit: usize, rows: usize) -> usize {
    match (rows / ROWS_PER_THREAD, limit) {
        (0 | 1, _) => 1,
        (useful, 0) => useful.min(MAX_AUTOMATIC_THREADS).min(pool::cores()),
        (useful, limit) => useful.min(limit),
    }
}

/// Runs `work` on every job, on `threads` threads of which the caller's is one. Jobs are taken in no fixed order, so
/// each must write only what it owns.
pub fn for_each<J: Send>(threads: usize, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
    for_each_beside(threads, || {}, jobs, work);
}

/// As [`for_each`], but the caller's thread does `own` before it takes jobs.
pub fn for_each_beside<J: Send>(
    threads: usize,
    own: impl FnOnce(),
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) + Sync,
) {
    share(threads, own, jobs, Iterator::next, work);
}

/// As [`for_each`], but the other threads start from the back. When the same jobs are run each frame, each then
/// mostly goes to the core that still has its memory in cache.
pub fn for_each_from_both_ends<J: Send>(
    threads: usize,
    jobs: impl DoubleEndedIterator<Item = J> + Send,
    work: impl Fn(J) + Sync,
) {
    share(threads, || {}, jobs, DoubleEndedIterator::next_back, work);
}

fn share<I: Iterator<Item: Send> + Send>(
    threads: usize,
    own: impl FnOnce(),
    jobs: I,
    workers_take: fn(&mut I) -> Option<I::Item>,
    work: impl Fn(I::Item) + Sync,
) {
    #[cfg(feature = "threads")]
    if let Some(pool) = (threads > 1).then(pool::shared).flatten() {
        return pool::share(&pool, threads, own, jobs, workers_take, work);
    }
    let _ = (threads, workers_take);
    own();
    jobs.for_each(work);
}

pub use pool::shut_down;

#[cfg(feature = "threads")]
mod pool {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
    use std::thread::JoinHandle;
    use std::time::{Duration, Instant};

    /// How long the caller spins while workers finish their last jobs. Sleeping and waking takes as long as a job.
    const SPIN_TIME: Duration = Duration::from_micros(200);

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

    pub fn shared() -> Option<Arc<rayon::ThreadPool>> {
        let mut pool = lock(&POOL);
        if pool.is_none() {
            *pool = start();
        }
        pool.as_ref().map(|pool| pool.rayon.clone())
    }

    pub fn share<I: Iterator<Item: Send> + Send>(
        pool: &rayon::ThreadPool,
        threads: usize,
        own: impl FnOnce(),
        jobs: I,
        workers_take: fn(&mut I) -> Option<I::Item>,
        work: impl Fn(I::Item) + Sync,
    ) {
        let jobs = Mutex::new(jobs);
        let drain = |take: fn(&mut I) -> _| std::iter::from_fn(|| take(&mut lock(&jobs))).for_each(&work);
        let (workers, done) = ((threads - 1).min(pool.current_num_threads()), AtomicUsize::new(0));
        pool.in_place_scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|_| {
                    drain(workers_take);
                    done.fetch_add(1, Ordering::Relaxed);
                });
            }
            own();
            drain(Iterator::next);
            let idle = Instant::now();
            while done.load(Ordering::Relaxed) < workers && idle.elapsed() < SPIN_TIME {
                std::thread::yield_now();
            }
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

    /// There are no worker threads to end in this build.
    pub fn shut_down() {}
}
