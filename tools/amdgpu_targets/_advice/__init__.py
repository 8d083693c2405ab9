"""What people are told: listings, verdicts, and what is wrong with a name."""
