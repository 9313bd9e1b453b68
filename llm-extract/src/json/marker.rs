//! The markers around text that must not be searched for an answer: a model's reasoning, and the
//! arguments of a tool call in the model's own markup.

use std::sync::LazyLock;

use super::Tag;

/// The reasoning blocks that cannot be recognised by their tags' names. Letter case is ignored.
const BLOCKS: [(&str, Closer); 10] = [
    ("◁think▷", Closer::Text("◁/think▷")),
    ("[think]", Closer::Text("[/think]")),
    ("[thinking]", Closer::Text("[/thinking]")),
    ("[thought]", Closer::Text("[/thought]")),
    ("<|channel>thought", Closer::Text("<channel|>")),
    ("<unused94>", Closer::Text("<unused95>")),
    ("<|inner_prefix|>", Closer::Text("<|inner_suffix|>")),
    ("```thinking", Closer::Text(FENCE)),
    ("<|channel|>analysis", Closer::Before(&["<|end|>", "<|start|>", "<|channel|>"])),
    ("assistantanalysis", NEXT_CHANNEL),
];

/// Fences also close ordinary code blocks, so a fence alone does not show that the text before it
/// was reasoning.
const FENCE: &str = "```";

/// A server that drops special tokens turns gpt-oss's channels into `analysis…assistantfinal…`.
const NEXT_CHANNEL: Closer = Closer::Before(&["assistantfinal", "assistantcommentary"]);
const FINAL_CHANNELS: [&str; 3] = ["<|channel|>final", "assistantfinal", "[begin final response]"];

/// A tag encloses reasoning if any word of its name starts with one of these, as in `<mm:think>`.
const STEMS: [&str; 5] = ["think", "thought", "reasoning", "monologue", "scratchpad"];
/// These mark reasoning only as a tag's whole name, since `<analysis_result>` encloses an answer.
const NAMES: [&str; 2] = ["reflection", "analysis"];
const DETAILS: &str = "details";

/// The reasoning blocks of Ollama's command line and of Granite. Their openers are ordinary words,
/// so they count only at the start of a reply.
const AT_START: [(&str, &str); 2] =
    [("thinking...", "...done thinking."), ("here is my thought process:", "here is my response:")];

#[derive(Clone, Copy)]
pub(super) enum Marker {
    Opens {
        len: usize,
        closer: Closer,
    },
    /// A closing marker with no opener. Some chat templates put the opener in the prompt, so all
    /// the text before this marker is reasoning.
    Closes {
        len: usize,
    },
    /// The channel of the answer begins.
    Final {
        len: usize,
    },
    /// The text ends too soon to tell.
    Cut,
}

/// What ends a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closer {
    Text(&'static str),
    /// The block ends before any of these strings, which share a prefix and are not part of it.
    Before(&'static [&'static str]),
    /// A closing tag with this stem or name.
    Reasoning(&'static str),
    Argument,
}

/// Whether `text` starts with `marker`, or `None` if it ends inside it.
fn starts_with(text: &str, marker: &str) -> Option<bool> {
    let agrees = text.bytes().zip(marker.bytes()).all(|(a, b)| a.to_ascii_lowercase() == b);
    (!agrees || text.len() >= marker.len()).then_some(agrees)
}

/// If a tag marks reasoning, returns the stem or name that matched, and whether the tag ends the
/// reasoning.
fn reasoning(tag: Tag<'_>) -> Option<(&'static str, bool)> {
    // A chat front end folds the reasoning away as `<details type="reasoning">`.
    if tag.name == DETAILS {
        return tag.attribute("type").filter(|&kind| kind == "reasoning").map(|_| (DETAILS, false));
    }
    let words = || tag.full_name.split(|c: char| !c.is_ascii_alphabetic());
    let is_in_name = |stem: &&str| words().any(|word| starts_with(word, stem) == Some(true));
    let name = NAMES.into_iter().find(|name| tag.name.eq_ignore_ascii_case(name));
    let ends = tag.is_closing || words().any(|word| word.eq_ignore_ascii_case("end"));
    Some((name.or_else(|| STEMS.into_iter().find(is_in_name))?, ends))
}

/// Recognises the markers that count only at the start of a reply, since elsewhere they are
/// ordinary words.
pub(super) fn at_start(text: &str) -> Option<Marker> {
    let opens = |opener: &str, closer| Some(Marker::Opens { len: opener.len(), closer });
    for (opener, closer) in AT_START {
        match starts_with(text, opener) {
            Some(false) => {}
            Some(true) => return opens(opener, Closer::Text(closer)),
            None => return Some(Marker::Cut),
        }
    }
    // The channel's name runs into its text, as in `analysisWe need`. `analysis:` is a lead-in.
    match starts_with(text, "analysis") {
        None => Some(Marker::Cut),
        Some(_) => match text.strip_prefix("analysis")?.chars().next() {
            None => Some(Marker::Cut),
            Some(':' | '_') => None,
            Some(_) => opens("analysis", NEXT_CHANNEL),
        },
    }
}

