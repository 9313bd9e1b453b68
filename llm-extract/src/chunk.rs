//! Cutting a long text into chunks, which `llm-extract-text` does.

pub(crate) use llm_extract_text::chunk::*;
