//! Which commands are ordered before which, by vector clocks over in-order queues.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::ledger::Handle;
use crate::state::violation;

/// How many commands of one queue are held back at most, which bounds the memory they pin.
const MOST_HELD: usize = 64;

/// One command: its queue, and its place there counted from 1.
#[derive(Clone, Copy)]
pub struct Stamp {
    queue: usize,
    place: u64,
}

/// A set of commands: the first so many of each queue.
#[derive(Clone, Default)]
pub struct Clock(BTreeMap<usize, u64>);

impl Clock {
    pub fn covers(&self, stamp: Stamp) -> bool {
        self.0.get(&stamp.queue).is_some_and(|&place| place >= stamp.place)
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.stamps().all(|stamp| self.covers(stamp))
    }

    pub fn add(&mut self, stamp: Stamp) {
        let place = self.0.entry(stamp.queue).or_default();
        *place = stamp.place.max(*place);
    }

    pub fn join(&mut self, other: &Self) {
        other.stamps().for_each(|stamp| self.add(stamp));
    }

    /// The last command of each queue.
    pub fn stamps(&self) -> impl Iterator<Item = Stamp> {
        self.0.iter().map(|(&queue, &place)| Stamp { queue, place })
    }
}

#[derive(Clone)]
pub struct Command {
    pub stamp: Stamp,
    /// This command and all that must finish before it.
    pub clock: Clock,
    pub fails: bool,
}

#[derive(Default)]
struct Queue {
    issued: u64,
    clock: Clock,
    /// The commands held back, each with the user event that does it.
    gates: VecDeque<(Stamp, Handle)>,
}

#[derive(Default)]
pub struct Order {
    /// Indexed by number, since a driver reuses handles.
    queues: Vec<Queue>,
    numbers: HashMap<Handle, usize>,
    /// The command behind each event. User events have none.
    pub events: HashMap<Handle, Command>,
    flushed: Clock,
    /// What the host has waited for.
    pub awaited: Clock,
    /// What it knows to be over. Polling adds to this alone, as it does not synchronise memory.
    pub finished: Clock,
}

impl Order {
    pub fn add_queue(&mut self, queue: Handle) {
        self.numbers.insert(queue, self.queues.len());
        self.queues.push(Queue::default());
    }

    /// Everything enqueued on `queue` so far, and all that it waits for.
    pub fn clock_of(&self, queue: Handle) -> Clock {
        self.queues[self.numbers[&queue]].clock.clone()
    }

    pub fn flush(&mut self, queue: Handle) {
        let queue = self.numbers[&queue];
        self.flushed.add(Stamp { queue, place: self.queues[queue].issued });
    }

    /// The command that would come next on `queue`.
    pub fn next(&self, call: &str, queue: Handle, wait_list: &[Handle]) -> Command {
        let mut clock = self.clock_of(queue);
        let queue = self.numbers[&queue];
        for earlier in wait_list.iter().filter_map(|event| self.events.get(event)) {
            let submitted =
                self.flushed.covers(earlier.stamp) || self.finished.covers(earlier.stamp);
            if earlier.stamp.queue != queue && !submitted {
                violation!("{call} waits for an event of another queue that was not flushed");
            }
            clock.join(&earlier.clock);
        }
        let stamp = Stamp { queue, place: self.queues[queue].issued + 1 };
        clock.add(stamp);
        Command { stamp, clock, fails: false }
    }

    /// Records a command that the driver took. Returns a gate to open if too many are shut.
    pub fn issue(&mut self, command: &Command, gate: Option<Handle>) -> Option<Handle> {
        let queue = &mut self.queues[command.stamp.queue];
        queue.issued = command.stamp.place;
        queue.clock = command.clock.clone();
        queue.gates.extend(gate.map(|gate| (command.stamp, gate)));
        let too_many = queue.gates.len() > MOST_HELD;
        queue.gates.pop_front_if(|_| too_many).map(|(_, gate)| gate)
    }

    /// Hands over the gates that hold back any command of `clock`.
    pub fn take_gates(&mut self, clock: &Clock) -> Vec<Handle> {
        let mut gates = Vec::new();
        for last in clock.stamps() {
            let shut = &mut self.queues[last.queue].gates;
            while let Some((_, gate)) = shut.pop_front_if(|(stamp, _)| clock.covers(*stamp)) {
                gates.push(gate);
            }
        }
        gates
    }

    pub fn precedes(&self, earlier: &Clock, command: &Command) -> bool {
        earlier.stamps().all(|stamp| command.clock.covers(stamp) || self.awaited.covers(stamp))
    }
}
