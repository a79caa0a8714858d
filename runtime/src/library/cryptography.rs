//! Digests and ciphers.

use super::known::classes;

classes! {
    digest_base = "sun/security/provider/DigestBase" {}
    md5 = "sun/security/provider/MD5" {
        field STATE: Reference = "state" "[I";
    }
    sha1 = "sun/security/provider/SHA" {
        field STATE: Reference = "state" "[I";
    }
    sha2 = "sun/security/provider/SHA2" {
        field STATE: Reference = "state" "[I";
    }
    sha5 = "sun/security/provider/SHA5" {
        field STATE: Reference = "state" "[J";
    }
    sha3 = [11: "sun/security/provider/SHA3"] {}
    aes_crypt = "com/sun/crypto/provider/AESCrypt" {
        field KEYS: Reference = "K" "[I";
    }
    feedback_cipher = "com/sun/crypto/provider/FeedbackCipher" {
        field EMBEDDED_CIPHER: Reference = "embeddedCipher" "Lcom/sun/crypto/provider/SymmetricCipher;";
    }
    counter_mode = "com/sun/crypto/provider/CounterMode" {
        field COUNTER: Reference = "counter" "[B";
        field ENCRYPTED_COUNTER: Reference = "encryptedCounter" "[B";
        field USED: i32 = "used" "I";
    }
    cipher_block_chaining = "com/sun/crypto/provider/CipherBlockChaining" {
        field PREVIOUS: Reference = "r" "[B";
    }
    electronic_code_book = "com/sun/crypto/provider/ElectronicCodeBook" {}
    ghash = "com/sun/crypto/provider/GHASH" {}
    chacha20 = [11: "com/sun/crypto/provider/ChaCha20Cipher"] {}
    poly1305 = [11: "com/sun/crypto/provider/Poly1305"] {}
}
