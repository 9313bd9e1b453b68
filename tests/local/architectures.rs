//! Each architecture computes what llama.cpp does.

use llm_extract::Model;
use llm_extract::providers::LocalModel;

use super::tiny::Tiny;

/// What `llama-server` wrote for each GGUF file, greedily, with 32-bit keys and values.
const REPLIES: [(&str, &str); 5] =
    [("llama", ""), ("granite", ""), ("smollm3", ""), ("qwen2", ""), ("qwen3", "")];

#[tokio::test]
async fn a_checkpoint_and_a_gguf_file_both_give_the_reply_of_llama_cpp() {
    let mut replies = Vec::new();
    for (kind, _) in REPLIES {
        let tiny = Tiny::new(kind);
        let (folder, file) =
            (tiny.checkpoint(), format!("{}/{kind}.gguf", env!("CARGO_TARGET_TMPDIR")));
        std::fs::write(&file, tiny.gguf()).unwrap();
        for source in [folder.path().to_str().unwrap(), &file] {
            let reply = LocalModel::new(source).unwrap().generate(&Tiny::request()).await;
            replies.push((kind, reply.unwrap().text));
        }
    }
    let expected = REPLIES
        .iter()
        .flat_map(|(kind, reply)| [(*kind, reply.to_string()), (*kind, reply.to_string())]);
    assert_eq!(replies, Vec::from_iter(expected));
}
