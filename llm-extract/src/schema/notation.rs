//! Writes the type graph in a compact notation like TypeScript's, for a prompt.
//!
//! Small models tend to repeat a raw JSON Schema back, whereas they fill in this notation.

use super::graph::{Kind, Object, Type, TypeGraph};
use super::lower::Form;
use crate::json::Tree;

/// What to tell a model about the answer's format.
pub(super) fn prompt(graph: &TypeGraph, form: Form) -> String {
    let root = &graph.root;
    let mut lines = Vec::new();
    match &root.kind {
        Kind::Labels(labels) if form == Form::Free => {
            lines.push("Answer with exactly one of these labels, and nothing else:".to_owned());
            lines.extend(labels.iter().map(|label| {
                let name = if let Tree::Text(name) = &label.value {
                    name.clone()
                } else {
                    label.value.to_string()
                };
                if label.doc.is_empty() {
                    format!("- {name}")
                } else {
                    format!("- {name}: {}", one_line(&label.doc))
                }
            }));
            lines.splice(..0, (!root.doc.is_empty()).then(|| one_line(&root.doc)));
        }
        kind @ (Kind::Bool | Kind::Integer | Kind::Number) if form == Form::Free => {
            lines.push(graph.comment(root));
            lines.push(format!(
                "Answer with {}, and nothing else.",
                match kind {
                    Kind::Bool => "yes or no",
                    Kind::Integer => "one whole number",
                    _ => "one number",
                }
            ));
        }
        _ => {
            lines.push("Answer with JSON of this type, and nothing else:".to_owned());
            lines.push(graph.commented(root, ""));
            let definitions = graph.definitions.iter();
            lines.extend(
                definitions.map(|(name, ty)| graph.commented(ty, &format!("type {name} = "))),
            );
        }
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Joins the descriptions of some rules, in brackets.
pub(super) fn sentence(words: &[String]) -> String {
    let words: Vec<&str> = words.iter().map(String::as_str).filter(|w| !w.is_empty()).collect();
    if words.is_empty() { String::new() } else { format!("({})", words.join("; ")) }
}

/// A line for each label that has a description.
pub(super) fn remarks(ty: &Type) -> Vec<String> {
    let Kind::Labels(labels) = &ty.kind else { return Vec::new() };
    let documented = labels.iter().filter(|label| !label.doc.is_empty());
    documented.map(|label| format!("{}: {}", label.value, one_line(&label.doc))).collect()
}

impl TypeGraph {
    /// A type's examples, written in this graph's dialect.
    pub(super) fn examples(&self, ty: &Type) -> impl Iterator<Item = String> {
        ty.examples
            .iter()
            .map(move |example| format!("for example {:#}", self.lower_value(ty, example)))
    }

    /// The description, rules and examples of a type, and of the types inside it that have no line
    /// of their own.
    fn comment(&self, ty: &Type) -> String {
        let words = ty.constraints.iter().map(|constraint| constraint.words.clone());
        let words: Vec<_> = words.chain(self.examples(ty)).collect();
        let mut parts = vec![ty.doc.clone(), sentence(&words)];
        parts.extend(remarks(ty));
        let each = |ty: &Type| match self.comment(ty) {
            comment if comment.is_empty() => comment,
            comment => format!("Each: {comment}"),
        };
        match &ty.kind {
            Kind::Nullable(inner) => parts.push(self.comment(inner)),
            Kind::List(item) => parts.push(each(item)),
            Kind::Map(key, value) if !self.is_lowered() => {
                parts.extend([self.comment(key), each(value)])
            }
            Kind::Tuple(items) if !self.is_lowered() => {
                parts.extend(items.iter().map(|i| self.comment(i)))
            }
            _ => {}
        }
        one_line(&parts.join(" "))
    }

    fn commented(&self, ty: &Type, lead: &str) -> String {
        self.line(ty, lead, "", "")
    }

    /// A type with its comment: beside it if the type is one line, and above it otherwise.
    fn line(&self, ty: &Type, lead: &str, end: &str, indent: &str) -> String {
        let (text, comment) = (self.notation(ty, indent), self.comment(ty));
        if comment.is_empty() {
            format!("{indent}{lead}{text}{end}")
        } else if text.contains('\n') {
            format!("{indent}// {comment}\n{indent}{lead}{text}{end}")
        } else {
            format!("{indent}{lead}{text}{end} // {comment}")
        }
    }

    fn notation(&self, ty: &Type, indent: &str) -> String {
        let inline = |ty: &Type| self.notation(ty, indent);
        let lowered = ty.as_entry().filter(|_| self.is_lowered());
        match (&ty.kind, lowered) {
            (Kind::Map(..), Some(pair)) => format!("[{}, ...]", inline(&pair)),
            (_, Some(object)) => inline(&object),
            (Kind::Null, _) => "null".to_owned(),
            (Kind::Bool, _) => "boolean".to_owned(),
            (Kind::Integer, _) => "integer".to_owned(),
            (Kind::Number, _) => "number".to_owned(),
            (Kind::Text, _) => "string".to_owned(),
            (Kind::Any, _) => "any".to_owned(),
            (Kind::Labels(labels), _) => {
                labels.iter().map(|label| label.value.to_string()).collect::<Vec<_>>().join(" | ")
            }
            (Kind::Nullable(inner), _) => format!("{} | null", inline(inner)),
            (Kind::List(item), _) => format!("[{}, ...]", inline(item)),
            (Kind::Tuple(items), _) => {
                format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
            }
            (Kind::Map(key, value), _) => format!("{{[key: {}]: {}}}", inline(key), inline(value)),
            (Kind::Object(object), _) => self.object(object, indent),
            (Kind::Union(choices), _) => {
                let deeper = format!("{indent}  ");
                let lines: Vec<_> =
                    choices.iter().map(|c| self.line(c, "| ", "", &deeper)).collect();
                format!("(\n{}\n{indent})", lines.join("\n"))
            }
            (Kind::Reference(index), _) => self.definitions[*index].0.clone(),
        }
    }

    fn object(&self, object: &Object, indent: &str) -> String {
        let deeper = format!("{indent}  ");
        let named = object.properties.iter().map(|property| {
            // A nullable property gets no question mark. `| null` says enough, and a model may copy
            // the mark into the key.
            let optional = !property.required && !property.ty.admits_null();
            let mark = if optional { "?" } else { "" };
            (format!("{}{mark}: ", Tree::from(property.name.as_str())), &property.ty)
        });
        let rest = object.rest.as_deref().map(|ty| ("[key: string]: ".to_owned(), ty));
        let entries: Vec<_> = named.chain(rest).collect();
        let line = |(index, (lead, ty)): (usize, &(String, &Type))| {
            self.line(ty, lead, if index + 1 < entries.len() { "," } else { "" }, &deeper)
        };
        let lines: Vec<_> = entries.iter().enumerate().map(line).collect();
        let compact = lines.iter().map(|line| line.trim_start()).collect::<Vec<_>>().join(" ");
        match compact.len() < 80 && !compact.contains('\n') && !compact.contains("//") {
            true => format!("{{{compact}}}"),
            false => format!("{{\n{}\n{indent}}}", lines.join("\n")),
        }
    }
}
