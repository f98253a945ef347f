//! Checks README.md and `docs/` against the program.
//!
//! New pages and new `console` blocks are found automatically; [`crate::transcript`] describes the
//! block syntax. A page with Rust examples must be listed in `src/manual.rs`, which runs them.

use std::fs;
use std::path::{Path, PathBuf};

use featline::Options;
use featline::options::Takes;

use crate::directory::get_repository_root;
use crate::transcript;

fn find_markdown_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let paths =
        paths.flat_map(|path| if path.is_dir() { find_markdown_files(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn list_pages() -> Vec<PathBuf> {
    [
        vec![get_repository_root().join("README.md")],
        find_markdown_files(&get_repository_root().join("docs")),
    ]
    .concat()
}

fn read_repository_file(path: impl AsRef<Path>) -> String {
    fs::read_to_string(get_repository_root().join(path)).unwrap()
}

#[test]
fn console_blocks_match_the_actual_output() {
    let mismatches: Vec<_> =
        list_pages().iter().flat_map(|page| transcript::find_mismatches(page)).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn each_page_with_rust_code_is_a_doctest() {
    let doctest_sources =
        read_repository_file("src/manual.rs") + &read_repository_file("src/lib.rs");
    for page in list_pages().iter().filter(|page| read_repository_file(page).contains("```rust")) {
        let page = page.strip_prefix(get_repository_root()).unwrap().display();
        assert!(
            doctest_sources.contains(&format!("\"../{page}\"")),
            "src/manual.rs does not include {page}"
        );
    }
}

#[test]
fn relative_link_targets_exist() {
    let mut broken_links = Vec::new();
    for page in list_pages() {
        for link in
            read_repository_file(&page).split("](").skip(1).filter(|link| !link.starts_with("http"))
        {
            let target = page.parent().unwrap().join(link.split([')', '#']).next().unwrap());
            broken_links.extend((!target.exists()).then(|| (page.clone(), target)));
        }
    }
    assert_eq!(broken_links, []);
}

#[test]
fn each_option_is_listed_with_its_default() {
    let page = read_repository_file("docs/options.md");
    for option in Options::new().describe() {
        let row_prefix = format!("| `{}` |", option.name);
        let row = page.lines().find(|line| line.starts_with(&row_prefix));
        let row = row.unwrap_or_else(|| panic!("docs/options.md has no row for `{}`", option.name));
        match (&option.values[..], option.takes) {
            ([_], Takes::Switch) => assert!(row.contains("| off |"), "{row}"),
            ([default], _) => assert!(row.contains(&format!("| `{default}` |")), "{row}"),
            _ => {}
        }
    }
}
