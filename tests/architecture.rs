//! A module uses only those above it in the table of docs/architecture.md.

use std::path::Path;

use regex::Regex;

#[test]
fn dependencies_run_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)(?:/|\.rs)` \|").unwrap();
    let rows = row.captures_iter(&page).map(|row| row[1].to_owned());
    let order: Vec<String> = rows.filter(|module| module != "src").collect();
    let rank = |module: &str| {
        let rank = order.iter().position(|listed| listed == module);
        rank.unwrap_or_else(|| panic!("`{module}` isn't in the table"))
    };
    let usage = Regex::new(r"crate::(?:\{([^}]*)\}|([a-z_]+))").unwrap();
    for entry in ignore::Walk::new(root.join("src")) {
        let path = entry.unwrap().into_path();
        let name = path
            .strip_prefix(root.join("src"))
            .unwrap()
            .with_extension("");
        let parts: Vec<_> = name.iter().map(|part| part.to_str().unwrap()).collect();
        // Tests may drive a module from above.
        if !path.is_file()
            || ["lib", "main", "tests"]
                .iter()
                .any(|other| parts.contains(other))
        {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("mod tests {").next().unwrap();
        for found in usage.captures_iter(code) {
            for used in found.get(1).or(found.get(2)).unwrap().as_str().split(", ") {
                assert!(rank(used) <= rank(parts[0]), "{path:?} uses `{used}`");
            }
        }
    }
}
