//! Generates valid labels of each built-in type, both as tokens and as parsed columns.

use arbitrary::{Result, Unstructured};

use super::{choose_rarely, generate_word};
use crate::label::Labels;
use crate::options::{Format, LabelKind};

/// Appends the labels of one example (a row, or a multiline event) to `labels`, and returns the
/// label tokens of each of its lines.
pub(super) fn generate_labels(
    u: &mut Unstructured,
    format: Format,
    kind: LabelKind,
    labels: &mut Labels,
) -> Result<Vec<Vec<String>>> {
    let mut builder = LabelBuilder { labels, lines: Vec::new() };
    match kind {
        LabelKind::CsLdf | LabelKind::CbAdf => builder.generate_action_event(u, kind)?,
        LabelKind::Ccb => builder.generate_ccb_event(u)?,
        LabelKind::Slates => builder.generate_slates_event(u)?,
        _ => {
            builder.start_line("");
            // Some VW rows stay unlabelled.
            if format != Format::Vw || !choose_rarely(u)? {
                builder.generate_row_label(u, kind, format == Format::Vw)?;
            }
        }
    }
    Ok(builder.lines)
}

/// The number has at most five digits, so it survives a round trip through `f32` in VW's cache.
fn generate_number(u: &mut Unstructured) -> Result<f64> {
    Ok(f64::from(u.arbitrary::<i16>()?) / 100.0)
}

fn generate_class(u: &mut Unstructured) -> Result<f64> {
    u.int_in_range(1..=20u8).map(f64::from)
}

/// Returns a number in (0, 1].
fn generate_fraction(u: &mut Unstructured) -> Result<f64> {
    Ok(f64::from(u.int_in_range(1..=8u8)?) / 8.0)
}

/// Returns `[action, probability]` for at most two of `action_count` actions.
fn generate_distribution(u: &mut Unstructured, action_count: u8) -> Result<Vec<[f64; 2]>> {
    let probability = generate_fraction(u)?;
    Ok(match action_count {
        1 => vec![[0.0, probability]],
        _ => vec![[1.0, probability], [0.0, 1.0 - probability]],
    })
}

/// The role of a line in a `ccb` or `slates` event. The discriminant is its `type` column.
#[derive(Clone, Copy)]
enum Role {
    Shared = 0,
    Action = 1,
    Slot = 2,
}

/// Builds the text of labels together with their expected columns.
struct LabelBuilder<'l> {
    labels: &'l mut Labels,
    /// The label tokens of each line.
    lines: Vec<Vec<String>>,
}

