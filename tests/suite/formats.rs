//! Each trace format, on small fixtures.
