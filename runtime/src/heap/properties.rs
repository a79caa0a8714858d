//! Seeded property tests of the collectors, without Java. A random program changes a graph both in the heap and in a plain
//! model, while collections and steps of the cycle come in a random order.

use super::cycle::{Cycle, Phase};
use super::full::{self, HugeObjects};
use super::mutators::Mutators;
use super::nursery::{self, Errand, Promotion};
use super::scan::object_at;
use super::spaces::{self, Settings, Spaces, Stress};
use super::verify;
use crate::classfile::BasicType;
use crate::model::layout::*;
use crate::model::{Class, Global, Loader, Obj, Offset, Owner, Root, RootWord, Shape, Slot, Strength, metaspace};
use crate::thread::RootVisitor;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const SEEDS: u64 = 6;
const STEPS: usize = 60_000;
const LOCALS: usize = 24;
const LARGE: usize = 100 << 10;

/// An object's number, which its header holds. Null is 0.
type Id = u32;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Default)]
struct Stack {
    locals: RefCell<[usize; LOCALS]>,
    pinned: Vec<usize>,
}

impl Mutators for Stack {
    fn visit_stacks(&self, visitor: &mut impl RootVisitor) {
        self.locals.borrow_mut().iter_mut().for_each(|word| visitor.reference(word));
        for &array in &self.pinned {
            let mut word = array;
            visitor.reference(&mut word);
            assert_eq!(word, array, "a pinned array has moved");
        }
    }

    fn pinned(&self) -> Vec<usize> {
        let mut pinned = self.pinned.clone();
        pinned.sort_unstable();
        pinned.dedup();
        pinned
    }
}

fn new_class(shape: Shape, instance_size: u32, reference_offsets: &[u32]) -> &'static Class {
    let loader = Loader::bootstrap();
    let blank = Class::blank(Owner::permanent(), loader, &loader.unnamed_module);
    let class = Class { shape, instance_size, element_shift: 2, reference_offsets: reference_offsets.into(), ..blank };
    let address = metaspace::allocate_at(None, Class::block_size(0)).unwrap();
    // SAFETY: the block is ours, and is never freed.
    unsafe {
        (address as *mut Class).write(class);
        Class::from_id(address as u32)
    }
}

fn object<'t>(address: usize) -> Option<Obj<'t>> {
    // SAFETY: the tests keep no object across a collection.
    unsafe { Obj::from_address(address) }
}

fn id_of(object: Option<Obj>) -> Id {
    object.map_or(0, |object| object.header().load(Relaxed))
}

