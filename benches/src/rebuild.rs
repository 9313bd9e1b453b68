//! The time to rebuild a crate of 100 derived structs, each parsed, validated and described.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

struct Side {
    name: &'static str,
    dependencies: String,
    imports: &'static str,
    derives: &'static str,
    /// A function body that uses the type `T`.
    usage: &'static str,
}

fn source(side: &Side) -> String {
    let item = |index: usize| {
        let child =
            if index.is_multiple_of(5) { "String".to_owned() } else { format!("S{}", index - 1) };
        let nested = if index.is_multiple_of(5) { "" } else { "#[validate(nested)]" };
        format!(
            "/// A record.\n#[derive({})]\n#[serde(rename_all = \"camelCase\")]\npub struct S{index} {{\n\
             /// Its name.\n#[validate(length(min = 1))] pub full_name: String,\n\
             #[validate(range(min = 1, max = 99))] pub count: u32,\n\
             pub price: f64,\npub note: Option<String>,\n#[serde(default)] pub tags: Vec<String>,\n\
             {nested} pub children: Vec<{child}>,\n}}\n\
             pub fn use{index}(text: &str) -> (bool, String) {{ type T = S{index}; {} }}\n",
            side.derives, side.usage
        )
    };
    side.imports.to_owned() + &(0..100).map(item).collect::<String>()
}

/// Writes the crate afresh, and times one cargo command on it.
fn build(side: &Side, command: &str) -> f64 {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = root.join(side.name);
    fs::create_dir_all(folder.join("src")).expect("a folder");
    let manifest = format!(
        "[package]\nname = \"{}\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{}",
        side.name, side.dependencies
    );
    fs::write(folder.join("Cargo.toml"), manifest).expect("a manifest");
    fs::write(folder.join("src/lib.rs"), source(side)).expect("a source file");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args([command, "--quiet"])
        .current_dir(folder)
        .env("CARGO_INCREMENTAL", "0")
        .env("CARGO_TARGET_DIR", root.join("target"));
    let start = Instant::now();
    assert!(cargo.status().expect("cargo runs").success());
    start.elapsed().as_secs_f64()
}

fn main() {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("../llm-extract");
    let ours = Side {
        name: "ours",
        dependencies: format!("llm-extract = {{ path = {library:?}, default-features = false }}"),
        imports: "",
        derives: "llm_extract::LlmOutput",
        usage: "(llm_extract::parse::<T>(text, llm_extract::Finish::Stop).is_ok(), \
                llm_extract::schema::<T>(llm_extract::Dialect::JsonSchema).unwrap().to_string())",
    };
    let theirs = Side {
        name: "theirs",
        dependencies: "schemars = \"1\"\nserde = { version = \"1\", features = [\"derive\"] }\nserde_json = \"1\"\n\
                       validator = { version = \"0.21\", features = [\"derive\"] }".to_owned(),
        imports: "use validator::Validate;\n",
        derives: "serde::Deserialize, schemars::JsonSchema, validator::Validate",
        usage: "(serde_json::from_str::<T>(text).is_ok_and(|v| v.validate().is_ok()), \
                schemars::schema_for!(T).as_value().to_string())",
    };
    for command in ["check", "build"] {
        // The first round also builds the dependencies, so it is never the fastest.
        let rounds: Vec<_> =
            (0..4).map(|_| [build(&ours, command), build(&theirs, command)]).collect();
        let [ours, theirs] =
            [0, 1].map(|side| rounds.iter().map(|round| round[side]).fold(f64::MAX, f64::min));
        println!(
            "cargo {command}: {:.2} of the time with serde, schemars and validator ({ours:.1} s against {theirs:.1} s)",
            ours / theirs
        );
    }
}
