use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{TOOL, assert_fails};
use crate::language::toolchain::{Environment, Release, Tool};

fn program_in(folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    let program = folder.join(TOOL.file_name());
    fs::write(&program, "").unwrap();
    #[cfg(unix)]
    set_mode(&program, 0o755);
    program
}

#[cfg(unix)]
fn set_mode(file: &Path, mode: u32) {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

#[test]
fn the_variable_comes_before_path_and_path_before_the_cache() {
    let home = tempfile::tempdir().unwrap();
    let folder = |name| home.path().join(name);
    let release = Some(Release {
        version: "1.0",
        url: "",
        mirror_variable: "",
        archives: &[],
    });
    let tool = Tool { release, ..TOOL };
    let path = env::join_paths([folder("absent"), folder("bin")]).unwrap();
    let mut environment = Environment::empty()
        .with("PATH", path)
        .with("QUILL_PATH", "");
    environment.cache = Some(folder("cache"));
    assert_eq!(tool.find(&environment).unwrap(), None);

    let cached = program_in(&folder("cache").join("quill-1.0"));
    assert_eq!(tool.find(&environment).unwrap(), Some(cached));

    let on_path = program_in(&folder("bin"));
    assert_eq!(tool.find(&environment).unwrap(), Some(on_path));

    let named = program_in(&folder("named"));
    for value in [named.clone(), folder("named")] {
        let found = tool.find(&environment.clone().with("QUILL_PATH", value));
        assert_eq!(found.unwrap().as_ref(), Some(&named));
    }
}

#[test]
fn a_variable_that_points_nowhere_is_an_error_even_with_a_program_on_path() {
    let home = tempfile::tempdir().unwrap();
    program_in(&home.path().join("bin"));
    let find = |named: &Path| {
        let environment = Environment::empty().with("PATH", home.path().join("bin"));
        TOOL.find(&environment.with("QUILL_PATH", named))
    };
    let missing = home.path().join("missing");
    assert_fails(find(&missing), &["QUILL_PATH", "no such file", "pencil"]);
    assert_fails(find(home.path()), &["that folder holds no quill"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_may_not_be_run_is_no_program() {
    let home = tempfile::tempdir().unwrap();
    let program = program_in(home.path());
    set_mode(&program, 0o644);
    let on_path = Environment::empty().with("PATH", home.path());
    assert_eq!(TOOL.find(&on_path).unwrap(), None);
    let named = on_path.with("QUILL_PATH", program);
    assert_fails(TOOL.find(&named), &["is not an executable file"]);
}
