//! A quick, seeded run of each target, on mangled copies of the seeds in `fuzz/seeds`.

use std::path::Path;

const ROUNDS: usize = 150;

fn survives(name: &str, target: fn(&[u8]) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
    let files = std::fs::read_dir(folder.join(name)).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let mut random = fastrand::Rng::with_seed(8);
    let mut searched = 0;
    for path in paths {
        let seed = std::fs::read(&path).unwrap();
        assert!(target(&seed), "{} isn't searched", path.display());
        for _ in 0..ROUNDS {
            let input = mangled(&seed, &mut random);
            let outcome = std::panic::catch_unwind(|| target(&input));
            searched += usize::from(outcome.unwrap_or_else(|_| panic!("{}", input.escape_ascii())));
        }
    }
    assert!(searched > 0, "no mangled input gets as far as a search");
}

fn mangled(seed: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut input = seed.to_vec();
    let lines: Vec<_> = seed.split_inclusive(|&byte| byte == b'\n').collect();
    for _ in 0..random.usize(1..3) {
        let at = random.usize(..input.len());
        let end = input.len().min(at + random.usize(..8));
        let from = random.usize(..seed.len() - 8);
        match random.u8(..4) {
            0 => input[at] = random.u8(..),
            1 => input[at] ^= 1 << random.u8(..3),
            2 => _ = input.splice(at..end, seed[from..from + random.usize(..8)].to_vec()),
            _ => {
                let start = input[..at].iter().rposition(|&byte| byte == b'\n');
                let start = start.map_or(0, |end_of_last| end_of_last + 1);
                input.splice(start..start, random.choice(&lines).unwrap().to_vec());
            }
        }
    }
    input
}

#[test]
fn mangled_ink() {
    survives("ink", super::ink);
}

#[test]
fn mangled_yarn() {
    survives("yarn", super::yarn);
}

#[test]
fn mangled_json() {
    survives("json", super::json);
}

#[test]
fn mangled_yarnc() {
    survives("yarnc", super::yarnc);
}

#[test]
fn mangled_compiler_output() {
    survives("compiler_output", super::compiler_output);
}

#[test]
fn mangled_config() {
    survives("config", super::config);
}
