"""A VW text for each label type. All numbers are ones that VW parses exactly.

Add an entry to `EXAMPLES` for a new label type; the cache, text and table tests iterate over it.
`flags` are featline's flags, and `vw_flags` select a VW learner for the label type.
"""

from typing import NamedTuple


class Example(NamedTuple):
    flags: str
    vw_flags: str
    text: str


FEATURES = [
    "|user age:31 new |url w:-1 x:0.5 |item 9 3 200:2",
    "| 7 5 :2 :0 :3 zero:0 |b:2 x y:-3 colour:red",
    "|empty |é ü |a x |b y |ab x |a x",
    "|",
]


def make_example(label, vw_flags, labels, flags=""):
    """Build a text from `labels`: label sections separated by `;`, where `-` is a blank line."""
    lines = [
        "" if section == "-" else f"{section} {FEATURES[index % len(FEATURES)]}".lstrip()
        for index, section in enumerate(labels.split(";"))
    ]
    return Example(f"--label {label} {flags}", vw_flags, "\n".join(lines) + "\n")


EXAMPLES = {
    "simple": make_example("simple", "", "-;1;-1 2 'tag;0.5 0 3;-;-;;'only;2 ''quoted;-"),
    "multiclass": make_example("multiclass", "--oaa 3", "1;3 2 'tag;-;;2 0.5"),
    "named": make_example(
        "multiclass", "--oaa 2 --named_labels cat,dog", "dog;cat 2;;dog", "--named-labels cat,dog"
    ),
    "multilabel": make_example("multilabel", "--multilabel_oaa 4", "0,2,3;1 'tag;;-;1,3"),
    "cs": make_example("cs", "--csoaa 3", "1:0.5 2:0 3:2;1 3 'tag;-;;2:-1"),
    "cs_ldf": make_example("cs_ldf", "--csoaa_ldf m", "shared;1:1 'tag;2:0;-;-;1:0.5;2:2;-;1;2"),
    "cb": make_example("cb", "--cb 3", "1:2:0.5;3:-1:1 'tag;-;;1 2:0:0.5 3"),
    "cb_adf": make_example("cb_adf", "--cb_adf", "shared;;0:1:0.5 'tag;-;0:-1:1;;;-;-;shared;;;-"),
    "cb_eval": make_example("cb_eval", "--cb 3 --eval", "2 1:1:0.5;1 3:0:1 'tag;-;3 2:2:0.5"),
    "ccb": make_example(
        "ccb",
        "--ccb_explore_adf",
        "ccb shared;ccb action;ccb action 'tag;ccb action;ccb slot 0:1:0.5,1:0.5 0,1;"
        "ccb slot 2:0:1;-;ccb shared;ccb action;ccb action;ccb slot 1;ccb slot",
    ),
    "slates": make_example(
        "slates",
        "--slates",
        "slates shared 2;slates action 0;slates action 0 'tag;slates action 1;"
        "slates slot 1:0.5,0:0.5;slates slot 0:1;-;slates shared;slates action 0;slates slot;-",
    ),
    "continuous": make_example(
        "continuous",
        "--cats 4 --min_value 0 --max_value 8 --bandwidth 1",
        "ca 1:2:0.5;ca 3:0:1 pdf 0:2:0.5 chosen_action 1 'tag;-;;ca 5:1:0.5",
    ),
    "none": Example("--label none", "--lda 2", "| 3:2 7 word\n'tag |a x y:3\n\n| 9 2\n"),
}
