"""Sources to bytes to an immutable `Post`, with the list's decoration removed."""
