"""`dejaspam serve`: the gateways and the page, in one process."""
