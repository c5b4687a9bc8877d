"""Arguments and printing. A command imports heavy modules only when it runs."""
