//! Turns the signals (`Signs`) of one entry into the log odds that it is right.
//!
//! Checked documents hold no mistakes of a model, so these weights cannot be fitted on them. They
//! come from a logistic regression on public receipts, bookings and requests in which about one
//! value in six was replaced by a plausible wrong one. `docs/evaluation.md` has the method.

/// The log odds of a value about which nothing is known.
const PRIOR: f64 = 1.5;

pub(super) enum Signs {
    /// A value that is in the text, of a field that the tagger knows.
    Copied {
        /// The tagger's chance that these very words are the field.
        chance: f64,
        /// Its highest chance that they are another field.
        rival: f64,
        /// Whether a checked document has the same value.
        is_known: bool,
        /// How many labels the tagger learnt this field from.
        labels: usize,
        /// In a list: the share of labels that are as many lines from their item's first field.
        offset_share: Option<f64>,
    },
    /// A value that is not in the text. `share_of_labels` is the share of the field's labels that
    /// are not in their texts either.
    NotInText { share_of_labels: f64 },
    /// A value that the field's classifier knows. `unseen` is the share of values that it does not.
    Class { chance: f64, entropy: f64, unseen: f64 },
    /// A value that the field's classifier does not know.
    NewClass { unseen: f64 },
    /// An empty field, with the tagger's chance that the text has nothing for it.
    Empty { chance: f64 },
    /// A list, with the number of its items that the tagger expects to be missing.
    WholeList { missing: f64 },
    /// A value in a field that is empty in every checked document.
    NeverFilled,
    /// An empty field that is empty in every checked document.
    AlwaysEmpty,
    /// A list whose items are not copied from the text.
    Unknown,
}

impl Signs {
    /// `documents` is the number of checked documents. With few of them, the signals count for
    /// less.
    pub fn log_odds(&self, documents: usize) -> f64 {
        let trust = |count: usize, half_at: f64| count as f64 / (count as f64 + half_at);
        let (ln, ln_not) = (|chance: f64| (chance + 1e-6).ln(), |chance: f64| (1.01 - chance).ln());
        match *self {
            Self::Copied { chance, rival, is_known, labels, offset_share } => {
                // The tagger knows a list's columns, but not which row a word belongs to.
                let chance = chance * offset_share.map_or(1.0, |share| (2.0 * share).min(1.0));
                let tagged = 2.0 + 0.95 * ln(chance) - 0.7 * ln_not(chance);
                2.0 + trust(labels.min(2 * documents), 5.0) * tagged
                    + 0.6 * ln_not(rival)
                    + 0.3 * f64::from(is_known)
            }
            Self::NotInText { share_of_labels } => 1.0 + share_of_labels.ln(),
            Self::Class { chance, entropy, unseen } => {
                1.1 + (1.0 - unseen) * (0.8 * ln(chance) - 1.4 * ln_not(chance) + 0.9 * entropy)
            }
            Self::NewClass { unseen } => PRIOR + (4.0 * unseen).ln().min(0.0),
            Self::Empty { chance } => {
                let tagged = 1.7 * (chance + 1e-3).ln() - 0.7 * (1.001 - chance).ln();
                2.4 + trust(documents, 20.0) * tagged
            }
            Self::WholeList { missing } => {
                PRIOR
                    - trust(documents, 3.0) * (PRIOR + 2.1 * (missing + 0.03).ln() + 0.7 * missing)
            }
            Self::NeverFilled => PRIOR * (1.0 - trust(documents, 10.0)),
            Self::AlwaysEmpty => 2.4 + (1.0 + documents as f64 / 10.0).ln(),
            Self::Unknown => PRIOR,
        }
    }
}
