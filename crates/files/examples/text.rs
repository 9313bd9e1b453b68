//! Prints the text of each file, and how its pages were read.

use llm_extract_files::{File, Options};

fn main() {
    for path in std::env::args().skip(1) {
        match File::open(&path, &Options::new()) {
            Ok(file) => {
                let methods: Vec<_> = file.pages().iter().map(|page| page.method()).collect();
                eprintln!("{path}: {methods:?}");
                println!("{}", file.text());
            }
            Err(error) => eprintln!("{path}: {error}"),
        }
    }
}
