"""From arrays to scores, with no I/O and no knowledge of mail. A label is true for spam."""
