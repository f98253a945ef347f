//! One input shape per VW label type, with ten features per line.

use std::fmt::{Result, Write};

use fastrand::Rng;

use super::vw::{generate_word, write_namespace};
use super::{Mode, Shape};

pub const SHAPES: &[Shape] = &[
    ("`multiclass` labels", Mode::Vw("multiclass", "--oaa 3"), |rng, _, output| {
        write_line(rng.u8(1..=3).to_string(), rng, output)
    }),
    ("`multilabel` labels", Mode::Vw("multilabel", "--multilabel_oaa 4"), |rng, _, output| {
        write_line(format!("{},{}", rng.u8(..2), rng.u8(2..4)), rng, output)
    }),
    ("`cs` labels", Mode::Vw("cs", "--csoaa 3"), |rng, _, output| {
        write_line(
            format!(
                "1:{} 2:{} 3:{}",
                generate_fraction(rng),
                generate_fraction(rng),
                generate_fraction(rng)
            ),
            rng,
            output,
        )
    }),
    ("`cb` labels", Mode::Vw("cb", "--cb 2"), |rng, _, output| {
        write_line(generate_cb_cost(rng), rng, output)
    }),
    ("`cb_eval` labels", Mode::Vw("cb_eval", "--cb 2 --eval"), |rng, _, output| {
        write_line(format!("{} {}", rng.u8(1..=2), generate_cb_cost(rng)), rng, output)
    }),
    ("`continuous` labels", Mode::Vw("continuous", CATS_FLAGS), |rng, _, output| {
        write_line(
            format!(
                "ca {}:{}:{}",
                generate_fraction(rng),
                generate_fraction(rng),
                generate_fraction(rng)
            ),
            rng,
            output,
        )
    }),
    ("`cs_ldf` labels", Mode::Vw("cs_ldf", "--csoaa_ldf m"), |rng, _, output| {
        write_event(
            (1..=4).map(|class| format!("{class}:{}", generate_fraction(rng))).collect(),
            rng,
            output,
        )
    }),
    ("`cb_adf` labels", Mode::Vw("cb_adf", "--cb_adf"), |rng, _, output| {
        write_event(vec!["shared".into(), "".into(), generate_cb_cost(rng), "".into()], rng, output)
    }),
    ("`ccb` labels", Mode::Vw("ccb", "--ccb_explore_adf"), |rng, _, output| {
        let slot =
            format!("slot {}:{}:{}", rng.u8(..2), generate_fraction(rng), generate_fraction(rng));
        let roles = ["shared", "action", "action", &slot];
        write_event(roles.map(|role| format!("ccb {role}")).into(), rng, output)
    }),
    ("`slates` labels", Mode::Vw("slates", "--slates"), |rng, _, output| {
        let shared = format!("shared {}", generate_fraction(rng));
        let slot = format!("slot {}:{}", rng.u8(..2), generate_fraction(rng));
        let roles = [&shared, "action 0", "action 0", &slot];
        write_event(roles.map(|role| format!("slates {role}")).into(), rng, output)
    }),
];

const CATS_FLAGS: &str = "--cats 2 --bandwidth 0.1 --min_value 0 --max_value 1";

fn generate_fraction(rng: &mut Rng) -> String {
    format!("{:.3}", 0.05 + 0.9 * rng.f64())
}

fn generate_cb_cost(rng: &mut Rng) -> String {
    format!("{}:{}:{}", rng.u8(1..=2), rng.u8(..2), generate_fraction(rng))
}

fn write_line(label: String, rng: &mut Rng, output: &mut String) -> Result {
    output.push_str(&label);
    write_namespace(rng, output, "|f", 10, |rng| generate_word(rng, 3..10))
}

fn write_event(labels: Vec<String>, rng: &mut Rng, output: &mut String) -> Result {
    labels
        .into_iter()
        .try_for_each(|label| write_line(label, rng, output).and_then(|()| writeln!(output)))
}
