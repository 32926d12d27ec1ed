"""`course grade`: from a heap of submissions to marks and feedback."""
