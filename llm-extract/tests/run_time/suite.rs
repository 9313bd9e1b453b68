//! The official JSON Schema Test Suite. `JSON_SCHEMA_SUITE` names a folder of its files.

use llm_extract::{Finish, OutputType, Parser};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Value,
    tests: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    description: String,
    data: Value,
    valid: bool,
}

#[test]
#[ignore = "needs the suite at JSON_SCHEMA_SUITE"]
fn no_invalid_instance_is_accepted() {
    let folder = std::fs::read_dir(std::env::var_os("JSON_SCHEMA_SUITE").unwrap()).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|it| it == "json"));
    files.sort();
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    let mut count = |what: &'static str| *counts.entry(what).or_default() += 1;
    for file in files {
        let groups: Vec<Group> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        for Group { description, schema, tests } in groups {
            let ty = OutputType::from_value(&schema)
                .inspect_err(|error| println!("{description}: {error}"));
            count(if ty.is_ok() { "schemas taken" } else { "schemas refused" });
            let Ok(ty) = ty else { continue };
            let peer = jsonschema::validator_for(&schema).unwrap();
            for test in tests {
                let (reply, name) =
                    (test.data.to_string(), format!("{description}: {}", test.description));
                match (Parser::new().parse_strict_as(&ty, &reply), test.valid) {
                    (Ok(parsed), valid) => {
                        assert!(valid && parsed.value == test.data, "{name}");
                        count("valid accepted");
                    }
                    (Err(failure), true) => {
                        println!("{name}: {failure}");
                        count("valid refused");
                    }
                    (Err(_), false) => count("invalid refused"),
                }
                match Parser::new().parse_as(&ty, &reply, Finish::Stop) {
                    Ok(parsed) => {
                        assert!(peer.is_valid(&parsed.value), "{name}: {}", parsed.value);
                        count("tolerant: gave a valid value");
                    }
                    Err(failure) => {
                        assert!(!failure.issues().is_empty(), "{name}");
                        if test.valid {
                            println!("tolerant: {name}: {failure}");
                        }
                        count(if test.valid {
                            "tolerant: valid refused"
                        } else {
                            "tolerant: invalid refused"
                        });
                    }
                }
            }
        }
    }
    println!("{counts:#?}");
}

/// Loads each schema in the folder that `JSON_SCHEMAS` names, and prints why any is refused.
#[test]
#[ignore = "needs a folder of schemas at JSON_SCHEMAS"]
fn nearly_all_real_schemas_are_taken() {
    let folder = std::fs::read_dir(std::env::var_os("JSON_SCHEMAS").unwrap()).unwrap();
    let files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    let is_taken = |file: &&std::path::PathBuf| {
        let loaded = OutputType::from_json(&std::fs::read_to_string(file).unwrap());
        // A dialect may refuse it, but what is sent must be a valid schema.
        for sent in loaded.iter().flat_map(|ty| ty.schema(llm_extract::Dialect::Gemini)) {
            assert!(jsonschema::meta::is_valid(&serde_json::json!(sent)), "{}", file.display());
        }
        loaded.inspect_err(|error| println!("{}: {error}", file.display())).is_ok()
    };
    let taken = files.iter().filter(is_taken).count();
    println!("{taken} of {} schemas are taken", files.len());
    assert!(taken * 100 >= files.len() * 95);
}