fn slot(object: Obj<'_>, index: usize) -> Slot<'_> {
    let first = if object.class().shape == Shape::Plain { HEADER_SIZE } else { elements_start(BasicType::Reference) };
    // SAFETY: the model has a slot at that index.
    unsafe { object.slot_at(Offset(first + 4 * index as u32)) }
}

struct Program<'a> {
    random: Random,
    spaces: &'a mut Spaces,
    cycle: Cycle,
    classes: [&'static Class; 3],
    stack: Stack,
    /// By number: what the object's slots hold.
    model: FxHashMap<Id, Vec<Id>>,
    last_id: Id,
    local_ids: [Id; LOCALS],
    roots: Vec<(Root, Id)>,
    globals: Vec<(Global, Strength, Id)>,
    markings: usize,
    evacuations: usize,
}

impl Program<'_> {
    fn local(&self, index: usize) -> Option<Obj<'static>> {
        object(self.stack.locals.borrow()[index])
    }

    fn set_local(&mut self, index: usize, value: Option<Obj>, id: Id) {
        assert_eq!(id_of(value), id);
        self.stack.locals.borrow_mut()[index] = Obj::bits(value) as usize;
        self.local_ids[index] = id;
    }

    fn allocate(&mut self) -> Obj<'static> {
        let [pair, references, integers] = self.classes;
        let longest = [8, 8, 8, 8, 40, 300, 3000][self.random.below(7)];
        let length = if self.random.below(300) == 0 { LARGE / 4 } else { self.random.below(longest) };
        let (class, size, slots) = match self.random.below(5) {
            0 => (integers, integers.array_size(length), 0),
            1 => (references, references.array_size(length), length),
            _ => (pair, pair.instance_size as usize, 2),
        };
        let address = loop {
            if size >= LARGE {
                break self.spaces.take_for_young_array(size).address;
            }
            match spaces::take_young(size) {
                Some(address) => break address,
                None if self.spaces.pass_obstacle() => {}
                None => self.collect_nursery(),
            }
        };
        self.last_id += 1;
        self.model.insert(self.last_id, vec![0; slots]);
        // SAFETY: the memory is ours, and gets the words of its class.
        unsafe {
            (address as *mut u8).write_bytes(0, size);
            let object = object_at(address);
            object.write(Offset(0), self.last_id);
            object.write(CLASS_OFFSET, class.id());
            if class.shape != Shape::Plain {
                object.write(ARRAY_LENGTH, length as u32);
            }
            if class.shape == Shape::PrimitiveArray {
                object.write_elements(0, &vec![self.last_id; length]);
            }
            object
        }
    }

    fn step(&mut self) {
        let [first, second] = [(); 2].map(|()| self.random.below(LOCALS));
        let holder = self.local_ids[first];
        let slots = self.model.get(&holder).map_or(0, Vec::len);
        let index = self.random.below(slots.max(1));
        match self.random.below(1000) {
            0..250 => {
                let new = self.allocate();
                self.set_local(first, Some(new), self.last_id);
            }
            250..600 if slots > 0 => {
                slot(self.local(first).unwrap(), index).store(self.local(second));
                self.model.get_mut(&holder).unwrap()[index] = self.local_ids[second];
            }
            600..800 if slots > 0 && self.model[&holder][index] != 0 => {
                self.set_local(second, slot(self.local(first).unwrap(), index).load(), self.model[&holder][index]);
            }
            800..900 => self.use_root(first),
            900..930 => self.use_global(first),
            930..933 => self.pin(first),
            933..990 => self.work_concurrently(),
            990..997 => self.collect_nursery(),
            997 if self.random.below(12) == 0 => self.collect_fully(),
            _ => {}
        }
    }

    fn use_root(&mut self, local: usize) {
        let index = self.random.below(self.roots.len());
        let (root, id) = self.roots[index];
        if id == 0 || self.random.below(5) == 0 {
            root.set(self.local(local));
            self.roots[index].1 = self.local_ids[local];
        } else {
            self.set_local(local, object(root.word().load(Relaxed)), id);
        }
    }

    fn use_global(&mut self, local: usize) {
        let index = self.random.below(200);
        if let Some(&(global, strength, id)) = self.globals.get(index) {
            // This may bring back an object that only a weak global refers to.
            if strength == Strength::Strong || !global.is_cleared() {
                self.set_local(local, object(global.word().load(Relaxed)), id);
            }
            self.globals.swap_remove(index).0.free();
        } else if let Some(value) = self.local(local) {
            let strength = [Strength::Strong, Strength::Weak][self.random.below(2)];
            self.globals.push((Global::new(strength, value), strength, self.local_ids[local]));
        }
    }

    fn pin(&mut self, local: usize) {
        match self.local(local) {
            Some(array) if array.class().shape == Shape::PrimitiveArray => self.stack.pinned.push(array.address()),
            _ if self.random.below(3) == 0 => drop(self.stack.pinned.pop()),
            _ => {}
        }
    }

    fn work_concurrently(&mut self) {
        match self.cycle.phase() {
            Phase::Marking => drop(self.cycle.mark()),
            _ => self.cycle.tidy(self.spaces),
        }
    }

    fn collect_nursery(&mut self) {
        let promotion = if self.random.below(4) == 0 { Promotion::All } else { Promotion::ByAge };
        // SAFETY: there is no other thread, and no buffer.
        let errand = unsafe { self.cycle.errand(&self.stack, self.spaces) };
        self.evacuations += usize::from(!errand.condemned.ranges.is_empty());
        // SAFETY: as above.
        let outcome = unsafe { nursery::collect(&self.stack, self.spaces, promotion, errand) };
        self.cycle.learn(outcome.findings, self.spaces);
        if self.cycle.phase() == Phase::AwaitingRemark {
            let deadline = Instant::now() + Duration::from_secs(3600 * self.random.below(2) as u64);
            self.markings += usize::from(self.cycle.remark(&self.stack, self.spaces, deadline).is_some());
        } else if self.cycle.has_ended() || self.cycle.can_start() && self.random.below(8) == 0 {
            self.cycle.start(&self.stack, self.spaces);
        }
        self.spaces.open_eden();
        if self.random.below(8) == 0 {
            self.check();
        }
    }

    fn collect_fully(&mut self) {
        self.cycle.abandon(self.spaces);
        // SAFETY: as in `collect_nursery`.
        unsafe {
            nursery::collect(&self.stack, self.spaces, Promotion::All, Errand::default());
            full::collect(&self.stack, self.spaces, HugeObjects::Move);
        }
        self.spaces.open_eden();
        let (_, reachable_bytes) = self.check();
        assert_eq!(self.spaces.old.used, reachable_bytes);
    }

    /// Compares all that is strongly reachable with the model. Gives its numbers, and its bytes in the old space.
    fn check(&self) -> (FxHashSet<Id>, usize) {
        verify::heap(&self.stack, self.spaces);
        let held = |word: RootWord, id: Id| (object(word.load(Relaxed)), id);
        let mut pending: Vec<_> = (0..LOCALS).map(|index| (self.local(index), self.local_ids[index])).collect();
        pending.extend(self.stack.pinned.iter().map(|&array| (object(array), id_of(object(array)))));
        pending.extend(self.roots.iter().map(|&(root, id)| held(root.word(), id)));
        let strong = self.globals.iter().filter(|(_, strength, _)| *strength == Strength::Strong);
        pending.extend(strong.map(|&(global, _, id)| held(global.word(), id)));
        let mut addresses = FxHashMap::default();
        let mut bytes = 0;
        while let Some((value, id)) = pending.pop() {
            assert_eq!(id_of(value), id);
            let Some(value) = value else { continue };
            if let Some(earlier) = addresses.insert(id, value.address()) {
                assert_eq!(earlier, value.address(), "an object has two copies");
                continue;
            }
            bytes += if value.address() >= OLD_SPACE { value.size() } else { 0 };
            pending.extend(self.model[&id].iter().enumerate().map(|(index, &id)| (slot(value, index).load(), id)));
            if value.class().shape == Shape::PrimitiveArray {
                // SAFETY: it is an array of this type.
                assert!(unsafe { &*value.elements::<u32>() }.iter().all(|&element| element == id));
            }
        }
        for (global, _, id) in &self.globals {
            assert!(addresses.get(id).is_none_or(|&address| address == global.word().load(Relaxed)));
        }
        (addresses.into_keys().collect(), bytes)
    }

    /// Once the program stands still, cycles alone free all that is dead.
    fn check_that_cycles_free_all(&mut self) {
        self.stack.pinned.clear();
        let markings = self.markings;
        while self.markings < markings + 4 {
            (0..8).for_each(|_| self.work_concurrently());
            self.collect_nursery();
        }
        let (reachable, reachable_bytes) = self.check();
        assert_eq!(self.spaces.old.used, reachable_bytes);
        assert!(self.globals.iter().all(|(global, _, id)| global.is_cleared() != reachable.contains(id)));
    }
}

