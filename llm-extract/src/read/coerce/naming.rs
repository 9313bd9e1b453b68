//! The words that are known to name an answer: in a lead-in, a tag, or the key of a wrapper.
//!
//! `Category: billing` and `Avoid: billing` have the same form. There are endless ways to say the
//! second, so only the first kind is listed, and any other word costs a re-ask.

use super::spelling::alike;

const NOUNS: &str = "answer result output response reply value data content text json solution \
    label category class classification type verdict decision prediction choice topic intent \
    sentiment total sum count number amount quantity price cost balance figure average mean \
    score rating list array item \
    antwort ergebnis kategorie réponse résultat catégorie respuesta resultado categoría \
    resposta categoria risposta risultato ответ результат категория \
    答案 回答 答え 结果 結果 类别 類別 分类 分類 カテゴリ カテゴリー 답변 정답 결과";

const QUALIFIERS: &str =
    "the my final correct best right extracted predicted chosen overall grand all";

/// Whether `word` is among the words of `list`, in any letter case.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| alike(known, word))
}

/// The words of a name such as `final_answer`, `final-answer` or `FinalAnswer`.
pub(crate) fn name_words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let pairs = rest.char_indices().skip(1).zip(rest.chars());
        let mut ends = pairs.filter(|&((_, c), before)| {
            !c.is_alphanumeric() || c.is_uppercase() && before.is_lowercase()
        });
        let word;
        (word, rest) = rest.split_at(ends.next().map_or(rest.len(), |((at, _), _)| at));
        (!word.is_empty()).then_some(word)
    })
}

/// What the answer may be called: any of the usual nouns, or a word of the type's own name.
#[derive(Clone, Default)]
pub(crate) struct Naming<'a> {
    pub type_names: Vec<&'a str>,
}

impl Naming<'_> {
    pub fn is_noun(&self, word: &str) -> bool {
        let is_own =
            |word| self.type_names.iter().flat_map(|it| name_words(it)).any(|it| alike(it, word));
        let mut forms = [word].into_iter().chain(word.strip_suffix('s'));
        forms.any(|word| is_among(NOUNS, word) || is_own(word))
    }

    /// Whether a word may be part of the answer's name, as `final` is of `final answer`.
    pub fn is_part(&self, word: &str) -> bool {
        self.is_noun(word) || is_among(QUALIFIERS, word)
    }

    /// Whether a key such as `towns` or `extracted_towns` names the items of a list.
    ///
    /// Only what looks like an English plural counts. `previous`, `excluidos` and `rejetés` also
    /// end in `s`, but say what became of the items.
    pub fn is_plural(&self, name: &str) -> bool {
        let mut words = name_words(name).skip_while(|word| self.is_part(word));
        let is_plural = |word: &str| {
            let word = word.to_ascii_lowercase();
            let has_ending = |endings: &[&str]| endings.iter().any(|it| word.ends_with(it));
            word.is_ascii()
                && word.ends_with('s')
                && !has_ending(&["us", "ss", "ados", "adas", "idos", "idas"])
        };
        words.next().is_some_and(is_plural) && words.next().is_none()
    }

    /// Whether a key or a tag such as `final_answer` names the answer.
    pub fn accepts(&self, name: &str) -> bool {
        name_words(name).all(|word| self.is_part(word)) && name_words(name).next().is_some()
    }
}
