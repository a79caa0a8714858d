//! The loads, stores and atomic updates of `Unsafe`, whose names and descriptors follow a rule.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// Plain or volatile.
    Get,
    Put,
    PutVolatile,
    CompareAndSet,
    CompareAndExchange,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Addressing {
    ObjectAndOffset,
    /// Only JDK 8 has natives that take an address alone.
    Absolute,
}

/// An instance method of `Unsafe`.
#[derive(Clone, Copy)]
pub struct Accessor {
    pub operation: Operation,
    pub addressing: Addressing,
    /// The descriptor of the value.
    pub value: &'static str,
}

const OBJECT: &str = "Ljava/lang/Object;";

const TYPES: [(&str, &str); 11] = [
    ("Boolean", "Z"),
    ("Byte", "B"),
    ("Char", "C"),
    ("Short", "S"),
    ("Int", "I"),
    ("Long", "J"),
    ("Float", "F"),
    ("Double", "D"),
    ("Address", "J"),
    ("Object", OBJECT),
    ("Reference", OBJECT),
];

impl Accessor {
    /// The overloads of a name such as `putIntVolatile`. Any other name has none.
    pub fn named(name: &[u8]) -> Vec<Accessor> {
        let Some((operation, value)) = parse(name) else { return Vec::new() };
        let mut forms = vec![Accessor { operation, addressing: Addressing::ObjectAndOffset, value }];
        if matches!(operation, Operation::Get | Operation::Put) && value != OBJECT {
            forms.push(Accessor { operation, addressing: Addressing::Absolute, value });
        }
        forms
    }

    pub fn descriptor(&self) -> String {
        let value = self.value;
        let object = if self.addressing == Addressing::ObjectAndOffset { OBJECT } else { "" };
        match self.operation {
            Operation::Get => format!("({object}J){value}"),
            Operation::Put | Operation::PutVolatile => format!("({object}J{value})V"),
            Operation::CompareAndSet => format!("({object}J{value}{value})Z"),
            Operation::CompareAndExchange => format!("({object}J{value}{value}){value}"),
        }
    }
}

fn parse(name: &[u8]) -> Option<(Operation, &'static str)> {
    let name = std::str::from_utf8(name).ok()?;
    let (verb, suffix, value) = TYPES.iter().find_map(|(word, value)| {
        let (verb, suffix) = name.split_once(word)?;
        Some((verb, suffix, *value))
    })?;
    let operation = match (verb, suffix) {
        ("get", "" | "Volatile") => Operation::Get,
        ("put", "") => Operation::Put,
        ("put", "Volatile") | ("putOrdered", "") => Operation::PutVolatile,
        ("compareAndSet" | "compareAndSwap", "") => Operation::CompareAndSet,
        ("compareAndExchange", "") => Operation::CompareAndExchange,
        _ => return None,
    };
    Some((operation, value))
}
