//! The `LlmOutput` derive.
