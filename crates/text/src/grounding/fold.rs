//! One spelling for letters that differ only in case, width or the way an accent is encoded.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::chars::plain;

/// Unicode's canonical decompositions of lower-case Latin, Greek and Cyrillic letters and of kana.
/// Each mark is followed by pairs of a letter with it and the letter without it.
const ACCENTED: &[(char, &str)] = &[
    ('\u{300}', "àa èe ìi òo ùu ǜü ǹn ѐе ѝи ḕē ṑō ẁw ầâ ằă ềê ồô ờơ ừư ỳy"),
    (
        '\u{301}',
        "áa ée íi óo úu ýy ćc ĺl ńn ŕr śs źz ǘü ǵg ǻå ǽæ ǿø ΐϊ άα έε ήη ίι ΰϋ όο ύυ ώω \
        ϓϒ ѓг ќк ḉç ḗē ḯï ḱk ḿm ṍõ ṓō ṕp ṹũ ẃw ấâ ắă ếê ốô ớơ ứư",
    ),
    ('\u{302}', "âa êe îi ôo ûu ĉc ĝg ĥh ĵj ŝs ŵw ŷy ẑz ậạ ệẹ ộọ"),
    ('\u{303}', "ãa ñn õo ĩi ũu ṽv ẫâ ẵă ẽe ễê ỗô ỡơ ữư ỹy"),
    ('\u{304}', "āa ēe īi ōo ūu ǖü ǟä ǡȧ ǣæ ǭǫ ȫö ȭõ ȱȯ ȳy ӣи ӯу ḡg ḹḷ ṝṛ"),
    ('\u{306}', "ăa ĕe ğg ĭi ŏo ŭu йи ўу ӂж ӑа ӗе ḝȩ ặạ"),
    ('\u{307}', "ċc ėe ġg żz ȧa ȯo ḃb ḋd ḟf ḣh ṁm ṅn ṗp ṙr ṡs ṥś ṧš ṩṣ ṫt ẇw ẋx ẏy ẛſ"),
    (
        '\u{308}',
        "äa ëe ïi öo üu ÿy ϊι ϋυ ϔϒ ёе їі ӓа ӛә ӝж ӟз ӥи ӧо ӫө ӭэ ӱу ӵч ӹы ḧh ṏõ ṻū ẅw \
        ẍx ẗt",
    ),
    ('\u{309}', "ảa ẩâ ẳă ẻe ểê ỉi ỏo ổô ởơ ủu ửư ỷy"),
    ('\u{30a}', "åa ůu ẘw ẙy"),
    ('\u{30b}', "őo űu ӳу"),
    ('\u{30c}', "čc ďd ěe ľl ňn řr šs ťt žz ǎa ǐi ǒo ǔu ǚü ǧg ǩk ǯʒ ǰj ȟh"),
    ('\u{30f}', "ȁa ȅe ȉi ȍo ȑr ȕu ѷѵ"),
    ('\u{311}', "ȃa ȇe ȋi ȏo ȓr ȗu"),
    ('\u{31b}', "ơo ưu"),
    ('\u{323}', "ḅb ḍd ḥh ḳk ḷl ṃm ṇn ṛr ṣs ṭt ṿv ẉw ẓz ạa ẹe ịi ọo ợơ ụu ựư ỵy"),
    ('\u{324}', "ṳu"),
    ('\u{325}', "ḁa"),
    ('\u{326}', "șs țt"),
    ('\u{327}', "çc ģg ķk ļl ņn ŗr şs ţt ȩe ḑd ḩh"),
    ('\u{328}', "ąa ęe įi ųu ǫo"),
    ('\u{32d}', "ḓd ḙe ḽl ṋn ṱt ṷu"),
    ('\u{32e}', "ḫh"),
    ('\u{330}', "ḛe ḭi ṵu"),
    ('\u{331}', "ḇb ḏd ḵk ḻl ṉn ṟr ṯt ẕz ẖh"),
    (
        '\u{3099}',
        "がか ぎき ぐく げけ ごこ ざさ じし ずす ぜせ ぞそ だた ぢち づつ でて \
        どと ばは びひ ぶふ べへ ぼほ ゔう ゞゝ ガカ ギキ グク ゲケ ゴコ ザサ \
        ジシ ズス ゼセ ゾソ ダタ ヂチ ヅツ デテ ドト バハ ビヒ ブフ ベヘ ボホ \
        ヴウ ヷワ ヸヰ ヹヱ ヺヲ ヾヽ",
    ),
    ('\u{309a}', "ぱは ぴひ ぷふ ぺへ ぽほ パハ ピヒ プフ ペヘ ポホ"),
];

/// The full-width forms of U+FF61 to U+FF9D.
const KATAKANA: &str = "。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセ\
    ソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワン";

static BASE_AND_MARK: LazyLock<HashMap<char, (char, char)>> = LazyLock::new(|| {
    let pairs =
        ACCENTED.iter().flat_map(|&(mark, pairs)| pairs.split(' ').map(move |pair| (mark, pair)));
    let entry =
        |(mark, pair): (char, &str)| Some((pair.chars().next()?, (pair.chars().last()?, mark)));
    pairs.filter_map(entry).collect()
});

/// Appends `c` in lower case, at its usual width, and with its accents as separate marks.
pub(super) fn fold_into(folded: &mut String, c: char) {
    let c = match c {
        _ if c.is_ascii() => return folded.push(c.to_ascii_lowercase()),
        '\u{ff61}'..='\u{ff9d}' => KATAKANA.chars().nth(c as usize - 0xff61).unwrap_or(c),
        '\u{ff9e}' => '\u{3099}',
        '\u{ff9f}' => '\u{309a}',
        'İ' => 'I',
        _ => plain(c),
    };
    // Through upper case, so that `ß` meets `SS` and the two sigmas meet each other.
    c.to_uppercase().flat_map(char::to_lowercase).for_each(|c| decompose_into(folded, c));
}

fn decompose_into(folded: &mut String, c: char) {
    if let '가'..='힣' = c {
        // Hangul syllables are numbered by their 19 first, 21 middle and 28 last letters.
        let number = c as u32 - '가' as u32;
        let last = (!number.is_multiple_of(28)).then_some(0x11a7 + number % 28);
        let letters = [0x1100 + number / (21 * 28), 0x1161 + number / 28 % 21];
        folded.extend(letters.into_iter().chain(last).filter_map(char::from_u32));
    } else if let Some(&(base, mark)) = BASE_AND_MARK.get(&c) {
        decompose_into(folded, base);
        folded.push(mark);
    } else {
        folded.push(c);
    }
}
