//! Wakers that tell when they were woken, and whether anything still holds them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Wake, Waker};

use dueline::time::Instant;

use super::reference::HostId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProbeId(u32);

type Wakes = Arc<Mutex<Vec<(ProbeId, Instant)>>>;

struct Probe(ProbeId, Wakes);

impl Wake for Probe {
    fn wake(self: Arc<Self>) {
        self.1.lock().unwrap().push((self.0, Instant::now()));
    }
}

#[derive(Default)]
pub struct Probes {
    last: ProbeId,
    issued: BTreeMap<ProbeId, (HostId, Weak<Probe>)>,
    wakes: Wakes,
}

impl Probes {
    pub fn issue(&mut self, host: HostId) -> (ProbeId, Waker) {
        self.last.0 += 1;
        let probe = Arc::new(Probe(self.last, Arc::clone(&self.wakes)));
        self.issued
            .insert(self.last, (host, Arc::downgrade(&probe)));
        (self.last, probe.into())
    }

    pub fn waker(&self, id: ProbeId) -> Waker {
        let probe = self.issued[&id].1.upgrade();
        probe.expect("a pending timer keeps its waker").into()
    }

    pub fn take_wakes(&self) -> Vec<(ProbeId, Instant)> {
        mem::take(&mut self.wakes.lock().unwrap())
    }

    pub fn held_by(&mut self, host: HostId) -> Vec<ProbeId> {
        self.issued.retain(|_, (_, probe)| probe.strong_count() > 0);
        let held = self.issued.iter().filter(|(_, (at, _))| *at == host);
        held.map(|(&id, _)| id).collect()
    }
}
