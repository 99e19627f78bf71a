//! Auto traits, checked by compiling.

use std::cell::Cell;
use std::error::Error;
use std::fmt::Debug;
use std::rc::Rc;

use dueline::task::{AbortHandle, JoinError, JoinHandle};
use dueline::{Handle, Precision, Priority};

const fn is_shared<T: Clone + Send + Sync + Debug>() {}
const fn is_send<T: Send>() {}
const fn is_unpin<T: Unpin>() {}
const fn is_error<T: Error + Send + Sync + 'static>() {}

/// Has two implementations for a `Send` type, so naming `CHECK` on one does not compile.
trait NotSend<Which> {
    const CHECK: () = ();
}

impl<T> NotSend<()> for T {}
impl<T: Send> NotSend<u8> for T {}

const _: () = {
    is_shared::<Handle>();
    is_shared::<AbortHandle>();
    is_shared::<Priority>();
    is_shared::<Precision>();
    is_send::<JoinHandle<Cell<u8>>>();
    is_unpin::<JoinHandle<std::marker::PhantomPinned>>();
    is_error::<JoinError>();
    let () = <JoinHandle<Rc<u8>> as NotSend<_>>::CHECK;
    let () = <dueline::Runtime as NotSend<_>>::CHECK;
};
