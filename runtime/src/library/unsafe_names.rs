//! The accessors of `Unsafe` that the compiler turns into raw accesses, by their names.

/// An accessor of `Unsafe`, which takes an object and an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnsafeAccess {
    pub operation: UnsafeOperation,
    /// The first byte of the variable's descriptor.
    pub type_code: u8,
}

/// With its memory order. The last three are volatile, whichever order their names ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsafeOperation {
    Get,
    /// Opaque, acquiring or volatile.
    GetOrdered,
    Put,
    /// Opaque or releasing.
    PutOrdered,
    PutVolatile,
    GetAndAdd,
    GetAndSet,
    /// It returns what it found, or whether that was expected.
    CompareAndSwap,
}

/// How an accessor's name begins. Each comes before any that is its prefix.
const VERBS: [(&str, UnsafeOperation); 9] = [
    ("getAndAdd", UnsafeOperation::GetAndAdd),
    ("getAndSet", UnsafeOperation::GetAndSet),
    ("get", UnsafeOperation::Get),
    ("putOrdered", UnsafeOperation::PutOrdered),
    ("put", UnsafeOperation::Put),
    ("compareAndExchange", UnsafeOperation::CompareAndSwap),
    ("compareAndSet", UnsafeOperation::CompareAndSwap),
    ("compareAndSwap", UnsafeOperation::CompareAndSwap),
    ("weakCompareAndSet", UnsafeOperation::CompareAndSwap),
];

/// How it goes on, and the descriptor of that type.
const TYPES: [(&str, &[u8]); 10] = [
    ("Boolean", b"Z"),
    ("Byte", b"B"),
    ("Char", b"C"),
    ("Short", b"S"),
    ("Int", b"I"),
    ("Long", b"J"),
    ("Float", b"F"),
    ("Double", b"D"),
    ("Object", b"Ljava/lang/Object;"),
    ("Reference", b"Ljava/lang/Object;"),
];

/// The meaning of the word that `text` starts with, and the rest of the text.
fn first_word<'a, T: Copy>(text: &'a [u8], words: &[(&str, T)]) -> Option<(T, &'a [u8])> {
    words.iter().find_map(|&(word, meaning)| Some((meaning, text.strip_prefix(word.as_bytes())?)))
}

impl UnsafeAccess {
    /// A name is a verb, a type and perhaps a mode, as in `getIntAcquire`.
    pub(super) fn parse(name: &[u8], descriptor: &[u8]) -> Option<UnsafeAccess> {
        use UnsafeOperation::*;
        let mut parameters = descriptor.strip_prefix(b"(Ljava/lang/Object;J")?;
        let (verb, rest) = first_word(name, &VERBS)?;
        let (ty, mode) = first_word(rest, &TYPES)?;
        let type_code = ty[0];
        let is_word = matches!(type_code, b'I' | b'J' | b'L');
        let operation = match (verb, mode) {
            // The native turns any byte into 0 or 1.
            (Get, _) if type_code == b'Z' => return None,
            (Get | Put, b"" | b"Unaligned") | (PutOrdered, b"") => verb,
            (Get, b"Volatile" | b"Acquire" | b"Opaque") => GetOrdered,
            (Put, b"Release" | b"Opaque") => PutOrdered,
            (Put, b"Volatile") => PutVolatile,
            (GetAndAdd | GetAndSet | CompareAndSwap, _) if is_word => verb,
            _ => return None,
        };
        let values = match operation {
            Get | GetOrdered => 0,
            Put | PutOrdered | PutVolatile | GetAndAdd | GetAndSet => 1,
            CompareAndSwap => 2,
        };
        for _ in 0..values {
            parameters = parameters.strip_prefix(ty)?;
        }
        // An overload that also takes a byte order is no plain access.
        parameters.starts_with(b")").then_some(UnsafeAccess { operation, type_code })
    }
}

#[cfg(test)]
mod tests {
    use super::UnsafeOperation::*;
    use super::*;

    fn parse(name: &str, rest: &str) -> Option<(UnsafeOperation, u8)> {
        let access = UnsafeAccess::parse(name.as_bytes(), format!("(Ljava/lang/Object;J{rest}").as_bytes())?;
        Some((access.operation, access.type_code))
    }

    #[test]
    fn accessors_are_parsed() {
        assert_eq!(parse("getIntUnaligned", ")I"), Some((Get, b'I')));
        assert_eq!(parse("getReferenceAcquire", ")Ljava/lang/Object;"), Some((GetOrdered, b'L')));
        assert_eq!(parse("putOrderedLong", "J)V"), Some((PutOrdered, b'J')));
        assert_eq!(parse("putBooleanVolatile", "Z)V"), Some((PutVolatile, b'Z')));
        assert_eq!(parse("getAndAddLongRelease", "J)J"), Some((GetAndAdd, b'J')));
        assert_eq!(parse("weakCompareAndSetIntPlain", "II)Z"), Some((CompareAndSwap, b'I')));
    }

    #[test]
    fn lookalikes_are_not_accessors() {
        assert_eq!(parse("getIntUnaligned", "Z)I"), None);
        assert_eq!(parse("getBoolean", ")Z"), None);
        assert_eq!(parse("getAndBitwiseOrInt", "I)I"), None);
        assert_eq!(parse("compareAndSetFloat", "FF)Z"), None);
        assert_eq!(parse("putIntParts", "SS)V"), None);
    }
}
