//! Reads small files of each format. The tests of scans need the program `tesseract`.

mod folders;
mod formats;
mod layout;
mod limits;
mod mail;
mod numbering;
mod office;
mod pdf;
mod scans;
mod support;
mod web;
