"""How much of a message is read."""

MESSAGE_BYTES = 64 << 20
MIME_DEPTH = 50
MIME_PARTS = 1000

PART_CHARACTERS = 32 << 10  # The head of each part's text.
TEXT_BYTES = 256 << 10  # Text and markup decoded for one message.
HTML_CHARACTERS = 96 << 10  # Markup parsed for one message: a hostile page costs its square.
HEADER_BYTES = 64 << 10
FIELD_CHARACTERS = 1000
