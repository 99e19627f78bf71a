//! Holds the store to a plain sorted list.

use super::*;

/// The order in which nodes were scheduled, which the store itself never needs.
type Serial = u64;

impl Payload for Serial {
    type Alignment = ();
}

fn check_invariants(store: &Store<Serial>) {
    assert!(store.marks.is_sorted_by(|older, younger| older > younger));
    assert_eq!(store.marks.len(), store.queues.len());
    let mut everything = Vec::new();
    for (rank, queue) in store.queues.iter().enumerate() {
        let nodes = &store.lists.nodes;
        let (mut prev, mut deadlines) = (queue.list.0, Vec::new());
        loop {
            let key = nodes[prev].next;
            assert_eq!(nodes[key].prev, prev);
            if key == queue.list.0 {
                break;
            }
            deadlines.push(nodes[key].deadline);
            everything.push((nodes[key].deadline, nodes[key].payload));
            prev = key;
        }
        assert!(deadlines.is_sorted());
        assert!(
            deadlines
                .iter()
                .all(|&deadline| deadline <= store.marks[rank])
        );

        let entries = store.heap.iter().filter(|entry| entry.0.rank() == rank);
        let keys: Vec<Instant> = entries.map(|entry| entry.0.bound()).collect();
        assert_eq!(keys.len(), usize::from(queue.in_heap));
        match deadlines.first() {
            _ if rank + 1 == store.queues.len() => assert!(!queue.in_heap),
            Some(&head) => assert!(keys[0] <= head),
            None => {}
        }
    }
    assert_eq!(everything.len(), store.scheduled());
    everything.sort_by_key(|&(deadline, _)| deadline);
    assert!(everything.is_sorted(), "ties are out of scheduling order");
}

fn agrees_with_sorted_list(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let spread = [3, 20, 1000, 100_000][seed as usize % 4];
    let mut store = Store::<Serial>::default();
    let mut sorted: Vec<(Instant, Serial, Key)> = Vec::new();
    let mut keys: Vec<Key> = Vec::new();
    let mut now = 0;
    for serial in 0..1500 {
        // Growth and decay alternate, so that sweeps happen.
        let growing = serial % 600 < 400;
        match rng.u8(0..10) {
            step @ 0..7 if keys.is_empty() || (growing && step < 5) || step == 6 => {
                if step < 4 || keys.is_empty() {
                    keys.push(store.insert(serial));
                } else {
                    rng.shuffle(&mut keys);
                }
                let key = *keys.last().unwrap();
                let deadline = match rng.u8(0..30) {
                    0 => Instant::NEVER,
                    _ => Instant::from_nanos(now + rng.i64(-2..spread)),
                };
                *store.payload(key) = serial;
                store.schedule(key, deadline);
                assert!(!store.was_popped(key));
                sorted.retain(|entry| entry.2 != key);
                sorted.extend((deadline != Instant::NEVER).then_some((deadline, serial, key)));
                sorted.sort_by_key(|entry| (entry.0, entry.1));
            }
            0..7 => {
                let key = keys.swap_remove(rng.usize(..keys.len()));
                store.remove(key);
                sorted.retain(|entry| entry.2 != key);
            }
            7 if rng.u8(0..20) == 0 => {
                store.sweep();
                assert!(store.queues() <= store.scheduled());
                assert_eq!(store.heap_entries(), store.queues());
            }
            7 => assert_eq!(
                store.next_deadline(),
                sorted.first().map_or(Instant::NEVER, |entry| entry.0)
            ),
            _ => {
                now += rng.i64(0..=spread / 100 + 1);
                let now = Instant::from_nanos(now);
                let due = sorted.partition_point(|entry| entry.0 <= now);
                for (deadline, _, key) in sorted.drain(..due) {
                    assert_eq!(store.pop_due(now), Some(key));
                    assert_eq!(store.deadline(key), deadline);
                    assert!(store.was_popped(key));
                }
                assert_eq!(store.pop_due(now), None);
            }
        }
        assert_eq!((store.len(), store.scheduled()), (keys.len(), sorted.len()));
        check_invariants(&store);
    }
}

#[test]
fn random_steps_agree_with_a_sorted_list() {
    (0..40).for_each(agrees_with_sorted_list);
}

fn store_of(deadlines: impl IntoIterator<Item = i64>) -> (Store<Serial>, Vec<Key>) {
    let mut store = Store::default();
    let keys = deadlines.into_iter().zip(0..).map(|(deadline, serial)| {
        let key = store.insert(serial);
        store.schedule(key, Instant::from_nanos(deadline));
        key
    });
    let keys = keys.collect();
    (store, keys)
}

#[test]
fn each_duration_needs_one_queue_at_most() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (store, _) = store_of((0..20_000).map(|now| now + 777 * rng.i64(1..=12)));
    assert!(store.heap_entries() <= 12);
}

#[test]
fn deadlines_given_latest_first_share_one_queue() {
    let (store, _) = store_of((0..1000).rev());
    assert_eq!(store.queues(), 1);
}

#[test]
fn emptied_queues_are_swept_out_unasked() {
    let nested_pairs = (0..500).flat_map(|depth| [depth, 1000 - depth]);
    let (mut store, keys) = store_of(nested_pairs);
    assert!(store.queues() > 100);
    for key in keys {
        store.remove(key);
    }
    assert!(store.queues() <= FEW_QUEUES);
}

#[test]
fn a_sweep_joins_queues_that_no_longer_overlap() {
    let (mut store, keys) = store_of([10, 40, 20, 30]);
    assert_eq!(store.queues(), 2);
    store.sweep();
    assert_eq!(store.queues(), 2);

    store.remove(keys[0]);
    store.sweep();
    assert_eq!(store.queues(), 1);
    check_invariants(&store);
    let popped: Vec<Key> = std::iter::from_fn(|| store.pop_due(Instant::LAST)).collect();
    assert_eq!(popped, [keys[2], keys[3], keys[1]]);
}

#[test]
fn a_sweep_keeps_equal_deadlines_in_order() {
    let (mut store, keys) = store_of([10, 20, 30, 20]);
    store.remove(keys[0]);
    store.sweep();
    check_invariants(&store);
    let popped: Vec<Key> = std::iter::from_fn(|| store.pop_due(Instant::LAST)).collect();
    assert_eq!(popped, [keys[1], keys[3], keys[2]]);
}

#[test]
fn resets_alone_do_not_pile_up_queues() {
    // Each pair falls below every mark but not below the youngest head, so it starts a new queue.
    let (mut store, keys) = store_of([0, 0]);
    for depth in 0..1000 {
        store.schedule(keys[0], Instant::from_nanos(depth));
        store.schedule(keys[1], Instant::from_nanos(10_000 - depth));
        assert!(store.queues() <= 2 * FEW_QUEUES);
    }
    check_invariants(&store);
}

#[test]
fn a_node_is_set_aside_only_under_its_ticket_and_until_it_is_scheduled() {
    let (mut store, keys) = store_of([1, 2]);
    let neighbour = keys[0].index();
    assert!(!store.is_set_aside(keys[1], neighbour));

    store.set_aside(keys[1], 7);
    assert_eq!(store.scheduled(), 1);
    assert!(store.is_set_aside(keys[1], 7));
    assert!(!store.is_set_aside(keys[1], 8));

    store.schedule(keys[1], Instant::from_nanos(3));
    assert!(!store.is_set_aside(keys[1], 7));
}
