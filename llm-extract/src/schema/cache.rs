//! Builds an output type's schemas and prompt text on first use, and keeps them.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use super::graph::plain_name;
use super::{Form, Schema, SchemaError, TypeGraph, build, emit, limits, lower, notation};
use crate::dialect::Dialect;
use crate::json::Tree;
use crate::shape::{
    Body, Describe, Details, INVALID_REGEX, Marks, Named, Rule, Shape, UNSET_REGEX, Zero, shape_of,
};

/// An output type's type graph, with the facts about it that the parser and the prompt need.
pub(crate) struct Described {
    /// Unique within this process.
    pub id: u64,
    pub graph: TypeGraph,
    /// Whether any derived type in it has a rule, a doubt or a grounded field.
    pub has_checks: bool,
    /// The wire name and the marks of each grounded field. A field of a tuple struct has no name.
    grounded: Vec<(String, Marks)>,
    pub has_grounded: bool,
    pub has_quotes: bool,
    /// The JSON Schema that it was loaded from, which may have rules that `graph` cannot express.
    pub(super) written: Option<Tree>,
    /// What was ignored in that schema.
    pub remarks: Vec<String>,
    /// The strings and numbers in its examples, which a model may copy when it finds no answer.
    pub example_values: HashSet<String>,
    /// Whether a business rule is on a type that `try_from` or `with` consumes, so that the rule
    /// cannot run on the finished value.
    pub has_converted_rules: bool,
    /// `None` unless the type is a Rust type.
    shape: Option<&'static Shape>,
    /// Why one of its `regex` rules cannot run.
    regex_error: Option<&'static str>,
    example_error: OnceLock<Option<String>>,
    forms: Mutex<Vec<(Form, Arc<Lowered>)>>,
}

/// A type graph that has been fitted to one [`Form`], with its prompt and schema.
pub(crate) struct Lowered {
    pub graph: TypeGraph,
    prompt: OnceLock<Arc<str>>,
    schema: OnceLock<Result<Schema, SchemaError>>,
}

pub(crate) fn described<T: Describe>() -> &'static Described {
    lookup(TypeId::of::<T>(), shape_of::<T, Zero>())
}

fn lookup(id: TypeId, shape: &'static Shape) -> &'static Described {
    // A program has a fixed set of types, so leaking one entry for each is bounded.
    static CACHE: RwLock<BTreeMap<TypeId, &Described>> = RwLock::new(BTreeMap::new());
    let known = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&id).copied();
    // A description that lacks a regex is built again once the program has set it.
    if let Some(known) =
        known.filter(|known| known.regex_error.is_none() || known.regex_error == regex_error(shape))
    {
        return known;
    }
    // Built outside the lock: it runs the user's expressions, which may ask for a schema.
    let new = Described::of_shape(shape);
    let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
    if cache.get(&id).is_some_and(|known| known.regex_error.is_some()) {
        cache.remove(&id);
    }
    cache.entry(id).or_insert_with(|| Box::leak(Box::new(new)))
}

