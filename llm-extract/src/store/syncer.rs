//! Syncs a file to disk soon after each write, without making the writer wait.

use std::fs::File;
use std::io;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::sync::lock;

/// How long writes gather before they are synced together. A power cut loses about this much.
const DELAY: Duration = Duration::from_millis(500);

/// Its thread ends when this is dropped, after one last sync if a write is waiting for one.
pub(super) struct Syncer {
    writes: SyncSender<()>,
    error: Arc<Mutex<Option<io::Error>>>,
}

impl Syncer {
    pub fn start(file: &File) -> io::Result<Self> {
        let (file, (writes, written)) = (file.try_clone()?, sync_channel(1));
        let error = Arc::<Mutex<_>>::default();
        let report = error.clone();
        thread::Builder::new()
            .name("llm-extract-sync".to_owned())
            .spawn(move || *lock(&report) = sync_after_each(&written, &file).err())?;
        Ok(Self { writes, error })
    }

    /// Notes a write. It fails if an earlier sync has failed.
    pub fn note_write(&self) -> io::Result<()> {
        // If the channel is full, a sync is due already.
        let _ = self.writes.try_send(());
        self.take_error()
    }

    pub fn take_error(&self) -> io::Result<()> {
        lock(&self.error).take().map_or(Ok(()), Err)
    }
}

fn sync_after_each(written: &Receiver<()>, file: &File) -> io::Result<()> {
    written.iter().try_for_each(|()| {
        thread::sleep(DELAY);
        let _ = written.try_recv();
        file.sync_data()
    })
}