/// The marker at the start of `text`.
#[inline]
pub(super) fn marker(text: &str) -> Option<Marker> {
    if is_possible(text.as_bytes()) { look_up(text) } else { None }
}

/// Whether a marker can start with these bytes. It is far cheaper than looking one up.
#[inline]
pub(super) fn is_possible(bytes: &[u8]) -> bool {
    match bytes {
        [b'`', rest @ ..] => matches!(rest, [] | [b'`'] | [b'`', b'`'] | [b'`', b'`', b't', ..]),
        [b'a', rest @ ..] => matches!(rest, [] | [b's'] | [b's', b's', ..]),
        [b'[', rest @ ..] => matches!(rest, [] | [b'/' | b't' | b'T' | b'B', ..]),
        [b'<', rest @ ..] => !matches!(rest, [b'<' | b' ', ..]),
        _ => bytes.starts_with("◁".as_bytes()),
    }
}

/// Every marker that is a fixed text.
static LITERALS: LazyLock<Vec<(&str, Marker)>> = LazyLock::new(|| {
    let openers =
        BLOCKS.map(|(opener, closer)| (opener, Marker::Opens { len: opener.len(), closer }));
    let closers = BLOCKS.into_iter().filter_map(|(_, closer)| match closer {
        Closer::Text(closer) if closer != FENCE => {
            Some((closer, Marker::Closes { len: closer.len() }))
        }
        _ => None,
    });
    let finals = FINAL_CHANNELS.map(|channel| (channel, Marker::Final { len: channel.len() }));
    openers.into_iter().chain(closers).chain(finals).collect()
});

fn look_up(text: &str) -> Option<Marker> {
    let second = text.as_bytes().get(1).map(u8::to_ascii_lowercase);
    let may_match = |literal: &str| second.is_none_or(|byte| byte == literal.as_bytes()[1]);
    for &(literal, marker) in LITERALS.iter().filter(|(literal, _)| may_match(literal)) {
        match starts_with(text, literal) {
            Some(false) => {}
            Some(true) => return Some(marker),
            None => return Some(Marker::Cut),
        }
    }
    let Some(tag) = Tag::at(text) else { return Tag::is_cut(text).then_some(Marker::Cut) };
    let opens = |closer| Marker::Opens { len: tag.len, closer };
    match reasoning(tag) {
        Some((_, true)) => Some(Marker::Closes { len: tag.len }),
        Some((stem, false)) => Some(opens(Closer::Reasoning(stem))),
        None => (tag.is_argument() && !tag.is_closing).then(|| opens(Closer::Argument)),
    }
}

impl Closer {
    /// Returns `Ok` with the offset where the block ends. If it has not ended, returns `Err` with
    /// the offset to resume from once there is more text.
    pub fn find(self, text: &str, from: usize) -> Result<usize, usize> {
        let first = match self {
            Self::Text(closer) | Self::Before(&[closer, ..]) => closer.as_bytes()[0],
            _ => b'<',
        };
        for gap in memchr::memchr2_iter(first, first.to_ascii_uppercase(), &text.as_bytes()[from..])
        {
            let at = from + gap;
            if let Some(len) = self.len_in(&text[at..]).ok_or(at)? {
                return Ok(at + len);
            }
        }
        Err(text.len())
    }

    /// How much of `text` belongs to the block, if this closer starts it. The outer `None` says
    /// that the text ends too soon to tell.
    fn len_in(self, text: &str) -> Option<Option<usize>> {
        let tag = |closes: &dyn Fn(Tag<'_>) -> bool| {
            (!Tag::is_cut(text))
                .then(|| Tag::at(text).filter(|&tag| closes(tag)).map(|tag| tag.len))
        };
        match self {
            Self::Text(closer) => Some(starts_with(text, closer)?.then_some(closer.len())),
            Self::Before(nexts) => {
                let mut verdicts = nexts.iter().map(|next| starts_with(text, next));
                verdicts
                    .find(|&starts| starts != Some(false))
                    .map_or(Some(None), |starts| starts.map(|_| Some(0)))
            }
            Self::Reasoning(DETAILS) => tag(&|tag| tag.is_closing && tag.name == DETAILS),
            Self::Reasoning(stem) => tag(&|tag| reasoning(tag) == Some((stem, true))),
            Self::Argument => tag(&|tag| tag.is_closing && tag.is_argument()),
        }
    }
}
