//! Every kind of error and warning, with its stable code, its summary and its possible fixes.

/// How serious an [`ErrorKind`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// It ends a read, whatever `on_error` says.
    Fatal,
    /// It invalidates one example, which `on_error` can skip or repair.
    Error,
    /// The line is valid but probably a mistake. Only `check` reports it.
    Warning,
}

/// Option values that may resolve an error.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fix {
    /// Space-separated `name=value` pairs or switch names. An upper-case value is a placeholder
    /// that is filled in from the input.
    pub settings: &'static str,
    /// When the fix is appropriate, as the end of a sentence.
    pub condition: &'static str,
}

/// Declares each kind as `Variant "code" "summary" "advice" ["settings" "condition", ...];`. The
/// advice names no option, because it is shown whether or not one would help.
macro_rules! kinds {
    ($($severity:ident { $(
        $kind:ident $code:literal $summary:literal $advice:literal
        $([$($settings:literal $condition:literal),+])?;
    )+ })+) => {
        /// The kind of an [`Error`](super::Error). It prints as a short summary.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[doc = concat!("`", $code, "`: ", $summary, ".")] $kind,)+)+
        }

        impl std::fmt::Display for ErrorKind {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $($(Self::$kind => $summary,)+)+ })
            }
        }

        impl std::error::Error for ErrorKind {}

        impl ErrorKind {
            /// Every kind.
            pub const ALL: &[ErrorKind] = &[$($(Self::$kind,)+)+];

            /// A name for programs to match on, which stays the same between releases.
            pub fn code(self) -> &'static str {
                match self { $($(Self::$kind => $code,)+)+ }
            }

            /// The likely cause, and every option that can resolve an error of this kind.
            /// [`Error::hint`](super::Error::hint) lists only those that resolve one given error.
            pub fn hint(self) -> &'static str {
                match self { $($(
                    Self::$kind => concat!($advice $($(, "; set `", $settings, "` ", $condition)+)?),
                )+)+ }
            }

            /// How serious it is.
            pub fn severity(self) -> Severity {
                match self { $($(Self::$kind)|+ => Severity::$severity,)+ }
            }

            pub(crate) fn advice(self) -> &'static str {
                match self { $($(Self::$kind => $advice,)+)+ }
            }

            pub(crate) fn fixes(self) -> &'static [Fix] {
                match self { $($(
                    Self::$kind => &[$($(Fix { settings: $settings, condition: $condition }),+)?],
                )+)+ }
            }
        }
    };
}

impl ErrorKind {
    /// Whether the option `allow` accepts this kind's code: it is a warning or an ambiguity.
    pub fn is_allowable(self) -> bool {
        self.severity() == Severity::Warning
            || self.fixes().iter().any(|fix| fix.settings.starts_with("allow="))
    }
}

