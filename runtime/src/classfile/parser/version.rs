//! The class-file versions that each JDK accepts (JVMS 4.1).

use super::error::{FormatErrorKind, Parsed, error};
use super::state::Parser;

const OLDEST: u16 = 45;
/// The minor version that marks a use of preview features.
const PREVIEW: u16 = 0xffff;

impl Parser<'_, '_> {
    pub(super) fn check_version(&self, major: u16, minor: u16) -> Parsed {
        let jdk = self.options.jdk;
        let newest = jdk.newest_class_version;
        let minor_is_free = major < jdk.first_version_without_minors;
        let is_enabled_preview =
            jdk.has_preview_features && major == newest && minor == PREVIEW && self.options.preview;
        if (OLDEST..=newest).contains(&major) && (minor == 0 || minor_is_free || is_enabled_preview) {
            return Ok(());
        }
        let name = self.name();
        let version = format!("class file version {major}.{minor}");
        let limit = format!("this version of the Java Runtime only recognizes class file versions up to {newest}.0");
        let blames_major = minor != PREVIEW || !jdk.checks_preview_first;
        let message = if jdk.has_terse_errors && self.options.name.is_none() {
            format!("Unsupported {version}, {limit}")
        } else if jdk.has_terse_errors || major > newest && blames_major {
            format!("{name} has been compiled by a more recent version of the Java Runtime ({version}), {limit}")
        } else if major < OLDEST && blames_major {
            format!("{name} ({version}) was compiled with an invalid major version")
        } else if minor != PREVIEW {
            format!("{name} ({version}) was compiled with an invalid non-zero minor version")
        } else if major == newest {
            format!("Preview features are not enabled for {name} ({version}). Try running with '--enable-preview'")
        } else {
            format!(
                "{name} ({version}) was compiled with preview features that are unsupported. This version of the \
                 Java Runtime only recognizes preview features for class file version {newest}.{PREVIEW}"
            )
        };
        Err(error(FormatErrorKind::UnsupportedClassVersion, message))
    }
}
