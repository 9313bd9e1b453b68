//! One object whose keys several types divide: flattened fields, and a variant beside its tag.

use crate::read::coerce::spelling::{Match, find};
use crate::read::{Node, Reader};
use crate::report::RepairKind;
use crate::shape::Body;

impl Reader<'_> {
    pub(crate) fn is_claimed(&self, key: usize) -> bool {
        self.claimed.get(key) == Some(&true)
    }

    pub(crate) fn claim(&mut self, key: usize) {
        if self.claimed.len() <= key {
            self.claimed.resize(key + 1, false);
        }
        self.claimed[key] = true;
        self.claims.push(key);
    }

    /// Gives up all claims but the first `keep`.
    pub(crate) fn release(&mut self, keep: usize) {
        for key in self.claims.drain(keep.min(self.claims.len())..) {
            self.claimed[key] = false;
        }
    }

    /// The keys that a map or a free-form value reads. In a shared object it takes all that are left.
    pub(crate) fn take_keys(&mut self, node: Node, wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        let doc = self.doc;
        if !node.is(Node::SHARED) {
            return doc.keys(node.index()).collect();
        }
        let is_free = |&key: &usize| !self.is_claimed(key) && wanted(&doc.string(key));
        let keys: Vec<_> = doc.keys(node.index()).filter(is_free).collect();
        keys.iter().for_each(|&key| self.claim(key));
        keys
    }

    /// Claims the value of `name`, which may be absent. `None` if it has two.
    pub(crate) fn take_key(&mut self, node: Node, name: &str) -> Option<Node> {
        let (doc, mut slot, mut sound) = (self.doc, Node::ABSENT, true);
        for coerce in [false, self.options.coerce] {
            if !slot.is_absent() {
                break;
            }
            for key in doc.keys(node.index()) {
                let found = find(&doc.string(key), [(0, name, &[][..])].into_iter(), coerce);
                if matches!(found, Match::None) || self.is_claimed(key) {
                    continue;
                }
                if matches!(found, Match::Alike(_)) {
                    self.log(RepairKind::Spelling, key);
                }
                sound &= self.assign(&mut slot, key, true);
            }
        }
        sound.then_some(slot)
    }

    /// Deals with the keys that nothing claimed. Returns whether the object is sound.
    #[cold]
    pub(crate) fn close_shared(
        &mut self,
        node: Node,
        claims: usize,
        body: &'static Body,
        deny: bool,
    ) -> bool {
        let (doc, mut sound) = (self.doc, true);
        let left: Vec<_> = doc.keys(node.index()).filter(|&key| !self.is_claimed(key)).collect();
        if self.claims.len() == claims && !left.is_empty() {
            return self.wrong_body(node, body).unwrap_or(false);
        }
        left.into_iter().for_each(|key| sound &= self.unknown_key(key, body, deny));
        self.release(claims);
        sound
    }
}