kinds! {
    Fatal {
        BadOption "bad-option" "an option is not valid"
            "`featline stats --help` lists the options and the values that they take";
        Open "open" "the input cannot be opened"
            "check that the path names a readable file, or a directory with data files";
        Read "read" "the input cannot be read to its end"
            "the file is corrupt or truncated, or it changed while it was being read";
        NotRepeatable "not-repeatable" "the input cannot be read a second time"
            "a pipe or a stream can be read only once; save it to a file first";
        NotBuilt "not-built" "this build of featline cannot handle the file"
            "build featline with the Cargo feature that the message names";
        MixedFormats "mixed-formats" "the file is not of the same kind as the data set"
            "files that are read together share one format, label type and set of options; read this one separately";
        AmbiguousLabel "ambiguous-label" "the label type cannot be detected"
            "without a blank line or a `shared` line, the input has two valid readings"
            ["label=cb" "if each line is an example", "label=cb_adf" "if the lines are the actions of one event"];
        TreeKernel "tree-kernel" "the line is in the tree-kernel format of SVM-light-TK or KeLP"
            "featline does not read this format; keep only the label and the pairs of one vector"
            ["format=vw" "if the bars open VW namespaces"];
        Cancelled "cancelled" "the work was cancelled"
            "the progress callback asked to stop";
        OutOfMemory "out-of-memory" "the data does not fit in memory"
            "read it in batches, or raise the process's memory limit";
        LineTooLong "line-too-long" "the line is longer than the limit"
            "check that the file has newlines"
            ["max_line_bytes=1073741824" "(the maximum) if the line is really this long"];
        UnitTooLong "unit-too-long" "the event or query is longer than the limit"
            "check that blank lines separate the events"
            ["max_unit_bytes=1073741824" "(the maximum) if it is really this long"];
        TooManyRows "too-many-rows" "the event has more rows than the limit"
            "check that blank lines separate the events"
            ["max_event_rows=1073741824" "(the maximum) if it really has this many"];
        TooManyFeatures "too-many-features" "the row or event expands to more features than the limit"
            "use fewer interactions or n-grams"
            ["max_row_features=1073741824" "(the maximum) if there is enough memory"];
        WindowTooLarge "window-too-large" "the compression window is larger than the limit"
            "decompression needs as much memory as the zstd window or the xz dictionary"
            ["max_window_bytes=4294967296" "(the maximum) if there is enough memory"];
        TooManyErrors "too-many-errors" "too many rows are bad"
            "so many errors suggest a wrong format or option; run `featline check`"
            ["max_errors=inf" "to accept any number"];
        SeveralLines "several-lines" "the text holds more than one line"
            "`parse` takes one line and `parse_event` one event; split the text with `text::lines`";
        IncompleteEvent "incomplete-event" "the line's interactions depend on the other lines of its event"
            "pass all lines of the event to `parse_event`, which returns the rows that a load does";
        IndexBelowBase "index-below-base" "the index is 0, but `index_base` is 1"
            "the file counts from 0"
            ["index_base=0" "to read it as written"];
        IndexBeyondWidth "index-beyond-width" "the index lies beyond the matrix's last column"
            "the width is too small for this row"
            ["n_features=WIDTH" "or more to widen the matrix", "index_base=1" "if the file counts from 1"];
        SlotTooWide "slot-too-wide" "the slot has more values than the schema gives it columns"
            "a float slot declares its width, as in `dense:f32:13`"
            ["schema=SCHEMA" "to fit this line"];
        NoMatch "no-match" "the option matches nothing in the input"
            "check its spelling; `featline stats` lists the namespaces and the range of indices"
            ["allow=no-match" "if this input is expected to have no match"];
        AmbiguousNamespace "ambiguous-namespace" "an option that takes first letters has the full name of a namespace"
            "each letter of the value selects every namespace that starts with that letter"
            ["allow=ambiguous-namespace" "if the letters are intended"];
        BadSideFile "bad-side-file" "a side file does not fit its data"
            "`.query` holds group sizes that sum to the row count; `.weight` and `.init` hold one number per row"
            ["side_files=false" "to ignore side files"];
        BrokenGroups "broken-groups" "the rows do not form groups"
            "every row needs a `qid`, and the rows of a query must be adjacent"
            ["renumber_qids" "if each run of equal qids is a separate query, as in concatenated folds"];
        SharedQid "shared-qid" "an earlier file has the same qid, and one output would merge the two queries"
            "a qid identifies a query only within its file"
            ["renumber_qids" "if they are separate queries", "allow=shared-qid" "if they are the same query"];
        BadVocabulary "bad-vocabulary" "the file is not a whole featline vocabulary"
            "save the vocabulary again, or read it with the release of featline that wrote it";
        BadCache "bad-cache" "the cache is cut short or damaged"
            "a cache does not record its label type, so check the one in use; otherwise build the cache again";
        CacheVersion "cache-version" "the cache has the layout of a Vowpal Wabbit release before 9.0"
            "build the cache again from its text, with featline or with VW 9";
        BadTable "bad-table" "the table is not in featline's layout"
            "featline reads the Parquet and Arrow files that it wrote, and writes arrays of matching lengths";
        Write "write" "the output cannot be written"
            "check that its directory exists and is writable, and that the disk has free space";
        OutputExists "output-exists" "the output exists already"
            "choose another path"
            ["force" "to replace the file"];
        CannotHold "cannot-hold" "the target format cannot hold this"
            "convert to Parquet, which holds everything";
        UnsafeText "unsafe-text" "the text would change the meaning of its line"
            "it contains a delimiter of the target format, or is a command to VW"
            ["escape" "to write such bytes as `%XX`"];
        NotUtf8 "not-utf8" "the text is not UTF-8"
            "Arrow strings must be UTF-8"
            ["binary_text" "to store texts as bytes"];
    }
    Error {
        NotText "not-text" "the line holds binary data"
            "the file is corrupt, is UTF-16 without a byte order mark, or has an unsupported compression";
        ForeignFormat "foreign-format" "the file is in a format that featline does not read"
            "convert it to SVMlight, VW, libffm or MultiSlot text first";
        LooksLikeCsv "looks-like-csv" "the line looks like CSV or TSV"
            "a row is a label and then space-separated features, as in `1 3:0.5 7:1`; convert the file first"
            ["bare_indices" "if each number is an index with the value 1"];
        LooksLikeHeading "looks-like-heading" "the line looks like a heading"
            "remove titles and column names; in SVMlight you may put `#` before them instead";
        LooksLikeVw "looks-like-vw" "the line has a `|`, and looks like Vowpal Wabbit's"
            "all lines of a data set have one format"
            ["format=vw" "if that is Vowpal Wabbit's"];
        BadLabel "bad-label" "the label is not a number"
            "a row starts with a number such as `1` or `-0.5`"
            ["label=word" "if labels are words", "named_labels=VALUE" "and list the other classes, to number them",
             "missing_values=VALUE" "if it marks a missing label"];
        BadValue "bad-value" "the value is not a number"
            "write a value like `2`, `-0.5` or `1e-3`, followed by a space"
            ["missing_values=VALUE" "if it marks a missing value"];
        DecimalComma "decimal-comma" "the number has a comma in it"
            "if that is a decimal comma, write a dot; features are separated by spaces, not commas";
        TooLarge "too-large" "the number is too large for its type"
            "f32 ends near 3.4e38, and f64 near 1.8e308"
            ["dtype=f64" "to keep the value", "overflow=clamp" "to store the type's largest value"];
        NotFinite "not-finite" "the value is NaN or infinite"
            "Vowpal Wabbit itself rejects NaN"
            ["non_finite=keep" "to store it", "non_finite=zero" "to store 0", "non_finite=drop" "to omit the feature"];
        AmbiguousComment "ambiguous-comment" "the `#` may be part of a value, not the start of a comment"
            "spreadsheets write errors such as `#N/A`, and old C runtimes write `1.#INF`; correct the value"
            ["missing_values=VALUE" "if it marks a missing label", "allow=ambiguous-comment" "if it starts a comment"];

        MissingLabel "missing-label" "the row starts with a pair, not a label"
            "the first word has several readings"
            ["label=none" "if rows have no label", "label=weighted" "if it is `label:weight`",
             "label=multilabel" "if the set of labels is empty", "format=slots" "if tokens are `slot:value`"];
        Multilabel "multilabel" "the label has a comma in it"
            "if it is a decimal comma, write a dot"
            ["label=multilabel" "if it is a list of labels"];
        BadPair "bad-pair" "expected `index:value`"
            "the line may be truncated"
            ["bare_indices" "if an index alone has the value 1", "format=multislot" "if the line has counted slots"];
        BadIndex "bad-index" "the index is not a whole number from 0 to 2^64 - 1"
            "features are numbered by default"
            ["bits=18" "or another bit count to hash names", "build_vocabulary" "to give each name a column"];
        ReservedName "reserved-name" "the row has named features, so this token may be one"
            "SVMlight reads `cost:` as the row's weight and `sid:` as its slack group; rename the feature"
            ["allow=reserved-name" "for SVMlight's reading"];
        LooksLikeLibffm "looks-like-libffm" "the token has three parts, like libffm's `field:index:value`"
            "a space may be missing"
            ["format=libffm" "if all tokens have three parts"];
        BadTriple "bad-triple" "expected `field:index:value`"
            "every token after a libffm label has three parts, and its field is an integer below 2^32";
        BadId "bad-id" "the id is not a whole number from 0 to 2^64 - 1"
            "write a query as `qid:7`"
            ["signed_qids" "if qids may be negative", "named_queries" "if queries have names"];
        RepeatedField "repeated-field" "the row gives this field twice"
            "a row has at most one label, weight, `qid` and `sid`; a newline may be missing";
        RepeatedIndex "repeated-index" "the row has this index twice"
            "a matrix has one value per row and column"
            ["duplicates=sum" "to add the values", "duplicates=last" "to keep the last", "duplicates=keep" "to keep both"];
        Unsorted "unsorted" "the index is lower than the one before it"
            "the indices of a row must ascend"
            ["require_sorted=false" "to have each row sorted"];
        HeaderMismatch "header-mismatch" "the data does not match its header"
            "the header declares the numbers of rows, features and labels; the file may be truncated";
        BadSlot "bad-slot" "the slot is not as the schema says"
            "a count is 1 or more, an id is an integer and a label has one value"
            ["schema=SCHEMA" "to fit this line"];
        MissingSlot "missing-slot" "the line ends before its last slot"
            "the line is truncated, or the schema lists more slots than the file has";
        UnknownSlot "unknown-slot" "the schema has no such slot"
            "an inferred schema has only the slots of the first lines"
            ["schema=SCHEMA" "to fit this line"];

        MissingBar "missing-bar" "the line has no `|`, and looks like SVMlight"
            "Vowpal Wabbit's features come after a `|`"
            ["format=svmlight" "if the data is SVMlight"];
        TabInLabel "tab-in-label" "there is a tab before the first `|`"
            "Vowpal Wabbit drops all that precedes the tab, and so would lose the label; use a space";
        LabelAsTag "label-as-tag" "Vowpal Wabbit reads this as a tag, but it looks like part of the label"
            "put a space between a label and the `|`, or a `'` before a tag"
            ["allow=label-as-tag" "to read it as a tag"];
        LoneWord "lone-word" "the line has no `|`, so Vowpal Wabbit reads its last word as a tag"
            "put a `|` before features or a `'` before a tag, or remove the line if it is a title"
            ["allow=lone-word" "to read it as a tag"];
        FeatureAsScale "feature-as-scale" "Vowpal Wabbit reads this as a namespace and its scale, which leaves no feature"
            "if it is a feature, put a space after the `|`"
            ["allow=feature-as-scale" "to read it as a scale"];
        FeatureAsValue "feature-as-value" "Vowpal Wabbit reads the next feature or namespace as part of this value"
            "write the missing value, or put a space before the `|`"
            ["allow=feature-as-value" "to read it as one value"];
        BadWeight "bad-weight" "the weight is not a number of 0 or more"
            "in VW the word after a label is its weight; a tag starts with `'` or touches the `|`";
        ExtraLabelWord "extra-label-word" "the label has too many words"
            "check the label type; a tag starts with `'` or touches the `|`";
        BadLabelShape "bad-label-shape" "the label does not have the shape of its type"
            "check the label type, and the number of parts between the label's colons and commas"
            ["label=LABEL" "if that is the type of all labels"];
        BadClass "bad-class" "the class or action is not a whole number from 0 to 2^32 - 1"
            "write classes as plain digits"
            ["named_labels=VALUE" "and list the other classes, if classes have names"];
        UnknownClass "unknown-class" "the class is not one of `named_labels`"
            "check its spelling"
            ["named_labels=VALUE" "in addition, if it is a further class"];
        BadProbability "bad-probability" "the probability is out of range"
            "a probability lies between 0 and 1, and those of a distribution sum to 1"
            ["on_error=repair" "to clamp it"];
        BadScale "bad-scale" "the namespace's scale is not a number"
            "write `|name:2` to scale a namespace, or `| :2` for a feature without a name";
        AmbiguousValue "ambiguous-value" "the value starts like a number but is not one"
            "a colon starts a value, and Vowpal Wabbit would misread this one; write a category as `name=value`, without a colon"
            ["missing_values=VALUE non_finite=drop" "if it marks a missing value"];
        EventOrder "event-order" "the line is out of place in its event"
            "an event is a shared line, then actions, then slots; a blank line may be missing before this one";
        NoAction "no-action" "the event has no action"
            "an event needs a line for each action; the file may be truncated, or have an extra blank line";
        SeveralCosts "several-costs" "the event has more than one cost"
            "only the chosen action has a cost; a blank line may be missing"
            ["label=cb" "if each line is an example", "label=cs_ldf" "if every action has a cost"];
        MissingCost "missing-cost" "the line has no cost, where its event needs one"
            "write the label as `action:cost`"
            ["label=simple" "if each line is an example with a number", "label=multiclass" "if it has a class"];
        NoSuchAction "no-such-action" "the label names an action or slot that its event does not have"
            "the actions and slots of an event count from 0; a line may be missing";
    }
    Warning {
        EmptyFile "empty-file" "the file has no rows"
            "the program that wrote it may have failed";
        NoFinalNewline "no-final-newline" "the last line has no end"
            "if the file was truncated, its last token may be too";
        LostPrecision "lost-precision" "f32 cannot hold this whole number exactly"
            "f32 holds integers up to 2^24"
            ["dtype=f64" "to keep the value"];
        OddValue "odd-value" "the value is NaN or infinite, and is kept"
            "most learners fail on it"
            ["non_finite=zero" "to store 0", "non_finite=drop" "to omit the feature"];
        LargeIndex "large-index" "the index is too large for a SciPy or NumPy matrix"
            "those have fewer than 2^63 columns"
            ["bits=18" "or another bit count to hash the indices", "build_vocabulary" "to number them"];
        RepeatedQid "repeated-qid" "this qid also occurs earlier, in rows that are not adjacent"
            "learners need the rows of a query to be adjacent, and merge or reject equal qids"
            ["renumber_qids" "if each run of equal qids is a separate query"];
        SaveCommand "save-command" "Vowpal Wabbit takes a tag that starts with `save` as a command"
            "it would write its model to a file, and not learn from the line; rename the tag";
        ReopenedNamespace "reopened-namespace" "the default namespace is opened twice"
            "remove the space between `|` and the namespace name: `|user`, not `| user`";
        ScaledNamespace "scaled-namespace" "this is read as a namespace and its scale, but looks like a feature"
            "it multiplies the values that follow; if it is a feature, put a space after the `|`";
        EmptyValue "empty-value" "nothing follows the colon"
            "Vowpal Wabbit takes the next word as the value; write the value, or remove the colon";
        SwallowedText "swallowed-text" "the value holds a `:`"
            "a value that is a word extends to the next space; add a space, or write `name=value`";
        WordAsValue "word-as-value" "the value is hashed as a category, but the feature looks numeric"
            "write a number, or omit the feature"
            ["missing_values=VALUE non_finite=drop" "if it marks a missing value"];
        TimeAsValue "time-as-value" "the minutes of this time are read as the feature's value"
            "a colon starts a value; write the time without one";
        NumberAsName "number-as-name" "the name looks like a number or a list, but is hashed as a word"
            "write `name:0.3`, or `:0.3 :-0.2` for values without names";
        DoubtfulLabel "doubtful-label" "Vowpal Wabbit may not read this label as it was meant"
            "it drops empty parts, hashes words, takes class -1 as none, and ignores a bandit cost that has no probability";
        SpacesLine "spaces-line" "the line holds only white space"
            "featline takes it as blank, but Vowpal Wabbit as an example, which would merge events";
        ForeignText "foreign-text" "Vowpal Wabbit cannot read this file's line ends or encoding"
            "save the file as UTF-8 with LF or CRLF newlines";
    }
}
