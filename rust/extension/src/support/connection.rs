//! A signal connection that ends with its owner.

use godot::prelude::*;

use super::convert::connect;

/// Disconnects when it is dropped. It does not keep the signal's source alive.
pub struct Connection {
    source: InstanceId,
    signal: &'static str,
    handler: Callable,
}

impl Connection {
    pub fn new(source: &Gd<impl Inherits<Object>>, signal: &'static str, handler: Callable) -> Self {
        connect(source.clone(), signal, &handler);
        Self { source: source.instance_id(), signal, handler }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut source) = Gd::<Object>::try_from_instance_id(self.source)
            && source.is_connected(self.signal, &self.handler)
        {
            source.disconnect(self.signal, &self.handler);
        }
    }
}
