//! `featline names`.
//!
//! Under the default 18-bit hash, `|a w4` and `|a w424` collide at index 175781.

use serde_json::json;

use crate::directory::TestDirectory;

#[test]
fn each_index_is_listed_with_all_its_names() {
    let directory = TestDirectory::new();
    directory.write_file("data", "1 |a w4 x\n1 |a x w424 | 7\n");
    assert_eq!(
        directory.check_output("featline names data"),
        "7\t|7\n55432\ta|x\n175781\ta|w4\ta|w424\n"
    );
    assert_eq!(
        directory.check_json_output("featline names --collisions --json data"),
        [json!({"index": 175781, "names": ["a|w4", "a|w424"]})]
    );
    assert_eq!(directory.check_output("featline names --collisions --bits 24 data"), "");
}

#[test]
fn input_without_hashed_names_is_rejected() {
    for (arguments, expected_message) in [
        ("samples/flowers.svm", "only VW's text"),
        ("--build-vocabulary samples/clicks.vw", "with a vocabulary"),
    ] {
        let result = TestDirectory::new().run(&format!("featline names {arguments}"));
        assert!(result.status == 2 && result.stderr.contains(expected_message), "{result:?}");
    }
}
