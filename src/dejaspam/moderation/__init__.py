"""What moderators decide, and carrying it out."""
