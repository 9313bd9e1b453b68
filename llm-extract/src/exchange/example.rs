//! A worked example: a document, and its answer in the form that is asked for.

use serde::Serialize;

use crate::failure::Failure;
use crate::grounding::{Evidence, Sought, SoughtKind, Source};
use crate::json::{Tree, is_number};
use crate::output::{LlmOutput, Output};
use crate::parser::Parser;
use crate::protocol::Finish;
use crate::report::{FailureKind, Path};
use crate::schema::{Described, Form, described};

/// An example with its type erased, since one extractor holds examples of many types.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub document: String,
    /// The answer, or its serialization error. Setters cannot fail, so the error is reported at the
    /// first request.
    answer: Result<Tree, String>,
    /// The id of the example's type, and that of a list of this type.
    of: u64,
    list_of: Option<u64>,
    /// The strings and numbers that the answer takes from the document.
    pub copied: Vec<String>,
    /// Whether it is sent with every document. Only such examples can be cached, so they come
    /// first.
    pub is_fixed: bool,
}

impl Example {
    /// Makes an example for the type `T`. `answer` must serialize to the same JSON as a `T`.
    pub fn new<T: LlmOutput>(document: String, answer: &(impl Serialize + ?Sized)) -> Self {
        let json = serde_json::to_string(answer).map_err(|error| error.to_string());
        let answer = json.and_then(|json| Tree::parse(&json).ok_or("it is too large".to_owned()));
        let sought = |value: &str| {
            let kind = if is_number(value) { SoughtKind::Number } else { SoughtKind::TextOrDate };
            Sought { path: Path::default(), value: value.to_owned(), kind }
        };
        let values: Vec<_> = answer.iter().flat_map(Tree::scalars).map(sought).collect();
        let evidence = Source::new(document.as_str().into()).locate(&values);
        let copied =
            values.into_iter().zip(evidence).filter(|(_, found)| *found != Evidence::Absent);
        let copied = copied.map(|(sought, _)| sought.value).collect();
        Self {
            document,
            answer,
            of: described::<T>().id,
            list_of: Some(described::<Vec<T>>().id),
            copied,
            is_fixed: true,
        }
    }

    /// A checked document that was chosen for the document at hand.
    #[cfg(feature = "runtime")]
    pub fn chosen(document: String, answer: Tree, copied: Vec<String>, of: &Described) -> Self {
        Self { document, answer: Ok(answer), of: of.id, list_of: None, copied, is_fixed: false }
    }

    #[cfg(feature = "runtime")]
    pub fn answer(&self) -> Option<String> {
        self.answer.as_ref().ok().map(Tree::to_string)
    }

    /// Whether the example has the `wanted` type, or the type of its items if that is a list.
    pub fn is_of(&self, wanted: &Described) -> bool {
        self.of == wanted.id || self.list_of == Some(wanted.id)
    }

    /// The answer as the model should write it, or why it is no valid answer.
    pub fn written<T: LlmOutput>(
        &self,
        output: &dyn Output<T>,
        form: Form,
    ) -> Result<String, String> {
        let (described, answer) = (output.expected().described(), self.answer.clone()?);
        let answer =
            if Some(described.id) == self.list_of { Tree::List(vec![answer]) } else { answer };
        let is_bare = form == Form::Free && described.graph.is_bare();
        let text = match described.written(form, answer, &self.document) {
            Tree::Bool(answer) if is_bare => if answer { "yes" } else { "no" }.to_owned(),
            Tree::Text(label) if is_bare => label,
            tree => format!("{tree:#}"),
        };
        // Business rules are ignored here, since an example may show facts that they would reject.
        let reading = Parser::new().form(form).reading(output, &text, Finish::Stop);
        reading.map(|_| text).map_err(|failure| format!("{failure:#}"))
    }
}

pub(super) fn invalid(number: usize, error: &str) -> Failure {
    Failure::new(
        FailureKind::InvalidRequest,
        format!("example {number} is not a valid answer: {error}"),
    )
}
