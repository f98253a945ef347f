//! PaddlePaddle's formats: `multislot`, `slots` and `hash-slots`.
//!
//! Cases use the notation of [`crate::table`]. An expected entry is `slot:column:value`, where
//! `slot` is the slot's 0-based position in the schema.

use featline::Input;

use crate::table::{
    View, View::Matrix, check_cases, check_cases_with, expand_input, parse_options,
};

#[test]
fn multislot_is_parsed_by_its_schema() {
    check_cases_with(
        Matrix,
        "format=multislot schema=y:label,ids:u64,x:f32:2",
        &[
            // Float slots occupy the first columns, and id columns follow them.
            ("1 0 3 17 4 98 2 0.5 1.5", "0 2:0:0.5 2:1:1.5 1:6:1 1:19:1 1:100:1"),
            (" 1 1\t1 0  1 7 \r\n\n", "1 2:0:7"),
            ("1 5 1 8", "error missing-slot 1 … 2 of 3 slots"),
            ("1 5 1 8 2 0.5", "error missing-slot 1 … 2 of 3 slots"),
            ("1 5 1 8 1 0.5 1 9", "error unknown-slot 1:15"),
            ("1 5 0 1 0.5", "error bad-slot 1:5"),
            ("2 1 0 1 8 1 0.5", "error bad-slot 1:5"),
            ("1 5 1 -x 1 0.5", "error bad-slot 1:7"),
            ("1 5 1 8 3 1 2 3", "error slot-too-wide 1:15"),
        ],
    );
    check_cases(
        Matrix,
        &[
            (
                "comments format=multislot schema=id:tag,text:comment,key:skip,y:label,ids:u64",
                "1 row-7 1 hello 1 k 1 1 1 4",
                "1 4:4:1 'row-7 #hello",
            ),
            ("format=multislot schema=1..2:u64", "1 5 1 8", "_ 0:10:1 1:17:1"),
        ],
    );
    let id_settings = "format=multislot schema=ids:u64";
    check_cases(
        View::Indices,
        &[(id_settings, "2 18446744073709551615 0", "18446744073709551615 0")],
    );
}

#[test]
fn named_slots_are_parsed_by_their_schema() {
    let schema = "schema=click:label,dense:f32:2,1..7:u64";
    check_cases_with(
        Matrix,
        &format!("format=slots {schema}"),
        &[
            ("click:1 dense:0.5 dense:0.1 7:9921", "1 1:0:0.5 1:1:0.1 8:69455:1"),
            ("7:1 dense:3 1:0 / click:0 dense:4", "_ 1:0:3 2:2:1 8:15:1 / 0 1:0:4"),
            ("click:1 8:1", "error unknown-slot 1:9"),
            ("click:1 click:0", "error bad-slot 1:9"),
            ("click:1 7", "error bad-slot 1:9"),
        ],
    );
    check_cases_with(
        Matrix,
        &format!("format=hash-slots {schema}"),
        &[
            ("9921:7 1:click 18000000000000000000:1", "1 8:69455:1 2:5620784567728489733:1"),
            ("18446744073709551615:1", "_ 2:8513127360569916122:1"),
        ],
    );
}

#[test]
fn schema_is_inferred_from_the_first_lines() {
    let hash = "18000000000000000000";
    let cases = [
        ("format=multislot", "1 0 2 17 4 2 0.5 1.5 / 1 1 1 9 1 2", "0:label,1:u64,2:f32:2"),
        ("format=multislot", "1 7 1 8 / 1 5 / 1 7 1 9", "0..1:u64"),
        (
            "",
            "click:1 dense:0.5 dense:0.1 10:4 9:3 / 11:1 click:0",
            "click:label,dense:f32:2,9..11:u64",
        ),
        ("format=slots", &format!("{hash}:2 {hash}:1"), "1..2:u64"),
        ("", &format!("a:{hash} / a:0.5 / a:{hash}"), "a:u64"),
    ];
    for (settings, input, expected_schema) in cases {
        let detected =
            parse_options(settings).detect(Input::bytes(expand_input(input).as_bytes())).unwrap();
        assert_eq!(detected.schema.as_deref(), Some(expected_schema), "{input}");
    }
    check_cases(
        Matrix,
        &[
            ("", "click:1 dense:0.5 7:4 / click:0 7:9", "1 1:0:0.5 2:5:1 / 0 2:10:1"),
            ("format=multislot", "1 7 1 8 / 1 5 / 1 7 1 9", "error bad-option … `schema=0..1:u64`"),
        ],
    );
}

#[test]
fn invalid_schema_is_rejected() {
    for schema in ["a", "a:i32", "a:u64,a:f32", "a:label,b:label", "5..1:u64", "0..4000000000:u64"]
    {
        check_cases(
            Matrix,
            &[(&format!("format=slots schema={schema}"), "a:1", "error bad-option")],
        );
    }
    check_cases(Matrix, &[("format=svmlight schema=a:u64", "1 1:1", "error bad-option")]);
}
