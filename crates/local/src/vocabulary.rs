//! Turns text into tokens and back. No text, whatever it spells, becomes a control token.

use std::collections::HashMap;

use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use serde::Deserialize;
use serde_json::{Value, json};
use tokenizers::Tokenizer;

use crate::network::Result;

#[derive(Deserialize)]
struct Control {
    id: u32,
    content: String,
}

pub(crate) struct Vocabulary {
    /// The tokenizer, with its control tokens removed.
    tokenizer: Tokenizer,
    controls: Vec<Control>,
    trie: TokTrie,
    is_byte_level: bool,
}

impl Vocabulary {
    /// `json` is the content of `tokenizer.json`. `size` is the network's vocabulary size, which
    /// may be padded. `end` is the token that ends a turn.
    pub fn new(mut json: Value, size: usize, end: &str) -> Result<Self> {
        let added = json.get_mut("added_tokens").map(|added| std::mem::replace(added, json!([])));
        let controls = Vec::<Control>::deserialize(added.unwrap_or_default())?;
        // Either setting would silently change a long prompt.
        (json["truncation"], json["padding"]) = (Value::Null, Value::Null);
        let is_byte_level = json["decoder"].to_string().contains("\"ByteLevel\"");
        let tokenizer: Tokenizer = json.to_string().parse()?;

        let alphabet = byte_level_alphabet();
        let plain = tokenizer.get_vocab(false).into_iter().map(|(token, id)| match is_byte_level {
            true => (id, token.chars().filter_map(|c| alphabet.get(&c).copied()).collect()),
            false => (id, sentencepiece_bytes(&token)),
        });
        let marked = controls.iter().map(|control| {
            (control.id, [&[TokTrie::SPECIAL_TOKEN_MARKER], control.content.as_bytes()].concat())
        });
        let mut words = vec![Vec::new(); size];
        for (id, bytes) in plain.chain(marked) {
            if let Some(word) = words.get_mut(id as usize) {
                *word = bytes;
            }
        }
        let end = controls.iter().find(|c| c.content == end && (c.id as usize) < size);
        let end = end.ok_or("it lacks the token that ends a turn")?;
        let trie = TokTrie::from(&TokRxInfo::new(size as u32, end.id), &words);
        Ok(Self { tokenizer, controls, trie, is_byte_level })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.tokenizer.encode_fast(text, false)?;
        Ok(encoding.get_ids().to_vec())
    }

    /// The id and the length of the longest control token that starts `text`.
    pub fn control_at(&self, text: &str) -> Option<(u32, usize)> {
        let found = self.controls.iter().filter(|control| text.starts_with(&control.content));
        found.map(|c| (c.id, c.content.len())).filter(|c| c.1 > 0).max_by_key(|c| c.1)
    }

    /// A token's text, which need not be whole characters. A control token's is its name, since
    /// the parser knows tags such as `<think>`.
    pub fn bytes(&self, token: u32) -> &[u8] {
        let bytes = self.trie.token(token);
        bytes.strip_prefix(&[TokTrie::SPECIAL_TOKEN_MARKER]).unwrap_or(bytes)
    }
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        self.trie.tokenize_with_greedy_fallback(bytes, |text| {
            let exact = self.is_byte_level.then(|| self.encode(text).ok()).flatten();
            exact.unwrap_or_else(|| self.trie.greedy_tokenize(text.as_bytes()))
        })
    }

    // SentencePiece puts a space before whatever it encodes, so it cannot encode a fragment.
    fn tokenize_is_canonical(&self) -> bool {
        self.is_byte_level
    }
}

/// Byte-level BPE spells a visible Latin-1 byte as itself, and the others from U+0100 on.
fn byte_level_alphabet() -> HashMap<char, u8> {
    let is_visible = |byte: &u8| matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..=0xFF);
    let visible = (0..=255).filter(is_visible).map(|byte| (char::from(byte), byte));
    visible.chain(('\u{100}'..).zip((0..=255).filter(|byte| !is_visible(byte)))).collect()
}

fn sentencepiece_bytes(token: &str) -> Vec<u8> {
    let hex = token.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
    match hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
        Some(byte) => vec![byte],
        None => token.replace('▁', " ").into_bytes(),
    }
}
