"""The guard for real edits: finds what an edit broke in a user's files, and puts it back."""