fn regex_error(shape: &'static Shape) -> Option<&'static str> {
    let mut fields = shape.named_types().into_iter().flat_map(Named::fields);
    fields.find_map(|field| {
        if Details::of(field.details).rules.iter().any(|it| matches!(it, Rule::UnsetRegex)) {
            return Some(UNSET_REGEX);
        }
        field.json_rules?().has_invalid_regex().then_some(INVALID_REGEX)
    })
}

/// The name of the derived type in a shape, looking through `Option`s, lists and maps.
fn name(shape: &'static Shape) -> &'static str {
    match shape {
        Shape::Named(named) => named.name,
        Shape::Option(item) | Shape::List { item, .. } | Shape::Map { value: item, .. } => {
            name(item)
        }
        _ => "value",
    }
}

impl Described {
    pub(super) fn new(graph: TypeGraph, grounded: Vec<(String, Marks)>) -> Self {
        static IDS: AtomicU64 = AtomicU64::new(0);
        Self {
            id: IDS.fetch_add(1, Ordering::Relaxed),
            example_values: graph.example_values(),
            graph,
            has_checks: false,
            has_grounded: !grounded.is_empty(),
            has_quotes: grounded.iter().any(|(_, marks)| marks.is_quoted),
            grounded,
            written: None,
            remarks: Vec::new(),
            has_converted_rules: false,
            shape: None,
            regex_error: None,
            example_error: OnceLock::new(),
            forms: Mutex::default(),
        }
    }

    fn of_shape(shape: &'static Shape) -> Self {
        let types = shape.named_types();
        let converts_rules = |named: &&'static Named| {
            let is_converted = matches!(named.body, Body::Converted(_));
            let converted = named.fields().filter(|field| is_converted || field.has_function);
            converted.flat_map(|field| field.shape().named_types()).any(|inner| inner.has_rule)
        };
        let fields = types.iter().flat_map(|named| named.fields());
        let grounded = fields.filter(|field| field.marks.is_grounded() && !field.hidden);
        let grounded = grounded.map(|field| (field.name.to_owned(), field.marks)).collect();
        Self {
            has_checks: types.iter().any(|named| named.has_checks),
            has_converted_rules: types.iter().any(converts_rules),
            shape: Some(shape),
            regex_error: regex_error(shape),
            ..Self::new(build::build(name(shape), shape), grounded)
        }
    }

    /// The same type with another graph. It keeps the id, so the type's worked examples still
    /// apply, and so does the record of which modes a provider has refused for it.
    pub(super) fn with_graph(&self, graph: TypeGraph) -> Self {
        Self {
            id: self.id,
            has_checks: self.has_checks,
            has_converted_rules: self.has_converted_rules,
            shape: self.shape,
            regex_error: self.regex_error,
            remarks: self.remarks.clone(),
            ..Self::new(graph, self.grounded.clone())
        }
    }

    pub fn name(&self) -> &str {
        self.graph.name()
    }

    /// Why no request for this type can succeed: an `#[llm(example = ...)]` that does not read
    /// back, or a regex that is not set or cannot be compiled.
    pub fn setup_error(&self) -> Option<&str> {
        let in_type = |named: &'static Named| {
            let all = named.fields().map(|field| field.details).chain([named.details]);
            all.flat_map(|fill| Details::of(fill).examples).find_map(|example| {
                let (error, name) = ((example.read_back)(&example.json).err()?, named.name);
                let json = crate::text::excerpt(&example.json, 60);
                Some(format!("the example {json} in `{name}` does not read back: {error}"))
            })
        };
        let find = || self.shape?.named_types().into_iter().find_map(in_type);
        self.regex_error.or_else(|| self.example_error.get_or_init(find).as_deref())
    }

    pub fn lowered(&self, form: Form) -> Arc<Lowered> {
        let mut forms = self.forms.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = forms.iter().find(|(known, _)| *known == form) {
            return known.clone();
        }
        let graph = lower::lower(&self.graph, form);
        let new = Arc::new(Lowered { graph, prompt: OnceLock::new(), schema: OnceLock::new() });
        forms.push((form, new.clone()));
        new
    }

    pub fn prompt(&self, form: Form) -> Arc<str> {
        let Lowered { graph, prompt, .. } = &*self.lowered(form);
        prompt.get_or_init(|| notation::prompt(graph, form).into()).clone()
    }

    /// Rewrites a value from serde's JSON to what a model should write in `form`. Any quotes are
    /// chosen from `text`, the document that the value came from.
    pub fn written(&self, form: Form, value: Tree, text: &str) -> Tree {
        self.lowered(form).graph.lower_root(value, text)
    }

    /// The instructions for the grounded fields, if there are any.
    pub fn grounding_prompt(&self) -> Option<String> {
        let (mut groups, mut seen) = (BTreeMap::<_, Vec<&str>>::new(), HashSet::new());
        for (name, marks) in &self.grounded {
            let group = (marks.is_quoted, marks.decimals);
            let is_name =
                name.contains(|c: char| !c.is_ascii_digit()) && seen.insert((group, name));
            groups.entry(group).or_default().extend(is_name.then_some(name.as_str()));
        }
        let sentence = |(group, names): ((bool, u32), Vec<&str>)| {
            let fields = if names.is_empty() { "the values".to_owned() } else { names.join(", ") };
            match group {
                (false, 0) => format!(
                    "Copy {fields} from the document as printed, in the required format. Never invent or calculate one."
                ),
                (false, decimals) => format!(
                    "Give {fields} as the number printed in the document, times {}. Never invent one.",
                    10_u64.pow(decimals)
                ),
                (true, _) => format!(
                    "For {fields}, first copy into \"quote\" one passage of the document that shows the answer, word for word and with no ellipsis. Then give the answer as \"value\"."
                ),
            }
        };
        self.has_grounded.then(|| groups.into_iter().map(sentence).collect::<Vec<_>>().join("\n"))
    }

    pub fn schema(&self, dialect: Dialect) -> Result<Schema, SchemaError> {
        let Lowered { graph, schema, .. } = &*self.lowered(Form::Lowered(dialect));
        let build = || {
            if let Some(error) = self.regex_error {
                return Err(SchemaError::new(error.to_owned()));
            }
            // The user's own schema has no `{"quote", "value"}` objects, so it cannot be sent if
            // they are needed.
            let is_usable = dialect == Dialect::JsonSchema && !self.has_quotes;
            if let Some(written) = self.written.clone().filter(|_| is_usable) {
                return Ok(self.named(written, dialect));
            }
            limits::check(graph)?;
            Ok(self.named(emit::emit(graph), dialect))
        };
        schema.get_or_init(build).clone()
    }

    /// The schema of the values that are returned, with no dialect's changes and no quotes.
    pub fn value_schema(&self) -> Schema {
        self.named(emit::emit(&self.graph), Dialect::JsonSchema)
    }

    fn named(&self, schema: Tree, dialect: Dialect) -> Schema {
        Schema(Arc::new((plain_name(self.name()).chars().take(64).collect(), schema, dialect)))
    }
}
