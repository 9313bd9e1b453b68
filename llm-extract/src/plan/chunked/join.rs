//! Joins the items that several chunks gave for one list.
//!
//! Two items are merged only if they are surely the same: one contains all that the other says,
//! both were read at the same place, and one of the two chunks saw that place only as context.
//! Equal items at two places are both kept.

use std::collections::{HashMap, HashSet};

use super::node::{Node, Value};
use super::places::unshared;
use crate::chunk::Units;
use crate::json::Tree;

/// Many items may have a value at one place, such as an account number. Only this many of the latest
/// are compared with a new item, which keeps the time linear.
const OWNERS: usize = 3;

/// `lists` has each chunk's items, in the text's order.
pub(super) fn join(lists: Vec<Vec<Node>>) -> Vec<Node> {
    let mut joined = Joined::default();
    lists.into_iter().for_each(|list| joined.add(list));
    joined.items.into_iter().flatten().collect()
}

#[derive(Default)]
struct Joined {
    /// `None` for an item that has moved to a later chunk's position.
    items: Vec<Option<Node>>,
    /// The items that have a field at each byte.
    owners: HashMap<usize, Vec<usize>>,
}

impl Joined {
    fn add(&mut self, list: Vec<Node>) {
        let (known, unshared, mut paired) = (self.items.len(), unshared(&list), HashSet::new());
        for (position, item) in list.into_iter().enumerate() {
            let partner = self.partner(&item, &unshared, &paired);
            let partner = partner.or_else(|| self.left_open(&item).filter(|_| position == 0));
            match partner.and_then(|index| Some((index, self.items[index].take()?))) {
                // The merged item takes its position in the list from the chunk in which it begins.
                Some((_, earlier)) if is_all_borrowed(&earlier) && !is_all_borrowed(&item) => {
                    self.items.push(Some(combine(earlier, item)));
                }
                Some((index, earlier)) => {
                    paired.insert(index);
                    self.items[index] = Some(combine(earlier, item));
                }
                None => self.items.push(Some(item)),
            }
        }
        let mut changed: Vec<_> = paired.into_iter().chain(known..self.items.len()).collect();
        changed.sort_unstable();
        for index in changed {
            for start in self.items[index].iter().flat_map(starts) {
                let owners = self.owners.entry(start).or_default();
                if !owners.iter().rev().take(OWNERS).any(|owner| *owner == index) {
                    owners.push(index);
                }
            }
        }
    }

    /// The index of the earlier item that is surely the same as `item`.
    ///
    /// `unshared` has the places that belong to just one item of the reply that gave `item`. `paired`
    /// has the earlier items that this reply has already matched, which cannot be matched again.
    fn partner(
        &self,
        item: &Node,
        unshared: &HashSet<usize>,
        paired: &HashSet<usize>,
    ) -> Option<usize> {
        starts(item).into_iter().find_map(|start| {
            let owners = self.owners.get(&start)?.iter().rev();
            let owners = owners.filter_map(|&index| Some((index, self.items[index].as_ref()?)));
            let owners: Vec<_> = owners.take(OWNERS).collect();
            let is_exclusive = owners.len() == 1 && unshared.contains(&start);
            let mut free = owners.into_iter().filter(|(index, _)| !paired.contains(index));
            free.find(|(_, earlier)| is_same(earlier, item, is_exclusive)).map(|(index, _)| index)
        })
    }

    /// The index of the last item, if `item` only adds entries to that item's lists.
    fn left_open(&self, item: &Node) -> Option<usize> {
        let last = self.items.last()?.as_ref()?;
        let has_entries = |it: &Node| !it.inner_items().is_empty();
        let is_rest = item.fields().is_empty() && has_entries(item);
        (is_rest && has_entries(last) && !last.fields().is_empty()).then(|| self.items.len() - 1)
    }
}

fn starts(item: &Node) -> Vec<usize> {
    item.fields().into_iter().filter_map(|leaf| Some(leaf.place.as_ref()?.start)).collect()
}

fn is_all_borrowed(item: &Node) -> bool {
    item.leaves().iter().all(|leaf| leaf.is_borrowed || leaf.place.is_none())
}

/// Whether two items are the same one. `is_exclusive` says that they have a place in common that no
/// other item has.
fn is_same(earlier: &Node, later: &Node, is_exclusive: bool) -> bool {
    let Some(pairs) = common_fields(earlier, later).or_else(|| common_fields(later, earlier))
    else {
        return false;
    };
    let placed: Vec<_> =
        pairs.iter().filter(|(a, b)| a.place.is_some() && b.place.is_some()).collect();
    if !placed.iter().all(|(a, b)| a.is_borrowed || b.is_borrowed) {
        return false;
    }
    // One common place is not enough, since it may be a value that both items inherit, such as an
    // account number. Items with no lists need all their values located, or two common places. Items
    // with lists need a place that no other item has.
    match earlier.inner_items().is_empty() && later.inner_items().is_empty() {
        true => {
            placed.len() == pairs.len()
                || placed.iter().filter(|(a, b)| a.place == b.place).count() > 1
        }
        false => is_exclusive,
    }
}

