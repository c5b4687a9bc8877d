"""From a `Post` to arrays."""
