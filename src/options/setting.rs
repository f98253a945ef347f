//! Options by name, for the interfaces that get them as text.

use std::ops::Range;
use std::sync::Arc;

use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::vocabulary::Vocabulary;

/// What an interface needs to know to offer an option.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The name, as in [`Options::set`](super::Options::set).
    pub name: &'static str,
    /// The heading that it stands under.
    pub topic: &'static str,
    /// Its documentation.
    pub help: String,
    /// The values that it takes.
    pub takes: Takes,
    /// Further values that it accepts, as synonyms of those in [`Takes::OneOf`].
    pub aliases: Vec<&'static str>,
    /// Whether each use adds to a list.
    pub repeats: bool,
    /// Its values as text, in the options that were asked.
    pub values: Vec<String>,
}

/// The values that an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// `true` or `false`.
    Switch,
    /// Text of the form that this placeholder stands for, such as `N`.
    Value(&'static str),
    /// One of these names.
    OneOf(&'static [&'static str]),
}

/// What is passed to an option.
pub(crate) trait Argument<'t>: Sized {
    const TAKES: Takes;

    /// `None` if the text does not have the form that is taken.
    fn from_text(text: &'t str) -> Option<Result<Self>>;
    fn to_text(&self) -> String;

    fn aliases() -> Vec<&'static str> {
        Vec::new()
    }

    fn for_option(name: &str, text: &'t str) -> Result<Self> {
        Self::from_text(text).unwrap_or_else(|| {
            let takes = match Self::TAKES {
                Takes::Switch => "true or false".into(),
                Takes::Value("N") => "a whole number".into(),
                Takes::Value(form) => form.into(),
                Takes::OneOf(names) => names.join(", "),
            };
            Err(Error::bad_option(format!("`{name}` takes {takes}")).with_text(text.as_bytes()))
        })
    }
}

impl<C: Choice> Argument<'_> for C {
    const TAKES: Takes = Takes::OneOf(C::NAMES);

    fn from_text(text: &str) -> Option<Result<Self>> {
        C::from_name(text).map(Ok)
    }

    fn to_text(&self) -> String {
        self.name().into()
    }

    fn aliases() -> Vec<&'static str> {
        C::ALIASES.iter().map(|alias| alias.0).collect()
    }
}

macro_rules! arguments {
    ($($type:ty: $takes:expr, |$text:ident| $parse:expr, |$value:pat_param| $show:expr;)+) => {$(
        impl<'t> Argument<'t> for $type {
            const TAKES: Takes = $takes;

            fn from_text($text: &'t str) -> Option<Result<Self>> {
                $parse
            }

            fn to_text(&self) -> String {
                let $value = self;
                $show
            }
        }
    )+};
}

arguments! {
    bool: Takes::Switch, |text| text.parse().ok().map(Ok), |flag| flag.to_string();
    u32: Takes::Value("N"), |text| text.parse().ok().map(Ok), |number| number.to_string();
    u64: Takes::Value("N"), |text| text.parse().ok().map(Ok), |number| number.to_string();
    usize: Takes::Value("N"), |text| text.parse().ok().map(Ok), |number| number.to_string();
    f64: Takes::Value("NUMBER"), |text| text.parse().ok().map(Ok), |number| number.to_string();
    &'t str: Takes::Value("TEXT"), |text| Some(Ok(text)), |text| text.to_string();
    (u64, u64): Takes::Value("I/N"), |text| pair(text, '/').map(Ok), |(i, n)| format!("{i}/{n}");
    Range<u64>: Takes::Value("START:END"), |text| pair(text, ':').map(|(start, end)| Ok(start..end)),
        |range| format!("{}:{}", range.start, range.end);
    Arc<Vocabulary>: Takes::Value("FILE"), |path| Some(Vocabulary::open(path).map(Arc::new)),
        |names| format!("{} names", names.len());
}

fn pair(text: &str, separator: char) -> Option<(u64, u64)> {
    let (first, second) = text.split_once(separator)?;
    first.parse().ok().zip(second.parse().ok())
}

