//! Which label types each format has.

use std::sync::Arc;

use crate::config::FormatSpec;
use crate::error::{Error, Result, ensure};
use crate::label::bandit::Bandit;
use crate::label::cost_sensitive::CostSensitive;
use crate::label::multilabel::Multilabel;
use crate::label::words::ClassNames;
use crate::label::{self, LabelType};
use crate::options::{self, LabelKind};

/// The built-in label type of `kind` in `dialect`. `names` is the option `named_labels`.
pub(crate) fn create_label_type(
    kind: LabelKind,
    dialect: &FormatSpec,
    names: &[String],
) -> Result<Arc<dyn LabelType>> {
    find_label_type(kind, dialect.has_vw_labels, names)?.ok_or_else(|| {
        Error::bad_option(format!("the format `{}` has no `{kind}` labels", dialect.id))
    })
}

/// VW's label type of `kind`, if it has one.
pub(super) fn find_vw_label_type(kind: LabelKind, names: &[String]) -> Option<Arc<dyn LabelType>> {
    find_label_type(kind, true, names).ok()?
}

pub(super) fn requires_vw_labels(kind: LabelKind) -> bool {
    matches!(find_label_type(kind, false, &[]), Ok(None))
}

fn find_label_type(
    kind: LabelKind,
    is_vw: bool,
    names: &[String],
) -> Result<Option<Arc<dyn LabelType>>> {
    let names: Vec<String> = options::split_items(names).map(String::from).collect();
    let names = (!names.is_empty()).then(|| ClassNames::new(&names)).transpose()?;
    let takes_names = matches!(kind, LabelKind::Multiclass | LabelKind::Cs | LabelKind::CsLdf);
    ensure!(
        names.is_none() || takes_names,
        "`named_labels` needs `label` to be `multiclass`, `cs` or `cs_ldf`, but it is `{kind}`"
    );
    Ok(Some(match (kind, is_vw) {
        (LabelKind::Simple, true) => Arc::new(label::simple::Simple),
        (LabelKind::Simple, false) => Arc::new(label::real::Real),
        (LabelKind::Weighted, false) => Arc::new(label::real::Weighted),
        (LabelKind::Multiclass, _) => Arc::new(label::multiclass::Multiclass(names)),
        (LabelKind::Multilabel, true) => Arc::new(Multilabel::Integers),
        (LabelKind::Multilabel, false) => Arc::new(Multilabel::Reals),
        (LabelKind::Word, _) => Arc::new(label::word::Word),
        (LabelKind::Cs, true) => Arc::new(CostSensitive { multiline: false, names }),
        (LabelKind::CsLdf, true) => Arc::new(CostSensitive { multiline: true, names }),
        (LabelKind::Cb, true) => Arc::new(Bandit::Single),
        (LabelKind::CbAdf, true) => Arc::new(Bandit::Adf),
        (LabelKind::CbEval, true) => Arc::new(Bandit::Eval),
        (LabelKind::Ccb, true) => Arc::new(label::conditional::Conditional),
        (LabelKind::Slates, true) => Arc::new(label::slates::Slates),
        (LabelKind::Continuous, true) => Arc::new(label::continuous::Continuous),
        (LabelKind::None, _) => Arc::new(label::none::NoLabel),
        _ => return Ok(None),
    }))
}
