//! Runs the Rust examples of the manual as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {
        $(#[doc = include_str!($path)] mod $name {})+
    };
}

pages! {
    converting: "../docs/converting.md",
    errors: "../docs/errors.md",
    formats: "../docs/formats/README.md",
    libffm: "../docs/formats/libffm.md",
    multislot: "../docs/formats/multislot.md",
    options: "../docs/options.md",
    readme: "../README.md",
    reading: "../docs/reading.md",
    svmlight: "../docs/formats/svmlight.md",
    tutorial: "../docs/tutorial.md",
    vw: "../docs/formats/vw.md",
}
