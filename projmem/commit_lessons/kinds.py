"""What a commit is to a reader who looks for lessons."""

REVERT = "revert"
WARNING = "warning"  # it gives a reason for no longer doing something
EXPLAINED = "explained"  # it gives a reason for any other change
UNDOING = "undoing"  # it undoes commits but teaches nothing, as a revert of a revert does
PLAIN = "plain"

LESSONS = (REVERT, WARNING, EXPLAINED)
