//! The markers that models put around their reasoning.

/// Each opener with its closer. Letter case is ignored.
const BLOCKS: [(&str, &str); 20] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<thoughts>", "</thoughts>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<analysis>", "</analysis>"),
    ("<seed:think>", "</seed:think>"),
    ("<thinking_process>", "</thinking_process>"),
    ("<inner_monologue>", "</inner_monologue>"),
    ("◁think▷", "◁/think▷"),
    ("<|think|>", "<|/think|>"),
    ("<|start_thinking|>", "<|end_thinking|>"),
    ("<|channel>thought", "<channel|>"),
    ("```thinking", FENCE),
    ("thinking...", "...done thinking."),
    ("[think]", "[/think]"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", END_OF_MESSAGE),
];

// These two also end other things, so alone they say nothing of what came before.
const END_OF_MESSAGE: &str = "<|end|>";
const FENCE: &str = "```";

const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";

pub(super) enum Marker {
    Opens {
        len: usize,
        closer: &'static str,
    },
    /// Some chat templates put the opener in the prompt, so all before this is reasoning.
    Closes {
        len: usize,
    },
    /// The text ends too soon to tell.
    Cut,
}

/// Whether `text` starts with `marker`, or `None` if it ends inside it.
pub(super) fn starts_with(text: &[u8], marker: &str) -> Option<bool> {
    let agrees = text.iter().zip(marker.bytes()).all(|(a, b)| a.to_ascii_lowercase() == b);
    (!agrees || text.len() >= marker.len()).then_some(agrees)
}

/// The marker at the start of `text`.
#[inline]
pub(super) fn marker(text: &[u8]) -> Option<Marker> {
    let is_possible = match text {
        [b'`', ..] => matches!(text, [_] | [_, b'`'] | [_, b'`', b'`'] | [_, b'`', b'`', b't', ..]),
        [b'<' | b'[', second, ..] => b"/|trsaic".contains(&second.to_ascii_lowercase()),
        [0xe2, second, ..] => *second == "◁".as_bytes()[1],
        [first, ..] => b"<[tT".contains(first),
        [] => false,
    };
    if is_possible { look_up(text) } else { None }
}

fn look_up(text: &[u8]) -> Option<Marker> {
    let openers = BLOCKS.iter().map(|&(opener, closer)| (opener, Some(closer)));
    let closers =
        BLOCKS.iter().map(|&(_, closer)| closer).filter(|&c| c != END_OF_MESSAGE && c != FENCE);
    for (marker, closer) in openers.chain(closers.chain([FINAL_CHANNEL]).map(|c| (c, None))) {
        let len = marker.len();
        match (starts_with(text, marker), closer) {
            (Some(false), _) => {}
            (Some(true), Some(closer)) => return Some(Marker::Opens { len, closer }),
            (Some(true), None) => return Some(Marker::Closes { len }),
            (None, _) => return Some(Marker::Cut),
        }
    }
    None
}
