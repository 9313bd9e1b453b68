//! What a web page's own style sheets say about each element: enough to tell whether it is hidden,
//! struck out or set apart. Only rules for a single class or id are applied.

use std::collections::{HashMap, HashSet};

use scraper::Html;
use scraper::node::Element;

#[derive(Default)]
pub struct StyleSheet {
    /// The declarations for each selector such as `.price`, `td.price` or `#total`.
    rules: HashMap<String, HashSet<&'static str>>,
    /// The classes and ids in any rule that shows an element. Such a rule may override one that
    /// hides it, and text that may be visible must not be lost.
    shown: HashSet<String>,
}

pub const HIDDEN: &[&str] = &["display:none", "visibility:hidden"];
pub const STRUCK: &[&str] = &["text-decoration:line-through", "text-decoration-line:line-through"];
pub const RAISED: &[&str] = &["vertical-align:super"];
pub const BLOCK: &[&str] = &["display:block", "display:table-row"];
/// The element's children stand side by side, with no spaces between them in the markup.
pub const ROW: &[&str] =
    &["display:flex", "display:inline-flex", "display:grid", "display:table-row"];

impl StyleSheet {
    pub fn of(page: &Html) -> Self {
        let mut sheet = Self::default();
        for node in page.tree.nodes() {
            let Some(style) = node.value().as_element().filter(|it| it.name() == "style") else {
                continue;
            };
            let css = node.first_child().and_then(|it| it.value().as_text());
            let is_for_screen = matches!(style.attr("media"), None | Some("all" | "screen"));
            sheet.add(&without_comments(css.map_or("", |it| it)), is_for_screen);
        }
        sheet
    }

    fn add(&mut self, css: &str, is_for_screen: bool) {
        // How many blocks such as `@media` are open. Their rules may not apply.
        let mut depth = 0usize;
        for piece in css.split('}') {
            let Some((before, body)) = piece.rsplit_once('{') else {
                depth = depth.saturating_sub(1);
                continue;
            };
            depth += before.matches('{').count();
            let selectors = before.rsplit(['{', ';']).next().unwrap_or("");
            let body = normalized(body);
            let shows = body.split(';').any(|it| {
                (it.starts_with("display:") && !it.starts_with("display:none"))
                    || it.starts_with("visibility:visible")
            });
            let kinds = [HIDDEN, STRUCK, RAISED, BLOCK, ROW].concat();
            let found: Vec<_> = kinds.into_iter().filter(|it| declares(&body, it)).collect();
            for selector in selectors.split(',').map(|it| it.trim().replace('\\', "")) {
                if shows {
                    let target = selector.rsplit([' ', '>', '+', '~']).next().unwrap_or("");
                    let names = target.split(['.', '#', '[']).skip(1);
                    let names = names.flat_map(|it| [it, it.split(':').next().unwrap_or(it)]);
                    self.shown.extend(names.map(String::from));
                }
                if depth == 0 && is_for_screen {
                    self.rules.entry(selector).or_default().extend(&found);
                }
            }
        }
    }

    /// Whether the element's `style` attribute, or a rule for it, has one of the declarations.
    pub fn has(&self, element: &Element, declarations: &[&str]) -> bool {
        let own = normalized(element.attr("style").unwrap_or(""));
        if declarations.iter().any(|it| declares(&own, it)) {
            return true;
        }
        let classes = element.classes().map(|it| ('.', it));
        let names: Vec<_> = classes.chain(element.id().map(|it| ('#', it))).collect();
        let may_be_shown = own.contains("display:")
            || own.contains("visibility:")
            || names.iter().any(|(_, name)| self.shown.contains(*name));
        let selectors = names
            .iter()
            .flat_map(|(sign, name)| ["", element.name()].map(|tag| format!("{tag}{sign}{name}")));
        let mut rules = selectors.filter_map(|it| self.rules.get(&it));
        !(declarations == HIDDEN && may_be_shown)
            && rules.any(|rule| declarations.iter().any(|it| rule.contains(it)))
    }
}

fn normalized(declarations: &str) -> String {
    declarations.to_ascii_lowercase().replace(char::is_whitespace, "")
}

fn declares(declarations: &str, wanted: &str) -> bool {
    declarations.split(';').any(|it| it.starts_with(wanted))
}

fn without_comments(css: &str) -> String {
    let mut pieces = css.split("/*");
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|it| Some(it.split_once("*/")?.1))).collect()
}
