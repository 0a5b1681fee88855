//! Gives the functions of `curve` to JavaScript, through the Node-API that Node and Electron share.
//! Each takes one or two byte arrays, and returns a Buffer, or `undefined` for input that it refuses.
//! Nothing is kept between calls, so any number of threads may load it.
mod curve;

use napi_sys::*;
use std::ffi::{c_void, CStr};
use std::ptr::null_mut;
use std::sync::Once;

type Function = fn(&[u8], &[u8]) -> Option<Vec<u8>>;

static FUNCTIONS: [(&CStr, Function); 8] = [
    (c"inG1", |exponents, _| curve::in_g1(exponents)),
    (c"inG2", |exponents, _| curve::in_g2(exponents)),
    (c"inGT", |exponent, _| curve::in_gt(exponent)),
    (c"readOnCurve", |bytes, _| curve::read_on_curve(bytes)),
    (c"readG1", |bytes, _| curve::read_g1(bytes)),
    (c"readG2", |bytes, _| curve::read_g2(bytes)),
    (c"weightedSum", curve::weighted_sum),
    (c"pair", curve::pair),
];

/// The contents of a Uint8Array, until the call returns. Any other value counts as no bytes.
unsafe fn bytes_of<'call>(env: napi_env, value: napi_value) -> &'call [u8] {
    let (mut kind, mut length, mut data) = (0, 0, null_mut());
    let status = napi_get_typedarray_info(env, value, &mut kind, &mut length, &mut data, null_mut(), null_mut());
    if status != Status::napi_ok || kind != TypedarrayType::uint8_array || length == 0 {
        return &[];
    }
    std::slice::from_raw_parts(data.cast(), length)
}

unsafe extern "C" fn call(env: napi_env, info: napi_callback_info) -> napi_value {
    let (mut count, mut args, mut function, mut result) = (2, [null_mut(); 2], null_mut(), null_mut());
    if napi_get_cb_info(env, info, &mut count, args.as_mut_ptr(), null_mut(), &mut function) != Status::napi_ok {
        return result;
    }
    if let Some(bytes) = (*function.cast::<Function>())(bytes_of(env, args[0]), bytes_of(env, args[1])) {
        // It is a copy, because Electron allows no Buffer over memory that is not V8's.
        napi_create_buffer_copy(env, bytes.len(), bytes.as_ptr().cast(), null_mut(), &mut result);
    }
    result
}

/// # Safety
/// Only Node-API may call this, which it does once for each thread that loads the addon.
#[no_mangle]
pub unsafe extern "C" fn napi_register_module_v1(env: napi_env, exports: napi_value) -> napi_value {
    static SYMBOLS: Once = Once::new();
    SYMBOLS.call_once(|| std::mem::forget(setup()));
    for (name, function) in &FUNCTIONS {
        let (data, mut value) = (function as *const Function as *mut c_void, null_mut());
        napi_create_function(env, name.as_ptr(), name.count_bytes() as _, Some(call), data, &mut value);
        napi_set_named_property(env, exports, name.as_ptr(), value);
    }
    exports
}
