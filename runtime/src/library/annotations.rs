//! The annotations by which the library instructs its VM. They have moved between packages, and kept their names.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotation {
    CallerSensitive,
    ChangesCurrentThread,
    CompiledLambdaForm,
    DontInline,
    ForceInline,
    Hidden,
    ReservedStackAccess,
    Stable,
}

const PACKAGES: [&[u8]; 5] = [
    b"Ljdk/internal/vm/annotation/",
    b"Ljdk/internal/reflect/",
    b"Ljava/lang/invoke/",
    b"Lsun/reflect/",
    b"Ljdk/internal/misc/",
];

impl Annotation {
    pub fn of_descriptor(descriptor: &[u8]) -> Option<Annotation> {
        Some(match PACKAGES.iter().find_map(|package| descriptor.strip_prefix(*package))? {
            b"CallerSensitive;" => Annotation::CallerSensitive,
            b"ChangesCurrentThread;" => Annotation::ChangesCurrentThread,
            b"LambdaForm$Compiled;" => Annotation::CompiledLambdaForm,
            b"DontInline;" => Annotation::DontInline,
            b"ForceInline;" => Annotation::ForceInline,
            b"Hidden;" | b"LambdaForm$Hidden;" => Annotation::Hidden,
            b"ReservedStackAccess;" => Annotation::ReservedStackAccess,
            b"Stable;" => Annotation::Stable,
            _ => return None,
        })
    }
}
