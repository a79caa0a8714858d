//! The Java methods that `saved_forms` makes native.

use super::binding::{Code, code};
use crate::invoke::spin::saved_forms;
use crate::library::{invoker_bytecode_generator, species_factory};
use crate::model::Method;
use crate::thread::Handle;

pub fn code_of(method: &Method) -> Option<Code> {
    if method.is_named_as(&invoker_bytecode_generator::GENERATE_CUSTOMIZED_CODE) {
        Some(code!(|t, form: Handle, ty: Handle| saved_forms::lambda_form(t, form, ty)?))
    } else if method.is_named_as(&species_factory::GENERATE_CONCRETE_SPECIES_CODE_FILE) {
        Some(code!(|t, this: Handle, name: Handle, data: Handle| saved_forms::species(t, this, name, data)?))
    } else {
        None
    }
}
