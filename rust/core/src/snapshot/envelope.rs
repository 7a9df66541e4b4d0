//! What every version of the format starts with: a magic number, the version, the length and a checksum.

use super::format::VERSION;
use super::{SnapshotError, require};

const MAGIC: &[u8; 8] = b"THRONGSS";

/// The bytes before the body.
pub(super) const SIZE: usize = 24;

/// Fills in the start of a snapshot whose body has been written.
pub(super) fn seal(bytes: &mut [u8]) {
    let (length, checksum) = (bytes.len() as u64, crc32fast::hash(&bytes[SIZE..]));
    bytes[..SIZE].copy_from_slice(
        &[&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes()].concat(),
    );
}

/// The format version and the body of a snapshot that is whole, and not too new.
pub(super) fn open(bytes: &[u8]) -> Result<(u32, &[u8]), SnapshotError> {
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(SnapshotError::Foreign);
    }
    let (start, body) = bytes.split_at_checked(SIZE).ok_or(SnapshotError::CutOff(bytes.len()))?;
    let number = |from: usize, to: usize| start[from..to].iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    let (version, length, checksum) = (number(8, 12) as u32, number(12, 20), number(20, 24) as u32);
    if version > VERSION {
        return Err(SnapshotError::Newer(version));
    }
    if length > bytes.len() as u64 {
        return Err(SnapshotError::CutOff(bytes.len()));
    }
    require(version > 0, "its format version is 0")?;
    require(length == bytes.len() as u64, "more bytes follow its end")?;
    require(checksum == crc32fast::hash(body), "its checksum does not match")?;
    Ok((version, body))
}