/// One test, since a process has one heap.
#[test]
fn collections_keep_what_is_reachable_and_free_the_rest() {
    let settings = Settings {
        max_size: 256 << 20,
        initial_size: 0,
        reference_shift: *REFERENCE_SHIFTS.start(),
        threads: 5,
        pause_target: Duration::from_millis(10),
        stress: Stress::On,
    };
    // SAFETY: no other test uses the heap or the metaspace.
    unsafe { spaces::reserve(settings) }.unwrap();
    let start = elements_start(BasicType::Int);
    let mut program = Program {
        random: Random(0),
        spaces: &mut spaces::spaces(),
        cycle: Cycle::default(),
        classes: [
            new_class(Shape::Plain, 16, &[8, 12]),
            new_class(Shape::ReferenceArray, start, &[]),
            new_class(Shape::PrimitiveArray, start, &[]),
        ],
        stack: Stack::default(),
        model: FxHashMap::default(),
        last_id: 0,
        local_ids: [0; LOCALS],
        roots: (0..1000).map(|_| (Root::new(Strength::Strong, None), 0)).collect(),
        globals: Vec::new(),
        markings: 0,
        evacuations: 0,
    };
    for seed in 0..SEEDS {
        println!("seed {seed}");
        program.random = Random(seed);
        (0..STEPS).for_each(|_| program.step());
        program.check_that_cycles_free_all();
    }
    assert!(program.markings > 100 && program.evacuations > 100, "{} {}", program.markings, program.evacuations);
}
