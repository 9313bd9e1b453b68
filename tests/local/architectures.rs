//! Each architecture computes what llama.cpp does.

use llm_extract::Model;
use llm_extract::providers::LocalModel;

use super::tiny::Tiny;

/// What `llama-server` wrote for each GGUF file, greedily, with 32-bit keys and values.
const REPLIES: [(&str, &str); 5] = [
    ("llama", "cjatjycbdj jqadqwce d ew"),
    ("granite", "aogtvovfovgi thettteheovtfi thetop"),
    ("smollm3", " thez t tov the the the thez thez t the the the the the thezuhepv"),
    ("qwen2", " thezzzxxxxxxxxxxxxlhehehe   he"),
    ("qwen3", "hehealllllllllllllllllllll"),
];

#[tokio::test]
async fn a_checkpoint_and_a_gguf_file_both_give_the_reply_of_llama_cpp() {
    let mut replies = Vec::new();
    for (kind, _) in REPLIES {
        let tiny = Tiny::new(kind);
        // At a fixed path, so that each run's conversion replaces the last one's.
        let folder = format!("{}/{kind}", env!("CARGO_TARGET_TMPDIR"));
        let file = format!("{folder}.gguf");
        std::fs::create_dir_all(&folder).unwrap();
        tiny.write_checkpoint(folder.as_ref());
        std::fs::write(&file, tiny.gguf()).unwrap();
        for source in [folder, file] {
            let reply = LocalModel::new(source).unwrap().generate(&Tiny::request()).await;
            replies.push((kind, reply.unwrap().text));
        }
    }
    let expected = REPLIES
        .iter()
        .flat_map(|(kind, reply)| [(*kind, reply.to_string()), (*kind, reply.to_string())]);
    assert_eq!(replies, Vec::from_iter(expected));
}
