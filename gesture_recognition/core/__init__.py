"""The few data types that every layer shares."""
