"""Parses a `vw_cases.Case` into a VW cache, with featline and with Vowpal Wabbit."""

import faulthandler
import io
import multiprocessing
import os
import re
import signal
from pathlib import Path
from typing import NamedTuple

import vowpalwabbit
from helpers import read_file, write_file
from vw_cases import VW_FLAGS

import featline

# With these codes allowed, featline must parse and round like VW.
ALLOWED_CODES = "label-as-tag,lone-word,feature-as-scale,feature-as-value,lost-precision"


def convert_with_featline(case):
    """Return the cache as bytes, or the `ParseError`."""
    named_options = {"label": "multiclass", "named_labels": ["cat", "dog"]}
    options = {
        **case.options,
        **(named_options if case.label == "named" else {"label": case.label}),
    }
    options["allow"] = ALLOWED_CODES
    cache = io.BytesIO()
    try:
        featline.convert(case.text, cache, format="vw", to="vw-cache", threads=1, **options)
    except featline.ParseError as error:
        return error
    return cache.getvalue()


CRASH_DIAGNOSTIC = "[critical] crashed"


class VwResult(NamedTuple):
    cache: bytes | None
    diagnostics: list[str]


class VwProcess:
    """Runs VW in a child process, which is restarted if invalid input terminates it."""

    def __init__(self):
        self.process = None

    def parse(self, case):
        write_file("in.vw", case.text)
        cache = Path("reference.cache")
        cache.unlink(missing_ok=True)
        flags = f"-d in.vw --cache_file {cache} --driver_output_off --sparse_weights --noconstant"
        flags += "".join(f" --{name} {value}" for name, value in case.options.items())
        flags += f" {VW_FLAGS[case.label]} {'' if case.label == 'cb_eval' else '-t'}"
        has_succeeded = self.run(flags.replace("--bits", "-b").split())
        log = read_file("log").decode(errors="replace")
        diagnostics = [line for line in log.split("\n") if re.match(r"\[(warn|error|crit)", line)]
        if not has_succeeded:
            has_logged_cause = any(
                re.match(r"\[(error] (vw ex|The feat)|crit)", message) for message in diagnostics
            )
            return VwResult(None, diagnostics + [CRASH_DIAGNOSTIC] * (not has_logged_cause))
        return VwResult(cache.read_bytes() if cache.exists() else None, diagnostics)

    def run(self, flags):
        if self.process is None:
            self.pipe, child_pipe = multiprocessing.Pipe()
            self.process = multiprocessing.get_context("fork").Process(
                target=serve_requests, args=[child_pipe]
            )
            self.process.start()
            child_pipe.close()
        self.pipe.send(flags)
        try:
            return self.pipe.recv()
        except EOFError:
            self.close()
            return False

    def close(self):
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.process = None


def serve_requests(pipe):
    faulthandler.disable()
    while True:
        signal.alarm(20)
        flags = pipe.recv()
        with open("log", "wb") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        try:
            vowpalwabbit.Workspace(arg_list=flags).finish()
        except (RuntimeError, UnicodeDecodeError) as error:
            # VW's parser thread is still running, so the process cannot be reused.
            os.write(2, f"[critical] {error}".encode())
            os._exit(1)
        pipe.send(True)
