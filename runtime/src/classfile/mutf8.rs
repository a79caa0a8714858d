//! Modified UTF-8 (JVMS 4.4.7). Unlike UTF-8 it has no zero byte and allows lone surrogates.

/// The UTF-16 units of `bytes`. A malformed byte stands for itself.
pub fn units(mut bytes: &[u8]) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        let low = |byte: u8| u16::from(byte & 0x3f);
        let (unit, length) = match *bytes {
            [] => return None,
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (u16::from(a & 0x1f) << 6 | low(b), 2),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => (u16::from(a) << 12 | low(b) << 6 | low(c), 3),
            [a, ..] => (u16::from(a), 1),
        };
        bytes = &bytes[length..];
        Some(unit)
    })
}

/// Converts to UTF-16.
pub fn decode(bytes: &[u8]) -> Vec<u16> {
    let mut decoded = Vec::with_capacity(bytes.len());
    decoded.extend(units(bytes));
    decoded
}

/// Converts from UTF-16.
pub fn encode(units: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(units.len());
    for &unit in units {
        let low = |shift: u32| 0x80 | (unit >> shift) as u8 & 0x3f;
        match unit {
            1..=0x7f => bytes.push(unit as u8),
            0 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, low(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, low(6), low(0)]),
        }
    }
    bytes
}

/// Converts to a Rust string. Lone surrogates become U+FFFD.
pub fn to_string(bytes: &[u8]) -> String {
    String::from_utf16_lossy(&decode(bytes))
}

/// Converts from a Rust string.
pub fn from_str(text: &str) -> Vec<u8> {
    encode(&text.encode_utf16().collect::<Vec<_>>())
}

/// Whether `bytes` are well formed in a class file of version `major`.
pub fn is_legal(mut bytes: &[u8], major: u16) -> bool {
    if bytes.iter().fold(true, |plain, byte| plain & matches!(byte, 1..=0x7f)) {
        return true;
    }
    // Old class files may use needlessly long forms.
    let allow_overlong = major <= 47;
    loop {
        let length = match *bytes {
            [] => return true,
            [1..=0x7f, ..] => 1,
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] if allow_overlong || a >= 0xc2 || [a, b] == [0xc0, 0x80] => 2,
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, 0x80..=0xbf, ..] if allow_overlong || a > 0xe0 || b >= 0xa0 => 3,
            _ => return false,
        };
        bytes = &bytes[length..];
    }
}