/// Whether everything in `part` is also in `whole`, and they have a field at the same place.
pub(super) fn is_part_of(part: &Node, whole: &Node) -> bool {
    let is_together = |(a, b): &(&Node, &Node)| a.place.is_some() && a.place == b.place;
    common_fields(part, whole).is_some_and(|pairs| pairs.iter().any(is_together))
}

/// Pairs each field of `part` with the same field of `whole`, if `whole` has them all with the same
/// values.
fn common_fields<'n>(part: &'n Node, whole: &'n Node) -> Option<Vec<(&'n Node, &'n Node)>> {
    let Value::Object(entries) = &part.value else {
        return (part.tree() == whole.tree())
            .then(|| part.leaves().into_iter().zip(whole.leaves()).collect());
    };
    let mut pairs = Vec::new();
    for (key, field) in entries {
        if !matches!(field.value, Value::List(_)) && !field.fields().is_empty() {
            pairs.extend(common_fields(field, whole.get(key)?)?);
        }
    }
    Some(pairs)
}

/// Merges two readings of one item: the fuller one, with the lists of both.
fn combine(earlier: Node, later: Node) -> Node {
    let worth = |item: &Node| {
        let fields = item.fields();
        (fields.len(), fields.iter().filter(|leaf| !leaf.is_borrowed).count())
    };
    let is_later_kept = worth(&later) > worth(&earlier);
    let (mut kept, other) = if is_later_kept { (later, earlier) } else { (earlier, later) };
    add_lists(&mut kept, other, is_later_kept);
    kept
}

fn add_lists(kept: &mut Node, other: Node, is_other_first: bool) {
    // A missing value may carry a doubt, from a second opinion that has a value there.
    if other.is_blank() || matches!(other.value, Value::Object(_)) {
        let new: Vec<_> =
            other.doubts.iter().filter(|it| !kept.doubts.contains(it)).cloned().collect();
        kept.doubts.extend(new);
    }
    let (Value::Object(entries), Value::Object(others)) = (&mut kept.value, other.value) else {
        return;
    };
    for (key, other) in others {
        let Some((_, entry)) = entries.iter_mut().find(|(name, _)| *name == key) else {
            entries.push((key, other));
            continue;
        };
        if entry.is_blank() && !other.is_blank() {
            *entry = other;
        } else if let (Value::List(ours), Value::List(_)) = (&mut entry.value, &other.value) {
            let mut lists = vec![std::mem::take(ours), other.items().to_vec()];
            lists.rotate_left(usize::from(is_other_first));
            *ours = join(lists);
            entry.doubts.extend(other.doubts);
        } else {
            add_lists(entry, other, is_other_first);
        }
    }
}

/// Removes the repeats of a name that the text mentions throughout, as a contract does its parties.
///
/// Such an item has no number, stands in no table, and comes once in most of the replies. If any
/// reply has an item twice, the list is one of events, and all of it stays.
pub(super) fn without_mentions(units: &Units, mut items: Vec<Node>) -> Vec<Node> {
    let key = |item: &Node| item.tree().to_string().to_lowercase();
    let mut replies: HashMap<String, HashSet<u32>> = HashMap::new();
    if !items.iter().all(|item| replies.entry(key(item)).or_default().insert(item.origin.part)) {
        return items;
    }
    let all_replies = items.iter().map(|item| item.origin.part).collect::<HashSet<_>>().len();
    let is_half_repeats = replies.len() * 2 <= items.len();
    let is_mention = |item: &Node| {
        let count = replies[&key(item)].len();
        count * 2 > all_replies && (count > 2 || is_half_repeats) && is_name(units, item)
    };
    let mut seen = HashSet::new();
    items.retain(|item| !is_mention(item) || seen.insert(key(item)));
    items
}

/// Whether an item has no number, and stands in no table.
pub(super) fn is_name(units: &Units, item: &Node) -> bool {
    let is_in_table = |byte| {
        let unit = units.unit_at(byte);
        units.is_row(unit) && (units.is_row(unit + 1) || units.is_row(unit.wrapping_sub(1)))
    };
    // An amount or a date may be written as a text.
    let is_figure = |leaf: &&Node| match leaf.scalar() {
        Some(Tree::Text(text)) => {
            let digits = text.matches(char::is_numeric).count();
            digits > 0 && digits >= text.matches(char::is_alphabetic).count()
        }
        scalar => matches!(scalar, Some(Tree::Number(_))),
    };
    !item.leaves().iter().any(is_figure)
        && !item.places().iter().any(|place| is_in_table(place.start))
}