/// Where an option keeps its argument `A`.
pub(crate) trait Store<A> {
    const REPEATS: bool = false;
    /// Whether one text may hold several comma-separated arguments.
    const SPLITS: bool = false;

    fn store(&mut self, argument: A);
    fn shown(&self) -> Vec<String>;
}

impl<'t, A: Argument<'t>> Store<A> for A {
    fn store(&mut self, argument: A) {
        *self = argument;
    }

    fn shown(&self) -> Vec<String> {
        vec![self.to_text()]
    }
}

impl<'t, A: Argument<'t>> Store<A> for Option<A> {
    fn store(&mut self, argument: A) {
        *self = Some(argument);
    }

    fn shown(&self) -> Vec<String> {
        self.iter().map(A::to_text).collect()
    }
}

impl<C: Choice> Store<C> for Vec<C> {
    const REPEATS: bool = true;
    const SPLITS: bool = true;

    fn store(&mut self, argument: C) {
        self.push(argument);
    }

    fn shown(&self) -> Vec<String> {
        self.iter().map(C::to_text).collect()
    }
}

impl Store<&str> for Option<String> {
    fn store(&mut self, argument: &str) {
        *self = Some(argument.into());
    }

    fn shown(&self) -> Vec<String> {
        self.iter().cloned().collect()
    }
}

impl Store<&str> for Vec<String> {
    const REPEATS: bool = true;

    fn store(&mut self, argument: &str) {
        self.push(argument.into());
    }

    fn shown(&self) -> Vec<String> {
        self.clone()
    }
}

pub(crate) fn unknown_option(name: &str, known: &[&str]) -> Error {
    let likeness = |other: &&&str| (1000.0 * strsim::jaro_winkler(name, other)) as u32;
    let note = match known.iter().max_by_key(likeness).filter(|nearest| likeness(nearest) > 700) {
        Some(nearest) => format!("no option has this name; did you mean `{nearest}`?"),
        None => "no option has this name".into(),
    };
    Error::bad_option(note).with_text(name.as_bytes())
}

/// From one list of `name(argument type): stored type = default`, makes a struct, its defaults,
/// its builder methods, and the same options by name.
macro_rules! options {
    (
        $(#[$meta:meta])* pub struct $options:ident { $($extra:ident: $extra_type:ty,)* }
        $($topic:literal {
            $($(#[doc = $help:literal])+ $name:ident($argument:ty): $slot:ty = $default:expr,)+
        })+
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $options {
            $($(pub(crate) $name: $slot,)+)+
            $(pub(crate) $extra: $extra_type,)*
        }

        impl Default for $options {
            fn default() -> Self {
                $options { $($($name: $default,)+)+ $($extra: Default::default(),)* }
            }
        }

        impl $options {
            /// The defaults.
            pub fn new() -> Self {
                Self::default()
            }

            $($($(#[doc = $help])+
            pub fn $name(mut self, $name: $argument) -> Self {
                $crate::options::Store::<$argument>::store(&mut self.$name, $name);
                self
            })+)+

            /// Sets the option called `name` from text, as a command line does.
            pub fn set(self, name: &str, value: &str) -> $crate::Result<Self> {
                use $crate::options::{Argument, Store};
                match name {
                    $($(stringify!($name) => value
                        .split(|character| character == ',' && <$slot as Store<$argument>>::SPLITS)
                        .try_fold(self, |options, item| Ok(options.$name(<$argument>::for_option(name, item)?))),)+)+
                    _ => Err($crate::options::unknown_option(name, &[$($(stringify!($name),)+)+])),
                }
            }

            /// Every option that [`set`](Self::set) knows, with its values here.
            pub fn describe(&self) -> Vec<$crate::options::Description> {
                use $crate::options::{Argument, Description, Store};
                vec![$($(Description {
                    name: stringify!($name),
                    topic: $topic,
                    help: concat!($($help),+).trim().into(),
                    takes: <$argument>::TAKES,
                    aliases: <$argument>::aliases(),
                    repeats: <$slot as Store<$argument>>::REPEATS,
                    values: Store::<$argument>::shown(&self.$name),
                },)+)+]
            }
        }
    };
}
pub(crate) use options;