impl LabelBuilder<'_> {
    fn start_line(&mut self, keywords: &str) {
        self.labels.push_default();
        self.lines.push(keywords.split_whitespace().map(String::from).collect());
    }

    fn start_role_line(&mut self, keyword: &str, role: Role) {
        self.start_line(&format!("{keyword} {}", ["shared", "action", "slot"][role as usize]));
        self.set_column("type", f64::from(role as u8));
    }

    fn find_column(&self, name: &str) -> usize {
        let index = self.labels.columns().position(|column| column.name == name);
        index.unwrap_or_else(|| panic!("the label type has no column `{name}`"))
    }

    /// Sets the column `name`, and returns `number` as text.
    fn set_column(&mut self, name: &str, number: f64) -> String {
        self.labels.set(self.find_column(name), number);
        number.to_string()
    }

    /// Appends `item` to the list column `name`, and returns its non-null fields joined by colons.
    fn push_item(&mut self, name: &str, item: &[f64]) -> String {
        self.labels.push_item(self.find_column(name), item);
        let numbers = item.iter().filter(|number| !number.is_nan());
        numbers.map(f64::to_string).collect::<Vec<_>>().join(":")
    }

    fn emit_token(&mut self, token: impl Into<String>) {
        self.lines.last_mut().expect("`start_line` should be called first").push(token.into());
    }

    fn emit_number(&mut self, name: &str, number: f64) {
        let token = self.set_column(name, number);
        self.emit_token(token);
    }

    fn emit_item(&mut self, name: &str, item: &[f64]) {
        let token = self.push_item(name, item);
        self.emit_token(token);
    }

    /// Generates a label of a type that has no multiline events.
    fn generate_row_label(
        &mut self,
        u: &mut Unstructured,
        kind: LabelKind,
        is_vw: bool,
    ) -> Result<()> {
        let optional_count = u.int_in_range(0..=2)?;
        match kind {
            LabelKind::Simple | LabelKind::Multiclass => {
                match kind {
                    LabelKind::Simple => self.emit_number("value", generate_number(u)?),
                    _ => self.emit_number("class", generate_class(u)?),
                }
                if is_vw && optional_count > 0 {
                    self.emit_number("weight", 4.0 * generate_fraction(u)?);
                }
                if is_vw && optional_count > 1 && kind == LabelKind::Simple {
                    self.emit_number("initial", generate_number(u)?);
                }
            }
            LabelKind::Weighted => {
                let mut fields = vec![self.set_column("value", generate_number(u)?)];
                if optional_count > 0 {
                    fields.push(self.set_column("weight", 4.0 * generate_fraction(u)?));
                }
                self.emit_token(fields.join(":"));
            }
            LabelKind::Multilabel => {
                let classes = (0..=optional_count)
                    .map(|_| Ok(self.push_item("classes", &[generate_class(u)?])))
                    .collect::<Result<Vec<_>>>()?;
                self.emit_token(classes.join(","));
            }
            LabelKind::Word => {
                let word = generate_word(u)?;
                self.labels.set_text(0, word.as_bytes());
                self.emit_token(word);
            }
            LabelKind::Cs => {
                for _ in 0..=optional_count {
                    let cost = if choose_rarely(u)? { f64::NAN } else { generate_number(u)? };
                    self.emit_item("costs", &[generate_class(u)?, cost]);
                }
            }
            LabelKind::Cb | LabelKind::CbEval => {
                if kind == LabelKind::CbEval {
                    self.emit_number("action", generate_class(u)?);
                }
                for _ in 0..=optional_count / 2 {
                    let item = [generate_class(u)?, generate_number(u)?, generate_fraction(u)?];
                    self.emit_item("costs", &item);
                }
            }
            LabelKind::Continuous => {
                self.emit_token("ca");
                let item = [generate_number(u)?, generate_number(u)?, generate_fraction(u)?];
                self.emit_item("costs", &item);
                if optional_count > 0 {
                    self.emit_token("pdf");
                    self.emit_item("pdf", &[-1.0, 0.0, 0.5]);
                    self.emit_item("pdf", &[0.0, 2.0, 0.25]);
                }
                if optional_count > 1 {
                    self.emit_token("chosen_action");
                    self.emit_number("chosen_action", generate_number(u)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Generates a `cs_ldf` or `cb_adf` event: an optional shared line, then one line per action.
    fn generate_action_event(&mut self, u: &mut Unstructured, kind: LabelKind) -> Result<()> {
        if u.arbitrary()? {
            self.start_line("shared");
            self.set_column("shared", 1.0);
        }
        let action_count = u.int_in_range(1..=4)?;
        let chosen_action = u.int_in_range(0..=3)?;
        for action in 0..action_count {
            self.start_line("");
            if kind == LabelKind::CsLdf {
                self.emit_item("costs", &[generate_class(u)?, generate_number(u)?]);
            } else if action == chosen_action {
                self.emit_item("costs", &[0.0, generate_number(u)?, generate_fraction(u)?]);
            }
        }
        Ok(())
    }

    fn generate_ccb_event(&mut self, u: &mut Unstructured) -> Result<()> {
        let action_count = u.int_in_range(1..=3)?;
        self.start_role_line("ccb", Role::Shared);
        (0..action_count).for_each(|_| self.start_role_line("ccb", Role::Action));
        for _ in 0..u.int_in_range(1..=action_count)? {
            self.start_role_line("ccb", Role::Slot);
            if u.arbitrary()? {
                self.set_column("outcome", 1.0);
                let cost = self.set_column("outcome.cost", generate_number(u)?);
                let items = generate_distribution(u, action_count)?;
                let items: Vec<_> =
                    items.iter().map(|item| self.push_item("outcome.probs", item)).collect();
                // The first item is written as `action:cost:probability`.
                self.emit_token(items.join(",").replacen(':', &format!(":{cost}:"), 1));
            }
            if u.arbitrary()? {
                let included_actions: Vec<_> = (0..action_count)
                    .map(|action| self.push_item("include", &[action.into()]))
                    .collect();
                self.emit_token(included_actions.join(","));
            }
        }
        Ok(())
    }

    fn generate_slates_event(&mut self, u: &mut Unstructured) -> Result<()> {
        let slot_count = u.int_in_range(1..=2u8)?;
        let actions_per_slot = u.int_in_range(1..=2)?;
        let is_labelled = u.arbitrary()?;
        self.start_role_line("slates", Role::Shared);
        if is_labelled {
            self.set_column("labeled", 1.0);
            self.emit_number("cost", generate_number(u)?);
        }
        for action in 0..slot_count * actions_per_slot {
            self.start_role_line("slates", Role::Action);
            self.emit_number("slot_id", (action / actions_per_slot).into());
        }
        for _ in 0..slot_count {
            self.start_role_line("slates", Role::Slot);
            if is_labelled {
                self.set_column("labeled", 1.0);
                let items = generate_distribution(u, actions_per_slot)?;
                let items: Vec<_> =
                    items.iter().map(|item| self.push_item("probs", item)).collect();
                self.emit_token(items.join(","));
            }
        }
        Ok(())
    }
}
