"""The `gesture` command, one file a verb. Verbs import their work only when run."""
