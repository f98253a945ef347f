//! The one registration of every format.
//!
//! `options` expands this list into the public `Format` enum, and `format` into the dispatch to each
//! format's code.

/// Invokes `$callback!` with `[$arguments]` and one row per format: its documentation, its variant,
/// its names, and the type in `crate::format` that implements it.
macro_rules! list_formats {
    ($($callback:ident)::+! { $($arguments:tt)* }) => {
        $($callback)::+! {
            [$($arguments)*]
            /// SVMlight and LIBSVM: `1 qid:3 4:0.5 9:1 # comment`.
            Svmlight = "svmlight" | "libsvm" => svmlight::Svmlight,
            /// Vowpal Wabbit: `1 'tag |user age:31 admin`.
            Vw = "vw" => vw::Vw,
            /// libffm: `1 0:4:0.5 1:9:1`.
            Libffm = "libffm" => libffm::Libffm,
            /// Paddle MultiSlot, with a count before each slot's values: `1 0 2 17 4`.
            Multislot = "multislot" => slots::Multislot,
            /// `slot:value` tokens: `click:1 dense:0.5 7:9921`.
            Slots = "slots" => slots::Slots,
            /// `hash:slot` tokens: `9921:7 40511:8`.
            HashSlots = "hash-slots" => slots::HashSlots,
            /// Vowpal Wabbit's binary cache.
            VwCache = "vw-cache" => cache::VwCache,
            /// Parquet, with featline's schema.
            Parquet = "parquet" => table::Parquet,
            /// An Arrow IPC file, with featline's schema.
            Arrow = "arrow" => table::Arrow,
            /// SciPy's `.npz`. Output only.
            Npz = "npz" => npz::Npz,
            /// JSON Lines. Output only.
            Jsonl = "jsonl" => jsonl::Jsonl,
        }
    };
}
pub(crate) use list_formats;
