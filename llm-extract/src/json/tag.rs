//! One tag of a model's markup: `</think>`, `<|im_end|>`, `<parameter name="city">`.

/// The longest tag. It limits the look-ahead from each `<`, so a reply full of them takes linear
/// time.
const LONGEST: usize = 200;

/// Special tokens have these inside their angle brackets.
const BARS: [char; 2] = ['|', '｜'];

#[derive(Clone, Copy)]
pub(crate) struct Tag<'a> {
    pub len: usize,
    /// Its name with any namespace, such as `mm:think`.
    pub full_name: &'a str,
    /// Its name alone, such as `think`.
    pub name: &'a str,
    pub is_closing: bool,
    /// Whether it is a special token such as `<|eot_id|>`, which no ordinary text has.
    pub is_token: bool,
    /// What follows the name: attributes, or `=city`.
    rest: &'a str,
}

/// The offset of the byte that ends or rules out the tag at the start of `text`, or `None` if the
/// text ends too soon to tell.
fn stop(text: &str) -> Option<usize> {
    let stop = text.bytes().take(LONGEST).skip(1).position(|byte| b"<>\n{[".contains(&byte));
    stop.map(|gap| gap + 1).or((text.len() >= LONGEST).then_some(0))
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with. One that closes itself, such as `<br/>`, encloses nothing
    /// and does not count.
    pub fn at(text: &'a str) -> Option<Self> {
        let end = text.starts_with('<').then(|| stop(text))??;
        let inner = text[end..].starts_with('>').then(|| &text[1..end])?;
        let (head, rest) = inner.split_at(inner.find([' ', '=']).unwrap_or(inner.len()));
        let full_name = head.trim_matches(|c| c == '/' || BARS.contains(&c));
        let is_tag = full_name.starts_with(char::is_alphabetic)
            && full_name.chars().all(|c| c.is_alphanumeric() || "_-.:|｜▁".contains(c))
            && (rest.is_empty() || rest.contains('='))
            && !inner.ends_with('/');
        is_tag.then(|| Self {
            len: end + 1,
            full_name,
            name: full_name.rsplit([':', '|', '｜']).next().unwrap_or(full_name),
            is_closing: head.trim_start_matches(BARS).starts_with('/'),
            is_token: head.contains(BARS),
            rest,
        })
    }

    /// Whether `text` ends inside what may be a tag.
    pub fn is_cut(text: &str) -> bool {
        text.starts_with('<') && stop(text).is_none()
    }

    /// Each tag in `text`, with its offset.
    pub fn all(text: &'a str) -> impl Iterator<Item = (usize, Self)> {
        memchr::memchr_iter(b'<', text.as_bytes())
            .filter_map(|at| Some((at, Self::at(&text[at..])?)))
    }

    /// The `city` of `<parameter=city>` or `<parameter name="city">`.
    pub fn subject(self) -> Option<&'a str> {
        if let Some(subject) = self.rest.strip_prefix('=') {
            return Some(subject.trim_matches(['"', '\'', ' ']));
        }
        self.attribute("name")
    }

    /// The value of a quoted attribute.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let mut starts = self.rest.match_indices(' ').map(|(at, _)| &self.rest[at + 1..]);
        let quoted = starts.find_map(|rest| rest.strip_prefix(name)?.strip_prefix('='))?;
        let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        Some(quoted[1..].split_once(quote)?.0)
    }

    /// Whether it is written as `<parameter=city>`, which is not XML.
    pub fn has_bare_subject(self) -> bool {
        self.rest.starts_with('=')
    }

    /// Whether it opens or closes one argument of a call, or that argument's key.
    pub fn is_argument(self) -> bool {
        match self.name {
            "parameter" | "param" | "argument" | "arg" => {
                self.is_closing || self.subject().is_some()
            }
            name => name.ends_with("arg_key") || name.ends_with("arg_value"),
        }
    }

    /// Whether it says that its argument is a string, as DeepSeek's markup does.
    pub fn is_of_string(self) -> bool {
        self.rest.contains(r#" string="true""#)
    }

    /// Whether it is any part of a call's markup, such as `<|tool_call_end|>`.
    pub fn is_of_call(self) -> bool {
        self.name.contains("call")
    }

    /// Whether it opens or closes a call.
    pub fn is_call(self) -> bool {
        matches!(self.name, "function" | "invoke") || self.name.ends_with("tool_call")
    }
}
