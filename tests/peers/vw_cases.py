"""The generator of VW files for `test_differential_vw.py`.

For a new label type, add its learner to `VW_FLAGS` and a method `generate_LABEL` to
`LabelGenerator`.
"""

from typing import NamedTuple

from differential import mutate

EXTRA_TOKENS = b"""
    shared ***shared*** label:2 graph ccb slates ca pdf chosen_action action slot 'tag ' cat x: :
    x:1:2 x:a|b x::2 1:2 1:2:0.5 1:2:1.5 1::2 1:2:3:4 1,2 1,,2 , |n:2 |n: |:2 # 7
""".split()


class Case(NamedTuple):
    text: bytes
    label: str
    options: dict


class LabelGenerator:
    """`generate_LABEL` returns the label sections of one example. None is a blank line."""

    def __init__(self, rng):
        self.rng = rng

    def choose(self, alternatives):
        """Return one of the `;`-separated `alternatives`, which may be empty."""
        return self.rng.choice(alternatives.split(";"))

    def generate_list(self, generate_item, min_count=1):
        return [generate_item() for _ in range(self.rng.randint(min_count, 3))]

    def generate_cost(self):
        return self.choose("0;1;-1;2;0.5;-3;12;0.23")

    def generate_action(self):
        return self.choose("1;2;3")

    def generate_outcome(self):
        return f"{self.generate_action()}:{self.generate_cost()}:{self.choose('1;0.5;0.1')}"

    def generate_simple(self):
        first, second, initial = (self.generate_cost() for _ in range(3))
        return [self.choose(f";{first};{second};1 2;-1 0.5 {initial}")]

    def generate_multiclass(self):
        first, second, weighted = (self.generate_action() for _ in range(3))
        return [self.choose(f";{first};{second};{weighted} 2")]

    def generate_named(self):
        return [self.choose(";cat;dog;dog 2")]

    def generate_multilabel(self):
        return [",".join(self.generate_list(self.generate_action, min_count=0))]

    def generate_cs(self):
        def generate_class():
            return self.generate_action() + self.choose(f";:{self.generate_cost()};:1")

        return [" ".join(self.generate_list(generate_class, min_count=0))]

    def generate_cs_ldf(self):
        shared = ["shared"] * self.rng.randrange(2)
        actions = self.generate_list(lambda: f"{self.generate_action()}:{self.generate_cost()}")
        return [*shared, *actions, None]

    def generate_cb(self):
        first, second, third = (self.generate_outcome() for _ in range(3))
        return [self.choose(f";{first};{second};1 {third} 3")]

    def generate_cb_adf(self):
        actions = self.generate_list(str)
        actions[self.rng.randrange(len(actions))] = self.choose(
            f";{self.generate_outcome()};0:1:0.5"
        )
        return [*["shared"] * self.rng.randrange(2), *actions, None]

    def generate_cb_eval(self):
        return [f"{self.generate_action()} {self.generate_outcome()}"]

    def generate_ccb(self):
        slot = self.choose(
            f"; 0,1; 1:{self.generate_cost()}:0.5; 0:{self.generate_cost()}:0.5,1:0.5 0,1"
        )
        return ["ccb shared", "ccb action", "ccb action", f"ccb slot{slot}", None]

    def generate_slates(self):
        cost, slot = self.rng.choice(
            [("", ""), (self.generate_cost(), self.choose("0:1;1:0.5,0:0.5"))]
        )
        actions = ["slates action 0"] * 2
        return [f"slates shared {cost}", *actions, f"slates slot {slot}", None]

    def generate_continuous(self):
        pdf_suffix = self.choose(";; pdf 0:2:0.5; pdf 0:1:0.5 1:2:0.5 chosen_action 1")
        first, second = self.generate_outcome(), self.generate_outcome()
        return [self.choose(f";ca {first}{pdf_suffix};ca {second}{pdf_suffix}")]


VW_FLAGS = {
    "simple": "",
    "multiclass": "--oaa 3",
    "named": "--oaa 2 --named_labels cat,dog",
    "multilabel": "--multilabel_oaa 4",
    "cs": "--csoaa 3",
    "cs_ldf": "--csoaa_ldf m",
    "cb": "--cb 3",
    "cb_adf": "--cb_adf",
    "cb_eval": "--cb 3 --eval",
    "ccb": "--ccb_explore_adf",
    "slates": "--slates",
    "continuous": "--cats 4 --min_value 0 --max_value 8 --bandwidth 1",
}


def generate_case(rng, label):
    generator = LabelGenerator(rng)

    def generate_feature():
        name = generator.choose(";x;y;word;7;300000;-3;é;a=b;a_name_of_more_than_sixteen_bytes")
        return name + generator.choose(":2;:-1;:0.5;:0;:31;:1e2;:red" + ";" * 7 * bool(name))

    def generate_namespace():
        features = [generate_feature() for _ in range(rng.choice([0, 1, 1, 2, 2, 3, 3, 20]))]
        return " ".join(["|" + generator.choose(";;a;a;ab:2;b:0.5;user;5;é"), *features])

    def generate_line(section):
        prefix = f"{section} {generator.choose(';;;;tag;' + chr(39) + 'id7 ')}".lstrip()
        return prefix + " ".join(generate_namespace() for _ in range(rng.choice([1, 1, 2, 3])))

    generate_labels = getattr(generator, f"generate_{label}")
    sections = [section for _ in range(rng.randint(1, 2)) for section in generate_labels()]
    text = "".join(
        ("" if section is None else generate_line(section)) + "\n" for section in sections
    ).encode()
    options = rng.choice([{}, {}, {}, {"hash": "all"}, {"hash_seed": 5}])
    options["bits"] = rng.choice([18, 32])
    return Case(mutate(rng, text, EXTRA_TOKENS), label, options)
