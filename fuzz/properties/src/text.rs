//! The tokenizers match naive reference implementations.

use arbitrary::{Result, Unstructured};
use featline::text;

use crate::generate::generate_bytes;

pub fn check_against_naive(u: &mut Unstructured) -> Result<()> {
    const ALPHABET: &[u8] = b"aaab:: \t\r\n\0\xff";
    let separator = *u.choose(ALPHABET)?;
    let delimiter = generate_bytes(u, ALPHABET, 3)?;
    let text = &generate_bytes(u, ALPHABET, 200)?[..];

    let mut fields: Vec<_> = text.split(|&byte| byte == separator).collect();
    assert_eq!(text::find_or_end(text, separator), fields[0].len());
    assert_eq!(text::tokenize_keeping_empty(text, separator).collect::<Vec<_>>(), fields);
    fields.retain(|field| !field.is_empty());
    assert_eq!(text::tokenize(text, separator).collect::<Vec<_>>(), fields);

    assert_eq!(
        text::split(text, &delimiter).collect::<Vec<_>>(),
        split_naively(text, &[&delimiter])
    );
    assert_eq!(text::join(text::split(text, &delimiter), &delimiter), text);

    let mut lines = split_naively(text, &[b"\r\n", b"\n", b"\r"]);
    lines.pop_if(|last| last.is_empty());
    assert_eq!(text::lines(text).collect::<Vec<_>>(), lines);
    Ok(())
}

fn split_naively<'t>(text: &'t [u8], delimiters: &[&[u8]]) -> Vec<&'t [u8]> {
    let (mut fields, mut start, mut offset) = (Vec::new(), 0, 0);
    while offset < text.len() {
        match delimiters
            .iter()
            .find(|delimiter| !delimiter.is_empty() && text[offset..].starts_with(delimiter))
        {
            Some(delimiter) => {
                fields.push(&text[start..offset]);
                offset += delimiter.len();
                start = offset;
            }
            None => offset += 1,
        }
    }
    fields.push(&text[start..]);
    fields
}
