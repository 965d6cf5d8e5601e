//! A short stand-in for a long text, the same in every process, release and platform.

/// 32 hexadecimal digits. It tells texts apart unless someone has made them collide on purpose.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:032x}", twox_hash::XxHash3_128::oneshot(bytes.as_ref()))
}
