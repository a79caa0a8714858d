//! The reader of runtime images.
#![no_main]

use rjit_runtime::archive::Image;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(image) = Image::parse(bytes) else { return };
    let _ = (image.find(b"java.base", b"java/lang/Object.class"), image.module_of_package(b"java/lang"));
    for resource in image.entries().take(64) {
        let _ = (image.read(&resource), image.find(resource.module, &resource.path()));
    }
});
