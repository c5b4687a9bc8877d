"""The moderators' page, rendered on the server."""
