from django.dispatch import Signal

# Sent inside the transaction that changes the scores, with `changes`: the new MarkChange rows.
scores_changed = Signal()
