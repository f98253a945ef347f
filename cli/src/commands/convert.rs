//! `featline convert`.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};
use featline::{ErrorKind, Options, Output, WriteOptions};

use crate::terminal::Terminal;
use crate::{Failure, SUCCESS, arguments, is_broken_pipe, signals};

pub fn command(name: &'static str) -> Command {
    let output = Arg::new("output")
        .short('o')
        .long("output")
        .value_name("OUT")
        .required(true)
        .value_parser(value_parser!(PathBuf));
    let output = output.help("The file to write, or - for standard output. Its suffixes give the format and the compression");
    let flags = [arguments::inputs(), output]
        .into_iter()
        .chain(WriteOptions::new().describe().into_iter().map(arguments::flag));
    let examples = [
        "train.vw -o train.parquet",
        "train.vw -o train.vw.cache",
        "train.vw --drop tags --output-base 1 -o train.svm.gz",
        "dirty.svm --on-error skip -o clean.svm",
    ];
    arguments::reading_command(name, "Write the data in another format", &examples, flags)
}

pub fn run(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let (input, writing) = (arguments::input(matches), arguments::write_options(matches)?);
    let path = matches.get_one::<PathBuf>("output").expect("it is required");
    let output =
        if arguments::is_dash(path) { Output::stdout(&mut *terminal) } else { path.into() };
    let has_other_outputs =
        matches.contains_id("holdout_output") || matches.contains_id("save_vocabulary");
    let writes_only_stdout = output.is_stdout() && !has_other_outputs;

    signals::install_handlers();
    let result = match arguments::is_f32(matches) {
        None => options.convert(input, output, &writing),
        Some(true) => options.convert_as::<f32>(input, output, &writing),
        Some(false) => options.convert_as::<f64>(input, output, &writing),
    };
    signals::raise_deferred_signal();

    match result {
        Ok(converted) => terminal.tell_tally(&converted.tally),
        // As in `| head`. With any other output, success would claim a file that was not written.
        Err(error)
            if writes_only_stdout
                && error.kind() == ErrorKind::Write
                && error.io_error().is_some_and(is_broken_pipe) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(SUCCESS)
}
