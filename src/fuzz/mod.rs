//! Property-based fuzz tests, with proptest: nothing that a user can type or store may cause a panic, a hang or an
//! overflow. The seed is fixed by default. `PROPTEST_CASES` sets the number of cases, and `PROPTEST_RNG_SEED` the seed.

mod games;
mod parameters;
mod results;
mod typing;

use proptest::test_runner::{Config, RngSeed, TestRunner};

/// A runner that tries `cases` cases from a fixed seed, unless the environment overrides either.
fn runner(cases: u32) -> TestRunner {
    let (asked, is_set) = (Config::default(), |name| std::env::var_os(name).is_some());
    let cases = if is_set("PROPTEST_CASES") { asked.cases } else { cases };
    TestRunner::new(Config {
        cases,
        rng_seed: if is_set("PROPTEST_RNG_SEED") { asked.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        max_shrink_iters: 50,
        max_global_rejects: asked.max_global_rejects.max(cases),
        ..asked
    })
}
