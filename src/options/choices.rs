//! The options whose values are names.

use crate::choice::choices;
use crate::number::Float;

macro_rules! declare_format_enum {
    ([] $($(#[$meta:meta])* $variant:ident = $($name:literal)|+ => $($implementation:ident)::+,)+) => {
        choices! {
            /// A data format.
            pub enum Format { $($(#[$meta])* $variant = $($name)|+,)+ }
        }
    };
}
crate::format_list::list_formats!(declare_format_enum! {});

choices! {
    /// A built-in label type.
    pub enum LabelKind {
        /// A number. In VW a weight and an initial prediction may follow.
        Simple = "simple",
        /// XGBoost's `label:weight`.
        Weighted = "weighted",
        /// A class, as a whole number or one of `named_labels`.
        Multiclass = "multiclass",
        /// Classes between commas.
        Multilabel = "multilabel",
        /// Any word, kept as text.
        Word = "word",
        /// A cost for each class.
        Cs = "cs",
        /// A cost for each class, with a line for each.
        CsLdf = "cs_ldf",
        /// A contextual bandit.
        Cb = "cb",
        /// A contextual bandit, with a line for each action.
        CbAdf = "cb_adf",
        /// A policy's action, and then a contextual bandit's label.
        CbEval = "cb_eval",
        /// A conditional contextual bandit.
        Ccb = "ccb",
        /// Slates.
        Slates = "slates",
        /// Continuous actions.
        Continuous = "continuous",
        /// No label.
        None = "none",
    }
}

choices! {
    /// What a read does with a bad example.
    pub enum OnError {
        /// Stop with an error.
        Fail = "fail",
        /// Leave the example out, and count it.
        Skip = "skip",
        /// Make a bad number 0, clamp a probability, skip the rest, and count both.
        Repair = "repair",
    }
}

choices! {
    /// A side of a holdout split.
    pub enum Side {
        /// What VW would learn from.
        Train = "train",
        /// What VW would hold out.
        Test = "test",
    }
}

choices! {
    /// What a matrix does with an index that a row has twice.
    pub enum Duplicates {
        /// Refuse the row.
        Error = "error",
        /// Add the values, in the order written.
        Sum = "sum",
        /// Keep the value written last.
        Last = "last",
        /// Keep them all, side by side.
        Keep = "keep",
    }
}

choices! {
    /// Whether equal indices of different slots or libffm fields have the same matrix column.
    pub enum FieldColumns {
        /// Each field has its own columns.
        Separate = "separate",
        /// The column depends only on the index.
        Shared = "shared",
    }
}

choices! {
    /// What becomes of a finite value that is too large for its type.
    pub enum Overflow {
        /// Refuse the row.
        Error = "error",
        /// Take the type's largest value, with the same sign.
        Clamp = "clamp",
    }
}

choices! {
    /// What becomes of a value written as NaN or infinity.
    pub enum NonFinite {
        /// Keep it.
        Keep = "keep",
        /// Refuse the row.
        Error = "error",
        /// Make it 0.
        Zero = "zero",
        /// Leave the feature out.
        Drop = "drop",
    }
}

choices! {
    /// The type of feature values, for choosing it at run time.
    pub enum ValueType {
        /// `f32`.
        F32 = "f32",
        /// `f64`.
        F64 = "f64",
    }
}

impl ValueType {
    /// The variant for the type `V`.
    pub const fn of<V: Float>() -> ValueType {
        if size_of::<V>() == 4 { ValueType::F32 } else { ValueType::F64 }
    }
}
