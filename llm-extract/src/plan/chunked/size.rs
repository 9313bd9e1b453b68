//! Learns how large a chunk can be, so that a size whose reply was cut off is not tried repeatedly.

/// What is known of the chunk sizes that fit, in characters. The documents of a batch share one.
#[derive(Default)]
pub(crate) struct Size {
    /// The sizes whose replies fit the output cap. They depend on how dense the items are.
    answered: Bounds,
    /// The sizes that fit the model's context.
    read: Bounds,
    /// The bytes of the longest answer so far.
    longest_answer: usize,
    /// How many chunks in a row were near the size limit, and had answers under half of
    /// `longest_answer`.
    light_chunks: u32,
    /// Whether the last chunk to fail was a single unit. That unit, and not the chunk size, then
    /// caused the failures before it, so the bounds are too low.
    is_misled: bool,
}

#[derive(Default)]
struct Bounds {
    fits: usize,
    fails: Option<usize>,
}

impl Bounds {
    /// The size to try next, by bisection. The search ends when a closer bound would save less than
    /// a fifth of the calls.
    fn limit(&self) -> usize {
        match self.fails {
            None => usize::MAX,
            // Two thirds, so that the larger half of the failed chunk fits without another cut.
            Some(fails) if self.fits == 0 => fails / 3 * 2,
            Some(fails) if fails - self.fits <= self.fits / 4 => self.fits,
            Some(fails) => self.fits.midpoint(fails),
        }
    }

    fn fit(&mut self, chars: usize) {
        if self.fails.is_none_or(|fails| chars < fails) {
            self.fits = self.fits.max(chars);
        }
    }

    fn fail(&mut self, chars: usize) {
        self.fails = Some(self.fails.map_or(chars, |fails| fails.min(chars)));
        if self.fits >= chars {
            self.fits = chars / 6 * 5;
        }
    }
}

impl Size {
    /// The largest size that fitted and the smallest that failed, first for the output cap and then
    /// for the context. 0 stands for no failure.
    pub fn bounds(&self) -> [usize; 4] {
        let (answered, read) = (&self.answered, &self.read);
        match self.is_misled {
            true => [0; 4],
            false => {
                [answered.fits, answered.fails.unwrap_or(0), read.fits, read.fails.unwrap_or(0)]
            }
        }
    }

    pub fn within([answered, cut_off, read, too_long]: [usize; 4]) -> Self {
        let bounds = |fits, fails| Bounds { fits, fails: (fails > fits).then_some(fails) };
        Self {
            answered: bounds(answered, cut_off),
            read: bounds(read, too_long),
            ..Self::default()
        }
    }

    pub fn limit(&self) -> usize {
        self.answered.limit().min(self.read.limit()).max(1)
    }

    pub fn fitted(&mut self, chars: usize, answer_bytes: usize) {
        if self.is_misled {
            *self = Self::default();
        }
        let is_light = answer_bytes * 2 < self.longest_answer && chars >= self.answered.limit() / 2;
        self.light_chunks = if is_light { self.light_chunks + 1 } else { 0 };
        self.longest_answer = self.longest_answer.max(answer_bytes);
        self.answered.fit(chars);
        self.read.fit(chars);
        // Three short answers in a row mean that the items have become sparse, so try larger chunks.
        if self.light_chunks >= 3 {
            let Bounds { fits, fails } = self.answered;
            let fails = fails.map(|fails| fails.saturating_mul(2));
            (self.answered, self.light_chunks) = (Bounds { fits: fits * 2, fails }, 0);
        }
    }

    pub fn was_cut_off(&mut self, chars: usize) {
        self.answered.fail(chars);
    }

    /// Records that the model ended its list after `chars`, with items left. It is expected to stop
    /// after about as much text again.
    pub fn stopped_after(&mut self, chars: usize) {
        self.answered.fail(chars + chars / 8);
        self.answered.fits = self.answered.fits.min(chars - chars / 16);
    }

    pub fn was_too_long(&mut self, chars: usize) {
        self.read.fail(chars);
    }

    /// Records that a single unit did not fit. The sizes are reset only once something fits, so a
    /// model that is always cut off costs little.
    pub fn one_unit_failed(&mut self) {
        self.is_misled = true;
    }
}
