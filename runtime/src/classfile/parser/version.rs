//! The class-file versions that each JDK accepts (JVMS 4.1).

use super::error::{FormatErrorKind, Parsed, error};
use super::state::Parser;

const OLDEST: u16 = 45;
/// A JDK's newest version is its own number plus this.
const MAJOR_AHEAD_OF_JDK: u16 = 44;
/// From this version on, the minor version is zero or marks a use of preview features.
const FIRST_WITH_PREVIEW: u16 = 56;
const PREVIEW: u16 = 0xffff;

impl Parser<'_, '_> {
    pub(super) fn check_version(&self, major: u16, minor: u16) -> Parsed {
        let newest = self.options.jdk + MAJOR_AHEAD_OF_JDK;
        let is_jdk8 = self.options.jdk == 8;
        let minor_is_free = major < FIRST_WITH_PREVIEW.min(newest);
        let is_enabled_preview = !is_jdk8 && major == newest && minor == PREVIEW && self.options.preview;
        if (OLDEST..=newest).contains(&major) && (minor == 0 || minor_is_free || is_enabled_preview) {
            return Ok(());
        }
        let name = self.name();
        let version = format!("class file version {major}.{minor}");
        let limit = format!("this version of the Java Runtime only recognizes class file versions up to {newest}.0");
        let message = if is_jdk8 && self.options.name.is_none() {
            format!("Unsupported {version}, {limit}")
        } else if is_jdk8 || major > newest {
            format!("{name} has been compiled by a more recent version of the Java Runtime ({version}), {limit}")
        } else if major < OLDEST {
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
