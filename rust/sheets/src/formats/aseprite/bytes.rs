//! Little-endian reading that cannot run past the end.

use crate::{Error, Result};

pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| Error::damaged("the file is cut off or damaged"))
    }

    /// The rest of a block that starts with its own length.
    pub fn block(&mut self) -> Result<Self> {
        let length = self.u32()? as usize;
        self.take(length.wrapping_sub(4)).map(Self)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let taken = self.take(N)?;
        Ok(std::array::from_fn(|index| taken[index]))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn size(&mut self) -> Result<[u32; 2]> {
        Ok([self.u16()?.into(), self.u16()?.into()])
    }

    pub fn raw_string(&mut self) -> Result<&'a [u8]> {
        let length = self.u16()?;
        self.take(length.into())
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.raw_string()?).into_owned())
    }
}
