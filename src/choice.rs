//! Enums that are used as option values and selected by name.

/// An enum whose variants have string names. The names are the same in Rust, in Python and on the
/// command line.
pub trait Choice: Copy + 'static {
    /// All variants, in declaration order.
    const ALL: &'static [Self];
    /// The name of each variant, in the order of [`ALL`](Self::ALL).
    const NAMES: &'static [&'static str];
    /// Alternative names that [`from_name`](Self::from_name) accepts.
    const ALIASES: &'static [(&'static str, Self)] = &[];

    /// Returns the name of this variant.
    fn name(self) -> &'static str;

    /// Returns the variant whose name or alias is `name`. The comparison is case-sensitive.
    fn from_name(name: &str) -> Option<Self> {
        let names = Self::ALL.iter().map(|&choice| (choice.name(), choice));
        let mut names = names.chain(Self::ALIASES.iter().copied());
        names.find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

/// Declares an enum and implements [`Choice`] and `Display` for it. Each variant has the form
/// `Variant = "name" | "alias"`, with any number of aliases.
macro_rules! choices {
    ($(#[$meta:meta])* pub enum $enum:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $enum {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $crate::choice::Choice for $enum {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const NAMES: &'static [&'static str] = &[$($name),+];
            const ALIASES: &'static [(&'static str, Self)] = &[$($(($alias, Self::$variant),)*)+];

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::choice::Choice::name(*self))
            }
        }
    };
}
pub(crate) use choices;
