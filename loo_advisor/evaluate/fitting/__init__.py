"""From a model and folds to held-out predictions."""

# glibc hands freed arrays back to the system, and the next fold then spends up to half its time on page faults. Once
# it has freed a larger block (of 32 MB at most), it keeps them. This one is never touched, so it costs no memory.
bytes(30_000_000)
