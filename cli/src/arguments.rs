//! The flags that commands share. Those of reading and writing are made from the library's options.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind::ArgumentConflict;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use featline::options::{Description, Takes};
use featline::{Input, Options, WriteOptions};

/// A command that reads data, with examples for its help.
pub fn reading_command(
    name: &'static str,
    about: &'static str,
    examples: &[&str],
    own: impl IntoIterator<Item = Arg>,
) -> Command {
    let dtype = Arg::new("dtype").long("dtype").value_name("TYPE").value_parser(["f32", "f64"]);
    let dtype = dtype.help(
        "The type that values are read as. By default it is f32 for `check`, as in a load, and \
         otherwise f64.",
    );
    untyped_reading_command(name, about, examples, own).arg(dtype.help_heading("Values"))
}

/// [`reading_command`] without `--dtype`, for a command whose result has no values.
pub fn untyped_reading_command(
    name: &'static str,
    about: &'static str,
    examples: &[&str],
    own: impl IntoIterator<Item = Arg>,
) -> Command {
    let examples: Vec<_> =
        examples.iter().map(|example| format!("  featline {name} {example}")).collect();
    Command::new(name)
        .about(about)
        .after_help(format!("Examples:\n{}", examples.join("\n")))
        .args(own)
        .args(Options::new().describe().into_iter().map(flag))
        .mut_arg("bits", |bits| bits.short('b'))
        .mut_arg("interactions", |terms| terms.short('q').visible_aliases(["quadratic", "cubic"]))
        .mut_arg("columns", |columns| columns.allow_hyphen_values(true))
        .mut_arg("missing_values", |values| values.allow_hyphen_values(true))
        .mut_arg("allow", |codes| codes.value_name("CODE"))
        .mut_arg("named_labels", |names| names.allow_hyphen_values(true))
}

pub fn inputs() -> Arg {
    let inputs =
        Arg::new("input").value_name("INPUT").help("Files, folders, or - for standard input");
    inputs.required(true).num_args(1..).value_parser(value_parser!(PathBuf))
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn flag(option: Description) -> Arg {
    let flag = Arg::new(option.name).long(option.name.replace('_', "-")).help_heading(option.topic);
    // Messages spell an option with underscores, as VW does too.
    let flag = flag.aliases(option.name.contains('_').then_some(option.name));
    let aliases = option.aliases.iter().map(|alias| PossibleValue::new(alias).hide(true));
    let flag = match option.takes {
        // A switch without a default is automatic, and so can be turned off too.
        Takes::Switch if option.values.is_empty() => flag
            .num_args(0..=1)
            .require_equals(true)
            .value_name("BOOL")
            .default_missing_value("true"),
        Takes::Switch => flag.num_args(0).default_missing_value("true"),
        Takes::Value(form) => flag.value_name(form),
        Takes::OneOf(names) => flag
            .value_name("NAME")
            .value_parser(PossibleValuesParser::new(
                names.iter().map(PossibleValue::new).chain(aliases),
            ))
            .value_delimiter(option.repeats.then_some(',')),
    };
    let help = match &option.values[..] {
        [default] if option.takes != Takes::Switch => {
            format!("{} [default: {default}]", option.help)
        }
        _ => option.help,
    };
    flag.action(if option.repeats { ArgAction::Append } else { ArgAction::Set }).help(help)
}

/// The name and value of each of `options` that was given.
fn given(
    matches: &ArgMatches,
    options: Vec<Description>,
) -> impl Iterator<Item = (&'static str, &String)> {
    options.into_iter().flat_map(|option| {
        matches.get_many(option.name).into_iter().flatten().map(move |value| (option.name, value))
    })
}

pub fn options(matches: &ArgMatches) -> featline::Result<Options> {
    given(matches, Options::new().describe())
        .try_fold(Options::new(), |options, (name, value)| options.set(name, value))
}

pub fn write_options(matches: &ArgMatches) -> featline::Result<WriteOptions> {
    given(matches, WriteOptions::new().describe())
        .try_fold(WriteOptions::new(), |options, (name, value)| options.set(name, value))
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn input_paths(matches: &ArgMatches) -> impl Iterator<Item = &PathBuf> {
    matches.try_get_many("input").ok().flatten().into_iter().flatten()
}

/// Two readers of standard input would each get a part of it.
pub fn refuse_second_dash(matches: ArgMatches) -> Result<ArgMatches, clap::Error> {
    let paths = matches.subcommand().into_iter().flat_map(|(_, own)| input_paths(own));
    if paths.filter(|path| is_dash(path)).count() > 1 {
        return Err(clap::Error::raw(ArgumentConflict, "only one input can be `-`\n"));
    }
    Ok(matches)
}

pub fn each_input(matches: &ArgMatches) -> impl Iterator<Item = Input<'static>> {
    input_paths(matches).map(|path| if is_dash(path) { Input::stdin() } else { path.into() })
}

pub fn input(matches: &ArgMatches) -> Input<'static> {
    Input::all(each_input(matches))
}

/// Whether `--dtype` is `f32`, if it was given.
pub fn is_f32(matches: &ArgMatches) -> Option<bool> {
    matches.get_one::<String>("dtype").map(|dtype| dtype == "f32")
}
